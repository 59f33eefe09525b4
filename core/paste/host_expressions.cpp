// The values of host expressions, and the variables that they name.
#include <algorithm>
#include <ranges>

#include "core/base/error.hpp"
#include "core/explain/words.hpp"
#include "core/layout/tokens.hpp"
#include "core/paste/host.hpp"

namespace texscope::paste {
namespace {

using layout::is_one_of;
using Is = Value::What;
using Form = Expr::What;

constexpr std::size_t longest_expression = 4000;

bool is_enumerant(std::string_view name) {
  constexpr std::array prefixes = {"GL_",
                                   "CU_",
                                   "CUDA_ARRAY3D_",
                                   "cudaMemcpy",
                                   "cudaAddressMode",
                                   "cudaFilterMode",
                                   "cudaReadMode",
                                   "cudaResourceType",
                                   "cudaChannelFormatKind",
                                   "cudaGraphicsMapFlags",
                                   "cudaGraphicsRegisterFlags",
                                   "cudaGLMapFlags",
                                   "cudaTextureType",
                                   "cudaSurfaceType",
                                   "cudaError"};
  return std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); }) ||
         is_one_of(name, {"cudaArrayDefault", "cudaArrayLayered", "cudaArrayCubemap", "cudaArraySurfaceLoadStore",
                          "cudaArrayTextureGather", "cudaStreamNonBlocking", "cudaStreamDefault"});
}

std::optional<std::string> known_constant(std::string_view name) {
  if (is_one_of(name, {"NULL", "nullptr", "false", "FALSE", "GL_FALSE", "cudaSuccess", "CUDA_SUCCESS", "GL_NO_ERROR",
                       "GL_NONE", "GLEW_OK", "EGL_NO_CONTEXT", "cudaStreamLegacy"}))
    return "0";
  if (is_one_of(name, {"true", "TRUE", "GL_TRUE"})) return "1";
  if (is_one_of(name, {"UINT_MAX", "INT_MAX"})) return name[0] == 'U' ? "4294967295u" : "2147483647";
  if (is_one_of(name, {"M_PI", "CUDART_PI_F"})) return "3.14159265358979";
  return std::nullopt;
}

bool is_handle_type(const TypeName& type) {
  return type.pointers > 0 || type.name.starts_with("cuda") || type.name.starts_with("CU");
}

}  // namespace

const Value& Invocation::operator[](std::size_t index) const {
  static const Value none;
  return index < arguments.size() ? arguments[index] : none;
}

DepthGuard Host::descend() {
  constexpr int max_depth = 300;
  spend(1);
  return {depth_, max_depth, [] { throw Unfollowed{"it nests too deeply"}; }};
}

void Host::spend(std::int64_t work) {
  constexpr std::int64_t max_work = 400'000;
  work_ += work;
  if (work_ > max_work) throw InputError("this code takes too long to follow; paste the part that uses the texture");
}

TypeName Host::resolved(TypeName type) const {
  const auto found = frames_.back().types.find(type.name);
  if (found == frames_.back().types.end()) return type;
  return {found->second.name, found->second.arguments, type.pointers + found->second.pointers, type.reference};
}

std::string Host::converted(const std::string& text, const TypeName& type) const {
  if (type.pointers != 0) return text;
  const std::optional<TexelType> wanted = parse_texel_type(type.name);
  const std::optional<Number> number = sketch.numbers.evaluate(text);
  if (!wanted || wanted->channels > 1 || wanted->scalar == Scalar::f16 || !number) return text;
  const Scalar own = number->type.texel.scalar;
  if (!is_float(own) && !is_float(wanted->scalar) && (size_bytes(wanted->scalar) >= 4 || number->value < 128))
    return text;
  return own == wanted->scalar ? text : fmt::format("({}){}", type.name, grouped(text));
}

std::optional<int> Host::find_variable(const std::string& name) const {
  const Frame& frame = frames_.back();
  for (const auto& scope : frame.scopes | std::views::reverse) {
    if (scope.contains(name)) return scope.at(name);
  }
  if (frame.self >= 0 && sketch.cells[frame.self].members.contains(name))
    return sketch.cells[frame.self].members.at(name);
  return sketch.globals.contains(name) ? std::optional(sketch.globals.at(name)) : std::nullopt;
}

