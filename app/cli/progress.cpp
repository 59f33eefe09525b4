// Draws the line of progress from a thread, since the work itself blocks.
#include "app/cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <condition_variable>

namespace texscope {
namespace {

const auto command_start = std::chrono::steady_clock::now();

}  // namespace

Progress::Progress(std::string doing) : doing_(std::move(doing)) {
  if (isatty(STDERR_FILENO) != 0) thread_ = std::jthread([this](const std::stop_token& stop) { show(stop); });
}

void Progress::say(std::string doing) {
  const std::scoped_lock lock(mutex_);
  doing_ = std::move(doing);
}

void Progress::show(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  bool shown = false;
  while (!stop.stop_requested()) {
    if (const auto elapsed = std::chrono::steady_clock::now() - command_start; elapsed >= 500ms) {
      // Cut to 80 columns, since a line that wraps can't be taken back.
      std::fputs(fmt::format("{:.52}, {} s (Ctrl-C cancels)\033[K\r", doing_, elapsed / 1s).c_str(), stderr);
      shown = true;
    }
    stopped.wait_for(lock, stop, 100ms, [] { return false; });
  }
  if (shown) std::fputs("\033[K", stderr);
}

}  // namespace texscope
