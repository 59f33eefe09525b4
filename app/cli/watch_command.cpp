// `texscope watch`: diagnoses a program as it is.
#include <CLI/CLI.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/progress.hpp"
#include "app/cli/snapshot_options.hpp"
#include "app/watch/watch_snapshot.hpp"
#include "app/watch/watching.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/report/watch_report.hpp"
#include "core/watch/expectation.hpp"
#include "core/watch/to_scenario.hpp"

namespace texscope {
namespace {

struct WatchOptions {
  watch::WatchRequest request;
  std::string record;
  std::string report;
  std::string scenario;
  snapshot::ExportOptions snapshot;
  std::vector<std::string> expectations;
};

struct Expectation {
  std::string resource;
  std::string path;
  DataFile file;
};

/// Everything that could be wrong with the options is found before the program runs.
std::vector<Expectation> check_watch_options(const WatchOptions& options) {
  const watch::WatchRequest& request = options.request;
  if (request.program.command.empty() == request.replay.empty())
    throw InputError("give either a program, as in `texscope watch -- ./app`, or --replay with a recording");
  // An argument of the program may well be a file that it reads.
  std::vector<std::filesystem::path> inputs(request.program.command.begin(), request.program.command.end());
  inputs.emplace_back(request.replay);
  std::vector<Expectation> expectations;
  for (const std::string& text : options.expectations) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) throw InputError("--expect is `{}`; write it like d_out=expected.npy", text);
    expectations.push_back({text.substr(0, equals), text.substr(equals + 1), open_data_file(text.substr(equals + 1))});
    Bytes& mapped = expectations.back().file.image.bytes;
    mapped = Bytes::copy_of(mapped.span());  // The program may write that very file.
    inputs.emplace_back(expectations.back().path);
  }
  for (const auto& [option, output] : {std::pair{"--report", options.report},
                                       {"--scenario", options.scenario},
                                       {"--snapshot", options.snapshot.path},
                                       {"--record", options.record}}) {
    if (output.empty()) continue;
    if (std::error_code ignored;
        !std::filesystem::is_directory(std::filesystem::absolute(output).parent_path(), ignored))
      throw InputError("{} can't be written: there is no such folder", output);
    protect_inputs(option, output, inputs);
  }
  return expectations;
}

ExitStatus watch_and_report(WatchOptions options) {
  const std::vector<Expectation> expectations = check_watch_options(options);
  options.request.captures = !expectations.empty() || !options.snapshot.path.empty();
  std::optional<watch::RecordingFile> recording;
  if (!options.record.empty()) options.request.record = &recording.emplace(options.record);
  const auto run = [&] { return watch::watch_program(options.request); };
  // A program's own output has the terminal.
  watch::Result result = options.request.replay.empty() ? run() : with_progress("judging the recording", run);
  std::string complaint;
  for (const Expectation& each : expectations) {
    try {
      watch::expect(each.resource, each.file, each.path, result);
    } catch (const InputError& error) {
      complaint = error.what();
      if (result.report.verdict == Verdict::pass) result.report.verdict = Verdict::unchecked;
    }
  }
  fmt::print(options.request.replay.empty() ? stderr : stdout, "{}", watch::report_text(result));
  if (recording) recording->close();
  if (!options.report.empty()) write_file(options.report, watch::report_json(result));
  if (!options.scenario.empty()) write_file(options.scenario, watch::to_scenario(result).text);
  if (!options.snapshot.path.empty())
    write_snapshot(watch::snapshot_of(result, options.snapshot.with_data), options.snapshot);
  if (!complaint.empty()) throw InputError("{}", complaint);
  if (options.request.replay.empty() && result.ended.exit_status != 0)
    return static_cast<ExitStatus>(result.ended.exit_status);
  if (result.report.verdict == Verdict::unchecked) return ExitStatus::could_not_run;
  return result.report.verdict == Verdict::fail ? ExitStatus::fault_found : ExitStatus::ok;
}

}  // namespace

void add_watch_command(CLI::App& app, ExitStatus& status) {
  const auto options = std::make_shared<WatchOptions>();
  watch::WatchRequest& request = options->request;
  CLI::App& command = *app.add_subcommand("watch", "Run a program of your own, and say what is wrong at which line");
  command.add_option("PROGRAM", request.program.command, "With its arguments, after --");
  command.positionals_at_end();
  command.add_option("--report", options->report, "Write the findings to this JSON file");
  command.add_option("--record", options->record, "Save the calls to this file");
  command.add_option("--replay", request.replay, "Judge a saved recording, with no program or GPU");
  command.add_option("--scenario", options->scenario, "Write the first calls to this file, as a scenario");
  command
      .add_option("--expect", options->expectations, "RESOURCE=FILE: compare what a resource holds with a data file")
      ->allow_extra_args(false);
  CLI::Option* launch =
      command.add_option("--launch", request.program.chosen_launch, "Capture the data at this launch, counting from 1")
          ->check(CLI::PositiveNumber);
  command.add_option("--frame", request.program.chosen_frame, "Capture the data in this frame, counting from 1")
      ->check(CLI::PositiveNumber)
      ->excludes(launch);
  add_snapshot_options(command, options->snapshot);
  command.callback([options, &status] { status = watch_and_report(*options); });
}

}  // namespace texscope
