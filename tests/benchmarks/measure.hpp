// Measures a command's time, and the memory of all its processes.
#pragma once

#include "tests/benchmarks/rows.hpp"

namespace texscope::bench {

struct Measurement {
  double seconds = 0;      ///< Of the whole process, unless it is a task that times itself.
  double cpu_seconds = 0;  ///< Of all its processes and threads.
  double peak_bytes = 0;   ///< Their own memory, and what they share counted once. Pages of files don't count.
  std::string remark;
};

/// The median of up to five runs, within about two seconds; a task that times itself runs once. Throws RunError unless
/// the command ends with a status of 0 or 1, and its output has `says` in it.
Measurement measure(const Command& command, const std::string& says);

}  // namespace texscope::bench
