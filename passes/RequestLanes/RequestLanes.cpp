#include "multiramp/Passes/RequestLanes.h"

#include "lib/IR/Requests.h"
#include "lib/Transforms/Structure/Structure.h"
#include "multiramp/IR/Dialect.h"
#include "passes/PlanLaunches/Density.h"
#include "passes/RequestLanes/Candidates.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp {
#define GEN_PASS_DEF_REQUESTLANESPASS
#include "multiramp/Passes/RequestLanes.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;
using namespace multiramp::request;
using plan::ScalarAccess;

/// The most registers that one value takes along the first choice of loop.
static constexpr int64_t maxRegisters = 4;
/// The rows that share each load in a product.
static constexpr int64_t sharingRows = 4;
/// Past this many elements, a stride costs a load for each lane.
static constexpr double farStride = 8;

namespace {
/// Chooses the requests of one nest, from the accesses of its innermost loop.
class Chooser {
public:
  Chooser(const Nest &nest, int64_t vectorBits)
      : innermost(nest.front()),
        accesses(plan::collectAccesses(innermost->getRegion(0).front())),
        candidates(findCandidates(nest)), vectorBits(vectorBits) {}

  void requestExactly(int64_t lanes) const {
    if (const Candidate *first = findDensest())
      request(*first, lanes);
  }

  void requestBest() const {
    const Candidate *first = findDensest();
    if (!first)
      return;
    int64_t width = lanesInRegister();
    if (const Candidate *across = findTransposed(*first)) {
      request(*first, std::min<int64_t>(width, 16));
      request(*across, std::min<int64_t>(width, 16));
    } else if (const Candidate *rows = findSharing(*first)) {
      request(*first, 2 * width);
      request(*rows, sharingRows);
    } else if (const Candidate *filling = findFilling(*first, width)) {
      request(*first, width);
      request(*filling, width);
    } else {
      // Several accumulators hide the latency of their updates.
      request(*first, accumulates() ? maxRegisters * width : width);
    }
  }

private:
  static void request(const Candidate &candidate, int64_t lanes) {
    SmallVector<int64_t> counts = getRequest(candidate.loop);
    counts[candidate.dimension] =
        std::min(lanes, candidate.tripCount.value_or(lanes));
    setRequest(candidate.loop, counts);
  }

  static double strideOf(const ScalarAccess &access, const Candidate &along) {
    return access.estimateStride(along.variable);
  }

  /// The narrowest element fills a register, unless the widest then takes many.
  int64_t lanesInRegister() const {
    int64_t narrowest = 8, widest = 1;
    for (const ScalarAccess &access : accesses) {
      narrowest = std::min(narrowest, access.getElementBytes());
      widest = std::max(widest, access.getElementBytes());
    }
    int64_t bytes = std::max(narrowest, widest / maxRegisters);
    return std::clamp<int64_t>(vectorBits / (8 * bytes), 2, 256);
  }

  /// Whether `access` stays in place, and so in a register, over the innermost
  /// loop.
  bool isHoisted(const ScalarAccess &access) const {
    auto loop = dyn_cast<scf::ForOp>(innermost);
    return loop && access.estimateStride(loop.getInductionVar()) == 0;
  }

  bool accumulates() const {
    return innermost->getNumResults() > 0 ||
           llvm::any_of(accesses, [&](const ScalarAccess &access) {
             return access.writes && isHoisted(access);
           });
  }

  double costOf(const Candidate &candidate) const {
    double cost = 0;
    for (const ScalarAccess &access : accesses) {
      double stride = std::min(strideOf(access, candidate), farStride);
      // A store that does not move needs a reduction across lanes.
      if (access.writes)
        stride = 2 * (stride == 0 ? 1.5 : stride);
      cost += isHoisted(access) ? stride / farStride : stride;
    }
    return cost;
  }

  bool isDenseSomewhere(const Candidate &candidate) const {
    return llvm::any_of(accesses, [&](const ScalarAccess &access) {
      double stride = strideOf(access, candidate);
      return stride > 0 && stride < farStride;
    });
  }

  const Candidate *findDensest() const {
    const Candidate *best = nullptr;
    for (const Candidate &candidate : candidates)
      if ((accesses.empty() || isDenseSomewhere(candidate)) &&
          (!best || costOf(candidate) < costOf(*best)))
        best = &candidate;
    return best;
  }

  /// The innermost candidate but `first` for which some access satisfies
  /// `test`.
  const Candidate *findSecond(
      const Candidate &first,
      function_ref<bool(const ScalarAccess &, const Candidate &)> test) const {
    for (const Candidate &second : candidates)
      for (const ScalarAccess &access : accesses)
        if (&second != &first && test(access, second))
          return &second;
    return nullptr;
  }

  /// A loop that is dense for an access that `first` strides through.
  const Candidate *findTransposed(const Candidate &first) const {
    return findSecond(
        first, [&](const ScalarAccess &access, const Candidate &second) {
          return !isHoisted(access) && strideOf(access, first) >= farStride &&
                 strideOf(access, second) == 1;
        });
  }

  /// A loop whose rows have accumulators of their own and load the same vector.
  const Candidate *findSharing(const Candidate &first) const {
    if (!accumulates() || first.loop == innermost)
      return nullptr;
    return findSecond(
        first, [&](const ScalarAccess &access, const Candidate &second) {
          return !access.writes && !isHoisted(access) &&
                 strideOf(access, first) > 0 && strideOf(access, second) == 0 &&
                 llvm::none_of(accesses, [&](const ScalarAccess &other) {
                   return other.writes && strideOf(other, second) == 0;
                 });
        });
  }

  /// A loop that goes on in memory where a short `first` ends.
  const Candidate *findFilling(const Candidate &first, int64_t width) const {
    if (first.tripCount.value_or(width) >= width)
      return nullptr;
    return findSecond(first, [&](const ScalarAccess &access,
                                 const Candidate &second) {
      return strideOf(access, second) == static_cast<double>(*first.tripCount);
    });
  }

  Operation *innermost;
  SmallVector<ScalarAccess> accesses;
  SmallVector<Candidate> candidates;
  int64_t vectorBits;
};

struct RequestLanes : multiramp::impl::RequestLanesPassBase<RequestLanes> {
  using RequestLanesPassBase::RequestLanesPassBase;

  void runOnOperation() override {
    Operation *root = getOperation();
    if (vectorBits < 8 || lanes < 0 || lanes > maxLanesInNest) {
      root->emitError()
          << "vector-bits must be at least 8, and lanes from 0 to "
          << maxLanesInNest;
      return signalPassFailure();
    }
    if (failed(normalizeStructure(root)))
      return signalPassFailure();
    for (const Nest &nest : findNests(root)) {
      Chooser chooser(nest, vectorBits);
      if (lanes > 0)
        chooser.requestExactly(lanes);
      else
        chooser.requestBest();
    }
  }
};
} // namespace
