// Reads and writes whole files.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.hpp"

namespace texscope {

/// Maps a file privately: writes to the block stay out of the file. Throws InputError, also above `limit_bytes`.
Bytes map_file(const std::filesystem::path& path, std::int64_t limit_bytes = max_block_bytes);

std::string read_text(const std::filesystem::path& path, std::int64_t limit_bytes);

/// Throws InputError if the file that `option` names is one of those that are read, by whichever path.
void protect_inputs(std::string_view option, const std::filesystem::path& output,
                    const std::vector<std::filesystem::path>& inputs);

/// Replaces the file in one step, so that a failure leaves the old one whole. Throws RunError.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace texscope
