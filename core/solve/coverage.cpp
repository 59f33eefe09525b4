// `short-range` and `launch-coverage`: the data is right up to some bound, and was never written beyond it.
#include <fmt/format.h>

#include <optional>

#include "core/base/text.hpp"
#include "core/solve/mistake.hpp"

namespace texscope::solver {
namespace {

/// The part that arrived: the start of all the data, or a box at the origin.
struct Kept {
  Index bytes = 0;  ///< Of each row of a box, or in all.
  Index height = 0;
  Index depth = 0;
  bool box = false;
};

/// The problem's shape, in bytes.
struct Whole {
  Shape shape;
  Index value_bytes = 0;

  Index texel_bytes() const { return shape.channels * value_bytes; }
  Index row_bytes() const { return shape.row() * value_bytes; }
  Index bytes() const { return shape.count() * value_bytes; }

  /// How many bytes of the value at `at` arrived, or more.
  Index arrived(const Kept& kept, const Coordinates& at) const {
    if (!kept.box) return kept.bytes - shape.index(at) * value_bytes;
    return at[2] < kept.height && at[3] < kept.depth ? kept.bytes - (at[1] * shape.channels + at[0]) * value_bytes : 0;
  }
};

/// The block size at which a grid that rounds down covers `covered` of `length`, or 0.
Index block_for(Index covered, Index length, Index smallest) {
  const auto block =
      std::max(smallest, static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(length - covered + 1))));
  return covered > 0 && covered % block == 0 && block <= 1024 ? block : 0;
}

/// The usual factors between a count and a size in bytes, and between three channels and four.
std::vector<Index> usual_parts(Index bytes, const Whole& whole) {
  std::vector<Index> parts;
  for (const Index divisor : {whole.texel_bytes(), whole.value_bytes, whole.shape.channels, Index{4}, Index{2}}) {
    if (divisor > 1 && bytes % divisor == 0 && std::ranges::count(parts, bytes / divisor) == 0)
      parts.push_back(bytes / divisor);
  }
  if (whole.shape.channels == 4) parts.push_back(bytes / 4 * 3);
  return parts;
}

std::string unit_hint(Index kept, Index all, const Whole& whole) {
  if (all % kept != 0) return "";
  const bool unit = all / kept == whole.texel_bytes() || all / kept == whole.value_bytes;
  return fmt::format(" That is 1/{}{}.", all / kept, unit ? ", as when a size in bytes is given as a count" : "");
}

std::optional<Finding> describe_launch(const Kept& kept, const Whole& whole) {
  const Extent size = whole.shape.size;
  if (kept.bytes % whole.texel_bytes() != 0) return std::nullopt;
  const Index texels = kept.bytes / whole.texel_bytes();
  if (!kept.box) {
    const Index block = block_for(texels, size.count(), size.dimensions() == 1 ? 8 : 32);
    if (block == 0) return std::nullopt;
    return Finding{.id = "launch-coverage",
                   .message = fmt::format(
                       "The last {} of {} texels are never written, as when a grid of blocks of {} rounds down.",
                       size.count() - texels, size.count(), block),
                   .facts = {{"covered_texels", texels}, {"block_texels", block}, {"valid_bytes", kept.bytes}}};
  }
  if (size.depth > 1 && kept.depth == 1 && texels == size.width) return std::nullopt;
  const Extent covered{texels, kept.height, kept.depth};
  constexpr std::array lines = {"columns", "rows", "slices"};
  constexpr std::array names = {"covered_width", "covered_height", "covered_depth"};
  Finding finding{.id = "launch-coverage"};
  std::vector<std::string> missing;
  bool rounded = true;
  for (int axis = 0; axis < size.dimensions(); ++axis) {
    finding.facts.push_back({names[axis], covered[axis]});
    if (covered[axis] == size[axis]) continue;
    missing.push_back(fmt::format("{} of {} {}", size[axis] - covered[axis], size[axis], lines[axis]));
    const Index block = block_for(covered[axis], size[axis], axis == 2 ? 2 : 4);
    if (block != 0) finding.facts.push_back({fmt::format("block_{}", axis_name(axis + 1)), block});
    rounded = rounded && block != 0;
  }
  if (!rounded && (missing.size() == 1 || 2 * covered.width <= size.width)) return std::nullopt;
  finding.message = fmt::format("The last {} are never written, as when the grid's size rounds down.", listed(missing));
  return finding;
}

