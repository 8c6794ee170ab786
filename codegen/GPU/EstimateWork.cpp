// A kernel's steps follow from the trip counts of its loops. For
//
//   scf.for %i = %global_id to %rows step %grid_items {
//     scf.for %j = %c0 to %i step %c2 { ... }
//   }
//
// they are ceil(rows / grid_items) * ceil((rows - 1) / 2), since each value
// stands for the interval that it covers over the whole launch.

#include "codegen/GPU/EstimateWork.h"

#include "codegen/Common/ArgumentLayout.h"
#include "codegen/GPU/WorkFormula.h"
#include "lib/Analysis/IndexAnalysis.h"
#include "lib/IR/Loops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace multiramp;
using NodeId = WorkFormula::NodeId;
using enum WorkFormula::Kind;

/// A longer run of straight code counts as several steps.
static constexpr int64_t kOpsPerStep = 256;
/// A longer chain of definitions is cut, to bound the stack.
static constexpr unsigned kMaxDepth = 64;
/// Each split of a sum doubles its nodes.
static constexpr unsigned kMaxSplits = 3;
/// A block of at most this many iterations counts as full.
static constexpr int64_t kShortBlock = 64;

/// How `op` picks one of its last two operands, if it does.
static std::optional<WorkFormula::Kind> getChoice(Operation *op) {
  if (isa_and_present<arith::MinSIOp, arith::MinUIOp>(op))
    return Min;
  if (isa_and_present<arith::MaxSIOp, arith::MaxUIOp>(op))
    return Max;
  if (isa_and_present<arith::SelectOp>(op))
    return Hull;
  return std::nullopt;
}

namespace {

/// An index that a while loop carries from `first` for as long as it is below
/// `end`. Each iteration is assumed to advance it.
struct WhileCounter {
  Value first, end;
  /// What an iteration leaves it at.
  Value next;
};

std::optional<WhileCounter> findCounter(scf::WhileOp loop) {
  auto test =
      loop.getConditionOp().getCondition().getDefiningOp<arith::CmpIOp>();
  if (!test || test.getPredicate() != arith::CmpIPredicate::slt ||
      !loop.isDefinedOutsideOfLoop(test.getRhs()))
    return std::nullopt;
  auto counter = dyn_cast<BlockArgument>(test.getLhs());
  if (!counter || counter.getOwner() != loop.getBeforeBody() ||
      !counter.getType().isIndex())
    return std::nullopt;
  unsigned k = counter.getArgNumber();
  return WhileCounter{loop.getInits()[k], test.getRhs(),
                      loop.getYieldOp().getOperand(k)};
}

/// The intervals of a kernel's integers. Overflow is ignored.
class LaunchIntervals {
public:
  LaunchIntervals(gpu::GPUFuncOp kernel, WorkFormula &formula)
      : kernel(kernel), layout(layOutArguments(kernel.getArgumentTypes())),
        formula(formula) {}

  NodeId tripCount(scf::ForOp loop) {
    NodeId distance = ofDistance(loop.getLowerBound(), loop.getUpperBound());
    // Unsigned bounds can be far apart although the upper one looks negative.
    if (loop.getUnsignedCmp() && analysis.range(loop.getUpperBound()).min < 0)
      distance =
          formula.apply(Max, distance,
                        ofDistance(loop.getUpperBound(), loop.getLowerBound()));
    return formula.apply(TripCount, distance, of(loop.getStep()));
  }

  NodeId tripCount(const WhileCounter &counter) {
    NodeId distance = ofDistance(counter.first, counter.end);
    return formula.apply(TripCount, distance, formula.constant(1));
  }

private:
  /// Only the upper limit of the result is right.
  NodeId ofDistance(Value from, Value to) {
    Polynomial end = analysis.polynomial(to);
    Polynomial distance = end - analysis.polynomial(from);
    if (int64_t most = withQuotients(distance).range().max; most <= kShortBlock)
      return atMost(most);
    return split(distance, kMaxSplits, [&](const Polynomial &rest) {
      return ofTerms(-withoutIds(-rest));
    });
  }

  NodeId atMost(int64_t most) {
    return formula.constant(
        host::WorkInterval{.most = static_cast<double>(most)});
  }

