#include "lib/IR/Combiners.h"

#include "lib/IR/Elements.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace multiramp;
using arith::AtomicRMWKind;
using arith::FastMathFlags;

namespace {
/// One operation under its three names.
struct Spelling {
  CombiningKind kind;
  bool onFloats;
  StringLiteral opName;
  AtomicRMWKind atomicKind;
};
} // namespace

static constexpr Spelling spellings[] = {
    {CombiningKind::ADD, false, "arith.addi", AtomicRMWKind::addi},
    {CombiningKind::ADD, true, "arith.addf", AtomicRMWKind::addf},
    {CombiningKind::MUL, false, "arith.muli", AtomicRMWKind::muli},
    {CombiningKind::MUL, true, "arith.mulf", AtomicRMWKind::mulf},
    {CombiningKind::MINSI, false, "arith.minsi", AtomicRMWKind::mins},
    {CombiningKind::MINUI, false, "arith.minui", AtomicRMWKind::minu},
    {CombiningKind::MAXSI, false, "arith.maxsi", AtomicRMWKind::maxs},
    {CombiningKind::MAXUI, false, "arith.maxui", AtomicRMWKind::maxu},
    {CombiningKind::AND, false, "arith.andi", AtomicRMWKind::andi},
    {CombiningKind::OR, false, "arith.ori", AtomicRMWKind::ori},
    {CombiningKind::XOR, false, "arith.xori", AtomicRMWKind::xori},
    {CombiningKind::MINNUMF, true, "arith.minnumf", AtomicRMWKind::minnumf},
    {CombiningKind::MAXNUMF, true, "arith.maxnumf", AtomicRMWKind::maxnumf},
    {CombiningKind::MINIMUMF, true, "arith.minimumf", AtomicRMWKind::minimumf},
    {CombiningKind::MAXIMUMF, true, "arith.maximumf", AtomicRMWKind::maximumf},
};

static bool holdsFloats(Type type) {
  return isa<FloatType>(getElementTypeOrSelf(type));
}

static const Spelling *findSpelling(CombiningKind kind, Type type) {
  for (const Spelling &spelling : spellings)
    if (spelling.kind == kind && spelling.onFloats == holdsFloats(type))
      return &spelling;
  return nullptr;
}

bool multiramp::appliesTo(CombiningKind kind, Type type) {
  return findSpelling(kind, type) != nullptr;
}

std::optional<CombiningKind> multiramp::combiningKindOf(Operation *op) {
  for (const Spelling &spelling : spellings)
    if (spelling.opName == op->getName().getStringRef())
      return spelling.kind;
  return std::nullopt;
}

std::optional<CombiningKind> multiramp::combiningKindOf(AtomicRMWKind kind) {
  for (const Spelling &spelling : spellings)
    if (spelling.atomicKind == kind)
      return spelling.kind;
  return std::nullopt;
}

AtomicRMWKind multiramp::atomicKindOf(CombiningKind kind, Type type) {
  return findSpelling(kind, type)->atomicKind;
}

FastMathFlags multiramp::fastMathOf(Operation *op) {
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  arith::FastMathFlagsAttr flags =
      flagged ? flagged.getFastMathFlagsAttr() : nullptr;
  return flags ? flags.getValue() : FastMathFlags::none;
}

FastMathFlags multiramp::withoutValuePromises(FastMathFlags flags) {
  return bitEnumClear(flags, FastMathFlags::nnan | FastMathFlags::ninf);
}

void multiramp::dropValuePromises(Operation *op) {
  MLIRContext *context = op->getContext();
  if (auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    op->setAttr(flags.getIntegerOverflowAttrName(),
                arith::IntegerOverflowFlagsAttr::get(
                    context, arith::IntegerOverflowFlags::none));
  if (auto flags = dyn_cast<arith::ArithFastMathInterface>(op))
    op->setAttr(flags.getFastMathAttrName(),
                arith::FastMathFlagsAttr::get(
                    context, withoutValuePromises(fastMathOf(op))));
}

bool multiramp::isReorderable(CombiningKind kind, Type type,
                              FastMathFlags flags) {
  bool rounds = holdsFloats(type) &&
                (kind == CombiningKind::ADD || kind == CombiningKind::MUL);
  return !rounds || bitEnumContainsAll(flags, FastMathFlags::reassoc);
}

std::optional<CombiningKind> multiramp::reorderableKindOf(Operation *op) {
  std::optional<CombiningKind> kind = combiningKindOf(op);
  if (kind && isReorderable(*kind, op->getResult(0).getType(), fastMathOf(op)))
    return kind;
  return std::nullopt;
}

static APFloat floatIdentity(CombiningKind kind,
                             const llvm::fltSemantics &format) {
  switch (kind) {
  case CombiningKind::ADD:
    return APFloat::getZero(format, /*Negative=*/true);
  case CombiningKind::MUL:
    return APFloat::getOne(format);
  case CombiningKind::MINIMUMF:
  case CombiningKind::MAXIMUMF:
    return APFloat::getInf(format, kind == CombiningKind::MAXIMUMF);
  default:
    return APFloat::getQNaN(format);
  }
}

static APInt integerIdentity(CombiningKind kind, unsigned bits) {
  switch (kind) {
  case CombiningKind::MUL:
    return {bits, 1};
  case CombiningKind::AND:
  case CombiningKind::MINUI:
    return APInt::getAllOnes(bits);
  case CombiningKind::MINSI:
    return APInt::getSignedMaxValue(bits);
  case CombiningKind::MAXSI:
    return APInt::getSignedMinValue(bits);
  default:
    return APInt::getZero(bits);
  }
}

TypedAttr multiramp::identityOf(CombiningKind kind, Type type) {
  if (auto vectorType = dyn_cast<VectorType>(type))
    return DenseElementsAttr::get(
        vectorType, Attribute(identityOf(kind, vectorType.getElementType())));
  if (auto floatType = dyn_cast<FloatType>(type))
    return FloatAttr::get(type,
                          floatIdentity(kind, floatType.getFloatSemantics()));
  return IntegerAttr::get(type, integerIdentity(kind, elementBitWidth(type)));
}

Value multiramp::createIdentity(OpBuilder &builder, Location loc,
                                CombiningKind kind, Type type) {
  return arith::ConstantOp::create(builder, loc, identityOf(kind, type));
}

bool multiramp::isIdentity(CombiningKind kind, Value value) {
  Attribute constant;
  return matchPattern(value, m_Constant(&constant)) &&
         constant == identityOf(kind, value.getType());
}

Value multiramp::createCombiner(OpBuilder &builder, Location loc,
                                CombiningKind kind, Value lhs, Value rhs,
                                FastMathFlags flags) {
  OperationState state(loc, findSpelling(kind, lhs.getType())->opName,
                       {lhs, rhs}, lhs.getType());
  if (holdsFloats(lhs.getType()))
    state.addAttribute(
        "fastmath", arith::FastMathFlagsAttr::get(builder.getContext(), flags));
  return builder.create(state)->getResult(0);
}
