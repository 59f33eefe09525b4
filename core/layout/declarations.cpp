// Reads namespaces, structs, enums and aliases, and passes over functions and other code.
#include <boost/scope/defer.hpp>

#include <algorithm>
#include <utility>

#include "core/layout/parser.hpp"

namespace texscope::layout {
namespace {

constexpr std::size_t max_used_namespaces = 64;
constexpr std::size_t max_members = 500'000;

bool is_attribute(std::string_view word) {
  return is_one_of(word, {"alignas", "_Alignas", "__attribute__", "__declspec"});
}

bool is_tag(std::string_view word) { return is_one_of(word, {"struct", "class", "union", "enum"}); }

/// What follows `struct`: the tag, and the cursor at the `{` or `:` if this is a definition.
struct Head {
  std::string name;
  std::optional<Cursor> body;
};

Head look_at_head(Cursor cursor) {
  Head head;
  while (!is_one_of(cursor.peek(), {"{", ":"})) {
    const std::string_view word = cursor.peek();
    if (is_identifier(word) && cursor.peek(1) == "(") {
      cursor.take();
      // A macro's arguments are followed by the tag, and a function's by its body.
      cursor.skip();
      if (!is_attribute(word) && !head.name.empty()) return head;
      continue;
    }
    if (is_tag(word) || (!is_identifier(word) && word != "::" && !(word == "[" && cursor.peek(1) == "["))) return head;
    if (is_identifier(word) && word != "final") head.name = word;
    cursor.skip();
  }
  head.body = cursor;
  return head;
}

/// The type that GCC gives an enum without a fixed one.
Scalar smallest_scalar(std::int64_t lowest, std::int64_t highest, bool packed) {
  using enum Scalar;
  for (const Scalar scalar : {i8, u8, i16, u16, i32, u32}) {
    const std::int64_t values = std::int64_t{1} << (8 * size_bytes(scalar));
    const std::int64_t first = is_unsigned(scalar) ? 0 : -values / 2;
    if ((packed || size_bytes(scalar) == 4) && lowest >= first && highest < first + values) return scalar;
  }
  return i64;
}

}  // namespace

std::vector<Definition> Parser::parse() {
  while (!cursor_.done()) read_statement();
  return std::move(definitions_);
}

void Parser::define(const std::string& name, const TypePtr& type, bool alias) {
  if (name.empty()) return;
  types_[scope() + name] = type;
  // A function's scope has no name that a user could ask for.
  const std::string visible = scope().substr(scope().rfind('}') + 1) + name;
  definitions_.push_back({visible, type, alias});
}

void Parser::read_statement() {
  if (read_common_declaration()) return;
  if (cursor_.accept("namespace")) {
    const Cursor start = cursor_;
    cursor_.skip_to({"{", ";"});
    const std::string name = cursor_.text_since(start);
    if (cursor_.peek() == "{") read_block(scope() + name + (name.empty() ? "" : "::"));
  } else if (cursor_.peek(2) == "{" && cursor_.accept("extern")) {
    cursor_.take();
    read_block(scope());
  } else if (cursor_.peek() == "{") {
    read_block(fmt::format("{}{{{}}}", scope(), ++blocks_));
  } else if (is_one_of(cursor_.peek(), {"const", "constexpr"}) && !is_tag(cursor_.peek(1))) {
    read_constants();
  } else if (is_attribute(cursor_.peek())) {
    cursor_.take();
    cursor_.skip();
    if (!is_tag(cursor_.peek())) return;
    const InputError misplaced =
        cursor_.error("compilers ignore or refuse an attribute before `{0}`; put it after `{0}`", cursor_.peek());
    cursor_.take();
    if (const Head head = look_at_head(cursor_); head.body) define(head.name, refused_type(misplaced), false);
  } else if (is_tag(cursor_.peek())) {
    read_tagged();
  } else {
    cursor_.skip();
  }
}

void Parser::read_block(const std::string& scope) {
  const DepthGuard level = descend(depth_, cursor_);
  cursor_.take();
  scopes_.push_back(scope);
  while (!cursor_.done() && !cursor_.accept("}")) read_statement();
  scopes_.pop_back();
}

bool Parser::read_common_declaration() {
  if (cursor_.accept("typedef")) {
    read_typedef();
  } else if (cursor_.accept("using")) {
    read_using();
  } else if (cursor_.accept("template")) {
    read_template();
  } else if (is_one_of(cursor_.peek(), {"friend", "static_assert"})) {
    skip_declaration();
  } else {
    return false;
  }
  return true;
}

void Parser::skip_declaration() {
  do {
    cursor_.skip_to({";", "{"});
    if (cursor_.peek() != "{") return;
    cursor_.skip();
  } while (is_one_of(cursor_.peek(), {",", "{"}));  // Those were the braces of a member's initializer.
}

void Parser::read_typedef() {
  Cursor start = cursor_;
  try {
    const Specifier specifier = read_specifier();
    do {
      start = cursor_;
      const DeclaredMember alias = read_declarator(specifier);
      if (!is_one_of(cursor_.peek(), {",", ";", ""}))
        throw start.error("`{}` is an unknown macro, or a typedef that is not supported", alias.name);
      if (alias.attributes.packed ||
          (alias.attributes.align_bytes > 0 &&
           (alias.type->is_record || alias.type->cuda.size_bytes % alias.attributes.align_bytes != 0))) {
        throw start.error("an attribute on the typedef `{}` doesn't pad the type; put it after `struct`", alias.name);
      }
      // `typedef struct Node Node;` comes before the struct, and must not hide it.
      if (alias.name == specifier.spelling) continue;
      define(alias.name, aligned_type(alias.type, alias.attributes.align_bytes), !specifier.anonymous);
    } while (cursor_.accept(","));
  } catch (const InputError& error) {
    cursor_ = start;
    std::string name;
    for (; !is_one_of(cursor_.peek(), {";", "}", ""}); cursor_.skip()) {
      if (is_identifier(cursor_.peek()) && cursor_.peek(1) != "(") name = cursor_.peek();
    }
    define(name, refused_type(error), true);
  }
}

void Parser::read_using() {
  const Cursor start = cursor_;
  std::string name;
  try {
    if (cursor_.accept("namespace")) {
      const std::string prefix = read_name() + "::";
      if (used_namespaces_.size() < max_used_namespaces) used_namespaces_.push_back(prefix);
    } else if (cursor_.peek(1) == "=") {
      name = cursor_.take();
      cursor_.take();
      const TypePtr type = read_declarator(read_specifier()).type;
      if (cursor_.peek() != ";") throw cursor_.unexpected("`;`");
      define(name, type, true);
    } else if (const std::string used = read_name(); const TypePtr type = find_type(used)) {
      types_[scope() + used.substr(used.rfind(':') + 1)] = type;
    }
  } catch (const InputError& error) {
    cursor_ = start;
    define(name, refused_type(error), true);
  }
  cursor_.skip_to({";"});
}

void Parser::read_template() {
  cursor_.skip_template_arguments();
  if (is_tag(cursor_.peek())) {
    cursor_.take();
    if (const Head head = look_at_head(cursor_); head.body) {
      define(
          head.name,
          refused_type(cursor_.error("`{}` is a template; write the struct out with its types filled in", head.name)),
          false);
    }
  }
  skip_declaration();
}

void Parser::read_constants() {
  Cursor start = cursor_;
  try {
    const Specifier specifier = read_specifier();
    const Type& type = *specifier.type;
    while (is_identifier(cursor_.peek()) && is_one_of(cursor_.peek(1), {"=", "{"})) {
      start = cursor_;
      std::optional<std::int64_t>& constant = constants_[scope() + std::string(cursor_.take())];
      constant.reset();
      const bool braced = cursor_.take() == "{";
      const std::int64_t value = read_integer();
      if (braced) cursor_.expect("}");
      if (is_one_of(cursor_.peek(), {",", ";"}) &&
          (specifier.spelling == "auto" || (type.numbers == 1 && !is_float(type.scalar)))) {
        constant = value;
      }
      if (!cursor_.accept(",")) return;
    }
  } catch (const InputError&) {
    // Most constants are no sizes. One that is used as a size is refused there.
    cursor_ = start;
    cursor_.skip_to({";", "{"});
  }
}

Parser::Specifier Parser::read_tagged() {
  const std::string_view keyword = cursor_.take();
  const bool scoped = keyword == "enum" && (cursor_.accept("class") || cursor_.accept("struct"));
  const Head head = look_at_head(cursor_);
  if (!head.body) {
    const Cursor start = cursor_;
    const TypePtr type = is_identifier(cursor_.peek()) ? read_named_type() : refused_type(cursor_.unexpected("a name"));
    return {type, cursor_.text_since(start)};
  }
  TypePtr type;
  try {
    const DepthGuard level = descend(depth_, cursor_);
    Attributes attributes;
    read_attributes(attributes);
    if (!head.name.empty() && !cursor_.accept(head.name))
      throw cursor_.error("unknown macro `{}`; paste its definition above", cursor_.peek());
    cursor_.accept("final");
    type = keyword == "enum" ? read_enum(head.name, attributes, scoped) : read_record(keyword, head.name, attributes);
  } catch (const InputError& error) {
    type = refused_type(error);
    cursor_ = *head.body;
    cursor_.skip_to({"{", ";"});
    if (cursor_.peek() == "{") cursor_.skip();
  }
  define(head.name, type, keyword == "enum");
  return {type, head.name.empty() ? std::string(keyword) : head.name, {}, head.name.empty() && keyword != "enum"};
}

TypePtr Parser::read_enum(const std::string& name, Attributes attributes, bool scoped) {
  TypePtr fixed = scoped ? number_type(Scalar::i32) : nullptr;
  if (cursor_.accept(":")) fixed = require_layout(read_specifier().type);
  if (fixed && cursor_.peek() == ";") return fixed;
  cursor_.expect("{");
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  for (std::optional<std::int64_t> value = 0; !cursor_.accept("}"); cursor_.accept(",")) {
    const std::string enumerator = read_name();
    const Cursor start = cursor_;
    try {
      if (cursor_.accept("=")) value = read_integer();
    } catch (const InputError&) {
      if (!fixed) throw;  // The values decide the size.
      value.reset();
      cursor_ = start;
      cursor_.skip_to({","});
    }
    constants_[fmt::format("{}{}::{}", scope(), name, enumerator)] = value;
    if (!scoped) constants_[scope() + enumerator] = value;
    lowest = std::min(lowest, value.value_or(0));
    highest = std::max(highest, value.value_or(0));
    if (value && *value < INT64_MAX) ++*value;
  }
  read_attributes(attributes);
  if (attributes.align_bytes > 0) throw cursor_.error("an alignment on the enum `{}` is not supported", name);
  return fixed ? fixed : number_type(smallest_scalar(lowest, highest, attributes.packed));
}

TypePtr Parser::read_record(std::string_view keyword, const std::string& name, Attributes attributes) {
  const Cursor start = cursor_;
  Record record{.is_union = keyword == "union", .attributes = attributes};
  std::string base_scope = scope();
  if (cursor_.accept(":")) {
    if (is_one_of(cursor_.peek(), {"public", "protected", "private"})) cursor_.take();
    if (cursor_.peek() == "virtual") throw cursor_.error("`{}` has a virtual base, which is not supported", name);
    const Specifier base = read_specifier();
    record.base = require_layout(base.type);
    if (cursor_.peek() == ",") throw cursor_.error("`{}` has several bases, and only one is supported", name);
    if (!base.type->is_record && base.type->members.empty())
      throw cursor_.error("the base `{}` is not supported", base.spelling);
    for (const std::string& candidate : candidates(base.spelling)) {
      if (types_.contains(candidate) && types_[candidate] == base.type) base_scope = candidate + "::";
    }
  }
  record.pack_bytes = cursor_.token().pack_bytes;
  cursor_.expect("{");
  scopes_.insert(scopes_.end(),
                 {base_scope, name.empty() ? fmt::format("{}{{{}}}", scope(), ++blocks_) : scope() + name + "::"});
  const boost::scope::defer_guard leave([&] { scopes_.resize(scopes_.size() - 2); });
  read_members(record, name, keyword != "class");
  if (cursor_.token().pack_bytes != record.pack_bytes)
    throw cursor_.error("`#pragma pack` changes inside `{}`; put it around the struct", name);
  cursor_.expect("}");
  if (cursor_.peek() == "__attribute__") read_attributes(record.attributes);
  if (is_one_of(cursor_.peek(), {"__packed", "PACKED"}) ||
      (is_identifier(cursor_.peek()) && cursor_.peek(1) == "(" && cursor_.peek(3) == ")")) {
    throw cursor_.error("unknown macro `{}`; paste its definition above", cursor_.peek());
  }
  members_ += record.members.size() + (record.base ? record.base->members.size() : 0);
  if (members_ > max_members)
    throw start.error("the structs have more members in all than the limit of {}", max_members);
  return record_type(record, start);
}

void Parser::read_members(Record& record, std::string_view name, bool is_public) {
  while (!cursor_.done() && cursor_.peek() != "}") {
    if (cursor_.accept(";") || read_common_declaration()) continue;
    if (is_one_of(cursor_.peek(), {"public", "protected", "private"})) {
      is_public = cursor_.take() == "public";
      cursor_.expect(":");
    } else if (is_one_of("static", {cursor_.peek(), cursor_.peek(1)})) {
      read_constants();
      skip_declaration();
    } else if (!skip_method(record, name)) {
      const std::size_t members_before = record.members.size();
      read_fields(record);
      if (!is_public && record.members.size() > members_before) record.plain = Plain::no;
    }
  }
}

bool Parser::skip_method(Record& record, std::string_view name) {
  Cursor ahead = cursor_;
  std::string_view last_word;
  int words = 0;
  while (!is_one_of(ahead.peek(), {"(", "operator"})) {
    if (ahead.peek() == "virtual") throw ahead.error("`{}` has a virtual function, which is not supported", name);
    if (is_one_of(ahead.peek(), {";", "{", "}", "=", ":", ""})) return false;
    if (is_attribute(ahead.peek())) ahead.take();
    last_word = ahead.peek();
    ++words;
    ahead.skip();
    ahead.skip_template_arguments();
  }
  bool special = last_word == name;
  if (ahead.accept("operator")) {
    // Only copy assignment counts.
    special = ahead.peek() == "=" && (ahead.peek(2) == name || ahead.peek(3) == name) &&
              !is_one_of("&&", {ahead.peek(3), ahead.peek(4)});
    ahead.skip_to({"("});
    ahead.skip();
  } else {
    // Function pointers and unknown macros have parentheses too.
    const bool has_parameters = is_identifier(ahead.peek(1)) || is_one_of(ahead.peek(1), {")", "::", ".", "["});
    if (!has_parameters || (words < 2 && !special)) return false;
    ahead.skip();
    if (!is_one_of(ahead.peek(),
                   {";", "{", "=", ":", "&", "&&", "->", "const", "volatile", "noexcept", "throw", "__attribute__"}))
      return false;
  }
  ahead.skip_to({";", "{", "=", ":"});
  if (special) record.plain = std::max(record.plain, ahead.peek() == "=" ? Plain::depends_on_standard : Plain::no);
  skip_declaration();
  return true;
}

void Parser::read_fields(Record& record) {
  const Specifier specifier = read_specifier();
  if (cursor_.accept(";")) {
    if (specifier.anonymous) record.members.push_back({"", "", require_layout(specifier.type), specifier.attributes});
    // Anything else with no declarator defines a type, or is a macro that may stand for members.
    if (!specifier.tagged) require_layout(specifier.type);
    return;
  }
  do {
    DeclaredMember member = read_declarator(specifier);
    require_layout(member.type);
    if (cursor_.peek() == ":") throw cursor_.error("`{}` is a bit-field, which is not supported", member.name);
    if (member.name.empty()) throw cursor_.unexpected("a member's name");
    if (cursor_.peek() == "(") throw cursor_.error("unknown macro `{}`; paste its definition above", member.name);
    if (member.spelling.ends_with('&')) record.plain = Plain::no;
    if (is_one_of(cursor_.peek(), {"=", "{"})) {
      record.plain = Plain::no;
      while (!is_one_of(cursor_.peek(), {",", ";", "}", ""})) cursor_.skip();
    }
    record.members.push_back(std::move(member));
  } while (cursor_.accept(","));
  cursor_.expect(";");
}

}  // namespace texscope::layout
