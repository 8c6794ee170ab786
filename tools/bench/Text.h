#ifndef MULTIRAMP_TOOLS_BENCH_TEXT_H
#define MULTIRAMP_TOOLS_BENCH_TEXT_H

#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace multiramp::bench {

inline std::vector<std::string> splitWords(const std::string &text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

inline std::vector<std::string> splitAt(char separator,
                                        const std::string &text) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);)
    parts.push_back(part);
  return parts;
}

inline std::string replaceAll(std::string text, std::string_view from,
                              std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos;
       at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_TEXT_H
