// Rewrites a kernel's statements in the terms of a fetch step, and finds the bounds that its threads keep to.
#include <algorithm>
#include <utility>

#include "core/explain/words.hpp"
#include "core/expr/functions.hpp"
#include "core/layout/tokens.hpp"
#include "core/paste/kernel_writer.hpp"

namespace texscope::paste {
namespace {

using layout::is_one_of;
using Does = Stmt::What;
using Form = Expr::What;

bool is_empty(const Stmt& stmt) {
  return stmt.what == Does::block ? std::ranges::all_of(stmt.children, is_empty)
                                  : stmt.what == Does::expression && stmt.value.what == Form::missing;
}

/// Whether its last statement is that jump.
bool ends_with(const Stmt& stmt, Does jump) {
  if (stmt.what == Does::branch) return ends_with(stmt.children[0], jump) && ends_with(stmt.children[1], jump);
  return stmt.what == jump ||
         (stmt.what == Does::block && !stmt.children.empty() && ends_with(stmt.children.back(), jump));
}

bool only_returns(const Stmt& stmt) {
  return stmt.what == Does::leave ||
         (stmt.what == Does::block && stmt.children.size() == 1 && only_returns(stmt.children[0]));
}

std::span<const Stmt> contents(const Stmt& stmt) {
  return stmt.what == Does::block ? std::span<const Stmt>(stmt.children) : std::span(&stmt, 1);
}

/// The variable that the expression changes, or whose member it does; otherwise empty.
std::string changed_name(const Expr& expr) {
  const bool changes = expr.what == Form::assign || expr.what == Form::postfix ||
                       (expr.what == Form::unary && is_one_of(expr.text, {"++", "--", "&"}));
  const Expr* target = changes ? expr.parts.data() : &expr;
  while (target->what == Form::member) target = target->parts.data();
  return changes && target->what == Form::name ? target->text : "";
}

bool mentions(const Stmt& stmt, std::initializer_list<std::string_view> names) {
  bool found = false;
  for_each_expr(stmt, [&](const Expr& expr) { found |= expr.what == Form::name && is_one_of(expr.text, names); });
  return found;
}

/// Which of the statements gives a variable that is declared without a value its first one; 0 if none plainly does.
std::size_t sole_assignment(std::span<const Stmt> all, const Declarator& declared) {
  if (declared.initial.what != Form::missing || !declared.bounds.empty() || declared.on_device) return 0;
  const auto first =
      std::find_if(all.begin() + 1, all.end(), [&](const Stmt& stmt) { return mentions(stmt, {declared.name}); });
  if (first == all.end()) return 0;
  const Stmt& start = first->what == Does::loop ? first->children[0] : *first;
  const bool assigns = start.what == Does::expression && start.value.is(Form::assign, "") &&
                       start.value.parts[0].is(Form::name, declared.name);
  const bool stays_in_loop = first->what != Does::loop || std::none_of(first + 1, all.end(), [&](const Stmt& stmt) {
                               return mentions(stmt, {declared.name});
                             });
  return assigns && stays_in_loop ? first - all.begin() : 0;
}

/// `int i; ...; i = value;` as `...; int i = value;`, for the variables of the first statement.
std::vector<Stmt> with_late_declarations(std::span<const Stmt> all) {
  std::vector<Stmt> changed(all.begin(), all.end());
  changed[0].declared.clear();
  for (Declarator declared : all[0].declared) {
    const std::size_t index = sole_assignment(all, declared);
    Stmt& stmt = changed[index].what == Does::loop ? changed[index].children[0] : changed[index];
    if (index > 0) {
      declared.initial = stmt.value.parts[1];
      declared.at = stmt.value.at;
      stmt = {Does::declaration, stmt.at};
    }
    stmt.declared.push_back(std::move(declared));
  }
  return changed;
}

std::string zero_of(TexelType type) {
  if (type.channels == 1) return "0";
  return fmt::format("make_{}({})", name_of(type), std::string_view("0, 0, 0, 0").substr(0, 3 * type.channels - 2));
}

}  // namespace

void KernelWriter::emit(const std::string& line, Spot at) {
  constexpr std::size_t longest = 400'000;
  body_ += indent_ + marked(line, at) + "\n";
  if (body_.size() > longest) throw Unfollowed{"it is too long"};
}

bool KernelWriter::is_assigned(const std::string& name, Spot declared_at) const {
  int changes = 0;
  std::int64_t visited = 0;
  for_each_expr(active_.back().routine->body, [&](const Expr& expr) {
    // An assignment that has become the declaration doesn't count.
    changes += changed_name(expr) == name && !(expr.at.begin == declared_at.begin && expr.at.begin >= 0) ? 1 : 0;
    ++visited;
  });
  host_.spend(visited / 32);
  return changes > 0;
}

KernelWriter::Piece KernelWriter::declare_local(const std::string& name, TypeName type, const std::string& initial,
                                                Spot at) {
  Piece made{.type = std::move(type)};
  if (const auto aggregate = host_.unit.aggregates.find(made.type.name);
      aggregate != host_.unit.aggregates.end() && made.type.pointers == 0) {
    const DepthGuard level = descend();
    for (const Declarator& field : aggregate->second.fields) {
      if (!field.bounds.empty() || !parse_texel_type(field.type.name))
        throw Unfollowed{fmt::format("it has a local `{}`", made.type.name)};
      made.members[field.name] = declare_local(name + "_" + field.name, field.type, "", {}).text;
    }
    return made;
  }
  made.text = name.starts_with("__") || name.starts_with("cuda") ? "my_" + name : name;
  while (!name_objection(made.text).empty() || named_constant(made.text) || KernelScope(sketch_).find(made.text) ||
         !locals_.insert(made.text).second) {
    if (!is_identifier(made.text)) throw Unfollowed{"a variable in it has no name"};
    host_.spend(1);
    made.text += "_";
  }
  if (made.text != name) spellings[made.text] = name;
  const std::string declared = made.type.name == "auto" || made.type.name.empty() ? "auto" : spelled(made.type);
  if (initial.empty() && (made.type.pointers > 0 || declared == "auto"))
    throw Unfollowed{fmt::format("`{}` starts without a value", name)};
  emit(
      fmt::format("{} {} = {};", declared, made.text, initial.empty() ? zero_of(*parse_texel_type(declared)) : initial),
      at);
  return made;
}

void KernelWriter::declare(const Declarator& declared) {
  if (declared.on_device) throw Unfollowed{"it uses shared memory"};
  if (!declared.bounds.empty()) throw Unfollowed{"it has a local array"};
  TypeName type = resolved(declared.type);
  const std::optional<TexelType> texel = parse_texel_type(type.name);
  const Expr& written = declared.initial;
  const bool is_list = written.what == Form::braces;
  const bool is_struct = type.pointers == 0 && host_.unit.aggregates.contains(type.name);
  Piece initial;
  if (is_list && texel && texel->channels > 1) {
    initial = make_vector(*texel, written.parts);
  } else if (written.what != Form::missing && !(is_list && (is_struct || written.parts.empty()))) {
    const Expr& source = is_list ? written.parts[0] : written;
    initial = texel && type.pointers == 0 ? value(source) : piece(source);
  }
  if (initial.host && type.pointers > 0) initial = from_host(*initial.host, type, "");
  if (type.name == "auto") type = initial.type;
  const bool is_whole = texel && type.pointers == 0 && !is_float(texel->scalar) && size_bytes(texel->scalar) >= 4;
  const bool fixed = !is_assigned(declared.name, declared.at);
  const bool is_coordinate = initial.part == Piece::Part::coordinate ||
                             (initial.part != Piece::Part::none && without_marks(initial.text).size() == 1);
  const bool names_part = initial.part != Piece::Part::none && (is_whole || declared.type.name == "auto") && fixed;
  first_values_[declared.name] = initial;
  Piece& made = initial;
  if (names_part && is_coordinate) {
    // The thread's own coordinate needs no second name.
    made.text = without_marks(made.text);
    spellings.try_emplace(made.text, declared.name);
  } else if (!initial.host && !declared.type.reference && !(is_struct && initial.in_memory && fixed)) {
    const Piece source = std::exchange(initial, {});
    made = declare_local(declared.name, type, is_struct ? "" : source.text, declared.at);
    if (names_part) std::tie(made.part, made.axis) = std::pair(source.part, source.axis);
    if (fixed && !source.uniform.empty()) made.uniform = host_.converted(source.uniform, type);
    for (std::size_t i = 0; is_struct && i < made.members.size(); ++i) {
      const std::string& field = host_.unit.aggregates.at(type.name).fields[i].name;
      if (is_list && i < written.parts.size())
        emit(fmt::format("{} = {};", made.members[field], value(written.parts[i]).text));
      if (!is_list && written.what != Form::missing)
        emit(fmt::format("{} = {};", made.members[field], member_of(source, field).text));
    }
  }
  active_.back().scopes.back()[declared.name] = made;
}

void KernelWriter::bind_parameter(const Declarator& parameter, Piece argument) {
  const TypeName type = resolved(parameter.type);
  const bool is_plain = parse_texel_type(type.name) && type.pointers == 0;
  if (!type.reference && is_assigned(parameter.name) && (is_plain || type.pointers > 0)) {
    if (argument.host) argument = from_host(Value::number(sketch_.number(*argument.host)), type, "");
    argument = declare_local(parameter.name, type, argument.text, {});
  } else if (is_plain && !argument.host && !type.reference && argument.type.name != type.name && active_.size() > 1) {
    argument = cast(argument, type);
  }
  active_.back().scopes.back()[parameter.name] = std::move(argument);
}

KernelWriter::Piece KernelWriter::inline_call(const Routine& routine, const Expr& expr) {
  if (std::ranges::count(active_, &routine, &Activation::routine) > 0)
    throw Unfollowed{fmt::format("`{}` calls itself", routine.name)};
  Activation callee{&routine};
  std::vector<Piece> arguments;
  for (std::size_t i = 0; i < routine.parameters.size(); ++i) {
    const Declarator& parameter = routine.parameters[i];
    arguments.push_back(piece(i + 1 < expr.parts.size() ? expr.parts[i + 1] : parameter.initial));
    if (std::ranges::count(routine.template_names, parameter.type.name) > 0 && !arguments.back().type.name.empty())
      callee.types[parameter.type.name] = {arguments.back().type.name};
  }
  const std::vector<Expr>& types = expr.parts[0].type.arguments;
  for (std::size_t i = 0; i < std::min(types.size(), routine.template_names.size()); ++i)
    callee.types[routine.template_names[i]] = resolved(types[i].type);
  active_.push_back(std::move(callee));
  const bool is_formula = only_returns(routine.body) && routine.body.children[0].what == Does::leave;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    // Does is read from memory is read once.
    const Declarator& parameter = routine.parameters[i];
    const bool reads = arguments[i].text.find('[') != std::string::npos || words::contains(arguments[i].text, "tex");
    if (reads && !arguments[i].in_memory && !is_formula && !parameter.type.reference)
      arguments[i] = declare_local(parameter.name, resolved(parameter.type), arguments[i].text, {});
    bind_parameter(parameter, arguments[i]);
  }
  const TypeName type = resolved(routine.result);
  Piece result;
  if (is_formula) {
    result = value(routine.body.children[0].value);
    if (result.type.name != type.name && parse_texel_type(type.name).value_or(TexelType{Scalar::f32, 4}).channels == 1)
      result = cast(result, type);
    result.type = type.name == "auto" ? result.type : type;
  } else {
    if (type.name != "void") result = declare_local(routine.name + "_result", type, "", {});
    if (!result.members.empty()) throw Unfollowed{fmt::format("`{}` returns a struct", routine.name)};
    active_.back().result = result.text;
    statements(routine.body.children, false);
  }
  active_.pop_back();
  return result;
}

