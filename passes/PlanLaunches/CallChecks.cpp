#include "passes/PlanLaunches/CallChecks.h"

#include "lib/Analysis/MemoryAccess.h"
#include "lib/Analysis/Reach.h"
#include "lib/IR/Elements.h"
#include "passes/PlanLaunches/Needs.h"
#include "passes/PlanLaunches/StandIn.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

/// The positions of the lanes at which a ramp is extreme, or of the first few.
static SmallVector<int64_t> cornersOf(ArrayRef<int64_t> shape) {
  constexpr size_t maxCorners = 64;
  SmallVector<int64_t> corners = {0};
  for (auto [size, stride] : llvm::zip(shape, computeStrides(shape)))
    if (size > 1 && corners.size() < maxCorners)
      for (size_t k : llvm::seq(corners.size()))
        corners.push_back(corners[k] + (size - 1) * stride);
  return corners;
}

/// Whether no access may leave `buffer`, as one through a view may.
static bool isWholeBuffer(Value buffer) {
  if (auto argument = dyn_cast<BlockArgument>(buffer))
    return isa<func::FuncOp>(argument.getOwner()->getParentOp());
  return isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(
      buffer.getDefiningOp());
}

namespace {
/// Finds the accesses that a call is certain to make.
class CertainAccesses {
public:
  CertainAccesses(Prologue &prologue, Needs &needs)
      : prologue(prologue), analysis(prologue.analysis), needs(needs) {}

  /// Visits the ops that run whenever `block` does.
  void visit(Block &block) {
    for (Operation &op : block) {
      if (std::optional<Reach> reach = Reach::of(&op))
        noteLanes(&op, *reach);
      else if (auto copy = dyn_cast<memref::CopyOp>(op))
        noteCopy(copy);
      else if (auto scope = dyn_cast<memref::AllocaScopeOp>(op))
        visit(scope.getBodyRegion().front());
      else if (auto loop = dyn_cast<scf::WhileOp>(op))
        visit(*loop.getBeforeBody());
      else if (auto loop = dyn_cast<scf::ForOp>(op);
               loop && !loop.getUnsignedCmp())
        visitLoop(*loop.getBody(), loop.getLowerBound(), loop.getUpperBound(),
                  loop.getStep());
      else if (auto loop = dyn_cast<scf::ParallelOp>(op))
        visitLoop(*loop.getBody(), loop.getLowerBound(), loop.getUpperBound(),
                  loop.getStep());
    }
  }

private:
  void visitLoop(Block &body, ValueRange lowers, ValueRange uppers,
                 ValueRange steps) {
    if (!prologue.areKnown(lowers) || !prologue.areKnown(uppers) ||
        !prologue.areKnown(steps))
      return;
    for (auto [variable, lower, upper, step] :
         llvm::zip(body.getArguments(), lowers, uppers, steps))
      needs.enterLoop(variable, lower, upper, step);
    visit(body);
    needs.leaveLoops(steps.size());
  }

  Polynomial sizeOf(Value buffer, unsigned dimension) {
    auto type = cast<MemRefType>(buffer.getType());
    if (auto alloc = buffer.getDefiningOp<memref::AllocOp>())
      return prologue.polynomialOf(alloc.getMixedSizes()[dimension]);
    if (auto alloca = buffer.getDefiningOp<memref::AllocaOp>())
      return prologue.polynomialOf(alloca.getMixedSizes()[dimension]);
    if (auto view = buffer.getDefiningOp<memref::SubViewOp>();
        view && type.isDynamicDim(dimension))
      return prologue.polynomialOf(
          view.getSizes()[type.getDynamicDimIndex(dimension)]);
    return analysis.size(buffer, dimension);
  }

  /// An unknown, if the lanes of `value` are unrelated.
  Polynomial laneOf(Value value, int64_t position) {
    if (!isa<VectorType>(value.getType()))
      return analysis.polynomial(value);
    FailureOr<LaneIndex> lanes = analysis.lanes(value);
    if (failed(lanes))
      return analysis.variableFor(value);
    return lanes->lane(lanes->isUniform() ? 0 : position);
  }

  void noteLanes(Operation *op, const Reach &reach) {
    if (reach.mask || !reach.memref.getType().isStrided())
      return;
    for (int64_t corner : cornersOf(reach.lanes)) {
      Address address = {reach.memref};
      for (Value subscript : reach.subscripts)
        address.subscripts.push_back(laneOf(subscript, corner));
      if (reach.spread == Reach::Spread::None)
        noteAccess(op, reach.memref, address.subscripts);
      else
        noteElement(op, address.throughViews(analysis),
                    distanceOf(reach, corner));
    }
  }

