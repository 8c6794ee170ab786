// How the values of a reducing launch are combined.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_COMMON_COMBINER_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_COMMON_COMBINER_H

#include "lib/Analysis/Recurrence.h"
#include "lib/Transforms/ControlFlow.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp::plan {

/// The reductions of a launch, of which there may be none.
///
/// An accumulator holds what has been combined so far: one value for each
/// result. If a combiner has no known identity, an i1 follows them, which says
/// whether they are valid yet.
class Combiner {
public:
  /// `loop` is the innermost loop of the launch, and must outlive this.
  explicit Combiner(mlir::scf::ForOp loop);

  mlir::TypeRange getTypes() const { return types; }
  bool hasIdentity() const;

  /// Whether the result is the same in any order, to the bit.
  bool isExact() const;

  /// With no `flags`, no later pass changes the order that the launch fixes.
  ValueList combine(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange lhs,
                    mlir::ValueRange rhs,
                    mlir::arith::FastMathFlags flags =
                        mlir::arith::FastMathFlags::none) const;
  /// The same as the body of a parallel loop, which then has these reductions.
  ValueList emitIteration(mlir::ImplicitLocOpBuilder &b,
                          mlir::ValueRange running, ValueList terms) const;
  /// `lhs` alone where `condition` is false.
  ValueList combineIf(mlir::ImplicitLocOpBuilder &b, mlir::Value condition,
                      mlir::ValueRange lhs,
                      llvm::function_ref<ValueList()> rhs) const;

  /// Copies the body of the loop without the combiners, and returns what one
  /// point contributes. `mapping` has the induction variables.
  ValueList emitContributions(mlir::ImplicitLocOpBuilder &b,
                              mlir::IRMapping mapping) const;

  ValueList emptyAccumulator(mlir::ImplicitLocOpBuilder &b) const;
  ValueList accumulate(mlir::ImplicitLocOpBuilder &b,
                       mlir::ValueRange accumulator,
                       mlir::ValueRange values) const;
  ValueList valuesOf(mlir::ValueRange accumulator) const {
    return accumulator.take_front(types.size());
  }

private:
  mutable mlir::scf::ForOp loop;
  llvm::SmallVector<mlir::Type> types;
  Recurrences recurrences;
};

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_COMMON_COMBINER_H
