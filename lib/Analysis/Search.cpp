#include "lib/Analysis/Search.h"

#include "lib/Analysis/Speculation.h"
#include "lib/Analysis/Stride.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace multiramp;

namespace {

/// What follows in a loop's body from the outcome of one test.
class Assumption {
public:
  Assumption(Value test, bool outcome) : test(test), outcome(outcome) {}

  /// The value that `value` then only passes on, or else itself.
  Value resolve(Value value);
  std::optional<bool> outcomeOf(Value condition);
  /// Whether `block` then only reads and computes.
  bool hasNoEffect(Block &block);
  /// Whether `value` is `kept` on some path.
  bool mayBe(Value value, Value kept);

private:
  /// Bounds the work on a long chain of conditions.
  bool isExhausted() { return ++steps > 4096; }

  Value test;
  bool outcome;
  int steps = 0;
};

/// A select, or one result of a branch.
struct ValueChoice {
  Value condition, ifTrue, ifFalse;

  static std::optional<ValueChoice> of(Value value) {
    if (auto select = value.getDefiningOp<arith::SelectOp>())
      return ValueChoice{select.getCondition(), select.getTrueValue(),
                         select.getFalseValue()};
    auto branch = value.getDefiningOp<scf::IfOp>();
    if (!branch)
      return std::nullopt;
    unsigned position = cast<OpResult>(value).getResultNumber();
    return ValueChoice{branch.getCondition(),
                       branch.thenYield().getOperand(position),
                       branch.elseYield().getOperand(position)};
  }
};

} // namespace

Value Assumption::resolve(Value value) {
  std::optional<ValueChoice> choice = ValueChoice::of(value);
  std::optional<bool> side =
      choice ? outcomeOf(choice->condition) : std::nullopt;
  return side ? resolve(*side ? choice->ifTrue : choice->ifFalse) : value;
}

std::optional<bool> Assumption::outcomeOf(Value condition) {
  if (!condition.getType().isInteger(1) || isExhausted())
    return std::nullopt;
  condition = resolve(condition);
  if (condition == test)
    return outcome;
  if (APInt constant; matchPattern(condition, m_ConstantInt(&constant)))
    return constant.isOne();
  Operation *op = condition.getDefiningOp();
  if (!isa_and_present<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op))
    return std::nullopt;
  std::optional<bool> lhs = outcomeOf(op->getOperand(0)),
                      rhs = outcomeOf(op->getOperand(1));
  if (isa<arith::XOrIOp>(op))
    return lhs && rhs ? std::optional(*lhs != *rhs) : std::nullopt;
  bool decides = isa<arith::OrIOp>(op);
  if (lhs == decides || rhs == decides)
    return decides;
  return lhs && rhs ? lhs : std::nullopt;
}

bool Assumption::hasNoEffect(Block &block) {
  auto hasEffect = [](Operation *op) {
    return AccessOperands::of(op)
               ? !isa<memref::LoadOp>(op)
               : isa<CheckOp, scf::WhileOp>(op) || hasOtherEffects(op);
  };
  return llvm::all_of(block, [&](Operation &op) {
    auto branch = dyn_cast<scf::IfOp>(op);
    std::optional<bool> side =
        branch ? outcomeOf(branch.getCondition()) : std::nullopt;
    if (!side)
      return !contains(&op, hasEffect);
    Block *taken = *side ? branch.thenBlock() : branch.elseBlock();
    return !taken || hasNoEffect(*taken);
  });
}

bool Assumption::mayBe(Value value, Value kept) {
  value = resolve(value);
  std::optional<ValueChoice> choice = ValueChoice::of(value);
  return value == kept ||
         (choice && !isExhausted() &&
          (mayBe(choice->ifTrue, kept) || mayBe(choice->ifFalse, kept)));
}

static SmallVector<Value> findTests(scf::ForOp loop) {
  SmallVector<Value> tests;
  for (BlockArgument running : loop.getRegionIterArgs())
    if (running.getType().isInteger(1))
      tests.push_back(running);
  for (arith::CmpIOp compare : loop.getOps<arith::CmpIOp>())
    for (unsigned side : {0, 1})
      if (llvm::is_contained(loop.getRegionIterArgs(),
                             compare->getOperand(side)) &&
          !isDefinedInside(compare->getOperand(1 - side), loop) &&
          compare.getType().isInteger(1))
        tests.push_back(compare);
  return tests;
}

