// A load of `a[clamp(x, low, high)]` is a gather wherever the clamp may act.
// As a choice among `a[x]` and the two elements at the ends, it is one masked
// dense load and two broadcasts.

#include "passes/VectorizeLoops/Prove/Plan.h"

#include "lib/Analysis/Stride.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;
using arith::CmpIPredicate;

/// With fewer lanes than this, scalar loads are just as fast.
static constexpr int64_t minLanes = 8;

namespace {
/// `moving` after a minimum, a maximum or one of each, and perhaps a cast.
struct Clamp {
  Value moving, low, high;
  /// The uses through which `moving` becomes the subscript, first to last.
  SmallVector<OpOperand *, 3> path;

  /// The bounds are the same in all lanes along `dim`.
  static Clamp match(Value subscript, const Variation &variation, DimSet dim) {
    Clamp clamp{subscript};
    auto follow = [&](OpOperand &use) {
      clamp.path.insert(clamp.path.begin(), &use);
      clamp.moving = use.get();
    };
    if (auto cast = subscript.getDefiningOp<arith::IndexCastOp>())
      follow(cast.getInMutable());
    for (Operation *op = clamp.moving.getDefiningOp();
         isa_and_present<arith::MinSIOp, arith::MaxSIOp>(op);
         op = clamp.moving.getDefiningOp()) {
      Value &bound = isa<arith::MinSIOp>(op) ? clamp.high : clamp.low;
      unsigned fixed = (variation.of(op->getOperand(0)) & dim) != 0;
      if (bound || (variation.of(op->getOperand(fixed)) & dim))
        break;
      bound = op->getOperand(fixed);
      follow(op->getOpOperand(1 - fixed));
    }
    return clamp;
  }

  /// The subscript where `moving` is `value`. With `isInside`, no bound acts.
  Value subscriptAt(OpBuilder &builder, Value value, bool isInside) const {
    for (OpOperand *use : path) {
      if (isInside && !isa<arith::IndexCastOp>(use->getOwner()))
        continue;
      Operation *copy = builder.clone(*use->getOwner());
      copy->setOperand(use->getOperandNumber(), value);
      value = copy->getResult(0);
    }
    return value;
  }
};
} // namespace

static void split(Plan &plan, memref::LoadOp load, const Clamp &clamp) {
  OpBuilder builder(load);
  Location loc = load.getLoc();
  unsigned last = load->getNumOperands() - 1;
  Operation *outermost = nullptr;
  for (auto [bound, isInside] : {std::pair(clamp.low, CmpIPredicate::sge),
                                 std::pair(clamp.high, CmpIPredicate::sle)}) {
    if (!bound)
      continue;
    auto branch = scf::IfOp::create(
        builder, loc, load.getType(),
        arith::CmpIOp::create(builder, loc, isInside, clamp.moving, bound),
        /*withElseRegion=*/true);
    if (outermost)
      scf::YieldOp::create(builder, loc, branch.getResults());
    else
      outermost = branch;
    builder.setInsertionPointToStart(branch.elseBlock());
    Value subscript = clamp.subscriptAt(builder, bound, /*isInside=*/false);
    Operation *end = builder.clone(*load);
    end->setOperand(last, subscript);
    plan.borderLoads.insert(end);
    scf::YieldOp::create(builder, loc, end->getResults());
    builder.setInsertionPointToStart(branch.thenBlock());
  }
  load->replaceAllUsesWith(outermost);
  load->setOperand(last,
                   clamp.subscriptAt(builder, clamp.moving, /*isInside=*/true));
  load->moveBefore(scf::YieldOp::create(builder, loc, load.getResult()));
}

void vectorize::splitClampedLoads(Plan &plan) {
  SmallVector<std::pair<memref::LoadOp, Clamp>> found;
  walkNest(plan.scope, [&](Operation *op) {
    auto load = dyn_cast<memref::LoadOp>(op);
    if (!load || load.getIndices().empty() ||
        llvm::any_of(plan.updates.accumulations,
                     [&](auto &entry) { return entry.second.load == op; }))
      return;
    for (auto &[around, loop] : plan.loops) {
      if (loop.lanes < minLanes || !around->isAncestor(op) ||
          (plan.variation.of(load->getOperands().drop_back()) & loop.dim))
        continue;
      Clamp clamp =
          Clamp::match(load.getIndices().back(), plan.variation, loop.dim);
      if (!clamp.low && !clamp.high)
        continue;
      Value counter = cast<scf::ForOp>(around).getInductionVar();
      FailureOr<Polynomial> stride =
          plan.subscripts.polynomial(clamp.moving)
              .coefficientOf(plan.subscripts.variableFor(counter));
      if (succeeded(stride) && *stride != 0 &&
          Interval{-Stride::maxNear, Stride::maxNear}.contains(
              stride->range())) {
        found.emplace_back(load, clamp);
        break;
      }
    }
  });
  if (found.empty())
    return;
  // One load may be the bound of a later one.
  DenseSet<Operation *> clamping;
  for (auto &[load, clamp] : llvm::reverse(found)) {
    split(plan, load, clamp);
    for (OpOperand *use : clamp.path)
      clamping.insert(use->getOwner());
  }
  plan.scope.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (clamping.contains(op) && op->use_empty())
      op->erase();
  });
  plan.subscripts = IndexAnalysis(IndexAnalysis::Overflow::Undefined);
  plan.updateVariation();
}
