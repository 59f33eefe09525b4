// Splits C++ into tokens, and does the preprocessor's work on them.
#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <set>

#include "core/layout/tokens.hpp"

namespace texscope::layout {
namespace {

using Tokens = std::vector<Token>;

constexpr std::size_t max_expanded_tokens = 2'000'000;

constexpr std::string_view predefined = R"(
#define __cplusplus 202002L
#define __CUDACC__ 1
#define __NVCC__ 1
#define __GNUC__ 14
#define __linux__ 1
#define __device_builtin__
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_align__(n) __attribute__((aligned(n)))
)";

std::size_t length_through(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t at = text.find(end, from);
  return at == std::string_view::npos ? text.size() : at + end.size();
}

/// The length of a backslash that ends a line, with the line break, or 0. Compilers allow spaces between the two.
std::size_t splice_length(std::string_view text) {
  if (!text.starts_with('\\')) return 0;
  const std::size_t end = text.find_first_not_of(" \t\r\f\v", 1);
  return end != std::string_view::npos && text[end] == '\n' ? end + 1 : 0;
}

/// Lines are joined before comments are sought, so a backslash carries one on to the next line.
std::size_t line_comment_length(std::string_view text) {
  std::size_t length = 2;
  while (length < text.size() && text[length] != '\n')
    length += std::max<std::size_t>(splice_length(text.substr(length)), 1);
  return length;
}

/// The length of a comment or a joined line at the start of `text`, or 0.
std::size_t blank_length(std::string_view text) {
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  if (text.starts_with("//")) return line_comment_length(text);
  if (const std::size_t splice = splice_length(text); splice > 0) return splice;
  // Outside comments and strings, bytes past ASCII are byte-order marks and the no-break spaces of web pages.
  const auto first = static_cast<unsigned char>(text[0]);
  return first != '\n' && (first <= ' ' || first > '~') ? 1 : 0;
}

std::size_t token_length(std::string_view text) {
  const auto in_word = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  std::size_t length = 1;
  if (text.starts_with("R\"")) {
    return length_through(text, fmt::format("){}\"", text.substr(2, text.find('(') - 2)), 2);
  }
  if (text[0] == '"' || text[0] == '\'') {
    while (length < text.size() && text[length] != text[0] && text[length] != '\n') {
      length += text[length] == '\\' ? std::max<std::size_t>(splice_length(text.substr(length)), 2) : 1;
    }
    return length >= text.size() ? text.size() : length + (text[length] == '\n' ? 0 : 1);
  }
  if (!in_word(text[0]))
    return is_one_of(text.substr(0, 2), {"::", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "->"}) ? 2 : 1;
  const bool number = !is_identifier(text);
  while (length < text.size() && (in_word(text[length]) || (number && is_one_of(text.substr(length, 1), {".", "'"})))) {
    ++length;
  }
  return length;
}

/// Takes the tokens of one logical line from the front of `text`.
Tokens take_line(std::string_view& text, int& line) {
  Tokens tokens;
  while (!text.empty()) {
    const std::size_t blank = blank_length(text);
    const std::string_view piece = text.substr(0, blank > 0 ? blank : token_length(text));
    const int first_line = line;
    text.remove_prefix(piece.size());
    line += static_cast<int>(std::ranges::count(piece, '\n'));
    if (piece == "\n") break;
    if (blank == 0) tokens.push_back({piece, first_line});
  }
  return tokens;
}

struct Macro {
  std::optional<std::vector<std::string_view>> parameters;
  Tokens body;
  bool expanding = false;
  bool kept = false;  ///< Outside conditions it stays a name.
};

/// A number, or arithmetic in parentheses: the same value wherever it is used.
bool is_constant(const Macro& macro) {
  const Tokens& body = macro.body;
  if (macro.parameters || body.empty()) return false;
  if (body.size() == 1) return std::isdigit(static_cast<unsigned char>(body[0].text[0])) != 0;
  Cursor cursor(body, "");
  cursor.skip();
  return body[0].text == "(" && cursor.done() && std::ranges::none_of(body, [](const Token& token) {
           return is_one_of(token.text, {".", "->", "[", ",", "="});
         });
}

class Preprocessor {
 public:
  explicit Preprocessor(std::string_view file_name) : file_name_(file_name) {}

