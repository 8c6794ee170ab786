#include "lib/Analysis/Dependence.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/IntegerSystem.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;

// The variables that this file adds have ids above those of any IndexAnalysis.
static constexpr unsigned firstCopyId = 1U << 30;
static constexpr unsigned firstDistanceId = 1U << 31;

/// Each distance that is split by its sign triples the clauses of a test.
static constexpr unsigned maxSplitDistances = 3;

static bool isDistance(const Symbol &variable) {
  return variable.id() >= firstDistanceId;
}

/// The loops round `op`, from `outermost` inwards.
static SmallVector<Operation *> loopsAround(Operation *op,
                                            Operation *outermost) {
  SmallVector<Operation *> loops;
  while (op != outermost) {
    op = op->getParentOp();
    if (isa<scf::ForOp, scf::WhileOp, scf::ParallelOp>(op))
      loops.push_back(op);
  }
  std::reverse(loops.begin(), loops.end());
  return loops;
}

/// Two instances of accesses to one buffer, in one run of `loop`. The first is
/// written in the analysis's own variables. In the second, the counter of a
/// shared loop is the first's plus a distance, and whatever else may differ is
/// a copy.
class DependenceAnalysis::Pair {
public:
  Pair(DependenceAnalysis &owner, scf::ForOp loop, const MemoryAccess &first,
       const MemoryAccess &second)
      : owner(owner), analysis(owner.analysis), loop(loop), first(first),
        second(second) {
    SmallVector<Operation *> others = loopsAround(second.op, loop);
    for (Operation *candidate : loopsAround(first.op, loop))
      if (llvm::is_contained(others, candidate))
        shared.push_back(candidate);
  }

  ArrayRef<Operation *> sharedLoops() const { return shared; }

  bool mayMeet(const Distances &distances);
  /// Whether loop counters alone decide if they meet.
  bool isDecidable(const Distances &distances);
  /// Adds what makes them not meet. Fails if no useful test says that.
  LogicalResult exclude(const Distances &distances, RuntimeTest &test,
                        unsigned splitsLeft = maxSplitDistances);

private:
  Polynomial inSecond(const Polynomial &value, const Distances &distances);
  SmallVector<Polynomial> differences(const Distances &distances);
  void addLoopBounds(Operation *op, function_ref<Polynomial(Polynomial)> rename,
                     SmallVectorImpl<Polynomial> &nonNegatives);

  Value sourceOf(const Symbol &variable) const {
    return analysis.sourceOf(Symbol::variable(variable.id() % firstCopyId));
  }
  scf::ForOp loopCountedBy(const Symbol &variable) const {
    Value source = sourceOf(variable);
    scf::ForOp counted = scf::getForInductionVarOwner(source);
    return counted && counted.getInductionVar() == source ? counted : nullptr;
  }
  bool hasExactBounds(scf::ForOp counted) {
    return !counted.getUnsignedCmp() &&
           !analysis.mayWrap(counted.getLowerBound()) &&
           !analysis.mayWrap(counted.getUpperBound());
  }
  FailureOr<SymbolicRange> rangeOfCounter(scf::ForOp counted);
  FailureOr<SymbolicRange> rangeBeforeAnchor(const Symbol &variable);
  bool isLikelyToLackZero(const Span &span);

  DependenceAnalysis &owner;
  IndexAnalysis &analysis;
  scf::ForOp loop;
  const MemoryAccess &first, &second;
  SmallVector<Operation *> shared;
};

Polynomial DependenceAnalysis::Pair::inSecond(const Polynomial &value,
                                              const Distances &distances) {
  return value.substitute([&](const Symbol &variable) -> Polynomial {
    Operation *counted = loopCountedBy(variable);
    size_t level = llvm::find(shared, counted) - shared.begin();
    if (level < shared.size()) {
      Interval distance = distances[level];
      if (distance.min == distance.max)
        return variable + Polynomial(distance.min);
      return variable +
             Polynomial(Symbol::variable(firstDistanceId + level, distance));
    }
    if (owner.isInvariantIn(sourceOf(variable), loop))
      return variable;
    return Symbol::variable(firstCopyId + variable.id(), variable.range(),
                            variable.residue());
  });
}

