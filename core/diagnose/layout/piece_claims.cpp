// Names the argument that keeps the pieces of a transfer from lying side by side.
#include <fmt/ranges.h>

#include <algorithm>

#include "core/diagnose/layout/pieces.hpp"

namespace texscope::layout_rules {
namespace {

Term volume_of(const PieceSize& size) { return size[0] * size[1] * size[2]; }

/// All of the source, in the form that the step's sizes have.
PieceSize whole_of(const Piece& piece) {
  const Content& source = piece.ends[0].layout;
  const Term unit = Term::constant(1);
  if (piece.size_keys.size() == 1) return {source.packed_bytes(), unit, unit};
  if (piece.size_keys.size() == 2) return {source.row_bytes(), source.rows(), unit};
  return {source.row_bytes(), source.size[1], source.size[2] * Term::constant(source.planes)};
}

/// The axis along which pieces of that size follow one another.
int axis_of(const Piece& piece, const PieceSize& size) {
  const Content& source = piece.ends[0].layout;
  const std::int64_t row_bytes = source.row_bytes().value;
  if (!source.has_rows()) return size[2].value > 1 ? 2 : size[1].value > 1 ? 1 : 0;
  if (size[0].value > row_bytes || (size[0].value < row_bytes && size[1].value >= source.size[1].value)) return 0;
  const std::int64_t step_bytes = std::abs(piece.ends[0].step_bytes);
  if (size[0].value < row_bytes && size[1].value == 1 && (step_bytes == 0 || step_bytes % source.stride[1].value != 0))
    return 0;
  return size[1].value == source.size[1].value && size[2].value < source.rows().value / size[1].value ? 2 : 1;
}

/// How far an end has to move on after such a piece.
Term advance_of(const PieceEnd& end, const PieceSize& size, int axis) {
  if (axis == 0) return size[0];
  const Content& layout = end.layout;
  const Term& given = end.call_strides[1];
  const Term pitch = layout.has_rows() ? layout.stride[1] : given.value > size[0].value ? given : size[0];
  Term rows = size[1] * pitch;
  if (axis == 1) return rows;
  if (layout.rows().value > layout.size[1].value) return size[2] * layout.stride[2];
  return size[2] * (end.call_strides[2].value > rows.value ? end.call_strides[2] : rows);
}

/// Makes an end start `offset` after the byte `base_bytes` of its storage. `advance` tells along which axis that is.
Fix placed(const PieceEnd& end, const Spelling& spelling, std::int64_t base_bytes, const Term& offset,
           const Term& advance) {
  std::int64_t rest_bytes = base_bytes - end.handle_bytes;
  if (!end.by_corner) {
    const std::string text = (Term::constant(rest_bytes) + offset).text();
    Fix fix = setting(end.pointer, text == "0" ? end.name : fmt::format("(char*){} + {}", end.name, text));
    if (spelling.has(end.corner)) fix.edits.emplace_back(RemoveArgument{end.corner});
    return fix;
  }
  const std::span<const std::string> written = spelling.items(end.corner);
  std::vector<std::string> items(3, "0");
  std::size_t used = std::max<std::size_t>(written.size(), 2);
  bool moved = false;
  for (int axis = 2; axis >= 0; --axis) {
    const Term& unit = end.corner_units[axis];
    if (unit.value <= 0) continue;
    Term coordinate = Term::constant(rest_bytes / unit.value);
    rest_bytes %= unit.value;
    if (coordinate.value == end.at[axis] && axis < std::ssize(written) && !uses_frame(written[axis]))
      coordinate = spelling.term(end.corner, axis, coordinate.value);
    if (!moved && advance.value % unit.value == 0) {
      moved = true;
      coordinate = coordinate + offset / unit;
      used = std::max<std::size_t>(used, axis + 1);
    }
    items[axis] = coordinate.text();
  }
  items.resize(std::min(used, items.size()));
  return {fmt::format("Set `{}` of {} to `{}`.", end.corner.key, step_name(end.corner), fmt::join(items, ", ")),
          {SetArgument{end.corner.with(""), list_entry(end.corner.key, items)}}};
}

const Place& position_place(const PieceEnd& end) { return end.by_corner ? end.corner : end.pointer; }

Claim suspicion_of(const Piece& piece, Finding finding, Fix fix) {
  Claim claim = claim_of(std::move(finding), {std::move(fix)}, Certainty::suspected);
  claim.event = piece.event;
  return claim;
}

/// Whether a distance is off by the size of the source's elements, or of their numbers.
bool is_in_elements(const Piece& piece, std::int64_t given_bytes, std::int64_t needed_bytes) {
  const Content& source = piece.ends[0].layout;
  const auto [low, high] = std::minmax(given_bytes, needed_bytes);
  return source.type && low > 0 && low < high && high % low == 0 &&
         (high / low == source.element_bytes() || high / low == size_bytes(source.type->scalar));
}

/// Adds the facts and the words of `size-units`, where that is what the two numbers show.
Finding with_units(Finding finding, const Piece& piece, std::int64_t given_bytes, std::int64_t needed_bytes) {
  if (!is_in_elements(piece, given_bytes, needed_bytes)) return finding;
  const std::int64_t factor = std::max(given_bytes, needed_bytes) / std::min(given_bytes, needed_bytes);
  finding.id = "size-units";
  finding.facts = {{"given_bytes", given_bytes}, {"needed_bytes", needed_bytes}, {"factor", factor}};
  finding.message += given_bytes < needed_bytes
                         ? fmt::format(" It counts elements of {} B, where bytes are wanted.", factor)
                         : fmt::format(" The size of {} B is in it once too often.", factor);
  return finding;
}

Finding amount_finding(const Piece& piece, Place place, std::string words, std::int64_t given_bytes,
                       std::int64_t needed_bytes) {
  if (given_bytes < needed_bytes) {
    return {.id = "short-range",
            .message = std::move(words),
            .facts = {{"valid_bytes", given_bytes}, {"total_bytes", needed_bytes}},
            .place = std::move(place)};
  }
  return {.id = "range-overrun",
          .message = std::move(words),
          .facts = {{"start_bytes", 0},
                    {"end_bytes", given_bytes},
                    {"allocation_bytes", needed_bytes},
                    {"resource", piece.ends[0].name}},
          .place = std::move(place)};
}

Claim size_claim(const Piece& piece, const PieceSize& fitting) {
  Sizes sizes{piece.step};
  for (std::size_t axis = 0; axis < piece.size_keys.size(); ++axis) {
    const Term unit = axis == 0 ? piece.width_unit : Term::constant(1);
    const Term& side = fitting[axis].value == piece.size[axis].value ? piece.size[axis] : fitting[axis];
    sizes.sides.push_back({piece.size_keys[axis], piece.size[axis] / unit, side / unit});
  }
  const auto wrong = std::ranges::find_if_not(sizes.sides, &Sizes::Side::fits);
  const int axis = wrong == sizes.sides.end() ? 0 : static_cast<int>(wrong - sizes.sides.begin());
  const std::int64_t given_bytes = volume_of(piece.size).value;
  const std::int64_t needed_bytes = volume_of(fitting).value;
  const Finding finding =
      amount_finding(piece, sizes.place(axis),
                     fmt::format("{}, so it copies {} B, but its piece of `{}` has {} B.", sizes.given_words(axis),
                                 given_bytes, piece.ends[0].name, needed_bytes),
                     given_bytes, needed_bytes);
  return suspicion_of(piece, axis == 0 ? with_units(finding, piece, given_bytes, needed_bytes) : finding,
                      sizes.fitted([](const Sizes::Side&) { return true; }));
}

Finding start_finding(const Piece& piece, const PieceEnd& end, std::int64_t needed_bytes) {
  const std::int64_t offset_bytes = end.start_bytes - needed_bytes;
  const bool reads = &end == piece.ends.data();
  return {.id = "offset",
          .message = fmt::format("{} {} `{}` from byte {}, but its {}piece belongs at byte {}.", step_name(piece.step),
                                 reads ? "reads" : "writes", end.name, end.start_bytes, piece.moves ? "first " : "",
                                 needed_bytes),
          .facts = {{"offset_bytes", reads ? offset_bytes : -offset_bytes}, {"distance_bytes", std::abs(offset_bytes)}},
          .place = position_place(end)};
}

class Passes {
 public:
  Passes(const Piece& piece, const Scenario& scenario, const Place& count)
      : piece_(piece),
        spelling_(scenario),
        count_place_(count),
        count_(spelling_.term(count, 0, piece.passes)),
        whole_(whole_of(piece)),
        axis_(axis_of(piece, piece.size)) {}

