// A launch as a step: a fetch where the model can run the kernel, and otherwise a kernel of the user's own.
#include <boost/algorithm/string/replace.hpp>

#include <algorithm>

#include "core/diagnose/counters.hpp"
#include "core/explain/words.hpp"
#include "core/expr/affine.hpp"
#include "core/expr/functions.hpp"
#include "core/paste/kernel_effects.hpp"
#include "core/paste/kernel_writer.hpp"

namespace texscope::paste {
namespace {

using Is = Value::What;
using Form = Expr::What;

/// A dim3 or a number, as three items. They have no text where the code doesn't tell.
std::vector<Item> sides_of(Host& host, const Value& given) {
  const Value value = host.sketch.settled(given);
  if (value.is(Is::number)) return {{value.text, value.at}, {"1"}, {"1"}};
  const bool is_int =
      value.is(Is::unknown) && value.index >= 0 && parse_texel_type(host.sketch.cells[value.index].type.name);
  if (!value.is(Is::record) || is_int) return std::vector<Item>(3);
  const Descriptor sides(host, value);
  std::vector<Item> items;
  for (const char* axis : {"x", "y", "z"}) {
    const Value side = host.sketch.settled(sides.has(axis) ? sides[axis] : Value::number("1"));
    if (!side.is(Is::number)) return std::vector<Item>(3);
    items.push_back({side.text, side.at});
  }
  return items;
}

std::vector<std::string> texts_of(const std::vector<Item>& items) {
  return {items[0].text, items[1].text, items[2].text};
}

int axes_used(const std::vector<const Routine*>& routines) {
  int axes = 1;
  for (const Routine* routine : routines) {
    for_each_expr(routine->body, [&](const Expr& expr) {
      if (expr.what == Form::member && expr.parts[0].text.ends_with("Idx"))
        axes = std::max(axes, expr.text == "z" ? 3 : expr.text == "y" ? 2 : 1);
    });
  }
  return axes;
}

bool uses_name(const std::vector<const Routine*>& routines, std::string_view name) {
  bool found = false;
  for (const Routine* routine : routines)
    for_each_expr(routine->body, [&](const Expr& expr) { found |= expr.is(Form::name, name); });
  return found;
}

/// The counts of the threads and the loops by which an index goes, from the shortest step on. None without a loop.
std::vector<std::string> looped_sides(const Kernel& kernel, const Node& index, const std::array<Term, 3>& threads) {
  const std::vector<texscope::Counter> counters = counters_of(kernel, index, threads);
  const std::optional<Affine> form = counted_form(kernel, index, counters);
  if (!form || std::ranges::none_of(counters, &texscope::Counter::loops)) return {};
  std::multimap<double, std::string> by_step;
  for (std::size_t i = 0; i < counters.size(); ++i)
    by_step.emplace(std::abs(form->step[i]), (counters[i].count + Term::constant(counters[i].first)).text());
  std::vector<std::string> sides;
  for (const auto& [step, side] : by_step) sides.push_back(side);
  return sides;
}

/// A load or a store that takes every third number works on texels of three.
TexelType texel_stepped_over(const Program& program, const Node& access) {
  const TexelType type = program.sites[access.index].type;
  const std::optional<Affine> place = affine_form(program, access.children[0]);
  const double channels = place ? place->step[0] / type.bytes() : 0;
  return type.channels == 1 && channels >= 2 && channels <= 4 ? TexelType{type.scalar, static_cast<int>(channels)}
                                                              : type;
}

/// Whether the first store moves along a row with the thread's y, and from row to row with its x.
bool runs_down_columns(const Program& program) {
  std::optional<bool> found;
  for_each_node(program.body, [&](const Node& node) {
    if (found || node.op != Op::access || node.type.of != Type::Class::nothing) return;
    const bool is_store = program.sites[node.index].kind == AccessKind::store;
    const std::optional<Affine> place = affine_form(program, node.children[is_store ? 0 : 1]);
    found = place && place->step[1] > 0 && (is_store ? place->step[0] > place->step[1] : place->step[0] == 0);
  });
  return found.value_or(false);
}

/// The same threads under each other's names, so that x runs along the rows, as the rules take it to.
void exchange_axes(DraftStep& step) {
  for (DraftArgument& argument : step.arguments) {
    if (argument.is_list) std::swap(argument.items[0], argument.items[1]);
    if (argument.key == "body") argument.items[0].text = renamed(argument.items[0].text, {{"x", "y"}, {"y", "x"}});
  }
  std::swap(step.spellings["x"], step.spellings["y"]);
}

class Launcher {
 public:
  Launcher(Host& host, const Routine& kernel, Invocation call, const Invocation& configuration)
      : host_(host),
        sketch_(host.sketch),
        kernel_(kernel),
        call_(std::move(call)),
        used_(routines_used(host.unit, kernel)),
        grid_(sides_of(host, configuration[0])),
        block_(sides_of(host, configuration[1])),
        axes_(axes_used(used_)) {
    if (configuration.arguments.size() > 3) stream_ = StepMaker(host, "fetch", {}).convert("stream", configuration[3]);
    if (block_[0].text.empty()) block_ = {{axes_ == 1 ? "256" : "16"}, {axes_ == 1 ? "1" : "16"}, {"1"}};
    shows_grid_ = !grid_[0].text.empty();
    if (!shows_grid_)
      sketch_.remark(Remark::What::assumed, fmt::format("`{}` is launched with enough threads", kernel.name));
    if (!shows_grid_) grid_ = {{"8"}, {axes_ > 1 ? "8" : "1"}, {axes_ > 2 ? "8" : "1"}};
    // The threads of a kernel that knows of no blocks are as many as its data needs.
    if (configuration.arguments.empty() && !uses_name(used_, "blockIdx") && !uses_name(used_, "blockDim"))
      grid_ = {{"1"}, {"1"}, {"1"}};
    // What the launch leaves out is what the parameter is named after.
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
      if (i >= call_.arguments.size()) call_.arguments.emplace_back();
      if (call_[i].is(Is::unknown) && call_[i].index < 0 && call_[i].at.begin < 0)
        call_.arguments[i] = guess_argument(kernel.parameters[i]);
    }
  }

