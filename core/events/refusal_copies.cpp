// Which copies and sets CUDA refuses.
#include "core/events/refusal_parts.hpp"
#include "core/events/regions.hpp"

namespace texscope::refusals {
namespace {

/// The runtime's own check, before the driver's. `size` is in the call's units.
Result check_pitch(Form form, const CopySide& side, Extent size, const std::string& key) {
  if (form == Form::flat || side.as_array || (size.height == 1 && size.depth == 1)) return std::nullopt;
  if (size.width > side.pitch_bytes) {
    return error(Status::invalid_pitch_value, "row-pitch", key + "_pitch",
                 "A width of {} doesn't fit in a pitch of {} B.", size.width, side.pitch_bytes);
  }
  if (form == Form::volume && size.depth > 1 && size.height > side.slice_rows) {
    return error(Status::invalid_pitch_value, "slice-pitch", key + "_rows",
                 "Slices of {} rows don't fit in a ysize of {}.", size.height, side.slice_rows);
  }
  return std::nullopt;
}

/// The driver's check. A pitch or a ysize of 0 stands for the box's own.
Result check_box(Form form, const CopySide& side, std::int64_t x_bytes, Extent size, const std::string& key,
                 const Limits& limits) {
  if (form == Form::flat) return std::nullopt;
  if (side.pitch_bytes > limits.max_copy_pitch_bytes) {
    return invalid("size-limit", key + "_pitch", "The pitch of {} B is above the limit of {} B.", side.pitch_bytes,
                   limits.max_copy_pitch_bytes);
  }
  if (side.pitch_bytes > 0 && x_bytes + size.width > side.pitch_bytes) {
    return invalid("row-pitch", key + "_pitch", "Rows of {} B from x = {} B don't fit in a pitch of {} B.", size.width,
                   x_bytes, side.pitch_bytes);
  }
  if (form == Form::volume && side.slice_rows > 0 && side.at.y + size.height > side.slice_rows) {
    return invalid("slice-pitch", key + "_rows", "{} rows from y = {} don't fit in a ysize of {}.", size.height,
                   side.at.y, side.slice_rows);
  }
  return std::nullopt;
}

Result check_array(const Copy& call, const CopySide& side, const Region& region, const Resource& array,
                   const std::string& key) {
  const std::int64_t texel_bytes = array.shape.format.bytes();
  const std::int64_t x_bytes = side.at.x * (call.form == Form::volume ? texel_bytes : 1);
  const Extent size = array.shape.size;
  if (x_bytes + region.size.width > size.width * texel_bytes || side.at.y + region.size.height > size.height ||
      side.at.z + region.size.depth > size.depth) {
    return invalid("range-overrun", key,
                   "The copy covers {} B x {} x {} from ({} B, {}, {}), but `{}` is {} B x {} x {}.", region.size.width,
                   region.size.height, region.size.depth, x_bytes, side.at.y, side.at.z, array.name,
                   size.width * texel_bytes, size.height, size.depth);
  }
  return std::nullopt;
}

Result check_memory(const Ledger& ledger, const Resource& memory, const Region& region, const std::string& key) {
  if (memory.kind == Kind::host) return std::nullopt;
  if (memory.null) return check_handle(ledger, memory.id, Kind::memory, key, Status::invalid_value);
  // The driver takes an address that it doesn't know for host memory, and copies there.
  if (Result bad = check_handle(ledger, memory.id, Kind::memory, key, Status::invalid_value)) return bad;
  if (region.fits(memory.size_bytes)) return std::nullopt;
  const Refusal overrun = invalid("range-overrun", key, "The call covers bytes {} to {} of `{}`, which has {} B.",
                                  region.offset_bytes, region.end_bytes(), memory.name, memory.size_bytes);
  const bool starts_inside = region.offset_bytes >= 0 && region.offset_bytes < memory.size_bytes;
  return starts_inside ? overrun : as(Refusal::How::unsafe, overrun);
}

Result check_direction(const Copy& call, const CopySide& side, const Resource& resource, bool source) {
  if (call.kind == CopyKind::inferred) return std::nullopt;
  const bool says_device = (static_cast<int>(call.kind) & (source ? 2 : 1)) != 0;
  const bool volume = call.form == Form::volume;
  if (side.as_array && !says_device && (source || !volume)) {
    return error(volume ? Status::invalid_value : Status::invalid_memcpy_direction, "host-pointer", "kind",
                 "The copy's kind says that `{}` is host memory, but it is an array.", resource.name);
  }
  if (says_device && resource.kind == Kind::host) {
    return invalid("host-pointer", "kind", "The copy's kind says that `{}` is on the device, but it is host memory.",
                   resource.name);
  }
  return std::nullopt;
}

}  // namespace

Result check(const Copy& call, const Ledger& ledger) {
  if (call.size.width == 0 || call.size.height == 0 || call.size.depth == 0) return std::nullopt;
  const auto each_side = [&](const auto& test) {
    const Result bad = test(call.from, ledger[call.from.pointer.base], region_of(call, call.from, ledger), "from");
    return bad ? bad : test(call.to, ledger[call.to.pointer.base], region_of(call, call.to, ledger), "to");
  };
  using Side = const CopySide&;
  using Key = const std::string&;
  if (Result bad = each_side([&](Side side, const Resource& resource, const Region&, Key key) {
        return side.as_array
                   ? check_handle(ledger, resource.id, Kind::array, key,
                                  call.form == Form::volume ? Status::invalid_value : Status::invalid_resource_handle)
                   : std::nullopt;
      })) {
    return bad;
  }
  const auto directions = [&](bool of_arrays) {
    return each_side([&](Side side, const Resource& resource, const Region&, Key key) {
      return side.as_array == of_arrays ? check_direction(call, side, resource, key == "from") : std::nullopt;
    });
  };
  if (Result bad = call.form == Form::volume ? directions(true) : std::nullopt) return bad;
  if (Result bad = each_side([&](Side side, const Resource&, const Region&, Key key) {
        return check_pitch(call.form, side, call.size, key);
      })) {
    return bad;
  }
  if (Result bad = directions(true)) return bad;
  // Measured: one row with a pitch of 0 is copied, but crashes the process if it overruns its array.
  if (call.form == Form::rows && call.from.as_array != call.to.as_array &&
      (call.from.as_array ? call.to : call.from).pitch_bytes == 0) {
    const Result bad = each_side([&](Side side, const Resource& resource, const Region& region, Key key) {
      return side.as_array ? check_array(call, side, region, resource, key) : std::nullopt;
    });
    if (bad) return as(Refusal::How::crash, *bad);
  }
  if (Result bad = directions(false)) return bad;
  const TexelType from = ledger[call.from.pointer.base].shape.format;
  const TexelType to = ledger[call.to.pointer.base].shape.format;
  if (call.form == Form::volume && call.from.as_array && call.to.as_array && from.bytes() != to.bytes()) {
    return invalid("channel-format", "to", "A 3D copy between arrays needs texels of one size, not {} and {}.",
                   name_of(from), name_of(to));
  }
  return each_side([&](Side side, const Resource& resource, const Region& region, Key key) {
    if (side.as_array) return check_array(call, side, region, resource, key);
    const Result bad =
        check_box(call.form, side, side.at.x * width_unit_bytes(call, ledger), region.size, key, ledger.limits());
    return bad ? bad : check_memory(ledger, resource, region, key);
  });
}

Result check(const Set& call, const Ledger& ledger) {
  const Region region = region_of(call);
  const Resource& target = ledger[call.to.pointer.base];
  if (region.empty()) return std::nullopt;
  if (target.kind != Kind::memory && !target.null) {
    return invalid(target.kind == Kind::host ? "host-pointer" : "array-vs-pointer", "to",
                   "`{}` is {}, and cudaMemset takes device memory.", target.name, describe(target.kind));
  }
  if (Result bad = check_pitch(call.form, call.to, call.size, "to")) {
    bad->status = Status::invalid_value;
    return bad;
  }
  if (call.form == Form::volume && call.size.height > call.to.slice_rows) {
    return invalid("slice-pitch", "to_rows", "{} rows don't fit in a ysize of {}.", call.size.height,
                   call.to.slice_rows);
  }
  return check_memory(ledger, target, region, "to");
}

}  // namespace texscope::refusals
