// Asks the worker from a background thread, so that the window never waits.
#include "app/window/requests.hpp"

#include <algorithm>
#include <utility>

#include "app/platform/user.hpp"

namespace texscope {
namespace {

/// A new worker takes a while to start, so a short run that is no longer wanted may as well finish.
constexpr std::chrono::milliseconds patience(1500);

}  // namespace

Requests::Requests(std::function<void()> wake) : wake_(std::move(wake)), thread_([this] { serve(); }) {}

Requests::~Requests() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
  // A cancel that comes just before the thread asks has no effect, hence the loop.
  while (running_) {
    worker_.cancel();
    changed_.wait_for(lock, std::chrono::milliseconds(20));
  }
  lock.unlock();
  thread_.join();
}

void Requests::ask(Lane lane, Request request, Reply reply, Worker::OnVerdict on_verdict) {
  const std::lock_guard lock(mutex_);
  jobs_[lane] = {++next_number_, std::move(request), std::move(reply), std::move(on_verdict)};
  changed_.notify_all();
}

void Requests::drop(Lane lane) {
  const std::lock_guard lock(mutex_);
  jobs_.erase(lane);
}

Requests::Job* Requests::job_of(const Running& running) {
  const auto found = jobs_.find(running.lane);
  return found != jobs_.end() && found->second.number == running.number ? &found->second : nullptr;
}

Response Requests::answer(const Request& request) try {
  return worker_.ask(request, [this](Report verdict) {
    const std::lock_guard lock(mutex_);
    if (Job* job = job_of(*running_)) job->verdict = std::move(verdict);
    if (wake_) wake_();
  });
} catch (const std::exception& error) {
  return Failure{false, error.what()};
}

void Requests::serve() {
  lower_priority();  // so that no frame waits for a core
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    const auto next = std::ranges::find_if(jobs_, [](const auto& each) { return each.second.request.has_value(); });
    if (next == jobs_.end()) {
      changed_.wait(lock);
      continue;
    }
    const Request request = *std::exchange(next->second.request, std::nullopt);
    running_ = {next->first, next->second.number, Clock::now()};
    lock.unlock();
    Response response = answer(request);
    lock.lock();
    if (Job* job = job_of(*running_)) job->response = std::move(response);
    running_.reset();
    changed_.notify_all();
    if (wake_) wake_();
  }
}

void Requests::deliver() {
  std::unique_lock lock(mutex_);
  if (running_ && job_of(*running_) == nullptr && Clock::now() - running_->since > patience) {
    running_->since = Clock::now();
    worker_.cancel();
  }
  // One at a time, since a reply may replace another lane's request.
  for (;;) {
    const auto due = std::ranges::find_if(jobs_, [](const auto& each) { return each.second.response.has_value(); });
    if (due == jobs_.end()) break;
    Job job = std::move(jobs_.extract(due).mapped());
    lock.unlock();
    job.reply(std::move(*job.response));
    lock.lock();
  }
  Job* const job = running_ ? job_of(*running_) : nullptr;
  if (job == nullptr || !job->verdict) return;
  const Worker::OnVerdict on_verdict = job->on_verdict;
  Report verdict = *std::exchange(job->verdict, std::nullopt);
  lock.unlock();
  on_verdict(std::move(verdict));
}

bool Requests::pending(Lane lane) const {
  const std::lock_guard lock(mutex_);
  return jobs_.contains(lane);
}

bool Requests::busy() const {
  const std::lock_guard lock(mutex_);
  return !jobs_.empty() || running_;
}

}  // namespace texscope
