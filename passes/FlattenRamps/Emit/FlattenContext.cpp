#include "passes/FlattenRamps/Emit/FlattenContext.h"

#include "passes/FlattenRamps/Emit/Elementwise.h"
#include "passes/FlattenRamps/Emit/Memory/Loads.h"
#include "passes/FlattenRamps/Emit/Ramps.h"
#include "passes/FlattenRamps/Emit/Reductions.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace multiramp::flatten {

/// Requests recurse through at most this many ops.
constexpr int maxChainDepth = 200;
/// A longer chain is never computed twice.
constexpr int maxRecomputedDepth = 8;

bool carriesPieces(Operation *op) {
  return isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp>(op) &&
         (llvm::any_of(op->getResultTypes(), hasLanes) ||
          llvm::any_of(op->getOperandTypes(), hasLanes));
}

FlattenContext::FlattenContext(Operation *root, const Machine &machine,
                               const PassedTests &passed)
    : machine(machine), emit(root->getContext()), addresses(shapes, passed),
      directions(shapes, addresses), groups(addresses, machine), order(root) {
  // Operands come before their users, and a body before its loop's results.
  IndexAnalysis values(IndexAnalysis::Overflow::Wraps);
  root->walk([&](Operation *op) {
    auto isAccess = llvm::IsaPred<AccessOpInterface>;
    if (isRamp(op) && !llvm::all_of(op->getUsers(), isAccess) &&
        Interval::ofSignedBits(63).contains(values.range(op->getResult(0))))
      boundedRamps.insert(op);
    shapes.analyze(op);
    if (auto access = dyn_cast<AccessOpInterface>(op))
      addresses.analyze(access);
    directions.analyze(op);
    Facts derived = deriveFacts(op);
    if (derived.isLazy)
      facts[op] = derived;
  });
  root->walk([&](Block *block) { groups.analyze(*block); });
}

FlattenContext::Facts FlattenContext::factsOf(Value value) const {
  Operation *op = value.getDefiningOp();
  Facts known = op ? facts.lookup(op) : Facts();
  if (!hasLanes(value.getType()) && !known.isLazy)
    known.effort = RecomputeCost::Trivial;
  return known;
}

FlattenContext::Facts FlattenContext::deriveFacts(Operation *op) const {
  if (op->getNumResults() == 0)
    return {};
  Facts derived{.isLazy = true, .effort = RecomputeCost::Trivial};
  for (Value operand : op->getOperands()) {
    Facts known = factsOf(operand);
    derived.effort = std::max(derived.effort, known.effort);
    derived.depth = std::max(derived.depth, known.depth % maxChainDepth);
  }
  if (shapes.contains(op->getResult(0)))
    return derived;
  ++derived.depth;
  if (isGenerator(op))
    return {.isLazy = true, .effort = RecomputeCost::Trivial};
  if (isa<LoadOp>(op)) {
    derived.effort = RecomputeCost::Load;
    return derived;
  }
  if (!isElementwise(op) && !isa<ReduceOp, DotOp>(op))
    return {};
  bool isInteger = isElementwise(op) &&
                   getElementTypeOrSelf(op->getResult(0)).isIntOrIndex();
  bool isCheap = isa<CastOpInterface>(op) ||
                 (isInteger && derived.effort == RecomputeCost::Trivial);
  if (!isCheap || derived.depth > maxRecomputedDepth)
    derived.effort = RecomputeCost::Real;
  return derived;
}

bool FlattenContext::isLazy(Operation *op) const { return facts.contains(op); }

bool FlattenContext::isReplaced(Value value) const {
  Operation *op = value.getDefiningOp();
  if (op)
    return isLazy(op) || carriesPieces(op);
  return isa<scf::ForOp, scf::WhileOp>(value.getParentBlock()->getParentOp());
}

void FlattenContext::cutLongChain(Operation *op) {
  if (facts.lookup(op).depth < maxChainDepth)
    return;
  for (Value result : op->getResults()) {
    PieceEmitter::For source(emit, op);
    for (const LaneList &lanes : layoutOf(result).pieces)
      record(result, lanes, get(result, lanes));
    piecesOf(result).isComplete = true;
  }
}

const PieceLayout &FlattenContext::layoutOf(Type type, int dense, int width) {
  auto [entry, isNew] =
      layouts.try_emplace({type.getAsOpaquePointer(), dense, width});
  PieceLayout &layout = entry->second;
  if (!isNew)
    return layout;
  layout.pieces = cutIntoPieces(shapeOf(type), dense, width);
  layout.pieceOf.resize(laneCount(type));
  for (auto [number, lanes] : llvm::enumerate(layout.pieces))
    for (LaneId lane : lanes)
      layout.pieceOf[lane] = number;
  return layout;
}

const PieceLayout &FlattenContext::layoutOf(Value value) {
  Operation *op = value.getDefiningOp();
  int width = op && isElementwise(op) ? naturalWidth(machine, op)
                                      : registerLanes(machine, value.getType());
  return layoutOf(value.getType(), directions.denseDim(value), width);
}

