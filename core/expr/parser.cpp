// Parses C expressions by recursive descent.
#include "core/expr/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/base/text.hpp"
#include "core/expr/functions.hpp"
#include "core/expr/operators.hpp"

namespace texscope {

std::string name_objection(std::string_view name) {
  constexpr std::string_view reserved =
      " alignas alignof and asm auto bitand bitor bool break case catch class compl concept const consteval constexpr"
      " constinit continue decltype default delete do else enum explicit export extern false for friend goto if inline"
      " mutable namespace new noexcept not nullptr offsetof operator or private protected public register requires"
      " return signed sizeof static struct switch template this throw true try typedef typeid typename typeof union"
      " using virtual void volatile while xor NULL assert linux unix blockDim blockIdx gridDim threadIdx warpSize"
      " threads value x y z ";
  if (!is_identifier(name)) return "a name has letters, digits and underscores, and starts with no digit";
  if (name.starts_with("__") || name.starts_with("cuda") || parse_texel_type(name) || is_function(name) ||
      reserved.find(fmt::format(" {} ", name)) != std::string_view::npos) {
    return fmt::format("`{}` already has a meaning in a kernel", name);
  }
  return "";
}

DepthGuard Parser::descend() {
  return {nesting_, max_expression_depth,
          [&] { builder_.fail(peek().begin, fmt::format("this is nested more than {} deep", max_expression_depth)); }};
}

Parser::Parser(Program& program, Scope& scope, bool threads) : program_(program), scope_(scope), builder_(program) {
  if (!threads) return;
  for (const char* axis : {"x", "y", "z"}) outer_[axis] = builder_.declare({axis, Variable::Role::thread});
}

void Parser::open(ProgramText text) {
  text_ = text.text;
  program_.texts.push_back(std::move(text));
  tokens_ = tokenize(text_, static_cast<int>(program_.texts.size()) - 1);
  next_ = 0;
}

const Token& Parser::peek(std::size_t ahead) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }

bool Parser::accept(std::string_view text) {
  const bool found = peek().text == text;
  if (found) ++next_;
  return found;
}

void Parser::unexpected(std::string_view wanted) const {
  const Token& token = peek();
  builder_.fail(token.begin, fmt::format("expected {}, but found {}", wanted,
                                         token.text.empty() ? "the end" : fmt::format("`{}`", token.text)));
}

void Parser::expect(std::string_view text) {
  if (!accept(text)) unexpected(text.empty() ? "an operator or the end" : fmt::format("`{}`", text));
}

std::string Parser::word() {
  if (peek().what != Token::What::word) unexpected("a name");
  return std::string(tokens_[next_++].text);
}

Node Parser::expression(ProgramText text) {
  open(std::move(text));
  Node value = conditional();
  expect("");
  return value;
}

std::optional<Type> Parser::type_name() {
  const std::size_t start = next_;
  accept("const");
  const Type bytes{Type::Class::pointer, {Scalar::i8, 1}};
  if (accept("cudaArray_t") || accept("cudaMipmappedArray_t")) return bytes;
  if ((peek().text == "void" || peek().text == "cudaArray") && peek(1).text == "*") {
    next_ += 2;
    return bytes;
  }
  std::optional<TexelType> texel;
  std::string words(peek().text);
  for (std::size_t count = 1, first = next_; count <= 3; ++count) {
    if (const auto longer = parse_texel_type(words)) {
      texel = longer;
      next_ = first + count;
    }
    words += fmt::format(" {}", tokens_[std::min(first + count, tokens_.size() - 1)].text);
  }
  if (!texel) {
    next_ = start;
    return std::nullopt;
  }
  return Type{accept("*") ? Type::Class::pointer : Type::Class::number, *texel};
}

Node Parser::conditional() {
  const DepthGuard level = descend();
  Node condition = binary(1);
  if (!accept("?")) return condition;
  Node then = conditional();
  expect(":");
  return builder_.select(std::move(condition), std::move(then), conditional());
}

Node Parser::binary(int lowest_precedence) {
  Node left = unary();
  for (;;) {
    const BinaryOperator* found = find_operator(peek().text);
    if (found == nullptr || found->precedence < lowest_precedence) return left;
    ++next_;
    Node right = binary(found->precedence + 1);
    left = builder_.binary(found->op, std::move(left), std::move(right));
  }
}

Node Parser::unary() {
  const int begin = peek().begin;
  const std::string_view mark = peek().text;
  if (mark.size() == 1 && std::string_view("+-~!*&").find(mark) != std::string_view::npos) {
    const DepthGuard level = descend();
    ++next_;
    Node value = unary();
    if (mark == "+") return value;
    if (mark == "*") return builder_.load(std::move(value), since(begin));
    if (mark == "&") {
      if (value.op != Op::access || program_.sites[value.index].kind != AccessKind::load || !value.name.empty()) {
        builder_.fail(begin, "& applies only to an element, as in &p[i]");
      }
      return std::move(value.children[0]);
    }
    const Op op = mark == "-" ? Op::negate : mark == "~" ? Op::complement : Op::logical_not;
    return builder_.unary(op, std::move(value), since(begin));
  }
  if (accept("(")) {
    const std::size_t inside = next_;
    if (const auto type = type_name(); type && accept(")")) {
      const DepthGuard level = descend();
      Node value = unary();
      return builder_.cast(std::move(value), *type, since(begin));
    }
    next_ = inside - 1;
  }
  return postfix(primary());
}

