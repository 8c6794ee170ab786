#include "lib/Analysis/Dependence.h"

#include "lib/Analysis/Buffers.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;

bool DependenceAnalysis::isInvariantIn(Value value, Operation *loop,
                                       unsigned depth) {
  if (!isDefinedInside(value, loop))
    return true;
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumRegions() != 0 || depth > 64)
    return false;
  if (auto known = invariance.find({value, loop}); known != invariance.end())
    return known->second;
  auto isOverwritten = [&](memref::LoadOp load) {
    return llvm::any_of(accesses, [&](const MemoryAccess &access) {
      return access.writes && loop->isAncestor(access.op) &&
             mayOverlap(access.address.buffer, load.getMemref());
    });
  };
  auto load = dyn_cast<memref::LoadOp>(op);
  bool result = (load ? !isOverwritten(load) : isMemoryEffectFree(op)) &&
                llvm::all_of(op->getOperands(), [&](Value operand) {
                  return isInvariantIn(operand, loop, depth + 1);
                });
  return invariance[{value, loop}] = result;
}

bool multiramp::canTestOverlap(Value lhs, Value rhs, Operation *anchor) {
  auto isTestable = [&](Value buffer) {
    return !isDefinedInside(buffer, anchor) &&
           getElementTypeOrSelf(buffer).isIntOrIndexOrFloat();
  };
  return lhs != rhs && isTestable(lhs) && isTestable(rhs);
}

/// Spares the many pairs of an unrolled body the cost of the full test.
static bool areInDifferentRows(const Address &lhs, const Address &rhs) {
  if (lhs.buffer != rhs.buffer || lhs.isLinear || rhs.isLinear)
    return false;
  auto differ = [](const auto &pair) {
    std::optional<int64_t> left = std::get<0>(pair).asConstant(),
                           right = std::get<1>(pair).asConstant();
    return left && right && *left != *right;
  };
  return llvm::any_of(llvm::zip(lhs.subscripts, rhs.subscripts), differ) &&
         hasDistinctElements(cast<MemRefType>(lhs.buffer.getType()));
}

static bool mayInteract(const MemoryAccess &lhs, const MemoryAccess &rhs) {
  Value left = lhs.address.buffer, right = rhs.address.buffer;
  bool commute =
      lhs.commutesAs && lhs.commutesAs == rhs.commutesAs && left == right;
  return (lhs.writes || rhs.writes) && !commute && mayOverlap(left, right);
}

std::optional<Conflict> DependenceAnalysis::findConflict(scf::ForOp loop,
                                                         ListCases listCases,
                                                         RuntimeTest *test) {
  // Each iteration has its own copy of a buffer that it allocates.
  SmallVector<const MemoryAccess *> inside;
  for (const MemoryAccess &access : accesses) {
    Operation *origin = underlyingBuffer(access.address.buffer).getDefiningOp();
    bool isPrivate =
        isa_and_present<memref::AllocOp, memref::AllocaOp>(origin) &&
        loop->isAncestor(origin);
    if (loop->isAncestor(access.op) && !isPrivate)
      inside.push_back(&access);
  }
  auto isInvariant = [&](Value value) { return isInvariantIn(value, loop); };
  for (const MemoryAccess *first : inside) {
    for (const MemoryAccess *second : inside) {
      Value lhs = first->address.buffer, rhs = second->address.buffer;
      if (!mayInteract(*first, *second) ||
          (areInDifferentRows(first->address, second->address) &&
           isInvariant(lhs)))
        continue;
      AccessPair pair(analysis, anchor, loop, isInvariant, *first, *second);
      for (const Distances &distances :
           listCases(pair.sharedLoops(), second < first)) {
        if (lhs != rhs || !isInvariant(lhs)) {
          if (!test || !canTestOverlap(lhs, rhs, anchor))
            return Conflict{first, second, false};
          test->requireApart(lhs, rhs);
        } else if (pair.mayMeet(distances) &&
                   (!test || failed(pair.exclude(distances, *test)))) {
          return Conflict{first, second, pair.isDecidable(distances)};
        }
      }
    }
  }
  return std::nullopt;
}

static Interval withinTile(Tiling tiling) {
  return {1 - tiling.lanes, tiling.lanes - 1};
}

static Interval laterInTile(Tiling tiling) { return {1, tiling.lanes - 1}; }

std::optional<Conflict> DependenceAnalysis::findReordered(scf::ForOp loop,
                                                          TilingOf tilingOf,
                                                          RuntimeTest *test) {
  auto listCases = [&](ArrayRef<Operation *> loops, bool secondComesFirst) {
    // The later instance overtakes if an inner loop reaches it in an earlier
    // tile, or if they share every tile and it is earlier in the text.
    SmallVector<Distances> cases;
    Distances sameTiles{laterInTile(tilingOf(loop))};
    for (Operation *inner : loops.drop_front()) {
      Tiling tiling = tilingOf(inner);
      if (!tiling.isWhole) {
        cases.push_back(sameTiles);
        cases.back().push_back({INT64_MIN, -1});
        cases.back().resize(loops.size());
      }
      sameTiles.push_back(tiling.isWhole ? withinTile(tiling)
                                         : Interval{0, tiling.lanes - 1});
    }
    if (secondComesFirst)
      cases.push_back(sameTiles);
    return cases;
  };
  return findConflict(loop, listCases, test);
}

bool DependenceAnalysis::lanesMayCollide(const MemoryAccess &access,
                                         scf::ForOp loop, TilingOf tilingOf) {
  auto isInvariant = [&](Value value) { return isInvariantIn(value, loop); };
  AccessPair pair(analysis, anchor, loop, isInvariant, access, access);
  Distances distances{laterInTile(tilingOf(loop))};
  for (Operation *inner : pair.sharedLoops().drop_front())
    distances.push_back(withinTile(tilingOf(inner)));
  return pair.mayMeet(distances);
}

std::optional<Conflict> DependenceAnalysis::findCarried(scf::ForOp loop,
                                                        RuntimeTest *test) {
  // The counters of a loop that steps by more are at least that far apart.
  int64_t step = std::max<int64_t>(analysis.range(loop.getStep()).min, 1);
  auto listCases = [&](ArrayRef<Operation *> loops, bool) {
    Distances distances(loops.size());
    distances.front().min = step;
    return SmallVector<Distances>{distances};
  };
  return findConflict(loop, listCases, test);
}
