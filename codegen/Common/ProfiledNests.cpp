#include "codegen/Common/ProfiledNests.h"

#include "lib/Frontend/Diagnostics.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

#include <map>

using namespace mlir;
using namespace multiramp;

static bool isNest(Operation *op) {
  return isa<LaunchOp, gpu::LaunchFuncOp, memref::CopyOp>(op) ||
         (isa<LoopLikeOpInterface>(op) &&
          !containsOp<LaunchOp, gpu::LaunchFuncOp>(op));
}

ProfiledNests ProfiledNests::find(Block &body) {
  ProfiledNests nests;
  std::map<std::tuple<std::string, uint32_t, uint32_t>, unsigned> numbers;
  body.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isNest(op))
      return WalkResult::advance();
    SourceLocation at = toSourceLocation(op->getLoc());
    auto [number, isNew] =
        numbers.try_emplace({at.file, at.line, at.column}, numbers.size());
    if (isNew)
      nests.locations.push_back(std::move(at));
    nests.starts[op] = number->second;
    return WalkResult::skip();
  });
  return nests;
}
