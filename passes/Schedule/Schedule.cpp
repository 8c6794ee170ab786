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

namespace {
class Scheduler : public multiramp::impl::SchedulePassBase<Scheduler> {
public:
  using Base::Base;
  Scheduler(Machine machine, ScheduleStep step)
      : machine(std::move(machine)), onlyStep(step) {}

  void runOnOperation() override {
    Operation *root = getOperation();
    if (!target.empty()) {
      FailureOr<Machine> named = lookupMachine(target, root->getLoc());
      if (failed(named))
        return signalPassFailure();
      machine = *named;
    }
    if (requestLanes)
      chooseRequests(root, machine);
    if (onlyStep != ScheduleStep::Lanes)
      root->walk([&](func::FuncOp function) {
        (machine.isGPU ? chooseGrids : chooseTasks)(function, machine);
      });
    if (onlyStep != ScheduleStep::Launches)
      chooseLanes(root, machine);
  }

private:
  Machine machine;
  std::optional<ScheduleStep> onlyStep;
};
} // namespace

std::unique_ptr<Pass> multiramp::createSchedulePass(const Machine &machine,
                                                    ScheduleStep step) {
  return std::make_unique<Scheduler>(machine, step);
}
