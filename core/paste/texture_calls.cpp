// Texture and surface objects, and the references before them, as steps.
#include <algorithm>

#include "core/events/ledger.hpp"
#include "core/explain/words.hpp"
#include "core/layout/tokens.hpp"
#include "core/paste/calls.hpp"

namespace texscope::paste {
namespace {

using layout::is_one_of;
using Is = Value::What;

/// The member in which a reference keeps what it is bound to. No C++ name has a space.
constexpr const char* binding = "bound to";

/// The fields of a cudaTextureDesc that a texture reference has too.
void set_sampling(StepMaker& maker, const Descriptor& from, bool is_reference) {
  std::vector<Item> modes;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string path = fmt::format("addressMode.{}", axis);
    Item& mode = modes.emplace_back(from.has(path) ? maker.convert("address", from[path]) : Item());
    if (mode.text.empty()) mode.text = is_reference || from.has(path) ? "clamp" : "wrap";
    mode.field = from.spelling(fmt::format("addressMode[{}]", axis));
  }
  maker.step.set("address", std::move(modes));
  if (is_reference && !from.has("addressMode")) maker.step.set_text("address", "");
  maker.set_field("filter", from, "filterMode");
  if (is_reference) maker.set_field("normalized_coords", from, "normalized");
  maker.set_field("srgb", from, "sRGB");
  if (is_reference && maker.step.call != "cudaBindTextureToMipmappedArray") return;
  maker.set_field("mip_filter", from, "mipmapFilterMode").set_field("mip_bias", from, "mipmapLevelBias");
  maker.set_field("min_mip_clamp", from, "minMipmapLevelClamp").set_field("max_mip_clamp", from, "maxMipmapLevelClamp");
}

/// Makes the texture, and notes what it tells about its source.
void finish(Host& host, StepMaker& maker, const Value& destination) {
  Sketch& sketch = host.sketch;
  const DraftStep& step = maker.step;
  Block& texture = maker.make(destination);
  texture.parent = std::max(step.item("source").block, step.item("array").block);
  texture.format = step.item("format").text;
  if (step.find("size") != nullptr) texture.sides.push_back({maker.texts("size")});
  sketch.connect(maker.made, texture.parent);
  sketch.note_size(step.item("size_bytes").text, Role::bytes, texture.parent);
  sketch.note_size(step.item("pitch_bytes").text, Role::pitch, texture.parent);
  Block& source = sketch.blocks[texture.parent];
  if (source.given && source.copied_bytes.empty()) source.copied_bytes = step.item("size_bytes").text;
  if (texture.kind == Kind::surface) source.takes_surfaces = true;
}

void set_resource(Host& host, StepMaker& maker, const Descriptor& resource, bool driver) {
  maker.set_field("resource", resource, "resType");
  const std::string type = maker.step.item("resource").text;
  const std::string own = type == "mipmapped" ? "mipmap" : type;
  // The members of `res` are a union, and those that lie in the same place stand in for one another.
  const auto either = [&](std::initializer_list<std::string> paths) {
    const auto* found = std::ranges::find_if(
        paths, [&](const std::string& path) { return path.starts_with("res." + own) && resource.has(path); });
    if (found == paths.end())
      found = std::ranges::find_if(paths, [&](const std::string& path) { return resource.has(path); });
    return found == paths.end() ? *paths.begin() : *found;
  };
  const std::string source =
      either({"res.array.array", "res.array.hArray", "res.mipmap.mipmap", "res.linear.devPtr", "res.pitch2D.devPtr"});
  if (!resource.has(source)) throw Unfollowed{"its resource descriptor names no storage"};
  maker.set("source", resource[source],
            source.ends_with("Ptr")      ? Kind::memory
            : source.ends_with("mipmap") ? Kind::mipmapped_array
                                         : Kind::array);
  if (type != "linear" && type != "pitch2D") return;
  const std::string stem = "res." + type + ".";
  if (driver) maker.set("format", driver_format(host, resource[stem + "format"], resource[stem + "numChannels"]));
  if (!driver) maker.set_field("format", resource, either({"res.linear.desc", "res.pitch2D.desc"}));
  if (!driver && !resource.has("res.linear.desc") && !resource.has("res.pitch2D.desc"))
    host.sketch.remark(Remark::What::unread, "its `desc` is never set, which CUDA refuses; here the format is assumed");
  if (type == "linear") {
    maker.set_field("size_bytes", resource, stem + "sizeInBytes");
    return;
  }
  maker.set_list("size", {resource[stem + "width"], resource[stem + "height"]});
  maker.set_field("pitch_bytes", resource, stem + "pitchInBytes");
}

void create_texture(Host& host, const Invocation& call) {
  const bool driver = call.name == "cuTexObjectCreate";
  StepMaker maker(host, "cudaCreateTextureObject", call.at);
  set_resource(host, maker, Descriptor(host, call[1]), driver);
  const Descriptor sampler(host, call[2]);
  if (driver) sampler.note_uncleared({"addressMode", "filterMode", "flags"});
  if (!driver) sampler.note_uncleared({"addressMode", "filterMode", "readMode", "normalizedCoords"});
  if (sampler.shown()) set_sampling(maker, sampler, false);
  if (sampler.shown() && driver) {
    const Value flags = sampler["flags"];
    const std::string format =
        host.sketch.blocks[maker.step.item("source").block].format + maker.step.item("format").text;
    const bool normalizes = !words::contains(flags.text, "READ_AS_INTEGER") &&
                            (words::contains(format, "char") || words::contains(format, "short"));
    maker.step.set_text("read_mode", normalizes ? "normalized" : "element");
    maker.step.set_text("normalized_coords", fmt::to_string(words::contains(flags.text, "NORMALIZED_COORDINATES")));
  } else if (sampler.shown()) {
    maker.set_field("read_mode", sampler, "readMode").set_field("normalized_coords", sampler, "normalizedCoords");
    maker.set_field("seamless", sampler, "seamlessCubemap");
    if (sampler.has("borderColor"))
      maker.set_list("border_color", {sampler["borderColor.0"], sampler["borderColor.1"], sampler["borderColor.2"],
                                      sampler["borderColor.3"]});
  }
  if (host.sketch.blocks[maker.step.item("source").block].kind != Kind::mipmapped_array &&
      !sampler.has("maxMipmapLevelClamp"))
    maker.step.set_text("max_mip_clamp", "");
  if (call[3].is(Is::address)) host.sketch.remark(Remark::What::unread, "the resource view is left out");
  finish(host, maker, call[0]);
  maker.add();
}

void create_surface(Host& host, const Invocation& call) {
  StepMaker maker(host, "cudaCreateSurfaceObject", call.at);
  const Descriptor resource(host, call[1]);
  constexpr std::array paths = {"res.array.hArray", "res.linear.devPtr", "res.pitch2D.devPtr", "res.array.array"};
  maker.set(
      "array",
      resource[*std::find_if(paths.begin(), paths.end() - 1, [&](const char* path) { return resource.has(path); })]);
  finish(host, maker, call[0]);
  maker.add();
}

int reference_cell(Host& host, const Value& given) {
  const Value value = host.sketch.settled(given);
  const bool by_name = value.is(Is::word) && value.text.size() > 2 && value.text[0] == '"';
  const int cell = by_name ? host.variable(value.text.substr(1, value.text.size() - 2)) : host.record_of(value);
  if (cell < 0) throw Unfollowed{"its texture reference can't be told"};
  return cell;
}

/// The arguments of texture<T, N, mode>, and the fields as they are now.
void set_reference(Host& host, StepMaker& maker, int cell) {
  const Descriptor fields(host, {Is::address, "", cell});
  set_sampling(maker, fields, true);
  const std::vector<Expr>& arguments = host.sketch.cells[cell].type.arguments;
  if (arguments.size() > 2) maker.set("read_mode", {Is::word, arguments[2].text, -1, {}, arguments[2].at});
}

void add_binding(Host& host, StepMaker& maker, int cell) {
  Sketch& sketch = host.sketch;
  const int bound = sketch.member(cell, binding);
  sketch.cells[bound].name = sketch.cells[cell].name;
  finish(host, maker, {Is::address, "", bound});
}

void bind_texture(Host& host, const Invocation& call) {
  const bool to_array = call.name.ends_with("Array");
  const std::size_t first = to_array ? 0 : 1;
  const int cell = reference_cell(host, call[first]);
  StepMaker maker(host, call.name, call.at);
  maker.set("source", call[first + 1]);
  const TypeName& type = host.sketch.cells[cell].type;
  if (!to_array) {
    const bool is_2d = call.name.ends_with("2D");
    const Value fourth = host.sketch.settled(call[3]);
    const std::string name =
        fourth.index >= 0 && !fourth.is(Is::number) ? words::lower(host.sketch.cells[fourth.index].name) : "";
    const bool has_format = call.arguments.size() == (is_2d ? 7 : 5) || fourth.is(Is::format) ||
                            fourth.is(Is::address) || words::contains(name, "desc");
    const std::size_t next = has_format ? 4 : 3;
    if (has_format) maker.set("format", fourth);
    if (maker.step.find("format") == nullptr && !type.arguments.empty() &&
        parse_texel_type(type.arguments[0].type.name))
      maker.step.set("format", Item{type.arguments[0].type.name, type.arguments[0].at});
    if (is_2d) maker.set_list("size", {call[next], call[next + 1]}).set("pitch_bytes", call[next + 2]);
    if (!is_2d && next < call.arguments.size() && call[next].text != "4294967295u") maker.set("size_bytes", call[next]);
    maker.step.set("offset", Item{call[0].is(Is::number) ? "false" : "true", call[0].at});
  }
  set_reference(host, maker, cell);
  add_binding(host, maker, cell);
  if (!to_array) {
    const std::string offset = host.sketch.pointer(call[2], Kind::memory).text;
    maker.give(call[0], "offset",
               combined(offset.empty() ? "0" : offset, "%", fmt::to_string(Limits().texture_alignment_bytes)));
  }
  maker.add();
}

void unbind_texture(Host& host, const Invocation& call) {
  const Descriptor reference(host, {Is::address, "", reference_cell(host, call[0])});
  if (!reference.has(binding)) return host.sketch.remark(Remark::What::passed, call.name);
  StepMaker(host, call.name, call.at).set("resource", reference[binding]).add();
}

/// A reference's fields count as they are at the launch, even if they were set after it was bound.
int refresh_binding(Host& host, int cell, int block) {
  Sketch& sketch = host.sketch;
  const auto bind =
      std::ranges::find(sketch.steps, block, [](const DraftStep& step) { return step.item("name").block; });
  if (bind == sketch.steps.end() || !bind->call.starts_with("cudaBindTexture")) return block;
  StepMaker maker(host, bind->call, bind->at);
  maker.step = *bind;
  set_reference(host, maker, cell);
  const bool same =
      std::ranges::equal(maker.step.arguments, bind->arguments, [](const DraftArgument& a, const DraftArgument& b) {
        return std::ranges::equal(a.items, b.items, {}, &Item::text, &Item::text);
      });
  const bool used = std::any_of(bind, sketch.steps.end(),
                                [](const DraftStep& step) { return step.call == "fetch" || step.call == "kernel"; });
  if (!used) *bind = maker.step;
  if (used && !same) maker.add();
  return block;
}

/// Storage of the shape that the function reads, and a texture or a surface on it.
int supply_texture(Host& host, int cell, const std::string& function, const std::string& type) {
  Sketch& sketch = host.sketch;
  const bool is_surface = function.starts_with("surf");
  const bool is_linear = function == "tex1Dfetch";
  const TypeName declared = sketch.cells[cell].type;
  const bool is_reference = declared.name == "texture" && !declared.arguments.empty();
  const std::string element = is_reference ? declared.arguments[0].type.name : type;
  const int storage =
      sketch.add_block(sketch.cells[cell].name + "_storage", is_linear ? Kind::memory : Kind::array, {element});
  Block& block = sketch.blocks[storage];
  block.given = true;
  block.fetched_by = function;
  note_unmade(host, cell);
  StepMaker maker(host,
                  is_surface      ? "cudaCreateSurfaceObject"
                  : !is_reference ? "cudaCreateTextureObject"
                  : is_linear     ? "cudaBindTexture"
                                  : "cudaBindTextureToArray",
                  {});
  maker.set(is_surface ? "array" : "source", Sketch::pointer_to(storage, {}));
  if (is_reference) set_reference(host, maker, cell);
  add_binding(host, maker, cell);
  sketch.blocks[maker.made].given = true;
  sketch.remark(Remark::What::assumed,
                fmt::format("`{}` is set up rightly, by code that isn't shown", sketch.cells[cell].name));
  sketch.early_steps.push_back(maker.step);
  return maker.made;
}

bool follow_direct_gl_call(Host& host, const Invocation& call) {
  const bool is_direct = call.name.starts_with("glTextureStorage") || call.name.starts_with("glTextureParameter") ||
                         call.name == "glTextureSubImage1D" || call.name == "glTextureSubImage2D" ||
                         call.name == "glGetTextureImage";
  if (!is_direct) return false;
  // A call that names its texture is the same as the old one, with that texture bound meanwhile.
  Sketch& sketch = host.sketch;
  const int texture = sketch.pointer(call[0], Kind::gl_texture).index;
  const std::string target = sketch.blocks[texture].target.empty() ? "GL_TEXTURE_2D" : sketch.blocks[texture].target;
  Invocation old = call;
  old.name.erase(old.name.find("ture"), 4);
  old.arguments[0] = {Is::word, target};
  if (old.name == "glGetTexImage" && old.arguments.size() > 4) old.arguments.erase(old.arguments.begin() + 4);
  const std::map<std::string, int> bound = sketch.gl.bound;
  sketch.gl.bound[target + " " + sketch.gl.unit] = texture;
  const bool known = follow_gl_call(host, old);
  sketch.gl.bound = bound;
  return known;
}

}  // namespace

