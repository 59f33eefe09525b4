// Plays a simulation beside its reference. The reference is more steps, so it runs on whichever device the scenario
// does.
#include "core/sim/player.hpp"

#include <algorithm>

#include "core/events/gl_formats.hpp"
#include "core/explain/words.hpp"
#include "core/sim/simulated_data.hpp"

namespace texscope::sim {
namespace {

std::unique_ptr<Executor> executor_for(const Platform& platform) {
  if (platform.make_device) return std::make_unique<DeviceExecutor>(platform);
  return std::make_unique<Model>(platform.limits, platform.make_gl);
}

std::size_t required_step(const Scenario& scenario) {
  if (const std::optional<std::size_t> step = simulation_step(scenario)) return *step;
  throw InputError("{} has no cloth or particles step", scenario.source.name);
}

std::string shared_buffer(const char* name, Extent size) {
  return fmt::format(R"({{call = "glBufferData", name = "{0}", bytes = {1}}},
    {{call = "cudaGraphicsGLRegisterBuffer", name = "{0}_shared", object = "{0}"}},)",
                     name, size.count() * sizeof(Vec4));
}

/// Copies the first rows of `from` into a shared buffer.
std::string copy_into(const char* name, std::string_view from, bool from_array, Extent size) {
  const std::int64_t row_bytes = size.width * std::int64_t{sizeof(Vec4)};
  return fmt::format(R"({{call = "cudaGraphicsMapResources", resource = "{0}_shared"}},
    {{call = "cudaGraphicsResourceGetMappedPointer", name = "{0}_mapped", resource = "{0}_shared"}},
    {{call = "cudaMemcpy3D", from = '''{1}''', to = "{0}_mapped", to_pitch = {2}, extent = [{3}, {4}, 1]}},
    {{call = "cudaGraphicsUnmapResources", resource = "{0}_shared"}},)",
                     name, from, row_bytes, from_array ? size.width : row_bytes, size.height);
}

std::string round_to_halves(const char* name, std::int64_t first, std::int64_t count) {
  const std::string each = fmt::format("((float*){})[x + {}]", name, 4 * first);
  return fmt::format(
      R"toml({{call = "fetch", threads = {0}, read = "__half2float(__float2half({1}))", write = "{1}"}},)toml",
      4 * count, each);
}

bool is_in_gl(const Resource& resource) { return resource.kind == Kind::gl_buffer || resource.is_gl_image(); }

}  // namespace

std::optional<std::size_t> simulation_step(const Scenario& scenario) {
  const auto found = std::ranges::find_if(
      scenario.steps, [](const Table& step) { return step.name == "cloth" || step.name == "particles"; });
  return found == scenario.steps.end() ? std::nullopt : std::optional<std::size_t>(found - scenario.steps.begin());
}

Player::Player(const Source& source, const Platform& platform) : Player(parse_scenario(source), platform) {}

Player::Player(Scenario scenario, const Platform& platform)
    : executor_(executor_for(platform)),
      step_(required_step(scenario)),
      playback_(std::move(scenario), step_, *executor_) {
  Interpreter& interpreter = playback_.interpreter();
  const Table& table = interpreter.scenario().steps[step_];
  const Step step(interpreter, table, *find_step_spec(table.name));
  const Table* const physics = physics_table(step);
  const std::vector<Table>& checks = interpreter.scenario().checks;
  const auto check = std::ranges::find_if(checks, [&](const Table& each) {
    const std::string intent = each.text("equals");
    return physics != nullptr && std::ranges::count(words::identifiers(intent), physics->name) > 0;
  });
  if (check == checks.end())
    step.fail("", "to be played, this step needs a data set with `simulate`, and a [[check]] that equals it");
  data_ = physics->place.index;
  check_ = check->place.index;
  note(playback_.set_up());
  add_reference();
}

