// A child process and its messages, on Linux: a Unix socket carries the text, and memfds the blocks.
#include "app/platform/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <thread>
#include <utility>

#include "core/base/error.hpp"

namespace texscope {
namespace {

constexpr int child_socket = 3;
constexpr int child_progress = 4;

int checked(int result, const char* attempt) {
  if (result < 0) throw RunError("could not {}: {}", attempt, std::strerror(errno));
  return result;
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }
  int get() const { return number_; }

 private:
  int number_;
};

Bytes map_memory(int memory, int sharing) {
  struct stat about{};
  checked(fstat(memory, &about), "measure shared memory");
  const std::int64_t size = about.st_size;
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, sharing, memory, 0);
  checked(start == MAP_FAILED ? -1 : 0, "map shared memory");
  const auto unmap = [size](std::byte* block) {
    // Giving a large block's pages back takes as long as several of the window's frames.
    constexpr std::int64_t large_bytes = 16 << 20;
    if (size < large_bytes) return static_cast<void>(munmap(block, size));
    tbb::this_task_arena::enqueue([=] { munmap(block, size); });
  };
  return {{static_cast<std::byte*>(start), unmap}, size};
}

/// Calls `move(done)` until it has moved `size` bytes in all. False at the end of the stream, or on an error.
template <class Move>
bool move_all(std::size_t size, Move move) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t moved = move(done);
    if (moved <= 0 && !(moved < 0 && errno == EINTR)) return false;
    done += std::max<ssize_t>(moved, 0);
  }
  return true;
}

/// One byte, with room for one descriptor.
struct Envelope {
  Envelope() = default;
  Envelope(const Envelope&) = delete;
  Envelope& operator=(const Envelope&) = delete;

  char byte = 0;
  iovec part{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{nullptr, 0, &part, 1, control.data(), control.size(), 0};
};

/// A message is its blocks, each in an envelope, then an empty envelope, and then its sizes and body.
bool send_block(int socket, const Bytes& block) {
  const Descriptor memory(checked(memfd_create("texscope", MFD_CLOEXEC), "create shared memory"));
  const auto size = static_cast<std::size_t>(block.size());
  checked(
      move_all(size, [&](std::size_t done) { return write(memory.get(), block.data() + done, size - done); }) ? 0 : -1,
      "fill shared memory");
  Envelope envelope;
  cmsghdr* const control = CMSG_FIRSTHDR(&envelope.header);
  *control = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  const int number = memory.get();
  std::memcpy(CMSG_DATA(control), &number, sizeof number);
  return move_all(1, [&](std::size_t) { return sendmsg(socket, &envelope.header, MSG_NOSIGNAL); });
}

/// Nothing for an empty envelope, and at the end of the stream.
std::optional<Bytes> receive_block(int socket) {
  Envelope envelope;
  if (!move_all(1, [&](std::size_t) { return recvmsg(socket, &envelope.header, MSG_CMSG_CLOEXEC); }))
    return std::nullopt;
  if ((envelope.header.msg_flags & MSG_CTRUNC) != 0)
    throw RunError("could not take shared memory: too many open files");
  const cmsghdr* const control = CMSG_FIRSTHDR(&envelope.header);
  if (control == nullptr) return std::nullopt;
  int number = -1;
  std::memcpy(&number, CMSG_DATA(control), sizeof number);
  return map_memory(Descriptor(number).get(), MAP_PRIVATE);
}

}  // namespace

Channel Channel::to_parent() {
  // A scenario's crash is an ordinary result, and worth no core file.
  constexpr rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  // What comes of Ctrl-C is for the parent to say.
  for (const int number : {SIGINT, SIGXFSZ}) std::signal(number, SIG_IGN);
  Channel channel(child_socket, 0, map_memory(child_progress, MAP_SHARED));
  // A hung call never reads the socket again, so something else has to notice that the parent has gone.
  std::thread([] {
    pollfd hangup{child_socket, 0, 0};
    while (poll(&hangup, 1, -1) <= 0) {
    }
    _exit(0);
  }).detach();
  return channel;
}

