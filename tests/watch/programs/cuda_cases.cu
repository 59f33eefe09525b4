// The mistakes that need no GL. No kernel here touches host memory: with a driver that allows that, it can hang the
// GPU.
#include <chrono>
#include <cstdlib>
#include <cstring>

#include "cases.hpp"

namespace faults {

#define EACH_TEXEL(w, h)                                    \
  const int x = int(blockIdx.x * blockDim.x + threadIdx.x); \
  const int y = int(blockIdx.y * blockDim.y + threadIdx.y); \
  if (x >= (w) || y >= (h)) return

__global__ void paint(float* out, int stride, int w, int h, float shift) {
  EACH_TEXEL(w, h);
  out[y * stride + x] = float(x + y * w + 1) + shift;
}

__global__ void sample(cudaTextureObject_t texture, float* out, int w, int h) {
  EACH_TEXEL(w, h);
  out[y * w + x] = tex2D<float>(texture, float(x) + 0.5f, float(y) + 0.5f);
}

__global__ void fetch(cudaTextureObject_t texture, float* out, int w, int h) {
  EACH_TEXEL(w, h);
  out[y * w + x] = tex1Dfetch<float>(texture, y * w + x);
}

__global__ void blur(cudaTextureObject_t texture, float* out, int w, int h) {
  EACH_TEXEL(w, h);
  float sum = 0;
  for (int k = -2; k <= 2; ++k) sum += tex1Dfetch<float>(texture, min(max(y + k, 0), h - 1) * w + x);
  out[y * w + x] = sum;
}

struct Volume {
  int w, h;
  cudaArray_t array;
  cudaTextureObject_t texture;
};

__global__ void sample_volume(Volume volume, float* out) {
  EACH_TEXEL(volume.w, volume.h);
  out[y * volume.w + x] = tex3D<float>(volume.texture, float(x) + 0.5f, float(y) + 0.5f, 1.5f);
}

__global__ void write_surface(cudaSurfaceObject_t surface, int x_unit, int w, int h) {
  EACH_TEXEL(w, h);
  surf2Dwrite(float(x + y), surface, x * x_unit, y);
}

namespace {

const cudaChannelFormatDesc one_float = {32, 0, 0, 0, cudaChannelFormatKindFloat};
constexpr cudaMemcpyKind upload = cudaMemcpyHostToDevice;

cudaResourceDesc linear(void* memory, size_t size_bytes, cudaChannelFormatDesc format = one_float) {
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {memory, format, size_bytes};
  return resource;
}

cudaResourceDesc pitched(void* memory, size_t pitch_bytes, size_t w = width) {
  cudaResourceDesc resource{cudaResourceTypePitch2D};
  resource.res.pitch2D = {memory, one_float, w, height, pitch_bytes};
  return resource;
}

cudaResourceDesc over(cudaArray_t array) {
  cudaResourceDesc resource{cudaResourceTypeArray};
  resource.res.array.array = array;
  return resource;
}

/// What most of the programs have.
struct Setup {
  Setup() { cudaMalloc(&out, bytes); }

  void bind(const cudaResourceDesc& resource) { cudaCreateTextureObject(&texture, &resource, &sampler, nullptr); }
  void allocate_pitched(size_t w = width) { cudaMallocPitch(&image, &pitch, w * sizeof(float), height); }
  void allocate_array(unsigned flags = 0) { cudaMallocArray(&array, &one_float, width, height, flags); }
  void fill_array() { cudaMemcpy2DToArray(array, 0, 0, host.data(), row_bytes, row_bytes, height, upload); }

  void fill_memory() {
    cudaMalloc(&image, bytes);
    cudaMemcpy(image, host.data(), bytes, upload);
  }

  void print() {
    std::vector<float> result(count);
    cudaMemcpy(result.data(), out, bytes, cudaMemcpyDeviceToHost);
    print_sum(result);
  }

  void sample_and_print() {
    if (texture != 0) sample<<<grid, block>>>(texture, out, width, height);
    print();
  }

