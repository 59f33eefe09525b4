// Parses the command line, and turns errors into messages and exit statuses.
#include "app/cli/commands.hpp"

#include <CLI/CLI.hpp>
#include <spdlog/cfg/env.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "app/platform/signals.hpp"
#include "core/base/error.hpp"

namespace texscope {

void add_commands(CLI::App& app, ExitStatus& status) {
  app.set_version_flag("--version", "texscope " TEXSCOPE_VERSION);
  app.require_subcommand(0, 1);
  add_run_command(app, status);
  add_list_commands(app);
  add_bench_command(app);
  add_diff_command(app, status);
  add_doctor_command(app, status);
  add_explain_command(app, status);
  add_import_command(app);
  add_layout_command(app, status);
  add_repro_command(app);
  add_sample_command(app, status);
  add_show_command(app, status);
  add_watch_command(app, status);
  add_window_command(app, status);
}

ExitStatus run_command_line(int argc, const char* const* argv) {
  spdlog::set_default_logger(spdlog::stderr_color_mt("texscope"));
  spdlog::set_pattern("texscope: %^%l%$: %v");
  spdlog::set_level(spdlog::level::warn);
  spdlog::cfg::load_env_levels("TEXSCOPE_LOG");
  handle_signals();

  ExitStatus status = ExitStatus::ok;
  CLI::App app("Diagnoses CUDA textures and CUDA/OpenGL interop.", "texscope");
  add_commands(app, status);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    status = app.exit(error) == 0 ? ExitStatus::ok : ExitStatus::bad_input;
  } catch (const InputError& error) {
    spdlog::error("{}", error.what());
    return ExitStatus::bad_input;
  } catch (const std::bad_alloc&) {
    spdlog::error("out of memory");
    return ExitStatus::could_not_run;
  } catch (const std::exception& error) {
    if (std::ferror(stdout) == 0) spdlog::error("{}", error.what());
    status = ExitStatus::could_not_run;
  }
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
  spdlog::error("cannot write to standard output: it is closed, or its disk is full");
  return ExitStatus::could_not_run;
}

}  // namespace texscope
