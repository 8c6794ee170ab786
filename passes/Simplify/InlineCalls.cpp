#include "passes/Simplify/Structure.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;

static constexpr int64_t maxInlinedOps = 1'000'000;
static constexpr size_t maxCallDepth = 256;

namespace {
class Inliner {
public:
  explicit Inliner(Operation *root) : root(root) {}

  LogicalResult run() {
    if (failed(inlineCallsIn(root)))
      return failure();
    for (func::FuncOp callee : llvm::reverse(inlined))
      if (callee.isPrivate() &&
          SymbolTable::symbolKnownUseEmpty(callee, callee->getParentOp()))
        callee.erase();
    return success();
  }

private:
  LogicalResult inlineCallsIn(Operation *op) {
    WalkResult result = op->walk(
        [&](func::CallOp call) { return WalkResult(inlineCall(call)); });
    return failure(result.wasInterrupted());
  }

  /// Callees are finished first, so each body is copied once for each call.
  LogicalResult inlineCall(func::CallOp call) {
    auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(
        call, call.getCalleeAttr());
    if (!callee || !root->isProperAncestor(callee) ||
        !callee.getBody().hasOneBlock() || mayRecurse(callee))
      return success();
    if (!inlined.contains(callee) && failed(inlineCallsIn(callee)))
      return failure();
    inlined.insert(callee);

    Block &body = callee.front();
    body.walk([&](Operation *) { ++inlinedOps; });
    if (inlinedOps > maxInlinedOps)
      return call.emitError() << "inlining adds more than the limit of "
                              << maxInlinedOps << " ops";
    OpBuilder builder(call);
    IRMapping copies;
    copies.map(body.getArguments(), call.getOperands());
    for (Operation &op : body.without_terminator())
      builder.clone(op, copies);
    for (auto [result, returned] :
         llvm::zip(call.getResults(), body.getTerminator()->getOperands()))
      result.replaceAllUsesWith(copies.lookup(returned));
    call.erase();
    return success();
  }

  /// Whether calls from `function` reach a cycle, or go too deep to follow.
  bool mayRecurse(func::FuncOp function, size_t depth = 0) {
    if (auto [known, isNew] = recurses.try_emplace(function, true); !isNew)
      return known->second;
    auto visit = [&](func::CallOp call) {
      auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(
          call, call.getCalleeAttr());
      return callee && mayRecurse(callee, depth + 1) ? WalkResult::interrupt()
                                                     : WalkResult::advance();
    };
    bool result = depth > maxCallDepth || function.walk(visit).wasInterrupted();
    return recurses[function] = result;
  }

  Operation *root;
  SymbolTableCollection symbols;
  DenseMap<Operation *, bool> recurses;
  /// Callees before their callers.
  SetVector<func::FuncOp> inlined;
  int64_t inlinedOps = 0;
};
} // namespace

LogicalResult multiramp::inlineCalls(Operation *root) {
  return Inliner(root).run();
}
