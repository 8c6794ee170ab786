// split-on-residue: the lanes of `(x + [0..8)) / 2` depend on whether x is
// even. With one branch for each residue of x, each copy of the access has a
// known pattern of addresses, where it would otherwise be a gather.

#include "passes/Simplify/Rules.h"

#include "lib/Analysis/IndexAnalysis.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;

/// The most copies of one access, over all of its divisions.
static constexpr int64_t maxCopies = 16;
static constexpr size_t maxOpsInSubscripts = 64;

namespace {
struct Division {
  Value dividend;
  MultiRamp ramp;
  int64_t divisor;
  /// What is known of the base already.
  Residue known;

  int64_t countCases() const { return divisor / known.modulus; }
};

class ResidueSplitter {
public:
  explicit ResidueSplitter(AccessOpInterface access) : access(access) {}

  /// Whether divisions with few residues are all that keeps the subscripts from
  /// being recognised.
  bool match() {
    if (!llvm::all_of(access.getSubscripts(),
                      [&](Value subscript) { return collect(subscript); }))
      return false;
    int64_t copies = 1;
    for (const Division &division : divisions) {
      copies *= std::min(division.countCases(), maxCopies + 1);
      if (copies > maxCopies)
        return false;
    }
    return copies > 1;
  }

  /// Splits on one division. The copies are matched again for the others.
  void rewrite(PatternRewriter &rewriter) {
    const Division &division = divisions.front();
    Value residue = analysis.materialize(
        rewriter, access.getLoc(), division.ramp.base().mod(division.divisor));
    rewriter.replaceOp(access,
                       emitCases(rewriter, residue, division.known.remainder));
  }

private:
  bool collect(Value value);
  bool collectDivision(Operation *op);
  ValueRange emitCases(OpBuilder &builder, Value residue, int64_t first);
  ValueRange emitCase(OpBuilder &builder, int64_t residue);

  AccessOpInterface access;
  IndexAnalysis analysis;
  SmallVector<Division, 1> divisions;
  /// The unrecognised ops behind the subscripts, operands first.
  SetVector<Operation *> arithmetic;
  size_t visited = 0;
};
} // namespace

bool ResidueSplitter::collect(Value value) {
  Operation *op = value.getDefiningOp();
  if (succeeded(analysis.lanes(value)) || arithmetic.contains(op))
    return true;
  if (!op || ++visited > maxOpsInSubscripts)
    return false;
  bool isLinear =
      isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, vector::BroadcastOp,
          vector::ShapeCastOp, vector::TransposeOp>(op);
  bool found =
      isLinear ? llvm::all_of(op->getOperands(),
                              [&](Value operand) { return collect(operand); })
               : collectDivision(op);
  arithmetic.insert(op);
  return found;
}

bool ResidueSplitter::collectDivision(Operation *op) {
  bool floors = isa<arith::FloorDivSIOp, arith::ShRSIOp>(op);
  if (!floors && !isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
                      arith::RemUIOp, arith::ShRUIOp>(op))
    return false;
  Value dividend = op->getOperand(0);
  FailureOr<LaneIndex> lanes = analysis.lanes(dividend);
  Interval operand = analysis.range(op->getOperand(1));
  if (failed(lanes) || !lanes->isRamp() || analysis.mayWrap(dividend) ||
      failed(lanes->ramp().constantOffsets()) ||
      (!floors && lanes->range().min < 0) || operand.min != operand.max ||
      operand.min < 1)
    return false;
  int64_t divisor = operand.min;
  if (isa<arith::ShRSIOp, arith::ShRUIOp>(op)) {
    if (divisor > 62)
      return false;
    divisor = int64_t{1} << divisor;
  }
  Division division{dividend, lanes->ramp(), divisor,
                    lanes->ramp().base().residue().modulo(divisor)};
  if (division.countCases() == 1 ||
      !division.ramp.base().mod(divisor).isValid())
    return false;
  if (llvm::none_of(divisions, [&](const Division &other) {
        return other.dividend == dividend && other.divisor == divisor;
      }))
    divisions.push_back(division);
  return true;
}

ValueRange ResidueSplitter::emitCases(OpBuilder &builder, Value residue,
                                      int64_t first) {
  const Division &division = divisions.front();
  int64_t next = first + division.known.modulus;
  if (next >= division.divisor)
    return emitCase(builder, first);
  Location loc = access.getLoc();
  Value matches = arith::CmpIOp::create(
      builder, loc, arith::CmpIPredicate::eq, residue,
      arith::ConstantIndexOp::create(builder, loc, first));
  auto whenEqual = [&](OpBuilder &inner, Location) {
    scf::YieldOp::create(inner, loc, emitCase(inner, first));
  };
  auto otherwise = [&](OpBuilder &inner, Location) {
    scf::YieldOp::create(inner, loc, emitCases(inner, residue, next));
  };
  return scf::IfOp::create(builder, loc, matches, whenEqual, otherwise)
      .getResults();
}

ValueRange ResidueSplitter::emitCase(OpBuilder &builder, int64_t residue) {
  const Division &division = divisions.front();
  Polynomial base =
      division.ramp.base().floorDiv(division.divisor) * division.divisor +
      residue;
  Value dividend = analysis.materialize(builder, access.getLoc(),
                                        MultiRamp(base, division.ramp.dims()));
  IRMapping copies;
  copies.map(
      division.dividend,
      reshapeLanes(builder, dividend,
                   cast<VectorType>(division.dividend.getType()).getShape()));
  for (Operation *op : arithmetic)
    builder.clone(*op, copies);
  // Only the subscripts may use the copies, which assume no overflow.
  Operation *copy = builder.clone(*access);
  unsigned first = access.getSubscripts().getBeginOperandIndex();
  for (auto [position, subscript] : llvm::enumerate(access.getSubscripts()))
    copy->setOperand(first + position, copies.lookupOrDefault(subscript));
  return copy->getResults();
}

static LogicalResult splitOnResidue(AccessOpInterface op,
                                    PatternRewriter &rewriter) {
  auto isPlain = [](Value subscript) {
    return subscript.getType().isIndex() || subscript.getDefiningOp<RampOp>();
  };
  ResidueSplitter splitter(op);
  if (llvm::all_of(op.getSubscripts(), isPlain) || !splitter.match())
    return failure();
  splitter.rewrite(rewriter);
  return success();
}

void multiramp::populateResidueRules(RewritePatternSet &rules) {
  addAccessRule(rules, splitOnResidue);
}
