// Versions that make the common case simple, with the program as written as the
// fallback.

#include "passes/TransformLoops/Steps.h"

#include "lib/Analysis/Buffers.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/Loops.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/TransformLoops/Support.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::transform;

static bool touchesMemory(Operation &op) {
  return contains(&op, [](Operation *nested) {
    return !isa<CheckOp>(nested) && nested->getNumRegions() == 0 &&
           !isMemoryEffectFree(nested);
  });
}

/// Moves the ops from `first` to the return into a branch, and gives the copy
/// of them that runs where `condition` is false.
static Block *versionRest(Operation *first, Value condition) {
  Block &body = *first->getBlock();
  Operation *end = body.getTerminator();
  ImplicitLocOpBuilder b(first->getLoc(), first);
  auto branch =
      scf::IfOp::create(b, end->getOperandTypes(), condition,
                        /*addThenBlock=*/true, /*addElseBlock=*/false);
  Block *usual = branch.thenBlock();
  usual->getOperations().splice(usual->end(), body.getOperations(),
                                first->getIterator(), end->getIterator());
  b.setInsertionPointToEnd(usual);
  scf::YieldOp::create(b, end->getOperands());
  end->setOperands(branch.getResults());
  IRMapping copies;
  branch.getThenRegion().cloneInto(&branch.getElseRegion(), copies);
  return branch.elseBlock();
}

void transform::assumeDistinctArguments(scf::ForOp loop) {
  auto function = loop->getParentOfType<FunctionOpInterface>();
  Block &body = function.front();
  auto first = llvm::find_if(body, touchesMemory);
  SmallVector<std::pair<Value, Value>> pairs =
      findPairsThatMayOverlap(function);
  if (first == body.end() || pairs.empty())
    return;
  RuntimeTest test;
  SetVector<Value> arguments;
  for (auto [lhs, rhs] : pairs) {
    test.requireApart(lhs, rhs);
    arguments.insert_range(std::array{lhs, rhs});
  }
  // A view that was taken ahead of the branch would still name the argument.
  auto isView = [&](Operation &op) {
    return llvm::any_of(op.getResults(), [&](Value result) {
      return isa<MemRefType>(result.getType()) &&
             arguments.contains(underlyingBuffer(result));
    });
  };
  if (test.isFull() || std::any_of(body.begin(), first, isView))
    return;

  ImplicitLocOpBuilder b(function.getLoc(), &*first);
  IndexAnalysis analysis;
  Block *fallback =
      versionRest(&*first, test.materialize(b, b.getLoc(), analysis));
  for (Operation &op : *fallback)
    if (op.getNumRegions() != 0)
      op.setAttr(variantAttrName, b.getUnitAttr());
  fallback->walk([](scf::ForOp each) {
    each->removeAttr(requestAttrName);
    Schedule{.small = true}.attachTo(each);
  });

  Block *usual = cast<scf::IfOp>(fallback->getParentOp()).thenBlock();
  b.setInsertionPointToStart(usual);
  auto distinct = memref::DistinctObjectsOp::create(b, arguments.getArrayRef());
  for (auto [argument, result] :
       llvm::zip_equal(arguments, distinct.getResults()))
    Value(argument).replaceUsesWithIf(result, [&](OpOperand &use) {
      Operation *user = use.getOwner();
      return user != distinct && !isa<memref::DimOp>(user) &&
             usual->findAncestorOpInBlock(*user);
    });
}

void transform::specializeTrips(scf::ForOp root) {
  ImplicitLocOpBuilder b(root.getLoc(), root);
  SmallVector<std::pair<scf::ForOp, int64_t>> loops;
  Value holds = arith::ConstantOp::create(b, b.getBoolAttr(true));
  root.walk([&](scf::ForOp loop) {
    int64_t likely = Schedule::of(loop).likely;
    editSchedule(loop, [](Schedule &schedule) { schedule.likely = 0; });
    if (likely == 0 || !isInNormalForm(loop) ||
        isDefinedInside(loop.getUpperBound(), root))
      return;
    loops.emplace_back(loop, likely);
    holds = b.createOrFold<arith::AndIOp>(
        compare(b, arith::CmpIPredicate::eq, {b, loop.getUpperBound()}, likely),
        holds);
  });
  if (loops.empty() || matchPattern(holds, m_Constant()))
    return;
  silenceRequests(addFallback(root, holds));
  b.setInsertionPoint(root);
  for (auto [loop, likely] : loops)
    loop.setUpperBound(arith::ConstantIndexOp::create(b, likely));
  report(root, "has a version for windows of " + Twine(loops.front().second));
}
