// Claims that don't come from the rules alone: those that the wrong values raise, and arguments that don't fit.
#pragma once

#include "core/diagnose/attempt.hpp"

namespace texscope {

/// The causes that the values of the first failed check show, placed at that check. Empty if none fails.
std::vector<Finding> shown_by_data(const Attempt& attempt);

/// The rules' suspicions of those causes, in the data's words and numbers, with fixes made for them.
std::vector<Claim> claims_from_data(const Attempt& attempt, std::span<const Finding> shown);

/// The suspicions that wait for the data, for where it shows nothing.
std::vector<Claim> hunches(const Attempt& attempt);

/// A suspicion for each argument that could be left out, which would give it the value that fits, and for
/// each other filter and address mode.
std::vector<Claim> omissions(const Attempt& attempt);
/// Words such a claim, from the values that the argument had before and after.
void word_omission(const Attempt& before, const Attempt& after, Claim& claim);

}  // namespace texscope
