// How SPIR-V holds each element type, and arithmetic on one element.
//
//   element   in a register      in memory
//   i1        bool               8 bits, 0 or 1
//   index     64 bits            64 bits
//   bf16      the same in f32    16 bits
//
// The others are themselves.

#ifndef MULTIRAMP_CODEGEN_SPIRV_ELEMENTS_H
#define MULTIRAMP_CODEGEN_SPIRV_ELEMENTS_H

#include "codegen/SPIRV/SpirvBuilder.h"
#include "lib/IR/Elements.h"

namespace multiramp::tospirv {

mlir::Type registerType(mlir::Type element);
mlir::Type memoryType(mlir::Type element);

/// Converts between a register and `stored`, any type as wide as `memoryType`.
mlir::Value toMemory(SpirvBuilder &b, mlir::Value x, mlir::Type element,
                     mlir::Type stored);
mlir::Value fromMemory(SpirvBuilder &b, mlir::Value stored, mlir::Type element);

/// A constant of an element type, in a register.
mlir::Value elementConstant(SpirvBuilder &b, mlir::Attribute value);

/// One lane of each result of an `arith` or `math` op, from one lane of each of
/// its operands. Empty if the op is not of that function's kind.
ScalarList lowerIntegerLane(SpirvBuilder &b, mlir::Operation *op,
                            const ScalarList &x);
ScalarList lowerFloatLane(SpirvBuilder &b, mlir::Operation *op,
                          const ScalarList &x);

/// The number of bits above the highest one that is set.
mlir::Value countLeadingZeros(SpirvBuilder &b, mlir::Value x);

} // namespace multiramp::tospirv

#endif // MULTIRAMP_CODEGEN_SPIRV_ELEMENTS_H