  /// The analysis leaves an unsigned division opaque unless it can prove that
  /// the dividend is not negative. Assuming so shows that a loop from
  /// `n / 4 * 4` to `n` is short.
  Polynomial withQuotients(const Polynomial &polynomial) {
    return polynomial.substitute([&](const Symbol &variable) -> Polynomial {
      auto division =
          dyn_cast_if_present<arith::DivUIOp>(getDefiningOp(variable));
      int64_t divisor =
          division ? getConstantIntValue(division.getRhs()).value_or(0) : 0;
      if (divisor <= 0)
        return variable;
      return analysis.polynomial(division.getLhs()).floorDiv(divisor);
    });
  }

  /// Intervals alone would lose that `min(i + 4, n) - i` is at most 4. So the
  /// rest of the sum moves into each operand of a minimum, maximum or select.
  /// `finish` takes the sums that remain.
  NodeId split(const Polynomial &sum, unsigned splits,
               function_ref<NodeId(const Polynomial &)> finish) {
    const Term *term = splits > 0 ? findTermToSplit(sum) : nullptr;
    if (!term)
      return finish(sum);
    Operation *op = getDefiningOp(term->factors.front());
    WorkFormula::Kind choice = *getChoice(op);
    if (term->coefficient < 0 && choice != Hull)
      choice = choice == Min ? Max : Min;
    SmallVector<Polynomial, 2> alternatives;
    for (Value operand : op->getOperands().take_back(2)) {
      alternatives.push_back(sum - *term +
                             analysis.polynomial(operand) * term->coefficient);
      int64_t most = alternatives.back().range().max;
      if (choice == Min && most <= kShortBlock)
        return atMost(most);
    }
    NodeId first = split(alternatives[0], splits - 1, finish);
    return formula.apply(choice, first,
                         split(alternatives[1], splits - 1, finish));
  }

  /// A term of the upper bound comes first, since it may cancel the lower one.
  const Term *findTermToSplit(const Polynomial &distance) const {
    const Term *found = nullptr;
    for (const Term &term : distance.terms())
      if (term.factors.size() == 1 &&
          getChoice(getDefiningOp(term.factors.front())) &&
          (!found || found->coefficient < 0))
        found = &term;
    return found;
  }

  /// Null for a quotient, and for the size or stride of a memref.
  Operation *getDefiningOp(const Symbol &symbol) const {
    if (!symbol.isVariable())
      return nullptr;
    Value source = analysis.sourceOf(symbol);
    return isa<MemRefType>(source.getType()) ? nullptr : source.getDefiningOp();
  }

  /// A shorter polynomial with the same lower limit: a term that grows with the
  /// id of a work-item or a group is least, and zero, in the first one.
  Polynomial withoutIds(const Polynomial &polynomial) const {
    auto isId = [&](const Symbol &symbol) {
      return isa_and_present<gpu::ThreadIdOp, gpu::BlockIdOp, gpu::GlobalIdOp>(
          getDefiningOp(symbol));
    };
    Polynomial rest = polynomial;
    for (const Term &term : polynomial.terms())
      if (llvm::any_of(term.factors, isId) && Polynomial(term).range().min >= 0)
        rest = rest - term;
    return rest;
  }

  NodeId of(Value value) { return of(analysis.polynomial(value)); }

  NodeId of(const Polynomial &polynomial) {
    return split(polynomial, kMaxSplits,
                 [&](const Polynomial &rest) { return ofTerms(rest); });
  }

  NodeId ofTerms(const Polynomial &polynomial) {
    if (!polynomial.isValid())
      return formula.unknown();
    // The algebra knows the range of a remainder, which intervals would lose.
    if (Interval range = polynomial.range();
        Interval{-kShortBlock, kShortBlock}.contains(range))
      return ofRange(range);
    NodeId sum = formula.constant(polynomial.constantTerm());
    for (const Term &term : polynomial.terms()) {
      bool subtracts = term.coefficient < 0 && term.coefficient != INT64_MIN;
      NodeId product =
          formula.constant(subtracts ? -term.coefficient : term.coefficient);
      for (const Symbol &factor : term.factors)
        product = formula.apply(Multiply, product, of(factor));
      sum = formula.apply(subtracts ? Subtract : Add, sum, product);
    }
    return sum;
  }

  NodeId of(const Symbol &symbol) {
    if (auto found = known.find(symbol); found != known.end())
      return found->second;
    if (depth == kMaxDepth)
      return formula.unknown();
    llvm::SaveAndRestore deeper(depth, depth + 1);
    NodeId interval = derive(symbol);
    return known[symbol] = interval;
  }

