// What an op of any dialect touches in memory, for the checks of its bounds.

#ifndef MULTIRAMP_LIB_ANALYSIS_TOUCHEDELEMENTS_H
#define MULTIRAMP_LIB_ANALYSIS_TOUCHEDELEMENTS_H

#include "mlir/IR/Builders.h"

namespace multiramp {

struct TouchedElements {
  /// How each lane moves away from the element that the subscripts name.
  /// Such a lane need only stay in the buffer behind `memref`.
  enum class Spread : uint8_t {
    None,
    /// By its coordinates, as in `vector.load`.
    Block,
    /// By its number of elements in `distances`, as in `vector.gather`.
    Distances,
  };

  mlir::TypedValue<mlir::MemRefType> memref;
  /// Each is a scalar, or has the shape of `lanes`.
  llvm::SmallVector<mlir::Value> subscripts;
  /// Empty for one element.
  llvm::ArrayRef<int64_t> lanes = {};
  /// Null if all lanes are active.
  mlir::Value mask = {};
  Spread spread = Spread::None;
  mlir::Value distances = {};

  /// Nothing if `op` has no subscripts. `affine` ops must have been lowered.
  static std::optional<TouchedElements> of(mlir::Operation *op);
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_TOUCHEDELEMENTS_H
