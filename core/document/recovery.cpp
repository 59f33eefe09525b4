// Keeps unsaved work on disk. A slot's file holds the document's path, a zero byte, the mark of its saved text, another
// zero byte, and its text.
#include "core/document/recovery.hpp"

#include <boost/interprocess/sync/file_lock.hpp>

#include <charconv>
#include <fstream>

#include "core/base/error.hpp"
#include "core/base/files.hpp"

namespace texscope {

namespace fs = std::filesystem;

constexpr int max_slots = 64;

Recovery::Recovery(const fs::path& folder) {
  try {
    fs::create_directories(folder);
    for (const bool with_work : {true, false}) {
      for (int number = 0; number < max_slots; ++number) {
        const fs::path slot = folder / fmt::format("unsaved-{}", number);
        if (fs::exists(slot) == with_work && claim(slot)) return;
      }
    }
  } catch (const std::exception& error) {
    throw RunError("cannot keep unsaved work in {}: {}", folder.string(), error.what());
  }
  throw RunError("cannot keep the unsaved work of more than {} windows", max_slots);
}

Recovery::~Recovery() = default;

bool Recovery::claim(const fs::path& slot) {
  const std::string lock_name = slot.string() + ".lock";
  std::ofstream(lock_name, std::ios::app).close();
  lock_ = std::make_unique<boost::interprocess::file_lock>(lock_name.c_str());
  work_ = slot;
  return lock_->try_lock();
}

std::optional<Document> Recovery::recover() const {
  if (!fs::exists(work_)) return std::nullopt;
  const std::string kept = read_text(work_, max_undo_bytes);
  const std::size_t separator = kept.find('\0');
  if (separator == std::string::npos) return std::nullopt;
  const fs::path path = kept.substr(0, separator);
  std::error_code error;
  Document document = fs::is_regular_file(path, error) ? Document::load(path) : Document({"recovered"});
  std::size_t mark = 0;
  const char* const start = kept.data() + separator + 1;
  const char* const end = std::from_chars(start, kept.data() + kept.size(), mark).ptr;
  const bool marked = end != start && end != kept.data() + kept.size() && *end == '\0';
  document.resume({marked ? end + 1 : start, kept.data() + kept.size()}, mark);
  return document;
}

void Recovery::keep(const Document& document) const {
  write_file(work_, document.path().string() + '\0' + std::to_string(document.saved_mark()) + '\0' + document.text());
}

void Recovery::clear() const {
  std::error_code ignored;
  fs::remove(work_, ignored);
}

}  // namespace texscope
