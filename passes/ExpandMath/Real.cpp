#include "passes/ExpandMath/Real.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <bit>

using namespace mlir;

namespace multiramp::expandmath {

int64_t FloatLayout::bitsOf(double value) const {
  return width == 32 ? std::bit_cast<int32_t>(static_cast<float>(value))
                     : std::bit_cast<int64_t>(value);
}

Expansion::Expansion(Operation *op, Type realType, Hardware hardware)
    : builder(op), location(op->getLoc()), hardware(hardware),
      realType(realType), format(getElementTypeOrSelf(realType).isF32()
                                     ? FloatLayout{32, 24, 127}
                                     : FloatLayout{64, 53, 1023}),
      bitsType(lanesOf(builder.getIntegerType(format.width))) {
  // Creating one constant now marks the place for the others.
  firstConstant = Real(1.0).in(*this).getDefiningOp();
}

Type Expansion::lanesOf(Type element) const {
  auto vector = dyn_cast<VectorType>(realType);
  return vector ? Type(vector.clone(element)) : element;
}

Value Expansion::constant(Type type, TypedAttr scalar) {
  Value &value = constants[scalar];
  if (value)
    return value;
  OpBuilder::InsertionGuard guard(builder);
  if (firstConstant)
    builder.setInsertionPoint(firstConstant);
  if (auto vector = dyn_cast<VectorType>(type))
    scalar = DenseElementsAttr::get(vector, Attribute(scalar));
  return value = create<arith::ConstantOp>(scalar);
}

template <>
Value Real::in(Expansion &context) const {
  if (owner)
    return value;
  Type element = getElementTypeOrSelf(context.realType);
  return context.constant(context.realType, FloatAttr::get(element, literal));
}

template <>
Value Bits::in(Expansion &context) const {
  if (owner)
    return value;
  APInt bits = APInt(64, literal).trunc(context.format.width);
  Type element = getElementTypeOrSelf(context.bitsType);
  return context.constant(context.bitsType, IntegerAttr::get(element, bits));
}

/// At least one of the terms is not a literal.
template <typename... Terms>
static Expansion &contextOf(Terms... terms) {
  Expansion *found = nullptr;
  ((found = found ? found : terms.context()), ...);
  return *found;
}

template <typename Op, typename T, typename... Rest>
static T apply(T first, Rest... rest) {
  Expansion &context = contextOf(first, rest...);
  // Braces fix the order in which the operands' constants are created.
  std::array operands{first.in(context), rest.in(context)...};
  return {context, context.create<Op>(operands[0].getType(), operands)};
}

template <typename Op, typename Relation, typename T>
static Predicate compare(Relation predicate, T a, T b) {
  Expansion &context = contextOf(a, b);
  return {context, context.create<Op>(predicate, a.in(context), b.in(context))};
}

template <typename T>
static T choose(Predicate condition, T ifTrue, T ifFalse) {
  Expansion &context = condition.context;
  std::array arms{ifTrue.in(context), ifFalse.in(context)};
  return {context,
          context.create<arith::SelectOp>(condition.value, arms[0], arms[1])};
}

Real operator+(Real a, Real b) { return apply<arith::AddFOp>(a, b); }
Real operator-(Real a, Real b) { return apply<arith::SubFOp>(a, b); }
Real operator*(Real a, Real b) { return apply<arith::MulFOp>(a, b); }
Real operator/(Real a, Real b) { return apply<arith::DivFOp>(a, b); }
Real operator-(Real x) { return apply<arith::NegFOp>(x); }

Predicate operator<(Real a, Real b) {
  return compare<arith::CmpFOp>(arith::CmpFPredicate::OLT, a, b);
}
Predicate operator>(Real a, Real b) { return b < a; }
Predicate operator>=(Real a, Real b) {
  return compare<arith::CmpFOp>(arith::CmpFPredicate::OGE, a, b);
}
Predicate equal(Real a, Real b) {
  return compare<arith::CmpFOp>(arith::CmpFPredicate::OEQ, a, b);
}
Predicate isNaN(Real x) {
  return compare<arith::CmpFOp>(arith::CmpFPredicate::UNO, x, x);
}

Real abs(Real x) { return apply<math::AbsFOp>(x); }
Real sqrt(Real x) { return apply<math::SqrtOp>(x); }
Real copySign(Real magnitude, Real sign) {
  return apply<math::CopySignOp>(magnitude, sign);
}

Real mulAdd(Real a, Real b, Real c) {
  Expansion &context = contextOf(a, b, c);
  if (context.hardware.hasFma)
    return apply<math::FmaOp>(a, b, c);
  auto contract = arith::FastMathFlags::contract;
  Value product =
      context.create<arith::MulFOp>(a.in(context), b.in(context), contract);
  return {context,
          context.create<arith::AddFOp>(product, c.in(context), contract)};
}

Real select(Predicate condition, Real ifTrue, Real ifFalse) {
  return choose(condition, ifTrue, ifFalse);
}
Real atMost(Real x, double bound) { return select(x > bound, bound, x); }
Real atLeast(Real x, double bound) { return select(x < bound, bound, x); }

Bits operator+(Bits a, Bits b) { return apply<arith::AddIOp>(a, b); }
Bits operator-(Bits a, Bits b) { return apply<arith::SubIOp>(a, b); }
Bits operator*(Bits a, Bits b) { return apply<arith::MulIOp>(a, b); }
Bits operator&(Bits a, Bits b) { return apply<arith::AndIOp>(a, b); }
Bits operator|(Bits a, Bits b) { return apply<arith::OrIOp>(a, b); }
Bits operator^(Bits a, Bits b) { return apply<arith::XOrIOp>(a, b); }
Bits operator<<(Bits x, Bits amount) { return apply<arith::ShLIOp>(x, amount); }
Bits operator>>(Bits x, Bits amount) {
  return apply<arith::ShRUIOp>(x, amount);
}
Bits shiftRightSigned(Bits x, Bits amount) {
  return apply<arith::ShRSIOp>(x, amount);
}

std::pair<Bits, Bits> multiplyExtended(Bits a, Bits b) {
  Expansion &context = contextOf(a, b);
  auto product =
      context.create<arith::MulUIExtendedOp>(a.in(context), b.in(context));
  return {{context, product.getLow()}, {context, product.getHigh()}};
}

Predicate lessSigned(Bits a, Bits b) {
  return compare<arith::CmpIOp>(arith::CmpIPredicate::slt, a, b);
}
Predicate lessUnsigned(Bits a, Bits b) {
  return compare<arith::CmpIOp>(arith::CmpIPredicate::ult, a, b);
}
Predicate hasBits(Bits x, int64_t mask) {
  return compare<arith::CmpIOp>(arith::CmpIPredicate::ne, x & mask, Bits(0));
}
Bits selectBits(Predicate condition, Bits ifTrue, Bits ifFalse) {
  return choose(condition, ifTrue, ifFalse);
}
Bits clampBits(Bits x, int64_t low, int64_t high) {
  return apply<arith::MinSIOp>(apply<arith::MaxSIOp>(x, Bits(low)), Bits(high));
}

Bits bitsOf(Real x) {
  Expansion &context = *x.context();
  return {context,
          context.create<arith::BitcastOp>(context.bitsType, x.in(context))};
}

Real realFrom(Bits bits) {
  Expansion &context = *bits.context();
  return {context,
          context.create<arith::BitcastOp>(context.realType, bits.in(context))};
}

Predicate operator&(Predicate a, Predicate b) {
  return {a.context, a.context.create<arith::AndIOp>(a.value, b.value)};
}
Predicate operator|(Predicate a, Predicate b) {
  return {a.context, a.context.create<arith::OrIOp>(a.value, b.value)};
}
Predicate operator^(Predicate a, Predicate b) {
  return {a.context, a.context.create<arith::XOrIOp>(a.value, b.value)};
}
Predicate operator!(Predicate x) {
  Expansion &context = x.context;
  return x ^ Predicate{context,
                       context.constant(x.value.getType(),
                                        context.builder.getBoolAttr(true))};
}

Value anyLane(OpBuilder &builder, Value mask) {
  auto type = dyn_cast<VectorType>(mask.getType());
  if (!type)
    return mask;
  if (type.getRank() != 1)
    mask = vector::ShapeCastOp::create(
        builder, mask.getLoc(),
        VectorType::get(type.getNumElements(), builder.getI1Type()), mask);
  return vector::ReductionOp::create(builder, mask.getLoc(),
                                     vector::CombiningKind::OR, mask);
}

} // namespace multiramp::expandmath
