#include "lib/Support/Errors.h"

#include <cstdio>
#include <cstdlib>

namespace multiramp {

/// The FILE:LINE:COLUMN with which `text` begins, if it does.
static SourceLocation findLocation(const std::string &text) {
  for (size_t colon = text.find(':'); colon != std::string::npos;
       colon = text.find(':', colon + 1)) {
    char line[11], column[11], space[2];
    if (std::sscanf(&text[colon], ":%10[0-9]:%10[0-9]:%1[ ]", line, column,
                    space) == 3)
      return {text.substr(0, colon),
              static_cast<uint32_t>(std::strtoul(line, nullptr, 10)),
              static_cast<uint32_t>(std::strtoul(column, nullptr, 10))};
  }
  return {};
}

Error makeCheckError(std::string_view message,
                     std::span<const int64_t> values) {
  std::string text;
  while (!message.empty()) {
    if (message.starts_with("{}") && !values.empty()) {
      text += std::to_string(values.front());
      values = values.subspan(1);
      message.remove_prefix(2);
    } else {
      text += message.front();
      message.remove_prefix(message.starts_with("{{") ? 2 : 1);
    }
  }
  return {text, findLocation(text)};
}

} // namespace multiramp
