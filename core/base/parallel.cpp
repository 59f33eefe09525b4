// Spreads a loop over the processor's cores.
#include "core/base/parallel.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace texscope {
namespace {

/// No std::exception, so that only run_until_stopped() catches it.
struct Stopped {};

/// That of the work which this thread is at.
thread_local const std::stop_token* current_stop = nullptr;

template <class Work>
void work_under(const std::stop_token* stop, const Work& work) {
  if (stop != nullptr && stop->stop_requested()) throw Stopped();
  const auto restore = [outer = std::exchange(current_stop, stop)](const void*) { current_stop = outer; };
  const std::unique_ptr<const void, decltype(restore)> guard(&work, restore);
  work();
}

}  // namespace

void parallel_for(std::int64_t count, std::int64_t grain, const std::function<void(std::int64_t, std::int64_t)>& body) {
  if (count <= 0) return;
  const auto run = [&, stop = current_stop](const tbb::blocked_range<std::int64_t>& range) {
    work_under(stop, [&] { body(range.begin(), range.end()); });
  };
  const tbb::blocked_range<std::int64_t> all(0, count, std::max<std::int64_t>(grain, 1));
  if (count <= grain) return run(all);
  tbb::parallel_for(all, run);
  // TBB silently cuts a loop short when one around it has thrown. That exception is the one that comes out.
  if (tbb::is_current_task_group_canceling()) throw Stopped();
}

bool run_until_stopped(const std::stop_token& stop, const std::function<void()>& work) try {
  work_under(&stop, work);
  return true;
} catch (const Stopped&) {
  return false;
}

}  // namespace texscope
