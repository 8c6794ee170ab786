// What the entry does with the addresses that end its argument block: it
// allocates the arrays that it returns, and reports the nests that it enters.

#include "codegen/CPU/Lower/Lower.h"
#include "codegen/Common/ProfiledNests.h"
#include "lib/Transforms/Structure/OwnResults.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::cpu;

static void allocateInPlace(memref::AllocOp alloc, unsigned result,
                            Value places, Value frame) {
  Location loc = alloc.getLoc();
  replaceAllocation(alloc, frame, [&](OpBuilder &b, Value bytes, Type rawType) {
    Value position = arith::ConstantIndexOp::create(b, loc, result);
    for (auto [dim, size] : llvm::enumerate(alloc.getMixedSizes())) {
      Value dimension = arith::ConstantIndexOp::create(b, loc, dim);
      createCall(b, loc, resultSizeName,
                 {places, position, dimension,
                  getValueOrCreateConstantIndexOp(b, loc, size)});
    }
    return createCall(b, loc, allocateResultName,
                      {frame, places, position, bytes}, rawType)
        .getResult(0);
  });
}

static void reportNests(const ProfiledNests &nests, Value places,
                        unsigned timerPosition) {
  for (auto [op, nest] : nests.starts) {
    OpBuilder b(op);
    Location loc = op->getLoc();
    Value position = arith::ConstantIndexOp::create(b, loc, timerPosition);
    Value number = arith::ConstantIndexOp::create(b, loc, nest);
    createCall(b, loc, enterNestName, {places, position, number});
  }
}

LogicalResult cpu::lowerPlaces(func::FuncOp entry, bool profile,
                               EntryFunction &lowered) {
  Operation *exit = entry.front().getTerminator();
  unsigned resultCount = exit->getNumOperands();
  SmallVector<std::pair<memref::AllocOp, unsigned>> arrays;
  BitVector isArray(resultCount);
  for (OpOperand &returned : exit->getOpOperands()) {
    unsigned result = returned.getOperandNumber();
    if (!isa<MemRefType>(returned.get().getType())) {
      lowered.scalarResults.push_back(result);
      continue;
    }
    memref::AllocOp alloc = findResultAllocation(returned);
    if (!alloc)
      return exit->emitOpError(
          "returns an array that has no allocation of its own");
    arrays.emplace_back(alloc, result);
    isArray.set(result);
  }
  ProfiledNests nests;
  if (profile)
    nests = ProfiledNests::find(entry.front());
  lowered.takesPlaces = !arrays.empty() || !nests.starts.empty();
  if (!lowered.takesPlaces)
    return success();

  Value frame = entry.getArguments().back();
  unsigned position = entry.getNumArguments() - 1;
  (void)entry.insertArgument(position, frame.getType(), nullptr,
                             entry.getLoc());
  Value places = entry.getArgument(position);
  exit->eraseOperands(isArray);
  (void)entry.eraseResults(isArray);
  for (auto [alloc, result] : arrays)
    allocateInPlace(alloc, result, places, frame);
  reportNests(nests, places, resultCount);
  lowered.profiledNests = std::move(nests.locations);
  return success();
}
