// Mistakes that show only in the source: a stray `&`, a descriptor that is never zeroed, and calls that are missing.
#include <algorithm>

#include "core/base/text.hpp"
#include "core/explain/words.hpp"
#include "core/layout/tokens.hpp"
#include "core/paste/calls.hpp"

namespace texscope::paste {
namespace {

/// Whether host code, even such as is not followed, gives the handle to a call that could make it.
bool is_passed_on(const Unit& unit, const std::string& name) {
  bool found = false;
  const auto visit = [&](const Expr& call) {
    if (call.what != Expr::What::call || clears_up(call.callee())) return;
    for (const Expr& argument : call.parts) {
      const Expr& named = argument.is(Expr::What::unary, "&") ? argument.parts[0] : argument;
      found |= named.text == name || named.text == '"' + name + '"';
    }
  };
  for (const Routine& routine : unit.routines) {
    if (!routine.is_kernel && !routine.on_device) for_each_expr(routine.body, visit);
  }
  for (const Stmt& stmt : unit.statements) for_each_expr(stmt, visit);
  return found;
}

}  // namespace

Value without_stray_address(Sketch& sketch, const Value& given) {
  const Value value = sketch.settled(given);
  if (!value.is(Value::What::address)) return given;
  const Cell& cell = sketch.cells[value.index];
  Value held = sketch.settled(cell.value);
  if (!held.is(Value::What::pointer) || cell.type.pointers == 0 || cell.block >= 0) return given;
  sketch.flaws.push_back(
      {"host-pointer", sketch.line,
       fmt::format("`&{0}` is the address of the variable `{0}`, in host memory, and not what `{0}` points to.",
                   cell.name),
       fmt::format("Pass `{}` itself.", cell.name), value.at, cell.name});
  held.at = value.at;
  return held;
}

void note_unmade(Host& host, int cell) {
  Sketch& sketch = host.sketch;
  const Cell& handle = sketch.cells[cell];
  // Another file can set a global object, but can't bind this file's reference.
  const bool is_reference = layout::is_one_of(handle.type.name, {"texture", "surface"});
  const bool is_local = handle.type.name.ends_with("Object_t") && is_identifier(handle.name) &&
                        std::ranges::none_of(sketch.globals, [&](const auto& each) { return each.second == cell; });
  if (!host.main_start || handle.handed_out || (!is_reference && !is_local) || is_passed_on(host.unit, handle.name))
    return;
  const char* const call = is_reference                                   ? "Bind"
                           : words::contains(handle.type.name, "Surface") ? "Call cudaCreateSurfaceObject for"
                                                                          : "Call cudaCreateTextureObject for";
  sketch.flaws.push_back({.cause = "never-written",
                          .line = sketch.line,
                          .message = fmt::format("The kernel uses `{}`, but nothing has {} it, so it has no storage.",
                                                 handle.name, is_reference ? "bound" : "created"),
                          .advice = fmt::format("{} `{}` before the launch.", call, handle.name),
                          .of_absence = true});
}

void note_context(Host& host, const Invocation& call) {
  const bool is_first =
      layout::is_one_of(call.name, {"glutCreateWindow", "glfwMakeContextCurrent", "SDL_GL_CreateContext"});
  if (!is_first && !call.name.ends_with("MakeCurrent")) return;
  if (std::exchange(host.has_context, true) || !is_first || !host.main_start) return;
  const std::span<const DraftStep> steps = std::span(host.sketch.steps).subspan(*host.main_start);
  const auto early = std::ranges::find_if(steps, [](const DraftStep& step) {
    return step.at.line > 0 && (step.call.starts_with("gl") || words::contains(step.call, "GLRegister"));
  });
  if (early == steps.end()) return;
  host.sketch.flaws.push_back(
      {.cause = "gl-context",
       .line = early->at.line,
       .message =
           fmt::format("{} is called before {} on line {} gives the thread a GL context. Without one, GL calls do "
                       "nothing or crash, and CUDA can't register their objects.",
                       early->call, call.name, call.at.line),
       .advice = fmt::format("Call {} before any GL call.", call.name),
       .of_absence = true});
}

void Descriptor::note_uncleared(std::initializer_list<std::string_view> needed) const {
  Sketch& sketch = host_.sketch;
  if (cell_ < 0 || sketch.cells[cell_].uncleared.line == 0 || sketch.cells[cell_].handed_out) return;
  const Cell& cell = sketch.cells[cell_];
  const Spot at = cell.uncleared;
  sketch.remark(Remark::What::assumed, at.line,
                fmt::format("`{}` is never zeroed, but the fields that aren't set happen to be 0", cell.name));
  std::vector<std::string> unset;
  for (const std::string_view field : needed) {
    if (!has(field)) unset.push_back(fmt::format("`{}`", field));
  }
  if (unset.empty()) return;
  sketch.flaws.push_back(
      {.cause = "refused-call",
       .line = at.line,
       .message =
           fmt::format("`{}` is never zeroed, so whatever was on the stack stays in {}. CUDA may refuse the call on "
                       "line {}, or do something else than was meant.",
                       cell.name, listed(unset), sketch.line),
       .advice = fmt::format("Zero `{}` first.", cell.name),
       .at = {at.line, at.begin < 0 ? -1 : at.end, at.end},
       .replacement = " = {}",
       .certain = false,
       .of_absence = true});
}

}  // namespace texscope::paste
