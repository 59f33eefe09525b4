// The real handles behind a run's ids.
#include "kernels/cuda_handles.hpp"

#include <ranges>

namespace texscope {

CudaHandles::~CudaHandles() {
  cudaDeviceSynchronize();
  for (const std::map<Id, Kind> left = owned_; const auto& [id, kind] : left | std::views::reverse) {
    if (auto* shared = get<cudaGraphicsResource_t>(id); mapped_.contains(id)) cudaGraphicsUnmapResources(1, &shared);
    destroy({id}, kind);
  }
  cudaGetLastError();
}

std::byte* CudaHandles::host_for(const Effect& effect) {
  Storage& host = hosts_[effect.storage];
  return effect.writes ? host.writable(effect.region) : host.bytes().data();
}

void CudaHandles::set_mapped(std::span<const Id> registrations, bool mapped) {
  for (const Id id : registrations) mapped ? void(mapped_.insert(id)) : void(mapped_.erase(id));
}

std::byte* CudaHandles::address(Pointer pointer, bool written) {
  auto start = get<std::uintptr_t>(pointer.base);
  if (const auto host = hosts_.find(pointer.base); host != hosts_.end()) {
    start = std::bit_cast<std::uintptr_t>(written ? host->second.writable() : host->second.bytes().data());
  }
  return std::bit_cast<std::byte*>(start + pointer.offset_bytes);
}

cudaError_t CudaHandles::destroy(Pointer target, Kind as) {
  const Id id = target.base;
  const auto call = [&] {
    switch (as) {
      case Kind::memory: return cudaFree(address(target, false));
      case Kind::array: return cudaFreeArray(get<cudaArray_t>(id));
      case Kind::mipmapped_array: return cudaFreeMipmappedArray(get<cudaMipmappedArray_t>(id));
      case Kind::texture: return cudaDestroyTextureObject(get<cudaTextureObject_t>(id));
      case Kind::surface: return cudaDestroySurfaceObject(get<cudaSurfaceObject_t>(id));
      case Kind::stream: return cudaStreamDestroy(get<cudaStream_t>(id));
      case Kind::event: return cudaEventDestroy(get<cudaEvent_t>(id));
      default: return cudaGraphicsUnregisterResource(get<cudaGraphicsResource_t>(id));
    }
  };
  const cudaError_t status = call();
  if (status == cudaSuccess) owned_.erase(id);
  return status;
}

}  // namespace texscope
