#include "tools/ir-run/Profile.h"

#include "lib/Support/Locations.h"
#include "tools/Common/CommandLine.h"

#include <fmt/format.h>

#include <algorithm>

using namespace multiramp;

/// Empty unless `bytes` is text.
static std::vector<std::string_view> splitLines(std::string_view bytes) {
  std::vector<std::string_view> lines;
  if (bytes.find('\0') != std::string_view::npos)
    return lines;
  for (size_t begin = 0; begin < bytes.size();) {
    size_t end = std::min(bytes.find('\n', begin), bytes.size());
    lines.push_back(bytes.substr(begin, end - begin));
    begin = end + 1;
  }
  return lines;
}

static std::string quoteFrom(std::string_view line, size_t column) {
  constexpr size_t maxLength = 60;
  std::string text(line.substr(std::min(column - 1, line.size()), maxLength));
  std::erase_if(text, [](unsigned char c) { return c < ' ' || c > '~'; });
  return text;
}

void tools::printProfile(std::span<const NestTime> nests,
                         const Source &source) {
  using Milliseconds = std::chrono::duration<double, std::milli>;
  Milliseconds total = {};
  for (const NestTime &nest : nests)
    total += nest.time;

  std::vector<std::string_view> lines = splitLines(source.bytes);
  print("        ms  share    runs  nest\n");
  for (const auto &[at, runs, time] : nests) {
    std::string place = at.line == 0 ? "unknown" : toString(at);
    if (at.file == source.name && at.line > 0 && at.line <= lines.size())
      place += "  " + quoteFrom(lines[at.line - 1], at.column);
    print(
        fmt::format("{:10.3f} {:5.1f}% {:7}  {}\n", Milliseconds(time).count(),
                    total.count() > 0 ? 100 * (time / total) : 0, runs, place));
  }
  print(fmt::format("{:10.3f} in all\n", total.count()));
}
