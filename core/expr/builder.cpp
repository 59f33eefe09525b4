// C's typing rules.
#include "core/expr/builder.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace texscope {
namespace {

Scalar promoted(Scalar scalar) { return scalar < Scalar::i32 ? Scalar::i32 : scalar; }
Span span_of(const Node& node) { return {node.begin, node.end}; }

template <class... Nodes>
std::vector<Node> nodes(Nodes&&... each) {
  std::vector<Node> all;
  (all.push_back(std::forward<Nodes>(each)), ...);
  return all;
}

}  // namespace

void Builder::fail(int offset, const std::string& message) const {
  throw ExpressionError(message, static_cast<int>(program_.texts.size()) - 1, offset);
}

Node Builder::node(Op op, Type type, std::vector<Node> children, Span span) {
  constexpr int max_slots = 20000;
  Node made{
      op, type, std::move(children), span.begin, span.end, static_cast<int>(program_.texts.size()) - 1, program_.slots};
  program_.slots += type.channels();
  for (const Node& child : made.children) made.depth = std::max(made.depth, child.depth + 1);
  if (made.depth > max_expression_depth) {
    fail(span.begin, fmt::format("this is nested more than {} deep; split it up", max_expression_depth));
  }
  if (program_.slots > max_slots) fail(span.begin, fmt::format("this has more than {} operations", max_slots));
  return made;
}

int Builder::declare(Variable variable) {
  variable.slot = program_.slots;
  program_.slots += variable.type.channels();
  program_.variables.push_back(std::move(variable));
  return static_cast<int>(program_.variables.size()) - 1;
}

Node Builder::constant(Scalar scalar, Word value, Span span) {
  Node made = node(Op::constant, Type::number(scalar), {}, span);
  made.value = value;
  return made;
}

Node Builder::variable(int index, Span span) {
  const Variable& named = program_.variables[index];
  return {Op::variable, named.type, {},   span.begin, span.end, static_cast<int>(program_.texts.size()) - 1,
          named.slot,   0,          index};
}

void Builder::require_arithmetic(const Node& value) const {
  if (!value.type.is_number()) fail(value.begin, fmt::format("a number is needed here, not a {}", name_of(value.type)));
  if (value.type.texel.scalar == Scalar::f16) fail(value.begin, "convert a half with __half2float first");
}

Node Builder::convert(Node value, Type type) {
  if (value.type == type) return value;
  if (!value.type.is_scalar() || !type.is_scalar()) {
    fail(value.begin, fmt::format("this is a {}, where a {} is needed", name_of(value.type), name_of(type)));
  }
  require_arithmetic(value);
  if (type.texel.scalar == Scalar::f16) fail(value.begin, "convert to a half with __float2half");
  const Span span = span_of(value);
  Node made = node(Op::cast, type, nodes(std::move(value)), span);
  made.implicit = true;
  return made;
}

Node Builder::cast(Node value, Type type, Span span) {
  if (!(value.type.is_pointer() && type.is_pointer())) value = convert(std::move(value), type);
  return node(Op::cast, type, nodes(std::move(value)), span);
}

Node Builder::truth(Node value) {
  if (value.op == Op::logical_not || (value.op >= Op::less && value.op <= Op::not_equal) ||
      value.op == Op::logical_and || value.op == Op::logical_or) {
    return value;
  }
  Node zero = constant(Scalar::i32, 0, span_of(value));
  return binary(Op::not_equal, std::move(value), std::move(zero));
}

Node Builder::unary(Op op, Node value, Span span) {
  if (op == Op::logical_not) return node(op, Type{}, nodes(truth(std::move(value))), span);
  if (!(op == Op::complement ? value.type.is_integer() : value.type.is_scalar())) {
    fail(span.begin, fmt::format("this operator does not apply to a {}", name_of(value.type)));
  }
  const Type type = unify({&value, 1});
  return node(op, type, nodes(std::move(value)), span);
}

Type Builder::unify(std::span<Node> values) {
  Scalar common = Scalar::i32;
  for (const Node& value : values) {
    require_arithmetic(value);
    common = std::max(common, promoted(value.type.texel.scalar));  // Scalar is in the order of C's ranks
  }
  for (Node& value : values) value = convert(std::move(value), Type::number(common));
  return Type::number(common);
}

Node Builder::offset(Op op, Node pointer, Node count, Span span) {
  if (!count.type.is_integer()) fail(count.begin, fmt::format("an index is an integer, not a {}", name_of(count.type)));
  const Type type = pointer.type;
  Node made = node(Op::offset, type, nodes(std::move(pointer), std::move(count)), span);
  made.index = op == Op::add ? 1 : -1;
  return made;
}

