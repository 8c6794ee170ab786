#include "multiramp/Passes/ExpandMath.h"

#include "passes/ExpandMath/Functions.h"
#include "passes/ExpandMath/OpOrder.h"
#include "passes/ExpandMath/SharedCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

namespace multiramp {
#define GEN_PASS_DEF_EXPANDMATHPASS
#include "multiramp/Passes/ExpandMath.h.inc"
} // namespace multiramp

using namespace mlir;

namespace multiramp::expandmath {
namespace {

using Unary = Real (*)(Real);
using Values = SmallVector<Value, 2>;

} // namespace

/// The function of one argument that `op` stands for, or null.
static Unary unaryFunction(Operation *op) {
  return llvm::TypeSwitch<Operation *, Unary>(op)
      .Case([](math::AcosOp) { return acos; })
      .Case([](math::AcoshOp) { return acosh; })
      .Case([](math::AsinOp) { return asin; })
      .Case([](math::AsinhOp) { return asinh; })
      .Case([](math::AtanOp) { return atan; })
      .Case([](math::AtanhOp) { return atanh; })
      .Case([](math::CbrtOp) { return cbrt; })
      .Case([](math::CeilOp) { return ceil; })
      .Case([](math::CosOp) { return cos; })
      .Case([](math::CoshOp) { return cosh; })
      .Case([](math::ErfOp) { return erf; })
      .Case([](math::ErfcOp) { return erfc; })
      .Case([](math::ExpOp) { return exp; })
      .Case([](math::Exp2Op) { return exp2; })
      .Case([](math::ExpM1Op) { return expm1; })
      .Case([](math::FloorOp) { return floor; })
      .Case([](math::LogOp) { return log; })
      .Case([](math::Log10Op) { return log10; })
      .Case([](math::Log1pOp) { return log1p; })
      .Case([](math::Log2Op) { return log2; })
      .Case([](math::RoundOp) { return round; })
      .Case([](math::RoundEvenOp) { return roundEven; })
      .Case([](math::RsqrtOp) { return +[](Real x) { return 1.0 / sqrt(x); }; })
      .Case([](math::SinOp) { return sin; })
      .Case([](math::SinhOp) { return sinh; })
      .Case([](math::TanOp) { return tan; })
      .Case([](math::TanhOp) { return tanh; })
      .Case([](math::TruncOp) { return trunc; })
      .Default(Unary());
}

/// Whether the target has an instruction for `op` in f32 and f64.
static bool isNative(Operation *op, Hardware hardware) {
  if (isa<math::CeilOp, math::FloorOp, math::RoundEvenOp, math::TruncOp>(op))
    return hardware.hasRounding;
  if (isa<math::FmaOp>(op))
    return hardware.hasFma;
  return isa<math::AbsFOp, math::CopySignOp, math::SqrtOp>(op);
}

static FloatType floatTypeOf(Operation *op) {
  return dyn_cast<FloatType>(getElementTypeOrSelf(op->getOperand(0)));
}

static bool isNarrow(Type type) { return type.isF16() || type.isBF16(); }

static Real expandFma(math::FmaOp op, ArrayRef<Real> x) {
  if (bitEnumContainsAll(op.getFastmath(), arith::FastMathFlags::contract))
    return mulAdd(x[0], x[1], x[2]);
  return isNarrow(floatTypeOf(op)) ? narrowFma(x[0], x[1], x[2])
                                   : fma(x[0], x[1], x[2]);
}

static Predicate isNormal(Real x, FloatType type) {
  double smallest = APFloat::getSmallestNormalized(type.getFloatSemantics())
                        .convertToDouble();
  return (abs(x) >= smallest) & isFinite(x);
}

static std::optional<double> constantExponentOf(Operation *op) {
  if (!isa<math::PowFOp, math::FPowIOp>(op))
    return std::nullopt;
  if (APFloat real(0.0);
      matchPattern(op->getOperand(1), m_ConstantFloat(&real)))
    return real.convertToDouble();
  if (APInt whole; matchPattern(op->getOperand(1), m_ConstantInt(&whole)))
    return whole.signedRoundToDouble();
  return std::nullopt;
}

/// The results of `op` on `operands`, whose floats are f32 or f64; none if the
/// op is unknown.
static Values expandWidened(Expansion &context, Operation *op,
                            ValueRange operands) {
  SmallVector<Real, 3> x;
  for (Value operand : operands)
    x.emplace_back(context, operand);
  auto real = [&](Real result) { return Values{result.in(context)}; };

  if (auto fmaOp = dyn_cast<math::FmaOp>(op))
    return real(expandFma(fmaOp, x));
  if (isNative(op, context.hardware))
    return context.builder
        .create(context.location, op->getName().getIdentifier(), operands,
                context.realType)
        ->getResults();
  if (Unary function = unaryFunction(op))
    return real(function(x[0]));
  if (std::optional<double> exponent = constantExponentOf(op))
    if (std::optional<Real> power = powByConstant(x[0], *exponent))
      return real(*power);
  return llvm::TypeSwitch<Operation *, Values>(op)
      .Case([&](arith::RemFOp) { return real(fmod(x[0], x[1])); })
      .Case([&](math::Atan2Op) { return real(atan2(x[0], x[1])); })
      .Case([&](math::PowFOp) { return real(pow(x[0], x[1])); })
      .Case([&](math::FPowIOp) { return real(powi(x[0], operands[1])); })
      .Case([&](math::SincosOp) {
        auto [sine, cosine] = sinCos(x[0]);
        return Values{sine.in(context), cosine.in(context)};
      })
      .Case([&](math::ClampFOp) {
        Value low = context.create<arith::MinimumFOp>(operands[0], operands[2]);
        return Values{context.create<arith::MaximumFOp>(low, operands[1])};
      })
      .Case([&](math::IsNaNOp) { return Values{isNaN(x[0]).value}; })
      .Case([&](math::IsFiniteOp) { return Values{isFinite(x[0]).value}; })
      .Case([&](math::IsInfOp) {
        return Values{equal(abs(x[0]), kInfinity).value};
      })
      .Case([&](math::IsNormalOp) {
        return Values{isNormal(x[0], floatTypeOf(op)).value};
      })
      .Default(Values());
}

static LogicalResult expandFloatOp(Operation *op, Hardware hardware) {
  Type type = op->getOperand(0).getType();
  FloatType element = floatTypeOf(op);
  bool widens = isNarrow(element);
  if (isa<TensorType>(type) || !(widens || element.isF32() || element.isF64()))
    return op->emitOpError("is not supported on ")
           << type << "; use f16, bf16, f32, f64 or a vector of them";
  if (!widens && isNative(op, hardware))
    return success();

  Type realType = widens ? Float32Type::get(op->getContext()) : element;
  if (auto vector = dyn_cast<VectorType>(type))
    realType = vector.clone(realType);
  Operation *previous = op->getPrevNode();
  Expansion context(op, realType, hardware);
  SmallVector<Value, 3> operands(op->getOperands());
  for (Value &operand : operands)
    if (widens && operand.getType() == type)
      operand = context.create<arith::ExtFOp>(realType, operand);

  Values results = expandWidened(context, op, operands);
  if (results.empty())
    return op->emitOpError("has no expansion");
  for (Value &result : results)
    if (widens && result.getType() == realType)
      result = context.create<arith::TruncFOp>(type, result);
  sortByDataFlow(previous, op, results);
  op->replaceAllUsesWith(results);
  op->erase();
  return success();
}

static LogicalResult expand(Operation *op, Hardware hardware) {
  if (auto power = dyn_cast<math::IPowIOp>(op)) {
    OpBuilder builder(op);
    Operation *previous = op->getPrevNode();
    Value result =
        integerPow(builder, op->getLoc(), power.getLhs(), power.getRhs());
    sortByDataFlow(previous, op, result);
    power.replaceAllUsesWith(result);
    op->erase();
    return success();
  }
  bool isMath = isa_and_present<math::MathDialect>(op->getDialect()) ||
                isa<arith::RemFOp>(op);
  return isMath && floatTypeOf(op) ? expandFloatOp(op, hardware) : success();
}

namespace {

struct ExpandMathPass : impl::ExpandMathPassBase<ExpandMathPass> {
  using Base::Base;

  void runOnOperation() override {
    if (auto module = dyn_cast<ModuleOp>(getOperation()))
      callRepeatedFunctions(module);
    getOperation()->walk([&](Operation *op) {
      if (hasHalfFma && isa<math::FmaOp>(op) && floatTypeOf(op).isF16())
        return;
      if (failed(expand(op, {hasFma, hasRounding})))
        signalPassFailure();
    });
  }
};

} // namespace
} // namespace multiramp::expandmath
