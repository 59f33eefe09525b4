// The state of a scenario while it runs: its names, its data and its loop counter.
#pragma once

#include <map>
#include <set>

#include "core/expr/parser.hpp"
#include "core/run/trace.hpp"

namespace texscope {

/// Logical data. A record's numbers are its channels, in the order of its leaves.
struct DataSet {
  std::string name;
  Image values;
  std::optional<StructLayout> record;
};

/// What a resource is meant to hold. Arguments that are left out are assumed from it; no rule ever sees it.
struct Intent {
  TexelType type;
  std::int64_t element_bytes = 0;
  Extent size{0, 0, 0};
  std::int64_t pitch_bytes = 0;  ///< Where the rows are known not to be packed.
  std::int64_t slice_rows = 0;
  bool stated = false;            ///< The step said so; otherwise it follows what is copied or stored there.
  bool typed = false;             ///< The pointer has `type` as its C type.
  std::int64_t offset_bytes = 0;  ///< What binding a texture reference returned.

  static Intent of(TexelType type, Extent size) { return {type, type.bytes(), size, 0, 0, true}; }
  std::int64_t row_bytes() const { return size.width * element_bytes; }
  std::int64_t bytes() const { return capped_product({row_bytes(), size.height, size.depth}); }
};

/// What a name means depends on where it stands.
enum class Context {
  argument,  ///< A data set is its host memory, and a pointer of no stated type counts bytes.
  kernel,    ///< Such a pointer has the type that it is meant to hold.
  values,    ///< A data set gives its values.
};

class Interpreter {
 public:
  Interpreter(const Scenario& scenario, Executor& executor) : scenario_(scenario), executor_(executor) {}

  void run_steps() { run_steps(0, scenario_.steps.size()); }
  void run_steps(std::size_t begin, std::size_t end);
  /// The index of the `end` that closes a `repeat`.
  std::size_t end_of_block(std::size_t repeat) const;
  /// Hands the events so far over. They no longer count towards the limit on calls.
  std::vector<Event> take_events();
  /// Evaluates what no step used, so that its mistakes are reported and its values shown.
  void evaluate_the_rest();

  const Scenario& scenario() const { return scenario_; }
  const Ledger& ledger() const { return executor_.ledger(); }

  std::optional<Symbol> find(const std::string& name, Context context);
  std::vector<std::string> names() const;
  /// Id::none for a name that no resource has.
  Id bound(const std::string& name) const;
  void bind(const std::string& name, Id id) { names_[name] = id; }
  Id new_id() { return static_cast<Id>(++last_id_); }
  Intent& intent(Id id) { return intents_[id]; }

  std::optional<int> data_index(std::string_view name) const;
  const DataSet& data(int index);

  /// Has the event carried out, and keeps it.
  const Event& emit(Event event);
  /// Keeps the first value of each place.
  void note(ArgumentValue value);

  Trace trace;
  /// What the running table's calls are stamped with.
  Event stamp;

 private:
  Symbol variable(const Argument& argument);
  Id host_of_data(int index);
  std::optional<Symbol> member(const std::string& name, std::string_view member);
  /// Refuses a definition that depends on itself.
  void enter(const std::string& name, TextPosition at);

  const Scenario& scenario_;
  Executor& executor_;
  std::map<std::string, Id> names_;
  std::map<Id, Intent> intents_;
  std::uint32_t last_id_ = 0;
  std::map<int, DataSet> data_;
  std::int64_t data_bytes_ = 0;
  std::map<std::string, Symbol> variables_;  ///< Valid for one step, since they may use `frame` and pitches.
  std::vector<std::string> defining_;
  std::set<std::tuple<Section, int, std::string>> noted_;
  std::int64_t steps_run_ = 0;
};

/// An Interpreter's names, for the parser.
class ContextScope : public Scope {
 public:
  ContextScope(Interpreter& interpreter, Context context) : interpreter_(interpreter), context_(context) {}

  std::optional<Symbol> find(const std::string& name) override { return interpreter_.find(name, context_); }
  std::vector<std::string> names() const override { return interpreter_.names(); }
  std::span<const StructLayout> structs() const override { return interpreter_.scenario().structs; }

 private:
  Interpreter& interpreter_;
  Context context_;
};

}  // namespace texscope
