// Works out what pasted code means its memory to hold.
#include <algorithm>

#include "core/events/regions.hpp"
#include "core/explain/words.hpp"
#include "core/paste/plan.hpp"

namespace texscope::paste {
namespace {

using Texts = std::vector<std::string>;

bool is_bytes(const std::string& texel) { return texel.empty() || texel == "char" || texel == "uchar"; }

/// How many sides the data behind such a fetch has. Layers and faces are the third.
int sides_fetched_by(const std::string& function) {
  if (function.empty()) return 0;
  if (words::contains(function, "Layered")) return 3;
  return words::contains(function, "1D") ? 1 : words::contains(function, "2D") ? 2 : 3;
}

class ShapeFinder {
 public:
  ShapeFinder(Plan& plan, int index)
      : plan_(plan),
        sketch_(plan.sketch),
        numbers_(plan.sketch.numbers),
        index_(index),
        block_(plan.sketch.blocks[index]) {
    constexpr std::size_t most_near = 32;
    near_ = {index};
    for (std::size_t next = 0; next < near_.size() && near_.size() < most_near; ++next) {
      for (const int other : sketch_.blocks[near_[next]].neighbours) {
        if (std::ranges::count(near_, other) == 0) near_.push_back(other);
      }
    }
    for (const int other : near_) {
      const Block& each = sketch_.blocks[other];
      if (format_.empty()) format_ = each.format;
      // A GL object's own type is that of its name.
      if (each.kind >= Kind::gl_buffer) continue;
      if (texel_.empty() && each.element.pointers == 0 && !sketch_.size_of(each.element).empty() &&
          (other == index || !is_bytes(each.element.name)))
        texel_ = each.element.name;
    }
    if (block_.kind >= Kind::gl_buffer || sketch_.size_of(block_.element).empty() || block_.element.pointers > 0)
      texel_ = format_.empty() ? texel_ : format_;
    const auto holds_bytes = [&](int other) { return sketch_.blocks[other].element.name == "uchar"; };
    if (texel_.empty()) texel_ = std::ranges::any_of(near_, holds_bytes) ? "uchar" : "float";
  }

  /// An array of whose size the code says nothing has the sides that its fetch takes.
  Shape find() {
    Shape shape = from_the_code();
    const std::string& function = block_.fetched_by;
    const bool is_stated = std::ranges::any_of(near_, [&](int other) {
      return std::ranges::count(sketch_.blocks[other].sides, false, &Sides::of_threads) > 0;
    });
    if (function.empty() || is_stated || (block_.kind != Kind::array && block_.kind != Kind::mipmapped_array))
      return shape;
    Texts& sides = shape.sides;
    const int wanted = sides_fetched_by(function);
    if (words::contains(function, "Cube")) sides = {sides[0], sides[0], "6"};
    if (words::contains(function, "1DLayered"))
      sides = {sides[0], "1", sides.size() > 1 ? sides.back() : side_named("depth")};
    while (std::ssize(sides) < wanted) sides.push_back(side_named(sides.size() == 1 ? "height" : "depth"));
    sides.resize(wanted);
    return shape;
  }

 private:
  Shape from_the_code() {
    const auto is_open = [&](const std::string& text) {
      return text.empty() || numbers_.is_unknown(numbers_.origin(text));
    };
    const bool is_own = !is_open(block_.bytes) && numbers_.whole(block_.bytes) > 0;
    std::string bytes = is_own ? block_.bytes : block_.copied_bytes;
    for (const int other : near_) bytes = is_open(bytes) ? sketch_.blocks[other].bytes : bytes;
    const std::int64_t size_bytes = is_open(bytes) ? 0 : std::max<std::int64_t>(numbers_.whole(bytes), 0);
    const std::vector<Texts> hints = sides_hinted(false);
    for (const Texts& sides : sides_hinted(true)) {
      const std::string texel = texel_for(bytes, size_bytes, sides);
      if (!texel.empty()) return {sides, is_own || texel != texel_ ? texel : widened()};
    }
    if (const std::optional<Shape> part = used_part(size_bytes)) return *part;
    const bool has_hint = !hints.empty();
    const Texts factors = size_bytes == 0 ? Texts() : count_factors(bytes);
    if (has_hint && factors.size() == 1 && numbers_.is_unknown(numbers_.origin(factors[0])) && hints[0].size() > 1 &&
        !rests_on(hints[0], numbers_.origin(factors[0]))) {
      // A count and sides, none with a value, are taken to agree.
      numbers_.define(
          {numbers_.origin(factors[0]), product(hints[0]), numbers_.find(numbers_.origin(factors[0]))->line, true});
      return {hints[0], texel_};
    }
    // A size that only a copy gives may be the very mistake.
    if (has_hint && !is_own && size_bytes < plan_.count_of(hints[0]) * plan_.bytes_of(widened()))
      return {hints[0], widened()};
    return factors.empty() ? unknown_shape() : from_factors(factors);
  }

