// Scans numbers, words, labels and brackets.
#include "core/io/text_lines.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/base/error.hpp"

namespace texscope::text_numbers {
namespace {

constexpr std::size_t max_nesting = 16;
constexpr std::size_t npos = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_one_of(char c, std::string_view set) { return set.find(c) != npos; }
bool is_opening(char c) { return c == '[' || c == '(' || c == '{'; }
bool is_closing(char c) { return c == ']' || c == ')' || c == '}'; }

/// How C libraries other than glibc print what is not finite.
std::optional<double> parse_special(std::string_view word) {
  if (word.starts_with("1.#INF")) return HUGE_VAL;
  if (word.starts_with("1.#IND") || word.starts_with("1.#QNAN") || word.starts_with("1.#SNAN")) return NAN;
  return std::nullopt;
}

std::optional<Number> parse_number(std::string_view word) {
  double sign = 1;
  for (const std::string_view prefix : {"-", "\u2212", "+"}) {
    if (!word.starts_with(prefix)) continue;
    sign = prefix == "+" ? 1 : -1;
    word.remove_prefix(prefix.size());
    break;
  }
  if (word.empty() || word.front() == '-') return std::nullopt;
  if (word == "True" || word == "true" || word == "False" || word == "false")
    return Number{.value = word.size() == 4 ? 1.0 : 0.0, .integer = true};
  if (const std::optional<double> special = parse_special(word)) return Number{sign * *special};
  std::string with_point;
  if (const std::size_t comma = word.find(','); comma != npos) word = with_point.assign(word).replace(comma, 1, ".");
  const bool hex = word.starts_with("0x") || word.starts_with("0X");
  Number number;
  const char* last = word.data() + word.size();
  const auto [end, error] = std::from_chars(word.data() + (hex ? 2 : 0), last, number.value,
                                            hex ? std::chars_format::hex : std::chars_format::general);
  if (error != std::errc{} || (end != last && (end + 1 != last || !is_one_of(*end, "fFuU")))) return std::nullopt;
  number.value *= sign;
  number.integer = std::isfinite(number.value) && word.find_first_of(hex ? ".pP" : ".eE") == npos;
  if (hex) return number;
  const std::string_view mantissa = word.substr(0, word.find_first_not_of("0123456789."));
  const std::size_t point = mantissa.find('.');
  number.exponent = word.find_first_of("eE") != npos;
  number.decimals = point == npos ? 0 : static_cast<int>(mantissa.size() - point - 1);
  number.digits = static_cast<int>(
      std::ranges::count_if(mantissa.substr(std::min(mantissa.find_first_not_of("0."), mantissa.size())), is_digit));
  return number;
}

/// 2027-01-04 or 4-1-2027, also with points.
bool is_date(std::string_view word) {
  const std::size_t first = word.find_first_not_of("0123456789");
  const std::size_t second = word.find_last_not_of("0123456789");
  if (first == 0 || first == npos || second - first < 2 || second - first > 3 || word[first] != word[second] ||
      !is_one_of(word[first], "-.") || !is_digit(word[first + 1]) || !is_digit(word[second - 1]))
    return false;
  const auto [day, year] = std::minmax({first, word.size() - second - 1});
  return year == 4 && day >= 1 && day <= 2;
}

/// Negative numbers that fill their fields run together, as in -11.00-12.00. Empty for any other word.
std::vector<Number> parse_glued(std::string_view word) {
  std::vector<Number> numbers;
  if (is_date(word)) return {};
  while (!word.empty()) {
    std::size_t end = word.find('-', 1);
    while (end != npos && is_one_of(word[end - 1], "eEpP")) end = word.find('-', end + 1);
    const std::optional<Number> number = parse_number(word.substr(0, end));
    // The month of 2027-01 is no negative number.
    if (!number || (number->integer && word.starts_with("-0") && end > 2 && word.size() > 2)) return {};
    numbers.push_back(*number);
    word.remove_prefix(std::min(end, word.size()));
  }
  return numbers;
}

/// What a comma between digits stands for.
enum class Commas : std::uint8_t { separators, decimal, in_doubt };

/// Commas are decimal where something else parts the cells, as in a spreadsheet's export in much of Europe. Between
/// spaces and line breaks, 3,5 may as well be two integers, so there the digits have to tell.
Commas meaning_of_commas(std::string_view text) {
  bool cells = false;
  bool spaced = false;     // Two in one line.
  bool fractions = false;  // As in 1,05 and 1,5e3.
  bool integers = false;   // As in 1,-5 and 01,05.
  bool long_and_even = true;
  std::size_t count = 0;
  std::size_t last_end = 0;
  std::size_t last_digits = 0;
  for (std::size_t at = text.find(','); at != npos; at = text.find(',', at + 1)) {
    if (at == 0 || at + 1 == text.size() || !is_digit(text[at - 1])) continue;
    integers = integers || text[at + 1] == '-';
    if (!is_digit(text[at + 1])) continue;
    const std::size_t start = text.find_last_not_of("0123456789", at - 1);
    const std::size_t end = std::min(text.find_first_not_of("0123456789", at + 1), text.size());
    const char before = start == npos ? '\n' : text[start];
    const char after = end == text.size() ? '\n' : text[end];
    // In 1.234,5; the point groups thousands, and the cell is then refused as no number.
    if (before == '.') {
      const std::size_t cell = text.find_last_not_of("0123456789.-", start);
      if (after == ';' || (cell != npos && text[cell] == ';')) return Commas::decimal;
    }
    if (is_one_of(before, ".,[({") || is_one_of(after, ".,])}")) return Commas::separators;
    cells = cells || is_one_of(before, ";\t|") || is_one_of(after, ";\t|\"");
    const std::size_t digits = end - at - 1;
    spaced = spaced || (count > 0 && text.substr(last_end, at - last_end).find_first_of("\r\n,=:") == npos);
    fractions = fractions || (digits > 1 && text[at + 1] == '0') || is_one_of(after, "eE");
    integers = integers || (text[start + 1] == '0' && start + 2 < at);
    long_and_even = long_and_even && digits >= 4 && (count == 0 || digits == last_digits);
    last_digits = digits;
    last_end = end;
    ++count;
  }
  if (cells) return Commas::decimal;
  if (integers || 2 * static_cast<std::size_t>(std::ranges::count(text, '.')) >= count) return Commas::separators;
  if (fractions || (spaced && long_and_even)) return Commas::decimal;
  return spaced ? Commas::in_doubt : Commas::separators;
}

class Scanner {
 public:
  Scanner(std::string_view text, std::string_view source)
      : text_(text), source_(source), commas_(meaning_of_commas(text)) {}

