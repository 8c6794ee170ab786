// A quotient of n-bit integers that is not whole lies at least a 2^-n part of
// itself from the nearest whole number. So in floats with more than n bits,
// rounding never carries it there, and truncation gives the exact result.

#include "codegen/CPU/Rewrite/Rewrite.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

/// For fewer, the conversions cost more than scalar divisions.
static constexpr unsigned minLanes = 4;

static bool suitsFloats(const Instruction &division) {
  auto *type = dyn_cast<FixedVectorType>(division.getType());
  return division.isIntDivRem() && type && type->getNumElements() >= minLanes &&
         type->getScalarSizeInBits() <= 32 &&
         !isa<Constant>(division.getOperand(1));
}

static Value *divideAsFloats(Instruction &division) {
  IRBuilder<> b(&division);
  Type *type = division.getType();
  unsigned opcode = division.getOpcode();
  bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  bool isNarrow = type->getScalarSizeInBits() <= 16;
  Type *words = type->getWithNewBitWidth(32);
  Type *reals =
      type->getWithNewType(isNarrow ? b.getFloatTy() : b.getDoubleTy());
  // Before AVX-512, only signed conversions are single instructions.
  bool fitsSigned = isSigned || isNarrow;
  auto toReals = [&](Value *lanes) {
    lanes = b.CreateIntCast(lanes, words, isSigned);
    return fitsSigned ? b.CreateSIToFP(lanes, reals)
                      : b.CreateUIToFP(lanes, reals);
  };
  Value *dividend = division.getOperand(0), *divisor = division.getOperand(1);
  Value *numerator = toReals(dividend);
  Value *ratio = b.CreateFDiv(numerator, toReals(divisor));
  Value *quotient = b.CreateTrunc(fitsSigned ? b.CreateFPToSI(ratio, words)
                                             : b.CreateFPToUI(ratio, words),
                                  type);
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv)
    return quotient;
  return b.CreateSub(dividend, b.CreateMul(quotient, divisor));
}

void multiramp::cpu::expandDivisions(Module &module) {
  for (llvm::Function &function : module)
    for (Instruction &division : make_early_inc_range(instructions(function)))
      if (suitsFloats(division)) {
        division.replaceAllUsesWith(divideAsFloats(division));
        division.eraseFromParent();
      }
}
