// The `mr.vectorize` attribute.

#ifndef MULTIRAMP_LIB_IR_REQUESTS_H
#define MULTIRAMP_LIB_IR_REQUESTS_H

#include "lib/IR/Remarks.h"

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

/// Gives the request of `op`, if it has one, its remark before `op` is erased.
void reportDeadRequest(mlir::Operation *op);

/// Takes the request and the lanes off every dimension of `loop`. If there was
/// a request, a remark says why.
void declineRequest(mlir::Operation *loop, RemarkTag tag, llvm::StringRef why);

} // namespace multiramp

#endif // MULTIRAMP_LIB_IR_REQUESTS_H
