// Reads and writes records, and files of them.
#pragma once

#include <cstring>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "core/base/new_file.hpp"
#include "core/watch/records.hpp"

namespace texscope::watch {

/// It borrows its bytes.
struct Record {
  Head head;
  std::string_view content;  ///< The body and the tail.

  /// Throws InputError if the record is too short for it.
  template <class Body>
  Body body() const {
    Body value;
    if constexpr (!std::is_empty_v<Body>) first(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  template <class Body>
  std::string_view tail() const {
    return content.substr(first(std::is_empty_v<Body> ? 0 : sizeof(Body)).size());
  }

  std::string_view first(std::size_t size_bytes) const;
};

/// A record that owns its bytes.
struct KeptRecord {
  KeptRecord() = default;
  explicit KeptRecord(const Record& record) : head(record.head), content(record.content) {}

  template <class Body>
  KeptRecord(const Head& given, const Body& body, std::string_view tail = {})
      : head(given), content(reinterpret_cast<const char*>(&body), std::is_empty_v<Body> ? 0 : sizeof body) {
    head.op = Body::op;
    content += tail;
  }

  Record view() const { return {head, content}; }

  Head head;
  std::string content;
};

using RecordSink = std::function<void(const Record&)>;

/// Gives `sink` each whole record, and returns the bytes that those took. Throws InputError for what is no record.
std::size_t split_records(std::string_view bytes, const RecordSink& sink);

/// Throws InputError. A file that was cut short gives the records that are whole.
void read_recording(const std::filesystem::path& path, const RecordSink& sink);

class RecordingFile {
 public:
  /// These throw RunError.
  explicit RecordingFile(const std::filesystem::path& path);
  void add(const Record& record);
  void close();

 private:
  NewFile file_;
};

}  // namespace texscope::watch
