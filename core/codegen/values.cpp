// A stand-alone program's structs, data and host memory.
#include "core/codegen/values.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/explain/words.hpp"
#include "core/expr/lexer.hpp"
#include "core/run/patterns.hpp"

namespace texscope::codegen {
namespace {

constexpr std::int64_t max_listed_values = 512;
constexpr std::array<const char*, 3> axis_names = {"x", "y", "z"};

constexpr std::string_view load_function = R"(template <class T>
const T* load(const char* name, size_t count) {
  T* values = new T[count];
  FILE* file = fopen(name, "rb");
  if (file && fread(values, sizeof(T), count, file) == count) return values;
  printf("cannot read %s\n", name);
  exit(2);
})";

constexpr std::string_view from_half = R"(double from_half(unsigned short h) {
  const int e = h >> 10 & 31, m = h & 1023;
  return (h >> 15 ? -1 : 1) * (e == 31 ? (m ? NAN : INFINITY) : e ? ldexp(1024 + m, e - 25) : ldexp(m, -24));
})";

constexpr std::string_view to_half = R"(unsigned short to_half(double v) {
  const int e = fabs(v) < 0x1p-14 ? -14 : ilogb(v);
  if (!(fabs(v) < 65520)) return v != v ? 0x7e00 : v < 0 ? 0xfc00 : 0x7c00;
  return (v < 0) << 15 | ((e + 14) * 1024 + lrint(ldexp(fabs(v), 10 - e)));
})";

constexpr std::string_view blend_function =
    R"(// The exact blend of the two values around `at`, where texel centres are at 0.5, 1.5 and so on.
template <class Values>
double blend(double at, int size, cudaTextureAddressMode mode, Values value) {
  const auto texel = [&](int i) -> double {
    if (i >= 0 && i < size) return value(i);
    if (mode == cudaAddressModeBorder) return 0;
    if (mode == cudaAddressModeClamp) return value(i < 0 ? 0 : size - 1);
    i = (i % (2 * size) + 2 * size) % (2 * size);
    return value(mode == cudaAddressModeWrap || i < size ? i % size : 2 * size - 1 - i);
  };
  const double below = floor(at - 0.5), share = at - 0.5 - below;
  return share == 0 ? texel(below) : (1 - share) * texel(below) + share * texel(below + 1);
})";

/// The fields as C++, if each is a texel type, or an array of one, where the compiler would put it anyway.
std::optional<std::string> plain_fields(const Writer& out, const StructLayout& record) {
  std::string code;
  std::int64_t end_bytes = 0;
  std::optional<TexelType> previous;
  for (const StructField& field : record.fields) {
    const std::optional<TexelType> type = parse_texel_type(field.type.substr(0, field.type.find('[')));
    if (!is_identifier(field.name) || field.offset_bytes < end_bytes || field.size_bytes == 0) return std::nullopt;
    const bool typed = type && type->scalar != Scalar::f16 && field.offset_bytes % alignment_bytes(*type) == 0 &&
                       record.align_bytes >= alignment_bytes(*type);
    const TexelType element = typed ? *type : TexelType{Scalar::i8, 1};
    if (field.offset_bytes - end_bytes >= alignment_bytes(element))
      code += fmt::format("  char before_{}[{}];\n", field.name, field.offset_bytes - end_bytes);
    const std::int64_t count = field.size_bytes / element.bytes();
    const std::string start = fmt::format("  {} ", out.expression(name_of(element)));
    const bool continues = std::exchange(previous, element) == element && field.offset_bytes == end_bytes;
    if (continues) code.replace(code.size() - 2, 2, ", ");
    code += fmt::format("{}{}{};\n", continues ? "" : start, field.name, count > 1 ? fmt::format("[{}]", count) : "");
    end_bytes = field.offset_bytes + field.size_bytes;
  }
  return record.size_bytes - end_bytes < record.align_bytes ? std::optional(code) : std::nullopt;
}

/// Whether the struct's numbers are of one type, with nothing between them.
bool is_like_array(const StructLayout& record) {
  std::int64_t offset_bytes = 0;
  return std::ranges::all_of(record.leaves, [&](const StructLeaf& leaf) {
    return leaf.scalar == record.leaves[0].scalar &&
           leaf.offset_bytes == std::exchange(offset_bytes, offset_bytes + size_bytes(leaf.scalar));
  });
}