  NodeId derive(const Symbol &symbol) {
    if (!symbol.isVariable()) {
      NodeId dividend = of(symbol.dividend());
      return formula.apply(Divide, dividend,
                           formula.constant(symbol.divisor()));
    }
    Value source = analysis.sourceOf(symbol);
    if (auto type = dyn_cast<MemRefType>(source.getType())) {
      for (unsigned dimension : llvm::seq<unsigned>(type.getRank()))
        if (analysis.size(source, dimension) == Polynomial(symbol))
          return ofArgument(source, ArgumentField::Size, dimension);
      return formula.unknown();
    }
    if (scf::ForOp loop = findLoopCountedBy(source)) {
      NodeId first = of(withoutIds(analysis.polynomial(loop.getLowerBound())));
      return formula.apply(Hull, first,
                           of(analysis.polynomial(loop.getUpperBound()) - 1));
    }
    if (auto result = dyn_cast<OpResult>(source))
      return ofResult(result);
    return ofArgument(source, ArgumentField::Scalar, 0);
  }

  NodeId ofArgument(Value value, ArgumentField::Kind kind, unsigned dimension) {
    for (const ArgumentField &field : layout.fields)
      if (kernel.getArgument(field.parameter) == value && field.kind == kind &&
          field.dimension == dimension)
        return formula.leaf(Argument, field.offset, field.bytes);
    return formula.unknown();
  }

  NodeId ofBinary(WorkFormula::Kind kind, Operation *op) {
    ValueRange operands = op->getOperands().take_back(2);
    NodeId first = of(operands[0]);
    return formula.apply(kind, first, of(operands[1]));
  }

  /// From 0 to `end` - 1.
  NodeId below(NodeId end) {
    NodeId last = formula.apply(Subtract, end, formula.constant(1));
    return formula.apply(Hull, formula.constant(0), last);
  }

  template <typename QueryOp>
  NodeId alongAxis(WorkFormula::Kind kind, QueryOp query) {
    return formula.leaf(kind, static_cast<uint32_t>(query.getDimension()));
  }

  NodeId ofResult(OpResult result) {
    Operation *op = result.getOwner();
    if (std::optional<WorkFormula::Kind> choice = getChoice(op))
      return ofBinary(*choice, op);
    return llvm::TypeSwitch<Operation *, NodeId>(op)
        .Case<arith::AddIOp>([&](auto) { return ofBinary(Add, op); })
        .Case<arith::SubIOp>([&](auto) { return ofBinary(Subtract, op); })
        .Case<arith::MulIOp>([&](auto) { return ofBinary(Multiply, op); })
        .Case<arith::DivSIOp, arith::DivUIOp, arith::CeilDivSIOp,
              arith::CeilDivUIOp, arith::FloorDivSIOp>(
            [&](auto) { return ofBinary(Divide, op); })
        .Case([&](arith::ShLIOp) { return ofBinary(ShiftLeft, op); })
        .Case<arith::ShRSIOp, arith::ShRUIOp>([&](auto shift) {
          NodeId shifted = of(shift.getLhs()), one = formula.constant(1);
          NodeId divisor = formula.apply(ShiftLeft, one, of(shift.getRhs()));
          return formula.apply(Divide, shifted, divisor);
        })
        .Case<arith::RemSIOp, arith::RemUIOp>(
            [&](auto) { return below(of(op->getOperand(1))); })
        .Case<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
              arith::ExtUIOp, arith::TruncIOp>(
            [&](auto) { return of(op->getOperand(0)); })
        .Case([&](scf::IfOp branch) {
          unsigned k = result.getResultNumber();
          NodeId first = of(branch.thenYield().getOperand(k));
          return formula.apply(Hull, first,
                               of(branch.elseYield().getOperand(k)));
        })
        .Case([&](memref::ExtractStridedMetadataOp metadata) {
          for (auto [dimension, size] : llvm::enumerate(metadata.getSizes()))
            if (size == result)
              return of(analysis.size(metadata.getSource(), dimension));
          return formula.unknown();
        })
        .Case(
            [&](gpu::GridDimOp query) { return alongAxis(GroupCount, query); })
        .Case(
            [&](gpu::BlockDimOp query) { return alongAxis(GroupSize, query); })
        .Case([&](gpu::BlockIdOp query) {
          return below(alongAxis(GroupCount, query));
        })
        .Case([&](gpu::ThreadIdOp query) {
          return below(alongAxis(GroupSize, query));
        })
        .Case([&](gpu::GlobalIdOp query) {
          NodeId groups = alongAxis(GroupCount, query);
          return below(
              formula.apply(Multiply, groups, alongAxis(GroupSize, query)));
        })
        .Default([&](Operation *) { return ofRange(analysis.range(result)); });
  }

