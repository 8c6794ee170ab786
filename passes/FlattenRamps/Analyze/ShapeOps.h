// Ops that only rearrange lanes emit no code. Their users read the source
// lanes.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_SHAPEOPS_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_SHAPEOPS_H

#include "passes/FlattenRamps/Lanes.h"

namespace multiramp::flatten {

/// Knows, for each lane of a broadcast, transpose, slice or the like, which
/// lane of which other value it is.
class ShapeOps {
public:
  /// Records `op` if it is a shape op. Operands come before their users.
  void analyze(mlir::Operation *op);

  bool contains(mlir::Value value) const { return origins.contains(value); }

  /// The same lane, in a value that is not the result of a shape op.
  LaneRef resolve(LaneRef ref) const;
  LaneRefs resolve(llvm::ArrayRef<LaneRef> refs) const;

private:
  llvm::DenseMap<mlir::Value, LaneRefs> origins;
};

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_SHAPEOPS_H