int Host::variable(const std::string& name) {
  if (const std::optional<int> known = find_variable(name)) return *known;
  return sketch.globals[name] = sketch.add_cell(name);
}

Value Host::read(int cell) {
  const Cell& variable = sketch.cells[cell];
  reads_.emplace_back(cell, variable.written_at);
  Value value = sketch.settled(variable.value);
  if (!value.is(Is::unknown)) return value;
  if (!variable.members.empty()) return {Is::record, "", cell};
  const std::optional<TexelType> type = parse_texel_type(variable.type.name);
  if (variable.block >= 0 && !counters_.empty() && type && type->channels == 1 && variable.type.pointers == 0) {
    const std::string name = sketch.numbers.fresh_name("_read");
    sketch.numbers.define({name, fmt::format("({})1", variable.type.name), 0, true, false});
    sketch.host_reads[name] = {variable.block, variable.offset, *type, counters_};
    return Value::number(name);
  }
  if (variable.type.pointers > 0) value.type = {variable.type.name, {}, variable.type.pointers - 1};
  return value;
}

void Host::copy_members(int from, int to) {
  const DepthGuard level = descend();
  const std::map<std::string, int> members = sketch.cells[from].members;
  sketch.cells[to].zeroed = sketch.cells[from].zeroed;
  sketch.cells[to].uncleared = sketch.cells[from].uncleared;
  sketch.cells[to].members.clear();
  for (const auto& [name, source] : members) {
    const int copy = sketch.member(to, name);
    sketch.cells[copy].type = sketch.cells[source].type;
    sketch.cells[copy].value = sketch.cells[source].value;
    sketch.cells[copy].written_at = work_;
    if (!sketch.cells[source].members.empty()) sketch.cells[copy].value = {.index = copy};
    copy_members(source, copy);
  }
}

void Host::store(int cell, Value value) {
  value = sketch.settled(value);
  sketch.cells[cell].written_at = work_;
  if (value.is(Is::record)) {
    if (value.index != cell) copy_members(value.index, cell);
    sketch.cells[cell].value = {.index = cell};
    return;
  }
  Cell& target = sketch.cells[cell];
  const std::optional<TexelType> type = parse_texel_type(target.type.name);
  if (target.block >= 0 && !counters_.empty() && target.type.pointers == 0) {
    sketch.blocks[target.block].holds_halves |= value.type.name == "half";
    if (type)
      sketch.fills.push_back(
          {target.block, target.offset, *type, counters_, value.is(Is::number) ? value.text : "", sketch.line});
    return;
  }
  if (value.is(Is::number) && value.text == "0" && (is_handle_type(target.type) || target.type.name == "uint")) {
    value.index = cell;  // a null handle, which may yet be used as one that is made elsewhere
  } else if (value.is(Is::number)) {
    value.text = converted(value.text, target.type);
    const bool is_local_detail = !counters_.empty() || target.name.find_first_of(".[") != std::string::npos;
    if (!is_local_detail && !target.name.empty() && sketch.numbers.evaluate(value.text)) {
      const std::string name = sketch.numbers.fresh_name(target.name);
      sketch.numbers.define({name, value.text, sketch.line});
      sketch.spellings[name] = target.name;
      value.text = name;
      value.index = cell;
    }
  } else if (value.is(Is::pointer)) {
    if (target.type.pointers > 0) value.type = {target.type.name, {}, target.type.pointers - 1};
    Block& block = sketch.blocks[value.index];
    if (block.spelling.empty() && !target.name.empty()) {
      block.name = sketch.numbers.fresh_name(block.spelling = target.name);
      sketch.spellings[block.name] = block.spelling;
    }
    if (block.kind != Kind::memory && sketch.size_of(block.element).empty()) block.element = value.type;
  } else if (value.is(Is::unknown)) {
    if (value.index < 0) value.index = cell;
    Cell& origin = sketch.cells[value.index];
    if (origin.type.name.empty() && origin.members.empty()) origin.type = target.type;
    if (role_of(origin.name) == Role::none && role_of(target.name) != Role::none) origin.name = target.name;
  }
  target.members.clear();
  target.value = std::move(value);
}

