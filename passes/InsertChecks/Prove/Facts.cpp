#include "passes/InsertChecks/Prove/Facts.h"

#include "lib/IR/Elements.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;
using enum arith::CmpIPredicate;

Comparison Comparison::of(arith::CmpIPredicate predicate, Value lhs, Value rhs,
                          bool truth) {
  if (!truth)
    predicate = arith::invertPredicate(predicate);
  for (auto [greater, less] : {std::pair(sgt, slt), std::pair(sge, sle),
                               std::pair(ugt, ult), std::pair(uge, ule)})
    if (predicate == greater)
      return {less, rhs, lhs};
  return {predicate, lhs, rhs};
}

bool Comparison::isUnsigned() const {
  return predicate == ult || predicate == ule;
}

int64_t Comparison::gap() const { return predicate == slt || predicate == ult; }

Connective Connective::of(Integers &integers, Value condition, bool truth) {
  if (!integers.isDerived(condition))
    return {};
  Operation *op = condition.getDefiningOp();
  if (isa<arith::ConstantOp>(op))
    return {Constant, op};
  if (isa<arith::CmpIOp>(op))
    return {Compare, op};
  if (isa<arith::AndIOp, arith::OrIOp>(op))
    return {isa<arith::AndIOp>(op) == truth ? Both : Either, op};
  if (isa<arith::XOrIOp>(op) && matchPattern(op->getOperand(1), m_One()))
    return {Not, op};
  return {};
}

Facts FactFinder::ofCounter(const Counter &counter) {
  if (!integers.isCounter(counter.variable))
    return {};
  Polynomial value = integers.variableFor(counter.variable);
  Polynomial first = read(counter.lower), last = read(counter.upper) - 1;
  Facts facts = {{value - first, {counter.lower}},
                 {last - value, {counter.upper}}};
  if (int64_t step = getConstantIntValue(counter.step).value_or(1); step > 1)
    facts.push_back({last - (last - first).mod(step) - value,
                     {counter.lower, counter.upper}});
  return facts;
}

Facts FactFinder::ofComparison(const Comparison &comparison) {
  Polynomial lhs = read(comparison.lhs), rhs = read(comparison.rhs);
  Polynomial rise = rhs - lhs;
  SmallVector<Value, 2> sources = {comparison.lhs, comparison.rhs};
  if (comparison.predicate == eq)
    return {{rise, sources}, {-rise, sources}};
  if (comparison.predicate == ne)
    return {{rise - 1, sources, {rise}}, {-rise - 1, sources, {-rise}}};
  Polynomial room = rise - comparison.gap();
  if (comparison.isUnsigned())
    return {{lhs, sources, {rhs}}, {room, sources, {rhs}}};
  return {{room, sources}};
}

Facts FactFinder::ofCondition(Value condition, bool truth) {
  constexpr size_t maxParts = 64;
  Facts facts;
  SmallVector<std::pair<Value, bool>> parts = {{condition, truth}};
  for (size_t next = 0; next < std::min(parts.size(), maxParts); ++next) {
    auto [part, holds] = parts[next];
    auto [kind, op] = Connective::of(integers, part, holds);
    if (kind == Connective::Not)
      parts.emplace_back(op->getOperand(0), !holds);
    if (kind == Connective::Both)
      for (Value operand : op->getOperands())
        parts.emplace_back(operand, holds);
    if (auto compare = dyn_cast_or_null<arith::CmpIOp>(op))
      facts.append(ofComparison(Comparison::of(
          compare.getPredicate(), compare.getLhs(), compare.getRhs(), holds)));
  }
  return facts;
}

Facts FactFinder::ofBlock(Block *block) {
  Operation *parent = block->getParentOp();
  if (auto branch = dyn_cast<scf::IfOp>(parent))
    return ofCondition(branch.getCondition(), block == branch.thenBlock());
  Facts facts;
  if (parent == integers.getFunction())
    for (const Counter &id : integers.getIds())
      facts.append(ofCounter(id));
  for (const Counter &counter : countersOf(parent))
    facts.append(ofCounter(counter));
  return facts;
}

Facts FactFinder::ofVariable(const Symbol &variable) {
  using namespace arith;
  Value source = integers.sourceOf(variable);
  Operation *op = source.getDefiningOp();
  if (!integers.isDerived(source) || op->getNumOperands() == 0 ||
      !llvm::all_of(op->getOperands(), isScalarInteger))
    return {};
  Polynomial value = variable;
  Value first = op->getOperand(0), second = op->getOperands().back();
  Polynomial lhs = read(first), rhs = read(second);

  Facts facts;
  auto between = [&](const Polynomial &low, const Polynomial &middle,
                     const Polynomial &high, ArrayRef<Value> sources,
                     ArrayRef<Polynomial> premises) {
    for (const Polynomial &room : {middle - low, high - middle})
      facts.push_back({room, SmallVector<Value, 2>(sources),
                       SmallVector<Polynomial, 0>(premises)});
  };
  if (isa<MinSIOp>(op))
    return {{lhs - value, {first}}, {rhs - value, {second}}};
  if (isa<MaxSIOp>(op))
    return {{value - lhs, {first}}, {value - rhs, {second}}};
  if (isa<ExtUIOp, IndexCastUIOp>(op) &&
      elementBitWidth(first.getType()) < elementBitWidth(source.getType()))
    between(lhs, value, lhs, first, lhs);
  if (isa<MinUIOp, AndIOp, RemSIOp, RemUIOp, ShRSIOp, ShRUIOp>(op))
    between(0, value, lhs, first, lhs);
  if (isa<MinUIOp, AndIOp>(op))
    between(0, value, rhs, second, rhs);
  if (isa<RemSIOp, RemUIOp>(op))
    between(isa<RemUIOp>(op) ? 0 : 1 - rhs, value, rhs - 1, second, rhs);
  if (isa<OrIOp, XOrIOp>(op))
    between(0, value, lhs + rhs, {first, second}, {lhs, rhs});

  if (isa<ShRSIOp, ShRUIOp>(op)) {
    int64_t amount = rhs.asConstant().value_or(-1);
    if (amount < 0 ||
        amount >= std::min(elementBitWidth(source.getType()), 63U))
      return facts;
    facts.clear();
    rhs = int64_t{1} << amount;
  }
  // The others round down, or up, only if the dividend is not negative.
  SmallVector<Polynomial, 2> premises = {rhs};
  if (!isa<FloorDivSIOp, ShRSIOp, CeilDivSIOp>(op))
    premises.push_back(lhs);
  if (isa<DivSIOp, DivUIOp, FloorDivSIOp, ShRSIOp, ShRUIOp>(op))
    between(lhs - rhs + 1, value * rhs, lhs, {first, second}, premises);
  if (isa<CeilDivSIOp, CeilDivUIOp>(op))
    between(lhs, value * rhs, lhs + rhs - 1, {first, second}, premises);
  return facts;
}
