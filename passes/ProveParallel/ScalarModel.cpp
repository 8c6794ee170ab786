#include "passes/ProveParallel/ScalarModel.h"

#include "lib/Analysis/AccumulationPlan.h"
#include "lib/Analysis/MemoryAccess.h"
#include "lib/Analysis/TouchedElements.h"
#include "lib/Transforms/ControlFlow.h"
#include "lib/Transforms/Loops.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace multiramp;

/// Leaves `b` inside one loop for each of `shape`, and gives their counters.
static SmallVector<Index> enterLoops(ImplicitLocOpBuilder &b,
                                     ArrayRef<int64_t> shape) {
  SmallVector<Index> counters;
  for (int64_t lanes : shape) {
    scf::ForOp loop =
        emitFor(b, 0, lanes, 1, {},
                [](const Index &, ValueRange) { return ValueList(); });
    b.setInsertionPointToStart(loop.getBody());
    counters.emplace_back(b, loop.getInductionVar());
  }
  return counters;
}

/// Subscripts that stand for any lane. Those of a gather are loaded, as far as
/// the analysis can tell.
static ValueList emitSubscripts(ImplicitLocOpBuilder &b, Operation *op,
                                const TouchedElements &touched) {
  IndexAnalysis analysis;
  ValueList subscripts = touched.subscripts;
  if (touched.spread == TouchedElements::Spread::Block &&
      !touched.lanes.empty() && !subscripts.empty()) {
    Index lane = enterLoops(b, touched.lanes).back();
    subscripts.back() = (Index(b, subscripts.back()) + lane).getValue(b);
    return subscripts;
  }
  auto access = dyn_cast<AccessOpInterface>(op);
  if (FailureOr<RampAccess> ramps =
          access ? RampAccess::of(analysis, access, touched.lanes)
                 : FailureOr<RampAccess>();
      succeeded(ramps)) {
    SmallVector<Index> counters = enterLoops(b, ramps->shape);
    for (auto [subscript, ramp] :
         llvm::zip_equal(subscripts, ramps->subscripts)) {
      Index sum(b, analysis.materialize(b, b.getLoc(), ramp.base()));
      for (auto [counter, dim] : llvm::zip_equal(counters, ramp.dims()))
        sum = sum + counter * Index(b, analysis.materialize(b, b.getLoc(),
                                                            dim.stride));
      subscript = sum.getValue(b);
    }
    return subscripts;
  }
  Value source =
      memref::AllocaOp::create(b, MemRefType::get({}, b.getIndexType()));
  for (Value &subscript : subscripts)
    if (isa<VectorType>(subscript.getType()) ||
        (touched.distances && &subscript == &subscripts.back()))
      subscript = memref::LoadOp::create(b, source, ValueRange());
  return subscripts;
}

static void modelAccess(Operation *op, const TouchedElements &touched) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  ValueList subscripts = emitSubscripts(b, op, touched);
  Type element = touched.memref.getType().getElementType();
  Value value = ub::PoisonOp::create(b, element);
  auto sum = dyn_cast<AccumulateOp>(op);
  if (isa<memref::GenericAtomicRMWOp, CompareAndSwapOp>(op) ||
      (sum && sum.getAtomic())) {
    memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::assign, value,
                                touched.memref, subscripts);
  } else {
    if (hasEffect<MemoryEffects::Read>(op))
      memref::LoadOp::create(b, touched.memref, subscripts);
    if (hasEffect<MemoryEffects::Write>(op))
      memref::StoreOp::create(b, value, touched.memref, subscripts);
  }
  // What the op gave stays opaque, and differs between iterations.
  b.setInsertionPoint(op);
  if (op->getNumResults() == 1) {
    Value source = memref::AllocaOp::create(
        b, MemRefType::get({}, op->getResult(0).getType()));
    op->replaceAllUsesWith(memref::LoadOp::create(b, source, ValueRange()));
  }
  op->erase();
}

scf::ForOp multiramp::createScalarModel(scf::ForOp loop) {
  IRRewriter rewriter(loop);
  auto model = cast<scf::ForOp>(rewriter.clone(*loop));
  model.walk([&](Operation *op) {
    if (auto copy = dyn_cast<memref::CopyOp>(op))
      expandCopy(copy, rewriter);
    else if (std::optional<TouchedElements> touched = TouchedElements::of(op);
             touched && !AccessOperands::of(op))
      modelAccess(op, *touched);
    else if (isa<memref::PrefetchOp>(op))
      op->erase();
  });
  return model;
}
