// Which arrays, texture objects and surface objects CUDA refuses to make.
#include <algorithm>

#include "core/events/refusal_parts.hpp"
#include "core/texture/refusal.hpp"

namespace texscope::refusals {
namespace {

bool within(Extent size, Extent limit) {
  return size.width <= limit.width && size.height <= limit.height && size.depth <= limit.depth;
}

Result check_format(TexelType format) {
  if (format.channels != 3 && format.channels <= 4 && size_bytes(format.scalar) <= 4) return std::nullopt;
  return error(Status::invalid_channel_descriptor, "channel-format", "format",
               "CUDA has no {} format: a texel has 1, 2 or 4 channels of 8, 16 or 32 bits.", name_of(format));
}

Result check_sampler(TextureKind kind, TexelType format, const SamplerState& state) {
  const std::optional<SamplerRefusal> refusal = sampler_refusal(kind, format, state);
  if (!refusal) return std::nullopt;
  return error(refusal->status, refusal->key == "seamless" ? "refused-call" : "read-mode", std::string(refusal->key),
               "The texture's format is {}, but {}.", name_of(format), refusal->reason);
}

Result check_memory(const CreateTexture& call, const Ledger& ledger) {
  const Resource& source = ledger[call.source.base];
  const Limits& limits = ledger.limits();
  if (source.null) return check_handle(ledger, source.id, Kind::memory, "source", Status::invalid_value);
  if (source.kind != Kind::memory && source.kind != Kind::host) {
    return as(Refusal::How::unsafe,
              invalid("array-vs-pointer", "source", "`{}` is {}, but a {} texture takes device memory.", source.name,
                      describe(source.kind), call.type == ResourceType::linear ? "linear" : "pitched"));
  }
  if (call.source.offset_bytes % limits.texture_alignment_bytes != 0) {
    return invalid("base-alignment", "source",
                   "The texture starts {} B into `{}`, which is no multiple of the texture alignment of {} B.",
                   call.source.offset_bytes, source.name, limits.texture_alignment_bytes);
  }
  if (call.type == ResourceType::linear) {
    const std::int64_t texels = call.size_bytes / call.format.bytes();
    const std::int64_t most = limits.largest(TextureKind::linear).width;
    if (texels <= most) return std::nullopt;
    return invalid("size-limit", "size_bytes", "{} B are {} texels, and a linear texture has at most {}.",
                   call.size_bytes, texels, most);
  }
  if (call.pitch_bytes % limits.pitch_alignment_bytes != 0) {
    return invalid("pitch-alignment", "pitch_bytes",
                   "The pitch of {} B is no multiple of the device's pitch alignment of {} B.", call.pitch_bytes,
                   limits.pitch_alignment_bytes);
  }
  if (call.pitch_bytes > limits.max_texture_pitch_bytes) {
    return invalid("size-limit", "pitch_bytes", "The pitch of {} B is above the limit of {} B.", call.pitch_bytes,
                   limits.max_texture_pitch_bytes);
  }
  if (const Extent most = limits.largest(TextureKind::pitched); !within(call.size, most)) {
    return invalid("size-limit", "size", "A pitched texture has at most {} texels, not {} x {}.", to_string(most),
                   call.size.width, call.size.height);
  }
  return std::nullopt;
}

}  // namespace

Result check(const AllocateArray& call, const Ledger& ledger) {
  const ArrayShape shape = shape_of(call);
  const Extent size = call.size;
  const auto bad_size = [&](std::string_view rule) {
    return invalid("size-limit", "size", "The extent is ({}, {}, {}), but {}.", size.width, size.height, size.depth,
                   rule);
  };
  if (size.width == 0) return bad_size("an array's width is at least 1");
  if (call.flags.layered && size.depth == 0) return bad_size("a layered array has at least one layer");
  if (!call.flags.layered && size.height == 0 && size.depth > 0) return bad_size("a 3D array's height is at least 1");
  if (call.flags.cubemap &&
      (size.width != size.height || (call.flags.layered ? size.depth % 6 != 0 : size.depth != 6))) {
    return bad_size("a cube map is square, with a depth of 6 for each cube");
  }
  if (Result bad = check_format(call.format)) return bad;
  if (call.flags.gather && shape.kind != TextureKind::array_2d) {
    return invalid("refused-call", "flags", "Only a plain 2D array can be made for gather.");
  }
  const Limits& limits = ledger.limits();
  Extent most = limits.largest(shape.kind);
  if (call.flags.gather || call.mip_levels || (call.flags.surface && shape.kind == TextureKind::array_1d)) {
    most.width = std::min(most.width, limits.max_special_side);
    most.height = std::min(most.height, limits.max_special_side);
  }
  const bool has_alternate = shape.kind == TextureKind::array_3d && !call.flags.surface;
  if (within(shape.size, most) || (has_alternate && within(shape.size, limits.max_alternate_3d))) {
    return std::nullopt;
  }
  return bad_size("the limit for such an array is " + to_string(most));
}

Result check(const GetLevel& call, const Ledger& ledger) {
  if (Result bad =
          check_handle(ledger, call.mipmapped, Kind::mipmapped_array, "array", Status::invalid_resource_handle))
    return bad;
  const Resource& array = ledger[call.mipmapped];
  if (call.level < array.shape.levels) return std::nullopt;
  return invalid("range-overrun", "level", "`{}` has levels 0 to {}, and no level {}.", array.name,
                 array.shape.levels - 1, call.level);
}

Result check(const CreateTexture& call, const Ledger& ledger) {
  if (call.type == ResourceType::linear || call.type == ResourceType::pitch_2d) {
    if (Result bad = check_format(call.format)) return bad;
    if (Result bad = check_sampler(TextureKind::linear, call.format, call.state)) return bad;
    return check_memory(call, ledger);
  }
  const Kind wanted = call.type == ResourceType::array ? Kind::array : Kind::mipmapped_array;
  if (Result bad = check_handle(ledger, call.source.base, wanted, "source", Status::invalid_resource_handle))
    return bad;
  const ArrayShape& shape = ledger[call.source.base].shape;
  return check_sampler(shape.kind, shape.format, call.state);
}

Result check(const CreateSurface& call, const Ledger& ledger) {
  return check_handle(ledger, call.array, Kind::array, "array", Status::invalid_resource_handle);
}

}  // namespace texscope::refusals
