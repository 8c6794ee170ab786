// The simplifier's rules, by subject. Each has a name, which its lit test
// carries too.

#ifndef MULTIRAMP_PASSES_SIMPLIFY_RULES_H
#define MULTIRAMP_PASSES_SIMPLIFY_RULES_H

#include "mlir/IR/PatternMatch.h"

namespace multiramp {

class AccessOpInterface;
class IndexAnalysis;

/// Subscripts become ramps, in the fewest dimensions and with stride 1 last.
/// `applyLocalRules` must be given the same `analysis`.
void populateAccessRules(mlir::RewritePatternSet &rules,
                         IndexAnalysis &analysis);
/// A division that is a ramp only once the base's residue is known.
void populateResidueRules(mlir::RewritePatternSet &rules);
/// Transposes, slices and concatenations.
void populateShuffleRules(mlir::RewritePatternSet &rules);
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
/// The same, and quicker, for rules that leave the ops round their root alone.
/// It keeps `analysis` true of the IR, so the rules must erase ops only through
/// their rewriter.
mlir::LogicalResult applyLocalRules(mlir::Operation *root,
                                    mlir::RewritePatternSet &&rules,
                                    IndexAnalysis &analysis);

/// `value`, with its lanes in `shape`. A null value stays null.
mlir::Value reshapeLanes(mlir::OpBuilder &builder, mlir::Value value,
                         llvm::ArrayRef<int64_t> shape);

} // namespace multiramp

#endif // MULTIRAMP_PASSES_SIMPLIFY_RULES_H
