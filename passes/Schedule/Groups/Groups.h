// What the work-items of a GPU's group do together. These choices are added to
// a launch's schedule, whose plan for lone work-items remains as the fallback.

#ifndef MULTIRAMP_PASSES_SCHEDULE_GROUPS_GROUPS_H
#define MULTIRAMP_PASSES_SCHEDULE_GROUPS_GROUPS_H

#include "lib/Analysis/Band.h"
#include "lib/Machine/Machine.h"

namespace multiramp::schedule {

/// Gives `launch` a tile if it is a contraction or a transposition. `nest`
/// begins at its first loop.
void chooseGroupTile(Nest &nest, const Band &launch, const Machine &machine);

/// Chooses the inner loops of `launch` that a team shares at each point.
void chooseTeams(Nest &nest, const Band &launch, const Machine &machine);

/// The same for `loop`, which is in no launch, and for one group.
void chooseLoneTeam(mlir::scf::ForOp loop, const Machine &machine);

} // namespace multiramp::schedule

#endif // MULTIRAMP_PASSES_SCHEDULE_GROUPS_GROUPS_H
