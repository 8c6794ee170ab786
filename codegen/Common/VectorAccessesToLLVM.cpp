#include "codegen/Common/VectorAccessesToLLVM.h"

#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace {

template <typename Op>
struct AccessLowering : ConvertOpToLLVMPattern<Op> {
  explicit AccessLowering(const LLVMTypeConverter &converter)
      : ConvertOpToLLVMPattern<Op>(converter, /*benefit=*/2) {}

  LogicalResult
  matchAndRewrite(Op op, typename Op::Adaptor operands,
                  ConversionPatternRewriter &rewriter) const override {
    if (op.getVectorType().getRank() != 1)
      return failure();
    auto type = cast<VectorType>(
        this->getTypeConverter()->convertType(op.getVectorType()));
    unsigned alignment = op.getAlignment().value_or(
        llvm::divideCeil(type.getElementTypeBitWidth(), 8));
    Value address =
        this->getStridedElementPtr(rewriter, op.getLoc(), op.getMemRefType(),
                                   operands.getBase(), operands.getIndices());
    if constexpr (std::is_same_v<Op, vector::LoadOp>)
      rewriter.replaceOpWithNewOp<LLVM::LoadOp>(op, type, address, alignment,
                                                /*isVolatile=*/false,
                                                op.getNontemporal());
    else if constexpr (std::is_same_v<Op, vector::StoreOp>)
      rewriter.replaceOpWithNewOp<LLVM::StoreOp>(
          op, operands.getValueToStore(), address, alignment,
          /*isVolatile=*/false, op.getNontemporal());
    else if constexpr (std::is_same_v<Op, vector::MaskedLoadOp>)
      rewriter.replaceOpWithNewOp<LLVM::MaskedLoadOp>(
          op, type, address, operands.getMask(), operands.getPassThru(),
          alignment);
    else
      rewriter.replaceOpWithNewOp<LLVM::MaskedStoreOp>(
          op, operands.getValueToStore(), address, operands.getMask(),
          alignment);
    return success();
  }
};

} // namespace

void multiramp::addVectorAccessesToLLVMPatterns(
    const LLVMTypeConverter &converter, RewritePatternSet &patterns) {
  patterns.add<AccessLowering<vector::LoadOp>, AccessLowering<vector::StoreOp>,
               AccessLowering<vector::MaskedLoadOp>,
               AccessLowering<vector::MaskedStoreOp>>(converter);
}
