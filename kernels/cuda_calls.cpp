// Makes one real CUDA call.
#include "kernels/cuda_calls.hpp"

#include <cuda_gl_interop.h>

#include <algorithm>
#include <utility>

#include "core/expr/program.hpp"
#include "kernels/compiler.hpp"
#include "kernels/cuda_descriptors.hpp"
#include "kernels/cuda_error.hpp"

namespace texscope {
namespace {

cudaExtent to_cuda(Extent size) {
  return {static_cast<std::size_t>(size.width), static_cast<std::size_t>(size.height),
          static_cast<std::size_t>(size.depth)};
}

/// Loaded kernels stay for the life of the process, unless there are very many.
cudaError_t load_kernel(const Compiled& compiled, cudaKernel_t& kernel) {
  constexpr std::size_t max_loaded = 256;
  static std::map<std::string, cudaLibrary_t> libraries;
  if (!libraries.contains(compiled.cubin)) {
    if (libraries.size() >= max_loaded) {
      cudaDeviceSynchronize();
      for (const auto& [cubin, library] : std::exchange(libraries, {})) cudaLibraryUnload(library);
    }
    cudaLibrary_t library = nullptr;
    if (const cudaError_t status =
            cudaLibraryLoadData(&library, compiled.cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0))
      return status;
    libraries[compiled.cubin] = library;
  }
  return cudaLibraryGetKernel(&kernel, libraries[compiled.cubin], compiled.symbol.c_str());
}

/// Stands in for a host address that a kernel would use, and faults as that does on most systems. Where the driver has
/// HMM the real one would not: the kernel would overwrite the heap, in which a cudaArray_t lies.
std::byte* unmapped_address(std::int64_t offset_bytes) {
  constexpr std::int64_t start = 1 << 15;
  return std::bit_cast<std::byte*>(start + offset_bytes);
}

/// There is no memset for arrays, so each slice gets a copy of zeros.
void zero(cudaArray_t array, Extent size, TexelType format) {
  const Bytes zeros = Bytes::zeroed(size.width * size.height * format.bytes());
  cudaMemcpy3DParms copy{};
  copy.srcPtr = {zeros.data(), static_cast<std::size_t>(size.width * format.bytes()), 0,
                 static_cast<std::size_t>(size.height)};
  copy.dstArray = array;
  copy.extent = to_cuda({size.width, size.height});
  copy.kind = cudaMemcpyHostToDevice;
  for (; std::cmp_less(copy.dstPos.z, size.depth); ++copy.dstPos.z)
    require_cuda(cudaMemcpy3D(&copy), "zero a new array");
  require_cuda(cudaStreamSynchronize(nullptr), "zero a new array");
}

struct Caller {
  const Event& event;
  const CudaState& state;
  Outcome& outcome;
  CudaHandles& handles = state.handles;

  cudaStream_t stream(Id id) const { return handles.get<cudaStream_t>(id); }
  cudaGraphicsResource_t registration(Id id) const { return handles.get<cudaGraphicsResource_t>(id); }

  /// Calls `create(&handle)`, and keeps what it makes.
  template <class Handle, class Create>
  cudaError_t make(Id id, Kind owned_as, Create create) const {
    Handle handle{};
    const cudaError_t status = create(&handle);
    if (status == cudaSuccess) handles.keep(id, handle, owned_as);
    return status;
  }

  cudaError_t operator()(const AllocateHost& call) const {
    handles.keep_host(call);
    return cudaSuccess;
  }

  cudaError_t operator()(const Allocate& call) const {
    const cudaExtent size = to_cuda(call.size);
    cudaPitchedPtr made{};
    const cudaError_t status = call.form == Form::flat ? cudaMalloc(&made.ptr, size.width)
                               : call.form == Form::rows
                                   ? cudaMallocPitch(&made.ptr, &made.pitch, size.width, size.height)
                                   : cudaMalloc3D(&made, size);
    if (status != cudaSuccess || made.ptr == nullptr) return status;
    handles.keep(call.id, made.ptr, Kind::memory);
    outcome.pitch_bytes = static_cast<std::int64_t>(made.pitch);
    require_cuda(cudaMemset(made.ptr, 0, std::max(made.pitch, size.width) * size.height * size.depth),
                 "zero new memory");
    require_cuda(cudaStreamSynchronize(nullptr), "zero new memory");
    return status;
  }

