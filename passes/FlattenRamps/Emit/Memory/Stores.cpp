#include "passes/FlattenRamps/Emit/Memory/Stores.h"

#include "passes/FlattenRamps/Emit/FlattenContext.h"
#include "passes/FlattenRamps/Emit/Memory/DenseAccesses.h"
#include "passes/FlattenRamps/Emit/Memory/WriteSpans.h"
#include "passes/FlattenRamps/Emit/Reducer.h"

using namespace mlir;

namespace multiramp::flatten {

static SpanRules rulesFor(FlattenContext &context, AccessOpInterface access) {
  Type type = access.getVectorType();
  bool mayHaveGaps = context.machine.hasFastMaskedStores || access.getMask();
  return {.width = static_cast<size_t>(registerLanes(context.machine, type)),
          .maxStride =
              mayHaveGaps ? maxShuffledStride(context.machine, type) : 1,
          .keepsRowOrder = !context.addresses.of(access).rowsAreDisjoint,
          .mergesRepeats = true};
}

/// The lanes that `spans` write, end to end, with holes for their gaps. Of the
/// writers of an element, the last wins.
static LaneRefs winnersOf(ArrayRef<WriteSpan> spans,
                          ArrayRef<LaneRef> writers) {
  LaneRefs winners;
  for (const WriteSpan &span : spans)
    for (ArrayRef<int> candidates : span.writers)
      winners.push_back(candidates.empty() ? LaneRef()
                                           : writers[candidates.back()]);
  return winners;
}

/// How many rows are interleaved in `lanes`, if it is 2, 3 or 4; else 1.
static size_t interleaveFactor(FlattenContext &context,
                               ArrayRef<LaneRef> lanes) {
  LaneRefs refs = context.shapes.resolve(lanes.take_front(5));
  LaneRef next = refs.front();
  if (laneCount(next.value.getType()) == 1)
    return 1;
  next.lane += laneSteps(
      shapeOf(next.value.getType()))[context.directions.denseDim(next.value)];
  size_t factor = llvm::find(refs, next) - refs.begin();
  return factor < refs.size() ? factor : 1;
}

/// Requests each of the `factor` interleaved rows separately, which keeps each
/// request dense.
static LaneRefs locateByRow(FlattenContext &context, LaneRefs lanes,
                            size_t factor) {
  for (size_t row = 0; row < factor; ++row) {
    LaneRefs wanted;
    for (size_t at = row; at < lanes.size(); at += factor)
      wanted.push_back(lanes[at]);
    for (auto [column, ref] : llvm::enumerate(context.locate(wanted)))
      lanes[column * factor + row] = ref;
  }
  return lanes;
}

/// Whether to write `spans` at once: LLVM finds `st3`, and its best x86
/// sequences, in one store of three registers.
static bool isTriple(FlattenContext &context, StoreOp store,
                     ArrayRef<WriteSpan> spans) {
  int64_t size = spans.front().writers.size();
  RowAddress start = spans.front().start;
  return spans.size() == 3 && !store.getMask() && llvm::isPowerOf2_64(size) &&
         3 * size <= widestLanes(context.machine, store.getVectorType()) &&
         llvm::all_of(spans, [&](const WriteSpan &span) {
           return std::ssize(span.writers) == size &&
                  span.start.row == start.row &&
                  span.start.offset ==
                      start.offset + (&span - spans.begin()) * size &&
                  llvm::none_of(span.writers, [](const auto &writers) {
                    return writers.empty();
                  });
         });
}

void emitStore(FlattenContext &context, StoreOp store) {
  ArrayRef<AccessOpInterface> members = context.groups.of(store).members;
  if (members.back() != store)
    return;
  SmallVector<RowAddress> addresses;
  LaneRefs writers;
  for (AccessOpInterface member : members) {
    llvm::append_range(addresses, context.addresses.of(member).lanes);
    llvm::append_range(writers, refsTo(cast<StoreOp>(member).getValue()));
  }
  SpanRules rules = rulesFor(context, store);
  // Under a mask, which writer is the last is not known yet.
  rules.mergesRepeats = !store.getMask();
  std::vector<WriteSpan> spans = cutIntoSpans(addresses, rules);

  size_t factor = interleaveFactor(
      context, winnersOf(ArrayRef(spans).take_front(5), writers));
  for (ArrayRef<WriteSpan> batch : batchesOf(spans, factor * rules.width)) {
    LaneRefs located = locateByRow(context, winnersOf(batch, writers), factor);
    if (factor == 3 && isTriple(context, store, batch)) {
      emitWrite(context, store, batch.front().start, context.assemble(located),
                PieceMask());
      continue;
    }
    ArrayRef<LaneRef> rest = located;
    for (const WriteSpan &span : batch) {
      LaneList lanes =
          llvm::map_to_vector<16>(winnersOf(span, writers), [](LaneRef ref) {
            return ref.value ? ref.lane : hole;
          });
      Value piece = context.assemble(rest.take_front(lanes.size()));
      emitWrite(context, store, span.start, piece,
                maskOf(context, store.getMask(), lanes));
      rest = rest.drop_front(lanes.size());
    }
  }
}

static Sum sumOf(const WriteSpan &span) {
  Sum sum;
  for (ArrayRef<int> writers : span.writers)
    sum.terms.emplace_back(writers);
  return sum;
}

/// Loads the elements of `span`, chains their terms on to them, and stores
/// them.
static void updateInPlace(AccumulateOp op, Reducer reducer,
                          const WriteSpan &span) {
  FlattenContext &context = reducer.context;
  Sum sum = sumOf(span);
  SmallVector<LaneList> layers = reducer.layersOf(sum);
  PieceMask mask = anyMaskOf(context, op.getMask(), layers);
  Value old = emitRead(context, op, span.start, sum.terms.size(), mask);
  bool isRagged = llvm::any_of(layers, [](const LaneList &layer) {
    return llvm::is_contained(layer, hole);
  });
  if (layers.size() == 1) {
    // The store is masked, so the inactive lanes need no select.
    sum.total = reducer.combine(
        old, context.get(op.getValue(), fillHoles(layers.front())));
  } else if (isRagged && reducer.isReorderable()) {
    // The ends of a sheared access overlap the previous iteration's, so this
    // load may wait for its stores. Adding it last keeps it off the critical
    // path.
    size_t count = sum.terms.size();
    sum.terms.resize(llvm::PowerOf2Ceil(count));
    reducer.addUp(sum);
    LaneRefs totals = refsTo(sum.total);
    totals.truncate(count);
    sum.total = reducer.combine(old, context.assemble(totals));
  } else {
    sum.total = old;
    reducer.addUp(sum);
  }
  emitWrite(context, op, span.start, sum.total, mask);
}

/// Reduces the terms of all of `spans` in one register, and then updates them
/// one by one.
static void updateTogether(AccumulateOp op, Reducer reducer,
                           ArrayRef<WriteSpan> spans) {
  FlattenContext &context = reducer.context;
  Sum all;
  for (const WriteSpan &span : spans)
    for (ArrayRef<int> writers : span.writers)
      if (!writers.empty())
        all.terms.emplace_back(writers);
  LaneRefs totals;
  if (SmallVector<LaneList> layers = reducer.layersOf(all);
      layers.size() == 1) {
    totals = context.locate(refsTo(op.getValue(), layers.front()));
  } else {
    reducer.addUp(all);
    totals = refsTo(all.total);
  }
  const LaneRef *next = totals.begin();
  for (const WriteSpan &span : spans) {
    LaneRefs refs;
    for (ArrayRef<int> writers : span.writers)
      refs.push_back(writers.empty() ? LaneRef() : *next++);
    Value total = context.assemble(refs);
    PieceMask mask =
        anyMaskOf(context, op.getMask(), reducer.layersOf(sumOf(span)));
    if (op.getAtomic()) {
      emitAtomic(context, op, span.start, total, mask);
      continue;
    }
    Value old = emitRead(context, op, span.start, refs.size(), mask);
    emitWrite(context, op, span.start, reducer.combine(old, total), mask);
  }
}

/// A CPU adds floats atomically by a compare-and-swap, which costs far more
/// than an addition. So one of them does all the terms of an element, in order.
static void updateInOneSwap(AccumulateOp op, const Reducer &reducer,
                            const WriteSpan &span) {
  FlattenContext &context = reducer.context;
  PieceEmitter &emit = context.emit;
  SmallVector<Value> terms;
  for (LaneId lane : span.writers.front()) {
    Value term = context.get(op.getValue(), lane);
    PieceMask mask = maskOf(context, op.getMask(), lane);
    if (!mask.isFull() && span.writers.front().size() > 1)
      term =
          emit.select(mask.uniform, term,
                      emit.constant(identityOf(op.getKind(), term.getType())));
    terms.push_back(term);
  }
  emitAtomic(context, op, span.start, terms,
             anyMaskOf(context, op.getMask(), reducer.layersOf(sumOf(span))));
}

void emitAccumulate(FlattenContext &context, AccumulateOp op) {
  const AddressMap &map = context.addresses.of(op);
  Reducer reducer{context,       op.getKind(), op.getFastmath(),
                  op.getValue(), op.getMask(), map.layerKeys};
  SpanRules rules = rulesFor(context, op);
  size_t batchWidth = rules.width;
  rules.keepsRowOrder &= !reducer.isReorderable();
  if (op.getAtomic()) {
    rules.width = 1;
    rules.mergesRepeats = reducer.isReorderable() || !context.machine.isGPU;
  }
  std::vector<WriteSpan> spans = cutIntoSpans(map.lanes, rules);
  // The next iteration of a sheared access starts by loading the last span of
  // this one, so that span is stored first.
  if (!map.layerKeys.empty() && reducer.isReorderable())
    std::rotate(spans.begin(), spans.end() - 1, spans.end());
  for (ArrayRef<WriteSpan> batch : batchesOf(spans, batchWidth)) {
    if (op.getAtomic() && !reducer.isReorderable())
      for (const WriteSpan &span : batch)
        updateInOneSwap(op, reducer, span);
    else if (op.getAtomic() || (batch.size() > 1 && reducer.isReorderable()))
      updateTogether(op, reducer, batch);
    else
      for (const WriteSpan &span : batch)
        updateInPlace(op, reducer, span);
  }
}

} // namespace multiramp::flatten
