// Follows the program, and keeps for each buffer the boxes of elements that are
// certainly written. A store writes a box of one element. A loop stretches the
// boxes of its body over its counter, and boxes that touch merge:
//
//   for i in 0..h
//     for j in 0..w
//       t[i * w + j] = ...     [i*w + j, +1)  ->  [i*w, +w)  ->  [0, +h*w)

#include "passes/InsertChecks/Scratch/Scratch.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/TouchedElements.h"
#include "lib/IR/Walks.h"
#include "passes/InsertChecks/Insert/Layouts.h"
#include "passes/InsertChecks/Place/Kernels.h"
#include "passes/InsertChecks/Prove/Prover.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;

namespace {

struct Side {
  Polynomial begin, extent;
  /// Under a guard, only the elements below this are written.
  std::optional<Polynomial> limit = std::nullopt;
  bool operator==(const Side &) const = default;
};

struct WrittenBox {
  Value buffer;
  SmallVector<Side, 0> sides;
  /// It is written only if none of these is negative. Two negative extents
  /// would otherwise multiply to a positive one.
  SmallVector<Polynomial, 0> premises = {};
  /// Other work-items write parts of it.
  bool needsBarrier = false;
  bool operator==(const WrittenBox &) const = default;
};
using Boxes = SmallVector<WrittenBox, 0>;

class WriteTracker {
public:
  WriteTracker(Integers &integers, Layouts &layouts,
               const DenseSet<Operation *> &copiedLaunches)
      : integers(integers), layouts(layouts), copiedLaunches(copiedLaunches),
        prover(integers, Reading::Ideal, 0) {
    // A size or a subscript that overflows fails its own check.
    prover.ignoreOverflow();
  }

  /// Gives what `block` writes.
  Boxes visit(Block &block) {
    Boxes added;
    for (Operation &op : block) {
      if (!copiedLaunches.contains(&op))
        noteReads(&op);
      for (WrittenBox &box : findWrites(&op)) {
        Boxes &known = written[box.buffer];
        for (const WrittenBox &other : llvm::reverse(recent(known)))
          merge(box, other);
        known.push_back(box);
        added.push_back(std::move(box));
      }
    }
    for (const WrittenBox &box : added)
      written[box.buffer].pop_back();
    return added;
  }

  llvm::SetVector<Value> unwritten;

private:
  /// Only these are looked at, so that time stays linear.
  static ArrayRef<WrittenBox> recent(const Boxes &boxes) {
    return ArrayRef(boxes).take_back(64);
  }

  static bool isScratch(Value buffer) {
    if (Operation *op = buffer.getDefiningOp())
      return isa<memref::AllocOp, memref::AllocaOp>(op);
    auto kernel =
        dyn_cast<gpu::GPUFuncOp>(buffer.getParentBlock()->getParentOp());
    return kernel && cast<BlockArgument>(buffer).getArgNumber() >=
                         kernel.getNumArguments();
  }

  Polynomial read(Value value) { return integers.read(value, Reading::Ideal); }

  bool isNonNegative(const Polynomial &value, Block *block) {
    return prover.proveNonNegative(value, block).isAlways();
  }

  WrittenBox wholeOf(Value buffer) {
    WrittenBox box{buffer, {}};
    for (Value size : layouts.sizesOf(buffer))
      box.sides.push_back({0, read(size)});
    return box;
  }

  /// For any access but one of a single element of the buffer, all of it.
  WrittenBox touchedBy(Operation *op, Value memref, Value buffer) {
    std::optional<TouchedElements> touched = TouchedElements::of(op);
    if (memref != buffer || !touched || !touched->lanes.empty() ||
        !llvm::all_of(touched->subscripts, isScalarInteger) ||
        touched->spread != TouchedElements::Spread::None)
      return wholeOf(buffer);
    WrittenBox box{buffer, {}};
    for (Value subscript : touched->subscripts)
      box.sides.push_back({read(subscript), 1});
    return box;
  }

  /// A read outside the buffer fails its check, so only the rest matters.
  bool covers(const WrittenBox &box, const WrittenBox &wanted, Block *block) {
    auto holds = [&](const Polynomial &value) {
      return isNonNegative(value, block);
    };
    WrittenBox whole = wholeOf(box.buffer);
    for (auto [side, needed, all] :
         llvm::zip_equal(box.sides, wanted.sides, whole.sides)) {
      auto reaches = [&, size = all.extent,
                      wantedEnd =
                          needed.begin + needed.extent](const Polynomial &end) {
        return holds(end - size) || holds(end - wantedEnd);
      };
      if (!(holds(-side.begin) || holds(needed.begin - side.begin)) ||
          !reaches(side.begin + side.extent) ||
          (side.limit && !reaches(*side.limit)))
        return false;
    }
    return !box.needsBarrier && llvm::all_of(box.premises, holds);
  }