  bool keeps_constants = false;

  void read(std::string_view text) {
    for (int line = 1; !text.empty();) {
      const Tokens tokens = take_line(text, line);
      if (!tokens.empty() && tokens[0].text == "#") {
        flush();
        directive(std::span(tokens).subspan(1));
      } else if (active()) {
        pending_.insert(pending_.end(), tokens.begin(), tokens.end());
      }
    }
    flush();
  }

  Preprocessed finish() {
    for (const std::string_view name : tested_) {
      if (!macros_.contains(name) && !name.starts_with('_')) result_.undefined.emplace_back(name);
    }
    result_.glm_aligned = macros_.contains("GLM_FORCE_DEFAULT_ALIGNED_GENTYPES");
    return std::move(result_);
  }

 private:
  enum class Branch { taken, waiting, finished };

  bool active() const { return branches_.empty() || branches_.back() == Branch::taken; }

  void flush() {
    in_code_ = true;
    expand(pending_, result_.tokens);
    in_code_ = false;
    pending_.clear();
  }

  void directive(std::span<const Token> tokens) {
    Cursor cursor(tokens, file_name_);
    const std::string_view word = cursor.take();
    if (is_one_of(word, {"if", "ifdef", "ifndef"})) {
      branches_.push_back(active() ? choose(tokens) : Branch::finished);
    } else if (is_one_of(word, {"elif", "else"}) && !branches_.empty()) {
      branches_.back() = branches_.back() == Branch::waiting ? choose(tokens) : Branch::finished;
    } else if (word == "endif" && !branches_.empty()) {
      branches_.pop_back();
    } else if (active()) {
      if (word == "define") define(cursor);
      if (word == "undef") macros_.erase(cursor.take());
      if (word == "pragma" && cursor.accept("pack")) pack(tokens.subspan(1));
    }
  }

  bool defined(std::string_view name) {
    tested_.insert(name);
    return macros_.contains(name);
  }

  Branch choose(std::span<const Token> tokens) { return holds(tokens) ? Branch::taken : Branch::waiting; }

  bool holds(std::span<const Token> tokens) {
    Cursor cursor(tokens, file_name_);
    const std::string_view word = cursor.take();
    if (word == "else") return true;
    if (word.ends_with("def")) return defined(cursor.take()) == (word == "ifdef");
    Tokens condition;
    while (!cursor.done()) {
      condition.push_back(cursor.token());
      if (cursor.take() != "defined") continue;
      const bool parenthesized = cursor.accept("(");
      condition.back().text = defined(cursor.take()) ? "1" : "0";
      if (parenthesized) cursor.accept(")");
    }
    Tokens expanded;
    expand(condition, expanded);
    cursor = Cursor(expanded, file_name_);
    return 0 != read_constant(cursor, depth_, [&] {
             tested_.insert(cursor.take());
             if (cursor.peek() == "(") cursor.skip();
             return 0;
           });
  }

  void define(Cursor& cursor) {
    const std::string_view name = cursor.take();
    Macro macro;
    if (cursor.peek() == "(" && cursor.peek().begin() == name.end()) {
      macro.parameters.emplace();
      for (cursor.take(); !cursor.done() && !cursor.accept(")"); cursor.take()) {
        if (is_identifier(cursor.peek())) macro.parameters->push_back(cursor.peek());
      }
    }
    for (; !cursor.done(); cursor.take()) macro.body.push_back(cursor.token());
    macro.kept = keeps_constants && is_constant(macro) && !result_.constants.contains(name);
    if (macro.kept) {
      in_code_ = true;
      expand(macro.body, result_.constants[name]);
      in_code_ = false;
    }
    macros_[name] = std::move(macro);
  }

