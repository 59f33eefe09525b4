// What the views of one run share.
#include "app/views/view_context.hpp"

#include "core/report/findings.hpp"

namespace texscope {

ViewContext::ViewContext(ViewerHost viewer_host)
    : host(std::move(viewer_host)), background(host.wake), compare(background) {}

void ViewContext::send(const Request& request, std::function<void(std::shared_ptr<const Response>)> deliver) {
  if (!host.ask) return deliver(std::make_shared<const Response>(Failure{false, "There is no worker to ask."}));
  *asking_ = true;
  host.ask(request, [asking = asking_, wake = host.wake, deliver = std::move(deliver)](Response response) {
    deliver(std::make_shared<const Response>(std::move(response)));
    *asking = false;
    if (wake) wake();
  });
}

std::shared_ptr<const Response> ViewContext::history() {
  const std::optional<Position> pinned = selection.bytes || !compare.set() ? std::nullopt : compare.view().pinned;
  if (!report || (!pinned && !selection.bytes)) return nullptr;
  const HistoryKey key{report_number, selection.check, pinned, selection.bytes};
  const auto& answer =
      ask(history_, key, HistoryRequest{source, selection.check, pinned.value_or(Position{}), selection.bytes});
  return history_.key() == key ? answer : nullptr;
}

void ViewContext::choose_check(int check) {
  if (!report || report->checks.empty()) return compare.show(nullptr);
  selection.check = std::clamp(check, 0, static_cast<int>(report->checks.size()) - 1);
  const bool has_fixed = fixed && selection.check < std::ssize(fixed->checks);
  const CheckResult* other = has_fixed ? &fixed->checks[selection.check] : nullptr;
  compare.show(std::make_shared<const PictureSet>(pictures_of(report->checks[selection.check], other, fixed_label)));
}

void ViewContext::pin(int check, Position at) {
  if (!report || check < 0 || check >= std::ssize(report->checks) || !contains(report->checks[check].size, at)) return;
  if (check != selection.check) choose_check(check);
  selection.bytes.reset();
  compare.view().pin(at, CameraMove::reveal_pin);
}

void ViewContext::open_bytes(const ByteSpan& span) {
  selection.storage = span.storage;
  selection.event = span.event;
  selection.wanted_in_sight = span;
  bring_forward(ViewerPanel::memory);
}

void ViewContext::open_place(const Place& place) const {
  if (host.open_place) host.open_place(place);
}

void ViewContext::bring_forward(ViewerPanel panel) const {
  if (host.bring_forward) host.bring_forward(panel);
}

void ViewContext::step_call(int distance) {
  if (!report || report->calls.empty()) return;
  const std::vector<CallRecord>& calls = report->calls;
  const auto index = std::ranges::lower_bound(calls, selection.event, {}, &CallRecord::event) - calls.begin();
  selection.event = calls[std::clamp<std::int64_t>(index + distance, 0, std::ssize(calls) - 1)].event;
}

const CallRecord* ViewContext::selected_call() const {
  const auto found = std::ranges::lower_bound(report->calls, selection.event, {}, &CallRecord::event);
  return found != report->calls.end() && found->event == selection.event ? &*found : nullptr;
}

const StorageRecord* ViewContext::storage(Id id) const {
  const auto found = std::ranges::find(report->storages, id, &StorageRecord::id);
  return found == report->storages.end() ? nullptr : &*found;
}

std::string place_text(const Place& place) { return to_string(place.with("")); }

}  // namespace texscope
