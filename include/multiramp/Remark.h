// What the compiler says about a request, an access or a launch.

#ifndef MULTIRAMP_REMARK_H
#define MULTIRAMP_REMARK_H

#include "multiramp/Result.h"

#include <cstdint>
#include <string>

namespace multiramp {

/// Artifacts store these numbers, so new ones go at the end.
enum class RemarkKind : uint8_t {
  /// Every dimension of a request was vectorized.
  Vectorized,
  /// A dimension of a request stays scalar.
  Serialized,
  /// How a load, a store or an accumulation was compiled.
  Access,
  /// Where a part of the function runs.
  Launch,
  /// More detail on the preceding remark.
  Note,
  /// The schedule that was chosen for a loop nest.
  Schedule,
};

struct Remark {
  RemarkKind kind = RemarkKind::Note;
  SourceLocation location;
  std::string message;

  bool operator==(const Remark &) const = default;
};

} // namespace multiramp

#endif // MULTIRAMP_REMARK_H
