#include "lib/Support/Errors.h"

namespace multiramp {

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
  return {text};
}

} // namespace multiramp
