// The steps that pasted code comes to, each argument with the place where the code has it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/paste/syntax.hpp"

namespace texscope::paste {

struct Item {
  std::string text;
  Spot at;
  std::string field;  ///< Where the value is a descriptor's, that field as the code would name it.
  int block = -1;     ///< The resource that it names.
};

struct DraftArgument {
  std::string key;
  std::vector<Item> items;
  bool is_list = false;
};

/// Bytes of a fetch step's body, and the code that they were made from.
struct Anchor {
  int begin = 0;
  int end = 0;
  Spot at;
};

struct DraftStep {
  std::string call;
  Spot at;  ///< Its line is 0 for a step that the code lacks and texscope supplies.
  std::vector<DraftArgument> arguments;
  std::vector<Anchor> anchors;  ///< Of a fetch's body; in other steps, one for where the flags are.
  std::vector<int> blocks;      ///< Those that a fetch's body names.
  std::vector<int> read;
  std::vector<int> written;
  bool guarded = false;  ///< A fetch's `threads` are bounds that the kernel keeps to, not only what is launched.
  bool guessed = false;  ///< The code doesn't show a fetch's launch, and what it does depends on the shape of a block.
  std::map<std::string, Spot> passed;  ///< Where a launch passes each resource, by its name.
  /// Fields that the step could have been given, by key, and names as the kernel spells them.
  std::map<std::string, std::string> spellings;

  const DraftArgument* find(std::string_view key) const;
  /// An empty item where there is none.
  const Item& item(std::string_view key, std::size_t index = 0) const;
  /// Replaces the argument; or leaves it out, if an item has no text.
  DraftStep& set(const std::string& key, std::vector<Item> items, bool is_list = true);
  DraftStep& set(const std::string& key, Item item) { return set(key, {std::move(item)}, false); }
  DraftStep& set_text(const std::string& key, const std::string& text) { return set(key, Item{text}); }
  DraftStep& set_texts(const std::string& key, const std::vector<std::string>& texts);
};

/// What the user should know about how the code was read.
struct Remark {
  enum class What { checked, question, assumed, unread, passed };
  What what = What::assumed;
  int line = 0;
  std::string text;

  bool operator==(const Remark&) const = default;
};

/// A mistake that shows in the source, but that no step can hold. The scenario goes on as if it were mended.
struct Flaw {
  std::string cause;
  int line = 0;
  std::string message;
  std::string advice;
  Spot at;  ///< What `replacement` mends; nowhere if there is only advice.
  std::string replacement;
  bool certain = true;      ///< False where the code may happen to work.
  bool of_absence = false;  ///< Something is missing, so it counts only if the code is all there and understood.
};

/// While a kernel's body is put together, marks in its text say where each piece comes from.
std::string marked(const std::string& text, Spot at);
std::string without_marks(std::string_view text, std::vector<Anchor>* anchors = nullptr);

}  // namespace texscope::paste
