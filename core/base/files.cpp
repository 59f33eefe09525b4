// Reads and writes whole files.
#include "core/base/files.hpp"

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>

#include <cerrno>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/new_file.hpp"

namespace texscope {
namespace {

/// As from `<(./app)` or /dev/stdin.
Bytes read_pipe(const std::filesystem::path& path, std::int64_t limit_bytes) {
  std::ifstream pipe(path, std::ios::binary);
  if (!pipe) throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
  limit_bytes = std::min<std::int64_t>(limit_bytes, 1 << 30);
  const auto content = std::make_shared<std::string>();
  for (std::string piece(1 << 16, '\0'); pipe;) {
    content->append(piece, 0, pipe.read(piece.data(), std::ssize(piece)).gcount());
    if (std::ssize(*content) > limit_bytes)
      throw InputError("{} gives more than {} bytes, which is the limit", path.string(), limit_bytes);
  }
  return {{content, reinterpret_cast<std::byte*>(content->data())}, std::ssize(*content)};
}

}  // namespace

Bytes map_file(const std::filesystem::path& path, std::int64_t limit_bytes) {
  namespace mapping = boost::interprocess;
  std::error_code error;
  if (std::filesystem::is_fifo(path, error)) return read_pipe(path, limit_bytes);
  if (std::filesystem::is_other(path, error)) throw InputError("{} is neither a file nor a pipe", path.string());
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path, error));
  if (error) throw InputError("cannot read {}: {}", path.string(), error.message());
  if (size > limit_bytes) throw InputError("{} has {} bytes, and the limit is {}", path.string(), size, limit_bytes);
  if (size == 0) return {};
  try {
    const auto region = std::make_shared<mapping::mapped_region>(
        mapping::file_mapping(path.c_str(), mapping::read_only), mapping::copy_on_write);
    return {{region, static_cast<std::byte*>(region->get_address())}, size};
  } catch (const mapping::interprocess_exception& failure) {
    throw InputError("cannot read {}: {}", path.string(), failure.what());
  }
}

std::string read_text(const std::filesystem::path& path, std::int64_t limit_bytes) {
  const Bytes bytes = map_file(path, limit_bytes);
  std::string text(reinterpret_cast<const char*>(bytes.data()), bytes.span().size());
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw InputError("{} is UTF-16, as PowerShell and Notepad may write; save it as UTF-8", path.string());
  return text;
}

void protect_inputs(std::string_view option, const std::filesystem::path& output,
                    const std::vector<std::filesystem::path>& inputs) {
  for (const std::filesystem::path& input : inputs) {
    if (std::error_code counts_as_missing; std::filesystem::equivalent(input, output, counts_as_missing))
      throw InputError("{} names {}, which is read and would be lost; name another file", option, input.string());
  }
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  NewFile file(path);
  file.append(content);
  file.finish();
}

}  // namespace texscope
