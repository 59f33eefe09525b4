// Converts the values of a call's arguments into a step's.
#include <algorithm>

#include "core/explain/words.hpp"
#include "core/expr/functions.hpp"
#include "core/layout/tokens.hpp"
#include "core/paste/calls.hpp"

namespace texscope::paste {
namespace {

using layout::is_one_of;
using Is = Value::What;

std::string without_vendor(std::string name) {
  for (const std::string_view suffix : {"_ARB", "_EXT", "_NV", "ARB", "EXT", "_v2"}) {
    if (name.ends_with(suffix)) name.resize(name.size() - suffix.size());
  }
  return name;
}

/// Today's name for an enumerant of old GL, or of the driver API.
std::string usual_word(const std::string& key, std::string word) {
  word = without_vendor(std::move(word));
  if (word.starts_with("CU")) return "cuda" + (word.ends_with("_LDST") ? "surface" : word.substr(2));
  if (word.starts_with("GL_UNSIGNED_INT_8_8_8_8")) return "GL_UNSIGNED_BYTE";
  if (word.starts_with("GL_TEXTURE_CUBE_MAP_") && !word.ends_with("ARRAY")) return "GL_TEXTURE_CUBE_MAP";
  if (word == "GL_CLAMP") return "GL_CLAMP_TO_EDGE";
  if (key == "internal_format" && word.starts_with("GL_DEPTH")) return "GL_DEPTH_COMPONENT32F";
  for (const std::string_view old : {"GL_LUMINANCE_ALPHA", "GL_LUMINANCE", "GL_INTENSITY", "GL_ALPHA"}) {
    if (!word.starts_with(old)) continue;
    const std::string rest = word.substr(old.size());
    return (old.size() > 12 ? "GL_RG" : rest.empty() || rest[0] == '_' ? "GL_RED" : "GL_R") + rest;
  }
  return word;
}

std::string texel_from_bits(const std::array<std::int64_t, 4>& bits, const std::string& kind) {
  using enum Scalar;
  const int channels = static_cast<int>(std::ranges::count(bits, bits[0]));
  for (const Scalar scalar : {i8, u8, i16, u16, i32, u32, f16, f32, f64}) {
    const char* wanted = is_float(scalar) ? "Float" : is_unsigned(scalar) ? "Unsigned" : "Signed";
    if (8 * size_bytes(scalar) == bits[0] && words::contains(kind, wanted) &&
        channels + std::ranges::count(bits, 0) == 4)
      return name_of(TexelType{scalar, channels});
  }
  return "";
}

std::string format_from(Host& host, std::span<const Value> fields) {
  std::array<std::int64_t, 4> bits{};
  for (int c = 0; c < 4; ++c) {
    const Value value = host.sketch.settled(fields[c]);
    if (!value.is(Is::number)) return "";
    bits[c] = host.sketch.numbers.whole(value.text);
  }
  const std::string kind = host.sketch.settled(fields[4]).text;
  std::string format = texel_from_bits(bits, kind == "0" ? "Signed" : kind);
  if (format.empty()) {
    host.sketch.remark(Remark::What::unread,
                       fmt::format("no texel type has channels of {}, {}, {} and {} bits of that kind, so "
                                   "the format is assumed",
                                   bits[0], bits[1], bits[2], bits[3]));
  }
  return format;
}

}  // namespace

std::string usual_call_name(std::string name) {
  static const std::map<std::string, std::string> others = {
      {"cuMemAlloc", "cudaMalloc"},
      {"cuMemAllocPitch", "cudaMallocPitch"},
      {"cuMemFree", "cudaFree"},
      {"cuArrayDestroy", "cudaFreeArray"},
      {"cuCtxSynchronize", "cudaDeviceSynchronize"},
      {"cuMemsetD8", "cudaMemset"},
      {"cuTexObjectDestroy", "cudaDestroyTextureObject"},
      {"cuSurfObjectDestroy", "cudaDestroySurfaceObject"},
      {"cuStreamCreate", "cudaStreamCreateWithFlags"},
      {"cudaMallocAsync", "cudaMalloc"},
      {"cudaFreeAsync", "cudaFree"},
      {"cudaEventCreateWithFlags", "cudaEventCreate"},
      {"cudaStreamCreateWithPriority", "cudaStreamCreateWithFlags"}};
  name = without_vendor(std::move(name));
  if (others.contains(name)) return others.at(name);
  const bool same = name.starts_with("cuGraphics") || name.starts_with("cuStream") || name.starts_with("cuEvent") ||
                    name.starts_with("cuGL");
  return same ? "cuda" + name.substr(2) : name;
}

std::string math_function(std::string name) {
  static const std::map<std::string, std::string> others = {{"fabs", "abs"},
                                                            {"fmin", "min"},
                                                            {"fmax", "max"},
                                                            {"MIN", "min"},
                                                            {"MAX", "max"},
                                                            {"iDivUp", "div_up"},
                                                            {"divUp", "div_up"},
                                                            {"DivUp", "div_up"},
                                                            {"ceil_div", "div_up"},
                                                            {"iAlignUp", "align_up"},
                                                            {"saturate", "__saturatef"},
                                                            {"round", "rint"},
                                                            {"roundf", "rintf"},
                                                            {"nearbyintf", "rintf"}};
  if (others.contains(name)) return others.at(name);
  if (name.starts_with("__") && !is_function(name)) name.erase(0, 2);
  return is_function(name) && !is_one_of(name, {"sample", "at"}) ? name : "";
}

std::optional<Value> channel_descriptor(Host& host, const Invocation& call) {
  if (!call.name.starts_with("cudaCreateChannelDesc")) return std::nullopt;
  std::string format;
  if (call.name.starts_with("cudaCreateChannelDescHalf")) format = "half" + call.name.substr(25);
  if (!call.types.empty()) format = host.resolved(call.types[0].type).name;
  if (call.arguments.size() == 5) format = format_from(host, call.arguments);
  const std::optional<TexelType> type = parse_texel_type(format);
  if (!type && !call.types.empty())
    host.sketch.remark(Remark::What::unread,
                       fmt::format("CUDA has no channel descriptor for `{}`, so the format is assumed", format));
  return type ? Value{Is::format, name_of(*type)} : Value();
}

std::string format_of(Host& host, const Value& descriptor) {
  Value value = host.sketch.settled(descriptor);
  if (value.is(Is::address)) value = host.read(value.index);
  if (!value.is(Is::record)) return value.is(Is::format) ? value.text : "";
  const Descriptor fields(host, value);
  return format_from(host, std::array{fields["x"], fields["y"], fields["z"], fields["w"], fields["f"]});
}

Descriptor::Descriptor(Host& host, const Value& value) : host_(host), cell_(host.record_of(value)) {
  if (cell_ < 0) return;
  if (const Value held = host.sketch.settled(host.sketch.cells[cell_].value); held.is(Is::unknown) && held.index >= 0)
    cell_ = held.index;
  shown_ = host.sketch.cells[cell_].zeroed || !host.sketch.cells[cell_].members.empty();
}

bool Descriptor::has(std::string_view path) const {
  int cell = cell_;
  for (const std::string_view name : words::split(path, ".")) {
    if (cell < 0) return false;
    const Cell& owner = host_.sketch.cells[cell];
    const Value held = host_.sketch.settled(owner.value);
    // Is was copied from something that the code doesn't show has every member.
    if (held.is(Is::unknown) && held.index != cell) return true;
    cell = owner.members.contains(std::string(name)) ? owner.members.at(std::string(name)) : -1;
  }
  return cell >= 0;
}

Value Descriptor::operator[](std::string_view path) const {
  if (has(path)) return host_.field(cell_, path);
  return shown_ ? Value::number("0") : Value();
}

std::string Descriptor::spelling(std::string_view path) const {
  if (cell_ < 0) return "";
  const std::string& name = host_.sketch.cells[cell_].name;
  return name.empty() ? "" : fmt::format("{}.{}", name, path);
}

StepMaker::StepMaker(Host& host, const std::string& call, Spot at)
    : step{call, at}, host_(host), spec_(*find_step_spec(call)) {}

Item StepMaker::convert(const std::string& key, const Value& given, Kind kind) {
  Sketch& sketch = host_.sketch;
  const Parameter& parameter = *spec_.find(key);
  const Value value = sketch.settled(key == "source" ? without_stray_address(sketch, given) : given);
  Item item{"", value.at};
  if (parameter.kind == ValueKind::resource) {
    const bool is_null = value.is(Is::number) && sketch.numbers.certain(value.text) == 0;
    if (key == "stream" && (is_null || value.is(Is::word))) return {"0", value.at};
    if (value.is(Is::unknown) && value.index < 0 && !parameter.required()) return item;
    return sketch.item(sketch.pointer(value, kind == Kind::none ? parameter.kinds[0] : kind));
  }
  if (parameter.kind == ValueKind::type) {
    item.text = format_of(host_, value);
    const Value held = value.is(Is::address) ? host_.read(value.index) : value;
    item.at = held.is(Is::format) ? held.at : Spot();
  } else if (parameter.kind == ValueKind::choice && value.is(Is::word)) {
    const std::string* choice = find_choice(parameter, usual_word(key, value.text));
    if (choice != nullptr) item.text = *choice;
    if (choice == nullptr && key != "flags")
      sketch.remark(Remark::What::unread,
                    fmt::format("`{}` is no {} that texscope knows, so that is assumed", value.text, key));
  } else if (parameter.kind == ValueKind::choice && value.is(Is::number)) {
    // CUDA's choices are in the order of its enumerators, and old GL takes a count of channels for a format.
    const std::int64_t number = sketch.numbers.whole(value.text);
    if (key == "internal_format" && number >= 1 && number <= 4)
      item.text = std::array{"GL_RED", "GL_RG", "GL_RGB", "GL_RGBA"}[number - 1];
    if (!step.call.starts_with("gl") && key != "target" && number >= 0 && number < std::ssize(parameter.choices))
      item.text = parameter.choices[number];
  } else if (parameter.kind == ValueKind::boolean && value.is(Is::number)) {
    const std::optional<double> number = sketch.numbers.certain(value.text);
    item.text = !number ? value.text : *number != 0 ? "true" : "false";
  } else if (parameter.kind == ValueKind::integer || parameter.kind == ValueKind::real) {
    if (!value.is(Is::unknown) || value.index >= 0) item.text = sketch.number(value);
    if (!item.text.empty() && !sketch.numbers.evaluate(item.text)) item.text.clear();
    if (item.text.empty()) sketch.remark(Remark::What::assumed, fmt::format("`{}` of {} fits", key, step.call));
  }
  return item;
}

StepMaker& StepMaker::set(const std::string& key, const Value& value, Kind kind) {
  step.set(key, convert(key, value, kind));
  return *this;
}

StepMaker& StepMaker::set_list(const std::string& key, const std::vector<Value>& values) {
  std::vector<Item> items(values.size());
  std::ranges::transform(values, items.begin(), [&](const Value& value) { return convert(key, value); });
  const bool is_origin = key.ends_with("at") && std::ranges::count(items, "0", &Item::text) == std::ssize(items);
  if (!is_origin) step.set(key, std::move(items));
  return *this;
}

StepMaker& StepMaker::set_field(const std::string& key, const Descriptor& from, std::string_view path) {
  Item item = convert(key, from[path]);
  item.field = from.spelling(path);
  // These are 0 when they are left out, too.
  if (!from.has(path) && !spec_.find(key)->fitted) item.text.clear();
  step.set(key, std::move(item));
  return *this;
}

StepMaker& StepMaker::set_flags(const Value& given) {
  const Value value = host_.sketch.settled(given);
  std::vector<Item> items;
  for (const std::string_view word : words::split(value.is(Is::word) ? std::string_view(value.text) : "", "|")) {
    Item item = convert("flags", {Is::word, std::string(word), -1, {}, value.at});
    if (!item.text.empty() && std::ranges::count(items, item.text, &Item::text) == 0) items.push_back(std::move(item));
  }
  const int most = spec_.find("flags")->max_items;
  items.resize(std::min<std::size_t>(items.size(), most));
  if (value.at.begin >= 0) step.anchors = {{0, 0, value.at}};
  step.set("flags", std::move(items), most > 1);
  return *this;
}

Block& StepMaker::make(const Value& destination) {
  Sketch& sketch = host_.sketch;
  const int cell = host_.target_of(destination);
  const Value before = sketch.cells[cell].value;
  TypeName element = sketch.cells[cell].type;
  element.pointers = std::max(element.pointers - 1, 0);
  if (element.name == "CUdeviceptr") element = {"char"};
  std::string spelling = sketch.cells[cell].name;
  made = sketch.add_block(spelling, spec_.makes, element);
  Block& block = sketch.blocks[made];
  // In a loop a name is bound anew, as the variable is.
  if (sketch.repeating && before.is(Is::pointer) && sketch.blocks[before.index].kind == block.kind &&
      !sketch.blocks[before.index].given)
    block.name = sketch.blocks[before.index].name;
  step.arguments.insert(step.arguments.begin(), {"name", {{block.name, {}, "", made}}});
  if (const auto type = stated_type(block); type && spec_.find("type") != nullptr)
    step.set_text("type", name_of(*type));
  if (sketch.cells[cell].type.name != "cudaPitchedPtr") host_.store(cell, Sketch::pointer_to(made, element));
  return block;
}

void StepMaker::give(const Value& destination, const char* member, const std::string& value) {
  Sketch& sketch = host_.sketch;
  const std::string name = fmt::format("{}.{}", sketch.blocks[made].name, member);
  sketch.numbers.define({name, fmt::format("(size_t)({})", value), 0, false, false});
  if (sketch.settled(destination).is(Is::number)) return;
  const int cell = host_.target_of(destination);
  host_.store(cell, {});
  sketch.cells[cell].value = Value::number(name);
  sketch.spellings[name] = sketch.cells[cell].name;
}

std::vector<std::string> StepMaker::texts(std::string_view key) const {
  std::vector<std::string> all;
  for (std::size_t i = 0; !step.item(key, i).text.empty(); ++i) all.push_back(step.item(key, i).text);
  while (!all.empty() && host_.sketch.numbers.certain(all.back()).value_or(2) <= 1) all.pop_back();
  return all;
}

void StepMaker::add() {
  for (const Parameter& parameter : spec_.parameters) {
    if (parameter.required() && step.find(parameter.key) == nullptr)
      throw Unfollowed{fmt::format("its `{}` can't be worked out", parameter.key)};
  }
  host_.sketch.add_step(step);
}

void add_unseen_work(Sketch& sketch, const Invocation& call, std::span<const Value> values) {
  std::vector<Item> reads;
  std::vector<Item> writes;
  for (const Value& value : values) {
    const Block& block = sketch.blocks[value.index];
    const Block& storage = sketch.blocks[sketch.storage_of(value.index)];
    if (block.kind == Kind::memory || block.kind == Kind::surface) writes.push_back(sketch.item(value));
    if (block.kind == Kind::texture) reads.push_back(sketch.item(value));
    if (block.kind == Kind::texture) sketch.note_read(value.index);
    if (block.kind != Kind::texture) sketch.blocks[sketch.storage_of(value.index)].unseen = true;
    if ((block.kind == Kind::array || block.kind == Kind::gl_texture) && !storage.written && !storage.given) {
      const int data = sketch.add_block(block.spelling + "_data", Kind::host, {});
      sketch.blocks[data].given = sketch.blocks[data].filled = true;
      sketch.connect(data, value.index);
      const bool is_array = block.kind == Kind::array;
      DraftStep fill{is_array ? "cudaMemcpy3D" : "glTexSubImage2D"};
      sketch.add_step(fill.set("from", sketch.item(Sketch::pointer_to(data, {})))
                          .set(is_array ? "to" : "texture", sketch.item(value)));
    }
    if (block.kind == Kind::memory || block.kind == Kind::surface || block.kind == Kind::array ||
        block.kind == Kind::gl_texture)
      sketch.note_write(value.index);
  }
  if (reads.empty() && writes.empty()) return;
  DraftStep step{"kernel", call.at};
  step.set_text("entry", is_identifier(call.name) && name_objection(call.name).empty() ? call.name : "unseen");
  sketch.add_step(step.set("reads", reads).set("writes", writes).set_texts("grid", {"1"}).set_texts("block", {"1"}));
}

bool winds_down(const Sketch& sketch, const DraftStep& step) {
  const int to = step.item("to").block;
  return (to >= 0 && sketch.blocks[to].kind == Kind::host) ||
         std::ranges::any_of(std::array{"Free", "Destroy", "Delete", "Unregister", "Unbind", "Unmap"},
                             [&](const char* part) { return words::contains(step.call, part); });
}

}  // namespace texscope::paste
