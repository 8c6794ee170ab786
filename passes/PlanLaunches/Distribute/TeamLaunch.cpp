// The dispatches of teams, and the size that a team has for each shape.

#include "passes/PlanLaunches/Distribute/Distribute.h"

#include "lib/IR/Remarks.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "passes/PlanLaunches/Distribute/TeamBody.h"
#include "passes/PlanLaunches/GPU/Scratch.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;
using arith::CmpIPredicate;

bool plan::asksForTeam(Operation *op) {
  return contains(op,
                  [](Operation *inner) { return Schedule::of(inner).shared; });
}

/// The runs of `loop`, as far as the host can tell.
static Index estimateRuns(const Launch &launch, scf::ForOp loop,
                          const KernelWriter &kernels) {
  constexpr int64_t guess = 128;
  ValueList bounds = {loop.getUpperBound()};
  if (auto least = loop.getUpperBound().getDefiningOp<arith::MinSIOp>())
    llvm::append_range(bounds, least->getOperands());
  const auto *known = llvm::find_if(bounds, [&](Value bound) {
    return !isDefinedInside(bound, launch.getOutermost()) &&
           !kernels.onDevice.contains(bound);
  });
  Index trips = known == bounds.end() ? guess : max(Index(launch.b, *known), 0);
  return trips / Schedule::of(loop).grain;
}

/// The logarithm of a team's size. It depends on the shape alone, and so does
/// the order in which the team combines floats.
static Index chooseTeamBits(const Launch &launch, const TeamBody &body,
                            bool alternates, const KernelWriter &kernels) {
  // Along a row, a member takes a few runs, to pay for combining its results.
  // Every member repeats an ordered reduction, so those teams stay small.
  constexpr int64_t runsOfMember = 4, orderedMembers = 8;
  const Machine &machine = kernels.machine;
  Index runs = 0;
  bool isOrdered = false;
  for (const auto &[loop, found] : body.getSharedLoops()) {
    runs = max(runs, estimateRuns(launch, cast<scf::ForOp>(loop), kernels));
    isOrdered |= found.sharing.has(Recurrence::Kind::OrderedReduction);
  }
  Index points = max(product(launch.extents), 1);
  Index filling = machine.saturatingGroups * machine.groupSize / points;
  Index wanted = filling;
  if (alternates)
    wanted =
        min(filling, machine.groupSize / min(points, machine.subgroupSize));
  else if (isOrdered)
    wanted = max(filling / orderedMembers, orderedMembers);
  else
    wanted = max(filling, runs / runsOfMember);
  wanted = min(wanted, runs);
  Index bits = 0;
  for (int64_t size = 2; size <= machine.groupSize; size *= 2)
    bits = bits + min(wanted / size, 1);
  return bits;
}

namespace {

/// Memory from the host for what the members of a team allocate together.
class TeamScratch {
public:
  TeamScratch(ImplicitLocOpBuilder &b, const TeamBody &body)
      : b(b), allocations(body.getAllocations()) {
    for (memref::AllocaOp allocation : allocations)
      sliceBytes.push_back(countSliceBytes(b, allocation));
  }

  Index limitGroups(const Index &groups, const Index &teamsInGroup) const {
    Index bytes = 0;
    for (const Index &slice : sliceBytes)
      bytes = bytes + slice * teamsInGroup;
    return allocations.empty() ? groups
                               : min(groups, ceilDiv(usualScratchBytes, bytes));
  }

  void allocate(const Index &teams) {
    auto type = MemRefType::get({ShapedType::kDynamic}, b.getI8Type());
    for (const Index &slice : sliceBytes)
      buffers.push_back(
          memref::AllocOp::create(b, type, (teams * slice).getValue(b)));
  }

  void mapSlices(const Index &team, IRMapping &mapping) const {
    for (auto [allocation, bytes, buffer] :
         llvm::zip_equal(allocations, sliceBytes, buffers))
      mapping.map(allocation->getResult(0),
                  createSlice(b, buffer, team * bytes, allocation));
  }

  void free() const {
    for (Value buffer : buffers)
      memref::DeallocOp::create(b, buffer);
  }

private:
  ImplicitLocOpBuilder &b;
  ArrayRef<memref::AllocaOp> allocations;
  SmallVector<Index> sliceBytes;
  ValueList buffers;
};

} // namespace

static void reportRequests(const TeamBody &body) {
  for (Operation *loop : llvm::make_first_range(body.getSharedLoops()))
    reportDealtRequest(cast<scf::ForOp>(loop));
}

