// Writes a watched program's first calls as a scenario.
#include "core/watch/to_scenario.hpp"

#include <fmt/ranges.h>
#include <magic_enum/magic_enum.hpp>

#include <algorithm>
#include <set>

#include "core/diagnose/binding/edits.hpp"
#include "core/events/gl_formats.hpp"
#include "core/expr/functions.hpp"
#include "core/watch/accesses.hpp"

namespace texscope::watch {
namespace {

using Entries = std::vector<Entry>;
using magic_enum::enum_name;

Entry number(const char* key, auto value) { return entry(key, fmt::to_string(value)); }

Entry sides(const char* key, auto size, int count) {
  std::vector<std::string> items(count);
  for (int axis = 0; axis < count; ++axis) items[axis] = fmt::to_string(size[axis]);
  return list_entry(key, items);
}

void add_flags(Entries& step, std::initializer_list<std::pair<bool, const char*>> flags) {
  std::vector<std::string> names;
  for (const auto& [set, name] : flags) {
    if (set) names.emplace_back(name);
  }
  if (!names.empty()) step.push_back(list_entry("flags", names));
}

std::string literal(double value, bool real) {
  const std::string text = fmt::format("{:.9g}", value);
  return !real                                           ? fmt::format("{:.0f}", value)
         : text.find_first_of(".e") == std::string::npos ? text + ".0f"
                                                         : text + "f";
}

/// An operand that is not affine goes through its range along the thread's `axis`.
std::string expression(const Operand& operand, int axis, Extent threads, bool real) {
  Affine form = operand.affine.value_or(Affine{operand.min});
  if (!operand.affine && threads[axis] > 1)
    form.step[axis] = (operand.max - operand.min) / static_cast<double>(threads[axis] - 1);
  if (!operand.affine && !real) form.step[axis] = std::floor(form.step[axis]);
  std::vector<std::string> terms;
  for (int k = 2; k >= 0; --k) {
    if (form.step[k] != 0)
      terms.push_back(form.step[k] == 1 ? std::string(1, "xyz"[k])
                                        : fmt::format("{} * {}", "xyz"[k], literal(form.step[k], real)));
  }
  if (form.base != 0 || terms.empty()) terms.push_back(literal(form.base, real));
  return fmt::to_string(fmt::join(terms, " + "));
}

class Writer {
 public:
  explicit Writer(const Result& result) : result_(result) {
    Ledger all;
    for (const Event& event : result.events) {
      all.apply(event);
      if (const auto* texture = event.as<CreateTexture>())
        described_.emplace(all[texture->id].storage, all[texture->id].shape);
      if (const auto* copy = event.as<Copy>(); copy != nullptr && copy->to.as_array)
        described_.emplace(all[copy->from.pointer.base].storage, all[copy->to.pointer.base].shape);
    }
  }

  WrittenScenario write() && {
    constexpr int max_steps = 400;
    constexpr int max_launches_of_site = 3;
    std::map<int, int> launches;
    for (std::size_t i = 0; i < result_.events.size() && std::ssize(places_) < max_steps; ++i) {
      event_ = &result_.events[i];
      place_ = result_.places[i];
      if (event_->as<Launch>() && event_->outcome.accesses && ++launches[event_->origin.index] > max_launches_of_site)
        break;
      if (!is_sticky(event_->outcome.status)) std::visit(*this, event_->call);
      for (const Effect& effect : effects_of(*event_, ledger_)) {
        if (effect.writes) written_.insert(effect.storage);
      }
      ledger_.apply(*event_);
    }
    const std::string top = apply_edits(
        "format = 1\n",
        std::vector<Edit>{
            SetArgument{{}, entry("title", "The calls of " + result_.program)},
            SetArgument{{},
                        entry("description",
                              "In the steps, test patterns stand in for its data, and `fetch` for its kernels.")}});
    return {top + data_ + steps_, places_};
  }

  void operator()(const Allocate& call) {
    if (call.form == Form::flat) return add("cudaMalloc", {made(), number("bytes", call.size.width)});
    Entries step = {made(), number("width_bytes", call.size.width), number("height", call.size.height)};
    if (call.form == Form::volume) step.push_back(number("depth", call.size.depth));
    add(call.form == Form::rows ? "cudaMallocPitch" : "cudaMalloc3D", step);
  }

