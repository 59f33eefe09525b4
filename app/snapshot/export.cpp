// Puts a snapshot together from the parts that need this machine: its versions, its worker and its GL.
#include "app/snapshot/export.hpp"

#include <fmt/ranges.h>

#include "app/doctor/gather.hpp"
#include "app/doctor/judgement.hpp"
#include "app/platform/channel.hpp"
#include "app/window/desktop.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/io/png.hpp"
#include "core/repro/reproducer.hpp"
#include "core/snapshot/archive.hpp"
#include "core/snapshot/pages.hpp"

namespace texscope::snapshot {
namespace {

constexpr const char* child_argument = "--as-snapshot-window";
constexpr WindowSize screenshot_size{1600, 900};
constexpr std::chrono::seconds screenshot_limit(30);

std::vector<MachineLine> machine_lines(const MachineFacts& facts) {
  std::vector<MachineLine> lines = {{"texscope", fmt::format("{}, built with GCC {}", TEXSCOPE_VERSION, __VERSION__)},
                                    {"System", facts.wsl         ? "Linux, in WSL"
                                               : facts.container ? "Linux, in a container"
                                                                 : "Linux"}};
  const CudaFacts& cuda = facts.cuda;
  for (const CudaDeviceFacts& gpu : cuda.devices)
    lines.push_back({"GPU", fmt::format("{}, sm_{}, {} MiB", gpu.name, gpu.architecture, gpu.memory_bytes >> 20)});
  if (cuda.devices.empty()) lines.push_back({"GPU", "none: " + cuda.missing});
  if (cuda.driver_version > 0)
    lines.push_back({"Driver", fmt::format("{}{}for CUDA {}", facts.driver, facts.driver.empty() ? "" : ", ",
                                           cuda_version_text(cuda.driver_version))});
  if (cuda.runtime_version > 0) lines.push_back({"CUDA runtime", cuda_version_text(cuda.runtime_version)});
  const GlFacts& gl = facts.headless;
  lines.push_back({"OpenGL", gl.missing.empty() ? fmt::format("{}, on {}, by {}", gl.version, gl.renderer, gl.vendor)
                                                : "none: " + gl.missing});
  for (const auto& [name, value] : facts.environment) {
    // The others are the display's and the session's, which can name a host.
    if (name.starts_with("CUDA") || name.starts_with("NVIDIA") || name.starts_with("LIBGL") || name.starts_with("__"))
      lines.push_back({name, value});
  }
  return lines;
}

/// Returns why there is none, or "". It is made from the real scenario, whose data a count can often replace.
std::string add_reproducer(const Snapshot& draft, bool with_data, const std::stop_token& stop, Entries& entries) try {
  Worker worker;
  const std::stop_callback cancel(stop, [&] { worker.cancel(); });
  const repro::Ask ask = [&](const Request& request) -> Response {
    return stop.stop_requested() ? Failure{false, "it was cancelled"} : worker.ask(request);
  };
  const DeviceChoice device = draft.report.device == "cuda" ? DeviceChoice::automatic : DeviceChoice::model;
  const Source source = with_data ? *draft.scenario : without_pasted_code(*draft.scenario);
  const repro::Reproducer made = repro::make_reproducer(repro::shrink(repro::examine(source, device, ask), ask));
  if (!with_data && !own_parts({.scenario = made.scenario}).empty())
    return "it would hold data or source that was left out";
  entries.insert(made.files.begin(), made.files.end());
  entries["repro.cu"] = bytes_of(made.code);
  return "";
} catch (const InputError&) {
  return "the scenario could not be run again";  // The message may quote a file.
} catch (const RunError& error) {
  return error.what();
}

/// The window is drawn anew, on the snapshot itself, and so shows nothing that the snapshot lacks. That takes a process
/// of its own, since ours may have a window already. Returns why there is none, or "".
std::string add_screenshot(const Snapshot& safe, const std::stop_token& stop, Entries& entries) {
  Channel child = Channel::to_new_child(child_argument);
  child.send({"", {pack(encode(safe), false)}});
  const auto deadline = std::chrono::steady_clock::now() + screenshot_limit;
  while (!child.wait(std::chrono::milliseconds(50))) {
    if (stop.stop_requested() || std::chrono::steady_clock::now() > deadline) return "drawing it took too long";
  }
  const std::optional<Message> reply = child.receive();
  if (!reply || reply->blocks.empty()) return reply ? reply->body : child.cause_of_death();
  entries["screenshot.png"] = reply->blocks[0];
  return "";
}

}  // namespace

Snapshot draft_of(const Source& source, Report report) {
  return {.name = source.name, .report = std::move(report), .scenario = source};
}

Snapshot draft_of(const Diff& diff) {
  CheckResult check{{Section::check}, "actual", "expected", diff.expected.size, diff.expected, diff.tolerance};
  check.model = {.label = "Actual", .image = diff.actual, .comparison = diff.comparison};
  check.gl.missing = "Files are not sent through GL.";
  check.gl_added = true;
  check.passed = diff.verdict == Verdict::pass;
  return {.kind = "diff",
          .name = "Two data files",
          .report = {.verdict = diff.verdict, .device = "none", .findings = diff.findings, .checks = {check}},
          .own_results = true};
}

std::vector<std::string> save(Snapshot draft, const ExportOptions& options, const std::stop_token& stop) {
  std::error_code counts_as_missing;
  if (std::filesystem::exists(options.path, counts_as_missing) && !is_snapshot_file(options.path))
    throw InputError("{} is there already, and is no snapshot; choose a name that ends in .zip", options.path);
  const Identity identity = this_identity();
  draft.note = options.note;
  // A result that came from another machine keeps that machine's description.
  if (draft.machine.empty()) draft.machine = machine_lines(gather_headless_facts(stop));
  Snapshot safe = made_safe(draft, identity, options.with_data);
  Entries extras;
  const auto note_lack = [&](const char* what, const std::string& why) {
    std::erase_if(safe.left_out, [&](const std::string& part) { return part.starts_with(what); });
    if (!why.empty()) safe.left_out.push_back(fmt::format("{} ({})", what, scrubbed(why, identity)));
  };
  if (draft.scenario) note_lack("the reproducer", add_reproducer(draft, options.with_data, stop, extras));
  note_lack("the screenshot", add_screenshot(safe, stop, extras));
  Entries entries = encode(safe);
  entries.merge(extras);
  add_pages(safe, entries);
  if (stop.stop_requested()) throw RunError("the export was cancelled");
  write_file(options.path, text_of(pack(entries)));
  return safe.left_out;
}

Opened::Opened(Snapshot read) : snapshot_(std::move(read)) {
  // Even without files it gets a folder, so that no name in it can mean a file in the working folder.
  if (!snapshot_.scenario) return;
  snapshot_.scenario->folder = folder_.emplace().root();
  for (const auto& [name, bytes] : snapshot_.files) write_file(folder_->root() / name, text_of(bytes));
}

const Source& Opened::runnable() const {
  if (const std::string why = why_not_runnable(snapshot_); !why.empty())
    throw InputError("the snapshot can't be run: {}", why);
  return *snapshot_.scenario;
}

void draw_if_child(int argc, const char* const* argv) {
  if (argc != 2 || std::string_view(argv[1]) != child_argument) return;
  const Channel parent = Channel::to_parent();
  if (const std::optional<Message> request = parent.receive()) {
    Message reply;
    try {
      const WindowOptions options{
          .device = DeviceChoice::model,
          .snapshot = std::make_shared<const Opened>(decode(request->blocks.at(0), "snapshot.zip"))};
      reply.blocks = {bytes_of(encode_png(screenshot_of(options, screenshot_size).pixels))};
    } catch (const std::exception& error) {
      reply.body = error.what();
    }
    parent.send(reply);
  }
  std::_Exit(0);
}

}  // namespace texscope::snapshot