/// The accesses meet where all of these are zero.
SmallVector<Polynomial>
DependenceAnalysis::Pair::differences(const Distances &distances) {
  return differencesBetween(
      analysis, first.address, second.address,
      [&](const Polynomial &value) { return inSecond(value, distances); });
}

void DependenceAnalysis::Pair::addLoopBounds(
    Operation *op, function_ref<Polynomial(Polynomial)> rename,
    SmallVectorImpl<Polynomial> &nonNegatives) {
  for (Operation *around : loopsAround(op, owner.anchor)) {
    auto counted = dyn_cast<scf::ForOp>(around);
    if (!counted || !hasExactBounds(counted))
      continue;
    Polynomial counter = analysis.polynomial(counted.getInductionVar());
    nonNegatives.push_back(
        rename(counter - analysis.polynomial(counted.getLowerBound())));
    nonNegatives.push_back(
        rename(analysis.polynomial(counted.getUpperBound()) - counter - 1));
  }
}

/// Whether this can be zero modulo 2^64 only by being zero.
static bool staysSmall(const Polynomial &value) {
  constexpr int64_t small = 1 << 24;
  return std::abs(value.constantTerm()) < small &&
         llvm::all_of(
             value.terms(),
             [](const Term &term) {
               return std::abs(term.coefficient) < small &&
                      term.factors.size() == 1 &&
                      term.factors.front().isVariable() &&
                      isDistance(term.factors.front());
             });
}

bool DependenceAnalysis::Pair::mayMeet(const Distances &distances) {
  SmallVector<Polynomial> zeros = differences(distances), nonNegatives;
  if (first.address.mayWrap || second.address.mayWrap)
    llvm::erase_if(zeros, std::not_fn(staysSmall));
  if (llvm::any_of(zeros, cannotBeZero))
    return false;
  addLoopBounds(first.op, std::identity(), nonNegatives);
  addLoopBounds(
      second.op,
      [&](const Polynomial &value) { return inSecond(value, distances); },
      nonNegatives);
  return mayHaveSolution(zeros, nonNegatives);
}

bool DependenceAnalysis::Pair::isDecidable(const Distances &distances) {
  return llvm::none_of(differences(distances), [&](const Polynomial &value) {
    return !value.isValid() || value.mentions([&](const Symbol &variable) {
      return !isDistance(variable) && !loopCountedBy(variable);
    });
  });
}

FailureOr<SymbolicRange>
DependenceAnalysis::Pair::rangeOfCounter(scf::ForOp counted) {
  if (!counted || !hasExactBounds(counted))
    return failure();
  auto extremes = [&](Value bound) {
    return extremesOf(analysis.polynomial(bound), [&](const Symbol &variable) {
      return rangeBeforeAnchor(variable);
    });
  };
  FailureOr<SymbolicRange> lower = extremes(counted.getLowerBound());
  FailureOr<SymbolicRange> upper = extremes(counted.getUpperBound());
  if (failed(lower) || failed(upper))
    return failure();
  return SymbolicRange{lower->first, upper->last - 1};
}

FailureOr<SymbolicRange>
DependenceAnalysis::Pair::rangeBeforeAnchor(const Symbol &variable) {
  Interval known = variable.range();
  if (isDistance(variable) && !known.isBounded()) {
    FailureOr<SymbolicRange> counter = rangeOfCounter(
        dyn_cast<scf::ForOp>(shared[variable.id() - firstDistanceId]));
    if (failed(counter))
      return failure();
    Polynomial most = counter->last - counter->first;
    return SymbolicRange{known.min == INT64_MIN ? -most : known.min,
                         known.max == INT64_MAX ? most : known.max};
  }
  if (!isDistance(variable)) {
    if (!isDefinedInside(sourceOf(variable), owner.anchor))
      return SymbolicRange{variable, variable};
    if (scf::ForOp counted = loopCountedBy(variable))
      return rangeOfCounter(counted);
  }
  if (!Interval::ofSignedBits(25).contains(known))
    return failure();
  return SymbolicRange{known.min, known.max};
}

