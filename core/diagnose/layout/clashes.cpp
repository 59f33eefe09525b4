// Finds rows or slices that are written at one distance and read at another.
#include "core/diagnose/layout/clashes.hpp"

#include <algorithm>

namespace texscope::layout_rules {
namespace {

bool is_flat_copy(const Walk& walk) { return walk.by == By::copy && walk.form == Form::flat; }

Place stride_place(const Walk& walk, int axis) {
  const Place& origin = walk.origin;
  if (walk.in_kernel() || walk.count(axis) == 1) return origin;
  if (walk.by == By::pixels)
    return origin.with(axis == 2 ? "image_height" : walk.pixels->row_length > 0 ? "row_length" : "alignment");
  return origin.with(walk.by == By::binding ? "pitch_bytes" : origin.key + (axis == 2 ? "_rows" : "_pitch"));
}

class Finder {
 public:
  Finder(const Scene& scene, int axis) : scene_(scene), axis_(axis), noun_(axis == 1 ? "rows" : "slices") {}

  std::vector<Clash> find() && {
    for (const Walk& walk : walks(scene_)) {
      const bool strided = walk.indexed() || (!walk.in_kernel() && !walk.as_array && walk.by != By::vertices);
      if (!strided || is_permuted(walk)) continue;
      const Content* content = walk.writes ? nullptr : scene_.contents.under(walk);
      const std::size_t known = found_.size();
      if (content != nullptr && changes_element({walk, *content})) continue;
      if (content != nullptr) compare(walk, *content);
      if (found_.size() == known && !is_check(walk) && walk.count(axis_) > 1 &&
          (content == nullptr || !content->has_rows()))
        judge_alone(walk);
    }
    return std::move(found_);
  }

 private:
  static bool changes_element(const Reading& reading) {
    const Misfit misfit = misfit_of(reading);
    return misfit != Misfit::none &&
           (misfit != Misfit::value_type || reading.walk.type->bytes() != reading.content.element_bytes());
  }

  /// The bytes that one row or one slice uses.
  Term used(const Walk& walk) const { return axis_ == 1 ? walk.row_bytes() : walk.axes[1].stride * walk.axes[1].count; }
  Term used(const Content& content) const {
    return axis_ == 1 ? content.row_bytes() : content.stride[1] * content.size[1];
  }
  bool repeats(const Content& content) const {
    return axis_ == 1 ? content.has_rows() : content.size[2].value * content.planes > 1;
  }

  /// The stride that the allocation itself has, if it is pitched.
  std::optional<Term> allocated(const Walk& walk) const {
    const Resource& storage = scene_.ledger[walk.storage];
    if (storage.kind != Kind::memory || static_cast<int>(storage.allocation.form) < axis_) return std::nullopt;
    return shape_content(storage, scene_.ledger, scene_.spelling).stride[axis_];
  }

  /// A walk whose stride is neither its allocation's nor packed, where that makes it overlap or overrun.
  void judge_alone(const Walk& walk) {
    const std::optional<Term> own = allocated(walk);
    const Term natural = own.value_or(used(walk));
    const std::int64_t stride = walk.stride(axis_);
    const std::int64_t needed = capped_product({natural.value, walk.count(axis_) - 1}) + used(walk).value;
    std::int64_t start = std::max<std::int64_t>(walk.offset_bytes, 0);
    // A kernel that skips a border gets to its first row by the same stride.
    if (walk.in_kernel() && stride > natural.value) start = start / stride * natural.value + start % stride;
    if (stride == natural.value || natural.value < used(walk).value ||
        (walk.in_kernel() && stride <= walk.stride(axis_ - 1)) ||
        start + capped_product({needed, axis_ == 1 ? walk.count(2) : 1}) > scene_.ledger[walk.storage].size_bytes ||
        (walk.indexed() && walk.stride(0) != walk.type->bytes() + walk.spread_bytes % walk.stride(0)))
      return;
    const bool overlaps = stride < used(walk).value;
    const bool ignores = own && walk.by == By::binding && stride % own->value != 0 &&
                         used(walk).value == scene_.ledger[walk.storage].allocation.size.width;
    if (!overlaps && !ignores && !overruns(scene_, walk)) return;
    if (axis_ == 2 && allocated(walk) && walk.stride(1) != scene_.ledger[walk.storage].pitch_bytes) return;
    const std::string& name = scene_.ledger[walk.through].name;
    found_.push_back(
        {&walk, stride_place(walk, axis_),
         fmt::format("`{}` has {} of {} B, but {} {} them {} B apart{}.", name, noun_, natural.value, actor(walk),
                     walk.writes ? "writes" : "reads", stride, overlaps ? ", so that they overlap" : ""),
         walk.writes ? stride : natural.value, walk.writes ? natural.value : stride, used(walk).value,
         with_stride(walk, axis_, natural), presumed_if(!walk.in_kernel() || walk.writes || !overlaps)});
  }

