// Picks the lines and columns that are data, and works out their shape, type and precision.
#include "core/io/text_numbers.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <ranges>

#include "core/base/error.hpp"
#include "core/explain/words.hpp"
#include "core/io/array.hpp"
#include "core/io/text_lines.hpp"

namespace texscope {
namespace {

using text_numbers::Fastest;
using text_numbers::Line;
using text_numbers::Number;

std::size_t usual_count(const std::vector<Line>& lines) {
  std::map<std::size_t, std::size_t> values_by_count;
  for (const Line& line : lines) values_by_count[line.values.size()] += line.values.size();
  return std::ranges::max_element(values_by_count, {}, [](const auto& entry) { return entry.second; })->first;
}

/// Takes the line's first values for its indices.
void move_to_label(Line& line, std::size_t count) {
  if (count > 0) line.label.resize(count);
  for (std::size_t i = 0; i < count; ++i) line.label[i] = line.values[i].value;
  line.values.erase(line.values.begin(), line.values.begin() + static_cast<std::ptrdiff_t>(count));
  line.shape = {std::ssize(line.values)};
}

/// Where every line is a sentence, such as `thread 3 read 0.5`, its values follow its last word.
void keep_ends_of_sentences(std::vector<Line>& lines) {
  for (Line& line : lines) {
    if (line.after_words == line.values.size() || line.starts_as_row) continue;
    const bool counted = line.values.front().integer;
    move_to_label(line, line.after_words);
    if (!counted && line.after_words > 0) line.label.clear();
    if (line.title == "x") line.fastest = Fastest::first;
    line.words.clear();
    line.labelled = true;
  }
}

/// Drops a last column that has words in every row, such as `ok`.
void drop_remarks(std::vector<Line>& lines) {
  const std::size_t usual = usual_count(lines);
  const auto has_remark = [&](const Line& line) {
    return line.values.size() == usual && line.before_words == usual && line.after_words == usual &&
           !line.words.empty() && std::isalpha(static_cast<unsigned char>(line.words.front().front())) != 0;
  };
  const auto rows = std::ranges::subrange(std::ranges::find_if(lines, has_remark), lines.end());
  const auto is_plain_row = [&](const Line& line) { return line.words.empty() && line.values.size() >= usual; };
  if (usual == 0 || rows.size() < 2 || !std::ranges::all_of(rows, has_remark) ||
      std::ranges::any_of(lines, is_plain_row))
    return;
  for (Line& line : rows) line.words.clear();
  if (rows.begin() != lines.begin() && std::prev(rows.begin())->words.size() > usual)
    std::prev(rows.begin())->words.resize(usual);
}

bool names_an_index(std::string_view name, bool among_values) {
  constexpr std::array indices = {"i", "j", "k", "n", "id", "idx", "index", "tid", "thread", "row", "col", "column"};
  const std::string lower = words::lower(name);
  return std::ranges::find(indices, lower) != indices.end() ||
         (among_values && (lower == "x" || lower == "y" || lower == "z"));
}

/// A line that is mostly numbers may be a row that went wrong, and a fault in it must not pass unseen.
void refuse_if_mostly_numbers(const Line& line, std::size_t usual, std::string_view source) {
  const auto garbled = static_cast<std::size_t>(std::ranges::count_if(line.words, text_numbers::looks_like_numbers));
  const auto names = static_cast<std::size_t>(
      std::ranges::count_if(line.values, [](const Number& number) { return !number.name.empty(); }));
  const std::size_t numbers = line.values.size() + garbled;
  if (numbers <= line.words.size() - garbled + names) return;
  const auto is_range = [](std::string_view word) {
    return word.find('-', 1) != word.npos && word.find('.') == word.npos;
  };
  if (garbled > 0 && !(line.separated && std::ranges::any_of(line.words, is_range))) {
    throw InputError("{}:{}: `{:.40}` is not a number; part numbers by a space, or start a line that is no data with #",
                     source, line.number, *std::ranges::find_if(line.words, text_numbers::looks_like_numbers));
  }
  constexpr std::array extents = {"size", "shape", "dim", "extent", "grid", "block", "launch"};
  const std::string title = words::lower(line.title);
  const bool gives_extent =
      line.values.size() <= 6 && std::ranges::all_of(line.values, &Number::integer) &&
      std::ranges::any_of(extents, [&](const char* word) { return title.find(word) != std::string::npos; });
  if (gives_extent || (line.values.size() < 3 && line.values.size() != usual)) return;
  throw InputError(
      "{}:{}: this line is mostly numbers, but `{:.40}` sets it apart from the rows; if it is no data, start it with #",
      source, line.number, line.title);
}

/// Drops titles, headers and closing remarks, and gives the words of the header.
std::vector<std::string_view> drop_prose(std::vector<Line>& lines, std::string_view source) {
  const auto is_plain = [](const Line& line) { return line.words.empty(); };
  const auto is_sentence = [](const Line& line) {
    return line.starts_with_word && !line.values.empty() && !line.separated;
  };
  if (std::ranges::none_of(lines, is_plain) && std::ranges::any_of(lines, is_sentence)) keep_ends_of_sentences(lines);
  if (std::ranges::none_of(lines, is_plain)) {
    const auto mixed = std::ranges::find_if(lines, [](const Line& line) { return !line.values.empty(); });
    if (mixed == lines.end()) throw InputError("{} holds no numbers", source);
    throw InputError("{}:{}: `{:.40}` is not a number", source, mixed->number, mixed->words.front());
  }
  const std::size_t usual = usual_count(lines);
  const auto bare = std::ranges::count_if(
      lines, [&](const Line& line) { return is_plain(line) && !line.labelled && line.values.size() == usual; });
  const auto is_data = [&](const Line& line) {
    return is_plain(line) && (!line.labelled || line.values.size() == usual ||
                              (bare == 0 && (lines.size() < 3 || (line.label.size() == 1 && line.values.size() > 2))));
  };
  const auto first = std::ranges::find_if(lines, is_data);
  const auto last = std::find_if(lines.rbegin(), lines.rend(), is_data).base();
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (is_plain(*line) || line->values.empty()) {
      if (!is_plain(*line) || line < first || line >= last) refuse_if_mostly_numbers(*line, usual, source);
      continue;
    }
    const bool damaged_row = !line->starts_with_word ||
                             ((line->separated || line->tabbed) && line->values.size() + 1 >= usual && usual > 2) ||
                             (line->values.size() + 1 == usual && line->words.size() == 1 && usual > 2);
    if (damaged_row || (line > first && line < last)) {
      throw InputError("{}:{}: `{:.40}` is not a number", source, line->number, line->words.front());
    }
    refuse_if_mostly_numbers(*line, usual, source);
  }
  std::vector<std::string_view> header =
      first == lines.begin() || first == lines.end() ? std::vector<std::string_view>{} : std::prev(first)->words;
  // A row of units may follow it.
  if (!header.empty() && first - lines.begin() >= 2 && !names_an_index(header.front(), true)) {
    const std::vector<std::string_view>& above = std::prev(first, 2)->words;
    if (above.size() == usual && names_an_index(above.front(), true)) header = above;
  }
  if (first < last) lines = {std::make_move_iterator(first), std::make_move_iterator(last)};
  std::erase_if(lines, std::not_fn(is_plain));
  return header;
}

/// Drops leading columns that only count, as in `i=3 value=0.5` or under the header `x,y,value`.
void drop_index_columns(std::vector<Line>& lines, const std::vector<std::string_view>& header) {
  const std::vector<Number>& first = lines.front().values;
  const std::size_t columns = first.size();
  if (std::ranges::any_of(lines, [&](const Line& line) { return line.values.size() != columns; })) return;
  const auto name_of_column = [&](std::size_t i) { return header.size() == columns ? header[i] : first[i].name; };
  const std::string_view last_name = name_of_column(columns - 1);
  const bool ends_in_value = last_name != "w" && !names_an_index(last_name, true);
  std::size_t indices = 0;
  while (indices + 1 < columns && names_an_index(name_of_column(indices), ends_in_value) &&
         std::ranges::all_of(lines, [&](const Line& line) { return line.values[indices].integer; })) {
    ++indices;
  }
  if (indices == 0) return;
  const std::string first_name = words::lower(name_of_column(0));
  for (Line& line : lines) {
    move_to_label(line, indices);
    line.fastest = first_name == "x" || first_name.starts_with("col") ? Fastest::first : Fastest::last;
  }
}

/// Whether the first line is 0, 1, 2 and so on, as pandas heads columns that have no names.
bool numbers_its_columns(const std::vector<Line>& lines) {
  const Line& top = lines.front();
  for (std::size_t i = 0; i < top.values.size(); ++i) {
    if (!top.values[i].integer || top.values[i].value != static_cast<double>(i)) return false;
  }
  return lines.size() > 1 && !top.labelled && top.shape.size() == 1;
}

/// A table from pandas numbers its columns in a first line that starts with an empty cell, and its rows in a first
/// column.
void drop_table_numbers(std::vector<Line>& lines) {
  if (!numbers_its_columns(lines)) return;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (lines[i].values.size() != lines[0].values.size() + 1 ||
        lines[i].values.front().value != static_cast<double>(i - 1))
      return;
  }
  lines.erase(lines.begin());
  for (Line& line : lines) move_to_label(line, 1);
}

