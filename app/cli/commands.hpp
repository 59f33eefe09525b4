// The commands. Each lives in a file of its own, adds itself to the parser, and runs when it is chosen.
#pragma once

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace texscope {

enum class ExitStatus { ok = 0, fault_found = 1, bad_input = 2, could_not_run = 3 };

/// Parses the arguments and runs the command. Errors are printed, not thrown.
ExitStatus run_command_line(int argc, const char* const* argv);

/// All of those below.
void add_commands(CLI::App& app, ExitStatus& status);

// A command sets `status` only when it is not ok, and may throw InputError or RunError.
void add_bench_command(CLI::App& app);
void add_diff_command(CLI::App& app, ExitStatus& status);
void add_doctor_command(CLI::App& app, ExitStatus& status);
void add_explain_command(CLI::App& app, ExitStatus& status);
void add_import_command(CLI::App& app);
void add_layout_command(CLI::App& app, ExitStatus& status);
void add_list_commands(CLI::App& app);
void add_repro_command(CLI::App& app);
void add_run_command(CLI::App& app, ExitStatus& status);
void add_sample_command(CLI::App& app, ExitStatus& status);
void add_show_command(CLI::App& app, ExitStatus& status);
void add_watch_command(CLI::App& app, ExitStatus& status);
void add_window_command(CLI::App& app, ExitStatus& status);

}  // namespace texscope
