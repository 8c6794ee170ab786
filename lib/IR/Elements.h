// The size of a scalar type, or of one element of a vector or a memref.

#ifndef MULTIRAMP_LIB_IR_ELEMENTS_H
#define MULTIRAMP_LIB_IR_ELEMENTS_H

#include "mlir/IR/TypeUtilities.h"

#include <bit>

namespace multiramp {

/// An `index` has 64 bits on every target.
inline unsigned elementBitWidth(mlir::Type type) {
  mlir::Type element = mlir::getElementTypeOrSelf(type);
  return element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 64;
}

/// Whether lanes can hold values of `type`.
inline bool isElementType(mlir::Type type) {
  return type.isSignlessIntOrIndexOrFloat();
}

/// The width of an element in a register, where a boolean takes a byte.
inline int64_t bitsOf(mlir::Type element) {
  return std::max(elementBitWidth(element), 8U);
}

/// In memory, where an i1 takes a byte.
inline int64_t elementByteSize(mlir::Type type) {
  return std::bit_ceil((elementBitWidth(type) + 7) / 8);
}

} // namespace multiramp

#endif // MULTIRAMP_LIB_IR_ELEMENTS_H
