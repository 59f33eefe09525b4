// Records the calls that make and destroy memory, arrays, and texture and surface objects.
#include <algorithm>
#include <utility>

#include "kernels/watch/calls.hpp"
#include "kernels/watch/driver.hpp"
#include "kernels/watch/looks.hpp"

namespace texscope::watch {
namespace {

using enum Hook::When;
using What = Release::What;

ChannelFormat format_of(const cudaChannelFormatDesc* given) {
  if (given == nullptr) return {};
  ChannelFormat format{word(given->f), word(given->x), 0};
  for (const int bits : {given->x, given->y, given->z, given->w}) {
    if (bits == 0) continue;
    if (bits != given->x) return {};
    ++format.channels;
  }
  return format;
}

void new_memory(const ApiCall& call, const NewMemory& memory) {
  if (memory.form != 0 && call.succeeded()) keep_an_eye_on(memory.address);
  call.record(memory);
}

void new_array(const ApiCall& call, const NewArray& array) {
  if (call.succeeded()) note_array(array.handle, array.mipmapped != 0);
  call.record(array);
}

void new_driver_array(const ApiCall& call, Word handle, const CUDA_ARRAY3D_DESCRIPTOR* shape, bool mipmapped,
                      Word levels) {
  if (shape == nullptr) return;
  new_array(call, {handle, 2, watch::format_of(shape->Format, shape->NumChannels),
                   Triple{shape->Width, shape->Height, shape->Depth}, shape->Flags, word(mipmapped), levels});
}

void add_allocations(Hooks& hooks) {
  const auto flat = [](bool shared) {
    return [shared](const ApiCall& call, const cudaMalloc_v3020_params& p) {
      new_memory(call, {call.result(p.devPtr), 0, {p.size, 1, 1}, 0, word(shared)});
    };
  };
  hooks.add<cudaMalloc_v3020_params>({"cudaMalloc", "cuMemAlloc", "cudaMallocAsync", "cuMemAllocAsync",
                                      "cudaMallocFromPoolAsync", "cuMemAllocFromPoolAsync"},
                                     flat(false));
  hooks.add<cudaMalloc_v3020_params>(
      {"cudaMallocManaged", "cuMemAllocManaged", "cudaMallocHost", "cuMemAllocHost", "cudaHostAlloc", "cuMemHostAlloc"},
      flat(true));
  hooks.add<cudaHostRegister_v4000_params>({"cudaHostRegister", "cuMemHostRegister", "cuMemMap"},
                                           [](const ApiCall& call, auto& p) {
                                             if (call.succeeded())
                                               new_memory(call, {word(p.ptr), 0, {p.size, 1, 1}, 0, 1});
                                           });
  hooks.add<cudaMallocPitch_v3020_params>({"cudaMallocPitch", "cuMemAllocPitch"}, [](const ApiCall& call, auto& p) {
    new_memory(call, {call.result(p.devPtr), 1, {p.width, p.height, 1}, call.result(p.pitch)});
  });
  hooks.add<cudaMalloc3D_v3020_params>({"cudaMalloc3D"}, [](const ApiCall& call, auto& p) {
    const cudaPitchedPtr made = call.succeeded() ? *p.pitchedDevPtr : cudaPitchedPtr{};
    new_memory(call, {word(made.ptr), 2, {p.extent.width, p.extent.height, p.extent.depth}, made.pitch});
  });
}

void add_arrays(Hooks& hooks) {
  hooks.add<cudaMallocArray_v3020_params>({"cudaMallocArray"}, [](const ApiCall& call, auto& p) {
    new_array(call, {call.result(p.array), 1, format_of(p.desc), {p.width, p.height, 0}, p.flags});
  });
  hooks.add<cudaMalloc3DArray_v3020_params>({"cudaMalloc3DArray"}, [](const ApiCall& call, auto& p) {
    const Triple size = {p.extent.width, p.extent.height, p.extent.depth};
    new_array(call, {call.result(p.array), 2, format_of(p.desc), size, p.flags});
  });
  hooks.add<cudaMallocMipmappedArray_v5000_params>({"cudaMallocMipmappedArray"}, [](const ApiCall& call, auto& p) {
    const Triple size = {p.extent.width, p.extent.height, p.extent.depth};
    new_array(call, {call.result(p.mipmappedArray), 2, format_of(p.desc), size, p.flags, 1, p.numLevels});
  });
  hooks.add<cuArrayCreate_v2_params>({"cuArrayCreate"}, [](const ApiCall& call, auto& p) {
    if (const CUDA_ARRAY_DESCRIPTOR* shape = p.pAllocateArray) {
      new_array(call, {call.result(p.pHandle), 1, watch::format_of(shape->Format, shape->NumChannels),
                       Triple{shape->Width, shape->Height, 0}});
    }
  });
  hooks.add<cuArray3DCreate_v2_params>({"cuArray3DCreate"}, [](const ApiCall& call, auto& p) {
    new_driver_array(call, call.result(p.pHandle), p.pAllocateArray, false, 0);
  });
  hooks.add<cuMipmappedArrayCreate_params>({"cuMipmappedArrayCreate"}, [](const ApiCall& call, auto& p) {
    new_driver_array(call, call.result(p.pHandle), p.pMipmappedArrayDesc, true, p.numMipmapLevels);
  });
  hooks.add<cudaGetMipmappedArrayLevel_v5000_params>(
      {"cudaGetMipmappedArrayLevel", "cuMipmappedArrayGetLevel"},
      [](const ApiCall& call, auto& p) {
        if (call.succeeded()) note_array(word(*p.levelArray), false, word(p.mipmappedArray));
        call.record(NewLevel{call.result(p.levelArray), word(p.mipmappedArray), p.level});
      },
      both);
}

/// The two APIs name the members of a descriptor alike, and give its modes the same numbers.
template <class Resource, class Sampler>
NewTexture texture_of(const Resource& resource, const Sampler& sampler) {
  NewTexture texture{.type = word(resource.resType), .source = word(resource.res.linear.devPtr)};
  if (texture.type == cudaResourceTypeLinear) texture.size = {resource.res.linear.sizeInBytes, 1, 1};
  if (texture.type == cudaResourceTypePitch2D) {
    texture.size = {resource.res.pitch2D.width, resource.res.pitch2D.height, 1};
    texture.pitch_bytes = resource.res.pitch2D.pitchInBytes;
  }
  std::ranges::transform(sampler.addressMode, texture.address_modes.begin(), [](auto mode) { return word(mode); });
  std::ranges::copy(sampler.borderColor, texture.border_color.begin());
  texture.filter = word(sampler.filterMode);
  texture.mip_filter = word(sampler.mipmapFilterMode);
  texture.mip_bias_min_max = {sampler.mipmapLevelBias, sampler.minMipmapLevelClamp, sampler.maxMipmapLevelClamp};
  return texture;
}

void new_texture(const ApiCall& call, NewTexture texture) {
  const bool on_array = texture.type < cudaResourceTypeLinear;
  if (!on_array) {
    driver().cuPointerGetAttribute(&texture.allocation, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, texture.source);
    driver().cuPointerGetAttribute(&texture.allocation_bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE, texture.source);
  }
  if (call.succeeded()) note_object(texture.handle, texture.source, on_array, false);
  call.record(texture);
}

void add_objects(Hooks& hooks) {
  hooks.add<cudaCreateTextureObject_v5000_params>(
      {"cudaCreateTextureObject"},
      [](const ApiCall& call, auto& p) {
        if (p.pResDesc == nullptr || p.pTexDesc == nullptr) return;
        NewTexture texture = texture_of(*p.pResDesc, *p.pTexDesc);
        texture.handle = call.result(p.pTexObject);
        if (texture.type >= cudaResourceTypeLinear) texture.format = format_of(&p.pResDesc->res.linear.desc);
        texture.has_view = word(p.pResViewDesc != nullptr);
        texture.normalized_read = word(p.pTexDesc->readMode);
        texture.srgb = word(p.pTexDesc->sRGB);
        texture.normalized_coordinates = word(p.pTexDesc->normalizedCoords);
        texture.seamless = word(p.pTexDesc->seamlessCubemap);
        new_texture(call, texture);
      },
      both);
  hooks.add<cuTexObjectCreate_params>(
      {"cuTexObjectCreate"},
      [](const ApiCall& call, auto& p) {
        if (p.pResDesc == nullptr || p.pTexDesc == nullptr) return;
        NewTexture texture = texture_of(*p.pResDesc, *p.pTexDesc);
        const unsigned flags = p.pTexDesc->flags;
        texture.handle = call.result(p.pTexObject);
        if (texture.type >= cudaResourceTypeLinear)
          texture.format = watch::format_of(p.pResDesc->res.linear.format, p.pResDesc->res.linear.numChannels);
        texture.has_view = word(p.pResViewDesc != nullptr);
        texture.driver_api = 1;
        texture.normalized_read = word((flags & CU_TRSF_READ_AS_INTEGER) == 0);
        texture.srgb = flags & CU_TRSF_SRGB;
        texture.normalized_coordinates = flags & CU_TRSF_NORMALIZED_COORDINATES;
        texture.seamless = flags & CU_TRSF_SEAMLESS_CUBEMAP;
        new_texture(call, texture);
      },
      both);
  hooks.add<cuSurfObjectCreate_params>(
      {"cudaCreateSurfaceObject", "cuSurfObjectCreate"},
      [](const ApiCall& call, auto& p) {
        if (p.pResDesc == nullptr) return;
        const NewSurface surface{call.result(p.pSurfObject), word(p.pResDesc->res.array.hArray)};
        if (call.succeeded()) note_object(surface.handle, surface.array, true, true);
        call.record(surface);
      },
      both);
}

void add_releases(Hooks& hooks) {
  const auto add = [&](What what, std::initializer_list<const char*> functions) {
    hooks.add<Word>(
        functions,
        [what](const ApiCall& call, Word handle) {
          if (handle == 0) return;
          call.record(Release{handle, what});
          if (call.entering()) forget({handle, what});
        },
        both);
  };
  add(What::memory, {"cudaFree", "cuMemFree", "cudaFreeAsync", "cuMemFreeAsync"});
  add(What::pinned, {"cudaFreeHost", "cuMemFreeHost", "cudaHostUnregister", "cuMemHostUnregister", "cuMemUnmap"});
  add(What::array, {"cudaFreeArray", "cuArrayDestroy"});
  add(What::mipmapped_array, {"cudaFreeMipmappedArray", "cuMipmappedArrayDestroy"});
  add(What::texture, {"cudaDestroyTextureObject", "cuTexObjectDestroy"});
  add(What::surface, {"cudaDestroySurfaceObject", "cuSurfObjectDestroy"});
  add(What::stream, {"cudaStreamDestroy", "cuStreamDestroy"});
  add(What::event, {"cudaEventDestroy", "cuEventDestroy"});
  add(What::registration, {"cudaGraphicsUnregisterResource", "cuGraphicsUnregisterResource"});
}

}  // namespace

ChannelFormat format_of(CUarray_format format, unsigned channels) {
  switch (format) {
    case CU_AD_FORMAT_SIGNED_INT8: return {0, 8, channels};
    case CU_AD_FORMAT_SIGNED_INT16: return {0, 16, channels};
    case CU_AD_FORMAT_SIGNED_INT32: return {0, 32, channels};
    case CU_AD_FORMAT_UNSIGNED_INT8: return {1, 8, channels};
    case CU_AD_FORMAT_UNSIGNED_INT16: return {1, 16, channels};
    case CU_AD_FORMAT_UNSIGNED_INT32: return {1, 32, channels};
    case CU_AD_FORMAT_HALF: return {2, 16, channels};
    case CU_AD_FORMAT_FLOAT: return {2, 32, channels};
    default: return {};
  }
}

void add_storage_hooks(Hooks& hooks) {
  add_allocations(hooks);
  add_arrays(hooks);
  add_objects(hooks);
  add_releases(hooks);
}

}  // namespace texscope::watch
