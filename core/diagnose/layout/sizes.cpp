// The size arguments of a call, each beside the value that would fit.
#include "core/diagnose/layout/sizes.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace texscope::layout_rules {
namespace {

const Term one = Term::constant(1);

void note_element(const Content* content, Sizes& sizes) {
  if (content == nullptr || !content->type) return;
  sizes.element_bytes = content->element_bytes();
  sizes.scalar_bytes = size_bytes(content->record ? content->record->leaves[0].scalar : content->type->scalar);
}

/// What the walk moves: what it reads, or for a copy's write, what that copy reads.
const Content* moved_content(const Scene& scene, const Walk& walk) {
  const Walk& first = scene.contents.walks().front();
  return scene.contents.under(walk.by == By::copy ? first : walk);
}

/// The bytes of a row, the rows and the slices that are left of the content from the walk's start.
std::optional<std::array<Term, 3>> rest_of(const Content& content, const Walk& walk) {
  const std::int64_t start = walk.offset_bytes - content.offset_bytes;
  if (start < 0 || content.arrangement == Arrangement::nv12) return std::nullopt;
  const bool stacked = walk.by != By::pixels && walk.form == Form::rows && !walk.as_array;
  if (!content.has_rows() && walk.count(1) > 1) {
    const std::int64_t rows = capped_product({walk.count(1), walk.count(2)});
    if (start > 0 || content.row_bytes().value % rows != 0) return std::nullopt;
    return {{content.row_bytes() / (walk.axes[1].count * walk.axes[2].count), walk.axes[1].count, walk.axes[2].count}};
  }
  const std::int64_t within = start % content.stride[2].value;
  const Term slices =
      content.size[2] * Term::constant(content.planes) - Term::constant(start / content.stride[2].value);
  const Term rows = content.size[1] - Term::constant(within / content.stride[1].value);
  const Term row = content.row_bytes() - Term::constant(within % content.stride[1].value);
  if (row.value <= 0 || rows.value <= 0 || slices.value <= 0) return std::nullopt;
  if (stacked && walk.count(1) != rows.value) return {{row, rows * slices, one}};
  return {{row, rows, stacked ? one : slices}};
}

Term span_of(const Walk& walk) {
  Term span = walk.row_bytes();
  for (int axis = 1; axis < 3; ++axis) {
    if (walk.count(axis) > 1) span = walk.axes[axis].stride * walk.axes[axis].count;
  }
  span = span + Term::constant(walk.offset_bytes - walk.offset_bytes % std::max<std::int64_t>(walk.stride(0), 1));
  return walk.regular && span.value >= walk.end_bytes ? span : Term::constant(walk.end_bytes);
}

}  // namespace

Fix Sizes::fitted(const std::function<bool(const Side&)>& chosen) const {
  Fix fix;
  for (auto first = sides.begin(); first != sides.end();) {
    const auto end = std::find_if(first, sides.end(), [&](const Side& side) { return side.key != first->key; });
    std::vector<std::string> items;
    for (const Side& side : std::span(first, end)) items.push_back((chosen(side) ? side.fitting : side.given).text());
    while (items.size() > 1 && items.back() == "1" && first->key != "extent") items.pop_back();
    if (std::any_of(first, end, [&](const Side& side) { return chosen(side) && !side.fits(); })) {
      fix.summary += fmt::format("{} `{}` of {} to `{}`", fix.edits.empty() ? "Set" : ", and", first->key,
                                 step_name(step), fmt::join(items, ", "));
      fix.edits.emplace_back(SetArgument{step, {first->key, items, items.size() > 1}});
    }
    first = end;
  }
  fix.summary += ".";
  return fix;
}

std::int64_t Sizes::unit_factor(int axis) const {
  const auto [low, high] = std::minmax(sides[axis].given.value, sides[axis].fitting.value);
  if (low <= 0 || low == high || high % low != 0) return 0;
  const std::int64_t factor = high / low;
  if (element_bytes == 0) return axis == 0 && (factor == 2 || factor == 4 || factor == 8 || factor == 16) ? factor : 0;
  // Only a width is ever in bytes, so only a width can lack the factor.
  if (sides[axis].is_short() && (axis > 0 || sides[axis].unit_bytes > 1)) return 0;
  return factor == element_bytes || factor == scalar_bytes ? factor : 0;
}

