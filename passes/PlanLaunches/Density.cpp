#include "passes/PlanLaunches/Density.h"

#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

/// Stands for a size, or any other factor, that only the call knows.
static constexpr double unknownFactor = 1024;

static double magnitudeOf(Value value) {
  std::optional<int64_t> constant = getConstantIntValue(value);
  return constant ? std::abs(static_cast<double>(*constant)) : unknownFactor;
}

namespace {
/// About how far values move when one variable grows by 1.
class Slopes {
public:
  explicit Slopes(Value variable) { known[variable] = 1; }

  double of(Value value) {
    if (auto found = known.find(value); found != known.end())
      return found->second;
    Operation *op = value.getDefiningOp();
    llvm::SaveAndRestore deeper(depth, depth + 1);
    double slope = op && depth < maxDepth ? ofResult(op) : 0;
    return known[value] = slope;
  }

private:
  double ofResult(Operation *op) {
    if (isa<arith::MulIOp>(op)) {
      Value lhs = op->getOperand(0), rhs = op->getOperand(1);
      return of(lhs) * magnitudeOf(rhs) + of(rhs) * magnitudeOf(lhs);
    }
    if (isa<arith::ShLIOp>(op))
      return of(op->getOperand(0)) *
             std::exp2(std::min(magnitudeOf(op->getOperand(1)), 10.0));
    double steepest = 0;
    for (Value operand : op->getOperands())
      steepest = std::max(steepest, of(operand));
    if (isa<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp>(op))
      return steepest / std::max(magnitudeOf(op->getOperand(1)), 1.0);
    return isa<memref::LoadOp>(op) ? steepest * unknownFactor : steepest;
  }

  static constexpr unsigned maxDepth = 128;
  unsigned depth = 0;
  DenseMap<Value, double> known;
};
} // namespace

double ScalarAccess::estimateStride(Value variable) const {
  Slopes slopes(variable);
  // A view that is taken inside the loop moves its accesses with it.
  double stride = slopes.of(memref) * unknownFactor;
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (failed(memref.getType().getStridesAndOffset(strides, offset)))
    strides.assign(subscripts.size(), ShapedType::kDynamic);

  // Dynamic strides are taken to be in row-major order.
  double dynamicStride = llvm::is_contained(strides, 1) ? unknownFactor : 1;
  for (auto [subscript, step] : llvm::reverse(llvm::zip(subscripts, strides))) {
    if (ShapedType::isStatic(step)) {
      stride += slopes.of(subscript) * std::abs(static_cast<double>(step));
      continue;
    }
    stride += slopes.of(subscript) * dynamicStride;
    dynamicStride *= unknownFactor;
  }
  return stride;
}

std::optional<ScalarAccess> plan::asScalarAccess(Operation *op) {
  return llvm::TypeSwitch<Operation *, std::optional<ScalarAccess>>(op)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp,
            memref::GenericAtomicRMWOp, CompareAndSwapOp>([&](auto access) {
        return ScalarAccess{access.getMemref(), access.getIndices(),
                            !isa<memref::LoadOp>(op)};
      })
      .Default(std::nullopt);
}

SmallVector<ScalarAccess> plan::collectAccesses(Block &body) {
  SmallVector<ScalarAccess> accesses;
  body.walk([&](Operation *op) {
    if (std::optional<ScalarAccess> access = asScalarAccess(op))
      accesses.push_back(std::move(*access));
  });
  return accesses;
}

/// The one of `dimensions` along which `access` moves least, if it moves.
static std::optional<unsigned> densestOf(const ScalarAccess &access,
                                         Block &body,
                                         ArrayRef<unsigned> dimensions) {
  std::optional<unsigned> densest;
  double least = INFINITY;
  for (unsigned k : dimensions) {
    double stride = access.estimateStride(body.getArgument(k));
    if (stride > 0 && stride <= least) {
      least = stride;
      densest = k;
    }
  }
  return densest;
}

Density plan::findDensity(Block &body) {
  SmallVector<ScalarAccess> accesses = collectAccesses(body);
  auto left = llvm::to_vector(llvm::seq(body.getNumArguments()));
  Density density;
  while (!left.empty()) {
    SmallVector<std::pair<int, int>> votes(body.getNumArguments());
    for (const ScalarAccess &access : accesses)
      if (std::optional<unsigned> k = densestOf(access, body, left))
        ++(access.writes ? votes[*k].first : votes[*k].second);
    if (density.order.empty())
      density.isUnanimous =
          llvm::count(votes, std::pair(0, 0)) + 1 >= std::ssize(votes);
    unsigned winner = *llvm::max_element(left, [&](unsigned a, unsigned b) {
      return std::tie(votes[a], a) < std::tie(votes[b], b);
    });
    density.order.push_back(winner);
    llvm::erase(left, winner);
  }
  return density;
}
