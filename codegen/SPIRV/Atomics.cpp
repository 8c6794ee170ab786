// Atomics. Core Vulkan has them for 32- and 64-bit integers; the rest are loops
// around a compare-and-swap. They order no other access.

#include "codegen/SPIRV/KernelLowering.h"

#include "lib/Runtime/Artifact/KernelSymbols.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace multiramp::tospirv {
namespace {

constexpr auto kRelaxed = spirv::MemorySemantics::None;

/// The word of memory that holds one element.
class AtomicWord {
public:
  AtomicWord(KernelLowering &kernel, Value memref, ValueRange subscript);

  /// Whether one instruction can update it.
  bool isSharedInteger() const {
    return isShared() && !shift && view.element.isIntOrIndex();
  }
  /// Narrow elements of a variable have no word around them.
  bool isSupported() const {
    return !isShared() || wordType().getIntOrFloatBitWidth() >= 32;
  }

  /// Each of these returns the element as it was.
  template <typename Op>
  Value apply(Value operand) {
    return Op::create(b, wordType(), pointer, scope(), kRelaxed, operand);
  }
  Value update(function_ref<Value(Value)> compute);
  Value compareAndSwap(Value expected, Value desired);

private:
  bool isShared() const {
    return pointerTypeOf(pointer).getStorageClass() !=
           spirv::StorageClass::Function;
  }
  spirv::Scope scope() const {
    return view.storage.variable ? spirv::Scope::Workgroup
                                 : spirv::Scope::Device;
  }
  Type wordType() const { return pointerTypeOf(pointer).getPointeeType(); }
  Value elementOf(Value word);
  Value withElement(Value word, Value element);

  SpirvBuilder &b;
  MemRefFields view;
  Value pointer;
  /// The bits below the element, if it is narrower than the word.
  Value shift;
};

} // namespace

AtomicWord::AtomicWord(KernelLowering &kernel, Value memref,
                       ValueRange subscript)
    : b(kernel.b), view(kernel.view(memref)) {
  Value place = locate(b, view, kernel.bundle(subscript).scalars);
  unsigned bytes = elementByteSize(view.element);
  if (view.storage.variable) {
    pointer = spirv::AccessChainOp::create(b, view.storage.variable, place);
  } else if (bytes >= 4) {
    pointer = bufferPointer(b, place, b.getIntegerType(8 * bytes));
  } else {
    pointer = bufferPointer(b, b.mask(place, -4), b.getI32Type());
    shift = b.shiftLeft(b.mask(b.resize(place, b.getI32Type()), 3), 3);
  }
  if (isShared() && bytes == 8) {
    kernel.module.require(view.storage.variable ? Feature::LocalAtomics64
                                                : Feature::BufferAtomics64);
    kernel.module.require(spirv::Capability::Int64Atomics);
  } else if (isShared()) {
    kernel.module.require(Feature::Atomics32);
  }
}

Value AtomicWord::elementOf(Value word) {
  if (shift)
    word = b.resize(b.apply<spirv::ShiftRightLogicalOp>(word, shift),
                    b.getIntegerType(8 * elementByteSize(view.element)));
  return fromMemory(b, word, view.element);
}

Value AtomicWord::withElement(Value word, Value element) {
  if (!shift)
    return toMemory(b, element, view.element, wordType());
  Type narrow = b.getIntegerType(8 * elementByteSize(view.element));
  auto place = [&](Value bits) {
    return b.apply<spirv::ShiftLeftLogicalOp>(b.resize(bits, wordType()),
                                              shift);
  };
  Value others = b.apply<spirv::BitwiseAndOp>(
      word, b.apply<spirv::NotOp>(place(b.integer(narrow, -1))));
  return b.bitOr(others, place(toMemory(b, element, view.element, narrow)));
}

static Value swapWord(SpirvBuilder &b, Value pointer, spirv::Scope scope,
                      Value expected, Value desired) {
  return spirv::AtomicCompareExchangeOp::create(b, expected.getType(), pointer,
                                                scope, kRelaxed, kRelaxed,
                                                desired, expected);
}

/// Replaces the word, which was `first` lately, by what `update` makes of it.
/// Gives the word that it replaced.
static Value swapUntilDone(SpirvBuilder &b, Value pointer, spirv::Scope scope,
                           Value first, function_ref<Value(Value)> update) {
  // The state is the word as last seen, and whether the swap has yet to
  // succeed.
  auto attempt = [&](const ScalarList &state) {
    Value found = swapWord(b, pointer, scope, state[0], update(state[0]));
    return ScalarList{found, b.test<spirv::INotEqualOp>(found, state[0])};
  };
  return b.loop(
      {first, b.integer(b.getI1Type(), 1)},
      [](const ScalarList &state) { return state[1]; }, attempt)[0];
}

Value AtomicWord::update(function_ref<Value(Value)> compute) {
  Value first =
      view.storage.variable
          ? spirv::LoadOp::create(b, pointer)
          : loadAligned(b, pointer, wordType().getIntOrFloatBitWidth() / 8);
  auto updated = [&](Value word) {
    return withElement(word, compute(elementOf(word)));
  };
  if (!isShared()) {
    spirv::StoreOp::create(b, pointer, updated(first));
    return elementOf(first);
  }
  return elementOf(swapUntilDone(b, pointer, scope(), first, updated));
}

Value AtomicWord::compareAndSwap(Value expected, Value desired) {
  if (isShared()) {
    Value expectedBits = b.bitsOf(expected);
    return elementOf(
        swapWord(b, pointer, scope(), expectedBits, b.bitsOf(desired)));
  }
  return update([&](Value old) {
    Value oldBits = b.bitsOf(old);
    return b.select(b.test<spirv::IEqualOp>(oldBits, b.bitsOf(expected)),
                    desired, old);
  });
}

