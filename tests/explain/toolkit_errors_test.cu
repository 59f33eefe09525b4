// The table of errors against the toolkit's runtime, which needs no GPU for this.
#include <gtest/gtest.h>

#include "core/explain/errors.hpp"

namespace texscope {
namespace {

TEST(ApiErrors, MatchTheRuntime) {
  int checked = 0;
  for (const ApiError& error : api_errors()) {
    if (!error.name.starts_with("cuda")) continue;
    const auto code = static_cast<cudaError_t>(error.number.value());
    // The table is of CUDA 13.1.
    if (CUDART_VERSION < 13010 && cudaGetErrorName(code) == std::string_view("unrecognized error code")) continue;
    EXPECT_EQ(error.name, cudaGetErrorName(code));
    EXPECT_EQ(error.message, cudaGetErrorString(code));
    ++checked;
  }
  EXPECT_GT(checked, 100);
}

}  // namespace
}  // namespace texscope
