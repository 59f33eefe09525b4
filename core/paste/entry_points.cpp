// Where following starts. A fragment has no `main`, so the order of the functions that nothing calls is worked out.
#include <algorithm>
#include <utility>

#include "core/explain/words.hpp"
#include "core/paste/host.hpp"

namespace texscope::paste {
namespace {

using Does = Stmt::What;
using Form = Expr::What;

/// Does a function that nothing calls makes and needs, from which its turn is guessed.
struct Root {
  const Routine* routine = nullptr;
  std::set<std::string> makes;
  std::set<std::string> uses;
  int phase = 0;  ///< 0 sets up, 1 works, and 2 clears up.
};

void survey(const Unit& unit, const Routine& routine, Root& root, std::set<const Routine*>& seen) {
  if (!seen.insert(&routine).second || seen.size() > max_expression_depth) return;
  for_each_expr(routine.body, [&](const Expr& expr) {
    if (expr.what == Form::name || expr.what == Form::member) root.uses.insert(expr.text);
    if (expr.what == Form::launch) root.phase = std::min(root.phase, 1);
    if (expr.what != Form::call) return;
    const std::string& name = expr.callee();
    if (const auto inner = std::ranges::find(unit.routines, name, &Routine::name); inner != unit.routines.end())
      survey(unit, *inner, root, seen);
    if (!is_work(expr) || clears_up(name) || words::contains(name, "Synchronize") || name.starts_with("glBind")) return;
    const bool sets_up =
        std::ranges::any_of(std::array{"Alloc", "Malloc", "glGen", "Register", "BindTexture", "Object"},
                            [&](const char* part) { return words::contains(name, part); });
    root.phase =
        std::min(root.phase, sets_up && !words::contains(name, "Map") && !words::contains(name, "Unmap") ? 0 : 1);
    for_each_expr(expr, [&](const Expr& part) {
      if (part.is(Form::unary, "&") && sets_up) root.makes.insert(part.parts[0].text);
    });
  });
}

}  // namespace

bool clears_up(std::string_view name) {
  return std::ranges::any_of(std::array{"Free", "Destroy", "Delete", "Unregister", "Unbind", "Reset", "ThreadExit"},
                             [&](const char* part) { return words::contains(name, part); });
}

bool is_work(const Expr& expr) {
  if (expr.what != Form::call) return expr.what == Form::launch;
  return is_api_name(expr.callee()) && !words::contains(expr.callee(), "Error");
}

void Host::follow_root(const Routine& routine) {
  sketch.line = routine.body.at.line;
  Frame frame{.owner = routine.owner};
  try {
    if (unit.aggregates.contains(routine.owner)) {
      const std::string name = "the " + routine.owner;
      if (!sketch.globals.contains(name))
        construct(sketch.globals[name] = sketch.add_cell("", {routine.owner}), {}, {});
      frame.self = sketch.globals[name];
      if (entered_.contains(&routine)) return;
    }
    // Its parameters are what other fragments call by those names, where they have made that.
    Invocation invocation;
    for (const Declarator& parameter : routine.parameters) {
      const bool is_global = sketch.globals.contains(parameter.name);
      if (!is_global) sketch.globals[parameter.name] = sketch.add_cell(parameter.name);
      invocation.arguments.push_back(parameter.initial.what != Form::missing ? evaluate(parameter.initial)
                                                                             : read(sketch.globals[parameter.name]));
    }
    enter(routine, invocation, {}, frame);
  } catch (const Unfollowed& failure) {
    sketch.remark(Remark::What::unread, failure.why);
  }
}

void Host::follow_callbacks() {
  Stmt frame;
  for (const Routine* routine : std::exchange(callbacks_, {}))
    frame.children.push_back({Does::expression, routine->body.at, {Form::call, "", {{Form::name, routine->name}}}});
  if (!frame.children.empty()) execute({Does::loop, frame.children[0].at, {}, {}, {Stmt(), Stmt(), frame}});
}

void Host::follow_program() {
  // Fragments come in any order, so what is only declared goes first, and the other loose statements take their turn.
  Routine loose{.name = "loose statements"};
  for (const Stmt& stmt : unit.statements) {
    const bool is_constant = stmt.what == Does::declaration && !makes_calls(stmt) &&
                             std::ranges::all_of(stmt.declared, [&](const Declarator& each) {
                               const bool is_literal =
                                   each.initial.what == Form::number || each.initial.what == Form::missing;
                               return loose.body.children.empty() ||
                                      (is_literal && each.bounds.empty() && !sketch.globals.contains(each.name));
                             });
    if (is_constant) {
      execute(stmt);
    } else {
      loose.body.children.push_back(stmt);
    }
  }
  std::set<std::string> called;
  const auto note_calls = [&](const Routine& routine) {
    for_each_expr(routine.body, [&](const Expr& expr) {
      if (expr.what == Form::call && expr.callee() != routine.name) called.insert(expr.callee());
    });
  };
  note_calls(loose);
  std::ranges::for_each(unit.routines, note_calls);

  std::vector<Root> roots;
  const auto add_root = [&](const Routine& routine) {
    std::set<const Routine*> seen;
    survey(unit, routine, roots.emplace_back(Root{.routine = &routine, .phase = 2}), seen);
    spend(std::ssize(roots.back().uses) + std::ssize(seen) * std::ssize(unit.routines) / 16);
  };
  add_root(loose);
  if (!makes_calls(loose.body)) roots[0].phase = -1;
  for (const Routine& routine : unit.routines) {
    if (!routine.is_kernel && !routine.on_device && !routine.name.starts_with('[') && !called.contains(routine.name) &&
        makes_calls(routine))
      add_root(routine);
    if (roots.back().routine == &routine && routine.name.ends_with("main")) roots.back().phase = 0;
  }
  std::ranges::stable_sort(
      roots, {}, [](const Root& root) { return std::pair(root.phase, !root.routine->name.ends_with("main")); });
  bool is_whole = false;
  while (!roots.empty()) {
    spend(std::ssize(roots) * std::ssize(roots) / 8);
    auto next = std::ranges::find_if(roots, [&](const Root& root) {
      return root.phase < 0 ||
             std::ranges::none_of(
                 roots,
                 [&](const Root& other) {
                   return other.phase <= root.phase && std::ranges::any_of(other.makes, [&](const std::string& name) {
                            return root.uses.contains(name) && !root.makes.contains(name);
                          });
                 });
    });
    if (next == roots.end()) next = roots.begin();
    const Routine& routine = *next->routine;
    roots.erase(next);
    const std::size_t steps = sketch.steps.size();
    if (&routine == &loose) {
      for (const Stmt& stmt : loose.body.children) execute(stmt);
    } else if (is_whole && !entered_.contains(&routine)) {
      sketch.remark(Remark::What::passed, routine.body.at.line, fmt::format("{} (never called)", routine.name));
    } else if (!entered_.contains(&routine)) {
      if (!routine.name.ends_with("main") && steps > 0)
        sketch.remark(Remark::What::assumed, routine.body.at.line,
                      fmt::format("`{}` is called once, after the calls that set it up", routine.name));
      if (routine.name == "main") main_start = steps;
      follow_root(routine);
    }
    follow_callbacks();
    main_start.reset();
    is_whole |= routine.name.ends_with("main") && !launched.empty();
  }
  // A kernel that nothing launches is given what its parameters are named after.
  for (const Routine& kernel : unit.routines) {
    if (!kernel.is_kernel || launched.contains(kernel.name)) continue;
    sketch.line = kernel.body.at.line;
    if (is_whole) sketch.remark(Remark::What::passed, fmt::format("{} (never launched)", kernel.name));
    try {
      if (!is_whole) follow_launch(*this, {.name = kernel.name, .at = {sketch.line}}, {});
    } catch (const Unfollowed& failure) {
      sketch.remark(Remark::What::unread, failure.why);
    }
  }
}

}  // namespace texscope::paste
