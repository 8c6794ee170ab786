#include "passes/Schedule/Launches/LoopOrder.h"

#include <cmath>

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// The one of `loops` along which `access` moves least, if it moves.
static std::optional<size_t> densestOf(Nest &nest, const MemoryAccess &access,
                                       const Band &loops) {
  std::optional<size_t> densest;
  double least = INFINITY;
  for (auto [k, loop] : llvm::enumerate(loops)) {
    Stride stride = nest.strideOf(access, loop);
    if (stride.moves() && stride.estimate <= least) {
      least = stride.estimate;
      densest = k;
    }
  }
  return densest;
}

DensityOrder schedule::orderByDensity(Nest &nest, Band loops) {
  DensityOrder order;
  while (loops.size() > 1) {
    // Of stores, and of loads.
    SmallVector<std::pair<int, int>> votes(loops.size());
    for (const MemoryAccess &access : nest.getAccesses())
      if (std::optional<size_t> k = densestOf(nest, access, loops))
        ++(access.writes ? votes[*k].first : votes[*k].second);
    if (order.loops.empty())
      order.isUnanimous =
          llvm::count(votes, std::pair(0, 0)) + 1 >= std::ssize(votes);
    auto lastBest = std::max_element(votes.rbegin(), votes.rend());
    auto *winner = loops.begin() + (votes.rend() - lastBest - 1);
    order.loops.insert(order.loops.begin(), *winner);
    loops.erase(winner);
  }
  order.loops.insert(order.loops.begin(), loops.front());
  return order;
}
