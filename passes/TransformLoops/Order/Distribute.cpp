// Gives each statement of a band a copy of its loops, so that each can have its
// own order:
//
//   for j                           for j
//     a = A[j]                        s[j] = 0
//     s[j] = 0              ->      for j
//     for i                           for i
//       s[j] += a * B[i, j]             s[j] += A[j] * B[i, j]

#include "passes/TransformLoops/Steps.h"

#include "lib/Analysis/Speculation.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/Loops.h"
#include "passes/TransformLoops/Support.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::transform;

/// Whether each statement can compute `op` for itself.
static bool isRepeatable(Operation &op, scf::ForOp root) {
  auto load = dyn_cast<memref::LoadOp>(op);
  return load ? countWrites(root, load.getMemref()) == 0
              : isSafeToSpeculate(&op);
}

/// Whether no dependence leads from a statement to one before it.
static bool keepsDependences(scf::ForOp root, Block &body) {
  return llvm::none_of(
      Nest(root).findDependences(), [&](const Dependence &dependence) {
        Operation *sink = body.findAncestorOpInBlock(*dependence.sink);
        Operation *source = body.findAncestorOpInBlock(*dependence.source);
        // A load between the loops of the band would be repeated in each copy.
        return !sink || !source || sink->isBeforeInBlock(source);
      });
}

/// Leaves only `statement` in `body`, with the loads that it needs as far
/// inside it as its own band goes.
static void isolate(Block &body, Operation *statement, scf::ForOp root,
                    ArrayRef<Operation *> statements) {
  for (Operation *other : statements)
    if (other != statement)
      other->erase();
  auto loop = dyn_cast<scf::ForOp>(statement);
  Band inner = loop ? findBand(loop) : Band();
  // The block's own reverse iterator stays valid when its last op is erased.
  for (Operation &op :
       llvm::make_early_inc_range(llvm::drop_begin(llvm::reverse(body)))) {
    if (&op == statement)
      continue;
    if (op.use_empty()) {
      op.erase();
    } else if (!inner.empty() &&
               llvm::all_of(op.getUsers(), [&](Operation *user) {
                 return inner.back()->isProperAncestor(user);
               })) {
      Block *innermost = inner.back().getBody();
      op.moveBefore(innermost, innermost->begin());
    }
  }
  hoistInvariants(root);
}

void transform::distribute(scf::ForOp root) {
  IndexAnalysis analysis;
  std::optional<Stage> stage = Stage::match(root, analysis);
  if (!stage || contains(root, wantsLanes))
    return;
  Block &body = *stage->band.back().getBody();
  SmallVector<Operation *> statements;
  for (Operation &op : body.without_terminator())
    if (!isRepeatable(op, root))
      statements.push_back(&op);
  if (llvm::any_of(statements,
                   [](Operation *op) { return op->getNumResults() != 0; }) ||
      (statements.size() > 1 && !keepsDependences(root, body)))
    return;

  if (statements.size() > 1)
    report(root,
           "distributed over its " + Twine(statements.size()) + " statements");
  for (Operation *statement : statements) {
    IRMapping copies;
    auto copy = cast<scf::ForOp>(OpBuilder(root).clone(*root, copies));
    auto copyOf = [&](Operation *op) { return copies.lookup(op); };
    isolate(*copyOf(statement)->getBlock(), copyOf(statement), copy,
            llvm::map_to_vector(statements, copyOf));
  }
  root.erase();
}
