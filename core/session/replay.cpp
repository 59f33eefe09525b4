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

/// A kernel's accesses that leave their allocation, or reach storage that is gone.
std::vector<Access> stray_accesses(const Event& modelled, const Ledger& ledger) {
  std::vector<Access> accesses = modelled.outcome.accesses.value_or(std::vector<Access>());
  std::erase_if(accesses, [&](const Access& access) {
    const bool by_pointer = access.kind == AccessKind::store || access.kind == AccessKind::load;
    return !(by_pointer && access.outside_count > 0) && ledger.staleness(access.resource) == Staleness::fresh;
  });
  return accesses;
}

/// A kernel that may fault gets the GPU to itself. Measured: GL work beside a fault stalls every process for seconds.
Outcome execute_alone(Device& device, const Event& event, const Ledger& ledger) {
  if (const std::optional<int> thread = ledger.context_thread())
    device.execute({.call = GlSync{}, .thread = *thread}, ledger);
  const Outcome outcome = device.execute(event, ledger);
  device.execute({.call = Synchronize{}, .thread = event.thread}, ledger);
  return outcome;
}

/// Whether the driver is not to be trusted with another run after this call.
bool harms_process(const Event& modelled, const Outcome& real, std::span<const Access> strays) {
  const bool stray = std::ranges::count(strays, AccessKind::store, &Access::kind) > 0;
  const bool half_unregistered =
      modelled.as<Destroy>() && modelled.as<Destroy>()->as == Kind::registration && !real.ok();
  return is_sticky(real.status) || modelled.outcome.crashes || stray || half_unregistered;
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
  for (Event& event : events) {
    platform.reached(ledger.event_count());
    // Documented: once a call has reported a kernel's fault, every CUDA call does. So the run ends there.
    Outcome real = event.outcome;
    if (lost_at != nullptr && !is_gl(event.call) && !event.as<AllocateHost>())
      real = {.status = lost_at->outcome.status};
    const std::vector<Access> strays = stray_accesses(event, ledger);
    const bool may_fault = event.outcome.fault != Status::success || !strays.empty();
    if (lost_at == nullptr && !event.outcome.withheld)
      real = may_fault ? execute_alone(*device, event, ledger) : device->execute(event, ledger);
    if (lost_at == nullptr && is_sticky(real.status)) lost_at = &event;
    require_same_pitch(event, real);
    harmed = harmed || harms_process(event, real, strays);
    real.accesses = std::move(event.outcome.accesses);
    real.undefined = event.as<Launch>() && !event.as<Launch>()->kernel ? "" : std::move(event.outcome.undefined);
    event.outcome = std::move(real);
    ledger.apply(event);
  }
  platform.reached(-1);
  trial.needs_gpu = false;
  for (CheckResult& check : trial.checks) {
    if (lost_at != nullptr) {
      give_up(check, platform,
              fmt::format("The CUDA context was lost: {} at {} gave {}.", lost_at->function, to_string(lost_at->origin),
                          result_of(lost_at->outcome)));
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
    if (real == modelled) continue;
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
