// All that a run found out. It is made in the worker, and is plain data, so that it can travel and be saved.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/compare/compare.hpp"
#include "core/diagnose/finding.hpp"
#include "core/events/copies.hpp"

namespace texscope {

/// What one side made of a check. Its image has the expected image's size and channels, and a scalar type of its own.
struct Answer {
  std::string label;    ///< "Model", "CUDA", "GL".
  std::string detail;   ///< Which device made it, and by which route.
  std::string missing;  ///< Why there is no image, as when the process crashed first.
  Image image;          ///< Also empty when the request asked for no images.
  Comparison comparison;
};

struct CheckResult {
  Place place;
  std::string resource;  ///< The name of what was read.
  std::string intent;    ///< What it should equal, in words.
  Extent size;
  Image expected;
  Tolerance tolerance;
  Answer model;
  std::optional<Answer> cuda;  ///< When the run was on the GPU.
  Answer gl;
  bool gl_added = false;              ///< The scenario doesn't show this result in GL, so texscope did.
  std::int64_t undefined_texels = 0;  ///< Made from bytes that hold nothing defined; any fails the check.
  Image undefined;                    ///< A uchar for each texel, 1 where that is so. Empty when there are none.
  bool passed = false;
  std::vector<std::string> channel_names;  ///< Where the channels are a struct's fields.

  /// The answer of the device that the run was for.
  const Answer& actual() const { return cuda ? *cuda : model; }
};

inline void drop_images(CheckResult& check) {
  check.expected = check.undefined = check.tolerance.per_value = check.model.image = check.gl.image = {};
  if (check.cuda) check.cuda->image = {};
}

/// An argument or a variable, as it was first evaluated.
struct ArgumentValue {
  Place place;
  std::string value;     ///< "1280", "640, 480", "float4", "linear".
  bool assumed = false;  ///< It was left out, and took the value that fits.
};

/// One storage's part in a call, and its state after it.
struct StorageState {
  Id storage = Id::none;
  bool read = false;
  bool written = false;
  Currency currency = Currency::never_written;
  bool mapped = false;  ///< A GL object that CUDA holds.
};

struct CallRecord {
  std::int64_t event = 0;  ///< Counts the run's events from 0.
  Place origin;
  std::string function;
  std::int64_t frame = 0;
  int thread = 0;
  std::string result;                  ///< The error's name, "crashed" or "withheld"; empty for success.
  std::string note;                    ///< What it gave back, such as the pitch; or why its effect is undefined.
  std::vector<StorageState> storages;  ///< Every one that is alive.
};

/// Something that holds bytes: host or device memory, an array, or a GL object.
struct StorageRecord {
  Id id = Id::none;
  Kind kind = Kind::none;
  std::string name;
  std::string description;  ///< "640 x 480 float4", with GL's real format beside the one asked for.
  Place origin;
};

struct KernelRecord {
  Place origin;
  std::string source;                  ///< Exactly what NVRTC compiles.
  std::vector<std::string> arguments;  ///< For a generated kernel, the expression behind each parameter.
  Extent grid;
  Extent block;
};

/// One guess at memory of unknown kind or pitch.
struct Possibility {
  std::string label;
  std::string symptom;      ///< What the user would see: "correct", "zeros", "stripes", "garbage", "error" or "crash".
  std::string cause;        ///< The first finding's id.
  bool matches = false;     ///< It gives the symptom that the scenario names.
  std::vector<Edit> edits;  ///< Make it the scenario's setup.
};

struct Report {
  Verdict verdict = Verdict::unchecked;
  std::string device;       ///< "model" or "cuda".
  std::string device_name;  ///< "NVIDIA H100 80GB HBM3", or "CPU model".
  std::string gl_renderer;
  std::string remark;             ///< Why it is unchecked, or how the run was cut short.
  bool needs_gpu = false;         ///< It has a kernel of the user's own, which the model can't run.
  std::vector<Finding> findings;  ///< Root causes first.
  std::vector<CheckResult> checks;
  std::vector<ArgumentValue> arguments;
  std::vector<StorageRecord> storages;
  std::vector<CallRecord> calls;  ///< The first max_call_records.
  std::int64_t call_count = 0;
  std::vector<KernelRecord> kernels;
  std::vector<Possibility> possibilities;
  std::string possibility_text;  ///< The scenario with the one that this run took; empty if there are none.
  std::vector<std::string> log;  ///< CUDA's error log and GL's debug output.
  double seconds = 0;
};

constexpr std::int64_t max_call_records = 2000;

}  // namespace texscope
