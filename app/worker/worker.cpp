// Both ends of the worker process.
#include "app/worker/worker.hpp"

#include <spdlog/spdlog.h>

#include <atomic>
#include <cstdlib>
#include <future>

#include "app/worker/machine.hpp"
#include "app/worker/messages.hpp"
#include "core/base/error.hpp"
#include "core/session/engine.hpp"

namespace texscope {
namespace {

constexpr const char* worker_argument = "--as-worker";
/// For the large blocks of a software GL, which fault in twice as fast so.
constexpr const char* huge_pages = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1";
constexpr std::int64_t not_on_gpu = -1;

DeviceChoice device_for(const Request& request) {
  if (const auto* run = std::get_if<RunRequest>(&request)) return run->device;
  if (const auto* sweep = std::get_if<SweepRequest>(&request)) return sweep->device;
  if (const auto* live = std::get_if<LiveRequest>(&request)) return live->device;
  return std::holds_alternative<BenchRequest>(request) ? DeviceChoice::automatic : DeviceChoice::model;
}

/// What to ask after a crash on the GPU. A sweep's `event` counts points, and those before the fatal one run again.
std::optional<Request> after(const Crash& crash, Request request) {
  auto* run = std::get_if<RunRequest>(&request);
  auto* sweep = std::get_if<SweepRequest>(&request);
  if (crash.event == not_on_gpu) return std::nullopt;
  if (run != nullptr && !run->crash)
    run->crash = crash;
  else if (sweep != nullptr && crash.event > 0)
    sweep->range.values.resize(crash.event);
  else if (sweep != nullptr && !sweep->crash)
    sweep->crash = crash;
  else
    return std::nullopt;
  return request;
}

bool differs_from_model(const Response& response) {
  const auto* report = std::get_if<Report>(&response);
  return report != nullptr && std::ranges::count(report->findings, "model-mismatch", &Finding::id) > 0;
}

Reply serve(const Request& request, Machine& machine, const Channel& parent) {
  Reply reply;
  try {
    Platform platform = machine.platform(device_for(request));
    platform.reached = [&](std::int64_t event) { parent.progress() = event; };
    platform.retire = [&] { reply.retiring = true; };
    platform.tell_verdict = [&](const Report& report) {
      parent.send(encode(Reply{.response = report, .early = true}));
    };
    reply.response = respond(request, platform);
  } catch (const RunError& error) {
    reply.response = Failure{false, error.what()};
  }
  const auto* failure = std::get_if<Failure>(&reply.response);
  if (failure != nullptr && !failure->bad_input) reply.retiring = true;
  return reply;
}

}  // namespace

struct Worker::State {
  std::chrono::seconds time_limit;
  std::optional<Channel> child;
  std::atomic<bool> cancelled = false;
  OnVerdict on_verdict;

  /// Nothing if the process has gone.
  std::optional<Reply> await_reply() {
    std::vector<CheckResult> told;
    while (const std::optional<Message> message = child->receive()) {
      Reply reply;
      decode(*message, reply);
      auto* const report = std::get_if<Report>(&reply.response);
      if (!reply.early) {
        if (report != nullptr && !told.empty()) report->checks = std::move(told);
        return reply;
      }
      told = report->checks;
      if (on_verdict) on_verdict(std::move(*report));
    }
    return std::nullopt;
  }

  /// The reply, or how the process came to give none.
  std::variant<Reply, Crash> exchange(const Request& request) {
    if (cancelled) return Crash{not_on_gpu, "cancelled"};
    // An idle worker says nothing, so one that can be read from has died since its last answer.
    if (child && child->wait({})) child.reset();
    if (!child) child.emplace(Channel::to_new_child(worker_argument, {huge_pages}));
    child->progress() = not_on_gpu;
    // A process that hangs can block either direction, in the middle of a message too.
    std::future<std::optional<Reply>> talk = std::async(std::launch::async, [&] {
      child->send(encode(request));
      return await_reply();
    });
    // Waits are counted, and not the clock's time, which goes on while the user has us suspended.
    constexpr std::chrono::milliseconds tick(20);
    for (auto waited = tick; talk.wait_for(tick) != std::future_status::ready; waited += tick) {
      if (!cancelled && waited < time_limit) continue;
      Crash crash = cancelled ? Crash{not_on_gpu, "cancelled"}
                              : Crash{child->progress(), fmt::format("no answer in {} s", time_limit.count())};
      child->hang_up();
      return crash;
    }
    if (std::optional<Reply> reply = talk.get()) return std::move(*reply);
    return Crash{child->progress(), child->cause_of_death()};
  }

  /// With `confirming`, a new process is being asked whether it too differs from the model.
  Response ask(const Request& request, bool confirming) {
    const bool warm = child.has_value();
    std::variant<Reply, Crash> result = exchange(request);
    if (auto* reply = std::get_if<Reply>(&result)) {
      // Interop has been seen to lose its data until the process ends, apparently after another process's fault.
      const bool doubtful = differs_from_model(reply->response) && !confirming;
      if (reply->retiring || doubtful) child.reset();
      if (doubtful) return ask(request, true);
      // What an earlier run left behind may be why this one could not run.
      if (warm && reply->retiring && std::holds_alternative<Failure>(reply->response)) return ask(request, confirming);
      return std::move(reply->response);
    }
    const Crash& crash = std::get<Crash>(result);
    spdlog::debug("the worker process ended at event {}: {}", crash.event, crash.how);
    child.reset();
    const std::optional<Request> again = after(crash, request);
    return again ? ask(*again, confirming) : Failure{false, "the worker process stopped: " + crash.how};
  }
};

Worker::Worker(std::chrono::seconds time_limit) : state_(std::make_unique<State>(time_limit)) {}
Worker::~Worker() = default;

void Worker::cancel() { state_->cancelled = true; }

Response Worker::ask(const Request& request, OnVerdict on_verdict) try {
  state_->on_verdict = std::move(on_verdict);
  state_->cancelled = false;
  return state_->ask(request, false);
} catch (const RunError& error) {
  state_->child.reset();
  return Failure{false, error.what()};
}

void serve_if_worker(int argc, const char* const* argv) {
  if (argc != 2 || argv[1] != std::string_view(worker_argument)) return;
  unsetenv("DISPLAY");  // it needs none, and so EGL has no X server to wait for
  const Channel parent = Channel::to_parent();
  Machine machine;
  while (const std::optional<Message> message = parent.receive()) {
    Request request;
    decode(*message, request);
    try {
      parent.send(encode(serve(request, machine, parent)));
    } catch (const std::exception& error) {
      parent.send(encode(Reply{Failure{false, fmt::format("the result was lost: {}", error.what())}, true}));
    }
  }
  std::_Exit(0);  // a poisoned driver may hang in its exit handlers
}

}  // namespace texscope
