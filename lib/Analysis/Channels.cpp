#include "lib/Analysis/Channels.h"

#include "lib/Analysis/Stage.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Walks.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;

/// Whether `use` is the subscript `fromEnd` places before the end of a plain
/// load's or store's.
static bool isSubscript(OpOperand &use, unsigned fromEnd) {
  Operation *op = use.getOwner();
  return isa<memref::LoadOp, memref::StoreOp>(op) &&
         AccessOperands::of(op)->indices.size() >= 2 &&
         use.getOperandNumber() + fromEnd == op->getNumOperands();
}

/// The accesses whose subscript before the last is `counter` plus an offset.
/// Nothing if the counter has any other use.
static std::optional<DenseSet<Operation *>> findShiftedUses(Value counter) {
  DenseSet<Operation *> accesses;
  SetVector<Value> shifted;
  shifted.insert(counter);
  for (size_t next = 0; next < shifted.size(); ++next)
    for (OpOperand &use : shifted[next].getUses()) {
      Operation *user = use.getOwner();
      bool shifts = isa<arith::AddIOp>(user) ||
                    (isa<arith::SubIOp>(user) && use.getOperandNumber() == 0);
      // A sum that is reached twice has the counter on both sides.
      if (shifts ? !shifted.insert(user->getResult(0)) : !isSubscript(use, 2))
        return std::nullopt;
      if (!shifts)
        accesses.insert(user);
    }
  return accesses;
}

std::optional<ChannelLoop> ChannelLoop::match(scf::ForOp points) {
  IndexAnalysis analysis;
  std::optional<Stage> stage = Stage::match(points, analysis);
  if (!stage || stage->band.size() < 2)
    return std::nullopt;
  scf::ForOp channels = stage->band[1];
  ChannelLoop found = {
      channels, getConstantIntValue(channels.getUpperBound()).value_or(0), {}};
  std::optional<DenseSet<Operation *>> shifted =
      findShiftedUses(points.getInductionVar());
  int64_t elements = 0;
  if (found.count < 1 || !shifted ||
      llvm::MulOverflow(analysis.range(points.getUpperBound()).max, found.count,
                        elements))
    return std::nullopt;

  for (OpOperand &use : channels.getInductionVar().getUses()) {
    Operation *op = use.getOwner();
    if (!isSubscript(use, 1) || !shifted->erase(op))
      return std::nullopt;
    Value memref = AccessOperands::of(op)->memref->get();
    auto type = cast<MemRefType>(memref.getType());
    if (!type.getLayout().isIdentity() ||
        type.getShape().back() != found.count ||
        isDefinedInside(memref, points))
      return std::nullopt;
    found.accesses.push_back(op);
  }
  if (!shifted->empty() || found.accesses.empty())
    return std::nullopt;
  return found;
}
