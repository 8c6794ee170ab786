// Structured control flow, written through one builder.

#ifndef MULTIRAMP_LIB_TRANSFORMS_CONTROLFLOW_H
#define MULTIRAMP_LIB_TRANSFORMS_CONTROLFLOW_H

#include "lib/Transforms/Index.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp {

using ValueList = llvm::SmallVector<mlir::Value>;

/// `condition ? ifTrue() : ifFalse()`, where only one side runs.
ValueList emitIf(mlir::ImplicitLocOpBuilder &b, mlir::Value condition,
                 mlir::TypeRange types, llvm::function_ref<ValueList()> ifTrue,
                 llvm::function_ref<ValueList()> ifFalse);
void emitIf(mlir::ImplicitLocOpBuilder &b, mlir::Value condition,
            llvm::function_ref<void()> ifTrue);

/// Versions `op` on a run-time test: it runs where `condition` holds, and a
/// copy of it runs otherwise. Returns the copy.
mlir::Operation *addFallback(mlir::Operation *op, mlir::Value condition);

/// An `scf.for` whose body maps the carried values to their next ones.
mlir::scf::ForOp
emitFor(mlir::ImplicitLocOpBuilder &b, const Index &lower, const Index &upper,
        const Index &step, mlir::ValueRange carried,
        llvm::function_ref<ValueList(Index, mlir::ValueRange)> body);

/// The element at `indices` of each of `buffers`.
ValueList loadEach(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange buffers,
                   mlir::ValueRange indices);
void storeEach(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange values,
               mlir::ValueRange buffers, mlir::ValueRange indices);

} // namespace multiramp

#endif // MULTIRAMP_LIB_TRANSFORMS_CONTROLFLOW_H
