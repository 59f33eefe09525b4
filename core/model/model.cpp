// The CPU model of CUDA.
#include "core/model/model.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/base/error.hpp"
#include "core/events/gl_formats.hpp"
#include "core/events/refusal.hpp"

namespace texscope {
namespace {

bool is_gl_object(const Resource& resource) { return resource.kind == Kind::gl_buffer || resource.is_gl_image(); }

/// Measured: why the state after a refused call can't be relied on; empty if it can.
std::string doubt_after(const Event& event, const Refusal& refusal, const Ledger& ledger) {
  if (event.as<Destroy>() && refusal.status == Status::already_mapped) return "GL may never get what CUDA wrote";
  if (event.as<Map>() && event.as<Map>()->unmap && refusal.status == Status::invalid_graphics_context)
    return "it is left half mapped, so that neither an unmap nor unregistering works";
  const auto* level = event.as<GetLevel>();
  if (level != nullptr && refusal.cause == "range-overrun" && ledger[level->mipmapped].parent != Id::none)
    return "the driver may hand out a level that the GL texture doesn't have";
  return "";
}

Outcome refused(const Refusal& refusal) {
  Outcome outcome{.status = refusal.status};
  outcome.crashes = refusal.how == Refusal::How::crash;
  outcome.withheld = refusal.how == Refusal::How::unsafe;
  if (outcome.crashes) outcome.undefined = refusal.why;
  return outcome;
}

/// Why CUDA or GL don't define this use of a shared object or an old handle; empty if they do.
std::string misuse(const Effect& effect, const Ledger& ledger, bool by_gl) {
  const Resource& storage = ledger[effect.storage];
  const std::string& name = ledger[effect.through].name;
  if (by_gl) return storage.mapped ? fmt::format("GL uses `{}` while it is mapped", storage.name) : "";
  switch (ledger.staleness(effect.through)) {
    case Staleness::destroyed: return fmt::format("`{}` is used after it, or its storage, was destroyed", name);
    case Staleness::unmapped: return fmt::format("`{}` is used while `{}` is not mapped", name, storage.name);
    case Staleness::earlier_map: return fmt::format("`{}` is from an earlier map", name);
    case Staleness::storage_replaced: return fmt::format("`{}` got new storage after it was registered", storage.name);
    case Staleness::fresh: break;
  }
  if (!effect.writes && storage.is_gl_image() && gl_format(storage.gl_real_format).channels == 3) {
    return fmt::format("`{}` has three channels, and nothing says what CUDA finds in the fourth", storage.name);
  }
  const bool read_only = ledger.registration_of(effect.through).registration.flags == MapFlags::read_only;
  return effect.writes && effect.certain && read_only ? fmt::format("`{}` is written, but mapped read-only", name) : "";
}

bool covers(const Region& region, const Storage& storage) {
  return region.offset_bytes == 0 && region.size.count() == storage.bytes().size() &&
         (region.size.height == 1 || region.row_pitch_bytes == region.size.width) &&
         (region.size.depth == 1 || region.slice_pitch_bytes == region.size.width * region.size.height);
}

/// A first copy of one whole storage to another moves nothing: they share the bytes until either is written.
bool share(Storage& target, const Region& to, Storage& source, const Region& from) {
  if (to.empty() || !covers(to, target) || !covers(from, source)) return false;
  if (!target.untouched() && target.defined.contains(0, 1)) return false;
  target = Storage::sharing(source.bytes());
  target.defined = std::move(source.defined);
  source = target;
  return true;
}

}  // namespace

Gl& Model::gl() {
  if (!gl_) gl_ = make_gl_();
  return *gl_;
}

unsigned Model::gl_name(Id object) {
  const Id storage = ledger_[object].storage;
  if (memory_.contains(storage) && newer_here_.erase(storage) > 0)
    gl().upload(ledger_[storage], memory_[storage].bytes().data());
  return gl().name_of(object);
}

const Storage* Model::contents(Id storage) {
  const auto found = memory_.find(storage);
  if (found == memory_.end()) return nullptr;
  if (newer_in_gl_.erase(storage) > 0)
    gl().download(ledger_[storage], found->second.writable({0, {found->second.bytes().size()}}));
  return &found->second;
}

Storage* Model::storage_for(const Effect& effect) {
  const auto found = memory_.find(effect.storage);
  return found != memory_.end() && effect.region.fits(found->second.bytes().size()) ? &found->second : nullptr;
}

Outcome Model::transfer(const Event& event) {
  Outcome outcome;
  const std::vector<Effect> effects = effects_of(event, ledger_);
  if (effects.empty()) return outcome;
  for (const Effect& effect : effects) {
    const Storage* storage = storage_for(effect);
    if (storage == nullptr) return outcome;  // judge_uses says why
    if (effect.writes && covers(effect.region, *storage)) newer_in_gl_.erase(effect.storage);
    contents(effect.storage);
  }
  const Region& to = effects.back().region;
  Storage& target = *storage_for(effects.back());
  if (const auto* set = event.as<Set>()) {
    std::byte* const bytes = target.writable();
    to.for_each_row([&](auto y, auto z) { std::memset(bytes + to.row_start(y, z), set->value, to.size.width); });
  } else if (effects[0].storage == effects[1].storage && overlap(effects[0].region, to)) {
    outcome.undefined = "the source and the destination overlap";
    target.defined.assign(to, false);
    return outcome;
  } else {
    Storage& source = *storage_for(effects[0]);
    if (share(target, to, source, effects[0].region)) return outcome;
    std::byte* const bytes = target.writable();
    copy_region(bytes, to, source.bytes().data(), effects[0].region);
  }
  follow_definedness(effects);
  return outcome;
}

void Model::follow_definedness(std::span<const Effect> effects) {
  const Effect* read = !effects.empty() && !effects[0].writes ? effects.data() : nullptr;
  const Storage* source = read != nullptr ? storage_for(*read) : nullptr;
  for (const Effect& effect : effects) {
    Storage* target = effect.writes ? storage_for(effect) : nullptr;
    if (target == nullptr) continue;
    if (source != nullptr && effect.copies && effect.region.size == read->region.size) {
      target->defined.copy(effect.region, source->defined, read->region);
    } else {
      target->defined.assign(effect.region,
                             read == nullptr || (source != nullptr && source->defined.contains(read->region)));
    }
  }
}

Outcome Model::launch(const Event& event, const Launch& call) {
  for (const KernelArgument& argument : call.arguments) {
    if (argument.role != KernelArgument::Role::number) contents(ledger_[to_pointer(argument.bits).base].storage);
  }
  if (call.kernel) return run_kernel(call, ledger_, memory_);
  // Whatever the user's own kernel could have written counts as written, though only a GPU can say with what.
  for (const Effect& effect : effects_of(event, ledger_)) {
    if (Storage* storage = effect.writes ? storage_for(effect) : nullptr) storage->defined.assign(effect.region, true);
  }
  return {.undefined = "only a GPU can run the user's own kernel"};
}

Outcome Model::execute_cuda(const Event& event) {
  if (event.as<AllocateHost>()) return {};
  if (sticky_ != Status::success) return {.status = sticky_};
  if (event.as<GetLastError>()) return {.status = std::exchange(last_error_[event.thread], Status::success)};
  Outcome outcome;
  if (const auto refusal = refusal_of(event, ledger_)) {
    outcome = refused(*refusal);
    if (outcome.status != Status::success) last_error_[event.thread] = outcome.status;
    if (!outcome.crashes) outcome.undefined = doubt_after(event, *refusal, ledger_);
    // Measured: cudaMemset3D goes slice by slice, and has set those that fit by the time it fails.
    if (const auto* set = event.as<Set>(); set != nullptr && set->size.depth > 1 && refusal->cause == "range-overrun") {
      const auto found = memory_.find(ledger_[set->to.pointer.base].storage);
      if (found != memory_.end()) found->second.defined = {found->second.bytes().size(), false};
    }
  } else if (const auto* allocate = event.as<Allocate>(); allocate != nullptr && allocate->form != Form::flat) {
    const std::int64_t rounding = ledger_.limits().pitch_rounding_bytes;
    const bool empty = allocate->size.height == 0 || allocate->size.depth == 0;
    outcome.pitch_bytes = empty ? 0 : (allocate->size.width + rounding - 1) / rounding * rounding;
  } else if (const auto* mapped = event.as<GetMapped>(); mapped != nullptr && mapped->as == Kind::memory) {
    outcome.size_bytes = ledger_[mapped->registration].size_bytes;
  } else if (event.as<Copy>() || event.as<Set>()) {
    outcome = transfer(event);
  } else if (const auto* call = event.as<Launch>()) {
    outcome = launch(event, *call);
    sticky_ = outcome.fault;
  } else if (const auto* map = event.as<Map>(); map != nullptr && !map->unmap) {
    for (const Id id : map->registrations) {
      const Resource& registration = ledger_[id];
      const auto found = memory_.find(registration.storage);
      if (found == memory_.end() || registration.registration.flags != MapFlags::write_discard) continue;
      found->second.defined = {found->second.bytes().size(), false};
    }
  }
  return outcome;
}

Outcome Model::execute_gl(const Event& event) {
  const std::optional<int> owner = ledger_.context_thread();
  if (const auto* call = event.as<MakeCurrent>()) {
    return {.gl_error = call->current && owner && owner != event.thread ? "EGL_BAD_ACCESS" : ""};
  }
  if (owner != event.thread) return {.gl_error = "no GL context"};
  if (const auto refusal = refusal_of(event, ledger_)) return refused(*refusal);
  std::byte* host = nullptr;
  for (const Effect& effect : effects_of(event, ledger_)) {
    const auto found = memory_.find(effect.storage);
    if (found == memory_.end()) continue;
    Storage& storage = found->second;
    if (ledger_[effect.storage].kind == Kind::host)
      host = effect.writes ? storage.writable(effect.region) : storage.bytes().data();
    if (newer_here_.erase(effect.storage) > 0) gl().upload(ledger_[effect.storage], storage.bytes().data());
  }
  Outcome outcome = gl().execute(event.call, ledger_, host);
  if (const auto* call = event.as<GlTexImage>(); call != nullptr && ledger_[call->texture].registrations > 0)
    outcome.undefined = "GL may refuse new storage for a registered image, as NVIDIA's driver 580 does";
  return outcome;
}

void Model::judge_uses(Event& event, std::span<const Effect> effects) {
  std::string& undefined = event.outcome.undefined;
  for (const Hazard& hazard : ordering_.advance(event, effects, ledger_)) {
    undefined =
        fmt::format("nothing orders this use of `{}` after the one before", ledger_[hazard.later.effect.storage].name);
  }
  for (const Effect& effect : effects) {
    if (undefined.empty()) undefined = misuse(effect, ledger_, is_gl(event.call));
    if (!effect.writes || !is_gl_object(ledger_[effect.storage])) continue;
    (is_gl(event.call) ? newer_in_gl_ : newer_here_).insert(effect.storage);
  }
}

/// Gives bytes to what the event allocated, and takes them from what it freed.
void Model::update_storages(const Event& event) {
  const auto allocate = [&](Id id) {
    const Resource& resource = ledger_[id];
    if (!resource.holds_bytes() || resource.null || resource.event != ledger_.event_count() - 1) return;
    newer_here_.erase(id);
    memory_[id] = event.as<AllocateHost>() ? Storage(*event.as<AllocateHost>()) : Storage(resource.size_bytes);
    // A run has too few calls for small ones to reach the limit, and a loop that leaks them would take quadratic time.
    if (resource.size_bytes < 1 << 16) return;
    std::int64_t live_bytes = 0;
    for (const auto& [each, storage] : memory_) live_bytes += storage.bytes().size();
    if (live_bytes > max_live_bytes)
      throw InputError("the allocations are above texscope's limit of {} GiB", max_live_bytes >> 30);
  };
  std::visit(
      [&](const auto& call) {
        if constexpr (requires { call.id; }) allocate(call.id);
      },
      event.call);
  if (const auto* call = event.as<GlBufferData>()) allocate(call->buffer);
  if (const auto* call = event.as<GlTexImage>()) allocate(call->texture);
  if (const auto* call = event.as<Destroy>()) memory_.erase(call->target.base);
}

void Model::execute(Event& event) {
  const bool by_gl = is_gl(event.call);
  event.outcome = by_gl ? execute_gl(event) : execute_cuda(event);
  const std::vector<Effect> effects = event.outcome.ok() ? effects_of(event, ledger_) : std::vector<Effect>();
  judge_uses(event, effects);
  ledger_.apply(event);
  if (event.outcome.ok()) update_storages(event);
  if (by_gl) follow_definedness(effects);
}

}  // namespace texscope
