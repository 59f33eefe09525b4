// Finds the transfers that are made in pieces, and withdraws what the rules claimed of each piece alone.
#include "core/diagnose/layout/pieces.hpp"

#include <algorithm>
#include <cctype>

namespace texscope::layout_rules {
namespace {

PieceEnd end_of(const Moment& moment, const Walk& walk) {
  const Resource& handle = moment.ledger[walk.through];
  const Resource& storage = moment.ledger[walk.storage];
  const Content* held = walk.writes ? nullptr : moment.contents.under(walk);
  PieceEnd end{.pointer = walk.origin,
               .corner = walk.origin.with(walk.origin.key + "_at"),
               .by_corner = walk.as_array,
               .storage = walk.storage,
               .name = handle.name,
               .layout = held != nullptr
                             ? *held
                             : shape_content(walk.as_array ? handle : storage, moment.ledger, moment.spelling),
               .call_strides = {Term::constant(1), walk.axes[1].stride, walk.axes[2].stride},
               .handle_bytes = handle.offset_bytes,
               .limit_bytes = held != nullptr ? held->end_bytes() : handle.offset_bytes + handle.size_bytes,
               .start_bytes = walk.offset_bytes};
  if (storage.kind == Kind::array) end.room = storage.origin.with("size");
  if (storage.kind == Kind::memory && storage.allocation.form != Form::volume)
    end.room = storage.origin.with(storage.allocation.form == Form::flat ? "bytes" : "height");
  end.overruns = walk.end_bytes > end.limit_bytes;
  end.corner_units = walk.as_array ? end.layout.stride : end.call_strides;
  if (const auto* copy = moment.event.as<Copy>()) {
    const CopySide& side = walk.writes ? copy->to : copy->from;
    end.at = side.at;
    end.by_corner = walk.as_array || (moment.spelling.has(end.corner) && side.pointer.offset_bytes == 0);
    end.corner_units[0] = Term::constant(width_unit_bytes(*copy, moment.ledger));
  }
  return end;
}

PieceEnd image_end(const Moment& moment, const GlTexCopy& call) {
  const Resource& image = moment.ledger[call.texture];
  const Region region = region_of(image.shape, 0, call.at, call.size);
  const Content layout = shape_content(image, moment.ledger, moment.spelling);
  return {.pointer = moment.event.origin.with("texture"),
          .corner = moment.event.origin.with("at"),
          .by_corner = true,
          .at = call.at,
          .corner_units = layout.stride,
          .storage = image.storage,
          .name = image.name,
          .layout = layout,
          .limit_bytes = layout.end_bytes(),
          .start_bytes = region.offset_bytes,
          .overruns = region.end_bytes() > layout.end_bytes()};
}

std::optional<Piece> piece_of(const Moment& moment) {
  const Event& event = moment.event;
  const std::span<const Walk> both = moment.contents.walks();
  // The retired calls that copy a run of bytes to or from an array arrive as several events.
  const bool is_run = event.function.starts_with("cudaMemcpyToArray") ||
                      event.function.starts_with("cudaMemcpyFromArray") ||
                      event.function.starts_with("cudaMemcpyArrayToArray");
  const auto* pixels = event.as<GlTexCopy>();
  if (both.empty() || is_run || !binding::is_step(event.origin) ||
      !(event.as<Copy>() || event.as<Set>() || event.as<GlBufferCopy>() || (pixels != nullptr && pixels->level == 0)))
    return std::nullopt;
  const Walk& walk = both.front();
  Piece piece{.step = event.origin.with(""),
              .frame = event.frame,
              .ends = {end_of(moment, walk), end_of(moment, both.back())},
              .size = {walk.row_bytes(), walk.axes[1].count, walk.axes[2].count},
              .size_keys = {"bytes"},
              .comparable = event.frame == 0 && walk.by != By::set};
  if (walk.form == Form::rows) piece.size_keys = {"width_bytes", "height"};
  if (walk.form == Form::volume) piece.size_keys.assign(3, "extent");
  if (event.as<Copy>()) piece.width_unit = piece.ends[0].corner_units[0];
  if (pixels != nullptr) {
    PieceEnd& image = piece.ends[pixels->read ? 0 : 1];
    image = image_end(moment, *pixels);
    piece.size_keys.assign(3, "size");
    piece.width_unit = walk.axes[0].stride;
    piece.comparable = piece.comparable && walk.stride(0) == image.layout.element_bytes();
  }
  const auto is_empty = [](const PieceSize& terms) {
    return std::ranges::any_of(terms, [](const Term& term) { return term.value <= 0; });
  };
  if (is_empty(piece.size) || is_empty(piece.ends[0].layout.stride) || is_empty(piece.ends[1].layout.stride))
    return std::nullopt;
  return piece;
}

bool same_size(const Piece& a, const Piece& b) {
  return std::ranges::equal(a.size, b.size, {}, &Term::value, &Term::value);
}

/// Whether they take different parts of one source, or put them in different places, or would add up to it.
bool are_parts(const std::vector<const Piece*>& pieces) {
  const Piece& first = *pieces.front();
  const auto differs = [&](const Piece* piece) {
    return piece->ends[0].start_bytes != first.ends[0].start_bytes ||
           piece->ends[1].start_bytes != first.ends[1].start_bytes;
  };
  std::int64_t bytes = 0;
  for (const Piece* piece : pieces) bytes += (piece->size[0] * piece->size[1] * piece->size[2]).value;
  return first.ends[0].storage != first.ends[1].storage &&
         (std::ranges::any_of(pieces, differs) || bytes == first.ends[0].layout.packed_bytes().value) &&
         std::ranges::all_of(pieces, [](const Piece* piece) { return is_part(*piece); });
}

bool is_any_of(const std::string& word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

}  // namespace

bool uses_frame(const std::string& text) {
  constexpr std::string_view name = "frame";
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = 0; (at = text.find(name, at)) != std::string::npos; at += name.size()) {
    if ((at == 0 || !is_letter(at - 1)) && !is_letter(at + name.size())) return true;
  }
  return false;
}

bool is_part(const Piece& piece) {
  return (piece.size[0] * piece.size[1] * piece.size[2]).value < piece.ends[0].layout.packed_bytes().value;
}

class Pieces::Recorder : public Rule {
 public:
  explicit Recorder(Pieces& pieces) : pieces_(pieces) {}
  void see(const Moment& moment, Claims& claims) override { pieces_.note(moment, claims.event); }

