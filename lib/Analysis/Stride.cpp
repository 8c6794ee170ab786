#include "lib/Analysis/Stride.h"

#include "lib/IR/Loops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

using namespace mlir;
using namespace multiramp;

/// Stands for a size, or any other factor, that only the call knows.
static constexpr double unknownFactor = 1024;

static double magnitudeOf(Value value) {
  std::optional<int64_t> constant = getConstantIntValue(value);
  return constant ? std::abs(static_cast<double>(*constant)) : unknownFactor;
}

/// The ops that the vectorizer sees through, away from the borders of a loop.
static bool isLinearInInterior(Operation *op) {
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(op))
    return getConstantIntValue(op->getOperand(1)).has_value();
  return isa<arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp,
             arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::IndexCastOp,
             arith::IndexCastUIOp, arith::TruncIOp, arith::ExtSIOp,
             arith::ExtUIOp>(op);
}

namespace {
/// About how far values move when one counter grows by 1.
class Slopes {
public:
  Slopes(IndexAnalysis &analysis, Value counter)
      : analysis(analysis), counter(counter) {}

  /// The steepest term decides, so that those of a remainder do not cancel.
  double of(const Polynomial &value) {
    double steepest = value.isValid() ? 0 : unknownFactor;
    for (const Term &term : value.terms()) {
      double others = std::abs(static_cast<double>(term.coefficient)) *
                      std::pow(unknownFactor, term.factors.size() - 1);
      for (const Symbol &factor : term.factors)
        steepest = std::max(steepest, of(factor) * others);
    }
    return steepest;
  }

  /// For a value that the algebra does not look into.
  double ofOpaque(Value value) {
    if (value == counter)
      return 1;
    Operation *op = value.getDefiningOp();
    if (!op || !counter.getParentRegion()->isAncestor(op->getParentRegion()) ||
        depth == maxDepth)
      return 0;
    if (auto found = known.find(value); found != known.end())
      return found->second;
    llvm::SaveAndRestore deeper(depth, depth + 1);
    double slope = ofResult(op);
    isLinear &= slope == 0;
    isRegular &= slope == 0 || isLinearInInterior(op) || wrapsAtEnds(op);
    return known[value] = slope;
  }

  /// Whether no opaque value has moved, and whether those that have are
  /// regular.
  bool isLinear = true, isRegular = true;

private:
  /// Whether `op` is a remainder by about the trip count, as at a periodic
  /// edge.
  bool wrapsAtEnds(Operation *op) {
    scf::ForOp loop = findLoopCountedBy(counter);
    if (!loop || !isa<arith::RemSIOp, arith::RemUIOp>(op) ||
        ofOperand(op->getOperand(0)) != 1)
      return false;
    Polynomial period = analysis.polynomial(op->getOperand(1));
    Polynomial excess = period - analysis.polynomial(loop.getUpperBound());
    return excess.asConstant().has_value();
  }

  double of(const Symbol &symbol) {
    if (!symbol.isVariable())
      return of(symbol.dividend()) / symbol.divisor();
    return ofOpaque(analysis.sourceOf(symbol));
  }

  double ofOperand(Value value) {
    return value.getType().isIntOrIndex() ? of(analysis.polynomial(value))
                                          : ofOpaque(value);
  }

  double ofResult(Operation *op) {
    SmallVector<double, 2> slopes;
    for (Value operand : op->getOperands())
      slopes.push_back(ofOperand(operand));
    auto magnitude = [&](unsigned k) { return magnitudeOf(op->getOperand(k)); };
    if (isa<arith::MulIOp>(op))
      return slopes[0] * magnitude(1) + slopes[1] * magnitude(0);
    if (isa<arith::ShLIOp>(op))
      return slopes[0] * std::min(std::exp2(magnitude(1)), unknownFactor);
    double steepest = slopes.empty() ? 0 : *llvm::max_element(slopes);
    if (isa<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp>(op))
      return steepest / std::max(magnitude(1), 1.0);
    return isa<memref::LoadOp>(op) ? steepest * unknownFactor : steepest;
  }

  static constexpr unsigned maxDepth = 128;

  IndexAnalysis &analysis;
  Value counter;
  unsigned depth = 0;
  DenseMap<Value, double> known;
};
} // namespace

/// Strides that the type leaves open are taken to be in row-major order.
static SmallVector<double> estimateLayout(const Address &address) {
  if (address.isLinear)
    return {1};
  SmallVector<int64_t> strides =
      cast<MemRefType>(address.buffer.getType()).getStridesAndOffset().first;
  SmallVector<double> estimates(strides.size());
  double dynamic = llvm::is_contained(strides, 1) ? unknownFactor : 1;
  for (size_t k : llvm::reverse(llvm::seq(strides.size())))
    estimates[k] = ShapedType::isStatic(strides[k])
                       ? std::abs(static_cast<double>(strides[k]))
                       : std::exchange(dynamic, dynamic * unknownFactor);
  return estimates;
}

Stride Stride::of(IndexAnalysis &analysis, const Address &address,
                  Value counter) {
  Slopes slopes(analysis, counter);
  Stride stride;
  // A view that could not be resolved moves its accesses with it.
  stride.estimate = slopes.ofOpaque(address.buffer) * unknownFactor;
  double lastSlope = 0;
  for (auto [subscript, step] :
       llvm::zip_equal(address.subscripts, estimateLayout(address))) {
    lastSlope = slopes.of(subscript);
    stride.estimate += lastSlope * step;
  }
  stride.isRegular = slopes.isRegular;

  Symbol variable = analysis.variableFor(counter);
  Polynomial linear = address.linear(analysis);
  if (FailureOr<Polynomial> exact = linear.coefficientOf(variable);
      succeeded(exact) && slopes.isLinear)
    stride.exact = *exact;

  // The first step is the typical one, even if a remainder wraps around later.
  auto at = [&](int64_t iteration) {
    return linear.substitute([&](const Symbol &other) {
      return other == variable ? Polynomial(iteration) : Polynomial(other);
    });
  };
  Polynomial firstStep = at(1) - at(0);
  if (int64_t step = firstStep.asConstant().value_or(0);
      step != 0 && slopes.isLinear)
    stride.estimate = std::abs(static_cast<double>(step));
  stride.isProbablyOne =
      lastSlope > 0 && stride.isRegular && !firstStep.asConstant();
  return stride;
}
