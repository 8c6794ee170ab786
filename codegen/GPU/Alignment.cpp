// The index analysis takes each subscript apart, and `Residue` does the
// arithmetic. This adds what only a kernel knows: the host has tested that an
// argument with `mr.alignment` has an aligned first element and aligned rows.

#include "codegen/GPU/Alignment.h"

#include "lib/Analysis/IndexAnalysis.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

#include <numeric>

using namespace mlir;
using namespace multiramp;

/// A longer chain of definitions is cut, to bound the stack.
static constexpr unsigned kMaxDepth = 128;

static Residue multipleOf(Residue value) { return value * Residue(); }

static Residue difference(Residue a, Residue b) {
  return a + b * Residue::exactly(-1);
}

static Residue either(Residue a, Residue b) {
  return a + multipleOf(difference(b, a));
}

namespace {
/// Addresses count elements here.
class AddressResidues {
public:
  explicit AddressResidues(gpu::GPUFuncOp kernel) : kernel(kernel) {}

  /// The greatest power of two that divides the address of `buffer[indices]`.
  int64_t getAlignment(Value buffer, ValueRange indices) {
    Residue address = ofFirstElement(buffer);
    for (auto [dimension, index] : llvm::enumerate(indices)) {
      Residue stride = ofStride(buffer, dimension);
      address = address + of(index) * stride;
    }
    address = address.modulo(kMaxAlignment);
    return std::gcd(address.modulus, address.remainder);
  }

private:
  int64_t getPromisedBytes(Value buffer) {
    auto argument = dyn_cast<BlockArgument>(buffer);
    if (buffer.getDefiningOp<memref::AllocaOp>() ||
        llvm::is_contained(kernel.getWorkgroupAttributions(), argument))
      return cast<MemRefType>(buffer.getType()).getLayout().isIdentity()
                 ? kMaxAlignment
                 : 1;
    if (!argument || argument.getOwner() != &kernel.front() ||
        argument.getArgNumber() >= kernel.getNumArguments())
      return 1;
    auto bytes = kernel.getArgAttrOfType<IntegerAttr>(argument.getArgNumber(),
                                                      alignmentAttrName);
    return bytes ? bytes.getInt() : 1;
  }

  /// Of a buffer's first element, and of its dynamic offset and strides.
  Residue promisedOf(Value buffer) {
    int64_t elements = std::gcd(getPromisedBytes(buffer), kMaxAlignment) /
                       elementByteSize(buffer.getType());
    return {std::max<int64_t>(elements, 1), 0};
  }

  Residue statedOrPromised(int64_t stated, Value buffer) {
    return ShapedType::isStatic(stated) ? Residue::exactly(stated)
                                        : promisedOf(buffer);
  }

  Residue ofOffset(Value buffer) {
    return statedOrPromised(
        cast<MemRefType>(buffer.getType()).getStridesAndOffset().second,
        buffer);
  }

  Residue ofStride(Value buffer, size_t dimension) {
    if (auto view = buffer.getDefiningOp<memref::ReinterpretCastOp>())
      return of(view.getConstifiedMixedStrides()[dimension]);
    auto type = cast<MemRefType>(buffer.getType());
    return statedOrPromised(type.getStridesAndOffset().first[dimension],
                            buffer);
  }

  Residue ofFirstElement(Value buffer) {
    if (auto view = buffer.getDefiningOp<memref::ReinterpretCastOp>()) {
      Residue offset = of(view.getMixedOffsets().front());
      return ofBase(view.getSource()) + offset;
    }
    // Booleans are accessed as the bytes that they are.
    if (auto view = buffer.getDefiningOp<UnrealizedConversionCastOp>())
      return ofFirstElement(view.getOperand(0));
    return promisedOf(buffer);
  }

  /// Of the address from which the offset of `buffer` counts.
  Residue ofBase(Value buffer) {
    Operation *op = buffer.getDefiningOp();
    if (isa_and_present<memref::ExtractStridedMetadataOp,
                        memref::ReinterpretCastOp, memref::CastOp,
                        UnrealizedConversionCastOp>(op))
      return ofBase(op->getOperand(0));
    return difference(promisedOf(buffer), ofOffset(buffer));
  }

  Residue of(OpFoldResult index) {
    if (std::optional<int64_t> constant = getConstantIntValue(index))
      return Residue::exactly(*constant).modulo(kMaxAlignment);
    return of(analysis.polynomial(cast<Value>(index)));
  }

  Residue of(const Polynomial &polynomial) {
    auto withResidue = [&](const Symbol &variable) -> Polynomial {
      return Symbol::variable(variable.id(), variable.range(),
                              ofVariable(variable));
    };
    return polynomial.substitute(withResidue).residue().modulo(kMaxAlignment);
  }

