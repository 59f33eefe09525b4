// Reads a file of values in whichever format it has.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/compare/compare.hpp"
#include "core/formats/image.hpp"
#include "core/io/raw.hpp"

namespace texscope {

enum class DataFormat { npy, png, jpeg, exr, netpbm, text, raw };

struct DataFile {
  /// For a raw dump that was given no layout, its bytes as one row of uchar.
  Image image;
  DataFormat format = DataFormat::npy;
  /// How far the values may lie from those that were saved, as with printed digits.
  Tolerance precision;
  /// What else text may mean: a first row or column that counts, say, may be data or not. The file beside it can tell.
  std::vector<DataFile> other_readings;
};

/// The content tells the format. What is neither a known format nor text is a raw dump, as is all that is named .raw or
/// .bin and has no signature. Throws InputError.
DataFile open_data_file(const std::filesystem::path& path);

/// The values alone. `layout` applies to a raw dump, which is an InputError without one.
Image read_data_file(const std::filesystem::path& path, const std::optional<RawLayout>& layout = {});

}  // namespace texscope
