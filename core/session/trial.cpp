// Runs a scenario on the model, and judges its checks.
#include "core/session/trial.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/scenario/spec.hpp"

namespace texscope {
namespace {

/// The texels of `image` in the shape of `expected`: cut where it is larger, and with zeros where it is smaller.
Image in_shape_of(const Image& expected, const Image& image) {
  if (image.size == expected.size && image.type.channels == expected.type.channels) return image;
  const Image shaped = Image::zeroed({image.type.scalar, expected.type.channels}, expected.size);
  for (std::int64_t i = 0; i < image.size.count(); ++i) {
    const Position at = position_of(i, image.size);
    std::copy_n(image.texel(at), std::min(image.type.bytes(), shaped.type.bytes()), shaped.texel(at));
  }
  return shaped;
}

void mark_undefined(const Readback& readback, const ByteSet& defined, CheckResult& check) {
  const std::int64_t texel_bytes = readback.type.bytes();
  if (readback.size == check.size && defined.contains(0, check.size.count() * texel_bytes)) return;
  if (check.undefined.empty()) check.undefined = Image::zeroed({Scalar::u8, 1}, check.size);
  std::byte* mark = check.undefined.bytes.data();
  Region{0, check.size}.for_each_row([&](std::int64_t y, std::int64_t z) {
    const bool row_read = y < readback.size.height && z < readback.size.depth;
    const std::int64_t first = index_of({0, y, z}, readback.size);
    for (std::int64_t x = 0; x < check.size.width; ++x, ++mark) {
      if (*mark != std::byte{0} ||
          (row_read && x < readback.size.width && defined.contains((first + x) * texel_bytes, texel_bytes)))
        continue;
      *mark = std::byte{1};
      ++check.undefined_texels;
    }
  });
}

CheckResult result_on_model(const CheckPlan& plan, const Trace& trace, Model& model, const Platform& platform) {
  CheckResult check{plan.place,    model.ledger()[plan.resource].name, plan.intent, plan.expected.size, plan.expected,
                    plan.tolerance};
  const auto answer = [&](const Readback& readback) {
    const Storage& storage = *model.contents(readback.host);
    Answer made = answer_of(plan, readback, trace.events, storage.bytes());
    // A texture's definedness is kept only as a whole, which is too coarse for what texscope drew itself.
    if (made.missing.empty() && (&readback == &plan.result || !plan.gl_added))
      mark_undefined(readback, storage.defined, check);
    return made;
  };
  check.model = answer(plan.result);
  check.model.label = "Model";
  check.model.detail = "CPU model";
  check.gl = plan.gl ? answer(*plan.gl) : Answer{.missing = plan.gl_missing};
  check.gl.label = "GL";
  check.gl.detail = platform.gl_renderer();
  check.gl_added = plan.gl_added;
  judge(check);
  return check;
}

}  // namespace

std::string result_of(const Outcome& outcome) {
  if (outcome.crashes) return "crashed";
  if (outcome.withheld) return "withheld";
  if (!outcome.compile_log.empty()) return "did not compile";
  return outcome.status == Status::success ? outcome.gl_error : name_of(outcome.status);
}

Answer answer_of(const CheckPlan& plan, const Readback& readback, std::span<const Event> events, const Bytes& bytes) {
  for (const Event& event : events.subspan(readback.first_event, readback.last_event - readback.first_event + 1)) {
    if (event.outcome.ok()) continue;
    return {.missing = fmt::format("Nothing could be read back: {}, {}.", event.function, result_of(event.outcome))};
  }
  Image image = in_shape_of(
      plan.expected, {readback.type, readback.size, bytes.slice(0, readback.size.count() * readback.type.bytes())});
  if (image == plan.expected) image = plan.expected;  // which frees a buffer
  return {.image = image, .comparison = compare(plan.expected, image, plan.tolerance)};
}

void judge(CheckResult& check) {
  const auto matches = [](const Answer& answer) { return answer.missing.empty() && answer.comparison.equal(); };
  check.passed = matches(check.actual()) && check.undefined_texels == 0 && (check.gl_added || matches(check.gl));
}

bool Trial::checks_fail() const { return !needs_gpu && !std::ranges::all_of(checks, &CheckResult::passed); }

Trial run_on_model(Source source, const Platform& platform, const InterpretOptions& options) {
  Trial trial{parse_scenario(std::move(source))};
  Model model(platform.limits, platform.make_gl);
  trial.trace = interpret(trial.scenario, model, options);
  for (Event& event : trial.trace.events) {
    const auto* launch = event.as<Launch>();
    if (launch == nullptr || launch->kernel) continue;
    // A kernel that is only described runs nowhere, which matters only to a check of the result.
    const Table& step = trial.scenario.steps[event.origin.index];
    if (!step.find("source") && !step.find("file") && !checks_the_result(trial.scenario)) continue;
    trial.needs_gpu = true;
    event.outcome.compile_log = platform.compile_errors(*launch);
  }
  for (const CheckPlan& plan : trial.trace.checks) {
    CheckResult& check = trial.checks.emplace_back(result_on_model(plan, trial.trace, model, platform));
    check.channel_names = plan.channel_names;
    if (!trial.needs_gpu) continue;
    for (Answer* answer : {&check.model, &check.gl})
      *answer = {answer->label, answer->detail, "Only an NVIDIA GPU can run a kernel of your own."};
    check.passed = false;
  }
  return trial;
}

}  // namespace texscope