  std::vector<Claim> claims() && {
    if (const std::optional<PieceSize> size = intended_size()) return {size_claim(piece_, *size)};
    for (const PieceEnd& end : piece_.ends) judge_position(end);
    if (piece_.passes == 1 || keep_pace(piece_.size)) judge_count();
    return std::move(claims_);
  }

 private:
  /// An end that has room for one piece only stays where it is.
  bool keeps_pace(const PieceEnd& end, const PieceSize& size) const {
    const std::int64_t advance = advance_of(end, size, axis_of(piece_, size)).value;
    return std::abs(end.step_bytes) == advance || (end.step_bytes == 0 && end.start_bytes + advance >= end.limit_bytes);
  }
  bool keep_pace(const PieceSize& size) const {
    return keeps_pace(piece_.ends[0], size) && keeps_pace(piece_.ends[1], size);
  }

  /// The source's share for each pass, if both ends move by that and the step copies something else.
  std::optional<PieceSize> intended_size() const {
    if (piece_.resizes || piece_.passes == 1) return std::nullopt;
    std::vector<PieceSize> shares;
    for (int axis = 2; axis >= 0; --axis) {
      if (whole_[axis].value % count_.value == 0) shares.emplace_back(whole_)[axis] = whole_[axis] / count_;
    }
    if (piece_.ends[0].step_bytes == 0) shares.push_back(whole_);
    std::erase_if(shares, [&](const PieceSize& share) { return !keep_pace(share); });
    const auto is_given = [&](const PieceSize& share) {
      return volume_of(share).value == volume_of(piece_.size).value;
    };
    if (shares.empty() || std::ranges::any_of(shares, is_given)) return std::nullopt;
    return shares.front();
  }