  void add_fetch() {
    KernelWriter writer(host_, texts_of(block_), texts_of(grid_));
    std::string body = writer.write(kernel_, call_);
    DraftStep step{"fetch", call_.at};
    std::vector<Item> threads(writer.guards.begin(), writer.guards.end());
    const bool fits_grid = !shows_grid_ || writer.covers_guards;
    for (int axis = 0; axis < 3; ++axis) {
      if (!threads[axis].text.empty()) continue;
      threads[axis].text = writer.covers_guards ? "1" : product({grid_[axis].text, block_[axis].text});
      if (!shows_grid_ && axis < writer.axes)
        threads[axis].text = sketch_.number(
            host_.read(host_.variable(std::array{writer.axes == 1 ? "count" : "width", "height", "depth"}[axis])));
    }
    std::size_t axes = 3;
    while (axes > 1 && sketch_.numbers.certain(threads[axes - 1].text) == 1 &&
           (fits_grid || sketch_.numbers.certain(product({grid_[axes - 1].text, block_[axes - 1].text})) == 1))
      --axes;
    const std::string index =
        axes == 1
            ? "x"
            : combined(
                  product({axes == 2 ? "y" : combined(product({"z", threads[1].text}), "+", "y"), threads[0].text}),
                  "+", "x");
    boost::replace_all(body, KernelWriter::printed_index, index);
    const auto first = [&](std::vector<Item> items) {
      return std::vector(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(axes));
    };
    step.set("threads", first(threads));
    if (!writer.covers_guards) step.set("block", first(block_));
    if (!fits_grid) step.set("grid", first(grid_));
    step.set("stream", stream_).set_text("body", without_marks(body, &step.anchors));
    step.spellings = writer.spellings;
    for (int axis = 0; axis < 3; ++axis) {
      for (const auto& [mark, name] : {std::pair{"%", "threadIdx"}, {"/", "blockIdx"}}) {
        const std::string part = combined(std::string(1, "xyz"[axis]), mark, block_[axis].text);
        step.spellings[part] = fmt::format("{}.{}", name, "xyz"[axis]);
        step.guessed |= !shows_grid_ && words::contains(step.item("body").text, part);
      }
      const auto is_one = [&](const Item& side) { return sketch_.numbers.certain(side.text) == 1; };
      step.spellings.try_emplace(
          std::string(1, "xyz"[axis]),
          fmt::format(fmt::runtime(is_one(grid_[axis])    ? "threadIdx.{0}"
                                   : is_one(block_[axis]) ? "blockIdx.{0}"
                                                          : "(blockIdx.{0} * blockDim.{0} + threadIdx.{0})"),
                      "xyz"[axis]));
    }
    step.guarded =
        std::ranges::any_of(writer.guards, [](const Item& guard) { return !guard.text.empty(); }) || !shows_grid_;
    if (step.find("body") == nullptr) throw Unfollowed{"it does nothing that can be followed"};
    if (axes > 1 && runs_down_columns(parse_body(sketch_, step))) exchange_axes(step);
    note_accesses(step, writer.printed);
    for (const Value& given : call_.arguments) {
      const Value argument = sketch_.settled(given);
      if (argument.is(Is::pointer) && argument.text.empty())
        step.passed[sketch_.blocks[argument.index].name] = argument.at;
    }
    sketch_.add_step(std::move(step));
  }

