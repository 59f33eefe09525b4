// The format of a recording: a program's calls with their raw handles, and what the recorder saw around them.
// A record is a Head, the body that its Op names, and a tail of any length. All of it is little-endian.
#pragma once

#include <array>
#include <cstdint>

namespace texscope::watch {

/// Every field of a body is one of these, so no body has padding.
using Word = std::uint64_t;
using Triple = std::array<Word, 3>;

/// A file starts with these bytes. The last is the format's version.
constexpr std::array<char, 16> file_signature = {'t', 'e', 'x', 's', 'c', 'o', 'p',  'e',
                                                 ' ', 'w', 'a', 't', 'c', 'h', '\n', 1};

/// The most bytes of one look at memory, and of one module's PTX.
constexpr Word max_tail_bytes = Word{64} << 20;

/// The numbers are part of the format: add at the end.
enum class Op : std::uint16_t {
  started,
  trouble,
  ended,
  device,
  stack,
  line,
  memory,
  array,
  level,
  transfer,
  fill,
  texture,
  surface,
  release,
  stream,
  order,
  last_error,
  unseen,
  ptx,
  kernel,
  look,
  run,
  graph,
  node,
  graph_run,
  registration,
  map_flags,
  mapping,
  mapped,
  gl_context,
  gl_object,
  gl_storage,
  gl_delete,
  gl_use,
  gl_sample,
  gl_vertices,
  gl_pixels,
  gl_finish,
  frame,
};

/// When, in a call, a record was made.
enum class Phase : std::uint16_t {
  returned,
  entered,  ///< Of a call that may crash. If it doesn't, the same record follows as `returned`.
  in_graph  ///< Describes the last Node, and runs at each GraphRun.
};

struct Head {
  std::uint32_t size_bytes = 0;  ///< With the head.
  Op op = Op::started;
  Phase phase = Phase::returned;
  std::uint32_t process = 0;
  std::uint32_t thread = 0;   ///< Counts from 0.
  std::uint32_t context = 0;  ///< CUDA's.
  std::uint32_t site = 0;     ///< One function, called through one chain of callers. 0 for none.
  std::int32_t status = 0;    ///< A cudaError_t or a CUresult.
  std::uint32_t reserved = 0;
};

// The process.

/// CUDA has started, and the recorder has its callbacks. Tail: the program's name.
struct Started {
  static constexpr Op op = Op::started;
};

/// The recorder can't work. Tail: why.
struct Trouble {
  static constexpr Op op = Op::trouble;
};

/// The program that texscope started has ended.
struct Ended {
  static constexpr Op op = Op::ended;
  Word exit_status = 0;
  Word signal = 0;
};

/// Tail: its name.
struct DeviceFacts {
  static constexpr Op op = Op::device;
  Word texture_alignment_bytes = 0;
  Word pitch_alignment_bytes = 0;
  Word reads_pageable_memory = 0;
};

/// Defines the head's site. Tail: lines of text. The function; then "OFFSET PATH" for each return address, innermost
/// first; then Python's traceback, if there is one. texscope turns it into a SourceLine.
struct Stack {
  static constexpr Op op = Op::stack;
};

/// Defines the head's site. Tail: lines of text. The function, the file, the statement, and the callers.
struct SourceLine {
  static constexpr Op op = Op::line;
  Word line = 0;  ///< 0 without debug information. Then the file is the calling function and its module.
};

// Storage. A `form` is 0, 1 or 2 for the plain, the 2D and the 3D call of a family.

struct NewMemory {
  static constexpr Op op = Op::memory;
  Word address = 0;
  Word form = 0;
  Triple size{};  ///< The width is bytes.
  Word pitch_bytes = 0;
  Word shared = 0;  ///< The host, or another mapping, can write it unseen: pinned, managed or virtual memory.
};

struct ChannelFormat {
  Word kind = 3;  ///< 0 signed, 1 unsigned, 2 float; anything else is a format that texscope doesn't model.
  Word bits = 0;
  Word channels = 0;
};

struct NewArray {
  static constexpr Op op = Op::array;
  Word handle = 0;
  Word form = 0;
  ChannelFormat format;
  Triple size{};
  Word flags = 0;  ///< 1 layered, 2 surface, 4 cube map, 8 gather.
  Word mipmapped = 0;
  Word levels = 0;
};

struct NewLevel {
  static constexpr Op op = Op::level;
  Word handle = 0;
  Word mipmapped = 0;
  Word level = 0;
};

struct TransferSide {
  Word address = 0;  ///< 0 for a symbol.
  Word is_array = 0;
  Word pitch_bytes = 0;
  Word slice_rows = 0;
  Triple at{};
};

/// A stream is 0 for the legacy default stream. A thread's own default stream is this plus the thread.
constexpr Word per_thread_streams = 0x10;

struct Transfer {
  static constexpr Op op = Op::transfer;
  Word form = 0;
  TransferSide to;
  TransferSide from;
  Triple size{};
  Word kind = 4;          ///< cudaMemcpyKind.
  Word counts_bytes = 0;  ///< The driver's 3D copy, whose width is bytes even with an array.
  Word stream = 0;
  Word async = 0;
};

struct Fill {
  static constexpr Op op = Op::fill;
  Word form = 0;
  TransferSide to;
  Triple size{};
  Word value = 0;
  Word stream = 0;
  Word async = 0;
};

struct NewTexture {
  static constexpr Op op = Op::texture;
  Word handle = 0;
  Word type = 0;  ///< cudaResourceType.
  Word source = 0;
  ChannelFormat format;
  Triple size{};  ///< Of linear memory in bytes, and of pitched memory in texels.
  Word pitch_bytes = 0;
  Word has_view = 0;
  Word allocation = 0;  ///< Where the driver says that the memory's allocation starts; 0 for pageable memory.
  Word allocation_bytes = 0;
  Triple address_modes{};
  Word filter = 0;
  Word normalized_read = 0;
  Word driver_api = 0;  ///< Whose normalized read applies to 8- and 16-bit integers only.
  Word srgb = 0;
  Word normalized_coordinates = 0;
  Word mip_filter = 0;
  Word seamless = 0;
  std::array<float, 4> border_color{};
  std::array<float, 4> mip_bias_min_max{};
};

struct NewSurface {
  static constexpr Op op = Op::surface;
  Word handle = 0;
  Word array = 0;
};

struct Release {
  static constexpr Op op = Op::release;
  enum class What : Word { memory, array, mipmapped_array, texture, surface, stream, event, registration, pinned };
  Word handle = 0;
  What what = What::memory;
};

/// The handles that a call has the driver follow as arrays, which crashes it if they are none; 0 for the rest.
using ArrayHandles = std::array<Word, 2>;
inline ArrayHandles arrays_of(const NewLevel& call) { return {call.mipmapped}; }
inline ArrayHandles arrays_of(const NewTexture& call) { return {call.type < 2 ? call.source : 0}; }
inline ArrayHandles arrays_of(const NewSurface& call) { return {call.array}; }
inline ArrayHandles arrays_of(const Transfer& call) {
  return {call.to.is_array != 0 ? call.to.address : 0, call.from.is_array != 0 ? call.from.address : 0};
}
inline ArrayHandles arrays_of(const Release& call) {
  return {call.what == Release::What::array || call.what == Release::What::mipmapped_array ? call.handle : 0};
}

// Order.

struct NewStream {
  static constexpr Op op = Op::stream;
  Word handle = 0;
  Word non_blocking = 0;
};

struct Order {
  static constexpr Op op = Op::order;
  /// A query that finds the work done counts as a wait for it.
  enum class What : Word { record, stream_waits, wait_for_stream, wait_for_event, wait_for_device };
  What what = What::wait_for_device;
  Word stream = 0;
  Word event = 0;
};

/// cudaGetLastError or cudaPeekAtLastError, when it has an error to give.
struct LastError {
  static constexpr Op op = Op::last_error;
};

/// A call that may write storage or order work in a way that is not recorded.
struct Unseen {
  static constexpr Op op = Op::unseen;
};

// Kernels.

/// Tail: the PTX of a module that was loaded.
struct PtxModule {
  static constexpr Op op = Op::ptx;
  enum class Packing : Word { none, lz4, zstd };
  Packing packing = Packing::none;
  Word text_bytes = 0;
};

struct KernelParameter {
  std::uint32_t offset_bytes = 0;
  std::uint32_t size_bytes = 0;
};

/// Tail: the parameters, then the name.
struct KernelFacts {
  static constexpr Op op = Op::kernel;
  Word id = 0;
  Word parameter_count = 0;
};

/// Tail: memory, or the packed texels of an array's first level, around the thread's next Run.
struct Look {
  static constexpr Op op = Op::look;
  Word address = 0;  ///< Or the array's handle.
  Word is_array = 0;
  Word after = 0;
};

/// A launch. Tail: the arguments, laid out as the parameters say.
struct Run {
  static constexpr Op op = Op::run;
  Word kernel = 0;
  Triple grid{};
  Triple block{};
  Word stream = 0;
  Word waited = 0;  ///< The recorder saw the kernel end,
  Word fault = 0;   ///< and with this error.
};

/// An executable graph is made, changed or destroyed. What it did before is forgotten, and its nodes follow.
struct NewGraph {
  static constexpr Op op = Op::graph;
  Word handle = 0;
};

/// Adds or replaces a node, which the thread's next record describes. Nodes come in an order in which they can run.
struct Node {
  static constexpr Op op = Op::node;
  Word graph = 0;
  Word handle = 0;
};

struct GraphRun {
  static constexpr Op op = Op::graph_run;
  Word graph = 0;
  Word stream = 0;
};

// Interop. GL's enumerants are numbers.

/// A GL object as a program names it.
struct GlName {
  enum class What : Word { buffer, texture, renderbuffer };
  Word context = 0;
  What what = What::buffer;
  Word number = 0;