std::string type_fetched_from(const TypeName& reference) {
  std::optional<TexelType> texel = parse_texel_type(reference.arguments[0].type.name);
  if (!texel) return reference.arguments[0].type.name;
  const bool normalizes = reference.arguments.size() > 2 && words::contains(reference.arguments[2].text, "Normalized");
  if (normalizes || texel->scalar == Scalar::f16) texel->scalar = Scalar::f32;
  return name_of(*texel);
}

std::string fetched_type(Host& host, int cell) {
  const TypeName& type = host.sketch.cells[cell].type;
  if (type.name == "texture" && !type.arguments.empty()) return type_fetched_from(type);
  const Descriptor reference(host, {Is::address, "", cell});
  if (!reference.has(binding) || !reference[binding].is(Is::pointer)) return "";
  const Block& texture = host.sketch.blocks[reference[binding].index];
  return texture.format.empty() ? host.sketch.blocks[texture.parent].format : texture.format;
}

int texture_for_launch(Host& host, const Value& texture, const std::string& function, const std::string& type) {
  const Value value = host.sketch.settled(texture);
  const auto suited = [&](int block) {
    Block& storage = host.sketch.blocks[host.sketch.storage_of(block)];
    if (storage.given && storage.fetched_by.empty()) storage.fetched_by = function;
    return block;
  };
  if (value.is(Is::pointer)) return suited(value.index);
  if (value.index < 0) throw Unfollowed{"its texture can't be told"};
  const Descriptor reference(host, {Is::address, "", value.index});
  if (!reference.has(binding)) return supply_texture(host, value.index, function, type);
  return suited(refresh_binding(host, value.index, host.sketch.pointer(reference[binding], Kind::texture).index));
}

