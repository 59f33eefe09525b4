// From a program's records to what is said about it.
#include "core/watch/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <utility>

#include "core/events/regions.hpp"
#include "core/session/timeline.hpp"
#include "core/watch/looks_rule.hpp"

namespace texscope::watch {
namespace {

/// The texels of a texture's or a surface's first level. Empty unless all were looked at.
Image image_of(const Resource& object, std::span<const std::byte> bytes) {
  const ArrayShape& shape = object.shape;
  Region rows = region_of(shape, 0, {}, shape.size);
  if (shape.kind == TextureKind::pitched) rows.row_pitch_bytes = object.pitch_bytes;
  if (rows.empty() || !rows.fits(std::ssize(bytes)) || rows.size.count() > std::int64_t{max_tail_bytes}) return {};
  const Image image = Image::zeroed(shape.format, shape.size);
  rows.for_each_row([&](std::int64_t y, std::int64_t z) {
    std::memcpy(image.texel({0, y, z}), &bytes[rows.row_start(y, z)], rows.size.width);
  });
  return image;
}

/// Whether the record changes what the calls around it mean.
bool changes_resources(Op op) {
  constexpr std::array others = {Op::transfer,  Op::fill,  Op::order,     Op::unseen,    Op::run,
                                 Op::graph_run, Op::look,  Op::line,      Op::stack,     Op::kernel,
                                 Op::ptx,       Op::frame, Op::gl_finish, Op::last_error};
  return std::ranges::count(others, op) == 0;
}

/// Findings of one cause at one line, which came by different callers or processes, are one.
void merge_into(std::vector<Finding>& all, Finding finding) {
  const auto same =
      std::ranges::find_if(all, [&](const Finding& old) { return old.id == finding.id && old.place == finding.place; });
  if (same == all.end()) return all.push_back(std::move(finding));
  if (finding.severity > same->severity) std::swap(finding, *same);
  if (finding.severity == same->severity) same->count += finding.count;
}

}  // namespace

class Analysis::Process {
 public:
  Process(Sites& sites, const AnalysisOptions& options)
      : translator(sites, options.gl_names,
                   [this](const Event& event, const Evidence& evidence) { judge_event(event, evidence); }),
        options_(options) {}

  void see(const Record& record) {
    const Head& head = record.head;
    if (head.op == Op::device && !judge) {
      const auto facts = record.body<DeviceFacts>();
      if (facts.texture_alignment_bytes != 0) limits.texture_alignment_bytes = bounded(facts.texture_alignment_bytes);
      if (facts.pitch_alignment_bytes != 0) limits.pitch_alignment_bytes = bounded(facts.pitch_alignment_bytes);
    }
    if (head.phase != Phase::returned) {
      translator.see(record);
      const std::string danger = head.phase == Phase::entered && options_.warn ? translator.foresee(record) : "";
      if (!danger.empty() && warned_.insert(head.site).second) options_.warn(danger);
      return;
    }
    launches_ += head.op == Op::run ? 1 : 0;
    if (head.site != 0 && head.op > Op::line && head.op != Op::look && head.op != Op::gl_object) ++calls;
    if (const Word fingerprint = translator.fingerprint(record); fingerprint != 0) return see_work(record, fingerprint);
    if (head.op != Op::line && head.op != Op::frame) catch_up(is_sticky(static_cast<Status>(head.status)));
    if (changes_resources(head.op)) forget_repeats();
    translator.see(record);
  }

  std::vector<Finding> findings() {
    forget_repeats();
    return judge ? judge->findings() : std::vector<Finding>();
  }

  Translator translator;
  Limits limits;
  std::optional<Judge> judge;
  std::int64_t calls = 0;
  bool has_textures = false;
  std::vector<Event> events;
  std::map<std::string, Capture> captures;
  std::map<std::string, CapturedBytes> memory;

 private:
  struct Repeat {
    std::int64_t times = 0;
    std::vector<std::pair<std::size_t, std::int64_t>> claims;  ///< What it added to their counts when last judged.
  };
  static constexpr std::int64_t judged_repeats = 32;

