// A child process of this same program, and messages to and from it. Large blocks travel as shared memory.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"

namespace texscope {

struct Message {
  std::string body;
  std::vector<Bytes> blocks;  ///< A received block outlives its sender.
};

class Channel {
 public:
  /// The child's end, which it inherits.
  static Channel to_parent();
  /// Starts this program with one argument, and with `settings` ("NAME=value") added to its environment. The child ends
  /// when its parent does. Throws RunError.
  static Channel to_new_child(const char* argument, const std::vector<std::string>& settings = {});

  Channel(Channel&& other) noexcept;
  Channel& operator=(Channel&&) = delete;
  /// Kills the child, if this is the parent's end.
  ~Channel();

  /// From any thread: makes send() and receive() give up at both ends, as if the other had gone.
  void hang_up() const;

  /// False when the other end has gone. After a RunError for want of memory, another message can still be sent.
  bool send(const Message& message) const;
  /// False when the time is up first. Also true when the other end has gone.
  bool wait(std::chrono::milliseconds limit) const;
  /// Nothing when the other end has gone.
  std::optional<Message> receive() const;

  /// A number that both processes see, and that is still there after the child has died.
  std::atomic<std::int64_t>& progress() const {
    return *reinterpret_cast<std::atomic<std::int64_t>*>(progress_.data());
  }
  /// Waits for a child that has closed its end, and says how it ended.
  std::string cause_of_death();

 private:
  Channel(int socket, int child, Bytes progress) : socket_(socket), child_(child), progress_(std::move(progress)) {}

  int socket_;
  int child_;
  Bytes progress_;
};

}  // namespace texscope
