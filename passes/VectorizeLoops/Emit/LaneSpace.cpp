#include "passes/VectorizeLoops/Emit/LaneSpace.h"

#include "multiramp/IR/Ops.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

LaneSpace LaneSpace::with(DimSet dim, int64_t lanes, size_t rank) const {
  LaneSpace wider = *this;
  if (lanes > 1)
    wider.dims.insert(
        llvm::find_if(wider.dims,
                      [&](const Dim &other) { return other.rank > rank; }),
        {dim, lanes, rank});
  return wider;
}

DimSet LaneSpace::all() const {
  DimSet set = 0;
  for (const Dim &dim : dims)
    set |= dim.bit;
  return set;
}

SmallVector<DimSet> LaneSpace::split(DimSet set) const {
  SmallVector<DimSet> bits;
  for (const Dim &dim : dims)
    if (dim.bit & set)
      bits.push_back(dim.bit);
  return bits;
}

Shape LaneSpace::shapeOf(DimSet set) const {
  Shape shape;
  for (const Dim &dim : dims)
    if (dim.bit & set)
      shape.push_back(dim.lanes);
  return shape;
}

Type LaneSpace::typeOf(DimSet set, Type element) const {
  Shape shape = shapeOf(set);
  return shape.empty() ? element : VectorType::get(shape, element);
}

Shape LaneSpace::loopOrder(DimSet set) const {
  SmallVector<DimSet> bits = split(set);
  Shape order = llvm::to_vector<4>(llvm::seq<int64_t>(std::ssize(bits)));
  llvm::sort(order,
             [&](int64_t lhs, int64_t rhs) { return bits[lhs] < bits[rhs]; });
  return order;
}

LaneValue LaneSpace::count(Value first, DimSet dim) const {
  if (!(dim & all()))
    return {first};
  return {RampOp::create(*builder, first.getLoc(), shapeOf(dim), first,
                         OpFoldResult(builder->getIndexAttr(1))),
          dim};
}

Value LaneSpace::spread(LaneValue value, DimSet set) const {
  Location loc = value.value.getLoc();
  if (((set ^ value.dims) & all()) == 0)
    return value.value;
  Type element = getElementTypeOrSelf(value.value);
  // A broadcast adds leading dimensions and stretches those of size 1.
  Shape padded;
  for (const Dim &dim : dims)
    if ((dim.bit & value.dims) || ((dim.bit & set) && !padded.empty()))
      padded.push_back(dim.bit & value.dims ? dim.lanes : 1);
  Value source = value.value;
  if (!padded.empty())
    source = builder->createOrFold<vector::ShapeCastOp>(
        loc, VectorType::get(padded, element), source);
  return builder->createOrFold<vector::BroadcastOp>(loc, typeOf(set, element),
                                                    source);
}

Value LaneSpace::slice(LaneValue value, DimSet dim, int64_t first,
                       int64_t size) const {
  Location loc = value.value.getLoc();
  SmallVector<DimSet> bits = split(value.dims);
  if (bits.size() == 1 && size == 1)
    return vector::ExtractOp::create(*builder, loc, value.value, first);
  size_t position = llvm::find(bits, dim) - bits.begin();
  Shape offsets(bits.size(), 0), sizes = shapeOf(value.dims);
  offsets[position] = first;
  sizes[position] = size;
  Value part = vector::ExtractStridedSliceOp::create(
      *builder, loc, value.value, offsets, sizes, Shape(bits.size(), 1));
  if (size > 1)
    return part;
  sizes.erase(sizes.begin() + position);
  return vector::ShapeCastOp::create(
      *builder, loc, VectorType::get(sizes, getElementTypeOrSelf(part)), part);
}

Value LaneSpace::reduce(CombiningKind kind, LaneValue value, LaneValue start,
                        arith::FastMathFlags flags) const {
  Location loc = value.value.getLoc();
  DimSet set = value.dims | start.dims;
  Shape reduced;
  for (auto [position, dim] : llvm::enumerate(split(set)))
    if (!(dim & start.dims))
      reduced.push_back(position);
  if (reduced.empty())
    return createCombiner(*builder, loc, kind, start.value, spread(value, set),
                          flags);
  return ReduceOp::create(*builder, loc, kind, spread(value, set), start.value,
                          reduced, flags);
}

static Value noLanes(OpBuilder &builder, Location loc, Type type) {
  return createIdentity(builder, loc, CombiningKind::OR, type);
}

Value LaneSpace::any(LaneValue condition) const {
  Value none =
      noLanes(*builder, condition.value.getLoc(), builder->getI1Type());
  return reduce(CombiningKind::OR, condition, {none});
}

LaneValue LaneSpace::both(LaneValue first, LaneValue second) const {
  if (!first.value)
    return second;
  Location loc = second.value.getLoc();
  DimSet set = first.dims | second.dims;
  Value lhs = spread(first, set), rhs = spread(second, set);
  return {arith::SelectOp::create(*builder, loc, lhs, rhs,
                                  noLanes(*builder, loc, rhs.getType())),
          set};
}

LaneValue LaneSpace::factorsTouching(DimSet set) const {
  LaneValue conjunction;
  for (const LaneValue &factor : factors)
    if (factor.dims & set)
      conjunction = both(conjunction, factor);
  return conjunction;
}

LaneSpace LaneSpace::where(LaneValue condition) const {
  condition.dims &= all();
  LaneSpace fewer = *this;
  llvm::erase_if(fewer.factors, [&](const LaneValue &factor) {
    return factor.dims & condition.dims;
  });
  fewer.factors.push_back(both(factorsTouching(condition.dims), condition));
  return fewer;
}

Value LaneSpace::maskOver(DimSet set) const {
  // A factor of the mask that has none of these dimensions is true for some
  // lane, so it can be left out.
  LaneValue mask = factorsTouching(set);
  if (!mask.value)
    return nullptr;
  if (mask.dims & ~set) {
    DimSet kept = mask.dims & set;
    Value none = noLanes(*builder, mask.value.getLoc(),
                         typeOf(kept, builder->getI1Type()));
    mask = {reduce(CombiningKind::OR, mask, {none, kept}), kept};
  }
  return spread(mask, set);
}

Value LaneSpace::whereActive(LaneValue value, Value otherwise) const {
  Value mask = maskOver(value.dims);
  if (!mask)
    return value.value;
  return arith::SelectOp::create(*builder, value.value.getLoc(), mask,
                                 value.value, spread({otherwise}, value.dims));
}
