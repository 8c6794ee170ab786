// Takes the rows of a stencil through several steps while they are in cache.
//
// The rows are cut into chunks. In the first phase each chunk runs a trapezoid,
// which loses `radius` rows at each inner end with every sweep, and so needs
// nothing from its neighbours. The second phase fills the triangles between
// them. Within either, a wave of a few rows passes through all the sweeps, each
// `radius` rows behind the one before.
//
//   sweep 2     ####.  ..  .####        # first phase
//   sweep 1     #####. .. .#####        . second phase
//   sweep 0     ################

#include "passes/TransformLoops/Steps.h"

#include "lib/Analysis/Stencil.h"
#include "lib/IR/Loops.h"
#include "lib/Transforms/Loops.h"
#include "passes/TransformLoops/Support.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::transform;

using arith::CmpIPredicate;

/// More steps at once save nothing that can be measured.
static constexpr int64_t maxStepsInPass = 32;
static constexpr int64_t maxChunks = 64;

namespace {
class Wavefront {
public:
  Wavefront(scf::ForOp steps, Stencil stencil, const Schedule &schedule)
      : steps(steps), stencil(std::move(stencil)), b(steps.getLoc(), steps),
        radius(this->stencil.radius), sweeps(std::ssize(this->stencil.sweeps)),
        stepCount(tripsOf(b, steps)) {
    for (const Stage &sweep : this->stencil.sweeps)
      rows = max(rows, tripsOf(b, sweep.getRoot()));
    chooseSizes(schedule);
  }

  void apply() {
    scf::ForOp passes = enterSerialLoop(ceilDiv(stepCount, stepsInPass));
    Index firstStep = Index(b, passes.getInductionVar()) * stepsInPass;
    Index stepsHere = min(stepCount - firstStep, stepsInPass);
    Index phase(b, enterSerialLoop(min(chunks, 2)).getInductionVar());
    Value isSecond = compare(b, CmpIPredicate::eq, phase, 1);

    // Sweep s runs from `low + s * lowSlope` to `high + s * highSlope`.
    scf::ForOp pieces = enterLoop(b, chunks - phase);
    markIndependent(pieces);
    Index piece(b, pieces.getInductionVar());
    Index end = (piece + 1) * chunkRows;
    Value isFirstChunk = compare(b, CmpIPredicate::eq, piece, 0);
    Value isLastChunk = compare(b, CmpIPredicate::eq, piece + 1, chunks);
    Index low = select(isSecond, end, piece * chunkRows);
    Index high = select(isLastChunk, rows, end);
    Index lowSlope = select(isSecond, -radius, select(isFirstChunk, 0, radius));
    Index highSlope = select(isSecond, radius, select(isLastChunk, 0, -radius));

    // The last wave must bring the last sweep to its end.
    Index lagOfSweep = highSlope + radius;
    Index lag = stepsHere * sweeps * lagOfSweep;
    Index waveCount = ceilDiv(high - low + lag, waveRows);
    scf::ForOp waves = enterSerialLoop(min(waveCount, mostWaves));
    Index waveStart = low + Index(b, waves.getInductionVar()) * waveRows;
    Value firstStepValue = firstStep.getValue(b),
          stepsValue = stepsHere.getValue(b);
    steps->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
    editSchedule(steps,
                 [](Schedule &schedule) { schedule = {.serial = true}; });
    restrictLoop(steps, firstStepValue, stepsValue);

    for (auto [position, stage] : llvm::enumerate(stencil.sweeps)) {
      scf::ForOp loop = stage.getRoot();
      b.setInsertionPoint(loop);
      Index sweep = Index(b, steps.getInductionVar()) * sweeps +
                    static_cast<int64_t>(position);
      Index start = waveStart - sweep * radius;
      Index first = max(low + sweep * lowSlope, 0);
      first = max(first, start);
      Index last = high + sweep * highSlope;
      last = min(last, tripsOf(b, loop));
      last = min(last, start + waveRows);
      Value trips = min(last - first, waveRows).getValue(b);
      restrictLoop(loop, first.getValue(b), trips);
      hoistInvariants(loop);
    }
  }

private:
  Index select(Value condition, const Index &ifTrue, const Index &ifFalse) {
    Value first = ifTrue.getValue(b);
    return {b, b.createOrFold<arith::SelectOp>(condition, first,
                                               ifFalse.getValue(b))};
  }

  scf::ForOp enterSerialLoop(const Index &trips) {
    scf::ForOp loop = enterLoop(b, trips);
    Schedule{.serial = true}.attachTo(loop);
    return loop;
  }

  void chooseSizes(const Schedule &schedule) {
    Index rowBytes = 0;
    for (auto [buffer, dim] : stencil.dimensions)
      rowBytes = rowBytes + estimateSliceBytes(b, buffer, dim);
    rowBytes = max(rowBytes, 1);
    int64_t lagOfStep = std::max<int64_t>(sweeps * radius, 1);
    waveRows = max(schedule.wavefrontBytes / 4 / rowBytes, 1);

    // Rows that are too long for the nearer cache use the farther one.
    constexpr int64_t leastSteps = 3;
    Index fitting = schedule.wavefrontBytes / rowBytes / lagOfStep;
    Index farther = max(schedule.blockBytes / rowBytes / lagOfStep, fitting);
    fitting = select(compare(b, CmpIPredicate::sge, fitting, leastSteps),
                     fitting, farther);
    // Four times the lag in each chunk keeps the triangles apart, and small.
    fitting = min(fitting, rows / (8 * lagOfStep));
    fitting = clamp(fitting, 1, maxStepsInPass);
    Index passes = max(ceilDiv(stepCount, fitting), 1);
    stepsInPass = clamp(ceilDiv(stepCount, passes), 1, maxStepsInPass);
    Index leastRows = max(stepsInPass * (4 * lagOfStep), waveRows);
    chunks = clamp(rows / leastRows, 1, maxChunks);
    chunkRows = rows / chunks;
    Index widest = chunkRows + chunks;
    mostWaves = ceilDiv(widest + stepsInPass * (2 * lagOfStep), waveRows);
  }

  scf::ForOp steps;
  Stencil stencil;
  ImplicitLocOpBuilder b;
  int64_t radius, sweeps;
  Index stepCount, rows = 0;
  Index stepsInPass, waveRows, chunks, chunkRows;
  /// It bounds the waves of any piece, for the estimate of a launch's work.
  Index mostWaves;
};
} // namespace

void transform::buildWavefront(scf::ForOp steps, const Schedule &schedule) {
  IndexAnalysis analysis;
  std::optional<Stencil> stencil = Stencil::match(steps, analysis);
  if (!stencil || wantsLanes(steps) || isParallel(steps))
    return;
  report(steps, "runs as a wavefront through its steps");
  Wavefront(steps, std::move(*stencil), schedule).apply();
}
