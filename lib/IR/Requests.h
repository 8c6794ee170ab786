// The `mr.vectorize` attribute.

#ifndef MULTIRAMP_LIB_IR_REQUESTS_H
#define MULTIRAMP_LIB_IR_REQUESTS_H

#include "mlir/IR/Operation.h"

namespace multiramp {

inline constexpr llvm::StringLiteral requestAttrName = "mr.vectorize";

/// The most lanes that the requests of one nest may multiply to.
inline constexpr int64_t maxLanesInNest = 65536;

inline bool hasRequest(mlir::Operation *op) {
  return op->hasAttr(requestAttrName);
}

/// One lane count for each induction variable of `loop`; all 1 without a
/// request.
llvm::SmallVector<int64_t> getRequest(mlir::Operation *loop);
void setRequest(mlir::Operation *loop, llvm::ArrayRef<int64_t> lanes);

mlir::LogicalResult verifyRequest(mlir::Operation *op);

} // namespace multiramp

#endif // MULTIRAMP_LIB_IR_REQUESTS_H
