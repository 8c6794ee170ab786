// The rewrite rules that the simplifier and the vectorizer share, and the
// driver that applies rules. Each rule has a name, which its lit test carries
// too.

#ifndef MULTIRAMP_LIB_TRANSFORMS_RULES_RULES_H
#define MULTIRAMP_LIB_TRANSFORMS_RULES_RULES_H

#include "mlir/IR/PatternMatch.h"

namespace multiramp {

class AccessOpInterface;
class IndexAnalysis;

/// `mr.reduce` and `mr.dot`.
void populateReductionRules(mlir::RewritePatternSet &rules);
/// Branches that decide nothing.
void populateBranchRules(mlir::RewritePatternSet &rules);

/// Adds `rule` for each op that is an access.
void addAccessRule(mlir::RewritePatternSet &rules,
                   const std::function<mlir::LogicalResult(
                       AccessOpInterface, mlir::PatternRewriter &)> &rule);

/// Applies `rules` and the ops' own folders until nothing changes. A request on
/// a loop that turns out to be dead gets its remark here.
mlir::LogicalResult applyRules(mlir::Operation *root,
                               mlir::RewritePatternSet &&rules);
/// The same, and quicker, for rules that leave the ops around their root alone.
/// It keeps `analysis` true of the IR, so the rules must erase ops only through
/// their rewriter.
mlir::LogicalResult applyLocalRules(mlir::Operation *root,
                                    mlir::RewritePatternSet &&rules,
                                    IndexAnalysis &analysis);

/// `value`, with its lanes in `shape`. A null value stays null.
mlir::Value reshapeLanes(mlir::OpBuilder &builder, mlir::Value value,
                         llvm::ArrayRef<int64_t> shape);

} // namespace multiramp

#endif // MULTIRAMP_LIB_TRANSFORMS_RULES_RULES_H