  /// An op that passes a memref on, as a loop or a launch does, may read it.
  static bool mayRead(Operation *op, Value memref) {
    if (op->getNumRegions() != 0 || op->hasTrait<OpTrait::IsTerminator>() ||
        !isa<MemoryEffectOpInterface>(op))
      return true;
    return hasEffect<MemoryEffects::Read>(op, memref) ||
           llvm::any_of(op->getResults(), [&](Value result) {
             return isa<MemRefType>(result.getType()) &&
                    underlyingBuffer(result) == result;
           });
  }

  void noteReads(Operation *op) {
    for (Value memref : op->getOperands()) {
      if (!isa<MemRefType>(memref.getType()))
        continue;
      Value buffer = underlyingBuffer(memref);
      if (!isScratch(buffer) || unwritten.contains(buffer) ||
          !mayRead(op, memref))
        continue;
      WrittenBox wanted = touchedBy(op, memref, buffer);
      if (llvm::none_of(llvm::reverse(recent(written[buffer])),
                        [&](const WrittenBox &box) {
                          return covers(box, wanted, op->getBlock());
                        }))
        unwritten.insert(buffer);
    }
  }

  /// Grows `box` by `other`, if they touch along one dimension.
  static void merge(WrittenBox &box, const WrittenBox &other) {
    auto [ours, theirs] = std::ranges::mismatch(box.sides, other.sides);
    if (ours == box.sides.end() || !other.premises.empty() ||
        other.needsBarrier || ours->limit || theirs->limit ||
        !std::equal(ours + 1, box.sides.end(), theirs + 1))
      return;
    if (theirs->begin + theirs->extent == ours->begin)
      *ours = {theirs->begin, theirs->extent + ours->extent};
    else if (ours->begin + ours->extent == theirs->begin)
      ours->extent = ours->extent + theirs->extent;
  }

  static bool mentions(const WrittenBox &box,
                       function_ref<bool(const Symbol &)> predicate) {
    auto has = [&](const Polynomial &value) {
      return !value.isValid() || value.mentions(predicate);
    };
    return llvm::any_of(box.premises, has) ||
           llvm::any_of(box.sides, [&](const Side &side) {
             return has(side.begin) || has(side.extent) ||
                    has(side.limit.value_or(0));
           });
  }

  /// Makes `box` what all values of `counter` write. False if that is no box.
  bool stretch(WrittenBox &box, const Counter &counter, Block *around) {
    if (!integers.isCounter(counter.variable))
      return false;
    Symbol variable = integers.variableFor(counter.variable);
    auto isCounter = [&](const Symbol &each) { return each == variable; };
    Polynomial lower = read(counter.lower), upper = read(counter.upper);
    Polynomial step = read(counter.step);
    Side *side = llvm::find_if(box.sides, [&](const Side &each) {
      return each.begin.mentions(isCounter);
    });
    if (side == box.sides.end())
      return !mentions(box, isCounter) &&
             isNonNegative(upper - lower - 1, around);

    FailureOr<Polynomial> slope = side->begin.coefficientOf(variable);
    if (failed(slope))
      return false;
    // Work-items that start at their ids and step by their number.
    if (ArrayRef<Counter> ids = integers.getIds();
        !ids.empty() && lower == read(ids[0].variable) &&
        step == read(ids[0].upper)) {
      box.needsBarrier = true;
      lower = 0;
      step = 1;
    }
    Polynomial rest = side->begin - *slope * variable, count = upper - lower;
    if (!isNonNegative(side->extent, around) && !isNonNegative(count, around))
      box.premises.push_back(side->extent);
    if (*slope * step == side->extent)
      *side = {rest + *slope * lower, *slope * count, side->limit};
    else if (step == 1 && -*slope == side->extent)
      *side = {rest + *slope * (upper - 1), side->extent * count, side->limit};
    else
      return false;
    return !mentions(box, isCounter);
  }

