// Sends each event to CUDA or to GL, on the host thread that it names.
#include "kernels/cuda_device.hpp"

#include <future>
#include <semaphore>
#include <thread>
#include <utility>

#include "kernels/cuda_calls.hpp"
#include "kernels/cuda_error.hpp"

namespace texscope {
namespace {

/// A thread that lasts for a run, since CUDA's last error and GL's current context belong to one.
class HostThread {
 public:
  HostThread() : thread_([this] { serve(); }) {}
  HostThread(const HostThread&) = delete;
  HostThread& operator=(const HostThread&) = delete;
  ~HostThread() {
    task_ = {};
    ready_.release();
  }

  Outcome call(std::function<Outcome()> action) {
    task_ = std::packaged_task<Outcome()>(std::move(action));
    std::future<Outcome> result = task_.get_future();
    ready_.release();
    return result.get();
  }

 private:
  void serve() {
    for (ready_.acquire(); task_.valid(); ready_.acquire()) std::exchange(task_, {})();
  }

  std::packaged_task<Outcome()> task_;
  std::binary_semaphore ready_{0};
  std::jthread thread_;
};

class CudaDevice : public Device {
 public:
  CudaDevice(const Gpu& gpu, GlFactory make_gl, ContextSwitch switch_context)
      : architecture_(gpu.architecture), make_gl_(std::move(make_gl)), switch_context_(std::move(switch_context)) {
    require_cuda(cudaDeviceSynchronize(), "use the CUDA context");
    cudaGetLastError();
  }

  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;

  /// The context comes back to this thread, which is about to delete the run's objects.
  ~CudaDevice() override {
    for (auto& [number, thread] : threads_) {
      if (moved_context_) thread.call([&] { return switch_context(false); });
    }
    if (moved_context_) switch_context(true);
  }

  Outcome execute(const Event& event, const Ledger& ledger) override {
    // The context is created on this thread, whichever comes to use it.
    if (!gl_ && (is_gl(event.call) || event.as<Register>())) gl_ = make_gl_();
    if (event.thread == 0) return execute_here(event, ledger);
    return threads_[event.thread].call([&] { return execute_here(event, ledger); });
  }

  Bytes host_bytes(Id id) const override { return handles_.host_bytes(id); }
  unsigned gl_name(Id object) const override { return gl_->name_of(object); }

  std::function<void()> capture(Id id, const std::function<void()>& calls) override {
    auto* const stream = handles_.get<cudaStream_t>(id);
    cudaGraph_t graph = nullptr;
    require_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "begin a graph");
    calls();
    require_cuda(cudaStreamEndCapture(stream, &graph), "end a graph");
    const std::shared_ptr<CUgraph_st> owner(graph, cudaGraphDestroy);
    cudaGraphExec_t ready = nullptr;
    require_cuda(cudaGraphInstantiate(&ready, graph), "instantiate a graph");
    return [stream, kept = std::shared_ptr<CUgraphExec_st>(ready, cudaGraphExecDestroy)] {
      require_cuda(cudaGraphLaunch(kept.get(), stream), "launch a graph");
    };
  }

 private:
  Outcome switch_context(bool current) {
    moved_context_ = true;
    return {.gl_error = switch_context_(current) ? "" : "EGL_BAD_ACCESS"};
  }

  Outcome execute_here(const Event& event, const Ledger& ledger) {
    if (!is_gl(event.call)) return call_cuda(event, {handles_, simulator_, ledger, gl_.get(), architecture_});
    if (const auto* call = event.as<MakeCurrent>()) return switch_context(call->current);
    if (ledger.context_thread() != event.thread) return {.gl_error = "no GL context"};
    std::byte* host = nullptr;
    for (const Effect& effect : effects_of(event, ledger)) {
      if (ledger[effect.storage].kind == Kind::host) host = handles_.host_for(effect);
    }
    return gl_->execute(event.call, ledger, host);
  }

  int architecture_;
  Simulator simulator_{architecture_};
  GlFactory make_gl_;
  ContextSwitch switch_context_;
  bool moved_context_ = false;
  std::unique_ptr<Gl> gl_;
  CudaHandles handles_;  ///< After gl_, so that registrations go before their objects.
  std::map<int, HostThread> threads_;
};

}  // namespace

std::unique_ptr<Device> make_cuda_device(const Gpu& gpu, GlFactory make_gl, ContextSwitch switch_context) {
  return std::make_unique<CudaDevice>(gpu, std::move(make_gl), std::move(switch_context));
}

}  // namespace texscope
