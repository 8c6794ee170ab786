#ifndef MULTIRAMP_PASSES_INSERTCHECKS_CALLS_PROLOGUE_H
#define MULTIRAMP_PASSES_INSERTCHECKS_CALLS_PROLOGUE_H

#include "lib/Analysis/IndexAnalysis.h"
#include "lib/Transforms/Index.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace multiramp::checks {

/// The start of a function, before every effect, and the integers and buffers
/// that are known there.
class Prologue {
public:
  /// Moves what the arguments alone decide to the start of `function`.
  explicit Prologue(mlir::func::FuncOp function);

  bool areKnown(mlir::ValueRange values) const;
  bool isKnown(const Polynomial &value) const;

  Polynomial polynomialOf(mlir::OpFoldResult value);
  /// `value` is known.
  mlir::Value valueOf(const Polynomial &value);
  /// A variable for a value that `b` has just emitted.
  Polynomial remember(mlir::Value value);

  /// Emits at the end of the prologue.
  mlir::ImplicitLocOpBuilder b;
  IndexAnalysis analysis;

private:
  llvm::DenseSet<mlir::Value> known;
};

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_CALLS_PROLOGUE_H