Node Builder::binary(Op op, Node left, Node right) {
  const Span span{std::min(left.begin, right.begin), std::max(left.end, right.end)};
  if (op == Op::add && right.type.is_pointer()) std::swap(left, right);
  if (left.type.is_pointer() && (op == Op::add || op == Op::subtract)) {
    return offset(op, std::move(left), std::move(right), span);
  }
  if (op == Op::logical_and || op == Op::logical_or) {
    return node(op, Type{}, nodes(truth(std::move(left)), truth(std::move(right))), span);
  }
  std::vector<Node> operands = nodes(std::move(left), std::move(right));
  for (const Node& operand : operands) require_arithmetic(operand);

  const Type widest = operands[operands[0].type.is_scalar() ? 1 : 0].type;
  const bool arithmetic = op == Op::add || op == Op::subtract || op == Op::multiply || op == Op::divide;
  if (!widest.is_scalar()) {
    // Channel by channel, as in the helper_math.h of NVIDIA's samples.
    if (!arithmetic || size_bytes(widest.texel.scalar) < 4) {
      fail(span.begin, fmt::format("this operator does not apply to a {}; work on .x, .y and so on", name_of(widest)));
    }
    for (Node& operand : operands) {
      const Type wanted = operand.type.is_scalar() ? Type::number(widest.texel.scalar) : widest;
      operand = convert(std::move(operand), wanted);
    }
    return node(op, widest, std::move(operands), span);
  }

  const bool shift = op == Op::shift_left || op == Op::shift_right;
  const bool comparison = op >= Op::less && op <= Op::not_equal;
  if (!arithmetic && !comparison && !(operands[0].type.is_integer() && operands[1].type.is_integer())) {
    fail(span.begin,
         op == Op::remainder ? "% needs integers; use fmodf" : "this operator needs integers; cast with (int)");
  }
  const Type type = unify(std::span(operands).first(shift ? 1 : 2));
  return node(op, comparison ? Type{} : type, std::move(operands), span);
}

Node Builder::select(Node condition, Node then, Node otherwise) {
  const Span span{condition.begin, otherwise.end};
  std::vector<Node> parts = nodes(truth(std::move(condition)), std::move(then), std::move(otherwise));
  const bool same = parts[1].type == parts[2].type && parts[1].type.is_number();
  const Type type = same ? parts[1].type : unify(std::span(parts).subspan(1));
  return node(Op::select, type, std::move(parts), span);
}

Node Builder::channel(Node vector, std::string_view name, Span span) {
  const std::size_t index = name.size() == 1 ? std::string_view("xyzw").find(name[0]) : std::string_view::npos;
  if (!vector.type.is_number() || vector.type.is_scalar() ||
      index >= static_cast<std::size_t>(vector.type.channels())) {
    fail(span.end - static_cast<int>(name.size()), fmt::format("a {} has no member `{}`", name_of(vector.type), name));
  }
  const Type type = Type::number(vector.type.texel.scalar);
  if (vector.op == Op::access && program_.sites[vector.index].kind == AccessKind::load) {
    // The GPU touches that channel's bytes alone.
    program_.sites[vector.index].type = type.texel;
    vector.type = type;
    vector.value = index * type.texel.bytes();
    vector.name = fmt::format(".{}", name);
    vector.end = span.end;
    return vector;
  }
  const int slot = vector.slot + static_cast<int>(index);
  Node made = node(Op::channel, type, nodes(std::move(vector)), span);
  made.slot = slot;
  made.index = static_cast<int>(index);
  return made;
}

int Builder::root_of(const Node& pointer) const {
  if (pointer.op != Op::variable) return root_of(pointer.children[0]);
  const std::optional<Node>& initial = program_.variables[pointer.index].initial;
  return initial ? root_of(*initial) : pointer.index;
}

Node Builder::site(Site site, Type type, std::vector<Node> children, Span span) {
  site.handle = root_of(children[0]);
  Node made = node(Op::access, type, std::move(children), span);
  made.index = static_cast<int>(program_.sites.size());
  program_.sites.push_back(site);
  return made;
}

Node Builder::load(Node pointer, Span span) {
  if (!pointer.type.is_pointer()) {
    fail(span.begin, fmt::format("only a pointer can be indexed, and this is a {}", name_of(pointer.type)));
  }
  const TexelType type = pointer.type.texel;
  return site({.kind = AccessKind::load, .type = type}, {Type::Class::number, type}, nodes(std::move(pointer)), span);
}

Node Builder::store(Node target, Node value) {
  Site written = program_.sites[target.index];
  Variable& root = program_.variables[written.handle];
  Node& pointer = target.children[0];
  Node& base = pointer.op == Op::offset ? pointer.children[0] : pointer;
  if (root.type_assumed && base.op == Op::variable && base.index == written.handle && target.name.empty() &&
      value.type.is_number()) {
    root.type.texel = base.type.texel = pointer.type.texel = written.type = value.type.texel;
    root.type_assumed = false;
  }
  written.kind = AccessKind::store;
  target.children.push_back(convert(std::move(value), {Type::Class::number, written.type}));
  target.type = {Type::Class::nothing};
  target.index = static_cast<int>(program_.sites.size());
  program_.sites.push_back(written);
  return target;
}

}  // namespace texscope
