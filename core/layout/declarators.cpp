// Reads the parts of a declaration: attributes, type names, pointers, array bounds and constants.
#include <boost/scope/defer.hpp>

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "core/layout/parser.hpp"

namespace texscope::layout {
namespace {

/// What `aligned` means without a number, and the most that may be asked for.
constexpr std::int64_t default_align_bytes = 16;
constexpr std::int64_t max_align_bytes = 32768;

bool is_qualifier(std::string_view word) {
  return is_one_of(word, {"const", "volatile", "mutable", "constexpr", "static", "inline", "typename", "__restrict__",
                          "__restrict", "__device__", "__constant__", "__extension__"});
}

bool is_fundamental(std::string_view word) {
  return is_one_of(word, {"signed", "unsigned", "char", "short", "int", "long", "double"});
}

}  // namespace

TypePtr require_layout(TypePtr type) {
  if (!type->refusal.empty()) throw InputError("{}", type->refusal);
  return type;
}

std::vector<std::string> Parser::candidates(const std::string& name) const {
  if (name.starts_with("::")) return {name.substr(2)};
  std::vector<std::string> names;
  for (const std::string& prefix : scopes_ | std::views::reverse) names.push_back(prefix + name);
  for (const std::string& prefix : used_namespaces_) names.push_back(prefix + name);
  return names;
}

TypePtr Parser::find_type(const std::string& name) const {
  for (const std::string& candidate : candidates(name)) {
    if (const auto found = types_.find(candidate); found != types_.end()) return found->second;
    TypePtr builtin = builtin_type(candidate);
    if (builtin && glm_aligned_ && candidate.starts_with("glm::")) {
      return refused_type(cursor_.error(
          "GLM_FORCE_DEFAULT_ALIGNED_GENTYPES makes the layout of `{}` depend on compiler options", name));
    }
    if (builtin) return builtin;
  }
  return nullptr;
}

std::string Parser::read_name() {
  const Cursor start = cursor_;
  cursor_.accept("::");
  do {
    if (!is_identifier(cursor_.peek())) throw cursor_.unexpected("a name");
    cursor_.take();
  } while (cursor_.accept("::"));
  return cursor_.text_since(start);
}

std::int64_t Parser::read_integer() {
  return read_constant(cursor_, depth_, [this] { return read_named_integer(); });
}

std::int64_t Parser::read_named_integer() {
  const std::string name = read_name();
  if (is_one_of(name, {"sizeof", "alignof", "__alignof__", "__alignof"})) {
    cursor_.expect("(");
    const TypePtr type = read_type_operand();
    if (!type) throw cursor_.unexpected("a known type");
    cursor_.expect(")");
    return name == "sizeof" ? type->cuda.size_bytes : type->cuda.align_bytes;
  }
  for (const std::string& candidate : candidates(name)) {
    const auto found = constants_.find(candidate);
    if (found == constants_.end()) continue;
    if (!found->second)
      throw cursor_.error("`{}` is not an integer constant that texscope can work out; write its value", name);
    return *found->second;
  }
  throw cursor_.error("`{}` is not a known constant; paste its definition above, or write its value", name);
}

TypePtr Parser::read_type_operand() {
  const Cursor start = cursor_;
  const bool keyword = is_fundamental(cursor_.peek()) || is_one_of(cursor_.peek(), {"struct", "const", "void"});
  const bool is_type = keyword || (is_identifier(cursor_.peek()) && find_type(read_name()));
  cursor_ = start;
  return is_type ? require_layout(read_declarator(read_specifier()).type) : nullptr;
}

std::int64_t Parser::read_alignment() {
  const DepthGuard level = descend(depth_, cursor_);
  cursor_.expect("(");
  const TypePtr type = read_type_operand();
  const std::int64_t bytes = type ? type->cuda.align_bytes : read_integer();
  if (bytes > max_align_bytes || !std::has_single_bit(static_cast<std::uint64_t>(bytes)) || bytes < 0) {
    throw cursor_.error("an alignment is a power of two up to {}, and this is {}", max_align_bytes, bytes);
  }
  cursor_.expect(")");
  return bytes;
}

void Parser::read_attributes(Attributes& attributes) {
  const auto align = [&](std::int64_t bytes) { attributes.align_bytes = std::max(attributes.align_bytes, bytes); };
  const auto read_list = [&](std::string_view open, std::string_view close) {
    cursor_.expect(open);
    for (; !cursor_.accept(close); cursor_.accept(",")) {
      std::string name = read_name();
      if (name.starts_with("gnu::")) name.erase(0, std::string_view("gnu::").size());
      if (is_one_of(name, {"aligned", "__aligned__", "align"})) {
        align(cursor_.peek() == "(" ? read_alignment() : default_align_bytes);
      } else if (is_one_of(name, {"packed", "__packed__"})) {
        attributes.packed = true;
      } else if (!is_one_of(name, {"deprecated", "unused", "maybe_unused", "nodiscard", "visibility", "may_alias",
                                   "dllexport", "dllimport"})) {
        throw cursor_.error("the attribute `{}` is not supported", name);
      } else if (cursor_.peek() == "(") {
        cursor_.skip();
      }
    }
  };
  while (true) {
    if (cursor_.accept("alignas") || cursor_.accept("_Alignas")) {
      align(read_alignment());
    } else if (cursor_.accept("__declspec")) {
      read_list("(", ")");
    } else if (cursor_.accept("__attribute__")) {
      cursor_.expect("(");
      read_list("(", ")");
      cursor_.expect(")");
    } else if (cursor_.peek(1) == "[" && cursor_.accept("[")) {
      read_list("[", "]");
      cursor_.expect("]");
    } else {
      return;
    }
  }
}

TypePtr Parser::read_fundamental_type() {
  std::map<std::string_view, int> words;
  while (is_fundamental(cursor_.peek()) || is_qualifier(cursor_.peek())) ++words[cursor_.take()];
  if (words.contains("double")) {
    if (words.contains("long")) return refused_type(cursor_.error("`long double` is not supported in device code"));
    return number_type(Scalar::f64);
  }
  const std::string stem = words.contains("char")    ? "char"
                           : words.contains("short") ? "short"
                           : words.contains("long")  ? "long"
                                                     : "int";
  return builtin_type(words.contains("unsigned") ? "u" + stem : stem);
}

TypePtr Parser::read_named_type() {
  const Cursor start = cursor_;
  const std::string name = read_name();
  if (is_one_of(name, {"std::array", "cuda::std::array"}) && cursor_.accept("<")) {
    const TypePtr element = read_declarator(read_specifier()).type;
    cursor_.expect(",");
    // The count is read on its own, since a `>` would go on with the expression.
    std::vector<Token> count;
    for (; !is_one_of(cursor_.peek(), {">", ";", ""}); cursor_.take()) count.push_back(cursor_.token());
    cursor_.expect(">");
    const Cursor after = std::exchange(cursor_, cursor_.over(count));
    const boost::scope::defer_guard resume([&] { cursor_ = after; });
    return array_type(element, read_integer(), start);
  }
  if (cursor_.peek() == "<") {
    cursor_.skip_template_arguments();
    return refused_type(
        start.error("`{}` is a template; write the struct out with its types filled in", cursor_.text_since(start)));
  }
  if (TypePtr type = find_type(name)) return type;
  if (builtin_type("glm::" + name))
    return refused_type(start.error("unknown type `{0}`; if it is glm's, write `glm::{0}`", name));
  return refused_type(start.error("unknown type or macro `{}`; paste its definition above", name));
}

Parser::Specifier Parser::read_specifier() {
  const DepthGuard level = descend(depth_, cursor_);
  Attributes attributes;
  const auto read_qualifiers = [&] {
    for (read_attributes(attributes); is_qualifier(cursor_.peek()); read_attributes(attributes)) cursor_.take();
  };
  read_qualifiers();
  const Cursor start = cursor_;
  Specifier specifier;
  if (is_one_of(cursor_.peek(), {"struct", "class", "union", "enum"})) {
    specifier = read_tagged();
    specifier.tagged = true;
  } else {
    specifier.type = is_fundamental(cursor_.peek()) ? read_fundamental_type() : read_named_type();
    specifier.spelling = cursor_.text_since(start);
  }
  read_qualifiers();
  specifier.attributes = attributes;
  return specifier;
}

DeclaredMember Parser::read_declarator(const Specifier& specifier) {
  DeclaredMember member{"", specifier.spelling, specifier.type, specifier.attributes};
  const bool parenthesized = cursor_.peek(1) == "*" && cursor_.accept("(");
  while (is_one_of(cursor_.peek(), {"*", "&"}) || is_qualifier(cursor_.peek())) {
    const std::string_view word = cursor_.take();
    if (is_qualifier(word)) continue;
    member.spelling += word;
    member.type = number_type(Scalar::u64);
  }
  read_attributes(member.attributes);
  if (is_identifier(cursor_.peek())) member.name = cursor_.take();
  const Cursor bounds_start = cursor_;
  std::vector<std::int64_t> bounds;
  for (read_attributes(member.attributes); cursor_.accept("["); read_attributes(member.attributes)) {
    if (cursor_.peek() == "]") throw cursor_.error("the array `{}` has no size", member.name);
    const Cursor start = cursor_;
    bounds.push_back(read_integer());
    member.spelling += fmt::format("[{}]", cursor_.text_since(start));
    cursor_.expect("]");
  }
  for (const std::int64_t count : bounds | std::views::reverse)
    member.type = array_type(member.type, count, bounds_start);
  if (parenthesized) {
    cursor_.expect(")");
    while (is_one_of(cursor_.peek(), {"(", "["})) cursor_.skip();
  }
  return member;
}

}  // namespace texscope::layout
