// The contents of constant arrays, as bytes. A model has too many elements to
// handle each as an attribute.

#ifndef MULTIRAMP_LIB_IR_WEIGHTS_H
#define MULTIRAMP_LIB_IR_WEIGHTS_H

#include "multiramp/SharedBytes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinAttributes.h"

namespace multiramp {

/// A smaller constant stays in the code, where loads from it may be folded.
inline constexpr uint64_t leastWeightBytes = 256;

// Both saturate, and need a static shape.
uint64_t countElements(mlir::ShapedType type);
uint64_t countBytes(mlir::ShapedType type);

/// The elements of `value` as they lie in memory, if it stores them so. A splat
/// does not, nor does a resource that is missing or has the wrong length.
std::optional<llvm::ArrayRef<char>> findRawBytes(mlir::Attribute value);

/// A new constant, which holds zeros until `fill` writes its elements.
mlir::DenseResourceElementsAttr
makeWeights(mlir::RankedTensorType type,
            llvm::function_ref<void(llvm::MutableArrayRef<char>)> fill);

/// The raw bytes of `value` under another type of the same size, not copied.
mlir::DenseResourceElementsAttr viewWeights(mlir::Attribute value,
                                            mlir::RankedTensorType type);

/// One dimension of a copy. Its strides count elements.
struct CopiedDimension {
  int64_t size;
  int64_t sourceStride;
  int64_t targetStride;
};

/// Copies a box of elements, in an order that suits the caches.
void copyElements(const char *source, char *target, int64_t elementBytes,
                  llvm::ArrayRef<CopiedDimension> dimensions);

/// The initial contents of `global`, which outlive its context. A resource may
/// hand over its memory, and is then valid only while the result lives.
SharedBytes takeContents(mlir::memref::GlobalOp global);

} // namespace multiramp

#endif // MULTIRAMP_LIB_IR_WEIGHTS_H
