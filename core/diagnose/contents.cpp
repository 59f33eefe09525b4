// Follows how the data in each storage is laid out.
#include "core/diagnose/contents.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace texscope {
namespace {

/// The first of `known` that has the term's value, since that has the better name.
Term spelled_as(const Term& term, std::initializer_list<Term> known) {
  const auto* found = std::ranges::find(known, term.value, &Term::value);
  return found == known.end() ? term : *found;
}

/// An allocation's own pitch keeps its name, since it equals anything else only by luck.
Term pitch_spelled_as(const Term& pitch, std::initializer_list<Term> known) {
  return pitch.names.ends_with(".pitch") ? pitch : spelled_as(pitch, known);
}

void pack(Content& content, const Term& element) {
  content.stride[0] = element;
  content.stride[1] = content.row_bytes();
  content.stride[2] = content.stride[1] * content.size[1];
}

Content host_content(const Event& event, const DataLayout& layout, const Spelling& spelling) {
  const bool interleaved = layout.arrangement == Arrangement::interleaved;
  Content content{.type = TexelType{layout.type.scalar, interleaved ? layout.type.channels : 1},
                  .arrangement = layout.arrangement,
                  .planes = layout.arrangement == Arrangement::planar ? layout.type.channels : 1,
                  .channel_order = layout.channel_order,
                  .bottom_up = layout.bottom_up,
                  .offset_bytes = layout.offset_bytes,
                  .upload = Upload{event.as<AllocateHost>()->id, event.name, layout.data}};
  for (int axis = 0; axis < 3; ++axis) content.size[axis] = spelling.side(layout, axis);
  Term element = Term::size_of(*content.type);
  if (layout.record) {
    content.record = std::make_shared<StructLayout>(*layout.record);
    element = Term::constant(layout.record->size_bytes, fmt::format("sizeof({})", layout.record->name));
  }
  pack(content, spelled_as(Term::constant(layout.element_bytes), {element}));
  const std::int64_t pitch_bytes = layout.row_pitch_bytes;
  content.stride[1] = spelled_as(Term::named(pitch_bytes, event.name + ".pitch"), {content.stride[1]});
  const Term rows = spelling.term(event.origin.with("slice_rows"), 0,
                                  layout.slice_pitch_bytes / std::max<std::int64_t>(pitch_bytes, 1));
  content.stride[2] = content.stride[1] * spelled_as(rows, {content.size[1]});
  return content;
}

/// What a walk leaves, going by the walk alone.
Content walked_content(const Walk& walk) {
  Content content{.type = walk.type, .offset_bytes = walk.offset_bytes, .writer = walk};
  for (int axis = 0; axis < 3; ++axis) content.size[axis] = walk.axes[axis].count;
  pack(content, walk.type ? spelled_as(walk.axes[0].stride, {Term::size_of(*walk.type)}) : walk.axes[0].stride);
  if (walk.count(1) > 1) content.stride[1] = pitch_spelled_as(walk.axes[1].stride, {content.stride[1]});
  content.stride[2] = content.stride[1] * content.size[1];
  if (walk.count(2) > 1) content.stride[2] = spelled_as(walk.axes[2].stride, {content.stride[2]});
  return content;
}

/// The rows that a 2D or 3D copy takes of `content`, at the destination's strides.
void restride(Content& content, const Walk& to) {
  const Term slice_rows = content.stride[2] / content.stride[1];
  const Term width = to.row_bytes() / content.stride[0];
  const bool had_rows = content.has_rows();
  if (!had_rows || width.value < content.size[0].value) content.size[0] = width;
  const bool stacked = to.form == Form::rows && had_rows && to.count(1) > content.size[1].value;
  if (!stacked) {
    content.size[1] = spelled_as(to.axes[1].count, {content.size[1]});
    if (to.count(2) != content.size[2].value * content.planes) {
      content.size[2] = spelled_as(to.axes[2].count, {content.size[2]});
      content.planes = 1;
    }
  }
  content.stride[1] = pitch_spelled_as(to.axes[1].stride, {content.row_bytes(), content.stride[1]});
  const Term rows = stacked ? slice_rows : to.count(2) > 1 ? to.axes[2].stride / to.axes[1].stride : content.size[1];
  content.stride[2] = content.stride[1] * spelled_as(rows, {content.size[1]});
  content.offset_bytes = to.offset_bytes;
}

/// Joins the rows or slices of `piece` to those of `old`, if they follow them both in the source and in the target.
void join(Content& piece, const Content& old, const Content& source, std::int64_t source_offset_bytes) {
  const auto same = [&](int axis) {
    return piece.size[axis].value == old.size[axis].value && piece.stride[axis].value == old.stride[axis].value;
  };
  const int axis = same(1) && old.size[1].value == source.size[1].value ? 2 : 1;
  const std::int64_t count = old.size[axis].value;
  if (!old.writer || old.writer->by != Walk::By::copy || old.type != piece.type || source.planes > 1 || !same(0) ||
      piece.stride[axis].value != old.stride[axis].value ||
      (axis == 1 && (piece.size[2].value > 1 || old.size[2].value > 1)) ||
      count + piece.size[axis].value > source.size[axis].value ||
      piece.offset_bytes != old.offset_bytes + count * old.stride[axis].value ||
      source_offset_bytes != source.offset_bytes + count * source.stride[axis].value)
    return;
  piece.size[axis] = spelled_as(Term::constant(count + piece.size[axis].value), {source.size[axis]});
  if (axis == 1) piece.stride[2] = piece.stride[1] * piece.size[1];
  piece.offset_bytes = old.offset_bytes;
}

}  // namespace

