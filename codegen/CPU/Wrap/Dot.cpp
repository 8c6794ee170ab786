// `mr.dot` of four bytes or two words into 32 bits, on at most one register.
// Instructions that saturate, such as `vpmaddubsw`, are never used.

#include "codegen/CPU/Wrap/Wrap.h"

#include "codegen/CPU/Permute.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace multiramp;
using namespace multiramp::cpu;

namespace {

struct Factor {
  Value *lanes;
  bool isUnsigned;
};

class DotBuilder {
public:
  DotBuilder(IRBuilder<> &builder, const Target &target)
      : b(builder), target(target) {}

  /// If the signs differ, `lhs` is the unsigned one.
  Value *build(Value *acc, Factor lhs, Factor rhs) {
    if (!target.triple.isX86())
      return addBytesOnArm(acc, lhs, rhs);
    if (lhs.lanes->getType()->getScalarSizeInBits() == 16)
      return addWordsOnX86(acc, lhs.lanes, rhs.lanes);
    return addBytesOnX86(acc, lhs, rhs);
  }

private:
  Value *call(const Twine &name, Value *acc, ArrayRef<Value *> operands,
              ArrayRef<Type *> overloads = {}) {
    llvm::Function *intrinsic = Intrinsic::getOrInsertDeclaration(
        b.GetInsertBlock()->getModule(),
        Intrinsic::lookupIntrinsicID(name.str()), overloads);
    SmallVector<Value *> arguments;
    for (auto [operand, parameter] : zip(operands, intrinsic->args()))
      arguments.push_back(b.CreateBitCast(operand, parameter.getType()));
    return b.CreateBitCast(b.CreateCall(intrinsic, arguments), acc->getType());
  }

  static unsigned getBits(Value *acc) { return 32 * countLanes(acc); }

  bool hasVNNI(Value *acc) const {
    return target.hasFeature("avx512vnni") ||
           (target.hasFeature("avxvnni") && getBits(acc) <= 256);
  }

  Value *addWordsOnX86(Value *acc, Value *lhs, Value *rhs) {
    unsigned bits = getBits(acc);
    if (hasVNNI(acc))
      return call("llvm.x86.avx512.vpdpwssd." + Twine(bits), acc,
                  {acc, lhs, rhs});
    StringRef name = bits == 128   ? "llvm.x86.sse2.pmadd.wd"
                     : bits == 256 ? "llvm.x86.avx2.pmadd.wd"
                                   : "llvm.x86.avx512.pmaddw.d.512";
    return b.CreateAdd(acc, call(name, acc, {lhs, rhs}));
  }

  /// The even or the odd bytes, each extended in the word where it lies.
  Value *extendBytes(Factor factor, bool odd) {
    Value *words = b.CreateBitCast(
        factor.lanes,
        FixedVectorType::get(b.getInt16Ty(), countLanes(factor.lanes) / 2));
    if (!odd)
      words = b.CreateShl(words, 8);
    return factor.isUnsigned ? b.CreateLShr(words, 8) : b.CreateAShr(words, 8);
  }

  Value *addBytesOnX86(Value *acc, Factor lhs, Factor rhs) {
    unsigned bits = getBits(acc);
    bool isMixed = lhs.isUnsigned != rhs.isUnsigned;
    Value *operands[] = {acc, lhs.lanes, rhs.lanes};
    if (isMixed && hasVNNI(acc))
      return call("llvm.x86.avx512.vpdpbusd." + Twine(bits), acc, operands);
    if (!isMixed && bits <= 256 && target.hasFeature("avxvnniint8"))
      return call((lhs.isUnsigned ? "llvm.x86.avx2.vpdpbuud."
                                  : "llvm.x86.avx2.vpdpbssd.") +
                      Twine(bits),
                  acc, operands);
    for (bool odd : {false, true}) {
      Value *words = extendBytes(lhs, odd);
      acc = addWordsOnX86(acc, words, extendBytes(rhs, odd));
    }
    return acc;
  }

  Value *addBytesOnArm(Value *acc, Factor lhs, Factor rhs) {
    auto dot = [&](StringRef name, Value *start, Value *left) {
      return call("llvm.aarch64.neon." + name, acc, {start, left, rhs.lanes},
                  {acc->getType(), left->getType()});
    };
    if (lhs.isUnsigned == rhs.isUnsigned)
      return dot(lhs.isUnsigned ? "udot" : "sdot", acc, lhs.lanes);
    if (target.hasFeature("i8mm"))
      return dot("usdot", acc, lhs.lanes);
    // An unsigned byte is its signed self with the top bit flipped, less -128.
    Value *top = ConstantInt::get(lhs.lanes->getType(), 0x80);
    Value *biased = dot("sdot", acc, b.CreateXor(lhs.lanes, top));
    return b.CreateSub(
        biased, dot("sdot", Constant::getNullValue(acc->getType()), top));
  }

  IRBuilder<> &b;
  const Target &target;
};

/// Drops lanes from the end of `vector`, or adds zeros there.
Value *resize(IRBuilder<> &b, Value *vector, unsigned lanes) {
  unsigned present = countLanes(vector);
  if (present == lanes)
    return vector;
  SmallVector<int> mask;
  for (unsigned lane = 0; lane < lanes; ++lane)
    mask.push_back(std::min(lane, present));
  return b.CreateShuffleVector(vector,
                               Constant::getNullValue(vector->getType()), mask);
}

} // namespace

void cpu::defineDot(llvm::Function &function, const DotFunction &form,
                    const Target &target) {
  IRBuilder<> b(BasicBlock::Create(function.getContext(), "", &function));
  unsigned lanes = countLanes(function.getArg(0));
  unsigned group = countLanes(function.getArg(1)) / lanes;
  unsigned padded = std::max(4U, bit_ceil(lanes));
  Factor lhs = {resize(b, function.getArg(1), group * padded),
                form.lhsUnsigned};
  Factor rhs = {resize(b, function.getArg(2), group * padded),
                form.rhsUnsigned};
  if (rhs.isUnsigned)
    std::swap(lhs, rhs);
  Value *acc = resize(b, function.getArg(0), padded);
  b.CreateRet(resize(b, DotBuilder(b, target).build(acc, lhs, rhs), lanes));
}