  void operator()(const AllocateArray& call) {
    Entries step = {made(), entry("format", name_of(call.format)), sides("size", call.size, 3)};
    add_flags(step, {{call.flags.layered, "layered"},
                     {call.flags.cubemap, "cubemap"},
                     {call.flags.surface, "surface"},
                     {call.flags.gather, "gather"}});
    if (call.mip_levels) step.push_back(number("levels", *call.mip_levels));
    add(call.mip_levels ? "cudaMallocMipmappedArray" : "cudaMalloc3DArray", step);
  }

  void operator()(const GetLevel& call) {
    add("cudaGetMipmappedArrayLevel", {made(), entry("array", name(call.mipmapped)), number("level", call.level)});
  }

  void operator()(const Copy& call) {
    Entries step;
    add_side(step, "from", call, call.from);
    add_side(step, "to", call, call.to);
    add_size(step, call.form, call.size);
    if (!event_->outcome.ok() && call.kind != CopyKind::inferred)
      step.push_back(entry("kind", std::string(enum_name(call.kind))));
    const bool between_arrays = call.form == Form::rows && call.from.as_array && call.to.as_array;
    add(binding::copy_call(call.form, call.from.as_array, call.to.as_array), step,
        between_arrays ? std::nullopt : call.stream);
  }

  void operator()(const Set& call) {
    Entries step = {entry("to", pointer(call.to.pointer)), number("value", call.value & 0xff)};
    if (call.form != Form::flat) step.push_back(pitch("to_pitch", call.to.pointer.base, call.to.pitch_bytes));
    if (call.form == Form::volume) step.push_back(number("to_rows", call.to.slice_rows));
    add_size(step, call.form, call.size);
    add(std::array{"cudaMemset", "cudaMemset2D", "cudaMemset3D"}[static_cast<int>(call.form)], step, call.stream);
  }

  void operator()(const CreateTexture& call) {
    const SamplerState& state = call.state;
    Entries step = {
        made(), entry("source", pointer(call.source)),
        entry("resource", std::array{"array", "mipmapped", "linear", "pitch2D"}[static_cast<int>(call.type)])};
    if (call.type >= ResourceType::linear) step.push_back(entry("format", name_of(call.format)));
    if (call.type == ResourceType::linear) step.push_back(number("size_bytes", call.size_bytes));
    if (call.type == ResourceType::pitch_2d)
      step.insert(step.end(), {sides("size", call.size, 2), pitch("pitch_bytes", call.source.base, call.pitch_bytes)});
    std::vector<std::string> modes(state.address.size());
    std::ranges::transform(state.address, modes.begin(), [](AddressMode mode) { return std::string(enum_name(mode)); });
    step.insert(step.end(), {list_entry("address", modes), entry("filter", std::string(enum_name(state.filter))),
                             entry("read_mode", std::string(enum_name(state.read_mode))),
                             number("normalized_coords", state.normalized_coordinates)});
    if (state.srgb) step.push_back(number("srgb", true));
    if (state.border_color != std::array<float, 4>{}) step.push_back(sides("border_color", state.border_color, 4));
    if (call.type == ResourceType::mipmapped_array) {
      step.insert(step.end(),
                  {entry("mip_filter", std::string(enum_name(state.mip_filter))), number("mip_bias", state.mip_bias),
                   number("min_mip_clamp", state.min_mip_clamp), number("max_mip_clamp", state.max_mip_clamp)});
    }
    add("cudaCreateTextureObject", step);
  }

  void operator()(const CreateSurface& call) {
    add("cudaCreateSurfaceObject", {made(), entry("array", name(call.array))});
  }

  void operator()(const Launch& call) {
    for (const Access& access : event_->outcome.accesses.value_or(std::vector<Access>())) {
      const bool affine = access.operands[0].affine.has_value();
      if (access.kind == AccessKind::store && !affine) {
        fill(access.resource, call.stream);
      } else if (access.kind != AccessKind::load) {
        stand_in(access, affine ? call.threads : ledger_[access.resource].shape.size, call, affine);
      }
    }
    for (const KernelArgument& argument : event_->outcome.accesses ? std::vector<KernelArgument>() : call.arguments) {
      const Resource& given = ledger_[to_pointer(argument.bits).base];
      if (given.kind == Kind::memory) fill(given.id, call.stream);
      if (argument.role == KernelArgument::Role::object) stand_in(whole_access(given), given.shape.size, call, false);
    }
  }