  /// Host memory may have room to spare: then the data is what is copied, if a loop or a launch counts just as much.
  std::optional<Shape> used_part(std::int64_t size_bytes) const {
    std::int64_t copied_bytes = 0;
    for (const DraftStep& step : sketch_.steps) {
      for (const std::string key : {"from", "to"}) {
        if (step.item(key).block != index_) continue;
        const std::int64_t bytes = step.find("bytes") != nullptr
                                       ? numbers_.whole(step.item("bytes").text)
                                       : plan_.count_of({step.item(key + "_pitch").text, step.item("height").text});
        if (bytes <= 0) return std::nullopt;
        copied_bytes = std::max(copied_bytes, bytes);
      }
    }
    if (block_.kind != Kind::host || block_.in_parts || copied_bytes >= size_bytes) return std::nullopt;
    std::vector<Texts> hints = sides_hinted(false);
    if (const Walk fill = walk_of(sketch_, sketch_.fills, index_); fill.axes.size() == 1)
      hints.push_back({fill.axes[0].bound});
    for (const Texts& sides : hints) {
      if (copied_bytes > 0 && capped_product({plan_.count_of(sides), plan_.bytes_of(widened())}) == copied_bytes)
        return Shape{sides, widened()};
    }
    return std::nullopt;
  }

  /// What the size has in it for one texel: the sizes of types, counts of channels, and small numbers.
  std::int64_t spelled_texel_bytes(const std::string& bytes) const {
    constexpr std::int64_t largest_texel_bytes = 32;
    Texts factors = numbers_.factors(bytes);
    std::erase_if(factors, [&](const std::string& factor) {
      return numbers_.whole(factor) > largest_texel_bytes ||
             (numbers_.find(factor) != nullptr && role_of(factor) != Role::channels);
    });
    return plan_.count_of(factors);
  }

  bool rests_on(const Texts& sides, const std::string& variable) const {
    return std::ranges::any_of(sides, [&](const std::string& side) {
      return numbers_.whole(side) != numbers_.whole(side, {{variable, 3}}) ||
             (numbers_.find(side) && precedence_of(numbers_.find(side)->text) < 12 && !numbers_.certain(side));
    });
  }

  /// The pointer's own type, with the channels of the format that it is read as.
  std::string widened() const {
    const std::optional<TexelType> own = parse_texel_type(texel_);
    const std::optional<TexelType> format = parse_texel_type(format_);
    const bool widens = own && format && own->channels == 1 &&
                        (own->scalar == format->scalar || is_bytes(texel_) ||
                         (own->scalar == Scalar::u16 && format->scalar == Scalar::f16));
    return widens ? format_ : texel_;
  }

  /// The texel that makes `sides` come to that many bytes; or empty.
  std::string texel_for(const std::string& bytes, std::int64_t size_bytes, const Texts& sides) const {
    const std::int64_t count = plan_.count_of(sides);
    if (size_bytes == 0 || count == 0 || size_bytes % count != 0) return "";
    if (size_bytes / count == plan_.bytes_of(widened())) return widened();
    if (size_bytes / count == plan_.bytes_of(texel_)) return texel_;
    // Several frames, or room to spare, come to a multiple too.
    if (block_.in_parts || spelled_texel_bytes(bytes) % (size_bytes / count) != 0) return "";
    const std::optional<TexelType> own = parse_texel_type(texel_);
    const std::int64_t channels =
        own && own->channels == 1 && size_bytes / count % own->bytes() == 0 ? size_bytes / count / own->bytes() : 0;
    return channels >= 2 && channels <= 4 ? name_of(TexelType{own->scalar, static_cast<int>(channels)}) : "";
  }