std::string number_literal(double value, Scalar scalar) {
  if (!std::isfinite(value)) return std::isnan(value) ? "NAN" : value < 0 ? "-INFINITY" : "INFINITY";
  return scalar == Scalar::f32 ? fmt::to_string(static_cast<float>(value)) : fmt::to_string(value);
}

/// The arguments between the parenthesis at the start of `text` and its partner, which are removed from it.
std::vector<std::string_view> take_arguments(std::string_view& text) {
  std::vector<std::string_view> arguments;
  std::size_t begin = 1;
  for (int depth = 0, at = 0; at < std::ssize(text); ++at) {
    depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
    if (depth > 1 || (depth == 1 && text[at] != ',')) continue;
    arguments.push_back(words::trimmed(text.substr(begin, at - begin)));
    begin = at + 1;
    if (depth == 0) break;
  }
  text.remove_prefix(begin);
  return arguments;
}

}  // namespace

DataSet data_set_of(const Scenario& scenario, int index) {
  Model model({}, {});
  return Interpreter(scenario, model).data(index);
}

ValueWriter::ValueWriter(Writer& out) : out_(out), channel_(out.local("c")) {}

void ValueWriter::write_structs() {
  const Scenario& scenario = out_.scenario();
  for (const StructLayout& record : scenario.structs) {
    const auto names_it = [&](const Table& table) { return mentions(table, record.name); };
    if (!is_identifier(record.name) || !(names_it(scenario.variables) || std::ranges::any_of(scenario.data, names_it) ||
                                         std::ranges::any_of(scenario.steps, names_it)))
      continue;
    const std::string fields =
        plain_fields(out_, record).value_or(fmt::format("  char bytes[{}];\n", record.size_bytes));
    const bool natural =
        !words::contains(fields, "char") && std::ranges::any_of(record.leaves, [&](const StructLeaf& leaf) {
          return size_bytes(leaf.scalar) == record.align_bytes;
        });
    out_.need(fmt::format("struct {}{} {{\n{}}};", natural ? "" : fmt::format("alignas({}) ", record.align_bytes),
                          record.name, fields));
  }
}

std::string ValueWriter::scalar_name(Scalar scalar) const {
  return scalar == Scalar::i8 ? "signed char" : out_.expression(name_of(TexelType{scalar, 1}));
}

std::string ValueWriter::stored(Scalar scalar, const std::string& number) {
  if (scalar == Scalar::f16) out_.need(to_half);
  return scalar == Scalar::f16 ? "to_half(" + number + ")" : number;
}

std::string ValueWriter::loaded(Scalar scalar, const std::string& bits) {
  if (scalar == Scalar::f16) out_.need(from_half);
  return scalar == Scalar::f16 ? "from_half(" + bits + ")" : bits;
}

std::string ValueWriter::texel_index(const Shape& shape) {
  std::string index = axis_names.at(shape.sides.size() - 1);
  for (std::size_t axis = shape.sides.size() - 1; axis-- > 0;)
    index = fmt::format("{} + {}", product({index, shape.sides[axis]}), axis_names.at(axis));
  return index;
}

std::string ValueWriter::value_index(const Shape& shape) const {
  const std::string texel = texel_index(shape);
  return shape.channels == 1 ? texel
                             : fmt::format("{} + {}", product({texel, std::to_string(shape.channels)}), channel_);
}

void ValueWriter::write_loops(const Shape& shape, const std::string& body) {
  std::vector<std::string> heads;
  const auto loop = [&](std::string_view name, const std::string& end) {
    heads.push_back(fmt::format("{0:{1}}for (int {2} = 0; {2} < {3}; ++{2})", "", 2 * heads.size(), name, end));
  };
  for (std::size_t axis = shape.sides.size(); axis-- > 0;) loop(axis_names.at(axis), parenthesized(shape.sides[axis]));
  if (shape.channels > 1) loop(channel_, std::to_string(shape.channels));
  const std::string indent(2 * heads.size() - 2, ' ');
  const std::vector<std::string_view> statements = words::split(body, "\n");
  out_.write_plain(statements.size() == 1 ? fmt::format("{} {}", fmt::join(heads, "\n"), body)
                                          : fmt::format("{0} {{\n{1}  {2}\n{1}}}", fmt::join(heads, "\n"), indent,
                                                        fmt::join(statements, "\n  " + indent)));
}

