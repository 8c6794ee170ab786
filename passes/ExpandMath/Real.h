// Expressions that emit IR, so that a function reads like its formula.
//
// A Real, Bits or Mask stands for a scalar or for all lanes of a vector. Every
// operation rounds as written: nothing is reordered, and only `mulAdd` may
// fuse.

#ifndef MULTIRAMP_PASSES_EXPANDMATH_REAL_H
#define MULTIRAMP_PASSES_EXPANDMATH_REAL_H

#include "mlir/IR/Builders.h"

#include <cmath>
#include <limits>

namespace multiramp::expandmath {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// Constants for f32 and for f64.
struct Table {
  std::initializer_list<double> f32;
  std::initializer_list<double> f64;
};

/// The layout of f32 or f64.
struct FloatLayout {
  int width;
  /// The bits of the significand, with the implicit one.
  int precision;
  int bias;

  int fractionBits() const { return precision - 1; }
  double smallestNormal() const { return std::ldexp(1.0, 1 - bias); }
  template <typename T>
  T pick(T f32, T f64) const {
    return width == 32 ? f32 : f64;
  }
  llvm::ArrayRef<double> operator[](const Table &table) const {
    return width == 32 ? llvm::ArrayRef(table.f32) : llvm::ArrayRef(table.f64);
  }
  int64_t bitsOf(double value) const;
};

/// The instructions that the target has, beyond plain arithmetic.
struct Hardware {
  bool hasFma;
  bool hasRounding;
};

/// Where the expansion of one op goes, and the types that it computes in.
class Expansion {
public:
  /// Emits before `op`. `realType` is f32, f64 or a vector of them.
  Expansion(mlir::Operation *op, mlir::Type realType, Hardware hardware);

  template <typename Op, typename... Args>
  Op create(Args &&...args) {
    return Op::create(builder, location, std::forward<Args>(args)...);
  }
  /// `scalar` in every lane of `type`.
  mlir::Value constant(mlir::Type type, mlir::TypedAttr scalar);
  /// The type with the expansion's lanes, and `element` in each.
  mlir::Type lanesOf(mlir::Type element) const;

  mlir::OpBuilder builder;
  const mlir::Location location;
  const Hardware hardware;
  const mlir::Type realType;
  const FloatLayout format;
  const mlir::Type bitsType;

private:
  /// Constants go first in the expansion, where they dominate its regions.
  mlir::Operation *firstConstant = nullptr;
  llvm::DenseMap<mlir::Attribute, mlir::Value> constants;
};

/// A value, or a literal that gets its type from the operand beside it.
template <typename Literal>
class RealOperand {
public:
  RealOperand(Literal literal) : literal(literal) {}
  RealOperand(Expansion &context, mlir::Value value)
      : owner(&context), value(value) {}

  /// Null for a literal.
  Expansion *context() const { return owner; }
  const FloatLayout &format() const { return owner->format; }
  mlir::Value in(Expansion &context) const;

private:
  Expansion *owner = nullptr;
  mlir::Value value;
  Literal literal = {};
};

using Real = RealOperand<double>;
/// An integer as wide as a Real. It wraps.
using Bits = RealOperand<int64_t>;
template <>
mlir::Value Real::in(Expansion &context) const;
template <>
mlir::Value Bits::in(Expansion &context) const;

struct Predicate {
  Expansion &context;
  mlir::Value value;
};

Real operator+(Real a, Real b);
Real operator-(Real a, Real b);
Real operator*(Real a, Real b);
Real operator/(Real a, Real b);
Real operator-(Real x);
/// These are false if an operand is NaN.
Predicate operator<(Real a, Real b);
Predicate operator>(Real a, Real b);
Predicate operator>=(Real a, Real b);
Predicate equal(Real a, Real b);
Predicate isNaN(Real x);

Real abs(Real x);
Real sqrt(Real x);
Real copySign(Real magnitude, Real sign);
/// a * b + c, with one rounding or two.
Real mulAdd(Real a, Real b, Real c);
Real select(Predicate condition, Real ifTrue, Real ifFalse);
/// These keep a NaN.
Real atMost(Real x, double bound);
Real atLeast(Real x, double bound);

Bits operator+(Bits a, Bits b);
Bits operator-(Bits a, Bits b);
Bits operator*(Bits a, Bits b);
Bits operator&(Bits a, Bits b);
Bits operator|(Bits a, Bits b);
Bits operator^(Bits a, Bits b);
Bits operator<<(Bits x, Bits amount);
/// Shifts zeros in.
Bits operator>>(Bits x, Bits amount);
Bits shiftRightSigned(Bits x, Bits amount);
/// The low and the high word of the unsigned product.
std::pair<Bits, Bits> multiplyExtended(Bits a, Bits b);
Predicate lessSigned(Bits a, Bits b);
Predicate lessUnsigned(Bits a, Bits b);
/// Whether `x` has any of the bits of `mask`.
Predicate hasBits(Bits x, int64_t mask);
Bits selectBits(Predicate condition, Bits ifTrue, Bits ifFalse);
Bits clampBits(Bits x, int64_t low, int64_t high);

Bits bitsOf(Real x);
Real realFrom(Bits bits);

Predicate operator&(Predicate a, Predicate b);
Predicate operator|(Predicate a, Predicate b);
Predicate operator^(Predicate a, Predicate b);
Predicate operator!(Predicate x);
/// The i1 that says whether any lane of `mask` is set.
mlir::Value anyLane(mlir::OpBuilder &builder, mlir::Value mask);

} // namespace multiramp::expandmath

#endif // MULTIRAMP_PASSES_EXPANDMATH_REAL_H
