#include "codegen/GPU/HostValues.h"

#include "codegen/GPU/HostArithmetic.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Weights.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;
using host::BinaryOp;
using host::PointerRegister;
using host::ScalarRegister;

static MemRefType typeOf(Value buffer) {
  return cast<MemRefType>(buffer.getType());
}

ScalarRegister HostValues::add(ScalarRegister a, ScalarRegister b) {
  return builder.binary(BinaryOp::Add, ElementType::Index, a, b);
}

ScalarRegister HostValues::multiply(ScalarRegister a, ScalarRegister b) {
  return builder.binary(BinaryOp::Mul, ElementType::Index, a, b);
}

ScalarRegister HostValues::equals(ScalarRegister a, int64_t b) {
  return builder.compare(host::Equal, ElementType::Index, a, builder.index(b));
}

ScalarRegister HostValues::scalar(OpFoldResult value) {
  if (auto constant = dyn_cast<Attribute>(value))
    return builder.index(cast<IntegerAttr>(constant).getInt());
  return numbers.at(cast<Value>(value));
}

Scalars HostValues::scalars(ArrayRef<OpFoldResult> values) {
  return llvm::map_to_vector<4>(values, [&](auto v) { return scalar(v); });
}

HostBuffer HostValues::declareBuffer(int64_t rank) {
  HostBuffer buffer = {builder.pointerVariable(), builder.variable()};
  for (int64_t k = 0; k < rank; ++k) {
    buffer.sizes.push_back(builder.variable());
    buffer.strides.push_back(builder.variable());
  }
  return buffer;
}

void HostValues::declare(ValueRange values) {
  for (Value value : values) {
    if (auto type = dyn_cast<MemRefType>(value.getType()))
      buffers[value] = declareBuffer(type.getRank());
    else
      bind(value, builder.variable());
  }
}

void HostValues::assign(const HostBuffer &target, const HostBuffer &source) {
  builder.assign(target.base, source.base);
  builder.assign(target.offset, source.offset);
  for (size_t k = 0; k < target.sizes.size(); ++k) {
    builder.assign(target.sizes[k], source.sizes[k]);
    builder.assign(target.strides[k], source.strides[k]);
  }
}

void HostValues::assign(ValueRange targets, ValueRange sources) {
  SmallVector<std::pair<ScalarRegister, ScalarRegister>> scalarCopies;
  SmallVector<std::pair<HostBuffer, HostBuffer>, 1> bufferCopies;
  for (auto [target, source] : llvm::zip_equal(targets, sources)) {
    if (auto type = dyn_cast<MemRefType>(source.getType())) {
      bufferCopies.emplace_back(buffer(target), declareBuffer(type.getRank()));
      assign(bufferCopies.back().second, buffer(source));
    } else {
      auto destination = scalar(target);
      scalarCopies.emplace_back(destination, builder.variable());
      builder.assign(scalarCopies.back().second, scalar(source));
    }
  }
  for (auto [target, copy] : scalarCopies)
    builder.assign(target, copy);
  for (const auto &[target, copy] : bufferCopies) {
    assign(target, copy);
    builder.free(copy.base);
  }
}

void HostValues::alias(ValueRange names, ValueRange values) {
  for (auto [name, value] : llvm::zip_equal(names, values)) {
    if (isa<MemRefType>(value.getType()))
      buffers[name] = buffer(value);
    else
      bind(name, scalar(value));
  }
}

HostBuffer HostValues::makeDense(PointerRegister base, const Scalars &sizes) {
  Scalars strides(sizes.size());
  for (size_t k = sizes.size(); k-- > 0;)
    strides[k] = k + 1 == sizes.size() ? builder.index(1)
                                       : multiply(strides[k + 1], sizes[k + 1]);
  return {base, builder.index(0), sizes, strides};
}

Scalars HostValues::sizesOf(MemRefType type, ValueRange dynamicSizes) {
  return scalars(
      getMixedValues(type.getShape(), dynamicSizes, type.getContext()));
}

void HostValues::bindDense(Value value, PointerRegister base,
                           ValueRange sizes) {
  buffers[value] = makeDense(base, sizesOf(typeOf(value), sizes));
}

void HostValues::bindParameter(BlockArgument argument) {
  unsigned parameter = argument.getArgNumber();
  auto type = dyn_cast<MemRefType>(argument.getType());
  if (!type)
    return bind(argument, builder.scalarParameter(parameter));

  Scalars sizes;
  for (int64_t k = 0; k < type.getRank(); ++k)
    sizes.push_back(builder.size(parameter, k));
  HostBuffer buffer = makeDense(builder.bufferParameter(parameter), sizes);
  if (!type.getLayout().isIdentity()) {
    auto [strides, offset] = type.getStridesAndOffset();
    for (auto [k, stride] : llvm::enumerate(strides))
      buffer.strides[k] = ShapedType::isStatic(stride)
                              ? builder.index(stride)
                              : builder.stride(parameter, k);
    // The caller passes the first element, wherever the type says it lies.
    if (ShapedType::isStatic(offset) && offset != 0) {
      buffer.offset = builder.index(offset);
      buffer.base = builder.view(
          buffer.base, builder.index(-offset * elementByteSize(type)));
    }
  }
  buffers[argument] = buffer;
}

