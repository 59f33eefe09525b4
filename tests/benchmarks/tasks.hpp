// Work that the command line can't ask for. The benchmark does each in a new process of its own program.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace texscope::bench {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// All but `decode` take a scenario's file and a device.
enum class Task {
  second_run,   ///< As `texscope run` makes it, with a worker that has made the same run before.
  start,        ///< From the start of the process to the window's first frame with a verdict.
  edit,         ///< From a saved change of the height to the frame with its verdict.
  edit_kernel,  ///< The same, for a change that gives a kernel that was never compiled.
  pan,          ///< The frame time that 99% stay within, while the mouse drags and zooms and a run is under way.
  decode        ///< Reads two EXR files with OpenEXR, and does no more.
};

/// A task that times itself prints this, its seconds, and a remark to the end of the line.
constexpr std::string_view timing_mark = "task took ";
/// The environment variable with Clock's count just before the process was started.
constexpr const char* start_variable = "TEXSCOPE_BENCH_START";

std::vector<std::string> task_command(Task task, std::vector<std::string> arguments);
/// Returns whether these arguments were a task's.
bool perform_if_task(int argc, const char* const* argv);

}  // namespace texscope::bench
