// Reads the statements, functions and types of pasted C++, and gets back on its feet after what it can't read.
#include <algorithm>
#include <utility>

#include "core/layout/tokens.hpp"
#include "core/paste/syntax_reader.hpp"

namespace texscope::paste {
namespace {

using layout::is_identifier;
using layout::is_one_of;
using Does = Stmt::What;

/// Whether two tokens that touch are one lexeme.
bool joins(std::string_view left, std::string_view right) {
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const bool number = is_digit(left[0]) || (left.size() > 1 && left[0] == '.' && is_digit(left[1]));
  if (number && !left.starts_with("0x")) {
    const std::size_t size = left.size();
    if (is_one_of(left.substr(size - 1), {"e", "E"})) return is_one_of(right, {"+", "-"});
    return is_one_of(left.substr(size - 1), {"+", "-"}) && is_digit(right[0]);
  }
  if (right == "=") return is_one_of(left, {"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"});
  if (left.find_first_not_of('.') == std::string_view::npos) return right == "." || (left == "." && is_digit(right[0]));
  return left == right && is_one_of(left, {"+", "-"});
}

class LexemeList {
 public:
  explicit LexemeList(std::string_view code) : code_(code) {
    for (std::size_t at = code.find('\n'); at != std::string_view::npos; at = code.find('\n', at + 1))
      starts_.push_back(static_cast<int>(at) + 1);
  }

  void add(const layout::Token& token) {
    if (!all.empty() && all.back().text.end() == token.text.begin() && joins(all.back().text, token.text)) {
      all.back().text = {all.back().text.begin(), token.text.end()};
      if (all.back().at.begin >= 0) all.back().at.end += static_cast<int>(token.text.size());
      return;
    }
    Spot at{token.line};
    const bool inside = std::less_equal()(code_.data(), token.text.data()) &&
                        std::less()(token.text.data(), code_.data() + code_.size());
    const int begin = inside ? static_cast<int>(token.text.data() - code_.data()) : -1;
    // A macro's body stands before the line that uses it, and its arguments on that line or after.
    const int line = static_cast<int>(std::ranges::upper_bound(starts_, begin) - starts_.begin());
    if (inside && line >= token.line) at = {line, begin, begin + static_cast<int>(token.text.size())};
    all.push_back({token.text, at, token.pack_bytes});
  }

  std::vector<Lexeme> all;

