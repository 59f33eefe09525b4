// What the window and the command line ask of the engine, and what comes back. All of it is plain data.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/inspect/inspection.hpp"
#include "core/scenario/scenario.hpp"
#include "core/session/live.hpp"
#include "core/session/report.hpp"
#include "core/session/sweep.hpp"

namespace texscope {

/// `automatic` is CUDA where there is a GPU, and otherwise the model. `cuda` never falls back.
enum class DeviceChoice { automatic, cuda, model };

/// Where the process that first tried a run died.
struct Crash {
  std::int64_t event = 0;
  std::string how;  ///< "Segmentation fault", "no answer in 120 s".
};

/// Answered by a Report.
struct RunRequest {
  Source source;
  DeviceChoice device = DeviceChoice::automatic;
  bool with_images = true;
  bool prove_fixes = true;
  bool draw = true;            ///< Show a result in GL where the scenario doesn't.
  std::optional<Crash> crash;  ///< Set by the Worker: report this, and leave the GPU alone.
  /// A failed check settles the verdict. Tell that before seeking its cause, in a report that has the images and no
  /// findings. The answer then has no images.
  bool verdict_first = false;
};

/// Answered soon by a SweepChunk. Ask again for the rest_of() the range, until every value has its point.
struct SweepRequest {
  Source source;
  SweepRange range;
  DeviceChoice device = DeviceChoice::automatic;
  std::optional<Crash> crash;  ///< Set by the Worker: the first value killed the process.
};

/// Applies proven fixes until none is left. Answered by a Fixed.
struct FixRequest {
  Source source;
};

struct Fixed {
  std::string text;
  std::vector<std::string> applied;  ///< The fixes' summaries.
};

/// Plays a scenario's simulation up to a frame, and draws it. Answered soon by a LiveFrame.
struct LiveRequest {
  Source source;
  DeviceChoice device = DeviceChoice::automatic;
  std::int64_t frame = 1;                 ///< One that has passed starts the simulation again.
  std::vector<LiveParameter> parameters;  ///< These replace the scenario's, from the next frame on.
  LiveCamera camera;
};

/// Needs a GPU. Answered by a BenchReport.
struct BenchRequest {
  std::vector<std::string> parts;  ///< Of "routes", "cloth" and "particles".
  Extent size{2048, 2048};         ///< Of the image that takes the routes.
  TexelType texel{Scalar::u8, 4};
};

struct Failure {
  bool bad_input = false;  ///< An InputError; otherwise the machine could not do it.
  std::string message;
};

using Request =
    std::variant<RunRequest, SweepRequest, FixRequest, MemoryRequest, HistoryRequest, LiveRequest, BenchRequest>;
using Response = std::variant<Failure, Report, SweepChunk, Fixed, MemoryReport, History, LiveFrame, BenchReport>;

}  // namespace texscope
