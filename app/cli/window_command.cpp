// `texscope [FILE...]`: the window, or a screenshot of it.
#include <CLI/CLI.hpp>

#include <charconv>

#include "app/cli/commands.hpp"
#include "app/window/desktop.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/io/png.hpp"

namespace texscope {
namespace {

struct WindowFlags {
  WindowOptions window;
  std::string device = "auto";
  std::string size;
  std::string screenshot;
};

WindowSize parse_size(const std::string& text) {
  constexpr WindowSize least{640, 480};
  constexpr int most = 8192;
  WindowSize size;
  const char* end = text.data() + text.size();
  const char* at = std::from_chars(text.data(), end, size.width).ptr;
  if (at != end && *at == 'x') at = std::from_chars(at + 1, end, size.height).ptr;
  if (at != end || size.width < least.width || size.height < least.height || size.width > most || size.height > most) {
    throw InputError("--size takes WIDTHxHEIGHT, from {}x{} to {}x{}, not `{}`", least.width, least.height, most, most,
                     text);
  }
  return size;
}

void save_screenshot(const WindowFlags& options, WindowSize size) {
  const std::vector<std::string>& files = options.window.files;
  protect_inputs("--screenshot", options.screenshot, {files.begin(), files.end()});
  const Screenshot shot = screenshot_of(options.window, size);
  protect_inputs("--screenshot", options.screenshot, shot.files_read);
  write_png(options.screenshot, shot.pixels);
  if (!shot.complaint.empty()) throw InputError("{}", shot.complaint);
}

void run_window(WindowFlags& options) {
  options.window.device = options.device == "cuda"    ? DeviceChoice::cuda
                          : options.device == "model" ? DeviceChoice::model
                                                      : DeviceChoice::automatic;
  const auto size = options.size.empty() ? std::nullopt : std::optional(parse_size(options.size));
  if (!options.screenshot.empty()) return save_screenshot(options, size.value_or(WindowSize{1600, 900}));
  options.window.state_folder = state_folder();
  show_window(options.window, size);
}

}  // namespace

void add_window_command(CLI::App& app, ExitStatus& /*status*/) {
  const auto options = std::make_shared<WindowFlags>();
  const char* group = "The window, when no command is given";
  app.add_option("FILE", options->window.files,
                 "A scenario, a built-in one's name, a snapshot, or one or two data files")
      ->expected(0, 2);
  app.add_option("--device", options->device, "Where scenarios run")
      ->check(CLI::IsMember({"auto", "cuda", "model"}))
      ->group(group);
  app.add_flag("--trust", options->window.trusted,
               "Let the scenario run its own CUDA and GLSL, and read outside its folder")
      ->group(group);
  app.add_option("--size", options->size, "The window's size, such as 1280x720")->group(group);
  app.add_option("--screenshot", options->screenshot, "Save the window as a PNG and exit; needs no display")
      ->group(group);
  app.callback([options, &app] {
    if (app.get_subcommands().empty()) return run_window(*options);
    for (const CLI::Option* option : app.get_options()) {
      if (option->count() > 0)
        throw InputError("{} is the window's; a command's arguments go after its name", option->get_name());
    }
  });
}

}  // namespace texscope
