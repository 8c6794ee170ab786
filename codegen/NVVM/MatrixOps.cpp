#include "codegen/NVVM/MatrixOps.h"

#include "codegen/GPU/LLVMBackend.h"
#include "lib/IR/Elements.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace multiramp;

namespace {

/// Appends the 32-bit registers of `fragment`, each as a `type`.
void appendRegisters(ImplicitLocOpBuilder &b, Value fragment, Type type,
                     SmallVectorImpl<Value> &registers) {
  auto whole = cast<VectorType>(fragment.getType());
  int64_t count = whole.getNumElements() * elementByteSize(whole) / 4;
  Value words = b.createOrFold<LLVM::BitcastOp>(
      VectorType::get(count, b.getI32Type()), fragment);
  for (int32_t k : llvm::seq<int32_t>(count)) {
    Value word =
        LLVM::ExtractElementOp::create(b, words, LLVMGPUBackend::int32(b, k));
    registers.push_back(b.createOrFold<LLVM::BitcastOp>(type, word));
  }
}

/// Calls an intrinsic that gives the registers of a `fragment`, each a `type`.
Value callForFragment(ImplicitLocOpBuilder &b, const Twine &name,
                      ValueRange operands, Type type, VectorType fragment) {
  int64_t count = fragment.getNumElements() * elementByteSize(fragment) / 4;
  if (count == 1)
    return LLVM::BitcastOp::create(
        b, fragment, LLVMGPUBackend::call(b, name, type, operands));
  Value registers =
      LLVMGPUBackend::call(b, name,
                           LLVM::LLVMStructType::getLiteral(
                               b.getContext(), SmallVector<Type>(count, type)),
                           operands);
  Value words = LLVM::PoisonOp::create(b, VectorType::get(count, type));
  for (int32_t k : llvm::seq<int32_t>(count)) {
    Value word = LLVM::ExtractValueOp::create(b, registers, k);
    words = LLVM::InsertElementOp::create(b, words, word,
                                          LLVMGPUBackend::int32(b, k));
  }
  return b.createOrFold<LLVM::BitcastOp>(fragment, words);
}

Value inSpace(ImplicitLocOpBuilder &b, Value pointer, unsigned space) {
  return LLVM::AddrSpaceCastOp::create(
      b, LLVM::LLVMPointerType::get(b.getContext(), space), pointer);
}

struct ContractLowering : ConvertOpToLLVMPattern<ContractOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  /// The end of the intrinsic's name.
  static std::string describeTypes(ContractOp op) {
    Type factor = op.getLhs().getType().getElementType();
    if (!factor.isInteger())
      return factor.isF16() ? "f32.f32" : "bf16";
    std::string types = op.getLhsUnsigned() ? "u8" : "s8";
    if (op.getLhsUnsigned() != op.getRhsUnsigned())
      types += op.getRhsUnsigned() ? ".u8" : ".s8";
    return types;
  }

  LogicalResult
  matchAndRewrite(ContractOp op, OpAdaptor operands,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Type factor = op.getLhs().getType().getElementType();
    Type packed = b.getI32Type(), sum = op.getType().getElementType();
    if (factor.isF16())
      packed = VectorType::get(2, factor);
    SmallVector<Value> registers;
    appendRegisters(b, operands.getLhs(), packed, registers);
    appendRegisters(b, operands.getRhs(), packed, registers);
    appendRegisters(b, operands.getAcc(), sum, registers);
    ArrayRef<int64_t> shape = op.getShape();
    std::string name =
        llvm::formatv("llvm.nvvm.mma.m{0}n{1}k{2}.row.col.{3}", shape[0],
                      shape[1], shape[2], describeTypes(op));
    rewriter.replaceOp(op,
                       callForFragment(b, name, registers, sum, op.getType()));
    return success();
  }
};

struct LoadFragmentsLowering : ConvertOpToLLVMPattern<LoadFragmentsOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(LoadFragmentsOp op, OpAdaptor operands,
                  ConversionPatternRewriter &rewriter) const override {
    Value row =
        getStridedElementPtr(rewriter, op.getLoc(), op.getMemref().getType(),
                             operands.getMemref(), operands.getIndex());
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    VectorType type = op.getType();
    std::string name =
        llvm::formatv("llvm.nvvm.ldmatrix.sync.aligned.m8n8.x{0}{1}.b16",
                      type.getNumElements() * elementByteSize(type) / 4,
                      op.getTransposed() ? ".trans" : "");
    rewriter.replaceOp(op,
                       callForFragment(b, name, inSpace(b, row, kLocalSpace),
                                       b.getI32Type(), type));
    return success();
  }
};

struct AsyncCopyLowering : ConvertOpToLLVMPattern<AsyncCopyOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(AsyncCopyOp op, OpAdaptor operands,
                  ConversionPatternRewriter &rewriter) const override {
    Value source = getStridedElementPtr(
        rewriter, op.getLoc(), cast<MemRefType>(op.getSource().getType()),
        operands.getSource(), operands.getIndices());
    Value target =
        getStridedElementPtr(rewriter, op.getLoc(), op.getTarget().getType(),
                             operands.getTarget(), operands.getIndex());
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    source = inSpace(b, source, kGlobalSpace);
    target = inSpace(b, target, kLocalSpace);
    // `cg` leaves the first-level cache out, and exists only for 16 bytes.
    int64_t bytes = op.getCount() * elementByteSize(op.getTarget().getType());
    LLVMGPUBackend::call(
        b,
        llvm::formatv("llvm.nvvm.cp.async.{0}.shared.global.{1}",
                      bytes == 16 ? "cg" : "ca", bytes),
        {}, {target, source});
    rewriter.eraseOp(op);
    return success();
  }
};

struct AsyncWaitLowering : ConvertOpToLLVMPattern<AsyncWaitOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(AsyncWaitOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    LLVMGPUBackend::call(b, "llvm.nvvm.cp.async.wait.all", {});
    rewriter.eraseOp(op);
    return success();
  }
};

} // namespace

void nvvm::addMatrixPatterns(const LLVMTypeConverter &converter,
                             RewritePatternSet &patterns) {
  patterns.add<ContractLowering, LoadFragmentsLowering, AsyncCopyLowering,
               AsyncWaitLowering>(converter);
}
