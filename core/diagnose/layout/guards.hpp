// Threads that leave an allocation of the right size, because the kernel's guard lets them.
#pragma once

#include "core/diagnose/layout/readings.hpp"

namespace texscope::layout_rules {

struct BadGuard {
  Place place;
  std::string words;  ///< The sentence that states it.
  Fix fix;
};

/// For a kernel's walk that overruns: a guard that is missing, off by one, wrongly joined or given swapped sides.
/// Nothing where the allocation may as well be too small.
std::optional<BadGuard> bad_guard(const Scene& scene, const Walk& walk);

}  // namespace texscope::layout_rules
