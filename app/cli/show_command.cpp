// `texscope show`, which prints a snapshot, and the options with which other commands write one.
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "app/cli/progress.hpp"
#include "app/cli/snapshot_options.hpp"
#include "core/base/text.hpp"
#include "core/snapshot/pages.hpp"

namespace texscope {

void add_snapshot_options(CLI::App& command, snapshot::ExportOptions& options) {
  const char* group = "A bug report";
  CLI::Option* path =
      command.add_option("--snapshot", options.path, "Write the result to this zip file, to pass on")->group(group);
  command
      .add_flag("--with-data", options.with_data, "Put in your own data and source too, and the results made from them")
      ->group(group)
      ->needs(path);
  command.add_option("--note", options.note, "What you want its reader to know")->group(group)->needs(path);
}

void write_snapshot(snapshot::Snapshot draft, const snapshot::ExportOptions& options) {
  std::fflush(stdout);
  const bool has_own = !snapshot::own_parts(draft).empty();
  const std::vector<std::string> left_out =
      with_progress("making the snapshot", [&] { return snapshot::save(std::move(draft), options); });
  fmt::print(stderr, "texscope: wrote {}\n", options.path);
  if (left_out.empty()) return;
  fmt::print(stderr, "texscope: it left out {}{}\n", listed(left_out),
             has_own && !options.with_data ? "; --with-data puts in what is yours" : "");
}

void add_show_command(CLI::App& app, ExitStatus& status) {
  struct Options {
    std::string file;
    bool json = false;
  };
  const auto options = std::make_shared<Options>();
  CLI::App& command = *app.add_subcommand("show", "Print a snapshot's findings, and run nothing");
  command.add_option("snapshot", options->file, "A zip file from --snapshot or from the window's Export")->required();
  command.add_flag("--json", options->json, "Print one JSON document");
  command.callback([options, &status] {
    const snapshot::Snapshot read = snapshot::read(options->file);
    fmt::print("{}", options->json ? to_text(to_json(read)) : terminal_text(read));
    if (has_fault(read.report.findings)) status = ExitStatus::fault_found;
  });
}

}  // namespace texscope
