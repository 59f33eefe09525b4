// The user's names and folders on Linux.
#include "app/platform/user.hpp"

#include <fcntl.h>
#include <pwd.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "core/base/error.hpp"

namespace texscope {

snapshot::Identity this_identity() {
  snapshot::Identity identity;
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const std::string whole = host.data();
  identity.names = {whole, whole.substr(0, whole.find('.'))};
  if (const passwd* account = getpwuid(getuid())) {
    identity.names.emplace_back(account->pw_name);
    identity.folders.emplace_back(account->pw_dir);
  }
  for (const char* variable : {"USER", "LOGNAME", "SUDO_USER", "HOSTNAME"}) {
    if (const char* name = std::getenv(variable)) identity.names.emplace_back(name);
  }
  for (const char* variable : {"HOME", "TMPDIR"}) {
    if (const char* folder = std::getenv(variable)) identity.folders.emplace_back(folder);
  }
  std::error_code leaves_it_empty;
  identity.folders.push_back(std::filesystem::current_path(leaves_it_empty));
  return identity;
}

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) {
  std::string folder = std::filesystem::absolute(parent) / "texscope-XXXXXX";
  std::array<int, 2> ends{};
  if (mkdtemp(folder.data()) == nullptr || pipe2(ends.data(), O_CLOEXEC) != 0)
    throw RunError("cannot make a folder in {}: {}", parent.string(), std::strerror(errno));
  root_ = folder;
  lifeline_ = ends[1];

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);  // out of the reach of Ctrl-C
  const std::array<const char*, 5> words = {"sh", "-c", R"(read -r line; rm -rf -- "$0")", folder.c_str(), nullptr};
  posix_spawn(&sweeper_, "/bin/sh", &actions, &attributes, const_cast<char* const*>(words.data()), nullptr);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
  if (sweeper_ > 0 && kill(sweeper_, SIGKILL) == 0) waitpid(sweeper_, nullptr, 0);
  close(lifeline_);
}

void lower_priority() { std::ignore = nice(10); }

}  // namespace texscope