void KernelWriter::assign(const Expr& expr) {
  const bool is_step = expr.what != Form::assign;
  const Piece target = piece(expr.parts[0]);
  if (target.host || !target.uniform.empty()) throw Unfollowed{"it changes a variable outside the kernel"};
  has_stored_ |= changed_name(expr).empty();
  const auto aggregate = host_.unit.aggregates.find(target.type.name);
  if (aggregate != host_.unit.aggregates.end() && target.type.pointers == 0 && !is_step) {
    const Piece source = piece(expr.parts[1]);
    for (const Declarator& field : aggregate->second.fields)
      emit(fmt::format("{} = {};", member_of(target, field.name).text, member_of(source, field.name).text), expr.at);
    return;
  }
  const std::optional<TexelType> texel = parse_texel_type(target.type.name);
  Piece source{"1"};
  if (!is_step && expr.parts[1].what == Form::assign) {
    statement({Does::expression, expr.at, expr.parts[1]});
    source = value(expr.parts[1].parts[0]);
  } else if (!is_step) {
    source =
        expr.parts[1].what == Form::braces && texel ? make_vector(*texel, expr.parts[1].parts) : value(expr.parts[1]);
  }
  const std::string mark = expr.text.substr(0, is_step ? 1 : 2);
  emit(fmt::format("{} = {};", target.text, mark.empty() ? source.text : binary(mark, target, source).text), expr.at);
}

