// Names, evaluates and takes apart the numbers of pasted code.
#include "core/paste/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/explain/words.hpp"
#include "core/expr/evaluator.hpp"
#include "core/expr/functions.hpp"
#include "core/expr/operators.hpp"
#include "core/paste/draft.hpp"

namespace texscope::paste {
namespace {

bool is_name_part(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

/// "m_imageWidth2" as m, image and width.
std::vector<std::string> parts_of(std::string_view name) {
  std::vector<std::string> parts(1);
  for (std::size_t at = 0; at < name.size(); ++at) {
    const auto letter = static_cast<unsigned char>(name[at]);
    const bool rises =
        at > 0 && std::isupper(letter) != 0 && std::islower(static_cast<unsigned char>(name[at - 1])) != 0;
    if ((rises || std::isalpha(letter) == 0) && !parts.back().empty()) parts.emplace_back();
    if (std::isalpha(letter) != 0) parts.back() += static_cast<char>(std::tolower(letter));
  }
  return parts;
}

class NumberScope : public Scope {
 public:
  NumberScope(const Numbers& numbers, const Numbers::Bindings& bindings) : numbers_(numbers), bindings_(bindings) {}

  std::optional<Symbol> find(const std::string& name) override {
    const auto bound = bindings_.find(name);
    return bound != bindings_.end() ? Symbol{Type{}, to_word(bound->second)} : numbers_.symbol(name, assumed);
  }
  std::vector<std::string> names() const override { return {}; }
  std::span<const StructLayout> structs() const override { return numbers_.structs; }

  std::optional<Symbol> evaluate(const std::string& text) {
    try {
      Program program;
      const Node node = Parser(program, *this, false).expression({"", 0, text});
      if (!node.type.is_scalar() || !program.sites.empty()) return std::nullopt;
      return Symbol{node.type, evaluate_scalar(program, node)};
    } catch (const ExpressionError&) {
      return std::nullopt;
    }
  }

  bool assumed = false;

 private:
  const Numbers& numbers_;
  const Numbers::Bindings& bindings_;
};

/// Calls `visitor` with the position of each binary operator outside brackets, and with its precedence.
template <class Visitor>
void for_each_operator(std::string_view text, Visitor&& visitor) {
  int open = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    open += text[at] == '(' || text[at] == '[' ? 1 : text[at] == ')' || text[at] == ']' ? -1 : 0;
    if (open > 0 || at == 0 || text[at - 1] != ' ') continue;
    // Binary operators are the only marks that are written with a space on both sides.
    const std::string_view mark = text.substr(at, std::min<std::size_t>(text.substr(at, 3).find(' '), 3));
    if (const BinaryOperator* found = find_operator(mark)) visitor(at, found->precedence);
    if (mark == "?") visitor(at, 0);
  }
}

}  // namespace

Role role_of(std::string_view name) {
  using enum Role;
  constexpr std::array<std::pair<Role, std::string_view>, 9> vocabulary = {{
      {pitch, " pitch stride step spitch dpitch widthstep "},
      {block, " block threads tile blocksize blockdim thread nthreads tpb "},
      {channels, " channels nchannels chans ch nc components bpp comp "},
      {bytes, " bytes nbytes memsize "},
      {width, " w width cols columns ncols nx dimx sizex xsize xdim resx xres x wid "},
      {height, " h height rows nrows ny dimy sizey ysize ydim resy yres y hei "},
      {depth, " depth layers slices nz dimz sizez zsize zdim z nlayers "},
      {start, " offset i j k index idx level id unit layer slice face current start "},
      {count, " n num count size len length elements total "},
  }};
  const std::vector<std::string> parts = parts_of(name);
  for (const auto& [role, known] : vocabulary) {
    const auto has = [&](const std::string& part) { return !part.empty() && words::contains(known, " " + part + " "); };
    const bool is_prefix = parts.size() > 1 && parts[0] == "h";  // h_size is on the host
    const bool is_place = role <= depth && role >= width && words::contains(words::lower(name), "offset");
    if (!is_place && std::any_of(parts.begin() + (is_prefix ? 1 : 0), parts.end(), has)) return role;
  }
  const std::string lower = words::lower(name);
  return lower.ends_with("width") ? width : lower.ends_with("height") ? height : lower == "d" ? depth : none;
}

std::string Numbers::fresh_name(std::string_view wanted) {
  constexpr std::size_t longest = 48;
  std::string name;
  for (const std::string_view part : words::identifiers(wanted)) name.append(name.empty() ? "" : "_").append(part);
  name.resize(std::min(name.size(), longest));
  if (name.empty() || name.starts_with("__") || name.starts_with("cuda") || !is_identifier(name)) name.insert(0, "my_");
  if (!name_objection(name).empty() || name == "frame" || named_constant(name)) name += "_";
  for (const std::string stem = name; taken_[name]++ > 0;) name = fmt::format("{}_{}", stem, taken_[stem]);
  return name;
}

void Numbers::define(Definition definition) {
  const auto [place, is_new] = index_.emplace(definition.name, definitions_.size());
  if (is_new) definitions_.emplace_back();
  if (!is_new) values_.clear();
  values_.erase(definition.name);
  definitions_[place->second] = std::move(definition);
}

std::string Numbers::add_unknown(std::string_view wanted, bool real, int line) {
  // No side is a multiple of a block or of an alignment, so that the mistakes which round sizes hide are seen.
  constexpr std::array defaults = {"150", "150", "90", "7", "1000", "4000", "2560", "4", "16", "0"};
  const Role role = real ? Role::none : role_of(wanted);
  std::string text = real ? "1.0f" : defaults[static_cast<std::size_t>(role)];
  // A fragment often has several names for one size.
  const auto twin = std::ranges::find_if(definitions_, [&](const Definition& each) {
    return each.listed && role >= Role::width && role <= Role::depth && role_of(each.name) == role &&
           (each.unknown || each.name.size() > 1) && precedence_of(each.text) > 10 && whole(each.name) > 1;
  });
  if (twin != definitions_.end()) text = twin->name;
  const std::string name = fresh_name(wanted);
  define({name, text, line, true});
  return name;
}

const Numbers::Definition* Numbers::find(const std::string& name) const {
  const auto found = index_.find(name);
  return found == index_.end() ? nullptr : &definitions_[found->second];
}

std::string Numbers::origin(std::string text) const {
  for (int hops = 0; hops < max_expression_depth && find(text) && !find(text)->unknown && find(find(text)->text);
       ++hops)
    text = find(text)->text;
  return text;
}

std::optional<Symbol> Numbers::symbol(const std::string& name, bool& assumed) const {
  constexpr int max_chain = 40;
  const Definition* definition = find(name);
  if (definition == nullptr || depth_ >= max_chain) return std::nullopt;
  if (!values_.contains(name)) {
    values_[name] = std::nullopt;  // which is what a definition that depends on itself finds
    const Bindings none;
    NumberScope scope(*this, none);
    ++depth_;
    if (const auto value = scope.evaluate(definition->text))
      values_[name] = {*value, scope.assumed || definition->unknown};
    --depth_;
  }
  const auto& value = values_.at(name);
  assumed = assumed || (value && value->second);
  return value ? std::optional(value->first) : std::nullopt;
}

std::optional<Number> Numbers::evaluate(const std::string& text, const Bindings& bindings) const {
  NumberScope scope(*this, bindings);
  const std::optional<Symbol> value = text.empty() ? std::nullopt : scope.evaluate(text);
  if (!value) return std::nullopt;
  return Number{word_to_double(value->type.texel.scalar, value->value), value->type, scope.assumed};
}

std::optional<double> Numbers::certain(const std::string& text) const {
  const std::optional<Number> number = evaluate(text);
  return number && !number->assumed ? std::optional(number->value) : std::nullopt;
}

std::int64_t Numbers::whole(const std::string& text, const Bindings& bindings) const {
  const double value = evaluate(text, bindings).value_or(Number()).value;
  return std::abs(value) < 0x1p60 ? static_cast<std::int64_t>(value) : 0;
}

std::vector<std::string> Numbers::factors(const std::string& text) const {
  constexpr int most_steps = 64;
  std::vector<std::string> done;
  std::vector<std::string> pending = {text};
  for (int steps = 0; !pending.empty(); ++steps) {
    const std::string whole_text = std::move(pending.back());
    pending.pop_back();
    std::size_t star = 0;
    bool splits = steps < most_steps;
    for_each_operator(whole_text, [&](std::size_t at, int) {
      splits = splits && whole_text[at] == '*';
      star = at;
    });
    const Definition* definition = find(origin(whole_text));
    const std::size_t close = whole_text.find(')');
    const bool opens = splits && whole_text.starts_with('(') && close != std::string::npos;
    if (splits && star > 0) {
      pending.push_back(whole_text.substr(star + 2));
      pending.push_back(whole_text.substr(0, star - 1));
    } else if (opens && parse_texel_type(whole_text.substr(1, close - 1))) {
      pending.push_back(whole_text.substr(close + 1));
    } else if (opens && whole_text.ends_with(')')) {
      pending.push_back(whole_text.substr(1, whole_text.size() - 2));
    } else if (splits && definition && definition->listed && words::contains(definition->text, " * ") &&
               precedence_of(definition->text) == 10 && definition->text.find_first_of("/%") == std::string::npos) {
      pending.push_back(definition->text);
    } else {
      done.push_back(whole_text);
    }
  }
  return done;
}

int precedence_of(std::string_view text) {
  int loosest =
      text.starts_with('(') || text.starts_with('-') || text.starts_with('*') || text.starts_with('&') ? 11 : 12;
  for_each_operator(text, [&](std::size_t, int precedence) { loosest = std::min(loosest, precedence); });
  return loosest;
}

std::string grouped(const std::string& text, int precedence) {
  return precedence_of(without_marks(text)) < precedence ? "(" + text + ")" : text;
}

std::string combined(const std::string& left, std::string_view mark, const std::string& right) {
  const int precedence = find_operator(mark)->precedence;
  return fmt::format("{} {} {}", grouped(left, precedence), mark, grouped(right, precedence + 1));
}

std::string product(const std::vector<std::string>& factors) {
  std::string text;
  for (const std::string& factor : factors) {
    if (factor != "1") text = text.empty() ? factor : combined(text, "*", factor);
  }
  return text.empty() ? "1" : text;
}

std::string renamed(std::string_view text, const std::map<std::string, std::string>& names) {
  std::string result;
  while (!text.empty()) {
    const auto end_of = [&](std::size_t from) {
      return std::find_if_not(text.begin() + from, text.end(), is_name_part) - text.begin();
    };
    std::size_t size = end_of(0);
    if (size < text.size() && text[size] == '.' && names.contains(std::string(text.substr(0, end_of(size + 1)))))
      size = end_of(size + 1);
    const std::string word(text.substr(0, std::max<std::size_t>(size, 1)));
    const auto found = result.ends_with('.') ? names.end() : names.find(word);
    result += found == names.end() ? word : found->second;
    text.remove_prefix(word.size());
  }
  return result;
}

}  // namespace texscope::paste