static Alignments findAlignments(const Launch &launch, const TeamBody &body,
                                 const Machine &machine) {
  if (isLongBody(launch.getOutermost()) || !wantsRemarks(launch.getOutermost()))
    return {};
  return findWantedAlignments(
      launch.getOutermost(), machine, [&](scf::ForOp loop) {
        return body.getSharedLoops().contains(loop) ? Schedule::of(loop).grain
                                                    : 1;
      });
}

bool plan::emitTeams(const Band &loops, KernelWriter &kernels) {
  scf::ForOp root = loops.front();
  if (!asksForTeam(root))
    return false;
  const Machine &machine = kernels.machine;
  ImplicitLocOpBuilder b(root.getLoc(), root);
  prepareAllocations(root);
  Launch launch(b, loops);
  Schedule schedule = Schedule::of(root);
  int64_t fixedSize = std::min<int64_t>(
      llvm::bit_floor<uint64_t>(schedule.team), machine.groupSize);
  TeamBody body(llvm::to_vector(llvm::make_pointer_range(
                    launch.getInnermost().getBody()->without_terminator())),
                {root, fixedSize == machine.groupSize, schedule.alternates},
                machine);
  if (!body.isFeasible()) {
    reportFallback(root, "teams");
    return false;
  }
  if (wantsRemarks(root))
    emitTaggedRemark(b.getLoc(), RemarkTag::Launch)
        << "launch runs as a grid, with a team of up to "
        << (fixedSize != 0 ? fixedSize : machine.groupSize)
        << " work-items for each point";
  reportDealtRequest(root);
  reportRequests(body);

  launch.checkPointCount();
  Index bits = fixedSize != 0
                   ? Index(llvm::Log2_64(fixedSize))
                   : chooseTeamBits(launch, body, schedule.alternates, kernels);
  Value items = Index(machine.groupSize).getValue(b);
  Index teamsInGroup(b,
                     b.createOrFold<arith::ShRUIOp>(items, bits.getValue(b)));
  Index points = product(launch.extents);
  GroupTasks tasks = {"teams",
                      ceilDiv(points, teamsInGroup),
                      {},
                      findAlignments(launch, body, machine)};
  TeamScratch scratch(b, body);
  tasks.groups = fitGrid(b, scratch.limitGroups(tasks.count, teamsInGroup));
  Index groups = product(tasks.groups);
  scratch.allocate(groups * teamsInGroup);

  launchGroups(b, kernels, tasks, [&](Group &group, const Index &task) {
    Team team(group, bits, schedule.alternates);
    Index point = task * teamsInGroup + team.number;
    Value isActive = teamsInGroup.is(1)
                         ? compare(b, CmpIPredicate::eq, 0, 0)
                         : compare(b, CmpIPredicate::ult, point, points);
    IRMapping mapping;
    Index existing = min(point, points - 1);
    SmallVector<Index> digits =
        toDigits(existing, llvm::to_vector(llvm::reverse(launch.extents)));
    for (auto [loop, digit] : llvm::zip_equal(llvm::reverse(loops), digits))
      mapping.map(scf::ForOp(loop).getInductionVar(), digit.getValue(b));
    if (!body.getAllocations().empty())
      scratch.mapSlices(task % groups * teamsInGroup + team.number, mapping);
    body.emit(team, mapping, isActive);
    b.setLoc(root.getLoc());
  });
  scratch.free();
  return true;
}

bool plan::emitLoneTeam(ImplicitLocOpBuilder &b, ArrayRef<Operation *> ops,
                        ValueRange results, ValueRange cells,
                        KernelWriter &kernels) {
  if (llvm::none_of(ops, asksForTeam))
    return false;
  const Machine &machine = kernels.machine;
  llvm::for_each(ops, prepareAllocations);
  TeamBody body(ops, {nullptr, true, false}, machine);
  if (!body.isFeasible()) {
    reportFallback(ops.front(), "teams");
    return false;
  }
  if (wantsRemarks(ops.front()))
    emitTaggedRemark(b.getLoc(), RemarkTag::Launch)
        << "runs as one group, whose work-items share its long loops";
  reportRequests(body);

  TeamScratch scratch(b, body);
  scratch.allocate(1);
  auto emitBody = [&](gpu::GPUFuncOp kernel) {
    Group group = enterGroup(b, machine, kernel);
    Team team(group, llvm::Log2_64(machine.groupSize), /*alternates=*/false);
    IRMapping mapping;
    scratch.mapSlices(0, mapping);
    body.emit(team, mapping, compare(b, CmpIPredicate::eq, 0, 0));
    emitIf(b, compare(b, CmpIPredicate::eq, team.member, 0),
           [&] { storeEach(b, lookUp(mapping, results), cells, {}); });
  };
  kernels.launch(b, {.role = "group", .groupSize = machine.groupSize},
                 emitBody);
  scratch.free();
  return true;
}
