// Every conversion here rounds once, to the nearest value, with ties to even.

#include "codegen/CPU/Rewrite/Rewrite.h"

#include "codegen/Common/NarrowExtrema.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace multiramp;

namespace {

bool isBF16(Type *type) { return type->getScalarType()->isBFloatTy(); }
bool isF16(Type *type) { return type->getScalarType()->isHalfTy(); }

/// Converts scalars or vectors of one shape.
class Converter {
public:
  Converter(IRBuilder<> &builder, Type *shape) : b(builder), shape(shape) {}

  /// Rounds towards an odd last bit, after which rounding to a narrower type
  /// gives what rounding the f64 would have.
  Value *f64ToOddF32(Value *wide) {
    Value *nearest = b.CreateFPTrunc(wide, of(b.getFloatTy()));
    Value *back = b.CreateFPExt(nearest, wide->getType());
    Value *size = abs(wide);
    Value *overshot = b.CreateFCmpOGT(abs(back), size);
    Value *isInexact = b.CreateFCmpONE(back, wide);
    Value *bits = toBits(nearest);
    bits = b.CreateSub(bits, toWord(overshot));
    return toF32(b.CreateOr(bits, toWord(isInexact)));
  }

  /// An f64 that rounds to bf16 as the integer does: bits that it cannot hold
  /// are gathered into one that it can.
  Value *integerToF64(Value *integer, bool isSigned) {
    auto convert = [&](Value *value) {
      return isSigned ? b.CreateSIToFP(value, of(b.getDoubleTy()))
                      : b.CreateUIToFP(value, of(b.getDoubleTy()));
    };
    Value *nearest = convert(integer);
    if (integer->getType()->getScalarSizeInBits() < 64)
      return nearest;
    Value *low = ConstantInt::get(integer->getType(), 0x7ff);
    Value *sticky = b.CreateAdd(b.CreateAnd(integer, low), low);
    Value *high = b.CreateNot(low);
    Value *gathered = b.CreateAnd(b.CreateOr(integer, sticky), high);
    Value *isExact = b.CreateFCmpOLT(
        abs(nearest), ConstantFP::get(nearest->getType(), 0x1p53));
    return b.CreateSelect(isExact, nearest, convert(gathered));
  }

  Value *bf16ToF32(Value *narrow) {
    return toF32(b.CreateShl(toBits(narrow), 16));
  }

  Value *f32ToBF16(Value *value) {
    Value *bits = toBits(value);
    Value *quietNaN = b.CreateOr(b.CreateLShr(bits, 16), 0x40);
    Value *isNaN = b.CreateFCmpUNO(value, value);
    Value *rounded = b.CreateSelect(isNaN, quietNaN, roundOff(bits, 16));
    return fromBits(rounded, b.getBFloatTy());
  }

  Value *f16ToF32(Value *narrow) {
    Value *bits = toBits(narrow);
    Value *moved = b.CreateShl(b.CreateAnd(bits, 0x7fff), 13);
    // A denormal is found as a difference of normal numbers, which holds also
    // where the processor flushes denormals.
    Value *denormal =
        b.CreateFSub(toF32(b.CreateAdd(moved, word(113 << 23))), real(0x1p-14));
    Value *isDenormal = b.CreateICmpULT(moved, word(1 << 23));
    Value *normal = b.CreateAdd(moved, word(112 << 23));
    Value *finite = b.CreateSelect(isDenormal, toBits(denormal), normal);
    Value *isSpecial = b.CreateICmpUGE(moved, word(0x7c00 << 13));
    Value *magnitude =
        b.CreateSelect(isSpecial, b.CreateOr(moved, 0x7f800000), finite);
    return toF32(
        b.CreateOr(magnitude, b.CreateShl(b.CreateAnd(bits, 0x8000), 16)));
  }

