// `texscope run`: runs scenarios, and prints what came of them.
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "app/cli/import_command.hpp"
#include "app/cli/progress.hpp"
#include "app/cli/run_options.hpp"
#include "app/cli/run_sweep.hpp"
#include "app/cli/snapshot_options.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/report/run_report.hpp"
#include "core/snapshot/pages.hpp"

namespace texscope {
namespace {

struct RunFlags {
  std::vector<std::string> scenarios;
  std::vector<std::string> settings;
  std::string save_as;
  std::optional<std::string> sweep;
  snapshot::ExportOptions snapshot;
  DeviceChoice device = DeviceChoice::automatic;
  bool all = false;
  bool fix = false;
  bool trust = false;
  bool json = false;
};

/// The user has never seen the scenario of a source file, so its errors are placed in the code.
auto placing_errors(const Source& source, const std::invocable auto& work) {
  try {
    return work();
  } catch (const InputError& error) {
    if (source.name != "-" && !paste::is_source_name(source.name)) throw;
    throw InputError("{}", paste::located_error(source, error.what()));
  }
}

std::vector<FoundSource> sources_of(const RunFlags& options) {
  std::vector<FoundSource> sources;
  for (Source& source : options.all ? built_in_scenarios() : std::vector<Source>())
    sources.push_back({with_settings(std::move(source), options.settings)});
  for (const std::string& name : options.scenarios)
    sources.push_back(find_scenario(name, options.settings, options.trust));
  if (sources.empty())
    throw InputError("name a scenario file or a built-in scenario, or pass --all; `texscope list` shows them");
  if (sources.size() > 1 && !options.save_as.empty()) throw InputError("--save takes one scenario");
  if (!options.snapshot.path.empty() && (sources.size() > 1 || options.sweep))
    throw InputError("--snapshot takes one run of one scenario");
  for (const FoundSource& found : sources) {
    const Scenario scenario = parse_scenario(found.source);  // a bad file is refused before anything runs
    if (options.save_as.empty()) continue;
    protect_inputs("--save", options.save_as, files_used(scenario));
    if (found.snapshot || found.reading) protect_inputs("--save", options.save_as, {options.scenarios[0]});
  }
  return sources;
}

/// A scenario names its files from its own folder, and they don't move with it.
void save_scenario(const Source& source, const std::filesystem::path& path) {
  write_file(path, source.text);
  Source saved = source;
  saved.folder = std::filesystem::absolute(path).parent_path();
  for (const std::filesystem::path& file : files_used(parse_scenario(saved))) {
    if (std::error_code counts_as_missing; !std::filesystem::exists(file, counts_as_missing))
      fmt::print(stderr, "texscope: {} reads {}, which is not there; copy it there\n", path.string(), file.string());
  }
}

ExitStatus sweep_scenario(const RunFlags& options, const SweepRange& range) {
  std::vector<FoundSource> sources = sources_of(options);
  if (sources.size() > 1) throw InputError("--sweep takes one scenario");
  if (options.fix) {
    const Progress progress("proving the fixes");
    Worker worker;
    sources[0].source.text =
        placing_errors(sources[0].source, [&] { return ask<Fixed>(worker, FixRequest{sources[0].source}); }).text;
  }
  return placing_errors(sources[0].source,
                        [&] { return print_sweep({sources[0].source, range, options.device}, options.json); });
}

ExitStatus run_scenarios(const RunFlags& options) {
  if (options.sweep) return sweep_scenario(options, parse_sweep(*options.sweep));
  std::vector<FoundSource> sources = sources_of(options);
  Worker worker;
  Json documents = Json::array();
  bool faulty = false;
  bool needs_gpu = false;
  std::optional<snapshot::Snapshot> draft;
  for (int number = 0; auto& [source, theirs, reading] : sources) {
    const std::string place = sources.size() > 1 ? fmt::format("{} of {}: ", ++number, sources.size()) : "";
    std::optional<Progress> progress(fmt::format("{}running {}", place, source.name));
    const Fixed fixed = placing_errors(
        source, [&] { return options.fix ? ask<Fixed>(worker, FixRequest{source}) : Fixed{source.text}; });
    source.text = fixed.text;
    const auto report = placing_errors(source, [&] {
      return ask<Report>(worker, RunRequest{source, options.device, theirs || !options.snapshot.path.empty()});
    });
    progress.reset();
    std::optional<snapshot::Agreement> agreement;
    if (theirs && source.text == (*theirs)->scenario->text)
      agreement = snapshot::compare_runs((*theirs)->report, report);
    if (!options.snapshot.path.empty()) draft = snapshot::draft_of(source, report);
    if (!options.save_as.empty()) save_scenario(source, options.save_as);
    faulty = faulty || has_fault(report.findings);
    needs_gpu = needs_gpu || report.needs_gpu;
    if (options.json) {
      documents.push_back(to_json(source.name, report));
      if (reading) documents.back()["reading"] = remarks_json(*reading);
      if (options.fix) documents.back()["applied_fixes"] = fixed.applied;
      if (agreement) documents.back()["snapshot"] = {{"same", agreement->same}, {"differences", agreement->details}};
      continue;
    }
    if (&source != &sources[0].source) fmt::print("\n");
    for (const std::string& summary : fixed.applied) fmt::print("applied: {}\n", summary);
    fmt::print("{}", to_text(source.name, report) + (reading ? paste::to_text(*reading) : ""));
    if (agreement) fmt::print("{}", terminal_text(*agreement));
    std::fflush(stdout);
  }
  if (options.json) fmt::print("{}", to_text(sources.size() > 1 ? documents : documents[0]));
  if (draft) write_snapshot(std::move(*draft), options.snapshot);
  return faulty ? ExitStatus::fault_found : needs_gpu ? ExitStatus::could_not_run : ExitStatus::ok;
}

}  // namespace

void add_run_command(CLI::App& app, ExitStatus& status) {
  const auto options = std::make_shared<RunFlags>();
  CLI::App& command = *app.add_subcommand("run", "Run scenarios, and name the cause of what goes wrong");
  command.add_option("scenario", options->scenarios,
                     "A scenario file, a built-in scenario's name, CUDA and GL source, or a snapshot to compare with");
  command.add_flag("--all", options->all, "Run every built-in scenario");
  add_device_option(command, options->device);
  command.add_option("--set", options->settings, "Give a variable another value, as in --set w=640")
      ->allow_extra_args(false);
  command.add_flag("--fix", options->fix, "Apply the proven fixes in memory, and report the run that follows");
  command.add_option("--save", options->save_as,
                     "Write the scenario as it ran, with --set and --fix applied, to this file");
  command
      .add_option("--sweep", options->sweep,
                  "Try many values, and state the rule for those that pass: w=1..1024, w=16..1024:16 or w=512,640")
      ->excludes("--save");
  command.add_flag("--trust", options->trust, "Allow the scenario's own CUDA and GLSL, and files outside its folder");
  command.add_flag("--json", options->json, "Print one JSON document");
  add_snapshot_options(command, options->snapshot);
  command.callback([options, &status] { status = run_scenarios(*options); });
}

}  // namespace texscope
