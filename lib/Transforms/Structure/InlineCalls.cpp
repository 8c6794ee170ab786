#include "lib/Transforms/Structure/Structure.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;

static constexpr int64_t maxInlinedOps = 1'000'000;
static constexpr size_t maxCallDepth = 256;
static constexpr int64_t maxRegionDepth = 256;

/// A list, so that following a call does not stack one walk on another.
static SmallVector<func::CallOp> findCalls(Operation *scope) {
  SmallVector<func::CallOp> calls;
  scope->walk([&](func::CallOp call) { calls.push_back(call); });
  return calls;
}

namespace {
class Inliner {
public:
  explicit Inliner(Operation *root) : root(root) {}

  LogicalResult run() {
    Size added;
    if (failed(measureCalls(root, added)))
      return failure();
    // Callees are finished first, so each body is copied once for each call.
    for (func::FuncOp callee : callees)
      inlineCallsIn(callee);
    inlineCallsIn(root);
    for (func::FuncOp callee : llvm::reverse(callees))
      if (callee.isPrivate() &&
          SymbolTable::symbolKnownUseEmpty(callee, callee->getParentOp()))
        callee.erase();
    return success();
  }

private:
  struct Size {
    int64_t ops = 0;
    /// Of regions within regions.
    int64_t depth = 0;
  };

  /// Null for a call that stays.
  func::FuncOp findInlinable(func::CallOp call) {
    auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(
        call, call.getCalleeAttr());
    if (!callee || !root->isProperAncestor(callee) ||
        !callee.getBody().hasOneBlock() || mayRecurse(callee))
      return nullptr;
    return callee;
  }

  static int64_t depthIn(Operation *op, Operation *scope) {
    int64_t depth = 0;
    for (; op != scope && op->getParentOp() != scope; op = op->getParentOp())
      ++depth;
    return depth;
  }

  /// Adds to `size` what inlining will put into `scope`, and fails past a
  /// limit.
  LogicalResult measureCalls(Operation *scope, Size &size) {
    for (func::CallOp call : findCalls(scope)) {
      func::FuncOp callee = findInlinable(call);
      if (!callee)
        continue;
      if (!sizes.contains(callee) && failed(measure(callee)))
        return failure();
      size.ops += sizes[callee].ops;
      size.depth =
          std::max(size.depth, depthIn(call, scope) + sizes[callee].depth);
      if (size.ops > maxInlinedOps)
        return call.emitError() << "inlining adds more than the limit of "
                                << maxInlinedOps << " ops";
      if (size.depth > maxRegionDepth)
        return call.emitError() << "inlining nests regions deeper than the "
                                   "limit of "
                                << maxRegionDepth;
    }
    return success();
  }

  LogicalResult measure(func::FuncOp function) {
    Size size;
    function.getBody().walk([&](Operation *op) {
      ++size.ops;
      size.depth = std::max(size.depth, depthIn(op, function));
    });
    LogicalResult fits = measureCalls(function, size);
    sizes[function] = size;
    callees.push_back(function);
    return fits;
  }

  void inlineCallsIn(Operation *op) {
    for (func::CallOp call : findCalls(op))
      inlineCall(call);
  }

  void inlineCall(func::CallOp call) {
    func::FuncOp callee = findInlinable(call);
    if (!callee)
      return;

    Block &body = callee.front();
    OpBuilder builder(call);
    IRMapping copies;
    copies.map(body.getArguments(), call.getOperands());
    for (Operation &op : body.without_terminator())
      builder.clone(op, copies);
    for (auto [result, returned] :
         llvm::zip(call.getResults(), body.getTerminator()->getOperands()))
      result.replaceAllUsesWith(copies.lookup(returned));
    call.erase();
  }

  /// Whether calls from `function` reach a cycle, or go too deep to follow.
  bool mayRecurse(func::FuncOp function, size_t depth = 0) {
    if (auto [known, isNew] = recurses.try_emplace(function, true); !isNew)
      return known->second;
    auto visit = [&](func::CallOp call) {
      auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(
          call, call.getCalleeAttr());
      return callee && mayRecurse(callee, depth + 1);
    };
    bool result =
        depth > maxCallDepth || llvm::any_of(findCalls(function), visit);
    return recurses[function] = result;
  }

  Operation *root;
  SymbolTableCollection symbols;
  DenseMap<Operation *, bool> recurses;
  /// Those that get inlined, each before its callers.
  SmallVector<func::FuncOp> callees;
  /// Of the body of each callee, once its own calls are inlined.
  DenseMap<Operation *, Size> sizes;
};
} // namespace

LogicalResult multiramp::inlineCalls(Operation *root) {
  return Inliner(root).run();
}
