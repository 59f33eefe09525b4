// The questions that the memory view and the texel inspector put to the model, and its answers. All plain data.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/events/handles.hpp"
#include "core/inspect/byte_layout.hpp"
#include "core/scenario/scenario.hpp"

namespace texscope {

/// Bytes of a storage, as they were after an event.
struct ByteSpan {
  Id storage = Id::none;
  std::int64_t event = 0;
  std::int64_t offset_bytes = 0;
  std::int64_t size_bytes = 0;

  bool operator==(const ByteSpan&) const = default;
};

struct CallName {
  std::int64_t event = 0;
  Place origin;
  std::string function;
};

enum class ByteRole : std::uint8_t {
  data,      ///< Part of a value of a data set.
  computed,  ///< Made by a kernel's thread, or by GL.
  set,       ///< By cudaMemset.
  struct_padding,
  row_padding,
  never_written,
  out_of_range,  ///< Past the storage's end.
  unknown,       ///< A user's own kernel may have written it, or its writer lies too far back.
};

/// Where values come from: a data set, or a call that computes them.
struct ByteSource {
  std::string name;
  Place origin;
  Extent size;  ///< Texels, or threads.
  std::int64_t element_bytes = 0;
  std::vector<std::string> channel_names;  ///< "x", or a struct's fields. One empty name for a scalar.
};

/// What a byte is, after any number of copies.
struct ByteLabel {
  ByteRole role = ByteRole::never_written;
  int source = -1;  ///< Data, computed and struct padding have one, and an element of it.
  Position element;
  int channel = 0;
  Scalar scalar = Scalar::u8;
  int byte = 0;  ///< Within the value.

  bool has_value() const { return role == ByteRole::data || role == ByteRole::computed; }
  /// Whether they belong to one value, or to one stretch of the same kind of gap.
  bool joins(const ByteLabel& other) const {
    return role == other.role && source == other.source && element == other.element && channel == other.channel;
  }
};

/// `rows` of `columns` bytes. Column c of row r is the byte at offset + r * pitch + c * step.
struct ByteWindow {
  std::int64_t offset_bytes = 0;
  std::int64_t pitch_bytes = 0;
  std::int64_t step_bytes = 1;
  std::int64_t rows = 0;
  std::int64_t columns = 0;

  bool operator==(const ByteWindow&) const = default;
};

constexpr std::int64_t max_window_bytes = 1 << 20;

/// Answered by a MemoryReport.
struct MemoryRequest {
  Source source;
  Id storage = Id::none;
  std::int64_t event = 0;
  ByteWindow window;
  bool with_picture = false;
  Bytes captured;       ///< What a watched program had there, to show in the place of the model's bytes.
  std::string caption;  ///< Whose bytes they are, if not the scenario's own.
};

/// A call's reading or writing of a storage. A kernel has a layout for each place in it that does so.
struct StorageUse {
  CallName call;
  std::string through;  ///< The name of the pointer or object that it was given.
  std::vector<ByteLayout> layouts;
};

struct MemoryReport {
  std::int64_t size_bytes = 0;       ///< 0 when the storage did not exist then.
  std::optional<StorageUse> writer;  ///< The last one, up to the event.
  std::optional<StorageUse> reader;  ///< The first from the event on; or else the last before it.
  std::int64_t record_bytes = 0;     ///< The element size of the data at its start; 0 if there is none.
  int value_bytes = 0;               ///< Likewise, the size of its first value.
  ByteWindow window;
  std::vector<std::uint8_t> bytes;  ///< The window's.
  std::vector<ByteLabel> labels;
  std::vector<ByteSource> sources;
  Image picture;  ///< As the reader takes it; or as it was written, if the reader only copies bytes.
  std::string caption;
};

/// The history of a texel of a check, or else of `bytes`. Answered by a History.
struct HistoryRequest {
  Source source;
  int check = 0;
  Position texel;
  std::optional<ByteSpan> bytes;
};

/// One line of a history. It runs back in time: a hop is explained by the next one of the same depth, or by all those
/// one deeper that follow it.
struct Hop {
  enum class Kind {
    bytes,   ///< `span` holds `values`.
    call,    ///< `call` wrote them.
    access,  ///< A kernel's read, with its arguments as numbers.
    tap,     ///< A texel that a fetch read.
    part,    ///< Some of the bytes above, which have a history of their own.
    source,  ///< The end: what the bytes were at first.
    more,    ///< The history goes on from `span`, but was cut here.
  };
  Kind kind = Kind::bytes;
  int depth = 0;
  std::string text;  ///< With the user's names in backticks; for bytes, the storage's name.
  std::string values;
  ByteSpan span;
  std::optional<CallName> call;
  double weight = 0;
  ByteRole role = ByteRole::data;  ///< A source's.
};

struct History {
  std::vector<Hop> hops;
};

/// "row padding".
std::string name_of(ByteRole role);
/// "`radius` of `spheres` (3)", for a run of channels or fields that starts with the label's.
std::string describe(const ByteLabel& label, std::span<const ByteSource> sources, std::span<const int> channels);

}  // namespace texscope