Content shape_content(const Resource& storage, const Ledger& ledger, const Spelling& spelling) {
  Content content{.offset_bytes = storage.offset_bytes};
  if (storage.is_array() || storage.is_gl_image()) {
    content.type = storage.shape.format;
    content.size = sides_of(storage, ledger, spelling);
    pack(content, Term::size_of(storage.shape.format));
    return content;
  }
  const auto term = [&](const char* key, std::int64_t value) {
    return spelling.term(storage.origin.with(key), 0, value);
  };
  const Extent size = storage.allocation.size;
  const bool flat = storage.allocation.form == Form::flat;
  content.size = {flat ? term("bytes", storage.size_bytes) : term("width_bytes", size.width),
                  term("height", size.height), term("depth", size.depth)};
  pack(content, Term::constant(1));
  if (!flat) content.stride[1] = Term::named(storage.pitch_bytes, storage.name + ".pitch");
  content.stride[2] = content.stride[1] * content.size[1];
  return content;
}

Term Content::bytes() const {
  const Term slices = size[2] * Term::constant(planes);
  if (arrangement == Arrangement::nv12) return stride[2] + stride[1] * (size[1] / Term::constant(2));
  if (slices.value > 1) return stride[2] * slices;
  return has_rows() ? stride[1] * size[1] : row_bytes();
}

std::int64_t Content::end_bytes() const {
  const std::int64_t used_bytes =
      record || !type ? element_bytes() : std::min<std::int64_t>(type->bytes(), element_bytes());
  const std::int64_t row = row_bytes().value - element_bytes() + used_bytes;
  if (arrangement == Arrangement::nv12) return offset_bytes + bytes().value - stride[1].value + row;
  return Region{offset_bytes, {row, size[1].value, size[2].value * planes}, stride[1].value, stride[2].value}
      .end_bytes();
}

std::string Content::element_name() const { return record ? record->name : type ? name_of(*type) : "bytes"; }

const Content* Contents::at(Id storage, std::int64_t offset_bytes) const {
  const auto found = contents_.find(storage);
  if (found == contents_.end()) return nullptr;
  const auto holder = std::ranges::find_if(found->second, [&](const Content& content) {
    return content.offset_bytes <= offset_bytes && offset_bytes < content.end_bytes();
  });
  return holder == found->second.end() ? &found->second.front() : &*holder;
}

std::int64_t Contents::written_bytes(Id storage) const {
  const auto found = written_bytes_.find(storage);
  return found == written_bytes_.end() ? 0 : found->second;
}

void Contents::put(Id storage, Content content) {
  constexpr std::size_t max_parts = 8;
  const bool empty = std::ranges::any_of(content.size, [](const Term& side) { return side.value <= 0; });
  if (empty || std::ranges::any_of(content.stride, [](const Term& stride) { return stride.value <= 0; })) {
    contents_.erase(storage);
    return;
  }
  std::vector<Content>& parts = contents_[storage];
  std::erase_if(parts, [&](const Content& old) {
    return old.offset_bytes < content.end_bytes() && content.offset_bytes < old.end_bytes();
  });
  if (parts.size() == max_parts) parts.pop_back();
  parts.insert(parts.begin(), std::move(content));
}

