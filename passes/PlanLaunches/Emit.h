// Structured control flow, written through one builder.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_EMIT_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_EMIT_H

#include "passes/PlanLaunches/Index.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp::plan {

using Values = llvm::SmallVector<mlir::Value>;

/// `condition ? ifTrue() : ifFalse()`, where only one side runs.
Values emitIf(Emitter &b, mlir::Value condition, mlir::TypeRange types,
              llvm::function_ref<Values()> ifTrue,
              llvm::function_ref<Values()> ifFalse);
void emitIf(Emitter &b, mlir::Value condition,
            llvm::function_ref<void()> ifTrue);

/// An `scf.for` whose body maps the carried values to their next ones.
mlir::scf::ForOp
emitFor(Emitter &b, const Index &lower, const Index &upper, const Index &step,
        mlir::ValueRange carried,
        llvm::function_ref<Values(Index, mlir::ValueRange)> body);

/// The element at `indices` of each of `buffers`.
Values loadEach(Emitter &b, mlir::ValueRange buffers, mlir::ValueRange indices);
void storeEach(Emitter &b, mlir::ValueRange values, mlir::ValueRange buffers,
               mlir::ValueRange indices);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_EMIT_H
