#include "lib/Analysis/Dependence.h"

#include "lib/Analysis/Buffers.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Walks.h"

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

/// Whether `value` differs between iterations of `loop` through a load.
bool DependenceAnalysis::dependsOnLoad(Value value, Operation *loop) {
  if (auto known = loadedness.find({value, loop}); known != loadedness.end())
    return known->second;
  SetVector<Value> behind;
  behind.insert(value);
  bool isLoaded = false;
  for (size_t next = 0; next < behind.size() && !isLoaded; ++next) {
    Value each = behind[next];
    if (isInvariantIn(each, loop) || findLoopCountedBy(each) == loop)
      continue;
    if (scf::ForOp counted = findLoopCountedBy(each)) {
      behind.insert(counted.getUpperBound());
      continue;
    }
    // Only an overlap, which is tested for, could change such an element.
    if (auto load = each.getDefiningOp<memref::LoadOp>();
        load &&
        llvm::all_of(
            load->getOperands(),
            [&](Value operand) { return isInvariantIn(operand, loop); }) &&
        llvm::none_of(accesses, [&](const MemoryAccess &access) {
          return access.writes && access.address.buffer == load.getMemref();
        }))
      continue;
    Operation *op = each.getDefiningOp() ? each.getDefiningOp()
                                         : each.getParentBlock()->getParentOp();
    isLoaded = op != loop && contains(op, [](Operation *nested) {
                 return AccessOperands::of(nested).has_value();
               });
    if (op != loop)
      behind.insert_range(inputsOf(op));
  }
  return loadedness[{value, loop}] = isLoaded;
}

/// For two accesses to one buffer in the parallel `loop`.
bool DependenceAnalysis::isTrusted(const MemoryAccess &first,
                                   const MemoryAccess &second,
                                   scf::ForOp loop) {
  // All iterations store one value, so their order cannot be seen.
  auto store = dyn_cast<memref::StoreOp>(first.op);
  if (store && first.op == second.op &&
      !isDefinedInside(store.getValue(), loop))
    return true;
  auto isUpdate = [&](const MemoryAccess &access) {
    return access.writes &&
           (access.commutesAs ||
            llvm::any_of(accesses, [&](const MemoryAccess &other) {
              return !other.writes && other.address == access.address;
            }));
  };
  auto isLoaded = [&](const Polynomial &subscript) {
    return subscript.mentions([&](const Symbol &variable) {
      Value source = analysis.sourceOf(variable);
      return !findLoopCountedBy(source) && dependsOnLoad(source, loop);
    });
  };
  return (llvm::any_of(first.address.subscripts, isLoaded) ||
          llvm::any_of(second.address.subscripts, isLoaded)) &&
         !(isUpdate(first) && isUpdate(second));
}

/// `second`, as if its memref were that of `first`, if the two can be one.
static std::optional<MemoryAccess> inPlaceOf(const MemoryAccess &first,
                                             MemoryAccess second) {
  auto lhs = cast<MemRefType>(first.address.buffer.getType());
  auto rhs = cast<MemRefType>(second.address.buffer.getType());
  if (lhs.getRank() != rhs.getRank() ||
      elementByteSize(lhs) != elementByteSize(rhs) ||
      first.address.isLinear != second.address.isLinear ||
      first.address.subscripts != second.address.subscripts)
    return std::nullopt;
  second.address.buffer = first.address.buffer;
  return second;
}

std::optional<Conflict> DependenceAnalysis::findConflict(scf::ForOp loop,
                                                         scf::ForOp judged,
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
      if (isParallel(judged) &&
          ((isa<memref::AtomicRMWOp>(first->op) &&
            isa<memref::AtomicRMWOp>(second->op)) ||
           (judged == loop && lhs == rhs && isTrusted(*first, *second, loop))))
        continue;
      AccessPair pair(analysis, anchor, loop, isInvariant, *first, *second);
      for (const Distances &distances :
           listCases(pair.sharedLoops(), second < first)) {
        if (lhs != rhs || !isInvariant(lhs)) {
          if (!test || test->isFull() || !canTestOverlap(lhs, rhs, anchor))
            return Conflict{first, second, false};
          std::optional<MemoryAccess> inPlace = inPlaceOf(*first, *second);
          test->requireApart(lhs, rhs,
                             /*orTheSame=*/inPlace &&
                                 !AccessPair(analysis, anchor, loop,
                                             isInvariant, *first, *inPlace)
                                      .mayMeet(distances));
        } else if (pair.mayMeet(distances) &&
                   (!test || failed(pair.exclude(distances, *test)))) {
          return Conflict{first, second, pair.isDecidable(distances)};
        }
      }
    }
  }
  return std::nullopt;
}

static Interval withinTile(LaneGrouping grouping) {
  return {1 - grouping.lanes, grouping.lanes - 1};
}

