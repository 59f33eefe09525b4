// toml++, with the one limit that it lacks.
#pragma once

#include <toml++/toml.h>

#include <string_view>

namespace texscope {

/// Throws toml::parse_error.
inline toml::table parse_toml(std::string_view text) {
  // toml++ recurses once for each part of a key such as a.b.c, and bounds only brackets.
  constexpr int max_dots = 4096;
  toml::source_position at{1, 1};
  for (int dots = 0; const char letter : text) {
    dots = letter == '\n' || letter == ',' || letter == '=' ? 0 : dots + (letter == '.' ? 1 : 0);
    if (dots > max_dots) throw toml::parse_error("this key is nested too deeply", at);
    at.line += letter == '\n' ? 1 : 0;
  }
  return toml::parse(text);
}

}  // namespace texscope
