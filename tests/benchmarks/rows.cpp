// The benchmark's rows. The targets are for the usual size, but those of an edit and of a start are for the small one.
#include "tests/benchmarks/rows.hpp"

#include <magic_enum/magic_enum.hpp>

#include "tests/benchmarks/tasks.hpp"

namespace texscope::bench {
namespace {

/// A built-in scenario.
struct Case {
  std::string name;
  std::string says;
  double buffers = 3;  ///< Its allocations, on the host and the device, in pictures of RGBA32F.
  bool keeps_bytes = false;
};

/// Each kind of storage; mistakes that the calls show, and mistakes that only the data does.
const std::vector<Case> cases = {{"pitched-2d", "pass"},
                                 {"bind-size-in-floats", "size-units"},
                                 {"pitch-in-texels", "row-pitch"},
                                 {"filtered-at-edges", "half-texel"},
                                 {"bgra-as-rgba", "channel-order", 4},
                                 {"bottom-up-rows", "flip", 4},
                                 {"decoded-from-srgb", "srgb", 1.5, true},
                                 {"surface-x-in-texels", "surface-x-bytes"},
                                 {"default-min-filter", "gl-incomplete"}};

Command program(Command arguments) {
  arguments.insert(arguments.begin(), test::program_path());
  return arguments;
}

int side_of(const Inputs& inputs) { return inputs.by_scale(512, 4096, 12960); }

/// One and a half times the allocations, and a buffer for each answer: expected, model, CUDA and GL.
double bound_bytes(const Setting& setting, double buffers, int side, int texel_bytes = 16) {
  return (1.5 * buffers + (setting.on_gpu ? 4 : 3)) * side * side * texel_bytes;
}

void add_runs(const Setting& setting, std::vector<Row>& rows) {
  const Inputs& inputs = setting.inputs;
  const int side = side_of(inputs);
  const double target = inputs.scale != Scale::usual ? 0 : setting.on_gpu ? 1 : 2;
  const auto add = [&](const Case& each, const std::string& label, const std::function<std::string()>& write) {
    const auto prepare = [=] {
      return setting.on_gpu ? task_command(Task::second_run, {write(), "cuda"})
                            : program({"run", write(), "--device", "model"});
    };
    rows.push_back({fmt::format("{} {}, {} x {}", setting.on_gpu ? "second run" : "run", label, side, side), prepare,
                    each.says, target, bound_bytes(setting, each.buffers, side)});
  };
  // At ten times the size a picture takes 2.5 GiB, so two cases will do.
  for (const Case& each : std::span(cases).first(inputs.scale == Scale::tenfold ? 2 : cases.size()))
    add(each, each.name, [=, &inputs] { return inputs.scenario(each.name, side, each.keeps_bytes); });
  if (inputs.scale == Scale::tenfold) return;
  add(cases[3], cases[3].name + " on a file", [=, &inputs] { return inputs.scenario_on_file(cases[3].name, side); });
}

void add_window(const Setting& setting, std::vector<Row>& rows) {
  const Inputs& inputs = setting.inputs;
  const bool small = inputs.scale == Scale::small;
  const auto add = [&](const std::string& label, Task task, const Case& each, int side, double target) {
    const auto prepare = [=, &inputs] {
      return task_command(task, {inputs.scenario(each.name, side, each.keeps_bytes), setting.device()});
    };
    rows.push_back({fmt::format("window {} {}, {} x {}", label, each.name, side, side), prepare, each.says, target});
  };
  if (inputs.scale != Scale::tenfold) {
    const int side = side_of(inputs);
    add("start", Task::start, cases[1], side, small && !setting.on_gpu ? 0.5 : 0);
    rows.back().bound_bytes = bound_bytes(setting, cases[1].buffers, side);
    for (const Case& each : std::span(cases).first(small ? cases.size() : 2)) {
      add("edit", Task::edit, each, side, small ? 0.05 : 0);
      rows.back().bound_bytes = bound_bytes(setting, each.buffers, side);
    }
  }
  if (small && setting.on_gpu) add("compiling edit", Task::edit_kernel, cases[2], side_of(inputs), 0.25);
  const Case panned{"bottom-up-rows", "flip", 4, true};
  add("pan and zoom, RGBA8", Task::pan, panned, inputs.by_scale(512, 8192, 16384),
      setting.on_gpu && inputs.scale == Scale::usual ? 1. / 60 : 0);
}

void add_diffs(const Inputs& inputs, std::vector<Row>& rows) {
  const int side = side_of(inputs);
  const bool usual = inputs.scale == Scale::usual;
  const auto add = [&](Spoil spoil, const std::string& format, const std::string& says, std::vector<Peer> peers = {}) {
    const auto prepare = [=, &inputs] {
      return program({"diff", inputs.picture(side, Spoil::nothing, format), inputs.picture(side, spoil, format)});
    };
    rows.push_back({fmt::format("diff {} {}, {} x {}", format, magic_enum::enum_name(spoil), side, side), prepare, says,
                    usual && spoil != Spoil::rounding ? 1. : 0, 0, std::move(peers)});
    for (Peer& peer : rows.back().peers) peer.least_factor *= usual ? 1 : 0;
  };
  const char* isclose =
      "import sys, numpy as np; "
      "print(np.isclose(np.load(sys.argv[2]), np.load(sys.argv[1]), rtol=1e-6, atol=0).all())";
  add(Spoil::rounding, "npy", "pass",
      {{"NumPy", {"python3", "-c", "import numpy"}, {"python3", "-c", isclose}, 8, "True"}});
  add(Spoil::rounding, "exr", "pass",
      {{"only decoding both", {"true"}, task_command(Task::decode, {}), 1 / 1.2},
       {"idiff", {"idiff", "--help"}, {"idiff"}, 1, "PASS"}});
  add(Spoil::row_pitch, "npy", "[row-pitch]");
  if (inputs.scale == Scale::tenfold) return;
  add(Spoil::flip_and_order, "npy", "[flip]");
  add(Spoil::planar, "npy", "[planar]");
  add(Spoil::srgb, "npy", "[srgb]");
  add(Spoil::half_texel, "npy", "[half-texel]");
  add(Spoil::unrelated, "npy", "[unexplained]");
}

void add_tools(const Inputs& inputs, std::vector<Row>& rows) {
  // `count` is what the command works through, and `arguments` gets it.
  const auto add = [&](const char* name, int count, const char* says, const std::function<Command(int)>& arguments) {
    rows.push_back({fmt::format(fmt::runtime(name), count), [=] { return program(arguments(count)); }, says});
  };
  const auto snapshot = [&inputs](int side) {
    return Command{"run", inputs.scenario("pitch-in-texels", side), "--device=model", "--snapshot",
                   inputs.path("s.zip")};
  };
  const int side = inputs.by_scale(128, 1024, 3264);
  add("snapshot, {0} x {0}", side, "row-pitch", snapshot);
  add("show, {0} x {0}", side, "row-pitch", [=, &inputs](int count) {
    test::texscope(snapshot(count));
    return Command{"show", inputs.path("s.zip")};
  });
  add("repro, {0} x {0}", side, "repro.cu", [&inputs](int count) {
    return Command{"repro", inputs.scenario("pitch-in-texels", count), "--out", inputs.path("repro")};
  });
  add("sample, {} fetches", inputs.by_scale(1000, 1000000, 10000000), "", [&inputs](int count) {
    return Command{"sample", inputs.picture(512, Spoil::nothing), "--normalized", "--filter=linear",
                   "--at",   inputs.coordinates(count),           "--out",        inputs.path("sampled.npy")};
  });
  add("layout, {} fields", inputs.by_scale(4, 40, 400), "field3",
      [&inputs](int count) { return Command{"layout", inputs.header(count), "--struct", "Record"}; });
  add("import, {} kernels", inputs.by_scale(1, 4, 40), "cudaBindTexture2D",
      [&inputs](int count) { return Command{"import", inputs.source(count)}; });
  add("explain, {} lines of log", inputs.by_scale(10, 10000, 100000), "cudaErrorIllegalAddress",
      [&inputs](int count) { return Command{"explain", inputs.log(count)}; });
  add("watch --replay, {} launches", inputs.by_scale(1000, 1000000, 10000000), "never-written",
      [&inputs](int count) { return Command{"watch", "--replay", inputs.recording(count)}; });
}

}  // namespace

std::vector<Row> rows_for(const Setting& setting) {
  std::vector<Row> rows;
  add_runs(setting, rows);
  if (setting.inputs.scale == Scale::usual) {
    rows.push_back({"run --all", [=] { return program({"run", "--all", "--device", setting.device()}); }, "row-pitch",
                    setting.on_gpu ? 0. : 3});
  }
  const int widths = setting.inputs.by_scale(64, 1024, 10240);
  const Command sweep = {"run", "pitch-ignored", "--device", setting.device(), fmt::format("--sweep=w=1..{}", widths)};
  rows.push_back({fmt::format("sweep, {} widths", widths), [=] { return program(sweep); }, "32"});
  add_window(setting, rows);
  if (setting.on_gpu) return rows;
  add_diffs(setting.inputs, rows);
  add_tools(setting.inputs, rows);
  return rows;
}

}  // namespace texscope::bench
