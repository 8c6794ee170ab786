#include "passes/FlattenRamps/Prepare.h"

#include "lib/Analysis/IndexAnalysis.h"
#include "lib/IR/Combiners.h"
#include "passes/FlattenRamps/Reductions.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace multiramp::flatten {

/// The kind that does to bytes of 0 or 1 what `kind` does to single bits.
static CombiningKind kindOnBytes(CombiningKind kind) {
  using enum CombiningKind;
  if (kind == ADD || kind == XOR)
    return XOR;
  return kind == OR || kind == MAXUI || kind == MINSI ? OR : AND;
}

/// An `i1` takes a byte in memory but a bit in a vector, so arrays of them are
/// accessed as arrays of bytes. `views` has those made so far.
static void accessAsBytes(AccessOpInterface access,
                          DenseMap<Value, Value> &views) {
  OpBuilder builder(access.getContext());
  Location loc = access.getLoc();
  TypedValue<MemRefType> bits = access.getMemref();
  Value &bytes = views[bits];
  if (!bytes) {
    builder.setInsertionPointAfterValue(bits);
    bytes = UnrealizedConversionCastOp::create(
                builder, loc, bits.getType().clone(builder.getI8Type()), bits)
                .getResult(0);
  }
  access->replaceUsesOfWith(bits, bytes);
  VectorType narrow = access.getVectorType();
  VectorType wide = narrow.clone(builder.getI8Type());
  if (auto load = dyn_cast<LoadOp>(*access)) {
    builder.setInsertionPointAfter(load);
    load.getResult().setType(wide);
    auto truncated = arith::TruncIOp::create(builder, loc, narrow, load);
    return load.getResult().replaceAllUsesExcept(truncated, truncated);
  }
  builder.setInsertionPoint(access);
  access->setOperand(
      0, arith::ExtUIOp::create(builder, loc, wide, access->getOperand(0)));
  if (auto accumulate = dyn_cast<AccumulateOp>(*access))
    accumulate.setKind(kindOnBytes(accumulate.getKind()));
}

/// Whether neighbouring elements of `type` can be moved as a vector.
static bool suitsVectors(MemRefType type) {
  Type element = type.getElementType();
  return element.isIndex() || element.isInteger(1) ||
         std::cmp_equal(element.getIntOrFloatBitWidth(), laneBits(element));
}

/// Does one lane of `access`, and returns what it loads, if anything.
static SmallVector<Value> accessLane(OpBuilder &builder,
                                     AccessOpInterface access,
                                     ArrayRef<int64_t> lane) {
  Location loc = access.getLoc();
  auto scalar = [&](Value value) -> Value {
    if (!hasLanes(value.getType()))
      return value;
    return vector::ExtractOp::create(builder, loc, value, lane);
  };
  Value memref = access.getMemref();
  auto subscripts = llvm::map_to_vector(access.getSubscripts(), scalar);
  if (isa<LoadOp>(access))
    return {memref::LoadOp::create(builder, loc, memref, subscripts)};
  Value value = scalar(access->getOperand(0));
  auto accumulate = dyn_cast<AccumulateOp>(*access);
  if (accumulate && accumulate.getAtomic()) {
    memref::AtomicRMWOp::create(
        builder, loc, atomicKindOf(accumulate.getKind(), value.getType()),
        value, memref, subscripts);
    return {};
  }
  if (accumulate)
    value =
        createCombiner(builder, loc, accumulate.getKind(),
                       memref::LoadOp::create(builder, loc, memref, subscripts),
                       value, accumulate.getFastmath());
  memref::StoreOp::create(builder, loc, value, memref, subscripts);
  return {};
}

static void accessLaneByLane(AccessOpInterface access) {
  OpBuilder builder(access);
  Location loc = access.getLoc();
  VectorType type = access.getVectorType();
  SmallVector<Value> zero, loaded;
  if (isa<LoadOp>(access))
    zero.push_back(arith::ConstantOp::create(
        builder, loc, builder.getZeroAttr(type.getElementType())));
  for (int64_t position = 0; position < type.getNumElements(); ++position) {
    SmallVector<int64_t> lane =
        delinearize(position, computeStrides(type.getShape()));
    if (!access.getMask()) {
      loaded.append(accessLane(builder, access, lane));
      continue;
    }
    auto guard = scf::IfOp::create(
        builder, loc,
        vector::ExtractOp::create(builder, loc, access.getMask(), lane),
        [&](OpBuilder &b, Location) {
          scf::YieldOp::create(b, loc, accessLane(b, access, lane));
        },
        [&](OpBuilder &b, Location) { scf::YieldOp::create(b, loc, zero); });
    llvm::append_range(loaded, guard.getResults());
  }
  if (isa<LoadOp>(access))
    access->replaceAllUsesWith(
        vector::FromElementsOp::create(builder, loc, type, loaded));
  access->erase();
}