static Interval laterInTile(LaneGrouping grouping) {
  return {1, grouping.lanes - 1};
}

std::optional<Conflict> DependenceAnalysis::findReordered(scf::ForOp loop,
                                                          GroupingOf groupingOf,
                                                          RuntimeTest *test) {
  auto listCases = [&](ArrayRef<Operation *> loops, bool secondComesFirst) {
    // The later instance overtakes if an inner loop reaches it in an earlier
    // tile, or if they share every tile and it is earlier in the text.
    SmallVector<Distances> cases;
    Distances sameTiles{laterInTile(groupingOf(loop))};
    for (Operation *inner : loops.drop_front()) {
      LaneGrouping grouping = groupingOf(inner);
      if (!grouping.isWhole) {
        cases.push_back(sameTiles);
        cases.back().push_back({INT64_MIN, -1});
        cases.back().resize(loops.size());
      }
      sameTiles.push_back(grouping.isWhole ? withinTile(grouping)
                                           : Interval{0, grouping.lanes - 1});
    }
    if (secondComesFirst)
      cases.push_back(sameTiles);
    return cases;
  };
  return findConflict(loop, loop, listCases, test);
}

bool DependenceAnalysis::lanesMayCollide(const MemoryAccess &access,
                                         scf::ForOp loop,
                                         GroupingOf groupingOf) {
  auto isInvariant = [&](Value value) { return isInvariantIn(value, loop); };
  AccessPair pair(analysis, anchor, loop, isInvariant, access, access);
  Distances distances{laterInTile(groupingOf(loop))};
  for (Operation *inner : pair.sharedLoops().drop_front())
    distances.push_back(withinTile(groupingOf(inner)));
  return pair.mayMeet(distances);
}

std::optional<Conflict> DependenceAnalysis::findCarried(scf::ForOp loop,
                                                        scf::ForOp within,
                                                        RuntimeTest *test) {
  auto listCases = [&](ArrayRef<Operation *> loops, bool) {
    Distances distances(loops.size());
    distances[llvm::find(loops, loop) - loops.begin()].min = 1;
    return SmallVector<Distances>{distances};
  };
  return findConflict(within, loop, listCases, test);
}

/// Splits the distances by sign, from the loop after `directions` inwards, and
/// reports each combination at which the pair may meet.
static void
refineDirections(AccessPair &pair, Distances distances,
                 SmallVector<Direction> directions,
                 function_ref<void(SmallVector<Direction>)> report) {
  constexpr size_t maxDepth = 6;
  constexpr std::pair<Direction, Interval> signs[] = {
      {Direction::Earlier, {INT64_MIN, -1}},
      {Direction::Same, {0, 0}},
      {Direction::Later, {1, INT64_MAX}}};
  if (!pair.mayMeet(distances))
    return;
  size_t level = directions.size();
  if (level == std::min(distances.size(), maxDepth)) {
    directions.resize(distances.size(), Direction::Any);
    return report(std::move(directions));
  }
  directions.emplace_back();
  for (auto [direction, distance] : signs) {
    directions[level] = direction;
    distances[level] = distance;
    refineDirections(pair, distances, directions, report);
  }
}

SmallVector<Dependence, 0> DependenceAnalysis::findDependences(scf::ForOp from,
                                                               scf::ForOp to) {
  // A load might see a store that lies between two nests.
  auto isInvariant = [&](Value value) {
    return from == to
               ? isInvariantIn(value, from)
               : !isDefinedInside(value, from) && !isDefinedInside(value, to);
  };
  SmallVector<Dependence, 0> found;
  for (const MemoryAccess &source : accesses) {
    for (const MemoryAccess &sink : accesses) {
      if (!from->isAncestor(source.op) || !to->isAncestor(sink.op) ||
          !mayInteract(source, sink))
        continue;
      auto report = [&](SmallVector<Direction> directions) {
        auto *carrier = llvm::find_if(directions, [](Direction direction) {
          return direction != Direction::Same;
        });
        bool sinkIsLater = carrier == directions.end()
                               ? &source < &sink
                               : *carrier != Direction::Earlier;
        if (from != to || sinkIsLater)
          found.push_back({source.op, sink.op, std::move(directions)});
      };
      AccessPair pair =
          from == to
              ? AccessPair(analysis, anchor, from, isInvariant, source, sink)
              : AccessPair(analysis, from, to, isInvariant, source, sink);
      size_t depth = pair.sharedLoops().size();
      Value buffer = source.address.buffer;
      if (buffer == sink.address.buffer && isInvariant(buffer))
        refineDirections(pair, Distances(depth), {}, report);
      else
        report(SmallVector<Direction>(depth, Direction::Any));
    }
  }
  return found;
}