  void judge_position(const PieceEnd& end) {
    if (piece_.passes == 1 || end.step_bytes < 0) return;
    const Term advance = advance_of(end, piece_.size, axis_);
    const Term offset = Term::named(1, "frame") * advance;
    const std::int64_t first_bytes = std::max(end.layout.offset_bytes, end.handle_bytes);
    const auto holds_all = [&](std::int64_t start_bytes) {
      return start_bytes + capped_product({piece_.passes - 1, advance.value}) < end.limit_bytes;
    };
    if (keeps_pace(end, piece_.size)) {
      if (end.overruns && end.start_bytes != first_bytes && holds_all(first_bytes)) {
        claims_.push_back(suspicion_of(piece_, start_finding(piece_, end, first_bytes),
                                       placed(end, spelling_, first_bytes, offset, advance)));
      }
      return;
    }
    // Gaps are meant where only some of the source is taken.
    const bool takes_all = (volume_of(piece_.size) * count_).value == volume_of(whole_).value;
    if (!holds_all(end.start_bytes) || (end.step_bytes > advance.value && !takes_all && !end.overruns)) return;
    claims_.push_back(suspicion_of(piece_, pace_finding(end, advance.value),
                                   placed(end, spelling_, end.start_bytes, offset, advance)));
  }

  Finding pace_finding(const PieceEnd& end, std::int64_t advance_bytes) const {
    const bool reads = &end == piece_.ends.data();
    const Place& place = position_place(end);
    const std::string moves =
        end.step_bytes == 0 ? "is the same in every pass" : fmt::format("moves by {} B in each pass", end.step_bytes);
    Finding finding{.id = "offset",
                    .message = fmt::format("`{}` of {} {}, but the pieces {} {} B apart in `{}`.", place.key,
                                           step_name(place), moves, reads ? "lie" : "belong", advance_bytes, end.name),
                    .facts = {{"distance_bytes", std::abs(advance_bytes - end.step_bytes)}},
                    .place = place};
    if (end.by_corner || end.step_bytes == 0) return finding;
    if (axis_ > 0) {
      const std::int64_t count = piece_.size[axis_].value;
      finding.id = axis_ == 1 ? "row-pitch" : "slice-pitch";
      finding.facts = {
          {axis_ == 1 ? "written_pitch_bytes" : "written_slice_bytes",
           (reads ? advance_bytes : end.step_bytes) / count},
          {axis_ == 1 ? "read_pitch_bytes" : "read_slice_bytes", (reads ? end.step_bytes : advance_bytes) / count}};
    }
    return with_units(std::move(finding), piece_, end.step_bytes, advance_bytes);
  }