  Residue ofVariable(const Symbol &variable) {
    if (auto found = known.find(variable.id()); found != known.end())
      return found->second;
    llvm::SaveAndRestore deeper(depth, depth + 1);
    Residue residue = depth < kMaxDepth ? derive(variable) : Residue();
    return known[variable.id()] = residue.modulo(kMaxAlignment);
  }

  Residue derive(const Symbol &variable) {
    Value source = analysis.sourceOf(variable);
    if (auto type = dyn_cast<MemRefType>(source.getType())) {
      // The length of a dense row is the stride of the dimension before it.
      bool isRow = type.getLayout().isIdentity() && type.getRank() > 1 &&
                   analysis.size(source, type.getRank() - 1) == variable;
      return isRow ? promisedOf(source) : Residue();
    }
    if (scf::ForOp loop = findLoopCountedBy(source)) {
      Residue first = of(loop.getLowerBound());
      return first + multipleOf(of(loop.getStep()));
    }
    Operation *op = source.getDefiningOp();
    if (!op)
      return {};
    auto lastTwoOperands = [&] {
      ValueRange operands = op->getOperands().take_back(2);
      return std::pair{of(operands[0]), of(operands[1])};
    };
    return llvm::TypeSwitch<Operation *, Residue>(op)
        .Case<arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp,
              arith::SelectOp>([&](auto) {
          auto [a, b] = lastTwoOperands();
          return either(a, b);
        })
        .Case<arith::RemSIOp, arith::RemUIOp>([&](auto) {
          auto [dividend, divisor] = lastTwoOperands();
          return dividend + multipleOf(divisor);
        })
        .Case([&](arith::OrIOp) {
          auto [a, b] = lastTwoOperands();
          return multipleOf(a) + multipleOf(b);
        })
        .Case([&](memref::ExtractStridedMetadataOp metadata) {
          return ofMetadata(metadata, source);
        })
        .Default([](Operation *) { return Residue(); });
  }

  Residue ofMetadata(memref::ExtractStridedMetadataOp op, Value result) {
    for (auto [k, size, stride] :
         llvm::enumerate(op.getSizes(), op.getStrides())) {
      if (result == size)
        return of(analysis.size(op.getSource(), k));
      if (result == stride)
        return ofStride(op.getSource(), k);
    }
    return result == op.getOffset() ? ofOffset(op.getSource()) : Residue();
  }

  gpu::GPUFuncOp kernel;
  IndexAnalysis analysis{IndexAnalysis::Overflow::Wraps};
  unsigned depth = 0;
  /// By the id of the variable.
  DenseMap<unsigned, Residue> known;
};
} // namespace

void multiramp::expandAsyncCopies(gpu::GPUFuncOp kernel, bool keepsAligned) {
  AddressResidues residues(kernel);
  SmallVector<AsyncCopyOp> expanded;
  bool isAnyKept = false;
  kernel.walk([&](AsyncCopyOp copy) {
    auto count = static_cast<int64_t>(copy.getCount());
    if (keepsAligned &&
        residues.getAlignment(copy.getSource(), copy.getIndices()) >= count &&
        residues.getAlignment(copy.getTarget(), copy.getIndex()) >= count)
      isAnyKept = true;
    else
      expanded.push_back(copy);
  });
  for (AsyncCopyOp copy : expanded) {
    ImplicitLocOpBuilder b(copy.getLoc(), copy);
    auto type = VectorType::get(copy.getCount(),
                                copy.getTarget().getType().getElementType());
    Value lanes =
        vector::LoadOp::create(b, type, copy.getSource(), copy.getIndices());
    vector::StoreOp::create(b, lanes, copy.getTarget(), copy.getIndex());
    copy.erase();
  }
  if (!isAnyKept)
    kernel.walk([](AsyncWaitOp wait) { wait.erase(); });
}

void multiramp::markAlignedAccesses(gpu::GPUFuncOp kernel) {
  AddressResidues residues(kernel);
  auto mark = [&](auto access, Value buffer) {
    int64_t elements = residues.getAlignment(buffer, access.getIndices());
    uint64_t bytes = elements * elementByteSize(buffer.getType());
    if (elements > 1 && bytes > access.getAlignment().value_or(0))
      access.setAlignment(bytes);
  };
  kernel.walk([&](Operation *op) {
    llvm::TypeSwitch<Operation *>(op)
        .Case<vector::LoadOp, vector::StoreOp>(
            [&](auto access) { mark(access, access.getBase()); })
        // This lets the code generator merge neighbours.
        .Case<memref::LoadOp, memref::StoreOp>(
            [&](auto access) { mark(access, access.getMemref()); });
  });
}
