// The flow of host code: declarations, branches and loops.
#include <boost/scope/defer.hpp>

#include <algorithm>

#include "core/explain/words.hpp"
#include "core/layout/tokens.hpp"
#include "core/paste/host.hpp"

namespace texscope::paste {
namespace {

using layout::is_one_of;
using Does = Stmt::What;
using Form = Expr::What;

/// How many passes stand for a loop that runs until the window closes. Does is kept between frames shows in the second.
constexpr int some_passes = 2;
constexpr int most_unrolled = 16;

/// Whether it ends the function or the program, as the handling of an error does.
bool gives_up(const Stmt& stmt) {
  if (stmt.what == Does::block) return std::ranges::any_of(stmt.children, gives_up);
  bool exits = stmt.what == Does::leave || stmt.what == Does::stop;
  for_each_expr(stmt.value, [&](const Expr& expr) {
    exits |= stmt.what == Does::expression && expr.what == Form::call &&
             is_one_of(expr.callee(), {"exit", "abort", "throw"});
  });
  return exits;
}

/// `i < bound` or `i <= bound`, in a loop that adds 1 to i.
bool counts_up(const Stmt& loop) {
  const Expr& test = loop.value;
  const Expr& step = loop.children[1].value;
  const bool adds_one = step.text == "++" || (step.is(Form::assign, "+") && step.parts[1].is(Form::number, "1"));
  return test.what == Form::binary && is_one_of(test.text, {"<", "<=", "!="}) && test.parts[0].what == Form::name &&
         adds_one && !step.parts.empty() && step.parts[0].is(Form::name, test.parts[0].text);
}

}  // namespace

bool Host::makes_calls(const Routine& routine) {
  if (const auto [known, is_new] = calling_.emplace(&routine, false); !is_new) return known->second;
  const DepthGuard level = descend();
  return calling_[&routine] = makes_calls(routine.body);
}

bool Host::makes_calls(const Stmt& stmt) {
  bool found = false;
  std::int64_t visited = 0;
  for_each_expr(stmt, [&](const Expr& expr) {
    ++visited;
    if (found || (expr.what != Form::call && expr.what != Form::launch && expr.what != Form::lambda)) return;
    const Routine* routine = find_routine(expr.what == Form::lambda ? expr.text : expr.callee(), expr.parts.size() - 1);
    found = routine != nullptr && expr.what != Form::launch ? makes_calls(*routine) : is_work(expr);
  });
  spend(visited / 8);
  return found;
}

int Host::declare(const Declarator& declared, bool initialize) {
  const DepthGuard level = descend();
  const TypeName type = resolved(declared.type);
  const Expr& initial = declared.initial;
  const bool has_value = initialize && initial.what != Form::missing;
  if (type.reference && has_value) return place(initial);
  const int cell = sketch.add_cell(declared.name, type.name == "auto" ? TypeName() : type);
  sketch.cells[cell].written_at = work_;
  if (!declared.bounds.empty()) {
    std::vector<std::string> bounds;
    for (const Expr& bound : declared.bounds) {
      const bool counted = bound.what == Form::missing && initial.what == Form::braces;
      if (counted || bound.what != Form::missing)
        bounds.push_back(counted ? fmt::to_string(initial.parts.size()) : sketch.number(evaluate(bound)));
    }
    const std::string size = sketch.size_of(type);
    const Value pointer = allocate(type, size.empty() || bounds.empty() ? "" : product({product(bounds), size}));
    sketch.cells[cell].type.pointers = 0;
    store(cell, pointer);
    Block& block = sketch.blocks[pointer.index];
    block.bounds = bounds;
    block.kind = declared.on_device ? Kind::memory : Kind::host;
    block.given = declared.on_device;
    for_each_expr(initial, [&](const Expr& each) {
      const bool negative = each.is(Form::unary, "-");
      if (negative || (each.what == Form::number && (block.values.empty() || block.values.back() != "-")))
        block.values.emplace_back();
      if (negative || each.what == Form::number) block.values.back() += each.text;
    });
    for (std::size_t i = 0; has_value && bounds.size() == 1 && i < std::min<std::size_t>(initial.parts.size(), 64); ++i)
      store(target_of(pointer, fmt::to_string(i)), evaluate(initial.parts[i]));
  } else if (has_value && initial.what == Form::braces) {
    construct(cell, invocation_of("", initial.parts, initial.at), initial.parts);
  } else if (has_value) {
    const Value value = evaluate(initial);
    // A size that starts as 0 outside any function is set somewhere that the code doesn't show.
    const Role role = role_of(declared.name);
    const bool is_placeholder = (frames_.back().scopes.empty() || declared.is_static) &&
                                initial.is(Form::number, "0") && type.pointers == 0 && role != Role::none &&
                                role <= Role::pitch;
    if ((type.name == "dim3" && !sketch.settled(value).is(Value::What::record)) || type.name == "device_vector") {
      construct(cell, {"", {value}}, {});
    } else if (!is_placeholder) {
      store(cell, value);
    }
  } else if (type.pointers == 0 && (type.name == "dim3" || unit.aggregates.contains(type.name) ||
                                    !type.arguments.empty() || find_routine(type.name, 0))) {
    construct(cell, {}, {});
  }
  if (type.pointers == 0 &&
      (type.name.ends_with("Desc") || type.name.ends_with("Parms") || type.name.starts_with("CUDA_"))) {
    sketch.cells[cell].zeroed = true;
    if (!has_value && !declared.is_static && declared.bounds.empty() && !frames_.back().scopes.empty())
      sketch.cells[cell].uncleared = declared.at;
  }
  return cell;
}

Host::Flow Host::sequence(std::span<const Stmt> statements) {
  for (const Stmt& stmt : statements) {
    if (const Flow flow = execute(stmt); flow != Flow::next) return flow;
  }
  return Flow::next;
}

Host::Flow Host::execute(const Stmt& stmt) {
  if (stmt.at.line > 0) sketch.line = stmt.at.line;
  try {
    const DepthGuard level = descend();
    return perform(stmt);
  } catch (const Unfollowed& failure) {
    // Does goes wrong in the host's own arithmetic shows where its result is used.
    if (depth_ < max_expression_depth && counters_.empty() && makes_calls(stmt))
      sketch.remark(Remark::What::unread, failure.why);
    return Flow::next;
  }
}

Host::Flow Host::perform(const Stmt& stmt) {
  const bool has_scope = stmt.what == Does::block || stmt.what == Does::loop || stmt.what == Does::each;
  if (has_scope) frames_.back().scopes.emplace_back();
  const boost::scope::defer_guard leave([&] {
    if (has_scope) frames_.back().scopes.pop_back();
  });
  switch (stmt.what) {
    case Does::block: return sequence(stmt.children);
    case Does::expression: evaluate(stmt.value); return Flow::next;
    case Does::declaration:
      for (const Declarator& declared : stmt.declared) {
        // Fragments repeat declarations, and put them after the code that uses them.
        const bool outside = frames_.back().scopes.empty();
        const std::string key = outside ? declared.name : fmt::format("{} {}", declared.name, declared.at.line);
        const bool exists = (outside || declared.is_static) && sketch.globals.contains(key) &&
                            (!outside || declared.initial.what == Form::missing);
        const int cell = exists ? sketch.globals[key] : declare(declared);
        if (outside || declared.is_static) sketch.globals[key] = cell;
        if (declared.type.name == "texture") sketch.globals[declared.name] = cell;
        if (!outside) frames_.back().scopes.back()[declared.name] = cell;
      }
      return Flow::next;
    case Does::branch: return branch(stmt);
    case Does::choice: return choice(stmt);
    case Does::loop: return loop(stmt);
    case Does::each: {
      const Value range = evaluate(stmt.value);
      const bool is_modes = stmt.value.text == "addressMode";
      for (int i = 0; i < (is_modes ? 3 : makes_calls(stmt) ? 1 : 0) && !stmt.declared.empty(); ++i) {
        frames_.back().scopes.back()[stmt.declared[0].name] = target_of(range, fmt::to_string(i));
        execute(stmt.children[0]);
      }
      return Flow::next;
    }
    case Does::leave: frames_.back().result = evaluate(stmt.value); return Flow::leave;
    case Does::stop: return Flow::stop;
    case Does::skip: return Flow::skip;
    default: return Flow::next;
  }
}

Host::Flow Host::branch(const Stmt& stmt) {
  const Value condition = evaluate(stmt.value);
  if (const std::optional<bool> holds = truth(condition)) return execute(stmt.children[*holds ? 0 : 1]);
  const std::array calls = {makes_calls(stmt.children[0]), makes_calls(stmt.children[1])};
  if (!counters_.empty()) {
    // Either side may run, so what they store has no one formula.
    const std::size_t fills = sketch.fills.size();
    const Flow flow = execute(stmt.children[0]);
    execute(stmt.children[1]);
    for (std::size_t i = fills; i < sketch.fills.size(); ++i) sketch.fills[i].value.clear();
    if (flow != Flow::leave) return Flow::next;
    frames_.back().result = {};
    return flow;
  }
  if (sketch.repeating && calls[0] && !calls[1] && condition.is(Value::What::number) &&
      words::contains(condition.text, "frame") && sketch.condition.empty()) {
    sketch.condition = condition.text;
    execute(stmt.children[0]);
    sketch.condition.clear();
    return Flow::next;
  }
  bool only_clears_up = true;
  for_each_expr(stmt.children[0],
                [&](const Expr& expr) { only_clears_up &= !is_work(expr) || clears_up(expr.callee()); });
  const bool bails = gives_up(stmt.children[0]) && (!calls[0] || only_clears_up);
  const bool is_unset = condition.is(Value::What::unknown) && condition.index >= 0 && only_clears_up;
  bool first = !bails && !is_unset && (calls[0] || !calls[1]);
  if (!bails && !calls[0] && !calls[1] && condition.is(Value::What::number))
    first = sketch.numbers.whole(condition.text) != 0;
  // An option that may change a setting leaves it at its default.
  if (!calls[0] && !calls[1] && !condition.is(Value::What::number) && stmt.children[1].at.line == 0) first = false;
  if (calls[0] && calls[1] && first) sketch.remark(Remark::What::assumed, stmt.at.line, "the condition holds");
  return execute(stmt.children[first ? 0 : 1]);
}

Host::Flow Host::choice(const Stmt& stmt) {
  const Value value = evaluate(stmt.value);
  const auto is_label = [](const Stmt& each) { return each.what == Does::label; };
  auto start = std::ranges::find_if(stmt.children, [&](const Stmt& each) {
    return is_label(each) &&
           (each.value.what == Form::missing || truth(arithmetic("==", value, evaluate(each.value))) != false);
  });
  if (!truth(value) && makes_calls(stmt)) sketch.remark(Remark::What::assumed, stmt.at.line, "the first case is taken");
  const Flow flow = sequence({start, stmt.children.end()});
  return flow == Flow::stop ? Flow::next : flow;
}

/// A loop that compares a result with something says what the result should be.
void Host::note_comparison(std::string_view mark, const std::string& left, const std::string& right) {
  const auto result_in = [&](const std::string& text) {
    for (const std::string_view name : words::identifiers(text)) {
      const auto found = sketch.host_reads.find(std::string(name));
      if (found != sketch.host_reads.end() && sketch.blocks[found->second.block].written) return found->first;
    }
    return std::string();
  };
  if (counters_.empty() || result_in(left).empty() == result_in(right).empty()) return;
  const bool on_left = !result_in(left).empty();
  const std::string& got = on_left ? left : right;
  const std::string& other = on_left ? right : left;
  if (is_one_of(mark, {"<", "<=", ">", ">="}) && words::contains(got, "abs") && !sketch.comparisons.empty()) {
    sketch.comparisons.back().tolerance = other;
  } else if (is_one_of(mark, {"==", "!=", "-"}) && !words::contains(got, "abs")) {
    HostValue comparison = sketch.host_reads.at(result_in(got));
    comparison.value = other;
    comparison.line = sketch.line;
    comparison.tolerance = mark == "-" ? "" : "0";
    if (precedence_of(got) > 10 || precedence_of(got) == 0) sketch.comparisons.push_back(std::move(comparison));
  }
}

/// One pass stands for all. Does it stores in host memory, and compares there, tells the data's shape and the intent.
void Host::data_loop(const Stmt& stmt, int counter, const std::string& bound) {
  const std::int64_t start = work_;
  const std::string name = sketch.numbers.fresh_name("_counter");
  sketch.numbers.define({name, "0", 0, true, false});
  if (counter >= 0) sketch.cells[counter].value = Value::number(name);
  counters_.push_back({name, bound});
  const Value result = frames_.back().result;
  execute(stmt.children[2]);
  execute(stmt.children[1]);
  frames_.back().result = result;
  counters_.pop_back();
  spend(std::ssize(sketch.cells) / 64);
  for (int cell = 0; cell < std::ssize(sketch.cells); ++cell) {
    Cell& each = sketch.cells[cell];
    if (each.written_at > start && each.value.is(Value::What::number)) each.value = {.index = cell};
  }
}

Host::Flow Host::unroll(const Stmt& stmt, int most_passes) {
  for (int pass = 0, guessed = 0; pass < most_passes; ++pass) {
    const bool untested =
        (pass == 0 && stmt.tests_last) || (stmt.value.what == Form::missing && stmt.value.text.empty());
    const std::optional<bool> holds = untested ? std::optional(true) : truth(evaluate(stmt.value));
    if (holds == false || (!holds && ++guessed > some_passes)) break;
    const Flow flow = execute(stmt.children[2]);
    if (flow == Flow::leave) return flow;
    if (flow == Flow::stop) break;
    execute(stmt.children[1]);
  }
  return Flow::next;
}

/// Makes a `repeat` block, unless one pass leaves the variables so that the next would make other calls.
bool Host::repeat(const Stmt& body, int counter, const std::string& count, Spot at) {
  if (sketch.repeating) return false;
  spend(std::ssize(sketch.cells) / 4 + std::ssize(sketch.steps) * 4);
  const Sketch before = sketch;
  const std::int64_t start = work_;
  const std::size_t first_read = reads_.size();
  sketch.add_step(DraftStep{"repeat", at}.set_text("count", count));
  sketch.numbers.define({"frame", "0", 0, true, false});
  if (counter >= 0) sketch.cells[counter].value = Value::number("frame");
  sketch.repeating = true;
  const Flow flow = execute(body);
  sketch.repeating = false;
  const bool steady =
      std::all_of(reads_.begin() + static_cast<std::ptrdiff_t>(first_read), reads_.end(), [&](const auto& read) {
        const auto [cell, written_at] = read;
        if (written_at >= start || cell == counter || cell >= std::ssize(before.cells)) return true;
        const Value& old = before.cells[cell].value;
        const Value& now = sketch.cells[cell].value;
        if (sketch.cells[cell].written_at < start || old.is(Value::What::unknown)) return true;
        if (old.what != now.what) return false;
        if (old.is(Value::What::pointer))
          return old.text == now.text && before.blocks[old.index].name == sketch.blocks[now.index].name;
        // A clock that runs on changes the picture, but not the calls.
        const std::optional<Number> number = sketch.numbers.evaluate(old.text);
        return old.text == now.text || (number && is_float(number->type.texel.scalar));
      });
  const bool indexes_handles =
      std::any_of(sketch.cells.begin() + std::ssize(before.cells), sketch.cells.end(), [](const Cell& cell) {
        return cell.block >= 0 && words::contains(cell.offset, "frame") &&
               (!cell.members.empty() || !cell.value.is(Value::What::unknown));
      });
  if (steady && !indexes_handles && flow != Flow::leave && flow != Flow::stop) {
    sketch.add_step({"end", at});
    if (counter >= 0) sketch.cells[counter].value = Value::number(count);
    return true;
  }
  sketch = before;
  reads_.resize(first_read);
  return false;
}

Host::Flow Host::loop(const Stmt& stmt) {
  execute(stmt.children[0]);
  if (stmt.tests_last && is_one_of(stmt.value.text, {"0", "false"})) return unroll(stmt, 1);
  int counter = counts_up(stmt) ? variable(stmt.value.parts[0].text) : -1;
  if (counter >= 0 && truth(read(counter)) != false) counter = -1;
  const Value limit = counter < 0 ? Value() : sketch.settled(evaluate(stmt.value.parts[1]));
  const bool bounded = limit.is(Value::What::number) || (limit.is(Value::What::unknown) && limit.index >= 0);
  const bool calls = makes_calls(stmt.children[2]);
  std::string bound = bounded ? sketch.number(limit) : "";
  if (bounded && stmt.value.text == "<=") bound = combined(bound, "+", "1");
  const std::optional<double> passes = sketch.numbers.certain(bound);
  if (!calls) {
    bool sets_modes = false;
    for_each_expr(stmt, [&](const Expr& expr) { sets_modes |= expr.text == "addressMode"; });
    // The channels within a loop over texels are followed one by one.
    const bool is_innermost = stmt.children[2].what != Does::loop &&
                              std::ranges::count(stmt.children[2].children, Does::loop, &Stmt::what) == 0;
    const bool over_channels = !counters_.empty() && is_innermost && passes && *passes <= most_unrolled &&
                               stmt.value.parts[1].what == Form::number &&
                               !is_one_of(stmt.value.parts[0].text, {"x", "i", "j"});
    if (sets_modes || over_channels) {
      const Value result = frames_.back().result;
      unroll(stmt, most_unrolled);
      frames_.back().result = result;
    } else {
      data_loop(stmt, counter, bound);
    }
    return Flow::next;
  }
  bool counter_matters = false;
  for_each_expr(stmt.children[2], [&](const Expr& expr) {
    counter_matters |= counter >= 0 && expr.is(Form::name, stmt.value.parts[0].text);
  });
  constexpr int most_repeated = 512;
  const bool whole =
      bounded && (counter_matters ? sketch.numbers.whole(bound) <= most_repeated : passes && *passes <= most_unrolled);
  const bool is_simple = counter >= 0 || stmt.children[1].value.what == Form::missing;
  if (is_simple && passes != 1 && passes != 0 && truth(evaluate(stmt.value)) != false &&
      repeat(stmt.children[2], counter, whole ? bound : fmt::to_string(some_passes), stmt.at)) {
    if (!whole)
      sketch.remark(Remark::What::assumed, stmt.at.line, fmt::format("{} passes stand for the loop", some_passes));
    return Flow::next;
  }
  const bool few = passes && *passes <= most_unrolled;
  if (!few) sketch.remark(Remark::What::assumed, stmt.at.line, "a few passes stand for the loop");
  return unroll(stmt, few ? most_unrolled : 2 * some_passes);
}

}  // namespace texscope::paste