  /// The reader's stride, where it has one, or takes all the data as one packed run.
  std::optional<Term> read_stride(const Walk& walk, const Content& content) const {
    if (walk.count(axis_) > 1) return walk.axes[axis_].stride;
    if (walk.by == By::binding && walk.form == Form::flat) return std::nullopt;
    const std::int64_t bytes = capped_product({walk.row_bytes().value, walk.count(1)});
    if (bytes == content.packed_bytes().value) return used(content);
    if (!is_flat_copy(walk) || is_check(walk)) return std::nullopt;
    const Walk& to = scene_.contents.walks().back();
    const std::int64_t room = scene_.ledger[to.storage].size_bytes;
    if (allocated(to) && bytes == room && overruns(scene_, walk)) return allocated(to);
    return overruns(scene_, to) && room == content.packed_bytes().value ? std::optional(used(content)) : std::nullopt;
  }

  Pitches with_axis(Pitches pitches, const Term& stride) const {
    (axis_ == 1 ? pitches.row_bytes : pitches.slice_rows) = axis_ == 1 ? stride : stride / pitches.row_bytes;
    return pitches;
  }

  std::vector<Fix> reader_fixes(const Walk& walk, const Content& content) const {
    if (walk.count(axis_) > 1) return with_stride(walk, axis_, content.stride[axis_]);
    if (walk.indexed()) return {folded_into_rows(walk, used(content), content.stride[axis_])};
    if (walk.by != By::copy) return {};
    const Id target = scene_.contents.walks().back().storage;
    return {as_strided_copy(walk.origin, content, pitches_of(content), natural_pitches(scene_, target, content))};
  }

  std::vector<Fix> writer_fixes(const Walk& writer, const Content& content, const Term& stride) const {
    if (writer.count(axis_) > 1) return with_stride(writer, axis_, stride);
    if (writer.indexed()) return {folded_into_rows(writer, used(content), stride)};
    if (writer.by != By::copy || content.arrangement == Arrangement::nv12) return {};
    return {as_strided_copy(writer.origin, content, pitches_of(content), with_axis(pitches_of(content), stride))};
  }

  void compare(const Walk& walk, const Content& held) {
    Content content = held;
    if (!repeats(content)) {
      // One run of elements is as many packed rows as the reader takes it for.
      if (axis_ == 2 || walk.count(1) == 1 ||
          capped_product({used(walk).value, walk.count(1), walk.count(2)}) != content.row_bytes().value)
        return;
      content.size = {used(walk) / content.stride[0], walk.axes[1].count, walk.axes[2].count};
      content.stride = {content.stride[0], used(walk), used(walk) * walk.axes[1].count};
    }
    const std::optional<Term> stride = read_stride(walk, content);
    const std::int64_t written = content.stride[axis_].value;
    const bool picks_fields = walk.count(1) > 1 && !walk.in_kernel() && walk.stride(1) == content.element_bytes();
    if (!stride || stride->value == written || picks_fields) return;
    if (axis_ == 2 && (walk.count(1) > 1 ? walk.stride(1) != content.stride[1].value : content.padded_rows())) return;

    const bool alike = walk.count(axis_) == 1 || used(walk).value == used(content).value;
    const bool skips =
        stride->value % written == 0 && stride->value > 0 && written >= used(content).value && !overruns(scene_, walk);
    const bool overlaps = !walk.in_kernel() && stride->value < used(walk).value && used(walk).value <= written;
    const Walk* writer = held.writer && !is_check(*held.writer) ? &*held.writer : nullptr;
    // A thread may write several rows, each with a store of its own.
    const bool interlaced = writer != nullptr && writer->in_kernel() && stride->value > 0 &&
                            written % stride->value == 0 && !overruns(scene_, *writer);
    const Certainty certainty = presumed_if((alike && !skips && !interlaced) || overlaps);
    const std::optional<Term> own = allocated(walk);
    const bool blames_writer =
        writer != nullptr && (is_check(walk) || (own && own->value == stride->value) || written < used(content).value);
    const std::string& name = scene_.ledger[walk.through].name;
    const Clash clash{.written_bytes = written, .read_bytes = stride->value, .used_bytes = used(content).value};
    const auto blame = [&](const Walk& blamed, std::string words, std::vector<Fix> fixes, bool first) {
      Clash& added = *found_.insert(first ? found_.begin() : found_.end(), clash);
      added.blamed = &blamed;
      added.place = stride_place(blamed, axis_);
      added.words = std::move(words);
      added.fixes = std::move(fixes);
      added.certainty = first ? certainty : Certainty::suspected;
    };
    if (!is_check(walk)) {
      blame(walk,
            fmt::format("The {} of `{}` lie {} B apart, but {} reads them {} B apart.", noun_, name, written,
                        actor(walk), stride->value),
            reader_fixes(walk, content), !blames_writer);
    }
    if (writer == nullptr) return;
    const bool pitched = own && own->value == stride->value;
    const std::string words = pitched
                                  ? fmt::format("`{}` has {} of {} B, but {} writes them {} B apart.", name, noun_,
                                                stride->value, actor(*writer), written)
                                  : fmt::format("{} writes the {} of `{}` {} B apart, but {} reads them {} B apart.",
                                                actor(*writer), noun_, name, written, actor(walk), stride->value);
    blame(*writer, words,
          writer_fixes(*writer, content,
                       pitched                                ? *own
                       : stride->value == used(content).value ? used(content)
                                                              : *stride),
          blames_writer);
  }

  const Scene& scene_;
  int axis_;
  const char* noun_;
  std::vector<Clash> found_;
};

}  // namespace

std::vector<Clash> clashes(const Scene& scene, int axis) { return Finder(scene, axis).find(); }

}  // namespace texscope::layout_rules
