#include "passes/Import/Convert/Convert.h"

#include "lib/Frontend/Foreign.h"
#include "lib/Transforms/Structure/Structure.h"
#include "multiramp/Passes/Import.h"
#include "passes/Import/Tensors/Tensors.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::importing;

namespace {
/// What a program has beyond the core language, found in one walk.
struct Survey {
  explicit Survey(ModuleOp module) {
    module.walk<WalkOrder::PreOrder>([&](Operation *op) { visit(op); });
  }

  bool hasAny() const {
    return scalarOps || signs || branches || whileLoops || tensors || complex;
  }

  bool scalarOps = false;
  bool signs = false;
  bool branches = false;
  bool whileLoops = false;
  bool tensors = false;
  bool complex = false;
  /// The first op of a dialect that is not registered.
  Operation *unknown = nullptr;

private:
  void visit(Operation *op) {
    if (!op->isRegistered() && !unknown)
      unknown = op;
    StringRef dialect = op->getName().getDialectNamespace();
    auto function = dyn_cast<func::FuncOp>(op);
    scalarOps |= dialect == "index" || dialect == "llvm" ||
                 (function && function.isExternal());
    tensors |= dialect == "linalg" || dialect == "bufferization";
    whileLoops |= isa<scf::WhileOp>(op);
    for (Type type : op->getResultTypes())
      visit(type);
    for (Region &region : op->getRegions()) {
      branches |= !region.empty() && !region.hasOneBlock();
      for (Type type : region.getArgumentTypes())
        visit(type);
    }
  }

  void visit(Type type) {
    Type element = getElementTypeOrSelf(type);
    tensors |= isa<TensorType>(type);
    complex |= isa<ComplexType>(element);
    signs |= element.isSignedInteger() || element.isUnsignedInteger();
  }
};
} // namespace

static void addScalarDialects(DialectRegistry &registry) {
  registry
      .insert<arith::ArithDialect, cf::ControlFlowDialect, math::MathDialect,
              memref::MemRefDialect, scf::SCFDialect, ub::UBDialect>();
}

void importing::addConversionDialects(DialectRegistry &registry) {
  addScalarDialects(registry);
  addTensorDialects(registry);
  registry.insert<complex::ComplexDialect>();
}

static void loadDialects(MLIRContext &context, const Survey &found) {
  DialectRegistry registry;
  addScalarDialects(registry);
  if (found.tensors)
    addTensorDialects(registry);
  if (found.complex)
    registry.insert<complex::ComplexDialect>();
  if (!registry.isSubsetOf(context.getDialectRegistry()))
    context.appendDialectRegistry(registry);
  for (StringRef name : registry.getDialectNames())
    context.getOrLoadDialect(name);
}

LogicalResult multiramp::convertToCore(ModuleOp module,
                                       const ImportPassOptions &options) {
  Survey found(module);
  if (found.unknown)
    return refuseOp(found.unknown);
  if (!found.hasAny())
    return success();
  loadDialects(*module.getContext(), found);

  if (found.scalarOps)
    convertScalarOps(module);
  if (found.signs)
    removeSigns(module);
  if (found.branches && failed(liftBranches(module)))
    return failure();
  if ((found.branches || found.whileLoops) && !options.asWritten)
    raiseCountedLoops(module);
  // No call then has to pass a tensor or a complex number.
  if ((found.tensors || found.complex) && failed(inlineCalls(module)))
    return failure();
  if (found.tensors && failed(convertTensors(module, options)))
    return failure();
  return found.complex ? splitComplexNumbers(module) : success();
}
