// Whether two accesses to one buffer can meet, some iterations apart.

#ifndef MULTIRAMP_LIB_ANALYSIS_ACCESSPAIR_H
#define MULTIRAMP_LIB_ANALYSIS_ACCESSPAIR_H

#include "lib/Analysis/MemoryAccess.h"
#include "lib/Analysis/RuntimeTest.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp {

/// For each loop around both accesses, from the judged one inwards, how many
/// iterations the second instance is ahead of the first.
using Distances = llvm::SmallVector<Interval, 4>;

/// Two instances of accesses to one buffer, in one run of `loop`. The first is
/// written in the analysis's own variables. In the second, the counter of a
/// shared loop is the first's plus a distance, and whatever else may differ is
/// a copy.
class AccessPair {
public:
  /// A run-time test uses only values from outside `anchor`. `isInvariant`
  /// says whether a value is the same throughout `loop`, and must outlive this.
  AccessPair(IndexAnalysis &analysis, mlir::Operation *anchor,
             mlir::scf::ForOp loop,
             llvm::function_ref<bool(mlir::Value)> isInvariant,
             const MemoryAccess &first, const MemoryAccess &second);
  /// For accesses in two neighbouring nests. The loops around them are paired
  /// by depth, and count as shared.
  AccessPair(IndexAnalysis &analysis, mlir::scf::ForOp firstNest,
             mlir::scf::ForOp secondNest,
             llvm::function_ref<bool(mlir::Value)> isInvariant,
             const MemoryAccess &first, const MemoryAccess &second);

  llvm::ArrayRef<mlir::Operation *> sharedLoops() const { return shared; }

  bool mayMeet(const Distances &distances);
  /// Whether loop counters alone decide if they meet.
  bool isDecidable(const Distances &distances);
  /// Adds what makes them not meet. Fails if no useful test says that.
  mlir::LogicalResult exclude(const Distances &distances, RuntimeTest &test,
                              unsigned splitsLeft = maxSplitDistances);

private:
  /// Each distance that is split by its sign triples the clauses of a test.
  static constexpr unsigned maxSplitDistances = 3;

  Polynomial inSecond(const Polynomial &value, const Distances &distances);
  llvm::SmallVector<Polynomial> differences(const Distances &distances);
  void addLoopBounds(mlir::Operation *op,
                     llvm::function_ref<Polynomial(Polynomial)> rename,
                     llvm::SmallVectorImpl<Polynomial> &nonNegatives);

  void addGuards(mlir::Operation *op,
                 llvm::function_ref<Polynomial(Polynomial)> rename,
                 llvm::SmallVectorImpl<Polynomial> &zeros,
                 llvm::SmallVectorImpl<Polynomial> &nonNegatives);
  mlir::Value sourceOf(const Symbol &variable) const;
  mlir::scf::ForOp loopCountedBy(const Symbol &variable) const;
  bool hasExactBounds(mlir::scf::ForOp counted);
  mlir::FailureOr<SymbolicRange> rangeOfCounter(mlir::scf::ForOp counted);
  mlir::FailureOr<SymbolicRange> rangeBeforeAnchor(const Symbol &variable);

  IndexAnalysis &analysis;
  mlir::Operation *anchor;
  llvm::function_ref<bool(mlir::Value)> isInvariant;
  const MemoryAccess &first, &second;
  /// The shared loops, around the first access and around the second.
  llvm::SmallVector<mlir::Operation *> shared, partners;
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_ACCESSPAIR_H