Finding describe_kept(const Kept& kept, const Whole& whole) {
  if (std::optional<Finding> launch = describe_launch(kept, whole)) return *std::move(launch);
  if (kept.box && kept.bytes < whole.row_bytes()) {
    const Index rows = kept.height * kept.depth;
    return {
        .id = "short-range",
        .message = fmt::format(
            "Only the first {} B of each row of {} B arrive{}.{}", kept.bytes, whole.row_bytes(),
            rows < whole.shape.rows() ? fmt::format(", and only in {} of the {} rows", rows, whole.shape.rows()) : "",
            unit_hint(kept.bytes, whole.row_bytes(), whole)),
        .facts = {{"valid_row_bytes", kept.bytes}, {"row_bytes", whole.row_bytes()}}};
  }
  if (kept.box && kept.height < whole.shape.size.height && kept.depth > 1) {
    return {.id = "short-range",
            .message =
                fmt::format("Only the first {} of each slice's {} rows arrive.", kept.height, whole.shape.size.height),
            .facts = {{"valid_slice_bytes", kept.height * kept.bytes},
                      {"slice_bytes", whole.shape.slice() * whole.value_bytes}}};
  }
  const Index bytes = kept.box ? kept.bytes * kept.height * kept.depth : kept.bytes;
  return {.id = "short-range",
          .message = fmt::format("Only the first {} B of {} B arrive.{}", bytes, whole.bytes(),
                                 unit_hint(bytes, whole.bytes(), whole)),
          .facts = {{"valid_bytes", bytes}, {"total_bytes", whole.bytes()}}};
}

/// Beyond the bound lies the texel `blank`, or anything if that is empty. A value that the bound cuts in two is
/// unknown.
View cut(const View& view, const Kept& kept, const Whole& whole, const std::vector<double>& blank) {
  return view.with([=](std::span<const Index> indices, double* values) {
    view.gather(indices, values);
    Cursor cursor(whole.shape);
    for (std::size_t i = 0; i < indices.size(); ++i) {
      if (indices[i] < 0) continue;
      const Coordinates at = cursor(indices[i]);
      const Index arrived = whole.arrived(kept, at);
      if (arrived < whole.value_bytes) values[i] = arrived > 0 || blank.empty() ? unknown : blank[at[0]];
    }
  });
}

Mistake cut_mistake(const Kept& kept, const Whole& whole, const std::vector<double>& blank, int rarity) {
  return {.apply = [=](const View& view) { return cut(view, kept, whole, blank); },
          .describe = [=] { return Findings{describe_kept(kept, whole)}; },
          .undo = [=](const View& view) { return cut(view, kept, whole, {}); },
          .rarity = rarity};
}

/// The smallest bounds outside which the target holds only its last texel.
struct Filled {
  std::vector<double> blank;
  Index values = 0;
  Index row_values = 0;
  Index height = 0;
  Index depth = 0;
};