FlattenContext::Pieces &FlattenContext::piecesOf(Value value) {
  std::unique_ptr<Pieces> &known = pieces[value];
  if (!known) {
    known = std::make_unique<Pieces>();
    known->byLane.resize(laneCount(value.getType()));
  }
  return *known;
}

void FlattenContext::record(Value value, ArrayRef<LaneId> lanes, Value piece) {
  LaneRefs &byLane = piecesOf(value).byLane;
  for (auto [position, lane] : llvm::enumerate(lanes))
    byLane[lane] = {piece, static_cast<LaneId>(position)};
}

bool FlattenContext::isRecorded(Value value, LaneId lane) const {
  auto known = pieces.find(value);
  return known != pieces.end() && known->second->byLane[lane].value;
}

/// Cuts up a vector that stays whole, such as a function's argument.
void FlattenContext::cutOpaque(Value value) {
  auto type = cast<VectorType>(value.getType());
  Value flat = value;
  if (type.getNumElements() == 1)
    flat = emit.create<vector::ExtractOp>(
        value, SmallVector<int64_t>(type.getRank(), 0));
  else if (type.getRank() > 1)
    flat = emit.create<vector::ShapeCastOp>(
        cast<VectorType>(pieceType(type, type.getNumElements())), value);
  for (const LaneList &lanes : layoutOf(value).pieces)
    record(value, lanes, assemble(refsTo(flat, lanes)));
}

LaneRefs FlattenContext::recompute(Value value, ArrayRef<LaneId> lanes) {
  Operation *op = value.getDefiningOp();
  if (isElementwise(op)) {
    computeElementwise(*this, op, lanes);
    const LaneRefs &byLane = piecesOf(value).byLane;
    return llvm::map_to_vector<8>(lanes, [&](LaneId at) { return byLane[at]; });
  }
  LaneRefs located;
  for (ArrayRef<LaneId> chunk :
       chunksOf(lanes, registerLanes(machine, value.getType())))
    llvm::append_range(
        located, isa<LoadOp>(op) ? locateLoaded(*this, cast<LoadOp>(op), chunk)
                                 : locateGenerated(*this, op, chunk));
  return located;
}

void FlattenContext::computeMissing(Value value, ArrayRef<LaneId> lanes) {
  Operation *op = value.getDefiningOp();
  if (!op || !isLazy(op))
    return cutOpaque(value);
  const PieceLayout &layout = layoutOf(value);
  // A request that fills most of a register is passed on as it is, so that the
  // loads above can serve it without a shuffle.
  if (isElementwise(op) && 2 * lanes.size() > layout.pieces.front().size() &&
      !directions.isBetterTransposed(value, lanes))
    return computeElementwise(*this, op, lanes);
  for (LaneId lane : lanes) {
    if (isRecorded(value, lane))
      continue;
    if (isElementwise(op))
      computeElementwise(*this, op, layout.pieces[layout.pieceOf[lane]]);
    else
      computeReduction(*this, op, layout.pieceOf[lane]);
  }
}

LaneRefs FlattenContext::locateDistinct(Value value, const LaneList &lanes) {
  if (!hasLanes(value.getType()) && !isRecorded(value, 0))
    return {{value, 0}};
  Pieces &known = piecesOf(value);
  PieceEmitter::For source(emit, value);
  if (factsOf(value).effort != RecomputeCost::Real && !known.isComplete) {
    LaneRefs &located = known.byRequest[lanes];
    if (located.empty())
      located = recompute(value, lanes);
    return located;
  }
  if (llvm::any_of(lanes,
                   [&](LaneId lane) { return !known.byLane[lane].value; }))
    computeMissing(value, lanes);
  return llvm::map_to_vector<8>(
      lanes, [&](LaneId lane) { return known.byLane[lane]; });
}

LaneRefs FlattenContext::locate(ArrayRef<LaneRef> refs) {
  struct LaneRequest {
    LaneList lanes;
    llvm::SmallDenseMap<LaneId, LaneId, 16> positions;
    LaneRefs located;
  };
  llvm::SmallMapVector<Value, LaneRequest, 1> requests;
  LaneRefs result = shapes.resolve(refs);
  for (LaneRef &ref : result) {
    if (!ref.value)
      continue;
    LaneRequest &request = requests[ref.value];
    auto [position, isNew] =
        request.positions.try_emplace(ref.lane, request.lanes.size());
    if (isNew)
      request.lanes.push_back(ref.lane);
    ref.lane = position->second;
  }
  for (auto &[value, request] : requests)
    request.located = locateDistinct(value, request.lanes);
  for (LaneRef &ref : result)
    if (ref.value)
      ref = requests[ref.value].located[ref.lane];
  return result;
}

Value FlattenContext::assemble(ArrayRef<LaneRef> located) {
  return flatten::assemble(emit, machine, located);
}

Value FlattenContext::get(Value value, ArrayRef<LaneId> lanes) {
  return assemble(locate(refsTo(value, lanes)));
}

} // namespace multiramp::flatten
