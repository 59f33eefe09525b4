// What the commands that run scenarios share.
#pragma once

#include <span>
#include <string>

#include "app/cli/commands.hpp"
#include "app/snapshot/export.hpp"
#include "app/worker/worker.hpp"
#include "core/paste/paste.hpp"

namespace texscope {

void add_device_option(CLI::App& command, DeviceChoice& device);

/// The source with each "name=value" in place of that variable's own value. Throws InputError.
Source with_settings(Source source, std::span<const std::string> settings);

struct FoundSource {
  Source source;
  std::shared_ptr<const snapshot::Opened> snapshot;   ///< That it came from, which has to outlive its use.
  std::optional<std::vector<paste::Remark>> reading;  ///< How CUDA and GL source was read.
};

/// The scenario of a file, a built-in name, a snapshot or CUDA and GL source, with_settings(). Throws InputError.
FoundSource find_scenario(const std::string& file_or_name, std::span<const std::string> settings, bool trust);

/// Throws what a Failure stands for.
void throw_if_failure(const Response& response);

template <class Answer>
Answer ask(Worker& worker, const Request& request) {
  Response response = worker.ask(request);
  throw_if_failure(response);
  return std::get<Answer>(std::move(response));
}

}  // namespace texscope
