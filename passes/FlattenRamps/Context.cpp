#include "passes/FlattenRamps/Context.h"

#include "passes/FlattenRamps/Elementwise.h"
#include "passes/FlattenRamps/Loads.h"
#include "passes/FlattenRamps/Ramps.h"
#include "passes/FlattenRamps/Reductions.h"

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

Context::Context(Operation *root, const Machine &machine,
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

Context::Facts Context::factsOf(Value value) const {
  Operation *op = value.getDefiningOp();
  Facts known = op ? facts.lookup(op) : Facts();
  if (!hasLanes(value.getType()) && !known.isLazy)
    known.effort = Effort::Trivial;
  return known;
}

Context::Facts Context::deriveFacts(Operation *op) const {
  if (op->getNumResults() == 0)
    return {};
  Facts derived{.isLazy = true, .effort = Effort::Trivial};
  for (Value operand : op->getOperands()) {
    Facts known = factsOf(operand);
    derived.effort = std::max(derived.effort, known.effort);
    derived.depth = std::max(derived.depth, known.depth % maxChainDepth);
  }
  if (shapes.contains(op->getResult(0)))
    return derived;
  ++derived.depth;
  if (isGenerator(op))
    return {.isLazy = true, .effort = Effort::Trivial};
  if (isa<LoadOp>(op)) {
    derived.effort = Effort::Load;
    return derived;
  }
  if (!isElementwise(op) && !isa<ReduceOp, DotOp>(op))
    return {};
  bool isInteger = isElementwise(op) &&
                   getElementTypeOrSelf(op->getResult(0)).isIntOrIndex();
  bool isCheap = isa<CastOpInterface>(op) ||
                 (isInteger && derived.effort == Effort::Trivial);
  if (!isCheap || derived.depth > maxRecomputedDepth)
    derived.effort = Effort::Real;
  return derived;
}

bool Context::isLazy(Operation *op) const { return facts.contains(op); }

bool Context::isReplaced(Value value) const {
  Operation *op = value.getDefiningOp();
  if (op)
    return isLazy(op) || carriesPieces(op);
  return isa<scf::ForOp, scf::WhileOp>(value.getParentBlock()->getParentOp());
}

void Context::cutLongChain(Operation *op) {
  if (facts.lookup(op).depth < maxChainDepth)
    return;
  for (Value result : op->getResults()) {
    Emitter::For source(emit, op);
    for (const Lanes &lanes : layoutOf(result).pieces)
      record(result, lanes, get(result, lanes));
    piecesOf(result).isComplete = true;
  }
}

const Layout &Context::layoutOf(Type type, int dense, int width) {
  auto [entry, isNew] =
      layouts.try_emplace({type.getAsOpaquePointer(), dense, width});
  Layout &layout = entry->second;
  if (!isNew)
    return layout;
  layout.pieces = cutIntoPieces(shapeOf(type), dense, width);
  layout.pieceOf.resize(laneCount(type));
  for (auto [number, lanes] : llvm::enumerate(layout.pieces))
    for (Lane lane : lanes)
      layout.pieceOf[lane] = number;
  return layout;
}

const Layout &Context::layoutOf(Value value) {
  Operation *op = value.getDefiningOp();
  int width = op && isElementwise(op) ? naturalWidth(machine, op)
                                      : registerLanes(machine, value.getType());
  return layoutOf(value.getType(), directions.denseDim(value), width);
}

Context::Pieces &Context::piecesOf(Value value) {
  std::unique_ptr<Pieces> &known = pieces[value];
  if (!known) {
    known = std::make_unique<Pieces>();
    known->byLane.resize(laneCount(value.getType()));
  }
  return *known;
}

void Context::record(Value value, ArrayRef<Lane> lanes, Value piece) {
  LaneRefs &byLane = piecesOf(value).byLane;
  for (auto [position, lane] : llvm::enumerate(lanes))
    byLane[lane] = {piece, static_cast<Lane>(position)};
}

bool Context::isRecorded(Value value, Lane lane) const {
  auto known = pieces.find(value);
  return known != pieces.end() && known->second->byLane[lane].value;
}

/// Cuts up a vector that stays whole, such as a function's argument.
void Context::cutOpaque(Value value) {
  auto type = cast<VectorType>(value.getType());
  Value flat = value;
  if (type.getNumElements() == 1)
    flat = emit.create<vector::ExtractOp>(
        value, SmallVector<int64_t>(type.getRank(), 0));
  else if (type.getRank() > 1)
    flat = emit.create<vector::ShapeCastOp>(
        cast<VectorType>(pieceType(type, type.getNumElements())), value);
  for (const Lanes &lanes : layoutOf(value).pieces)
    record(value, lanes, assemble(refsTo(flat, lanes)));
}

LaneRefs Context::recompute(Value value, ArrayRef<Lane> lanes) {
  Operation *op = value.getDefiningOp();
  if (isElementwise(op)) {
    computeElementwise(*this, op, lanes);
    const LaneRefs &byLane = piecesOf(value).byLane;
    return llvm::map_to_vector<8>(lanes, [&](Lane at) { return byLane[at]; });
  }
  LaneRefs located;
  for (ArrayRef<Lane> chunk :
       chunksOf(lanes, registerLanes(machine, value.getType())))
    llvm::append_range(
        located, isa<LoadOp>(op) ? locateLoaded(*this, cast<LoadOp>(op), chunk)
                                 : locateGenerated(*this, op, chunk));
  return located;
}

void Context::computeMissing(Value value, ArrayRef<Lane> lanes) {
  Operation *op = value.getDefiningOp();
  if (!op || !isLazy(op))
    return cutOpaque(value);
  const Layout &layout = layoutOf(value);
  // A request that fills most of a register is passed on as it is, so that the
  // loads above can serve it without a shuffle.
  if (isElementwise(op) && 2 * lanes.size() > layout.pieces.front().size() &&
      !directions.isBetterTransposed(value, lanes))
    return computeElementwise(*this, op, lanes);
  for (Lane lane : lanes) {
    if (isRecorded(value, lane))
      continue;
    if (isElementwise(op))
      computeElementwise(*this, op, layout.pieces[layout.pieceOf[lane]]);
    else
      computeReduction(*this, op, layout.pieceOf[lane]);
  }
}

LaneRefs Context::locateDistinct(Value value, const Lanes &lanes) {
  if (!hasLanes(value.getType()) && !isRecorded(value, 0))
    return {{value, 0}};
  Pieces &known = piecesOf(value);
  Emitter::For source(emit, value);
  if (factsOf(value).effort != Effort::Real && !known.isComplete) {
    LaneRefs &located = known.byRequest[lanes];
    if (located.empty())
      located = recompute(value, lanes);
    return located;
  }
  if (llvm::any_of(lanes, [&](Lane lane) { return !known.byLane[lane].value; }))
    computeMissing(value, lanes);
  return llvm::map_to_vector<8>(lanes,
                                [&](Lane lane) { return known.byLane[lane]; });
}

LaneRefs Context::locate(ArrayRef<LaneRef> refs) {
  struct Request {
    Lanes lanes;
    llvm::SmallDenseMap<Lane, Lane, 16> positions;
    LaneRefs located;
  };
  llvm::SmallMapVector<Value, Request, 1> requests;
  LaneRefs result = shapes.resolve(refs);
  for (LaneRef &ref : result) {
    if (!ref.value)
      continue;
    Request &request = requests[ref.value];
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

Value Context::assemble(ArrayRef<LaneRef> located) {
  return flatten::assemble(emit, machine, located);
}

Value Context::get(Value value, ArrayRef<Lane> lanes) {
  return assemble(locate(refsTo(value, lanes)));
}

} // namespace multiramp::flatten