Channel Channel::to_new_child(const char* argument, const std::vector<std::string>& settings) {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "create a socket");
  Channel channel(ends[0], 0, {});
  // Both move out of the way of the numbers that they get in the child.
  const auto moved_up = [](int number) { return fcntl(Descriptor(number).get(), F_DUPFD_CLOEXEC, child_progress + 1); };
  const Descriptor far_end(moved_up(ends[1]));
  const Descriptor memory(moved_up(checked(memfd_create("texscope", MFD_CLOEXEC), "create shared memory")));
  checked(ftruncate(memory.get(), sizeof(std::int64_t)), "size shared memory");
  channel.progress_ = map_memory(memory.get(), MAP_SHARED);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, far_end.get(), child_socket);
  posix_spawn_file_actions_adddup2(&actions, memory.get(), child_progress);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);  // a kernel's printf must not spoil JSON
  const std::array<const char*, 3> arguments = {"texscope", argument, nullptr};
  std::vector<const char*> environment;  // Of two settings of one name, the first counts.
  environment.reserve(settings.size());
  for (const std::string& setting : settings) environment.push_back(setting.c_str());
  for (char** each = environ; *each != nullptr; ++each) environment.push_back(*each);
  environment.push_back(nullptr);
  errno = posix_spawn(&channel.child_, "/proc/self/exe", &actions, nullptr, const_cast<char* const*>(arguments.data()),
                      const_cast<char* const*>(environment.data()));
  const int result = errno == 0 ? 0 : -1;
  posix_spawn_file_actions_destroy(&actions);
  checked(result, "start the worker process");
  return channel;
}

Channel::Channel(Channel&& other) noexcept
    : socket_(std::exchange(other.socket_, -1)),
      child_(std::exchange(other.child_, 0)),
      progress_(std::move(other.progress_)) {}

Channel::~Channel() {
  close(socket_);
  if (child_ == 0) return;
  kill(child_, SIGKILL);
  waitpid(child_, nullptr, 0);
}

void Channel::hang_up() const { shutdown(socket_, SHUT_RDWR); }

bool Channel::send(const Message& message) const {
  const auto send_bytes = [&](const void* data, std::size_t size) {
    return move_all(size, [&](std::size_t done) {
      return ::send(socket_, static_cast<const char*>(data) + done, size - done, MSG_NOSIGNAL);
    });
  };
  const std::array<std::size_t, 2> sizes = {message.body.size(), message.blocks.size()};
  return std::ranges::all_of(message.blocks, [&](const Bytes& block) { return send_block(socket_, block); }) &&
         send_bytes("", 1) && send_bytes(sizes.data(), sizeof sizes) && send_bytes(message.body.data(), sizes[0]);
}

bool Channel::wait(std::chrono::milliseconds limit) const {
  pollfd wanted{socket_, POLLIN, 0};
  return poll(&wanted, 1, static_cast<int>(limit.count())) > 0;
}

std::optional<Message> Channel::receive() const {
  const auto receive_bytes = [&](void* data, std::size_t size) {
    return move_all(size,
                    [&](std::size_t done) { return recv(socket_, static_cast<char*>(data) + done, size - done, 0); });
  };
  Message message;
  while (std::optional<Bytes> block = receive_block(socket_)) message.blocks.push_back(std::move(*block));
  std::array<std::size_t, 2> sizes{};
  if (!receive_bytes(sizes.data(), sizeof sizes)) return std::nullopt;
  message.body.resize(sizes[0]);
  if (!receive_bytes(message.body.data(), sizes[0])) return std::nullopt;
  // Any others are from a message that could not be finished.
  message.blocks.erase(message.blocks.begin(), message.blocks.end() - static_cast<std::ptrdiff_t>(sizes[1]));
  return message;
}

std::string Channel::cause_of_death() {
  int status = 0;
  waitpid(std::exchange(child_, 0), &status, 0);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) return "Killed, as when the system runs out of memory";
  return WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : fmt::format("exit status {}", WEXITSTATUS(status));
}

}  // namespace texscope