/// Does a kernel prints of a fetch is its result, so the first such value of each thread goes to memory.
void KernelWriter::print(const Expr& expr) {
  for (const Expr& argument : std::span(expr.parts).subspan(std::min<std::size_t>(expr.parts.size(), 2))) {
    const Piece shown = value(argument);
    const std::string text = without_marks(shown.text);
    const bool is_fetched = text.starts_with("tex") ||
                            words::contains(without_marks(body_), " " + text.substr(0, text.find('.')) + " = tex");
    if (!is_fetched) continue;
    if (printed >= 0 || loops_ > 0 || !indent_.empty() || has_stored_ || !parse_texel_type(shown.type.name)) {
      declare_local("printed", {}, shown.text, {});
      continue;
    }
    printed = sketch_.add_block("printed", Kind::memory, {shown.type.name});
    sketch_.blocks[printed].given = true;
    emit(fmt::format("{}[{}] = {};", sketch_.blocks[printed].name, printed_index, shown.text));
  }
}

std::string KernelWriter::nested(std::span<const Stmt> all) {
  std::string outer = std::exchange(body_, "");
  indent_ += "  ";
  active_.back().scopes.emplace_back();
  statements(all, false);
  active_.back().scopes.pop_back();
  indent_.resize(indent_.size() - 2);
  return "{\n" + std::exchange(body_, std::move(outer)) + indent_ + "}";
}

