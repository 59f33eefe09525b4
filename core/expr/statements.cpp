// Parses the statements of a fetch kernel: declarations, assignments, if, for and return.
#include <fmt/format.h>

#include "core/expr/operators.hpp"
#include "core/expr/parser.hpp"

namespace texscope {

using What = Statement::What;

void Parser::statements(ProgramText text) {
  open(std::move(text));
  while (!peek().text.empty()) program_.body.push_back(statement());
}

void Parser::read_and_write(ProgramText read, ProgramText write) {
  locals_.emplace_back();
  Statement pair;
  Node value = expression(std::move(read));
  if (!value.type.is_number()) builder_.fail(0, fmt::format("this gives a {}, not a value", name_of(value.type)));
  const Span span{value.begin, value.end};
  pair.children.push_back(declaration("value", std::move(value), span));
  Node target = expression(std::move(write));
  if (target.type.of == Type::Class::nothing) {
    pair.children.push_back({What::evaluate, {std::move(target)}});
  } else {
    Node named_value = builder_.variable(locals_.back().at("value"), {target.begin, target.end});
    pair.children.push_back(assignment(std::move(target), std::move(named_value)));
  }
  locals_.pop_back();
  program_.body.push_back(std::move(pair));
}

Statement Parser::block(bool braces) {
  locals_.emplace_back();
  Statement made;
  if (braces) {
    while (!accept("}")) made.children.push_back(statement());
  } else {
    made.children.push_back(statement());
  }
  locals_.pop_back();
  return made;
}

Statement Parser::statement() {
  const DepthGuard level = descend();
  if (accept("{")) return block(true);
  if (accept("for")) return loop();
  if (accept("if")) {
    expect("(");
    Statement made{What::branch, {builder_.truth(conditional())}};
    expect(")");
    made.children.push_back(block(accept("{")));
    if (accept("else")) made.children.push_back(block(accept("{")));
    return made;
  }
  for (const char* missing : {"while", "do", "switch", "break", "continue", "goto"}) {
    if (peek().text == missing) {
      builder_.fail(peek().begin,
                    fmt::format("a fetch step has if, for and return; `{}` needs a kernel step", missing));
    }
  }
  Statement made = accept("return") ? Statement{What::leave} : simple();
  expect(";");
  return made;
}

Statement Parser::loop() {
  locals_.emplace_back();
  Statement made{What::loop};
  expect("(");
  made.children.push_back(simple());
  expect(";");
  made.nodes.push_back(builder_.truth(conditional()));
  expect(";");
  made.children.push_back(simple());
  if (made.children.back().what == What::declare) unexpected("an assignment");
  expect(")");
  made.children.push_back(block(accept("{")));
  locals_.pop_back();
  return made;
}

Statement Parser::simple() {
  const int begin = peek().begin;
  const std::optional<Type> type = type_name();
  if (!type) accept("const");
  if (type || accept("auto")) {
    const int name_begin = peek().begin;
    const std::string name = word();
    const Span span = since(name_begin);
    if (const std::string objection = name_objection(name); !objection.empty() && name != "value") {
      builder_.fail(name_begin, objection);
    }
    if (locals_.back().contains(name)) builder_.fail(name_begin, fmt::format("`{}` is already declared", name));
    expect("=");
    Node value = conditional();
    if (!value.type.is_number() && !value.type.is_pointer()) builder_.fail(value.begin, "a value is needed here");
    return declaration(name, type ? builder_.convert(std::move(value), *type) : std::move(value), span);
  }

  std::string_view mark = peek().text;
  const bool prefix = accept("++") || accept("--");
  Node target = unary();
  if (target.type.of == Type::Class::nothing) return {What::evaluate, {std::move(target)}};
  if (!prefix) mark = peek().text;
  const bool step = mark == "++" || mark == "--";
  const bool compound = mark.size() == 2 && mark[1] == '=' && std::string_view("=!<>").find(mark[0]) > 3;
  if (!step && !compound && mark != "=") unexpected("an assignment");
  if (!prefix) ++next_;
  Node value = step ? builder_.constant(Scalar::i32, 1, since(begin)) : conditional();
  if (mark != "=") value = builder_.binary(find_operator(mark.substr(0, 1))->op, target, std::move(value));
  return assignment(std::move(target), std::move(value));
}

Statement Parser::declaration(const std::string& name, Node value, Span span) {
  const int index = builder_.declare({.name = name, .type = value.type, .initial = value});
  locals_.back()[name] = index;
  return {What::declare, {builder_.variable(index, span), std::move(value)}};
}

Statement Parser::assignment(Node target, Node value) {
  if (target.op == Op::access && program_.sites[target.index].kind == AccessKind::load) {
    return {What::evaluate, {builder_.store(std::move(target), std::move(value))}};
  }
  const Node& whole = target.op == Op::channel ? target.children[0] : target;
  if (whole.op != Op::variable || program_.variables[whole.index].role != Variable::Role::local) {
    builder_.fail(target.begin, "only an element such as out[i], or a local variable, can be written");
  }
  value = builder_.convert(std::move(value), target.type);
  if (target.type.is_pointer() && builder_.root_of(value) != builder_.root_of(target)) {
    builder_.fail(value.begin, "a local pointer stays within one allocation; declare another");
  }
  program_.variables[whole.index].reassigned = true;
  return {What::assign, {std::move(target), std::move(value)}};
}

}  // namespace texscope
