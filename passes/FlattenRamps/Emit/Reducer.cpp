#include "passes/FlattenRamps/Emit/Reducer.h"

#include "passes/FlattenRamps/Emit/Elementwise.h"
#include "passes/FlattenRamps/Emit/FlattenContext.h"
#include "passes/FlattenRamps/Emit/Masks.h"

#include <bit>
#include <numeric>

using namespace mlir;

namespace multiramp::flatten {

bool Reducer::isReorderable() const {
  return multiramp::isReorderable(kind, value.getType(), flags);
}

bool Reducer::sumsProducts() const {
  Operation *source = context.shapes.resolve({value, 0}).value.getDefiningOp();
  return kind == CombiningKind::ADD &&
         isa_and_nonnull<arith::MulFOp, arith::MulIOp>(source);
}

Value Reducer::combine(Value lhs, Value rhs) const {
  if (!lhs)
    return rhs;
  return createCombiner(context.emit.builder(), context.emit.loc(), kind, lhs,
                        rhs, withoutValuePromises(flags));
}

/// Layers by key, or none if they would not keep the order that is needed.
static SmallVector<LaneList> layersByKey(const Reducer &reducer,
                                         const Sum &sum) {
  std::map<LaneId, LaneList> layers;
  for (auto [position, terms] : llvm::enumerate(sum.terms)) {
    LaneId previous = hole;
    for (LaneId lane : terms) {
      LaneId key = reducer.layerKeys[lane];
      LaneList &layer =
          layers.try_emplace(key, sum.terms.size(), hole).first->second;
      if (layer[position] != hole ||
          (key < previous && !reducer.isReorderable()))
        return {};
      layer[position] = lane;
      previous = key;
    }
  }
  return llvm::to_vector(llvm::make_second_range(layers));
}

static SmallVector<LaneList> layersByDepth(ArrayRef<LaneList> terms) {
  SmallVector<LaneList> layers;
  for (auto [position, lanes] : llvm::enumerate(terms)) {
    if (layers.size() < lanes.size())
      layers.resize(lanes.size(), LaneList(terms.size(), hole));
    for (auto [layer, lane] : llvm::zip(layers, lanes))
      layer[position] = lane;
  }
  return layers;
}

SmallVector<LaneList> Reducer::layersOf(const Sum &sum) const {
  SmallVector<LaneList> layers;
  if (!layerKeys.empty())
    layers = layersByKey(*this, sum);
  return layers.empty() ? layersByDepth(sum.terms) : layers;
}

/// The lanes of `layer`, with anything in its holes. A product is made in that
/// shape, as a shuffle after it would keep it from fusing.
static Value termsOf(const Reducer &reducer, ArrayRef<LaneId> layer) {
  FlattenContext &context = reducer.context;
  LaneRefs refs =
      context.shapes.resolve(refsTo(reducer.value, fillHoles(layer)));
  auto product = refs.front().value.getDefiningOp<arith::MulFOp>();
  LaneList lanes = lanesOfOneValue(refs);
  if (product && context.isLazy(product) && !lanes.empty() &&
      llvm::is_contained(layer, hole))
    return cloneForLanes(context, product, lanes)->getResult(0);
  return context.assemble(context.locate(refs));
}

/// Combines one layer onto `total`, which may be null. Selecting after the
/// combination, not before it, leaves a product free to fuse.
static Value chain(const Reducer &reducer, Value total,
                   ArrayRef<LaneId> layer) {
  FlattenContext &context = reducer.context;
  PieceMask mask = maskOf(context, reducer.mask, layer);
  Value next = reducer.combine(total, termsOf(reducer, layer));
  if (mask.isFull())
    return next;
  if (!total)
    total = context.emit.constant(identityOf(reducer.kind, next.getType()));
  return context.emit.select(mask.asCondition(context.emit), next, total);
}

/// Combines layers in any order: products by a chain, the rest by a tree.
static Value combineLayers(const Reducer &reducer, ArrayRef<LaneList> layers) {
  if (layers.size() <= 2 || reducer.sumsProducts()) {
    Value total;
    for (const LaneList &layer : layers)
      total = chain(reducer, total, layer);
    return total;
  }
  Value first = combineLayers(reducer, layers.take_front(layers.size() / 2));
  return reducer.combine(
      first, combineLayers(reducer, layers.drop_front(layers.size() / 2)));
}

/// Combines layers that are narrower than half a register, `depth` of them side
/// by side, and then folds the result in halves.
static Value combineStacked(const Reducer &reducer, ArrayRef<LaneList> layers,
                            size_t depth) {
  FlattenContext &context = reducer.context;
  size_t narrow = layers.front().size();
  size_t width = registerLanes(context.machine, reducer.value.getType());
  SmallVector<SmallVector<LaneList>> columns(
      llvm::divideCeil(depth * narrow, width));
  for (ArrayRef<LaneList> stack : chunksOf(layers, depth)) {
    LaneList lanes;
    for (const LaneList &layer : stack)
      lanes.append(layer);
    lanes.resize(depth * narrow, hole);
    for (auto [column, chunk] :
         llvm::zip(columns, chunksOf<LaneId>(lanes, width)))
      if (chunk.front() != hole)
        column.emplace_back(chunk);
  }
  LaneRefs refs;
  for (ArrayRef<LaneList> column : columns)
    llvm::append_range(refs, refsTo(combineLayers(reducer, column)));
  while (refs.size() > narrow) {
    Value low = context.assemble(ArrayRef(refs).take_front(refs.size() / 2));
    Value high = context.assemble(ArrayRef(refs).drop_front(refs.size() / 2));
    refs = refsTo(reducer.combine(low, high));
  }
  return context.assemble(refs);
}

/// How many layers to put side by side: enough to fill whole registers.
static size_t stackDepth(const Reducer &reducer, ArrayRef<LaneList> layers) {
  const Machine &machine = reducer.context.machine;
  size_t narrow = layers.front().size();
  size_t width = registerLanes(machine, reducer.value.getType());
  if (2 * narrow > width || llvm::any_of(layers, [](const LaneList &layer) {
        return llvm::is_contained(layer, hole);
      }))
    return 1;
  size_t limit = widestLanes(machine, reducer.value.getType()) / narrow;
  return std::bit_floor(
      std::min({width / std::gcd(width, narrow), limit, layers.size()}));
}

namespace {
/// Reduces along the dense dimension. Each row is first combined down to one
/// register or less; then the stages of a transposition bring rows together,
/// and each is followed by a combination that halves the number of vectors.
class RowReduction {
public:
  RowReduction(const Reducer &reducer, const Sum &sum);

