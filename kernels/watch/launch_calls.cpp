// Records launches and graphs. The runtime's come down to the driver's, so only those are watched.
#include <algorithm>
#include <cstring>
#include <memory>
#include <unordered_map>
#include <vector>

#include "kernels/watch/calls.hpp"
#include "kernels/watch/driver.hpp"
#include "kernels/watch/looks.hpp"

namespace texscope::watch {
namespace {

constexpr std::size_t max_argument_bytes = 32768;

struct KnownKernel {
  struct Launches {
    Word all = 0;
    Word looked = 0;
  };
  Word id = 0;
  std::vector<KernelParameter> parameters;
  std::size_t argument_bytes = 0;
  std::unordered_map<std::uint32_t, Launches> by_site;
};

struct Kernels {
  std::mutex mutex;
  std::unordered_map<CUfunction, std::shared_ptr<KnownKernel>> by_handle;
  Word count = 0;
};

/// The handle may be a function's or a kernel's.
std::shared_ptr<KnownKernel> learn(CUfunction handle, Word id) {
  auto kernel = std::make_shared<KnownKernel>(id);
  const char* name = "";
  auto* other = reinterpret_cast<CUkernel>(handle);
  const bool is_function = driver().cuFuncGetName(&name, handle) == CUDA_SUCCESS;
  if (!is_function && driver().cuKernelGetName(&name, other) != CUDA_SUCCESS) name = "";
  for (std::size_t offset = 0, size = 0, index = 0;; ++index) {
    const CUresult result = is_function ? driver().cuFuncGetParamInfo(handle, index, &offset, &size)
                                        : driver().cuKernelGetParamInfo(other, index, &offset, &size);
    if (result != CUDA_SUCCESS || offset + size > max_argument_bytes) break;
    kernel->parameters.push_back({static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(size)});
    kernel->argument_bytes = std::max(kernel->argument_bytes, offset + size);
  }
  const ByteSpan parameters = std::as_bytes(std::span(kernel->parameters));
  const std::string tail = std::string(reinterpret_cast<const char*>(parameters.data()), parameters.size()) + name;
  record({}, KernelFacts{id, kernel->parameters.size()}, bytes_of(tail));
  return kernel;
}

/// The caller holds the mutex.
const std::shared_ptr<KnownKernel>& kernel_of(CUfunction handle) {
  auto& kernels = lasting<Kernels>();
  std::shared_ptr<KnownKernel>& kernel = kernels.by_handle[handle];
  if (!kernel) kernel = learn(handle, ++kernels.count);
  return kernel;
}

struct LaunchCall {
  CUfunction function;
  Triple grid;
  Triple block;
  void** arguments;
  void** extra;
};

template <class Shape>
LaunchCall launch_of(CUfunction function, const Shape& shape, void** arguments, void** extra) {
  return {function, Triple{shape.gridDimX, shape.gridDimY, shape.gridDimZ},
          Triple{shape.blockDimX, shape.blockDimY, shape.blockDimZ}, arguments, extra};
}

void pack_arguments(const KnownKernel& kernel, const LaunchCall& launch, std::vector<std::byte>& packed) {
  packed.assign(kernel.argument_bytes, {});
  for (std::size_t i = 0; launch.arguments != nullptr && i < kernel.parameters.size(); ++i) {
    const auto [offset_bytes, size_bytes] = kernel.parameters[i];
    if (launch.arguments[i] != nullptr) std::memcpy(&packed[offset_bytes], launch.arguments[i], size_bytes);
  }
  const void* buffer = nullptr;
  std::size_t size_bytes = 0;
  for (void** extra = launch.extra; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = extra[1];
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) size_bytes = *static_cast<std::size_t*>(extra[1]);
  }
  if (buffer != nullptr) std::memcpy(packed.data(), buffer, std::min(size_bytes, packed.size()));
}

/// A thread's launch, from its entry to its return.
struct Underway {
  std::uint32_t site = 0;
  Run run;
  std::vector<std::byte> arguments;
  std::unique_ptr<LaunchLook> look;
};

Underway& underway() {
  // Unlike a thread_local, the main thread's outlasts the program's own destructors.
  static const pthread_key_t key = [] {
    pthread_key_t made = 0;
    pthread_key_create(&made, [](void* state) { delete static_cast<Underway*>(state); });
    return made;
  }();
  if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new Underway);
  return *static_cast<Underway*>(pthread_getspecific(key));
}