  /// Of one lane, from the element that the subscripts name.
  Polynomial distanceOf(const Reach &reach, int64_t position) {
    if (reach.distances)
      return laneOf(reach.distances, position);
    SmallVector<Polynomial> strides = analysis.strides(reach.memref);
    if (!strides.empty())
      strides.back() = 1;
    Polynomial distance;
    for (auto [size, stride] :
         llvm::zip(llvm::reverse(reach.lanes), llvm::reverse(strides))) {
      distance = distance + stride * (position % size);
      position /= size;
    }
    return distance;
  }

  /// A copy goes over the sizes of its source.
  void noteCopy(memref::CopyOp copy) {
    auto type = dyn_cast<MemRefType>(copy.getSource().getType());
    if (!type || !isa<MemRefType>(copy.getTarget().getType()))
      return;
    SmallVector<Polynomial> first(type.getRank()), last;
    for (unsigned dimension : llvm::seq<unsigned>(type.getRank()))
      last.push_back(sizeOf(copy.getSource(), dimension) - 1);
    if (!llvm::all_of(last, [&](auto &end) { return prologue.isKnown(end); }))
      return;
    for (const Polynomial &end : last)
      needs.unlessEmpty.emplace_back(prologue.valueOf(0),
                                     prologue.valueOf(end + 1));
    for (Value buffer : copy->getOperands()) {
      noteAccess(copy, buffer, first);
      noteAccess(copy, buffer, last);
    }
    needs.unlessEmpty.clear();
  }

  /// Notes the element that lies `distance` after `address` in memory.
  void noteElement(Operation *op, const Address &address,
                   const Polynomial &distance) {
    Value buffer = address.buffer;
    auto type = cast<MemRefType>(buffer.getType());
    Polynomial element = address.linear(analysis) + distance;
    if (auto view = buffer.getDefiningOp<memref::ViewOp>()) {
      int64_t bytes = elementByteSize(type);
      Address first = {view.getSource(),
                       {prologue.polynomialOf(view.getByteShift())}};
      for (int64_t byte : {int64_t{0}, bytes - 1})
        noteElement(op, first.throughViews(analysis), element * bytes + byte);
    } else if (!isWholeBuffer(buffer)) {
      return;
    } else if (type.getLayout().isIdentity()) {
      Polynomial count = 1;
      for (unsigned dimension : llvm::seq<unsigned>(type.getRank()))
        count = count * sizeOf(buffer, dimension);
      needs.note(op, buffer,
                 type.getRank() == 1 ? std::optional(0U) : std::nullopt, count,
                 element);
    } else if (prologue.areKnown(buffer)) {
      auto [entry, isNew] = extents.try_emplace(buffer);
      if (isNew)
        entry->second = Extent::build(prologue.b, buffer);
      needs.note(op, buffer, std::nullopt,
                 prologue.remember(entry->second.count),
                 element - prologue.remember(entry->second.first));
    }
  }

  /// Notes the subscripts against `buffer`, and against what it is a view of.
  void noteAccess(Operation *op, Value buffer,
                  ArrayRef<Polynomial> subscripts) {
    for (auto [dimension, subscript] : llvm::enumerate(subscripts))
      needs.note(op, buffer, dimension, sizeOf(buffer, dimension), subscript);
    if (auto view = buffer.getDefiningOp<memref::SubViewOp>())
      return noteThrough(op, view, subscripts);
    Operation *view = buffer.getDefiningOp();
    if (isa_and_present<memref::CastOp, memref::MemorySpaceCastOp>(view) &&
        isa<MemRefType>(view->getOperand(0).getType()))
      return noteAccess(op, view->getOperand(0), subscripts);
    Address address =
        Address{buffer, llvm::to_vector<2>(subscripts)}.throughViews(analysis);
    if (address.isLinear || address.buffer.getDefiningOp<memref::ViewOp>())
      noteElement(op, address, 0);
    else if (address.buffer != buffer)
      noteAccess(op, address.buffer, address.subscripts);
  }

  void noteThrough(Operation *op, memref::SubViewOp view,
                   ArrayRef<Polynomial> subscripts) {
    SmallVector<Polynomial> inSource;
    llvm::SmallBitVector dropped = view.getDroppedDims();
    for (auto [k, offset, step] :
         llvm::enumerate(view.getMixedOffsets(), view.getMixedStrides()))
      inSource.push_back(prologue.polynomialOf(offset) +
                         prologue.polynomialOf(step) *
                             (dropped[k] ? 0 : subscripts.consume_front()));
    noteAccess(op, view.getSource(), inSource);
  }

  Prologue &prologue;
  IndexAnalysis &analysis;
  Needs &needs;
  DenseMap<Value, Extent> extents;
};
} // namespace

void plan::addCallChecks(func::FuncOp function) {
  SmallVector<Operation *> standIns;
  function.walk([&](gpu::LaunchFuncOp launch) {
    standIns.push_back(createStandIn(launch));
  });
  Prologue prologue(function);
  Needs needs(prologue);
  CertainAccesses(prologue, needs).visit(function.front());
  needs.emitChecks();
  for (Operation *standIn : standIns)
    standIn->erase();
}
