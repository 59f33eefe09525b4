// What the commands that run scenarios share.
#include "app/cli/run_options.hpp"

#include <CLI/CLI.hpp>

#include "app/cli/import_command.hpp"
#include "core/base/error.hpp"
#include "core/scenario/variables.hpp"

namespace texscope {
namespace {

FoundSource as_it_is(const std::string& name, bool trust) {
  if (name == "-" || paste::is_source_name(name)) {
    paste::Pasted pasted = read_source_file(name, trust);
    return {{name, std::move(pasted.scenario)}, nullptr, std::move(pasted.remarks)};
  }
  if (!snapshot::is_snapshot_file(name)) return {find_source(name)};
  const auto opened = std::make_shared<const snapshot::Opened>(snapshot::read(name));
  return {opened->runnable(), opened};
}

}  // namespace

void add_device_option(CLI::App& command, DeviceChoice& device) {
  const auto choose = [&device](const std::string& name) {
    device = name == "cuda" ? DeviceChoice::cuda : name == "model" ? DeviceChoice::model : DeviceChoice::automatic;
  };
  command
      .add_option_function<std::string>("--device", choose,
                                        "Where to run; auto is CUDA if there is a GPU, and otherwise the model")
      ->check(CLI::IsMember({"auto", "cuda", "model"}));
}

Source with_settings(Source source, std::span<const std::string> settings) {
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) throw InputError("--set takes NAME=VALUE, such as w=640, not `{}`", setting);
    source = with_variable(source, setting.substr(0, equals), setting.substr(equals + 1));
  }
  return source;
}

FoundSource find_scenario(const std::string& file_or_name, std::span<const std::string> settings, bool trust) {
  FoundSource found = as_it_is(file_or_name, trust);
  found.source.trusted = found.source.trusted || trust;
  found.source = with_settings(std::move(found.source), settings);
  return found;
}

void throw_if_failure(const Response& response) {
  const auto* failure = std::get_if<Failure>(&response);
  if (failure == nullptr) return;
  if (failure->bad_input) throw InputError("{}", failure->message);
  throw RunError("{}", failure->message);
}

}  // namespace texscope
