// The format of a `gpu.printf`. Only what this accepts reaches the C library,
// so a program cannot make `printf` read or write memory.

#ifndef MULTIRAMP_LIB_SUPPORT_PRINTFORMAT_H
#define MULTIRAMP_LIB_SUPPORT_PRINTFORMAT_H

#include "multiramp/Result.h"

#include <string>
#include <string_view>
#include <vector>

namespace multiramp {

/// A value, and the text before it.
struct PrintedValue {
  enum class Kind : uint8_t { Signed, Unsigned, Float };

  /// It has one conversion, which takes a `long long` or a `double`.
  std::string format;
  Kind kind;
};

struct PrintFormat {
  /// Takes `%%`, and the conversions of numbers with their flags, width and
  /// precision. A length such as `l` is ignored, since each value has a type.
  static Result<PrintFormat> parse(std::string_view text);

  std::vector<PrintedValue> values;
  /// The format of the text after the last value.
  std::string end;
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_SUPPORT_PRINTFORMAT_H