std::string ValueWriter::write_table(const std::string& stem, const Image& image, const Shape& shape) {
  const std::string name = out_.local(stem + "_values");
  const Scalar scalar = image.type.scalar;
  std::string element = fmt::format("{}[{}]", name, value_index(shape));
  if (image.value_count() > max_listed_values) {
    files[name + ".bin"] = image.bytes;
    out_.need(load_function);
    out_.write_plain(
        fmt::format("const auto* {0} = load<{1}>(\"{0}.bin\", {2});", name, scalar_name(scalar), image.value_count()));
    return loaded(scalar, element);
  }
  std::vector<double> values(image.value_count());
  image.load(0, values);
  std::vector<std::string> literals(values.size());
  std::ranges::transform(values, literals.begin(), [&](double value) { return number_literal(value, scalar); });
  out_.write_plain(fmt::format("const {} {}[] = {{{}}};", scalar == Scalar::f32 ? "float" : "double", name,
                               fmt::join(literals, ", ")));
  return element;
}

std::string ValueWriter::call(const Known& data, std::vector<std::string> coordinates,
                              const std::string& channel) const {
  coordinates.resize(data.shape.sides.size(), "0");
  if (data.shape.channels > 1) coordinates.push_back(channel);
  return fmt::format("{}({})", data.function, fmt::join(coordinates, ", "));
}

std::string ValueWriter::formula_call(const std::string& function, std::vector<std::string_view> arguments,
                                      const std::string& channel, std::size_t axes) {
  std::string name = function;
  std::string mode = "clamp";
  if (function == "at" || function == "sample") {
    name = arguments[0];
    arguments.erase(arguments.begin());
  }
  const auto modes = {"wrap", "clamp", "mirror", "border"};
  if (function == "sample" && arguments.size() > 1 && std::ranges::count(modes, arguments.back()) > 0) {
    mode = arguments.back();
    arguments.pop_back();
  }
  std::vector<std::string> parts(arguments.size());
  std::ranges::transform(arguments, parts.begin(), [&](std::string_view each) { return formula(each, channel, axes); });
  if (const auto type = name.starts_with("make_") ? parse_texel_type(name.substr(5)) : std::nullopt) {
    std::string choice;
    for (std::size_t i = 0; i + 1 < parts.size(); ++i)
      choice += fmt::format("{} == {} ? {} : ", channel, i,
                            words::contains(parts[i], "?") ? parenthesized(parts[i]) : parts[i]);
    return fmt::format("({})({}{})", scalar_name(type->scalar), choice, parts.back());
  }
  if (std::ranges::count(out_.scenario().data, name, &Table::name) == 0)
    return fmt::format("{}({})", name, fmt::join(parts, ", "));
  const Known& data = known(name);
  if (function != "sample") return call(data, parts, channel);
  out_.need(blend_function);
  std::vector<std::string> indices;
  while (indices.size() < parts.size()) indices.push_back(out_.local(std::string(1, "ijk"[indices.size()])));
  std::string code = call(data, indices, channel);
  for (std::size_t axis = 0; axis < parts.size(); ++axis) {
    code = fmt::format("blend({}, {}, cudaAddressMode{}, [&](int {}) {{ return {}; }})", parts[axis],
                       axis < data.shape.sides.size() ? data.shape.sides[axis] : "1", camel_case(mode), indices[axis],
                       code);
  }
  return code;
}

// The run has parsed the text, so its parentheses pair up and its calls have their arguments.
std::string ValueWriter::formula(std::string_view text, const std::string& channel, std::size_t axes) {
  const std::string plain = without_comments(text);
  std::string code;
  for (std::string_view rest = plain; !rest.empty();) {
    const std::size_t size = rest.find_first_of(" +-*/%<>=!&|^~?:(),");
    const std::string word(rest.substr(0, size));
    rest.remove_prefix(word.size());
    if (!word.empty() && rest.starts_with(" (")) rest.remove_prefix(1);
    if (rest.starts_with('(')) {
      const std::vector<std::string_view> arguments = take_arguments(rest);
      const std::string_view after = words::trimmed(rest);
      const std::size_t chosen =
          after.size() > 1 && after[0] == '.' ? std::string_view("xyzw").find(after[1]) : std::string::npos;
      if (chosen != std::string::npos) rest = after.substr(2);
      code += formula_call(word, arguments, chosen == std::string::npos ? channel : std::to_string(chosen), axes);
    } else if (word.empty()) {
      code += rest[0];
      rest.remove_prefix(1);
    } else {
      code += std::ranges::count(std::span(axis_names).subspan(axes), word) > 0 ? "0" : out_.expression(word);
    }
  }
  return code;
}

