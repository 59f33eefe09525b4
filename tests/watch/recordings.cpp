// The recordings that were made on a GPU.
#include "tests/watch/recordings.hpp"

#include <magic_enum/magic_enum.hpp>

#include "app/gl/gl_names.hpp"
#include "tests/support/program.hpp"

namespace texscope::test {

std::filesystem::path recordings_folder() {
  return std::filesystem::path(program_path()).replace_filename("watch-recordings");
}

std::string recording_path(const std::string& name) { return recordings_folder() / (name + ".rec"); }

Records records_of(const std::string& name) {
  Records records;
  watch::read_recording(recording_path(name), [&](const watch::Record& record) { records.emplace_back(record); });
  return records;
}

watch::Result judged(const Records& records) {
  watch::Analysis analysis({gl_name, true});
  for (const watch::KeptRecord& record : records) analysis.see(record.view());
  return analysis.result();
}

std::vector<std::string> summary_of(const watch::Result& result) {
  std::vector<std::string> lines;
  for (const Finding& finding : result.report.findings) {
    const auto line = std::ranges::find(finding.facts, "line", &Fact::name);
    lines.push_back(fmt::format("{} {} {}", magic_enum::enum_name(finding.severity), finding.id,
                                line == finding.facts.end() ? 0 : std::get<std::int64_t>(line->value)));
  }
  return lines;
}

std::map<std::string, Marked> marked_cases() {
  std::map<std::string, Marked> cases;
  for (const std::string name : {"cuda_cases.cu", "gl_cases.cu", "driver_cases.cu", "cupy_cases.py"}) {
    const bool python = name.ends_with(".py");
    const std::string comment = python ? "  # " : "  // ";
    std::ifstream file("tests/watch/programs/" + name);
    std::int64_t number = 0;
    for (std::string line; ++number, std::getline(file, line);) {
      const std::size_t start = line.find(comment);
      const std::size_t colon = line.find(": ", start);
      if (colon != std::string::npos)
        cases[line.substr(start + comment.size(), colon - start - comment.size())] = {line.substr(colon + 2), number,
                                                                                      python};
    }
  }
  return cases;
}

}  // namespace texscope::test