int Host::target_of(const Value& given, const std::string& index) {
  Value pointer = sketch.settled(given);
  if (pointer.is(Is::address)) {
    const Cell& cell = sketch.cells[pointer.index];
    const bool is_recast =
        !pointer.type.name.empty() && pointer.type.pointers == 0 && pointer.type.name != cell.type.name;
    if (cell.block < 0 || (index == "0" && !is_recast)) return pointer.index;
  }
  if (pointer.is(Is::record) || (pointer.is(Is::unknown) && pointer.index >= 0 && sketch.cells[pointer.index].zeroed)) {
    // An array within a descriptor.
    const int element = sketch.member(pointer.index, fmt::to_string(sketch.numbers.whole(index)));
    sketch.cells[element].name = fmt::format("{}[{}]", sketch.cells[pointer.index].name, sketch.numbers.whole(index));
    return element;
  }
  pointer = sketch.pointer(pointer, Kind::none);
  Block& block = sketch.blocks[pointer.index];
  std::vector<std::string> factors = {index, sketch.size_of(pointer.type)};
  if (factors[1].empty()) factors[1] = "8";
  // Is is left of a C array's bounds after this index.
  const std::size_t rank = pointer.type.arguments.size() + 1;
  const bool is_row = block.bounds.size() > rank && pointer.type.name == block.element.name;
  if (is_row)
    factors.insert(factors.begin() + 1, block.bounds.begin() + static_cast<std::ptrdiff_t>(rank), block.bounds.end());
  std::string offset = index == "0"           ? pointer.text
                       : pointer.text.empty() ? product(factors)
                                              : combined(pointer.text, "+", product(factors));
  if (offset.size() > longest_expression) throw Unfollowed{"an index in it is too long"};
  const std::optional<double> fixed = sketch.numbers.certain(offset.empty() ? "0" : offset);
  const std::string key = fmt::format("{} {}{}", fixed ? fmt::to_string(*fixed) : offset, rank, pointer.type.name);
  if (block.elements.contains(key)) return block.elements.at(key);
  const int cell =
      sketch.add_cell(fmt::format("{}[{}]", block.spelling,
                                  sketch.numbers.certain(index) ? fmt::to_string(sketch.numbers.whole(index)) : index),
                      pointer.type);
  sketch.cells[cell].block = pointer.index;
  sketch.cells[cell].offset = offset;
  if (is_row) {
    pointer.text = offset;
    pointer.type.arguments.emplace_back();
    sketch.cells[cell].value = pointer;
  }
  return block.elements[key] = cell;
}

int Host::record_of(const Value& given) {
  const Value value = sketch.settled(given);
  if (value.is(Is::pointer)) return target_of(value);
  return value.is(Is::address) || value.is(Is::record) || value.is(Is::unknown) ? value.index : -1;
}

int Host::member_of(int record, const std::string& name) {
  const bool is_new = !sketch.cells[record].members.contains(name);
  const int cell = sketch.member(record, name);
  if (!is_new) return cell;
  const Cell& owner = sketch.cells[record];
  Cell& made = sketch.cells[cell];
  if (name == "addressMode" || name == "borderColor") made.zeroed = true;
  if (const auto aggregate = unit.aggregates.find(owner.type.name); aggregate != unit.aggregates.end()) {
    const auto declared = std::ranges::find(aggregate->second.fields, name, &Declarator::name);
    if (declared != aggregate->second.fields.end() && declared->bounds.empty()) made.type = declared->type;
  }
  const std::optional<TexelType> vector = parse_texel_type(owner.type.name);
  if (vector) made.type = {name_of(TexelType{vector->scalar, 1})};
  std::int64_t offset_bytes =
      vector ? size_bytes(vector->scalar) * static_cast<int>(std::string_view("xyzw").find(name)) : -1;
  if (const StructLayout* layout = sketch.layout_of(owner.type.name)) {
    const auto found = std::ranges::find(layout->fields, name, &StructField::name);
    if (found != layout->fields.end()) offset_bytes = found->offset_bytes;
  }
  if (owner.block >= 0 && offset_bytes >= 0) {
    made.block = owner.block;
    made.offset = combined(owner.offset.empty() ? "0" : owner.offset, "+", fmt::to_string(offset_bytes));
  }
  return cell;
}

