// Most of these faults are combines that need to see where a value comes from,
// so an empty inline assembly statement between the two prevents them, at the
// cost of no instruction. `llvm.arithmetic.fence` cannot serve: on a uniform
// value it gives invalid machine code.

#include "codegen/AMDGPU/Workarounds.h"

#include "codegen/Common/NarrowExtrema.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Pass.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

/// The same value, of which LLVM knows nothing.
Value *hide(IRBuilder<> &b, Value *value) {
  Type *type = value->getType();
  if (auto *vector = dyn_cast<FixedVectorType>(type)) {
    Value *lanes = PoisonValue::get(type);
    for (unsigned lane : seq(vector->getNumElements()))
      lanes = b.CreateInsertElement(
          lanes, hide(b, b.CreateExtractElement(value, lane)), lane);
    return lanes;
  }
  unsigned width = type->getScalarSizeInBits();
  Type *bits = b.getIntNTy(width);
  Type *registers = b.getIntNTy(alignTo(width, 32));
  CallInst *copy = b.CreateCall(
      InlineAsm::get(FunctionType::get(registers, registers, false), "", "=v,0",
                     /*hasSideEffects=*/false),
      b.CreateZExt(b.CreateBitCast(value, bits), registers));
  copy->setDoesNotAccessMemory();
  copy->setDoesNotThrow();
  return b.CreateBitCast(b.CreateTrunc(copy, bits), type);
}

void hideOperand(Instruction &instruction, unsigned index) {
  IRBuilder<> b(&instruction);
  instruction.setOperand(index, hide(b, instruction.getOperand(index)));
}

unsigned countActiveBits(Instruction &user, unsigned operand) {
  return computeKnownBits(user.getOperand(operand), user.getDataLayout())
      .countMaxActiveBits();
}

/// Integers that seem to have 24 bits or fewer are divided in f32. The quotient
/// can then be one too large from 23 bits on, and a signed one is cut to the
/// width of the operands, where the least value over -1 does not fit. A signed
/// division of 64 bits that seems to have 32 is cut in the same way.
void guardDivision(Instruction &division) {
  constexpr unsigned exactBits = 22;
  Value *dividend = division.getOperand(0), *divisor = division.getOperand(1);
  unsigned width = division.getType()->getScalarSizeInBits();
  bool isSigned = division.getOpcode() == Instruction::SDiv ||
                  division.getOpcode() == Instruction::SRem;
  bool becomesProduct =
      width <= 32 ? isa<Constant>(divisor) : match(divisor, m_Power2());
  if (width <= exactBits || becomesProduct ||
      (countActiveBits(division, 0) <= exactBits &&
       countActiveBits(division, 1) <= exactBits))
    return;
  // Hiding only the low word keeps a wide division of narrow values cheap.
  bool fitsWord =
      isSigned
          ? ComputeMaxSignificantBits(dividend, division.getDataLayout()) < 32
          : countActiveBits(division, 0) <= 32;
  if (!fitsWord)
    return hideOperand(division, 0);
  IRBuilder<> b(&division);
  Value *word = hide(
      b, b.CreateIntCast(dividend, dividend->getType()->getWithNewBitWidth(32),
                         isSigned));
  division.setOperand(0, b.CreateIntCast(word, dividend->getType(), isSigned));
}

/// A product that is rounded to 16 bits becomes a fused multiply-add with +0,
/// which turns -0 into +0.
void guardRounding(FPTruncInst &rounding) {
  if (rounding.getSrcTy()->getScalarType()->isFloatTy())
    hideOperand(rounding, 0);
}

/// `select(x != k, y, k)` becomes `select(x != k, y, x)` for a normal constant
/// `k`, even where the comparison is false because `x` is NaN.
void guardComparison(FCmpInst &comparison) {
  const APFloat *constant = nullptr;
  if (!is_contained({CmpInst::FCMP_ONE, CmpInst::FCMP_UEQ},
                    comparison.getPredicate()) ||
      (match(comparison.getOperand(1), m_APFloat(constant)) &&
       !constant->isNormal()))
    return;
  hideOperand(comparison, 0);
  hideOperand(comparison, 1);
}

