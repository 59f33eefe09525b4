// The shared memory through which one process's records reach texscope. What is in it outlives the process.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace texscope::watch {

/// A pipe of bytes with one writer and one reader. A new file of zeros is an empty one.
struct Ring {
  static constexpr std::size_t capacity_bytes = std::size_t{4} << 20;

  alignas(64) std::atomic<std::uint64_t> written_bytes;
  alignas(64) std::atomic<std::uint64_t> read_bytes;
  std::atomic<std::uint64_t> judged_bytes;
  alignas(64) std::array<std::byte, capacity_bytes> bytes;
};

/// Environment variables. The folder in which each process makes its ring, as PID.UNIQUE.ring.
constexpr const char* folder_variable = "TEXSCOPE_WATCH_FOLDER";
/// texscope's process. A recorder stops when that has gone.
constexpr const char* reader_variable = "TEXSCOPE_WATCH_READER";
/// A launch, or a frame, counting from 1, whose textures are looked at whatever came before.
constexpr const char* launch_variable = "TEXSCOPE_WATCH_LAUNCH";
constexpr const char* frame_variable = "TEXSCOPE_WATCH_FRAME";

}  // namespace texscope::watch
