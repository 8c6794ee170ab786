#include "passes/FlattenRamps/Emit/PieceRewriter.h"

#include "passes/FlattenRamps/Analyze/OpKinds.h"
#include "passes/FlattenRamps/Emit/FlattenContext.h"
#include "passes/FlattenRamps/Emit/Memory/Stores.h"
#include "passes/FlattenRamps/Emit/Reductions.h"

#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;

namespace multiramp::flatten {

namespace {
/// The old ops stay until the end, since requests and analyses refer to them.
class PieceRewriter {
public:
  PieceRewriter(Operation *root, const Machine &machine,
                const PassedTests &passed)
      : context(root, machine, passed) {}

  void visitRegions(Operation *op);
  void finish();

private:
  void visit(Operation *op);
  void replaceScalarResults(Operation *op);
  void assembleOperands(Operation *op);

  /// The dense dimension of each value in a list that is passed between blocks.
  /// Values beyond its end are dense along their last dimension.
  using DenseDims = ArrayRef<int>;
  const PieceLayout &carriedLayout(Type type, DenseDims dims, size_t position);
  SmallVector<Value> piecesOf(ValueRange values, DenseDims dims);
  void splitArguments(Block &block, size_t first, DenseDims dims);
  void splitBlock(Block &block, DenseDims dims);
  void splitControlFlow(Operation *op);

