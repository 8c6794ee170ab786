#ifndef MULTIRAMP_LIB_MACHINE_PASSTARGET_H
#define MULTIRAMP_LIB_MACHINE_PASSTARGET_H

#include "lib/Machine/Target.h"

#include "mlir/IR/Diagnostics.h"

namespace multiramp {

/// The machine that the `target` option of a pass names, or an error at `loc`.
inline mlir::FailureOr<Machine> lookupMachine(const std::string &name,
                                              mlir::Location loc) {
  Result<Target> target = lookupTarget(name);
  if (!target)
    return mlir::emitError(loc) << target.error().message;
  return target->machine;
}

} // namespace multiramp

#endif // MULTIRAMP_LIB_MACHINE_PASSTARGET_H
