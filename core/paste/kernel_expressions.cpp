// Rewrites a kernel's expressions in the terms of a fetch step.
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/explain/words.hpp"
#include "core/expr/functions.hpp"
#include "core/layout/tokens.hpp"
#include "core/paste/kernel_writer.hpp"

namespace texscope::paste {
namespace {

using layout::is_one_of;
using Is = Value::What;
using Form = Expr::What;

/// Functions that are plain arithmetic, with $1 and so on for their arguments.
const std::map<std::string_view, std::string_view> formulas = {{"__fdividef", "((float)$1 / $2)"},
                                                               {"__fmul_rn", "($1 * $2)"},
                                                               {"__fadd_rn", "($1 + $2)"},
                                                               {"fmaf", "($1 * $2 + $3)"},
                                                               {"rsqrtf", "(1.0f / sqrtf($1))"},
                                                               {"tanf", "(sinf($1) / cosf($1))"},
                                                               {"lerp", "($1 + $3 * ($2 - $1))"},
                                                               {"__float2int_rn", "(int)rintf($1)"},
                                                               {"__float2int_rd", "(int)floorf($1)"},
                                                               {"__float2int_rz", "(int)$1"},
                                                               {"__int2float_rn", "(float)$1"},
                                                               {"__float2uint_rn", "(uint)rintf($1)"},
                                                               {"__uint2float_rn", "(float)$1"},
                                                               {"__float2half_rn", "__float2half($1)"},
                                                               {"__ldg", "$1[0]"},
                                                               {"hypotf", "sqrtf($1 * $1 + $2 * $2)"}};

TypeName pointee(TypeName type) {
  type.pointers = std::max(type.pointers - 1, 0);
  return type;
}

}  // namespace

DepthGuard KernelWriter::descend() {
  host_.spend(1);
  return {depth_, max_expression_depth, [] { throw Unfollowed{"it nests too deeply"}; }};
}

TypeName KernelWriter::resolved(const TypeName& type) const {
  const auto found = active_.back().types.find(type.name);
  return found == active_.back().types.end() ? type : TypeName{found->second.name, {}, type.pointers, type.reference};
}

/// A pointer to a struct travels as a pointer to bytes.
std::string KernelWriter::spelled(const TypeName& type) const {
  if (type.pointers > 1) throw Unfollowed{"it has a pointer to pointers"};
  if (parse_texel_type(type.name)) return type.name + (type.pointers > 0 ? "*" : "");
  if (type.pointers > 0 && (type.name == "void" || type.name == "cudaArray" || sketch_.layout_of(type.name) != nullptr))
    return "char*";
  throw Unfollowed{fmt::format("the type `{}` isn't in the pasted code", type.name)};
}

KernelWriter::Piece KernelWriter::piece(const Expr& expr) {
  constexpr std::size_t longest = 20000;
  const DepthGuard level = descend();
  Piece made = rewrite(expr);
  if (made.text.size() + made.uniform.size() > longest) throw Unfollowed{"an expression in it is too long"};
  if (!made.text.empty()) made.text = marked(made.text, expr.at);
  return made;
}

KernelWriter::Piece KernelWriter::value(const Expr& expr) {
  Piece made = piece(expr);
  if (made.host) {
    made = from_host(Value::number(sketch_.number(*made.host)), made.type, expr.what == Form::name ? expr.text : "");
    made.text = marked(made.text, expr.at);
  }
  if (made.text.empty() || made.in_memory) throw Unfollowed{"it uses a whole struct as a value"};
  return made;
}

KernelWriter::Piece KernelWriter::from_host(const Value& given, const TypeName& type, const std::string& name) {
  Value host = sketch_.settled(given);
  const Kind kind = host.is(Is::pointer) ? sketch_.blocks[host.index].kind : Kind::none;
  const bool is_texture = kind == Kind::texture || kind == Kind::surface;
  if (host.is(Is::unknown) && host.index < 0) host.index = sketch_.add_cell(name, type);
  Piece made{.type = type};
  if (!is_texture && (type.pointers > 0 || host.is(Is::pointer) || host.is(Is::address))) {
    if (host.is(Is::unknown) && type.pointers > 0) host.type = pointee(type);
    host = sketch_.pointer(host, host.is(Is::address) ? Kind::host : Kind::memory);
    if (type.pointers == 0) made.type = {host.type.name.empty() ? "void" : host.type.name, {}, 1};
    const Block& block = sketch_.blocks[host.index];
    const std::string wanted = spelled(made.type);
    const std::string item = sketch_.item(host).text;
    const bool same = item == block.name && stated_type(block) && name_of(*stated_type(block)) + "*" == wanted;
    made.text = same ? item : fmt::format("({}){}", wanted, grouped(item));
  } else if (const std::optional<TexelType> texel = parse_texel_type(type.name);
             host.is(Is::number) && !type.name.ends_with("Object_t")) {
    made.text = host_.converted(host.text, type);
    const std::optional<Number> number = sketch_.numbers.evaluate(made.text);
    if (!number) throw Unfollowed{fmt::format("the value of `{}` can't be worked out", name)};
    if (texel && texel->scalar == Scalar::i32 && number->type.texel.scalar != Scalar::i32)
      made.text = "(int)" + grouped(made.text);
    if (precedence_of(made.text) < 12 && !name.empty()) {
      const std::string variable = sketch_.numbers.fresh_name(name);
      sketch_.numbers.define({variable, std::exchange(made.text, variable), sketch_.line});
    }
    made.uniform = made.text;
  } else {
    if (host.is(Is::unknown) && sketch_.cells[host.index].type.name.empty()) sketch_.cells[host.index].type = type;
    made.host = host;
  }
  if (!name.empty() && !made.text.empty() && !std::isdigit(static_cast<unsigned char>(made.text[0])))
    spellings.try_emplace(made.text, name);
  return made;
}

KernelWriter::Piece KernelWriter::named(const Expr& expr) {
  for (const Names& scope : active_.back().scopes | std::views::reverse) {
    if (scope.contains(expr.text)) return scope.at(expr.text);
  }
  if (expr.text == "warpSize") return {"32", {"int"}, "32"};
  if (expr.text.starts_with("cudaBoundaryMode")) return {expr.text};
  if (const auto argument = active_.back().types.find(expr.text);
      argument != active_.back().types.end() && !argument->second.arguments.empty())
    return from_host(host_.evaluate(argument->second.arguments[0]), {}, "");
  const auto global = sketch_.globals.find(expr.text);
  if (global == sketch_.globals.end()) return from_host(host_.evaluate(expr), {}, expr.text);
  const TypeName& type = sketch_.cells[global->second].type;
  return from_host(host_.read(global->second), sketch_.cells[global->second].value.is(Is::pointer) ? TypeName() : type,
                   expr.text);
}

KernelWriter::Piece KernelWriter::builtin(const std::string& name, int axis) {
  using Part = Piece::Part;
  const std::string coordinate(1, "xyz"[axis]);
  if (name == "gridDim") return {grouped(grid_[axis]), {"int"}, grid_[axis]};
  if (name == "blockDim") return {grouped(block_[axis]), {"int"}, block_[axis], Part::block_size, axis};
  axes = std::max(axes, axis + 1);
  const bool is_thread = name == "threadIdx";
  const Part part = is_thread ? Part::thread : Part::block;
  if (sketch_.numbers.certain((is_thread ? grid_ : block_)[axis]) == 1) return {coordinate, {"int"}, "", part, axis};
  return {combined(coordinate, is_thread ? "%" : "/", block_[axis]), {"int"}, "", part, axis};
}

KernelWriter::Piece KernelWriter::member_of(const Piece& owner, const std::string& name) {
  if (owner.host) {
    const int record = host_.record_of(*owner.host);
    if (record < 0) throw Unfollowed{fmt::format("`{}` is a member of no struct", name)};
    const Value field = host_.field(record, name);
    const bool is_pointer = name == "ptr" && !field.is(Is::pointer);
    if (name == "pitch")
      sketch_.note_size(sketch_.number(field), Role::pitch,
                        sketch_.pointer(host_.field(record, "ptr"), Kind::memory).index);
    return from_host(sketch_.settled(field),
                     is_pointer ? TypeName{"void", {}, 1} : sketch_.cells[sketch_.member(record, name)].type, "");
  }
  const auto aggregate = host_.unit.aggregates.find(owner.type.name);
  if (aggregate == host_.unit.aggregates.end()) {
    const std::optional<TexelType> vector = parse_texel_type(owner.type.name);
    const std::size_t colour = std::string_view("rgba").find(name);
    return {grouped(owner.text, 12) + "." + (name.size() == 1 && colour < 4 ? std::string(1, "xyzw"[colour]) : name),
            vector ? TypeName{name_of(TexelType{vector->scalar, 1})} : TypeName()};
  }
  const auto declared = std::ranges::find(aggregate->second.fields, name, &Declarator::name);
  if (declared == aggregate->second.fields.end())
    throw Unfollowed{fmt::format("`{}` has no member `{}`", owner.type.name, name)};
  if (owner.members.contains(name)) return {owner.members.at(name), declared->type};
  if (!owner.in_memory || declared->type.pointers > 0 || declared->bounds.size() > 1)
    throw Unfollowed{fmt::format("it uses the member `{}`", name)};
  const TypeName type{declared->type.name, {}, 1};
  const std::string address = combined(owner.text, "+", fmt::format("offsetof({}, {})", owner.type.name, name));
  const Piece pointer{fmt::format("({})({})", spelled(type), address), type};
  return declared->bounds.empty() ? element(pointer, "0") : pointer;
}

KernelWriter::Piece KernelWriter::member(const Expr& expr) {
  const Expr& owner = expr.parts[0];
  const std::size_t axis = std::string_view("xyz").find(expr.text);
  if (is_one_of(owner.text, {"threadIdx", "blockIdx", "blockDim", "gridDim"}) && axis < 3)
    return builtin(owner.text, static_cast<int>(axis));
  return member_of(piece(owner), expr.text);
}

KernelWriter::Piece KernelWriter::element(const Piece& pointer, const std::string& index) {
  if (pointer.host) return element(from_host(*pointer.host, {"float", {}, 1}, ""), index);
  const TypeName type = pointee(pointer.type);
  if (sketch_.layout_of(type.name) == nullptr) return {fmt::format("{}[{}]", grouped(pointer.text, 12), index), type};
  return {.text = index == "0" ? pointer.text : combined(pointer.text, "+", product({index, sketch_.size_of(type)})),
          .type = type,
          .in_memory = true};
}

KernelWriter::Piece KernelWriter::binary(const std::string& mark, const Piece& left, const Piece& right) {
  using Part = Piece::Part;
  if (mark == ",") throw Unfollowed{"it has a comma operator"};
  for (const auto& [a, b] : {std::pair{&left, &right}, {&right, &left}}) {
    const bool is_block_size =
        (b->part == Part::block_size && b->axis == a->axis) ||
        (!b->uniform.empty() && sketch_.numbers.whole(b->uniform) == sketch_.numbers.whole(block_[a->axis]));
    if (mark == "*" && a->part == Part::block && is_block_size)
      return {combined(left.text, mark, right.text), {"int"}, "", Part::block_start, a->axis};
    if (mark == "+" && a->part == Part::block_start && b->part == Part::thread && a->axis == b->axis)
      return {std::string(1, "xyz"[a->axis]), {"int"}, "", Part::coordinate, a->axis};
  }
  const bool steps_structs = left.type.pointers > 0 && sketch_.layout_of(left.type.name) != nullptr;
  Piece made{combined(left.text, mark,
                      steps_structs ? product({right.text, sketch_.size_of(pointee(left.type))}) : right.text)};
  const auto is_wide = [](const TypeName& type) {
    return type.pointers > 0 || parse_texel_type(type.name).value_or(TexelType()).channels > 1;
  };
  if (is_wide(left.type) || is_wide(right.type)) made.type = is_wide(left.type) ? left.type : right.type;
  if (!left.uniform.empty() && !right.uniform.empty()) made.uniform = combined(left.uniform, mark, right.uniform);
  return made;
}

KernelWriter::Piece KernelWriter::cast(const Piece& operand, const TypeName& type) {
  if (operand.host && type.pointers > 0) return from_host(*operand.host, type, "");
  const std::optional<TexelType> texel = parse_texel_type(type.name);
  if (operand.part != Piece::Part::none && texel && !is_float(texel->scalar) && size_bytes(texel->scalar) >= 4)
    return operand;
  const std::string prefix = fmt::format("({})", spelled(type));
  return {prefix + grouped(operand.text), type, operand.uniform.empty() ? "" : prefix + grouped(operand.uniform)};
}

KernelWriter::Piece KernelWriter::make_vector(TexelType type, std::span<const Expr> parts) {
  std::vector<std::string> channels;
  for (const Expr& part : parts) {
    const Piece given = value(part);
    const int count = parse_texel_type(given.type.name).value_or(TexelType()).channels;
    for (int c = 0; c < count; ++c)
      channels.push_back(count == 1 ? given.text : fmt::format("{}.{}", grouped(given.text, 12), "xyzw"[c]));
  }
  channels.resize(type.channels, channels.size() == 1 ? channels[0] : "0");
  return {fmt::format("make_{}({})", name_of(type), fmt::join(channels, ", ")), {name_of(type)}};
}

/// A fetch, or a surface's read or write. The old forms that return through a pointer become assignments.
KernelWriter::Piece KernelWriter::access(const Expr& expr) {
  const std::string& name = expr.callee();
  const bool writes = name.ends_with("write");
  const bool by_pointer = expr.parts.size() > 1 && !writes && expr.parts[1].is(Form::unary, "&");
  const std::size_t first = writes || by_pointer ? 2 : 1;
  if (expr.parts.size() <= first) throw Unfollowed{fmt::format("`{}` lacks arguments", name)};
  const Piece lead = first == 2 ? value(by_pointer ? expr.parts[1].parts[0] : expr.parts[1]) : Piece();
  const Piece object = piece(expr.parts[first]);
  if (!object.host) throw Unfollowed{"a texture in it is chosen on the device"};
  const Value texture = sketch_.settled(*object.host);
  const std::vector<Expr>& types = expr.parts[0].type.arguments;
  std::string type = types.empty() ? lead.type.name : resolved(types[0].type).name;
  const bool implied = types.empty() && !writes;
  if (type.empty() && !writes && !texture.is(Is::pointer) && texture.index >= 0)
    type = fetched_type(host_, texture.index);
  if (type.empty() && !writes) type = "float";
  if (name == "tex2Dgather" && implied)
    type = name_of(TexelType{parse_texel_type(type).value_or(TexelType()).scalar, 4});
  const std::string& handle = sketch_.blocks[texture_for_launch(host_, texture, name, type)].name;
  if (expr.parts[first].what == Form::name) spellings[handle] = expr.parts[first].text;
  std::string text = fmt::format(
      "{}({}{}", marked(writes && types.empty() ? name : fmt::format("{}<{}>", name, type), expr.parts[0].at),
      writes ? lead.text + ", " : "", marked(handle, expr.parts[first].at));
  for (const Expr& operand : std::span(expr.parts).subspan(first + 1)) text += ", " + value(operand).text;
  if (implied) spellings[fmt::format("<{}>", type)] = "";
  has_stored_ |= writes;
  return {by_pointer ? fmt::format("{} = {})", lead.text, text) : text + ")", {type}};
}

KernelWriter::Piece KernelWriter::call(const Expr& expr) {
  const std::string& name = expr.callee();
  const std::span<const Expr> written = std::span(expr.parts).subspan(1);
  if (expr.parts[0].what != Form::name) throw Unfollowed{fmt::format("it calls the method `{}`", name)};
  if (name == "offsetof") return from_host(host_.evaluate(expr), {}, "");
  if (const auto type = name.starts_with("make_") ? parse_texel_type(name.substr(5)) : std::nullopt)
    return make_vector(*type, written);
  if (is_function(name) && (name.starts_with("tex") || name.starts_with("surf"))) return access(expr);
  const Routine* routine = host_.find_routine(name, written.size());
  // A conversion of halves is written in assembly, or with the same arithmetic.
  if (routine != nullptr && !is_one_of(name, {"__float2half", "__half2float", "clamp", "min", "max"}))
    return inline_call(*routine, expr);
  std::vector<Piece> arguments;
  for (const Expr& argument : written) arguments.push_back(value(argument));
  if (is_one_of(name, {"__mul24", "__umul24", "IMUL", "UMUL"}) && arguments.size() == 2)
    return binary("*", arguments[0], arguments[1]);
  std::map<std::string, std::string> texts;
  for (std::size_t i = 0; i < arguments.size(); ++i) texts[fmt::to_string(i + 1)] = grouped(arguments[i].text, 12);
  if (const auto formula = formulas.find(name); formula != formulas.end()) {
    std::string text;
    for (const std::string_view part : words::split(formula->second, "$"))
      text += text.empty() && !formula->second.starts_with('$') ? std::string(part)
              : part.empty() ? ""
                             : texts[std::string(part.substr(0, 1))] + std::string(part.substr(1));
    return {text, name == "__ldg" && !arguments.empty() ? pointee(arguments[0].type) : TypeName()};
  }
  const std::string function = math_function(name);
  if (function.empty()) throw Unfollowed{fmt::format("it calls `{}`", name)};
  Piece made{function + "(", {}, function + "("};
  for (const Piece& argument : arguments) {
    made.text += argument.text + (&argument == &arguments.back() ? ")" : ", ");
    made.uniform = made.uniform.empty() || argument.uniform.empty()
                       ? ""
                       : made.uniform + argument.uniform + (&argument == &arguments.back() ? ")" : ", ");
  }
  return made;
}

KernelWriter::Piece KernelWriter::rewrite(const Expr& expr) {
  switch (expr.what) {
    case Form::number:
    case Form::size_of: {
      const bool of_value = expr.what == Form::size_of && !expr.parts.empty();
      const TypeName type = !of_value                                           ? resolved(expr.type)
                            : active_.back().types.contains(expr.parts[0].text) ? resolved({expr.parts[0].text})
                                                                                : piece(expr.parts[0]).type;
      std::string text = expr.what == Form::number ? expr.text : sketch_.size_of(type);
      if (!sketch_.numbers.evaluate(text)) throw Unfollowed{"a number or a size in it can't be read"};
      return {text, {}, text};
    }
    case Form::name: return named(expr);
    case Form::member: return member(expr);
    case Form::index: return element(piece(expr.parts[0]), value(expr.parts[1]).text);
    case Form::cast:
      return cast(resolved(expr.type).pointers > 0 ? piece(expr.parts[0]) : value(expr.parts[0]), resolved(expr.type));
    case Form::call: return call(expr);
    case Form::conditional: {
      const std::array parts = {value(expr.parts[0]), value(expr.parts[1]), value(expr.parts[2])};
      return {fmt::format("{} ? {} : {}", grouped(parts[0].text, 1), grouped(parts[1].text, 1), parts[2].text),
              parts[1].type};
    }
    case Form::binary: {
      const Expr& left = expr.parts[0];
      const Piece right = value(expr.parts[1]);
      if (expr.text == "+" && left.is(Form::binary, "+") && right.part != Piece::Part::none) {
        // a + blockIdx.x * blockDim.x + threadIdx.x
        const Piece last = binary("+", value(left.parts[1]), right);
        if (last.part == Piece::Part::coordinate) return binary("+", value(left.parts[0]), last);
      }
      return binary(expr.text, value(left), right);
    }
    case Form::unary: {
      if (expr.text == "*") return element(piece(expr.parts[0]), "0");
      if (expr.text == "&") {
        const Piece place = piece(expr.parts[0]);
        return {place.in_memory ? place.text : "&" + place.text, {place.type.name, {}, place.type.pointers + 1}};
      }
      if (expr.text.size() > 1) break;
      const Piece operand = value(expr.parts[0]);
      return {expr.text + grouped(operand.text, 12), operand.type,
              operand.uniform.empty() ? "" : expr.text + grouped(operand.uniform, 12)};
    }
    default: break;
  }
  throw Unfollowed{expr.what == Form::missing ? "a part of it is left out" : "an expression in it has a side effect"};
}

}  // namespace texscope::paste
