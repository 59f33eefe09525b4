// Sorts one process's records, and translates those about streams, events and graphs.
#include "core/watch/translator.hpp"

#include <fmt/format.h>
#include <magic_enum/magic_enum.hpp>

#include <algorithm>

namespace texscope::watch {
namespace {

/// What calls return while a process, or a context, is being taken down.
bool is_shutdown(int status) {
  constexpr std::array statuses = {3, 4, 201, 709};
  return std::ranges::count(statuses, status) > 0;
}

Word mixed(Word hash, Word value) { return (hash ^ value) * 0x9e3779b97f4a7c15 + (hash >> 29); }

}  // namespace

Translator::Translator(Sites& sites, GlNames gl_names, EventSink sink)
    : sites_(sites), gl_names_(std::move(gl_names)), sink_(std::move(sink)) {}

void Translator::see(const Record& record) {
  if (record.head.op == Op::line) {
    site_indices_[record.head.site] = sites_.add(record);
    return;
  }
  head_ = record.head;
  const auto site = site_indices_.find(head_.site);
  site_ = site != site_indices_.end() ? site->second : sites_.add(Site{});
  ThreadState& thread = threads_[head_.thread];
  if (head_.phase == Phase::entered) {
    thread.entered = KeptRecord(record);
    if (head_.op == Op::release) thread.released = released(record.body<Release>());
  } else if (head_.phase == Phase::in_graph) {
    Graph& graph = graphs_[thread.node.graph];
    const std::size_t index = graph.by_handle.try_emplace(thread.node.handle, graph.nodes.size()).first->second;
    graph.nodes.resize(std::max(graph.nodes.size(), index + 1));
    graph.nodes[index] = KeptRecord(record);
  } else {
    thread.entered.reset();
    if (!is_shutdown(head_.status)) translate(record);
  }
}

std::string Translator::foresee(const Record& record) const {
  ArrayHandles handles{};
  switch (record.head.op) {
    case Op::level: handles = arrays_of(record.body<NewLevel>()); break;
    case Op::texture: handles = arrays_of(record.body<NewTexture>()); break;
    case Op::surface: handles = arrays_of(record.body<NewSurface>()); break;
    case Op::transfer: handles = arrays_of(record.body<Transfer>()); break;
    case Op::release: handles = arrays_of(record.body<Release>()); break;
    default: break;
  }
  for (const Word handle : handles) {
    const Resource& given = ledger_[array(handle).value_or(Pointer{}).base];
    if (given.kind != Kind::memory && !given.destroyed) continue;
    return fmt::format("{} at {} may crash: it takes an array, and `{}` {}.", sites_[site_].function,
                       sites_[site_].where(), given.name,
                       given.kind == Kind::memory ? "is linear memory" : "has been freed");
  }
  return "";
}

void Translator::crash() {
  crashing_ = true;
  for (auto& [number, thread] : threads_) {
    if (!thread.entered) continue;
    KeptRecord call = *thread.entered;
    call.head.phase = Phase::returned;
    see(call.view());
  }
}

void Translator::translate(const Record& record) {
  switch (record.head.op) {
    case Op::device: reads_pageable_memory_ = record.body<DeviceFacts>().reads_pageable_memory != 0; return;
    case Op::memory: return allocate(record.body<NewMemory>());
    case Op::array: return allocate(record.body<NewArray>());
    case Op::level: return get_level(record.body<NewLevel>());
    case Op::transfer: return copy(record.body<Transfer>());
    case Op::fill: return set(record.body<Fill>());
    case Op::texture: return create(record.body<NewTexture>());
    case Op::surface: return create(record.body<NewSurface>());
    case Op::release: return release(record.body<Release>());
    case Op::stream: {
      const auto call = record.body<NewStream>();
      const Id id = make(CreateStream{.non_blocking = call.non_blocking != 0}, Kind::stream, outcome());
      return handles_.name({Space::stream, call.handle}, id);
    }
    case Op::order: return order(record.body<Order>());
    case Op::last_error: return emit(GetLastError{}, outcome());
    case Op::unseen: return emit(Synchronize{}, {}, {.implied = true, .blind = true});
    case Op::ptx: ptx_.push_back(unpack_ptx(record.body<PtxModule>(), record.tail<PtxModule>())); return;
    case Op::kernel: return learn_kernel(record);
    case Op::look: threads_[head_.thread].looks.emplace_back(record); return;
    case Op::run: return launch(record.body<Run>(), record.tail<Run>());
    case Op::graph: graphs_.erase(record.body<NewGraph>().handle); return;
    case Op::node: threads_[head_.thread].node = record.body<Node>(); return;
    case Op::graph_run: return run_graph(record.body<GraphRun>());
    case Op::frame: ++frame_; return;
    default: return translate_gl(record);
  }
}

Word Translator::fingerprint(const Record& record) const {
  const Head& head = record.head;
  if (head.status != 0 || head.phase != Phase::returned) return 0;
  Word hash = mixed(mixed(head.site, head.thread), static_cast<Word>(head.op));
  std::string_view content = record.content;
  switch (head.op) {
    case Op::run: {
      const auto run = record.body<Run>();
      if (run.waited != 0) return 0;
      const std::string_view arguments = record.tail<Run>();
      for (std::size_t at = 0; at + sizeof(Word) <= arguments.size(); at += sizeof(Word)) {
        Word value = 0;
        std::memcpy(&value, arguments.data() + at, sizeof value);
        const Id id = value >> 32 != 0 ? handles_.at(value).value_or(Pointer{}).base
                                       : handles_[{Space::object, value, head.context}];
        hash = mixed(hash, static_cast<Word>(id));
      }
      return mixed(mixed(hash, run.kernel), run.stream) | 1;
    }
    case Op::transfer: {
      const auto call = record.body<Transfer>();
      for (const TransferSide& given : {call.to, call.from}) {
        const Id memory = handles_.at(given.address).value_or(Pointer{}).base;
        hash = mixed(hash, given.is_array != 0 ? given.address : static_cast<Word>(memory));
      }
      return mixed(hash, call.stream) | 1;
    }
    case Op::fill:
    case Op::order:
    case Op::unseen:
    case Op::graph_run:
    case Op::gl_finish: return mixed(hash, std::hash<std::string_view>()(content)) | 1;
    default: return 0;
  }
}

Outcome Translator::outcome() const { return {.status = static_cast<Status>(head_.status), .crashes = crashing_}; }

void Translator::emit(Call call, const Outcome& outcome, const Evidence& evidence, const std::string& name) {
  const Event made{std::move(call),        outcome, sites_[site_].function,         name,
                   {Section::step, site_}, false,   static_cast<int>(head_.thread), frame_};
  sink_(made, evidence);
  ledger_.apply(made);
}

void Translator::imply(Call call, const std::string& name) { emit(std::move(call), {}, {.implied = true}, name); }

void Translator::imply_idle() {
  imply(Synchronize{});
  if (!gl_objects_.empty()) imply(GlSync{});
}

void Translator::report(Finding finding) {
  finding.place = Place{Section::step, site_};
  emit(GetLastError{}, {}, {.implied = true, .finding = std::move(finding)});
}

std::string Translator::name_for(Id id, Kind kind) {
  if (!ledger_[id].name.empty()) return ledger_[id].name;
  const std::string variable = kind == Kind::host || kind >= Kind::gl_buffer ? "" : sites_.variable_at(site_);
  const std::string stem = variable.empty() ? std::string(magic_enum::enum_name(kind)) : variable;
  const int count = ++name_counts_[stem];
  return count == 1 && !variable.empty() ? stem : fmt::format("{}_{}", stem, count);
}

Id Translator::stream(Word handle) {
  const Id known = handles_[{Space::stream, handle}];
  if (handle == 0 || ledger_[known].usable() || (known != Id::none && head_.status != 0)) return known;
  const Id id = handles_.make(site_, Kind::stream);
  imply(CreateStream{id}, handle >> 32 == 0 && handle == per_thread_streams + head_.thread
                              ? fmt::format("default_of_thread_{}", head_.thread)
                              : fmt::format("stream_{}", ++name_counts_["stream"]));
  handles_.name({Space::stream, handle}, id);
  return id;
}

Id Translator::event(Word handle) {
  if (const Id known = handles_[{Space::event, handle}]; ledger_[known].usable()) return known;
  const Id id = make(CreateEvent{}, Kind::event, {}, true);
  handles_.name({Space::event, handle}, id);
  return id;
}

void Translator::order(const Order& call) {
  using enum Order::What;
  switch (call.what) {
    case record: return emit(RecordEvent{event(call.event), stream(call.stream)}, outcome());
    case stream_waits: return emit(WaitEvent{stream(call.stream), event(call.event)}, outcome());
    case wait_for_stream: return emit(Synchronize{stream(call.stream)}, outcome());
    case wait_for_event: return emit(Synchronize{event(call.event)}, outcome());
    default: return emit(Synchronize{}, outcome());
  }
}

void Translator::run_graph(const GraphRun& call) {
  const auto graph = graphs_.find(call.graph);
  if (head_.status != 0) return emit(Synchronize{stream(call.stream)}, outcome());
  if (graph == graphs_.end()) return emit(Synchronize{}, {}, {.implied = true, .blind = true});
  const int site = site_;
  const auto on_stream = [&](auto body) {
    body.stream = call.stream;
    if constexpr (requires { body.async; }) body.async = 1;
    return body;
  };
  for (const KeptRecord& kept : graph->second.nodes) {
    const Record node = kept.view();
    site_ = site;
    switch (node.head.op) {
      case Op::run: launch(on_stream(node.body<Run>()), node.tail<Run>()); break;
      case Op::transfer: copy(on_stream(node.body<Transfer>())); break;
      case Op::fill: set(on_stream(node.body<Fill>())); break;
      default: emit(Synchronize{}, {}, {.implied = true, .blind = true});
    }
  }
}

}  // namespace texscope::watch