  auto operator<=>(const GlName&) const = default;
};

struct NewRegistration {
  static constexpr Op op = Op::registration;
  Word handle = 0;
  GlName object;
  Word target = 0;
  Word flags = 0;  ///< cudaGraphicsRegisterFlags.
};

struct NewMapFlags {
  static constexpr Op op = Op::map_flags;
  Word registration = 0;
  Word flags = 0;
};

/// Tail: the registrations.
struct Mapping {
  static constexpr Op op = Op::mapping;
  Word unmap = 0;
  Word stream = 0;
  Word gl_context = 0;  ///< The thread's current one.
};

struct NewMapped {
  static constexpr Op op = Op::mapped;
  Word handle = 0;
  Word registration = 0;
  Release::What what = Release::What::memory;
  Word layer = 0;
  Word level = 0;
  Word size_bytes = 0;
};

/// Before a registration. Tail: GL_RENDERER.
struct GlContextFacts {
  static constexpr Op op = Op::gl_context;
  Word nvidia = 0;  ///< By GL_VENDOR.
};

/// What GL says of an object: before its registration, and then whenever that may have changed.
struct GlObjectFacts {
  static constexpr Op op = Op::gl_object;
  GlName object;
  Word exists = 0;
  Word target = 0;
  Word format = 0;
  Triple size{};    ///< A buffer's width is bytes.
  Word levels = 0;  ///< A bit for each level whose image fits the first.
  Word immutable_levels = 0;
};

/// A call that gives an object new storage.
struct GlStorage {
  static constexpr Op op = Op::gl_storage;
  GlName object;
  Word format = 0;
  Word pixel_type = 0;
};

// The others are only for registered objects.

struct GlDelete {
  static constexpr Op op = Op::gl_delete;
  GlName object;
};

/// A use that no other record describes.
struct GlUse {
  static constexpr Op op = Op::gl_use;
  GlName object;
  Word writes = 0;
};

/// A draw that samples a texture.
struct GlSample {
  static constexpr Op op = Op::gl_sample;
  GlName object;
  Word sampler_target = 0;
  Word sampler_prefix = 0;  ///< 'i' or 'u', as in usampler2D, or 0.
  Word sampler_unit = 0;
  Word bound_unit = 0;
  Word min_filter = 0;
  Word mag_filter = 0;
  Word base_level = 0;
  Word max_level = 0;
};

/// A draw that takes a vertex attribute from a buffer.
struct GlVertices {
  static constexpr Op op = Op::gl_vertices;
  GlName object;
  Word components = 0;
  Word type = 0;
  Word stride_bytes = 0;
  Word offset_bytes = 0;
  Word first = 0;
  Word count = 0;  ///< 0 where it is not known.
};

/// Pixels that go from a pixel buffer to a texture or the window, or with `packs`, the other way.
struct GlPixelTransfer {
  static constexpr Op op = Op::gl_pixels;
  GlName object;
  Word packs = 0;
  Word offset_bytes = 0;
  Triple size{};
  Word format = 0;
  Word type = 0;
  Word alignment = 0;
  Word row_length = 0;
};

/// glFinish, or a wait for a fence.
struct GlFinish {
  static constexpr Op op = Op::gl_finish;
};

/// A swap of a window's buffers.
struct Frame {
  static constexpr Op op = Op::frame;
};

}  // namespace texscope::watch