/// Replaces an extract from or an insert into `whole` at a run-time position by
/// a choice among those at every constant one. `at` builds such a one.
static void
choosePosition(Operation *op, Value whole, ArrayRef<OpFoldResult> position,
               function_ref<Value(OpBuilder &, ArrayRef<OpFoldResult>)> at) {
  OpBuilder builder(op);
  Location loc = op->getLoc();
  SmallVector<OpFoldResult> fixed(position);
  auto choose = [&](auto &self, size_t dim) -> Value {
    if (dim == position.size())
      return at(builder, fixed);
    auto wanted = dyn_cast<Value>(position[dim]);
    if (!wanted)
      return self(self, dim + 1);
    Value chosen;
    for (int64_t each = 0; each < shapeOf(whole.getType())[dim]; ++each) {
      fixed[dim] = builder.getIndexAttr(each);
      Value candidate = self(self, dim + 1);
      Value matches = arith::CmpIOp::create(
          builder, loc, arith::CmpIPredicate::eq, wanted,
          arith::ConstantIndexOp::create(builder, loc, each));
      chosen = chosen ? arith::SelectOp::create(builder, loc, matches,
                                                candidate, chosen)
                      : candidate;
    }
    return chosen;
  };
  op->getResult(0).replaceAllUsesWith(choose(choose, 0));
  op->erase();
}

/// Whether a run-time position in `type` is more than a back end can take.
static bool exceedsOnePiece(VectorType type, const Target &target) {
  return hasLanes(type) &&
         (type.getRank() > 1 ||
          type.getNumElements() > target.registers.widest(type));
}

static void fixPosition(vector::ExtractOp op, const Target &target) {
  if (op.hasDynamicPosition() &&
      exceedsOnePiece(op.getSourceVectorType(), target))
    choosePosition(op, op.getSource(), op.getMixedPosition(),
                   [&](OpBuilder &builder, ArrayRef<OpFoldResult> at) {
                     return vector::ExtractOp::create(builder, op.getLoc(),
                                                      op.getSource(), at);
                   });
}

static void fixPosition(vector::InsertOp op, const Target &target) {
  if (op.hasDynamicPosition() && exceedsOnePiece(op.getType(), target))
    choosePosition(op, op.getDest(), op.getMixedPosition(),
                   [&](OpBuilder &builder, ArrayRef<OpFoldResult> at) {
                     return vector::InsertOp::create(builder, op.getLoc(),
                                                     op.getValueToStore(),
                                                     op.getDest(), at);
                   });
}

/// The mask of the lanes whose coordinates are all below `bounds`.
static Value boxMask(OpBuilder &builder, Location loc, VectorType type,
                     ArrayRef<OpFoldResult> bounds) {
  Value mask;
  for (auto [dim, bound] : llvm::enumerate(bounds)) {
    SmallVector<int64_t> line(type.getRank(), 1);
    line[dim] = type.getDimSize(dim);
    SmallVector<OpFoldResult> strides(line.size(), builder.getIndexAttr(1));
    Value coordinates = RampOp::create(
        builder, loc, line, arith::ConstantIndexOp::create(builder, loc, 0),
        strides);
    Value limit = vector::BroadcastOp::create(
        builder, loc, coordinates.getType(),
        getValueOrCreateConstantIndexOp(builder, loc, bound));
    Value inside = vector::BroadcastOp::create(
        builder, loc, type,
        arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::slt,
                              coordinates, limit));
    mask = mask ? arith::AndIOp::create(builder, loc, mask, inside) : inside;
  }
  return mask;
}

/// What to use for an upstream op that is a case of others, or null.
static Value generalize(OpBuilder &builder, Operation *op) {
  auto isPlain = [](Type type) {
    return !isa<VectorType>(type) || (hasLanes(type) && !shapeOf(type).empty());
  };
  if (!llvm::all_of(op->getOperandTypes(), isPlain) ||
      !llvm::all_of(op->getResultTypes(), isPlain) ||
      isa<vector::MaskOp>(op->getParentOp()))
    return {};
  Location loc = op->getLoc();
  return llvm::TypeSwitch<Operation *, Value>(op)
      // A piece may be a scalar, which `vector.fma` does not take.
      .Case([&](vector::FMAOp fma) {
        return math::FmaOp::create(builder, loc, fma.getLhs(), fma.getRhs(),
                                   fma.getAcc());
      })
      .Case([&](vector::CreateMaskOp mask) {
        return boxMask(builder, loc, mask.getType(),
                       getAsOpFoldResult(mask->getOperands()));
      })
      .Case([&](vector::ConstantMaskOp mask) {
        return boxMask(
            builder, loc, mask.getType(),
            getAsIndexOpFoldResult(op->getContext(), mask.getMaskDimSizes()));
      })
      .Case([&](vector::MultiDimReductionOp reduce) -> Value {
        SmallVector<int64_t> dims(reduce.getReductionDims());
        llvm::sort(dims);
        dims.erase(llvm::unique(dims), dims.end());
        if (dims.empty())
          return createCombiner(builder, loc, reduce.getKind(), reduce.getAcc(),
                                reduce.getSource(), {});
        return ReduceOp::create(builder, loc, reduce.getKind(),
                                reduce.getSource(), reduce.getAcc(), dims,
                                arith::FastMathFlags::none);
      })
      .Default(Value());
}

