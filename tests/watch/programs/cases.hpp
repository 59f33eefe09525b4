// Small programs that each make one mistake, or with `fixed`, don't. A comment of the form `case: cause` marks the line
// that `texscope watch` has to name. The recordings in tests/data hold those lines' numbers.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace faults {

using Cases = std::map<std::string, void (*)(bool fault)>;

Cases cuda_cases();
Cases gl_cases();
Cases driver_cases();

constexpr int width = 100;
constexpr int height = 20;
constexpr int count = width * height;
constexpr size_t row_bytes = width * sizeof(float);
constexpr size_t bytes = count * sizeof(float);
const dim3 block(16, 8);
const dim3 grid(7, 3);

inline std::vector<float> ramp(size_t size = count) {
  std::vector<float> values(size);
  for (size_t i = 0; i < size; ++i) values[i] = static_cast<float>(i + 1);
  return values;
}

inline void print_sum(const std::vector<float>& values) {
  double sum = 0;
  for (const float value : values) sum += value;
  std::printf("sum %.1f\n", sum);
}

}  // namespace faults