Value Host::field(int record, std::string_view path) {
  for (const std::string_view name : words::split(path, ".")) {
    const Value inner = sketch.settled(sketch.cells[record].value);
    if (inner.is(Is::unknown) && inner.index >= 0) record = inner.index;
    record = member_of(record, std::string(name));
  }
  return read(record);
}

int Host::place(const Expr& expr) {
  const DepthGuard level = descend();
  if (expr.what == Form::name) return variable(expr.text);
  if (expr.what == Form::cast) return place(expr.parts[0]);
  if (expr.what == Form::index) {
    const Value base = evaluate(expr.parts[0]);
    return target_of(base, sketch.number(evaluate(expr.parts[1])));
  }
  if (expr.is(Form::unary, "*")) return target_of(evaluate(expr.parts[0]));
  if (expr.what != Form::member) {
    const int temporary = sketch.add_cell("");
    store(temporary, evaluate(expr));
    return temporary;
  }
  const Expr& owner = expr.parts[0];
  if (owner.is(Form::unary, "*") && owner.parts[0].is(Form::name, "this")) {
    const int self = frames_.back().self;
    return self >= 0 && sketch.cells[self].members.contains(expr.text) ? sketch.member(self, expr.text)
                                                                       : variable(expr.text);
  }
  int record = place(owner);
  const Value value = sketch.settled(sketch.cells[record].value);
  if (value.is(Is::format)) {
    // Its fields are about to change, or to be read.
    const TexelType type = *parse_texel_type(value.text);
    sketch.cells[record].value = {.index = record};
    for (int c = 0; c < 4; ++c)
      store(sketch.member(record, std::string(1, "xyzw"[c])),
            Value::number(fmt::to_string(c < type.channels ? 8 * size_bytes(type.scalar) : 0)));
    store(sketch.member(record, "f"), {Is::word, is_float(type.scalar)      ? "Float"
                                                 : is_unsigned(type.scalar) ? "Unsigned"
                                                                            : "Signed"});
  }
  if (value.is(Is::unknown) && value.index >= 0) record = value.index;
  if (owner.is(Form::unary, "*") && sketch.cells[record].name.ends_with("[0]"))
    sketch.cells[record].name.replace(sketch.cells[record].name.size() - 3, 3, "->");
  return member_of(record, expr.text);
}

std::optional<bool> Host::truth(const Value& given) const {
  const Value value = sketch.settled(given);
  if (value.is(Is::unknown)) return std::nullopt;
  if (!value.is(Is::number)) return true;
  const std::optional<double> number = sketch.numbers.certain(value.text);
  return number ? std::optional(*number != 0) : std::nullopt;
}

Value Host::evaluate(const Expr& expr) {
  const DepthGuard level = descend();
  Value value = compute(expr);
  if (value.text.size() > longest_expression) return {};
  // A mode or a format is best changed where it is chosen, and any other value where it is passed.
  if ((!value.is(Is::word) && !value.is(Is::format)) || value.at.line == 0) value.at = expr.at;
  return value;
}

Value Host::named(const Expr& expr) {
  if (expr.text == "this") return {Is::address, "", frames_.back().self >= 0 ? frames_.back().self : variable("this")};
  if (const std::optional<int> cell = find_variable(expr.text)) return read(*cell);
  if (const std::optional<std::string> constant = known_constant(expr.text)) return Value::number(*constant);
  if (is_enumerant(expr.text)) return {Is::word, expr.text};
  if (std::ranges::count(unit.routines, expr.text, &Routine::name) > 0) return {Is::function, expr.text};
  return read(variable(expr.text));
}