  /// `tokens` starts at the word `pack`.
  void pack(std::span<const Token> tokens) {
    Tokens expanded;
    expand(tokens, expanded);
    Cursor cursor(expanded, file_name_);
    cursor.take();
    cursor.expect("(");
    if (cursor.peek() == ")") pack_bytes_ = 0;
    for (; !cursor.accept(")"); cursor.accept(",")) {
      if (cursor.accept("push")) {
        pushed_packs_.push_back(pack_bytes_);
      } else if (cursor.accept("pop")) {
        if (pushed_packs_.empty()) continue;
        pack_bytes_ = pushed_packs_.back();
        pushed_packs_.pop_back();
      } else if (is_one_of(cursor.peek(), {"1", "2", "4", "8", "16"})) {
        pack_bytes_ = std::stoi(std::string(cursor.take()));
      } else {
        throw cursor.unexpected("push, pop, 1, 2, 4, 8 or 16 in `#pragma pack`");
      }
    }
  }

  void expand(std::span<const Token> tokens, Tokens& out) {
    for (Cursor cursor(tokens, file_name_); !cursor.done();) {
      const Token token = cursor.token();
      spend(1, cursor);
      if (is_one_of(token.text, {"_Pragma", "__pragma"}) &&
          (cursor.peek(2) == "pack" || cursor.peek(2).starts_with("\"pack"))) {
        throw cursor.error("packing through `{}` is not supported; write `#pragma pack`", token.text);
      }
      const auto found = macros_.find(token.text);
      if (found == macros_.end() || found->second.expanding || (found->second.kept && in_code_) ||
          (found->second.parameters && cursor.peek(1) != "(")) {
        out.push_back({cursor.take(), token.line, pack_bytes_});
        continue;
      }
      const DepthGuard level = descend(depth_, cursor);
      Macro& macro = found->second;
      cursor.take();
      const Tokens body = substitute(macro, cursor, token.line);
      macro.expanding = true;
      expand(body, out);
      macro.expanding = false;
    }
  }

  /// Reads the macro's arguments, if it has any, and returns its body with them in place.
  Tokens substitute(const Macro& macro, Cursor& cursor, int line) {
    std::map<std::string_view, Tokens> arguments;
    if (macro.parameters) {
      cursor.take();
      for (const std::string_view parameter : *macro.parameters) {
        expand(read_argument(cursor, ","), arguments[parameter]);
        cursor.accept(",");
      }
      expand(read_argument(cursor, ")"), arguments["__VA_ARGS__"]);
      cursor.accept(")");
    }
    Tokens body;
    for (const Token& token : macro.body) {
      const auto argument = arguments.find(token.text);
      if (argument != arguments.end() && !body.empty() && body.back().text == "#") {
        body.back().text = R"("")";  // What the string says matters to no reader of these tokens.
        continue;
      }
      const std::span<const Token> pieces =
          argument == arguments.end() ? std::span(&token, 1) : std::span<const Token>(argument->second);
      spend(pieces.size() + 1, cursor);
      for (const Token& piece : pieces) body.push_back({piece.text, line});
    }
    return body;
  }

  static Tokens read_argument(Cursor& cursor, std::string_view end) {
    Tokens tokens;
    for (int open = 0; !cursor.done() && (open > 0 || !is_one_of(cursor.peek(), {end, ")"})); cursor.take()) {
      open += cursor.peek() == "(" ? 1 : cursor.peek() == ")" ? -1 : 0;
      tokens.push_back(cursor.token());
    }
    return tokens;
  }

  void spend(std::size_t tokens, const Cursor& cursor) {
    spent_ += tokens;
    if (spent_ > max_expanded_tokens)
      throw cursor.error("macros expand past the limit of {} tokens", max_expanded_tokens);
  }

  std::string_view file_name_;
  Preprocessed result_;
  Tokens pending_;
  std::map<std::string_view, Macro> macros_;
  std::set<std::string_view> tested_;
  std::vector<Branch> branches_;
  std::vector<int> pushed_packs_;
  int pack_bytes_ = 0;
  int depth_ = 0;
  bool in_code_ = false;
  std::size_t spent_ = 0;
};

}  // namespace

Preprocessed preprocess(std::string_view source, std::string_view file_name, bool keep_constants) {
  Preprocessor preprocessor(file_name);
  preprocessor.read(predefined);
  preprocessor.keeps_constants = keep_constants;
  preprocessor.read(source);
  return preprocessor.finish();
}

}  // namespace texscope::layout
