#include "codegen/Common/ArgumentPacker.h"

#include "lib/IR/Elements.h"

using namespace llvm;
using namespace multiramp;
using namespace multiramp::llvmir;
using mlir::MemRefType;

namespace {

/// The order of a memref's values. The strides follow the sizes.
enum DescriptorField { Owner, Base, Offset, FirstSize };

Value *advance(IRBuilder<> &b, MemRefType type, Value *address,
               Value *elements) {
  unsigned bits = 8 * elementByteSize(type);
  return b.CreateGEP(b.getIntNTy(bits), address, elements);
}

/// What goes in `field`, given the values of its parameter.
Value *selectField(IRBuilder<> &b, const ArgumentField &field, mlir::Type type,
                   ArrayRef<Value *> values) {
  if (field.kind == ArgumentField::Scalar)
    return values.front();
  auto memref = cast<MemRefType>(type);
  if (field.kind == ArgumentField::Address) {
    // A static offset is not kept in the descriptor.
    int64_t offset = memref.getStridesAndOffset().second;
    return advance(b, memref, values[Base],
                   mlir::ShapedType::isDynamic(offset) ? values[Offset]
                                                       : b.getInt64(offset));
  }
  int64_t skipped = field.kind == ArgumentField::Size ? 0 : memref.getRank();
  return values[FirstSize + skipped + field.dimension];
}

} // namespace

void llvmir::storeScalar(IRBuilder<> &builder, Value *value, Value *address) {
  if (value->getType()->isIntegerTy(1))
    value = builder.CreateZExt(value, builder.getInt8Ty());
  builder.CreateStore(value, address);
}

LLVMValues llvmir::describeMemRef(IRBuilder<> &builder, MemRefType type,
                                  Value *address, ArrayRef<Value *> dynamic) {
  auto next = [&](int64_t value) {
    return mlir::ShapedType::isDynamic(value) ? dynamic.consume_front()
                                              : builder.getInt64(value);
  };
  auto [staticStrides, offset] = type.getStridesAndOffset();
  if (mlir::ShapedType::isDynamic(offset))
    offset = 0;
  if (offset != 0)
    address = advance(builder, type, address, builder.getInt64(-offset));
  LLVMValues values = {address, address, builder.getInt64(offset)};
  for (int64_t size : type.getShape())
    values.push_back(next(size));

  LLVMValues strides(type.getRank(), builder.getInt64(1));
  if (type.getLayout().isIdentity())
    for (int64_t dim = type.getRank() - 1; dim > 0; --dim)
      strides[dim - 1] =
          builder.CreateMul(strides[dim], values[FirstSize + dim]);
  else
    transform(staticStrides, strides.begin(), next);
  append_range(values, strides);
  return values;
}

Value *ArgumentPacker::getAddress(Value *block, uint64_t offset) {
  return b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), block, offset);
}

Value *ArgumentPacker::getExtraPointer(Value *block, unsigned index) {
  return getAddress(block, alignTo(layout.bytes, 8) + 8 * index);
}

LLVMValues ArgumentPacker::load(Value *block, llvm::Function &callee) {
  auto read = [&](unsigned index, Type *type) {
    return b.CreateLoad(type, getAddress(block, layout.fields[index].offset));
  };
  return unpack(read, callee);
}

LLVMValues ArgumentPacker::unpack(function_ref<Value *(unsigned, Type *)> read,
                                  llvm::Function &callee) {
  LLVMValues values;
  for (auto [parameter, type] : enumerate(parameters)) {
    LLVMValues fields;
    for (auto [index, field] : enumerate(layout.fields)) {
      if (field.parameter != parameter)
        continue;
      Type *stored = field.kind == ArgumentField::Scalar ||
                             field.kind == ArgumentField::Address
                         ? callee.getArg(values.size())->getType()
                         : b.getInt64Ty();
      fields.push_back(stored->isIntegerTy(1)
                           ? b.CreateIsNotNull(read(index, b.getInt8Ty()))
                           : read(index, stored));
    }
    if (auto memref = dyn_cast<MemRefType>(type))
      fields = describeMemRef(b, memref, fields.front(),
                              ArrayRef(fields).drop_front());
    append_range(values, fields);
  }
  return values;
}

Value *ArgumentPacker::store(llvm::Function &caller, unsigned extraPointers) {
  Value *block = b.CreateAlloca(ArrayType::get(
      b.getInt64Ty(), divideCeil(layout.bytes, 8) + extraPointers));
  LLVMValues values(make_pointer_range(caller.args()));
  SmallVector<size_t> starts = {0};
  for (mlir::Type type : parameters) {
    auto memref = dyn_cast<MemRefType>(type);
    starts.push_back(starts.back() +
                     (memref ? FirstSize + 2 * memref.getRank() : 1));
  }
  for (const ArgumentField &field : layout.fields) {
    ArrayRef<Value *> own =
        ArrayRef(values).drop_front(starts[field.parameter]);
    Value *value = selectField(b, field, parameters[field.parameter], own);
    storeScalar(b, value, getAddress(block, field.offset));
  }
  return block;
}