  void fetch_and_print() {
    if (texture != 0) fetch<<<grid, block>>>(texture, out, width, height);
    print();
  }

  std::vector<float> host = ramp();
  float* out = nullptr;
  float* image = nullptr;
  size_t pitch = 0;
  cudaArray_t array = nullptr;
  cudaTextureDesc sampler{{cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp}};
  cudaTextureObject_t texture = 0;
};

void kernel_ignores_pitch(bool fault) {
  Setup s;
  s.allocate_pitched();
  const int stride = fault ? width : int(s.pitch / sizeof(float));
  paint<<<grid, block>>>(s.image, stride, width, height, 0);  // kernel_ignores_pitch: row-pitch
  s.bind(pitched(s.image, s.pitch));
  s.sample_and_print();
}

void byte_pitch_on_floats(bool fault) {
  Setup s;
  s.allocate_pitched();
  const int stride = int(fault ? s.pitch : s.pitch / sizeof(float));
  paint<<<grid, block>>>(s.image, stride, width, height, 0);  // byte_pitch_on_floats: row-pitch
  s.bind(pitched(s.image, s.pitch));
  s.sample_and_print();
}

void flat_upload(bool fault) {
  Setup s;
  s.allocate_pitched();
  if (fault) cudaMemcpy(s.image, s.host.data(), bytes, upload);  // flat_upload: row-pitch
  if (!fault) cudaMemcpy2D(s.image, s.pitch, s.host.data(), row_bytes, row_bytes, height, upload);
  s.bind(pitched(s.image, s.pitch));
  s.sample_and_print();
}

void upload_pitch(bool fault) {
  Setup s;
  s.allocate_pitched();
  const size_t pitch = fault ? row_bytes : s.pitch;
  cudaMemcpy2D(s.image, pitch, s.host.data(), row_bytes, row_bytes, height, upload);  // upload_pitch: row-pitch
  s.bind(pitched(s.image, s.pitch));
  s.sample_and_print();
}

void texture_pitch(bool fault) {
  Setup s;
  s.allocate_pitched(96);
  cudaMemcpy2D(s.image, s.pitch, s.host.data(), row_bytes, 96 * sizeof(float), height, upload);
  const cudaResourceDesc resource = pitched(s.image, fault ? 96 * sizeof(float) : s.pitch, 96);
  cudaCreateTextureObject(&s.texture, &resource, &s.sampler, nullptr);  // texture_pitch: row-pitch
  s.sample_and_print();
}

void bound_in_floats(bool fault) {
  Setup s;
  s.fill_memory();
  const cudaResourceDesc resource = linear(s.image, fault ? count : bytes);
  cudaCreateTextureObject(&s.texture, &resource, &s.sampler, nullptr);  // bound_in_floats: size-units
  s.fetch_and_print();
}

void copied_in_floats(bool fault) {
  Setup s;
  cudaMalloc(&s.image, bytes);
  cudaMemcpy(s.image, s.host.data(), fault ? count : bytes, upload);  // copied_in_floats: size-units
  s.bind(linear(s.image, bytes));
  s.fetch_and_print();
}

void rows_in_texels(bool fault) {
  Setup s;
  s.allocate_array();
  const size_t row = fault ? width : row_bytes;
  cudaMemcpy2DToArray(s.array, 0, 0, s.host.data(), row_bytes, row, height, upload);  // rows_in_texels: size-units
  s.bind(over(s.array));
  s.sample_and_print();
}

void rows_left_out(bool fault) {
  Setup s;
  s.allocate_array();
  const size_t rows = fault ? 13 : height;
  cudaMemcpy2DToArray(s.array, 0, 0, s.host.data(), row_bytes, row_bytes, rows, upload);  // rows_left_out: short-range
  s.bind(over(s.array));
  s.sample_and_print();
}

void grid_rounds_down(bool fault) {
  Setup s;
  s.allocate_array();
  s.fill_array();
  s.bind(over(s.array));
  const dim3 blocks = fault ? dim3(width / block.x, height / block.y) : grid;
  sample<<<blocks, block>>>(s.texture, s.out, width, height);  // grid_rounds_down: launch-coverage
  s.print();
}

void padded_records(bool fault) {
  Setup s;
  for (int i = 0; fault && i < count; ++i) s.host[i] = i % 4 == 0 ? s.host[i] : 0;
  s.fill_memory();
  const cudaResourceDesc resource = linear(s.image, bytes);
  cudaCreateTextureObject(&s.texture, &resource, &s.sampler, nullptr);  // padded_records: element-stride
  cudaMemset(s.out, 0, bytes);
  fetch<<<grid, block>>>(s.texture, s.out, width, fault ? height / 4 : height);
  s.print();
}

void pointer_as_array(bool fault) {
  Setup s;
  s.fill_memory();
  s.allocate_array();
  s.fill_array();
  const cudaResourceDesc resource = over(fault ? reinterpret_cast<cudaArray_t>(s.image) : s.array);
  cudaCreateTextureObject(&s.texture, &resource, &s.sampler, nullptr);  // pointer_as_array: array-vs-pointer
  if (!fault) s.sample_and_print();
}

void array_as_pointer(bool fault) {
  Setup s;
  s.allocate_array();
  fault ? cudaFree(s.array) : cudaFreeArray(s.array);  // array_as_pointer: array-vs-pointer
}

void never_filled(bool fault) {
  Setup s;
  s.fill_memory();
  s.allocate_array();
  if (!fault) s.fill_array();
  s.bind(over(s.array));
  for (int frame = 0; frame < 500; ++frame)
    sample<<<grid, block>>>(s.texture, s.out, width, height);  // never_filled: never-written
  s.print();
}

void copied_once(bool fault) {
  Setup s;
  cudaMalloc(&s.image, bytes);
  s.allocate_array();
  s.bind(over(s.array));
  for (int frame = 0; frame < 5; ++frame) {
    paint<<<grid, block>>>(s.image, width, width, height, float(frame));
    if (frame == 0 || !fault)
      cudaMemcpy2DToArray(s.array, 0, 0, s.image, row_bytes, row_bytes, height, cudaMemcpyDeviceToDevice);
    sample<<<grid, block>>>(s.texture, s.out, width, height);  // copied_once: stale-copy
  }
  s.print();
}

void tex2d_on_linear(bool fault) {
  Setup s;
  s.fill_memory();
  s.bind(linear(s.image, bytes));
  if (fault) sample<<<grid, block>>>(s.texture, s.out, width, height);  // tex2d_on_linear: fetch-kind
  s.fetch_and_print();
}

void tex3d_on_layers(bool fault) {
  Setup s;
  const cudaExtent size = {width, height / 4, 4};
  cudaMalloc3DArray(&s.array, &one_float, size, fault ? cudaArrayLayered : 0);
  cudaMemcpy3DParms copy{nullptr, {}, {s.host.data(), row_bytes, width, size.height}, s.array, {}, {}, size, upload};
  cudaMemcpy3D(&copy);
  s.bind(over(s.array));
  const cudaLaunchConfig_t config{grid, block};
  const Volume volume{width, height, s.array, s.texture};
  cudaLaunchKernelEx(&config, sample_volume, volume, s.out);  // tex3d_on_layers: fetch-kind
  s.print();
}

void floats_from_bytes(bool fault) {
  Setup s;
  const cudaChannelFormatDesc format = {8, 0, 0, 0, cudaChannelFormatKindUnsigned};
  const std::vector<unsigned char> grey(count, 200);
  cudaMallocArray(&s.array, &format, width, height);
  cudaMemcpy2DToArray(s.array, 0, 0, grey.data(), width, width, height, upload);
  s.sampler.readMode = fault ? cudaReadModeElementType : cudaReadModeNormalizedFloat;
  s.bind(over(s.array));
  sample<<<grid, block>>>(s.texture, s.out, width, height);  // floats_from_bytes: fetch-type
  s.print();
}

void three_channels(bool fault) {
  Setup s;
  const cudaChannelFormatDesc format = {32, 32, 32, fault ? 0 : 32, cudaChannelFormatKindFloat};
  cudaMallocArray(&s.array, &format, width, height);  // three_channels: channel-format
}

void filtered_integers(bool fault) {
  Setup s;
  const cudaChannelFormatDesc format = {32, 0, 0, 0, cudaChannelFormatKindSigned};
  cudaMallocArray(&s.array, &format, width, height);
  s.sampler.filterMode = fault ? cudaFilterModeLinear : cudaFilterModePoint;
  const cudaResourceDesc resource = over(s.array);
  cudaCreateTextureObject(&s.texture, &resource, &s.sampler, nullptr);  // filtered_integers: read-mode
}

void normalized_by_mistake(bool fault) {
  Setup s;
  s.allocate_array();
  s.fill_array();
  s.sampler.normalizedCoords = fault ? 1 : 0;
  s.bind(over(s.array));
  sample<<<grid, block>>>(s.texture, s.out, width, height);  // normalized_by_mistake: coordinate-range
  s.print();
}

void bound_off_alignment(bool fault) {
  Setup s;
  s.fill_memory();
  const cudaResourceDesc resource = linear(s.image + (fault ? 4 : 128), bytes - 512);
  cudaCreateTextureObject(&s.texture, &resource, &s.sampler, nullptr);  // bound_off_alignment: base-alignment
}

void pitch_off_alignment(bool fault) {
  Setup s;
  s.fill_memory();
  const cudaResourceDesc resource = fault ? pitched(s.image, row_bytes) : pitched(s.image, 384, 96);
  cudaCreateTextureObject(&s.texture, &resource, &s.sampler, nullptr);  // pitch_off_alignment: pitch-alignment
}

void bound_past_the_end(bool fault) {
  Setup s;
  s.fill_memory();
  const cudaResourceDesc resource = linear(s.image, fault ? bytes + 3000 : bytes);
  cudaCreateTextureObject(&s.texture, &resource, &s.sampler, nullptr);  // bound_past_the_end: range-overrun
  s.fetch_and_print();
}

void array_too_wide(bool fault) {
  Setup s;
  cudaMallocArray(&s.array, &one_float, fault ? 200000 : 100000);  // array_too_wide: size-limit
}

void texture_over_host(bool fault) {
  Setup s;
  s.fill_memory();
  alignas(512) static float on_host[count];
  const cudaResourceDesc resource = linear(fault ? on_host : s.image, bytes);
  cudaCreateTextureObject(&s.texture, &resource, &s.sampler, nullptr);  // texture_over_host: host-pointer
  if (!fault) s.fetch_and_print();
}

void surface_x_in_texels(bool fault) {
  Setup s;
  s.allocate_array(cudaArraySurfaceLoadStore);
  const cudaResourceDesc resource = over(s.array);
  cudaSurfaceObject_t surface = 0;
  cudaCreateSurfaceObject(&surface, &resource);
  s.bind(resource);
  write_surface<<<grid, block>>>(surface, fault ? 1 : 4, width, height);  // surface_x_in_texels: surface-x-bytes
  s.sample_and_print();
}

void blurred_in_place(bool fault) {
  Setup s;
  s.fill_memory();
  s.bind(linear(s.image, bytes));
  blur<<<grid, block>>>(s.texture, fault ? s.image : s.out, width, height);  // blurred_in_place: in-place
  s.print();
}

void pool_memory_freed(bool fault) {
  Setup s;
  cudaMallocAsync(&s.image, bytes, nullptr);
  cudaMemcpyAsync(s.image, s.host.data(), bytes, upload);
  s.bind(linear(s.image, bytes));
  if (fault) cudaFreeAsync(s.image, nullptr);  // pool_memory_freed: use-after-free
  s.fetch_and_print();
}

void texture_destroyed(bool fault) {
  Setup s;
  s.allocate_array();
  s.fill_array();
  s.bind(over(s.array));
  if (fault) cudaDestroyTextureObject(s.texture);  // texture_destroyed: use-after-free
  s.sample_and_print();
}

void two_streams(bool fault) {
  Setup s;
  cudaStream_t writer = nullptr;
  cudaStream_t reader = nullptr;
  cudaEvent_t written = nullptr;
  cudaStreamCreate(&writer);
  cudaStreamCreate(&reader);
  cudaEventCreate(&written);
  cudaMalloc(&s.image, bytes);
  s.bind(linear(s.image, bytes));
  paint<<<grid, block, 0, writer>>>(s.image, width, width, height, 0);
  cudaEventRecord(written, writer);
  if (!fault) cudaStreamWaitEvent(reader, written);
  fetch<<<grid, block, 0, reader>>>(s.texture, s.out, width, height);  // two_streams: stream-order
  cudaDeviceSynchronize();
  s.print();
}

void error_comes_late(bool fault) {
  Setup s;
  paint<<<grid, block>>>(s.out, width, width, height, 0);
  paint<<<grid, block>>>(fault ? nullptr : s.out, width, width, height, 1);  // error_comes_late: earlier-error
  paint<<<grid, block>>>(s.out, width, width, height, 2);
  s.allocate_array();
  s.print();
}

void graph_of_nothing(bool fault) {
  Setup s;
  s.fill_memory();
  s.allocate_array();
  s.bind(over(s.array));
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  if (!fault) cudaMemcpy2DToArrayAsync(s.array, 0, 0, s.image, row_bytes, row_bytes, height, cudaMemcpyDefault, stream);
  sample<<<grid, block, 0, stream>>>(s.texture, s.out, width, height);
  std::printf("capture %d\n", cudaStreamEndCapture(stream, &graph));
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, stream);  // graph_of_nothing: never-written
  cudaStreamSynchronize(stream);
  s.print();
}

/// Prints the time of a launch, once the first ones are over.
void time_launches(int launches) {
  Setup s;
  s.fill_memory();
  s.bind(linear(s.image, bytes));
  auto start = std::chrono::steady_clock::now();
  for (int i = -1000; i < launches; ++i) {
    if (i == 0) start = std::chrono::steady_clock::now();
    fetch<<<1, 32>>>(s.texture, s.out, 32, 1);
  }
  cudaDeviceSynchronize();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  std::printf("%.3f us a launch\n", time.count() / launches);
}

}  // namespace