/// How many leading columns, up to three, hold each place of a grid once, counting from 0 or 1. 0 if none do.
std::size_t counting_columns(const std::vector<Line>& lines) {
  const std::size_t columns = lines.front().values.size();
  if (lines.size() < 3 || std::ranges::any_of(lines, [&](const Line& line) {
        return line.values.size() != columns || line.shape.size() != 1;
      }))
    return 0;
  std::vector<double> places(lines.size());
  double grid = 1;
  for (std::size_t column = 0; column < std::min<std::size_t>(3, columns - 1); ++column) {
    const auto index = [column](const Line& line) { return line.values[column].value; };
    if (!std::ranges::all_of(lines, [&](const Line& line) { return line.values[column].integer; })) return 0;
    const auto [low, high] = std::ranges::minmax(lines | std::views::transform(index));
    if (low != 0 && low != 1) return 0;
    for (std::size_t i = 0; i < lines.size(); ++i) places[i] += grid * (index(lines[i]) - low);
    grid *= high - low + 1;
    if (grid != static_cast<double>(lines.size())) continue;
    std::ranges::sort(places);
    return std::ranges::adjacent_find(places) == places.end() ? column + 1 : 0;
  }
  return 0;
}

/// A loop, and a warp too, prints runs along the fastest index. Where there are none, the label's form decides.
bool first_index_is_fastest(std::span<const Line> lines) {
  if (lines.front().fastest == Fastest::surely_last) return false;
  const auto runs_along = [&](std::size_t axis) {
    std::size_t steps = 0;
    for (std::size_t i = 1; i < lines.size(); ++i) {
      std::vector<double> next = lines[i - 1].label;
      next[axis] += 1;
      steps += next == lines[i].label ? 1 : 0;
    }
    return 2 * steps >= lines.size();
  };
  return runs_along(0) || (!runs_along(lines.front().label.size() - 1) && lines.front().fastest == Fastest::first);
}

