// Writes records to texscope, each with the place in the program that it comes from.
#pragma once

#include <span>
#include <string_view>
#include <type_traits>

#include "core/watch/records.hpp"

namespace texscope::watch {

using ByteSpan = std::span<const std::byte>;

inline ByteSpan bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

template <class T>
Word word(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<Word>(value);
  } else {
    return static_cast<Word>(value);
  }
}

/// State that lasts to the end: a program may call CUDA from its own destructors.
template <class T>
T& lasting() {
  static T& state = *new T;
  return state;
}

/// Marks the thread as within the recorder, or within a call of the program's, where further calls are not its own.
class Inside {
 public:
  Inside() { ++depth; }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;
  ~Inside() { --depth; }

  static inline thread_local int depth = 0;
};

std::uint32_t thread_number();

/// Fills in the head's size and thread. Waits while texscope is behind.
void write_record(Head head, ByteSpan body, ByteSpan tail);

/// Waits until texscope has judged all records so far, for at most ten seconds.
void await_judgement();

template <class Body>
void record(Head head, const Body& body, ByteSpan tail = {}) {
  head.op = Body::op;
  write_record(head, std::as_bytes(std::span(&body, std::is_empty_v<Body> ? 0 : 1)), tail);
}

/// The site of the thread's call of `function`, whose address must stay the same. It costs little after the first time.
/// `subject` tells apart calls that Python makes from different lines.
std::uint32_t current_site(const char* function, Word subject = 0);

/// A number from the environment, or 0.
Word setting(const char* variable);

}  // namespace texscope::watch
