// Reads a simulation's physics from its data set, and works out the expected values.
#include "core/sim/simulated_data.hpp"

#include <algorithm>
#include <cstring>

#include "core/explain/words.hpp"

namespace texscope::sim {
namespace {

constexpr std::int64_t max_element_steps = std::int64_t{1} << 32;
constexpr double largest = 1e9;

bool is_cloth(const Step& table) { return table.table().text("simulate") == "cloth"; }

float number(Step& table, const char* key, double fallback, double least = -largest, int item = 0) {
  const double value = table.real(key, fallback, item);
  if (!(value >= least && value <= largest))
    table.fail(key, fmt::format("`{}` comes to {}, and has to be from {} to {}", key, value, least, largest), item);
  return static_cast<float>(value);
}

void refuse(const Step& table, std::initializer_list<const char*> keys, const char* owner) {
  for (const char* key : keys) {
    if (table.has(key)) table.fail(key, fmt::format("`{}` is only for {}", key, owner));
  }
}

ClothPhysics read_cloth(Step& table, Extent size) {
  refuse(table, {"material", "wall_damping"}, "particles");
  const auto gaps = static_cast<double>(std::max<std::int64_t>(size.width - 1, 1));
  ClothPhysics physics{.time_step = number(table, "time_step", 0.002, 1 / largest),
                       .gravity = number(table, "gravity", 9.81),
                       .spacing = number(table, "spacing", 2 / gaps, 0),
                       .spring = number(table, "spring", 0.3, 0),
                       .shear = number(table, "shear", 0.1, 0),
                       .bend = number(table, "bend", 0.02, 0),
                       .damping = number(table, "damping", 0.05, 0),
                       .wind = number(table, "wind", 0),
                       .drag = number(table, "drag", 2, 0),
                       .sphere = {number(table, "sphere", 0), number(table, "sphere", 0, -largest, 1),
                                  number(table, "sphere", 0, -largest, 2)},
                       .radius = number(table, "radius", 0, 0),
                       .pass_through = static_cast<int>(table.flag("pass_through"))};
  physics.inverse_time_step = 1 / physics.time_step;
  return physics;
}

float largest_radius(Step& table) { return number(table, "radius", 1.0 / 64, 1 / largest); }

ParticlePhysics read_particles(Step& table) {
  refuse(table, {"spacing", "bend", "wind", "drag", "sphere", "pass_through"}, "cloth");
  ParticlePhysics physics{
      .time_step = number(table, "time_step", 0.5, 1 / largest),
      .gravity = number(table, "gravity", 0.0003),
      .spring = number(table, "spring", 0.5, 0),
      .damping = number(table, "damping", 0.02, 0),
      .shear = number(table, "shear", 0.1, 0),
      .wall_damping = number(table, "wall_damping", -0.5),
      .cells = static_cast<int>(std::clamp<double>(1.0 / largest_radius(table), 1, max_grid_cells))};
  // One unit moves a sphere by less than a float can tell, and the sum holds 128 cells in a step.
  physics.impulse_unit = 0x1p-24F * 2 / static_cast<float>(physics.cells) / physics.time_step;
  physics.inverse_impulse_unit = 1 / physics.impulse_unit;
  return physics;
}

const Image& start_of(Step& table) {
  if (!table.has("start")) table.fail("", "a simulation needs the data set that it starts from, as `start`");
  const Image& start = table.data("start").values;
  const Extent size = start.size;
  if (start.type != TexelType{Scalar::f32, 4} || (is_cloth(table) ? size.depth : size.height * size.depth) > 2 ||
      (!is_cloth(table) && size.depth > 1)) {
    table.fail(
        "start",
        fmt::format("`start` is {} {}, and has to be float4 of size {}", to_string(size), name_of(start.type),
                    is_cloth(table) ? "[w, h], or [w, h, 2] with the velocities" : "n, or [n, 2] with the velocities"));
  }
  return start;
}

void round_to_half(Vec4& value) {
  for (float* each : {&value.x, &value.y, &value.z, &value.w}) *each = static_cast<Half>(*each);
}

void read_materials(Step& table, State& state) {
  const float radius = largest_radius(table);
  const auto too_large = std::ranges::find_if(state.positions, [&](Vec4 each) { return each.w > radius * 1.000001F; });
  if (too_large != state.positions.end()) {
    table.fail("radius", fmt::format("sphere {} has the radius {}, and `radius`, which sizes the grid, is only {}",
                                     too_large - state.positions.begin(), too_large->w, radius));
  }
  state.materials.assign(state.positions.size(), {1, 1, 0, 0});
  if (!table.has("material")) return;
  const Image& materials = table.data("material").values;
  if (materials.type != TexelType{Scalar::f32, 2} || materials.size != Extent{std::ssize(state.positions)})
    table.fail("material", fmt::format("`material` has to be {} float2, one for each sphere", state.positions.size()));
  for (std::int64_t i = 0; i < materials.size.width; ++i)
    std::memcpy(&state.materials[i], materials.texel({i}), materials.type.bytes());
}

}  // namespace

Simulation read_simulation(Step& table, bool cloth, Extent size) {
  return cloth ? Simulation{read_cloth(table, size)} : Simulation{read_particles(table)};
}

Extent simulated_size(Step& table) {
  const Extent size = start_of(table).size;
  return {size.width, is_cloth(table) ? size.height : 1};
}

bool is_kept_as_half(Step& table, int part) {
  enum class Kept { as_float, as_half };
  const bool written_so = std::ranges::any_of(table.interpreter().scenario().steps, [&](const Table& step) {
    const Argument* const write = step.name == table.table().text("simulate") ? step.find("write") : nullptr;
    return write != nullptr && part < std::ssize(write->entry.items) &&
           words::contains(write->entry.items[part], "__float2half");
  });
  const int item = table.items("kept_as").size() > 1 ? part : 0;
  return table.choice("kept_as", written_so ? Kept::as_half : Kept::as_float, item) == Kept::as_half;
}

Image simulated_values(Step& table) {
  const Image& start = start_of(table);
  const Extent size = simulated_size(table);
  const Simulation simulation = read_simulation(table, is_cloth(table), size);
  const std::int64_t steps = table.integer("steps", 1, {0, std::min(max_events, max_element_steps / size.count())});
  const int parts = static_cast<int>(start.size.count() / size.count());
  const std::size_t part_bytes = size.count() * sizeof(Vec4);
  State state{std::vector<Vec4>(size.count()), std::vector<Vec4>(size.count())};
  for (int part = 0; part < parts; ++part)
    std::memcpy(state[part].data(), start.bytes.data() + part * part_bytes, part_bytes);
  if (simulation.cloth() == nullptr) read_materials(table, state);
  const std::array halves = {is_kept_as_half(table, 0), is_kept_as_half(table, 1)};
  for (std::int64_t step = 0; step <= steps; ++step) {
    if (step > 0) advance(simulation, size, state);
    for (const int part : {0, 1}) {
      if (halves[part]) std::ranges::for_each(state[part], round_to_half);
    }
  }
  const Image values = Image::zeroed(start.type, start.size);
  for (int part = 0; part < parts; ++part)
    std::memcpy(values.bytes.data() + part * part_bytes, state[part].data(), part_bytes);
  return values;
}

const Table* physics_table(const Step& step) {
  const std::string& call = step.table().name;
  const std::string name = step.table().text("physics");
  for (const Table& table : step.interpreter().scenario().data) {
    if (table.text("simulate") == call && (name.empty() || name == table.name)) return &table;
  }
  if (!name.empty()) step.fail("physics", fmt::format("there is no [data.{}] with simulate = \"{}\"", name, call));
  return nullptr;
}

}  // namespace texscope::sim
