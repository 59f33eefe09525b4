// Watches a program, or reads a recording of one.
#include "app/watch/watching.hpp"

#include "app/gl/gl_names.hpp"
#include "app/watch/source_lines.hpp"

namespace texscope::watch {

Result watch_program(const WatchRequest& request, const std::atomic<bool>* stop) {
  AnalysisOptions options{gl_name, request.captures, request.program.chosen_launch, request.program.chosen_frame};
  if (request.replay.empty())
    options.warn = [](const std::string& text) { fmt::print(stderr, "texscope: {}\n", text); };
  Analysis analysis(options);
  const auto take = [&](const Record& record) {
    if (request.record != nullptr) request.record->add(record);
    analysis.see(record);
  };
  if (request.replay.empty()) {
    run_watched(
        request.program,
        [&](const Record& record) {
          // The program runs on, whatever becomes of its diagnosis.
          try {
            record.head.op == Op::stack ? take(locate(record).view()) : take(record);
          } catch (const std::exception& error) {
            take(KeptRecord({}, Trouble{}, error.what()).view());
          }
        },
        stop);
  } else {
    // A recording's stacks would name files to read.
    read_recording(request.replay, [&](const Record& record) {
      if (record.head.op != Op::stack) take(record);
    });
  }
  return analysis.result();
}

}  // namespace texscope::watch
