// Control flow that lanes may take differently: `scf.if` and `scf.while`.

#include "passes/VectorizeLoops/Emit/TileEmitter.h"

#include "lib/Analysis/Speculation.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

ValueList TileEmitter::emitSide(scf::IfOp branch, bool side) {
  Block *block = side ? branch.thenBlock() : branch.elseBlock();
  if (!block)
    return {};
  emitBlock(*block);
  return getLike(block->getTerminator()->getOperands(), branch.getResults());
}

ValueList TileEmitter::emitMaskedSide(scf::IfOp branch, bool side,
                                      LaneValue condition) {
  Location loc = branch.getLoc();
  Block *block = side ? branch.thenBlock() : branch.elseBlock();
  if (!block)
    return {};
  if (!side)
    condition.value =
        arith::XOrIOp::create(builder, loc, condition.value,
                              createIdentity(builder, loc, CombiningKind::AND,
                                             condition.value.getType()));
  llvm::SaveAndRestore restore(context);
  context.lanes = context.lanes.where(condition);

  // Both sides run even if one has no active lane, which is harmless only for
  // an op that is masked along every dimension of the condition.
  LaneValue mask = context.lanes.newestFactor();
  auto isHarmless = [&](Operation &op) {
    bool takesMask =
        AccessOperands::of(&op) || mayTrap(&op) || isa<CheckOp>(op);
    return isSafeToSpeculate(&op) ||
           (takesMask && (mask.dims & ~dimsOf(op.getOperands())) == 0);
  };
  if (llvm::all_of(block->without_terminator(), isHarmless))
    return emitSide(branch, side);
  return emitUniformIf(loc, context.lanes.any(mask),
                       typesOf(branch.getResults()), [&](bool isActive) {
                         return isActive ? emitSide(branch, side)
                                         : zerosLike(branch.getResults());
                       });
}

ValueList TileEmitter::emitIf(scf::IfOp branch) {
  LaneValue condition = lanesOf(branch.getCondition());
  if (APInt always; matchPattern(condition.value, m_ConstantInt(&always)))
    return emitSide(branch, always.isOne());
  if (condition.dims == 0)
    return emitUniformIf(branch.getLoc(), condition.value,
                         typesOf(branch.getResults()),
                         [&](bool side) { return emitSide(branch, side); });
  ValueList chosen = emitMaskedSide(branch, true, condition);
  ValueList otherwise = emitMaskedSide(branch, false, condition);
  return select(condition, chosen, otherwise, branch.getResults());
}

/// If lanes exit at different times, the loop runs while any lane is active. It
/// then also carries the mask of active lanes, and the results of those that
/// have exited.
ValueList TileEmitter::emitWhile(scf::WhileOp loop) {
  Location loc = loop.getLoc();
  scf::ConditionOp exit = loop.getConditionOp();
  DimSet dims = dimsOf(exit.getCondition());
  ValueList starts = getLike(loop.getInits(), loop.getBeforeArguments());
  SmallVector<Type> types = typesOf(loop.getAfterArguments());
  size_t passedIn = starts.size(), passedOn = types.size();
  if (dims != 0) {
    Value left = context.lanes.maskOver(dims);
    Type maskType = context.lanes.typeOf(dims, builder.getI1Type());
    llvm::append_range(starts, zerosLike(loop.getResults()));
    starts.push_back(
        left ? left
             : createIdentity(builder, loc, CombiningKind::AND, maskType));
    llvm::append_range(types,
                       ValueRange(starts).drop_front(passedIn).getTypes());
  }
  auto emitRegion = [&](Block &block, ValueRange arguments) {
    llvm::SaveAndRestore restore(context);
    if (dims != 0)
      context.lanes = context.lanes.where({arguments.back(), dims});
    emitted.map(block.getArguments(),
                arguments.take_front(block.getNumArguments()));
    emitBlock(block);
  };

  auto lowered =
      scf::WhileOp::create(builder, loc, types, starts, nullptr, nullptr);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(lowered.getBeforeBody());
  ValueRange arguments = lowered.getBeforeArguments();
  emitRegion(*loop.getBeforeBody(), arguments);
  ValueList passed = getLike(exit.getArgs(), loop.getAfterArguments());
  Value goesOn = get(exit.getCondition(), dims);
  if (dims != 0) {
    Value left = arguments.back();
    llvm::append_range(
        passed,
        select({left, dims}, getLike(exit.getArgs(), loop.getResults()),
               arguments.drop_front(passedIn).drop_back(), loop.getResults()));
    passed.push_back(arith::SelectOp::create(
        builder, loc, left, goesOn, zerosLike(exit.getCondition()).front()));
    goesOn = context.lanes.any({passed.back(), dims});
  }
  scf::ConditionOp::create(builder, loc, goesOn, passed);

  builder.setInsertionPointToStart(lowered.getAfterBody());
  arguments = lowered.getAfterArguments();
  emitRegion(*loop.getAfterBody(), arguments);
  passed = getLike(loop.getYieldOp().getOperands(), loop.getBeforeArguments());
  llvm::append_range(passed, arguments.drop_front(passedOn));
  scf::YieldOp::create(builder, loc, passed);
  return lowered.getResults().slice(dims != 0 ? passedOn : 0, passedOn);
}
