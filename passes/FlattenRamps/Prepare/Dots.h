// Brings each `mr.dot` to a form for which the machine has an instruction.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_DOTS_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_DOTS_H

#include "lib/Machine/Machine.h"
#include "multiramp/IR/Ops.h"

namespace multiramp::flatten {

DotForm formOf(DotOp dot);

/// Rewrites `dot` so that it has one of the forms that `machine` has, or into
/// extensions, a product and an `mr.reduce` if none fits.
void fitDotToTarget(DotOp dot, const Machine &machine);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_DOTS_H
