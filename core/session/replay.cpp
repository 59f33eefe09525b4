// Makes the calls that the model recorded on a real GPU.
#include "core/session/replay.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/error.hpp"
#include "core/report/findings.hpp"

namespace texscope {
namespace {

/// The later calls' arguments were worked out from the model's pitch, so another pitch makes them meaningless.
void require_same_pitch(const Event& modelled, const Outcome& real) {
  if (real.ok() && modelled.outcome.ok() && real.pitch_bytes != modelled.outcome.pitch_bytes) {
    throw RunError("this GPU gave `{}` a pitch of {} B, where the model expected {} B; please report that",
                   modelled.name, real.pitch_bytes, modelled.outcome.pitch_bytes);
  }
}

std::optional<Position> first_disagreement(const CheckResult& check, double error_bound) {
  const Image& model = check.model.image;
  const Image& real = check.cuda->image;
  if (model.bytes == real.bytes) return std::nullopt;
  double largest = 0;
  for (std::int64_t i = 0; i < model.size.count() && error_bound > 0; ++i) {
    for (int c = 0; c < model.type.channels; ++c) largest = std::fmax(largest, std::abs(model.value({i}, c)));
  }
  for (std::int64_t i = 0; i < model.size.count(); ++i) {
    if (!check.undefined.empty() && check.undefined.value({i}, 0) != 0) continue;
    bool same = std::memcmp(model.texel({i}), real.texel({i}), model.type.bytes()) == 0;
    if (!same && error_bound > 0) {
      same = true;
      for (int c = 0; c < model.type.channels; ++c)
        same = same && matches(model.value({i}, c), real.value({i}, c), error_bound * largest, 0);
    }
    if (!same) return position_of(i, model.size);
  }
  return std::nullopt;
}

/// Whether the driver is not to be trusted with another run after this call.
bool harms_process(const Event& modelled, const Outcome& real, const Ledger& ledger) {
  const auto strays = [&](const Access& access) {
    return access.kind == AccessKind::store &&
           (access.outside_count > 0 || ledger.staleness(access.resource) != Staleness::fresh);
  };
  const bool stray = modelled.outcome.accesses && std::ranges::any_of(*modelled.outcome.accesses, strays);
  const bool half_unregistered =
      modelled.as<Destroy>() && modelled.as<Destroy>()->as == Kind::registration && !real.ok();
  return is_sticky(real.status) || modelled.outcome.crashes || stray || half_unregistered;
}

/// Why a kernel is kept from the GPU; empty if it is not. Measured on an H100 in a virtual machine: after any kernel's
/// fault, GL stalls and interop loses its data, in every process.
std::string danger_of(const Event& modelled, const Ledger& ledger) {
  constexpr double far_bytes = 1 << 16;
  if (modelled.outcome.fault != Status::success) return "it would fault with " + name_of(modelled.outcome.fault);
  if (!modelled.outcome.accesses) return "";
  for (const Access& access : *modelled.outcome.accesses) {
    const Resource& through = ledger[access.resource];
    const Resource& storage = ledger[through.storage];
    if (access.count == 0) continue;
    if (storage.destroyed) return fmt::format("it may fault, since `{}` has been freed", storage.name);
    const bool plain = access.kind == AccessKind::load || access.kind == AccessKind::store;
    const double last_byte = plain ? access.operands[0].max : static_cast<double>(through.size_bytes);
    const double first_byte = plain ? access.operands[0].min : 0;
    if (storage.kind == Kind::memory && !modelled.outcome.undefined.empty() &&
        (last_byte > static_cast<double>(storage.size_bytes - through.offset_bytes) + far_bytes ||
         first_byte < -far_bytes))
      return fmt::format("it may fault, since it reaches far outside `{}`", storage.name);
  }
  return "";
}

void give_up(CheckResult& check, const Platform& platform, const std::string& why) {
  check.cuda = {"CUDA", platform.device_name, why};
  check.gl = {"GL", "", why};
  check.passed = false;
}

Finding mismatch(const Place& place, const std::string& what, std::vector<Fact> facts) {
  return {"model-mismatch", Severity::note, what + " The driver or texscope's model deserves a report.",
          std::move(facts), place};
}

}  // namespace

std::size_t predictable_count(std::span<const Event> events) {
  // A fault is itself certain, and so is the error that every later call returns.
  const auto undefined = std::ranges::find_if(events, [](const Event& event) {
    return !event.outcome.undefined.empty() && event.outcome.fault == Status::success;
  });
  return undefined - events.begin();
}

std::vector<Event> replay_on_device(Trial& trial, const Platform& platform) {
  std::vector<Event> events = trial.trace.events;
  const bool depends_on_history = std::ranges::any_of(events, [](const Event& event) {
    return event.as<Register>() && event.outcome.status == Status::invalid_graphics_context;
  });
  if (depends_on_history && !platform.fresh) throw RunError("this run needs a process that has not used CUDA yet");
  bool harmed = depends_on_history;
  // The end of the process clears up after a harmed driver, which may crash or hang if it is asked to.
  const auto clear_up = [&](Device* used) { harmed ? platform.retire() : delete used; };
  const std::unique_ptr<Device, decltype(clear_up)> device(platform.make_device().release(), clear_up);
  Ledger ledger(platform.limits);
  const Event* lost_at = nullptr;
  std::string stopped;
  for (Event& event : events) {
    platform.reached(ledger.event_count());
    if (const std::string danger = lost_at == nullptr ? danger_of(event, ledger) : ""; !danger.empty()) {
      event.outcome.withheld = true;
      stopped = fmt::format("The kernel of {} was not launched: {}, and a fault can stall GL on the whole GPU.",
                            to_string(event.origin), danger);
      break;
    }
    // Documented: once a call has reported a kernel's fault, every CUDA call does. So the run ends there.
    Outcome real = event.outcome;
    if (lost_at != nullptr && !is_gl(event.call) && !event.as<AllocateHost>())
      real = {.status = lost_at->outcome.status};
    if (lost_at == nullptr && !event.outcome.withheld) real = device->execute(event, ledger);
    if (lost_at == nullptr && is_sticky(real.status)) lost_at = &event;
    require_same_pitch(event, real);
    harmed = harmed || harms_process(event, real, ledger);
    real.accesses = std::move(event.outcome.accesses);
    real.undefined = event.as<Launch>() && !event.as<Launch>()->kernel ? "" : std::move(event.outcome.undefined);
    event.outcome = std::move(real);
    ledger.apply(event);
  }
  platform.reached(-1);
  trial.needs_gpu = false;
  if (!stopped.empty()) events.resize(ledger.event_count() + 1);
  if (lost_at != nullptr) {
    stopped = fmt::format("The CUDA context was lost: {} at {} gave {}.", lost_at->function, to_string(lost_at->origin),
                          result_of(lost_at->outcome));
  }
  for (CheckResult& check : trial.checks) {
    if (!stopped.empty()) {
      give_up(check, platform, stopped);
      continue;
    }
    const CheckPlan& plan = trial.trace.checks[check.place.index];
    const auto answer = [&](const Readback& readback, const std::string& label, const std::string& detail) {
      Answer made = answer_of(plan, readback, events, device->host_bytes(readback.host));
      made.label = label;
      made.detail = detail;
      return made;
    };
    check.cuda = answer(plan.result, "CUDA", platform.device_name);
    if (plan.gl) check.gl = answer(*plan.gl, "GL", platform.gl_renderer());
    judge(check);
  }
  return events;
}

std::vector<Event> replay_crash(Trial& trial, const Platform& platform, const Crash& crash) {
  std::vector<Event> events = trial.trace.events;
  events.resize(std::min<std::size_t>(crash.event + 1, events.size()));
  events.back().outcome.crashes = true;
  const std::string missing = fmt::format("The process died in {} at {}: {}.", events.back().function,
                                          to_string(events.back().origin), crash.how);
  trial.needs_gpu = false;
  for (CheckResult& check : trial.checks) give_up(check, platform, missing);
  return events;
}

std::optional<Finding> find_mismatch(const Trial& trial, std::span<const CheckResult> modelled_checks,
                                     std::span<const Event> real_events) {
  const std::vector<Event>& events = trial.trace.events;
  const std::size_t predictable = predictable_count(events);
  double error_bound = 0;
  for (std::size_t i = 0; i < std::min(predictable, real_events.size()); ++i) {
    error_bound += events[i].outcome.error_bound;
    const std::string real = result_of(real_events[i].outcome);
    const std::string modelled = result_of(events[i].outcome);
    if (real == modelled || real_events[i].outcome.withheld) continue;
    const auto or_success = [](const std::string& result) { return result.empty() ? "success" : result; };
    return mismatch(events[i].origin,
                    fmt::format("{} gave {} on the GPU, and {} on the model.", events[i].function, or_success(real),
                                or_success(modelled)),
                    {{"cuda_result", or_success(real)}, {"model_result", or_success(modelled)}});
  }
  for (const CheckResult& check : trial.checks) {
    if (predictable < events.size() || check.model.image.empty() || check.cuda->image.empty()) continue;
    if (const std::optional<Position> at = first_disagreement(check, error_bound)) {
      return mismatch(
          check.place,
          fmt::format("The GPU and the model differ in `{}`, first at {}.", check.resource, to_string(*at, check.size)),
          {{"x", at->x}, {"y", at->y}, {"z", at->z}});
    }
    const Image& drawn = modelled_checks[check.place.index].gl.image;
    const bool comparable =
        check.model.image.bytes == check.cuda->image.bytes && check.undefined_texels == 0 && error_bound == 0;
    if (comparable && !drawn.empty() && !check.gl.image.empty() && drawn.bytes != check.gl.image.bytes)
      return mismatch(check.place, fmt::format("GL got another `{}` from the GPU than from the model.", check.resource),
                      {});
  }
  return std::nullopt;
}

}  // namespace texscope