  /// The factors of a count of `texel` that takes these bytes.
  Texts count_factors(const std::string& bytes, const std::string& texel = "") const {
    Texts factors = numbers_.factors(bytes);
    std::erase_if(factors, [&](const std::string& factor) { return numbers_.certain(factor) == 1; });
    const std::int64_t texel_bytes = plan_.bytes_of(texel.empty() ? texel_ : texel);
    std::int64_t rest = texel_bytes;
    for (const bool sizes : {true, false}) {
      std::erase_if(factors, [&](const std::string& factor) {
        const std::int64_t value = numbers_.whole(factor);
        const bool divides = value > 1 && rest % value == 0 &&
                             (sizes ? factor.starts_with("sizeof")
                                    : numbers_.find(factor) == nullptr || role_of(factor) == Role::channels);
        rest /= divides ? value : 1;
        return divides;
      });
    }
    if (rest > 1)
      return {numbers_.whole(bytes) < texel_bytes ? "1" : combined(bytes, "/", fmt::to_string(texel_bytes))};
    return factors.empty() ? Texts{"1"} : factors;
  }

  /// The sizes that the code gives it, or something that it is copied to or from. The likeliest come first: the
  /// nearest, or those that count texels.
  std::vector<Texts> sides_hinted(bool nearest) const {
    std::vector<Texts> hints;
    const auto add = [&](Texts sides) {
      while (sides.size() > 1 && numbers_.certain(sides.back()).value_or(2) <= 1) sides.pop_back();
      if (!sides.empty() && sides.size() <= 3 && plan_.count_of(sides) > 0) hints.push_back(std::move(sides));
    };
    Texts filled;
    for (const Counter& axis : walk_of(sketch_, sketch_.fills, index_).axes) filled.push_back(axis.bound);
    Texts declared(block_.bounds.rbegin(), block_.bounds.rend());
    for (const Texts& own : {filled, declared}) {
      if (own.size() > 2 && numbers_.whole(own[0]) == plan_.numbers_of(widened()).channels)
        add({own.begin() + 1, own.end()});
      if (own.size() > 1) add(own);
    }
    for (const int pass : {0, 1, 2}) {
      for (const int other : near_) {
        for (Sides sides : sketch_.blocks[other].sides) {
          if (pass != (sides.of_threads                   ? 2
                       : sides.width_in_bytes && !nearest ? 1
                                                          : 0) ||
              sides.texts.empty() || sides.texts[0].empty())
            continue;
          const bool counts_bytes =
              sides.width_in_bytes || words::contains(product(numbers_.factors(sides.texts[0])), "sizeof");
          if (counts_bytes) sides.texts[0] = product(count_factors(sides.texts[0], widened()));
          add(sides.texts);
        }
      }
    }
    // Loops and copies often take two axes as one.
    std::ranges::stable_sort(hints, std::greater(), &Texts::size);
    return hints;
  }