  cudaError_t operator()(const AllocateArray& call) const {
    const cudaChannelFormatDesc format = channel_descriptor(call.format);
    const cudaExtent size = to_cuda(call.size);
    const unsigned flags = (call.flags.layered ? cudaArrayLayered : 0) | (call.flags.cubemap ? cudaArrayCubemap : 0) |
                           (call.flags.surface ? cudaArraySurfaceLoadStore : 0) |
                           (call.flags.gather ? cudaArrayTextureGather : 0);
    const cudaError_t status =
        call.mip_levels
            ? make<cudaMipmappedArray_t>(call.id, Kind::mipmapped_array,
                                         [&](auto* made) {
                                           return cudaMallocMipmappedArray(
                                               made, &format, size, static_cast<unsigned>(*call.mip_levels), flags);
                                         })
            : make<cudaArray_t>(call.id, Kind::array, [&](auto* made) {
                return call.form == Form::rows ? cudaMallocArray(made, &format, size.width, size.height, flags)
                                               : cudaMalloc3DArray(made, &format, size, flags);
              });
    const ArrayShape shape = shape_of(call);
    auto* array = handles.get<cudaArray_t>(call.id);
    for (int level = 0; level < shape.levels && array != nullptr && event.outcome.ok(); ++level) {
      if (call.mip_levels)
        require_cuda(cudaGetMipmappedArrayLevel(&array, handles.get<cudaMipmappedArray_t>(call.id), level),
                     "get a new level");
      zero(array, shape.level_size(level), shape.format);
    }
    return status;
  }

  cudaError_t operator()(const GetLevel& call) const {
    return make<cudaArray_t>(call.id, Kind::none, [&](auto* made) {
      return cudaGetMipmappedArrayLevel(made, handles.get<cudaMipmappedArray_t>(call.mipmapped),
                                        static_cast<unsigned>(call.level));
    });
  }

  cudaError_t copy_rows(const Copy& call, void* to, void* from, cudaMemcpyKind kind) const {
    auto* const to_array = static_cast<cudaArray_t>(to);
    auto* const from_array = static_cast<cudaArray_t>(from);
    const auto both = [&](auto plain, auto async, auto... arguments) {
      return call.stream ? async(arguments..., call.size.width, call.size.height, kind, stream(*call.stream))
                         : plain(arguments..., call.size.width, call.size.height, kind);
    };
    if (call.from.as_array && call.to.as_array) {
      return cudaMemcpy2DArrayToArray(to_array, call.to.at.x, call.to.at.y, from_array, call.from.at.x, call.from.at.y,
                                      call.size.width, call.size.height, kind);
    }
    if (call.to.as_array)
      return both(cudaMemcpy2DToArray, cudaMemcpy2DToArrayAsync, to_array, call.to.at.x, call.to.at.y, from,
                  call.from.pitch_bytes);
    if (call.from.as_array)
      return both(cudaMemcpy2DFromArray, cudaMemcpy2DFromArrayAsync, to, call.to.pitch_bytes, from_array,
                  call.from.at.x, call.from.at.y);
    return both(cudaMemcpy2D, cudaMemcpy2DAsync, to, call.to.pitch_bytes, from, call.from.pitch_bytes);
  }

  static cudaPitchedPtr pitched(void* address, const CopySide& side) {
    const auto pitch_bytes = static_cast<std::size_t>(side.pitch_bytes);
    return {address, pitch_bytes, pitch_bytes, static_cast<std::size_t>(side.slice_rows)};
  }

