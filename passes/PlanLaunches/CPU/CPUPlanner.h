#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_CPU_CPUPLANNER_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_CPU_CPUPLANNER_H

#include "lib/Machine/Machine.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace multiramp::plan {

/// Turns each launch into `mr.launch` of a new function in `symbols`. One that
/// is always too small for threads stays in `function`.
void planForCPU(mlir::func::FuncOp function, mlir::SymbolTable &symbols,
                const Machine &machine);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_CPU_CPUPLANNER_H
