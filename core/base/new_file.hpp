// A file that takes an old one's place only once it is whole.
#pragma once

#include <filesystem>
#include <fstream>

namespace texscope {

/// Until finish() it is NAME.partial, which goes with the object. A device or a pipe is written to as it is.
class NewFile {
 public:
  /// Throws RunError.
  explicit NewFile(const std::filesystem::path& path);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  /// A failure shows in finish().
  void append(std::string_view content);
  /// Throws RunError.
  void finish();

 private:
  void note_failure();
  void throw_if_failed() const;

  std::filesystem::path path_;
  std::filesystem::path target_;   ///< With links followed.
  std::filesystem::path partial_;  ///< Empty for a device or a pipe, and once it is finished.
  std::ofstream stream_;
  std::error_code error_;
};

}  // namespace texscope
