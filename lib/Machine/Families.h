#ifndef MULTIRAMP_LIB_MACHINE_FAMILIES_H
#define MULTIRAMP_LIB_MACHINE_FAMILIES_H

#include "lib/Machine/Target.h"

namespace multiramp {

/// The row of the target's family, with what its instruction sets and, for the
/// host, its caches add.
Machine describeMachine(const Target &target);

} // namespace multiramp

#endif // MULTIRAMP_LIB_MACHINE_FAMILIES_H