  void add_opaque(const std::string& why) {
    std::vector<Item> reads;
    std::vector<Item> writes;
    std::vector<std::string> arguments;
    std::vector<std::string> references;
    const auto note = [&](const Value& handle, bool written) {
      std::vector<Item>& items = written ? writes : reads;
      if (std::ranges::count(items, handle.index, &Item::block) == 0) items.push_back(sketch_.item(handle));
      written ? sketch_.note_write(handle.index) : sketch_.note_read(handle.index);
      return sketch_.item(handle).text;
    };
    const std::map<std::string, const Expr*> accessed = textures_used();
    const auto texture = [&](const std::string& name, const Value& value) {
      const Expr& access = *accessed.at(name);
      const std::vector<Expr>& types = access.parts[0].type.arguments;
      const int block = texture_for_launch(host_, value, access.callee(), types.empty() ? "float" : types[0].type.name);
      return note(Sketch::pointer_to(block, {}), access.callee().ends_with("write"));
    };
    for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) {
      const Declarator& parameter = kernel_.parameters[i];
      Value value = sketch_.settled(call_[i]);
      if (value.is(Is::record) && Descriptor(host_, value).has("ptr")) {
        note(sketch_.pointer(Descriptor(host_, value)["ptr"], Kind::memory), true);
      } else if (accessed.contains(parameter.name)) {
        arguments.push_back(texture(parameter.name, value));
      } else if (value.is(Is::pointer) || (parameter.type.pointers > 0 && value.is(Is::unknown) && value.index >= 0)) {
        if (value.is(Is::unknown)) value.type = {parameter.type.name};
        value = sketch_.pointer(value, Kind::memory);
        arguments.push_back(
            note(value, sketch_.blocks[value.index].kind != Kind::texture && may_write(parameter.name)));
      } else if (parse_texel_type(parameter.type.name) && !value.is(Is::record) &&
                 (value.is(Is::number) || value.index >= 0)) {
        arguments.push_back(fmt::format("({}){}", parameter.type.pointers > 0 ? "size_t" : parameter.type.name,
                                        grouped(sketch_.number(value))));
      }
    }
    for (const auto& [name, access] : accessed) {
      const bool is_local = std::ranges::any_of(used_, [&](const Routine* each) {
        return std::ranges::count(each->parameters, name, &Declarator::name) > 0;
      });
      if (is_local) continue;
      arguments.push_back(texture(name, host_.read(host_.variable(name))));
      references.push_back(name);
    }
    const bool runs = host_.keeps_source && kernel_.template_names.empty() &&
                      arguments.size() == kernel_.parameters.size() + references.size();
    sketch_.remark(
        Remark::What::unread, kernel_.body.at.line,
        fmt::format("the model can't run `{}`: {}. {}", kernel_.name, why,
                    runs                 ? "It is kept as a kernel of your own"
                    : host_.keeps_source ? "Its template or struct arguments keep it from running on a GPU too"
                                         : "Only the calls around it are judged; with --trust a GPU runs it"));
    if (reads.empty() && writes.empty()) return;
    for (const Item& item : writes) sketch_.blocks[sketch_.storage_of(item.block)].unseen = !runs;
    DraftStep step{"kernel", call_.at};
    step.set_text("entry", kernel_.name)
        .set("reads", reads)
        .set("writes", writes)
        .set("block", block_)
        .set("grid", grid_)
        .set("stream", stream_);
    if (runs) step.set_texts("arguments", arguments).set_text("source", kernel_source(host_, kernel_, references));
    sketch_.add_step(std::move(step));
  }

