// Which loops a team of work-items shares. A team pays where one work-item
// would walk along a row, which no neighbour's access then coalesces with, and
// where the launch alone has too few points to fill the device.

#include "passes/Schedule/Groups/Groups.h"

#include "lib/Analysis/Sharing.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// A shorter loop does not pay for combining its results.
static constexpr int64_t leastTrips = 16;

/// A work-item's slice of a loop has at least this many accesses, or the second
/// dispatch costs more than it saves.
static constexpr int64_t leastAccessesInSlice = 8;

namespace {

struct SharedLoop {
  scf::ForOp op;
  Sharing sharing;
};

class TeamChooser {
public:
  /// Without `launch`, the team is one whole group.
  TeamChooser(Nest &nest, const Band &launch, const Machine &machine)
      : nest(nest), launch(launch), machine(machine) {}

  void chooseForLaunch() {
    visitInside(launch.back());
    // Every member would repeat such a loop.
    if (shared.empty() || (leavesLongLoop && !hasFewPoints()))
      return;
    // A launch that reduces must then store a term for each point, which costs
    // little only beside an array that has a whole row for each.
    if (launch.front()->getNumResults() != 0 &&
        !anyAccess(&TeamChooser::streams))
      return;
    bool alternates = !anyAccess(&TeamChooser::walksAlongRow);
    if (alternates && !paysAcrossPoints())
      return;
    editSchedule(launch.front(),
                 [&](Schedule &schedule) { schedule.alternates = alternates; });
    int64_t members =
        machine.groupSize / (alternates ? machine.subgroupSize : 1);
    write(members, shared.size() == 1 && isWholeBody(shared.front()));
  }

  void chooseForGroup() {
    visit(nest.getRoot());
    bool runsOnce = !nest.getRoot()->getParentOfType<LoopLikeOpInterface>();
    write(machine.groupSize, runsOnce && shared.size() == 1 &&
                                 shared.front().op == nest.getRoot());
  }

private:
  bool isUniform(Value value) const {
    return launch.empty() || !isDefinedInside(value, launch.front());
  }

  void visitInside(Operation *op) {
    for (Region &region : op->getRegions())
      for (Operation &inner : region.getOps())
        visit(&inner);
  }

  bool isLong(Operation *op) {
    NestLoop *loop = nest.loopAt(op);
    return isa<LoopLikeOpInterface>(op) &&
           (!loop || loop->trips.max >= leastTrips);
  }

  bool tryToShare(scf::ForOp loop) {
    bool staysScalar = hasUsersRequest(loop) && getRequest(loop).front() == 1;
    if (!isLong(loop) || staysScalar || isMemoryEffectFree(loop))
      return false;
    std::optional<Sharing> sharing = Sharing::prove(nest, loop);
    if (!sharing ||
        (sharing->needsLockstep() && !isUniform(loop.getUpperBound())))
      return false;
    shared.push_back({loop, std::move(*sharing)});
    return true;
  }

  void visit(Operation *op) {
    auto loop = dyn_cast<scf::ForOp>(op);
    if (loop && tryToShare(loop))
      return;
    // A loop that is entered runs in every member, and has no lanes.
    size_t before = shared.size();
    if (loop ? !wantsLanes(loop) && isUniform(loop.getUpperBound())
             : isa<scf::IfOp>(op) && isUniform(op->getOperand(0)))
      visitInside(op);
    if (shared.size() == before)
      leavesLongLoop |=
          contains(op, [&](Operation *inner) { return isLong(inner); });
  }

  bool anyAccess(bool (TeamChooser::*holds)(const MemoryAccess &, scf::ForOp)) {
    return llvm::any_of(shared, [&](const SharedLoop &loop) {
      return llvm::any_of(nest.getAccesses(), [&](const MemoryAccess &access) {
        return loop.op->isAncestor(access.op) &&
               (this->*holds)(access, loop.op);
      });
    });
  }

  /// Each point has a row of its own, which is dense along `loop`.
  bool walksAlongRow(const MemoryAccess &access, scf::ForOp loop) {
    Stride across = nest.strideOf(access, launch.back());
    bool isOwn = across.moves() ||
                 isDefinedInside(access.address.buffer, launch.front());
    return isOwn && !across.isNear() && nest.strideOf(access, loop).isNear();
  }

  /// No other point or iteration uses the element, so a register tile would
  /// find no reuse.
  bool streams(const MemoryAccess &access, scf::ForOp loop) {
    Stride along = nest.strideOf(access, loop);
    return along.moves() &&
           along.estimate != nest.strideOf(access, launch.back()).estimate &&
           llvm::all_of(launch, [&](scf::ForOp dimension) {
             return nest.strideOf(access, dimension).moves();
           });
  }

  bool hasFewPoints() {
    Interval points = Interval::exactly(1);
    for (scf::ForOp loop : launch)
      points = points * nest.loopAt(loop)->trips.intersect({0, INT64_MAX});
    return points.max <= machine.groupSize;
  }

  /// The accesses coalesce without a team, which only adds parallelism.
  bool paysAcrossPoints() {
    bool hasRegisterTile = llvm::any_of(
        launch, [](scf::ForOp loop) { return Schedule::of(loop).grain > 1; });
    bool isFallback = Schedule::of(launch.back()).tile != 0;
    return llvm::none_of(shared,
                         [](const SharedLoop &loop) {
                           return loop.sharing.needsLockstep();
                         }) &&
           (!hasRegisterTile || isFallback || hasFewPoints() ||
            anyAccess(&TeamChooser::streams));
  }

  bool isWholeBody(const SharedLoop &loop) {
    return loop.op->getParentOp() == launch.back() &&
           !loop.sharing.needsLockstep() && !leavesLongLoop &&
           !containsWrite(loop.op);
  }

  /// One wide access; or, down a column, enough loads to overlap.
  int64_t chooseGrain(scf::ForOp loop) {
    constexpr int64_t loadsInFlight = 4, maxOps = 160;
    int64_t ops = 0, widest = 0;
    if (contains(loop, [&](Operation *op) {
          return ++ops > maxOps || (op != loop && isa<LoopLikeOpInterface>(op));
        }))
      return 1;
    for (const MemoryAccess &access : nest.getAccesses())
      if (loop->isAncestor(access.op) && nest.strideOf(access, loop).isNear())
        widest = std::max(widest, bitsOf(access.getElementType()));
    return widest == 0 ? loadsInFlight : machine.lanesInRegister(widest);
  }

  void write(int64_t members, bool maySlice) {
    for (const SharedLoop &loop : shared) {
      Schedule schedule = Schedule::of(loop.op);
      schedule.shared = true;
      schedule.grain = chooseGrain(loop.op);
      if (maySlice && schedule.slice == 0)
        schedule.slice = members * schedule.grain * leastAccessesInSlice;
      schedule.attachTo(loop.op);
    }
  }

  Nest &nest;
  Band launch;
  const Machine &machine;
  SmallVector<SharedLoop, 0> shared;
  bool leavesLongLoop = false;
};

} // namespace

void schedule::chooseTeams(Nest &nest, const Band &launch,
                           const Machine &machine) {
  TeamChooser(nest, launch, machine).chooseForLaunch();
}

void schedule::chooseLoneTeam(scf::ForOp loop, const Machine &machine) {
  Nest nest(loop);
  TeamChooser(nest, {}, machine).chooseForGroup();
}
