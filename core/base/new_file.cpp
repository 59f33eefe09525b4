// Writes a file beside the old one, and then renames it.
#include "core/base/new_file.hpp"

#include <cerrno>

#include "core/base/error.hpp"

namespace texscope {

NewFile::NewFile(const std::filesystem::path& path) : path_(path) {
  namespace fs = std::filesystem;
  std::error_code counts_as_missing;
  const fs::file_status old = fs::status(path, counts_as_missing);
  // These stand for whatever the shell opened, which may be a file that it appends to.
  const bool inherited = path == "/dev/stdout" || path == "/dev/stderr" || path.parent_path() == "/dev/fd";
  if (fs::exists(old)) {
    stream_.open(path, std::ios::binary | std::ios::app);  // A rename alone would replace a file that is read-only.
    note_failure();
    throw_if_failed();
    if (inherited || !fs::is_regular_file(old)) return;
    stream_.close();
  }
  target_ = fs::weakly_canonical(path, error_);
  throw_if_failed();
  partial_ = target_.string() + ".partial";
  stream_.open(partial_, std::ios::binary);
  note_failure();
  throw_if_failed();
  std::error_code not_every_file_system_has_them;
  if (fs::exists(old) && !fs::is_symlink(partial_, counts_as_missing))
    fs::permissions(partial_, old.permissions(), not_every_file_system_has_them);
}

NewFile::~NewFile() {
  if (!partial_.empty()) std::filesystem::remove(partial_, error_);
}

void NewFile::append(std::string_view content) {
  stream_ << content;
  note_failure();
}

void NewFile::finish() {
  stream_.close();
  note_failure();
  if (!error_ && !partial_.empty()) std::filesystem::rename(partial_, target_, error_);
  throw_if_failed();
  partial_.clear();
}

void NewFile::note_failure() {
  if (!stream_ && !error_) error_.assign(errno != 0 ? errno : EIO, std::generic_category());
}

void NewFile::throw_if_failed() const {
  if (error_) throw RunError("cannot write {}: {}", path_.string(), error_.message());
}

}  // namespace texscope
