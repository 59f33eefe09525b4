// From a program's records, as they come, to what is said about it. Its memory doesn't grow with the calls.
#pragma once

#include <list>

#include "core/session/report.hpp"
#include "core/watch/judge.hpp"

namespace texscope::watch {

/// What a texture, an array or memory held at a launch.
struct Capture {
  std::string name;
  std::string source;  ///< For a texture: the name of its storage.
  Image image;         ///< Memory that no texture describes is bytes.
  std::int64_t launch = 0;
  Id storage = Id::none;
};

/// The bytes of memory, or of an array's first level, once a launch was done.
struct CapturedBytes {
  Bytes bytes;
  std::int64_t launch = 0;
};

struct AnalysisOptions {
  GlNames gl_names;
  bool captures = false;
  Word chosen_launch = 0;  ///< Whose captures to keep, counting from 1; 0 for each resource's last.
  Word chosen_frame = 0;
  /// Gets a sentence about a call that may crash, while the program still waits to make it. Once for each.
  std::function<void(const std::string&)> warn;
};

struct Result {
  Report report;                    ///< Its calls are the first ones of the first process that used textures.
  std::vector<Event> events;        ///< Those of the calls.
  std::vector<std::string> places;  ///< Of each of the events: "blur.cu:41".
  std::vector<Capture> captures;
  std::map<std::string, CapturedBytes> memory;  ///< By name, of the same process as the events.
  Ended ended;
  std::string program;
};

class Analysis {
 public:
  explicit Analysis(AnalysisOptions options);
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;
  ~Analysis();

  /// Throws InputError for a damaged record.
  void see(const Record& record);
  /// The verdict is unchecked, with a remark, where calls went unrecorded.
  Result result() const;

 private:
  class Process;

  AnalysisOptions options_;
  Sites sites_;
  std::map<std::uint32_t, std::unique_ptr<Process>> processes_;
  std::string device_name_;
  std::string renderer_;
  std::string trouble_;
  std::string program_;
  std::optional<Ended> ended_;
};

}  // namespace texscope::watch
