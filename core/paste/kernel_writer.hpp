// Rewrites a pasted kernel as the body of a fetch step, which the model can run.
#pragma once

#include "core/base/depth_guard.hpp"
#include "core/paste/calls.hpp"

namespace texscope::paste {

/// kernel_expressions.cpp rewrites expressions, and kernel_statements.cpp the rest. Each method throws Unfollowed at
/// what a fetch step can't hold.
class KernelWriter {
 public:
  /// `block` and `grid` have three sides each.
  KernelWriter(Host& host, std::vector<std::string> block, std::vector<std::string> grid)
      : host_(host), sketch_(host.sketch), block_(std::move(block)), grid_(std::move(grid)) {}

  /// Returns the statements, with marks.
  std::string write(const Routine& kernel, const Invocation& call);

  std::array<Item, 3> guards;  ///< The bounds that the kernel keeps x, y and z within.
  bool covers_guards = false;  ///< Its threads loop until they reach those, whatever the grid.
  int axes = 0;                ///< How many of x, y and z it uses.
  int printed = -1;            ///< The memory that stands for what it prints. Its index is `printed_index`.
  std::map<std::string, std::string> spellings;

  static constexpr const char* printed_index = "_printed_index";

 private:
  /// A rewritten expression.
  struct Piece {
    /// The parts that a thread's coordinate is put together from, and then that.
    enum class Part { none, thread, block, block_size, block_start, coordinate };
    std::string text;
    TypeName type;
    std::string uniform;  ///< Where all threads have the same value: that, in the scenario's names.
    Part part = Part::none;
    int axis = 0;
    std::optional<Value> host;                   ///< A struct or a texture of the host's.
    bool in_memory = false;                      ///< A struct, and `text` is its address.
    std::map<std::string, std::string> members;  ///< A local struct's variables.
  };
  using Names = std::map<std::string, Piece>;

  /// One more level of recursion.
  DepthGuard descend();

  /// The names of a function that is being written.
  struct Activation {
    const Routine* routine = nullptr;
    std::vector<Names> scopes{1};
    std::map<std::string, TypeName> types;
    std::string result;
  };

  // kernel_expressions.cpp
  Piece piece(const Expr& expr);
  /// One that is a value or a pointer.
  Piece value(const Expr& expr);
  Piece rewrite(const Expr& expr);
  Piece named(const Expr& expr);
  Piece from_host(const Value& given, const TypeName& type, const std::string& name);
  Piece builtin(const std::string& name, int axis);
  Piece member(const Expr& expr);
  Piece member_of(const Piece& owner, const std::string& name);
  Piece element(const Piece& pointer, const std::string& index);
  Piece binary(const std::string& mark, const Piece& left, const Piece& right);
  Piece cast(const Piece& operand, const TypeName& type);
  Piece call(const Expr& expr);
  Piece access(const Expr& expr);
  Piece make_vector(TexelType type, std::span<const Expr> parts);
  Piece inline_call(const Routine& routine, const Expr& expr);
  TypeName resolved(const TypeName& type) const;
  std::string spelled(const TypeName& type) const;

  // kernel_statements.cpp
  void statement(const Stmt& stmt);
  void statements(std::span<const Stmt> all, bool outermost);
  std::string nested(std::span<const Stmt> all);
  void declare(const Declarator& declared);
  Piece declare_local(const std::string& name, TypeName type, const std::string& initial, Spot at);
  void bind_parameter(const Declarator& parameter, Piece argument);
  void assign(const Expr& expr);
  void print(const Expr& expr);
  void loop(const Stmt& stmt);
  Spot spot_of_bound(const Expr& bound) const;
  bool take_guard(const Expr& condition, bool inside);
  bool take_loop(const Stmt& stmt);
  bool is_assigned(const std::string& name, Spot declared_at = {}) const;
  void emit(const std::string& line, Spot at = {});

  Host& host_;
  Sketch& sketch_;
  std::vector<std::string> block_;
  std::vector<std::string> grid_;
  std::vector<Activation> active_;
  std::set<std::string> locals_;
  Names first_values_;                  ///< Of the locals, before any loop moves them on.
  std::map<std::string, Spot> passed_;  ///< Where the launch gives each parameter.
  std::string body_;
  std::string indent_;
  int depth_ = 0;
  int loops_ = 0;
  bool has_stored_ = false;
};

/// The CUDA C++ of a kernel and of what it uses, for NVRTC. Each of `references` becomes a last parameter.
std::string kernel_source(Host& host, const Routine& kernel, const std::vector<std::string>& references);
/// The definition of one of the unit's aggregates, under its name.
std::string struct_source(const Unit& unit, const std::string& name);
/// The kernel, and the pasted functions that it calls.
std::vector<const Routine*> routines_used(const Unit& unit, const Routine& kernel);

}  // namespace texscope::paste
