#ifndef MULTIRAMP_PASSES_IMPORT_VALUERANGES_H
#define MULTIRAMP_PASSES_IMPORT_VALUERANGES_H

#include "mlir/Interfaces/InferIntRangeInterface.h"

#include <cmath>

namespace multiramp {

/// The values that a float may take. The default is all of them.
struct FloatBounds {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  bool mayBeNaN = true;
};

/// Bounds that hold for every lane of a value, whatever the arguments are. They
/// follow from the few ops that lead up to it.
class ValueRanges {
public:
  mlir::ConstantIntRanges ofInteger(mlir::Value value, int depth = 0);
  FloatBounds ofFloat(mlir::Value value, int depth = 0);

private:
  mlir::ConstantIntRanges deriveInteger(mlir::Value value, int depth);
  FloatBounds deriveFloat(mlir::Operation *op, int depth);
  /// Of `value`, where `condition` is known to equal `holds`.
  FloatBounds ofFloatGiven(mlir::Value value, mlir::Value condition, bool holds,
                           int depth);

  llvm::DenseMap<mlir::Value, mlir::ConstantIntRanges> integers;
  llvm::DenseMap<mlir::Value, FloatBounds> floats;
};

} // namespace multiramp

#endif // MULTIRAMP_PASSES_IMPORT_VALUERANGES_H
