#include "codegen/Common/LowerToLLVM.h"

#include "codegen/Common/AtomicsToLLVM.h"
#include "codegen/Common/ExpandOps.h"
#include "codegen/Common/VectorAccessesToLLVM.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace multiramp;

namespace {

/// A function's name, and the position of a parameter in LLVM IR.
using ParameterId = std::pair<StringRef, unsigned>;

/// Upstream's conversion drops the attributes of a memref parameter.
SmallVector<ParameterId> takeNoAliasParameters(ModuleOp module) {
  SmallVector<ParameterId> parameters;
  for (auto function : module.getOps<FunctionOpInterface>()) {
    unsigned position = 0;
    for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
      auto memref = dyn_cast<MemRefType>(type);
      if (memref && function.getArgAttr(index, "llvm.noalias"))
        parameters.emplace_back(function.getName(), position + 1);
      position += memref ? 3 + 2 * memref.getRank() : 1;
    }
    function.removeArgAttrsAttr();
  }
  return parameters;
}

/// Without `symbols`, each call would search the module for its callee.
void addSharedPatterns(const LLVMTypeConverter &converter,
                       RewritePatternSet &patterns,
                       SymbolTableCollection &symbols) {
  populateAffineToStdConversionPatterns(patterns);
  populateSCFToControlFlowConversionPatterns(patterns);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  vector::populateVectorShapeCastLoweringPatterns(patterns);
  vector::populateVectorStepLoweringPatterns(patterns);
  vector::populateVectorMaskOpLoweringPatterns(patterns);
  vector::populateVectorMaskMaterializationPatterns(
      patterns, /*force32BitVectorIndices=*/false);
  vector::populateVectorInsertExtractStridedSliceTransforms(patterns);

  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateFuncToLLVMConversionPatterns(converter, patterns, &symbols);
  populateMathToLLVMConversionPatterns(converter, patterns,
                                       /*approximateLog1p=*/false);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  addAtomicsToLLVMPatterns(converter, patterns);
  addVectorAccessesToLLVMPatterns(converter, patterns);
}

/// Lowering a branch or a loop moves the rest of its block to a new one. In the
/// conversion's order, from the first to the last, that takes quadratic time
/// and memory. So functions with many are lowered here, from the last to the
/// first.
void lowerManyBranches(ModuleOp module) {
  constexpr size_t many = 64;
  auto isStructured = [](Operation &op) {
    return isa<scf::IfOp, scf::ForOp, scf::WhileOp, scf::ParallelOp,
               scf::IndexSwitchOp>(op);
  };
  size_t count = 0;
  module.walk([&](Operation *op) { count += isStructured(*op); });
  if (count < many)
    return;

  RewritePatternSet patterns(module.getContext());
  populateSCFToControlFlowConversionPatterns(patterns);
  FrozenRewritePatternSet frozen(std::move(patterns));
  PatternApplicator applicator(frozen);
  applicator.applyDefaultCostModel();
  PatternRewriter rewriter(module.getContext());
  for (auto function : module.getOps<FunctionOpInterface>()) {
    // Each iteration brings one more level of nesting into the function's
    // blocks.
    for (bool changed = true; std::exchange(changed, false);) {
      auto ops =
          llvm::to_vector(llvm::make_pointer_range(llvm::make_filter_range(
              function.getFunctionBody().getOps(), isStructured)));
      for (Operation *op : llvm::reverse(ops))
        changed |= succeeded(applicator.matchAndRewrite(op, rewriter));
    }
  }
}

LogicalResult convertToLLVMDialect(ModuleOp module,
                                   const llvm::DataLayout &layout,
                                   AddTargetPatterns addPatterns) {
  lowerManyBranches(module);
  MLIRContext *context = module.getContext();
  LowerToLLVMOptions options(context);
  options.dataLayout = layout;
  options.overrideIndexBitwidth(64);
  LLVMTypeConverter converter(context, options);
  RewritePatternSet patterns(context);
  SymbolTableCollection symbols;
  addSharedPatterns(converter, patterns, symbols);
  addPatterns(converter, patterns);

  ConversionTarget target(*context);
  target.addLegalDialect<LLVM::LLVMDialect>();
  target.addLegalOp<ModuleOp, UnrealizedConversionCastOp>();
  // A parallel loop becomes serial ones first, whose terminators go with them.
  target.addLegalOp<scf::YieldOp>();
  // The dialects of GPU intrinsics extend the LLVM dialect.
  target.addLegalDialect("nvvm", "rocdl");
  // The folder of extract_strided_metadata makes constants that the conversion
  // does not hear of.
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::AfterPatterns;
  if (failed(applyFullConversion(module, target, std::move(patterns), config)))
    return failure();

  SmallVector<UnrealizedConversionCastOp> casts;
  module.walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);
  return success();
}

/// Upstream marks address arithmetic `nuw`, which a negative stride breaks.
void allowNegativeStrides(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    if (auto *address = dyn_cast<llvm::GetElementPtrInst>(&instruction))
      address->setNoWrapFlags(
          address->getNoWrapFlags().withoutNoUnsignedWrap());
    else if (isa<llvm::OverflowingBinaryOperator>(instruction))
      instruction.setHasNoUnsignedWrap(false);
  }
}

/// Left in a loop, an `alloca` would grow the stack on each iteration.
void hoistAllocas(llvm::Function &function) {
  for (llvm::BasicBlock &block : llvm::drop_begin(function))
    for (llvm::Instruction &instruction : llvm::make_early_inc_range(block))
      if (auto *alloca = dyn_cast<llvm::AllocaInst>(&instruction))
        if (isa<llvm::Constant>(alloca->getArraySize()))
          alloca->moveBefore(function.getEntryBlock().begin());
}

} // namespace

std::unique_ptr<llvm::Module>
multiramp::lowerToLLVMIR(ModuleOp module, const llvm::TargetMachine &machine,
                         llvm::LLVMContext &llvmContext,
                         AddTargetPatterns addPatterns) {
  MLIRContext &context = *module.getContext();
  context.loadDialect<affine::AffineDialect, arith::ArithDialect,
                      cf::ControlFlowDialect, LLVM::LLVMDialect,
                      scf::SCFDialect>();
  registerBuiltinDialectTranslation(context);
  registerLLVMDialectTranslation(context);

  llvm::DataLayout layout = machine.createDataLayout();
  SmallVector<ParameterId> noAlias = takeNoAliasParameters(module);
  if (failed(expandOpsForLLVM(module)) ||
      failed(convertToLLVMDialect(module, layout, addPatterns)))
    return nullptr;

  std::unique_ptr<llvm::Module> result = translateModuleToLLVMIR(
      module, llvmContext, "multiramp", /*disableVerification=*/true);
  if (!result)
    return nullptr;
  result->setTargetTriple(machine.getTargetTriple());
  result->setDataLayout(layout);
  for (auto [name, position] : noAlias)
    result->getFunction(name)->addParamAttr(position, llvm::Attribute::NoAlias);
  for (llvm::Function &function : *result) {
    if (function.isDeclaration())
      continue;
    allowNegativeStrides(function);
    hoistAllocas(function);
  }
  return result;
}

void multiramp::ignoreMemorySpaces(LLVMTypeConverter &converter,
                                   RewritePatternSet &) {
  converter.addTypeAttributeConversion([](BaseMemRefType type, Attribute) {
    return TypeConverter::AttributeConversionResult::result(
        Builder(type.getContext()).getI64IntegerAttr(0));
  });
}