void KernelWriter::loop(const Stmt& stmt) {
  active_.back().scopes.emplace_back();
  ++loops_;
  const auto one_line = [&](const Stmt& part) {
    std::string outer = std::exchange(body_, "");
    statement(part);
    const std::string lines(words::trimmed(std::exchange(body_, std::move(outer))));
    return std::ranges::count(lines, ';') == 1 ? lines : "\n" + lines;
  };
  const auto clause = [](std::string line) { return line.erase(line.rfind(';'), 1); };
  std::string start = one_line(stmt.children[0]);
  if (start.starts_with('\n')) {
    if (start.size() > 1) emit(start.substr(1));
    start = declare_local("pass", {"int"}, "", {}).text + " = 0;";
  }
  if (stmt.tests_last) emit(nested(contents(stmt.children[2])));
  const std::size_t before = body_.size();
  const std::string condition = value(stmt.value).text;
  if (body_.size() > before) throw Unfollowed{"a loop's condition calls a function"};
  std::string advance = one_line(stmt.children[1]);
  std::string body = nested(contents(stmt.children[2]));
  if (advance.starts_with('\n')) {
    body.insert(body.size() - 1, advance.substr(1) + "\n");
    advance = declare_local("pass", {"int"}, "", {}).text + " = 0;";
  }
  emit(fmt::format("for ({}; {}; {}) {}", clause(start), condition, clause(advance), body));
  --loops_;
  active_.back().scopes.pop_back();
}

