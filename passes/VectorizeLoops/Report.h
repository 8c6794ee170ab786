// The remarks that tell users what became of their loops.

#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_REPORT_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_REPORT_H

#include "passes/VectorizeLoops/Prove/Plan.h"

namespace multiramp::vectorize {

/// One remark for each request.
void reportRequests(const Plan &plan);

/// One remark on the form of `emitted`, at the place of the scalar `access`.
void reportAccess(mlir::Operation *access, mlir::Operation *emitted);

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_REPORT_H
