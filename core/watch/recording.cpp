// Reads and writes records, and files of them.
#include "core/watch/recording.hpp"

#include <limits>

#include "core/base/error.hpp"
#include "core/base/files.hpp"

namespace texscope::watch {

std::string_view Record::first(std::size_t size_bytes) const {
  if (content.size() < size_bytes) throw InputError("the recording is damaged: a record is too short");
  return content.substr(0, size_bytes);
}

std::size_t split_records(std::string_view bytes, const RecordSink& sink) {
  std::size_t done = 0;
  while (bytes.size() - done >= sizeof(Head)) {
    Head head;
    std::memcpy(&head, bytes.data() + done, sizeof head);
    if (head.size_bytes < sizeof head || head.size_bytes > 2 * max_tail_bytes || head.op > Op::frame)
      throw InputError("the recording is damaged: it has bytes that are no record");
    if (head.size_bytes > bytes.size() - done) break;
    sink({head, bytes.substr(done + sizeof head, head.size_bytes - sizeof head)});
    done += head.size_bytes;
  }
  return done;
}

void read_recording(const std::filesystem::path& path, const RecordSink& sink) {
  const Bytes file = map_file(path, std::numeric_limits<std::int64_t>::max());
  const std::string_view bytes(reinterpret_cast<const char*>(file.data()), file.size());
  const std::string_view name(file_signature.data(), file_signature.size() - 1);
  if (bytes.size() < file_signature.size() || !bytes.starts_with(name))
    throw InputError("{} is not a recording of `texscope watch --record`", path.string());
  if (bytes[name.size()] != file_signature.back()) {
    throw InputError("{} is a recording of format {}, and this texscope reads format {}", path.string(),
                     int{bytes[name.size()]}, int{file_signature.back()});
  }
  split_records(bytes.substr(file_signature.size()), sink);
}

RecordingFile::RecordingFile(const std::filesystem::path& path) : file_(path) {
  file_.append({file_signature.data(), file_signature.size()});
}

void RecordingFile::add(const Record& record) {
  Head head = record.head;
  head.size_bytes = static_cast<std::uint32_t>(sizeof head + record.content.size());
  file_.append({reinterpret_cast<const char*>(&head), sizeof head});
  file_.append(record.content);
}

void RecordingFile::close() { file_.finish(); }

}  // namespace texscope::watch
