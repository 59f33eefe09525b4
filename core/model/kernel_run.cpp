// Runs a fetch kernel on the model's memory, and notes what it does there.
#include "core/model/kernel_run.hpp"

#include <algorithm>
#include <mutex>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/expr/evaluator.hpp"
#include "core/expr/functions.hpp"
#include "core/model/kernel_plan.hpp"
#include "core/model/lane_loops.hpp"
#include "core/sim/simulation.hpp"

namespace texscope {
namespace {

template <class T>
using PerLane = std::array<T, batch_lanes>;

/// A simulation's threads all read, then the physics runs on what they got, and then they all write.
struct Exchange {
  bool writing = false;
  sim::State state;
  std::vector<char> tainted;
};

/// Whether a thread's result depends on what other threads of the launch read.
bool shares_reads(const Kernel& kernel) {
  const sim::ClothPhysics* cloth = kernel.simulation ? kernel.simulation->cloth() : nullptr;
  return cloth != nullptr && cloth->pass_through == 0;
}

/// Runs batches of threads. A thread that reads something undefined taints all that it writes from then on.
class Runner : public Evaluator {
 public:
  Runner(const Kernel& kernel, KernelPlan& plan, Extent size, bool careful, TouchObserver observer = {})
      : Evaluator(kernel, batch_lanes),
        accesses(plan.accesses),
        kernel_(kernel),
        plan_(plan),
        size_(size),
        careful_(careful),
        observer_(std::move(observer)) {}

  void run(std::int64_t first, std::int64_t end, Exchange* exchange = nullptr) {
    for (first_ = first; first_ < end; first_ += batch_lanes) {
      const int count = static_cast<int>(std::min<std::int64_t>(batch_lanes, end - first_));
      set_threads(size_, first_, count);
      tainted_.fill(false);
      exchange != nullptr ? run_half(*exchange, count) : run_statements(kernel_.body, count);
    }
  }

  std::vector<Access> accesses;
  bool wrote_twice = false;
  bool fetched_past_allocation = false;

 private:
  void run_half(Exchange& exchange, int count) {
    const int read_count = kernel_.simulation->read_count();
    if (!exchange.writing) run_statements(std::span(kernel_.body).first(read_count), count);
    for (int read = 0; read < read_count; ++read) {
      const Node& value = kernel_.body[read].nodes[0];
      for (int channel = 0; channel < value.type.channels(); ++channel) {
        constexpr std::array members = {&sim::Vec4::x, &sim::Vec4::y, &sim::Vec4::z, &sim::Vec4::w};
        Word* const words = values(value, channel);
        for (int i = 0; i < count; ++i) {
          float& number = exchange.state[read][first_ + i].*members[channel];
          if (exchange.writing) words[i] = to_word(number);
          if (!exchange.writing) number = from_word<float>(words[i]);
        }
      }
    }
    if (!exchange.writing) return static_cast<void>(std::copy_n(tainted_.begin(), count, &exchange.tainted[first_]));
    std::copy_n(&exchange.tainted[first_], count, tainted_.begin());
    run_statements(std::span(kernel_.body).subspan(read_count), count);
  }

  void reach_out(const Node& node, Lanes lanes) override {
    if (node.op != Op::access) return Evaluator::reach_out(node, lanes);
    const Target& target = plan_.targets[node.index];
    Access& access = accesses[target.access];
    access.count += lanes.mask == nullptr ? lanes.count : std::count(lanes.mask, lanes.mask + lanes.count, 1);
    if (access.kind == AccessKind::load || access.kind == AccessKind::store) {
      locate_elements(node, target, access, lanes);
    } else {
      for (std::size_t i = 0; i < access.operands.size(); ++i) {
        const Node& operand = node.children[i + 1];
        widen(access.operands[i], operand.type.is_integer() ? Scalar::i32 : Scalar::f32, values(operand), lanes);
      }
      if (access.kind == AccessKind::fetch) return fetch(node, target, access, lanes);
      locate_on_surface(node, target, access, lanes);
    }
    if (access.writes()) return write(node.children.back(), target, access, lanes.count);
    read(node, target, access, lanes.count);
  }