 private:
  std::string_view code_;
  std::vector<int> starts_ = {0};
};

}  // namespace

Unit parse_unit(std::string_view code, std::string_view file_name) {
  const layout::Preprocessed source = layout::preprocess(code, file_name, true);
  LexemeList list(code);
  // Macros that are constants become declarations, in the order of their lines.
  std::multimap<int, std::string_view> constants;
  for (const auto& [name, body] : source.constants) constants.emplace(body.empty() ? 0 : body[0].line, name);
  for (const auto& [line, name] : constants) {
    for (const std::string_view text : {std::string_view("auto"), name, std::string_view("=")}) list.add({text, line});
    for (const layout::Token& token : source.constants.at(name)) list.add(token);
    list.add({";", line});
  }
  for (const layout::Token& token : source.tokens) list.add(token);
  Unit unit{std::move(list.all)};
  for (Lexeme& lexeme : unit.lexemes) {
    if (lexeme.text.starts_with("..")) lexeme.text = "...";
  }
  SyntaxReader(unit).read_unit();
  return unit;
}

void SyntaxReader::read_unit() {
  while (!done()) {
    if (accept("}")) continue;
    Stmt made = tolerant_statement();
    if (made.what != Does::block || !made.children.empty()) unit_.statements.push_back(std::move(made));
  }
}

Stmt SyntaxReader::tolerant_statement() {
  const std::size_t first = next_;
  try {
    return statement();
  } catch (const Mismatch&) {
    recover(first);
    return {};
  }
}

/// Passes the line that starts at `first`, and those that it runs on to. A block that it opens is still read.
void SyntaxReader::recover(std::size_t first) {
  next_ = first;
  half_closed_ = false;
  if (done()) return;
  int open = 0;
  std::string_view last;
  do {
    const int line = unit_.lexemes[next_].at.line;
    if (unit_.unread_lines.empty() || unit_.unread_lines.back() != line) unit_.unread_lines.push_back(line);
    last = take();
    open += last == "(" ? 1 : last == ")" ? -1 : 0;
  } while (!done() && (last != ";" || (open > 0 && !starts_line())) && peek() != "{" && peek() != "}" &&
           (!starts_line() || (open > 0 && (last == "," || last == "("))));
}

void SyntaxReader::end_statement() {
  if (!accept(";") && !starts_line() && peek() != "}") throw Mismatch();
}

Stmt SyntaxReader::block() {
  Stmt made;
  // A kernel can't stand in a function, so that function has lost its closing brace.
  while (!done() && !(function_depth_ > 0 && peek() == "__global__") && !accept("}"))
    made.children.push_back(tolerant_statement());
  return made;
}

Stmt SyntaxReader::statement() {
  const Depth depth(*this);
  const std::size_t first = next_;
  const auto condition = [&] {
    accept("constexpr");
    expect("(");
    Stmt inside = simple();
    expect(")");
    if (inside.declared.empty()) return std::move(inside.value);
    Declarator& declared = inside.declared[0];
    return Expr{Expr::What::assign, "", {{Expr::What::name, declared.name}, std::move(declared.initial)}, inside.at};
  };
  Stmt made;
  if (accept(";") || accept("...") || accept(".") || accept("try")) return made;
  if (peek() == "[" && peek(1) == "..." && peek(2) == "]") {
    skip_group();
  } else if (accept("{")) {
    made = block();
  } else if (accept("if")) {
    made = {.what = Does::branch, .value = condition()};
    made.children.push_back(tolerant_statement());
    made.children.push_back(accept("else") ? tolerant_statement() : Stmt());
  } else if (accept("for")) {
    made = for_loop();
  } else if (accept("while")) {
    made = {.what = Does::loop, .value = condition(), .children = {Stmt(), Stmt()}};
    made.children.push_back(tolerant_statement());
  } else if (accept("do")) {
    made = {.what = Does::loop, .children = {Stmt(), Stmt()}, .tests_last = true};
    made.children.push_back(tolerant_statement());
    expect("while");
    made.value = condition();
  } else if (accept("switch")) {
    made = {.what = Does::choice, .value = condition()};
    made.children = statement().children;
  } else if (accept("case") || accept("default")) {
    made = {.what = Does::label, .value = peek() == ":" ? Expr() : binary(1)};
    expect(":");
  } else if (accept("return")) {
    made = {.what = Does::leave, .value = peek() == ";" ? Expr() : expression()};
    end_statement();
  } else if (is_one_of(peek(), {"break", "continue", "goto"})) {
    const std::string_view word = take();
    made.what = word == "break" ? Does::stop : word == "continue" ? Does::skip : Does::leave;
    if (word == "goto") take();
    end_statement();
  } else if (accept("catch")) {
    skip_group();
    skip_group();
  } else if (peek() == "namespace" || (peek() == "extern" && peek(2) == "{")) {
    // Does is inside counts as outside, and the closing brace as a stray one.
    while (!done() && !accept(";") && !accept("{")) take();
  } else if (peek() == "using" ||
             (peek() == "typedef" && peek(2) != "{" && peek(3) != "{" && peek(2) != "__attribute__")) {
    alias();
  } else if (is_identifier(peek()) && peek(1) == ":") {
    next_ += 2;
  } else if (accept("template")) {
    template_names_.clear();
    for (; !done() && !accept(">"); take()) {
      if (is_identifier(peek()) && is_one_of(peek(1), {",", ">", "="})) template_names_.emplace_back(peek());
    }
    made = statement();
    template_names_.clear();
  } else if (std::optional<Stmt> type = attempt([&] { return aggregate(); })) {
    made = std::move(*type);
  } else if (!routine()) {
    made = simple();
    end_statement();
  }
  made.at = since(first);
  return made;
}

Stmt SyntaxReader::simple() {
  const std::size_t first = next_;
  std::optional<Stmt> made = attempt([&] { return declaration(); });
  if (!made) made = {.what = Does::expression, .value = expression()};
  made->at = since(first);
  return std::move(*made);
}

Stmt SyntaxReader::for_loop() {
  expect("(");
  Stmt made{Does::loop};
  if (peek() == "...") {
    made.value = primary();
    made.children.resize(2);
  } else if (Stmt start = peek() == ";" ? Stmt() : simple(); accept(":")) {
    made = {.what = Does::each, .value = expression(), .declared = std::move(start.declared)};
  } else {
    expect(";");
    made.children.push_back(std::move(start));
    if (peek() != ";") made.value = expression();
    expect(";");
    made.children.push_back(peek() == ")" ? Stmt() : simple());
  }
  expect(")");
  made.children.push_back(tolerant_statement());
  return made;
}

Declarator SyntaxReader::declarator(const Specifier& specifier, bool named) {
  const std::size_t first = next_;
  Declarator made{.type = specifier.type, .is_static = specifier.is_static, .on_device = specifier.on_device};
  pointer_marks(made.type);
  if (named || is_identifier(peek())) made.name = qualified_name();
  while (accept("[")) {
    made.bounds.push_back(peek() == "]" ? Expr() : expression());
    expect("]");
  }
  if (accept("=")) {
    made.initial = assignment();
  } else if (named && (peek() == "(" || (peek() == "{" && !starts_line()))) {
    const std::size_t open = next_;
    made.initial = {Expr::What::braces, "", list_until(take() == "(" ? ")" : "}")};
    made.initial.at = since(open);
  }
  made.at = since(first);
  return made;
}

std::optional<Stmt> SyntaxReader::declaration() {
  const Specifier type = specifier();
  // A lone word above a line of code is a heading, not that line's type.
  if (!type.known && starts_line()) return std::nullopt;
  Stmt made{Does::declaration};
  do {
    made.declared.push_back(declarator(type, true));
  } while (accept(",") && peek() != "...");
  accept("...");
  const bool in_condition = peek() == ")" && type.known && made.declared[0].initial.what != Expr::What::missing;
  if (!starts_line() && !in_condition && !is_one_of(peek(), {";", ":", "}"})) return std::nullopt;
  return made;
}

std::vector<Declarator> SyntaxReader::parameters() {
  std::vector<Declarator> all;
  expect("(");
  while (!accept(")")) {
    if (peek() == "void" && peek(1) == ")") take();
    if (accept("...") || peek() == ")" || accept(",")) continue;
    all.push_back(declarator(specifier(), false));
    if (peek() != "," && peek() != ")") throw Mismatch();
  }
  return all;
}

void SyntaxReader::read_body(Routine& routine, std::size_t first) {
  expect("{");
  const std::string owner = std::exchange(owner_, "");
  ++function_depth_;
  routine.body = block();
  --function_depth_;
  owner_ = owner;
  routine.body.at = since(first);
  routine.text = {first, next_};
}

Expr SyntaxReader::lambda() {
  const std::size_t first = next_;
  Routine made{.name = fmt::format("[{}]", first)};
  skip_group();
  if (peek() == "(") made.parameters = parameters();
  accept("mutable");
  if (accept("->")) made.result = specifier().type;
  read_body(made, first);
  return {Expr::What::lambda, unit_.routines.emplace_back(std::move(made)).name};
}

std::optional<Routine> SyntaxReader::routine_head() {
  Routine made{.owner = owner_, .template_names = template_names_};
  const auto result = attempt([&]() -> std::optional<Specifier> {
    Specifier found = specifier();
    if (!found.known && starts_line()) return std::nullopt;
    // An export macro may stand before the type.
    if (!found.known && is_identifier(peek()) && (is_identifier(peek(1)) || peek(1) == "*")) found = specifier();
    pointer_marks(found.type);
    return is_identifier(peek()) ? std::optional(found) : std::nullopt;
  });
  Specifier qualifiers = result.value_or(Specifier());
  while (qualifier(qualifiers)) continue;
  made.result = qualifiers.type;
  made.is_kernel = qualifiers.is_kernel;
  made.on_device = qualifiers.on_device;
  made.name = accept("operator") ? "operator" + std::string(take()) : qualified_name(&made.owner);
  if (made.name == "operator(") take();
  made.parameters = parameters();
  while (accept("const") || accept("override") || accept("noexcept")) continue;
  const bool constructs = made.name.ends_with(made.owner) && !made.owner.empty();
  const bool names_parameters = made.parameters.empty() || !made.parameters[0].name.empty();
  if (peek() == ";") {
    // `dim3 grid(w, h);` declares a variable.
    const bool prototype = names_parameters || made.result.name == "void" || !owner_.empty() ||
                           is_type_name(made.parameters[0].type.name) || made.parameters[0].type.pointers > 0;
    const bool multiplies = !made.parameters.empty() && !is_type_name(made.parameters[0].type.name) &&
                            (made.result.name == "dim3" || !made.result.arguments.empty());
    return (result || !owner_.empty()) && prototype && !multiplies ? std::optional(made) : std::nullopt;
  }
  const bool has_body = peek() == "{" || (peek() == ":" && constructs);
  return has_body && (result || constructs || (names_parameters && function_depth_ == 0)) ? std::optional(made)
                                                                                          : std::nullopt;
}

bool SyntaxReader::routine() {
  const std::size_t first = next_;
  std::optional<Routine> made = attempt([&] { return routine_head(); });
  if (!made) return false;
  if (accept(";")) return true;
  std::vector<Stmt> initializers;
  while (accept(":") || accept(",")) {
    const std::size_t start = next_;
    Expr member{Expr::What::name, qualified_name()};
    std::vector<Expr> values = list_until(take() == "(" ? ")" : "}");
    Expr value = values.size() == 1 ? values[0] : Expr{Expr::What::braces, "", std::move(values)};
    const Expr self{Expr::What::unary, "*", {{Expr::What::name, "this"}}};
    initializers.push_back({Does::expression,
                            since(start),
                            {Expr::What::assign, "", {{Expr::What::member, member.text, {self}}, std::move(value)}}});
  }
  read_body(*made, first);
  made->body.children.insert(made->body.children.begin(), initializers.begin(), initializers.end());
  unit_.routines.push_back(std::move(*made));
  return true;
}

void SyntaxReader::alias() {
  if (accept("typedef")) {
    const Specifier type = specifier();
    do {
      const Declarator made = declarator(type, true);
      if (made.name != made.type.name && made.bounds.empty()) unit_.aliases[made.name] = made.type;
    } while (accept(","));
  } else if (peek(2) == "=") {
    const std::string name(peek(1));
    next_ += 3;
    unit_.aliases[name] = declarator(specifier(), false).type;
  } else {
    do take();
    while (!starts_line() && peek() != ";");
  }
  end_statement();
}

/// The enumerators become constants.
Stmt SyntaxReader::enumeration() {
  Stmt made{Does::declaration};
  Expr value{Expr::What::number, "0"};
  while (!accept("}")) {
    const std::size_t first = next_;
    const std::string name = qualified_name();
    made.declared.push_back({name, {"int"}, {}, accept("=") ? assignment() : value, since(first)});
    value = {Expr::What::binary, "+", {{Expr::What::name, name}, {Expr::What::number, "1"}}};
    accept(",");
  }
  return made;
}

std::optional<Stmt> SyntaxReader::aggregate() {
  const bool is_typedef = accept("typedef");
  const std::size_t first = next_;
  if (!is_one_of(peek(), {"struct", "class", "union", "enum"})) return std::nullopt;
  const bool is_enum = take() == "enum";
  for (Specifier ignored; qualifier(ignored);) continue;
  std::string name(is_identifier(peek()) ? take() : "");
  if (accept(";")) return Stmt();
  if (accept(":")) {
    while (is_identifier(peek()) || is_one_of(peek(), {"::", ",", "<", ">"})) take();
  }
  expect("{");
  Stmt made;
  Aggregate type;
  if (is_enum) {
    made = enumeration();
  } else {
    if (!name.empty()) unit_.aggregates[name];
    const std::string outer = std::exchange(owner_, name);
    for (Stmt& member : block().children) std::ranges::move(member.declared, std::back_inserter(type.fields));
    owner_ = outer;
  }
  for (Specifier ignored; peek() == "__attribute__";) qualifier(ignored);
  type.text = {first, next_};
  if (is_typedef && is_identifier(peek())) {
    const std::string alias(take());
    if (!name.empty() && name != alias) unit_.aliases[alias] = {is_enum ? "int" : name};
    if (name.empty()) name = alias;
    while (!starts_line() && peek() != ";") take();
  }
  if (name.empty()) name = fmt::format("unnamed{}", first);
  if (is_enum) unit_.aliases[name] = {"int"};
  if (!is_enum) unit_.aggregates[name] = std::move(type);
  made.what = Does::declaration;
  while (!starts_line() && peek() != ";") {
    made.declared.push_back(declarator({{is_enum ? "int" : name}}, true));
    accept(",");
  }
  end_statement();
  return made;
}

}  // namespace texscope::paste