  /// Makes `box` what is written under `guard`, if that only compares
  /// subscripts with upper bounds.
  bool limit(WrittenBox &box, Value guard) {
    auto [kind, op] = Connective::of(integers, guard, true);
    if (kind == Connective::Both)
      return limit(box, op->getOperand(0)) && limit(box, op->getOperand(1));
    auto compare = dyn_cast_or_null<arith::CmpIOp>(op);
    if (!compare)
      return false;
    Comparison less = Comparison::of(compare.getPredicate(), compare.getLhs(),
                                     compare.getRhs(), true);
    Side *side = llvm::find(box.sides, Side{read(less.lhs), 1});
    if (less.gap() != 1 || side == box.sides.end())
      return false;
    side->limit = read(less.rhs);
    return true;
  }

  bool isKnownAt(const WrittenBox &box, unsigned level) {
    return !mentions(box, [&](const Symbol &variable) {
      return integers.levelOf(integers.sourceOf(variable)) > level;
    });
  }

  /// What the whole group has written to its local memory.
  Boxes findSharedWrites(gpu::GPUFuncOp kernel) {
    Boxes shared;
    for (Value buffer : kernel.getWorkgroupAttributions())
      for (WrittenBox box : recent(written[buffer])) {
        bool isNew =
            std::exchange(box.needsBarrier, false) || !isKnownAt(box, 0);
        if (isNew &&
            llvm::all_of(integers.getIds().take_front(3),
                         [&](const Counter &id) {
                           return stretch(box, id, &kernel.front());
                         }) &&
            isKnownAt(box, 0) &&
            !llvm::is_contained(recent(written[buffer]), box))
          shared.push_back(box);
      }
    return shared;
  }

  Boxes findWrites(Operation *op) {
    if (auto store = dyn_cast<memref::StoreOp>(op);
        store && isScratch(store.getMemref()))
      return {touchedBy(op, store.getMemref(), store.getMemref())};
    if (auto copy = dyn_cast<memref::CopyOp>(op);
        copy && isScratch(copy.getTarget()))
      return {wholeOf(copy.getTarget())};
    if (auto kernel = dyn_cast<gpu::GPUFuncOp>(*integers.getFunction());
        kernel && isa<gpu::BarrierOp>(op))
      return findSharedWrites(kernel);

    SmallVector<Boxes, 2> inside;
    for (Region &region : op->getRegions())
      for (Block &block : region)
        inside.push_back(visit(block));
    if (!isa<scf::IfOp, scf::ForOp, scf::ParallelOp, memref::AllocaScopeOp>(op))
      return {};
    SmallVector<Counter, 3> counters = countersOf(op);
    unsigned depth = integers.depthOf(op->getBlock());
    Boxes boxes;
    for (WrittenBox box : inside.front()) {
      if (auto branch = dyn_cast<scf::IfOp>(op);
          branch &&
          (inside.size() < 2 ||
           !llvm::is_contained(recent(inside.back()), box)) &&
          !limit(box, branch.getCondition()))
        continue;
      if (!op->isAncestor(box.buffer.getParentBlock()->getParentOp()) &&
          llvm::all_of(llvm::reverse(counters),
                       [&](const Counter &counter) {
                         return stretch(box, counter, op->getBlock());
                       }) &&
          isKnownAt(box, depth))
        boxes.push_back(std::move(box));
    }
    return boxes;
  }

  Integers &integers;
  Layouts &layouts;
  /// These come after a loop that shows what they touch.
  const DenseSet<Operation *> &copiedLaunches;
  Prover prover;
  /// What is written at the op that the visit has reached.
  DenseMap<Value, Boxes> written;
};

} // namespace

SmallVector<Value> checks::findUnwrittenScratch(FunctionOpInterface function,
                                                ArrayRef<Counter> ids) {
  if (function.front().getNumArguments() == function.getNumArguments() &&
      !containsOp<memref::AllocOp, memref::AllocaOp>(function))
    return {};
  SymbolTableCollection symbols;
  DenseSet<Operation *> launches, loops;
  function.walk([&](gpu::LaunchFuncOp launch) {
    IRMapping copies;
    if (Operation *loop =
            createKernelAsLoop(launch, findKernel(launch, symbols), copies)) {
      launches.insert(launch);
      loops.insert(loop);
    }
  });
  Layouts layouts;
  layouts.shareSizes(function);
  Integers integers(function, ids);
  WriteTracker tracker(integers, layouts, launches);
  tracker.visit(function.front());

  // A kernel clears its own arrays.
  SmallVector<Value> unwritten(tracker.unwritten.getArrayRef());
  llvm::erase_if(unwritten, [&](Value buffer) {
    for (Operation *op = buffer.getDefiningOp(); op; op = op->getParentOp())
      if (loops.contains(op))
        return true;
    return false;
  });
  for (Operation *loop : loops)
    loop->erase();
  return unwritten;
}