PointerRegister HostValues::pointTo(Value value, ValueRange indices) {
  HostBuffer source = buffer(value);
  ScalarRegister offset = source.offset;
  for (auto [index, stride] : llvm::zip(indices, source.strides))
    offset = add(offset, multiply(scalar(index), stride));
  return builder.view(
      source.base,
      multiply(offset, builder.index(elementByteSize(typeOf(value)))));
}

std::optional<HostBuffer> HostValues::allocate(Operation *op) {
  MemRefType type = typeOf(op->getResult(0));
  if (!type.getLayout().isIdentity())
    return std::nullopt;
  Scalars sizes = sizesOf(type, op->getOperands());
  ScalarRegister bytes = builder.index(elementByteSize(type));
  for (ScalarRegister size : sizes)
    bytes =
        builder.binary(BinaryOp::MulSaturated, ElementType::Index, bytes, size);
  return makeDense(builder.allocate(bytes), sizes);
}

HostBuffer HostValues::makeGlobal(memref::GetGlobalOp op) {
  auto global = SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
      op, op.getNameAttr());
  if (auto known = globals.find(global); known != globals.end())
    return known->second;

  PointerRegister base = builder.global(globalContents.size());
  globalContents.push_back(takeContents(global));
  return globals[global] = makeDense(base, sizesOf(op.getType(), {}));
}

HostBuffer HostValues::makeSelected(arith::SelectOp op) {
  HostBuffer chosen = declareBuffer(typeOf(op).getRank());
  builder.beginIf(scalar(op.getCondition()));
  assign(chosen, buffer(op.getTrueValue()));
  builder.beginElse();
  assign(chosen, buffer(op.getFalseValue()));
  builder.endIf();
  return chosen;
}

std::optional<HostBuffer> HostValues::makeBuffer(Operation *op) {
  return llvm::TypeSwitch<Operation *, std::optional<HostBuffer>>(op)
      .Case<memref::AllocOp, memref::AllocaOp>(
          [&](auto) { return allocate(op); })
      .Case([&](memref::GetGlobalOp global) { return makeGlobal(global); })
      .Case<memref::CastOp, memref::AssumeAlignmentOp,
            memref::MemorySpaceCastOp>(
          [&](auto) { return buffer(op->getOperand(0)); })
      .Case([&](arith::SelectOp select) { return makeSelected(select); })
      .Case([&](memref::ReinterpretCastOp view) {
        return HostBuffer{buffer(view.getSource()).base,
                          scalar(view.getMixedOffsets().front()),
                          scalars(view.getMixedSizes()),
                          scalars(view.getMixedStrides())};
      })
      .Case([&](memref::ViewOp view) {
        PointerRegister base = pointTo(view.getSource(), view.getByteShift());
        return makeDense(base, sizesOf(view.getType(), view.getSizes()));
      })
      .Default(std::nullopt);
}

void HostValues::bindMetadata(memref::ExtractStridedMetadataOp op) {
  HostBuffer source = buffer(op.getSource());
  bindDense(op.getBaseBuffer(), source.base, {});
  bind(op.getOffset(), source.offset);
  for (size_t k = 0; k < source.sizes.size(); ++k) {
    bind(op.getSizes()[k], source.sizes[k]);
    bind(op.getStrides()[k], source.strides[k]);
  }
}

ScalarRegister HostValues::sizeOf(memref::DimOp op) {
  Scalars sizes = buffer(op.getSource()).sizes;
  if (std::optional<int64_t> k = op.getConstantIndex())
    return 0 <= *k && *k < std::ssize(sizes) ? sizes[*k] : builder.index(0);
  ScalarRegister size = builder.index(0);
  for (auto [k, candidate] : llvm::enumerate(sizes))
    size = builder.select(equals(scalar(op.getIndex()), k), candidate, size);
  return size;
}

bool HostValues::emitBufferOp(Operation *op) {
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    bind(dim, sizeOf(dim));
    return true;
  }
  if (auto address = dyn_cast<memref::ExtractAlignedPointerAsIndexOp>(op)) {
    bind(address, builder.address(buffer(address.getSource()).base));
    return true;
  }
  if (auto metadata = dyn_cast<memref::ExtractStridedMetadataOp>(op)) {
    bindMetadata(metadata);
    return true;
  }
  if (op->getNumResults() != 1 || !isa<MemRefType>(op->getResultTypes()[0]))
    return false;
  std::optional<HostBuffer> made = makeBuffer(op);
  if (made)
    buffers[op->getResult(0)] = *made;
  return made.has_value();
}