  /// A distant limit is likely that of a type, which says nothing of the value.
  NodeId ofRange(Interval range) {
    constexpr int64_t kDistant = host::WorkEstimate::kUnknownTripCount;
    host::WorkInterval limits;
    if (range.min > -kDistant)
      limits.least = static_cast<double>(range.min);
    if (range.max < kDistant)
      limits.most = static_cast<double>(range.max);
    return formula.constant(limits);
  }

  gpu::GPUFuncOp kernel;
  ArgumentLayout layout;
  WorkFormula &formula;
  IndexAnalysis analysis;
  std::map<Symbol, NodeId> known;
  unsigned depth = 0;
};

class StepCounter {
public:
  explicit StepCounter(gpu::GPUFuncOp kernel) : intervals(kernel, formula) {}

  /// One execution of all regions of `op`. Its loops hide the code around them,
  /// unless that is longer.
  NodeId countBody(Operation *op) {
    Cost cost;
    for (Region &region : op->getRegions())
      addRegion(region, cost);
    int64_t straight = llvm::divideCeilSigned(cost.ops, kOpsPerStep);
    NodeId steps = formula.constant(straight);
    return cost.loops ? formula.apply(Max, steps, *cost.loops) : steps;
  }

  WorkFormula formula;

private:
  struct Cost {
    /// Outside all nested loops.
    int64_t ops = 0;
    /// The steps of the nested loops, if there are any.
    std::optional<NodeId> loops;
  };

  void accumulate(WorkFormula::Kind kind, std::optional<NodeId> &total,
                  std::optional<NodeId> steps) {
    if (steps)
      total = total ? formula.apply(kind, *total, *steps) : *steps;
  }

  void noteRunEnds(Value next) {
    if (!runEnds.insert(next).second)
      return;
    if (auto branch = next.getDefiningOp<scf::IfOp>())
      for (scf::YieldOp yield : {branch.thenYield(), branch.elseYield()})
        noteRunEnds(yield.getOperand(cast<OpResult>(next).getResultNumber()));
  }

  NodeId countTrips(Operation *loop) {
    if (auto counted = dyn_cast<scf::ForOp>(loop))
      return runEnds.contains(counted.getUpperBound())
                 ? formula.constant(1)
                 : intervals.tripCount(counted);
    auto open = dyn_cast<scf::WhileOp>(loop);
    std::optional<WhileCounter> counter =
        open ? findCounter(open) : std::nullopt;
    if (!counter)
      return formula.constant(host::WorkEstimate::kUnknownTripCount);
    noteRunEnds(counter->next);
    return intervals.tripCount(*counter);
  }

  NodeId countLoop(Operation *loop) {
    NodeId trips = countTrips(loop);
    return formula.apply(Multiply, trips, countBody(loop));
  }

  void addRegion(Region &region, Cost &cost) {
    for (Operation &op : region.getOps()) {
      ++cost.ops;
      if (isa<LoopLikeOpInterface>(op)) {
        accumulate(Add, cost.loops, countLoop(&op));
        continue;
      }
      Cost longest;
      for (Region &branch : op.getRegions()) {
        Cost taken;
        addRegion(branch, taken);
        longest.ops = std::max(longest.ops, taken.ops);
        accumulate(Max, longest.loops, taken.loops);
      }
      cost.ops += longest.ops;
      accumulate(Add, cost.loops, longest.loops);
    }
  }

  LaunchIntervals intervals;
  /// The next values of the counters of while loops. A loop that ends at one
  /// runs through iterations that the while loop then skips, as the interior of
  /// a vectorized stencil does, so they are counted already.
  DenseSet<Value> runEnds;
};

} // namespace

host::WorkEstimate multiramp::estimateWork(gpu::GPUFuncOp kernel) {
  StepCounter counter(kernel);
  NodeId steps = counter.countBody(kernel);
  return counter.formula.finish(steps);
}