  void judge_count() {
    const PieceEnd& from = piece_.ends[0];
    const PieceEnd& to = piece_.ends[1];
    if (from.start_bytes != from.layout.offset_bytes || (piece_.passes > 1 && from.step_bytes <= 0)) return;
    // The count is spelled by the one side that is cut into pieces, if there is one.
    std::vector<int> cut;
    for (int axis = 0; axis < 3; ++axis) {
      if (whole_[axis].value != piece_.size[axis].value) cut.push_back(axis);
    }
    if (cut.size() != 1 && from.layout.has_rows()) return;
    const Term all = cut.size() == 1 ? whole_[cut[0]] : volume_of(whole_);
    const Term each = cut.size() == 1 ? piece_.size[cut[0]] : volume_of(piece_.size);
    const Term needed =
        all.value % each.value == 0
            ? all / each
            : Term::named(all.value / each.value + 1, fmt::format("div_up({}, {})", all.text(), each.text()));
    const std::int64_t last_bytes = capped_product({needed.value - 1, advance_of(to, piece_.size, axis_).value});
    if (needed.value == count_.value || to.start_bytes + last_bytes >= to.limit_bytes) return;
    const std::int64_t given_bytes = (volume_of(piece_.size) * count_).value;
    const std::int64_t total_bytes = volume_of(whole_).value;
    claims_.push_back(suspicion_of(
        piece_,
        amount_finding(piece_, count_place_,
                       fmt::format("`count` of {} is {}, so {} copies {} B in all, but `{}` holds {} B, which takes {} "
                                   "passes.",
                                   step_name(count_place_), count_.value, step_name(piece_.step), given_bytes,
                                   from.name, total_bytes, needed.value),
                       given_bytes, total_bytes),
        setting(count_place_, needed.text())));
  }

  const Piece& piece_;
  Spelling spelling_;
  Place count_place_;
  Term count_;
  PieceSize whole_;
  int axis_;
  std::vector<Claim> claims_;
};

void sort_by_start(std::vector<const Piece*>& pieces, int side) {
  std::ranges::stable_sort(pieces, {}, [&](const Piece* piece) { return piece->ends[side].start_bytes; });
}

/// The ends on one side that don't start where the piece before them stops.
std::vector<Claim> misplaced(const std::vector<const Piece*>& pieces, int side, int axis, std::int64_t base_bytes,
                             const Spelling& spelling) {
  std::vector<Claim> claims;
  Term offset = Term::constant(0);
  for (const Piece* piece : pieces) {
    const PieceEnd& end = piece->ends[side];
    const Term advance = advance_of(end, piece->size, axis);
    if (end.start_bytes != base_bytes + offset.value) {
      Finding finding = start_finding(*piece, end, base_bytes + offset.value);
      if (!end.by_corner || axis == 0)
        finding = with_units(finding, *piece, end.start_bytes - base_bytes, offset.value);
      claims.push_back(suspicion_of(*piece, std::move(finding), placed(end, spelling, base_bytes, offset, advance)));
    }
    offset = offset + advance;
  }
  return claims;
}

/// The pieces that don't reach exactly to where the next starts in the source.
std::vector<Claim> missized(const std::vector<const Piece*>& pieces, int axis, const Term& all) {
  std::vector<Claim> claims;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Piece& piece = *pieces[i];
    const PieceEnd& from = piece.ends[0];
    const std::int64_t unit_bytes = advance_of(from, piece.size, axis).value / piece.size[axis].value;
    const std::int64_t stop_bytes = i + 1 < pieces.size()
                                        ? pieces[i + 1]->ends[0].start_bytes
                                        : from.layout.offset_bytes + capped_product({all.value, unit_bytes});
    const std::int64_t gap_bytes = stop_bytes - from.start_bytes;
    if (gap_bytes <= 0 || gap_bytes % unit_bytes != 0 || gap_bytes / unit_bytes == piece.size[axis].value) continue;
    Term rest = all;
    for (const Piece* other : pieces) rest = other == &piece ? rest : rest - other->size[axis];
    PieceSize fitting = piece.size;
    fitting[axis] = Term::constant(gap_bytes / unit_bytes);
    for (const Term& spelled : {rest, all / Term::constant(std::ssize(pieces))}) {
      if (spelled.value == fitting[axis].value) fitting[axis] = spelled;
    }
    claims.push_back(size_claim(piece, fitting));
  }
  return claims;
}

}  // namespace