void enter_launch(const ApiCall& call, const LaunchCall& launch, CUstream stream, Underway& now) {
  now.site = current_site(call.function, word(launch.function));
  std::unique_lock lock(lasting<Kernels>().mutex);
  const std::shared_ptr<KnownKernel>& kernel = kernel_of(launch.function);
  now.run = {kernel->id, launch.grid, launch.block, stream_word(stream)};
  pack_arguments(*kernel, launch, now.arguments);
  KnownKernel::Launches& launches = kernel->by_site[now.site];
  const Word earlier = launches.all++;
  if (!LaunchLook::is_due(earlier)) return;
  const std::shared_ptr<KnownKernel> kept = kernel;  // NOLINT(performance-unnecessary-copy-initialization)
  lock.unlock();
  now.look = std::make_unique<LaunchLook>(Head{.context = call.head.context, .site = now.site}, stream, now.arguments,
                                          earlier, launches.looked);
}

void on_launch(const ApiCall& call, const LaunchCall& launch, CUstream given) {
  Underway& now = underway();
  if (call.entering()) {
    CUstream stream = call.stream(given);
    now.site = 0;
    if (launch.function != nullptr && !is_captured(stream)) enter_launch(call, launch, stream, now);
    return;
  }
  if (now.site == 0) return;
  if (now.look && call.succeeded()) now.look->finish(now.run);
  now.look.reset();
  Head head = call.head;
  head.site = now.site;
  record(head, now.run, now.arguments);
}

constexpr Head in_graph{.phase = Phase::in_graph};

void record_kernel_node(const CUDA_KERNEL_NODE_PARAMS& node) {
  CUfunction function = node.func != nullptr ? node.func : reinterpret_cast<CUfunction>(node.kern);
  const LaunchCall launch = launch_of(function, node, node.kernelParams, node.extra);
  const std::scoped_lock lock(lasting<Kernels>().mutex);
  const KnownKernel& kernel = *kernel_of(function);
  std::vector<std::byte> arguments;
  pack_arguments(kernel, launch, arguments);
  record(in_graph, Run{kernel.id, launch.grid, launch.block}, arguments);
}

/// Each after those that it depends on.
std::vector<CUgraphNode> nodes_in_order(CUgraph graph) {
  std::size_t count = 0;
  driver().cuGraphGetNodes(graph, nullptr, &count);
  std::vector<CUgraphNode> order(count);
  if (count == 0 || driver().cuGraphGetNodes(graph, order.data(), &count) != CUDA_SUCCESS) return {};
  driver().cuGraphGetEdges_v2(graph, nullptr, nullptr, nullptr, &count);
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  std::vector<CUgraphEdgeData> kinds(count);
  if (count > 0 && driver().cuGraphGetEdges_v2(graph, from.data(), to.data(), kinds.data(), &count) != CUDA_SUCCESS)
    return {};
  std::unordered_map<CUgraphNode, int> waits;
  std::unordered_map<CUgraphNode, std::vector<CUgraphNode>> followers;
  for (std::size_t edge = 0; edge < count; ++edge) {
    ++waits[to[edge]];
    followers[from[edge]].push_back(to[edge]);
  }
  std::erase_if(order, [&](CUgraphNode node) { return waits.contains(node); });
  for (std::size_t done = 0; done < order.size(); ++done) {
    for (CUgraphNode next : followers[order[done]]) {
      if (--waits[next] == 0) order.push_back(next);
    }
  }
  return order;
}

