// What the views of one run share: the report, the selection, and the way to the worker.
#pragma once

#include "app/views/background.hpp"
#include "app/views/compare_view.hpp"
#include "app/views/viewer.hpp"

namespace texscope {

struct Selection {
  int check = 0;
  std::int64_t event = 0;  ///< The memory view shows `storage` as it was after this.
  Id storage = Id::none;
  std::optional<ByteSpan> bytes;  ///< Picked in the memory view; the inspector then shows them in place of the pin.
  std::optional<ByteSpan> wanted_in_sight;  ///< For the memory view to scroll to.
};

class ViewContext {
 public:
  explicit ViewContext(ViewerHost viewer_host);

  /// The answer to `request`, which `key` stands for; or, until that is there, the one before it, or null.
  template <class Key>
  const std::shared_ptr<const Response>& ask(Latest<Key, Response>& latest, const Key& key, const Request& request) {
    if (*asking_) return latest.peek(background, key);
    return latest.await(background, key, [&](auto deliver) { send(request, std::move(deliver)); });
  }

  /// That of the selected bytes or the pinned texel: a History or a Failure. Null while there is none, or not yet.
  std::shared_ptr<const Response> history();

  void choose_check(int check);
  /// Does nothing for a texel that is not there.
  void pin(int check, Position at);
  /// Shows bytes in the memory view, and brings that forward.
  void open_bytes(const ByteSpan& span);
  void open_place(const Place& place) const;
  void bring_forward(ViewerPanel panel) const;
  /// Goes to the call `distance` further on in the report, if there is one.
  void step_call(int distance);

  const CallRecord* selected_call() const;
  const StorageRecord* storage(Id id) const;

  ViewerHost host;
  Background background;
  CompareView compare;
  std::shared_ptr<const Report> report;
  int report_number = 0;  ///< Stands for the report in a key, which would keep its pictures.
  std::shared_ptr<const Report> fixed;
  std::string fixed_label;
  Source source;
  Selection selection;

 private:
  using HistoryKey = std::tuple<int, int, std::optional<Position>, std::optional<ByteSpan>>;

  void send(const Request& request, std::function<void(std::shared_ptr<const Response>)> deliver);

  std::shared_ptr<std::atomic<bool>> asking_ = std::make_shared<std::atomic<bool>>();
  Latest<HistoryKey, Response> history_;
};

/// "step 4", "check 1", "data 1".
std::string place_text(const Place& place);

}  // namespace texscope