/// A GPU's threads print in any order. Lines that each have their own indices are put in the order of those.
void sort_by_index(std::span<Line> lines) {
  const std::vector<double> first = lines.front().label;
  // Texel centres, as in tex2D(0.5, 1.5), count as well.
  const auto is_index = [&](const Line& line) {
    return std::ranges::equal(line.label, first, [](double a, double b) { return a - b == std::round(a - b); });
  };
  if (first.empty() || first.size() > 3 || !std::ranges::all_of(lines, is_index)) return;
  const bool reversed = first.size() > 1 && first_index_is_fastest(lines);
  std::vector<std::size_t> order(lines.size());
  std::iota(order.begin(), order.end(), 0);
  const auto label_of = [&](std::size_t i) -> const std::vector<double>& { return lines[i].label; };
  if (reversed) {
    for (Line& line : lines) std::ranges::reverse(line.label);
  }
  std::ranges::sort(order, {}, label_of);
  if (std::ranges::adjacent_find(order, {}, label_of) == order.end()) std::ranges::sort(lines, {}, &Line::label);
}

std::vector<std::int64_t> shape_of(std::span<const Line> lines, std::int64_t count, std::string_view source) {
  const Line& first = lines.front();
  for (const Line& line : lines) {
    if (line.has_gap)
      throw InputError("{}:{}: a cell is empty; write nan for a value that is missing", source, line.number);
    // A list that is wrapped at a fixed length ends in a shorter line.
    const bool wrapped = &line == &lines.back() && line.values.size() < first.values.size();
    if ((line.separated || line.tabbed) && !wrapped && line.values.size() != first.values.size() &&
        line.shape.size() == 1) {
      throw InputError("{}:{}: this row has {} values, but line {} has {}", source, line.number, line.values.size(),
                       first.number, first.values.size());
    }
  }
  std::vector<std::int64_t> shape = first.shape;
  shape.insert(shape.begin(), std::ssize(lines));
  std::erase(shape, 1);
  const double product = std::accumulate(shape.begin(), shape.end(), 1.0,
                                         [](double a, std::int64_t b) { return a * static_cast<double>(b); });
  const bool alike = std::ranges::all_of(lines, [&](const Line& line) { return line.shape == first.shape; });
  return alike && product == static_cast<double>(count) ? shape : std::vector{count};
}

