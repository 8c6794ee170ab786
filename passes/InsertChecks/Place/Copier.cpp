#include "passes/InsertChecks/Place/Copier.h"

#include "lib/Analysis/Speculation.h"
#include "lib/IR/Combiners.h"
#include "lib/IR/Elements.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

#include <map>

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;
using enum arith::CmpIPredicate;

Copier::Copier(Integers &integers, Operation *anchor)
    : b(anchor->getLoc(), anchor), integers(integers), anchor(anchor) {
  if (anchor == integers.getFunction())
    b.setInsertionPointToStart(&anchor->getRegion(0).front());
}

/// A divisor that would trap becomes 1. The division's own check reports it.
static void makeTotal(Operation *division) {
  ImplicitLocOpBuilder b(division->getLoc(), division);
  Value dividend = division->getOperand(0), divisor = division->getOperand(1);
  Type type = divisor.getType();
  auto constant = [&](int64_t number) -> Value {
    return arith::ConstantOp::create(b, b.getIntegerAttr(type, number));
  };
  auto equals = [&](Value value, int64_t number) -> Value {
    return arith::CmpIOp::create(b, eq, value, constant(number));
  };
  Value traps = equals(divisor, 0);
  if (!isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(division)) {
    Value isLeast = equals(dividend, llvm::minIntN(elementBitWidth(type)));
    traps = arith::OrIOp::create(
        b, traps, arith::AndIOp::create(b, isLeast, equals(divisor, -1)));
  }
  division->setOperand(1,
                       arith::SelectOp::create(b, traps, constant(1), divisor));
}

Value Copier::get(Value value) {
  if (Value copy = copies.lookupOrNull(value))
    return copy;
  Operation *op = value.getDefiningOp();
  if (!op || !anchor->isProperAncestor(op))
    return value;
  for (Value operand : op->getOperands())
    get(operand);
  Operation *copy = b.clone(*op, copies);
  dropValuePromises(copy);
  copy->removeAttr("isExact");
  if (mayTrap(copy))
    makeTotal(copy);
  return copies.lookup(value);
}

Index Copier::getIndex(Value value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return *constant;
  return {b, getValueOrCreateCastToIndexLike(b, b.getLoc(), b.getIndexType(),
                                             get(value))};
}

Index Copier::evaluate(const Polynomial &value) {
  Index sum = 0;
  for (const Term &term : value.terms()) {
    Index product = 1;
    for (const Symbol &factor : term.factors) {
      if (factor.isVariable()) {
        product = product * getIndex(integers.sourceOf(factor));
        continue;
      }
      Value dividend = evaluate(factor.dividend()).getValue(b);
      Value divisor = Index(factor.divisor()).getValue(b);
      product =
          product * Index(b, arith::FloorDivSIOp::create(b, dividend, divisor));
    }
    sum = sum + product * term.coefficient;
  }
  return sum + value.constantTerm();
}

static bool fitsInIndex(const Polynomial &value) {
  for (const Term &term : value.terms())
    for (const Symbol &factor : term.factors)
      if (!factor.isVariable() && !fitsInIndex(factor.dividend()))
        return false;
  return value.range().isBounded();
}

static Interval withinBits(int bits) {
  return {-(int64_t{1} << bits), int64_t{1} << bits};
}

Value Copier::evaluateAll(ArrayRef<Polynomial> inequalities) {
  Value all = arith::ConstantIntOp::create(b, 1, 1);
  auto require = [&](Value holds) {
    all = b.createOrFold<arith::AndIOp>(holds, all);
  };
  // The bits to which each variable is held, so that nothing overflows.
  std::map<Symbol, int> limits;
  for (const Polynomial &value : inequalities) {
    Polynomial limited = value;
    for (int bits : {57, 48, 29, 19, 14, 0}) {
      if (fitsInIndex(limited))
        break;
      limited = value.substitute([&](const Symbol &variable) {
        Interval range = variable.range().intersect(withinBits(bits));
        if (range != variable.range()) {
          int &limit = limits.try_emplace(variable, bits).first->second;
          limit = std::min(limit, bits);
        }
        return Symbol::variable(variable.id(), range);
      });
    }
    if (!fitsInIndex(limited))
      return arith::ConstantIntOp::create(b, 0, 1);
    if (limited.range().min < 0)
      require(compare(b, sge, evaluate(value), 0));
  }
  for (const auto &[variable, bits] : limits) {
    Interval range = withinBits(bits);
    int64_t least = variable.range().min >= 0 ? 0 : range.min;
    require(compare(b, ule, evaluate(variable) - least, range.max - least));
  }
  return all;
}

Value Copier::evaluate(const Sufficient &test) {
  Value any = arith::ConstantIntOp::create(b, 0, 1);
  for (const Sufficient::Conjunction &alternative : test.getAlternatives())
    any = b.createOrFold<arith::OrIOp>(evaluateAll(alternative), any);
  return any;
}
