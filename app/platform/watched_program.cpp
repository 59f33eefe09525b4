// Runs a program with the recorder in it, on Linux.
#include "app/platform/watched_program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <list>
#include <map>
#include <thread>

#include "app/platform/user.hpp"
#include "core/base/error.hpp"
#include "core/watch/ring.hpp"

namespace texscope::watch {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// One process's ring.
class Source {
 public:
  Source(const fs::path& path, std::uint32_t number) : pid_(std::stoi(path.filename())), number_(number) {
    const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
    void* memory = mmap(nullptr, sizeof(Ring), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (memory == MAP_FAILED) throw RunError("could not read {}: {}", path.string(), std::strerror(errno));
    ring_.reset(static_cast<Ring*>(memory));
    fs::remove(path);
  }

  bool has_ended() const { return kill(pid_, 0) != 0 && errno == ESRCH; }

  /// Returns whether there was anything.
  bool drain(const RecordSink& sink) {
    const std::uint64_t from = ring_->read_bytes;
    const std::size_t count = std::min(ring_->written_bytes - from, Ring::capacity_bytes);
    const std::size_t at = from % Ring::capacity_bytes;
    const std::size_t before_wrap = std::min(count, Ring::capacity_bytes - at);
    const auto* bytes = reinterpret_cast<const char*>(ring_->bytes.data());
    pending_.append(bytes + at, before_wrap).append(bytes, count - before_wrap);
    ring_->read_bytes = from + count;
    pending_.erase(0, split_records(pending_, [&](Record record) {
                     record.head.process = number_;
                     sink(record);
                   }));
    ring_->judged_bytes = from + count;
    return count > 0;
  }

 private:
  struct Unmap {
    void operator()(Ring* ring) const { munmap(ring, sizeof *ring); }
  };

  pid_t pid_;
  std::uint32_t number_;
  std::unique_ptr<Ring, Unmap> ring_;
  std::string pending_;
};

/// The folder in which rings appear. Recorders stop when it goes.
class Sources {
 public:
  std::string folder() const { return folder_.root(); }

  bool drain(const RecordSink& sink) {
    for (const fs::directory_entry& file : fs::directory_iterator(folder_.root())) {
      if (file.path().extension() == ".ring") all_.emplace_back(file.path(), count_++);
    }
    bool any = false;
    all_.remove_if([&](Source& source) {
      const bool ended = source.has_ended();
      any |= source.drain(sink);
      return ended;
    });
    return any;
  }

 private:
  TemporaryFolder folder_{"/dev/shm"};
  std::list<Source> all_;
  std::uint32_t count_ = 0;
};

std::vector<std::string> environment_for(const Program& program, const std::string& folder) {
  const std::string library = fs::read_symlink("/proc/self/exe").replace_filename("libtexscope_watch.so");
  if (!fs::exists(library)) throw RunError("the recorder, {}, is missing", library);
  // LD_PRELOAD can't hold a path with a space or a colon. The link is to the folder, where an installed CUPTI lies too.
  const std::string link = folder + "/recorder/libtexscope_watch.so";
  fs::create_directory_symlink(fs::path(library).parent_path(), fs::path(link).parent_path());
  std::map<std::string, std::string> values;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    values.emplace(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
  }
  std::string& injected = values["CUDA_INJECTION64_PATH"];
  if (!injected.empty()) throw RunError("a profiler or a debugger holds CUPTI: CUDA_INJECTION64_PATH is {}", injected);
  injected = library.find_first_of(" :") == std::string::npos ? library : link;
  const auto append = [&](const char* name, const std::string& more) {
    values[name] += (values[name].empty() ? "" : ":") + more;
  };
  append("LD_PRELOAD", injected);
  append("ASAN_OPTIONS", "verify_asan_link_order=0");
  values[folder_variable] = folder;
  values[reader_variable] = fmt::to_string(getpid());
  values[launch_variable] = fmt::to_string(program.chosen_launch);
  values[frame_variable] = fmt::to_string(program.chosen_frame);
  std::vector<std::string> entries;
  entries.reserve(values.size());
  for (const auto& [name, value] : values) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

pid_t start(const Program& program, const std::string& folder) {
  std::vector<std::string> command = program.command;
  std::vector<std::string> environment = environment_for(program, folder);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!program.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, program.folder.c_str());
  pid_t child = 0;
  const int error = posix_spawnp(&child, command.at(0).c_str(), &actions, nullptr, pointers_to(command).data(),
                                 pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw InputError("could not start {}: {}", command[0], std::strerror(error));
  return child;
}

std::atomic<pid_t> signalled_child;

void forward_signals_to(pid_t child) {
  signalled_child = child;
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  // A terminal signals the program itself.
  action.sa_sigaction = [](int number, siginfo_t* about, void*) {
    if (about->si_code != SI_KERNEL && signalled_child != 0) kill(signalled_child, number);
  };
  if (child == 0) action = {};
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaction(number, &action, nullptr);
}

}  // namespace

void run_watched(const Program& program, const RecordSink& sink, const std::atomic<bool>* stop) {
  Sources sources;
  const pid_t child = start(program, sources.folder());
  if (stop == nullptr) forward_signals_to(child);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (stop != nullptr && *stop) kill(child, SIGKILL);
    if (!sources.drain(sink)) std::this_thread::sleep_for(2ms);
  }
  if (stop == nullptr) forward_signals_to(0);
  sources.drain(sink);
  for (const fs::directory_entry& file : fs::directory_iterator(sources.folder())) {
    if (!file.is_symlink() && file.path().extension() != ".ring")
      sink(KeptRecord({}, Trouble{}, "a process went unrecorded, because /dev/shm is full").view());
  }
  const Ended ended = WIFSIGNALED(status) ? Ended{Word(128 + WTERMSIG(status)), Word(WTERMSIG(status))}
                                          : Ended{Word(WEXITSTATUS(status))};
  sink(KeptRecord({}, ended).view());
}

}  // namespace texscope::watch
