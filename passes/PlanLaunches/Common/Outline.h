// Closes a new function over the host values that its body uses.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_COMMON_OUTLINE_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_COMMON_OUTLINE_H

#include "lib/Transforms/ControlFlow.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace multiramp::plan {

/// Makes each value that `function` uses from outside a parameter, in front of
/// those that it has, and returns these captures.
///
/// The ops that `isRecomputed` picks are copied in instead. So are constants,
/// cheap index arithmetic and the sizes of captured buffers, which keeps what
/// is known of a subscript visible. A buffer that overlaps no other capture is
/// marked `llvm.noalias`.
ValueList
captureValues(mlir::FunctionOpInterface function,
              llvm::function_ref<bool(mlir::Operation *)> isRecomputed);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_COMMON_OUTLINE_H
