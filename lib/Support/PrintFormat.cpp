#include "lib/Support/PrintFormat.h"

#include "lib/Support/Errors.h"

#include <algorithm>
#include <utility>

namespace multiramp {

/// Removes up to `most` of the characters `allowed` from the start of `text`.
static std::string_view takeAny(std::string_view &text,
                                std::string_view allowed, size_t most) {
  std::string_view taken =
      text.substr(0, std::min(text.find_first_not_of(allowed), most));
  text.remove_prefix(taken.size());
  return taken;
}

Result<PrintFormat> PrintFormat::parse(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  if (text.find('\0') != std::string_view::npos)
    return makeError("its format has a zero byte");
  PrintFormat format;
  std::string &pending = format.end;
  while (!text.empty()) {
    pending += text.front();
    text.remove_prefix(1);
    if (pending.back() != '%')
      continue;
    if (text.starts_with('%')) {
      pending += takeAny(text, "%", 1);
      continue;
    }
    pending += takeAny(text, "-+ #0", 5);
    pending += takeAny(text, digits, 3);
    if (text.starts_with('.')) {
      pending += takeAny(text, ".", 1);
      pending += takeAny(text, digits, 3);
    }
    takeAny(text, "hljzt", 2);

    using enum PrintedValue::Kind;
    std::string_view letter = takeAny(text, "diuoxXaAeEfFgG", 1);
    if (letter.empty())
      return makeError(
          "conversion {} of its format is not one of %d, %i, %u, %o, %x, %a, "
          "%e, %f and %g, with a width and a precision below 1000",
          format.values.size());
    PrintedValue::Kind kind = letter.find_first_of("di") == 0     ? Signed
                              : letter.find_first_of("uoxX") == 0 ? Unsigned
                                                                  : Float;
    pending.append(kind == Float ? "" : "ll").append(letter);
    format.values.push_back({std::exchange(pending, {}), kind});
  }
  return format;
}

} // namespace multiramp
