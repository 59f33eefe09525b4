// The window's and the command line's handle on the worker process, which owns CUDA and a headless GL context.
#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "core/session/request.hpp"

namespace texscope {

/// Starts the process on first use, keeps it warm, and replaces it after a crash, a poisoned context or a time-out.
class Worker {
 public:
  using OnVerdict = std::function<void(Report)>;

  explicit Worker(std::chrono::seconds time_limit = std::chrono::seconds(120));
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// Blocks until the answer is there. A crash in a scenario's own call is an ordinary Report. One thread at a time.
  /// `on_verdict` gets the early report of a `verdict_first` run, on another thread. The answer has its images too.
  Response ask(const Request& request, OnVerdict on_verdict = {});

  /// From any thread: makes a pending ask() return a Failure soon, at the cost of a new process.
  void cancel();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The first thing that main() calls. In a process that a Worker started, it serves requests and never returns.
void serve_if_worker(int argc, const char* const* argv);

}  // namespace texscope
