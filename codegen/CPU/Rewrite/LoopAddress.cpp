#include "codegen/CPU/Rewrite/LoopAddress.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using multiramp::cpu::LoopAddress;

/// Bounds the work on one address.
static constexpr unsigned maxSteps = 32;

LoopAddress::LoopAddress(Use &use, const Loop &loop, const DataLayout &layout)
    : use(&use), pointer(use.get()), loop(&loop) {
  while (auto *step = dyn_cast<GEPOperator>(pointer)) {
    if ((!isMoving(step) && !step->hasAllConstantIndices()) ||
        step->getNumIndices() != 1 ||
        !step->getOperand(1)->getType()->isIntegerTy(64))
      break;
    add(step->getOperand(1),
        layout.getTypeAllocSize(step->getSourceElementType()));
    pointer = step->getPointerOperand();
  }
}

void LoopAddress::add(Value *value, uint64_t factor) {
  Value *lhs = nullptr, *rhs = nullptr;
  uint64_t number = 0;
  bool looksInside = ++steps <= maxSteps;
  if (match(value, m_ConstantInt(number))) {
    constant += factor * number;
  } else if (looksInside &&
             match(value, m_AddLike(m_Value(lhs), m_Value(rhs))) &&
             (isMoving(value) || isa<ConstantInt>(rhs))) {
    add(lhs, factor);
    add(rhs, factor);
  } else if (!isMoving(value)) {
    fixed.emplace_back(value, factor);
  } else if (looksInside && match(value, m_Sub(m_Value(lhs), m_Value(rhs)))) {
    add(lhs, factor);
    add(rhs, -factor);
  } else if (looksInside &&
             match(value, m_Mul(m_Value(lhs), m_ConstantInt(number)))) {
    add(lhs, factor * number);
  } else if (looksInside &&
             match(value, m_Shl(m_Value(lhs), m_ConstantInt(number))) &&
             number < 64) {
    add(lhs, factor << number);
  } else {
    moving.emplace_back(value, factor);
  }
}

Value *multiramp::cpu::advance(IRBuilder<> &b, Value *pointer,
                               const LinearTerms &sum) {
  for (auto [value, factor] : sum)
    pointer = b.CreatePtrAdd(
        pointer, factor == 1 ? value : b.CreateMul(value, b.getInt64(factor)));
  return pointer;
}

void multiramp::cpu::emitPrefetch(IRBuilder<> &b, Value *pointer,
                                  int64_t bytes) {
  b.CreateIntrinsic(Intrinsic::prefetch, pointer->getType(),
                    {b.CreatePtrAdd(pointer, b.getInt64(bytes)),
                     /*isWrite=*/b.getInt32(0), /*locality=*/b.getInt32(3),
                     /*isData=*/b.getInt32(1)});
}
