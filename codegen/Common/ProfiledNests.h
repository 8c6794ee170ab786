// Where a function that is compiled with `profile` reads the clock. This is
// decided once the loops have their final form, so it changes no schedule.

#ifndef MULTIRAMP_CODEGEN_COMMON_PROFILEDNESTS_H
#define MULTIRAMP_CODEGEN_COMMON_PROFILEDNESTS_H

#include "multiramp/Result.h"

#include "mlir/IR/Block.h"
#include "llvm/ADT/MapVector.h"

#include <vector>

namespace multiramp {

struct ProfiledNests {
  /// The launches in `body`, and the outermost loops that contain none.
  static ProfiledNests find(mlir::Block &body);

  /// Each appears once, however many ops were made from the nest there.
  std::vector<SourceLocation> locations;
  /// The position in `locations` of each such op.
  llvm::MapVector<mlir::Operation *, unsigned> starts;
};

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_COMMON_PROFILEDNESTS_H