  cudaError_t operator()(const Copy& call) const {
    if (state.ledger[call.to.pointer.base].kind == Kind::host && event.outcome.ok()) {
      for (const Effect& effect : effects_of(event, state.ledger)) {
        if (effect.writes) handles.host_for(effect);
      }
    }
    void* const to = handles.address(call.to.pointer, true);
    void* const from = handles.address(call.from.pointer, false);
    const auto kind = static_cast<cudaMemcpyKind>(call.kind);
    if (call.form == Form::flat) {
      return call.stream ? cudaMemcpyAsync(to, from, call.size.width, kind, stream(*call.stream))
                         : cudaMemcpy(to, from, call.size.width, kind);
    }
    if (call.form == Form::rows) return copy_rows(call, to, from, kind);
    const auto fill = [](const CopySide& side, void* address, cudaArray_t& array, cudaPos& at,
                         cudaPitchedPtr& pointer) {
      at = std::bit_cast<cudaPos>(side.at);
      if (side.as_array) array = static_cast<cudaArray_t>(address);
      if (!side.as_array) pointer = pitched(address, side);
    };
    cudaMemcpy3DParms copy{.extent = to_cuda(call.size), .kind = kind};
    fill(call.from, from, copy.srcArray, copy.srcPos, copy.srcPtr);
    fill(call.to, to, copy.dstArray, copy.dstPos, copy.dstPtr);
    return call.stream ? cudaMemcpy3DAsync(&copy, stream(*call.stream)) : cudaMemcpy3D(&copy);
  }

  cudaError_t operator()(const Set& call) const {
    void* const to = handles.address(call.to.pointer, true);
    const auto both = [&](auto plain, auto async, auto... arguments) {
      return call.stream ? async(arguments..., stream(*call.stream)) : plain(arguments...);
    };
    if (call.form == Form::flat) return both(cudaMemset, cudaMemsetAsync, to, call.value, call.size.width);
    if (call.form == Form::rows)
      return both(cudaMemset2D, cudaMemset2DAsync, to, call.to.pitch_bytes, call.value, call.size.width,
                  call.size.height);
    return both(cudaMemset3D, cudaMemset3DAsync, pitched(to, call.to), call.value, to_cuda(call.size));
  }

  cudaError_t operator()(const CreateTexture& call) const {
    // Whether the user's host pointer is aligned is luck. The model takes it that it is.
    const bool on_host = state.ledger[call.source.base].kind == Kind::host;
    std::byte* source = on_host ? unmapped_address(call.source.offset_bytes) : handles.address(call.source, false);
    const cudaResourceDesc resource = resource_descriptor(call, source);
    const cudaTextureDesc sampler = texture_descriptor(call.state);
    return make<cudaTextureObject_t>(call.id, Kind::texture, [&](auto* made) {
      return cudaCreateTextureObject(made, &resource, &sampler, nullptr);
    });
  }

  cudaError_t operator()(const CreateSurface& call) const {
    const cudaResourceDesc resource = resource_descriptor({}, handles.address({call.array}, false));
    return make<cudaSurfaceObject_t>(call.id, Kind::surface,
                                     [&](auto* made) { return cudaCreateSurfaceObject(made, &resource); });
  }

  std::uint64_t word_of(const KernelArgument& argument) const {
    if (argument.role == KernelArgument::Role::number) return argument.bits;
    const Pointer pointer = to_pointer(argument.bits);
    const Kind kind = state.ledger[pointer.base].kind;
    const bool on_host = kind != Kind::memory && kind != Kind::texture && kind != Kind::surface && kind != Kind::none;
    return std::bit_cast<std::uint64_t>(on_host ? unmapped_address(pointer.offset_bytes)
                                                : handles.address(pointer, true));
  }

  cudaError_t launch_source(const Launch& call, std::span<std::uint64_t> words) const {
    outcome.compile_log = compile_errors(call, state.architecture);
    if (!outcome.compile_log.empty()) return cudaSuccess;
    cudaKernel_t kernel = nullptr;
    if (const cudaError_t status = load_kernel(compile(call, state.architecture), kernel)) return status;
    std::vector<void*> arguments(words.size());
    for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = &words[i];
    const auto dimensions = [](Extent size) {
      return dim3(static_cast<unsigned>(size.width), static_cast<unsigned>(size.height),
                  static_cast<unsigned>(size.depth));
    };
    return cudaLaunchKernel(kernel, dimensions(call.grid), dimensions(call.block), arguments.data(), 0,
                            stream(call.stream));
  }

  cudaError_t operator()(const Launch& call) const {
    std::vector<std::uint64_t> words(call.arguments.size());
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = word_of(call.arguments[i]);
    const bool simulates = call.kernel && call.kernel->simulation;
    const cudaError_t status =
        simulates ? state.simulator.launch(call, words, stream(call.stream)) : launch_source(call, words);
    // Which later call first reports a fault is a race. Waiting here, unchecked, makes it the very next one.
    if (!call.kernel) cudaStreamSynchronize(stream(call.stream));
    return status;
  }

