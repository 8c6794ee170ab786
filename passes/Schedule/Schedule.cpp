// The only pass that chooses. For AVX2, it turns this matrix product
//
//   for i  {mr.parallel = 0, mr.vectorize = 6}
//     for j  {mr.parallel = 1, mr.vectorize = 64}
//       for k
//         C[i, j] += A[i, k] * B[k, j]
//
// into the same loops with these schedules:
//
//   i: {launch, order = 0, grain = 6, lanes = 6, remainder = 1}
//   j: {launch, order = 1, grain = 64, lanes = 16, remainder = 8, axis = 1}
//
// Threads share i and j. The tile of C is 6x16, which fills twelve of the
// sixteen registers, and has j last because B and C are dense along it.

#include "multiramp/Passes/Schedule.h"

#include "lib/Machine/PassTarget.h"
#include "multiramp/IR/Dialect.h"
#include "passes/Schedule/Steps.h"

namespace multiramp {
#define GEN_PASS_DEF_SCHEDULEPASS
#include "multiramp/Passes/Schedule.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

using Choice = void (*)(func::FuncOp, const Machine &);

/// The function that takes `step`, or null for the last step and its parts.
static Choice findChoice(ScheduleStep step) {
  switch (step) {
  case ScheduleStep::Overlap:
    return chooseOverlapTest;
  case ScheduleStep::Distribution:
    return chooseDistribution;
  case ScheduleStep::Order:
    return chooseOrder;
  case ScheduleStep::Fills:
    return chooseFills;
  case ScheduleStep::Inlining:
    return chooseInlining;
  case ScheduleStep::Merging:
    return chooseMerging;
  case ScheduleStep::Tiles:
    return chooseTiles;
  case ScheduleStep::Borders:
    return chooseBorders;
  case ScheduleStep::Channels:
    return chooseFlattening;
  case ScheduleStep::Copies:
    return chooseCopies;
  case ScheduleStep::Blocks:
    return chooseBlocks;
  case ScheduleStep::Groups:
    return chooseGroups;
  case ScheduleStep::Last:
  case ScheduleStep::Launches:
  case ScheduleStep::Lanes:
    break;
  }
  return nullptr;
}

namespace {
class Scheduler : public multiramp::impl::SchedulePassBase<Scheduler> {
public:
  using Base::Base;
  Scheduler(Machine machine, const SchedulePassOptions &options)
      : Base(options), machine(std::move(machine)), isGiven(true) {}

  void runOnOperation() override {
    Operation *root = getOperation();
    if (!target.empty() && !isGiven) {
      FailureOr<Machine> named = lookupMachine(target, root->getLoc());
      if (failed(named))
        return signalPassFailure();
      machine = *named;
    }

    if (Choice choose = findChoice(step))
      root->walk([&](func::FuncOp function) { choose(function, machine); });
    else
      finish(root);
    if (explain)
      root->walk(explainSchedules);
  }

private:
  void finish(Operation *root) {
    bool choosesFreely = step == ScheduleStep::Last && !asWritten;
    // A work-item's own lanes pay only where the user knows that they do.
    if (requestLanes || (choosesFreely && !machine.isGPU))
      chooseRequests(root, machine, {.arePrivate = !requestLanes});
    if (step != ScheduleStep::Lanes)
      root->walk([&](func::FuncOp function) {
        if (machine.isGPU)
          chooseGrids(function, machine);
        else
          chooseTasks(function, machine, asWritten);
      });
    if (step != ScheduleStep::Launches)
      chooseLanes(root, machine);
    if (choosesFreely && machine.isGPU)
      root->walk(chooseHeldUpdates);
  }

  Machine machine;
  /// The machine need not be looked up.
  bool isGiven = false;
};
} // namespace

std::unique_ptr<Pass>
multiramp::createSchedulePass(const Machine &machine,
                              const SchedulePassOptions &options) {
  return std::make_unique<Scheduler>(machine, options);
}
