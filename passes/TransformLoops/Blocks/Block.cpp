// Cuts a nest into blocks, and packs the operands that a block reuses. The
// result has these loops, outermost first:
//
//   the points that a packed operand depends on, but for the blocked ones
//     the blocks of points
//       the blocks of the reduction
//         the packs
//         the other points, and the reduction within its block
//
// If the rows have a packed operand too, their blocks come first, then those of
// the reduction with that pack, and then those of the columns with theirs. Each
// element of the rows' operand is then copied only once.

#include "passes/TransformLoops/Steps.h"

#include "lib/Analysis/Describe.h"
#include "lib/IR/Combiners.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/Transforms/Loops.h"
#include "passes/TransformLoops/Support.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::transform;

using arith::CmpIPredicate;

/// The most memory that the inner reduction loops may make a panel take.
static constexpr int64_t maxPanelBytes = int64_t{64} << 20;
/// So many rows pay for packing the columns' operand again.
static constexpr int64_t leastPackedRows = 256;

/// Runs `loop` in pieces that `block` counts, with its running value in the
/// element of `store` between them. The order of its updates stays the same,
/// unless it is a float sum that may be reordered. Each piece of that starts
/// from zero, so that it need not wait for the element to come from memory.
static void suspendThrough(memref::StoreOp store, scf::ForOp loop,
                           scf::ForOp block,
                           const std::optional<Reduction> &sum) {
  ImplicitLocOpBuilder b(loop.getLoc(), block);
  Index last = Index(b, block.getUpperBound()) - 1;
  b.setInsertionPointToStart(block.getBody());
  Index number(b, block.getInductionVar());
  Value isFirst = compare(b, CmpIPredicate::eq, number, 0);
  Value isLast = compare(b, CmpIPredicate::eq, number, last);

  b.setInsertionPoint(loop);
  OpOperand &start = loop.getInitArgsMutable()[0];
  Type type = start.get().getType();
  auto firstOr = [&](Value first, function_ref<Value(Value)> resume) {
    return emitIf(
               b, isFirst, type, [&] { return ValueList{first}; },
               [&] {
                 return ValueList{
                     resume(loadEach(b, store.getMemref(), store.getIndices())
                                .front())};
               })
        .front();
  };
  Value partial = loop.getResult(0);
  if (sum && sum->mayReorder && sum->kind == CombiningKind::ADD &&
      isa<FloatType>(type)) {
    Value zero = arith::ConstantOp::create(b, identityOf(sum->kind, type));
    start.set(arith::SelectOp::create(b, isFirst, start.get(), zero));
    auto uses = llvm::to_vector(llvm::make_pointer_range(partial.getUses()));
    b.setInsertionPointAfter(loop);
    partial = firstOr(partial, [&](Value earlier) -> Value {
      return arith::AddFOp::create(b, earlier, loop.getResult(0), sum->flags);
    });
    for (OpOperand *use : uses)
      use->set(partial);
  } else {
    start.set(firstOr(start.get(), [](Value earlier) { return earlier; }));
  }
  b.setInsertionPoint(store);
  store.getValueMutable().set(
      b.createOrFold<arith::SelectOp>(isLast, store.getValue(), partial));
}

static void clearBlocks(Operation *root) {
  root->walk([](scf::ForOp loop) {
    editSchedule(loop, [](Schedule &left) {
      left.block = left.blockBytes = left.likely = 0;
      left.panel = left.rowPanel = 0;
      left.leastTrips = left.leastReuse = left.leastBytes = 0;
    });
  });
}

/// Leaves `root` for the scheduler to choose its lanes again, for the trip
/// counts at which packing does not pay.
static void markSmall(Operation *root) {
  root->walk([](scf::ForOp loop) {
    Schedule schedule = Schedule::of(loop);
    if (schedule.chosen)
      loop->removeAttr(requestAttrName);
    Schedule{.likely = schedule.likely, .small = true}.attachTo(loop);
  });
}

