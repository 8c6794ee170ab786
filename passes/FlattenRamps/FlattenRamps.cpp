// Replaces n-D vectors and `mr` ops with upstream ops on pieces: 1-D vectors
// of about one register. With 128-bit registers, this negating transpose
//
//   %from = mr.ramp %i [100, 1] : vector<2x4xindex>
//   %to = mr.ramp %i [1, 2] : vector<2x4xindex>
//   %x = mr.load %a[%from] : ..., vector<2x4xf32>
//   %y = arith.negf %x : vector<2x4xf32>
//   mr.store %y, %b[%to] : ..., vector<2x4xf32>
//
// becomes, on vector<4xf32> and with the subscripts written in place,
//
//   %x0 = vector.load %a[%i]
//   %y0 = arith.negf %x0
//   %x1 = vector.load %a[%i + 100]
//   %y1 = arith.negf %x1
//   %low = vector.shuffle %y0, %y1 [0, 4, 1, 5]
//   vector.store %low, %b[%i]
//   %high = vector.shuffle %y0, %y1 [2, 6, 3, 7]
//   vector.store %high, %b[%i + 4]
//
// Each phase has a folder.
//
//   Prepare  Rewrites the n-D IR so that fewer cases are left, rerolls very
//            large statements, and versions code on run-time strides. The
//            example needs none of that.
//   Analyze  Finds the address of each lane, and the dimension along which each
//            value is cheapest to hold. Here the store's lanes cover %b[%i] to
//            %b[%i + 7], and %x and %y are cheapest in rows.
//   Emit     Walks the IR. The store sorts its lanes by address and requests
//            one register of them at a time. The first request, for lanes 0, 4,
//            1 and 5 of %y, emits both rows of %y and of %x, and a shuffle. The
//            second finds those rows, and needs only its shuffle.

#include "multiramp/Passes/FlattenRamps.h"

#include "lib/Analysis/Cost.h"
#include "lib/Machine/PassTarget.h"
#include "multiramp/IR/Ops.h"
#include "passes/FlattenRamps/Emit/PieceRewriter.h"
#include "passes/FlattenRamps/Prepare/Prepare.h"
#include "passes/FlattenRamps/Prepare/Rolling.h"
#include "passes/FlattenRamps/Prepare/Versioning.h"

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
