// CUDA's copies and memsets, as steps.
#include <algorithm>

#include "core/explain/words.hpp"
#include "core/layout/tokens.hpp"
#include "core/paste/calls.hpp"

namespace texscope::paste {
namespace {

using layout::is_one_of;
using Is = Value::What;

/// The keys of a call's arguments, in their order. A key that is repeated is a list.
const std::map<std::string_view, std::string_view> copy_calls = {
    {"cudaMemcpy", "to from bytes kind stream"},
    {"cudaMemcpy2D", "to to_pitch from from_pitch width_bytes height kind stream"},
    {"cudaMemcpy2DToArray", "to to_at to_at from from_pitch width_bytes height kind stream"},
    {"cudaMemcpy2DFromArray", "to to_pitch from from_at from_at width_bytes height kind stream"},
    {"cudaMemcpy2DArrayToArray", "to to_at to_at from from_at from_at width_bytes height kind"},
    {"cudaMemcpyToArray", "to to_at to_at from bytes kind stream"},
    {"cudaMemcpyFromArray", "to from from_at from_at bytes kind stream"},
    {"cudaMemcpyArrayToArray", "to to_at to_at from from_at from_at bytes kind"},
    {"cudaMemset", "to value bytes stream"},
    {"cudaMemset2D", "to to_pitch value width_bytes height stream"},
};

/// Is a side is, should the code not show where it comes from.
Kind side_kind(const Sketch& sketch, const DraftStep& step, const std::string& key, const Value& value) {
  if (find_step_spec(step.call)->find(key)->kinds.size() == 1) return Kind::none;
  const std::string& kind = step.item("kind").text;
  if (words::contains(kind, "_to_"))
    return (key == "from" ? kind.starts_with("host") : kind.ends_with("host")) ? Kind::host : Kind::memory;
  const std::string name =
      value.is(Is::unknown) && value.index >= 0 ? words::lower(sketch.cells[value.index].name) : "";
  return name.starts_with("d_") || words::contains(name, "dev") || words::contains(name, "gpu") ? Kind::memory
                                                                                                : Kind::host;
}

/// Notes what the copy tells about its two sides, and adds it.
void finish(Host& host, const Invocation& call, StepMaker& maker) {
  Sketch& sketch = host.sketch;
  const DraftStep& step = maker.step;
  const int from = step.item("from").block;
  const int to = step.item("to").block;
  if (from >= 0) {
    const Block& source = sketch.blocks[sketch.storage_of(from)];
    const bool no_kernels = host.launched.empty() && std::ranges::none_of(host.unit.routines, &Routine::is_kernel);
    if (no_kernels && source.kind == Kind::memory && !source.given && !source.written &&
        sketch.blocks[to].kind == Kind::host) {
      sketch.remark(Remark::What::assumed, fmt::format("code that isn't shown fills `{}`", source.spelling));
      add_unseen_work(sketch, {"", {}, {}, {call.at.line}}, std::array{Sketch::pointer_to(from, {})});
    }
    sketch.note_read(from);
  }
  sketch.note_write(to);
  sketch.connect(from, to);
  const bool has_array = std::ranges::any_of(
      std::array{from, to}, [&](int side) { return side >= 0 && sketch.blocks[side].kind == Kind::array; });
  for (const auto& [key, side] : {std::pair<std::string, int>{"from", from}, {"to", to}}) {
    if (side < 0) continue;
    Block& block = sketch.blocks[side];
    const std::string& bytes = step.item("bytes").text;
    block.in_parts |= step.item(key).text != block.name;
    if (block.copied_bytes.empty() && step.item(key).text == block.name) block.copied_bytes = bytes;
    sketch.note_size(bytes, Role::bytes, side);
    sketch.note_size(step.item(key + "_pitch").text, Role::pitch, side);
    if (step.find("width_bytes") != nullptr && step.find("height") != nullptr)
      block.sides.push_back({{step.item("width_bytes").text, step.item("height").text}, true});
    if (step.find("extent") != nullptr) block.sides.push_back({maker.texts("extent"), !has_array});
  }
  maker.add();
}

void plain_copy(Host& host, const Invocation& call, const std::string& name, bool async) {
  StepMaker maker(host, name, call.at);
  const std::vector<std::string_view> keys = words::split(copy_calls.at(name), " ");
  const std::size_t kind = std::ranges::find(keys, "kind") - keys.begin();
  if (kind < keys.size()) maker.set("kind", call[kind]);
  // The address of a pointer is right where it is that pointer which is copied.
  const Value bytes = host.sketch.settled(call[std::ranges::find(keys, "bytes") - keys.begin()]);
  const bool copies_pointer = bytes.is(Is::number) && host.sketch.numbers.certain(bytes.text) == sizeof(void*);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::string key(keys[i]);
    if (key == "stream" && !async) continue;
    if (key.ends_with("_at")) {
      maker.set_list(key, {call[i], call[i + 1]});
      ++i;
    } else if (key == "from" || key == "to") {
      const Value side = copies_pointer ? call[i] : without_stray_address(host.sketch, call[i]);
      maker.set(key, side, side_kind(host.sketch, maker.step, key, host.sketch.settled(side)));
    } else {
      maker.set(key, key == "stream" && i >= call.arguments.size() ? Value::number("0") : call[i]);
    }
  }
  finish(host, call, maker);
}

void set_extent(Host& host, StepMaker& maker, const Value& value) {
  const Descriptor extent(host, value);
  maker.set_list("extent", {extent["width"], extent["height"], extent["depth"]});
  if (!extent.shown() && value.is(Is::number)) maker.step.set_texts("extent", {"0", "0", "0"});
}

/// A cudaPitchedPtr as one side of a step.
void set_pitched(Host& host, StepMaker& maker, const std::string& key, const Value& value, Kind kind) {
  const Descriptor pitched(host, value);
  maker.set(key, pitched.shown() ? pitched["ptr"] : value, kind);
  if (pitched.shown()) maker.set_field(key + "_pitch", pitched, "pitch").set_field(key + "_rows", pitched, "ysize");
}

void copy_box(Host& host, const Invocation& call, bool async) {
  StepMaker maker(host, "cudaMemcpy3D", call.at);
  const Descriptor copy(host, call[0]);
  copy.note_uncleared({"srcPos", "dstPos"});
  maker.set_field("kind", copy, "kind");
  if (copy.shown() && !copy.has("kind")) maker.step.set_text("kind", "host_to_host");
  for (const auto& [key, field] : {std::pair<std::string, std::string>{"from", "src"}, {"to", "dst"}}) {
    const Value array = host.sketch.settled(copy[field + "Array"]);
    const bool is_array = copy.has(field + "Array") && (array.text != "0" || !copy.has(field + "Ptr"));
    if (!is_array && !copy.has(field + "Ptr"))
      throw Unfollowed{fmt::format("neither `{0}Array` nor `{0}Ptr` is set", field)};
    if (is_array) maker.set(key, array, Kind::array);
    if (!is_array) set_pitched(host, maker, key, copy[field + "Ptr"], side_kind(host.sketch, maker.step, key, {}));
    if (is_array != (host.sketch.blocks[maker.step.item(key).block].kind == Kind::array))
      maker.step.set_text(key + "_is_array", fmt::to_string(is_array));
    if (!copy.has(field + "Pos")) continue;
    const Descriptor at(host, copy[field + "Pos"]);
    maker.set_list(key + "_at", {at["x"], at["y"], at["z"]});
  }
  set_extent(host, maker, copy["extent"]);
  maker.step.spellings["extent"] = copy.spelling("extent");
  if (async) maker.set("stream", call.arguments.size() > 1 ? call[1] : Value::number("0"));
  finish(host, call, maker);
}

/// cuMemcpy2D, as the runtime's call for its two sides.
void copy_driver_rows(Host& host, const Invocation& call, bool async) {
  const Descriptor copy(host, call[0]);
  const auto is = [&](const std::string& side, const char* type) {
    return copy[side + "MemoryType"].text.ends_with(type);
  };
  const bool from_array = is("src", "ARRAY");
  const bool to_array = is("dst", "ARRAY");
  StepMaker maker(host,
                  from_array ? (to_array ? "cudaMemcpy2DArrayToArray" : "cudaMemcpy2DFromArray")
                  : to_array ? "cudaMemcpy2DToArray"
                             : "cudaMemcpy2D",
                  call.at);
  for (const auto& [key, side] : {std::pair<std::string, std::string>{"from", "src"}, {"to", "dst"}}) {
    if (is(side, "ARRAY")) {
      maker.set(key, copy[side + "Array"]).set_list(key + "_at", {copy[side + "XInBytes"], copy[side + "Y"]});
      continue;
    }
    const bool on_host = is(side, "HOST");
    maker.set(key, copy[side + (on_host ? "Host" : "Device")], on_host ? Kind::host : Kind::memory);
    // The driver takes a pitch of 0 for packed rows.
    maker.set_field(key + "_pitch", copy, copy.has(side + "Pitch") ? side + "Pitch" : "WidthInBytes");
  }
  maker.set_field("width_bytes", copy, "WidthInBytes").set_field("height", copy, "Height");
  if (async && !(from_array && to_array)) maker.set("stream", call[1]);
  finish(host, call, maker);
}

/// A number or a struct goes straight to the variable that kernels see.
void copy_to_symbol(Host& host, const Invocation& call) {
  Value symbol = host.sketch.settled(call[0]);
  if (symbol.is(Is::word) && symbol.text.size() > 2)
    symbol = host.read(host.variable(symbol.text.substr(1, symbol.text.size() - 2)));
  if (!symbol.is(Is::pointer) && symbol.index >= 0) return host.store(symbol.index, host.read(host.target_of(call[1])));
  if (!symbol.is(Is::pointer)) throw Unfollowed{"its symbol isn't declared"};
  plain_copy(host, {"", {symbol, call[1], call[2], {Is::word, "cudaMemcpyDefault"}}, {}, call.at}, "cudaMemcpy", false);
}

}  // namespace