Filled measure_filled(const Problem& problem) {
  const Shape shape = problem.target.shape;
  Filled filled{.blank = problem.target.read(shape.count() - shape.channels, shape.channels)};
  Cursor cursor(shape);
  std::array<Index, 3> outermost{};
  const auto note = [&](Index index, double value) {
    const Coordinates at = cursor(index);
    if (same(value, filled.blank[at[0]]) || is_unknown(value)) return;
    filled.values = std::max(filled.values, index + 1);
    const auto extend = [&](Index& bound, Index reached, Index& witness) {
      if (reached > bound) std::tie(bound, witness) = std::pair(reached, index);
    };
    extend(filled.row_values, at[1] * shape.channels + at[0] + 1, outermost[0]);
    extend(filled.height, at[2] + 1, outermost[1]);
    extend(filled.depth, at[3] + 1, outermost[2]);
  };
  const auto follow = [&](Index first, Index count, Index step) {
    const std::vector<double> values = problem.target.read(first, count, step);
    for (Index i = 0; i < count; ++i) note(first + i * step, values[i]);
  };
  for (std::size_t i = 0; i < problem.probes.size(); ++i) note(problem.probes[i], problem.wanted[i]);
  // The probes come near each bound, and the lines through the outermost of them reach it.
  if (shape.rows() > 1) follow(outermost[0], shape.row() - outermost[0] % shape.row(), 1);
  follow(outermost[1], shape.size.height - cursor(outermost[1])[2], shape.row());
  follow(outermost[2], shape.size.depth - cursor(outermost[2])[3], shape.slice());
  const Index piece = std::max<Index>(shape.rows() > 1 ? 2 * shape.row() : 0, 1024);
  for (Index reached = 0; reached != filled.values;) {
    reached = filled.values;
    follow(reached, std::min(piece, shape.count() - reached), 1);
  }
  return filled;
}

/// The usual bounds that leave room for what is filled: sizes in the wrong unit, and grids that round down.
std::vector<Kept> round_bounds(const Filled& filled, const Whole& whole) {
  const auto [width, height, depth] = whole.shape.size;
  const Index bytes = filled.values * whole.value_bytes;
  const Index row_bytes = filled.row_values * whole.value_bytes;
  std::vector<Kept> bounds;
  for (const Index part : usual_parts(whole.bytes(), whole)) {
    if (part > bytes - whole.value_bytes) bounds.push_back({part});
  }
  for (const Index part : usual_parts(whole.row_bytes(), whole)) {
    if (part > row_bytes - whole.value_bytes && height > 1) bounds.push_back({part, height, depth, true});
  }
  for (Index block = 32; block >= (height > 1 ? 4 : 32); block /= 2) {
    const auto floor = [block](Index length) { return length < block ? length : length / block * block; };
    const Kept grid{floor(width) * whole.texel_bytes(), floor(height), floor(depth), whole.shape.rows() > 1};
    if (grid.bytes >= row_bytes && grid.height >= filled.height && grid.depth >= filled.depth) bounds.push_back(grid);
  }
  return bounds;
}

bool cuts_something(const Kept& kept, const Whole& whole) {
  const Index bytes = kept.box ? kept.bytes * kept.height * kept.depth : kept.bytes;
  return bytes != 0 && bytes != whole.bytes();
}

/// Data may itself end in the blank value, so the true bound may lie further out. Round ones come first.
std::vector<Kept> bounds_around(const Filled& filled, const Whole& whole) {
  const auto [width, height, depth] = whole.shape.size;
  const Index bytes = filled.values * whole.value_bytes;
  const Index row_bytes = filled.row_values * whole.value_bytes;
  std::vector<Kept> bounds = round_bounds(filled, whole);
  const auto whole_texels = [&](Index count) {
    return (count + whole.texel_bytes() - 1) / whole.texel_bytes() * whole.texel_bytes();
  };
  if (height > 1) {
    bounds.push_back({whole.row_bytes(), filled.height, filled.depth, true});
    bounds.push_back({whole_texels(row_bytes), height, depth, true});
    bounds.push_back({row_bytes, height, depth, true});
  }
  bounds.push_back({whole_texels(bytes)});
  bounds.push_back({bytes});
  if (height > 1) bounds.push_back({whole_texels(row_bytes), filled.height, filled.depth, true});
  std::erase_if(bounds, [&](const Kept& kept) { return !cuts_something(kept, whole); });
  return bounds;
}