  std::vector<Line> scan() {
    while (at_ < text_.size()) step();
    if (open_.size() > 1)
      throw InputError("{}:{}: a bracket is never closed; is the text cut short?", source_, line_.number);
    if (has_integers_ && !surely_decimal_ && !first_comma_.second.empty()) {
      throw InputError(
          "{}:{}: the comma in `{}` may part thousands or decimals; save the numbers without grouping, and with a "
          "decimal point",
          source_, first_comma_.first, first_comma_.second);
    }
    end_line();
    return std::move(lines_);
  }

 private:
  void step() {
    const char c = text_[at_];
    if (c == '\n' || c == '\r') return break_line();
    if (at_comment()) {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      return;
    }
    if (is_opening(c)) return open();
    if (is_closing(c)) return close();
    if (c == ',' || c == ';') return separate();
    if (c == '\t' && open_.size() == 1 && !line_.values.empty()) line_.tabbed = true;
    if (const std::size_t length = filler_length(at_); length > 0) {
      at_ += length;
      return;
    }
    word();
  }

  std::string_view rest() const { return text_.substr(at_); }

  /// Spaces, quotes, rules and stray label marks.
  std::size_t filler_length(std::size_t at) const {
    if (is_digit(text_[at])) return 0;
    for (const std::string_view wide : {"->", "=>", "\u00a0", "\ufeff", "\u200b"}) {
      if (text_[at] == wide.front() && text_.substr(at).starts_with(wide)) return wide.size();
    }
    return is_one_of(text_[at], " \t\"'|=:\f\v\x1a") ? 1 : 0;
  }

  /// Where the text goes on after a label's mark, if one follows `at`.
  std::optional<std::size_t> after_label_mark(std::size_t at) const {
    at = text_.find_first_not_of(" \t\"'", at);
    if (at == npos) return std::nullopt;
    if (text_.substr(at).starts_with("->") || text_.substr(at).starts_with("=>")) return at + 2;
    return text_[at] == '=' || text_[at] == ':' ? std::optional(at + 1) : std::nullopt;
  }

  /// The end of subscripts such as `[3][4]` or `(x + 1, 2)` that start at `at`. They are short, and don't nest.
  std::size_t after_subscripts(std::size_t at) const {
    constexpr std::size_t max_length = 48;
    for (int count = 0; count < 4 && at < text_.size() && is_opening(text_[at]); ++count) {
      const std::size_t length = text_.substr(at + 1, max_length).find_first_of("[({])}\n");
      if (length == npos || !is_closing(text_[at + 1 + length])) break;
      at += length + 2;
    }
    return at;
  }

