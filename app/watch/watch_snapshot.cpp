// Makes a snapshot of a watched program.
#include "app/watch/watch_snapshot.hpp"

#include "app/worker/worker.hpp"
#include "core/watch/expectation.hpp"
#include "core/watch/to_scenario.hpp"

namespace texscope::watch {

snapshot::Snapshot snapshot_of(const Result& result, bool with_source) {
  constexpr std::size_t max_pictures = 16;
  snapshot::Snapshot draft{.kind = "watch", .name = result.program, .report = result.report, .own_results = true};
  Report& report = draft.report;
  for (Finding& finding : report.findings)
    std::erase_if(finding.facts, [&](const Fact& fact) { return fact.name == "statement" && !with_source; });
  // Textures come first, since plain memory has no type to be shown in.
  for (const bool textures : {true, false}) {
    for (const Capture& capture : result.captures) {
      if (capture.source.empty() != textures && report.checks.size() < max_pictures)
        report.checks.push_back(picture_of(capture, report));
    }
  }

  const WrittenScenario written = to_scenario(result);
  const Source scenario{result.program, written.text};
  const Response response = Worker().ask(RunRequest{
      .source = scenario, .device = DeviceChoice::model, .with_images = false, .prove_fixes = false, .draw = false});
  if (const auto* modelled = std::get_if<Report>(&response)) {
    draft.scenario = scenario;
    report.calls = modelled->calls;
    report.storages = modelled->storages;
    for (const auto& [name, captured] : result.memory) {
      draft.attachments.push_back({snapshot::captured_bytes_name(scenario_name(name)),
                                   fmt::format("the bytes of {} after launch {}", name, captured.launch),
                                   captured.bytes});
    }
    for (Finding& finding : report.findings) {
      // A call's own step follows those that prepare for it.
      const auto last = std::find(written.places.rbegin(), written.places.rend(), finding.place.value_or(Place{}).key);
      if (last == written.places.rend()) continue;
      finding.message = fmt::format("{}: {}", *last, finding.message);
      finding.place = Place{Section::step, static_cast<int>(written.places.rend() - last) - 1};
    }
  } else {
    draft.left_out.emplace_back("a scenario of the calls, and with it the memory view (the model could not run it)");
  }
  return draft;
}

}  // namespace texscope::watch
