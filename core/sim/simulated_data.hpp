// A data set with `simulate`: it states the physics, and its values are what that physics makes of a starting state.
#pragma once

#include "core/run/step.hpp"
#include "core/sim/simulation.hpp"

namespace texscope::sim {

/// Each takes the data set's table. `size` is that of the sheet, or the count of the spheres.
Simulation read_simulation(Step& table, bool cloth, Extent size);
/// The size of the sheet or the count of the spheres in `start`.
Extent simulated_size(Step& table);
/// Whether the positions (part 0) or the velocities (1) are rounded to halves, at the start and after each step.
bool is_kept_as_half(Step& table, int part);
/// In the shape of `start`.
Image simulated_values(Step& table);

/// The table of the data set that a cloth or particles step takes its physics from; null if it names none.
const Table* physics_table(const Step& step);

}  // namespace texscope::sim