 private:
  /// A variable of that name, or else the newest resource of the right kind that no kernel has been given.
  Value guess_argument(const Declarator& parameter) {
    const bool is_object = parameter.type.name.ends_with("Object_t");
    const Kind kind = !is_object                                        ? Kind::memory
                      : words::contains(parameter.type.name, "Surface") ? Kind::surface
                                                                        : Kind::texture;
    const std::optional<int> cell = host_.find_variable(parameter.name);
    Value named = cell ? host_.read(*cell) : Value();
    // An allocation's pitch may be that of other memory than the kernel steps through.
    const bool fits =
        named.is(Is::pointer) ? sketch_.blocks[named.index].kind == kind : !named.text.ends_with(".pitch");
    if (cell && fits) return named;
    const bool written = parameter.type.pointers > 0 && may_write(parameter.name);
    for (int index = static_cast<int>(sketch_.blocks.size()) - 1;
         index >= 0 && (is_object || parameter.type.pointers > 0); --index) {
      const Block& block = sketch_.blocks[index];
      const bool is_free = std::ranges::none_of(
          call_.arguments, [&](const Value& each) { return each.is(Is::pointer) && each.index == index; });
      const bool is_input = sketch_.blocks[sketch_.storage_of(index)].written && block.parent < 0;
      if (block.kind == kind && is_free && !block.given && (is_object || is_input != written))
        return Sketch::pointer_to(index, block.element);
    }
    const int made = sketch_.add_cell(parameter.name, parameter.type);
    if (!cell) sketch_.globals[parameter.name] = made;
    return host_.read(made);
  }

  /// Whether the pointer is stored through, or handed on.
  bool may_write(const std::string& name) const {
    int uses = 0;
    int loads = 0;
    for_each_expr(kernel_.body, [&](const Expr& expr) {
      uses += expr.is(Form::name, name) ? 1 : 0;
      loads += expr.what == Form::index && expr.parts[0].is(Form::name, name) ? 1 : 0;
      const Expr* target = expr.what == Form::assign || expr.what == Form::postfix || expr.is(Form::unary, "&")
                               ? expr.parts.data()
                               : &expr;
      while (target != &expr && target->what == Form::member) target = target->parts.data();
      loads -= target != &expr && target->what == Form::index && target->parts[0].is(Form::name, name) ? 1 : 0;
    });
    return uses > loads;
  }

  /// The names of the textures and surfaces, each with one access to it.
  std::map<std::string, const Expr*> textures_used() const {
    std::map<std::string, const Expr*> found;
    for (const Routine* routine : used_) {
      for_each_expr(routine->body, [&](const Expr& expr) {
        if (expr.what != Form::call || expr.parts.size() < 3 ||
            !(expr.callee().starts_with("tex") || expr.callee().starts_with("surf")) || !is_function(expr.callee()))
          return;
        const bool writes = expr.callee().ends_with("write");
        const Expr& object = expr.parts[writes || expr.parts[1].is(Form::unary, "&") ? 2 : 1];
        if (object.what == Form::name && (writes || !found.contains(object.text))) found[object.text] = &expr;
      });
    }
    return found;
  }

