// The mistakes that are made through the driver API, virtual memory, and the less usual ways to launch.
#include <cuda.h>

#include "cases.hpp"

namespace faults {

template <class Texel>
__global__ void read_texels(cudaTextureObject_t texture, float* out, int w, int h) {
  const int x = int(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = int(blockIdx.y * blockDim.y + threadIdx.y);
  if (x < w && y < h) out[y * w + x] = float(tex2D<Texel>(texture, float(x) + 0.5f, float(y) + 0.5f));
}

namespace {

struct Driver {
  Driver() { cudaMalloc(&out, bytes); }

  /// From packed rows.
  CUDA_MEMCPY2D upload(size_t width_bytes = row_bytes) const {
    CUDA_MEMCPY2D copy{};  // NOLINT(bugprone-invalid-enum-default-initialization)
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = host.data();
    copy.srcPitch = copy.WidthInBytes = width_bytes;
    copy.Height = height;
    return copy;
  }

  CUDA_MEMCPY2D upload_to_array(CUarray_format format, size_t width_bytes) {
    const CUDA_ARRAY_DESCRIPTOR shape{width, height, format, 1};
    CUarray array = nullptr;
    cuArrayCreate(&array, &shape);
    resource.res.array.hArray = array;
    CUDA_MEMCPY2D copy = upload(width_bytes);
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = array;
    return copy;
  }

  void describe_rows(CUdeviceptr memory, size_t pitch_bytes) {
    resource.resType = CU_RESOURCE_TYPE_PITCH2D;
    resource.res.pitch2D = {memory, CU_AD_FORMAT_FLOAT, 1, width, height, pitch_bytes};
  }

  void bind() { cuTexObjectCreate(&texture, &resource, &sampler, nullptr); }

  void print() const {
    std::vector<float> result(count);
    cuMemcpyDtoH(result.data(), reinterpret_cast<CUdeviceptr>(out), bytes);
    print_sum(result);
  }

  void read_and_print() const {
    if (texture != 0) read_texels<float><<<grid, block>>>(texture, out, width, height);
    print();
  }

  std::vector<float> host = ramp();
  float* out = nullptr;
  CUDA_RESOURCE_DESC resource{};
  CUDA_TEXTURE_DESC sampler{{CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP}};
  CUtexObject texture = 0;
};

void driver_pitch(bool fault) {
  Driver d;
  CUdeviceptr image = 0;
  size_t pitch = 0;
  cuMemAllocPitch(&image, &pitch, row_bytes, height, sizeof(float));
  CUDA_MEMCPY2D copy = d.upload();
  copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.dstDevice = image;
  copy.dstPitch = fault ? row_bytes : pitch;
  cuMemcpy2D(&copy);  // driver_pitch: row-pitch
  d.describe_rows(image, pitch);
  d.bind();
  d.read_and_print();
}

void driver_rows_in_texels(bool fault) {
  Driver d;
  CUDA_MEMCPY2D copy = d.upload_to_array(CU_AD_FORMAT_FLOAT, row_bytes);
  if (fault) copy.WidthInBytes = width;
  cuMemcpy2D(&copy);  // driver_rows_in_texels: size-units
  d.bind();
  d.read_and_print();
}

void driver_normalizes(bool fault) {
  Driver d;
  const CUDA_MEMCPY2D copy = d.upload_to_array(CU_AD_FORMAT_UNSIGNED_INT8, width);
  cuMemcpy2D(&copy);
  if (!fault) d.sampler.flags = CU_TRSF_READ_AS_INTEGER;
  d.bind();
  read_texels<unsigned char><<<grid, block>>>(d.texture, d.out, width, height);  // driver_normalizes: fetch-type
  d.print();
}

void virtual_off_alignment(bool fault) {
  Driver d;
  CUmemAllocationProp kind{CU_MEM_ALLOCATION_TYPE_PINNED};
  kind.location = {CU_MEM_LOCATION_TYPE_DEVICE};
  size_t size_bytes = 0;
  cuMemGetAllocationGranularity(&size_bytes, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  CUmemGenericAllocationHandle block_of_memory = 0;
  cuMemCreate(&block_of_memory, size_bytes, &kind, 0);
  CUdeviceptr start = 0;
  cuMemAddressReserve(&start, size_bytes, 0, 0, 0);
  cuMemMap(start, size_bytes, 0, block_of_memory, 0);
  const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  cuMemSetAccess(start, size_bytes, &access, 1);
  cuMemsetD32(start, 0x3f800000, size_bytes / 4);
  d.describe_rows(start + (fault ? 64 : 512), 512);
  cuTexObjectCreate(&d.texture, &d.resource, &d.sampler, nullptr);  // virtual_off_alignment: base-alignment
  d.read_and_print();
}

void launched_with_config(bool fault) {
  Driver d;
  const CUDA_MEMCPY2D copy = d.upload_to_array(CU_AD_FORMAT_FLOAT, row_bytes);
  if (!fault) cuMemcpy2DAsync(&copy, CU_STREAM_PER_THREAD);
  d.bind();
  const cudaLaunchConfig_t config{grid, block, 0, cudaStreamPerThread};
  const cudaTextureObject_t texture = d.texture;
  const auto kernel = read_texels<float>;
  cudaLaunchKernelEx(&config, kernel, texture, d.out, width, height);  // launched_with_config: never-written
  d.print();
}

}  // namespace

Cases driver_cases() {
  return {{"driver_pitch", driver_pitch},
          {"driver_rows_in_texels", driver_rows_in_texels},
          {"driver_normalizes", driver_normalizes},
          {"virtual_off_alignment", virtual_off_alignment},
          {"launched_with_config", launched_with_config}};
}

}  // namespace faults
