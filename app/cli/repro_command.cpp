// `texscope repro`: writes the smallest stand-alone program that shows a scenario's fault.
#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/cli/progress.hpp"
#include "app/cli/run_options.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/repro/reproducer.hpp"

namespace texscope {
namespace {

struct ReproFlags {
  std::string scenario;
  std::filesystem::path folder = ".";
  std::vector<std::string> settings;
  DeviceChoice device = DeviceChoice::automatic;
  bool whole = false;
  bool trust = false;
};

repro::Reproducer reproducer_of(const Source& source, const ReproFlags& options) {
  Progress progress("running the scenario");
  Worker worker;
  const repro::Subject subject =
      repro::examine(source, options.device, [&](const Request& request) { return worker.ask(request); });
  int trials = 0;
  const repro::Ask ask = [&](const Request& request) {
    progress.say(fmt::format("shrinking the scenario: trial {}", ++trials));
    return worker.ask(request);
  };
  return repro::make_reproducer(options.whole ? subject : repro::shrink(subject, ask));
}

void require_replaceable(const std::filesystem::path& program) {
  if (std::error_code counts_as_missing; !std::filesystem::is_regular_file(program, counts_as_missing)) return;
  if (!read_text(program, max_block_bytes).starts_with("// nvcc "))
    throw InputError("{} is there already, and is no reproducer of texscope's; name another folder with --out",
                     program.string());
}

void write_reproducer(const ReproFlags& options) {
  const FoundSource found = find_scenario(options.scenario, options.settings, options.trust);
  const Source& source = found.source;
  const std::filesystem::path program = options.folder / "repro.cu";
  protect_inputs("--out", program, {options.scenario});
  require_replaceable(program);
  const repro::Reproducer made = reproducer_of(source, options);

  std::error_code error;
  std::filesystem::create_directories(options.folder, error);
  if (error) throw RunError("cannot make the folder {}: {}", options.folder.string(), error.message());
  for (const auto& [name, bytes] : made.files) {
    write_file(options.folder / name, {reinterpret_cast<const char*>(bytes.data()), bytes.span().size()});
    fmt::print("{}: values that it reads\n", (options.folder / name).string());
  }
  write_file(program, made.code);
  fmt::print("{}: {} lines, {} of {} steps, {}\n", program.string(), std::ranges::count(made.code, '\n'),
             parse_scenario(made.scenario).steps.size(), parse_scenario(source).steps.size(),
             made.causes.empty()
                 ? "no fault to show"
                 : fmt::format("shows {}{}", fmt::join(made.causes, ", "), made.has_fix ? "" : ", with no proven fix"));
}

}  // namespace

void add_repro_command(CLI::App& app) {
  const auto options = std::make_shared<ReproFlags>();
  CLI::App& command =
      *app.add_subcommand("repro", "Write the smallest stand-alone program that shows a scenario's fault");
  command
      .add_option("scenario", options->scenario,
                  "A scenario file, a built-in scenario's name, CUDA and GL source, or a snapshot")
      ->required();
  command.add_option("--out", options->folder, "The folder for repro.cu; the current one unless given");
  add_device_option(command, options->device);
  command.add_option("--set", options->settings, "Give a variable another value, as in --set w=640")
      ->allow_extra_args(false);
  command.add_flag("--whole", options->whole, "Keep every step and size");
  command.add_flag("--trust", options->trust, "Allow the scenario's own CUDA and GLSL, and files outside its folder");
  command.callback([options] { write_reproducer(*options); });
}

}  // namespace texscope
