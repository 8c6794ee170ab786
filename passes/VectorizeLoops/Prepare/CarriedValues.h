#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_PREPARE_CARRIEDVALUES_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_PREPARE_CARRIEDVALUES_H

#include "mlir/IR/Operation.h"

namespace multiramp::vectorize {

/// In each loop under `scope` that is to have lanes, removes the carried values
/// that an iteration can compute again, and turns those that no iteration reads
/// into reductions, and gives a running best float a scan of integers. Each
/// would only slow a scalar loop down.
void breakCarriedDependences(mlir::Operation *scope);

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_PREPARE_CARRIEDVALUES_H
