// Gives each check of a function the cheapest form that fails exactly when it
// would. In the order in which they are tried:
//
//   1. It is proved, and goes.
//   2. It has a closed form at the start of the call.
//   3. The arguments decide it: a sufficient test, and an inspector if that
//   fails.
//   4. A sufficient test picks a version of the nest that is without it.
//   5. It has a closed form in front of some of its loops, or stays in place.

#ifndef MULTIRAMP_PASSES_INSERTCHECKS_PLACE_PLACECHECKS_H
#define MULTIRAMP_PASSES_INSERTCHECKS_PLACE_PLACECHECKS_H

#include "passes/InsertChecks/Obligations.h"
#include "passes/InsertChecks/Prove/Integers.h"

namespace multiramp::checks {

enum class Coverage : uint8_t {
  /// Only what can be tested at the start of the call.
  StartOfCall,
  Everything,
  /// Everything, each check beside its op.
  InPlace,
};

/// The kernels that functions launch. A check of such a kernel that each launch
/// settles on the host is not needed in the kernel.
struct LaunchedKernels {
  mlir::SymbolTableCollection symbols;
  llvm::DenseMap<mlir::Operation *, int> launchesOfKernel;
  llvm::DenseMap<mlir::Operation *, int> launchesThatSettleCheck;
};

/// Functions come before the kernels that they launch. `ids` are from
/// `gatherIds`.
void placeChecks(mlir::FunctionOpInterface function,
                 llvm::ArrayRef<Counter> ids, Coverage coverage,
                 Obligations &obligations, LaunchedKernels &launched);

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_PLACE_PLACECHECKS_H
