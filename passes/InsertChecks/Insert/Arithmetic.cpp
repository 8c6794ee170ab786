// The checks of divisions and of loops.

#include "lib/Analysis/IndexAnalysis.h"
#include "lib/Analysis/Speculation.h"
#include "lib/IR/Elements.h"
#include "passes/InsertChecks/Insert/Checker.h"
#include "passes/InsertChecks/Prove/Integers.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;
using arith::CmpIPredicate;

static void checkDivision(Operation *op, Obligations &obligations) {
  Checker b(op, obligations);
  Value dividend = op->getOperand(0), divisor = op->getOperand(1);
  Type type = getElementTypeOrSelf(divisor);
  // The body of an atomic may have no effect, so the check is made on a copy.
  // Here it is enough not to trap.
  auto require = [&](Value holds, StringRef complaint) {
    if (!op->getParentOfType<memref::GenericAtomicRMWOp>()) {
      b.require(holds, complaint);
      return;
    }
    Value one = b.spreadLike(b.constant(type, 1), divisor);
    op->setOperand(1,
                   arith::SelectOp::create(b, holds, op->getOperand(1), one));
  };
  require(b.compare(CmpIPredicate::ne, divisor, b.constant(type, 0)),
          "divides by zero");
  if (isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(op))
    return;
  Value least = b.constant(type, llvm::minIntN(elementBitWidth(type)));
  Value isAboveLeast = b.compare(CmpIPredicate::ne, dividend, least);
  require(
      b.apply<arith::OrIOp>(isAboveLeast, b.compare(CmpIPredicate::ne, divisor,
                                                    b.constant(type, -1))),
      "overflows: it divides the least integer by -1");
}

/// Repeats the body after the atomic, where it can be checked.
static void copyBody(memref::GenericAtomicRMWOp atomic) {
  Block &body = atomic.getAtomicBody().front();
  if (llvm::none_of(llvm::make_pointer_range(body), mayTrap))
    return;
  OpBuilder builder(atomic.getContext());
  builder.setInsertionPointAfter(atomic);
  IRMapping copies;
  copies.map(atomic.getCurrentValue(), atomic.getResult());
  for (Operation &op : body.without_terminator())
    builder.clone(op, copies);
}

/// Later passes count a loop's iterations over the integers, so the sums that
/// give its bounds must not wrap.
static void checkSums(Checker &b, ArrayRef<Value> bounds) {
  constexpr size_t maxParts = 32;
  llvm::SetVector<Value> parts(bounds.begin(), bounds.end());
  for (size_t next = 0; next < std::min(parts.size(), maxParts); ++next) {
    Value sum = parts[next];
    Operation *op = sum.getDefiningOp();
    if (!isa_and_present<arith::AddIOp, arith::SubIOp>(op) ||
        !sum.getType().isIndex())
      continue;
    parts.insert_range(op->getOperands());
    Value lhs = op->getOperand(0), rhs = op->getOperand(1), zero = b.index(0);
    Value falls = b.compare(CmpIPredicate::slt, sum, lhs);
    Value shouldFall = b.compare(isa<arith::AddIOp>(op) ? CmpIPredicate::slt
                                                        : CmpIPredicate::sgt,
                                 rhs, zero);
    if (Obligation *check =
            b.require(b.compare(CmpIPredicate::eq, falls, shouldFall),
                      "has a bound in which a sum overflows, to {}", sum))
      check->kind = Obligation::Overflow;
  }
}

/// A loop from `4 * p` to `4 * (p + 1)` is normalized to four iterations. If
/// its upper bound wraps, the checks inside would take it for empty.
static void checkWindow(Checker &b, const Counter &counter,
                        IndexAnalysis &analysis) {
  Polynomial first = analysis.polynomial(counter.lower);
  Polynomial end = analysis.polynomial(counter.upper);
  bool slides = first.mentions([&](const Symbol &variable) {
    return end.mentions([&](const Symbol &other) { return other == variable; });
  });
  if (!slides || !(end - first).isValid())
    return;
  Value extent = analysis.materialize(b, b.getLoc(), end - first);
  Value lower = b.toIndex(counter.lower), upper = b.toIndex(counter.upper);
  Value rises = b.compare(CmpIPredicate::slt, lower, upper);
  Value agrees = b.apply<arith::AndIOp>(
      rises, b.compare(CmpIPredicate::eq, extent,
                       b.apply<arith::SubIOp>(upper, lower)));
  Value isEmpty = b.compare(CmpIPredicate::sle, extent, b.index(0));
  if (Obligation *check = b.require(
          b.apply<arith::OrIOp>(agrees, isEmpty),
          "has a bound that overflows: it runs from {} to {}", {lower, upper}))
    check->kind = Obligation::Overflow;
}

static void checkLoop(Operation *loop, const Counter &counter,
                      Obligations &obligations, IndexAnalysis &analysis) {
  Checker b(loop, obligations);
  auto serial = dyn_cast<scf::ForOp>(loop);
  Value step = counter.step;
  if (getConstantIntValue(step).value_or(0) < 1) {
    Value isPositive =
        b.compare(serial && serial.getUnsignedCmp() ? CmpIPredicate::ugt
                                                    : CmpIPredicate::sgt,
                  step, b.constant(step.getType(), 0));
    b.require(isPositive, "has a step of {}, which is below 1",
              b.toIndex(step));
  }
  checkSums(b, {counter.lower, counter.upper});
  if (!serial || !serial.getUnsignedCmp())
    checkWindow(b, counter, analysis);
}

void checks::checkArithmetic(Operation *function, Obligations &obligations) {
  function->walk(copyBody);
  IndexAnalysis analysis;
  // A check goes in front of the op that the walk is at, so it is not seen.
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (mayTrap(op))
      checkDivision(op, obligations);
    for (const Counter &counter : countersOf(op))
      checkLoop(op, counter, obligations, analysis);
  });
}
