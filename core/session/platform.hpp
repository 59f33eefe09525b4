// What the engine needs from the machine. The worker provides it, and so core links neither CUDA nor GL.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/model/model.hpp"
#include "core/run/device.hpp"

namespace texscope {

class Inspector;
struct LiveFrame;
struct LiveRequest;
struct Report;

struct Platform {
  Limits limits;
  GlFactory make_gl;
  /// Empty when the model stands in for CUDA.
  std::function<std::unique_ptr<Device>()> make_device;
  bool fresh = true;  ///< No earlier run of this process used the GPU.
  std::string device_name = "CPU model";
  /// Empty until GL has been used.
  std::function<std::string()> gl_renderer = [] { return std::string(); };
  /// The compiler's errors for a user's own kernel; empty if there are none.
  std::function<std::string(const Launch&)> compile_errors = [](const Launch&) { return std::string(); };
  /// What CUDA and GL have logged since the last time.
  std::function<std::vector<std::string>()> take_log = [] { return std::vector<std::string>(); };
  /// Is told the number of each event before the device gets it, so that a crash can be placed, and -1 afterwards.
  std::function<void(std::int64_t)> reached = [](std::int64_t) {};
  /// Is told when a run may have harmed the process, which then has to be replaced.
  std::function<void()> retire = [] {};
  /// Gets the early report of a run that was asked for its `verdict_first`.
  std::function<void(const Report&)> tell_verdict;
  /// Keeps a run from one question about its bytes to the next. Without one, each question runs it anew.
  Inspector* inspector = nullptr;
  /// Keeps a simulation playing from one request to the next, and draws it.
  std::function<LiveFrame(const LiveRequest&, const Platform&)> play;
};

}  // namespace texscope
