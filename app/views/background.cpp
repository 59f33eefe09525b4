// The thread that prepares what the views draw.
#include "app/views/background.hpp"

#include <imgui.h>
#include <spdlog/spdlog.h>

#include "core/base/parallel.hpp"

namespace texscope {

Background::Background(std::function<void()> wake)
    : wake_(std::move(wake)), thread_([this](const std::stop_token& stop) { work(stop); }) {}

void Background::post(std::function<void()> job, std::stop_token stop) {
  const std::scoped_lock lock(mutex_);
  jobs_.emplace_back([job = std::move(job), stop = std::move(stop)] { run_until_stopped(stop, job); });
  posted_.notify_one();
}

void Background::note_waiting() { waiting_frame_ = ImGui::GetFrameCount(); }
bool Background::waiting() const { return waiting_frame_ == ImGui::GetFrameCount(); }

void Background::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (posted_.wait(lock, stop, [this] { return !jobs_.empty(); }) && !stop.stop_requested()) {
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    try {
      job();
    } catch (const std::exception& error) {
      spdlog::error("could not prepare a view: {}", error.what());
    }
    if (wake_) wake_();
    lock.lock();
  }
}

}  // namespace texscope
