// Keeps recursion over users' text from overflowing the stack.
#pragma once

#include <concepts>

namespace texscope {

/// Counts one level of `depth` while it lives. Where that would pass `most`, it calls `refuse`, which must throw.
class [[nodiscard]] DepthGuard {
 public:
  DepthGuard(int& depth, int most, const std::invocable auto& refuse) : depth_(depth) {
    if (depth_ >= most) refuse();
    ++depth_;
  }
  DepthGuard(const DepthGuard&) = delete;
  DepthGuard& operator=(const DepthGuard&) = delete;
  ~DepthGuard() { --depth_; }

 private:
  int& depth_;
};

}  // namespace texscope