  /// Passes over a label from here to `end`, if a mark follows. Words before it belong to it: `value of texel 3:`.
  bool label(std::size_t end) {
    const std::optional<std::size_t> next = after_label_mark(end);
    if (!next) return false;
    name_ = text_.substr(at_, end - at_);
    if (line_.title.empty()) line_.title = name_;
    const bool ends_sentence = open_.size() == 1 && !line_.labelled && !line_.words.empty() && !line_.starts_as_row;
    if (!line_.labelled) read_indices(ends_sentence);
    if (ends_sentence) {
      line_.values.clear();
      line_.words.clear();
      line_.after_words = 0;
      open_ = {0};
      lengths_.clear();
    }
    line_.labelled = true;
    at_ = *next;
    return true;
  }

  /// The numbers in the label, after those of the sentence that it ends: `block 1 thread 3:`.
  void read_indices(bool ends_sentence) {
    const char* last = name_.data() + name_.size();
    for (const char* at = name_.data(); at < last;) {
      const bool in_name = at > name_.data() && std::isalnum(static_cast<unsigned char>(at[-1])) != 0;
      const char* digit = at + (*at == '-' && at + 1 < last ? 1 : 0);
      at = in_name || !is_digit(*digit) ? at + 1 : std::from_chars(at, last, line_.label.emplace_back()).ptr;
    }
    if (name_.find("][") != npos) {
      line_.fastest = Fastest::surely_last;
    } else if (line_.label.size() > 1 || line_.title == "x") {
      line_.fastest = Fastest::first;
    }
    // Subscripts alone say where the value belongs, whichever thread printed it.
    if (!ends_sentence || name_.find('[') != npos) return;
    std::vector<double> earlier(line_.values.size());
    std::ranges::transform(line_.values, earlier.begin(), &Number::value);
    line_.label.insert(line_.label.begin(), earlier.begin(), earlier.end());
  }

  void word() {
    std::size_t end = at_;
    const auto is_decimal_comma = [&] {
      return commas_ != Commas::separators && text_[end] == ',' && end + 1 < text_.size() && is_digit(text_[end - 1]) &&
             is_digit(text_[end + 1]);
    };
    while (end < text_.size() &&
           (is_digit(text_[end]) || (filler_length(end) == 0 && !is_one_of(text_[end], ",;\r\n[](){}")) ||
            is_decimal_comma()))
      ++end;
    const std::string_view word = text_.substr(at_, end - at_);
    std::size_t label_end = after_subscripts(end);
    // A member after subscripts: `out[3].x =`.
    if (label_end > end && text_.substr(label_end).starts_with('.')) {
      constexpr std::size_t longest_member = 128;
      const std::string_view member = text_.substr(label_end, longest_member);
      label_end += std::min(member.find_first_of(" =:\n"), member.size());
    }
    if (label(label_end)) return keyword_argument();
    at_ = end;
    if (word == "..." || word == "\u2026") {
      if (open_.size() == 1 && line_.values.empty() && !line_.words.empty()) return;
      throw InputError(
          "{}:{}: `...` stands for values that were left out; print all of them, as with "
          "np.set_printoptions(threshold=sys.maxsize), or save a .npy file",
          source_, line_number_);
    }
    if (const std::optional<Number> number = parse_number(word)) return add(word, *number);
    // Beside a comma or after a word, 10-19 is a range.
    const bool range = is_digit(word.front()) && word.find('.') == npos &&
                       (line_.separated || rest().starts_with(',') || rest().starts_with(';') || !line_.words.empty());
    if (const std::vector<Number> glued = range ? std::vector<Number>{} : parse_glued(word); !glued.empty()) {
      for (const Number& number : glued) add(word, number);
    } else if (at_ == text_.size() || text_[at_] != '(') {  // A call such as array( or make_float4( only wraps values.
      line_.starts_with_word = line_.starts_with_word || (line_.values.empty() && line_.words.empty() &&
                                                          (!is_digit(word.front()) || is_date(word)));
      if (line_.title.empty()) line_.title = word;
      if (line_.words.empty()) {
        line_.before_words = line_.values.size();
        line_.starts_as_row = line_.values.size() >= 3 && lengths_.empty() && !line_.labelled;
      }
      line_.words.push_back(word);
      line_.after_words = line_.values.size();
      separators_ = 0;
    }
  }

  void add(std::string_view word, Number number) {
    note_comma(word, number);
    if (std::isnan(number.value)) at_ = after_subscripts(at_);  // nan(ind)
    number.name = std::exchange(name_, {});
    line_.has_gap = line_.has_gap || separators_ > 1;
    separators_ = 0;
    line_.values.push_back(number);
    ++open_.back();
  }

