// Where a kernel finds its arguments in the one block of bytes that it takes.
//
// The block is laid out like a C struct. A scalar is a field of its own size
// (i1 one byte, index eight). A memref is the address of element [0, ..., 0],
// then each dynamic size, then each dynamic stride, all of 64 bits. An identity
// layout passes no strides. No offset is passed: a dynamic one counts as 0.

#ifndef MULTIRAMP_CODEGEN_COMMON_ARGUMENTLAYOUT_H
#define MULTIRAMP_CODEGEN_COMMON_ARGUMENTLAYOUT_H

#include "mlir/IR/TypeRange.h"

namespace multiramp {

struct ArgumentField {
  enum Kind { Scalar, Address, Size, Stride };

  unsigned parameter = 0;
  Kind kind = Scalar;
  /// Of a size or a stride.
  unsigned dimension = 0;
  uint32_t offset = 0;
  uint32_t bytes = 0;
};

struct ArgumentLayout {
  /// In order of their offsets.
  llvm::SmallVector<ArgumentField> fields;
  /// The end of the last field.
  uint32_t bytes = 0;
};

/// `parameters` are scalars and strided memrefs.
ArgumentLayout layOutArguments(mlir::TypeRange parameters);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_COMMON_ARGUMENTLAYOUT_H
