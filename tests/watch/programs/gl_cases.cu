// The mistakes of interop. Some GL functions are linked, and others come from eglGetProcAddress.
#define GL_GLEXT_PROTOTYPES
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <cuda_gl_interop.h>

#include <thread>

#include "cases.hpp"

namespace faults {

__global__ void place_vertices(float4* vertices, int n, float time) {
  const int i = int(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) vertices[i] = {float(i) / float(n), time, 0.5f, 1};
}

__global__ void colour(cudaSurfaceObject_t surface, int w, int h) {
  const int x = int(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = int(blockIdx.y * blockDim.y + threadIdx.y);
  if (x < w && y < h) surf2Dwrite(float4{float(x), float(y), 1, 1}, surface, x * 16, y, cudaBoundaryModeZero);
}

namespace {

template <class Function>
Function looked_up(const char* name) {
  return reinterpret_cast<Function>(eglGetProcAddress(name));
}

constexpr int vertex_count = 500;
constexpr GLsizeiptr vertex_bytes = vertex_count * sizeof(float4);
constexpr GLenum flat = GL_TEXTURE_2D;

/// A context that draws into a renderbuffer, with a shader that samples unit 0.
struct Scene {
  Scene() {
    EGLDeviceEXT device = nullptr;
    EGLint devices = 0;
    looked_up<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT")(1, &device, &devices);
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    eglInitialize(display, nullptr, nullptr);
    eglBindAPI(EGL_OPENGL_API);
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    eglMakeCurrent(display, nullptr, nullptr, eglCreateContext(display, nullptr, nullptr, version));
    GLuint name = 0;
    glGenRenderbuffers(1, &name);
    glBindRenderbuffer(GL_RENDERBUFFER, name);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA32F, 1, 1);
    GLuint other = 0;
    glGenFramebuffers(1, &other);
    glBindFramebuffer(GL_FRAMEBUFFER, other);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, name);
    glViewport(0, 0, 1, 1);
    glGenVertexArrays(1, &other);
    glBindVertexArray(other);
    const GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, "#version 330\nin vec4 at; void main() { gl_Position = at; }");
    attach(program, GL_FRAGMENT_SHADER,
           "#version 330\nuniform sampler2D t; out vec4 c; void main() { c = texture(t, vec2(0.5)); }");
    glLinkProgram(program);
    glUseProgram(program);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glGenTextures(1, &texture);
  }
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  ~Scene() {
    std::vector<float> pixel(4);
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_FLOAT, pixel.data());
    print_sum(pixel);
    std::printf("GL error %u\n", glGetError());
  }

  static void attach(GLuint program, GLenum stage, const char* source) {
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  }

  void share_buffer(GLsizei stride_bytes = 0) {
    glBufferData(GL_ARRAY_BUFFER, vertex_bytes, nullptr, GL_DYNAMIC_DRAW);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, stride_bytes == 0 ? 16 : stride_bytes, nullptr);
    glEnableVertexAttribArray(0);
    cudaGraphicsGLRegisterBuffer(&shared, buffer, cudaGraphicsRegisterFlagsNone);
  }

  void make_texture(GLint format, GLint min_filter = GL_NEAREST) const {
    glBindTexture(flat, texture);
    glTexImage2D(flat, 0, format, width, height, 0, GL_RGBA, GL_FLOAT, nullptr);
    glTexParameteri(flat, GL_TEXTURE_MIN_FILTER, min_filter);
  }

  void share_texture() {
    cudaGraphicsGLRegisterImage(&shared, texture, flat, cudaGraphicsRegisterFlagsSurfaceLoadStore);
  }
  void map() { cudaGraphicsMapResources(1, &shared); }
  void unmap() { cudaGraphicsUnmapResources(1, &shared); }
  void get_vertices() { cudaGraphicsResourceGetMappedPointer(reinterpret_cast<void**>(&vertices), &size, shared); }
  void place(cudaStream_t stream = nullptr) const { place_vertices<<<2, 256, 0, stream>>>(vertices, vertex_count, 0); }
  static void draw() { glDrawArrays(GL_POINTS, 0, vertex_count); }

  void update_vertices() {
    map();
    get_vertices();
    place();
    unmap();
  }

  cudaSurfaceObject_t map_surface() {
    map();
    cudaResourceDesc resource{cudaResourceTypeArray};
    cudaGraphicsSubResourceGetMappedArray(&resource.res.array.array, shared, 0, 0);
    cudaSurfaceObject_t surface = 0;
    cudaCreateSurfaceObject(&surface, &resource);
    return surface;
  }

  void update_texture() {
    const cudaSurfaceObject_t surface = map_surface();
    colour<<<grid, block>>>(surface, width, height);
    cudaDestroySurfaceObject(surface);
    unmap();
  }

  GLuint buffer = 0;
  GLuint texture = 0;
  cudaGraphicsResource_t shared = nullptr;
  float4* vertices = nullptr;
  size_t size = 0;
};

