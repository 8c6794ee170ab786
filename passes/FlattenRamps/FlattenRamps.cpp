#include "multiramp/Passes/FlattenRamps.h"

#include "lib/Analysis/Expansion.h"
#include "multiramp/IR/Ops.h"
#include "passes/FlattenRamps/Prepare.h"
#include "passes/FlattenRamps/Rewriter.h"
#include "passes/FlattenRamps/Rolling.h"
#include "passes/FlattenRamps/Versioning.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/StringSwitch.h"

namespace multiramp {
#define GEN_PASS_DEF_FLATTENRAMPSPASS
#include "multiramp/Passes/FlattenRamps.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;
using namespace multiramp::flatten;

static std::optional<DotForm> parseDotForm(StringRef name) {
  return llvm::StringSwitch<std::optional<DotForm>>(name)
      .Case("s8s8x4", DotForm{8, false, false})
      .Case("u8s8x4", DotForm{8, true, false})
      .Case("u8u8x4", DotForm{8, true, true})
      .Case("s16s16x2", DotForm{16, false, false})
      .Case("u16u16x2", DotForm{16, true, true})
      .Default(std::nullopt);
}

/// Refuses vectors so wide, in so many ops, that compiling would not end.
static LogicalResult verifyGrowth(Operation *root, const Target &target) {
  constexpr int64_t maxAddedOps = 1'000'000;
  int64_t added = 0;
  WalkResult result = root->walk([&](Operation *op) -> WalkResult {
    int64_t pieces = 1;
    for (TypeRange types :
         {TypeRange(op->getOperands()), TypeRange(op->getResults())})
      for (Type type : types)
        if (auto lanes = dyn_cast<VectorType>(type); lanes && hasLanes(type))
          pieces = std::max(pieces, lanes.getNumElements() /
                                        target.registers.widest(lanes));
    added += (std::min(pieces, 2 * maxAddedOps) - 1) * estimateExpansion(op);
    if (added <= maxAddedOps)
      return success();
    return op->emitError() << "splitting the vectors into registers adds more "
                              "than the limit of "
                           << maxAddedOps << " ops";
  });
  return failure(result.wasInterrupted());
}

namespace {
struct FlattenRamps : multiramp::impl::FlattenRampsPassBase<FlattenRamps> {
  using Base::Base;

  FailureOr<Target> describeTarget() {
    constexpr int64_t limit = 4096;
    Location loc = getOperation()->getLoc();
    if (vectorBits < 8 || vectorBits > limit ||
        !llvm::isPowerOf2_64(vectorBits))
      return emitError(loc) << "vector-bits must be a power of two from 8 to "
                            << limit << ", not " << vectorBits.getValue();
    if (maxLanes < 0 || maxLanes > limit)
      return emitError(loc) << "max-lanes must be from 0 to " << limit
                            << ", not " << maxLanes.getValue();
    Target target{{static_cast<int>(vectorBits), static_cast<int>(maxLanes)},
                  {},
                  maskedStores,
                  gathers};
    for (const std::string &name : dots) {
      std::optional<DotForm> form = parseDotForm(name);
      if (!form)
        return emitError(loc)
               << "unknown dot product '" << name
               << "'; there are s8s8x4, u8s8x4, u8u8x4, s16s16x2 and u16u16x2";
      target.dots.push_back(*form);
    }
    return target;
  }

  void runOnOperation() override {
    FailureOr<Target> target = describeTarget();
    if (failed(target) || failed(verifyGrowth(getOperation(), *target)))
      return signalPassFailure();
    prepare(getOperation(), *target);
    rollLargeStatements(getOperation(), target->registers);
    PassedTests passed = versionRunTimeStrides(getOperation());
    rewriteIntoPieces(getOperation(), *target, passed);
  }
};
} // namespace
