// Writes records to this process's ring.
#include "kernels/watch/recorder.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>

#include "core/watch/ring.hpp"

namespace texscope::watch {
namespace {

class Writer {
 public:
  Writer() {
    // A child of fork gets a ring of its own.
    pthread_atfork(nullptr, nullptr, [] { new (&lasting<Writer>().state_) State; });
  }

  void write(std::initializer_list<ByteSpan> parts) {
    const std::scoped_lock lock(state_.mutex);
    if (!state_.opened) open();
    for (const ByteSpan part : parts) append(part);
    if (state_.ring == nullptr) return;
    state_.ring->written_bytes.store(state_.written_bytes, std::memory_order_release);
    // The reader's core had these lines last, and the next record would wait for them.
    for (std::size_t ahead = 64; ahead <= 320; ahead += 64)
      __builtin_prefetch(&state_.ring->bytes[(state_.written_bytes + ahead) % Ring::capacity_bytes], 1);
  }

  void await_judgement() {
    constexpr int most_milliseconds = 10'000;
    const std::scoped_lock lock(state_.mutex);
    for (int i = 0; i < most_milliseconds && state_.ring != nullptr && has_reader(); ++i) {
      if (state_.ring->judged_bytes >= state_.written_bytes) return;
      usleep(1000);
    }
  }

 private:
  void open() {
    state_.opened = true;
    const char* folder = std::getenv(folder_variable);
    if (folder == nullptr) return;
    std::string path = std::string(folder) + "/" + std::to_string(getpid()) + ".XXXXXX";
    const int file = mkostemp(path.data(), O_CLOEXEC);
    if (file < 0) return;
    void* memory = posix_fallocate(file, 0, sizeof(Ring)) != 0
                       ? MAP_FAILED
                       : mmap(nullptr, sizeof(Ring), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file, 0);
    close(file);
    // A file that keeps its first name tells texscope that a process went unrecorded.
    if (memory != MAP_FAILED && std::rename(path.c_str(), (path + ".ring").c_str()) == 0) {
      state_.ring = static_cast<Ring*>(memory);
      folder_ = folder;
    }
  }

  bool has_reader() const { return access(folder_.c_str(), F_OK) == 0 && (kill(reader_, 0) == 0 || errno != ESRCH); }

  void wait_for_room() {
    state_.ring->written_bytes.store(state_.written_bytes, std::memory_order_release);
    while (true) {
      state_.room_until_bytes = state_.ring->read_bytes.load(std::memory_order_acquire) + Ring::capacity_bytes;
      if (state_.room_until_bytes > state_.written_bytes) return;
      if (!has_reader()) break;
      usleep(200);
    }
    state_.ring = nullptr;
  }

  void append(ByteSpan bytes) {
    while (!bytes.empty() && state_.ring != nullptr) {
      if (state_.written_bytes == state_.room_until_bytes) {
        wait_for_room();
        continue;
      }
      const std::size_t at = state_.written_bytes % Ring::capacity_bytes;
      const std::size_t count =
          std::min({bytes.size(), Ring::capacity_bytes - at, state_.room_until_bytes - state_.written_bytes});
      std::memcpy(&state_.ring->bytes[at], bytes.data(), count);
      state_.written_bytes += count;
      bytes = bytes.subspan(count);
    }
  }

  struct State {
    std::mutex mutex;
    bool opened = false;
    Ring* ring = nullptr;
    std::size_t written_bytes = 0;
    std::size_t room_until_bytes = 0;
  } state_;
  std::string folder_;
  pid_t reader_ = static_cast<pid_t>(setting(reader_variable));
};

}  // namespace

std::uint32_t thread_number() {
  static std::atomic<std::uint32_t> threads;
  static thread_local std::uint32_t from_one = 0;
  if (from_one == 0) from_one = ++threads;
  return from_one - 1;
}

void write_record(Head head, ByteSpan body, ByteSpan tail) {
  const int programs_errno = errno;
  head.size_bytes = static_cast<std::uint32_t>(sizeof head + body.size() + tail.size());
  head.thread = thread_number();
  lasting<Writer>().write({std::as_bytes(std::span(&head, 1)), body, tail});
  errno = programs_errno;
}

void await_judgement() {
  const int programs_errno = errno;
  lasting<Writer>().await_judgement();
  errno = programs_errno;
}

Word setting(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : std::strtoull(text, nullptr, 10);
}

}  // namespace texscope::watch