void mapped_on_other_thread(bool fault) {
  Scene s;
  s.share_buffer();
  const auto work = [&] {
    if (cudaGraphicsMapResources(1, &s.shared) == cudaSuccess) s.unmap();  // mapped_on_other_thread: gl-context
  };
  fault ? std::thread(work).join() : work();
}

void unshareable_format(bool fault) {
  Scene s;
  s.make_texture(fault ? GL_RGB10_A2 : GL_RGBA8);
  cudaGraphicsGLRegisterImage(&s.shared, s.texture, flat, 0);  // unshareable_format: gl-format
}

void unsized_format(bool fault) {
  Scene s;
  const GLint format = fault ? GL_RGBA : GL_RGBA32F;
  glBindTexture(flat, s.texture);
  glTexImage2D(flat, 0, format, width, height, 0, GL_RGBA, GL_FLOAT, nullptr);  // unsized_format: gl-real-format
  s.share_texture();
  s.update_texture();
}

void registered_empty(bool fault) {
  Scene s;
  if (!fault) glBufferData(GL_ARRAY_BUFFER, vertex_bytes, nullptr, GL_DYNAMIC_DRAW);
  cudaGraphicsGLRegisterBuffer(&s.shared, s.buffer, 0);  // registered_empty: gl-no-storage
}

void resized_after_registering(bool fault) {
  Scene s;
  s.share_buffer();
  if (!fault) cudaGraphicsUnregisterResource(s.shared);
  const auto resize = looked_up<PFNGLBUFFERDATAPROC>("glBufferData");
  resize(GL_ARRAY_BUFFER, 2 * vertex_bytes, nullptr, GL_DYNAMIC_DRAW);  // resized_after_registering: storage-replaced
  if (!fault) cudaGraphicsGLRegisterBuffer(&s.shared, s.buffer, 0);
  s.update_vertices();
  Scene::draw();
}

void pointer_kept(bool fault) {
  Scene s;
  s.share_buffer();
  void** pointer = reinterpret_cast<void**>(&s.vertices);
  for (int frame = 0; frame < 3; ++frame) {
    s.map();
    if (frame == 0 || !fault)
      cudaGraphicsResourceGetMappedPointer(pointer, &s.size, s.shared);  // pointer_kept: stale-handle
    s.place();
    s.unmap();
    Scene::draw();
  }
}

void unmapped_on_other_stream(bool fault) {
  Scene s;
  s.share_buffer();
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaGraphicsMapResources(1, &s.shared, stream);
  s.get_vertices();
  s.place(stream);
  cudaGraphicsUnmapResources(1, &s.shared, fault ? nullptr : stream);  // unmapped_on_other_stream: gl-sync
  Scene::draw();
}

void used_after_unmap(bool fault) {
  Scene s;
  s.share_buffer();
  s.map();
  s.get_vertices();
  if (fault) s.unmap();
  place_vertices<<<2, 256>>>(s.vertices, vertex_count, 0);  // used_after_unmap: map-state
  if (!fault) s.unmap();
  Scene::draw();
}

void mapped_twice(bool fault) {
  Scene s;
  s.share_buffer();
  s.map();
  if (!fault) s.unmap();
  cudaGraphicsMapResources(1, &s.shared);  // mapped_twice: map-state
  s.unmap();
}

void drawn_while_mapped(bool fault) {
  Scene s;
  s.share_buffer();
  s.map();
  s.get_vertices();
  s.place();
  if (!fault) s.unmap();
  glDrawArrays(GL_POINTS, 0, vertex_count);  // drawn_while_mapped: still-mapped
  if (fault) s.unmap();
}

void pointer_of_image(bool fault) {
  Scene s;
  s.make_texture(GL_RGBA32F);
  s.share_texture();
  s.map();
  void* pointer = nullptr;
  cudaArray_t array = nullptr;
  if (fault) cudaGraphicsResourceGetMappedPointer(&pointer, &s.size, s.shared);  // pointer_of_image: map-kind
  if (!fault) cudaGraphicsSubResourceGetMappedArray(&array, s.shared, 0, 0);
  s.unmap();
}

