// Lays logical data out as the bytes of host memory.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/base/parallel.hpp"
#include "core/run/data.hpp"

namespace texscope {
namespace {

bool is_packed(const DataLayout& layout, const Image& values) {
  return !layout.record && layout.arrangement == Arrangement::interleaved && !layout.bottom_up &&
         layout.offset_bytes == 0 && std::ranges::is_sorted(layout.channel_order) &&
         layout.element_bytes == values.type.bytes() && layout.row_pitch_bytes == values.row_bytes() &&
         layout.slice_pitch_bytes == values.row_bytes() * values.size.height;
}

std::int64_t total_bytes(const DataLayout& layout) {
  if (layout.arrangement == Arrangement::nv12) {
    return layout.offset_bytes + layout.slice_pitch_bytes +
           capped_product({layout.row_pitch_bytes, layout.size.height / 2});
  }
  const std::int64_t planes = layout.arrangement == Arrangement::planar ? layout.type.channels : 1;
  return layout.offset_bytes + capped_product({layout.slice_pitch_bytes, layout.size.depth, planes});
}

/// Puts the numbers in `place` of `count` texels of one row.
void lay_out_run(const Image& values, const DataLayout& layout, Position at, std::int64_t count, int place,
                 std::byte* bytes) {
  const std::int64_t step = layout.arrangement == Arrangement::nv12 && place > 0 ? 2 : 1;
  const std::optional<std::int64_t> row = offset_in(layout, {0, at.y, at.z}, place);
  if (!row) return;
  const Scalar scalar = values.type.scalar;
  const Scalar stored = layout.record ? layout.record->leaves[place].scalar : scalar;
  const std::byte* const from = values.texel({0, at.y, at.z}) + layout.channel_order[place] * size_bytes(scalar);
  const auto each = [&](auto move) {
    const std::int64_t from_step = values.type.bytes();
    const std::int64_t to_step = layout.element_bytes;
    for (std::int64_t x = at.x + at.x % step, end = at.x + count; x < end; x += step)
      move(from + x * from_step, bytes + *row + x * to_step);
  };
  if (stored != scalar)
    return each([&](const std::byte* value, std::byte* to) { store_scalar(stored, load_scalar(scalar, value), to); });
  visit_scalar(scalar, [&]<class T>(T) {
    each([](const std::byte* value, std::byte* to) { std::memcpy(to, value, sizeof(T)); });
  });
}

}  // namespace

std::optional<std::int64_t> offset_in(const DataLayout& layout, Position at, int place) {
  const std::int64_t scalar_bytes = size_bytes(layout.type.scalar);
  if (layout.bottom_up) at.y = layout.size.height - 1 - at.y;
  std::int64_t within = layout.record ? layout.record->leaves[place].offset_bytes : place * scalar_bytes;
  if (layout.arrangement == Arrangement::planar) {
    at.z += place * layout.size.depth;
    within = 0;
  } else if (layout.arrangement == Arrangement::nv12 && place > 0) {
    if (at.x % 2 != 0 || at.y % 2 != 0) return std::nullopt;
    at = {at.x, at.y / 2, 1};
    within -= scalar_bytes;
  }
  return layout.offset_bytes + at.z * layout.slice_pitch_bytes + at.y * layout.row_pitch_bytes +
         at.x * layout.element_bytes + within;
}

DataLayout packed_layout(const DataSet& data) {
  DataLayout layout{data.name, data.values.type, data.values.size, data.record};
  layout.channel_order.resize(layout.type.channels);
  std::iota(layout.channel_order.begin(), layout.channel_order.end(), 0);
  layout.element_bytes = data.record ? data.record->size_bytes : layout.type.bytes();
  layout.row_pitch_bytes = layout.element_bytes * layout.size.width;
  layout.slice_pitch_bytes = layout.row_pitch_bytes * layout.size.height;
  return layout;
}

AllocateHost lay_out(Id id, const DataSet& data, const DataLayout& layout) {
  const Image& values = data.values;
  if (is_packed(layout, values)) return {id, values.bytes, layout};
  const Bytes bytes = Bytes::zeroed(total_bytes(layout));
  parallel_for(values.size.count(), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
    constexpr std::int64_t run_texels = 512;
    for (std::int64_t first = begin, count = 0; first < end; first += count) {
      const Position at = position_of(first, values.size);
      count = std::min({run_texels, end - first, values.size.width - at.x});
      for (int place = 0; place < values.type.channels; ++place)
        lay_out_run(values, layout, at, count, place, bytes.data());
    }
  });
  return {id, bytes, layout};
}

Intent intent_of(const DataLayout& layout) {
  Intent meant{layout.type,
               layout.element_bytes,
               layout.size,
               layout.row_pitch_bytes,
               layout.slice_pitch_bytes / layout.row_pitch_bytes,
               true};
  if (layout.arrangement == Arrangement::interleaved) return meant;
  meant.type.channels = 1;
  if (layout.arrangement == Arrangement::planar) meant.size.depth *= layout.type.channels;
  return meant;
}

}  // namespace texscope
