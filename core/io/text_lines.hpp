// Splits text into lines of numbers, telling values from the words and labels around them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace texscope::text_numbers {

struct Number {
  double value = 0;
  std::string_view name;  ///< Of `name = value`.
  int decimals = 0;       ///< Digits after the point.
  int digits = 0;         ///< Significant ones.
  bool exponent = false;
  bool integer = false;  ///< Written as one.
};

/// Which of a label's indices runs fastest: `(x, y)` suggests the first, `block 1 thread 3` the last, and `[y][x]`
/// leaves no doubt.
enum class Fastest : std::uint8_t { first, last, surely_last };

/// Line breaks within brackets don't end a line.
struct Line {
  std::int64_t number = 0;  ///< From 1.
  std::vector<Number> values;
  /// How many items the line holds, how many each of those holds, and so on. Empty if they are not all alike.
  std::vector<std::int64_t> shape;
  std::vector<std::string_view> words;  ///< That are neither values nor labels.
  std::vector<double> label;            ///< The numbers in its first label, as in `out[5] =`.
  std::string_view title;               ///< Its first word or label.
  Fastest fastest = Fastest::last;
  bool labelled = false;
  bool starts_with_word = false;
  bool starts_as_row = false;    ///< With three values or more, outside brackets, and then a word.
  bool has_gap = false;          ///< An empty cell lies before a value.
  bool separated = false;        ///< By commas or semicolons, outside brackets.
  bool tabbed = false;           ///< A tab follows a value, outside brackets.
  std::size_t before_words = 0;  ///< How many values precede the first word.
  std::size_t after_words = 0;   ///< The first value that follows the last word.
};

/// Whether a word is made of what numbers are made of, as when two have run together, and is no date.
bool looks_like_numbers(std::string_view word);

/// Leaves out blank lines and comments. Throws InputError for text that was shortened with "...", or is no text.
std::vector<Line> split_lines(std::string_view text, std::string_view source);

}  // namespace texscope::text_numbers
