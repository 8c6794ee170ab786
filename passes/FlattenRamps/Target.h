// What the pass knows of the machine.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_TARGET_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_TARGET_H

#include "passes/FlattenRamps/Lanes.h"

namespace multiramp::flatten {

/// A dot product into 32-bit lanes that the target lowers itself.
struct DotForm {
  int bits;
  bool lhsUnsigned;
  bool rhsUnsigned;

  int groupSize() const { return 32 / bits; }
  bool operator==(const DotForm &) const = default;
};

struct Target {
  Registers registers;
  llvm::SmallVector<DotForm> dots;
  /// Whether a store under a constant mask beats storing its lanes one by one.
  bool maskedStores;
  /// Whether an unmasked gather beats loading its lanes one by one.
  bool gathers;
};

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_TARGET_H