  Value *f32ToF16(Value *value) {
    Value *size = abs(value);
    Value *normal = roundOff(b.CreateSub(toBits(size), word(112 << 23)), 13);
    // Near 0.5 the last bit of an f32 is worth that of a denormal f16.
    Value *half = toBits(real(0.5));
    Value *denormal = b.CreateSub(toBits(b.CreateFAdd(size, real(0.5))), half);
    Value *bits =
        b.CreateSelect(b.CreateFCmpOLT(size, real(0x1p-14)), denormal, normal);
    bits =
        b.CreateSelect(b.CreateFCmpOGE(size, real(0x1p16)), word(0x7c00), bits);
    bits = b.CreateSelect(b.CreateFCmpUNO(size, size), word(0x7e00), bits);
    Value *sign = b.CreateAnd(b.CreateLShr(toBits(value), 16), 0x8000);
    return fromBits(b.CreateOr(bits, sign), b.getHalfTy());
  }

private:
  Type *of(Type *element) const { return shape->getWithNewType(element); }
  Value *word(uint32_t value) {
    return ConstantInt::get(of(b.getInt32Ty()), value);
  }
  Value *real(double value) {
    return ConstantFP::get(of(b.getFloatTy()), value);
  }
  Value *abs(Value *value) {
    return b.CreateUnaryIntrinsic(Intrinsic::fabs, value);
  }
  Value *toWord(Value *bits) { return b.CreateZExt(bits, of(b.getInt32Ty())); }
  Value *toBits(Value *value) {
    unsigned width = value->getType()->getScalarSizeInBits();
    return toWord(b.CreateBitCast(value, of(b.getIntNTy(width))));
  }
  Value *toF32(Value *bits) {
    return b.CreateBitCast(bits, of(b.getFloatTy()));
  }
  Value *fromBits(Value *bits, Type *narrow) {
    return b.CreateBitCast(b.CreateTrunc(bits, of(b.getInt16Ty())), of(narrow));
  }

  /// Shifts `count` bits out, rounding to even.
  Value *roundOff(Value *bits, unsigned count) {
    Value *isOdd = b.CreateAnd(b.CreateLShr(bits, count), 1);
    Value *bias = b.CreateAdd(isOdd, word((1U << (count - 1)) - 1));
    return b.CreateLShr(b.CreateAdd(bits, bias), count);
  }

