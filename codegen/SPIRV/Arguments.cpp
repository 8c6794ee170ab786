// The push constants, which the Vulkan back end fills:
//
//   bytes 0 to 7   the address of the fault word, or 0
//   from byte 8    the argument block, or its address if it would not fit

#include "codegen/Common/ArgumentLayout.h"
#include "codegen/GPU/Kernels.h"
#include "codegen/SPIRV/KernelLowering.h"

using namespace mlir;

namespace multiramp::tospirv {

constexpr uint32_t kPushConstantBytes = 128;
constexpr uint32_t kAddressBytes = 8;

namespace {

/// Reads the block as 32-bit words, so that a narrow argument needs no storage
/// feature of the device.
class BlockReader {
public:
  BlockReader(KernelLowering &kernel, uint32_t blockBytes);

  Value faultAddress() {
    Value low = pushed(0);
    return join(low, pushed(4));
  }
  /// An integer as wide as the field.
  Value read(const ArgumentField &field);

private:
  Value pushed(uint32_t offset);
  Value word(uint32_t offset);
  Value join(Value low, Value high);

  SpirvBuilder &b;
  Value pushConstants;
  /// Null if the block is pushed.
  Value blockAddress;
};

} // namespace

BlockReader::BlockReader(KernelLowering &kernel, uint32_t blockBytes)
    : b(kernel.b) {
  bool isPushed = kAddressBytes + blockBytes <= kPushConstantBytes;
  uint32_t bytes = kAddressBytes + (isPushed ? blockBytes : kAddressBytes);
  Type words = spirv::ArrayType::get(b.getI32Type(), llvm::divideCeil(bytes, 4),
                                     /*stride=*/4);
  pushConstants = spirv::AddressOfOp::create(
      b,
      kernel.module.addVariable("arguments", spirv::StructType::get(words, {0}),
                                spirv::StorageClass::PushConstant));
  if (!isPushed) {
    Value low = pushed(kAddressBytes);
    blockAddress = join(low, pushed(kAddressBytes + 4));
  }
}

Value BlockReader::pushed(uint32_t offset) {
  return spirv::LoadOp::create(
      b, spirv::AccessChainOp::create(
             b, pushConstants, ValueRange{b.int32(0), b.int32(offset / 4)}));
}

Value BlockReader::word(uint32_t offset) {
  if (!blockAddress)
    return pushed(kAddressBytes + offset);
  Value address = b.add(blockAddress, b.int64(offset));
  return loadAligned(b, bufferPointer(b, address, b.getI32Type()), 4);
}

Value BlockReader::join(Value low, Value high) {
  Value pair = b.emit<spirv::CompositeConstructOp>(
      VectorType::get(2, b.getI32Type()), {low, high});
  return b.bitcast(pair, b.getI64Type());
}

Value BlockReader::read(const ArgumentField &field) {
  Value low = word(field.offset / 4 * 4);
  if (field.bytes == 8)
    return join(low, word(field.offset + 4));
  return b.resize(b.shiftRight(low, field.offset % 4 * 8),
                  b.getIntegerType(field.bytes * 8));
}

/// Whether the type alone shows that all elements lie within 2 GiB.
static bool isSmall(MemRefType type) {
  auto [strides, offset] = type.getStridesAndOffset();
  double span = ShapedType::isDynamic(offset) ? 1 : std::abs(offset) + 1.0;
  for (auto [size, stride] : llvm::zip_equal(type.getShape(), strides)) {
    if (ShapedType::isDynamic(size) || ShapedType::isDynamic(stride))
      return false;
    span += static_cast<double>(size) * std::abs(static_cast<double>(stride));
  }
  return span * elementByteSize(type.getElementType()) <= INT32_MAX;
}

static MemRefFields readView(SpirvBuilder &b, BlockReader &reader,
                             MemRefType type, ArrayRef<ArgumentField> fields) {
  auto [strides, offset] = type.getStridesAndOffset();
  offset = ShapedType::isDynamic(offset) ? 0 : offset;
  MemRefFields view{type.getElementType(), {Value(), isSmall(type)}};
  view.offset = b.int64(offset);
  for (auto [size, stride] : llvm::zip_equal(type.getShape(), strides)) {
    view.sizes.push_back(b.int64(size));
    view.strides.push_back(b.int64(stride));
  }
  for (const ArgumentField &field : fields) {
    Value value = reader.read(field);
    if (field.kind == ArgumentField::Size)
      view.sizes[field.dimension] = value;
    else if (field.kind == ArgumentField::Stride)
      view.strides[field.dimension] = value;
    else
      view.base = b.sub(
          value, b.mul(view.offset, b.int64(elementByteSize(view.element))));
  }
  view.base = b.hideInteger(view.base);
  if (type.getLayout().isIdentity())
    view.strides = denseStrides(b, view.sizes);
  return view;
}

static Value readScalar(SpirvBuilder &b, BlockReader &reader, Type type,
                        ArgumentField field) {
  if (!type.isInteger(1))
    return fromMemory(b, reader.read(field), type);
  // Testing the byte within its word needs no 8-bit arithmetic.
  uint32_t shift = field.offset % 4 * 8;
  field.offset -= field.offset % 4;
  field.bytes = 4;
  return fromMemory(b, b.mask(reader.read(field), int64_t{0xff} << shift),
                    type);
}

/// The address is even, which a driver cannot know.
static void defineHiddenValues(KernelLowering &kernel, Value faultAddress) {
  SpirvBuilder &b = kernel.b;
  Value isLavapipe = spirv::ReferenceOfOp::create(
      b, b.getI32Type(), kernel.module.mayBeLavapipe().getSymName());
  Value zero =
      b.apply<spirv::BitwiseAndOp>(b.lowWord(faultAddress), isLavapipe);
  b.never = b.test<spirv::INotEqualOp>(zero, b.int32(0));
  Value item = kernel.builtIn(spirv::BuiltIn::LocalInvocationIndex);
  b.hiddenZero =
      b.resize(b.apply<spirv::BitwiseAndOp>(zero, item), b.getI64Type());
}

Value readArguments(KernelLowering &kernel) {
  ArgumentLayout layout = layOutArguments(kernel.source.getArgumentTypes());
  BlockReader reader(kernel, layout.bytes);
  Value faultAddress = reader.faultAddress();
  defineHiddenValues(kernel, faultAddress);
  for (ArrayRef<ArgumentField> rest = layout.fields; !rest.empty();) {
    ArrayRef<ArgumentField> fields =
        rest.take_while([&](const ArgumentField &field) {
          return field.parameter == rest.front().parameter;
        });
    rest = rest.drop_front(fields.size());
    Value parameter = kernel.source.getArgument(fields.front().parameter);
    if (auto type = dyn_cast<MemRefType>(parameter.getType())) {
      MemRefFields view = readView(kernel.b, reader, type, fields);
      view.storage.isInvariant =
          isInvariantBuffer(kernel.source, fields.front().parameter);
      kernel.define(parameter, view);
    } else {
      kernel.define(parameter,
                    ScalarList{readScalar(kernel.b, reader, parameter.getType(),
                                          fields.front())});
    }
  }
  return faultAddress;
}

// lavapipe gives all loops of a kernel one budget of iterations. Once that is
// spent, each loop silently ends after its first iteration. So one more loop,
// of two iterations, shows whether any loop before it may have been cut short.
void checkLoopBudget(KernelLowering &kernel, Value faultAddress) {
  SpirvBuilder &b = kernel.b;
  b.ifThen(b.test<spirv::INotEqualOp>(faultAddress, b.int64(0)), [&] {
    // With a known trip count, the driver would unroll the loop.
    Value three = b.int32(3);
    Value trips = b.select(b.never, three, b.int32(2));
    ScalarList done = b.loop(
        {b.int32(0)},
        [&](const ScalarList &count) {
          return b.test<spirv::ULessThanOp>(count[0], trips);
        },
        [&](const ScalarList &count) {
          return ScalarList{b.add(count[0], b.int32(1))};
        });
    b.ifThen(b.test<spirv::ULessThanOp>(done[0], b.int32(2)), [&] {
      Value fault = bufferPointer(b, faultAddress, b.getI32Type());
      storeAligned(b, fault, b.int32(1), 4);
    });
  });
}

} // namespace multiramp::tospirv
