// Pairs each read with what lies under it, and tells how their elements differ.
#include "core/diagnose/layout/readings.hpp"

#include <algorithm>

namespace texscope::layout_rules {
namespace {

bool is_three_for_four(std::int64_t a_bytes, std::int64_t b_bytes, Scalar scalar) {
  return std::min(a_bytes, b_bytes) == 3 * size_bytes(scalar) && std::max(a_bytes, b_bytes) == 4 * size_bytes(scalar);
}

bool confuses_planes(const Reading& reading) {
  const auto& [walk, content] = reading;
  if (content.arrangement == Arrangement::planar) {
    if (walk.type->channels > 1) return counts_alike(reading);
    return walk.indexed() && walk.spread_bytes > 0 && walk.stride(0) == content.planes * content.element_bytes();
  }
  const std::int64_t plane_bytes = content.count().value * walk.type->bytes();
  return walk.indexed() && content.element_bytes() > walk.type->bytes() && walk.stride(0) == walk.type->bytes() &&
         content.element_bytes() % walk.type->bytes() == 0 && walk.spread_bytes > 0 &&
         walk.spread_bytes % plane_bytes == 0;
}

Misfit index_misfit(const Reading& reading) {
  const auto& [walk, content] = reading;
  const std::int64_t stride = walk.stride(0);
  const std::int64_t element = content.element_bytes();
  if (stride == element || !counts_alike(reading)) return Misfit::none;
  const bool plain = !content.record && element == content.type->bytes();
  if (plain && is_three_for_four(stride, element, walk.type->scalar)) return Misfit::channel_count;
  if (plain && walk.type->channels > content.type->channels) return Misfit::channel_count;
  if (stride % element == 0 || (element % stride == 0 && walk.spread_bytes >= stride)) return Misfit::index_scale;
  return plain && stride == size_bytes(walk.type->scalar) ? Misfit::index_scale : Misfit::element_stride;
}

const Fact* find_fact(const Finding& finding, std::string_view name) {
  const auto found = std::ranges::find(finding.facts, name, &Fact::name);
  return found == finding.facts.end() ? nullptr : &*found;
}

}  // namespace

std::vector<std::reference_wrapper<const Walk>> walks(const Scene& scene) {
  std::vector<std::reference_wrapper<const Walk>> all;
  for (const Walk& walk : scene.contents.walks()) {
    const Resource& storage = scene.ledger[walk.storage];
    const bool being_sized = walk.writes && scene.event.as<GlBufferData>();
    if (storage.size_bytes > 0 && !being_sized && (storage.kind != Kind::host || !walk.in_kernel()) &&
        scene.ledger.staleness(walk.through) != Staleness::storage_replaced && walk.end_bytes > walk.offset_bytes)
      all.emplace_back(walk);
  }
  return all;
}

std::vector<Reading> readings(const Scene& scene) {
  std::vector<Reading> all;
  for (const Walk& walk : walks(scene)) {
    if (const Content* content = scene.contents.under(walk); content != nullptr && !walk.writes)
      all.push_back({walk, *content});
  }
  return all;
}

bool overruns(const Scene& scene, const Walk& walk) {
  const Resource& storage = scene.ledger[walk.storage];
  if (walk.by == By::texture) return false;
  if (walk.by == By::surface)
    return walk.total(&Access::outside_count) > 0 && scene.event.outcome.fault == Status::illegal_address;
  if (walk.as_array) {
    const Refusal* refusal = scene.refused("range-overrun");
    return refusal != nullptr && refusal->key == walk.origin.key;
  }
  const bool wider = !walk.in_kernel() && walk.form != Form::flat && storage.kind == Kind::memory &&
                     storage.pitch_bytes > 0 && walk.stride(1) == storage.pitch_bytes &&
                     walk.row_bytes().value > storage.pitch_bytes;
  return wider || walk.offset_bytes < 0 || walk.end_bytes > storage.size_bytes;
}

bool is_permuted(const Walk& walk) {
  for (int axis = 1; axis < 3; ++axis) {
    if (walk.axes[axis].thread >= 0 && walk.axes[axis].thread < walk.axes[axis - 1].thread) return true;
  }
  return false;
}

bool has_coordinates(const Walk& walk) {
  if (walk.by != By::texture || walk.accesses.empty()) return false;
  const FetchKind fetch = walk.accesses[0].fetch;
  return fetch != FetchKind::tex_1d_fetch && fetch != FetchKind::tex_cubemap && fetch != FetchKind::tex_cubemap_layered;
}

bool counts_alike(const Reading& reading) {
  const auto& [walk, content] = reading;
  const bool indexed = walk.indexed();
  const auto side = [&](int axis) { return indexed ? walk.count(axis) : walk.sides[axis].value; };
  return capped_product({side(0), side(1), side(2)}) == content.count().value ||
         (side(1) > 1 && side(0) == content.size[0].value);
}

Misfit misfit_of(const Reading& reading) {
  const auto& [walk, content] = reading;
  const bool by_descriptor = walk.by == By::copy || walk.by == By::binding || walk.by == By::pixels;
  if (!walk.type || !content.type || content.arrangement == Arrangement::nv12 || (!by_descriptor && !walk.indexed()))
    return Misfit::none;
  if (!content.record && walk.type->scalar != content.type->scalar) return Misfit::value_type;
  if (confuses_planes(reading)) return Misfit::planar;
  if (walk.indexed()) return index_misfit(reading);
  const bool linear = walk.by == By::binding && walk.form == Form::flat;
  if (walk.type->bytes() == content.element_bytes() || linear || !counts_alike(reading)) return Misfit::none;
  const bool plain = !content.record && content.element_bytes() == content.type->bytes();
  return plain ? Misfit::channel_count : Misfit::element_stride;
}

bool is_unlikely_pun(TexelType written, TexelType read) {
  return written.scalar != read.scalar && (is_float(read.scalar) || written.scalar == Scalar::f16);
}

bool could_describe(const Reading& reading) {
  const auto& [walk, content] = reading;
  return !walk.described_at.key.empty() && content.type && content.type != walk.type && !content.record &&
         content.arrangement != Arrangement::nv12 && content.element_bytes() == content.type->bytes() &&
         content.type->channels != 3 && content.type->channels <= 4 && size_bytes(content.type->scalar) <= 4;
}

Place misfit_place(const Walk& walk) {
  return walk.described_at.key.empty() || walk.in_kernel() ? walk.origin : walk.described_at;
}

bool is_on_gl_storage(const Walk& walk) { return walk.described_at.key == "internal_format"; }

bool fetch_suits(TexelType fetched, TexelType format, ReadMode mode) {
  const bool gives_floats = is_float(format.scalar) || mode == ReadMode::normalized;
  return fetched == TexelType{gives_floats ? Scalar::f32 : format.scalar, format.channels};
}

std::string actor(const Walk& walk) {
  return walk.by == By::binding ? fmt::format("`{}`", walk.name) : step_name(walk.origin);
}

Claim claim_of(Finding finding, std::vector<Fix> fixes, Certainty certainty) {
  std::erase_if(fixes, [](const Fix& fix) { return fix.edits.empty(); });
  if (char& first = finding.message.front(); first >= 'a' && first <= 'z') first += 'A' - 'a';
  return {.finding = std::move(finding),
          .fixes = std::move(fixes),
          .suspicion = certainty == Certainty::suspected,
          .presumed = certainty == Certainty::presumed};
}

void raise(const Walk& walk, Claim claim, Claims& claims) {
  if (walk.by == By::binding || walk.by == By::copy || claim.finding.place->with("") != walk.origin.with(""))
    return claims.amend(std::move(claim));
  claims.add(std::move(claim));
}

void suspect_on_data(Finding finding, std::function<std::vector<Fix>(const Finding& shown)> fixes, Claims& claims) {
  Claim claim = claim_of(std::move(finding), {}, Certainty::suspected);
  Claim* known = binding::find_claim(claims, claim.finding.id, *claim.finding.place);
  if (known == nullptr) {
    claim.fixes_for = std::move(fixes);
    return claims.add(std::move(claim));
  }
  // Two reads in one kernel share a place.
  if (!known->fixes_for || known->event != claims.event) return;
  known->fixes_for = [first = std::move(known->fixes_for), second = std::move(fixes)](const Finding& shown) {
    std::vector<Fix> all = first(shown);
    std::ranges::move(second(shown), std::back_inserter(all));
    return all;
  };
}

void confirm_short_writer(const Reading& reading, std::string_view id, Claims& claims) {
  const auto& [walk, content] = reading;
  if (!content.writer || content.writer->in_kernel() || walk.total(&Access::undefined_count) == 0) return;
  for (Claim& claim : claims.all) {
    if (claim.finding.id != id || !claim.suspicion) continue;
    const Place& place = *claim.finding.place;
    const bool of_start = place.key.starts_with("from") || place.key.starts_with("to");
    const bool is_long = shown_number(claim.finding, "given_bytes") > shown_number(claim.finding, "needed_bytes");
    if (of_start || is_long || place.with("") != content.writer->origin.with("")) continue;
    claim.suspicion = false;
    claim.presumed = true;
  }
}

double shown_number(const Finding& shown, std::string_view name) {
  const Fact* fact = find_fact(shown, name);
  if (fact == nullptr || std::holds_alternative<std::string>(fact->value)) return 0;
  const auto* whole = std::get_if<std::int64_t>(&fact->value);
  return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(fact->value);
}

std::string shown_word(const Finding& shown, std::string_view name) {
  const Fact* fact = find_fact(shown, name);
  return fact != nullptr && std::holds_alternative<std::string>(fact->value) ? std::get<std::string>(fact->value) : "";
}

}  // namespace texscope::layout_rules