  IRBuilder<> &b;
  Type *shape;
};

/// The value of `instruction`, whose result is bf16, as an f32 that is yet to
/// be rounded; or null if it is left to LLVM.
Value *computeInF32(IRBuilder<> &b, Converter &convert,
                    Instruction &instruction) {
  if (auto *binary = dyn_cast<BinaryOperator>(&instruction)) {
    Value *lhs = convert.bf16ToF32(binary->getOperand(0));
    Value *rhs = convert.bf16ToF32(binary->getOperand(1));
    return b.CreateBinOp(binary->getOpcode(), lhs, rhs);
  }
  if (isa<SIToFPInst, UIToFPInst>(instruction))
    return convert.f64ToOddF32(convert.integerToF64(
        instruction.getOperand(0), isa<SIToFPInst>(instruction)));
  if (!isa<FPTruncInst>(instruction))
    return nullptr;
  Value *wide = instruction.getOperand(0);
  return wide->getType()->getScalarType()->isDoubleTy()
             ? convert.f64ToOddF32(wide)
             : wide;
}

bool isMaskedAccess(const IntrinsicInst &call) {
  return is_contained({Intrinsic::masked_load, Intrinsic::masked_store,
                       Intrinsic::masked_gather, Intrinsic::masked_scatter},
                      call.getIntrinsicID());
}

/// LLVM has no masked access of bf16 for x86, and aborts on one for SVE.
Value *accessAsIntegers(IntrinsicInst &access) {
  IRBuilder<> b(&access);
  auto toIntegers = [&](Type *type) {
    return isBF16(type) ? type->getWithNewType(b.getInt16Ty()) : type;
  };
  SmallVector<Value *> operands;
  for (Value *operand : access.args())
    operands.push_back(
        b.CreateBitCast(operand, toIntegers(operand->getType())));
  CallInst *replacement = b.CreateIntrinsic(toIntegers(access.getType()),
                                            access.getIntrinsicID(), operands);
  // The alignment is an attribute of the pointer.
  for (const Use &operand : access.args())
    if (MaybeAlign alignment = access.getParamAlign(operand.getOperandNo()))
      replacement->addParamAttr(
          operand.getOperandNo(),
          Attribute::getWithAlignment(b.getContext(), *alignment));
  replacement->setAAMetadata(access.getAAMetadata());
  return b.CreateBitCast(replacement, access.getType());
}

bool involves(const Instruction &instruction, bool (*isType)(Type *)) {
  return isType(instruction.getType()) ||
         any_of(instruction.operand_values(), [&](const Value *operand) {
           return isType(operand->getType());
         });
}

/// What replaces `instruction`, or null if it stays. Unlike calls of a routine,
/// these expansions work on whole vectors.
Value *expand(Instruction &instruction, const Target &target) {
  if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
      call && isMaskedAccess(*call) && involves(*call, isBF16))
    return accessAsIntegers(*call);
  Type *type = instruction.getType();
  if (!isBF16(type) && !isF16(type))
    return nullptr;
  IRBuilder<> b(&instruction);
  Converter convert(b, type);
  if (isBF16(type)) {
    Value *exact = computeInF32(b, convert, instruction);
    return exact ? convert.f32ToBF16(exact) : nullptr;
  }
  if (target.triple.isX86() && isa<FPTruncInst>(instruction) &&
      instruction.getOperand(0)->getType()->getScalarType()->isDoubleTy())
    return b.CreateFPTrunc(convert.f64ToOddF32(instruction.getOperand(0)),
                           type);
  return nullptr;
}

/// Defines a routine that LLVM's x86 code generator calls by name.
void defineRoutine(Module &module, StringRef name, Type *from, Type *to,
                   Value *(Converter::*conversion)(Value *)) {
  auto *routine = Function::Create(FunctionType::get(to, from, false),
                                   GlobalValue::InternalLinkage, name, module);
  routine->addFnAttr(Attribute::NoUnwind);
  IRBuilder<> b(BasicBlock::Create(module.getContext(), "", routine));
  Converter convert(b, from);
  b.CreateRet((convert.*conversion)(routine->getArg(0)));
  appendToCompilerUsed(module, routine);
}

} // namespace

void cpu::expandNarrowFloats(Module &module, const Target &target) {
  bool hasBF16 = false;
  bool hasF16 = false;
  for (llvm::Function &function : module) {
    if (target.triple.isX86() && !target.hasFeature("avx512fp16"))
      widenExtrema(function, Type::getHalfTy(module.getContext()));
    for (Instruction &instruction :
         make_early_inc_range(instructions(function))) {
      hasBF16 |= involves(instruction, isBF16);
      hasF16 |= involves(instruction, isF16);
      if (Value *expanded = expand(instruction, target)) {
        instruction.replaceAllUsesWith(expanded);
        instruction.eraseFromParent();
      }
    }
  }
  if (!target.triple.isX86())
    return;

  LLVMContext &context = module.getContext();
  Type *f32 = Type::getFloatTy(context);
  Type *f16 = Type::getHalfTy(context);
  if (hasBF16)
    defineRoutine(module, "__truncsfbf2", f32, Type::getBFloatTy(context),
                  &Converter::f32ToBF16);
  if (hasF16 && !target.hasFeature("f16c")) {
    defineRoutine(module, "__truncsfhf2", f32, f16, &Converter::f32ToF16);
    defineRoutine(module, "__extendhfsf2", f16, f32, &Converter::f16ToF32);
  }
}
