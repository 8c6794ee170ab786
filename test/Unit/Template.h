#ifndef MULTIRAMP_TEST_UNIT_TEMPLATE_H
#define MULTIRAMP_TEST_UNIT_TEMPLATE_H

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace multiramp::test {

/// Replaces each placeholder in turn, so a replacement may use later ones.
inline std::string
fill(std::string text,
     std::initializer_list<std::pair<std::string_view, std::string>> values) {
  for (const auto &[placeholder, value] : values)
    for (size_t at = text.find(placeholder); at != std::string::npos;
         at = text.find(placeholder, at + value.size()))
      text.replace(at, placeholder.size(), value);
  return text;
}

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_TEMPLATE_H