  void operator()(const Destroy& call) {
    // clang-format off
    static const std::map<Kind, const char*> calls = {
        {Kind::memory, "cudaFree"}, {Kind::array, "cudaFreeArray"}, {Kind::mipmapped_array, "cudaFreeMipmappedArray"},
        {Kind::texture, "cudaDestroyTextureObject"}, {Kind::surface, "cudaDestroySurfaceObject"},
        {Kind::stream, "cudaStreamDestroy"}, {Kind::event, "cudaEventDestroy"}, {Kind::gl_buffer, "glDeleteBuffers"},
        {Kind::gl_texture, "glDeleteTextures"}, {Kind::gl_renderbuffer, "glDeleteRenderbuffers"},
        {Kind::registration, "cudaGraphicsUnregisterResource"}};
    // clang-format on
    add(calls.at(call.as), {entry("resource", pointer(call.target))});
  }

  void operator()(const CreateStream& call) {
    add("cudaStreamCreate", {made(), number("non_blocking", call.non_blocking)});
  }
  void operator()(const CreateEvent& /*call*/) { add("cudaEventCreate", {made()}); }
  void operator()(const RecordEvent& call) { add("cudaEventRecord", {entry("event", name(call.event))}, call.stream); }
  void operator()(const WaitEvent& call) {
    add("cudaStreamWaitEvent", {entry("event", name(call.event))}, call.stream);
  }

  void operator()(const Synchronize& call) {
    if (!call.target) return add("cudaDeviceSynchronize", {});
    if (ledger_[*call.target].kind != Kind::event) return add("cudaStreamSynchronize", {}, call.target);
    add("cudaEventSynchronize", {entry("event", name(*call.target))});
  }

  void operator()(const Register& call) {
    Entries step = {made(), entry("object", name(call.object))};
    if (call.image_target) step.push_back(entry("target", *call.image_target));
    add_flags(step, {{call.flags == MapFlags::read_only, "read_only"},
                     {call.flags == MapFlags::write_discard, "write_discard"},
                     {call.surface, "surface"},
                     {call.gather, "gather"}});
    add(call.image_target ? "cudaGraphicsGLRegisterImage" : "cudaGraphicsGLRegisterBuffer", step);
  }

  void operator()(const SetMapFlags& call) {
    add("cudaGraphicsResourceSetMapFlags",
        {entry("resource", name(call.registration)), entry("flags", std::string(enum_name(call.flags)))});
  }

  void operator()(const Map& call) {
    for (const Id id : call.registrations)
      add(call.unmap ? "cudaGraphicsUnmapResources" : "cudaGraphicsMapResources", {entry("resource", name(id))},
          call.stream);
  }

  void operator()(const GetMapped& call) {
    Entries step = {made(), entry("resource", name(call.registration))};
    if (call.as == Kind::array) step.insert(step.end(), {number("layer", call.layer), number("level", call.level)});
    add(call.as == Kind::memory  ? "cudaGraphicsResourceGetMappedPointer"
        : call.as == Kind::array ? "cudaGraphicsSubResourceGetMappedArray"
                                 : "cudaGraphicsResourceGetMappedMipmappedArray",
        step);
  }

  void operator()(const GlCreate& call) {
    if (call.kind == Kind::gl_buffer) add("glGenBuffers", {made()});
    if (call.kind == Kind::gl_texture) add("glGenTextures", {made(), entry("target", call.target)});
  }

  void operator()(const GlBufferData& call) {
    add("glBufferData", {entry("name", name(call.buffer)), number("bytes", call.size_bytes)});
  }

  void operator()(const GlTexImage& call) {
    const std::string& target = ledger_[call.texture].gl_target;
    const int dimensions = gl_target(target).dimensions;
    Entries step = {entry("name", name(call.texture)), entry("internal_format", call.internal_format),
                    sides("size", call.size, dimensions == 0 ? 2 : dimensions)};
    if (dimensions == 0) return add("glRenderbufferStorage", step);
    step.insert(step.end(),
                {entry("target", target), call.levels ? number("levels", *call.levels) : number("level", call.level)});
    add(fmt::format("glTex{}{}D", call.levels ? "Storage" : "Image", dimensions), step);
  }

  void operator()(const GlTexParameters& call) {
    add("glTexParameter", {entry("texture", name(call.texture)), entry("min_filter", call.sampler.min_filter),
                           entry("mag_filter", call.sampler.mag_filter), number("base_level", call.sampler.base_level),
                           number("max_level", call.sampler.max_level)});
  }

  void operator()(const GlDraw& call) {
    add("draw", {entry("name", fresh("picture")), entry("texture", name(call.texture)), entry("sampler", call.sampler),
                 number("unit", call.bound_unit), number("sampler_unit", call.sampler_unit)});
  }

