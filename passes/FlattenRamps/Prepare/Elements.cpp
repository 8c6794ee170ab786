// Accesses to elements that do not lie in memory as they do in a vector.

#include "passes/FlattenRamps/Prepare/Prepare.h"

#include "lib/IR/Combiners.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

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

void suitElementsToVectors(AccessOpInterface access,
                           DenseMap<Value, Value> &byteViews) {
  MemRefType type = access.getMemref().getType();
  if (!suitsVectors(type))
    accessLaneByLane(access);
  else if (type.getElementType().isInteger(1))
    accessAsBytes(access, byteViews);
}

} // namespace multiramp::flatten
