#include "test/Fuzz/Report.h"

#include "lib/IR/Requests.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

namespace multiramp::fuzz {
namespace {

/// Each edit makes the program smaller, or returns false and leaves it alone.
using Edit = bool (*)(Operation *);

bool replaceByZeros(Operation *op) {
  auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
  if (op->hasTrait<OpTrait::IsTerminator>() || isa<arith::ConstantOp>(op) ||
      !llvm::all_of(op->getResultTypes(), isScalar))
    return false;
  OpBuilder builder(op);
  for (OpResult result : op->getResults())
    result.replaceAllUsesWith(arith::ConstantOp::create(
        builder, op->getLoc(), builder.getZeroAttr(result.getType())));
  op->erase();
  return true;
}

template <unsigned Position>
bool replaceByOperand(Operation *op) {
  if (op->getNumResults() != 1 || op->getNumOperands() <= Position ||
      op->getOperand(Position).getType() != op->getResult(0).getType())
    return false;
  op->getResult(0).replaceAllUsesWith(op->getOperand(Position));
  op->erase();
  return true;
}

/// A branch by its first region, or a loop by one iteration at zero.
bool replaceByBody(Operation *op) {
  if (op->getNumRegions() == 0 || op->hasTrait<OpTrait::IsTerminator>())
    return false;
  Block &body = op->getRegion(0).front();
  Operation *yield = body.getTerminator();
  if (yield->getOperandTypes() != op->getResultTypes())
    return false;
  IRRewriter rewriter(op);
  SmallVector<mlir::Value> zeros;
  for (Type type : body.getArgumentTypes())
    zeros.push_back(arith::ConstantOp::create(rewriter, op->getLoc(),
                                              rewriter.getZeroAttr(type)));
  rewriter.inlineBlockBefore(&body, op, zeros);
  rewriter.replaceOp(op, yield->getOperands());
  yield->erase();
  return true;
}

bool dropRequest(Operation *op) {
  return op->removeAttr(requestAttrName) != nullptr;
}

bool halveLanes(Operation *op) {
  if (!hasRequest(op))
    return false;
  SmallVector<int64_t> lanes = getRequest(op);
  int64_t &most = *llvm::max_element(lanes);
  most /= 2;
  if (most < 2)
    return false;
  setRequest(op, lanes);
  return true;
}

constexpr Edit kEdits[] = {replaceByZeros,      replaceByBody,
                           dropRequest,         replaceByOperand<0>,
                           replaceByOperand<1>, halveLanes};

/// The ops inside functions, each before those that it holds.
SmallVector<Operation *> opsOf(ModuleOp module) {
  SmallVector<Operation *> ops;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op->getParentOfType<func::FuncOp>())
      ops.push_back(op);
  });
  return ops;
}

/// Drops the ops, symbols and arguments that nothing uses, and prints the rest.
void adopt(ModuleOp module, Case &test) {
  SmallVector<Operation *> ops = opsOf(module);
  for (Operation *op : llvm::reverse(ops))
    if (isOpTriviallyDead(op))
      op->erase();
  auto entry = module.lookupSymbol<func::FuncOp>(kEntryName);
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(*module.getBody())))
    if (&op != entry && SymbolTable::symbolKnownUseEmpty(&op, module))
      op.erase();
  for (unsigned k = entry.getNumArguments(); k-- > 0;)
    if (entry.getArgument(k).use_empty() && succeeded(entry.eraseArgument(k)))
      test.inputs.erase(test.inputs.begin() + k);
  test.program = text(module, "\n");
}

} // namespace

void shrink(Case &test, Failure &failure, Checker &checker, int attempts) {
  auto attempt = [&](Case smaller) {
    --attempts;
    std::optional<Failure> found = checker.check(smaller).failure;
    if (!found || found->stage != failure.stage || found->kind != failure.kind)
      return false;
    test = std::move(smaller);
    failure = *found;
    return true;
  };

  for (bool hasShrunk = true; std::exchange(hasShrunk, false);) {
    for (Edit edit : kEdits) {
      for (size_t position = 0; attempts > 0; ++position) {
        OwningOpRef<ModuleOp> module = checker.parse(test.program);
        SmallVector<Operation *> ops;
        if (module)
          ops = opsOf(*module);
        while (position < ops.size() && !edit(ops[position]))
          ++position;
        if (position >= ops.size())
          break;
        Case smaller = test;
        adopt(*module, smaller);
        hasShrunk |= attempt(std::move(smaller));
      }
    }
  }
}

} // namespace multiramp::fuzz