/// No instruction is selected for a conversion from bf16 to i1.
void widenBFloat(Instruction &conversion) {
  Value *source = conversion.getOperand(0);
  if (!source->getType()->getScalarType()->isBFloatTy())
    return;
  IRBuilder<> b(&conversion);
  conversion.setOperand(
      0,
      b.CreateFPExt(source, source->getType()->getWithNewType(b.getFloatTy())));
}

Intrinsic::ID getIntrinsic(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

/// The combine that finds byte dot products in sums of products takes other ops
/// for additions, and cuts a sum of 64 bits to 32. It runs only if the chip has
/// both the signed and the unsigned instruction. Gives the features that turn
/// off one that `kernel` does not call, or nothing if it calls both.
std::optional<StringRef> getFeaturesWithoutDotCombine(const Function &kernel) {
  auto calls = [&](Intrinsic::ID id) {
    return is_contained(map_range(instructions(kernel), getIntrinsic), id);
  };
  if (!calls(Intrinsic::amdgcn_udot4))
    return "-dot7-insts";
  if (!calls(Intrinsic::amdgcn_sdot4) && !calls(Intrinsic::amdgcn_sudot4))
    return "-dot1-insts,-dot8-insts";
  return std::nullopt;
}

/// The operands of a 24-bit multiplication lose the masks that it does not
/// need. With a result of 64 bits it is then fused into a 32-bit multiply-add,
/// which does need them.
void guardWideProduct(Instruction &product) {
  if (countActiveBits(product, 0) + countActiveBits(product, 1) > 32) {
    for (unsigned index : {0, 1})
      if (!isa<Constant>(product.getOperand(index)))
        hideOperand(product, index);
    return;
  }
  IRBuilder<> b(&product);
  Value *word =
      b.CreateIntrinsic(b.getInt32Ty(), Intrinsic::amdgcn_mul_u24,
                        {product.getOperand(0), product.getOperand(1)});
  product.replaceAllUsesWith(b.CreateZExt(word, product.getType()));
  product.eraseFromParent();
}

bool isProduct(const Instruction &instruction) {
  return instruction.getOpcode() == Instruction::Mul ||
         is_contained({Intrinsic::amdgcn_mul_u24, Intrinsic::amdgcn_mul_i24},
                      getIntrinsic(instruction));
}

void hideResult(Instruction &instruction) {
  auto uses = to_vector(make_pointer_range(instruction.uses()));
  IRBuilder<> b(instruction.getNextNode());
  Value *hidden = hide(b, &instruction);
  for (Use *use : uses)
    use->set(hidden);
}

struct GuardProducts : FunctionPass {
  static inline char id = 0;
  GuardProducts() : FunctionPass(id) {}

  StringRef getPassName() const override { return "Guard products"; }

  bool runOnFunction(Function &kernel) override {
    for (Instruction &instruction : make_early_inc_range(instructions(kernel)))
      if (getIntrinsic(instruction) == Intrinsic::amdgcn_mul_u24 &&
          instruction.getType()->isIntegerTy(64))
        guardWideProduct(instruction);
    if (!getFeaturesWithoutDotCombine(kernel))
      for (Instruction &instruction : instructions(kernel))
        if (isProduct(instruction))
          hideResult(instruction);
    return true;
  }
};

} // namespace

void multiramp::amdgpu::avoidMiscompiles(Function &kernel) {
  for (Instruction &instruction : instructions(kernel)) {
    if (instruction.isIntDivRem())
      guardDivision(instruction);
    else if (auto *rounding = dyn_cast<FPTruncInst>(&instruction))
      guardRounding(*rounding);
    else if (auto *comparison = dyn_cast<FCmpInst>(&instruction))
      guardComparison(*comparison);
    else if (isa<FPToSIInst, FPToUIInst>(instruction))
      widenBFloat(instruction);
  }
  widenExtrema(kernel, Type::getBFloatTy(kernel.getContext()));
  // A product of bf16 is rounded from f32 too, but only in the code generator.
  std::string features = "-fma-mix-bf16-insts";
  // `v_bitop3` can get a wrong truth table if the ops it replaces share a
  // value.
  features += ",-bitop3-insts";
  if (std::optional<StringRef> dots = getFeaturesWithoutDotCombine(kernel))
    features += ("," + *dots).str();
  kernel.addFnAttr("target-features", features);
}

Pass *multiramp::amdgpu::createGuardProductsPass() { return new GuardProducts; }
