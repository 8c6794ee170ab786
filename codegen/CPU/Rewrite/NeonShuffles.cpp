// LLVM picks NEON's best instruction for a shuffle in only some of the ways to
// write it.

#include "codegen/CPU/Rewrite/Rewrite.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr unsigned registerBits = 128;

unsigned getBits(const Value *value) {
  return value->getType()->getPrimitiveSizeInBits();
}

/// The mask of the same shuffle on lanes of `bits`, or an empty one.
SmallVector<int> getMaskForLanes(const ShuffleVectorInst &shuffle,
                                 unsigned bits) {
  unsigned ownBits = shuffle.getType()->getScalarSizeInBits();
  SmallVector<int> mask;
  if (ownBits < 8 || ownBits > bits || getBits(shuffle.getOperand(0)) % bits ||
      !widenShuffleMaskElts(bits / ownBits, shuffle.getShuffleMask(), mask))
    return {};
  return mask;
}

Value *castToLanes(IRBuilder<> &b, Value *value, unsigned bits) {
  return b.CreateBitCast(
      value, FixedVectorType::get(b.getIntNTy(bits), getBits(value) / bits));
}

/// The low halves of two registers are one `zip1`. On narrower lanes LLVM sees
/// a concatenation, which takes a copy and an insertion.
Value *zipLowHalves(IRBuilder<> &b, ShuffleVectorInst &shuffle) {
  SmallVector<int> mask = getMaskForLanes(shuffle, 64);
  if (getBits(shuffle.getOperand(0)) != registerBits ||
      !equal(mask, ArrayRef{0, 2}))
    return nullptr;
  Value *first = castToLanes(b, shuffle.getOperand(0), 64);
  Value *second = castToLanes(b, shuffle.getOperand(1), 64);
  return b.CreateShuffleVector(first, second, mask);
}

/// Multiplications and dot products can read a factor from one lane. LLVM would
/// broadcast it first, which takes the issue slot of a multiplication in the
/// vector unit.
Value *repeatLane(IRBuilder<> &b, Value *element, unsigned lanes) {
  Value *vector = b.CreateInsertElement(
      FixedVectorType::get(element->getType(), lanes), element, uint64_t{0});
  // Freezing hides where the lane came from.
  return b.CreateShuffleVector(b.CreateFreeze(vector), SmallVector<int>(lanes));
}

/// Where the signs are the same, LLVM looks for a lane in the last factor only.
void makeLastFactor(Value &factor) {
  for (User *user : to_vector(factor.users())) {
    auto *dot = dyn_cast<IntrinsicInst>(user);
    if (dot &&
        (dot->getIntrinsicID() == Intrinsic::aarch64_neon_sdot ||
         dot->getIntrinsicID() == Intrinsic::aarch64_neon_udot) &&
        dot->getArgOperand(1) == &factor)
      dot->getArgOperandUse(1).swap(dot->getArgOperandUse(2));
  }
}

/// The factor of a dot product: four bytes, repeated.
Value *repeatBytes(IRBuilder<> &b, ShuffleVectorInst &shuffle) {
  SmallVector<int> mask = getMaskForLanes(shuffle, 32);
  Value *source = shuffle.getOperand(0);
  if (shuffle.getType()->getScalarSizeInBits() != 8 || mask.empty() ||
      !all_equal(mask) || mask[0] < 0 || mask[0] * 32U >= getBits(source))
    return nullptr;
  makeLastFactor(shuffle);
  if (getBits(source) > 32)
    return b.CreateShuffleVector(castToLanes(b, source, 32), mask);
  return repeatLane(b, b.CreateBitCast(source, b.getInt32Ty()), mask.size());
}

Value *repeatLoadedFactor(IRBuilder<> &b, ShuffleVectorInst &shuffle) {
  auto multiplies = [&](User *user) {
    return cast<Instruction>(user)->getParent() == shuffle.getParent() &&
           match(user, m_CombineOr(m_FMul(m_Value(), m_Value()),
                                   m_Intrinsic<Intrinsic::fma>()));
  };
  Value *element = getSplatValue(&shuffle);
  if (!isa_and_present<LoadInst>(element) || getBits(element) < 32 ||
      !all_of(shuffle.users(), multiplies))
    return nullptr;
  return repeatLane(b, element, shuffle.getShuffleMask().size());
}

Value *rewrite(ShuffleVectorInst &shuffle) {
  IRBuilder<> b(&shuffle);
  for (auto *rule : {zipLowHalves, repeatBytes, repeatLoadedFactor})
    if (Value *better = rule(b, shuffle))
      return b.CreateBitCast(better, shuffle.getType());
  return nullptr;
}

} // namespace

void multiramp::cpu::suitShufflesToNeon(Module &module) {
  for (llvm::Function &function : module) {
    for (Instruction &instruction :
         make_early_inc_range(instructions(function))) {
      auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction);
      if (!shuffle || getBits(shuffle) != registerBits)
        continue;
      if (Value *better = rewrite(*shuffle)) {
        shuffle->replaceAllUsesWith(better);
        shuffle->eraseFromParent();
      }
    }
  }
}