#define CASE(name) {#name, name}

// clang-format off
Cases cuda_cases() {
  return {CASE(kernel_ignores_pitch),  CASE(byte_pitch_on_floats), CASE(flat_upload),         CASE(upload_pitch),
          CASE(texture_pitch),         CASE(bound_in_floats),      CASE(copied_in_floats),    CASE(rows_in_texels),
          CASE(rows_left_out),         CASE(grid_rounds_down),     CASE(padded_records),      CASE(pointer_as_array),
          CASE(array_as_pointer),      CASE(never_filled),         CASE(copied_once),         CASE(tex2d_on_linear),
          CASE(tex3d_on_layers),       CASE(floats_from_bytes),    CASE(three_channels),      CASE(filtered_integers),
          CASE(normalized_by_mistake), CASE(bound_off_alignment),  CASE(pitch_off_alignment), CASE(bound_past_the_end),
          CASE(array_too_wide),        CASE(texture_over_host),    CASE(surface_x_in_texels),
          CASE(blurred_in_place),      CASE(pool_memory_freed),    CASE(texture_destroyed),   CASE(two_streams),
          CASE(error_comes_late),      CASE(graph_of_nothing)};
}
// clang-format on

}  // namespace faults

int main(int argc, char** argv) {
  faults::Cases cases = faults::cuda_cases();
  cases.merge(faults::gl_cases());
  cases.merge(faults::driver_cases());
  if (argc == 3 && std::strcmp(argv[1], "launches") == 0) {
    faults::time_launches(int(std::strtol(argv[2], nullptr, 10)));
  } else if (argc == 3 && cases.contains(argv[1])) {
    cases[argv[1]](std::strcmp(argv[2], "fault") == 0);
  } else {
    std::puts("usage: watch_faults CASE fault|fixed, or watch_faults launches COUNT");
    return 2;
  }
}
