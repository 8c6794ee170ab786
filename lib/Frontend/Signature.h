#ifndef MULTIRAMP_LIB_FRONTEND_SIGNATURE_H
#define MULTIRAMP_LIB_FRONTEND_SIGNATURE_H

#include "multiramp/Signature.h"
#include "multiramp/Source.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace multiramp {

/// On a parameter or a result: "signed" or "unsigned".
inline constexpr llvm::StringLiteral signAttrName = "mr.sign";

/// Nothing for a type that cannot be an element.
std::optional<ElementType> toElementType(mlir::Type type);

/// What the code may do to `buffer`, through any view of it.
Access findAccess(mlir::Value buffer);

/// What `function` takes and returns, and which buffers it may read and write.
/// Parameters get the names that they have in `source`.
mlir::FailureOr<Signature> deriveSignature(mlir::FunctionOpInterface function,
                                           const Source &source);

} // namespace multiramp

#endif // MULTIRAMP_LIB_FRONTEND_SIGNATURE_H
