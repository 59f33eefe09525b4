// Walks a scenario's steps, and resolves its names.
#include "core/run/interpreter.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/run/checks.hpp"
#include "core/run/data.hpp"
#include "core/run/step.hpp"

namespace texscope {
namespace {

Symbol size_symbol(std::int64_t value) { return {Type::number(Scalar::u64), static_cast<Word>(value)}; }
Symbol int_symbol(std::int64_t value) { return {Type{}, to_word(static_cast<int>(value))}; }

void require_trust(const Scenario& scenario) {
  const std::vector<std::string> reasons = scenario.source.trusted ? std::vector<std::string>() : needs_trust(scenario);
  if (reasons.empty()) return;
  throw InputError("{} needs your trust, because {}. If you have read it, pass --trust", scenario.source.name,
                   listed(reasons));
}

}  // namespace

std::optional<int> Interpreter::data_index(std::string_view name) const {
  const auto found = std::ranges::find(scenario_.data, name, &Table::name);
  return found == scenario_.data.end() ? std::nullopt : std::optional(found->place.index);
}

void Interpreter::enter(const std::string& name, TextPosition at) {
  const auto earlier = std::ranges::find(defining_, name);
  if (earlier != defining_.end()) {
    fail_at(scenario_.source, at,
            fmt::format("`{0}` depends on itself: {1} -> {0}", name, fmt::join(earlier, defining_.end(), " -> ")));
  }
  if (std::ssize(defining_) >= max_expression_depth) {
    fail_at(scenario_.source, at,
            fmt::format("definitions depend on one another more than {} deep", max_expression_depth));
  }
  defining_.push_back(name);
}

const DataSet& Interpreter::data(int index) {
  if (!data_.contains(index)) {
    const Table& table = scenario_.data[index];
    enter(table.name, table.at);
    Step step(*this, table, data_spec());
    data_[index] = step.located([&] {
      DataSet made = make_data(step);
      data_bytes_ += made.values.bytes.size();
      if (data_bytes_ > max_live_bytes)
        throw InputError("the data sets are above texscope's limit of {} GiB in all", max_live_bytes >> 30);
      return made;
    });
    defining_.pop_back();
  }
  return data_[index];
}

Symbol Interpreter::variable(const Argument& argument) {
  const std::string& name = argument.entry.key;
  if (!variables_.contains(name)) {
    enter(name, argument.key_at);
    const Symbol value = Step(*this, scenario_.variables, top_spec()).evaluate(name, 0);
    if (!value.type.is_scalar()) fail_at(scenario_.source, argument.item_at[0], "a variable is one number");
    note({scenario_.variables.place.with(name), to_string(value)});
    variables_[name] = value;
    defining_.pop_back();
  }
  return variables_[name];
}

Id Interpreter::host_of_data(int index) {
  const DataSet& set = data(index);
  if (bound(set.name) == Id::none) {
    Event event = stamp;
    const AllocateHost call = lay_out(new_id(), set, packed_layout(set));
    event.call = call;
    event.function = "host";
    event.name = set.name;
    emit(std::move(event));
    bind(set.name, call.id);
    intent(call.id) = intent_of(*call.layout);
  }
  return bound(set.name);
}

Id Interpreter::bound(const std::string& name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? Id::none : found->second;
}

std::optional<Symbol> Interpreter::member(const std::string& name, std::string_view member) {
  const std::optional<int> set = data_index(name);
  if (!set && bound(name) == Id::none) return std::nullopt;
  const Resource& resource = ledger()[bound(name)];
  const Intent meant = set ? intent_of(packed_layout(data(*set))) : intent(resource.id);
  const std::int64_t pitch_bytes = resource.pitch_bytes > 0 ? resource.pitch_bytes : meant.pitch_bytes;
  const bool pitched = resource.kind == Kind::memory && resource.allocation.form != Form::flat;
  if (member == "width" || member == "height" || member == "depth") {
    return int_symbol(meant.size[member == "width" ? 0 : member == "height" ? 1 : 2]);
  }
  if (member == "bytes") return size_symbol(set ? meant.bytes() : resource.size_bytes);
  if (member == "pitch" && (pitch_bytes > 0 || pitched)) return size_symbol(pitch_bytes);
  if (member == "offset" && resource.kind == Kind::texture) return size_symbol(meant.offset_bytes);
  if (member == "xsize" && pitched) return size_symbol(resource.allocation.size.width);
  if (member == "ysize" && pitched) return size_symbol(resource.allocation.size.height);
  return std::nullopt;
}

std::optional<Symbol> Interpreter::find(const std::string& name, Context context) {
  if (const std::size_t dot = name.find('.'); dot != std::string::npos) {
    return member(name.substr(0, dot), std::string_view(name).substr(dot + 1));
  }
  if (name == "frame") return int_symbol(stamp.frame);
  if (const Argument* argument = scenario_.variables.find(name)) return variable(*argument);
  const std::optional<int> set = data_index(name);
  if (set && context == Context::values)
    return Symbol{{Type::Class::data, data(*set).values.type}, static_cast<Word>(*set)};
  const Id id = set ? host_of_data(*set) : bound(name);
  if (id == Id::none) return std::nullopt;
  const Kind kind = ledger()[id].kind;
  const Word address = to_address({id, 0});
  if (kind == Kind::texture || kind == Kind::surface) {
    return Symbol{{kind == Kind::texture ? Type::Class::texture : Type::Class::surface}, address};
  }
  const Intent& meant = intent(id);
  const bool has_type = meant.typed || (context == Context::kernel && meant.type.channels <= 4);
  return Symbol{{Type::Class::pointer, has_type ? meant.type : TexelType{Scalar::i8, 1}}, address, !meant.typed};
}

std::vector<std::string> Interpreter::names() const {
  std::vector<std::string> all = {"frame"};
  for (const Argument& argument : scenario_.variables.arguments) all.push_back(argument.entry.key);
  for (const Table& table : scenario_.data) all.push_back(table.name);
  for (const auto& [name, id] : names_) {
    if (!data_index(name)) all.push_back(name);
    if (ledger()[id].pitch_bytes > 0) all.push_back(name + ".pitch");
  }
  return all;
}

const Event& Interpreter::emit(Event event) {
  if (std::ssize(trace.events) >= max_events)
    throw InputError("the run makes more than {} calls, which is the limit", max_events);
  executor_.execute(event);
  return trace.events.emplace_back(std::move(event));
}

std::vector<Event> Interpreter::take_events() {
  steps_run_ = 0;
  return std::exchange(trace.events, {});
}

void Interpreter::note(ArgumentValue value) {
  const Place& place = value.place;
  // Generated code holds an assumed value as a constant, and has to know when it isn't one, as after a swap.
  constexpr std::int64_t compared_frames = 4;
  if (value.assumed && stamp.frame > 0 && stamp.frame < compared_frames) {
    const auto first = std::ranges::find(trace.arguments, place, &ArgumentValue::place);
    if (first != trace.arguments.end() && first->value != value.value)
      note({place.with(place.key + "_varies"), "true"});
  }
  if (noted_.emplace(place.section, place.index, place.key).second) trace.arguments.push_back(std::move(value));
}

std::size_t Interpreter::end_of_block(std::size_t repeat) const {
  std::size_t index = repeat + 1;
  while (scenario_.steps[index].name != "end")
    index = scenario_.steps[index].name == "repeat" ? end_of_block(index) + 1 : index + 1;
  return index;
}

void Interpreter::run_steps(std::size_t begin, std::size_t end) {
  if (begin == 0) require_trust(scenario_);
  for (std::size_t index = begin; index < end; ++index) {
    const Table& table = scenario_.steps[index];
    const TableSpec& spec = *find_step_spec(table.name);
    Step step(*this, table, spec);
    variables_.clear();
    stamp.origin = table.place;
    stamp.function = table.name;
    const auto require_room_for = [&](std::int64_t further_steps) {
      if (steps_run_ + further_steps > 2 * max_events)
        step.fail("", fmt::format("the run makes more than {} calls, which is the limit", max_events));
    };
    require_room_for(1);
    ++steps_run_;
    const bool enabled = step.flag("enabled", true);
    if (table.name == "repeat") {
      const std::size_t last = end_of_block(index);
      const std::int64_t count = enabled ? step.integer("count", {0, max_events}) : 0;
      // So that too many passes are refused before the first, and not after minutes.
      std::int64_t steps_of_a_pass = 0;
      for (std::size_t i = index + 1; i <= last; ++i, ++steps_of_a_pass)
        i = scenario_.steps[i].name == "repeat" ? end_of_block(i) : i;
      require_room_for(count * steps_of_a_pass);
      const std::int64_t outer_frame = stamp.frame;
      for (stamp.frame = 0; stamp.frame < count; ++stamp.frame) run_steps(index + 1, last + 1);
      stamp.frame = outer_frame;
      index = last;
    } else if (enabled && spec.run != nullptr) {
      stamp.thread = static_cast<int>(step.integer("thread", 0, {0, 3}));
      step.located([&] { spec.run(step); });
    }
  }
  variables_.clear();
}

void Interpreter::evaluate_the_rest() {
  for (const Argument& argument : scenario_.variables.arguments) {
    const std::string& name = argument.entry.key;
    if (data_index(name)) fail_at(scenario_.source, argument.key_at, fmt::format("`{}` names a data set too", name));
    if (!noted_.contains({Section::let, 0, name})) variable(argument);
  }
  for (const Table& table : scenario_.data) data(table.place.index);
}

Trace interpret(const Scenario& scenario, Model& model, const InterpretOptions& options) {
  Interpreter interpreter(scenario, model);
  interpreter.run_steps();
  run_checks(interpreter, options);
  interpreter.evaluate_the_rest();
  return std::move(interpreter.trace);
}

}  // namespace texscope
