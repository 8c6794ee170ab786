#ifndef MULTIRAMP_LIB_TRANSFORMS_MATRIXUNITS_H
#define MULTIRAMP_LIB_TRANSFORMS_MATRIXUNITS_H

#include "lib/Analysis/Reuse.h"
#include "lib/Machine/Machine.h"

namespace multiramp {

/// The unit of `machine` that may compute `contraction`, or null.
const MatrixUnit *findMatrixUnit(const Contraction &contraction,
                                 const Machine &machine);

} // namespace multiramp

#endif // MULTIRAMP_LIB_TRANSFORMS_MATRIXUNITS_H
