// Shows how far a long compilation has come, if a person is watching.

#ifndef MULTIRAMP_TOOLS_COMMON_PROGRESSLINE_H
#define MULTIRAMP_TOOLS_COMMON_PROGRESSLINE_H

#include "multiramp/JIT.h"

#include <chrono>

namespace multiramp::tools {

/// One line on the standard error, if that is a terminal. It appears after a
/// second, and `clear` or the destructor erases it.
class ProgressLine {
public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine &) = delete;
  ProgressLine &operator=(const ProgressLine &) = delete;
  ~ProgressLine() { clear(); }

  /// For `JITOptions::onProgress`. It refers to this object.
  std::function<void(const CompileProgress &)> getCallback();

  void clear();

private:
  void show(const CompileProgress &progress);

  std::chrono::steady_clock::time_point start =
      std::chrono::steady_clock::now();
  size_t width = 0;
};

} // namespace multiramp::tools

#endif // MULTIRAMP_TOOLS_COMMON_PROGRESSLINE_H
