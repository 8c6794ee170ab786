// The state of one run of the pass, and the question that drives it: which
// 1-D vectors hold these lanes of this n-D value?
//
// Nothing is emitted for a load or a pure op when the pass reaches it. A store,
// a terminator or an op that is not understood asks for the lanes that it
// needs, one register at a time, and the request travels up the operands. So a
// register tile is emitted slice by slice, and few of its registers are live at
// once.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_FLATTENCONTEXT_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_FLATTENCONTEXT_H

#include "lib/Machine/Machine.h"
#include "passes/FlattenRamps/Analyze/AccessGroups.h"
#include "passes/FlattenRamps/Analyze/Directions.h"
#include "passes/FlattenRamps/Emit/Memory/MemoryOrder.h"
#include "passes/FlattenRamps/Emit/Shuffles.h"

namespace multiramp::flatten {

/// The pieces that a value is cut into when nothing asks for others.
struct PieceLayout {
  llvm::SmallVector<LaneList> pieces;
  /// For each lane, the piece that has it.
  LaneList pieceOf;
};

/// Whether `op` is an `scf` op with vectors that it is to carry as pieces.
bool carriesPieces(mlir::Operation *op);

class FlattenContext {
public:
  /// Analyzes all that is in `root`, before any of it changes.
  FlattenContext(mlir::Operation *root, const Machine &machine,
                 const PassedTests &passed);

  /// Whether `op` is replaced by pieces that are emitted on demand.
  bool isLazy(mlir::Operation *op) const;

  /// Whether the vector `value` is replaced by pieces, either on demand or as
  /// values that an `scf` op carries.
  bool isReplaced(mlir::Value value) const;

  /// Whether some lane of `ramp` may be near the ends of the 64-bit range.
  bool mayWrap(mlir::Operation *ramp) const {
    return !boundedRamps.contains(ramp);
  }

  /// Emits what is needed, and returns for each of `refs` the lane of a scalar
  /// or 1-D vector that holds it. Holes stay holes.
  LaneRefs locate(llvm::ArrayRef<LaneRef> refs);

  /// The given lanes as one 1-D vector, or as a scalar if there is one.
  mlir::Value get(mlir::Value value, llvm::ArrayRef<LaneId> lanes);
  mlir::Value assemble(llvm::ArrayRef<LaneRef> located);

  /// Declares that `piece` holds `lanes` of `value`.
  void record(mlir::Value value, llvm::ArrayRef<LaneId> lanes,
              mlir::Value piece);
  bool isRecorded(mlir::Value value, LaneId lane) const;

  const PieceLayout &layoutOf(mlir::Type type, int dense, int width);
  const PieceLayout &layoutOf(mlir::Value value);

  /// Emits all of `op` now if it ends a long chain of lazy ops, which bounds
  /// the depth of later requests.
  void cutLongChain(mlir::Operation *op);

  const Machine &machine;
  PieceEmitter emit;
  ShapeOps shapes;
  Addresses addresses;
  Directions directions;
  AccessGroups groups;
  MemoryOrder order;

private:
  /// The cost of recomputing some lanes of a value.
  enum class RecomputeCost {
    /// Integer arithmetic on scalars, ramps and constants.
    Trivial,
    /// A load, perhaps with casts.
    Load,
    Real
  };

  struct Facts {
    bool isLazy = false;
    RecomputeCost effort = RecomputeCost::Real;
    /// The number of lazy ops on the longest path that ends here.
    int depth = 0;
  };

  struct Pieces {
    /// Where each lane was last put.
    LaneRefs byLane;
    std::map<LaneList, LaneRefs> byRequest;
    /// Whether nothing more is to be computed.
    bool isComplete = false;
  };

  Facts factsOf(mlir::Value value) const;
  Facts deriveFacts(mlir::Operation *op) const;
  Pieces &piecesOf(mlir::Value value);
  LaneRefs locateDistinct(mlir::Value value, const LaneList &lanes);
  LaneRefs recompute(mlir::Value value, llvm::ArrayRef<LaneId> lanes);
  void computeMissing(mlir::Value value, llvm::ArrayRef<LaneId> lanes);
  void cutOpaque(mlir::Value value);

  llvm::DenseMap<mlir::Operation *, Facts> facts;
  llvm::DenseSet<mlir::Operation *> boundedRamps;
  llvm::DenseMap<mlir::Value, std::unique_ptr<Pieces>> pieces;
  std::map<std::tuple<const void *, int, int>, PieceLayout> layouts;
};

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_FLATTENCONTEXT_H
