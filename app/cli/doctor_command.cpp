// `texscope doctor`: whether interop works on this machine, and if not, why.
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/progress.hpp"
#include "app/doctor/doctor_text.hpp"
#include "app/doctor/gather.hpp"

namespace texscope {
namespace {

ExitStatus examine(bool json) {
  const MachineFacts facts = with_progress("trying CUDA and GL", [] { return gather_facts(); });
  const Judgement judgement = judge_machine(facts);
  if (json) {
    Json document = to_json(judgement.verdict, facts.cuda.devices.empty() ? "none" : "cuda", judgement.findings);
    document["summary"] = judgement.summary;
    document.update(to_json(facts));
    fmt::print("{}", to_text(document));
  } else {
    fmt::print("{}", to_text(facts, judgement));
  }
  if (judgement.verdict == Verdict::unchecked) return ExitStatus::could_not_run;
  return judgement.verdict == Verdict::fail ? ExitStatus::fault_found : ExitStatus::ok;
}

}  // namespace

void add_doctor_command(CLI::App& app, ExitStatus& status) {
  CLI::App& command = *app.add_subcommand("doctor", "Test CUDA and GL interop on this machine, and say why it fails");
  const CLI::Option* json = command.add_flag("--json", "Print one JSON document");
  command.callback([json, &status] { status = examine(json->count() > 0); });
}

}  // namespace texscope
