// Picks the lines and columns that are data, and works out their shape, type and precision.
#include "core/io/text_numbers.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "core/base/error.hpp"
#include "core/io/array.hpp"
#include "core/io/text_lines.hpp"

namespace texscope {
namespace {

using text_numbers::Line;
using text_numbers::Number;

std::size_t usual_count(const std::vector<Line>& lines) {
  std::map<std::size_t, std::size_t> values_by_count;
  for (const Line& line : lines) values_by_count[line.values.size()] += line.values.size();
  return std::ranges::max_element(values_by_count, {}, [](const auto& entry) { return entry.second; })->first;
}

/// Where every line is a sentence, such as `thread 3 read 0.5`, its values follow its last word.
void keep_ends_of_sentences(std::vector<Line>& lines) {
  for (Line& line : lines) {
    if (line.after_words == line.values.size()) continue;
    if (line.after_words == 1 && line.values.front().integer) line.label = {std::llround(line.values.front().value)};
    line.values.erase(line.values.begin(), line.values.begin() + static_cast<std::ptrdiff_t>(line.after_words));
    line.shape = {std::ssize(line.values)};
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
  std::string lower(name);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return std::ranges::find(indices, lower) != indices.end() ||
         (among_values && (lower == "x" || lower == "y" || lower == "z"));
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
    return is_plain(line) && (!line.labelled || line.values.size() == usual || (bare == 0 && lines.size() < 3));
  };
  const auto first = std::ranges::find_if(lines, is_data);
  const auto last = std::find_if(lines.rbegin(), lines.rend(), is_data).base();
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (is_plain(*line) || line->values.empty()) continue;
    const bool damaged_row = !line->starts_with_word ||
                             ((line->separated || line->tabbed) && line->values.size() + 1 >= usual && usual > 2) ||
                             (line->values.size() + 1 == usual && line->words.size() == 1 && usual > 2);
    if (damaged_row || (line > first && line < last)) {
      throw InputError("{}:{}: `{:.40}` is not a number", source, line->number, line->words.front());
    }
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
  for (Line& line : lines) {
    line.label.clear();
    for (std::size_t i = 0; i < indices; ++i) line.label.push_back(std::llround(line.values[i].value));
    line.values.erase(line.values.begin(), line.values.begin() + static_cast<std::ptrdiff_t>(indices));
    line.shape = {std::ssize(line.values)};
  }
}

/// A table from pandas numbers its columns in a first line that starts with an empty cell, and its rows in a first
/// column.
void drop_table_numbers(std::vector<Line>& lines) {
  const std::vector<Number>& top = lines.front().values;
  for (std::size_t i = 0; i < top.size(); ++i) {
    if (top[i].value != static_cast<double>(i)) return;
  }
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (lines[i].values.size() != top.size() + 1 || lines[i].values.front().value != static_cast<double>(i - 1)) return;
  }
  if (lines.size() < 2) return;
  lines.erase(lines.begin());
  for (Line& line : lines) {
    line.values.erase(line.values.begin());
    line.shape = {std::ssize(line.values)};
  }
}

/// A GPU's threads print in any order. Lines with one index each are put in its order.
void sort_by_index(std::vector<Line>& lines) {
  if (std::ranges::any_of(lines, [](const Line& line) { return line.label.size() != 1; })) return;
  std::vector<std::int64_t> indices;
  indices.reserve(lines.size());
  for (const Line& line : lines) indices.push_back(line.label.front());
  std::ranges::sort(indices);
  if (std::ranges::adjacent_find(indices) == indices.end()) std::ranges::sort(lines, {}, &Line::label);
}

std::vector<std::int64_t> shape_of(const std::vector<Line>& lines, std::int64_t count, std::string_view source) {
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
  sort_by_index(lines);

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

}  // namespace texscope
