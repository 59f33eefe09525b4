// `texscope import`: reads CUDA and GL source as a scenario.
#include "app/cli/import_command.hpp"

#include <CLI/CLI.hpp>
#include <magic_enum/magic_enum.hpp>
#include <nlohmann/json.hpp>

#include <iostream>

#include "app/cli/commands.hpp"
#include "core/base/files.hpp"

namespace texscope {
namespace {

struct ImportFlags {
  std::string source;
  std::string out;
  bool trust = false;
  bool json = false;
};

void import_source(const ImportFlags& options) {
  protect_inputs("--out", options.out, {options.source});
  const paste::Pasted pasted = read_source_file(options.source, options.trust);
  const std::string port = paste::port_of(pasted);
  if (!options.out.empty()) write_file(options.out, pasted.scenario);
  if (options.json) {
    Json json = remarks_json(pasted.remarks);
    json.update({{"steps", pasted.steps.size()}, {"port", port}, {"scenario", pasted.scenario}});
    return fmt::print("{}", to_text(json));
  }
  if (options.out.empty()) return fmt::print("{}", pasted.scenario);
  fmt::print("{}: {} steps from {}\n{}", options.out, pasted.steps.size(), options.source,
             paste::to_text(pasted.remarks));
  if (!port.empty()) fmt::print("the port to today's CUDA:\n{}", port);
}

}  // namespace

paste::Pasted read_source_file(const std::string& path, bool trusted) {
  if (path != "-") return paste::read_pasted(read_text(path, paste::max_pasted_bytes), path, trusted);
  std::string code(paste::max_pasted_bytes + 1, '\0');
  code.resize(std::cin.read(code.data(), std::ssize(code)).gcount());
  return paste::read_pasted(code, "standard input", trusted);
}

Json remarks_json(std::span<const paste::Remark> remarks) {
  Json json;
  for (const std::string_view kind : magic_enum::enum_names<paste::Remark::What>())
    json[std::string(kind)] = Json::array();
  for (const paste::Remark& remark : remarks)
    json[std::string(magic_enum::enum_name(remark.what))].push_back({{"line", remark.line}, {"text", remark.text}});
  return json;
}

void add_import_command(CLI::App& app) {
  const auto options = std::make_shared<ImportFlags>();
  CLI::App& command = *app.add_subcommand("import", "Read CUDA and GL source, even a fragment, as a scenario");
  command.add_option("source", options->source, "A file with code, or with a post that has some; - for standard input")
      ->required();
  command.add_option("--out", options->out, "The scenario file to write; without it, the scenario is printed");
  command.add_flag("--trust", options->trust, "Keep the source of kernels that the model can't run, for a GPU to run");
  command.add_flag("--json", options->json, "Print one JSON document");
  command.callback([options] { import_source(*options); });
}

}  // namespace texscope