  bool isWorthwhile() const;
  Value emit();

private:
  void combineWithinRows();
  void mergePairs(int run);
  void foldInHalf();

  const Reducer &reducer;
  FlattenContext &context;
  int width;
  /// The terms of each position, in the order in which the value has them.
  SmallVector<LaneList> rows;
  /// How many of them lie next to each other.
  int run = 1;

  SmallVector<Value> vectors;
  /// Where each position's partial results start: a vector, and a lane.
  SmallVector<std::pair<size_t, LaneId>> places;
  /// The bits of a lane's position along which they spread.
  unsigned spread = 0;
};
} // namespace

RowReduction::RowReduction(const Reducer &reducer, const Sum &sum)
    : reducer(reducer), context(reducer.context),
      width(registerLanes(context.machine, reducer.value.getType())),
      rows(sum.terms) {
  ArrayRef<int64_t> shape = shapeOf(reducer.value.getType());
  int dense = context.directions.denseDim(reducer.value);
  LaneId step = laneSteps(shape)[dense], size = shape[dense];
  auto rank = [&](LaneId lane) {
    return (lane / step / size * step + lane % step) * size +
           lane / step % size;
  };
  for (LaneList &row : rows) {
    llvm::sort(row, [&](LaneId a, LaneId b) { return rank(a) < rank(b); });
    int length = 1;
    while (length < std::ssize(row) &&
           rank(row[length]) == rank(row[0]) + length)
      ++length;
    run = std::max(run, length);
  }
}

bool RowReduction::isWorthwhile() const {
  if (run == 1 || width == 1 || !reducer.layerKeys.empty() ||
      llvm::any_of(rows, [](const LaneList &row) { return row.empty(); }))
    return false;
  if (rows.size() == 1)
    return true;
  // Short rows of an odd length would be mostly padding and shuffles.
  if (!std::has_single_bit<unsigned>(run) && 2 * run < width)
    return false;
  const LaneList &row = *llvm::find_if(
      rows, [](const LaneList &each) { return each.size() > 1; });
  const Directions &directions = context.directions;
  return 2 * std::ssize(rows) <= width ||
         directions.costOfStep(reducer.value, row[0], row[1]) <
             directions.costOfStep(reducer.value, rows[0][0], rows[1][0]);
}

void RowReduction::combineWithinRows() {
  size_t share = std::min<size_t>(width, std::bit_ceil<unsigned>(run));
  size_t perVector = std::min(width / share, std::bit_ceil(rows.size()));
  for (ArrayRef<LaneList> some : chunksOf<LaneList>(rows, perVector)) {
    SmallVector<LaneList> layers;
    for (auto [number, row] : llvm::enumerate(some)) {
      places.emplace_back(vectors.size(), number * share);
      size_t depth = 0;
      for (ArrayRef<LaneId> stretch : chunksOf<LaneId>(row, run))
        for (ArrayRef<LaneId> chunk : chunksOf(stretch, share)) {
          if (depth == layers.size())
            layers.emplace_back(perVector * share, hole);
          llvm::copy(chunk, layers[depth++].begin() + number * share);
        }
    }
    vectors.push_back(combineLayers(reducer, layers));
  }
  spread = share - 1;
}

void RowReduction::mergePairs(int run) {
  Type type = vectors.front().getType();
  Exchange stage = Exchange::choose(spread, laneCount(type),
                                    blockLanes(context.machine, type), run);
  SmallVector<Value> merged;
  for (ArrayRef<Value> pair : chunksOf<Value>(vectors, 2)) {
    Value low = stage.apply(context.emit, pair.front(), pair.back(), false);
    Value high = stage.apply(context.emit, pair.front(), pair.back(), true);
    merged.push_back(reducer.combine(low, high));
  }
  vectors = std::move(merged);
  for (auto &[vector, lane] : places) {
    lane = stage.move(lane, vector % 2);
    vector /= 2;
  }
  spread = stage.move(spread, false);
}

void RowReduction::foldInHalf() {
  int bit = llvm::Log2_32(spread);
  Value &vector = vectors.front();
  auto half = [&](bool upper) {
    LaneList lanes;
    for (LaneId lane = 0; 2 * lane < laneCount(vector.getType()); ++lane)
      lanes.push_back(insertBit(lane, bit, upper));
    return context.assemble(refsTo(vector, lanes));
  };
  Value low = half(false);
  vector = reducer.combine(low, half(true));
  for (auto &place : places)
    place.second = removeBit(place.second, bit);
  spread = removeBit(spread, bit);
}

Value RowReduction::emit() {
  combineWithinRows();
  for (int together = 1; spread && vectors.size() > 1; together *= 2)
    mergePairs(together);
  // LLVM tests a whole mask at once, and AArch64 sums across lanes.
  if (rows.size() == 1 && spread &&
      isa<IntegerType>(getElementTypeOrSelf(vectors[0])) &&
      context.machine.hasPackedLanes)
    return context.emit.create<vector::ReductionOp>(reducer.kind, vectors[0]);
  while (spread)
    foldInHalf();
  LaneRefs refs;
  for (auto [vector, lane] : places)
    refs.push_back({vectors[vector], lane});
  return context.assemble(refs);
}

/// Combines the terms of `sum` apart from its start value, or returns null if
/// chaining them on to that value is as good.
static Value combineUnordered(const Reducer &reducer, const Sum &sum,
                              ArrayRef<LaneList> layers) {
  if (!reducer.isReorderable() || layers.size() == 1)
    return {};
  RowReduction rows(reducer, sum);
  if (rows.isWorthwhile())
    return rows.emit();
  if (size_t depth = stackDepth(reducer, layers); depth > 1)
    return combineStacked(reducer, layers, depth);
  return reducer.sumsProducts() ? Value() : combineLayers(reducer, layers);
}

void Reducer::addUp(MutableArrayRef<Sum> sums) const {
  SmallVector<SmallVector<LaneList>> chains;
  size_t longest = 0;
  for (Sum &sum : sums) {
    SmallVector<LaneList> &layers = chains.emplace_back(layersOf(sum));
    if (Value part = combineUnordered(*this, sum, layers)) {
      sum.total = combine(sum.total, part);
      layers.clear();
    }
    longest = std::max(longest, layers.size());
  }
  for (size_t depth = 0; depth < longest; ++depth)
    for (auto [sum, layers] : llvm::zip(sums, chains))
      if (depth < layers.size())
        sum.total = chain(*this, sum.total, layers[depth]);
}

} // namespace multiramp::flatten