 private:
  Pieces& pieces_;
};

std::unique_ptr<Rule> Pieces::recorder() { return std::make_unique<Recorder>(*this); }

void Pieces::note(const Moment& moment, std::int64_t event) {
  const std::optional<Piece> now = piece_of(moment);
  if (!now) return;
  steps_of_events_[event] = now->step.index;
  const auto [known, is_first] =
      pieces_.try_emplace({now->ends[0].storage, now->ends[1].storage, now->step.index}, *now);
  Piece& piece = known->second;
  if (is_first) {
    piece.event = event;
    // A block may run only once, and then only the spelling tells.
    piece.moves = is_part(piece) && std::ranges::any_of(piece.ends, [&](const PieceEnd& end) {
                    return uses_frame(moment.spelling.text(end.pointer)) ||
                           std::ranges::any_of(moment.spelling.items(end.corner), uses_frame);
                  });
    return;
  }
  piece.comparable = piece.comparable && now->frame == piece.frame + 1;
  piece.resizes = piece.resizes || !same_size(piece, *now);
  piece.frame = now->frame;
  ++piece.passes;
  for (int side = 0; side < 2; ++side) {
    PieceEnd& end = piece.ends[side];
    const std::int64_t moved_bytes = now->ends[side].start_bytes - end.start_bytes;
    if (piece.passes == 2) end.step_bytes = moved_bytes;
    piece.moves = piece.moves || moved_bytes != 0;
    end.overruns = end.overruns || now->ends[side].overruns;
  }
}

std::vector<Place> Pieces::revise(std::vector<Claim>& claims) const {
  std::vector<Claim> own;
  std::map<int, const Piece*> parts;
  std::map<std::pair<Id, Id>, std::vector<const Piece*>> fixed;
  for (const auto& [key, piece] : pieces_) {
    if (!piece.moves) {
      fixed[{piece.ends[0].storage, piece.ends[1].storage}].push_back(&piece);
    } else if (parts.emplace(piece.step.index, &piece).second && piece.comparable) {
      std::ranges::move(claims_on_passes(piece, scenario_), std::back_inserter(own));
    }
  }
  for (const auto& [storages, pieces] : fixed) {
    if (!are_parts(pieces)) continue;
    for (const Piece* piece : pieces) parts.emplace(piece->step.index, piece);
    std::ranges::move(claims_on_steps(pieces, Spelling(scenario_)), std::back_inserter(own));
  }

  std::vector<Place> arguments;
  for (const auto& [index, piece] : parts) {
    const bool known =
        std::ranges::any_of(own, [&](const Claim& claim) { return claim.finding.place == piece->ends[1].room; });
    if (std::optional<Claim> claim = claim_on_room(*piece); claim && !known) own.push_back(std::move(*claim));
    for (const std::string& key : piece->size_keys) arguments.push_back(piece->step.with(key));
    for (const PieceEnd& end : piece->ends) arguments.insert(arguments.end(), {end.pointer, end.corner});
  }
  const auto refits = [&](const Edit& edit) {
    const auto* set = std::get_if<SetArgument>(&edit);
    const auto* removal = std::get_if<RemoveArgument>(&edit);
    return (set != nullptr && std::ranges::count(arguments, set->table.with(set->value.key)) > 0) ||
           (removal != nullptr && std::ranges::count(arguments, removal->place) > 0);
  };
  std::vector<Claim> kept;
  for (Claim& claim : claims) {
    const std::string& id = claim.finding.id;
    const Place place = claim.finding.place.value_or(Place{});
    const auto part = binding::is_step(place) ? parts.find(place.index) : parts.end();
    const auto raiser = steps_of_events_.find(claim.event);
    const bool raised_by_part = raiser != steps_of_events_.end() && parts.contains(raiser->second);
    if (part != parts.end()) {
      // Units are wrong in a corner, or in the width of whole rows, whatever the other steps do.
      const bool stands = id == "size-units" && !part->second->moves && !is_any_of(place.key, {"bytes", "height"}) &&
                          (std::ranges::count(part->second->size_keys, place.key) == 0 || !claim.suspicion ||
                           part->second->size[1].value < part->second->ends[0].layout.rows().value);
      if (!stands && is_any_of(id, {"short-range", "offset", "size-units"})) continue;
    }
    const bool of_room = id == "range-overrun" ? raised_by_part || part != parts.end()
                                               : id == "size-units" && raised_by_part && part == parts.end();
    const bool of_shape = is_any_of(id, {"range-overrun", "row-pitch", "slice-pitch", "axis-order"});
    const auto dropped = std::erase_if(
        claim.fixes, [&](const Fix& fix) { return of_room || (of_shape && std::ranges::any_of(fix.edits, refits)); });
    // That an allocation is short by an element's size is a matter of all the pieces, too.
    const bool unfounded = (of_room && id == "size-units") || (dropped > 0 && claim.fixes.empty() && claim.suspicion);
    if (!unfounded) kept.push_back(std::move(claim));
  }
  std::ranges::move(kept, std::back_inserter(own));
  claims = std::move(own);
  return arguments;
}

}  // namespace texscope::layout_rules
