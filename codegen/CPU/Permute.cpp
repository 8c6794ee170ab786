#include "codegen/CPU/Permute.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace multiramp;
using namespace multiramp::cpu;

namespace {

/// An instruction that looks one register of indices up.
struct Permutation {
  std::string intrinsic;
  /// The registers that hold its table, and how many bits of it each has.
  unsigned tableRegisters, tableBits;
  unsigned registerBits;
};

/// The best instruction for a table of `tableBits` with elements of `bits`, and
/// `indexBits` of indices.
std::optional<Permutation> choosePermutation(const Target &target,
                                             unsigned bits, unsigned tableBits,
                                             unsigned indexBits) {
  if (target.triple.isAArch64()) {
    unsigned registers = std::clamp(tableBits / 128, 1U, 4U);
    if (bits == 8)
      return Permutation{"llvm.aarch64.neon.tbl" + utostr(registers), registers,
                         128, 128};
    return std::nullopt;
  }
  unsigned widest = target.machine.vectorBits;
  if (widest == 512 &&
      (bits > 8 || (tableBits > 128 && target.hasFeature("avx512vbmi")))) {
    constexpr StringLiteral one[] = {"qi", "hi", "si", "di"},
                            two[] = {"qi", "hi", "d", "q"};
    unsigned size = Log2_32(bits / 8);
    if (tableBits <= 512)
      return Permutation{
          ("llvm.x86.avx512.permvar." + one[size] + ".512").str(), 1, 512, 512};
    return Permutation{
        ("llvm.x86.avx512.vpermi2var." + two[size] + ".512").str(), 2, 512,
        512};
  }
  if (widest == 256 && bits == 32)
    return Permutation{"llvm.x86.avx2.permd", 1, 256, 256};
  if (bits != 8 || !target.hasFeature("ssse3"))
    return std::nullopt;
  unsigned width = std::clamp(bit_ceil(indexBits), 128U, widest);
  return Permutation{width == 128   ? "llvm.x86.ssse3.pshuf.b.128"
                     : width == 256 ? "llvm.x86.avx2.pshuf.b"
                                    : "llvm.x86.avx512.pshuf.b.512",
                     1, 128, width};
}

/// `count` lanes that repeat the `period` lanes from `first` on. The vector
/// itself repeats past its end.
Value *takeLanes(IRBuilder<> &b, Value *vector, unsigned first, unsigned period,
                 unsigned count) {
  SmallVector<int> mask;
  for (unsigned lane = 0; lane < count; ++lane)
    mask.push_back((first + lane % period) % countLanes(vector));
  return b.CreateShuffleVector(vector, mask);
}

/// Looks one register of `indices` up in `length` entries from `first` on. A
/// table too long for the instruction is halved, and an index bit selects.
Value *permuteRegister(IRBuilder<> &b, const Permutation &form, Value *table,
                       unsigned first, unsigned length, Value *indices) {
  unsigned entries = form.tableBits / indices->getType()->getScalarSizeInBits();
  unsigned reach = form.tableRegisters * entries;
  if (length > reach) {
    unsigned half = length / 2;
    Value *low = permuteRegister(b, form, table, first, half, indices);
    Value *high = permuteRegister(b, form, table, first + half, half, indices);
    return b.CreateSelect(b.CreateIsNull(b.CreateAnd(indices, half)), low,
                          high);
  }
  if (countLanes(table) > reach)
    indices = b.CreateAnd(indices, reach - 1);
  SmallVector<Value *> operands;
  for (unsigned part = 0; part < form.tableRegisters; ++part)
    operands.push_back(takeLanes(b, table, first + part * entries, entries,
                                 countLanes(indices)));
  // x86 takes the indices between two tables, and Arm after all of them.
  bool isX86 = StringRef(form.intrinsic).starts_with("llvm.x86");
  operands.insert(isX86 ? operands.begin() + 1 : operands.end(), indices);
  return b.CreateIntrinsic(indices->getType(),
                           Intrinsic::lookupIntrinsicID(form.intrinsic),
                           operands);
}

Value *permuteAsBytes(IRBuilder<> &b, const Target &target, Value *table,
                      Value *indices) {
  Type *type = indices->getType();
  unsigned bits = type->getScalarSizeInBits(), size = bits / 8;
  auto toBytes = [&](Value *vector) {
    return b.CreateBitCast(
        vector, FixedVectorType::get(b.getInt8Ty(), countLanes(vector) * size));
  };
  // Byte k of an element has the index `size * index + k`.
  Value *starts = b.CreateShuffleVector(
      toBytes(b.CreateShl(indices, Log2_32(size))),
      map_to_vector(seq<int>(countLanes(indices) * size),
                    [&](int byte) -> int { return byte / size * size; }));
  Value *offsets = toBytes(
      ConstantInt::get(type, APInt(64, 0x0706050403020100).trunc(bits)));
  Value *bytes = b.CreateOr(starts, offsets);
  return b.CreateBitCast(permute(b, target, toBytes(table), bytes), type);
}

Value *permuteLaneByLane(IRBuilder<> &b, Value *table, Value *indices) {
  Value *result = PoisonValue::get(indices->getType());
  for (uint64_t lane = 0; lane < countLanes(indices); ++lane)
    result = b.CreateInsertElement(
        result,
        b.CreateExtractElement(table, b.CreateExtractElement(indices, lane)),
        lane);
  return result;
}

} // namespace

Value *cpu::permute(IRBuilder<> &b, const Target &target, Value *table,
                    Value *indices) {
  unsigned bits = table->getType()->getScalarSizeInBits();
  unsigned count = countLanes(indices);
  std::optional<Permutation> form =
      choosePermutation(target, bits, bits * countLanes(table), bits * count);
  if (!form)
    return bits > 8 ? permuteAsBytes(b, target, table, indices)
                    : permuteLaneByLane(b, table, indices);

  unsigned width = form->registerBits / bits;
  SmallVector<Value *> parts;
  for (unsigned first = 0; first < count; first += width)
    parts.push_back(
        permuteRegister(b, *form, table, 0, countLanes(table),
                        takeLanes(b, indices, first, width, width)));
  return takeLanes(
      b, parts.size() > 1 ? concatenateVectors(b, parts) : parts.front(), 0,
      count, count);
}
