// Turns one process's records into the events that a scenario gives, for the same rules to judge.
#pragma once

#include <functional>
#include <memory>
#include <unordered_map>

#include "core/events/ledger.hpp"
#include "core/watch/handles.hpp"
#include "core/watch/sites.hpp"
#include "core/watch/survey.hpp"

namespace texscope::watch {

/// A part of a storage, as it was around a launch.
struct Sight {
  Id storage = Id::none;
  std::int64_t offset_bytes = 0;
  Bytes before;
  Bytes after;  ///< Empty where the kernel was given no way to write it.
};

/// What a recording knows of an event, beyond the event.
struct Evidence {
  bool implied = false;  ///< The program made no such call: it tells the rules what a call took for granted.
  bool blind = false;    ///< It may write storage that it doesn't name.
  /// Of a launch, which is up to two events: one for what may be done with its arguments, one for what is known.
  bool second_part = false;
  bool has_ptx = false;
  bool exact = false;  ///< Each access's range comes from the PTX.
  std::vector<Sight> sights;
  std::optional<Finding> finding;  ///< About a call that no event can describe.
};

using EventSink = std::function<void(const Event&, const Evidence&)>;
/// GL's name for an enumerant.
using GlNames = std::function<std::string(unsigned)>;

class Translator {
 public:
  Translator(Sites& sites, GlNames gl_names, EventSink sink);

  void see(const Record& record);
  /// For the call that see() has just been told is entered: why it may crash, or "".
  std::string foresee(const Record& record) const;
  /// Passes over a record that has a fingerprint.
  void skip(const Record& record) { threads_[record.head.thread].entered.reset(); }
  /// The process has been killed by a signal that its own calls can raise.
  void crash();
  /// Tells the rules that all work so far is done.
  void imply_idle();

  /// Equal for records that do the same to the same resources, whatever numbers a kernel gets. 0 for a record that
  /// makes or destroys something, or that fails.
  Word fingerprint(const Record& record) const;
  const Ledger& ledger() const { return ledger_; }

 private:
  using Space = Handles::Space;

  struct KernelState {
    std::string name;   ///< Mangled.
    std::string title;  ///< "blur<<<>>>".
    std::vector<KernelParameter> parameters;
    std::vector<std::string> types;  ///< Of the parameters, where the name tells.
    std::optional<PtxKernel> ptx;
    std::int64_t followed_steps = 0;
  };
  struct GlState {
    Id id = Id::none;
    std::optional<GlObjectFacts> facts;
    std::optional<std::pair<int, GlStorage>> storage;  ///< A call, by site, that the events have yet to show.
  };
  struct ThreadState {
    std::optional<KeptRecord> entered;
    Pointer released;  ///< What the entered call destroys: another thread may get its handle before it returns.
    std::vector<KeptRecord> looks;
    Node node;
  };
  struct Graph {
    std::vector<KeptRecord> nodes;
    std::unordered_map<Word, std::size_t> by_handle;
  };

  // translator.cpp
  void translate(const Record& record);
  Outcome outcome() const;
  void emit(Call call, const Outcome& outcome, const Evidence& evidence = {}, const std::string& name = "");
  void imply(Call call, const std::string& name = "");
  void report(Finding finding);
  /// Emits a call that makes a resource. `call` gets the id.
  template <class C>
  Id make(C call, Kind kind, const Outcome& result, bool implied = false) {
    const Id id = call.id = handles_.make(site_, kind);
    emit(std::move(call), result, {.implied = implied}, name_for(id, kind));
    if (!result.ok()) handles_.retire(id);
    return id;
  }
  std::string name_for(Id id, Kind kind);
  Id stream(Word handle);
  Id event(Word handle);
  void order(const Order& call);
  void run_graph(const GraphRun& call);

  // translate_storage.cpp
  Pointer host(int role, std::int64_t size_bytes);
  /// Device memory, or an array that is passed as a pointer.
  std::optional<Pointer> pointer(Word address) const;
  /// An array, or device memory that is passed as one.
  std::optional<Pointer> array(Word handle) const;
  std::optional<CopySide> side(const TransferSide& given) const;
  void allocate(const NewMemory& call);
  void allocate(const NewArray& call);
  void get_level(const NewLevel& call);
  void copy(const Transfer& call);
  void set(const Fill& call);
  void create(const NewTexture& call);
  void create(const NewSurface& call);
  Pointer released(const Release& call) const;
  void release(const Release& call);

  // translate_launch.cpp
  void learn_kernel(const Record& record);
  std::vector<Sight> take_sights();
  std::vector<KernelArgument> arguments_of(const KernelState& kernel, std::string_view bytes, Status fault);
  void launch(const Run& call, std::string_view arguments);

  // translate_gl.cpp
  void translate_gl(const Record& record);
  void imply_context(bool current);
  Id synchronize_object(const GlName& name);
  void register_object(const NewRegistration& call);
  void map(const Mapping& call, std::string_view handles);
  void get_mapped(const NewMapped& call);
  void use(Id object, bool writes);
  void sample(const GlSample& call);
  void draw_vertices(const GlVertices& call);
  void transfer_pixels(const GlPixelTransfer& call);

  Sites& sites_;
  GlNames gl_names_;
  EventSink sink_;
  Ledger ledger_;
  Handles handles_;
  std::unordered_map<std::uint32_t, int> site_indices_;
  std::map<std::uint32_t, ThreadState> threads_;
  std::map<std::string, int> name_counts_;
  std::map<std::pair<int, int>, Id> hosts_;  ///< By site and role.
  std::unordered_map<Word, KernelState> kernels_;
  std::vector<std::string> ptx_;
  std::map<Word, Graph> graphs_;
  std::map<GlName, GlState> gl_objects_;
  std::map<std::tuple<Id, Release::What, Word, Word>, Id> mapped_;  ///< By registration, kind, layer and level.
  std::string foreign_renderer_;
  bool reads_pageable_memory_ = false;
  std::int64_t frame_ = 0;

  // Of the record at hand.
  Head head_;
  int site_ = 0;
  bool crashing_ = false;
};

/// A size or an offset that the rules can multiply and add without overflow.
inline std::int64_t bounded(Word value) { return static_cast<std::int64_t>(std::min(value, Word{1} << 38)); }
inline Extent bounded(const Triple& size) { return {bounded(size[0]), bounded(size[1]), bounded(size[2])}; }

}  // namespace texscope::watch
