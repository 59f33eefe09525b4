// Handles SIGINT and SIGXFSZ.
#include "app/platform/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <string_view>
#include <tuple>

namespace texscope {
namespace {

/// Null again once it has been called.
std::atomic<const std::function<void()>*> gentle_stop;

void on_interrupt(int number) {
  if (const auto* stop = gentle_stop.exchange(nullptr)) return (*stop)();
  constexpr std::string_view message = "\r\033[Ktexscope: cancelled\n";
  const std::string_view shown = isatty(STDERR_FILENO) != 0 ? message : message.substr(message.find("texscope"));
  std::ignore = write(STDERR_FILENO, shown.data(), shown.size());
  // Only dying of the signal stops a shell's loop too.
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void handle_signals() {
  if (std::signal(SIGINT, on_interrupt) == SIG_IGN) std::signal(SIGINT, SIG_IGN);  // as in a script's background job
  std::signal(SIGXFSZ, [](int) {});  // A watched program would inherit SIG_IGN.
}

GentleInterrupt::GentleInterrupt(std::function<void()> stop) : stop_(std::move(stop)) { gentle_stop = &stop_; }

GentleInterrupt::~GentleInterrupt() {
  if (gentle_stop.exchange(nullptr) != nullptr) return;
  std::fflush(stdout);
  std::raise(SIGINT);
}

bool GentleInterrupt::came() const { return gentle_stop != &stop_; }

}  // namespace texscope