/// LLVM has no flooring division, and does not see the shift in its expansion.
static void shiftInsteadOfFlooring(arith::FloorDivSIOp division) {
  APInt divisor;
  if (!matchPattern(division.getRhs(), m_ConstantInt(&divisor)) ||
      !divisor.isPowerOf2() || divisor.isNegative())
    return;
  IRRewriter rewriter(division);
  Type type = division.getType();
  TypedAttr shift =
      rewriter.getIntegerAttr(getElementTypeOrSelf(type), divisor.logBase2());
  if (auto lanes = dyn_cast<VectorType>(type))
    shift = DenseElementsAttr::get(lanes, Attribute(shift));
  rewriter.replaceOpWithNewOp<arith::ShRSIOp>(
      division, division.getLhs(),
      arith::ConstantOp::create(rewriter, division.getLoc(), shift));
}

/// Makes each operand of `op` that is arithmetic on ramps into one ramp, which
/// a cast or a comparison can use without 64-bit lanes.
static void foldIntoRamps(Operation *op, IndexAnalysis &analysis) {
  // Building a quotient again might overflow where the original does not.
  auto hasQuotient = [](const Polynomial &value) {
    return llvm::any_of(value.terms(), [](const Term &term) {
      return !llvm::all_of(term.factors, std::mem_fn(&Symbol::isVariable));
    });
  };
  for (OpOperand &operand : op->getOpOperands()) {
    Type type = operand.get().getType();
    if (!hasLanes(type) || shapeOf(type).empty() ||
        !getElementTypeOrSelf(type).isIndex() ||
        !isa_and_nonnull<arith::AddIOp, arith::SubIOp, arith::MulIOp>(
            operand.get().getDefiningOp()))
      continue;
    FailureOr<LaneIndex> index = analysis.lanes(operand.get());
    if (failed(index) || !index->isRamp() || index->isUniform())
      continue;
    FailureOr<MultiRamp> ramp = index->ramp().reshape(shapeOf(type));
    if (failed(ramp) || hasQuotient(ramp->base()) ||
        llvm::any_of(ramp->dims(), [&](const Dimension &dim) {
          return hasQuotient(dim.stride);
        }))
      continue;
    OpBuilder builder(operand.get().getDefiningOp());
    operand.set(analysis.materialize(builder, op->getLoc(), *ramp));
  }
}

void prepare(Operation *root, const Target &target) {
  IRRewriter rewriter(root->getContext());
  (void)eraseUnreachableBlocks(rewriter, root->getRegions());
  DenseMap<Value, Value> byteViews;
  root->walk([&](Operation *op) {
    llvm::TypeSwitch<Operation *>(op)
        .Case([&](AccessOpInterface access) {
          MemRefType type = access.getMemref().getType();
          if (!suitsVectors(type))
            accessLaneByLane(access);
          else if (type.getElementType().isInteger(1))
            accessAsBytes(access, byteViews);
        })
        .Case<arith::FloorDivSIOp>(shiftInsteadOfFlooring)
        .Case([&](DotOp dot) { fitDotToTarget(dot, target); })
        .Case<vector::ExtractOp, vector::InsertOp>(
            [&](auto shapeOp) { fixPosition(shapeOp, target); })
        .Default([&](Operation *) {
          if (!isa_and_nonnull<vector::VectorDialect>(op->getDialect()))
            return;
          rewriter.setInsertionPoint(op);
          if (Value general = generalize(rewriter, op))
            rewriter.replaceOp(op, general);
        });
  });
  IndexAnalysis analysis(IndexAnalysis::Overflow::Wraps);
  root->walk([&](Operation *op) {
    if (isa<arith::CmpIOp, arith::IndexCastOp, arith::IndexCastUIOp>(op))
      foldIntoRamps(op, analysis);
  });
}

} // namespace multiramp::flatten
