// `texscope bench`: what each interop route and each simulation costs on this machine.
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "app/cli/progress.hpp"
#include "app/cli/run_options.hpp"
#include "core/base/error.hpp"
#include "core/report/findings.hpp"
#include "core/sim/bench.hpp"

namespace texscope {
namespace {

struct BenchOptions {
  std::vector<std::string> parts = {"routes", "cloth", "particles"};
  std::pair<std::int64_t, std::int64_t> size = {2048, 2048};
  std::string format = "uchar4";
  bool json = false;
};

void print_text(const BenchReport& report) {
  fmt::print("{}\n", report.device_name);
  for (std::string group; const BenchRow& row : report.rows) {
    if (std::exchange(group, row.group) != row.group) fmt::print("\n{}\n", row.group);
    fmt::print("  {:<42}{}\n", row.name, sim::figures_of(row));
  }
}

void print_json(const BenchReport& report) {
  Json document = {{"device", "cuda"}, {"device_name", report.device_name}, {"rows", Json::array()}};
  for (const BenchRow& row : report.rows) {
    document["rows"].push_back(
        {{"group", row.group}, {"name", row.name}, {"microseconds", row.microseconds}, {"bytes", row.bytes}});
  }
  fmt::print("{}", to_text(document));
}

void bench(const BenchOptions& options) {
  const std::optional<TexelType> texel = parse_texel_type(options.format);
  if (!texel)
    throw InputError("`{}` is no format; they are CUDA's types, such as uchar4, half2 or float", options.format);
  const BenchRequest request{options.parts, {options.size.first, options.size.second}, *texel};
  Worker worker;
  (options.json ? print_json
                : print_text)(with_progress("measuring", [&] { return ask<BenchReport>(worker, request); }));
}

}  // namespace

void add_bench_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("bench", "Time each interop route and the simulations on this machine's GPU");
  const auto options = std::make_shared<BenchOptions>();
  command.add_option("parts", options->parts, "Any of routes, cloth and particles")->capture_default_str();
  command.add_option("--size", options->size, "The routes' image (default 2048x2048)")
      ->delimiter('x')
      ->type_name("WxH");
  command.add_option("--format", options->format, "Its texel type")->capture_default_str();
  command.add_flag("--json", options->json, "Print one JSON document");
  command.callback([options] { bench(*options); });
}

}  // namespace texscope