Value Host::cast(Value value, const TypeName& type) {
  value = sketch.settled(value);
  if (value.is(Is::number)) value.text = converted(value.text, type);
  if (value.is(Is::unknown) && type.pointers == 0 && parse_texel_type(type.name) && value.index >= 0 &&
      is_float(parse_texel_type(type.name)->scalar))
    return cast(Value::number(sketch.number(value)), type);
  if (type.pointers > 0 && !value.is(Is::number) && (type.name != "void" || value.is(Is::pointer)))
    value.type = {type.name, {}, type.pointers - 1};
  if (value.is(Is::pointer) && type.name == "CUdeviceptr") value.type = {"char"};
  return value;
}

Value Host::size_of(const Expr& expr) {
  TypeName type = resolved(expr.type);
  if (!expr.parts.empty()) {
    const Expr& operand = expr.parts[0];
    const bool is_variable = operand.what != Form::name || find_variable(operand.text);
    const Cell* cell = is_variable ? &sketch.cells[place(operand)] : nullptr;
    if (cell != nullptr && cell->value.is(Is::pointer) && cell->type.pointers == 0 &&
        !sketch.blocks[cell->value.index].bounds.empty())
      return Value::number(sketch.blocks[cell->value.index].bytes);
    type = cell != nullptr ? cell->type : resolved({operand.text});
  }
  const std::string text = sketch.size_of(type);
  if (!text.empty()) return Value::number(text);
  const std::string name = fmt::format("sizeof({})", type.name);
  const int cell = variable(name);
  if (sketch.cells[cell].value.is(Is::unknown)) {
    const std::string size = sketch.number(read(cell));
    sketch.numbers.define({size, "4", sketch.line, true});
  }
  return read(cell);
}

Value Host::unary(const Expr& expr) {
  const std::string& mark = expr.text;
  if (mark == "*") return read(place(expr));
  if (mark == "&") {
    const Expr& operand = expr.parts[0];
    if (operand.what == Form::name && !find_variable(operand.text) && named(operand).is(Is::function))
      return named(operand);
    const int cell = place(operand);
    // The address of a C array is that of its first element.
    const Value& held = sketch.cells[cell].value;
    const bool is_array =
        held.is(Is::pointer) && sketch.cells[cell].type.pointers == 0 && !sketch.blocks[held.index].bounds.empty();
    return is_array ? held : Value{Is::address, "", cell};
  }
  if (mark == "++" || mark == "--") {
    const int cell = place(expr.parts[0]);
    const Value before = sketch.settled(read(cell));
    store(cell, before.is(Is::unknown) ? Value() : arithmetic(mark.substr(1), before, Value::number("1")));
    return expr.what == Form::postfix ? before : read(cell);
  }
  const Value value = sketch.settled(evaluate(expr.parts[0]));
  if (const std::optional<bool> holds = truth(value); mark == "!" && (holds || !value.is(Is::number)))
    return holds ? Value::number(*holds ? "0" : "1") : Value();
  const std::string text = sketch.number(value);
  return Value::number(mark == "+" ? text : mark + grouped(text, 12));
}

Value Host::arithmetic(std::string_view mark, const Value& first, const Value& second) {
  Value left = sketch.settled(first);
  const Value right = sketch.settled(second);
  const bool adds = mark == "+" || mark == "-";
  if (mark == "+" && right.is(Is::pointer) && !left.is(Is::pointer)) return arithmetic(mark, right, left);
  if (adds && !right.is(Is::pointer) &&
      (left.is(Is::pointer) || left.is(Is::address) || (left.is(Is::unknown) && !left.type.name.empty()))) {
    left = sketch.pointer(left, Kind::none);
    const std::string size = sketch.size_of(left.type);
    const std::string step = product({sketch.number(right), sketch.numbers.whole(size) > 1 ? size : "1"});
    left.text = left.text.empty() && mark == "+" ? step : combined(left.text.empty() ? "0" : left.text, mark, step);
    return left;
  }
  if (left.is(Is::word) && (mark == "+" || (mark == "|" && right.is(Is::word))))
    return {Is::word,
            fmt::format("{}{}{}", left.text, mark,
                        mark == "|" ? right.text : fmt::to_string(sketch.numbers.whole(sketch.number(right))))};
  if (mark == "|" && (left.is(Is::word) || right.is(Is::word))) return left.is(Is::word) ? left : right;
  const bool compares = is_one_of(mark, {"==", "!=", "<", "<=", ">", ">="});
  if (compares && (!left.is(Is::number) || !right.is(Is::number))) {
    if (left.is(Is::unknown) || right.is(Is::unknown) || mark.size() != 2 || mark[0] == '<' || mark[0] == '>')
      return {};
    const bool same = left.what == right.what && left.text == right.text && left.index == right.index;
    return Value::number(same == (mark == "==") ? "1" : "0");
  }
  const auto is_nameless = [](const Value& value) {
    return !value.is(Is::number) && (!value.is(Is::unknown) || value.index < 0);
  };
  if (is_nameless(left) || is_nameless(right) || !left.type.name.empty() || !right.type.name.empty()) return {};
  const std::array texts = {sketch.number(left), sketch.number(right)};
  note_comparison(mark, texts[0], texts[1]);
  return Value::number(combined(texts[0], mark, texts[1]));
}