/// What the numbers' spelling says of them.
struct Spelling {
  bool integers = true;
  bool exponents = false;
  int decimals = 0;
  int digits = 0;
  bool even_decimals = true;
  bool floats_suffice = true;
  double low = 0;
  double high = 0;
  double lowest_full = HUGE_VAL;  ///< The smallest and largest magnitudes among those with the most digits.
  double highest_full = 0;

  void add(const Number& number) {
    integers = integers && number.integer;
    if (!std::isfinite(number.value)) return;
    const double magnitude = std::abs(number.value);
    exponents = exponents || number.exponent;
    even_decimals = even_decimals && (digits == 0 || number.decimals == decimals);
    if (!number.exponent) decimals = std::max(decimals, number.decimals);
    if (number.digits > digits)
      std::tie(digits, lowest_full, highest_full) = std::tuple(number.digits, magnitude, magnitude);
    if (number.digits == digits)
      std::tie(lowest_full, highest_full) =
          std::pair(std::min(lowest_full, magnitude), std::max(highest_full, magnitude));
    low = std::min(low, number.value);
    high = std::max(high, number.value);
    // Nine digits tell all floats apart. More are a double's, unless they spell a float exactly.
    const double rounding = std::abs(static_cast<double>(static_cast<float>(number.value)) - number.value);
    floats_suffice = floats_suffice && std::isfinite(rounding) &&
                     (number.digits <= 12 || rounding <= 1e-12 * magnitude) && (magnitude == 0 || magnitude > 1e-45);
  }

  Scalar scalar() const {
    if (!integers) return floats_suffice ? Scalar::f32 : Scalar::f64;
    if (low >= -0x1p31 && high < 0x1p31) return Scalar::i32;
    return low >= 0 && high < 0x1p32 ? Scalar::u32 : Scalar::f64;
  }

