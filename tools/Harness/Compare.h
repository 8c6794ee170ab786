#ifndef MULTIRAMP_TOOLS_HARNESS_COMPARE_H
#define MULTIRAMP_TOOLS_HARNESS_COMPARE_H

#include "tools/Harness/Array.h"

namespace multiramp::tools {

/// How far a float may lie from its reference. Integers must be equal, and any
/// NaN matches any other.
struct Tolerance {
  /// A fraction of the reference's magnitude, or of the mean magnitude in its
  /// array if that is larger: a sum that cancels has the error of its terms.
  /// With 0, the bits must be equal.
  double relative = 0;
  /// A denormal may have become zero.
  bool allowsFlush = false;
};

/// An error that gives the first element that differs, if one does.
Result<void> compareOutputs(std::span<const Output> actual,
                            std::span<const Output> reference,
                            Tolerance tolerance,
                            std::string_view referenceName = "the interpreter");

} // namespace multiramp::tools

#endif // MULTIRAMP_TOOLS_HARNESS_COMPARE_H