void Player::add_reference() {
  const Table& table = playback_.interpreter().scenario().data[data_];
  Step physics(playback_.interpreter(), table, data_spec());
  size_ = simulated_size(physics);
  const std::string start = physics.data("start").name;
  const std::string call = table.text("simulate");
  std::string storage = shared_buffer("texscope_expected", size_);
  for (const char* name : {"texscope_before", "texscope_after"}) {
    storage += fmt::format(R"({{call = "cudaMalloc", name = "{0}", type = "float4", like = "{1}", bytes = {2}}},
      {{call = "cudaMemset", to = "{0}"}}, {{call = "cudaMemcpy", from = "{1}", to = "{0}"}},)",
                           name, start, 2 * size_.count() * sizeof(Vec4));
  }
  std::string material = call == "cloth" ? "" : R"toml(, "make_float2(1, 1)")toml";
  if (physics.has("material")) {
    storage += fmt::format(R"({{call = "cudaMalloc", name = "texscope_material", type = "float2", like = "{0}"}},
      {{call = "cudaMemcpy", from = "{0}", to = "texscope_material"}},)",
                           physics.data("material").name);
    material = R"(, "texscope_material[x]")";
  }
  std::string rounding;
  for (const int part : {0, 1}) {
    if (is_kept_as_half(physics, part))
      rounding += round_to_halves("texscope_before", part * size_.count(), size_.count());
  }
  note(playback_.run(playback_.add_steps(storage + rounding)));
  reference_step_ = playback_.add_steps(fmt::format(
      R"({{call = "{0}", physics = "{1}", read = ["texscope_before[{2}]", "texscope_before[{2} + {3}]"{4}], )"
      R"(write = ["texscope_after[{2}]", "texscope_after[{2} + {3}]"]}},
      {{call = "swap", a = "texscope_before", b = "texscope_after"}}, {5})",
      call, table.name, fmt::format("y * {} + x", size_.width), size_.count(), material, rounding));
  show_reference_ = playback_.add_steps(copy_into("texscope_expected", "texscope_before", false, size_));
}

void Player::note(std::span<const Event> events) {
  if (problem_.empty()) problem_ = first_failure(events);
}

void Player::set_parameters(std::span<const LiveParameter> parameters) {
  for (const LiveParameter& parameter : parameters) playback_.set_argument(data_, parameter.key, parameter.value);
}

void Player::run_frame() {
  const std::vector<Event> events = playback_.run_frame();
  note(events);
  if (executor_->ledger().context_thread() != 0)
    throw InputError("to be played, a scenario has to leave the GL context on thread 0 after each frame");
  for (const Event& event : events) {
    const auto* launch = event.as<Launch>();
    if (launch != nullptr && launch->kernel && launch->kernel->simulation) note(playback_.run(reference_step_));
  }
  note(playback_.run(show_reference_));
  if (!is_in_gl(executor_->ledger()[shown().base])) copy_to_gl();
}

Pointer Player::shown() {
  Step check(playback_.interpreter(), playback_.interpreter().scenario().checks[check_], check_spec());
  return check.pointer_of_kind(check.has("gl") ? "gl" : "read");
}

void Player::copy_to_gl() {
  if (!show_actual_) {
    note(playback_.run(playback_.add_steps(shared_buffer("texscope_actual", size_))));
    const std::string from = playback_.interpreter().scenario().checks[check_].text("read");
    show_actual_ =
        playback_.add_steps(R"({call = "cudaDeviceSynchronize"},)" +
                            copy_into("texscope_actual", from, executor_->ledger()[shown().base].is_array(), size_));
  }
  note(playback_.run(*show_actual_));
}

Stage Player::stage() {
  Interpreter& interpreter = playback_.interpreter();
  Step physics(interpreter, interpreter.scenario().data[data_], data_spec());
  Step check(interpreter, interpreter.scenario().checks[check_], check_spec());
  const Pointer actual = show_actual_ ? Pointer{interpreter.bound("texscope_actual")} : shown();
  Stage stage{read_simulation(physics, physics.table().text("simulate") == "cloth", size_),
              size_,
              {check.real("atol", 0), check.real("rtol", 0)},
              executor_->gl_name(interpreter.bound("texscope_expected")),
              executor_->gl_name(actual.base)};
  const Resource& resource = executor_->ledger()[actual.base];
  if (resource.is_gl_image()) {
    stage.sampler = gl_target(resource.gl_target).sampler;
    constexpr std::array drawable = {"2D", "3D", "2DArray", "Buffer"};
    if (std::ranges::count(drawable, stage.sampler) == 0)
      check.fail("", fmt::format("the live view can't draw from a {}", resource.gl_target));
  } else if (!show_actual_) {
    stage.channels = std::min(interpreter.intent(actual.base).type.channels, 4);
    stage.offset_bytes = actual.offset_bytes;
  }
  return stage;
}

LiveFrame Player::describe() {
  const Resource& resource = executor_->ledger()[shown().base];
  LiveFrame frame{.frame = frames_run(),
                  .size = size_,
                  .check = check_,
                  .actual_label = fmt::format("{}, {}", resource.name, texscope::describe(resource.kind)),
                  .problem = problem_};
  for (const ArgumentValue& argument : playback_.interpreter().trace.arguments) {
    if (argument.place.section != Section::data || argument.place.index != data_) continue;
    const Parameter& parameter = *data_spec().find(argument.place.key);
    // The particles' radius only sizes the grid.
    const bool sizes_grid =
        parameter.key == "radius" && playback_.interpreter().scenario().steps[step_].name != "cloth";
    if (parameter.kind == ValueKind::real && parameter.max_items == 1 && !sizes_grid)
      frame.parameters.push_back({parameter.key, std::stod(argument.value)});
  }
  return frame;
}

}  // namespace texscope::sim
