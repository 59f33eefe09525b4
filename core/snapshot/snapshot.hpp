// A bug report: what was run or compared, what came of it, and on which machine. docs/snapshots.md has its format.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/scenario/scenario.hpp"
#include "core/session/report.hpp"

namespace texscope::snapshot {

constexpr int format_version = 1;

/// What the window showed. Words that a release doesn't know leave that part of the view as it is.
struct View {
  int check = 0;
  std::optional<Position> pinned;
  std::string mode;   ///< "side_by_side", "wipe", "flip" or "difference".
  std::string first;  ///< The labels of the two pictures; empty for the usual ones.
  std::string second;
  bool flipped = false;
  double wipe = 0.5;
  int channel = -1;  ///< -1 for all.
  std::optional<double> black;
  std::optional<double> white;
  std::optional<double> zoom;  ///< Pixels for each texel; unset while the image is fitted to its pane.
  double centre_x = 0;
  double centre_y = 0;
  std::int64_t slice = 0;
  bool all_slices = false;
  std::int64_t event = 0;  ///< The call and the storage that the memory view shows.
  Id storage = Id::none;
  std::string tab;             ///< "memory", "timeline", "code", "sweep" or "log".
  std::optional<Place> place;  ///< The table whose form is open.
};

/// Anything else that belongs in the report, such as a recording or a captured resource.
struct Attachment {
  std::string name;   ///< A plain file name. An image's ends in ".npy".
  std::string about;  ///< What it is, in a few words: "the recorded calls".
  /// Text has its paths and names scrubbed. Bytes and images go in as they are.
  std::variant<std::string, Bytes, Image> content;
  bool own = true;  ///< It is the user's own data, and so goes in only when that is chosen.
};

/// That of the attachment with what a storage of a watched program held.
inline std::string captured_bytes_name(const std::string& storage) { return "memory." + storage + ".bin"; }

/// A line about the machine, such as {"Driver", "580.95.05"}.
struct MachineLine {
  std::string name;
  std::string value;
};

struct Snapshot {
  std::string kind = "run";  ///< The command that it came from: "run", "diff" or "watch".
  std::string name;          ///< The scenario's or the program's.
  std::string note;          ///< The user's.
  Report report;
  /// Its data files are in its folder; or, in a snapshot that was made safe or read, in `files`.
  std::optional<Source> scenario;
  std::map<std::string, Bytes> files;
  /// The report's images are made from the user's own data. For a scenario that is worked out, and needn't be set.
  bool own_results = false;
  std::vector<Attachment> attachments;
  std::optional<View> view;
  std::vector<MachineLine> machine;
  std::vector<std::string> left_out;  ///< In words.
  std::string made_by = TEXSCOPE_VERSION;
};

/// The files of a zip, by name.
using Entries = std::map<std::string, Bytes>;

Bytes bytes_of(std::string_view text);
std::string_view text_of(const Bytes& bytes);

/// Letters, digits, '-', '_' and '.', and no dot at the start.
bool is_plain_name(std::string_view name);

/// All that `decode` reads. The report's generated kernels are not among it: they are made afresh from the scenario.
Entries encode(const Snapshot& snapshot);

/// Reads a zip, and checks all in it that the views rely on. Runs nothing. `name` is for messages. Throws InputError.
Snapshot decode(const Bytes& zip, const std::string& name);
Snapshot read(const std::filesystem::path& path);

/// Whether it is meant as one, by its name or its first bytes.
bool is_snapshot_file(const std::filesystem::path& path);

/// The scenario's title, or else the name.
std::string title_of(const Snapshot& snapshot);

/// As `left_out` names it.
constexpr const char* pasted_code = "the code that the scenario's steps were read from";

/// Why its scenario can't be run, or "".
std::string why_not_runnable(const Snapshot& snapshot);

}  // namespace texscope::snapshot
