#include "lib/Analysis/AccessPair.h"

#include "lib/Analysis/IntegerSystem.h"
#include "lib/IR/Loops.h"

using namespace mlir;
using namespace multiramp;

// The variables that this file adds have ids above those of any IndexAnalysis.
static constexpr unsigned firstCopyId = 1U << 30;
static constexpr unsigned firstDistanceId = 1U << 31;

static bool isDistance(const Symbol &variable) {
  return variable.id() >= firstDistanceId;
}

/// The loops around `op`, from `outermost` inwards.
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

AccessPair::AccessPair(IndexAnalysis &analysis, Operation *anchor,
                       scf::ForOp loop, function_ref<bool(Value)> isInvariant,
                       const MemoryAccess &first, const MemoryAccess &second)
    : analysis(analysis), anchor(anchor), isInvariant(isInvariant),
      first(first), second(second) {
  SmallVector<Operation *> others = loopsAround(second.op, loop);
  for (Operation *candidate : loopsAround(first.op, loop))
    if (llvm::is_contained(others, candidate))
      shared.push_back(candidate);
  partners = shared;
}

AccessPair::AccessPair(IndexAnalysis &analysis, scf::ForOp firstNest,
                       scf::ForOp secondNest,
                       function_ref<bool(Value)> isInvariant,
                       const MemoryAccess &first, const MemoryAccess &second)
    : analysis(analysis), anchor(firstNest->getParentOp()),
      isInvariant(isInvariant), first(first), second(second) {
  for (auto [own, other] : llvm::zip(loopsAround(first.op, firstNest),
                                     loopsAround(second.op, secondNest))) {
    if (!isa<scf::ForOp>(own) || !isa<scf::ForOp>(other))
      break;
    shared.push_back(own);
    partners.push_back(other);
  }
}

Value AccessPair::sourceOf(const Symbol &variable) const {
  return analysis.sourceOf(Symbol::variable(variable.id() % firstCopyId));
}

scf::ForOp AccessPair::loopCountedBy(const Symbol &variable) const {
  return findLoopCountedBy(sourceOf(variable));
}

bool AccessPair::hasExactBounds(scf::ForOp counted) {
  return !counted.getUnsignedCmp() &&
         !analysis.mayWrap(counted.getLowerBound()) &&
         !analysis.mayWrap(counted.getUpperBound());
}

Polynomial AccessPair::inSecond(const Polynomial &value,
                                const Distances &distances) {
  return value.substitute([&](const Symbol &variable) -> Polynomial {
    Operation *counted = loopCountedBy(variable);
    size_t level = llvm::find(partners, counted) - partners.begin();
    if (level < partners.size()) {
      Polynomial counter = analysis.variableFor(
          cast<scf::ForOp>(shared[level]).getInductionVar());
      Interval distance = distances[level];
      if (distance.min == distance.max)
        return counter + distance.min;
      return counter + Symbol::variable(firstDistanceId + level, distance);
    }
    if (isInvariant(sourceOf(variable)))
      return variable;
    return Symbol::variable(firstCopyId + variable.id(), variable.range(),
                            variable.residue());
  });
}

/// The accesses meet where all of these are zero.
SmallVector<Polynomial> AccessPair::differences(const Distances &distances) {
  return differencesBetween(
      analysis, first.address, second.address,
      [&](const Polynomial &value) { return inSecond(value, distances); });
}

void AccessPair::addLoopBounds(Operation *op,
                               function_ref<Polynomial(Polynomial)> rename,
                               SmallVectorImpl<Polynomial> &nonNegatives) {
  for (Operation *around : loopsAround(op, anchor)) {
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

/// Adds what follows from `condition` being `outcome`. A condition may wrap, so
/// it says something only where `exact` shows that it does not.
static void addFacts(IndexAnalysis &analysis, IndexAnalysis &exact,
                     Value condition, bool outcome,
                     function_ref<void(Polynomial, bool isZero)> add,
                     unsigned depth = 0) {
  using enum arith::CmpIPredicate;
  constexpr unsigned maxDepth = 4;
  Operation *op = condition.getDefiningOp();
  if (depth < maxDepth && (outcome ? isa_and_present<arith::AndIOp>(op)
                                   : isa_and_present<arith::OrIOp>(op)))
    for (Value operand : op->getOperands())
      addFacts(analysis, exact, operand, outcome, add, depth + 1);
  auto compare = dyn_cast_if_present<arith::CmpIOp>(op);
  if (!compare || !compare.getLhs().getType().isIntOrIndex())
    return;
  // Behind an opaque value, such as a quotient, a wrap would not show.
  for (Value value :
       arithmeticBehind({compare.getLhs(), compare.getRhs()},
                        op->getParentOfType<FunctionOpInterface>()))
    if (exact.mayWrap(value))
      return;
  arith::CmpIPredicate predicate =
      outcome ? compare.getPredicate()
              : arith::invertPredicate(compare.getPredicate());
  Polynomial lhs = analysis.polynomial(compare.getLhs());
  Polynomial gap = analysis.polynomial(compare.getRhs()) - lhs;
  if (predicate == eq)
    add(gap, true);
  else if (predicate == sle || predicate == slt)
    add(gap - (predicate == slt), false);
  else if (predicate == sge || predicate == sgt)
    add(-gap - (predicate == sgt), false);
}

void AccessPair::addGuards(Operation *op,
                           function_ref<Polynomial(Polynomial)> rename,
                           SmallVectorImpl<Polynomial> &zeros,
                           SmallVectorImpl<Polynomial> &nonNegatives) {
  IndexAnalysis exact(IndexAnalysis::Overflow::Wraps);
  for (; op != anchor; op = op->getParentOp())
    if (auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
        branch && branch != anchor)
      addFacts(analysis, exact, branch.getCondition(),
               op->getBlock() == branch.thenBlock(),
               [&](const Polynomial &fact, bool isZero) {
                 (isZero ? zeros : nonNegatives).push_back(rename(fact));
               });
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

bool AccessPair::mayMeet(const Distances &distances) {
  SmallVector<Polynomial> zeros = differences(distances), nonNegatives;
  if (first.address.mayWrap || second.address.mayWrap)
    llvm::erase_if(zeros, std::not_fn(staysSmall));
  if (llvm::any_of(zeros, cannotBeZero))
    return false;
  auto rename = [&](const Polynomial &value) {
    return inSecond(value, distances);
  };
  addLoopBounds(first.op, std::identity(), nonNegatives);
  addLoopBounds(second.op, rename, nonNegatives);
  addGuards(first.op, std::identity(), zeros, nonNegatives);
  addGuards(second.op, rename, zeros, nonNegatives);
  return mayHaveSolution(zeros, nonNegatives);
}

bool AccessPair::isDecidable(const Distances &distances) {
  return llvm::none_of(differences(distances), [&](const Polynomial &value) {
    return !value.isValid() || value.mentions([&](const Symbol &variable) {
      return !isDistance(variable) && !loopCountedBy(variable);
    });
  });
}

FailureOr<SymbolicRange> AccessPair::rangeOfCounter(scf::ForOp counted) {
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

FailureOr<SymbolicRange> AccessPair::rangeBeforeAnchor(const Symbol &variable) {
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
    if (!isDefinedInside(sourceOf(variable), anchor))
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
static bool isLikelyToLackZero(const Span &span) {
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

LogicalResult AccessPair::exclude(const Distances &distances, RuntimeTest &test,
                                  unsigned splitsLeft) {
  // A stride that is known only at run time outweighs the others, or the other
  // way around, only where its distance has one sign.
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
