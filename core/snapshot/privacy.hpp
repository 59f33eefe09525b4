// Keeps out of a snapshot what says who made it, and, unless they chose otherwise, what is their own.
#pragma once

#include "core/snapshot/snapshot.hpp"

namespace texscope::snapshot {

/// What would give the user away.
struct Identity {
  std::vector<std::string> names;    ///< The user's and the host's.
  std::vector<std::string> folders;  ///< Home and the working folder, which may have spaces in their names.
};

/// An absolute path becomes "<path>", followed by its file's name if that has an extension. A name becomes "<name>",
/// unless it is as common as "root".
std::string scrubbed(std::string text, const Identity& identity);

/// The user's own data files, source, captures and results that a draft has, in words, with their real names.
std::vector<std::string> own_parts(const Snapshot& draft);

/// Without the code that it was imported from, and the remarks on that, if it was.
Source without_pasted_code(Source source);

/// The draft as it may be passed on. Its scenario's files get neutral names, and with `with_data` are read into it.
/// Throws InputError.
Snapshot made_safe(Snapshot draft, Identity identity, bool with_data);

}  // namespace texscope::snapshot
