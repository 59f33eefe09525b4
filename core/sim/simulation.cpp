// The simulations on plain arrays.
#include "core/sim/simulation.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/parallel.hpp"

// Where the processor has no fused multiply-add, the C library's gives the same bits, slowly.
#define TEXSCOPE_FUSED [[gnu::target_clones("fma", "default")]]

namespace texscope::sim {
namespace {

constexpr std::int64_t grain = 2048;

struct Sheet {
  const State& state;
  Extent size;
  Position at;

  std::int64_t index(int dx, int dy) const {
    const Position other{at.x + dx, at.y + dy};
    const bool exists = other.x >= 0 && other.x < size.width && other.y >= 0 && other.y < size.height;
    return index_of(exists ? other : at, size);
  }
  Vec3 position(int dx, int dy) const { return xyz(state.positions[index(dx, dy)]); }
  Vec3 velocity(int dx, int dy) const { return xyz(state.velocities[index(dx, dy)]); }
};

TEXSCOPE_FUSED void step_nodes(const ClothPhysics& physics, Extent size, const State& before, State& after,
                               std::int64_t begin, std::int64_t end) {
  for (std::int64_t i = begin; i < end; ++i)
    step_node(physics, Sheet{before, size, position_of(i, size)}, after.positions[i], after.velocities[i]);
}

/// The spheres in the order of their cells, with x fastest.
struct Grid {
  Grid(const ParticlePhysics& physics, const State& state)
      : starts(physics.cells * physics.cells * physics.cells + 1),
        indices(state.positions.size()),
        spheres(indices.size()),
        motions(indices.size()) {
    std::vector<int> cells(indices.size());
    std::ranges::transform(state.positions, cells.begin(), [&](Vec4 at) {
      return (cell_along(physics, at.z) * physics.cells + cell_along(physics, at.y)) * physics.cells +
             cell_along(physics, at.x);
    });
    for (const int cell : cells) ++starts[cell];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (int i = 0; i < std::ssize(cells); ++i) {
      const int slot = --starts[cells[i]];
      indices[slot] = i;
      spheres[slot] = state.positions[i];
      motions[slot] = with_w(xyz(state.velocities[i]), state.materials[i].y);
    }
  }

  std::vector<int> starts;
  std::vector<int> indices;
  std::vector<Vec4> spheres;
  std::vector<Vec4> motions;
};

TEXSCOPE_FUSED void step_spheres(const ParticlePhysics& physics, const Grid& grid, State& state, std::int64_t begin,
                                 std::int64_t end) {
  for (std::int64_t slot = begin; slot < end; ++slot) {
    const Vec4 sphere = grid.spheres[slot];
    const auto around = [&](float coordinate) {
      const int cell = cell_along(physics, coordinate);
      return std::array{std::max(cell - 1, 0), std::min(cell + 2, physics.cells)};
    };
    const std::array near = {around(sphere.x), around(sphere.y), around(sphere.z)};
    Impulse sum{};
    for (int z = near[2][0]; z < near[2][1]; ++z) {
      for (int y = near[1][0]; y < near[1][1]; ++y) {
        const int* const row = &grid.starts[(z * physics.cells + y) * physics.cells];
        for (int other = row[near[0][0]]; other < row[near[0][1]]; ++other) {
          if (touches(sphere, grid.spheres[other]))
            add_contact(physics, sphere, grid.motions[slot], grid.spheres[other], grid.motions[other], sum);
        }
      }
    }
    const int i = grid.indices[slot];
    move_sphere(physics, sum, state.materials[i].x, state.positions[i], state.velocities[i]);
  }
}

}  // namespace

void advance(const Simulation& simulation, Extent size, State& state) {
  if (const ClothPhysics* cloth = simulation.cloth()) {
    const State before = state;
    return parallel_for(size.count(), grain,
                        [&](auto begin, auto end) { step_nodes(*cloth, size, before, state, begin, end); });
  }
  const auto& physics = std::get<ParticlePhysics>(simulation.physics);
  const Grid grid(physics, state);
  parallel_for(size.count(), grain, [&](auto begin, auto end) { step_spheres(physics, grid, state, begin, end); });
}

}  // namespace texscope::sim
