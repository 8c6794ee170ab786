// Loop strength reduction can rescale a loop's exit test, or count down to
// zero, only if the test is for equality. Otherwise the counter stays beside
// the addresses. LLVM's own pass for this, indvars, is slow.

#include "codegen/CPU/Rewrite/Rewrite.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

/// A value that grows by 1 is below `bound` until it equals the greater of
/// `bound` and its own start.
static void exitOnEquality(BasicBlock &latch, const DominatorTree &dominators) {
  auto *branch = dyn_cast<BranchInst>(latch.getTerminator());
  auto *test = branch && branch->isConditional()
                   ? dyn_cast<ICmpInst>(branch->getCondition())
                   : nullptr;
  if (!test || !test->hasOneUse() || !ICmpInst::isLT(test->getPredicate()))
    return;
  Value *tested = test->getOperand(0), *bound = test->getOperand(1);
  Value *current = tested;
  bool testsNext = match(tested, m_Add(m_Value(current), m_One()));
  auto *counter = dyn_cast<PHINode>(testsNext ? current : tested);
  if (!counter || counter->getParent() != branch->getSuccessor(0) ||
      counter->getNumIncomingValues() != 2 ||
      !dominators.dominates(counter->getParent(), &latch) ||
      !match(counter->getIncomingValueForBlock(&latch),
             m_Add(m_Specific(counter), m_One())))
    return;
  unsigned entering = counter->getIncomingBlock(0) == &latch;
  Instruction *entry = counter->getIncomingBlock(entering)->getTerminator();
  if (!dominators.dominates(bound, entry))
    return;

  IRBuilder<> b(entry);
  Value *start = counter->getIncomingValue(entering);
  if (testsNext)
    start = b.CreateAdd(start, ConstantInt::get(start->getType(), 1));
  Value *end = b.CreateBinaryIntrinsic(
      test->isSigned() ? Intrinsic::smax : Intrinsic::umax, bound, start);
  // Frozen, it is not taken apart and computed again.
  test->setOperand(1, isa<Constant>(end) ? end : b.CreateFreeze(end));
  test->setPredicate(ICmpInst::ICMP_NE);
  test->setSameSign(false);
}

void multiramp::cpu::simplifyLoopExits(Module &module) {
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    DominatorTree dominators(function);
    for (BasicBlock &block : function)
      if (dominators.isReachableFromEntry(&block))
        exitOnEquality(block, dominators);
  }
}