namespace {
class Blocking {
public:
  Blocking(Nest &nest, BlockableNest shape)
      : root(nest.getRoot()), shape(std::move(shape)), b(root.getLoc(), root) {
    for (scf::ForOp loop : this->shape.points)
      if (Schedule::of(loop).panel > 0)
        columns = loop;
    if (columns) {
      wanted = Schedule::of(columns);
      packed = this->shape.findPackable(nest, columns);
    }
    for (scf::ForOp loop : this->shape.points) {
      bool isOuter = Schedule::of(loop).block == 0 && loop != columns &&
                     llvm::any_of(packed, [&](const MemoryAccess *load) {
                       return dependsOnCounter(*load, loop);
                     });
      (isOuter ? outer : inner).push_back(loop);
    }
    if (!packed.empty())
      findRowPacks(nest);
    if (!this->shape.reductions.empty())
      for (const Recurrence &carried :
           nest.loopAt(this->shape.reductions.front())->recurrences)
        sum = carried.reduction;
    for (const MemoryAccess *load : packed)
      bytesOfPoint += elementByteSize(load->getElementType());
  }

  void apply() {
    if (!packed.empty() && !versionOnGain())
      return markSmall(root);
    packConstants(packed, columns, wanted.panel);
    packConstants(rowPacked, rows, rowPanel);
    for (const MemoryAccess *load : packed)
      report(root, describe(*load) + " is packed, in panels of " +
                       Twine(wanted.panel));

    for (const MemoryAccess *load : rowPacked)
      report(root,
             describe(*load) + " is packed, in panels of " + Twine(rowPanel));
    std::optional<BlockableNest::Suspension> suspension =
        shape.findSuspension();
    Index depth = chooseDepth(suspension.has_value());
    SmallVector<Index> sizes;
    for (scf::ForOp loop : inner)
      sizes.push_back(chooseBlock(loop, depth));
    placeOuterLoops();

    b.setInsertionPoint(inner.front());
    auto staysInside = [&](scf::ForOp loop) { return rows && loop == columns; };
    cutPoints(sizes, std::not_fn(staysInside));
    if (!depth.is(0))
      cutReduction(depth, *suspension);
    Band columnBlocks = cutPoints(sizes, staysInside);
    if (firstBlock)
      report(root, "blocked for the caches");
    inner.front()->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
    clearBlocks(inner.front());
    markIndependent(inner);

    pack(rowPacked, (columnBlocks.empty() ? inner : columnBlocks).front(), rows,
         rowPanel);
    pack(packed, inner.front(), columns, wanted.panel);
    hoistInvariants(inner.front());
  }

private:
  void findRowPacks(Nest &nest) {
    auto *found = llvm::find_if(inner, [&](scf::ForOp loop) {
      return loop != columns && Schedule::of(loop).rowPanel > 0;
    });
    if (found == inner.end())
      return;
    rowPacked = shape.findPackable(nest, *found);
    llvm::erase_if(rowPacked, [&](const MemoryAccess *load) {
      return llvm::any_of(inner, [&](scf::ForOp loop) {
        return loop != *found && dependsOnCounter(*load, loop);
      });
    });
    if (rowPacked.empty())
      return;
    rows = *found;
    rowPanel = Schedule::of(rows).rowPanel;
  }

  /// Starts the loops over the blocks of those points that `isChosen` accepts.
  Band cutPoints(ArrayRef<Index> sizes,
                 function_ref<bool(scf::ForOp)> isChosen) {
    Band blocks;
    for (auto [loop, size] : llvm::zip_equal(inner, sizes))
      if (!size.is(0) && isChosen(loop))
        blocks.push_back(cut(loop, size, /*leastBlocks=*/0));
    markIndependent(blocks);
    if (!packed.empty() && wanted.leastReuse > 0)
      for (scf::ForOp block : blocks)
        Schedule{.serial = true}.attachTo(block);
    return blocks;
  }