std::string ValueWriter::pattern(const Table& data, const Known& made) {
  const Image& values = made.set.values;
  const Scalar scalar = values.type.scalar;
  const auto top = static_cast<std::int64_t>(pattern_top(scalar));
  const bool mixed = made.set.record && scalar == Scalar::f64;
  const bool counts =
      data.text("pattern") == "count" || (data.text("pattern") == "coordinates" && values.type.channels == 1);
  if (counts && (!mixed || values.value_count() <= static_cast<std::int64_t>(pattern_top(Scalar::i8)))) {
    const std::string index = value_index(made.shape);
    return values.value_count() <= top && size_bytes(scalar) >= 2
               ? index + " + 1"
               : fmt::format("{} % {} + 1", parenthesized(index), top);
  }
  if (data.find("expression") == nullptr) return write_table(data.name, values, made.shape);
  const std::string number = formula(data.text("expression"), channel_, made.shape.sides.size());
  if (is_float(scalar))
    return scalar == Scalar::f32 ? "(float)" + parenthesized(number) : loaded(scalar, stored(scalar, number));
  const int bits = 8 * size_bytes(scalar) - (is_unsigned(scalar) ? 0 : 1);
  return fmt::format("fmin(fmax(rint((double){}), {:.1f}), {:.1f})", parenthesized(number),
                     is_unsigned(scalar) ? 0 : -std::exp2(bits), std::exp2(bits) - 1);
}

const ValueWriter::Known& ValueWriter::known(const std::string& name) {
  if (known_.contains(name)) return known_.at(name);
  const Table& data = *std::ranges::find(out_.scenario().data, name, &Table::name);
  Known made{data_set_of(out_.scenario(), data.place.index), {}, out_.local(name + "_at")};
  const Image& values = made.set.values;
  made.shape.channels = values.type.channels;
  if (const Argument* size = data.find("size")) {
    for (const std::string& side : size->entry.items) made.shape.sides.push_back(out_.expression(side));
  } else {
    for (int axis = 0; axis < values.size.dimensions(); ++axis)
      made.shape.sides.push_back(std::to_string(values.size[axis]));
  }
  out_.spell_size(name, made.shape.sides);
  const std::string value = pattern(data, made);
  std::vector<std::string> parameters(axis_names.begin(), axis_names.begin() + std::ssize(made.shape.sides));
  if (made.shape.channels > 1) parameters.push_back(channel_);
  out_.write_plain(fmt::format("const auto {} = [&](int {}) -> double {{ return {}; }};", made.function,
                               fmt::join(parameters, ", int "), value));
  return known_.emplace(name, std::move(made)).first->second;
}

void ValueWriter::write_elements(const Known& data, const std::string& address, const std::string& order) {
  const std::vector<std::string> here(axis_names.begin(), axis_names.end());
  const Scalar scalar = data.set.values.type.scalar;
  if (!data.set.record || is_like_array(*data.set.record)) {
    const std::string place = data.shape.channels > 1 ? channel_ : "0";
    return write_loops(data.shape, fmt::format("(({}*){})[{}] = {};", scalar_name(scalar), address, place,
                                               stored(scalar, call(data, here, order.empty() ? channel_ : order))));
  }
  std::vector<std::string> statements;
  for (const StructLeaf& leaf : data.set.record->leaves) {
    statements.push_back(
        fmt::format("*({}*)((char*){} + {}) = {};  // {}", scalar_name(leaf.scalar), address, leaf.offset_bytes,
                    stored(leaf.scalar, call(data, here, std::to_string(statements.size()))), leaf.path));
  }
  write_loops({data.shape.sides}, fmt::to_string(fmt::join(statements, "\n")));
}

