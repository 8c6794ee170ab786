#include "codegen/GPU/Alignment.h"

#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace multiramp;

/// No access gains from more.
static constexpr int64_t maxFactor = 16;

static int64_t factorOf(int64_t number) {
  int64_t bits = number | maxFactor;
  return bits & -bits;
}

namespace {
/// Finds a power of two that divides an index. That survives wrapping.
class Factors {
public:
  explicit Factors(gpu::GPUFuncOp kernel) : kernel(kernel) {}

  /// In elements, of the address `buffer[indices]`.
  int64_t ofElement(Value buffer, ValueRange indices) {
    int64_t factor = ofFirstElement(buffer);
    auto strides =
        cast<MemRefType>(buffer.getType()).getStridesAndOffset().first;
    for (auto [index, stride] : llvm::zip_equal(indices, strides))
      factor = std::min(factor, of(index) * (ShapedType::isStatic(stride)
                                                 ? factorOf(stride)
                                                 : promisedOf(buffer)));
    return factor;
  }

private:
  /// In elements, of an argument's first element and of its dynamic strides.
  int64_t promisedOf(Value buffer) {
    auto argument = dyn_cast<BlockArgument>(buffer);
    if (!argument || argument.getOwner() != &kernel.front() ||
        argument.getArgNumber() >= kernel.getNumArguments())
      return 1;
    auto bytes = kernel.getArgAttrOfType<IntegerAttr>(argument.getArgNumber(),
                                                      alignmentAttrName);
    return bytes ? std::max<int64_t>(factorOf(bytes.getInt()) /
                                         elementByteSize(buffer.getType()),
                                     1)
                 : 1;
  }

  int64_t ofFirstElement(Value buffer) {
    if (auto view = buffer.getDefiningOp<memref::ReinterpretCastOp>())
      return std::min(ofBase(view.getSource()),
                      of(view.getMixedOffsets().front()));
    // Booleans are accessed as the bytes that they are.
    if (auto view = buffer.getDefiningOp<UnrealizedConversionCastOp>())
      return ofFirstElement(view.getOperand(0));
    return promisedOf(buffer);
  }

  /// Of the address from which the offset of `buffer` counts.
  int64_t ofBase(Value buffer) {
    Operation *op = buffer.getDefiningOp();
    if (isa_and_present<memref::ExtractStridedMetadataOp,
                        memref::ReinterpretCastOp, memref::SubViewOp,
                        memref::CastOp, UnrealizedConversionCastOp>(op))
      return ofBase(op->getOperand(0));
    return std::min(promisedOf(buffer), ofOffset(buffer));
  }

  int64_t ofOffset(Value buffer) {
    int64_t offset =
        cast<MemRefType>(buffer.getType()).getStridesAndOffset().second;
    if (ShapedType::isStatic(offset))
      return factorOf(offset);
    // The dynamic offset of an argument is 0.
    return promisedOf(buffer);
  }

  /// The length of a dense row is the stride of the dimension before it.
  int64_t ofSize(Value buffer, std::optional<int64_t> dimension) {
    auto type = cast<MemRefType>(buffer.getType());
    bool isRow = type.getLayout().isIdentity() && type.getRank() > 1 &&
                 dimension == type.getRank() - 1 &&
                 type.isDynamicDim(*dimension);
    return isRow ? promisedOf(buffer) : 1;
  }

  int64_t ofMetadata(memref::ExtractStridedMetadataOp op, Value result) {
    Value buffer = op.getSource();
    if (result == op.getOffset())
      return ofOffset(buffer);
    auto strides = op.getSource().getType().getStridesAndOffset().first;
    for (auto [k, stride] : llvm::enumerate(strides)) {
      if (result == op.getSizes()[k])
        return ofSize(buffer, k);
      if (result == op.getStrides()[k])
        return ShapedType::isStatic(stride) ? factorOf(stride)
                                            : promisedOf(buffer);
    }
    return 1;
  }

  int64_t of(OpFoldResult index) {
    if (std::optional<int64_t> constant = getConstantIntValue(index))
      return factorOf(*constant);
    auto value = cast<Value>(index);
    if (auto found = known.find(value); found != known.end())
      return found->second;
    llvm::SaveAndRestore deeper(depth, depth + 1);
    int64_t factor = depth < maxDepth ? std::min(derive(value), maxFactor) : 1;
    return known[value] = factor;
  }

  int64_t derive(Value value) {
    if (scf::ForOp loop = findLoopCountedBy(value))
      return std::min(of(loop.getLowerBound()), of(loop.getStep()));
    Operation *op = value.getDefiningOp();
    if (!op)
      return 1;
    auto operand = [&](unsigned k) { return of(op->getOperand(k)); };
    return llvm::TypeSwitch<Operation *, int64_t>(op)
        .Case<arith::AddIOp, arith::SubIOp, arith::OrIOp, arith::MinSIOp,
              arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp, arith::RemSIOp,
              arith::RemUIOp>(
            [&](auto) { return std::min(operand(0), operand(1)); })
        .Case([&](arith::SelectOp) { return std::min(operand(1), operand(2)); })
        .Case([&](arith::MulIOp) { return operand(0) * operand(1); })
        .Case([&](arith::AndIOp) { return std::max(operand(0), operand(1)); })
        .Case([&](arith::ShLIOp shift) {
          int64_t bits = getConstantIntValue(shift.getRhs()).value_or(0);
          return operand(0) << std::clamp<int64_t>(bits, 0, 4);
        })
        .Case([&](memref::DimOp dim) {
          return ofSize(dim.getSource(), dim.getConstantIndex());
        })
        .Case([&](memref::ExtractStridedMetadataOp metadata) {
          return ofMetadata(metadata, value);
        })
        .Default([](Operation *) { return 1; });
  }

  static constexpr unsigned maxDepth = 128;
  gpu::GPUFuncOp kernel;
  unsigned depth = 0;
  DenseMap<Value, int64_t> known;
};
} // namespace

void multiramp::markAlignedAccesses(gpu::GPUFuncOp kernel) {
  Factors factors(kernel);
  auto mark = [&](auto access) {
    int64_t elements = factors.ofElement(access.getBase(), access.getIndices());
    uint64_t bytes = elements * elementByteSize(access.getVectorType());
    if (elements > 1 && bytes > access.getAlignment().value_or(0))
      access.setAlignment(bytes);
  };
  kernel.walk([&](Operation *op) {
    llvm::TypeSwitch<Operation *>(op).Case<vector::LoadOp, vector::StoreOp>(
        mark);
  });
}