/// Null if SPIR-V has no instruction for `kind`.
static Value applyInstruction(AtomicWord &cell, arith::AtomicRMWKind kind,
                              Value operand) {
  switch (kind) {
  case arith::AtomicRMWKind::addi:
    return cell.apply<spirv::AtomicIAddOp>(operand);
  case arith::AtomicRMWKind::andi:
    return cell.apply<spirv::AtomicAndOp>(operand);
  case arith::AtomicRMWKind::ori:
    return cell.apply<spirv::AtomicOrOp>(operand);
  case arith::AtomicRMWKind::xori:
    return cell.apply<spirv::AtomicXorOp>(operand);
  case arith::AtomicRMWKind::maxs:
    return cell.apply<spirv::AtomicSMaxOp>(operand);
  case arith::AtomicRMWKind::maxu:
    return cell.apply<spirv::AtomicUMaxOp>(operand);
  case arith::AtomicRMWKind::mins:
    return cell.apply<spirv::AtomicSMinOp>(operand);
  case arith::AtomicRMWKind::minu:
    return cell.apply<spirv::AtomicUMinOp>(operand);
  case arith::AtomicRMWKind::assign:
    return cell.apply<spirv::AtomicExchangeOp>(operand);
  default:
    return {};
  }
}

/// Its parameters are a pointer, a scope, the semantics and the addend.
static void defineFloatAddition(spirv::FuncOp function) {
  function.setArgAttr(0, spirv::DecorationAttr::name,
                      spirv::DecorationAttr::get(function.getContext(),
                                                 spirv::Decoration::Aliased));
  SpirvBuilder b(function.getLoc(), function.getContext());
  b.setInsertionPointToEnd(&function.front());
  Value addend = function.getArgument(3);
  Type real = addend.getType(), word = b.getIntegerType(widthOf(addend));
  Value pointer = bufferPointer(
      b,
      b.emit<spirv::ConvertPtrToUOp>(b.getI64Type(), function.getArgument(0)),
      word);
  Value first = loadAligned(b, pointer, widthOf(addend) / 8);
  Value old =
      swapUntilDone(b, pointer, spirv::Scope::Device, first, [&](Value bits) {
        return b.bitsOf(
            b.exactly<spirv::FAddOp>(b.bitcast(bits, real), addend));
      });
  spirv::ReturnValueOp::create(b, b.bitcast(old, real));
}

/// A call, which the runtime replaces if the device has the instruction.
static Value addFloat(KernelLowering &kernel, const MemRefFields &view,
                      ValueRange subscript, Value addend) {
  SpirvBuilder &b = kernel.b;
  Value address = locate(b, view, kernel.bundle(subscript).scalars);
  Value operands[] = {bufferPointer(b, address, view.element),
                      b.int32(static_cast<int32_t>(spirv::Scope::Device)),
                      b.int32(static_cast<int32_t>(kRelaxed)), addend};
  spirv::FuncOp function = kernel.module.getHelper(
      view.element.isF32() ? kAtomicAddF32 : kAtomicAddF64,
      b.getFunctionType(ValueRange(operands).getTypes(), view.element),
      defineFloatAddition);
  return spirv::FunctionCallOp::create(b, view.element,
                                       SymbolRefAttr::get(function), operands)
      .getReturnValue();
}

static Value lowerUpdate(KernelLowering &kernel, AtomicWord &cell,
                         memref::AtomicRMWOp op) {
  Value operand = kernel.scalar(op.getValue());
  if (MemRefFields view = kernel.view(op.getMemref());
      op.getKind() == arith::AtomicRMWKind::addf && !view.storage.variable &&
      (view.element.isF32() || view.element.isF64()))
    return addFloat(kernel, view, op.getIndices(), operand);
  if (cell.isSharedInteger())
    if (Value old = applyInstruction(cell, op.getKind(), operand))
      return old;
  return cell.update([&](Value old) {
    if (op.getKind() == arith::AtomicRMWKind::assign)
      return operand;
    return kernel.combine(old, operand, op.getType(),
                          [&](OpBuilder &builder, Value x, Value y) {
                            return arith::getReductionOp(op.getKind(), builder,
                                                         op.getLoc(), x, y);
                          });
  });
}

static Value lowerUpdate(KernelLowering &kernel, AtomicWord &cell,
                         memref::GenericAtomicRMWOp op) {
  return cell.update([&](Value old) {
    Block &body = op.getAtomicBody().front();
    kernel.define(op.getCurrentValue(), ScalarList{old});
    kernel.lowerBlock(body);
    return kernel.scalar(body.getTerminator()->getOperand(0));
  });
}

static Value lowerUpdate(KernelLowering &kernel, AtomicWord &cell,
                         CompareAndSwapOp op) {
  return cell.compareAndSwap(kernel.scalar(op.getExpected()),
                             kernel.scalar(op.getDesired()));
}

bool lowerAtomic(KernelLowering &kernel, Operation *op) {
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp,
            CompareAndSwapOp>([&](auto op) {
        AtomicWord cell(kernel, op.getMemref(), op.getIndices());
        if (cell.isSupported())
          kernel.define(op.getResult(),
                        ScalarList{lowerUpdate(kernel, cell, op)});
        else
          kernel.reject(
              op,
              "on workgroup memory needs elements of 32 or 64 bits on Vulkan");
        return true;
      })
      .Default(false);
}

} // namespace multiramp::tospirv
