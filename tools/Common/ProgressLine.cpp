#include "tools/Common/ProgressLine.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <unistd.h>

namespace multiramp::tools {

std::function<void(const CompileProgress &)> ProgressLine::getCallback() {
  if (!::isatty(STDERR_FILENO))
    return {};
  return [this](const CompileProgress &progress) { show(progress); };
}

void ProgressLine::show(const CompileProgress &progress) {
  if (std::chrono::steady_clock::now() - start < std::chrono::seconds(1))
    return;
  std::string line = fmt::format("compiling: {}", progress.step);
  if (progress.total > 0)
    line += fmt::format(", {} of {}", progress.done, progress.total);
  width = std::max(width, line.size());
  std::fputs(fmt::format("\r{:{}}", line, width).c_str(), stderr);
}

void ProgressLine::clear() {
  if (width > 0)
    std::fputs(fmt::format("\r{:{}}\r", "", width).c_str(), stderr);
  width = 0;
}

} // namespace multiramp::tools
