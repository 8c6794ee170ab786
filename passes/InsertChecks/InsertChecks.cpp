// Makes a call fail exactly when the program makes a mistake. The folders are
// the phases. Insert puts an `mr.check` in front of each op that needs one.
// Place removes each check, or moves it as far out as it can go, with the help
// of Prove. Scratch clears the memory that may be read before it is written.

#include "multiramp/Passes/InsertChecks.h"

#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/Transforms/Structure/Structure.h"
#include "multiramp/IR/Dialect.h"
#include "passes/InsertChecks/Insert/Checker.h"
#include "passes/InsertChecks/Place/Kernels.h"
#include "passes/InsertChecks/Place/PlaceChecks.h"
#include "passes/InsertChecks/Scratch/Scratch.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Iterators.h"

namespace multiramp {
#define GEN_PASS_DEF_INSERTCHECKSPASS
#include "multiramp/Passes/InsertChecks.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;

static void dropRequest(Operation *op) {
  if (hasRequest(op))
    declineRequest(op, RemarkTag::UnsupportedOp,
                   "checked mode runs one iteration at a time");
  op->removeAttr(scheduleAttrName);
}

/// A check of poison could go either way.
static void replacePoison(ub::PoisonOp poison) {
  if (!poison.getType().isIntOrIndex())
    return;
  ImplicitLocOpBuilder b(poison.getLoc(), poison);
  poison->replaceAllUsesWith(
      arith::ConstantOp::create(b, b.getZeroAttr(poison.getType())));
  poison.erase();
}

namespace {

struct InsertChecks : multiramp::impl::InsertChecksPassBase<InsertChecks> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(run(getOperation())))
      signalPassFailure();
  }

  LogicalResult run(Operation *root) {
    if (checked && unchecked)
      return root->emitError("a program cannot be both checked and unchecked");
    if (failed(normalizeStructure(root, /*checksDivisors=*/true)))
      return failure();
    root->walk(replacePoison);
    if (checked)
      root->walk<WalkOrder::PreOrder>(dropRequest);

    DenseSet<Operation *> given;
    SmallVector<std::pair<FunctionOpInterface, SmallVector<Counter, 0>>, 0>
        functions;
    root->walk([&](Operation *op) {
      given.insert(op);
      if (auto function = dyn_cast<FunctionOpInterface>(op);
          function && function.getFunctionBody().hasOneBlock())
        functions.push_back({function, {}});
    });

    Operation *uncheckable = nullptr;
    llvm::erase_if(functions, [&](auto &entry) {
      Operation *op = findUncheckable(entry.first);
      uncheckable = op ? op : uncheckable;
      return op;
    });
    if (uncheckable && !unchecked)
      return uncheckable->emitOpError(
          "can be checked only on strided memrefs of numbers");

    Obligations obligations;
    for (auto &[function, ids] : functions) {
      if (auto kernel = dyn_cast<gpu::GPUFuncOp>(*function))
        ids = gatherIds(kernel);
      insert(function, ids, obligations);
    }
    Coverage coverage = checked     ? Coverage::InPlace
                        : unchecked ? Coverage::StartOfCall
                                    : Coverage::Everything;
    LaunchedKernels launched;
    for (bool isKernel : {false, true})
      for (auto &[function, ids] : functions)
        if (isa<gpu::GPUFuncOp>(*function) == isKernel)
          placeChecks(function, ids, coverage, obligations, launched);

    root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
      if ((!given.contains(op) || isa<memref::DimOp>(op)) &&
          isOpTriviallyDead(op))
        op->erase();
    });
    return success();
  }

  void insert(FunctionOpInterface function, ArrayRef<Counter> ids,
              Obligations &obligations) {
    checkLifetimes(function, obligations);
    SmallVector<Value> unwritten;
    if (clears)
      unwritten = findUnwrittenScratch(function, ids);
    Layouts layouts;
    layouts.shareSizes(function);
    checkArithmetic(function, obligations);
    checkMemory(function, obligations, layouts);
    clearScratch(unwritten, ids);
  }
};

} // namespace
