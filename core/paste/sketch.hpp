// All that is known of a pasted program at one point: its variables, the resources behind them, and its steps so far.
// It is a plain value, so that a loop can be tried one way and then another.
#pragma once

#include <deque>
#include <memory>

#include "core/paste/draft.hpp"
#include "core/paste/numbers.hpp"

namespace texscope::paste {

struct Frame;

struct Value {
  enum class What {
    unknown,  ///< `index` is the variable that was never set, if any. Its first use decides what it is.
    number,
    word,     ///< Enumerants, joined by |.
    pointer,  ///< Or any handle. `index` is the block, `text` an offset in bytes, and `type` what it points to.
    address,  ///< Of the variable `index`.
    record,   ///< The members of the variable `index`.
    format,   ///< A channel descriptor, as a texel type.
    function,
  };
  What what = What::unknown;
  std::string text;
  int index = -1;
  TypeName type;
  Spot at;
  std::shared_ptr<const Frame> closure;

  static Value number(std::string text) { return {What::number, std::move(text)}; }
  bool is(What wanted) const { return what == wanted; }
};

/// A variable, a member or an element.
struct Cell {
  std::string name;  ///< As the code reaches it: "desc.res.linear", "tex[1]".
  TypeName type;
  Value value;
  std::map<std::string, int> members;
  bool zeroed = false;  ///< What was never set is 0, not unknown.
  int block = -1;       ///< An element's, with its offset in bytes.
  std::string offset;
  std::int64_t written_at = 0;
  Spot uncleared;           ///< The declaration of a local descriptor that nothing has zeroed.
  bool handed_out = false;  ///< To a function that isn't shown.
};

/// The counter of a loop over data, which runs from 0.
struct Counter {
  std::string name;
  std::string bound;
};

/// A number in host memory that a loop over data touches.
struct HostValue {
  int block = -1;
  std::string offset;  ///< In bytes, over the counters.
  TexelType type;
  std::vector<Counter> counters;
  std::string value;  ///< What is stored there, or what it is compared with.
  int line = 0;
  std::string tolerance;  ///< Of a comparison.
};

/// A call, in a loop over data, of a function that gives a value by its coordinates.
struct Generated {
  std::string function;
  std::vector<std::string> arguments;
  std::string value;  ///< What it comes to; empty if that can't be told.
  std::string mode;   ///< The address mode, where the coordinates lie between texels.
};

/// A size that a call gives a block.
struct Sides {
  std::vector<std::string> texts;
  bool width_in_bytes = false;
  bool of_threads = false;  ///< It is only the size of a launch that uses the block.
};

/// Memory, or any other resource.
struct Block {
  std::string name;
  std::string spelling;
  Kind kind = Kind::none;
  TypeName element;
  int line = 0;
  bool given = false;    ///< The code doesn't show where it comes from.
  bool filled = false;   ///< It is read before the code's calls write it, so it holds data from the start.
  bool written = false;  ///< By a call.
  bool pitched = false;
  bool unseen = false;        ///< Code that is not followed writes it.
  bool in_parts = false;      ///< A copy starts somewhere within it.
  std::string fetched_by;     ///< The function, such as "tex3D", that storage which the code doesn't make has to suit.
  bool holds_halves = false;  ///< As their bits.
  bool takes_surfaces = false;
  bool indexes = false;  ///< A kernel takes indices from it.
  std::string bytes;     ///< As allocated.
  Spot bytes_at;
  std::string copied_bytes;
  std::vector<std::string> bounds;  ///< Of a C array.
  std::vector<std::string> values;  ///< Those that it is declared with.
  std::vector<Sides> sides;
  std::string format;
  std::string target;           ///< A GL texture's.
  int parent = -1;              ///< A texture's source, a registration's object, or a mapped pointer's registration.
  std::vector<int> neighbours;  ///< What its contents come from or go to.
  std::map<std::string, int> elements;
};

/// A variable without a value that was passed as the size or the pitch of a block.
struct OpenSize {
  std::string variable;
  Role role = Role::bytes;
  int block = -1;
  bool is_side = false;  ///< It counts the block's texels. Otherwise a width is a pitch in texels.
};

struct GlState {
  std::map<std::string, int> bound;  ///< By target, and for textures by unit.
  std::map<std::string, Item> pixel_store;
  std::map<int, std::map<std::string, Item>> parameters;
  std::map<int, int> attachments;  ///< By framebuffer.
  std::map<std::string, DraftStep> attributes;
  std::string unit = "0";
  Item sampler_unit;
  std::set<int> images;          ///< What a compute shader may write.
  std::optional<Item> feedback;  ///< The buffer that keeps what the vertex shader gets.
  bool draws_layers = false;
  int uniforms = 0;  ///< How many times an int was set. Only one for each draw is surely the sampler.
};

/// Thrown where a statement can't be followed, with the reason.
struct Unfollowed {
  std::string why;
};

struct Sketch {
  int add_cell(std::string name, TypeName type = {});
  /// The member of that name, which is made at first use.
  int member(int cell, const std::string& name);
  int add_block(std::string_view spelling, Kind kind, TypeName element);
  static Value pointer_to(int block, TypeName element) { return {Value::What::pointer, "", block, std::move(element)}; }
  /// What an unknown value has turned out to be since it was read.
  Value settled(Value value) const;
  /// An unknown value becomes a variable to fill in. Throws Unfollowed for what is no number.
  std::string number(const Value& value);
  /// An unknown value becomes a block that the code doesn't make. One whose kind is still open takes `kind`.
  Value pointer(const Value& value, Kind kind);
  /// A pointer or a handle as a step's argument.
  Item item(const Value& pointer) const;
  /// The block that owns the bytes behind a texture, a surface, a registration or what was mapped from one.
  int storage_of(int block) const;
  void note_read(int block);
  void note_write(int block);
  /// The contents of `a` go to `b`, or `a` is made from it.
  void connect(int a, int b);
  /// Notes that `text`, if it is a variable without a value, is the size or the pitch of a block.
  void note_size(const std::string& text, Role role, int block);
  void add_step(DraftStep step);
  void remark(Remark::What what, std::string text) { remark(what, line, std::move(text)); }
  void remark(Remark::What what, int at_line, std::string text);
  /// "sizeof(float4)"; empty for a type of unknown size.
  std::string size_of(const TypeName& type) const;
  const StructLayout* layout_of(const std::string& name) const;

