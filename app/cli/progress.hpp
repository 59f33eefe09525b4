// Says on a terminal what a command is busy with.
#pragma once

#include <mutex>
#include <string>
#include <thread>

namespace texscope {

/// One line on standard error, with the time so far, which goes with the object. It shows only on a terminal, and once
/// the command has run for half a second. Nothing else should be printed meanwhile.
class Progress {
 public:
  explicit Progress(std::string doing);

  void say(std::string doing);

 private:
  void show(const std::stop_token& stop);

  std::mutex mutex_;
  std::string doing_;
  std::jthread thread_;
};

/// What `work` returns, with a Progress meanwhile.
template <class Work>
auto with_progress(std::string doing, Work&& work) {
  const Progress progress(std::move(doing));
  return work();
}

}  // namespace texscope
