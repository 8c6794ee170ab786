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
struct Restructuring {
  StringLiteral name;
  void (*choose)(func::FuncOp, const Machine &);
};

constexpr Restructuring restructurings[] = {
    {"overlap", chooseOverlapTest}, {"distribution", chooseDistribution},
    {"order", chooseOrder},         {"fills", chooseFills},
    {"inlining", chooseInlining},   {"merging", chooseMerging},
    {"tiles", chooseTiles},         {"borders", chooseBorders},
    {"channels", chooseFlattening}, {"copies", chooseCopies},
    {"blocks", chooseBlocks},       {"groups", chooseGroups}};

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

    StringRef name = step;
    const auto *found =
        llvm::find_if(restructurings, [&](const Restructuring &each) {
          return each.name == name;
        });
    if (found != std::end(restructurings)) {
      root->walk(
          [&](func::FuncOp function) { found->choose(function, machine); });
    } else if (name.empty() || name == "launches" || name == "lanes") {
      finish(root, name);
    } else {
      root->emitError() << "the scheduler has no step '" << name << "'";
      signalPassFailure();
    }
    if (explain)
      root->walk(explainSchedules);
  }

private:
  void finish(Operation *root, StringRef part) {
    // A work-item's own lanes pay only where the user knows that they do.
    if (requestLanes || (part.empty() && !asWritten && !machine.isGPU))
      chooseRequests(root, machine, {.arePrivate = !requestLanes});
    if (part != "lanes")
      root->walk([&](func::FuncOp function) {
        if (machine.isGPU)
          chooseGrids(function, machine);
        else
          chooseTasks(function, machine, asWritten);
      });
    if (part != "launches")
      chooseLanes(root, machine);
    if (part.empty() && !asWritten && machine.isGPU)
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
