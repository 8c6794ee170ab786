#ifndef MULTIRAMP_LIB_FRONTEND_PARSE_H
#define MULTIRAMP_LIB_FRONTEND_PARSE_H

#include "multiramp/Source.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace multiramp {

/// The bytes of `source` for MLIR's parser, unless it would misread them, or
/// overflow its stack or take long on them.
Result<llvm::StringRef> screenSource(const Source &source);

/// The verified module in `source`, or null after an error diagnostic. Its
/// resources may refer to the bytes of `source`.
mlir::OwningOpRef<mlir::ModuleOp> parseSource(mlir::MLIRContext &context,
                                              const Source &source);

/// What the source calls `argument`, without the `%`; empty if that is unknown.
std::string findArgumentName(mlir::BlockArgument argument,
                             const Source &source);

} // namespace multiramp

#endif // MULTIRAMP_LIB_FRONTEND_PARSE_H