  void miss(const Target& target, Access& access, int lane, bool undefined) {
    offsets_[lane] = nowhere;
    if (target.storage != nullptr) ++access.outside_count;
    if (undefined && !access.writes()) tainted_[lane] = true;
    if (observer_) show(target, lane, nowhere, access.type.bytes());
  }

  /// Tells the observer of a touch. `offset` counts from the storage's start.
  void show(const Target& target, int lane, std::int64_t offset, int bytes, const Tap* tap = nullptr) {
    const Access& access = accesses[target.access];
    Touch touch{target.access, thread(lane),    target.resource->storage, offset,
                bytes,         access.writes(), offset == nowhere,        tap};
    if (tap != nullptr) touch.tap_index = static_cast<int>(tap - taps_.data());
    const bool plain = access.kind == AccessKind::load || access.kind == AccessKind::store;
    for (std::size_t i = 0; !plain && i < std::min(access.operands.size(), touch.operands.size()); ++i) {
      const Node& operand = target.node->children[i + 1];
      touch.operands[i] = word_to_double(operand.type.texel.scalar, values(operand)[lane]);
    }
    observer_(touch);
  }

  void locate_elements(const Node& node, const Target& target, Access& access, Lanes lanes) {
    const Word* const addresses = values(node.children[0]);
    const Word start = to_address({access.resource, 0}) - node.value;
    const std::int64_t last = target.storage == nullptr ? nowhere : target.size_bytes - access.type.bytes();
    const std::int64_t misalignment = alignment_bytes(access.type) - 1;
    const Word any_bits = subtract_lanes(addresses, start, offsets_.data(), lanes.count);
    const Operand& range = access.operands[0];
    widen(access.operands[0], Scalar::i64, reinterpret_cast<const Word*>(offsets_.data()), lanes);
    const bool all_inside = range.min >= 0 && range.max <= static_cast<double>(last);
    if (lanes.mask == nullptr && all_inside && (any_bits & misalignment) == 0) return;
    for (int i = 0; i < lanes.count; ++i) {
      const std::int64_t offset = offsets_[i];
      if (!lanes.active(i)) {
        offsets_[i] = nowhere;
      } else if ((offset & misalignment) != 0) {
        ++access.misaligned_count;
        offsets_[i] = nowhere;
      } else if (offset < 0 || offset > last) {
        miss(target, access, i, true);
      }
    }
  }

  void locate_on_surface(const Node& node, const Target& target, Access& access, Lanes lanes) {
    const Region whole = whole_region(*target.resource);
    const std::int64_t bytes = access.type.bytes();
    const std::array<std::int64_t, 3> last = {whole.size.width / bytes * bytes - bytes, whole.size.height - 1,
                                              whole.size.depth - 1};
    const std::array<std::int64_t, 3> steps = {1, whole.row_pitch_bytes, whole.slice_pitch_bytes};
    PerLane<bool> inside;
    inside.fill(target.storage != nullptr && last[0] >= 0);
    PerLane<std::int64_t> offsets;
    offsets.fill(whole.offset_bytes);
    for (std::size_t k = 0; k < access.operands.size(); ++k) {
      const std::size_t axis = k == 1 && target.site.fetch == FetchKind::tex_1d_layered ? 2 : k;
      const Word* const words = values(node.children[k + 1]);
      const bool clamps = target.site.boundary == Boundary::clamp;
      for (int i = 0; i < lanes.count; ++i) {
        const std::int64_t wanted = from_word<int>(words[i]);
        const std::int64_t at = std::max<std::int64_t>(std::min(wanted, last[axis]), 0);
        inside[i] &= at == wanted || clamps;
        offsets[i] += at * steps[axis];
      }
    }
    const Word* const xs = values(node.children[1]);
    for (int i = 0; i < lanes.count; ++i) {
      offsets_[i] = nowhere;
      if (!lanes.active(i)) continue;
      if (from_word<int>(xs[i]) % static_cast<int>(bytes) != 0) {
        ++access.misaligned_count;
      } else if (inside[i]) {
        offsets_[i] = offsets[i];
      } else {
        miss(target, access, i, target.storage == nullptr);
      }
    }
  }

