// Answers the views' questions about a run.
#include "core/inspect/inspector.hpp"

#include "core/base/error.hpp"
#include "core/inspect/history.hpp"
#include "core/inspect/labels.hpp"

namespace texscope {
namespace {

std::optional<StorageUse> use_by(const FinishedRun& run, std::optional<std::int64_t> event, Id storage, bool writes) {
  if (!event) return std::nullopt;
  StorageUse result{run.name_of(*event)};
  for (const ElementUse& use : run.uses(*event)) {
    if (use.effect.storage != storage || use.effect.writes != writes) continue;
    result.through = run.resource(use.effect.through).name;
    if (std::ranges::find(result.layouts, use.layout) == result.layouts.end()) result.layouts.push_back(use.layout);
  }
  return result;
}

std::vector<std::int64_t> offsets_in(const ByteWindow& window) {
  const auto within = [](std::int64_t number, std::int64_t limit) { return number >= 0 && number <= limit; };
  constexpr std::int64_t far_bytes = std::int64_t{1} << 40;
  if (!within(window.rows, max_window_bytes) ||
      !within(window.columns, max_window_bytes / std::max<std::int64_t>(window.rows, 1)) ||
      !within(window.offset_bytes, far_bytes) || !within(window.pitch_bytes, far_bytes) ||
      !within(window.step_bytes, far_bytes)) {
    throw InputError("the memory view shows at most {} bytes at a time", max_window_bytes);
  }
  std::vector<std::int64_t> offsets(window.rows * window.columns);
  for (std::int64_t i = 0; i < std::ssize(offsets); ++i) {
    offsets[i] = window.offset_bytes + i / window.columns * window.pitch_bytes + i % window.columns * window.step_bytes;
  }
  return offsets;
}

/// The reader's if it has a type, or else the writer's, or else that of the data that was copied here.
ByteLayout picture_layout(const MemoryReport& report, const ByteLabel& first) {
  for (const std::optional<StorageUse>& use : {report.reader, report.writer}) {
    if (use && use->layouts[0].typed) return use->layouts[0];
  }
  const ByteLayout bytes = report.writer ? report.writer->layouts[0] : bytes_of({0, {report.size_bytes}});
  if (!first.has_value()) return bytes;
  const ByteSource& source = report.sources[first.source];
  return as_texels(bytes, {first.scalar, static_cast<int>(source.element_bytes / size_bytes(first.scalar))},
                   source.size);
}

}  // namespace

Inspector::Inspector() = default;
Inspector::~Inspector() = default;

void Inspector::forget() { run_ = nullptr; }

FinishedRun& Inspector::run_of(const Source& source, const Platform& platform) {
  if (source.text != source_.text || source.folder != source_.folder || source.trusted != source_.trusted) forget();
  if (!run_) run_ = std::make_unique<FinishedRun>(source, platform.limits, platform.make_gl);
  source_ = source;
  return *run_;
}

History Inspector::answer(const HistoryRequest& request, const Platform& platform) {
  return history_of(run_of(request.source, platform), request);
}

MemoryReport Inspector::answer(const MemoryRequest& request, const Platform& platform) {
  const std::vector<std::int64_t> offsets = offsets_in(request.window);
  FinishedRun& run = run_of(request.source, platform);
  const Id storage = request.storage;
  MemoryReport report{run.size_bytes(storage, request.event)};
  report.caption = request.caption;
  if (report.size_bytes == 0) return report;
  report.writer = use_by(run, run.last_write(storage, request.event), storage, true);
  report.reader = use_by(run, run.nearest_read(storage, request.event), storage, false);

  Labeller labeller(run);
  const std::int64_t start = report.writer ? report.writer->layouts[0].offset_bytes : 0;
  const ByteLabel first = labeller.labels(storage, std::array{start}, request.event)[0];
  if (first.has_value()) {
    report.record_bytes = labeller.sources[first.source].element_bytes;
    report.value_bytes = size_bytes(first.scalar);
  }
  report.window = request.window;
  report.labels = labeller.labels(storage, offsets, request.event);
  report.sources = std::move(labeller.sources);
  if (offsets.empty() && !request.with_picture) return report;

  const Bytes bytes = request.captured.size() > 0 ? request.captured : run.contents(storage, request.event);
  for (const std::int64_t offset : offsets) {
    report.bytes.push_back(offset < bytes.size() ? static_cast<std::uint8_t>(bytes.data()[offset]) : 0);
  }
  if (request.with_picture) report.picture = gather(picture_layout(report, first), bytes);
  return report;
}

}  // namespace texscope