void record_nodes(Word executable, CUgraph graph) {
  for (CUgraphNode node : nodes_in_order(graph)) {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    driver().cuGraphNodeGetType(node, &type);
    if (CUgraph child = nullptr;
        type == CU_GRAPH_NODE_TYPE_GRAPH && driver().cuGraphChildGraphNodeGetGraph(node, &child) == CUDA_SUCCESS) {
      record_nodes(executable, child);
      continue;
    }
    if (type == CU_GRAPH_NODE_TYPE_EMPTY) continue;
    record({}, Node{executable, word(node)});
    if (CUDA_KERNEL_NODE_PARAMS kernel{};
        type == CU_GRAPH_NODE_TYPE_KERNEL && driver().cuGraphKernelNodeGetParams(node, &kernel) == CUDA_SUCCESS) {
      record_kernel_node(kernel);
    } else if (CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_HOST, .dstMemoryType = CU_MEMORYTYPE_HOST};
               type == CU_GRAPH_NODE_TYPE_MEMCPY && driver().cuGraphMemcpyNodeGetParams(node, &copy) == CUDA_SUCCESS) {
      record(in_graph, transfer_of(copy));
    } else if (CUDA_MEMSET_NODE_PARAMS set{};
               type == CU_GRAPH_NODE_TYPE_MEMSET && driver().cuGraphMemsetNodeGetParams(node, &set) == CUDA_SUCCESS) {
      record(
          in_graph,
          Fill{word(set.height > 1), {set.dst, 0, set.pitch}, {set.width * set.elementSize, set.height, 1}, set.value});
    } else {
      record(in_graph, Unseen{});
    }
  }
}

void record_graph(const ApiCall& call, Word executable, CUgraph graph) {
  if (!call.succeeded()) return;
  record({}, NewGraph{executable});
  if (graph != nullptr) record_nodes(executable, graph);
}

void add_graph_hooks(Hooks& hooks) {
  hooks.add<cuGraphInstantiateWithFlags_params>(
      {"cuGraphInstantiate", "cuGraphInstantiateWithFlags", "cuGraphInstantiateWithParams"},
      [](const ApiCall& call, auto& p) { record_graph(call, call.result(p.phGraphExec), p.hGraph); });
  hooks.add<cuGraphExecUpdate_v2_params>(
      {"cuGraphExecUpdate"}, [](const ApiCall& call, auto& p) { record_graph(call, word(p.hGraphExec), p.hGraph); });
  hooks.add<cuGraphExecKernelNodeSetParams_v2_params>({"cuGraphExecKernelNodeSetParams"},
                                                      [](const ApiCall& call, auto& p) {
                                                        if (!call.succeeded()) return;
                                                        record({}, Node{word(p.hGraphExec), word(p.hNode)});
                                                        record_kernel_node(*p.nodeParams);
                                                      });
  hooks.add<cuGraphNodeSetEnabled_params>({"cuGraphNodeSetEnabled", "cuGraphExecNodeSetParams",
                                           "cuGraphExecMemcpyNodeSetParams", "cuGraphExecMemsetNodeSetParams"},
                                          [](const ApiCall& call, auto& p) {
                                            if (!call.succeeded()) return;
                                            record({}, Node{word(p.hGraphExec), word(p.hNode)});
                                            record(in_graph, Unseen{});
                                          });
  hooks.add<Word>({"cuGraphExecDestroy", "cuGraphExecChildGraphNodeSetParams"},
                  [](const ApiCall& call, Word executable) { record_graph(call, executable, nullptr); });
  hooks.add<cuGraphLaunch_params>({"cuGraphLaunch"}, [](const ApiCall& call, auto& p) {
    call.record(GraphRun{word(p.hGraph), stream_word(call.stream(p.hStream))});
  });
}

}  // namespace

void add_launch_hooks(Hooks& hooks) {
  using enum Hook::When;
  hooks.add<cuLaunchKernel_params>(
      {"cuLaunchKernel"},
      [](const ApiCall& call, auto& p) { on_launch(call, launch_of(p.f, p, p.kernelParams, p.extra), p.hStream); },
      both);
  hooks.add<cuLaunchCooperativeKernel_params>(
      {"cuLaunchCooperativeKernel"},
      [](const ApiCall& call, auto& p) { on_launch(call, launch_of(p.f, p, p.kernelParams, nullptr), p.hStream); },
      both);
  hooks.add<cuLaunchKernelEx_params>(
      {"cuLaunchKernelEx"},
      [](const ApiCall& call, auto& p) {
        if (p.config != nullptr) on_launch(call, launch_of(p.f, *p.config, p.kernelParams, p.extra), p.config->hStream);
      },
      both);
  // The next module's kernels may get the same handles.
  hooks.add({"cuModuleUnload", "cuLibraryUnload", "cuCtxDestroy", "cuDevicePrimaryCtxReset"}, [](const ApiCall&) {
    auto& kernels = lasting<Kernels>();
    const std::scoped_lock lock(kernels.mutex);
    kernels.by_handle.clear();
  });
  add_graph_hooks(hooks);
}

}  // namespace texscope::watch