void KernelWriter::statement(const Stmt& stmt) {
  const DepthGuard level = descend();
  const Expr& expr = stmt.value;
  if (is_empty(stmt)) return;
  if (stmt.what == Does::block) {
    active_.back().scopes.emplace_back();
    statements(stmt.children, false);
    active_.back().scopes.pop_back();
  } else if (stmt.what == Does::declaration) {
    for (const Declarator& declared : stmt.declared) declare(declared);
  } else if (stmt.what == Does::branch) {
    std::string text = fmt::format("if ({}) ", value(expr).text);
    text += nested(contents(stmt.children[0]));
    emit(is_empty(stmt.children[1]) ? text : text + " else " + nested(contents(stmt.children[1])));
  } else if (stmt.what == Does::loop) {
    loop(stmt);
  } else if (stmt.what == Does::leave && active_.size() == 1) {
    emit("return;");
  } else if (stmt.what == Does::leave && loops_ == 0) {
    if (!active_.back().result.empty()) emit(fmt::format("{} = {};", active_.back().result, value(expr).text));
  } else if (stmt.what != Does::expression) {
    throw Unfollowed{"it has a switch, or leaves a loop early"};
  } else if (expr.is(Form::binary, ",")) {
    for (const Expr& part : expr.parts) statement({Does::expression, stmt.at, part});
  } else if (expr.what == Form::assign || is_one_of(expr.text, {"++", "--"})) {
    assign(expr);
  } else if (expr.what == Form::call && is_one_of(expr.callee(), {"printf", "cuPrintf"})) {
    print(expr);
  } else if (expr.what != Form::call || !is_one_of(expr.callee(), {"__syncthreads", "assert", "__syncwarp"})) {
    const std::string text = piece(expr).text;
    if (expr.what == Form::call && (expr.callee().starts_with("surf") || expr.callee().starts_with("tex")))
      emit(text + ";", stmt.at);
  }
}

/// A parameter that serves only as a bound is best changed where the launch passes it.
Spot KernelWriter::spot_of_bound(const Expr& bound) const {
  int uses = 0;
  for_each_expr(active_[0].routine->body, [&](const Expr& expr) { uses += expr.is(Form::name, bound.text) ? 1 : 0; });
  const auto passed = passed_.find(bound.text);
  return bound.what == Form::name && uses == 1 && passed != passed_.end() && passed->second.begin >= 0 ? passed->second
                                                                                                       : bound.at;
}

/// Takes `x < w && y < h`, or with `inside` false its opposite, as the bounds of the threads.
bool KernelWriter::take_guard(const Expr& condition, bool inside) {
  std::array<Item, 3> found = guards;
  const auto take = [&](const auto& self, const Expr& test) -> bool {
    if (test.is(Form::binary, inside ? "&&" : "||")) return self(self, test.parts[0]) && self(self, test.parts[1]);
    if (test.what != Form::binary || !is_one_of(test.text, {"<", "<=", ">", ">="})) return false;
    // As `low < high`, where the condition lets the thread work.
    const bool ascends = (test.text[0] == '<') == inside;
    const bool strict = (test.text.size() == 1) == inside;
    const Piece low = value(test.parts[ascends ? 0 : 1]);
    const Piece high = value(test.parts[ascends ? 1 : 0]);
    if (low.uniform == "0" && !strict) return high.part == Piece::Part::coordinate;
    const bool is_coordinate =
        low.part == Piece::Part::coordinate || (low.part != Piece::Part::none && without_marks(low.text).size() == 1);
    if (!is_coordinate || high.uniform.empty() ||
        (!found[low.axis].text.empty() &&
         sketch_.numbers.whole(found[low.axis].text) < sketch_.numbers.whole(high.uniform)))
      return false;
    // One thread too many is the operator's doing.
    const Spot mark{test.at.line, test.parts[1].at.begin < 0 ? -1 : test.parts[0].at.end, test.parts[1].at.begin};
    found[low.axis] = {strict ? high.uniform : combined(high.uniform, "+", "1"),
                       strict ? spot_of_bound(test.parts[ascends ? 1 : 0]) : mark};
    return true;
  };
  if (has_stored_ || !take(take, condition)) return false;
  guards = found;
  return true;
}