  Shape from_factors(Texts factors) const {
    std::string texel = texel_;
    const std::optional<TexelType> own = parse_texel_type(texel_);
    const auto channels = std::ranges::find_if(factors, [&](const std::string& factor) {
      const std::int64_t value = numbers_.whole(factor);
      const bool is_number = numbers_.find(factor) == nullptr && !factor.starts_with("sizeof");
      return own && own->channels == 1 && value >= 2 && value <= 4 && factors.size() > 1 &&
             (role_of(factor) == Role::channels ||
              (is_number && !block_.in_parts &&
               (factors.size() > 2 || value > 2 || value == plan_.numbers_of(widened()).channels)));
    });
    if (channels != factors.end()) {
      texel = name_of(TexelType{plan_.numbers_of(widened()).scalar == Scalar::f16 ? Scalar::f16 : own->scalar,
                                static_cast<int>(numbers_.whole(*channels))});
      factors.erase(channels);
    } else if (const std::int64_t ratio = plan_.bytes_of(widened()) / plan_.bytes_of(texel_);
               ratio > 0 && plan_.count_of(factors) % ratio == 0 && widened() != texel_) {
      factors.push_back(sketch_.size_of({texel_}));
      factors = count_factors(product(factors), texel = widened());
    }
    const auto rank = [](const std::string& factor) {
      return role_of(factor) >= Role::width && role_of(factor) <= Role::depth ? role_of(factor) : Role::height;
    };
    const bool named =
        std::ranges::any_of(factors, [](const std::string& factor) { return role_of(factor) == Role::width; });
    if (factors.size() > 3 || !named) return {{product(factors)}, texel};
    std::ranges::stable_sort(factors, {}, rank);
    return {factors, texel};
  }

  /// The code's first variable for such a side; or empty.
  std::string variable_for(Role role) const {
    const auto found = std::ranges::find_if(numbers_.all(), [&](const Numbers::Definition& each) {
      return each.listed && role_of(each.name) == role && numbers_.whole(each.name) > 1;
    });
    return found == numbers_.all().end() ? "" : found->name;
  }

  /// That variable, or else a new one.
  std::string side_named(const char* name) {
    const std::string side = variable_for(role_of(name));
    const bool is_open = std::ranges::count(sketch_.open_sizes, numbers_.origin(side), &OpenSize::variable) > 0;
    return side.empty() || is_open ? numbers_.add_unknown(name, false, block_.line) : side;
  }

  Shape unknown_shape() {
    int dimensions = 0;
    for (const int other : near_) dimensions = std::max(dimensions, sides_fetched_by(sketch_.blocks[other].fetched_by));
    if (dimensions == 0)
      dimensions = block_.kind == Kind::array || block_.kind == Kind::gl_texture || block_.pitched ||
                           !variable_for(Role::height).empty()
                       ? 2
                       : 1;
    Texts sides;
    for (int axis = 0; axis < dimensions; ++axis)
      sides.push_back(side_named(dimensions == 1 ? "count" : std::array{"width", "height", "depth"}[axis]));
    return {sides, widened()};
  }

  Plan& plan_;
  Sketch& sketch_;
  Numbers& numbers_;
  int index_;
  const Block& block_;
  std::vector<int> near_;
  std::string texel_;
  std::string format_;
};

}  // namespace

const Shape& Plan::shape_of(int block) {
  if (shapes.contains(block)) return shapes.at(block);
  const std::vector<std::string>& sides = (shapes[block] = ShapeFinder(*this, block).find()).sides;
  // An unknown count that turns out to be every side of a square or a cube gets a side's default.
  const Numbers::Definition* side = sketch.numbers.find(sketch.numbers.origin(sides[0]));
  if (side != nullptr && side->unknown && sides.size() > 1 && sides[1] == sides[0] && precedence_of(side->text) == 12 &&
      sketch.numbers.find(side->text) == nullptr)
    sketch.numbers.define({side->name, sides.size() == 2 ? "150" : "30", side->line, true});
  return shapes.at(block);
}

std::int64_t Plan::count_of(const std::vector<std::string>& sides) const {
  std::int64_t count = 1;
  for (const std::string& side : sides)
    count = capped_product({count, std::max<std::int64_t>(sketch.numbers.whole(side), 0)});
  return count;
}

TexelType Plan::numbers_of(const std::string& texel) const {
  const StructLayout* record = sketch.layout_of(texel);
  if (record == nullptr) return parse_texel_type(texel).value_or(TexelType{Scalar::u8, 1});
  return {record->leaves[0].scalar, static_cast<int>(record->leaves.size())};
}

std::int64_t Plan::bytes_of(const std::string& texel) const {
  const StructLayout* record = sketch.layout_of(texel);
  return record != nullptr ? record->size_bytes : numbers_of(texel).bytes();
}

}  // namespace texscope::paste