/// A test that passes only for loops of an iteration or two is not worth a
/// second copy of the nest. This tries it on short loops and far-apart strides.
bool DependenceAnalysis::Pair::isLikelyToLackZero(const Span &span) {
  SmallVector<Symbol> seen;
  auto sample = [&](const Symbol &variable) -> Polynomial {
    auto isIt = [&](const Symbol &other) { return other == variable; };
    if (llvm::any_of(span.sweeps, [&](const Sweep &sweep) {
          return sweep.range.first.mentions(isIt) ||
                 sweep.range.last.mentions(isIt);
        }))
      return 8;
    if (!llvm::is_contained(seen, variable))
      seen.push_back(variable);
    return int64_t{1} << (12 +
                          10 * ((llvm::find(seen, variable) - seen.begin()) %
                                4));
  };
  Span typical{span.offset.substitute(sample), {}};
  for (const Sweep &sweep : span.sweeps)
    typical.sweeps.push_back({sweep.factor.substitute(sample),
                              {sweep.range.first.substitute(sample),
                               sweep.range.last.substitute(sample)}});
  FailureOr<SymbolicRange> all = typical.extremes();
  return succeeded(all) &&
         (all->first.range().min > 0 || all->last.range().max < 0);
}

LogicalResult DependenceAnalysis::Pair::exclude(const Distances &distances,
                                                RuntimeTest &test,
                                                unsigned splitsLeft) {
  // A stride that is known only at run time outweighs the others, or the other
  // way round, only where its distance has one sign.
  SmallVector<Polynomial> zeros = differences(distances);
  for (auto [level, distance] : llvm::enumerate(distances)) {
    auto isIt = [&](const Symbol &variable) {
      return variable.id() == firstDistanceId + level;
    };
    if (splitsLeft == 0 || distance.min > 0 || distance.max < 0 ||
        llvm::none_of(
            zeros, [&](const Polynomial &zero) { return zero.mentions(isIt); }))
      continue;
    for (Interval sign :
         {Interval{INT64_MIN, -1}, Interval{0, 0}, Interval{1, INT64_MAX}}) {
      Distances part = distances;
      part[level] = distance.intersect(sign);
      if (part[level].min <= part[level].max && mayMeet(part) &&
          failed(exclude(part, test, splitsLeft - 1)))
        return failure();
    }
    return success();
  }

  RuntimeTest::Clause clause;
  for (const Polynomial &zero : zeros) {
    FailureOr<Span> span = Span::of(zero, [&](const Symbol &variable) {
      return rangeBeforeAnchor(variable);
    });
    if (succeeded(span) && isLikelyToLackZero(*span))
      clause.push_back(*span);
  }
  if (!clause.empty())
    test.require(clause);
  return failure(clause.empty());
}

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
  for (const MemoryAccess *first : inside) {
    for (const MemoryAccess *second : inside) {
      Value lhs = first->address.buffer, rhs = second->address.buffer;
      if (!mayInteract(*first, *second) ||
          (areInDifferentRows(first->address, second->address) &&
           isInvariantIn(lhs, loop)))
        continue;
      Pair pair(*this, loop, *first, *second);
      for (const Distances &distances :
           listCases(pair.sharedLoops(), second < first)) {
        if (lhs != rhs || !isInvariantIn(lhs, loop)) {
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
  Pair pair(*this, loop, access, access);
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

bool multiramp::hasIndependentIterations(IndexAnalysis &analysis,
                                         scf::ForOp loop, Operation *anchor,
                                         RuntimeTest *test) {
  if (loop.getUnsignedCmp() || containsOtherEffects(loop))
    return false;
  SmallVector<MemoryAccess, 0> accesses = collectAccesses(analysis, loop);
  RuntimeTest needed;
  if (DependenceAnalysis(analysis, anchor, accesses)
          .findCarried(loop, test ? &needed : nullptr))
    return false;
  if (test)
    test->require(needed);
  return true;
}
