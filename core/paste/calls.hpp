// Turns the calls of CUDA and GL into steps, by each step's own description of its parameters.
#pragma once

#include "core/paste/host.hpp"
#include "core/scenario/spec.hpp"

namespace texscope::paste {

/// A struct that a call reads its arguments from.
class Descriptor {
 public:
  Descriptor(Host& host, const Value& value);

  /// Whether the code shows anything of it.
  bool shown() const { return shown_; }
  bool has(std::string_view path) const;
  /// A field that the code never set is 0, unless the code shows nothing of the struct.
  Value operator[](std::string_view path) const;
  /// The field as the code would name it.
  std::string spelling(std::string_view path) const;
  /// Where the struct is a local that was never zeroed, says so: as a flaw, if one of `needed` is not set.
  void note_uncleared(std::initializer_list<std::string_view> needed) const;

 private:
  Host& host_;
  int cell_;
  bool shown_ = false;
};

class StepMaker {
 public:
  StepMaker(Host& host, const std::string& call, Spot at);

  /// The value as that parameter takes it. It has no text where the code doesn't tell, and is then left to be assumed.
  Item convert(const std::string& key, const Value& value, Kind kind = Kind::none);
  StepMaker& set(const std::string& key, const Value& value, Kind kind = Kind::none);
  StepMaker& set_list(const std::string& key, const std::vector<Value>& values);
  StepMaker& set_field(const std::string& key, const Descriptor& from, std::string_view path);
  /// Enumerants joined by |.
  StepMaker& set_flags(const Value& value);
  /// Makes the step's resource, and puts it where `destination` points.
  Block& make(const Value& destination);
  /// Gives `destination` the resource's `member`, which comes to `value`.
  void give(const Value& destination, const char* member, const std::string& value);
  /// The sizes that the arguments give.
  std::vector<std::string> texts(std::string_view key) const;
  void add();

  DraftStep step;
  int made = -1;

 private:
  Host& host_;
  const TableSpec& spec_;
};

/// The channel descriptor that the call makes, if it is such a call.
std::optional<Value> channel_descriptor(Host& host, const Invocation& call);
/// The texel type that a channel descriptor stands for; empty if the code doesn't tell.
std::string format_of(Host& host, const Value& descriptor);
/// The channel descriptor for a CUarray_format and a count of channels.
Value driver_format(Host& host, const Value& format, const Value& channels);
/// The runtime's or the core profile's name for a call that takes the same arguments.
std::string usual_call_name(std::string name);
/// The name that expressions have for a function of the C library; empty if they have none.
std::string math_function(std::string name);
/// Stands for code that isn't shown, and that may fill what it is given.
void add_unseen_work(Sketch& sketch, const Invocation& call, std::span<const Value> values);
/// Whether the step frees, unbinds, unmaps or downloads.
bool winds_down(const Sketch& sketch, const DraftStep& step);

/// `&pointer` stands for the pointer, and is a flaw. Any other value stays as it is.
Value without_stray_address(Sketch& sketch, const Value& given);
/// A texture or surface that a launch needs, and that the code doesn't make, is a flaw if nothing else could make it.
void note_unmade(Host& host, int cell);
/// Notes a call that makes a GL context current, and as a flaw the GL calls that `main` has made before the first.
void note_context(Host& host, const Invocation& call);

/// Each makes the steps of a call, and returns whether it knows that call.
bool follow_cuda_call(Host& host, const Invocation& call);
bool follow_copy(Host& host, const Invocation& call);
bool follow_texture_call(Host& host, const Invocation& call);
bool follow_gl_call(Host& host, const Invocation& call);

/// The block behind a texture or a surface, whether an object or a reference, that a kernel is about to use with a
/// function such as "tex2D". One that the code doesn't make or bind is supplied.
int texture_for_launch(Host& host, const Value& texture, const std::string& function, const std::string& type);
/// What a fetch from a texture<T, N, mode> gives.
std::string type_fetched_from(const TypeName& reference);
/// The same for the reference in that variable, whose declaration the code may lack; empty if it can't be told.
std::string fetched_type(Host& host, int cell);

}  // namespace texscope::paste
