#include "lib/Analysis/Stage.h"

#include "lib/Analysis/Allocations.h"
#include "lib/Analysis/Buffers.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Remarks.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"

using namespace mlir;
using namespace multiramp;

/// A subscript that strays further from its counter makes no window.
static constexpr int64_t maxOffset = 1024;

std::optional<Stage> Stage::match(Operation *op, IndexAnalysis &analysis) {
  auto root = dyn_cast<scf::ForOp>(op);
  auto isOpaque = [](Operation *nested) {
    return isa<CheckOp, memref::AtomicRMWOp>(nested) ||
           hasOtherEffects(nested) || isGuarded(nested);
  };
  if (!root || root.getNumResults() != 0 || !isInNormalForm(root) ||
      !wantsRemarks(root) || contains(root, isOpaque))
    return std::nullopt;

  Stage stage = {findBand(root), collectAccesses(analysis, root)};
  llvm::erase_if(stage.accesses, [&](const MemoryAccess &access) {
    Operation *origin = underlyingBuffer(access.address.buffer).getDefiningOp();
    return origin && isAllocation(origin) && root->isAncestor(origin);
  });
  auto isMoving = [&](const MemoryAccess &access) {
    return isDefinedInside(access.address.buffer, root) ||
           access.address.mayWrap;
  };
  return llvm::any_of(stage.accesses, isMoving) ? std::nullopt
                                                : std::optional(stage);
}

bool Stage::hasLoopsInside(size_t depth) const {
  return llvm::any_of(
      llvm::make_pointer_range(*scf::ForOp(band[depth - 1]).getBody()),
      containsOp<LoopLikeOpInterface>);
}

bool Stage::touches(Value buffer) const {
  return llvm::any_of(accesses, [&](const MemoryAccess &access) {
    return access.address.buffer == buffer;
  });
}

bool Stage::writes(Value buffer) const {
  return llvm::any_of(accesses, [&](const MemoryAccess &access) {
    return access.writes && access.address.buffer == buffer;
  });
}

bool multiramp::mayStandBetweenStages(Operation *op) {
  return op->getNumRegions() == 0 &&
         (isMemoryEffectFree(op) || isAllocation(op) ||
          isa<memref::DeallocOp>(op));
}

SmallVector<Stages, 0> multiramp::findStageRuns(Block &block,
                                                IndexAnalysis &analysis) {
  SmallVector<Stages, 0> runs;
  bool isOpen = false;
  for (Operation &op : block) {
    std::optional<Stage> stage = Stage::match(&op, analysis);
    if (stage && !isOpen)
      runs.emplace_back();
    if (stage)
      runs.back().push_back(std::move(*stage));
    isOpen = stage || (isOpen && mayStandBetweenStages(&op));
  }
  return runs;
}

Stages multiramp::findStagesUpTo(Operation *last, size_t count,
                                 IndexAnalysis &analysis) {
  Stages stages;
  for (Operation *op = last; op && stages.size() < count;
       op = op->getPrevNode()) {
    if (std::optional<Stage> stage = Stage::match(op, analysis))
      stages.insert(stages.begin(), std::move(*stage));
    else if (!mayStandBetweenStages(op))
      break;
  }
  return stages.size() == count ? stages : Stages();
}

bool multiramp::shareOnlyBySubscripts(ArrayRef<Stage> stages) {
  SetVector<Value> all, written, linear;
  for (const Stage &stage : stages)
    for (const MemoryAccess &access : stage.accesses) {
      all.insert(access.address.buffer);
      if (access.writes)
        written.insert(access.address.buffer);
      if (access.address.isLinear)
        linear.insert(access.address.buffer);
    }
  return llvm::all_of(written, [&](Value buffer) {
    return !linear.contains(buffer) &&
           hasDistinctElements(cast<MemRefType>(buffer.getType())) &&
           llvm::none_of(all, [&](Value other) {
             return other != buffer && mayOverlap(buffer, other);
           });
  });
}

/// The minimum or maximum that `subscript` is, if it is nothing else.
static Operation *findExtremum(IndexAnalysis &analysis,
                               const Polynomial &subscript) {
  if (subscript.terms().size() != 1)
    return nullptr;
  const Symbol &symbol = subscript.terms().front().factors.front();
  if (!symbol.isVariable() || subscript != Polynomial(symbol))
    return nullptr;
  Operation *op = analysis.sourceOf(symbol).getDefiningOp();
  return isa_and_present<arith::MinSIOp, arith::MaxSIOp>(op) ? op : nullptr;
}

