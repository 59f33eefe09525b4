// Builds the edits and the new steps of fixes.
#include "core/diagnose/binding/edits.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <limits>

#include "core/diagnose/counters.hpp"
#include "core/events/gl_formats.hpp"
#include "core/expr/functions.hpp"

namespace texscope::binding {
namespace {

int index_before(const Place& place) { return is_step(place) ? place.index : std::numeric_limits<int>::max(); }

NewStep like(NewStep allocation, const DataLayout* data) {
  if (data != nullptr) allocation.push_back(entry("like", data->data));
  return allocation;
}

Edits set_list(const Place& step, const char* key, std::vector<std::string> items) {
  if (items.empty()) return leave_out(step, {key});
  return {SetArgument{step.with(""), list_entry(key, std::move(items))}};
}

/// Where the resource itself is named. The access may go through a local, such as the pointer to a row.
Snippet root_of(const Launch& launch, const Access& access) {
  if (!launch.kernel) return access.handle;
  const Node* node = node_of(*launch.kernel, access).children.data();
  while (node->op != Op::variable || launch.kernel->variables[node->index].initial)
    node = node->op != Op::variable ? node->children.data() : &*launch.kernel->variables[node->index].initial;
  return launch.kernel->snippet(*node);
}

}  // namespace

Edits operator+(Edits first, const Edits& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Edits set(const Place& step, const std::string& key, const std::string& text) {
  return {SetArgument{step.with(""), entry(key, text)}};
}

Edits leave_out(const Place& step, std::initializer_list<const char*> keys) {
  Edits edits;
  for (const char* key : keys) edits.emplace_back(RemoveArgument{step.with(key)});
  return edits;
}

Edits splice(const Place& step, const Snippet& code, const std::string& text) {
  return {SpliceArgument{step.with(code.key), code.item, code.begin, code.end, text}};
}

Edits remove(const Place& step) { return {RemoveTable{step.with("")}}; }

Edits insert(const Place& before, NewStep step, int thread) {
  if (thread != 0) step.push_back(entry("thread", fmt::to_string(thread)));
  return {InsertTable{{Section::step, index_before(before)}, std::move(step)}};
}

Edits move(const Place& step, const Place& before) { return {MoveTable{step.with(""), index_before(before)}}; }
Edits repeat(const Place& step, const Place& before) { return {MoveTable{step.with(""), index_before(before), true}}; }
Place after(const Place& step) { return {step.section, step.index + 1}; }

NewStep step(const std::string& call, std::initializer_list<std::pair<const char*, std::string>> arguments) {
  NewStep made = {entry("call", call)};
  for (const auto& [key, text] : arguments) made.push_back(entry(key, text));
  return made;
}

Edits set_stream(const Scene& scene, const Place& step, Id stream) {
  return set(step, "stream", stream == Id::none ? "0" : scene.ledger[stream].name);
}

Edits insert_map(const Scene& scene, const Place& before, const Resource& registration, bool unmap) {
  NewStep map =
      step(unmap ? "cudaGraphicsUnmapResources" : "cudaGraphicsMapResources", {{"resource", registration.name}});
  if (registration.map_stream != Id::none) map.push_back(entry("stream", scene.ledger[registration.map_stream].name));
  return insert(before, std::move(map), scene.ledger.context_thread().value_or(0));
}

std::vector<Place> steps_from_map(const Scene& scene, std::span<const Id> handles) {
  std::map<Id, Place> made;
  for (Id id : handles) {
    for (; id != Id::none && scene.ledger[id].kind != Kind::registration; id = scene.ledger[id].parent)
      made[id] = scene.ledger[id].origin;
  }
  std::vector<Place> steps;
  for (const auto& [id, place] : made) {
    if (is_step(place) && std::ranges::count(steps, place) == 0) steps.push_back(place);
  }
  return steps;
}

Edits rewrite_access(const Place& launch, const Access& access, FetchKind fetch, bool lod,
                     std::span<const std::string> operands) {
  const std::string old_name = function_name(access.kind, access.fetch, access.lod);
  Snippet name = access.code;
  name.begin += static_cast<int>(access.code.text.find(old_name));
  name.end = name.begin + static_cast<int>(old_name.size());
  Snippet arguments = access.operands.front().code;
  arguments.end = access.operands.back().code.end;
  return splice(launch, name, function_name(access.kind, fetch, lod)) +
         splice(launch, arguments, fmt::to_string(fmt::join(operands, ", ")));
}

Edits scale_coordinates(const Scene& scene, Id texture, bool divide, std::array<bool, 3> axes) {
  Edits edits;
  for (const Access* access : scene.accesses()) {
    for (int axis = 0; access->resource == texture && axis < coordinate_count(access->fetch); ++axis) {
      if (!axes[axis]) continue;
      const Snippet& code = access->operands[axis].code;
      edits = std::move(edits) + splice(scene.event.origin, code,
                                        fmt::format("{} {}{}", grouped(code.text), divide ? "/ (float)" : "* ",
                                                    side_name(access->handle.text, axis)));
    }
  }
  return edits;
}

std::string side_name(const std::string& resource, int axis) {
  return resource + std::array{".width", ".height", ".depth"}[axis];
}

std::string fresh_name(const Scene& scene, const std::string& stem, const std::string& suffix) {
  std::string name = stem + suffix;
  for (int number = 2; std::ranges::count(scene.ledger.resources(), name, &Resource::name) > 0; ++number)
    name = fmt::format("{}{}{}", stem, suffix, number);
  return name;
}

std::string grouped(const std::string& expression) {
  const auto plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '.'; };
  return std::ranges::all_of(expression, plain) ? expression : "(" + expression + ")";
}

Side side_of(const Resource& resource) {
  if (const auto& data = resource.layout)
    return {resource.name, false, data->row_pitch_bytes != data->size.width * data->element_bytes,
            data->size.depth > 1};
  if (resource.is_array()) return {resource.name, true, false, resource.shape.size.depth > 1};
  return {resource.name, false, resource.allocation.form != Form::flat, resource.allocation.form == Form::volume};
}

std::string copy_call(Form form, bool from_array, bool to_array) {
  if (form == Form::volume) return "cudaMemcpy3D";
  if (from_array) return to_array ? "cudaMemcpy2DArrayToArray" : "cudaMemcpy2DFromArray";
  return to_array ? "cudaMemcpy2DToArray" : form == Form::rows ? "cudaMemcpy2D" : "cudaMemcpy";
}

NewStep copy_step(const Side& from, const Side& to) {
  const Form form = from.deep || to.deep ? Form::volume : from.pitched || to.pitched ? Form::rows : Form::flat;
  return step(copy_call(form, from.array, to.array), {{"from", from.name}, {"to", to.name}});
}

NewStep packed_copy(const std::string& array, TexelType format, const std::string& memory, bool to_array) {
  const std::string side = to_array ? "from" : "to";
  NewStep copy = step("cudaMemcpy3D", {{"from", to_array ? memory : array}, {"to", to_array ? array : memory}});
  copy.push_back(entry(side + "_pitch", fmt::format("{}.width * sizeof({})", array, name_of(format))));
  copy.push_back(entry(side + "_rows", array + ".height"));
  copy.push_back(list_entry("extent", {array + ".width", array + ".height", array + ".depth"}));
  return copy;
}

NewStep clone_step(const Scene& scene, const Resource& original, const std::string& name) {
  const std::string& of = original.name;
  if (original.is_array()) {
    const TextureKind kind = original.shape.kind;
    const bool has_rows = kind != TextureKind::array_1d && kind != TextureKind::layered_1d;
    const bool has_depth = kind != TextureKind::array_1d && kind != TextureKind::array_2d;
    NewStep array = step("cudaMalloc3DArray", {{"name", name}, {"format", name_of(original.shape.format)}});
    array.push_back(
        list_entry("size", {of + ".width", has_rows ? of + ".height" : "0", has_depth ? of + ".depth" : "0"}));
    if (is_layered(kind)) array.push_back(entry("flags", "layered"));
    return array;
  }
  const DataLayout* data = scene.data_in(original.id);
  if (original.allocation.form == Form::flat)
    return like(step("cudaMalloc", {{"name", name}, {"bytes", of + ".bytes"}}), data);
  NewStep rows = step(original.allocation.form == Form::rows ? "cudaMallocPitch" : "cudaMalloc3D",
                      {{"name", name}, {"width_bytes", of + ".xsize"}, {"height", of + ".ysize"}});
  if (original.allocation.form == Form::volume) rows.push_back(entry("depth", of + ".depth"));
  return like(rows, data);
}

NewStep clone_copy(const Resource& original, const std::string& from, const std::string& to) {
  if (!original.is_array() && original.allocation.form == Form::flat)
    return step("cudaMemcpy", {{"from", from}, {"to", to}, {"bytes", from + ".bytes"}});
  Side source = side_of(original);
  Side target = source;
  source.name = from;
  target.name = to;
  return copy_step(source, target);
}

Edits fill(const Scene& scene, const Resource& source, const Resource& target, const Place& before) {
  const int thread = scene.event.thread;
  if (!is_gl_object(target)) {
    if (is_gl_object(source) || target.kind == Kind::mipmapped_array) return {};
    return insert(before, copy_step(side_of(source), side_of(target)));
  }
  if (source.kind == Kind::host && target.kind == Kind::gl_buffer)
    return insert(before, step("glBufferSubData", {{"from", source.name}, {"to", target.name}}), thread);
  if ((source.kind == Kind::host || source.kind == Kind::gl_buffer) && target.kind == Kind::gl_texture) {
    const int dimensions = target.shape.size.depth > 1 ? 3 : gl_target(target.gl_target).dimensions;
    return insert(before,
                  step(fmt::format("glTexSubImage{}D", dimensions), {{"texture", target.name}, {"from", source.name}}),
                  thread);
  }
  const Resource& shared = scene.registration_for(target.id);
  if (shared.null || is_gl_object(source)) return {};
  const Side mapped{fresh_name(scene, target.name, "_mapped"), target.is_gl_image(), false,
                    target.shape.size.depth > 1};
  const char* get = mapped.array ? "cudaGraphicsSubResourceGetMappedArray" : "cudaGraphicsResourceGetMappedPointer";
  return insert_map(scene, before, shared, false) +
         insert(before, step(get, {{"name", mapped.name}, {"resource", shared.name}})) +
         insert(before, copy_step(side_of(source), mapped)) + insert_map(scene, before, shared, true);
}

Fix onto_new_array(const Scene& scene, const Place& texture, const Resource& source, const Place& copy_before) {
  const std::string array = fresh_name(scene, source.name, "_array");
  const DataLayout* data = scene.data_in(source.id);
  const bool deep = data == nullptr || data->size.depth > 1;
  return {fmt::format("Allocate an array, copy `{}` into it before {}, and put the texture on that.", source.name,
                      step_name(copy_before)),
          insert(texture, like(step(deep ? "cudaMalloc3DArray" : "cudaMallocArray", {{"name", array}}), data)) +
              insert(copy_before, copy_step(side_of(source), {array, true, false, deep})) +
              set(texture, "source", array) +
              leave_out(texture, {"resource", "format", "size_bytes", "size", "pitch_bytes"})};
}

Edits set_flags(const Place& step, const Register& call) {
  std::vector<std::string> flags;
  if (call.flags != MapFlags::none)
    flags.emplace_back(call.flags == MapFlags::read_only ? "read_only" : "write_discard");
  if (call.surface) flags.emplace_back("surface");
  if (call.gather) flags.emplace_back("gather");
  return set_list(step, "flags", std::move(flags));
}

Edits allow_surfaces(const Scene& scene, const Resource& array) {
  if (array.shape.surface) return {};
  if (const Resource& registration = scene.ledger.registration_of(array.id); registration.id != Id::none) {
    Register call = registration.registration;
    call.surface = true;
    return set_flags(registration.origin, call);
  }
  std::vector<std::string> flags;
  if (is_layered(array.shape.kind)) flags.emplace_back("layered");
  if (is_cube(array.shape.kind)) flags.emplace_back("cubemap");
  flags.emplace_back("surface");
  if (array.shape.gather) flags.emplace_back("gather");
  return set_list(scene.storage_of(array.id).origin, "flags", std::move(flags));
}

Edits rename_in_kernel(const Scene& scene, Id resource, const std::string& name, bool reads_only) {
  Edits edits;
  std::vector<Snippet> done;  // `a[i] += 1` reads and writes through one name
  for (const Access* access : scene.accesses()) {
    if (access->resource != resource || (reads_only && access->writes())) continue;
    const Snippet handle = root_of(*scene.event.as<Launch>(), *access);
    if (std::ranges::count(done, handle) > 0) continue;
    done.push_back(handle);
    edits = std::move(edits) + splice(scene.event.origin, handle, name);
  }
  return edits;
}

}  // namespace texscope::binding