/// A loop in which the threads stride over the data, or one thread walks all of it, becomes a thread for each pass.
bool KernelWriter::take_loop(const Stmt& stmt) {
  const Expr& test = stmt.value;
  const std::vector<Declarator>& declared = stmt.children[0].declared;
  if (has_stored_ || !test.is(Form::binary, "<") || test.parts[0].what != Form::name || declared.size() > 1)
    return false;
  const std::string& name = test.parts[0].text;
  std::span<const Stmt> body = contents(stmt.children[2]);
  const Expr* advance = &stmt.children[1].value;
  if (advance->what == Form::missing && !body.empty()) {
    advance = &body.back().value;
    body = body.first(body.size() - 1);
  }
  bool carries = false;
  for (const Stmt& each : body) {
    for_each_expr(each, [&](const Expr& expr) {
      const std::string changed = changed_name(expr);
      carries |= changed == name || std::ranges::any_of(active_.back().scopes,
                                                        [&](const Names& names) { return names.contains(changed); });
    });
  }
  if (carries || changed_name(*advance) != name ||
      (declared.empty() ? !is_empty(stmt.children[0]) : declared[0].name != name))
    return false;
  const Piece bound = value(test.parts[1]);
  int axis = 0;
  if (advance->text == "++" && !declared.empty() && declared[0].initial.is(Form::number, "0")) {
    if (mentions(active_.back().routine->body, {"threadIdx", "blockIdx"}) || axes == 3) return false;
    axis = axes++;
  } else if (advance->is(Form::assign, "+")) {
    const Piece start = declared.empty() ? first_values_[name] : value(declared[0].initial);
    axis = start.axis;
    const std::int64_t stride = sketch_.numbers.whole(value(advance->parts[1]).uniform);
    if (start.part != Piece::Part::coordinate || stride != sketch_.numbers.whole(product({block_[axis], grid_[axis]})))
      return false;
  } else {
    return false;
  }
  if (bound.uniform.empty()) throw Unfollowed{"a loop's bound in it differs between threads"};
  guards[axis] = {bound.uniform, test.parts[1].at};
  covers_guards = true;
  active_.back().scopes.emplace_back()[name] = {
      std::string(1, "xyz"[axis]), {"int"}, "", Piece::Part::coordinate, axis};
  spellings[std::string(1, "xyz"[axis])] = name;
  statements(body, true);
  return true;
}

void KernelWriter::statements(std::span<const Stmt> all, bool outermost) {
  const DepthGuard level = descend();
  while (!all.empty() && (is_empty(all.back()) || (outermost && all.back().what == Does::leave)))
    all = all.first(all.size() - 1);
  for (; !all.empty(); all = all.subspan(1)) {
    const Stmt& stmt = all[0];
    host_.spend(stmt.declared.empty() ? 0 : std::ssize(all));
    const bool is_plain_branch = stmt.what == Does::branch && is_empty(stmt.children[1]);
    if (stmt.what == Does::declaration &&
        std::ranges::any_of(stmt.declared, [&](const Declarator& each) { return sole_assignment(all, each) > 0; }))
      return statements(with_late_declarations(all), outermost);
    if (outermost && is_plain_branch && only_returns(stmt.children[0]) && take_guard(stmt.value, false)) continue;
    if (outermost && all.size() == 1 && is_plain_branch && take_guard(stmt.value, true))
      return statements(contents(stmt.children[0]), true);
    if (outermost && all.size() == 1 && stmt.what == Does::loop && take_loop(stmt)) return;
    const bool skips =
        is_plain_branch && ends_with(stmt.children[0], Does::skip) && contents(stmt.children[0]).size() == 1;
    if (skips || (is_plain_branch && active_.size() > 1 && ends_with(stmt.children[0], Does::leave))) {
      // Does follows a `continue`, or a function's early return, is the other side of the branch.
      std::string text = fmt::format("if ({}) ", value(stmt.value).text);
      text += skips ? "{}" : nested(contents(stmt.children[0]));
      return emit(text + " else " + nested(all.subspan(1)));
    }
    statement(stmt);
  }
}

std::string KernelWriter::write(const Routine& kernel, const Invocation& call) {
  active_.push_back({&kernel, {{}}, host_.deduce(kernel, call)});
  for (std::size_t i = 0; i < std::min(call.types.size(), kernel.template_names.size()); ++i)
    active_.back().types[kernel.template_names[i]].arguments = {call.types[i]};
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    Declarator parameter = kernel.parameters[i];
    parameter.type.pointers += parameter.bounds.empty() ? 0 : 1;
    passed_[parameter.name] = call[i].at;
    if (mentions(kernel.body, {parameter.name}))
      bind_parameter(parameter, from_host(call[i], resolved(parameter.type), parameter.name));
  }
  statements(kernel.body.children, true);
  return body_;
}

}  // namespace texscope::paste
