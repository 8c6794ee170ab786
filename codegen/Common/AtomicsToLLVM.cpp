#include "codegen/Common/AtomicsToLLVM.h"

#include "multiramp/IR/LaunchOps.h"

#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;

namespace {

/// One element in memory, seen as an integer.
class AtomicCell {
public:
  AtomicCell(OpBuilder &builder, Value address, Type type)
      : b(builder), loc(address.getLoc()), address(address), type(type),
        bitsType(b.getIntegerType(std::max(8U, type.getIntOrFloatBitWidth()))) {
  }

  Value toBits(Value value) const {
    if (type.isInteger(1))
      return LLVM::ZExtOp::create(b, loc, bitsType, value);
    return LLVM::BitcastOp::create(b, loc, bitsType, value);
  }

  Value fromBits(Value bits) const {
    if (type.isInteger(1))
      return LLVM::TruncOp::create(b, loc, type, bits);
    return LLVM::BitcastOp::create(b, loc, type, bits);
  }

  Value loadBits() const {
    auto load = LLVM::LoadOp::create(b, loc, bitsType, address,
                                     bitsType.getWidth() / 8);
    load.setOrdering(LLVM::AtomicOrdering::monotonic);
    return load;
  }

  /// The bits that were there, and whether they were replaced.
  std::pair<Value, Value> exchange(Value expectedBits, Value desired) const {
    Value outcome = LLVM::AtomicCmpXchgOp::create(
        b, loc, address, expectedBits, toBits(desired),
        LLVM::AtomicOrdering::acq_rel, LLVM::AtomicOrdering::acquire);
    return {LLVM::ExtractValueOp::create(b, loc, outcome, 0),
            LLVM::ExtractValueOp::create(b, loc, outcome, 1)};
  }

private:
  OpBuilder &b;
  Location loc;
  Value address;
  Type type;
  IntegerType bitsType;
};

template <typename Op>
struct AtomicLowering : ConvertOpToLLVMPattern<Op> {
  explicit AtomicLowering(const LLVMTypeConverter &converter)
      : ConvertOpToLLVMPattern<Op>(converter, /*benefit=*/2) {}

  AtomicCell getCell(Op op, typename Op::Adaptor operands,
                     ConversionPatternRewriter &rewriter) const {
    Value address = this->getStridedElementPtr(
        rewriter, op.getLoc(), op.getMemref().getType(), operands.getMemref(),
        operands.getIndices());
    return {rewriter, address,
            this->getTypeConverter()->convertType(op.getType())};
  }
};

struct CompareAndSwapLowering : AtomicLowering<CompareAndSwapOp> {
  using AtomicLowering::AtomicLowering;

  LogicalResult
  matchAndRewrite(CompareAndSwapOp op, OpAdaptor operands,
                  ConversionPatternRewriter &rewriter) const override {
    AtomicCell cell = getCell(op, operands, rewriter);
    Value expected = cell.toBits(operands.getExpected());
    Value found = cell.exchange(expected, operands.getDesired()).first;
    rewriter.replaceOp(op, cell.fromBits(found));
    return success();
  }
};

/// Repeats the body until no other thread came between the read and the write.
struct GenericUpdateLowering : AtomicLowering<memref::GenericAtomicRMWOp> {
  using AtomicLowering::AtomicLowering;

  LogicalResult
  matchAndRewrite(memref::GenericAtomicRMWOp op, OpAdaptor operands,
                  ConversionPatternRewriter &rewriter) const override {
    Location loc = op.getLoc();
    AtomicCell cell = getCell(op, operands, rewriter);
    Value first = cell.loadBits();
    Block *before = op->getBlock();
    Block *after = rewriter.splitBlock(before, op->getIterator());
    Block *loop = rewriter.createBlock(after, first.getType(), loc);

    Value expected = loop->getArgument(0);
    Value current = cell.fromBits(expected);
    IRMapping mapping;
    mapping.map(op.getCurrentValue(), current);
    for (Operation &step : op.getBody()->without_terminator())
      rewriter.clone(step, mapping);
    Value desired = rewriter.getRemappedValue(
        mapping.lookupOrDefault(op.getBody()->getTerminator()->getOperand(0)));
    auto [found, isDone] = cell.exchange(expected, desired);
    LLVM::CondBrOp::create(rewriter, loc, isDone, after, ValueRange(), loop,
                           found);

    rewriter.setInsertionPointToEnd(before);
    LLVM::BrOp::create(rewriter, loc, first, loop);
    rewriter.replaceOp(op, current);
    return success();
  }
};

} // namespace

void multiramp::addAtomicsToLLVMPatterns(const LLVMTypeConverter &converter,
                                         RewritePatternSet &patterns) {
  patterns.add<CompareAndSwapLowering, GenericUpdateLowering>(converter);
}
