// Values given by an expression in x, y and z over the logical data. This is where expected values come from, so it
// knows no bytes or pitches, and shares no addressing or filtering with the model.
#pragma once

#include "core/run/step.hpp"

namespace texscope {

struct Formula {
  Image values;
  /// For each value, how far the hardware's 8-bit filter weights could move it. Empty without sample().
  Image slack;
  /// Where it only picks texels of a data set, as `image(x, h - 1 - y)` does: their type.
  std::optional<TexelType> picked;
};

/// The values have the expression's own type unless `type` says otherwise; doubles are kept as floats.
Formula evaluate_formula(Step& step, const std::string& key, std::optional<TexelType> type, Extent size);

}  // namespace texscope
