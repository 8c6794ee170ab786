// SPIR-V binaries, by way of SPIRV-Tools. Errors are diagnostics.

#ifndef MULTIRAMP_CODEGEN_SPIRV_BINARY_H
#define MULTIRAMP_CODEGEN_SPIRV_BINARY_H

#include "mlir/IR/Operation.h"

#include <vector>

namespace multiramp::tospirv {

using SpirvWords = std::vector<uint32_t>;

/// Serializes a `spirv.module`, which it spoils, and validates the result for
/// Vulkan 1.2.
mlir::FailureOr<SpirvWords> assemble(mlir::Operation *module);

mlir::FailureOr<std::string> disassemble(const SpirvWords &binary,
                                         mlir::Location location);

} // namespace multiramp::tospirv

#endif // MULTIRAMP_CODEGEN_SPIRV_BINARY_H