void Contents::begin(const Event& event, std::span<const Effect> effects, const Ledger& ledger,
                     const Spelling& spelling) {
  walks_ = walks_of(event, effects, ledger, spelling);
  for (const Walk& walk : walks_) {
    const Resource& storage = ledger[walk.storage];
    const bool shaped = storage.kind == Kind::array || storage.is_gl_image();
    const bool whole = ledger[walk.through].shape.size == storage.shape.size;
    if (!walk.writes && shaped && whole && !contents_.contains(walk.storage))
      put(walk.storage, shape_content(storage, ledger, spelling));
  }
}

void Contents::follow_copy(const Walk& from, const Walk& to) {
  const Content* source = under(from);
  const bool picks_fields = source != nullptr && from.form != Form::flat && from.count(1) > 1 &&
                            source->size[0].value > 1 && from.count(0) <= source->element_bytes();
  if (picks_fields || (source == nullptr && to.as_array)) {
    contents_.erase(to.storage);
    return;
  }
  if (source == nullptr) return put(to.storage, walked_content(to));
  Content content = *source;
  if (content.upload && !content.upload->copy) content.upload->copy = from;
  if (to.form == Form::flat) {
    content.offset_bytes += to.offset_bytes - from.offset_bytes;
  } else {
    restride(content, to);
    if (const auto parts = contents_.find(to.storage); parts != contents_.end())
      join(content, parts->second.front(), *source, from.offset_bytes);
  }
  content.writer = to;
  put(to.storage, std::move(content));
}

void Contents::follow_store(const Walk& store) {
  if (const Content* old = under(store)) {
    // An update of some fields or of a part leaves the layout as it is.
    const bool keeps = store.stride(0) == old->element_bytes() &&
                       (store.count(1) == 1 || store.stride(1) == old->stride[1].value) &&
                       (store.count(2) == 1 || store.stride(2) == old->stride[2].value);
    const bool same_numbers = old->record || (old->type && old->type->scalar == store.type->scalar);
    if (keeps && same_numbers && store.offset_bytes >= old->offset_bytes && store.end_bytes <= old->end_bytes()) return;
  }
  Content content = walked_content(store);
  const std::int64_t scalar_bytes = size_bytes(store.type->scalar);
  const std::int64_t others = std::ssize(store.accesses) - 1;
  if (store.spread_bytes > 0 && store.spread_bytes < store.stride(0)) {
    content.type->channels += static_cast<int>(store.spread_bytes / scalar_bytes);
  } else if (store.type->channels == 1 && others > 0 && store.spread_bytes == others * content.bytes().value) {
    content.arrangement = Arrangement::planar;
    content.planes = static_cast<int>(others) + 1;
  }
  put(store.storage, std::move(content));
}

void Contents::end(const Event& event, std::span<const Effect> effects, const Spelling& spelling) {
  if (!event.outcome.ok()) return;
  for (const Effect& effect : effects) {
    if (!effect.writes) continue;
    written_bytes_[effect.storage] = std::max(written_bytes(effect.storage), effect.region.end_bytes());
    if (!effect.certain) contents_.erase(effect.storage);
  }
  if (const auto* host = event.as<AllocateHost>(); host != nullptr && host->layout)
    put(host->id, host_content(event, *host->layout, spelling));
  if (const auto* destroy = event.as<Destroy>()) {
    contents_.erase(destroy->target.base);
    written_bytes_.erase(destroy->target.base);
  }
  if (const auto* data = event.as<GlBufferData>()) contents_.erase(data->buffer);
  // GL converts what it is given, so its images hold what their format says.
  if (const auto* image = event.as<GlTexImage>()) contents_.erase(image->texture);
  if (const auto* copy = event.as<GlTexCopy>(); copy != nullptr && !copy->read) contents_.erase(copy->texture);
  if (const auto* draw = event.as<GlDraw>()) contents_.erase(draw->target);
  if (const auto* compute = event.as<GlCompute>()) contents_.erase(compute->to);
  for (const Walk& walk : walks_) {
    if (!walk.writes || walk.by == Walk::By::set) continue;
    if (walk.by == Walk::By::copy) {
      follow_copy(walks_.front(), walk);
    } else if (walk.by == Walk::By::pixels) {
      put(walk.storage, walked_content(walk));
    } else if (walk.indexed()) {
      follow_store(walk);
    } else {
      contents_.erase(walk.storage);
    }
  }
}

}  // namespace texscope
