// Makes a snapshot of a watched program.
#pragma once

#include "core/snapshot/snapshot.hpp"
#include "core/watch/analysis.hpp"

namespace texscope::watch {

/// The findings, the pictures and the captured bytes are the program's. The timeline is that of the scenario of its
/// calls, which is run on the model for that, so that the memory view fits it. `with_source` keeps the lines that the
/// findings quote.
snapshot::Snapshot snapshot_of(const Result& result, bool with_source);

}  // namespace texscope::watch
