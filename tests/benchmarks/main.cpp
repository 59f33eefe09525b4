// Times each feature of texscope, and prints the figures beside their targets.
#include <CLI/CLI.hpp>
#include <magic_enum/magic_enum.hpp>

#include <random>
#include <thread>

#include "app/worker/worker.hpp"
#include "core/base/error.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/benchmarks/tasks.hpp"

namespace texscope::bench {
namespace {

constexpr const char* line_format = "{:<58}{:>9}{:>9}{:>16}{:>9}{:>14}  {}\n";
constexpr double mebibyte = 1 << 20;

std::string judged(double value, double target, double unit) {
  return target == 0 ? "" : fmt::format("{:.0f} {}", target / unit, value <= target ? "met" : "MISSED");
}

void print_line(const std::string& name, const Measurement& result, const Row& targets) {
  fmt::print(line_format, name, fmt::format("{:.1f}", result.seconds * 1000),
             result.remark.empty() ? fmt::format("{:.0f}", result.cpu_seconds * 1000) : "",
             judged(result.seconds, targets.target_seconds, 1e-3), fmt::format("{:.0f}", result.peak_bytes / mebibyte),
             judged(result.peak_bytes, targets.bound_bytes, mebibyte), result.remark);
}

bool is_installed(const Peer& peer) {
  try {
    return test::run_program(peer.probe).status == 0;
  } catch (const RunError&) {
    return false;
  }
}

void print_row(const Row& row) {
  const Command command = row.prepare();
  const Measurement ours = measure(command, row.says);
  print_line(row.name, ours, row);
  for (Peer peer : row.peers) {
    if (!is_installed(peer)) {
      fmt::print("  {} is not installed\n", peer.name);
      continue;
    }
    peer.command.insert(peer.command.end(), command.end() - 2, command.end());
    Measurement theirs = measure(peer.command, peer.says);
    const double factor = theirs.seconds / ours.seconds;
    theirs.remark = fmt::format("{:.2f} times ours", factor);
    if (peer.least_factor > 0) {
      theirs.remark +=
          fmt::format("; at least {:.2f} {}", peer.least_factor, factor >= peer.least_factor ? "met" : "MISSED");
    }
    print_line("  " + peer.name, theirs, {});
  }
}

int run_benchmark(int argc, const char* const* argv) {
  std::vector<std::string> filters;
  std::vector<std::string> sizes = {"small", "usual", "tenfold"};
  std::string device = "model";
  std::uint64_t seed = std::random_device()();
  CLI::App app("Times each feature of texscope. The tenfold size needs 16 GiB of memory and 12 GiB of disk.");
  app.add_option("filter", filters, "Only the rows whose name has one of these in it");
  app.add_option("--sizes", sizes, "Such as small,usual")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(std::vector(sizes)));
  app.add_option("--device", device, "With cuda, only the rows that use the GPU")
      ->check(CLI::IsMember({"model", "cuda"}));
  app.add_option("--seed", seed, "Of the inputs; a new one unless given");
  CLI11_PARSE(app, argc, argv);

  fmt::print("device {}, {} cores, seed {}\n", device, std::thread::hardware_concurrency(), seed);
  int status = 0;
  for (const std::string& size : sizes) {
    fmt::print("\n");
    fmt::print(line_format, size, "ms", "CPU ms", "target ms", "MiB", "bound MiB", "");
    Inputs inputs(magic_enum::enum_cast<Scale>(size).value(), seed);
    for (const Row& row : rows_for({inputs, device == "cuda"})) {
      const auto in_name = [&](const std::string& part) { return row.name.find(part) != std::string::npos; };
      if (!filters.empty() && std::ranges::none_of(filters, in_name)) continue;
      try {
        print_row(row);
      } catch (const RunError& error) {
        fmt::print("{} FAILED: {}\n", row.name, error.what());
        status = 1;
      }
      std::fflush(stdout);
    }
  }
  return status;
}

}  // namespace
}  // namespace texscope::bench

int main(int argc, char** argv) try {
  texscope::serve_if_worker(argc, argv);
  return texscope::bench::perform_if_task(argc, argv) ? 0 : texscope::bench::run_benchmark(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 3;
}
