// A call of the program's as CUPTI shows it, and the table of those that are recorded.
#pragma once

// cupti.h describes the interop calls only to those who know GL.
#include <GL/gl.h>
#include <cupti.h>

#include <functional>
#include <initializer_list>
#include <map>
#include <string>

#include "kernels/watch/looks.hpp"
#include "kernels/watch/recorder.hpp"

namespace texscope::watch {

struct ApiCall {
  const char* function;  ///< Without the suffixes for the version and the per-thread stream.
  const void* parameters;
  Head head;
  bool per_thread = false;
  bool async = false;

  bool entering() const { return head.phase == Phase::entered; }
  bool succeeded() const { return !entering() && head.status == 0; }

  template <class Parameters>
  const Parameters& as() const {
    return *static_cast<const Parameters*>(parameters);
  }

  /// What the call has stored for its caller, or 0.
  template <class T>
  Word result(const T* place) const {
    return succeeded() && place != nullptr ? word(*place) : 0;
  }

  /// With the default stream spelled out.
  CUstream stream(CUstream given) const {
    return given != nullptr ? given : per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
  }

  /// An Async call has the plain one's parameters, and then a stream.
  template <class Parameters>
  CUstream stream_after() const {
    return stream(async ? *reinterpret_cast<const CUstream*>(&as<Parameters>() + 1) : nullptr);
  }

  /// Records the call, with its site. One that may crash waits here, so that texscope can say so first.
  template <class Body>
  void record(const Body& body, ByteSpan tail = {}) const {
    Head placed = head;
    placed.site = current_site(function);
    watch::record(placed, body, tail);
    if constexpr (requires { arrays_of(body); }) {
      if (entering() && are_doubtful(arrays_of(body))) await_judgement();
    }
  }
};

/// A stream as records have it.
inline Word stream_word(CUstream stream) {
  if (stream == CU_STREAM_PER_THREAD) return per_thread_streams + thread_number();
  return stream == CU_STREAM_LEGACY ? 0 : word(stream);
}

struct Hook {
  enum class When {
    returned,
    both,    ///< Also on entry.
    always,  ///< Also on entry, and within another recorded call.
  };
  std::function<void(const ApiCall&)> handle;
  When when = When::returned;
  bool async = false;
};

class Hooks {
 public:
  /// The functions' parameters all start as `Parameters` do, which `handle` gets after the call.
  template <class Parameters, class Handle>
  void add(std::initializer_list<const char*> functions, Handle handle, Hook::When when = Hook::When::returned) {
    for (const char* function : functions)
      by_name[function] = {[handle](const ApiCall& call) { handle(call, call.as<Parameters>()); }, when};
  }

  void add(std::initializer_list<const char*> functions, void (*handle)(const ApiCall&),
           Hook::When when = Hook::When::returned) {
    for (const char* function : functions) by_name[function] = {handle, when};
  }

  /// Gives the function's Async form its hook too.
  void add_async(const std::string& function) { (by_name[function + "Async"] = by_name[function]).async = true; }

  std::map<std::string, Hook> by_name;
};

void add_storage_hooks(Hooks& hooks);
void add_copy_hooks(Hooks& hooks);
void add_order_hooks(Hooks& hooks);
void add_launch_hooks(Hooks& hooks);
void add_module_hooks(Hooks& hooks);
void add_interop_hooks(Hooks& hooks);

ChannelFormat format_of(CUarray_format format, unsigned channels);
Transfer transfer_of(const CUDA_MEMCPY3D& copy);

}  // namespace texscope::watch
