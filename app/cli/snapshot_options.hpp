// What the commands that can write a snapshot share.
#pragma once

#include "app/cli/commands.hpp"
#include "app/snapshot/export.hpp"

namespace texscope {

/// --snapshot, --with-data and --note. `options.path` stays empty unless a snapshot is asked for.
void add_snapshot_options(CLI::App& command, snapshot::ExportOptions& options);

/// Writes it, and says on standard error what it left out. Throws InputError and RunError.
void write_snapshot(snapshot::Snapshot draft, const snapshot::ExportOptions& options);

}  // namespace texscope