  /// Parses the body as the step will, and notes what it reads and writes.
  void note_accesses(DraftStep& step, int printed) {
    const Kernel program{parse_body(sketch_, step)};
    std::vector<int>& touched = step.blocks;
    Sides sides{.of_threads = true};
    std::array threads = {Term::constant(1), Term::constant(1), Term::constant(1)};
    for (const Item& item : step.find("threads")->items) {
      threads[sides.texts.size()] = Term::named(sketch_.numbers.whole(item.text), item.text);
      sides.texts.push_back(item.text);
    }
    for_each_node(program.body, [&](const Node& node) {
      if (node.op != Op::access) return;
      const Site& site = program.sites[node.index];
      const int index = block_of(program.variables[site.handle]);
      const bool writes = site.kind == AccessKind::store || site.kind == AccessKind::surface_write;
      writes ? sketch_.note_write(index) : sketch_.note_read(index);
      (writes ? step.written : step.read).push_back(index);
      if (std::ranges::count(touched, index) > 0) return;
      touched.push_back(index);
      Block& block = sketch_.blocks[index];
      if (block.kind == Kind::memory && block.given) {
        const std::vector<std::string> looped = looped_sides(program, node.children[0], threads);
        if (!looped.empty()) block.sides.push_back({.texts = looped, .of_threads = true});
      }
      if (step.guarded || index == printed || block.given) block.sides.push_back(sides);
      if (block.kind == Kind::memory && (block.given || sketch_.size_of(block.element).empty()) && block.format.empty())
        block.format = name_of(texel_stepped_over(program, node));
      if (site.kind == AccessKind::surface_write && block.format.empty()) block.format = name_of(site.type);
      if (site.kind == AccessKind::fetch && block.given) guess_coordinates(program, node, index);
      for (const Variable& variable : program.variables) {
        if (role_of(variable.name) == Role::pitch && block.kind == Kind::memory)
          note_pitch(program, node, variable.name, index);
      }
    });
    for (const Variable& variable : program.variables) {
      const bool is_named = variable.role == Variable::Role::parameter && !variable.type.is_number();
      if (is_named && std::ranges::count(touched, block_of(variable)) == 0) touched.push_back(block_of(variable));
    }
    note_indices(effects_of(program));
    const auto unseen = [&](int block) -> bool& { return sketch_.blocks[sketch_.storage_of(block)].unseen; };
    for (const int block : step.written) unseen(block) = std::ranges::any_of(step.read, unseen);
    if (touched.empty()) throw Unfollowed{"it reads and writes no memory"};
  }

  /// Data that says where to read or write can't be any pattern.
  void note_indices(const Effects& effects) {
    std::string operands;
    for (const std::vector<Reach>* reaches : {&effects.reads, &effects.writes}) {
      for (const Reach& reach : *reaches)
        operands += reach.site.kind == AccessKind::fetch && reach.site.fetch != FetchKind::tex_1d_fetch
                        ? ""
                        : reach.operands[0];
    }
    for (std::size_t i = 0; i < effects.reads.size(); ++i) {
      if (!words::contains(operands, read_name(i, 0))) continue;
      Block& storage = sketch_.blocks[sketch_.storage_of(effects.reads[i].block)];
      storage.indexes = true;
      for (const int other : storage.neighbours) sketch_.blocks[other].indexes = true;
    }
  }

  /// A pitch without a value belongs to the memory whose rows it steps over, in the unit that it is used in.
  void note_pitch(const Program& program, const Node& access, const std::string& variable, int block) {
    const std::optional<Affine> place = affine_form(program, access.children[0]);
    const auto pitch = static_cast<double>(sketch_.numbers.whole(variable));
    if (place && place->step[1] == pitch) sketch_.note_size(variable, Role::pitch, block);
    const std::string origin = sketch_.numbers.origin(variable);
    if (place && place->step[1] > pitch && sketch_.numbers.is_unknown(origin) &&
        std::ranges::count(sketch_.open_sizes, origin, &OpenSize::variable) == 0)
      sketch_.open_sizes.push_back({origin, Role::width, block});
  }

  /// A texture object that the code doesn't make takes its coordinates as the kernel gives them.
  void guess_coordinates(const Program& program, const Node& access, int texture) {
    const std::optional<Affine> u = affine_form(program, access.children[1]);
    const bool fractions = u ? std::abs(u->step[0]) + std::abs(u->step[1]) < 0.1
                             : !access.children[1].implicit && words::contains(program.texts[0].text, " / ");
    for (DraftStep& step : sketch_.early_steps) {
      if (step.item("name").block == texture && step.call == "cudaCreateTextureObject" && fractions &&
          program.sites[access.index].fetch != FetchKind::tex_1d_fetch)
        step.set_text("normalized_coords", "true");
    }
  }

