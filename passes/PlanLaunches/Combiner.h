// How the values of a reducing launch are combined.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_COMBINER_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_COMBINER_H

#include "lib/IR/Combiners.h"
#include "lib/Transforms/ControlFlow.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp::plan {

/// The `scf.reduce` of a parallel loop, which may reduce no value at all.
///
/// An accumulator holds what has been combined so far: one value for each
/// result. If a combiner has no known identity, an i1 follows them, which says
/// whether they are valid yet.
class Combiner {
public:
  explicit Combiner(mlir::scf::ParallelOp loop);

  mlir::TypeRange getTypes() const { return types; }
  llvm::ArrayRef<CombiningKind> getKinds() const { return kinds; }
  bool hasIdentity() const { return kinds.size() == types.size(); }

  /// Whether the result is the same in any order, to the bit.
  bool isExact() const;

  ValueList combine(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange lhs,
                    mlir::ValueRange rhs) const;
  /// `lhs` alone where `condition` is false.
  ValueList combineIf(mlir::ImplicitLocOpBuilder &b, mlir::Value condition,
                      mlir::ValueRange lhs,
                      llvm::function_ref<ValueList()> rhs) const;

  ValueList emptyAccumulator(mlir::ImplicitLocOpBuilder &b) const;
  ValueList accumulate(mlir::ImplicitLocOpBuilder &b,
                       mlir::ValueRange accumulator,
                       mlir::ValueRange values) const;
  ValueList valuesOf(mlir::ValueRange accumulator) const {
    return accumulator.take_front(types.size());
  }

private:
  mlir::MutableArrayRef<mlir::Region> regions;
  llvm::SmallVector<mlir::Type> types;
  /// Of those regions that are one known op.
  llvm::SmallVector<CombiningKind> kinds;
};

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_COMBINER_H
