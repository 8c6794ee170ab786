#include "lib/Transforms/Rules/Rules.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace multiramp;

/// constant-branch: keeps the side that runs.
static LogicalResult takeConstantBranch(scf::IfOp branch,
                                        PatternRewriter &rewriter) {
  APInt condition;
  if (!matchPattern(branch.getCondition(), m_ConstantInt(&condition)))
    return failure();
  Block *taken = condition.isOne() ? branch.thenBlock() : branch.elseBlock();
  if (!taken) {
    rewriter.eraseOp(branch);
    return success();
  }
  Operation *yield = taken->getTerminator();
  rewriter.inlineBlockBefore(taken, branch);
  rewriter.replaceOp(branch, yield->getOperands());
  rewriter.eraseOp(yield);
  return success();
}

void multiramp::populateBranchRules(RewritePatternSet &rules) {
  rules.add(takeConstantBranch);
}