void written_read_only(bool fault) {
  Scene s;
  glBufferData(GL_ARRAY_BUFFER, vertex_bytes, nullptr, GL_DYNAMIC_DRAW);
  const unsigned flags = fault ? cudaGraphicsRegisterFlagsReadOnly : cudaGraphicsRegisterFlagsWriteDiscard;
  cudaGraphicsGLRegisterBuffer(&s.shared, s.buffer, flags);  // written_read_only: register-flags
  s.update_vertices();
}

void no_mip_levels(bool fault) {
  Scene s;
  s.make_texture(GL_RGBA32F, fault ? GL_NEAREST_MIPMAP_LINEAR : GL_NEAREST);
  s.share_texture();
  s.update_texture();
  glDrawArrays(GL_POINTS, 0, 1);  // no_mip_levels: gl-incomplete
}

void bound_to_other_unit(bool fault) {
  Scene s;
  glActiveTexture(fault ? GL_TEXTURE1 : GL_TEXTURE0);
  s.make_texture(GL_RGBA32F);
  s.share_texture();
  s.update_texture();
  glDrawArrays(GL_POINTS, 0, 1);  // bound_to_other_unit: gl-binding
}

void stride_of_three(bool fault) {
  Scene s;
  s.share_buffer(fault ? 12 : 16);
  s.update_vertices();
  glDrawArrays(GL_POINTS, 0, vertex_count);  // stride_of_three: vertex-layout
}

void rows_padded_by_gl(bool fault) {
  Scene s;
  constexpr int side = 33;
  glBufferData(GL_ARRAY_BUFFER, GLsizeiptr{side} * side * 4, nullptr, GL_DYNAMIC_DRAW);
  cudaGraphicsGLRegisterBuffer(&s.shared, s.buffer, 0);
  s.map();
  s.get_vertices();
  const std::vector<char> pixels(size_t{side} * side * 3, 1);
  cudaMemcpy(s.vertices, pixels.data(), pixels.size(), cudaMemcpyHostToDevice);
  s.unmap();
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, s.buffer);
  glBindTexture(flat, s.texture);
  glPixelStorei(GL_UNPACK_ALIGNMENT, fault ? 4 : 1);
  glTexImage2D(flat, 0, GL_RGB8, side, side, 0, GL_RGB, GL_UNSIGNED_BYTE, {});  // rows_padded_by_gl: gl-row-alignment
}

void registered_each_frame(bool fault) {
  Scene s;
  glBufferData(GL_ARRAY_BUFFER, vertex_bytes, nullptr, GL_DYNAMIC_DRAW);
  for (int frame = 0; frame < 40; ++frame) {
    if (frame > 0 && fault) cudaGraphicsUnregisterResource(s.shared);
    if (frame == 0 || fault)
      cudaGraphicsGLRegisterBuffer(&s.shared, s.buffer, 0);  // registered_each_frame: avoidable-copy
    s.update_vertices();
  }
  // The recorder has to leave this error for the program to find.
  glEnable(GL_TRIANGLES);
  Scene::draw();
}

void black_after_upload(bool fault) {
  Scene s;
  s.share_buffer();
  s.update_vertices();
  glBindTexture(flat, s.texture);
  glTexImage2D(flat, 0, GL_RGBA32F, 25, 20, 0, GL_RGBA, GL_FLOAT, nullptr);
  if (!fault) glTexParameteri(flat, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, s.buffer);
  glTexSubImage2D(flat, 0, 0, 0, 25, 20, GL_RGBA, GL_FLOAT, nullptr);
  glDrawArrays(GL_POINTS, 0, 1);  // black_after_upload: gl-incomplete
}

}  // namespace

#define CASE(name) {#name, name}

Cases gl_cases() {
  return {CASE(mapped_on_other_thread),
          CASE(unshareable_format),
          CASE(unsized_format),
          CASE(registered_empty),
          CASE(resized_after_registering),
          CASE(pointer_kept),
          CASE(unmapped_on_other_stream),
          CASE(used_after_unmap),
          CASE(mapped_twice),
          CASE(drawn_while_mapped),
          CASE(pointer_of_image),
          CASE(written_read_only),
          CASE(no_mip_levels),
          CASE(bound_to_other_unit),
          CASE(stride_of_three),
          CASE(rows_padded_by_gl),
          CASE(registered_each_frame),
          CASE(black_after_upload)};
}

}  // namespace faults