void ValueWriter::write_data(const Table& data, bool in_memory) {
  const Known& made = known(data.name);
  const TexelType texel = made.set.values.type;
  const std::string type = made.set.record ? made.set.record->name : out_.expression(name_of(texel));
  if (words::contains(type, "[") || (made.set.record && !is_identifier(type)))
    throw RunError("a reproducer can't declare `{}`, the type of `{}`", type, data.name);
  const std::string count = product(made.shape.sides);
  out_.spell(data.name + ".bytes", fmt::format("({} * sizeof({}))", count, type));
  out_.spell(data.name + ".pitch", fmt::format("({})", product({made.shape.sides[0], "sizeof(" + type + ")"})));
  if (!in_memory) return;
  out_.declare(data.name, type + "*", {.kind = Kind::host, .pointee = type});
  out_.lines.pop_back();
  const bool bound =
      std::ranges::any_of(out_.scenario().steps, [&](const Table& step) { return step.text("source") == data.name; });
  // A texture over host memory is refused for its alignment before anything looks at where the memory is.
  out_.write_plain(bound ? fmt::format("{0}* {1} = ({0}*)aligned_alloc(512, align_up({2} * sizeof({0}), 512));", type,
                                       data.name, count)
                         : fmt::format("{0}* {1} = new {0}[{2}]();", type, data.name, count));
  if (made.set.record || texel.channels > 1)
    return write_elements(made, fmt::format("&{}[{}]", data.name, texel_index(made.shape)));
  write_loops(made.shape, fmt::format("{}[{}] = {};", data.name, texel_index(made.shape),
                                      stored(texel.scalar, call(made, {"x", "y", "z"}, ""))));
}

void ValueWriter::write_host() {
  const Known& data = known(out_.table().text("data"));
  const TexelType type = data.set.values.type;
  const std::string name = out_.value("name");
  const std::string layout = out_.value("layout");
  std::vector<std::string> sides = data.shape.sides;
  sides.resize(3, "1");
  const auto given = [&](const char* key, const std::string& packed) {
    return out_.has(key) ? out_.value(key) : packed;
  };
  const std::string element = out_.value("element_bytes");
  const std::string pitch = given("pitch_bytes", product({sides[0], element}));
  const std::string slice = product({pitch, given("slice_rows", sides[1])});
  const std::string start = out_.has("offset_bytes") ? parenthesized(out_.value("offset_bytes")) + " + " : "";
  const std::string bytes =
      start + (layout == "nv12"     ? fmt::format("{} + {}", slice, product({pitch, parenthesized(sides[1]) + " / 2"}))
               : layout == "planar" ? product({slice, sides[2], std::to_string(type.channels)})
                                    : product({slice, sides[2]}));
  out_.spell(name + ".pitch", parenthesized(pitch));
  out_.spell(name + ".bytes", parenthesized(bytes));
  // CUDA makes a texture over host memory only if that happens to be aligned.
  const bool bound = std::ranges::count(out_.report().findings, "host-pointer", &Finding::id) > 0;
  out_.write(bound ? fmt::format("$name = new (std::align_val_t(512)) char[{}]();", bytes)
                   : fmt::format("$name = (char*)calloc({}, 1);", bytes));

  const bool bottom_up = out_.evaluated("bottom_up") == "true";
  const std::string row = data.shape.sides.size() < 2 ? "0"
                          : bottom_up                 ? fmt::format("({} - 1 - y)", parenthesized(sides[1]))
                                                      : "y";
  const auto address = [&](const std::string& plane, const std::string& y) {
    return fmt::format("({} + {}{}{}{})", name, start, plane == "0" ? "" : product({plane, slice}) + " + ",
                       y == "0" ? "" : product({y, pitch}) + " + ", product({"x", element}));
  };
  std::string order;
  if (out_.has("order")) {
    std::vector<std::size_t> channels;
    for (const char letter : out_.table().text("order")) channels.push_back(std::string_view("rgba").find(letter));
    order = out_.local(name + "_order");
    out_.write_plain(fmt::format("const int {}[] = {{{}}};", order, fmt::join(channels, ", ")));
  }
  const auto channel_at = [&](const std::string& place) {
    return order.empty() ? place : fmt::format("{}[{}]", order, place);
  };
  const std::string z = data.shape.sides.size() < 3 ? "0" : "z";
  if (layout == "interleaved" || type.channels == 1) return write_elements(data, address(z, row), channel_at(channel_));
  const auto store = [&](const std::string& at, int index, const std::string& place) {
    return fmt::format("(({}*){})[{}] = {};", scalar_name(type.scalar), at, index,
                       stored(type.scalar, call(data, {"x", "y", "z"}, channel_at(place))));
  };
  if (layout == "planar")
    return write_loops(data.shape,
                       store(address(z == "0" ? channel_ : product({channel_, sides[2]}) + " + z", row), 0, channel_));
  const std::string chroma = address("1", row + " / 2");
  write_loops({data.shape.sides},
              fmt::format("{}\nif (x % 2 != 0 || {} % 2 != 0) continue;\n{}\n{}", store(address("0", row), 0, "0"), row,
                          store(chroma, 0, "1"), store(chroma, 1, "2")));
}

}  // namespace texscope::codegen
