// Turns each check into its expected values, and into the calls that read the result back.
#include "core/run/checks.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/text.hpp"
#include "core/run/data.hpp"
#include "core/run/formula.hpp"
#include "core/run/readback.hpp"

namespace texscope {
namespace {

/// The channels that `fields` names: a struct's leaves, whole members of it, or x, y, z and w.
std::vector<int> chosen_channels(Step& step, const DataSet& data) {
  std::vector<std::string> names;
  names.reserve(data.values.type.channels);
  for (int c = 0; c < data.values.type.channels; ++c) {
    names.push_back(data.record ? data.record->leaves[c].path : c < 4 ? std::string(1, "xyzw"[c]) : fmt::to_string(c));
  }
  std::vector<int> channels;
  for (int item = 0; const std::string& field : step.items("fields")) {
    const std::size_t before = channels.size();
    for (int c = 0; c < std::ssize(names); ++c) {
      if (names[c] == field || names[c].starts_with(field + ".") || names[c].starts_with(field + "["))
        channels.push_back(c);
    }
    if (channels.size() == before)
      step.fail("fields", fmt::format("`{}` has no field `{}`{}", data.name, field, suggestion(field, names)), item);
    ++item;
  }
  return channels;
}

Image fields_of(Step& step, const DataSet& data) {
  if (!step.has("fields")) return data.values;
  const std::vector<int> channels = chosen_channels(step, data);
  const Scalar scalar = data.record ? data.record->leaves[channels[0]].scalar : data.values.type.scalar;
  const Image image = Image::zeroed({scalar, static_cast<int>(channels.size())}, data.values.size);
  for (std::int64_t i = 0; i < image.size.count(); ++i) {
    for (int c = 0; c < image.type.channels; ++c) image.set({i}, c, data.values.value({i}, channels[c]));
  }
  return image;
}

std::vector<std::string> field_names(Step& step, const DataSet& data) {
  std::vector<std::string> names;
  if (!data.record) return names;
  for (const int channel : chosen_channels(step, data)) names.push_back(data.record->leaves[channel].path);
  for (std::size_t i = 0; !step.has("fields") && i < data.record->leaves.size(); ++i)
    names.push_back(data.record->leaves[i].path);
  return names;
}

/// Returns the type that the expected values are meant in.
TexelType expect(Step& step, const Intent& meant, CheckPlan& plan) {
  if (step.has("equals") + step.has("file") + step.has("values") != 1) {
    step.fail("", "a check says what it expects with one of `equals`, `file` and `values`");
  }
  std::optional<TexelType> type;
  if (step.has("texel")) type = step.type("texel", {});
  plan.intent = step.table().text("equals");
  Tolerance assumed;
  std::optional<TexelType> picked;
  if (const std::optional<int> set = step.interpreter().data_index(plan.intent)) {
    plan.expected = fields_of(step, step.interpreter().data(*set));
    plan.channel_names = field_names(step, step.interpreter().data(*set));
    if (step.has("size"))
      step.fail("size",
                fmt::format("`{0}` has its own size; to compare a part, write equals = \"{0}(x, y)\"", plan.intent));
    if (type && type->channels != plan.expected.type.channels) {
      step.fail("texel", fmt::format("`{}` has {} channels; choose some with `fields`", plan.intent,
                                     plan.expected.type.channels));
    }
  } else if (step.has("equals")) {
    const Extent size = step.extent("size", meant.size);
    if (size.width == 0 || size.height == 0 || size.depth == 0) step.fail("size", "each side of a check is at least 1");
    if (type && type->scalar != Scalar::f64 && size_bytes(type->scalar) < 4) type->scalar = Scalar::f32;
    Formula formula = evaluate_formula(step, "equals", type, size);
    plan.expected = formula.values;
    picked = formula.picked;
    assumed = {1e-7, 1e-5, formula.slack};  // single precision against the formula's double
  } else {
    plan.intent = step.has("file") ? step.table().text("file") : "the typed values";
    if (!type && step.has("values") && meant.type.channels <= 4) type = meant.type;
    plan.expected = given_values(step, type);
  }
  plan.tolerance = assumed;
  return picked.value_or(plan.expected.type);
}

/// Rounding to the result's own type is no fault.
void allow_for_rounding(const TexelType result, CheckPlan& plan) {
  if (result.scalar == plan.expected.type.scalar || !is_float(plan.expected.type.scalar)) return;
  if (result.scalar == Scalar::f16) plan.tolerance.relative = 0x1p-10;
  if (result.scalar == Scalar::f32) plan.tolerance.relative = std::max(plan.tolerance.relative, 0x1p-23);
  if (!is_float(result.scalar) && plan.tolerance.relative > 0) plan.tolerance.absolute = 0.5;
}

/// For generated code, which reads the same way: the type and the size, and then the pitch and the rows of a slice, or
/// GL's format and type.
void note_readback(Step& step, const std::string& key, const Readback& readback) {
  const Event& last = step.interpreter().trace.events[readback.last_event];
  const Extent size = readback.size;
  std::string how = fmt::format("{}, {}, {}, {}", name_of(readback.type), size.width, size.height, size.depth);
  if (const auto* copy = last.as<Copy>()) how += fmt::format(", {}, {}", copy->from.pitch_bytes, copy->from.slice_rows);
  if (const auto* copy = last.as<GlTexCopy>()) how += fmt::format(", {}, {}", copy->pixels.format, copy->pixels.type);
  step.interpreter().note({step.table().place.with(key + "_back"), std::move(how)});
}

CheckPlan plan_check(Step& step) {
  Interpreter& interpreter = step.interpreter();
  const Pointer read = step.pointer_of_kind("read");
  const Intent meant = step.intent(read.base);
  CheckPlan plan{step.table().place, read.base};
  const TexelType expected = expect(step, meant, plan);

  // GL converts a draw's colours to the type that is asked for.
  const bool drawn = interpreter.ledger()[read.base].is_gl_image() && meant.element_bytes == 0;
  TexelType type = drawn ? expected : plan.expected.type;
  if (meant.type.channels == type.channels && meant.element_bytes == meant.type.bytes()) type = meant.type;
  type = step.type("texel", type);
  plan.result = read_back(step, read, type, plan.expected.size);
  note_readback(step, "read", plan.result);
  allow_for_rounding(plan.result.type, plan);
  plan.tolerance.absolute = step.real("atol", plan.tolerance.absolute);
  plan.tolerance.relative = step.real("rtol", plan.tolerance.relative);

  const Resource& resource = interpreter.ledger()[read.base];
  if (step.has("gl")) {
    plan.gl = read_back(step, step.pointer_of_kind("gl"), type, plan.expected.size);
    note_readback(step, "gl", *plan.gl);
  } else if (resource.kind == Kind::gl_buffer || resource.is_gl_image()) {
    plan.gl = plan.result;
  }
  return plan;
}

}  // namespace

void run_checks(Interpreter& interpreter, const InterpretOptions& options) {
  std::vector<CheckPlan>& plans = interpreter.trace.checks;
  const auto each_check = [&](const auto& action) {
    for (const Table& table : interpreter.scenario().checks) {
      Step step(interpreter, table, check_spec());
      interpreter.stamp.origin = table.place;
      interpreter.stamp.thread = interpreter.ledger().context_thread().value_or(0);
      step.located([&] { action(step); });
    }
  };
  each_check([&](Step& step) { plans.push_back(plan_check(step)); });
  // These come last, so that no check depends on a call that the user didn't make.
  interpreter.stamp.added = true;
  each_check([&](Step& step) {
    CheckPlan& plan = plans[step.table().place.index];
    if (!plan.gl) show_in_gl(step, options.max_drawn_texels, plan);
  });
}

}  // namespace texscope