  /// Notes one thread's use of bytes of the resource, and returns whether another thread wrote them too.
  bool touch(const Target& target, Access& access, int lane, std::int64_t offset, int bytes, const Tap* tap = nullptr) {
    constexpr std::uint32_t several = ~0U;
    offset += target.resource->offset_bytes;
    if (observer_) {
      show(target, lane, offset, bytes, tap);
      return false;
    }
    const auto self = static_cast<std::uint32_t>(first_ + lane + 1);
    bool collides = false;
    bool own = careful_ && target.log != nullptr;
    for (std::int64_t at = offset; careful_ && target.log != nullptr && at < offset + bytes;
         at += target.log->grain_bytes) {
      std::uint32_t& writer = target.log->writers[at / target.log->grain_bytes];
      std::uint32_t& reader = target.log->readers[at / target.log->grain_bytes];
      own = own && writer == self;
      if (access.writes()) {
        collides = collides || (writer != 0 && writer != self);
        access.races = access.races || (reader != 0 && (reader != self || shares_reads(kernel_)));
        writer = collides ? several : self;
      } else {
        // Textures and surfaces are cached, so they may miss even the thread's own write.
        access.races = access.races || (writer != 0 && (writer != self || access.kind != AccessKind::load));
        reader = reader == 0 || reader == self ? self : several;
      }
    }
    if (!access.writes() && !own && !target.storage->defined.contains(offset, bytes)) {
      ++access.undefined_count;
      tainted_[lane] = true;
    }
    return collides;
  }

  bool needs_touches(const Target& target) const { return !target.defined || target.log != nullptr || observer_; }

  void read(const Node& node, const Target& target, Access& access, int count) {
    load_lanes(access.type, target.bytes, offsets_.data(), values(node), count);
    for (int i = 0; i < count && needs_touches(target); ++i) {
      if (offsets_[i] != nowhere) touch(target, access, i, offsets_[i], access.type.bytes());
    }
  }

  void write(const Node& value, const Target& target, Access& access, int count) {
    store_lanes(access.type, values(value), target.bytes, offsets_.data(), count);
    const int bytes = access.type.bytes();
    for (int i = 0, end = 1; i < count; i = end++) {
      if (offsets_[i] == nowhere) continue;
      const bool collides = (careful_ || observer_) && touch(target, access, i, offsets_[i], bytes);
      if (observer_) continue;
      access.collision_count += collides ? 1 : 0;
      while (!careful_ && end < count && offsets_[end] == offsets_[end - 1] + bytes && tainted_[end] == tainted_[i])
        ++end;
      const std::int64_t start = target.resource->offset_bytes + offsets_[i];
      wrote_twice = target.log->written.claim(start, (end - i) * bytes) || wrote_twice;
      if (tainted_[i] || collides) target.log->tainted.claim(start, (end - i) * bytes);
    }
  }

  void fetch(const Node& node, const Target& target, Access& access, Lanes lanes) {
    const Site& site = target.site;
    Fetches fetches{.kind = site.fetch, .count = lanes.count, .gather_channel = site.gather_channel};
    const int coordinates = coordinate_count(site.fetch);
    for (int k = 0; k < std::ssize(access.operands); ++k) {
      const Word* const words = values(node.children[k + 1]);
      if (k == coordinates && takes_index(site.fetch)) {
        std::transform(words, words + lanes.count, indices_.begin(), from_word<std::int32_t>);
        fetches.index = indices_.data();
      } else {
        float* const reals = reals_[std::min(k, 3)].data();
        for (int i = 0; i < lanes.count; ++i) reals[i] = from_word<float>(words[i]);
        (k < coordinates ? fetches.coordinates[k] : fetches.lod) = reals;
      }
    }
    if (target.storage == nullptr) {
      registers_ = {};
    } else {
      sample(target.texture, fetches,
             {registers_[0].data(), registers_[1].data(), registers_[2].data(), registers_[3].data()});
    }
    for (int channel = 0; channel < site.type.channels; ++channel)
      extend_lanes(site.type.scalar, registers_[channel].data(), values(node, channel), lanes.count);
    note_fetches(target, access, fetches, lanes);
  }