  void cutReduction(const Index &depth,
                    const BlockableNest::Suspension &suspension) {
    // A reduction of nothing still stores its start value.
    scf::ForOp block = cut(shape.reductions.front(), depth, /*leastBlocks=*/1);
    Schedule{.serial = true}.attachTo(block);
    if (suspension.store)
      suspendThrough(suspension.store, shape.reductions.front(), block, sum);
  }

  /// Leaves in `loads` those that each call has to pack.
  void packConstants(SmallVector<const MemoryAccess *> &loads, scf::ForOp along,
                     int64_t width) {
    Band all = shape.points;
    llvm::append_range(all, shape.reductions);
    llvm::erase_if(loads, [&](const MemoryAccess *load) {
      Band loops(llvm::make_filter_range(
          all, [&](scf::ForOp loop) { return dependsOnCounter(*load, loop); }));
      std::string name = describe(*load);
      if (!packConstant(cast<memref::LoadOp>(load->op), root, loops, along,
                        width))
        return false;
      report(root,
             name + " is packed while compiling, in panels of " + Twine(width));
      return true;
    });
  }

  void pack(ArrayRef<const MemoryAccess *> loads, scf::ForOp at,
            scf::ForOp along, int64_t width) {
    Band all = inner;
    llvm::append_range(all, shape.reductions);
    for (const MemoryAccess *load : loads) {
      Band loops(llvm::make_filter_range(
          all, [&](scf::ForOp loop) { return dependsOnCounter(*load, loop); }));
      packLoad(cast<memref::LoadOp>(load->op), at, loops, along, width);
    }
  }

  Index productOfTrips(ArrayRef<scf::ForOp> loops) {
    return estimateProduct(llvm::map_to_vector(loops, [&](scf::ForOp loop) {
      return Index(b, loop.getUpperBound());
    }));
  }

  /// The bytes that one iteration of the first reduction loop adds to a column.
  Index countLevelBytes() {
    ArrayRef<scf::ForOp> deeper =
        ArrayRef(shape.reductions).drop_front(!shape.reductions.empty());
    return max(productOfTrips(deeper) * bytesOfPoint, 1);
  }

  /// False if packing never pays. The test also shows that no loop is empty, so
  /// that a pack loads only what the nest would.
  bool versionOnGain() {
    Value holds = arith::ConstantOp::create(b, b.getBoolAttr(true));
    auto atLeast = [&](const Index &value, int64_t least) {
      return compare(b, CmpIPredicate::sge, value, least);
    };
    auto require = [&](Value condition) {
      holds = b.createOrFold<arith::AndIOp>(condition, holds);
    };
    Index reuse = productOfTrips(Band(llvm::make_filter_range(
        inner, [&](scf::ForOp loop) { return loop != columns; })));
    Index width(b, columns.getUpperBound()),
        depth = productOfTrips(shape.reductions);
    require(atLeast(reuse, 1));
    require(atLeast(depth, 1));
    require(atLeast(width, std::max<int64_t>(wanted.leastTrips, 1)));
    require(compare(b, CmpIPredicate::sle, countLevelBytes(),
                    maxPanelBytes / std::max(wanted.panel, rowPanel)));
    Value pays = atLeast(reuse, wanted.leastReuse);
    if (wanted.leastBytes > 0) {
      Index bytes = estimateProduct(
          {width, depth, bytesOfPoint, wanted.leastReuse > 0 ? 1 : reuse});
      Value isLarge = atLeast(bytes, wanted.leastBytes);
      pays = wanted.leastReuse > 0 ? b.createOrFold<arith::OrIOp>(pays, isLarge)
                                   : isLarge;
    }
    require(pays);

    if (std::optional<int64_t> known = getConstantIntValue(holds))
      return *known != 0;
    Operation *fallback = addFallback(root, holds);
    markSmall(fallback);
    silenceRequests(fallback);
    b.setInsertionPoint(root);
    return true;
  }

