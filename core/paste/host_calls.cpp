// Calls in host code: the pasted functions, the C and C++ libraries, and those that nothing is known about.
#include <boost/scope/defer.hpp>

#include <algorithm>
#include <cctype>

#include "core/base/text.hpp"
#include "core/explain/words.hpp"
#include "core/expr/functions.hpp"
#include "core/layout/tokens.hpp"
#include "core/paste/calls.hpp"

namespace texscope::paste {
namespace {

using layout::is_one_of;
using Is = Value::What;
using Form = Expr::What;

bool is_container(const std::string& type) {
  return is_one_of(type, {"vector", "host_vector", "device_vector", "array", "valarray"});
}

/// Output, timing, windows and clearing up, which can't change what a texture holds.
bool is_harmless(const std::string& name) {
  const std::string lower = words::lower(name);
  constexpr std::array parts = {"print", "timer", "clock", "error", "check", "assert", "glut", "glfw",    "glew",
                                "glad",  "sdl_",  "egl",   "wgl",   "glx",   "log",    "save", "imwrite", "imshow"};
  return std::ranges::any_of(parts, [&](const char* part) { return words::contains(lower, part); }) ||
         is_one_of(name, {"free",  "delete",  "puts",    "exit",   "_Exit",    "abort", "throw",  "fflush",
                          "fopen", "fseek",   "fgetc",   "setenv", "fclose",   "fread", "fwrite", "rand",
                          "srand", "time",    "getchar", "system", "atoi",     "atof",  "memcpy", "fill",
                          "iota",  "waitKey", "setw",    "isnan",  "isfinite", "ldexp", "ilogb",  "lrint"}) ||
         name.starts_with("glu") || name.starts_with("str") || name.ends_with("scanf");
}

/// Whether the call's only business with its first argument is to check the status.
bool wraps_a_call(const Expr& expr) {
  return expr.parts.size() > 1 && expr.parts[1].what == Form::call && is_api_name(expr.parts[1].callee());
}

}  // namespace

bool is_api_name(std::string_view name) {
  const auto after = [&](std::string_view prefix) {
    return name.starts_with(prefix) && name.size() > prefix.size() &&
           std::isupper(static_cast<unsigned char>(name[prefix.size()])) != 0;
  };
  const std::string lower = words::lower(name);
  const bool is_a_wrapper = words::contains(lower, "safe") || words::contains(lower, "assert") ||
                            (words::contains(lower, "check") && !name.starts_with("glCheck")) || name == "cudaCall" ||
                            name == "glCall";
  return (after("cuda") || after("gl") || after("cu")) && !is_a_wrapper;
}

std::vector<std::string> builtin_members(const std::string& type) {
  if (type == "cudaExtent") return {"width", "height", "depth"};
  if (type == "cudaPitchedPtr") return {"ptr", "pitch", "xsize", "ysize"};
  if (type == "cudaChannelFormatDesc") return {"x", "y", "z", "w", "f"};
  std::vector<std::string> axes = {"x", "y", "z", "w"};
  const std::optional<TexelType> texel = parse_texel_type(type);
  axes.resize(type == "dim3" || type == "cudaPos" ? 3 : texel && texel->channels > 1 ? texel->channels : 0);
  return axes;
}

const Routine* Host::find_routine(const std::string& name, std::size_t arguments, const std::string& owner) const {
  const Routine* best = nullptr;
  const auto fit = [&](const Routine& routine) {
    return std::pair(routine.owner == owner, routine.parameters.size() == arguments);
  };
  for (const Routine& routine : unit.routines) {
    if (routine.name == name && (best == nullptr || fit(routine) > fit(*best))) best = &routine;
  }
  return best;
}

std::map<std::string, TypeName> Host::deduce(const Routine& routine, const Invocation& call) const {
  std::map<std::string, TypeName> types;
  for (std::size_t i = 0; i < routine.template_names.size(); ++i) {
    const std::string& name = routine.template_names[i];
    types[name] = {"float"};
    for (std::size_t k = 0; k < routine.parameters.size(); ++k) {
      const Value argument = sketch.settled(call[k]);
      const TypeName& type = argument.is(Is::address) ? sketch.cells[argument.index].type : argument.type;
      if (routine.parameters[k].type.name == name && !type.name.empty()) types[name] = {type.name};
    }
    if (i < call.types.size()) types[name] = resolved(call.types[i].type);
  }
  return types;
}

Invocation Host::invocation_of(const std::string& name, std::span<const Expr> written, Spot at) {
  Invocation made{.name = name, .at = at};
  for (const Expr& argument : written) made.arguments.push_back(evaluate(argument));
  return made;
}

Value Host::allocate(const TypeName& element, const std::string& bytes) {
  const int block = sketch.add_block("", Kind::host, element);
  sketch.blocks[block].bytes = bytes;
  return Sketch::pointer_to(block, element);
}

Value Host::record(std::span<const std::string> names, std::span<const Value> values, const std::string& missing) {
  const int cell = sketch.add_cell("");
  for (std::size_t i = 0; i < names.size(); ++i)
    sketch.cells[sketch.member(cell, names[i])].value = i < values.size() ? values[i] : Value::number(missing);
  return {Is::record, "", cell};
}

/// Gives a variable its members, or its first value, from a constructor's arguments or from braces.
void Host::construct(int cell, const Invocation& invocation, std::span<const Expr> written) {
  const DepthGuard level = descend();
  const TypeName type = sketch.cells[cell].type;
  const std::vector<Value>& values = invocation.arguments;
  const auto aggregate = unit.aggregates.find(type.name);
  const Routine* constructor = find_routine(type.name, values.size(), type.name);
  const bool is_copy = values.size() == 1 && values[0].is(Is::record);
  if (type.pointers > 0 || is_copy ||
      (values.size() == 1 && parse_texel_type(type.name) && builtin_members(type.name).empty()))
    return store(cell, values.empty() ? Value::number("0") : values[0]);
  if (is_container(type.name) && !type.arguments.empty()) {
    const TypeName element = resolved(type.arguments[0].type);
    const Value first = sketch.settled(type.arguments.size() > 1 ? evaluate(type.arguments[1]) : invocation[0]);
    const bool counted = first.is(Is::number) || (first.is(Is::unknown) && first.index >= 0);
    const std::string count = written.size() > 2 ? fmt::to_string(written.size()) : counted ? sketch.number(first) : "";
    const std::string size = sketch.size_of(element);
    std::string bytes = count.empty() || size.empty() ? "" : product({count, size});
    if (first.is(Is::pointer)) bytes = sketch.blocks[first.index].bytes;
    store(cell, allocate(element, bytes));
    Block& block = sketch.blocks.back();
    if (type.name == "device_vector") block.kind = Kind::memory;
    block.given = type.name == "device_vector";
  } else if (aggregate != unit.aggregates.end() || constructor != nullptr) {
    for (std::size_t i = 0; aggregate != unit.aggregates.end() && i < aggregate->second.fields.size(); ++i) {
      Declarator declared = aggregate->second.fields[i];
      const std::string name = declared.name;
      declared.name = sketch.cells[cell].name.empty() ? name : sketch.cells[cell].name + "." + name;
      declared.is_static = true;
      const int member = declare(declared);
      sketch.cells[cell].members[name] = member;
      if (constructor == nullptr && i < values.size()) store(member, values[i]);
    }
    if (constructor != nullptr) enter(*constructor, invocation, written, {.self = cell, .owner = type.name});
  } else if (const std::vector<std::string> names = builtin_members(type.name); !names.empty()) {
    store(cell, record(names, values, type.name == "dim3" ? "1" : "0"));
  } else if (type.name == "thread" && invocation[0].is(Is::function)) {
    const int outer = std::exchange(sketch.thread, 1);
    const Invocation rest{"", {values.begin() + 1, values.end()}};
    enter(*find_routine(values[0].text, rest.arguments.size()), rest, {},
          values[0].closure ? *values[0].closure : Frame());
    sketch.thread = outer;
  } else if (type.name.starts_with("cuda") && type.name.ends_with("_t")) {
    store(cell, Value::number("0"));
  } else if (values.empty() || (values.size() == 1 && values[0].text == "0")) {
    sketch.cells[cell].members.clear();
    sketch.cells[cell].zeroed = true;
    sketch.cells[cell].uncleared = {};
  }
}

Value Host::enter(const Routine& routine, const Invocation& invocation, std::span<const Expr> written, Frame frame) {
  constexpr std::size_t max_calls = 24;
  if (frames_.size() >= max_calls) throw Unfollowed{fmt::format("`{}` calls itself", routine.name)};
  entered_.insert(&routine);
  frame.types.merge(deduce(routine, invocation));
  std::map<std::string, int> parameters;
  for (std::size_t i = 0; i < std::min(routine.parameters.size(), written.size()); ++i) {
    const Form form = written[i].what;
    const bool is_place = form == Form::member || form == Form::index || written[i].is(Form::unary, "*") ||
                          (form == Form::name && find_variable(written[i].text));
    if (routine.parameters[i].type.reference && is_place) parameters[routine.parameters[i].name] = place(written[i]);
  }
  frames_.push_back(std::move(frame));
  const int line = sketch.line;
  const boost::scope::defer_guard leave([&] {
    frames_.pop_back();
    sketch.line = line;
  });
  for (std::size_t i = 0; i < routine.parameters.size(); ++i) {
    const Declarator& declared = routine.parameters[i];
    if (parameters.contains(declared.name)) continue;
    TypeName type = resolved(declared.type);
    type.pointers += declared.bounds.empty() ? 0 : 1;
    const int cell = parameters[declared.name] = sketch.add_cell(declared.name, type);
    Value value = sketch.settled(i < invocation.arguments.size() ? invocation[i] : evaluate(declared.initial));
    if (value.is(Is::number)) {
      value.text = converted(value.text, type);
      sketch.cells[cell].value = value;
      sketch.cells[cell].written_at = work_;
    } else if (!value.is(Is::unknown) || value.index >= 0 || !is_container(type.name)) {
      store(cell, value);
    } else {
      construct(cell, {}, {});
    }
  }
  frames_.back().scopes.push_back(std::move(parameters));
  sequence(routine.body.children);
  Value result = frames_.back().result;
  if (result.is(Is::number)) result.text = converted(result.text, resolved(routine.result));
  return result;
}

/// In a loop over data, a function of the counters is a data set in its own right.
Value Host::generate(const std::string& name, const Value& function, const Invocation& invocation) {
  Generated made{name};
  for (const Value& argument : invocation.arguments) made.arguments.push_back(sketch.number(argument));
  const Value value = enter(*find_routine(function.text, made.arguments.size()), invocation, {}, *function.closure);
  if (value.is(Is::number)) made.value = value.text;
  const std::string placeholder = sketch.numbers.fresh_name("_value");
  sketch.numbers.define({placeholder, "1.0", 0, true, false});
  sketch.generated[placeholder] = std::move(made);
  return Value::number(placeholder);
}

Value Host::method(const Expr& expr, const Invocation& invocation) {
  const std::string& name = invocation.name;
  const Expr& written = expr.parts[0].parts[0];
  const bool on_self = written.is(Form::unary, "*") && written.parts[0].is(Form::name, "this");
  const int cell = on_self ? frames_.back().self : place(written);
  const std::string owner = on_self ? frames_.back().owner : sketch.cells[cell].type.name;
  const Value held = on_self ? Value() : sketch.settled(read(cell));
  if (held.is(Is::pointer)) {
    Block& block = sketch.blocks[held.index];
    const std::string size = sketch.size_of(held.type);
    if (is_one_of(name, {"resize", "assign"}) && !size.empty())
      block.bytes = product({sketch.number(invocation[0]), size});
    if (name == "size" && !block.bytes.empty() && !size.empty()) {
      std::vector<std::string> factors = sketch.numbers.factors(block.bytes);
      return Value::number(std::erase(factors, size) == 1 ? product(factors) : combined(block.bytes, "/", size));
    }
    if (is_one_of(name, {"data", "get", "begin", "front"})) return name == "front" ? read(target_of(held)) : held;
  } else if (const Routine* routine = find_routine(name, invocation.arguments.size(), owner);
             routine && !routine->owner.empty()) {
    return enter(*routine, invocation, std::span(expr.parts).subspan(1), {.self = cell, .owner = routine->owner});
  }
  if (cell < 0 || (!invocation.arguments.empty() && name != "ptr")) return unknown_call(expr, invocation);
  // The same getter gives the same thing each time.
  const int result = sketch.member(cell, name == "ptr" ? "data" : name + "()");
  if (!invocation.types.empty()) sketch.cells[result].type = {resolved(invocation.types[0].type).name, {}, 1};
  return read(result);
}

std::optional<Value> Host::library(const Expr& expr, const Invocation& invocation) {
  const std::string& name = invocation.name;
  const std::vector<Value>& values = invocation.arguments;
  const std::string made = name.starts_with("make_") ? name.substr(5) : name;
  if (const std::vector<std::string> names = builtin_members(made); !names.empty())
    return record(names, values, made == "dim3" ? "1" : "0");
  if (is_one_of(name, {"malloc", "calloc", "aligned_alloc", "_aligned_malloc", "mxMalloc"})) {
    const std::string bytes = sketch.number(invocation[name == "aligned_alloc" ? 1 : 0]);
    Value pointer = allocate({}, name == "calloc" ? product({bytes, sketch.number(invocation[1])}) : bytes);
    if (name == "malloc") sketch.blocks[pointer.index].bytes_at = values[0].at;
    return pointer;
  }
  if (is_one_of(name, {"raw_pointer_cast", "move", "ref", "BUFFER_OFFSET", "BUFFER_DATA"})) return invocation[0];
  if (is_one_of(name, {"memset", "ZeroMemory", "bzero"})) {
    if (invocation[0].is(Is::address) && sketch.cells[invocation[0].index].block < 0) {
      sketch.cells[invocation[0].index].members.clear();
      sketch.cells[invocation[0].index].zeroed = true;
      sketch.cells[invocation[0].index].uncleared = {};
    }
    return Value();
  }
  if (name == "swap" && values.size() == 2) {
    const std::array cells = {place(expr.parts[1]), place(expr.parts[2])};
    const int spare = sketch.add_cell("");
    store(spare, values[0]);
    store(cells[0], values[1]);
    store(cells[1], read(spare));
    return Value();
  }
  if (name.starts_with("glut") && name.ends_with("Func") && invocation[0].is(Is::function) &&
      is_one_of(name, {"glutDisplayFunc", "glutIdleFunc"})) {
    callbacks_.push_back(find_routine(values[0].text, 0));
    return Value();
  }
  note_context(*this, invocation);
  if (name == "glutMainLoop") {
    follow_callbacks();
    return Value();
  }
  if (is_one_of(name, {"eglMakeCurrent", "wglMakeCurrent", "glXMakeCurrent", "glfwMakeContextCurrent"}) &&
      !values.empty()) {
    const bool release = truth(values.back()) == false;
    if (release || sketch.thread != 0 || std::ranges::count(sketch.steps, "makeCurrent", &DraftStep::call) > 0)
      sketch.add_step(DraftStep{"makeCurrent", invocation.at}.set_text("release", release ? "true" : ""));
    return Value::number("1");
  }
  const std::string function = math_function(name);
  if (function.empty() || values.empty()) return std::nullopt;
  std::string text;
  for (const Value& value : values) {
    if (sketch.settled(value).is(Is::unknown) && value.index < 0) return Value();
    text += (text.empty() ? "" : ", ") + sketch.number(value);
  }
  text = fmt::format("{}({})", function, text);
  return sketch.numbers.evaluate(text) ? Value::number(text) : Value();
}

/// It may have set any variable whose address it has, and filled any memory that it is given.
Value Host::unknown_call(const Expr& expr, const Invocation& invocation) {
  if (wraps_a_call(expr)) return invocation[0];
  const bool harmless = is_harmless(invocation.name);
  std::vector<Value> on_device;
  for (std::size_t i = 0; i < invocation.arguments.size(); ++i) {
    const Value value = sketch.settled(invocation[i]);
    const bool is_zero = value.is(Is::number) && value.index >= 0 && truth(value) == false && !harmless;
    if (value.is(Is::address) || is_zero) sketch.cells[value.index].value = {.index = value.index};
    if (value.is(Is::address)) sketch.cells[value.index].handed_out = true;
    if (value.is(Is::pointer) && sketch.blocks[sketch.storage_of(value.index)].kind > Kind::host)
      on_device.push_back(value);
  }
  if (!harmless) {
    sketch.remark(Remark::What::unread, is_api_name(invocation.name)
                                            ? fmt::format("texscope has no step for `{}`", invocation.name)
                                            : fmt::format("`{}` is not in the pasted code", invocation.name));
    if (!on_device.empty()) add_unseen_work(sketch, invocation, on_device);
  }
  return {};
}

Value Host::call(const Expr& expr) {
  const std::span<const Expr> written = std::span(expr.parts).subspan(expr.what == Form::launch ? 2 : 1);
  if (expr.what == Form::make_new) {
    const TypeName type = resolved(expr.type);
    const std::string count = sketch.number(evaluate(expr.parts[0]));
    Value pointer = allocate(type, sketch.size_of(type).empty() ? "" : product({count, sketch.size_of(type)}));
    if (count == "1" && type.pointers == 0) construct(target_of(pointer), invocation_of("", written, expr.at), written);
    return pointer;
  }
  if (expr.callee() == "offsetof" && written.size() == 2) {
    const std::string text = fmt::format("offsetof({}, {})", written[0].text, written[1].text);
    return sketch.numbers.evaluate(text) ? Value::number(text) : Value();
  }
  Invocation invocation = invocation_of(expr.callee(), written, expr.at);
  invocation.types = expr.parts[0].type.arguments;
  if (expr.what == Form::launch) {
    follow_launch(*this, invocation, invocation_of("", expr.parts[1].parts, expr.at));
    return {};
  }
  if (expr.parts[0].what == Form::member) return method(expr, invocation);
  const std::string& name = invocation.name;
  const std::optional<int> cell = find_variable(name);
  if (const Value function = cell ? read(*cell) : Value(); function.is(Is::function)) {
    const bool of_numbers = !written.empty() && std::ranges::all_of(invocation.arguments, [](const Value& each) {
      return each.is(Is::number);
    });
    const Routine& routine = *find_routine(function.text, written.size());
    if (function.closure && !counters_.empty() && of_numbers && routine.result.name == "double")
      return generate(name, function, invocation);
    return enter(routine, invocation, written, function.closure ? *function.closure : Frame());
  }
  if (unit.aggregates.contains(name) || name == "thread") {
    const int made = sketch.add_cell("", {name});
    construct(made, invocation, written);
    return read(made);
  }
  if (!counters_.empty() && written.size() == 1 && invocation[0].is(Is::number) &&
      words::contains(words::lower(name), "half")) {
    // A conversion between halves and floats leaves the value, and says what the bits are.
    const auto loaded = sketch.host_reads.find(invocation[0].text);
    if (loaded != sketch.host_reads.end()) sketch.blocks[loaded->second.block].holds_halves = true;
    return {Is::number, invocation[0].text, -1, {loaded == sketch.host_reads.end() ? "half" : ""}};
  }
  if (const Routine* routine = find_routine(name, written.size(), frames_.back().owner)) {
    if (!counters_.empty() && written.size() == 4 && invocation[2].text.starts_with("cudaAddressMode") &&
        invocation[3].closure) {
      // A blend of the values around a coordinate, as a reproducer's check has: the data, sampled there.
      const Value& inner = invocation[3];
      Routine at_coordinate = *find_routine(inner.text, 1);
      for (Declarator& parameter : at_coordinate.parameters) parameter.type = {"double"};
      const Value value = enter(at_coordinate, {"", {invocation[0]}}, {}, *inner.closure);
      entered_.erase(&at_coordinate);
      if (sketch.generated.contains(value.text))
        sketch.generated[value.text].mode = words::lower(invocation[2].text.substr(15));
      return value;
    }
    const bool is_method = !routine->owner.empty();
    return enter(*routine, invocation, written,
                 {.self = is_method ? frames_.back().self : -1, .owner = routine->owner});
  }
  if (const std::optional<Value> format = channel_descriptor(*this, invocation)) return *format;
  if (is_api_name(name)) {
    invocation.name = usual_call_name(name);
    if (follow_texture_call(*this, invocation) || follow_cuda_call(*this, invocation) ||
        follow_gl_call(*this, invocation))
      return name.starts_with("glIs") ? Value::number(sketch.settled(invocation[0]).is(Is::pointer) ? "1" : "0")
             : name.starts_with("gl") && name != "glGetError" ? Value()
                                                              : Value::number("0");
    unknown_call(expr, invocation);
    return name.starts_with("gl") ? Value() : Value::number("0");
  }
  const std::optional<Value> result = library(expr, invocation);
  if (result) return *result;
  // Such as width(): the same each time.
  if (written.empty() && role_of(name) != Role::none) return read(variable(name + "()"));
  return cell || expr.parts[0].what != Form::name ? Value() : unknown_call(expr, invocation);
}

}  // namespace texscope::paste
