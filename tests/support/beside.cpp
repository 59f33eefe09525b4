// Starts and ends the processes that run beside a test.
#include "tests/support/beside.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

namespace texscope::test {

Beside::Beside(std::vector<std::string> command, const std::string& output_file, const std::string& error_file) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  constexpr int flags = O_WRONLY | O_CREAT | O_NOCTTY;
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output_file.c_str(), flags, 0600);
  if (!error_file.empty()) posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, error_file.c_str(), flags, 0600);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  if (posix_spawnp(&id_, words[0], &actions, &attributes, words.data(), environ) != 0) id_ = 0;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
}

Beside::~Beside() {
  if (id_ != 0 && kill(id_, SIGTERM) == 0) waitpid(id_, nullptr, 0);
}

std::optional<int> Beside::ended() {
  if (int status = 0; id_ != 0 && waitpid(id_, &status, WNOHANG) == id_) {
    id_ = 0;
    status_ = status;
  }
  return status_;
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
  }
  return true;
}

}  // namespace texscope::test