  FlattenContext context;
  SmallVector<Operation *> oldOps;
  SmallVector<BlockArgument> oldArguments;
  SmallVector<std::pair<Value, Value>> newScalars;
};
} // namespace

const PieceLayout &PieceRewriter::carriedLayout(Type type, DenseDims dims,
                                                size_t position) {
  int dense = position < dims.size() ? dims[position] : shapeOf(type).size();
  return context.layoutOf(type, dense, registerLanes(context.machine, type));
}

SmallVector<Value> PieceRewriter::piecesOf(ValueRange values, DenseDims dims) {
  SmallVector<Value> pieces;
  for (auto [position, value] : llvm::enumerate(values)) {
    if (!hasLanes(value.getType())) {
      pieces.push_back(value);
      continue;
    }
    for (const LaneList &lanes :
         carriedLayout(value.getType(), dims, position).pieces)
      pieces.push_back(context.get(value, lanes));
  }
  return pieces;
}

void PieceRewriter::splitArguments(Block &block, size_t first, DenseDims dims) {
  SmallVector<BlockArgument> arguments(block.getArguments().drop_front(first));
  for (auto [position, argument] : llvm::enumerate(arguments)) {
    Type type = argument.getType();
    if (!hasLanes(type))
      continue;
    for (const LaneList &lanes : carriedLayout(type, dims, position).pieces)
      context.record(argument, lanes,
                     block.insertArgument(argument.getArgNumber(),
                                          pieceType(type, lanes.size()),
                                          argument.getLoc()));
    oldArguments.push_back(argument);
  }
}

void PieceRewriter::splitBlock(Block &block, DenseDims dims) {
  splitArguments(block, isa<scf::ForOp>(block.getParentOp()) ? 1 : 0, dims);
  for (Operation &op : llvm::make_early_inc_range(block.without_terminator()))
    visit(&op);
  Operation *terminator = block.getTerminator();
  context.emit.moveCursorTo(terminator);
  PieceEmitter::For source(context.emit, terminator);
  terminator->setOperands(piecesOf(terminator->getOperands(), dims));
}

/// Replaces an `scf` op by one that carries pieces, and has the same blocks.
void PieceRewriter::splitControlFlow(Operation *op) {
  SmallVector<int> dims;
  if (isa<scf::ForOp, scf::IfOp>(op))
    for (Value result : op->getResults())
      dims.push_back(context.directions.denseDim(result));

  size_t controls = isa<scf::ForOp>(op) ? 3 : 0;
  SmallVector<Value> operands(op->getOperands().take_front(controls));
  operands.append(piecesOf(op->getOperands().drop_front(controls), dims));
  SmallVector<Type> types;
  for (auto [position, type] : llvm::enumerate(op->getResultTypes())) {
    if (!hasLanes(type)) {
      types.push_back(type);
      continue;
    }
    for (const LaneList &lanes : carriedLayout(type, dims, position).pieces)
      types.push_back(pieceType(type, lanes.size()));
  }
  Operation *split = context.emit.builder().insert(
      Operation::create(op->getLoc(), op->getName(), types, operands,
                        op->getDiscardableAttrDictionary(),
                        op->getPropertiesStorage(), {}, op->getNumRegions()));

  auto next = split->result_begin();
  for (auto [position, result] : llvm::enumerate(op->getResults())) {
    if (!hasLanes(result.getType())) {
      newScalars.emplace_back(result, *next++);
      continue;
    }
    for (const LaneList &lanes :
         carriedLayout(result.getType(), dims, position).pieces)
      context.record(result, lanes, *next++);
  }
  oldOps.push_back(op);
  context.emit.moveCursorTo(split);
  for (auto [to, from] : llvm::zip(split->getRegions(), op->getRegions())) {
    to.takeBody(from);
    splitBlock(to.front(), dims);
  }
}

void PieceRewriter::replaceScalarResults(Operation *op) {
  for (Value result : op->getResults()) {
    if (hasLanes(result.getType()))
      continue;
    if (isa<ReduceOp>(op))
      computeReduction(context, op, 0);
    newScalars.emplace_back(result, context.get(result, 0));
  }
}

/// Gives an op that stays as it is the whole of each vector that it takes.
void PieceRewriter::assembleOperands(Operation *op) {
  for (OpOperand &operand : op->getOpOperands()) {
    Value value = operand.get();
    if (!hasLanes(value.getType()) || !context.isReplaced(value))
      continue;
    LaneRefs located(laneCount(value.getType()));
    for (const LaneList &lanes : context.layoutOf(value).pieces)
      for (auto [lane, ref] :
           llvm::zip(lanes, refsTo(context.get(value, lanes))))
        located[lane] = ref;
    Value whole = context.assemble(located);
    if (located.size() == 1)
      whole = context.emit.create<vector::BroadcastOp>(value.getType(), whole);
    else if (whole.getType() != value.getType())
      whole = context.emit.create<vector::ShapeCastOp>(
          cast<VectorType>(value.getType()), whole);
    operand.set(whole);
  }
}

void PieceRewriter::visit(Operation *op) {
  context.emit.moveCursorTo(op);
  PieceEmitter::For source(context.emit, op);
  if (context.isLazy(op)) {
    replaceScalarResults(op);
    context.cutLongChain(op);
    return oldOps.push_back(op);
  }
  if (auto store = dyn_cast<StoreOp>(op)) {
    emitStore(context, store);
    return oldOps.push_back(op);
  }
  if (auto accumulate = dyn_cast<AccumulateOp>(op)) {
    emitAccumulate(context, accumulate);
    return oldOps.push_back(op);
  }
  // A check writes nothing, so a load may be emitted after it. The subscripts
  // of a gather would otherwise all be live across their check.
  SmallVector<TouchedMemory> footprints;
  if (!onlyChecks(op))
    footprints = memoryTouchedBy(op, /*orRead=*/false);
  Operation *emitted = op;
  if (carriesPieces(op)) {
    splitControlFlow(op);
    emitted = op->getPrevNode();
  } else if (isa<vector::MaskOp>(op)) {
    // No op may be added to its region.
    op->walk([&](Operation *nested) { assembleOperands(nested); });
  } else {
    assembleOperands(op);
    visitRegions(op);
  }
  for (const TouchedMemory &touched : footprints)
    context.order.noteWrite(emitted, op, touched);
}

void PieceRewriter::visitRegions(Operation *op) {
  for (Region &region : op->getRegions())
    if (!region.empty())
      for (Block *block : getBlocksSortedByDominance(region))
        for (Operation &nested : llvm::make_early_inc_range(*block))
          visit(&nested);
}

void PieceRewriter::finish() {
  // A replacement may be an earlier old scalar, which is then replaced in turn.
  for (auto [old, replacement] : llvm::reverse(newScalars))
    old.replaceAllUsesWith(replacement);
  for (Operation *op : oldOps)
    op->dropAllReferences();
  context.order.hoistLateReads();
  for (Operation *op : oldOps)
    op->erase();
  for (BlockArgument argument : oldArguments)
    argument.getOwner()->eraseArgument(argument.getArgNumber());
}

void rewriteIntoPieces(Operation *root, const Machine &machine,
                       const PassedTests &passed) {
  PieceRewriter rewriter(root, machine, passed);
  rewriter.visitRegions(root);
  rewriter.finish();
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isOpTriviallyDead(op))
      op->erase();
  });
}

} // namespace multiramp::flatten
