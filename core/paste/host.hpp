// Follows pasted host code without running it: numbers stay expressions, and the calls that texscope knows become
// steps.
#pragma once

#include <span>

#include "core/base/depth_guard.hpp"
#include "core/paste/sketch.hpp"

namespace texscope::paste {

/// The names that one call of a function sees.
struct Frame {
  std::vector<std::map<std::string, int>> scopes;
  std::map<std::string, TypeName> types;  ///< Template parameters.
  int self = -1;
  std::string owner;
  Value result;
};

/// A call, with its arguments evaluated.
struct Invocation {
  std::string name;
  std::vector<Value> arguments;
  std::vector<Expr> types;  ///< Template arguments.
  Spot at;

  /// Past the last, a value that is unknown and has no name.
  const Value& operator[](std::size_t index) const;
};

class Host {
 public:
  /// With `trusted`, a kernel that the model can't run keeps its source.
  Host(const Unit& source, bool trusted) : unit(source), keeps_source(trusted) {}

  /// Follows the loose statements, `main`, and the functions that nothing calls.
  void follow_program();

  Value evaluate(const Expr& expr);
  Value read(int cell);
  void store(int cell, Value value);
  /// The variable that a pointer or an address leads to.
  int target_of(const Value& pointer, const std::string& index = "0");
  /// The variable with the members of a struct, or of one that is pointed to; -1 if the value is none.
  int record_of(const Value& value);
  Value field(int record, std::string_view path);
  /// A variable that exists already.
  std::optional<int> find_variable(const std::string& name) const;
  int variable(const std::string& name);
  int declare(const Declarator& declared, bool initialize = true);
  TypeName resolved(TypeName type) const;
  /// `text` as a number of that type, with a cast if C's conversion would change it.
  std::string converted(const std::string& text, const TypeName& type) const;
  const Routine* find_routine(const std::string& name, std::size_t arguments, const std::string& owner = "") const;
  /// Template parameters from the explicit arguments, and from the pointers among the others.
  std::map<std::string, TypeName> deduce(const Routine& routine, const Invocation& call) const;
  /// Refuses code that takes too long to follow.
  void spend(std::int64_t work);

  const Unit& unit;
  const bool keeps_source;
  Sketch sketch;
  std::set<std::string> launched;
  std::optional<std::size_t> main_start;  ///< While `main` is followed, its first step.
  bool has_context = false;               ///< A call has made a GL context current.

 private:
  enum class Flow { next, stop, skip, leave };

  /// One more level of recursion.
  DepthGuard descend();

  // host_expressions.cpp
  Value compute(const Expr& expr);
  Value named(const Expr& expr);
  int place(const Expr& expr);
  int member_of(int record, const std::string& name);
  Value unary(const Expr& expr);
  Value binary(const Expr& expr);
  Value arithmetic(std::string_view mark, const Value& left, const Value& right);
  Value conditional(const Expr& expr);
  Value cast(Value value, const TypeName& type);
  Value size_of(const Expr& expr);
  std::optional<bool> truth(const Value& value) const;
  void copy_members(int from, int to);

  // host_calls.cpp
  Value call(const Expr& expr);
  Value method(const Expr& expr, const Invocation& invocation);
  Value enter(const Routine& routine, const Invocation& invocation, std::span<const Expr> written, Frame frame);
  Value generate(const std::string& name, const Value& function, const Invocation& invocation);
  std::optional<Value> library(const Expr& expr, const Invocation& invocation);
  Value unknown_call(const Expr& expr, const Invocation& invocation);
  Value allocate(const TypeName& element, const std::string& bytes);
  Value record(std::span<const std::string> names, std::span<const Value> values, const std::string& missing = "0");
  void construct(int cell, const Invocation& invocation, std::span<const Expr> written);
  Invocation invocation_of(const std::string& name, std::span<const Expr> written, Spot at);

  // host_statements.cpp
  Flow execute(const Stmt& stmt);
  Flow perform(const Stmt& stmt);
  Flow sequence(std::span<const Stmt> statements);
  Flow branch(const Stmt& stmt);
  Flow choice(const Stmt& stmt);
  Flow loop(const Stmt& stmt);
  Flow unroll(const Stmt& stmt, int most_passes);
  bool repeat(const Stmt& body, int counter, const std::string& count, Spot at);
  void data_loop(const Stmt& stmt, int counter, const std::string& bound);
  bool makes_calls(const Stmt& stmt);
  bool makes_calls(const Routine& routine);
  void note_comparison(std::string_view mark, const std::string& left, const std::string& right);

  // entry_points.cpp
  void follow_root(const Routine& routine);
  void follow_callbacks();

  std::vector<Frame> frames_{1};
  std::vector<Counter> counters_;                    ///< Of the loops over data that are open.
  std::vector<std::pair<int, std::int64_t>> reads_;  ///< Variables, each with the time when it had been written.
  std::map<const Routine*, bool> calling_;
  std::set<const Routine*> entered_;
  std::vector<const Routine*> callbacks_;
  std::int64_t work_ = 0;
  int depth_ = 0;
};

/// Whether a function of this name is CUDA's or GL's.
bool is_api_name(std::string_view name);
/// Whether it is a launch, or a call of theirs that does more than report an error.
bool is_work(const Expr& expr);
/// Whether a call of this name frees or destroys something.
bool clears_up(std::string_view name);
/// The members of a CUDA struct in the order of its initializers; none for other types.
std::vector<std::string> builtin_members(const std::string& type);

/// `configuration` is what stands between the angle brackets.
void follow_launch(Host& host, const Invocation& call, const Invocation& configuration);

}  // namespace texscope::paste