/// Bounds at the first wrong value of the data and along its first lines, for memory that held something else before.
std::vector<Kept> bounds_of_agreement(const Problem& problem, const Whole& whole) {
  const Shape shape = whole.shape;
  const auto agreeing = [&](Index first, Index count, Index step) {
    const std::vector<double> given = problem.source.read(first, count, step);
    const std::vector<double> wanted = problem.target.read(first, count, step);
    Index i = 0;
    while (i < count && problem.source.slack.admits(given[i], wanted[i])) ++i;
    return i;
  };
  Index first_wrong = shape.count();
  for (std::size_t i = 0; i < problem.probes.size(); ++i) {
    if (!problem.source.slack.admits(problem.given[i], problem.wanted[i]))
      first_wrong = std::min(first_wrong, problem.probes[i]);
  }
  if (first_wrong == 0 || first_wrong == shape.count()) return {};
  const Index lead = std::min<Index>(first_wrong, 1 << 16);
  first_wrong += agreeing(first_wrong - lead, lead, 1) - lead;
  std::vector<Kept> bounds;
  // Stale bytes may agree by chance, or in part, just beyond the bound.
  const auto add_near = [&](Index bytes, Index all, Kept kept) {
    kept.bytes = bytes;
    for (const Index part : usual_parts(all, whole)) {
      if (bytes > part - whole.value_bytes && bytes <= part + 2) kept.bytes = part;
    }
    if (kept.bytes > 0) bounds.push_back(kept);
  };
  if (shape.rows() > 1) {
    Index row = shape.row();
    Index height = shape.size.height;
    Index depth = shape.size.depth;
    for (Index line = 0; line < 2; ++line) {
      row = std::min(row, agreeing(line * shape.row(), shape.row(), 1));
      height = std::min(height, agreeing(line, shape.size.height, shape.row()));
      depth = std::min(depth, agreeing(line, shape.size.depth, shape.slice()));
    }
    if (height > 1 && depth > 0 && row * height * depth < shape.count()) {
      add_near(row * whole.value_bytes, whole.row_bytes(), {0, height, depth, true});
    }
  }
  // A wrong pitch, too, leaves just the first row right.
  if (first_wrong >= 2 * shape.row() || shape.rows() == 1) add_near(first_wrong * whole.value_bytes, whole.bytes(), {});
  return bounds;
}

}  // namespace

void list_blank_ends(const Problem& problem, Mistakes& out) {
  if (problem.target.length != problem.target.shape.count()) return;
  const Whole whole{problem.target.shape, problem.value_bytes};
  const Filled filled = measure_filled(problem);
  // Any last texel holds one value. Unless that is zero, it takes two to show a fill.
  if (filled.values > whole.shape.count() - 2 * whole.shape.channels &&
      (whole.shape.rows() == 1 || filled.row_values > whole.shape.row() - whole.shape.channels) &&
      std::ranges::any_of(filled.blank, [](double value) { return value != 0; }))
    return;
  const std::vector<Kept> bounds = bounds_around(filled, whole);
  for (std::size_t i = 0; i < bounds.size(); ++i)
    out.push_back(cut_mistake(bounds[i], whole, filled.blank, static_cast<int>(i)));
}

void list_usual_ends(const Problem& problem, Mistakes& out) {
  if (!problem.aligned()) return;
  const Whole whole{problem.source.shape, problem.value_bytes};

  for (const Kept& kept : round_bounds({}, whole)) {
    if (!cuts_something(kept, whole)) continue;
    const Mistake stale = cut_mistake(kept, whole, {}, 0);
    Mistake zeroed = cut_mistake(kept, whole, std::vector<double>(whole.shape.channels), 0);
    zeroed.undo = nullptr;  // list_blank_ends finds zeros that are still in place
    out.insert(out.end(), {zeroed, stale});
  }
}

void solve_coverage(const Problem& problem, Mistakes& out) {
  if (!problem.aligned()) return;
  // Seeking the bounds reads whole rows, which is wasted unless some probes agree.
  if (std::ranges::equal(problem.given, problem.wanted,
                         [&](double given, double wanted) { return !problem.source.slack.admits(given, wanted); })) {
    return;
  }
  list_blank_ends(problem, out);
  const Whole whole{problem.target.shape, problem.value_bytes};
  for (const Kept& kept : bounds_of_agreement(problem, whole)) {
    out.push_back(cut_mistake(kept, whole, {}, 0));
    out.back().last_resort = true;
  }
}

}  // namespace texscope::solver