  /// Half a unit in the last place. A short number such as 0.5 was more likely typed than rounded.
  Tolerance precision() const {
    constexpr int min_digits = 3;
    if (integers || (digits < min_digits && !(even_decimals && decimals > 1))) return {};
    const bool floating = exponents || std::floor(std::log10(lowest_full)) < std::floor(std::log10(highest_full));
    return {.absolute = decimals > 0 && !(floating && exponents) ? 0.5001 * std::pow(10, -decimals) : 0,
            .relative = floating ? 5 * std::pow(10, -digits) : 0};
  }
};

DataFile to_file(std::span<const Line> lines, std::string_view source) {
  std::vector<double> values;
  Spelling spelling;
  for (const Line& line : lines) {
    for (const Number& number : line.values) {
      values.push_back(number.value);
      spelling.add(number);
    }
  }
  const Image list = Image::zeroed({spelling.scalar(), 1}, {std::ssize(values), 1, 1});
  list.store(0, values);
  return {.image = to_image({spelling.scalar(), shape_of(lines, std::ssize(values), source), list.bytes}, source),
          .format = DataFormat::text,
          .precision = spelling.precision()};
}

/// The lines between those at either end that name one quantity, such as `N = 30` and `sum: 2.5`.
std::span<Line> between_named_lines(std::span<Line> lines) {
  const auto is_named = [](const Line& line) { return line.labelled && line.label.empty(); };
  const auto first = std::ranges::find_if_not(lines, is_named);
  return first == lines.end() ? lines
                              : std::span(first, std::find_if_not(lines.rbegin(), lines.rend(), is_named).base());
}

/// Two columns of integers as one with decimal commas. Empty if they can't be that.
std::vector<Line> as_decimal_commas(const std::vector<Line>& lines) {
  std::vector<Line> joined;
  for (const Line& line : lines) {
    if (!line.separated || line.values.size() != 2 || !std::ranges::all_of(line.values, &Number::integer) ||
        line.values[1].value < 0)
      return {};
    const Number& whole = line.values[0];
    const Number& part = line.values[1];
    const double value = whole.value + std::copysign(part.value / std::pow(10, part.digits), whole.value);
    joined.push_back(
        {.values = {{.value = value, .decimals = part.digits, .digits = whole.digits + part.digits}}, .shape = {1}});
  }
  return joined;
}

}  // namespace

DataFile parse_numbers(std::string_view text, std::string_view source) {
  if (std::ssize(text) > max_text_bytes) {
    throw InputError("{} has {} bytes of text, and the limit is {} MiB; save it as .npy", source, text.size(),
                     max_text_bytes >> 20);
  }
  std::vector<Line> lines = text_numbers::split_lines(text, source);
  if (!lines.empty()) drop_remarks(lines);
  const std::vector<std::string_view> header = drop_prose(lines, source);
  drop_table_numbers(lines);
  drop_index_columns(lines, header);
  const std::span<Line> inner = between_named_lines(lines);
  sort_by_index(inner);

  DataFile file = to_file(lines, source);
  const std::vector<Line> joined = as_decimal_commas(lines);
  const std::span<const Line> below = std::span(lines).subspan(1);
  if (header.empty() && numbers_its_columns(lines) && lines.front().values.size() == below.front().values.size()) {
    DataFile headed = to_file(below, source);
    // pandas writes every float with a point, so over those, whole numbers are no row.
    const auto is_floats = [](const Line& line) { return std::ranges::none_of(line.values, &Number::integer); };
    if (lines.front().values.size() > 2 && std::ranges::all_of(below, is_floats)) std::swap(file, headed);
    file.other_readings.push_back(std::move(headed));
  }
  if (inner.size() < lines.size()) file.other_readings.push_back(to_file(inner, source));
  if (const std::size_t indices = counting_columns(lines); indices > 0) {
    for (Line& line : lines) {
      move_to_label(line, indices);
      line.fastest = Fastest::first;
    }
    sort_by_index(lines);
    file.other_readings.push_back(to_file(lines, source));
  }
  if (!joined.empty()) file.other_readings.push_back(to_file(joined, source));
  return file;
}

}  // namespace texscope
