#include "passes/ExpandMath/SharedCalls.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace multiramp;

/// More than a register tile has values, so that no tile pays for calls.
static constexpr size_t maxInlinedInBlock = 32;

/// Whether the expansion of `op` is much longer than a call.
static bool isLong(Operation &op) {
  using namespace math;
  if (!isa<AcosOp, AcoshOp, AsinOp, AsinhOp, Atan2Op, AtanOp, AtanhOp, CbrtOp,
           CosOp, CoshOp, ErfOp, ErfcOp, Exp2Op, ExpM1Op, ExpOp, Log10Op,
           Log1pOp, Log2Op, LogOp, PowFOp, SinOp, SincosOp, SinhOp, TanOp,
           TanhOp>(op))
    return false;
  // Not every target can pass narrower floats to a function.
  Type element = getElementTypeOrSelf(op.getOperand(0));
  return element.isF32() || element.isF64();
}

static func::FuncOp outline(Operation *op, FunctionType type,
                            SymbolTable &symbols) {
  auto function =
      func::FuncOp::create(op->getLoc(), op->getName().stripDialect(), type);
  function.setPrivate();
  // The lowering to LLVM drops the function's own `no_inline`.
  function->setAttr("passthrough", Builder(op).getStrArrayAttr({"noinline"}));
  symbols.insert(function);
  auto b = OpBuilder::atBlockBegin(function.addEntryBlock());
  Operation *copy = b.clone(*op);
  copy->setOperands(function.getArguments());
  func::ReturnOp::create(b, op->getLoc(), copy->getResults());
  return function;
}

void expandmath::callRepeatedFunctions(ModuleOp module) {
  SmallVector<Operation *> repeated;
  for (auto function : module.getOps<func::FuncOp>())
    function.walk([&](Block *block) {
      auto ops = llvm::to_vector(
          llvm::make_pointer_range(llvm::make_filter_range(*block, isLong)));
      if (ops.size() > maxInlinedInBlock)
        llvm::append_range(repeated, ops);
    });
  if (repeated.empty())
    return;
  SymbolTable symbols(module);
  DenseMap<std::tuple<OperationName, Type, Attribute>, func::FuncOp> callees;
  for (Operation *op : repeated) {
    OpBuilder b(op);
    FunctionType type =
        b.getFunctionType(op->getOperandTypes(), op->getResultTypes());
    func::FuncOp &callee =
        callees[{op->getName(), type, op->getAttrDictionary()}];
    if (!callee)
      callee = outline(op, type, symbols);
    op->replaceAllUsesWith(
        func::CallOp::create(b, op->getLoc(), callee, op->getOperands()));
    op->erase();
  }
}