  /// Judging takes longer than a launch, so work that only repeats on the same resources is counted instead.
  void see_work(const Record& record, Word fingerprint) {
    constexpr std::size_t max_fingerprints = 65536;
    if (repeats_.size() == max_fingerprints) forget_repeats();
    Repeat& repeat = repeats_[fingerprint];
    if (++repeat.times > judged_repeats) {
      translator.skip(record);
      skipped_ = true;
      if (record.head.op == Op::run) last_launch_.head = record.head, last_launch_.content = record.content;
      return;
    }
    catch_up(false);
    const std::vector<std::int64_t> before =
        repeat.times == judged_repeats && judge ? judge->counts() : std::vector<std::int64_t>();
    translator.see(record);
    const std::vector<std::int64_t> after = before.empty() ? before : judge->counts();
    for (std::size_t claim = 0; claim < before.size(); ++claim) {
      if (after[claim] > before[claim]) repeat.claims.emplace_back(claim, after[claim] - before[claim]);
    }
  }

  /// The work that was skipped may have ordered anything, and its last launch may be the one that faulted.
  void catch_up(bool faulted) {
    if (!std::exchange(skipped_, false)) return;
    translator.imply_idle();
    if (faulted && !last_launch_.content.empty()) translator.see(last_launch_.view());
  }

  void forget_repeats() {
    for (const auto& [fingerprint, repeat] : repeats_) {
      for (const auto& [claim, count] : repeat.claims) judge->repeat(claim, count * (repeat.times - judged_repeats));
    }
    if (!repeats_.empty()) repeats_ = decltype(repeats_)();
  }

  void judge_event(const Event& event, const Evidence& evidence) {
    if (!judge) judge.emplace(limits);
    judge->see(event, evidence);
    has_textures = has_textures || event.as<CreateTexture>() || event.as<CreateSurface>() || event.as<Register>();
    const bool makes = !event.name.empty() || event.as<GlTexParameters>() || event.as<GlTexImage>();
    if (std::ssize(events) < max_call_records && (!evidence.implied || makes || event.as<Destroy>() || event.as<Set>()))
      events.push_back(event);
    const bool chosen = (options_.chosen_launch == 0 || Word(launches_) == options_.chosen_launch) &&
                        (options_.chosen_frame == 0 || Word(event.frame) + 1 == options_.chosen_frame);
    if (!options_.captures || !chosen || evidence.sights.empty()) return;
    capture(event, evidence);
    for (const Sight& sight : evidence.sights) capture_bytes(sight);
  }

  /// Of all that is kept under other names.
  static std::int64_t bytes_beside(const std::string& name, const auto& kept, const auto& bytes_of) {
    std::int64_t total = 0;
    for (const auto& [other, each] : kept) total += other == name ? 0 : std::invoke(bytes_of, each).size();
    return total;
  }

  void capture_bytes(const Sight& sight) {
    constexpr std::int64_t max_memory_bytes = std::int64_t{256} << 20;
    const std::string& name = translator.ledger()[sight.storage].name;
    const Bytes& bytes = sight.after.size() > 0 ? sight.after : sight.before;
    const std::int64_t total_bytes = bytes.size() + bytes_beside(name, memory, &CapturedBytes::bytes);
    if (sight.offset_bytes == 0 && bytes.size() > 0 && total_bytes <= max_memory_bytes)
      memory[name] = {bytes, launches_};
  }

