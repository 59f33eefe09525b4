// What the benchmark measures: each row is a command, with what it has to say and its targets.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/benchmarks/inputs.hpp"

namespace texscope::bench {

using Command = std::vector<std::string>;

/// Another program that does a row's work.
struct Peer {
  std::string name;
  Command probe;            ///< Succeeds where it is installed.
  Command command;          ///< The row's last two arguments follow.
  double least_factor = 1;  ///< The target for its time over ours.
  std::string says;
};

struct Row {
  std::string name;
  std::function<Command()> prepare;  ///< Writes the inputs.
  std::string says;                  ///< Part of the output, without which the command did some other work.
  double target_seconds = 0;         ///< 0 for none.
  double bound_bytes = 0;            ///< The target for its peak memory; 0 for none.
  std::vector<Peer> peers;
};

struct Setting {
  Inputs& inputs;
  bool on_gpu = false;

  std::string device() const { return on_gpu ? "cuda" : "model"; }
};

/// On the GPU, only those rows that use it.
std::vector<Row> rows_for(const Setting& setting);

}  // namespace texscope::bench
