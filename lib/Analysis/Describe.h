// The words in which a refusal names its cause.

#ifndef MULTIRAMP_LIB_ANALYSIS_DESCRIBE_H
#define MULTIRAMP_LIB_ANALYSIS_DESCRIBE_H

#include "lib/Analysis/Dependence.h"

namespace multiramp {

/// Names an op by its kind and its line and column.
std::string describe(llvm::StringRef kind, mlir::Location loc);
std::string describe(const MemoryAccess &access);

/// "`later` `does` an element that `earlier` `did` in an earlier iteration".
std::string describeConflict(llvm::StringRef later, llvm::StringRef does,
                             llvm::StringRef earlier, llvm::StringRef did);

std::string describe(const Conflict &conflict);

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_DESCRIBE_H
