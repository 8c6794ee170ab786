#include "lib/Frontend/Entry.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace multiramp;

namespace {

using Functions = SmallVector<FunctionOpInterface>;

constexpr size_t maxCallDepth = 256;

Functions findCandidates(ModuleOp module) {
  Functions candidates;
  for (auto function : module.getOps<func::FuncOp>())
    if (!function.isExternal())
      candidates.push_back(function);
  for (auto kernels : module.getOps<gpu::GPUModuleOp>())
    for (auto kernel : kernels.getOps<gpu::GPUFuncOp>())
      if (kernel.isKernel())
        candidates.push_back(kernel);
  return candidates;
}

Functions findDefaults(const Functions &candidates) {
  Functions functions = llvm::filter_to_vector(candidates, [](auto candidate) {
    return isa<func::FuncOp>(candidate) && candidate.isPublic();
  });
  if (!functions.empty())
    return functions;
  return llvm::filter_to_vector(candidates, llvm::IsaPred<gpu::GPUFuncOp>);
}

std::string listNames(const Functions &functions) {
  auto names = llvm::map_range(functions, [](FunctionOpInterface function) {
    return "'" + function.getName().str() + "'";
  });
  return llvm::join(names, ", ");
}

/// The symbols that one symbol refers to, directly or not.
class Reachability {
public:
  LogicalResult visit(Operation *symbol) {
    if (!reached.insert(symbol).second)
      return success();
    active.insert(symbol);
    std::optional<SymbolTable::UseRange> uses =
        SymbolTable::getSymbolUses(symbol);
    if (uses)
      for (const SymbolTable::SymbolUse &use : *uses)
        if (failed(follow(use)))
          return failure();
    active.erase(symbol);
    return success();
  }

  bool contains(Operation *symbol) const { return reached.contains(symbol); }

private:
  LogicalResult follow(const SymbolTable::SymbolUse &use) {
    Operation *user = use.getUser();
    Operation *symbol =
        tables.lookupNearestSymbolFrom(user, use.getSymbolRef());
    if (!symbol)
      return success();
    if (active.contains(symbol))
      return user->emitOpError() << "is recursive, which is not supported";
    if (active.size() >= maxCallDepth)
      return user->emitOpError()
             << "is nested deeper than the limit of " << maxCallDepth;
    return visit(symbol);
  }

  SymbolTableCollection tables;
  DenseSet<Operation *> reached;
  DenseSet<Operation *> active;
};

void eraseUnreached(Block &block, const Reachability &reachable) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (auto kernels = dyn_cast<gpu::GPUModuleOp>(op)) {
      eraseUnreached(*kernels.getBody(), reachable);
      if (kernels.getBody()->empty())
        kernels.erase();
    } else if (op.hasAttr(SymbolTable::getSymbolAttrName()) && op.use_empty() &&
               !reachable.contains(&op)) {
      op.erase();
    }
  }
}

} // namespace

FailureOr<FunctionOpInterface> multiramp::chooseEntry(ModuleOp module,
                                                      StringRef name) {
  Functions candidates = findCandidates(module);
  Functions matches =
      name.empty() ? findDefaults(candidates)
                   : llvm::filter_to_vector(candidates, [&](auto candidate) {
                       return candidate.getName() == name;
                     });
  if (matches.size() == 1)
    return matches.front();

  InFlightDiagnostic error = emitError(module.getLoc());
  if (candidates.empty())
    return error << "the program defines no function";
  if (name.empty())
    return error << "the entry must be named, since there is no single public "
                    "function; the choices are "
                 << listNames(matches.empty() ? candidates : matches);
  if (matches.empty())
    return error << "unknown entry '" << name << "'; the choices are "
                 << listNames(candidates);
  return error << "several functions are called '" << name << "'";
}

LogicalResult multiramp::keepOnlyEntry(ModuleOp module,
                                       FunctionOpInterface entry) {
  Reachability reachable;
  if (failed(reachable.visit(entry)))
    return failure();
  eraseUnreached(*module.getBody(), reachable);
  module.walk([](func::FuncOp function) {
    function.setPrivate();
    // Upstream's lowering would take a front end's attributes for LLVM's.
    function->setDiscardableAttrs(ArrayRef<NamedAttribute>());
  });
  entry.setPublic();
  return success();
}
