// Watches a program, or reads a recording of one, for the command line and the window alike.
#pragma once

#include "app/platform/watched_program.hpp"
#include "core/watch/analysis.hpp"

namespace texscope::watch {

struct WatchRequest {
  Program program;
  std::filesystem::path replay;     ///< A recording, in the place of the program.
  RecordingFile* record = nullptr;  ///< Gets every record.
  bool captures = false;
};

/// `stop` is as for run_watched(). Throws InputError and RunError.
Result watch_program(const WatchRequest& request, const std::atomic<bool>* stop = nullptr);

}  // namespace texscope::watch
