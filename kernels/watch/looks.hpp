// Looks at memory around a kernel's first launches, and keeps what it takes to do that safely.
#pragma once

#include <cuda.h>

#include <mutex>
#include <vector>

#include "kernels/watch/recorder.hpp"

namespace texscope::watch {

/// The device memory at this address is worth a look: it is pitched or mapped, or it feeds a texture.
void keep_an_eye_on(Word address);
/// An array lasts no longer than its owner: a mipmapped array, or a registration's map.
void note_array(Word handle, bool mipmapped, Word owner = 0);
/// Whether one of them is no known array. After a few dozen of those it says no: such a program has arrays from
/// elsewhere.
bool are_doubtful(const ArrayHandles& handles);
void note_object(Word handle, Word source, bool on_array, bool is_surface);
/// Call it before the driver destroys the thing. It waits for any look that is under way.
void forget(const Release& release);
void forget_resources();

/// Nothing is looked at, or waited for, while any stream is being captured.
void count_captures(int change);
/// Whether work on the stream goes into a graph, and doesn't run.
bool is_captured(CUstream stream);

void count_frame();

/// Made before a launch.
class LaunchLook {
 public:
  /// `earlier` counts the kernel's launches from the same site, and `looked` those of them that were looked at.
  static bool is_due(Word earlier);
  LaunchLook(const Head& head, CUstream stream, ByteSpan arguments, Word earlier, Word& looked);

  /// Waits for the kernel, notes how it ended, and looks again.
  void finish(Run& run);

 private:
  struct Subject {
    Word address = 0;
    Word size_bytes = 0;  ///< 0 for an array.
    bool writable = false;
  };

  bool choose(ByteSpan arguments);
  void add_memory(Word address, bool writable);
  void add(const Subject& subject);
  void look(const Subject& subject, bool after) const;

  Head head_;
  CUstream stream_;
  std::vector<Subject> subjects_;
  bool chosen_ = false;  ///< By the user, for a snapshot.
  bool waits_ = false;
  Word destructions_ = 0;
};

}  // namespace texscope::watch
