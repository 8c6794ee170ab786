#include "passes/Schedule/Steps.h"

#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "passes/Schedule/Requests/Candidates.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// The rows that share each load in a product.
static constexpr int64_t sharingRows = 4;
/// The most lanes along each side of a transpose.
static constexpr int64_t maxTransposedLanes = 16;
/// The most registers that the widest element takes, where sizes are mixed.
static constexpr int64_t maxRegistersInValue = 4;
/// From this many elements on, a stride costs a load for each lane.
static constexpr double farStride = 2 * Stride::maxNear;

namespace {
/// Chooses the requests of one chain, from the accesses of its innermost loop.
class RequestChooser {
public:
  RequestChooser(const LoopChain &chain, const Machine &machine)
      : machine(machine), nest(chain.back()), innermost(chain.front()),
        candidates(findCandidates(nest, chain)) {
    for (const MemoryAccess &access : nest.getAccesses())
      if (innermost->isAncestor(access.op))
        accesses.push_back(&access);
  }

  void requestExactly(int64_t lanes) {
    if (const NestLoop *first = findDensest())
      request(*first, lanes);
  }

  void requestBest() {
    const NestLoop *first = findDensest();
    if (!first)
      return;
    int64_t width = lanesInRegister();
    if (const NestLoop *across = findTransposed(*first)) {
      request(*first, std::min(width, maxTransposedLanes));
      request(*across, std::min(width, maxTransposedLanes));
    } else if (const NestLoop *rows = findSharing(*first)) {
      request(*first, 2 * width);
      request(*rows, sharingRows);
    } else if (const NestLoop *filling = findFilling(*first, width)) {
      request(*first, width);
      request(*filling, width);
    } else {
      // Several accumulators hide the latency of their updates.
      request(*first, accumulates() ? machine.fmaLatency * width : width);
    }
  }

private:
  /// A request covers all the dimensions of a parallel loop.
  static void request(const NestLoop &loop, int64_t lanes) {
    Operation *first = loop.op;
    while (continuesParent(first))
      first = first->getParentOp();
    for (scf::ForOp dimension : dimensionsOf(cast<scf::ForOp>(first)))
      setRequest(dimension, getRequest(dimension));
    setRequest(loop.op, std::min(lanes, loop.trips.max));
  }

  double strideOf(const MemoryAccess *access, scf::ForOp along) {
    auto [known, isNew] = strides.try_emplace({access, along});
    if (isNew)
      known->second = nest.strideOf(*access, along).estimate;
    return known->second;
  }

  /// The narrowest element fills a register, unless the widest then takes many.
  int64_t lanesInRegister() const {
    int64_t narrowest = 64, widest = 8;
    for (const MemoryAccess *access : accesses) {
      int64_t bits = 8 * elementByteSize(access->getElementType());
      narrowest = std::min(narrowest, bits);
      widest = std::max(widest, bits);
    }
    return std::clamp<int64_t>(machine.lanesInRegister(std::max(
                                   narrowest, widest / maxRegistersInValue)),
                               2, 256);
  }

  /// Whether `access` stays in place, and so in a register, over the innermost
  /// loop.
  bool isHoisted(const MemoryAccess *access) {
    return !isParallel(innermost) && strideOf(access, innermost) == 0;
  }

  bool accumulates() {
    return innermost.getNumResults() > 0 ||
           llvm::any_of(accesses, [&](const MemoryAccess *access) {
             return access->writes && isHoisted(access);
           });
  }

  double costOf(const NestLoop &loop) {
    double cost = 0;
    for (const MemoryAccess *access : accesses) {
      double stride = std::min(strideOf(access, loop.op), farStride);
      // A store that does not move needs a reduction across lanes.
      if (access->writes)
        stride = 2 * (stride == 0 ? 1.5 : stride);
      cost += isHoisted(access) ? stride / farStride : stride;
    }
    return cost;
  }

  bool isDenseSomewhere(const NestLoop &loop) {
    return llvm::any_of(accesses, [&](const MemoryAccess *access) {
      double stride = strideOf(access, loop.op);
      return stride > 0 && stride < farStride;
    });
  }

  const NestLoop *findDensest() {
    const NestLoop *best = nullptr;
    for (const NestLoop *loop : candidates) {
      if (!accesses.empty() && !isDenseSomewhere(*loop))
        continue;
      auto cost = costOf(*loop);
      if (!best || cost < costOf(*best))
        best = loop;
    }
    return best;
  }

  /// The innermost candidate but `first` for which some access satisfies
  /// `test`.
  const NestLoop *
  findSecond(const NestLoop &first,
             function_ref<bool(const MemoryAccess *, scf::ForOp)> test) const {
    for (const NestLoop *second : candidates)
      for (const MemoryAccess *access : accesses)
        if (second != &first && test(access, second->op))
          return second;
    return nullptr;
  }

  /// A loop that is dense for an access that `first` strides through.
  const NestLoop *findTransposed(const NestLoop &first) {
    return findSecond(first, [&](const MemoryAccess *access,
                                 scf::ForOp second) {
      return !isHoisted(access) && strideOf(access, first.op) >= farStride &&
             strideOf(access, second) == 1;
    });
  }

  /// A loop whose rows have accumulators of their own and load the same vector.
  const NestLoop *findSharing(const NestLoop &first) {
    if (!accumulates() || first.op == innermost || isParallel(innermost))
      return nullptr;
    return findSecond(first, [&](const MemoryAccess *access,
                                 scf::ForOp second) {
      return !access->writes && !isHoisted(access) &&
             strideOf(access, first.op) > 0 && strideOf(access, second) == 0 &&
             llvm::none_of(accesses, [&](const MemoryAccess *other) {
               return other->writes && strideOf(other, second) == 0;
             });
    });
  }

  /// A loop that goes on in memory where a short `first` ends.
  const NestLoop *findFilling(const NestLoop &first, int64_t width) {
    if (first.trips.max >= width)
      return nullptr;
    return findSecond(first, [&](const MemoryAccess *access,
                                 scf::ForOp second) {
      return strideOf(access, second) == static_cast<double>(first.trips.max);
    });
  }

  const Machine &machine;
  Nest nest;
  scf::ForOp innermost;
  SmallVector<const NestLoop *> candidates;
  SmallVector<const MemoryAccess *> accesses;
  DenseMap<std::pair<const MemoryAccess *, Operation *>, double> strides;
};
} // namespace

void schedule::chooseRequests(Operation *root, const Machine &machine,
                              int64_t lanes) {
  for (const LoopChain &chain : findChains(root)) {
    RequestChooser chooser(chain, machine);
    if (lanes > 0)
      chooser.requestExactly(lanes);
    else
      chooser.requestBest();
  }
}
