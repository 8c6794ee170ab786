#include "codegen/AMDGPU/MatrixOps.h"

#include "codegen/GPU/LLVMBackend.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace multiramp;

namespace {

/// The intrinsics take bf16 as i16, and bytes as one integer or as words.
Value packFactor(ImplicitLocOpBuilder &b, Value fragment) {
  auto type = cast<VectorType>(fragment.getType());
  if (type.getElementType().isF16())
    return fragment;
  int64_t count = type.getNumElements();
  Type packed = b.getIntegerType(8 * count);
  if (type.getElementType().isBF16())
    packed = type.clone(b.getI16Type());
  else if (count > 8)
    packed = VectorType::get(count / 4, b.getI32Type());
  return LLVM::BitcastOp::create(b, packed, fragment);
}

Value emitMFMA(ImplicitLocOpBuilder &b, ContractOp op, Value lhs, Value rhs,
               Value sums) {
  Type factor = op.getLhs().getType().getElementType();
  ArrayRef<int64_t> shape = op.getShape();
  StringRef types = factor.isF16()    ? "f16"
                    : factor.isBF16() ? "bf16.1k"
                    : shape[2] == 32  ? ".i8"
                                      : "i8";
  Value noBroadcast = LLVMGPUBackend::int32(b, 0);
  return LLVMGPUBackend::call(
      b,
      llvm::formatv("llvm.amdgcn.mfma.{0}.{1}x{2}x{3}{4}",
                    op.getType().getElementType(), shape[0], shape[1], shape[2],
                    types),
      op.getType(), {lhs, rhs, sums, noBroadcast, noBroadcast, noBroadcast});
}

Value emitWMMA(ImplicitLocOpBuilder &b, ContractOp op, Value lhs, Value rhs,
               Value sums) {
  Type factor = op.getLhs().getType().getElementType();
  if (!factor.isInteger())
    return LLVMGPUBackend::call(
        b, llvm::formatv("llvm.amdgcn.wmma.f32.16x16x16.{0}", factor),
        op.getType(), {lhs, rhs, sums});
  auto flag = [&](bool value) -> Value {
    return LLVM::ConstantOp::create(b, b.getBoolAttr(value));
  };
  return LLVMGPUBackend::call(
      b, "llvm.amdgcn.wmma.i32.16x16x16.iu8", op.getType(),
      {flag(!op.getLhsUnsigned()), lhs, flag(!op.getRhsUnsigned()), rhs, sums,
       /*saturates=*/flag(false)});
}

class ContractLowering : public ConvertOpToLLVMPattern<ContractOp> {
public:
  ContractLowering(const LLVMTypeConverter &converter, int64_t waveSize)
      : ConvertOpToLLVMPattern(converter),
        emit(waveSize == 64 ? emitMFMA : emitWMMA) {}

  LogicalResult
  matchAndRewrite(ContractOp op, OpAdaptor operands,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value lhs = packFactor(b, operands.getLhs());
    Value rhs = packFactor(b, operands.getRhs());
    rewriter.replaceOp(op, emit(b, op, lhs, rhs, operands.getAcc()));
    return success();
  }

private:
  decltype(&emitMFMA) emit;
};

} // namespace

void amdgpu::addMatrixPatterns(const LLVMTypeConverter &converter,
                               RewritePatternSet &patterns, int64_t waveSize) {
  patterns.add<ContractLowering>(converter, waveSize);
}