std::optional<Search> Search::match(scf::ForOp loop) {
  for (Value test : findTests(loop)) {
    for (bool goesOnIf : {true, false}) {
      Assumption ended(test, !goesOnIf);
      auto stays = [&](BlockArgument running) {
        Value next = loop.getTiedLoopYieldedValue(running)->get();
        return running == test ? ended.outcomeOf(next) == !goesOnIf
                               : ended.resolve(next) == running;
      };
      if (llvm::all_of(loop.getRegionIterArgs(), stays) &&
          ended.hasNoEffect(*loop.getBody()))
        return Search{test, goesOnIf};
    }
  }
  return std::nullopt;
}

std::optional<bool> Search::outcomeOf(Value condition) const {
  return Assumption(test, goesOnIf).outcomeOf(condition);
}

bool multiramp::isHarmless(Operation *op) {
  auto isElement = [](Type type) { return isElementType(type); };
  return !contains(op, [&](Operation *inner) {
    if (!llvm::all_of(inner->getResultTypes(), isElement))
      return true;
    if (isa<scf::IfOp, scf::YieldOp>(inner) ||
        inner->hasTrait<OpTrait::ConstantLike>())
      return !isa<scf::IfOp, scf::YieldOp, arith::ConstantOp>(inner);
    // These give poison for some operands.
    APInt amount;
    if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(inner))
      return !matchPattern(inner->getOperand(1), m_ConstantInt(&amount)) ||
             amount.uge(amount.getBitWidth());
    return isa<arith::FPToSIOp, arith::FPToUIOp>(inner) ||
           !isSafeToSpeculate(inner) ||
           !inner->hasTrait<OpTrait::Vectorizable>();
  });
}

/// Whether the address of `load` moves by a small constant, or not at all.
static bool isStreamed(memref::LoadOp load, scf::ForOp loop,
                       IndexAnalysis &analysis) {
  if (!AccessOperands::of(load) || !isElementType(load.getType()) ||
      isDefinedInside(load.getMemref(), loop))
    return false;
  Address address =
      Address::resolve(analysis, load.getMemref(), load.getIndices());
  Polynomial linear = address.linear(analysis);
  auto isData = [&](const Symbol &variable) {
    Value source = analysis.sourceOf(variable);
    return source != loop.getInductionVar() && isDefinedInside(source, loop);
  };
  if (address.mayWrap || !linear.isValid() || linear.mentions(isData))
    return false;
  FailureOr<Polynomial> stride =
      linear.coefficientOf(analysis.variableFor(loop.getInductionVar()));
  return succeeded(stride) && stride->asConstant() &&
         Interval{-Stride::maxNear, Stride::maxNear}.contains(stride->range());
}

/// Adds the loads that run whenever `block` does. A side of a branch that is
/// not harmless is left to the scalar loop, but one side must be.
static bool collectLoads(const Search &search, Block &block,
                         SmallVectorImpl<memref::LoadOp> &loads) {
  return llvm::all_of(block.without_terminator(), [&](Operation &op) {
    if (auto load = dyn_cast<memref::LoadOp>(op)) {
      loads.push_back(load);
      return true;
    }
    auto branch = dyn_cast<scf::IfOp>(op);
    if (!branch)
      return isa<CheckOp>(op) || isHarmless(&op);
    if (std::optional<bool> side = search.outcomeOf(branch.getCondition())) {
      Block *taken = *side ? branch.thenBlock() : branch.elseBlock();
      return !taken || collectLoads(search, *taken, loads);
    }
    return llvm::any_of(branch->getRegions(), [](Region &region) {
      return llvm::all_of(llvm::make_pointer_range(region.getOps()),
                          isHarmless);
    });
  });
}

std::optional<SmallVector<memref::LoadOp>>
Search::findProbedLoads(scf::ForOp loop) const {
  Assumption searching(test, goesOnIf);
  auto mayStay = [&](BlockArgument running) {
    return isElementType(running.getType()) &&
           (running.getType().isInteger(1) ||
            searching.mayBe(loop.getTiedLoopYieldedValue(running)->get(),
                            running));
  };
  SmallVector<memref::LoadOp> loads;
  IndexAnalysis analysis;
  if (!llvm::all_of(loop.getRegionIterArgs(), mayStay) ||
      !collectLoads(*this, *loop.getBody(), loads) ||
      !llvm::all_of(loads, [&](memref::LoadOp load) {
        return isStreamed(load, loop, analysis);
      }))
    return std::nullopt;
  return loads;
}
