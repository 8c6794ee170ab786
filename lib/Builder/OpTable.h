// What each `Op` takes, and the MLIR op that it is.

#ifndef MULTIRAMP_LIB_BUILDER_OPTABLE_H
#define MULTIRAMP_LIB_BUILDER_OPTABLE_H

#include "multiramp/Builder/Ops.h"
#include "multiramp/Result.h"

namespace multiramp::recording {

/// One spelling for each class of type; empty where the op does not apply.
struct Spellings {
  std::string_view onFloat = {}, onSigned = {}, onUnsigned = {}, onBool = {};

  std::string_view forType(ScalarType type) const;
};

/// Stands for the spelling of an op that is made of others.
inline constexpr std::string_view composed = "composed";

struct OpInfo {
  Op op;
  std::string_view name;
  size_t operands;
  Spellings spellings;
  /// The kinds of `memref.atomic_rmw`.
  Spellings atomicKinds = {};
};

/// Refuses a number that names no op.
Result<const OpInfo *> findOp(Op op);

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_OPTABLE_H