  cudaError_t operator()(const Destroy& call) const { return handles.destroy(call.target, call.as); }

  cudaError_t operator()(const CreateStream& call) const {
    return make<cudaStream_t>(call.id, Kind::stream, [&](auto* made) {
      return cudaStreamCreateWithFlags(made, call.non_blocking ? cudaStreamNonBlocking : cudaStreamDefault);
    });
  }

  cudaError_t operator()(const CreateEvent& call) const {
    return make<cudaEvent_t>(call.id, Kind::event, cudaEventCreate);
  }
  cudaError_t operator()(const RecordEvent& call) const {
    return cudaEventRecord(handles.get<cudaEvent_t>(call.event), stream(call.stream));
  }
  cudaError_t operator()(const WaitEvent& call) const {
    return cudaStreamWaitEvent(stream(call.stream), handles.get<cudaEvent_t>(call.event));
  }
  cudaError_t operator()(const GetLastError& /*call*/) const { return cudaGetLastError(); }

  cudaError_t operator()(const Synchronize& call) const {
    if (!call.target) return cudaDeviceSynchronize();
    if (state.ledger[*call.target].kind == Kind::event)
      return cudaEventSynchronize(handles.get<cudaEvent_t>(*call.target));
    return cudaStreamSynchronize(stream(*call.target));
  }

  cudaError_t operator()(const Register& call) const {
    const unsigned object = state.gl->name_of(call.object);
    const unsigned flags = static_cast<unsigned>(call.flags) |
                           (call.surface ? unsigned{cudaGraphicsRegisterFlagsSurfaceLoadStore} : 0) |
                           (call.gather ? unsigned{cudaGraphicsRegisterFlagsTextureGather} : 0);
    return make<cudaGraphicsResource_t>(call.id, Kind::registration, [&](auto* made) {
      return call.image_target
                 ? cudaGraphicsGLRegisterImage(made, object, state.gl->enumerant(*call.image_target), flags)
                 : cudaGraphicsGLRegisterBuffer(made, object, flags);
    });
  }

  cudaError_t operator()(const SetMapFlags& call) const {
    return cudaGraphicsResourceSetMapFlags(registration(call.registration), static_cast<unsigned>(call.flags));
  }

  cudaError_t operator()(const Map& call) const {
    std::vector<cudaGraphicsResource_t> resources(call.registrations.size());
    std::ranges::transform(call.registrations, resources.begin(), [&](Id id) { return registration(id); });
    const cudaError_t status = (call.unmap ? cudaGraphicsUnmapResources : cudaGraphicsMapResources)(
        static_cast<int>(resources.size()), resources.data(), stream(call.stream));
    // A map that fails may have mapped some.
    if (!call.unmap || status == cudaSuccess) handles.set_mapped(call.registrations, !call.unmap);
    return status;
  }

  cudaError_t operator()(const GetMapped& call) const {
    auto* const resource = registration(call.registration);
    if (call.as == Kind::mipmapped_array) {
      return make<cudaMipmappedArray_t>(
          call.id, Kind::none, [&](auto* made) { return cudaGraphicsResourceGetMappedMipmappedArray(made, resource); });
    }
    if (call.as == Kind::array) {
      return make<cudaArray_t>(call.id, Kind::none, [&](auto* made) {
        return cudaGraphicsSubResourceGetMappedArray(made, resource, static_cast<unsigned>(call.layer),
                                                     static_cast<unsigned>(call.level));
      });
    }
    std::size_t size_bytes = 0;
    const cudaError_t status = make<void*>(call.id, Kind::none, [&](auto* made) {
      return cudaGraphicsResourceGetMappedPointer(made, &size_bytes, resource);
    });
    outcome.size_bytes = static_cast<std::int64_t>(size_bytes);
    return status;
  }

  cudaError_t operator()(const auto& /*a GL call*/) const { return cudaErrorNotSupported; }
};

}  // namespace

Outcome call_cuda(const Event& event, const CudaState& state) {
  Outcome outcome;
  outcome.status = static_cast<Status>(std::visit(Caller{event, state, outcome}, event.call));
  return outcome;
}

}  // namespace texscope
