// Parses C expressions and statements into a Program.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/depth_guard.hpp"
#include "core/expr/builder.hpp"
#include "core/expr/lexer.hpp"

namespace texscope {

struct Symbol {
  Type type;
  Word value = 0;
  bool type_assumed = false;
};

/// The names that come from outside the text.
class Scope {
 public:
  Scope() = default;
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  virtual ~Scope() = default;

  /// A name may have a member, as in "src.pitch".
  virtual std::optional<Symbol> find(const std::string& name) = 0;
  virtual std::vector<std::string> names() const = 0;
  virtual std::span<const StructLayout> structs() const = 0;
};

/// Why a variable or a resource can't have this name; empty if it can.
std::string name_objection(std::string_view name);

/// Every method throws ExpressionError.
class Parser {
 public:
  /// With `threads`, the program has the ints x, y and z.
  Parser(Program& program, Scope& scope, bool threads);

  Node expression(ProgramText text);
  /// Appends to the program's body.
  void statements(ProgramText text);
  /// Appends `T value = read; write = value;`. A `write` that is a surface write names `value` itself.
  void read_and_write(ProgramText read, ProgramText write);

 private:
  /// One more level of recursion.
  DepthGuard descend();

  void open(ProgramText text);
  const Token& peek(std::size_t ahead = 0) const;
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string word();
  [[noreturn]] void unexpected(std::string_view wanted) const;
  Span since(int begin) const { return {begin, tokens_[next_ - 1].end()}; }

  // parser.cpp
  std::optional<Type> type_name();
  Node conditional();
  Node binary(int lowest_precedence);
  Node unary();
  Node postfix(Node value);
  Node primary();
  Node size_operator(bool offset);
  Node call(const std::string& name, int begin, std::optional<Node> first);
  std::optional<int> find_variable(const std::string& name);
  Node named(const std::string& name, int begin);

  // statements.cpp
  Statement statement();
  Statement block(bool braces);
  Statement loop();
  Statement simple();
  Statement declaration(const std::string& name, Node value, Span span);
  Statement assignment(Node target, Node value);

  Program& program_;
  Scope& scope_;
  Builder builder_;
  std::string text_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int nesting_ = 0;
  std::map<std::string, int> outer_;
  std::vector<std::map<std::string, int>> locals_{1};
};

}  // namespace texscope
