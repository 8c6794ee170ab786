// What the compiler says about a request, an access or a launch.

#ifndef MULTIRAMP_REMARK_H
#define MULTIRAMP_REMARK_H

#include "multiramp/Result.h"

#include <cstdint>
#include <string>

namespace multiramp {

/// Artifacts store these numbers, so new ones go at the end.
enum class RemarkKind : uint8_t {
  /// Every dimension of a request became lanes.
  Vectorized,
  /// A dimension of a request stays scalar.
  Serialized,
  /// The form that a load, a store or an accumulation took.
  Access,
  /// Where a stretch of code runs.
  Launch,
  /// More about the remark before it.
  Note,
};

struct Remark {
  RemarkKind kind = RemarkKind::Note;
  SourceLocation location;
  std::string message;

  bool operator==(const Remark &) const = default;
};

} // namespace multiramp

#endif // MULTIRAMP_REMARK_H