  Host& host_;
  Sketch& sketch_;
  const Routine& kernel_;
  Invocation call_;
  std::vector<const Routine*> used_;
  std::vector<Item> grid_;
  std::vector<Item> block_;
  int axes_;
  Item stream_;
  bool shows_grid_ = true;
};

/// A launch that the code doesn't show goes after what it needs is made, and before that is taken down again.
void place_assumed_launch(Sketch& sketch, std::size_t first_new) {
  const auto end = sketch.steps.begin() + static_cast<std::ptrdiff_t>(first_new);
  const auto last_made = std::find_if(std::reverse_iterator(end), sketch.steps.rend(), [](const DraftStep& step) {
    return step.find("name") != nullptr && step.call.starts_with("cuda");
  });
  std::rotate(std::find_if(last_made.base(), end, [&](const DraftStep& step) { return winds_down(sketch, step); }), end,
              sketch.steps.end());
}

/// The sizes that such a launch is given, from definition `first` on, are those of what it writes, or else reads.
void fit_assumed_sizes(Sketch& sketch, const DraftStep& fetch, std::size_t first) {
  std::vector<int> blocks = fetch.written;
  blocks.insert(blocks.end(), fetch.read.begin(), fetch.read.end());
  for (const Numbers::Definition& variable : std::span(sketch.numbers.all()).subspan(first)) {
    Role role = role_of(variable.name);
    if (!variable.unknown || role < Role::width || role > Role::count) continue;
    if (role == Role::count && !fetch.item("threads", 1).text.empty()) role = Role::width;
    for (const int block : blocks) {
      const int storage = sketch.storage_of(block);
      if (!sketch.blocks[storage].given) sketch.open_sizes.push_back({variable.name, role, storage, true});
    }
  }
}

}  // namespace

Program parse_body(const Sketch& sketch, const DraftStep& fetch) {
  try {
    Program program;
    KernelScope scope(sketch);
    Parser(program, scope, true).statements({"body", 0, fetch.item("body").text});
    return program;
  } catch (const ExpressionError& error) {
    throw Unfollowed{error.what()};
  }
}

void follow_launch(Host& host, const Invocation& call, const Invocation& configuration) {
  Sketch& sketch = host.sketch;
  host.launched.insert(call.name);
  const Routine* kernel = host.find_routine(call.name, call.arguments.size());
  if (kernel == nullptr) {
    sketch.remark(Remark::What::unread, fmt::format("the kernel `{}` is not in the pasted code", call.name));
    std::vector<Value> handles;
    for (const Value& argument : call.arguments) {
      if (sketch.settled(argument).is(Is::pointer)) handles.push_back(sketch.settled(argument));
    }
    const std::size_t before = sketch.steps.size();
    add_unseen_work(sketch, call, handles);
    if (sketch.steps.size() > before && sketch.steps.back().call == "kernel" && configuration.arguments.size() > 3)
      sketch.steps.back().set("stream", StepMaker(host, "kernel", {}).convert("stream", configuration[3]));
    return;
  }
  const std::size_t before = sketch.steps.size();
  const std::size_t known = sketch.numbers.all().size();
  Launcher launcher(host, *kernel, call, configuration);
  try {
    const int last_line = host.unit.lexemes[kernel->text.end - 1].at.line;
    if (std::ranges::any_of(host.unit.unread_lines,
                            [&](int line) { return line >= kernel->body.at.line && line <= last_line; }))
      throw Unfollowed{"a line of it isn't C++"};
    if (std::ranges::any_of(
            std::span(host.unit.lexemes).subspan(kernel->text.first, kernel->text.end - kernel->text.first),
            [](const Lexeme& lexeme) { return lexeme.text == "..."; }))
      sketch.remark(Remark::What::assumed, kernel->body.at.line,
                    fmt::format("what is left out of `{}` changes nothing", kernel->name));
    launcher.add_fetch();
    if (configuration.arguments.empty()) fit_assumed_sizes(sketch, sketch.steps.back(), known);
  } catch (const Unfollowed& failure) {
    launcher.add_opaque(failure.why);
  }
  if (configuration.arguments.empty()) place_assumed_launch(sketch, before);
}

}  // namespace texscope::paste
