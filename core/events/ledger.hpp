// What exists after a run of events, and in which state. It knows no contents, so it serves any device and the rules.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <string>

#include "core/events/event.hpp"

namespace texscope {

/// The device's limits. The defaults were measured on an H100.
struct Limits {
  std::int64_t texture_alignment_bytes = 512;
  std::int64_t pitch_alignment_bytes = 32;
  std::int64_t pitch_rounding_bytes = 512;  ///< What cudaMallocPitch rounds rows up to.
  std::int64_t max_texture_pitch_bytes = 2097120;
  std::int64_t max_copy_pitch_bytes = 2147483647;
  /// By TextureKind. The depth of a layered array is its layers, and that of a cube its faces.
  std::array<Extent, 9> max_size = {{{1 << 28, 1, 1},
                                     {131072, 65000, 1},
                                     {131072, 1, 1},
                                     {131072, 65536, 1},
                                     {16384, 16384, 16384},
                                     {32768, 1, 2048},
                                     {32768, 32768, 2048},
                                     {32768, 32768, 6},
                                     {32768, 32768, 2046}}};
  Extent max_alternate_3d = {8192, 8192, 32768};
  std::int64_t max_special_side = 32768;  ///< Of arrays with mip levels or for gather, and of 1D surfaces.

  Extent largest(TextureKind kind) const { return max_size[static_cast<std::size_t>(kind)]; }
};

/// An array or a GL texture. Its bytes count as packed: level after level, slice after slice, row after row.
struct ArrayShape {
  TextureKind kind = TextureKind::array_2d;
  TexelType format;
  Extent size{0, 0, 0};  ///< Layers and cube faces are the depth.
  int levels = 1;
  bool surface = false;
  bool gather = false;

  Extent level_size(int level) const;
  std::int64_t level_offset_bytes(int level) const;
  std::int64_t bytes() const { return level_offset_bytes(levels); }
  /// The length of the whole mip chain.
  int most_levels() const;
};

ArrayShape shape_of(const AllocateArray& call);

struct Resource {
  Id id = Id::none;
  Kind kind = Kind::none;
  std::string name;
  Place origin;
  std::int64_t event = 0;  ///< The one that made it, or that last gave a GL object storage.
  bool null = true;        ///< The call that should have made it failed, or asked for no bytes.
  bool destroyed = false;

  /// What it was made from: a level's mipmapped array, a texture's or surface's source, a registration's GL object, a
  /// mapped pointer's or array's registration, a buffer texture's buffer.
  Id parent = Id::none;
  Id storage = Id::none;          ///< The resource that owns its bytes; itself, for an allocation or a GL object.
  std::int64_t offset_bytes = 0;  ///< Where its bytes start within that.
  std::int64_t size_bytes = 0;

  std::int64_t pitch_bytes = 0;  ///< Of pitched memory, host data or a pitched texture.
  Allocate allocation;           ///< Device memory, as it was asked for.
  ArrayShape shape;              ///< Arrays, GL textures, and texture and surface objects.
  std::optional<DataLayout> layout;
  CreateTexture texture;

  std::string gl_target;
  std::string gl_format;  ///< As asked for.
  std::string gl_real_format;
  std::uint32_t gl_levels = 0;  ///< A bit for each level that has an image.
  bool gl_immutable = false;
  GlSampler gl_sampler;
  /// A GL object counts its storages, and a registration its maps. What is made from one keeps the count it saw.
  int serial = 0;
  int parent_serial = 0;

  int registrations = 0;  ///< Of a GL object, that are still alive.
  Register registration;  ///< With the map flags now in force.
  bool mapped = false;    ///< A registration, and its GL object.
  Id map_stream = Id::none;
  bool non_blocking = false;

  bool usable() const { return !null && !destroyed; }
  bool is_array() const { return kind == Kind::array || kind == Kind::mipmapped_array; }
  bool is_gl_image() const { return kind == Kind::gl_texture || kind == Kind::gl_renderbuffer; }
  bool holds_bytes() const { return storage == id && id != Id::none; }
};

/// Why a handle that was once good no longer leads to its bytes.
enum class Staleness { fresh, destroyed, unmapped, earlier_map, storage_replaced };

class Ledger {
 public:
  explicit Ledger(Limits limits = {}) : limits_(limits) {}

  void apply(const Event& event);

  /// A null resource of no kind for an id that was never made.
  const Resource& operator[](Id id) const;
  const std::deque<Resource>& resources() const { return resources_; }
  const Limits& limits() const { return limits_; }
  std::int64_t event_count() const { return event_count_; }
  /// The thread on which the GL context is current.
  std::optional<int> context_thread() const { return context_thread_; }
  /// What renders the GL context, if that is not the CUDA device; otherwise empty.
  const std::string& foreign_renderer() const { return foreign_renderer_; }

  /// Follows the resource's parents. `culprit` gets the one that is destroyed, unmapped or replaced.
  Staleness staleness(Id id, Id* culprit = nullptr) const;
  /// The registration that a mapped pointer or array, or an object over one, comes from; or a null resource.
  const Resource& registration_of(Id id) const;

 private:
  struct Update;

  Limits limits_;
  std::deque<Resource> resources_{1};
  std::int64_t event_count_ = 0;
  std::optional<int> context_thread_ = 0;
  std::string foreign_renderer_;
};

/// "640 x 480 float4", "307200 bytes in rows of 1536".
std::string describe(const Resource& resource);
/// "device memory", "an array", "a GL texture".
std::string describe(Kind kind);

}  // namespace texscope
