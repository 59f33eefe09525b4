// Picks the reader for a file.
#include "core/io/data_file.hpp"

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/explain/words.hpp"
#include "core/io/npy.hpp"
#include "core/io/pictures.hpp"
#include "core/io/png.hpp"
#include "core/io/text_numbers.hpp"

namespace texscope {
namespace {

using namespace std::string_view_literals;

bool is_netpbm(std::string_view content) {
  return content.size() > 3 && content[0] == 'P' && "2356fF"sv.find(content[1]) != std::string_view::npos &&
         " \t\r\n"sv.find(content[2]) != std::string_view::npos;
}

bool is_text(std::string_view content) {
  const std::string_view start = content.substr(0, 4096);
  const auto control = [](unsigned char c) { return c < ' ' && (c < '\t' || c > '\r') && c != '\x1a'; };
  const auto wide = [](unsigned char c) { return c >= 0x80; };
  return std::ranges::none_of(start, control) && 2 * std::ranges::count_if(start, wide) < std::ssize(start);
}

/// A byte order mark alone may be a dump's first texel.
bool is_utf16(std::string_view content) {
  if (content.size() < 8 || (!content.starts_with("\xff\xfe") && !content.starts_with("\xfe\xff"))) return false;
  std::string narrow(content.substr(2, 256));
  const std::size_t units = narrow.size() / 2;
  return std::erase(narrow, '\0') == units && is_text(narrow);
}

/// A file that claims a format is never taken for a dump, which would compare its header as data.
void refuse_unreadable(const std::string& name, const std::string& extension, std::string_view content) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> list) {
    return std::ranges::find(list, extension) != list.end();
  };
  if (content.starts_with("PK\x03\x04"))
    throw InputError("{} is a zip archive, such as an .npz; save one array with numpy.save", name);
  if (is_one_of({".npy", ".png", ".jpg", ".jpeg", ".exr", ".pgm", ".ppm", ".pfm"})) {
    throw InputError("{} does not start as a {} file does; if it is a raw dump, name it .raw", name, extension);
  }
  if (is_one_of({".bmp", ".tif", ".tiff", ".gif", ".webp", ".tga", ".dds", ".ktx", ".ktx2", ".hdr", ".pt", ".mat",
                 ".gz", ".xls"})) {
    throw InputError("{}: texscope doesn't read {} files; save it as .npy, PNG, EXR or CSV", name, extension);
  }
  if (is_utf16(content) || (is_one_of({".txt", ".csv", ".tsv", ".log"}) && !is_text(content))) {
    throw InputError("{} is not UTF-8 text. If it is UTF-16, as PowerShell writes, save it as UTF-8", name);
  }
}

}  // namespace

DataFile open_data_file(const std::filesystem::path& path) {
  const Bytes file = map_file(path);
  const std::string name = path.string();
  const std::string_view content(reinterpret_cast<const char*>(file.data()), file.span().size());
  if (content.empty()) throw InputError("{} is empty", name);
  if (content.starts_with("\x93NUMPY")) return {to_image(decode_npy(file, name), name), DataFormat::npy};
  if (content.starts_with("\x89PNG")) return {decode_png(file, name), DataFormat::png};
  if (content.starts_with("v/1\x01")) return {read_exr(path), DataFormat::exr};
  // The other signatures are short enough to be a dump's first texel.
  const std::string extension = words::lower(path.extension().string());
  if (extension != ".raw" && extension != ".bin") {
    if (content.starts_with("\xff\xd8\xff")) return {decode_jpeg(file, name), DataFormat::jpeg};
    if (is_netpbm(content)) return {decode_netpbm(file, name), DataFormat::netpbm};
    refuse_unreadable(name, extension, content);
    if (is_text(content)) return parse_numbers(content, name);
  }
  return {{{Scalar::u8, 1}, {file.size(), 1, 1}, file}, DataFormat::raw};
}

Image read_data_file(const std::filesystem::path& path, const std::optional<RawLayout>& layout) {
  DataFile file = open_data_file(path);
  if (file.format != DataFormat::raw) return std::move(file.image);
  if (!layout)
    throw InputError("{} is a raw dump, which doesn't say its type and size; save it as .npy", path.string());
  return read_raw(file.image.bytes, *layout);
}

}  // namespace texscope
