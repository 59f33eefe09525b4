// Turns a double into any scalar type, without a branch, so that a loop over many can be vectorized.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

namespace texscope {

/// Integers are rounded to the nearest and saturate, and NaN becomes 0.
template <class T>
T narrowed_to(double value) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    const double rounded = std::max(std::rint(std::isnan(value) ? 0 : value), static_cast<double>(Limits::min()));
    return rounded >= static_cast<double>(Limits::max()) ? Limits::max() : static_cast<T>(rounded);
  } else {
    return static_cast<T>(value);
  }
}

}  // namespace texscope