  void note_fetches(const Target& target, Access& access, const Fetches& fetches, Lanes lanes) {
    const TextureView& texture = target.texture;
    const bool leads_nowhere = !target.undefined.empty();
    const bool indexed = !leads_nowhere && fetches.kind == FetchKind::tex_1d_fetch;
    const bool detailed = needs_touches(target);
    for (int i = 0; i < lanes.count && (indexed || detailed || leads_nowhere); ++i) {
      if (!lanes.active(i)) continue;
      if (leads_nowhere) tainted_[i] = true;
      if (leads_nowhere && observer_) show(target, i, nowhere, access.type.bytes());
      if (indexed && (indices_[i] < 0 || indices_[i] >= texture.levels[0].size.width)) ++access.outside_count;
      if (leads_nowhere || !detailed) continue;
      footprint(texture, fetches, i, taps_);
      for (const Tap& tap : taps_) {
        const TextureLevel& level = texture.levels[tap.level];
        const int bytes = texture.format.bytes();
        const std::int64_t offset = level.base - texture.levels[0].base + tap.at.z * level.slice_pitch_bytes +
                                    tap.at.y * level.row_pitch_bytes + tap.at.x * bytes;
        if (!tap.outside && offset + bytes <= target.size_bytes) {
          touch(target, access, i, offset, bytes, &tap);
          continue;
        }
        if (observer_) show(target, i, nowhere, bytes, &tap);
        if (tap.outside) continue;
        ++access.outside_count;
        fetched_past_allocation = tainted_[i] = true;
      }
    }
  }