  void capture(const Event& event, const Evidence& evidence) {
    constexpr std::int64_t max_captured_bytes = std::int64_t{1} << 30;
    const Ledger& ledger = translator.ledger();
    const auto keep = [&](const Resource& resource, const Image& image) {
      const auto bytes_of = [](const Capture& each) { return each.image.bytes; };
      const std::int64_t total_bytes = image.bytes.size() + bytes_beside(resource.name, captures, bytes_of);
      if (image.empty() || total_bytes > max_captured_bytes) return;
      captures[resource.name] = {resource.name, resource.holds_bytes() ? "" : ledger[resource.storage].name, image,
                                 launches_, resource.storage};
    };
    std::vector<Id> given;
    for (const KernelArgument& argument : event.as<Launch>()->arguments)
      given.push_back(to_pointer(argument.bits).base);
    for (const Access& access : event.outcome.accesses.value_or(std::vector<Access>()))
      given.push_back(access.resource);
    for (const Id id : given) {
      if (ledger[id].kind == Kind::texture) keep(ledger[id], image_of(ledger[id], bytes_under(ledger[id], evidence)));
      for (const Sight& sight : evidence.sights) {
        if (sight.storage != ledger[id].storage || sight.after.size() == 0) continue;
        if (ledger[id].kind == Kind::surface) keep(ledger[id], image_of(ledger[id], sight.after.span()));
        if (ledger[id].kind != Kind::memory) continue;
        const Resource& storage = ledger[sight.storage];
        Resource rows = storage;
        rows.shape = {TextureKind::pitched, {Scalar::u8}, {sight.after.size()}};
        if (storage.pitch_bytes > 0)
          rows.shape.size = {storage.allocation.size.width, storage.size_bytes / storage.pitch_bytes};
        keep(storage, image_of(rows, sight.after.span()));
      }
    }
  }

  const AnalysisOptions& options_;
  std::unordered_map<Word, Repeat> repeats_;
  std::set<std::uint32_t> warned_;  ///< Sites.
  bool skipped_ = false;
  KeptRecord last_launch_;
  std::int64_t launches_ = 0;
};

Analysis::Analysis(AnalysisOptions options) : options_(std::move(options)) {}
Analysis::~Analysis() = default;

void Analysis::see(const Record& record) {
  switch (record.head.op) {
    case Op::started:
      if (program_.empty()) program_ = record.tail<Started>();
      return;
    case Op::trouble: trouble_ = record.tail<Trouble>(); return;
    case Op::ended: {
      ended_ = record.body<Ended>();
      // A shell that runs the program passes the signal on as a status.
      const Word number = ended_->exit_status - 128;
      if (number != SIGSEGV && number != SIGBUS && number != SIGABRT) return;
      for (const auto& [index, process] : processes_) process->translator.crash();
      return;
    }
    case Op::device: device_name_ = record.tail<DeviceFacts>(); break;
    case Op::gl_context: renderer_ = record.tail<GlContextFacts>(); break;
    default: break;
  }
  std::unique_ptr<Process>& process = processes_[record.head.process];
  if (!process) process = std::make_unique<Process>(sites_, options_);
  process->see(record);
}

Result Analysis::result() const {
  Result result{.ended = ended_.value_or(Ended{}), .program = program_};
  Report& report = result.report;
  const Process* shown = nullptr;
  std::int64_t calls = 0;
  bool uses_cuda = false;
  for (const auto& [index, process] : processes_) {
    for (const Finding& finding : process->findings()) merge_into(report.findings, sites_.reword(finding));
    for (const auto& [name, capture] : process->captures) result.captures.push_back(capture);
    if (shown == nullptr || (process->has_textures && !shown->has_textures)) shown = process.get();
    calls += process->calls;
    uses_cuda = uses_cuda || process->judge;
  }
  std::ranges::stable_sort(report.findings, std::greater(), &Finding::severity);
  if (shown != nullptr) {
    result.events = shown->events;
    result.memory = shown->memory;
    for (const Event& event : result.events) result.places.push_back(sites_[event.origin.index].where());
    record_timeline(result.events, shown->limits, report);
  }
  report.call_count = calls;
  report.device = "cuda";
  report.device_name = device_name_;
  report.gl_renderer = renderer_;
  if (!trouble_.empty()) {
    report.remark = fmt::format("Calls went unrecorded: {}.", trouble_);
  } else if (!uses_cuda) {
    report.remark =
        "Nothing was recorded: the program made no CUDA call that texscope follows, or CUDA could not start.";
  } else if (!ended_) {
    report.remark = "The recording ends before the program did.";
  }
  report.verdict = has_fault(report.findings) ? Verdict::fail
                   : report.remark.empty()    ? Verdict::pass
                                              : Verdict::unchecked;
  return result;
}

}  // namespace texscope::watch