bool follow_copy(Host& host, const Invocation& call) {
  const bool async = call.name.ends_with("Async");
  const std::string name = call.name.substr(0, call.name.size() - (async ? 5 : 0));
  if (name == "cudaMemcpyToArray" && call.arguments.size() == 4) {
    // The earliest releases took no place in the array.
    plain_copy(host, {"", {call[0], Value::number("0"), Value::number("0"), call[1], call[2], call[3]}, {}, call.at},
               name, false);
  } else if (copy_calls.contains(name)) {
    plain_copy(host, call, name, async);
  } else if (name == "cudaMemcpy3D") {
    copy_box(host, call, async);
  } else if (name == "cudaMemset3D") {
    StepMaker maker(host, name, call.at);
    set_pitched(host, maker, "to", call[0], Kind::memory);
    set_extent(host, maker.set("value", call[1]), call[2]);
    if (async) maker.set("stream", call[3]);
    finish(host, call, maker);
  } else if (name == "cudaMemcpyToSymbol") {
    copy_to_symbol(host, call);
  } else if (is_one_of(name, {"cuMemcpyHtoD", "cuMemcpyDtoH", "cuMemcpyDtoD"})) {
    const Value kind{Is::word, fmt::format("cudaMemcpy{}To{}", name[8] == 'H' ? "Host" : "Device",
                                           name.back() == 'H' ? "Host" : "Device")};
    plain_copy(host, {"", {call[0], call[1], call[2], kind, call[3]}, {}, call.at}, "cudaMemcpy", async);
  } else if (is_one_of(name, {"cuMemcpy2D", "cuMemcpy2DUnaligned"})) {
    copy_driver_rows(host, call, async);
  } else {
    return false;
  }
  return true;
}

}  // namespace texscope::paste
