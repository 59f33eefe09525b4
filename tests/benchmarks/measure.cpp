// Measures a command's time, and samples the memory of its processes from /proc.
#include "tests/benchmarks/measure.hpp"

#include <sys/resource.h>

#include <fstream>
#include <sstream>
#include <thread>

#include "core/base/error.hpp"
#include "tests/benchmarks/tasks.hpp"

namespace texscope::bench {
namespace {

std::string arguments_of(const std::filesystem::path& process) {
  std::string arguments;
  std::getline(std::ifstream(process / "cmdline"), arguments);
  return arguments;
}

/// Any of these processes may end while it is being read, and then adds nothing.
class Footprint {
 public:
  void add_children(const std::filesystem::path& process) {
    std::error_code gone;
    for (std::filesystem::directory_iterator thread(process / "task", gone); thread != end(thread);
         thread.increment(gone)) {
      std::ifstream children(thread->path() / "children");
      for (std::string child; children >> child;) {
        // Until it has started its program, a child has its parent's memory, and so its arguments.
        if (arguments_of("/proc/" + child) != arguments_of(process)) add("/proc/" + child);
      }
    }
  }

  double bytes() const {
    double total = own_bytes_;
    for (const auto& [inode, size_bytes] : shared_) total += size_bytes;
    return total;
  }

 private:
  void add(const std::filesystem::path& process) {
    std::ifstream status(process / "status");
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("RssAnon:")) own_bytes_ += std::stod(line.substr(8)) * 1024;
    }
    std::ifstream maps(process / "maps");
    for (std::string line; std::getline(maps, line);) {
      if (line.find("/memfd:") == std::string::npos) continue;
      std::istringstream fields(line);
      std::uint64_t begin = 0;
      std::uint64_t end = 0;
      char dash = 0;
      std::string other;
      std::string inode;
      fields >> std::hex >> begin >> dash >> end >> other >> other >> other >> inode;
      shared_[inode] = std::max(shared_[inode], static_cast<double>(end - begin));
    }
    add_children(process);
  }

  double own_bytes_ = 0;
  std::map<std::string, double> shared_;
};

double children_cpu_seconds() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

Measurement run_once(const Command& command, const std::string& says) {
  const double cpu_before = children_cpu_seconds();
  const auto start = Clock::now();
  const test::Output output = test::run_program(command);
  Measurement result{seconds_since(start), children_cpu_seconds() - cpu_before};
  if (output.status > 1 || (output.out + output.err).find(says) == std::string::npos)
    throw RunError("status {}, without `{}`: {:.400}", output.status, says, output.out + output.err);
  if (output.out.starts_with(timing_mark)) {
    std::istringstream line(output.out.substr(timing_mark.size()));
    std::getline(line >> result.seconds >> std::ws, result.remark);
  }
  return result;
}

}  // namespace

Measurement measure(const Command& command, const std::string& says) {
  double peak_bytes = 0;
  setenv(start_variable, std::to_string(Clock::now().time_since_epoch().count()).c_str(), 1);
  const auto start = Clock::now();
  std::jthread sampler([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(seconds_since(start) < 0.05 ? 1 : 10));
      Footprint footprint;
      footprint.add_children("/proc/self");
      peak_bytes = std::max(peak_bytes, footprint.bytes());
    }
  });
  std::vector<Measurement> runs = {run_once(command, says)};
  sampler = {};
  while (runs[0].remark.empty() && runs.size() < 5 && seconds_since(start) < 2) runs.push_back(run_once(command, says));
  std::ranges::sort(runs, {}, &Measurement::seconds);
  Measurement median = runs[(runs.size() - 1) / 2];
  median.peak_bytes = peak_bytes;
  return median;
}

}  // namespace texscope::bench
