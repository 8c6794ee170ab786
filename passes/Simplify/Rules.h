// The rules that only the simplifier applies, by subject.

#ifndef MULTIRAMP_PASSES_SIMPLIFY_RULES_H
#define MULTIRAMP_PASSES_SIMPLIFY_RULES_H

#include "lib/Transforms/Rules/Rules.h"

namespace multiramp {

/// Subscripts become ramps, in the fewest dimensions and with stride 1 last.
/// `applyLocalRules` must be given the same `analysis`.
void populateAccessRules(mlir::RewritePatternSet &rules,
                         IndexAnalysis &analysis);
/// A division that is a ramp only once the base's residue is known.
void populateResidueRules(mlir::RewritePatternSet &rules);
/// Transposes, slices and concatenations.
void populateShuffleRules(mlir::RewritePatternSet &rules);

} // namespace multiramp

#endif // MULTIRAMP_PASSES_SIMPLIFY_RULES_H