  void operator()(const GlDrawArrays& call) {
    add("glDrawArrays", {entry("name", fresh("points")), entry("vertices", pointer(call.vertices)),
                         number("components", call.components), entry("type", call.type),
                         number("stride_bytes", call.stride_bytes), number("count", call.count)});
  }

  void operator()(const GlTexCopy& call) {
    if (call.read || call.size.depth > 1) return;
    add("glTexImage2D",
        {entry("name", fresh("uploaded")), sides("size", call.size, 2), entry("from", pointer(call.pixels.pointer)),
         entry("internal_format", gl_format_for(gl_pixel_texel(call.pixels.format, call.pixels.type),
                                                call.pixels.format.ends_with("INTEGER"))
                                      .name),
         entry("format", call.pixels.format), entry("type", call.pixels.type),
         number("alignment", call.pixels.alignment), number("row_length", call.pixels.row_length)});
  }

  void operator()(const GlSync& /*call*/) { add("glFinish", {}); }
  void operator()(const auto& /*has no step of its own*/) {}

 private:
  static std::string table_text(Section section, const Entries& entries, const std::string& name = "") {
    const std::string text = apply_edits("", std::vector<Edit>{InsertTable{{section}, entries, name}});
    return text.substr(text.find('['));
  }

  void add(const std::string& call, Entries step, std::optional<Id> stream = {}) {
    step.insert(step.begin(), entry("call", call));
    if (stream.value_or(Id::none) != Id::none) step.push_back(entry("stream", name(*stream)));
    if (event_->outcome.status == Status::invalid_graphics_context) step.push_back(number("thread", 1));
    std::string comment = fmt::format("{}: {}", place_, event_->function);
    std::ranges::replace_if(comment, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    steps_ += fmt::format("\n# {}\n{}", comment, table_text(Section::step, step));
    places_.push_back(place_);
  }

  Entry made() const { return entry("name", scenario_name(event_->name)); }
  std::string fresh(const char* stem) { return fmt::format("{}_{}", stem, places_.size() + 1); }

  /// Host memory is made at each use, and so is what stands for a null handle.
  std::string name(Id id) {
    if (id != Id::none && ledger_[id].kind != Kind::host) return scenario_name(ledger_[id].name);
    const std::string buffer = fresh("on_host");
    add("host", {entry("name", buffer), number("bytes", std::max<std::int64_t>(ledger_[id].size_bytes, 1))});
    return buffer;
  }

  std::string pointer(Pointer to) {
    return to.offset_bytes == 0 ? name(to.base) : fmt::format("(char*){} + {}", name(to.base), to.offset_bytes);
  }

  Entry pitch(const char* key, Id memory, std::int64_t pitch_bytes) {
    const bool own =
        ledger_[memory].kind == Kind::memory && pitch_bytes > 0 && ledger_[memory].pitch_bytes == pitch_bytes;
    return own ? entry(key, name(memory) + ".pitch") : number(key, pitch_bytes);
  }

  /// A data set of the texels that the copy's target will be read as, laid out as the copy takes it.
  std::string uploaded(const Copy& call) {
    const Resource& target = ledger_[ledger_[call.to.pointer.base].storage];
    const ArrayShape shape = target.shape.size.count() > 0 ? target.shape : described_[target.id];
    Region rows = region_of(call, call.from, ledger_);
    if (rows.row_pitch_bytes == shape.size.width * shape.format.bytes())
      rows.size.width = std::max(rows.size.width, rows.row_pitch_bytes);
    const TexelType type = rows.size.width % shape.format.bytes() == 0 ? shape.format : TexelType{Scalar::u8};
    Extent size = rows.size;
    size.width = std::max<std::int64_t>(size.width / type.bytes(), 1);
    if (call.form == Form::flat && size.width == shape.size.count()) size = shape.size;
    std::string data = fresh("pattern");
    data_ += "\n" + table_text(Section::data,
                               {entry("texel", name_of(type)), sides("size", size, size.dimensions()),
                                entry("pattern", "coordinates")},
                               data);
    const bool padded =
        call.form != Form::flat && (rows.row_pitch_bytes > rows.size.width || call.from.slice_rows > size.height);
    if (!padded && rows.offset_bytes == 0) return data;
    const std::string buffer = fresh("on_host");
    add("host", {entry("name", buffer), entry("data", data), number("offset_bytes", rows.offset_bytes),
                 number("pitch_bytes", std::max(rows.row_pitch_bytes, rows.size.width)),
                 number("slice_rows", std::max(call.from.slice_rows, size.height))});
    return buffer;
  }

  void add_side(Entries& step, const std::string& key, const Copy& call, const CopySide& side) {
    const bool uploads = key == "from" && ledger_[side.pointer.base].kind == Kind::host && call.size.count() > 0;
    const bool has_corner = call.form == Form::volume || side.as_array;
    Pointer start = side.pointer;
    if (!has_corner) start.offset_bytes = region_of(call, side, ledger_).offset_bytes;
    step.push_back(entry(key, uploads ? uploaded(call) : pointer(start)));
    if (call.form != Form::flat && !side.as_array)
      step.push_back(pitch((key + "_pitch").c_str(), start.base, side.pitch_bytes));
    if (call.form == Form::volume && !side.as_array) step.push_back(number((key + "_rows").c_str(), side.slice_rows));
    if (has_corner && side.at != Position{})
      step.push_back(sides((key + "_at").c_str(), side.at, call.form == Form::volume ? 3 : 2));
    if (call.form == Form::volume && side.as_array != ledger_[start.base].is_array())
      step.push_back(number((key + "_is_array").c_str(), side.as_array));
  }

  static void add_size(Entries& step, Form form, Extent size) {
    if (form == Form::flat) step.push_back(number("bytes", size.width));
    if (form == Form::rows) step.insert(step.end(), {number("width_bytes", size.width), number("height", size.height)});
    if (form == Form::volume) step.push_back(sides("extent", size, 3));
  }

  /// For memory that a kernel may write anywhere.
  void fill(Id memory, Id stream) {
    if (!written_.contains(ledger_[memory].storage) && ledger_[memory].usable())
      add("cudaMemset", {entry("to", name(memory)), number("value", 1), number("bytes", ledger_[memory].size_bytes)},
          stream);
  }

  void stand_in(const Access& access, Extent threads, const Launch& launch, bool same_grid) {
    const std::string type = name_of(access.type);
    std::vector<std::string> operands = {name(access.resource)};
    for (int k = 0; k < std::ssize(access.operands); ++k) {
      const int coordinates = coordinate_count(access.fetch);
      const bool real = access.kind == AccessKind::fetch && !(takes_index(access.fetch) && k == coordinates);
      operands.push_back(
          expression(access.operands[k], k < coordinates || coordinates == 0 ? std::min(k, 2) : 2, threads, real));
    }
    const std::string function =
        access.kind == AccessKind::store ? "" : function_name(access.kind, access.fetch, access.lod);
    std::string read = fmt::format("{}<{}>({})", function, type, fmt::join(operands, ", "));
    std::string write;
    if (access.writes()) {
      const std::vector channels(access.type.channels,
                                 fmt::format("({})(x + y + 1)", name_of(TexelType{access.type.scalar})));
      read = access.type.channels == 1 ? channels[0] : fmt::format("make_{}({})", type, fmt::join(channels, ", "));
      write = access.kind == AccessKind::store
                  ? fmt::format("(({}*)((char*){} + {}))[0]", type, operands[0], operands[1])
                  : fmt::format("{}(value, {})", function, fmt::join(operands, ", "));
    } else {
      const std::string values = fresh("fetched");
      add("cudaMalloc",
          {entry("name", values), entry("type", type), number("bytes", threads.count() * access.type.bytes())});
      write = fmt::format("{}[(z * {} + y) * {} + x]", values, threads.height, threads.width);
    }
    Entries step = {sides("threads", threads, threads.dimensions()), entry("read", read), entry("write", write)};
    if (same_grid) step.insert(step.end(), {sides("block", launch.block, 3), sides("grid", launch.grid, 3)});
    add("fetch", step, launch.stream);
  }

  const Result& result_;
  std::map<Id, ArrayShape> described_;  ///< By storage: the first texture over it, or array that it is copied to.
  std::set<Id> written_;
  Ledger ledger_;
  const Event* event_ = nullptr;
  std::string place_;
  std::string data_;
  std::string steps_;
  std::vector<std::string> places_;
};

}  // namespace

std::string scenario_name(const std::string& name) {
  const bool taken = name.size() == 1 || name == "frame" || name == "value" || parse_texel_type(name) ||
                     is_function(name) || named_constant(name);
  return taken ? name + "_" : name;
}

WrittenScenario to_scenario(const Result& result) { return Writer(result).write(); }

}  // namespace texscope::watch