std::vector<Claim> claims_on_passes(const Piece& piece, const Scenario& scenario) {
  for (int index = piece.step.index; index >= 0 && scenario.steps[index].name != "end"; --index) {
    const Table& step = scenario.steps[index];
    if (step.name == "repeat") return Passes(piece, scenario, step.place.with("count")).claims();
  }
  return {};
}

std::optional<Claim> claim_on_room(const Piece& piece) {
  const auto& [from, to] = piece.ends;
  const Content& source = from.layout;
  const Content& target = to.layout;
  if (!to.overruns || from.overruns || to.room.key.empty()) return std::nullopt;
  Sizes sizes{to.room.with("")};
  if (to.room.key == "bytes") {
    sizes.sides = {{"bytes", target.size[0], source.packed_bytes()}};
  } else if (to.room.key == "height") {
    sizes.sides = {{"height", target.size[1], source.rows()}};
  } else if (source.element_bytes() == target.element_bytes()) {
    for (int axis = 0; axis < 3; ++axis) sizes.sides.push_back({"size", target.size[axis], source.size[axis]});
  }
  const auto side = std::ranges::find_if(sizes.sides, &Sizes::Side::is_short);
  if (side == sizes.sides.end()) return std::nullopt;
  const Finding finding{.id = "range-overrun",
                        .message = fmt::format("{}, but the pieces of `{}` need {}.",
                                               sizes.given_words(static_cast<int>(side - sizes.sides.begin())),
                                               from.name, side->fitting.value),
                        .facts = {{"start_bytes", 0},
                                  {"end_bytes", source.packed_bytes().value},
                                  {"allocation_bytes", to.limit_bytes},
                                  {"resource", to.name}},
                        .place = to.room};
  return suspicion_of(
      piece, to.room.key == "bytes" ? with_units(finding, piece, side->given.value, side->fitting.value) : finding,
      sizes.fitted(&Sizes::Side::is_short));
}

std::vector<Claim> claims_on_steps(std::vector<const Piece*> pieces, const Spelling& spelling) {
  const Piece& first = *pieces.front();
  const PieceSize whole = whole_of(first);
  // Only pieces that are cut along one axis have an order to go by.
  int axis = 0;
  while (axis < 2 && first.size[axis].value == whole[axis].value) ++axis;
  std::int64_t length = 0;
  for (const Piece* piece : pieces) {
    if (piece->size_keys != first.size_keys || piece->resizes) return {};
    for (int other = 0; other < 3; ++other) {
      if (other != axis && piece->size[other].value != whole[other].value) return {};
    }
    length += piece->size[axis].value;
  }
  const std::int64_t source_bytes = first.ends[0].layout.offset_bytes;
  if (length != whole[axis].value) {
    sort_by_start(pieces, 0);
    if (pieces.front()->ends[0].start_bytes != source_bytes) return {};
    return missized(pieces, axis, whole[axis]);
  }
  const auto claims_in = [&](const std::vector<const Piece*>& order) {
    const PieceEnd& target = order.front()->ends[1];
    std::vector<Claim> claims = misplaced(order, 1, axis, target.handle_bytes, spelling);
    std::vector<Claim> shifted = misplaced(order, 1, axis, target.start_bytes, spelling);
    if (shifted.size() < claims.size()) claims = std::move(shifted);
    std::ranges::move(misplaced(order, 0, axis, source_bytes, spelling), std::back_inserter(claims));
    return claims;
  };
  // The steps' order is the pieces', unless the source's or the target's has fewer arguments wrong.
  std::vector<Claim> fewest = claims_in(pieces);
  for (const int side : {0, 1}) {
    std::vector<const Piece*> order = pieces;
    sort_by_start(order, side);
    if (std::vector<Claim> claims = claims_in(order); claims.size() < fewest.size()) fewest = std::move(claims);
  }
  return fewest;
}

}  // namespace texscope::layout_rules
