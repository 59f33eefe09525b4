// What the system knows of the user, and a folder that is theirs alone.
#pragma once

#include <filesystem>

#include "core/snapshot/privacy.hpp"

namespace texscope {

snapshot::Identity this_identity();

/// A new folder that only the user can enter, and that goes with the object, or with the process however that ends.
/// Throws RunError.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& root() const { return root_; }

 private:
  std::filesystem::path root_;
  int sweeper_ = 0;    ///< A process that removes the folder when this one has gone.
  int lifeline_ = -1;  ///< The pipe whose closing tells it so.
};

/// For this thread, and the threads and processes that it then starts.
void lower_priority();

}  // namespace texscope