Node Parser::postfix(Node value) {
  const int begin = value.begin;
  for (;;) {
    if (accept("[")) {
      if (!value.type.is_pointer()) builder_.load(value, since(begin));  // refuses it
      Node index = conditional();
      expect("]");
      value = builder_.load(builder_.binary(Op::add, std::move(value), std::move(index)), since(begin));
    } else if (const bool arrow = accept("->"); arrow || accept(".")) {
      if (arrow) value = builder_.load(std::move(value), since(begin));
      const std::string member = word();
      value = builder_.channel(std::move(value), member, since(begin));
    } else {
      return value;
    }
  }
}

Node Parser::primary() {
  const Token& token = peek();
  const int begin = token.begin;
  if (token.what == Token::What::number) {
    ++next_;
    return builder_.constant(token.scalar, token.value, since(begin));
  }
  if (accept("(")) {
    Node value = conditional();
    expect(")");
    value.begin = begin;
    value.end = since(begin).end;
    return value;
  }
  if (token.what != Token::What::word) unexpected("a value");
  if (accept("sizeof") || accept("offsetof")) return size_operator(token.text == "offsetof");

  const bool named_cast = accept("static_cast") || accept("reinterpret_cast");
  if (named_cast) expect("<");
  if (const auto type = type_name()) {
    if (named_cast) expect(">");
    expect("(");
    Node value = conditional();
    expect(")");
    return builder_.cast(std::move(value), *type, since(begin));
  }
  if (named_cast) unexpected("a type");

  const std::string name = word();
  if (is_function(name) && (peek().text == "(" || peek().text == "<")) return call(name, begin, std::nullopt);
  Node value = named(name, begin);
  if (value.type.of == Type::Class::data && peek().text == "(") return call("at", begin, std::move(value));
  return value;
}

Node Parser::size_operator(bool offset) {
  const int begin = tokens_[next_ - 1].begin;
  expect("(");
  std::int64_t bytes = 0;
  const std::span<const StructLayout> structs = scope_.structs();
  if (const auto record = std::ranges::find(structs, peek().text, &StructLayout::name); record != structs.end()) {
    ++next_;
    bytes = record->size_bytes;
    if (offset) {
      expect(",");
      const auto field = std::ranges::find(record->fields, peek().text, &StructField::name);
      if (field == record->fields.end()) unexpected("a field of " + record->name);
      ++next_;
      bytes = field->offset_bytes;
    }
  } else if (const auto type = offset ? std::nullopt : type_name()) {
    bytes = type->is_pointer() ? 8 : type->texel.bytes();
  } else {
    unexpected(offset ? "a struct" : "a type such as float4, or a struct");
  }
  expect(")");
  return builder_.constant(Scalar::u64, bytes, since(begin));
}

Node Parser::call(const std::string& name, int begin, std::optional<Node> first) {
  FunctionCall call{name};
  if (first) call.arguments.push_back(std::move(*first));
  if (accept("<")) {
    const auto type = type_name();
    if (!type || !type->is_number()) unexpected("a type such as float4");
    call.type = type->texel;
    expect(">");
  }
  expect("(");
  do {
    call.arguments.push_back(conditional());
  } while (accept(","));
  expect(")");
  call.span = since(begin);
  return build_call(builder_, std::move(call));
}

std::optional<int> Parser::find_variable(const std::string& name) {
  for (const auto& block : locals_ | std::views::reverse) {
    if (const auto found = block.find(name); found != block.end()) return found->second;
  }
  if (const auto found = outer_.find(name); found != outer_.end()) return found->second;
  const std::optional<Symbol> symbol = scope_.find(name);
  if (!symbol) return std::nullopt;
  return outer_[name] =
             builder_.declare({name, Variable::Role::parameter, symbol->type, 0, symbol->value, symbol->type_assumed});
}

Node Parser::named(const std::string& name, int begin) {
  const bool has_member = peek().text == "." && peek(1).what == Token::What::word;
  const std::string member = has_member ? fmt::format("{}.{}", name, peek(1).text) : name;
  if (has_member) {
    // cudaPitchedPtr's pointer is the resource itself.
    if (const auto index = find_variable(peek(1).text == "ptr" ? name : member)) {
      next_ += 2;
      return builder_.variable(*index, since(begin));
    }
  }
  const std::optional<int> index = find_variable(name);
  if (index && (!has_member || program_.variables[*index].type.is_number())) {
    return builder_.variable(*index, since(begin));
  }
  if (const auto value = named_constant(name)) {
    Node made = builder_.constant(Scalar::i32, *value, since(begin));
    made.name = name;
    return made;
  }
  if (peek().text == "(" || (peek().text == "<" && parse_texel_type(peek(1).text))) {
    builder_.fail(begin, fmt::format("unknown function `{}`{}", name, suggestion(name, function_names())));
  }
  std::vector<std::string> known = scope_.names();
  for (const Variable& variable : program_.variables) {
    if (variable.role != Variable::Role::parameter) known.push_back(variable.name);
  }
  builder_.fail(begin, fmt::format("unknown name `{}`{}", member, suggestion(member, known)));
}

}  // namespace texscope
