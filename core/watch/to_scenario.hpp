// Writes a watched program's first calls as a scenario.
#pragma once

#include "core/watch/analysis.hpp"

namespace texscope::watch {

struct WrittenScenario {
  std::string text;
  std::vector<std::string> places;  ///< Of each step: "blur.cu:41".
};

/// A name of the program's, changed if it is a word of a scenario's.
std::string scenario_name(const std::string& name);

/// Test patterns stand in for the host's data, and `fetch` steps for the kernels.
WrittenScenario to_scenario(const Result& result);

}  // namespace texscope::watch