  /// 2,877 may be below three or near three thousand. Beside whole numbers, only another form of comma can tell.
  void note_comma(std::string_view word, const Number& number) {
    has_integers_ = has_integers_ || number.integer;
    if (commas_ == Commas::separators || word.find(',') == npos) return;
    if (commas_ == Commas::in_doubt) {
      throw InputError(
          "{}:{}: `{:.40}` may be two integers, or one number with a decimal comma; write a decimal point, or a space "
          "after the comma",
          source_, line_number_, word);
    }
    const double magnitude = std::abs(number.value);
    if (number.decimals != 3 || number.exponent || magnitude < 1 || magnitude >= 1000) surely_decimal_ = true;
    if (first_comma_.second.empty()) first_comma_ = {line_number_, word};
  }

  /// What follows the values in `array([1, 2], dtype=uint8)` is no value.
  void keyword_argument() {
    constexpr std::array keywords = {"dtype", "device", "shape", "size", "grad_fn", "requires_grad"};
    if (open_.size() == 1 || std::ranges::find(keywords, name_) == keywords.end()) return;
    at_ = std::min(text_.find_first_of(",)\n", after_subscripts(at_)), text_.size());
  }

  void open() {
    if (open_.size() == 1 && label(after_subscripts(at_))) return;
    if (open_.size() > max_nesting)
      throw InputError("{}:{}: brackets nest more than {} deep", source_, line_number_, max_nesting);
    ++open_.back();
    open_.push_back(0);
    ++at_;
  }

  void close() {
    ++at_;
    separators_ = 0;
    if (open_.size() == 1) return;
    if (text_[at_ - 1] == ')' && open_.size() == 2 && open_.back() == 1 && lengths_.empty() &&
        (line_.separated || rest().starts_with(',') || rest().starts_with(';')) && !line_.labelled &&
        line_.words.empty()) {
      throw InputError("{}:{}: a cell is in parentheses; if it is negative, write it with a minus sign", source_,
                       line_number_);
    }
    if (!line_.labelled && open_.back() > 1) line_.fastest = Fastest::first;  // As in `thread (1, 0) read`.
    const std::size_t depth = open_.size() - 2;
    lengths_.resize(std::max(lengths_.size(), depth + 1));
    ragged_ = ragged_ || (lengths_[depth] != 0 && lengths_[depth] != open_.back());
    lengths_[depth] = open_.back();
    open_.pop_back();
  }

  void separate() {
    ++at_;
    if (open_.size() > 1) return;
    ++separators_;
    line_.separated = true;
  }

  /// A spreadsheet's error, such as #DIV/0!, takes the place of a value.
  bool at_comment() const {
    constexpr std::array errors = {"#DIV/", "#N/A", "#NAME", "#NULL", "#NUM", "#REF", "#VALUE"};
    return rest().starts_with("//") || (text_[at_] == '#' && std::ranges::none_of(errors, [&](const char* error) {
                                          return rest().starts_with(error);
                                        }));
  }

  void break_line() {
    at_ += rest().starts_with("\r\n") ? 2 : 1;
    ++line_number_;
    if (open_.size() == 1) end_line();
  }

  void end_line() {
    if (!ragged_) {
      line_.shape = {open_.front()};
      line_.shape.insert(line_.shape.end(), lengths_.begin(), lengths_.end());
    }
    const std::size_t expected_values = line_.values.size();
    if (!line_.values.empty() || !line_.words.empty()) lines_.push_back(std::move(line_));
    line_ = {.number = line_number_};
    line_.values.reserve(expected_values);
    open_ = {0};
    lengths_.clear();
    name_ = {};
    separators_ = 0;
    ragged_ = false;
  }

  std::string_view text_;
  std::string_view source_;
  Commas commas_;
  bool surely_decimal_ = false;
  bool has_integers_ = false;
  std::pair<std::int64_t, std::string_view> first_comma_;  ///< Its line and its number.
  std::size_t at_ = 0;
  std::int64_t line_number_ = 1;
  std::vector<Line> lines_;

  Line line_{.number = 1};
  std::vector<std::int64_t> open_{0};  ///< Items so far in the line, and in each bracket that is open.
  std::vector<std::int64_t> lengths_;  ///< Of the brackets closed so far, by depth.
  std::string_view name_;
  int separators_ = 0;  ///< Since the last value.
  bool ragged_ = false;
};

}  // namespace

bool looks_like_numbers(std::string_view word) {
  return word.find_first_not_of("0123456789.,+-*%$eEdD") == npos && !is_date(word) &&
         2 * std::ranges::count_if(word, is_digit) >= std::ssize(word) &&
         std::isalpha(static_cast<unsigned char>(word.front())) == 0 &&
         std::isalpha(static_cast<unsigned char>(word.back())) == 0;
}

std::vector<Line> split_lines(std::string_view text, std::string_view source) { return Scanner(text, source).scan(); }

}  // namespace texscope::text_numbers
