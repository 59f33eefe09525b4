// Spreads a loop over the processor's cores. Keeps TBB's large headers out of the files that loop.
#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>

namespace texscope {

/// Calls `body(begin, end)` on disjoint ranges that cover [0, count). Ranges of up to `grain` are not split.
void parallel_for(std::int64_t count, std::int64_t grain, const std::function<void(std::int64_t, std::int64_t)>& body);

/// Calls `work`, which ends at one of its parallel loops once `stop` is requested. Returns whether it finished.
bool run_until_stopped(const std::stop_token& stop, const std::function<void()>& work);

}  // namespace texscope