bool Sizes::has_unit_error() const {
  for (int axis = 0; axis < std::ssize(sides); ++axis) {
    if (unit_factor(axis) != 0) return true;
  }
  return false;
}

bool Sizes::is_swapped() const {
  if (sides.size() < 2 || element_bytes == 0) return false;
  std::vector<std::int64_t> given;
  std::vector<std::int64_t> fitting;
  for (const Side& side : sides) {
    const std::int64_t unit = given.empty() ? std::max<std::int64_t>(element_bytes / side.unit_bytes, 1) : 1;
    given.push_back(side.given.value / unit);
    fitting.push_back(side.fitting.value / unit);
  }
  return given != fitting && std::ranges::is_permutation(given, fitting);
}

std::string Sizes::given_words(int axis) const {
  const Side& side = sides[axis];
  const bool listed = std::ranges::count(sides, side.key, &Side::key) > 1;
  const std::string text = side.given.text();
  return fmt::format(
      "{}`{}` of {} is {}", listed ? std::array{"the width in ", "the height in ", "the depth in "}[axis] : "",
      side.key, step_name(step),
      text == fmt::to_string(side.given.value) ? text : fmt::format("`{}` = {}", text, side.given.value));
}

std::optional<Sizes> transfer_sizes(const Scene& scene, const Walk& walk) {
  if (walk.in_kernel() || is_check(walk)) return std::nullopt;
  const Resource& handle = scene.ledger[walk.through];
  const Content* held = walk.writes ? nullptr : scene.contents.under(walk);
  if (walk.writes && walk.by == By::copy) {
    // A copy that takes all of its source has the right size, whatever its target is like.
    const Walk& from = scene.contents.walks().front();
    const std::optional<Sizes> own = scene.contents.under(from) != nullptr ? transfer_sizes(scene, from) : std::nullopt;
    if (own && (own->is_swapped() || std::ranges::all_of(own->sides, &Sizes::Side::fits))) return std::nullopt;
  }
  if (held != nullptr && misfit_of({walk, *held}) != Misfit::none && walk.type->bytes() != held->element_bytes() &&
      counts_alike({walk, *held}))
    return std::nullopt;
  const Content content = held != nullptr ? *held
                                          : shape_content(walk.as_array ? handle : scene.ledger[walk.storage],
                                                          scene.ledger, scene.spelling);
  Sizes sizes{
      walk.origin.with(""), {}, fmt::format("`{}` {}", handle.name, held != nullptr ? "holds" : "has room for")};
  const Resource& storage = scene.ledger[walk.storage];
  if (held != nullptr && held->writer && held->writer->in_kernel() && storage.allocation.form == Form::flat &&
      held->bytes().value < storage.size_bytes)
    sizes.subject = fmt::format("the data in `{}` takes", handle.name);
  note_element(&content, sizes);
  if (sizes.element_bytes == 0) note_element(moved_content(scene, walk), sizes);
  if (sizes.element_bytes == 0 && walk.type) {
    sizes.element_bytes = walk.type->bytes();
    sizes.scalar_bytes = size_bytes(walk.type->scalar);
  }

  if (walk.by == By::vertices) {
    if (held == nullptr || walk.stride(0) != content.element_bytes()) return std::nullopt;
    sizes.sides = {{"count", walk.axes[0].count, content.count(), walk.stride(0)}};
  } else if (walk.form == Form::flat && walk.by != By::pixels) {
    const Term rest = content.bytes() + Term::constant(content.offset_bytes - walk.offset_bytes);
    // The last row's padding needn't be taken.
    const bool all = walk.end_bytes >= content.end_bytes() && walk.count(0) <= rest.value;
    if (rest.value <= 0) return std::nullopt;
    sizes.sides = {
        {walk.by == By::binding ? "size_bytes" : "bytes", walk.axes[0].count, all ? walk.axes[0].count : rest}};
  } else {
    const std::optional<std::array<Term, 3>> rest = rest_of(content, walk);
    if (!rest) return std::nullopt;
    const auto* copy = scene.event.as<Copy>();
    const bool in_texels = walk.by == By::binding || walk.by == By::pixels;
    const Term unit =
        in_texels ? walk.axes[0].stride : Term::constant(copy != nullptr ? width_unit_bytes(*copy, scene.ledger) : 1);
    const bool deep = walk.form == Form::volume || walk.count(2) > 1;
    const char* const list = in_texels ? "size" : deep ? "extent" : nullptr;
    sizes.sides = {{list != nullptr ? list : "width_bytes", walk.row_bytes() / unit, (*rest)[0] / unit, unit.value},
                   {list != nullptr ? list : "height", walk.axes[1].count, (*rest)[1], (*rest)[0].value}};
    if (deep)
      sizes.sides.push_back(
          {list, walk.axes[2].count, (*rest)[2], capped_product({(*rest)[0].value, (*rest)[1].value})});
  }
  return sizes;
}

