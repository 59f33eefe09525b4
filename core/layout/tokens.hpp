// C++ source as tokens, a cursor over them, and the value of a constant expression.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/depth_guard.hpp"
#include "core/base/error.hpp"

namespace texscope::layout {

/// How deep structs, parentheses, macros and array bounds may nest.
constexpr int max_nesting = 64;

struct Token {
  std::string_view text;  ///< Into the source.
  int line = 0;
  int pack_bytes = 0;  ///< The `#pragma pack` in force; 0 for none.
};

struct Preprocessed {
  std::vector<Token> tokens;
  std::vector<std::string> undefined;  ///< Macros that conditions test and the source doesn't define.
  bool glm_aligned = false;            ///< The source makes glm's alignment depend on the instruction set.
  std::map<std::string_view, std::vector<Token>> constants;  ///< The bodies of the macros that were kept as names.
};

/// Drops comments, follows conditions and expands macros, as nvcc on Linux would. Includes are not followed.
/// With `keep_constants`, a macro that is a number, or arithmetic in parentheses, stays a name in the tokens.
Preprocessed preprocess(std::string_view source, std::string_view file_name, bool keep_constants = false);

bool is_identifier(std::string_view text);
bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices);

class Cursor {
 public:
  Cursor(std::span<const Token> tokens, std::string_view file_name) : tokens_(tokens), file_name_(file_name) {}

  /// A cursor over other tokens of the same file.
  Cursor over(std::span<const Token> tokens) const { return {tokens, file_name_}; }

  bool done() const { return at_ >= tokens_.size(); }
  /// Past the end, a token with no text.
  Token token(std::size_t ahead = 0) const;
  std::string_view peek(std::size_t ahead = 0) const { return token(ahead).text; }
  std::string_view take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// Passes one token, or a whole group if it opens one with `(`, `[` or `{`.
  void skip();
  /// Passes `<...>`, if it comes next.
  void skip_template_arguments();
  /// Passes tokens and groups, and stops before one of `ends` or a `}`.
  void skip_to(std::initializer_list<std::string_view> ends);
  /// The tokens from `start` up to here, spaced as people write them.
  std::string text_since(const Cursor& start) const;

  template <class... Args>
  InputError error(fmt::format_string<Args...> format, Args&&... args) const {
    return InputError("{}:{}: {}", file_name_, token().line, fmt::format(format, std::forward<Args>(args)...));
  }
  InputError unexpected(std::string_view wanted) const;

 private:
  std::span<const Token> tokens_;
  std::string_view file_name_;
  std::size_t at_ = 0;
};

/// One more level of recursion, up to max_nesting.
inline DepthGuard descend(int& depth, const Cursor& cursor) {
  return {depth, max_nesting,
          [&] { throw cursor.error("this nests deeper than the limit of {} levels", max_nesting); }};
}

/// Reads an integer expression in 64 bits, refusing overflow. `read_name` reads an operand that starts with a name.
std::int64_t read_constant(Cursor& cursor, int& depth, const std::function<std::int64_t()>& read_name);

}  // namespace texscope::layout
