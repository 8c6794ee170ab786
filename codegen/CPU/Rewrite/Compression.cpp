// A compressing store writes the active lanes to consecutive elements, and
// touches nothing after them.

#include "codegen/CPU/Rewrite/Rewrite.h"

#include "codegen/CPU/Permute.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace multiramp;
using namespace multiramp::cpu;

namespace {

/// A table has a row for each mask, so it serves at most this many lanes.
constexpr unsigned maxTableLanes = 8;

class Compressor {
public:
  Compressor(IntrinsicInst &store, const Target &target)
      : b(&store), store(store), target(target) {}

  void expand();

private:
  bool hasInstruction(unsigned bits) const {
    return target.machine.vectorBits == 512 &&
           (bits >= 32 || target.hasFeature("avx512vbmi2"));
  }
  Value *loadPositions(Value *mask, unsigned lanes, unsigned parts);
  Value *packByTable(Value *lanes, Value *mask);
  void storeFirst(Value *packed, Value *count, Value *address);
  void storeFirstUnmasked(Value *packed, Value *count, Value *address);

  IRBuilder<> b;
  IntrinsicInst &store;
  const Target &target;
};

} // namespace

/// The positions of the lanes whose bits are set in `mask`, as bytes. Each lane
/// is moved as `parts` neighbouring ones.
Value *Compressor::loadPositions(Value *mask, unsigned lanes, unsigned parts) {
  Module &module = *store.getModule();
  std::string name =
      ("mr.active_lanes." + Twine(lanes) + "x" + Twine(parts)).str();
  GlobalVariable *table = module.getNamedGlobal(name);
  unsigned length = lanes * parts;
  if (!table) {
    SmallVector<uint8_t> rows;
    for (unsigned bits = 0; bits < 1U << lanes; ++bits) {
      for (unsigned part = 0; part < length; ++part)
        if (bits >> (part / parts) & 1)
          rows.push_back(part);
      rows.resize(size_t{bits + 1} * length);
    }
    Constant *data = ConstantDataArray::get(b.getContext(), rows);
    table = new GlobalVariable(module, data->getType(), /*isConstant=*/true,
                               GlobalValue::PrivateLinkage, data, name);
    table->setAlignment(Align(length));
  }
  Type *row = FixedVectorType::get(b.getInt8Ty(), length);
  return b.CreateAlignedLoad(row, b.CreateGEP(row, table, mask), Align(length));
}

/// Up to 128 bits are moved as bytes, and more as 32-bit words.
Value *Compressor::packByTable(Value *lanes, Value *mask) {
  unsigned bits = lanes->getType()->getScalarSizeInBits(),
           count = countLanes(lanes);
  unsigned partBits = count * bits > 128 ? 32 : 8;
  Value *positions = loadPositions(mask, count, bits / partBits);
  Type *parts = positions->getType()->getWithNewBitWidth(partBits);
  Value *source = b.CreateBitCast(lanes, parts);
  return b.CreateBitCast(
      permute(b, target, source, b.CreateZExt(positions, parts)),
      lanes->getType());
}

/// Without masks, there is one store for each bit of `count`. Those of the bits
/// that are not set go to the stack, since a branch would be mispredicted.
void Compressor::storeFirstUnmasked(Value *packed, Value *count,
                                    Value *address) {
  BasicBlock &entry = store.getFunction()->getEntryBlock();
  Type *element = packed->getType()->getScalarType();
  unsigned lanes = countLanes(packed);
  auto *unused = new AllocaInst(packed->getType(), 0, nullptr, Align(16), "",
                                entry.begin());
  for (unsigned size = lanes; size > 0; size /= 2) {
    Value *taken = b.CreateAnd(count, size);
    Value *isTaken = b.CreateIsNotNull(taken);
    Value *first =
        b.CreateShuffleVector(packed, createSequentialMask(0, size, 0));
    b.CreateAlignedStore(first, b.CreateSelect(isTaken, address, unused),
                         Align());
    // A full vector leaves no other bit set.
    if (size == lanes || size == 1)
      continue;
    address = b.CreateGEP(element, address, taken);
    Value *rest =
        b.CreateShuffleVector(packed, createSequentialMask(size, size, 0));
    packed = b.CreateSelect(isTaken, rest, first);
  }
}

void Compressor::storeFirst(Value *packed, Value *count, Value *address) {
  unsigned bits = packed->getType()->getScalarSizeInBits(),
           lanes = countLanes(packed);
  if (target.machine.maskedBits == 0 || bits < target.machine.maskedBits)
    return storeFirstUnmasked(packed, count, address);
  Value *mask = nullptr;
  if (target.machine.hasFastMaskedStores && lanes < 64) {
    Value *ones = b.CreateNot(b.CreateShl(b.getInt64(-1), count));
    mask = b.CreateBitCast(b.CreateTrunc(ones, b.getIntNTy(lanes)),
                           FixedVectorType::get(b.getInt1Ty(), lanes));
  } else {
    Value *limit =
        b.CreateVectorSplat(lanes, b.CreateTrunc(count, b.getIntNTy(bits)));
    mask = b.CreateICmpSLT(b.CreateStepVector(packed->getType()), limit);
  }
  b.CreateMaskedStore(packed, address, Align(), mask);
}

void Compressor::expand() {
  Value *values = store.getArgOperand(0), *address = store.getArgOperand(1),
        *mask = store.getArgOperand(2);
  auto *type = VectorType::getInteger(cast<VectorType>(values->getType()));
  values = b.CreateBitCast(values, type);
  unsigned bits = type->getScalarSizeInBits(), total = countLanes(values);
  unsigned width = target.machine.vectorBits / bits;
  if (!hasInstruction(bits))
    width = std::min(width, maxTableLanes);
  width = std::min(width, std::max(bit_ceil(total), 2U));

  for (unsigned first = 0; first < total; first += width) {
    auto chunkOf = [&](Value *vector) {
      SmallVector<int> lanes;
      for (unsigned lane = first; lane < first + width; ++lane)
        lanes.push_back(std::min(lane, total));
      return b.CreateShuffleVector(
          vector, Constant::getNullValue(vector->getType()), lanes);
    };
    Value *lanes = chunkOf(values), *active = chunkOf(mask);
    Value *activeBits = b.CreateZExt(
        b.CreateBitCast(active, b.getIntNTy(width)), b.getInt64Ty());
    Value *count = b.CreateUnaryIntrinsic(Intrinsic::ctpop, activeBits);
    // Merging into the source spares some processors a false dependence.
    Value *packed =
        hasInstruction(bits)
            ? b.CreateIntrinsic(Intrinsic::experimental_vector_compress,
                                lanes->getType(), {lanes, active, lanes})
            : packByTable(lanes, activeBits);
    storeFirst(packed, count, address);
    address = b.CreateGEP(type->getElementType(), address, count);
  }
  store.eraseFromParent();
}

void cpu::expandCompressingStores(Module &module, const Target &target) {
  for (llvm::Function &function : module)
    for (Instruction &instruction :
         make_early_inc_range(instructions(function)))
      if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
          call && call->getIntrinsicID() == Intrinsic::masked_compressstore)
        Compressor(*call, target).expand();
}
