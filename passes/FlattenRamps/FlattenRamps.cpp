#include "multiramp/Passes/FlattenRamps.h"

#include "lib/Analysis/Expansion.h"
#include "multiramp/IR/Ops.h"
#include "passes/FlattenRamps/Prepare.h"
#include "passes/FlattenRamps/Rewriter.h"
#include "passes/FlattenRamps/Rolling.h"
#include "passes/FlattenRamps/Versioning.h"
#include "lib/Machine/PassTarget.h"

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
static LogicalResult verifyGrowth(Operation *root, const Machine &machine) {
  constexpr int64_t maxAddedOps = 1'000'000;
  int64_t added = 0;
  WalkResult result = root->walk([&](Operation *op) -> WalkResult {
    int64_t pieces = 1;
    for (TypeRange types :
         {TypeRange(op->getOperands()), TypeRange(op->getResults())})
      for (Type type : types)
        if (auto lanes = dyn_cast<VectorType>(type); lanes && hasLanes(type))
          pieces = std::max(pieces, lanes.getNumElements() /
                                        widestLanes(machine, lanes));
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

  FailureOr<Machine> chooseMachine() {
    constexpr int64_t limit = 4096;
    Location loc = getOperation()->getLoc();
    if (!target.empty())
      return lookupMachine(target, loc);
    if (vectorBits < 8 || vectorBits > limit ||
        !llvm::isPowerOf2_64(vectorBits))
      return emitError(loc) << "vector-bits must be a power of two from 8 to "
                            << limit << ", not " << vectorBits.getValue();
    if (maxLanes < 0 || maxLanes > limit)
      return emitError(loc) << "max-lanes must be from 0 to " << limit
                            << ", not " << maxLanes.getValue();
    Machine machine = {.vectorBits = vectorBits,
                       .maxLanes = maxLanes,
                       .hasPackedLanes = maxLanes == 0,
                       .hasFastMaskedStores = maskedStores,
                       .hasFastGathers = gathers};
    for (const std::string &name : dots) {
      std::optional<DotForm> form = parseDotForm(name);
      if (!form)
        return emitError(loc)
               << "unknown dot product '" << name
               << "'; there are s8s8x4, u8s8x4, u8u8x4, s16s16x2 and u16u16x2";
      machine.dots.push_back(*form);
    }
    return machine;
  }

  void runOnOperation() override {
    FailureOr<Machine> machine = chooseMachine();
    if (failed(machine) || failed(verifyGrowth(getOperation(), *machine)))
      return signalPassFailure();
    prepare(getOperation(), *machine);
    rollLargeStatements(getOperation(), *machine);
    PassedTests passed = versionRunTimeStrides(getOperation());
    rewriteIntoPieces(getOperation(), *machine, passed);
  }
};
} // namespace
