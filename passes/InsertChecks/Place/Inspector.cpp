#include "passes/InsertChecks/Place/Inspector.h"

#include "lib/IR/Elements.h"
#include "lib/Transforms/ControlFlow.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;

bool checks::canInspect(Integers &integers, CheckOp check) {
  SmallVector<Value> needed(check->getOperands());
  for (Operation *op = check->getParentOp(); op != integers.getFunction();
       op = op->getParentOp()) {
    if (!isa<scf::ForOp, scf::ParallelOp, scf::IfOp, memref::AllocaScopeOp>(op))
      return false;
    if (auto branch = dyn_cast<scf::IfOp>(op))
      needed.push_back(branch.getCondition());
    for (const Counter &counter : countersOf(op))
      needed.push_back(counter.variable);
  }
  return llvm::none_of(
      needed, [&](Value value) { return integers.dependsOnData(value); });
}

namespace {

class Inspector {
public:
  Inspector(Integers &integers, Copier &copier, ArrayRef<CheckOp> checks,
            function_ref<void(CheckOp)> built)
      : integers(integers), copier(copier), b(copier.b), built(built) {
    for (Operation *op : checks)
      for (; op != integers.getFunction(); op = op->getParentOp())
        wanted[op->getBlock()].insert(op);
  }

  /// What is copied inside is forgotten afterwards.
  void emitInto(Block *target, function_ref<void()> body) {
    OpBuilder::InsertionGuard guard(b);
    IRMapping outside = copier.copies;
    b.setInsertionPoint(target->getTerminator());
    body();
    copier.copies = std::move(outside);
  }

  void emitBlock(Block *block) {
    for (Operation *op : wanted.lookup(block)) {
      b.setLoc(op->getLoc());
      if (auto check = dyn_cast<CheckOp>(op))
        emitCheck(check);
      else if (auto branch = dyn_cast<scf::IfOp>(op))
        emitBranch(branch);
      else
        emitLoops(countersOf(op), &op->getRegion(0).front());
    }
  }

private:
  void emitCheck(CheckOp check) {
    SmallVector<Value> operands = llvm::map_to_vector(
        check->getOperands(), [&](Value value) { return copier.get(value); });
    built(CheckOp::create(b, operands.front(), check.getMessage(),
                          ArrayRef(operands).drop_front()));
    if (!check.getValues().empty())
      emitPromises(check);
  }

  /// The program's own subscript keeps its `nsw` flags, which make it a ramp.
  /// It equals the copy that was checked only if they are true.
  void emitPromises(CheckOp check) {
    llvm::SetVector<Value> parts;
    parts.insert(check.getValues().front());
    for (size_t next = 0; next < parts.size(); ++next) {
      Value part = parts[next];
      Operation *op = part.getDefiningOp();
      if (!integers.seesThrough(part, Reading::Ideal))
        continue;
      parts.insert_range(op->getOperands());
      auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
      if (!flags || !flags.hasNoSignedWrap() ||
          elementBitWidth(part.getType()) == 64 ||
          integers.seesThrough(part, Reading::Exact))
        continue;
      Index ideal = copier.evaluate(integers.read(part, Reading::Ideal));
      Index wrapped = copier.getIndex(part);
      StringRef place = check.getMessage().rsplit(" is out of bounds").first;
      if (place.size() == check.getMessage().size())
        return;
      Value holds = compare(b, arith::CmpIPredicate::eq, ideal, wrapped);
      built(CheckOp::create(
          b, holds,
          (place + " has a subscript in which {} overflows its type").str(),
          ideal.getValue(b)));
    }
  }

  void emitBranch(scf::IfOp branch) {
    Block *otherwise = branch.elseBlock();
    auto copy = scf::IfOp::create(b, copier.get(branch.getCondition()),
                                  wanted.contains(otherwise));
    emitInto(copy.thenBlock(), [&] { emitBlock(branch.thenBlock()); });
    if (wanted.contains(otherwise))
      emitInto(copy.elseBlock(), [&] { emitBlock(otherwise); });
  }

  void emitLoops(ArrayRef<Counter> counters, Block *body) {
    if (counters.empty())
      return emitBlock(body);
    const Counter &counter = counters.front();
    Value lower = copier.get(counter.lower), upper = copier.get(counter.upper);
    auto loop = scf::ForOp::create(b, lower, upper, copier.get(counter.step));
    loop->setAttr(variantAttrName, b.getUnitAttr());
    emitInto(loop.getBody(), [&] {
      copier.copies.map(counter.variable, loop.getInductionVar());
      emitLoops(counters.drop_front(), body);
    });
    if (!loop.getInductionVar().use_empty())
      return;
    // All iterations are alike, so one is enough.
    auto once = scf::IfOp::create(
        b, arith::CmpIOp::create(b, arith::CmpIPredicate::slt, lower, upper));
    loop.getBody()->eraseArgument(0);
    once.getThenRegion().takeBody(loop.getRegion());
    loop.erase();
  }

  Integers &integers;
  Copier &copier;
  ImplicitLocOpBuilder &b;
  function_ref<void(CheckOp)> built;
  /// The checks, and the ops around them.
  DenseMap<Block *, llvm::SetVector<Operation *>> wanted;
};

} // namespace

void checks::emitInspector(Integers &integers, Copier &start, Value passes,
                           ArrayRef<CheckOp> checks,
                           function_ref<void(CheckOp)> built) {
  ImplicitLocOpBuilder &b = start.b;
  Value yes = arith::ConstantIntOp::create(b, 1, 1);
  auto branch = scf::IfOp::create(b, arith::XOrIOp::create(b, passes, yes));
  // The copies that the start has made are many, and few are needed here.
  Copier copier(integers, integers.getFunction());
  Inspector inspector(integers, copier, checks, built);
  inspector.emitInto(branch.thenBlock(), [&] {
    inspector.emitBlock(&integers.getFunction().front());
  });
}