Value Host::binary(const Expr& expr) {
  const std::string& mark = expr.text;
  const Value left = evaluate(expr.parts[0]);
  if (mark == "&&" || mark == "||") {
    const bool decisive = mark == "||";
    if (truth(left) == decisive) return Value::number(decisive ? "1" : "0");
    const Value right = evaluate(expr.parts[1]);
    if (truth(right) == decisive) return Value::number(decisive ? "1" : "0");
    if (truth(left)) return truth(right) ? Value::number(decisive ? "0" : "1") : right;
    return left.is(Is::number) && right.is(Is::number) ? arithmetic(mark, left, right) : Value();
  }
  const Value right = evaluate(expr.parts[1]);
  const Expr* first = &expr;
  while (first->is(Form::binary, "<<") || first->is(Form::binary, ">>")) first = first->parts.data();
  if (first != &expr && is_one_of(first->text, {"cout", "cerr", "clog"})) return {};
  return mark == "," ? right : arithmetic(mark, left, right);
}

Value Host::conditional(const Expr& expr) {
  const Value condition = evaluate(expr.parts[0]);
  if (const std::optional<bool> holds = truth(condition)) return evaluate(expr.parts[*holds ? 1 : 2]);
  Value then = evaluate(expr.parts[1]);
  if (!condition.is(Is::number) || !then.is(Is::number)) return then;
  const Value otherwise = evaluate(expr.parts[2]);
  if (!otherwise.is(Is::number)) return then;
  return Value::number(fmt::format("{} ? {} : {}", grouped(condition.text, 1), grouped(then.text, 1), otherwise.text));
}

Value Host::compute(const Expr& expr) {
  switch (expr.what) {
    case Form::number: {
      std::string text = expr.text;
      std::erase(text, '\'');
      return sketch.numbers.evaluate(text) ? Value::number(text) : Value();
    }
    case Form::string: return {Is::word, expr.text};
    case Form::type: return named({Form::name, expr.text});
    case Form::name: return named(expr);
    case Form::unary:
    case Form::postfix: return unary(expr);
    case Form::binary: return binary(expr);
    case Form::conditional: return conditional(expr);
    case Form::cast: return cast(evaluate(expr.parts[0]), resolved(expr.type));
    case Form::size_of: return size_of(expr);
    case Form::index:
    case Form::member: return read(place(expr));
    case Form::lambda: return {Is::function, expr.text, -1, {}, {}, std::make_shared<const Frame>(frames_.back())};
    case Form::assign: {
      const int cell = place(expr.parts[0]);
      if (expr.parts[1].what == Form::braces) {
        construct(cell, invocation_of("", expr.parts[1].parts, expr.at), expr.parts[1].parts);
        return {};
      }
      Value value = evaluate(expr.parts[1]);
      if (!expr.text.empty()) value = arithmetic(expr.text, read(cell), value);
      if (!expr.text.empty() && !counters_.empty()) value = {};
      store(cell, value);
      return value;
    }
    case Form::call:
    case Form::launch:
    case Form::make_new: return call(expr);
    default: return {};
  }
}

}  // namespace texscope::paste
