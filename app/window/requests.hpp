// Asks the worker from a background thread, so that the window never waits.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "app/worker/worker.hpp"

namespace texscope {

/// Each lane holds one request, and the earlier lanes go first.
enum class Lane { fix, document, views, fixed, code, sweep, library };

/// All of it is for the window's thread. `wake` is called on another one, when deliver() has something to do.
class Requests {
 public:
  using Reply = std::function<void(Response)>;

  explicit Requests(std::function<void()> wake);
  Requests(const Requests&) = delete;
  Requests& operator=(const Requests&) = delete;
  ~Requests();

  /// Replaces the lane's request, which then gets no reply.
  void ask(Lane lane, Request request, Reply reply, Worker::OnVerdict on_verdict = {});
  void drop(Lane lane);
  /// Calls the replies that are due, and stops the worker if it has long been at a request that nobody waits for.
  void deliver();

  bool pending(Lane lane) const;
  bool busy() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Job {
    int number = 0;
    std::optional<Request> request;  ///< Until the thread takes it.
    Reply reply;
    Worker::OnVerdict on_verdict;
    std::optional<Report> verdict;
    std::optional<Response> response;
  };

  struct Running {
    Lane lane = Lane::document;
    int number = 0;
    Clock::time_point since;
  };

  void serve();
  Response answer(const Request& request);
  Job* job_of(const Running& running);

  std::function<void()> wake_;
  Worker worker_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::map<Lane, Job> jobs_;
  std::optional<Running> running_;
  int next_number_ = 0;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace texscope
