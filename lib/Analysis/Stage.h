// A stage is a loop nest that only loads, computes and stores. It gives no
// value and cannot fail, so its iterations may be moved, repeated or, where
// nothing reads what they store, left out.

#ifndef MULTIRAMP_LIB_ANALYSIS_STAGE_H
#define MULTIRAMP_LIB_ANALYSIS_STAGE_H

#include "lib/Analysis/Band.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace multiramp {

struct Stage {
  /// It may end in loops that accumulate in memory.
  Band band;
  /// Without those of the buffers that the stage allocates for itself.
  llvm::SmallVector<MemoryAccess, 0> accesses;

  static std::optional<Stage> match(mlir::Operation *op,
                                    IndexAnalysis &analysis);

  mlir::scf::ForOp getRoot() const { return band.front(); }
  /// Whether there is a loop inside the first `depth` of the band.
  bool hasLoopsInside(size_t depth) const;
  bool touches(mlir::Value buffer) const;
  bool writes(mlir::Value buffer) const;
};

using Stages = llvm::SmallVector<Stage, 0>;

/// Whether two stages can be brought together past `op`.
bool mayStandBetweenStages(mlir::Operation *op);

/// The runs of stages in `block` that only such ops separate.
llvm::SmallVector<Stages, 0> findStageRuns(mlir::Block &block,
                                           IndexAnalysis &analysis);

/// The `count` stages that end with `last`, or none if there are fewer.
Stages findStagesUpTo(mlir::Operation *last, size_t count,
                      IndexAnalysis &analysis);

/// Whether the subscripts of `stages` tell all that they share: no buffer that
/// one writes may overlap another, or have two subscripts for one element.
bool shareOnlyBySubscripts(llvm::ArrayRef<Stage> stages);

/// A subscript lies in `scale * counter + offsets`.
struct Window {
  int64_t scale;
  Interval offsets;

  /// Sees through a clamp to limits that the counter itself respects.
  static std::optional<Window> of(IndexAnalysis &analysis,
                                  const Polynomial &subscript,
                                  mlir::scf::ForOp loop);

  bool isShift() const { return scale == 1 && offsets.min == offsets.max; }
};

/// The dimension of `access` whose subscript is the counter of `loop` plus a
/// constant.
std::optional<unsigned> findShiftedDimension(IndexAnalysis &analysis,
                                             const MemoryAccess &access,
                                             mlir::scf::ForOp loop);

/// Whether the first `depth` loops of two neighbouring stages have the same
/// trip counts, and their iterations touch each written element at one point
/// alone.
bool canMerge(IndexAnalysis &analysis, const Stage &first, const Stage &second,
              size_t depth);

/// The arguments of `function` that may overlap, in pairs of which the first
/// may be written. None if there are too many to test.
llvm::SmallVector<std::pair<mlir::Value, mlir::Value>>
findPairsThatMayOverlap(mlir::FunctionOpInterface function);

/// The allocation that `buffer` is, if it is only loaded, stored and freed.
mlir::Operation *findPlainAllocation(mlir::Value buffer);

/// Of such an allocation.
llvm::SmallVector<mlir::OpFoldResult>
sizesOfAllocation(mlir::Operation *allocation);

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_STAGE_H