std::optional<Window> Window::of(IndexAnalysis &analysis,
                                 const Polynomial &subscript, scf::ForOp loop) {
  // Such a clamp only moves a subscript towards the counter.
  if (Operation *clamp = findExtremum(analysis, subscript)) {
    unsigned moving = !isDefinedInside(clamp->getOperand(0), loop);
    Polynomial limit = analysis.polynomial(clamp->getOperand(1 - moving));
    Polynomial slack =
        isa<arith::MaxSIOp>(clamp)
            ? -limit
            : limit + 1 - analysis.polynomial(loop.getUpperBound());
    std::optional<Window> inner =
        of(analysis, analysis.polynomial(clamp->getOperand(moving)), loop);
    if (!inner || inner->scale != 1 || slack.range().min < 0)
      return std::nullopt;
    return Window{1, inner->offsets.hull(Interval::exactly(0))};
  }
  Symbol counter = analysis.variableFor(loop.getInductionVar());
  FailureOr<Polynomial> coefficient = subscript.coefficientOf(counter);
  int64_t scale =
      failed(coefficient) ? 0 : coefficient->asConstant().value_or(0);
  Interval offsets = (subscript - Polynomial(counter) * scale).range();
  if (scale < 1 || scale > maxOffset ||
      !Interval{-maxOffset, maxOffset}.contains(offsets))
    return std::nullopt;
  return Window{scale, offsets};
}

std::optional<unsigned>
multiramp::findShiftedDimension(IndexAnalysis &analysis,
                                const MemoryAccess &access, scf::ForOp loop) {
  Symbol counter = analysis.variableFor(loop.getInductionVar());
  for (auto [dim, subscript] : llvm::enumerate(access.address.subscripts))
    if ((subscript - counter).asConstant())
      return dim;
  return std::nullopt;
}

bool multiramp::canMerge(IndexAnalysis &analysis, const Stage &first,
                         const Stage &second, size_t depth) {
  if (depth > std::min(first.band.size(), second.band.size()) ||
      !shareOnlyBySubscripts({first, second}))
    return false;
  for (size_t k = 0; k < depth; ++k) {
    scf::ForOp lhs = first.band[k], rhs = second.band[k];
    Polynomial trips = analysis.polynomial(lhs.getUpperBound());
    if (trips != analysis.polynomial(rhs.getUpperBound()))
      return false;
    SmallVector<std::pair<const MemoryAccess *, scf::ForOp>> all;
    for (auto [stage, loop] : {std::pair(&first, lhs), std::pair(&second, rhs)})
      for (const MemoryAccess &access : stage->accesses)
        all.emplace_back(&access, loop);
    auto shiftOf = [&](const MemoryAccess *access, scf::ForOp loop,
                       unsigned dim) {
      return (access->address.subscripts[dim] -
              analysis.variableFor(loop.getInductionVar()))
          .asConstant();
    };
    for (auto [store, storeLoop] : all) {
      if (!store->writes)
        continue;
      std::optional<unsigned> dim =
          findShiftedDimension(analysis, *store, storeLoop);
      if (!dim)
        return false;
      std::optional<int64_t> shift = shiftOf(store, storeLoop, *dim);
      for (auto [other, loop] : all)
        if (other->address.buffer == store->address.buffer &&
            shiftOf(other, loop, *dim) != shift)
          return false;
    }
  }
  return true;
}

/// Any use that is not known to only read counts as a write.
static bool mayBeWritten(Value memref) {
  return llvm::any_of(memref.getUsers(), [](Operation *user) {
    if (isa<ViewLikeOpInterface, memref::TransposeOp>(user))
      return mayBeWritten(user->getResult(0));
    return !isa<memref::LoadOp, memref::DimOp,
                memref::ExtractAlignedPointerAsIndexOp>(user) &&
           !(isa<memref::ExtractStridedMetadataOp>(user) &&
             user->getResult(0).use_empty());
  });
}

SmallVector<std::pair<Value, Value>>
multiramp::findPairsThatMayOverlap(FunctionOpInterface function) {
  constexpr size_t maxPairs = 1024;
  SmallVector<Value> buffers;
  for (Value argument : function.getArguments())
    if (isa<MemRefType>(argument.getType()) && !argument.use_empty())
      buffers.push_back(argument);
  SmallVector<std::pair<Value, Value>> pairs;
  for (Value written : llvm::make_filter_range(buffers, mayBeWritten))
    for (Value other : buffers) {
      if (other != written && mayOverlap(written, other))
        pairs.emplace_back(written, other);
      if (pairs.size() > maxPairs)
        return {};
    }
  return pairs;
}

Operation *multiramp::findPlainAllocation(Value buffer) {
  Operation *allocation = buffer.getDefiningOp();
  bool isPlain =
      allocation && isAllocation(allocation) &&
      cast<MemRefType>(buffer.getType()).getLayout().isIdentity() &&
      llvm::all_of(
          buffer.getUsers(),
          llvm::IsaPred<memref::LoadOp, memref::StoreOp, memref::DeallocOp>);
  return isPlain ? allocation : nullptr;
}

SmallVector<OpFoldResult> multiramp::sizesOfAllocation(Operation *allocation) {
  auto type = cast<MemRefType>(allocation->getResult(0).getType());
  return getMixedValues(type.getShape(), allocation->getOperands(),
                        type.getContext());
}
