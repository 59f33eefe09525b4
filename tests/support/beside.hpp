// Processes that run beside a test, and a way to wait for what they do.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace texscope::test {

/// It leads a process group of its own, as a shell's job does, and is ended with the object.
class Beside {
 public:
  /// Without `error_file`, its standard error is the test's.
  Beside(std::vector<std::string> command, const std::string& output_file, const std::string& error_file = "");
  Beside(const Beside&) = delete;
  Beside& operator=(const Beside&) = delete;
  ~Beside();

  pid_t id() const { return id_; }
  /// Its wait status, once it has ended.
  std::optional<int> ended();

 private:
  pid_t id_ = 0;
  std::optional<int> status_;
};

/// False if it doesn't hold within half a minute.
bool eventually(const std::function<bool()>& condition);

}  // namespace texscope::test
