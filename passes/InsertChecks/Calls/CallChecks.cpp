#include "passes/InsertChecks/Calls/CallChecks.h"

#include "lib/Analysis/MemRefExtent.h"
#include "lib/Analysis/MemoryAccess.h"
#include "lib/Analysis/TouchedElements.h"
#include "lib/IR/Elements.h"
#include "passes/InsertChecks/Calls/KernelAsLoop.h"
#include "passes/InsertChecks/Calls/SubscriptRanges.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;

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
  CertainAccesses(Prologue &prologue, SubscriptRanges &ranges)
      : prologue(prologue), analysis(prologue.analysis), ranges(ranges) {}

  /// Visits the ops that run whenever `block` does.
  void visit(Block &block) {
    for (Operation &op : block) {
      if (std::optional<TouchedElements> touched = TouchedElements::of(&op))
        noteLanes(&op, *touched);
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
      ranges.enterLoop(variable, lower, upper, step);
    visit(body);
    ranges.leaveLoops(steps.size());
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

  void noteLanes(Operation *op, const TouchedElements &touched) {
    if (touched.mask || !touched.memref.getType().isStrided())
      return;
    for (int64_t corner : cornersOf(touched.lanes)) {
      Address address = {touched.memref};
      for (Value subscript : touched.subscripts)
        address.subscripts.push_back(laneOf(subscript, corner));
      if (touched.spread == TouchedElements::Spread::None) {
        noteAccess(op, touched.memref, address.subscripts);
      } else {
        Address source = address.throughViews(analysis);
        noteElement(op, source, distanceOf(touched, corner));
      }
    }
  }

  /// Of one lane, from the element that the subscripts name.
  Polynomial distanceOf(const TouchedElements &touched, int64_t position) {
    if (touched.distances)
      return laneOf(touched.distances, position);
    SmallVector<Polynomial> strides = analysis.strides(touched.memref);
    if (!strides.empty())
      strides.back() = 1;
    Polynomial distance;
    for (auto [size, stride] :
         llvm::zip(llvm::reverse(touched.lanes), llvm::reverse(strides))) {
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
    Value zero = prologue.valueOf(0);
    for (const Polynomial &end : last)
      ranges.unlessEmpty.emplace_back(zero, prologue.valueOf(end + 1));
    for (Value buffer : copy->getOperands()) {
      noteAccess(copy, buffer, first);
      noteAccess(copy, buffer, last);
    }
    ranges.unlessEmpty.clear();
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
      ranges.note(op, buffer,
                  type.getRank() == 1 ? std::optional(0U) : std::nullopt, count,
                  element);
    } else if (prologue.areKnown(buffer)) {
      auto [entry, isNew] = extents.try_emplace(buffer);
      if (isNew)
        entry->second = MemRefExtent::build(prologue.b, buffer);
      Polynomial count = prologue.remember(entry->second.count);
      ranges.note(op, buffer, std::nullopt, count,
                  element - prologue.remember(entry->second.first));
    }
  }

  /// Notes the subscripts against `buffer`, and against what it is a view of.
  void noteAccess(Operation *op, Value buffer,
                  ArrayRef<Polynomial> subscripts) {
    for (auto [dimension, subscript] : llvm::enumerate(subscripts))
      ranges.note(op, buffer, dimension, sizeOf(buffer, dimension), subscript);
    Address address = {buffer, llvm::to_vector<2>(subscripts)};
    if (buffer.getDefiningOp<memref::SubViewOp>() &&
        address.leaveView(analysis))
      return noteAccess(op, address.buffer, address.subscripts);
    Operation *view = buffer.getDefiningOp();
    if (isa_and_present<memref::CastOp, memref::MemorySpaceCastOp>(view) &&
        isa<MemRefType>(view->getOperand(0).getType()))
      return noteAccess(op, view->getOperand(0), subscripts);
    address = address.throughViews(analysis);
    if (address.isLinear || address.buffer.getDefiningOp<memref::ViewOp>())
      noteElement(op, address, 0);
    else if (address.buffer != buffer)
      noteAccess(op, address.buffer, address.subscripts);
  }

  Prologue &prologue;
  IndexAnalysis &analysis;
  SubscriptRanges &ranges;
  DenseMap<Value, MemRefExtent> extents;
};
} // namespace

void checks::addCallChecks(func::FuncOp function) {
  SmallVector<Operation *> kernelLoops;
  function.walk([&](gpu::LaunchFuncOp launch) {
    kernelLoops.push_back(createKernelAsLoop(launch));
  });
  Prologue prologue(function);
  SubscriptRanges ranges(prologue);
  CertainAccesses(prologue, ranges).visit(function.front());
  ranges.emitChecks();
  for (Operation *kernelLoop : kernelLoops)
    kernelLoop->erase();
}
