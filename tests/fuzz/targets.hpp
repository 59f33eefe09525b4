// Each parser that texscope has of its own, and the search for a cause, with what must hold whatever it is given.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace texscope::test {

struct FuzzTarget {
  std::string_view name;
  /// Inputs that it accepts, made from the project's own files. The working folder is the repository's root.
  std::vector<std::string> (*seeds)();
  void (*read)(std::string_view input);

  /// False when the input is refused as it should be. Any exception that gets out is a fault.
  bool accepts(std::string_view input) const;
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace texscope::test