bool follow_texture_call(Host& host, const Invocation& call) {
  if (is_one_of(call.name, {"cudaCreateTextureObject", "cuTexObjectCreate"})) {
    create_texture(host, call);
  } else if (is_one_of(call.name, {"cudaCreateSurfaceObject", "cuSurfObjectCreate"})) {
    create_surface(host, call);
  } else if (call.name.starts_with("cudaBindTexture") && find_step_spec(call.name) != nullptr) {
    bind_texture(host, call);
  } else if (call.name == "cudaUnbindTexture") {
    unbind_texture(host, call);
  } else if (call.name == "cudaBindSurfaceToArray") {
    StepMaker maker(host, call.name, call.at);
    add_binding(host, maker.set("array", call[1]), reference_cell(host, call[0]));
    maker.add();
  } else if (is_one_of(call.name, {"cudaGetTextureReference", "cudaGetSurfaceReference"})) {
    host.store(host.target_of(call[0]), {Is::address, "", reference_cell(host, call[1])});
  } else if (call.name == "cudaGetChannelDesc") {
    const std::string format = host.sketch.blocks[host.sketch.pointer(call[1], Kind::array).index].format;
    host.store(host.target_of(call[0]), format.empty() ? Value() : Value{Is::format, format});
  } else {
    return follow_direct_gl_call(host, call);
  }
  return true;
}

}  // namespace texscope::paste
