// What Ctrl-C and a limit on file sizes do to the program.
#pragma once

#include <functional>

namespace texscope {

/// From now on, Ctrl-C says that the command was cancelled as it ends it, and a file that may not grow is a failed
/// write.
void handle_signals();

/// While one lives, the first Ctrl-C only calls `stop`, so that what is done so far can be given out. The command then
/// ends with the object. One at a time.
class GentleInterrupt {
 public:
  /// `stop` runs in a signal handler, and so may only set atomics.
  explicit GentleInterrupt(std::function<void()> stop);
  GentleInterrupt(const GentleInterrupt&) = delete;
  GentleInterrupt& operator=(const GentleInterrupt&) = delete;
  ~GentleInterrupt();

  bool came() const;

 private:
  std::function<void()> stop_;
};

}  // namespace texscope