  /// The iterations in a block of the reduction, or 0 for all.
  Index chooseDepth(bool maySuspend) {
    Schedule schedule =
        maySuspend ? Schedule::of(shape.reductions.front()) : Schedule();
    if (schedule.block == 0)
      return 0;
    Index trips = tripsOf(b, shape.reductions.front()), most = schedule.block;
    if (schedule.blockBytes > 0)
      most = max(schedule.blockBytes / std::max<int64_t>(wanted.panel, 1) /
                     countLevelBytes(),
                 most);
    // The blocks are equal, so that none is too short to pay for its start.
    Index count = max(ceilDiv(trips, most), 1);
    if (count.is(1))
      return 0;
    return schedule.blockBytes > 0 ? max(ceilDiv(trips, count), 1) : most;
  }

  Index chooseBlock(scf::ForOp loop, const Index &depth) {
    Schedule schedule = Schedule::of(loop);
    Index size = schedule.block;
    if (schedule.block > 0 && schedule.blockBytes > 0) {
      Index levels =
          depth.is(0) ? productOfTrips(ArrayRef(shape.reductions).take_front())
                      : depth;
      Index column = max(estimateProduct({countLevelBytes(), levels}), 1);
      size = max(schedule.blockBytes / schedule.block / column, 1) *
             schedule.block;
    }
    // Few columns soon finish with a packed row, which should then still be in
    // a near cache.
    if (loop == rows && schedule.block > 0) {
      Index enough = max(productOfTrips(columns) * 2, leastPackedRows);
      size = min(size, ceilDiv(enough, schedule.block) * schedule.block);
    }
    Index trips = tripsOf(b, loop);
    return size.isConstant() && trips.isConstant() &&
                   trips.getConstant() <= size.getConstant()
               ? 0
               : size;
  }

  /// Moves the outer loops out, and gives the others the ops that they move to.
  void placeOuterLoops() {
    Band order = outer;
    llvm::append_range(order, inner);
    makePerfect(shape.points);
    permute(shape.points, order);
    for (scf::ForOp *loop : {&columns, &rows})
      if (*loop)
        *loop = shape.points[llvm::find(order, *loop) - order.begin()];
    outer.assign(shape.points.begin(), shape.points.begin() + outer.size());
    inner.assign(shape.points.begin() + outer.size(), shape.points.end());
    markIndependent(outer);
    for (scf::ForOp loop : outer) {
      loop->removeAttr(requestAttrName);
      loop->removeAttr(scheduleAttrName);
    }
  }

  /// Starts a loop over the blocks of `loop`, which then runs one of them.
  scf::ForOp cut(scf::ForOp loop, const Index &size, int64_t leastBlocks) {
    OpBuilder::InsertPoint inside = b.saveInsertionPoint();
    // The counts come first, so that the loops over blocks are a band.
    if (firstBlock)
      b.setInsertionPoint(firstBlock);
    Index trips = tripsOf(b, loop);
    Index count = ceilDiv(trips, size);
    if (leastBlocks > 0)
      count = max(count, leastBlocks);
    b.restoreInsertionPoint(inside);
    scf::ForOp block = enterLoop(b, count);
    firstBlock = firstBlock ? firstBlock : block;
    Index first = Index(b, block.getInductionVar()) * size;
    Value left = min(trips - first, size).getValue(b);
    restrictLoop(loop, first.getValue(b), left);
    return block;
  }

  scf::ForOp root;
  BlockableNest shape;
  ImplicitLocOpBuilder b;
  /// The loop along which operands are packed, and its schedule.
  scf::ForOp columns;
  Schedule wanted;
  /// The loop along which the other operands are packed, if any are.
  scf::ForOp rows;
  int64_t rowPanel = 0;
  scf::ForOp firstBlock;
  /// What the first reduction loop carries.
  std::optional<Reduction> sum;
  SmallVector<const MemoryAccess *> packed, rowPacked;
  int64_t bytesOfPoint = 0;
  Band outer, inner;
};
} // namespace

void transform::blockNest(scf::ForOp root) {
  Nest nest(root);
  if (std::optional<BlockableNest> shape = BlockableNest::match(nest))
    Blocking(nest, std::move(*shape)).apply();
  else
    clearBlocks(root);
}
