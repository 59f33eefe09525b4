// A finished run on the model, which can be asked about any moment in it.
#include "core/inspect/finished_run.hpp"

#include <algorithm>
#include <set>

namespace texscope {
namespace {

// How far back one search for writers goes. What it hasn't found by then is unknown.
constexpr std::size_t max_distinct_writes = 512;
constexpr int max_watched_launches = 8;

constexpr std::size_t max_earlier_contents = 12;

/// Equal for the passes of a loop that write the same bytes, of which only the last can be anything's last writer.
std::vector<std::int64_t> signature_of(const Event& event, std::span<const ElementUse* const> writes) {
  std::vector<std::int64_t> numbers = {static_cast<std::int64_t>(event.origin.section), event.origin.index};
  for (const ElementUse* use : writes) {
    const Region& region = use->effect.region;
    numbers.insert(numbers.end(), {region.offset_bytes, region.size.width, region.size.height, region.size.depth,
                                   region.row_pitch_bytes, region.slice_pitch_bytes});
    // Which bytes of its span such a kernel writes may depend on what it reads.
    if (use->access >= 0 && !use->by_thread) numbers.push_back((*event.outcome.accesses)[use->access].count);
  }
  return numbers;
}

}  // namespace

FinishedRun::FinishedRun(const Source& source, Limits limits, GlFactory make_gl)
    : limits_(limits),
      make_gl_(std::move(make_gl)),
      model_(limits_, make_gl_),
      trace_(interpret(parse_scenario(source), model_)) {
  index_events();
  for (const CheckPlan& check : trace_.checks) {
    for (ElementUse& use : uses_[check.result.last_event]) {
      if (!use.layout.typed) use.layout = as_texels(use.layout, check.result.type, check.result.size);
    }
  }
}

void FinishedRun::index_events() {
  Ledger ledger(limits_);
  std::set<Id> alive;
  for (const Event& each : trace_.events) {
    const std::int64_t index = ledger.event_count();
    const std::vector<Effect> effects = each.outcome.ok() ? effects_of(each, ledger) : std::vector<Effect>();
    ledger.apply(each);
    std::visit(
        [&](const auto& call) {
          if constexpr (requires { call.id; }) {
            if (ledger[call.id].holds_bytes()) alive.insert(call.id);
          }
        },
        each.call);
    for (const Id id : alive) {
      if (ledger[id].event == index || ledger[id].destroyed)
        lives_[id].sizes[index] = ledger[id].usable() ? ledger[id].size_bytes : 0;
    }
    std::erase_if(alive, [&](Id id) { return ledger[id].destroyed; });
    for (const ElementUse& use : uses_.emplace_back(uses_of(each, effects, ledger))) {
      std::vector<std::int64_t>& events =
          use.effect.writes ? lives_[use.effect.storage].writes : lives_[use.effect.storage].reads;
      if (events.empty() || events.back() != index) events.push_back(index);
    }
  }
}

const FinishedRun::Life& FinishedRun::life(Id storage) const {
  static const Life none;
  const auto found = lives_.find(storage);
  return found == lives_.end() ? none : found->second;
}

std::int64_t FinishedRun::size_bytes(Id storage, std::int64_t index) const {
  const auto after = life(storage).sizes.upper_bound(index);
  return after == life(storage).sizes.begin() ? 0 : std::prev(after)->second;
}

std::optional<std::int64_t> FinishedRun::last_write(Id storage, std::int64_t index) const {
  const Life& its = life(storage);
  const auto write = std::ranges::upper_bound(its.writes, index);
  const auto allocation = its.sizes.upper_bound(index);
  if (write == its.writes.begin() || allocation == its.sizes.begin()) return std::nullopt;
  return write[-1] >= std::prev(allocation)->first ? std::optional(write[-1]) : std::nullopt;
}

std::optional<std::int64_t> FinishedRun::nearest_read(Id storage, std::int64_t index) const {
  const std::vector<std::int64_t>& reads = life(storage).reads;
  if (reads.empty()) return std::nullopt;
  return *std::min(std::ranges::lower_bound(reads, index), reads.end() - 1);
}

std::int64_t FinishedRun::version(Id storage, std::int64_t index) const {
  const auto after = life(storage).sizes.upper_bound(index);
  return last_write(storage, index).value_or(after == life(storage).sizes.begin() ? -1 : std::prev(after)->first);
}

Bytes FinishedRun::contents(Id storage, std::int64_t index) {
  if (size_bytes(storage, index) == 0) return {};
  const auto bytes_in = [&](Model& model) {
    const Storage* found = model.contents(storage);
    return found == nullptr ? Bytes() : found->bytes();
  };
  const std::pair key(storage, version(storage, index));
  if (key.second == version(storage, std::ssize(trace_.events))) return bytes_in(model_);
  for (const auto& [each, bytes] : earlier_contents_) {
    if (each == key) return bytes;
  }
  Model model(limits_, make_gl_);
  for (Event again : std::span(trace_.events).first(key.second + 1)) model.execute(again);
  if (earlier_contents_.size() == max_earlier_contents) earlier_contents_.pop_front();
  return earlier_contents_.emplace_back(key, bytes_in(model)).second;
}

void FinishedRun::watch(std::int64_t index, std::optional<Position> thread, const TouchObserver& observer) {
  Ledger ledger(limits_);
  for (const Event& earlier : std::span(trace_.events).first(index)) ledger.apply(earlier);
  Memory memory;
  for (const ElementUse& use : uses(index)) {
    const Id id = use.effect.storage;
    if (size_bytes(id, index) == 0 || memory.contains(id)) continue;
    memory[id] = use.effect.writes ? Storage(size_bytes(id, index)) : Storage::sharing(contents(id, index - 1));
  }
  watch_kernel(*event(index).as<Launch>(), ledger, memory, thread, observer);
}

void FinishedRun::watch_writes(std::int64_t index, Id storage, const std::multimap<std::int64_t, std::size_t>& open,
                               std::vector<Writer>& writers) {
  const std::int64_t first = open.begin()->first;
  const std::int64_t last = open.rbegin()->first;
  watch(index, std::nullopt, [&](const Touch& touch) {
    const std::int64_t end = touch.offset_bytes + touch.size_bytes;
    if (!touch.writes || touch.outside || touch.storage != storage || end <= first || touch.offset_bytes > last) return;
    for (auto each = open.lower_bound(touch.offset_bytes); each != open.end() && each->first < end; ++each) {
      const ElementUse& use = *std::ranges::find(uses(index), touch.access, &ElementUse::access);
      writers[each->second] = {index, &use, false, {touch.thread, each->first - touch.offset_bytes}};
    }
  });
}

std::vector<Writer> FinishedRun::last_writers(Id storage, std::span<const std::int64_t> offsets, std::int64_t index) {
  std::vector<Writer> writers(offsets.size());
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    if (offsets[i] >= 0 && offsets[i] < size_bytes(storage, index)) open.push_back(i);
  }
  const std::int64_t allocated = open.empty() ? 0 : std::prev(life(storage).sizes.upper_bound(index))->first;
  std::set<std::vector<std::int64_t>> seen;
  int watched = 0;
  for (auto at = last_write(storage, index); at && *at >= allocated && !open.empty();
       at = last_write(storage, *at - 1)) {
    std::vector<const ElementUse*> writes;
    for (const ElementUse& use : uses(*at)) {
      if (use.effect.writes && use.effect.storage == storage) writes.push_back(&use);
    }
    if (!seen.insert(signature_of(event(*at), writes)).second) continue;
    std::multimap<std::int64_t, std::size_t> to_watch;
    const auto needs_watching = [&](const ElementUse* use) {
      return use->access >= 0 && (!use->by_thread || (*event(*at).outcome.accesses)[use->access].collision_count > 0);
    };
    const bool must_watch = std::ranges::any_of(writes, needs_watching);
    const bool gives_up = seen.size() > max_distinct_writes || (must_watch && watched == max_watched_launches);
    for (const ElementUse* use : writes) {
      const ByteLayout layout = use->by_thread && !must_watch ? use->layout : bytes_of(use->effect.region);
      for (const std::size_t i : open) {
        const std::optional<ElementByte> found = layout.locate(offsets[i]);
        if (gives_up || (found && !use->effect.certain)) {
          writers[i] = {*at, nullptr, true};
        } else if (found && must_watch) {
          to_watch.emplace(offsets[i], i);
        } else if (found) {
          writers[i] = {*at, use, false, *found};
        }
      }
    }
    if (!to_watch.empty()) {
      ++watched;
      watch_writes(*at, storage, to_watch, writers);
    }
    std::erase_if(open, [&](std::size_t i) { return writers[i].use != nullptr || writers[i].unknown; });
  }
  return writers;
}

}  // namespace texscope