  const Kernel& kernel_;
  KernelPlan& plan_;
  Extent size_;
  bool careful_;
  TouchObserver observer_;
  std::int64_t first_ = 0;
  PerLane<bool> tainted_{};
  PerLane<std::int64_t> offsets_{};
  PerLane<std::int32_t> indices_{};
  std::array<PerLane<float>, 4> reals_{};
  std::array<PerLane<std::uint32_t>, 4> registers_{};
  std::vector<Tap> taps_;
};

void merge(Access& total, const Access& part) {
  total.count += part.count;
  total.outside_count += part.outside_count;
  total.misaligned_count += part.misaligned_count;
  total.undefined_count += part.undefined_count;
  total.collision_count += part.collision_count;
  total.races = total.races || part.races;
  for (std::size_t i = 0; i < total.operands.size(); ++i) {
    total.operands[i].min = std::min(total.operands[i].min, part.operands[i].min);
    total.operands[i].max = std::max(total.operands[i].max, part.operands[i].max);
  }
}

/// Returns whether any byte was written twice. Only a careful pass, on one core, can tell by whom.
bool run_pass(const Kernel& kernel, KernelPlan& plan, Extent size, bool careful, Outcome& outcome) {
  for (auto& [id, log] : plan.logs) {
    const std::int64_t bytes = log.storage->bytes().size();
    log.written = log.tainted = {bytes, false};
    log.written.expand();
    log.tainted.expand();
    if (careful) log.writers = log.readers = std::vector<std::uint32_t>(bytes / log.grain_bytes + 1);
  }
  outcome = {.accesses = plan.accesses};
  bool wrote_twice = false;
  std::mutex mutex;
  Exchange exchange;
  const auto run_threads = [&](std::int64_t begin, std::int64_t end) {
    Runner runner(kernel, plan, size, careful);
    runner.run(begin, end, kernel.simulation ? &exchange : nullptr);
    const std::scoped_lock lock(mutex);
    wrote_twice = wrote_twice || runner.wrote_twice;
    if (runner.fetched_past_allocation) outcome.undefined = "a texture reaches past its allocation";
    for (std::size_t i = 0; i < runner.accesses.size(); ++i) merge((*outcome.accesses)[i], runner.accesses[i]);
  };
  const std::int64_t grain = careful ? size.count() : 1 << 16;
  if (kernel.simulation) {
    exchange.tainted.resize(size.count());
    for (int read = 0; read < kernel.simulation->read_count(); ++read) exchange.state[read].resize(size.count());
    parallel_for(size.count(), grain, run_threads);
    sim::advance(*kernel.simulation, size, exchange.state);
    exchange.writing = true;
  }
  parallel_for(size.count(), grain, run_threads);
  // Particles are read by one kernel and written by a later one.
  if (kernel.simulation && kernel.simulation->cloth() == nullptr) {
    for (Access& access : *outcome.accesses) access.races = false;
  }
  return wrote_twice;
}

/// What the GPU raises for an access, and what it leaves undefined.
std::pair<Status, std::string> judge(const Target& target, const Access& access) {
  const std::string& name = target.resource->name;
  if (target.fault != Status::success) return {target.fault, target.undefined};
  if (access.misaligned_count > 0)
    return {Status::misaligned_address, fmt::format("`{}` is accessed off its type's alignment", name)};
  if (access.outside_count > 0 && access.kind != AccessKind::fetch && target.site.boundary == Boundary::trap) {
    // A surface is checked. Plain memory faults only where no page is mapped, which nothing here can know.
    const Status fault = target.resource->kind == Kind::surface ? Status::illegal_address : Status::success;
    return {fault, fmt::format("an access leaves `{}`", name)};
  }
  if (access.races) return {Status::success, fmt::format("threads read `{}` while others write it", name)};
  return {Status::success, target.undefined};
}

}  // namespace

Extent launched_threads(const Launch& launch) {
  const auto along = [&](int axis) { return std::min(launch.threads[axis], launch.grid[axis] * launch.block[axis]); };
  return {along(0), along(1), along(2)};
}

void watch_kernel(const Launch& launch, const Ledger& ledger, Memory& memory, std::optional<Position> thread,
                  const TouchObserver& observer) {
  const Extent size = launched_threads(launch);
  const std::int64_t first = thread ? index_of(*thread, size) : 0;
  KernelPlan plan(*launch.kernel, ledger, memory);
  Runner(*launch.kernel, plan, size, false, observer).run(first, thread ? first + 1 : size.count());
}

Outcome run_kernel(const Launch& launch, const Ledger& ledger, Memory& memory) {
  const Extent size = launched_threads(launch);
  if (capped_product({size.width, size.height, size.depth}) >= max_threads) {
    throw InputError("{} threads are above texscope's limit of {}", to_string(size), max_threads);
  }
  const Kernel& kernel = *launch.kernel;
  KernelPlan plan(kernel, ledger, memory);
  Outcome outcome;
  const bool careful = std::ranges::any_of(plan.logs, [](const auto& log) { return log.second.also_read; });
  // A launch that reads nothing that it writes can be run again.
  if (run_pass(kernel, plan, size, careful, outcome) && !careful) run_pass(kernel, plan, size, true, outcome);

  constexpr double library_error =
      1e-4;  // generous for sinf and its kin, which are within a few units in the last place
  // The physics gives the same bits on both devices, but for those of a NaN.
  if (kernel.simulation) outcome.error_bound = std::numeric_limits<double>::min();
  if (kernel.approximate) outcome.error_bound = library_error;
  for (const Target& target : plan.targets) {
    if (target.node == nullptr || (*outcome.accesses)[target.access].count == 0) continue;
    auto [fault, undefined] = judge(target, (*outcome.accesses)[target.access]);
    if (outcome.fault == Status::success) outcome.fault = fault;
    if (outcome.undefined.empty()) outcome.undefined = std::move(undefined);
  }
  const bool races = std::ranges::any_of(*outcome.accesses, &Access::races);
  for (auto& [id, log] : plan.logs) {
    log.storage->defined.assign(log.written, !races);
    log.storage->defined.assign(log.tainted, false);
  }
  return outcome;
}

}  // namespace texscope