  Numbers numbers;
  std::deque<Cell> cells;
  std::map<std::string, int> globals;
  std::deque<Block> blocks;
  std::vector<DraftStep> steps;
  std::vector<DraftStep> early_steps;  ///< What code that isn't shown must have called before all others.
  std::vector<Remark> remarks;
  std::vector<Flaw> flaws;
  std::map<std::string, std::string> spellings;  ///< The scenario's names as the code has them.
  std::vector<OpenSize> open_sizes;
  std::vector<HostValue> fills;
  std::vector<HostValue> comparisons;
  std::map<std::string, HostValue> host_reads;  ///< By the placeholder that stands for each in expressions.
  std::map<std::string, Generated> generated;   ///< The same.
  GlState gl;
  int line = 0;
  int thread = 0;
  bool repeating = false;
  std::string condition;  ///< On `frame`, under which steps are made now.
};

/// A scenario's names with the types that they have in a kernel.
class KernelScope : public Scope {
 public:
  explicit KernelScope(const Sketch& sketch) : sketch_(sketch) {}

  std::optional<Symbol> find(const std::string& name) override;
  std::vector<std::string> names() const override { return {}; }
  std::span<const StructLayout> structs() const override { return sketch_.numbers.structs; }

 private:
  const Sketch& sketch_;
};

/// A fetch step's body, as the step will parse it. Throws Unfollowed.
Program parse_body(const Sketch& sketch, const DraftStep& fetch);
/// What cudaMallocPitch makes of a row of that length.
std::string pitch_for(const std::string& width_bytes);
/// The type that a step gives a device pointer: its own, if that is a texel type.
std::optional<TexelType> stated_type(const Block& block);
/// The block behind a name in a program that was parsed in a KernelScope.
inline int block_of(const Variable& variable) { return static_cast<int>(to_pointer(variable.value).base) - 1; }

}  // namespace texscope::paste
