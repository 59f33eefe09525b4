// The cursor over tokens, and integer constant expressions.
#include "core/layout/tokens.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>
#include <map>

namespace texscope::layout {
namespace {

bool is_word(std::string_view text) {
  return !text.empty() && (std::isalnum(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_');
}

int precedence(std::string_view op) {
  static const std::map<std::string_view, int> levels = {
      {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},  {">", 7},
      {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};
  const auto found = levels.find(op);
  return found == levels.end() ? 0 : found->second;
}

struct ConstantReader {
  Cursor& cursor;
  int& depth;
  const std::function<std::int64_t()>& read_name;
  bool has_unsigned = false;

  std::int64_t conditional() {
    const DepthGuard level = descend(depth, cursor);
    const std::int64_t condition = binary(1);
    if (!cursor.accept("?")) return condition;
    const std::int64_t if_true = conditional();
    cursor.expect(":");
    const std::int64_t if_false = conditional();
    return condition != 0 ? if_true : if_false;
  }

  std::int64_t binary(int lowest) {
    std::int64_t value = operand();
    while (precedence(cursor.peek()) >= lowest) {
      const std::string_view op = cursor.take();
      value = apply(op, value, binary(precedence(op) + 1));
    }
    return value;
  }

  std::int64_t operand() {
    const DepthGuard level = descend(depth, cursor);
    if (cursor.accept("-")) return apply("-", 0, operand());
    if (cursor.accept("+")) return operand();
    if (cursor.accept("~")) return ~operand();
    if (cursor.accept("!")) return operand() == 0;
    if (cursor.accept("(")) {
      const std::int64_t value = conditional();
      cursor.expect(")");
      return value;
    }
    if (is_one_of(cursor.peek(), {"true", "false"})) return cursor.take() == "true";
    has_unsigned = has_unsigned || is_one_of(cursor.peek(), {"sizeof", "alignof"});
    return is_identifier(cursor.peek()) || cursor.peek() == "::" ? read_name() : literal();
  }

  std::int64_t literal() {
    std::string text(cursor.peek());
    if (text.size() == 3 && text[0] == '\'') return cursor.take()[1];
    std::erase(text, '\'');
    has_unsigned = has_unsigned || text.find_first_of("uU") != std::string::npos;
    text.erase(text.find_last_not_of("uUlL") + 1);
    const int prefix = text.size() > 1 && text[0] == '0' ? std::tolower(static_cast<unsigned char>(text[1])) : 0;
    const int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : prefix != 0 ? 8 : 10;
    const char* end = text.data() + text.size();
    std::int64_t value = 0;
    const auto read = std::from_chars(text.data() + (base == 16 || base == 2 ? 2 : 0), end, value, base);
    if (read.ec != std::errc{} || read.ptr != end) throw cursor.unexpected("an integer that fits 64 bits");
    cursor.take();
    return value;
  }

  std::int64_t apply(std::string_view op, std::int64_t a, std::int64_t b) const {
    __extension__ using Wide = __int128;
    if ((op == "/" || op == "%") && b == 0) throw cursor.error("this constant divides by zero");
    if ((op == "<<" || op == ">>") && (b < 0 || b > 63)) throw cursor.error("this constant shifts by {} bits", b);
    if (has_unsigned && (a < 0 || b < 0) && is_one_of(op, {"<", "<=", ">", ">=", "/", "%", ">>"}))
      throw cursor.error("this constant mixes a negative number with an unsigned one; write its value");
    const auto exact = [&]() -> Wide {
      if (op == "+") return Wide{a} + b;
      if (op == "-") return Wide{a} - b;
      if (op == "*") return Wide{a} * b;
      if (op == "/") return Wide{a} / b;
      if (op == "%") return Wide{a} % b;
      if (op == "<<") return Wide{a} << b;
      if (op == ">>") return a >> b;
      if (op == "&") return a & b;
      if (op == "|") return a | b;
      if (op == "^") return a ^ b;
      if (op == "&&") return a != 0 && b != 0;
      if (op == "||") return a != 0 || b != 0;
      if (op == "!=") return a != b;
      return a == b ? op.ends_with('=') : op.starts_with(a < b ? '<' : '>');
    }();
    using Limits = std::numeric_limits<std::int64_t>;
    if (exact < Limits::min() || exact > Limits::max()) throw cursor.error("this constant overflows 64 bits");
    return static_cast<std::int64_t>(exact);
  }
};

}  // namespace

bool is_identifier(std::string_view text) {
  return is_word(text) && std::isdigit(static_cast<unsigned char>(text[0])) == 0;
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

Token Cursor::token(std::size_t ahead) const {
  if (at_ + ahead < tokens_.size()) return tokens_[at_ + ahead];
  return {.line = tokens_.empty() ? 1 : tokens_.back().line};
}

std::string_view Cursor::take() { return done() ? "" : tokens_[at_++].text; }

bool Cursor::accept(std::string_view text) {
  if (peek() != text) return false;
  take();
  return true;
}

void Cursor::expect(std::string_view text) {
  if (!accept(text)) throw unexpected(fmt::format("`{}`", text));
}

void Cursor::skip() {
  int open = 0;
  do {
    const std::string_view text = take();
    if (is_one_of(text, {"(", "[", "{"})) ++open;
    if (is_one_of(text, {")", "]", "}"})) --open;
  } while (open > 0 && !done());
}

void Cursor::skip_template_arguments() {
  if (peek() != "<") return;
  int open = 0;
  do {
    if (peek() == "<") ++open;
    if (is_one_of(peek(), {">", ">>"})) open -= static_cast<int>(peek().size());
    skip();
  } while (open > 0 && !is_one_of(peek(), {";", "}", ""}));
}

void Cursor::skip_to(std::initializer_list<std::string_view> ends) {
  while (!done() && peek() != "}" && !is_one_of(peek(), ends)) skip();
}

std::string Cursor::text_since(const Cursor& start) const {
  std::string text;
  for (std::size_t i = start.at_; i < at_; ++i) {
    if (i > start.at_ && is_word(tokens_[i].text) && (is_word(tokens_[i - 1].text) || tokens_[i - 1].text == ",")) {
      text += ' ';
    }
    text += tokens_[i].text;
  }
  return text;
}

InputError Cursor::unexpected(std::string_view wanted) const {
  constexpr std::size_t longest_quote = 40;
  if (done()) return error("expected {}, but the text ends", wanted);
  return error("expected {}, but found `{}`", wanted, peek().substr(0, longest_quote));
}

std::int64_t read_constant(Cursor& cursor, int& depth, const std::function<std::int64_t()>& read_name) {
  return ConstantReader{cursor, depth, read_name}.conditional();
}

}  // namespace texscope::layout
