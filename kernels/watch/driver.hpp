// The driver's functions that the recorder calls itself. They are looked up, since it is loaded before the driver is.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include "kernels/watch/recorder.hpp"

// cuda.h gives many functions a version by a macro, which the second step expands.
#define TEXSCOPE_QUOTED(name) #name
#define TEXSCOPE_LOOK_UP(library, name) reinterpret_cast<decltype(&::name)>(dlsym(library, TEXSCOPE_QUOTED(name)))
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define TEXSCOPE_MEMBER(name) decltype(&::name) name = TEXSCOPE_LOOK_UP(library, name)

namespace texscope::watch {

struct Driver {
  void* library = dlopen("libcuda.so.1", RTLD_LAZY);
  TEXSCOPE_MEMBER(cuArray3DGetDescriptor);
  TEXSCOPE_MEMBER(cuCtxGetDevice);
  TEXSCOPE_MEMBER(cuDeviceGetAttribute);
  TEXSCOPE_MEMBER(cuDeviceGetName);
  TEXSCOPE_MEMBER(cuFuncGetName);
  TEXSCOPE_MEMBER(cuFuncGetParamInfo);
  TEXSCOPE_MEMBER(cuGraphChildGraphNodeGetGraph);
  TEXSCOPE_MEMBER(cuGraphGetEdges_v2);
  TEXSCOPE_MEMBER(cuGraphGetNodes);
  TEXSCOPE_MEMBER(cuGraphKernelNodeGetParams);
  TEXSCOPE_MEMBER(cuGraphMemcpyNodeGetParams);
  TEXSCOPE_MEMBER(cuGraphMemsetNodeGetParams);
  TEXSCOPE_MEMBER(cuGraphNodeGetType);
  TEXSCOPE_MEMBER(cuKernelGetName);
  TEXSCOPE_MEMBER(cuKernelGetParamInfo);
  TEXSCOPE_MEMBER(cuMemGetAddressRange);
  TEXSCOPE_MEMBER(cuMemcpy3DAsync);
  TEXSCOPE_MEMBER(cuMemcpyDtoHAsync);
  TEXSCOPE_MEMBER(cuMipmappedArrayGetLevel);
  TEXSCOPE_MEMBER(cuPointerGetAttribute);
  TEXSCOPE_MEMBER(cuStreamIsCapturing);
  TEXSCOPE_MEMBER(cuStreamQuery);
};

inline const Driver& driver() { return lasting<Driver>(); }

}  // namespace texscope::watch
