// `./dev fuzz NAME [ARGS]`: runs one fuzz target under libFuzzer, with its corpus beside this program.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/base/files.hpp"
#include "tests/fuzz/targets.hpp"

namespace {

const texscope::test::FuzzTarget* chosen = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's interface
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  namespace fs = std::filesystem;
  static std::vector<std::string> words(*arguments, *arguments + *count);
  for (const auto& target : texscope::test::fuzz_targets()) {
    if (words.size() == 1) fmt::print("{}\n", target.name);
    if (words.size() > 1 && words[1] == target.name) chosen = &target;
  }
  if (chosen == nullptr && words.size() > 1) fmt::print(stderr, "there is no such target; `./dev fuzz` lists them\n");
  if (chosen == nullptr) std::exit(words.size() == 1 ? 0 : 2);

  const fs::path corpus = fs::path(words[0]).replace_filename("corpus") / chosen->name;
  fs::create_directories(corpus);
  int number = 0;
  for (const std::string& seed : chosen->seeds()) texscope::write_file(corpus / fmt::format("seed-{}", ++number), seed);

  // Of two settings of one flag, libFuzzer takes the later. A file that is named takes the corpus's place.
  words[1] = fmt::format("-artifact_prefix={}-", corpus.string());
  words.insert(words.begin() + 1, {"-max_total_time=600", "-timeout=20"});
  if (words.back().starts_with('-')) words.push_back(corpus);
  static std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  *count = static_cast<int>(words.size());
  *arguments = pointers.data();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
