#include "passes/InsertChecks/Place/InPlace.h"

#include "lib/Analysis/TouchedElements.h"
#include "lib/IR/CheckMessages.h"
#include "lib/IR/Combiners.h"
#include "lib/IR/Elements.h"
#include "lib/Transforms/Index.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;

void PromiseDropper::dropBehind(ValueRange values) {
  SmallVector<Value> pending(values);
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    Operation *op = value.getDefiningOp();
    if (!op || op->getNumRegions() != 0 || !isMemoryEffectFree(op) ||
        !getElementTypeOrSelf(value).isIntOrIndex() ||
        !done.insert(value).second)
      continue;
    if (isa<arith::ArithIntegerOverflowFlagsInterface>(op))
      dropValuePromises(op);
    op->removeAttr("isExact");
    llvm::append_range(pending, op->getOperands());
  }
}

void checks::narrowComparison(CheckOp check) {
  Value narrow = check.getValues().front();
  Operation *cast = narrow.getDefiningOp();
  if (!isa_and_present<arith::IndexCastOp, arith::IndexCastUIOp>(cast))
    return;
  // The Builder goes to an index by way of an i64.
  if (Operation *inner = cast->getOperand(0).getDefiningOp();
      isa_and_present<arith::ExtSIOp, arith::ExtUIOp>(inner) &&
      inner->getResult(0).getType().isInteger(64))
    cast = inner;
  narrow = cast->getOperand(0);
  unsigned bits = elementBitWidth(narrow.getType());
  bool isSigned = isa<arith::IndexCastOp, arith::ExtSIOp>(cast);
  if (bits > 32)
    return;

  ImplicitLocOpBuilder b(check.getLoc(), check);
  Type word = b.getI32Type();
  if (bits < 32)
    narrow = isSigned ? b.createOrFold<arith::ExtSIOp>(word, narrow)
                      : b.createOrFold<arith::ExtUIOp>(word, narrow);
  // A negative subscript is at least 2^31 without sign. Only a full word with
  // no sign can be the greatest limit, and yet be in bounds.
  bool isFull = !isSigned && bits == 32;
  Index size(b, check.getValues().back());
  Value limit = arith::IndexCastOp::create(
      b, word, min(size, isFull ? UINT32_MAX : int64_t{1} << 31).getValue(b));
  Value holds =
      arith::CmpIOp::create(b, arith::CmpIPredicate::ult, narrow, limit);
  if (isFull)
    holds = b.createOrFold<arith::OrIOp>(
        holds, compare(b, arith::CmpIPredicate::sgt, size, UINT32_MAX));
  check.getConditionMutable().set(holds);
}

void checks::markGuarded(Operation *op) {
  auto isMemRef = llvm::IsaPred<MemRefType>;
  llvm::SetVector<Operation *> ops;
  ops.insert(op);
  for (size_t next = 0; next < ops.size(); ++next) {
    Operation *each = ops[next];
    if (TouchedElements::of(each))
      each->setAttr(guardedAttrName, UnitAttr::get(op->getContext()));
    else if (llvm::any_of(each->getResultTypes(), isMemRef))
      ops.insert_range(each->getUsers());
  }
}