std::optional<Sizes> allocation_sizes(const Scene& scene, const Walk& walk) {
  const Resource& storage = scene.ledger[walk.storage];
  if (storage.layout || walk.offset_bytes < 0 || walk.by == By::texture) return std::nullopt;
  const Place& specified = scene.history[storage.id].storage;
  Sizes sizes{binding::is_step(specified) ? specified.with("") : storage.origin, {}, actor(walk) + " needs"};
  const Content shape = shape_content(storage, scene.ledger, scene.spelling);
  if (walk.by == By::copy) note_element(moved_content(scene, walk), sizes);
  if (walk.type && sizes.element_bytes == 0) {
    sizes.element_bytes = walk.indexed() ? walk.stride(0) : walk.type->bytes();
    sizes.scalar_bytes = size_bytes(walk.type->scalar);
  }
  if (storage.is_array() || storage.is_gl_image()) {
    if (scene.ledger[walk.through].shape.size != storage.shape.size) return std::nullopt;
    std::array needed = {walk.row_bytes() / shape.stride[0], walk.axes[1].count, walk.axes[2].count};
    if (walk.by == By::surface) needed = walk.threads;
    if (walk.offset_bytes != 0 || needed[0].value == 0) return std::nullopt;
    for (int axis = 0; axis < 3; ++axis)
      sizes.sides.push_back({"size", shape.size[axis], needed[axis], shape.stride[axis].value});
  } else if (storage.kind != Kind::memory || storage.allocation.form == Form::flat) {
    sizes.sides = {{"bytes", scene.spelling.term(sizes.step.with("bytes"), 0, storage.size_bytes), span_of(walk)}};
  } else {
    if (!walk.regular || walk.offset_bytes >= storage.pitch_bytes || (walk.form == Form::flat && walk.count(1) == 1))
      return std::nullopt;
    const bool volume = storage.allocation.form == Form::volume && walk.count(2) > 1;
    const bool stacks = storage.allocation.form == Form::volume && !volume && walk.count(1) <= shape.rows().value;
    sizes.sides = {
        {"width_bytes", shape.size[0], walk.row_bytes()},
        {"height", shape.size[1], stacks ? shape.size[1] : walk.axes[1].count * (volume ? one : walk.axes[2].count),
         storage.pitch_bytes}};
    if (volume) sizes.sides.push_back({"depth", shape.size[2], walk.axes[2].count, shape.stride[2].value});
  }
  return sizes;
}

bool is_sound(const Scene& scene, const Walk& walk) {
  if (walk.in_kernel()) {
    const Content* content = walk.writes ? nullptr : scene.contents.under(walk);
    const bool dense = walk.indexed() && walk.stride(0) == walk.type->bytes() + walk.spread_bytes % walk.stride(0);
    const bool rows = walk.count(1) == 1 || walk.stride(1) == walk.row_bytes().value ||
                      walk.stride(1) == scene.ledger[walk.storage].pitch_bytes;
    return dense && rows && (content == nullptr || walk.end_bytes <= content->end_bytes());
  }
  const Walk& reader = walk.by == By::copy ? scene.contents.walks().front() : walk;
  const Content* content = reader.writes ? nullptr : scene.contents.under(reader);
  if (content != nullptr && reader.type && reader.type->bytes() != content->element_bytes() &&
      counts_alike({reader, *content}))
    return false;
  const std::optional<Sizes> sizes = content != nullptr ? transfer_sizes(scene, reader) : std::nullopt;
  return !sizes ||
         std::ranges::all_of(sizes->sides, [](const Sizes::Side& side) { return side.is_short() || side.fits(); });
}

}  // namespace texscope::layout_rules
