#include "lib/Analysis/Stencil.h"

#include "lib/Analysis/Speculation.h"
#include "lib/IR/Loops.h"

using namespace mlir;
using namespace multiramp;

static bool findSweeps(scf::ForOp steps, IndexAnalysis &analysis,
                       Stages &sweeps) {
  for (Operation &op : steps.getBody()->without_terminator()) {
    if (isSafeToSpeculate(&op))
      continue;
    std::optional<Stage> sweep = Stage::match(&op, analysis);
    if (!sweep || isDefinedInside(sweep->getRoot().getUpperBound(), steps) ||
        llvm::any_of(sweep->accesses, [&](const MemoryAccess &access) {
          return isDefinedInside(access.address.buffer, steps);
        }))
      return false;
    sweeps.push_back(std::move(*sweep));
  }
  return !sweeps.empty() && shareOnlyBySubscripts(sweeps);
}

std::optional<Stencil> Stencil::match(scf::ForOp steps,
                                      IndexAnalysis &analysis) {
  Stencil stencil;
  if (steps.getNumResults() != 0 || !isInNormalForm(steps) ||
      !findSweeps(steps, analysis, stencil.sweeps))
    return std::nullopt;

  for (const Stage &writer : stencil.sweeps) {
    for (const MemoryAccess &store : writer.accesses) {
      if (!store.writes)
        continue;
      Value buffer = store.address.buffer;
      std::optional<unsigned> dim =
          findShiftedDimension(analysis, store, writer.getRoot());
      if (!dim)
        return std::nullopt;
      stencil.dimensions[buffer] = *dim;
      int64_t shift = store.address.subscripts[*dim].constantTerm();
      for (const Stage &sweep : stencil.sweeps) {
        for (const MemoryAccess &access : sweep.accesses) {
          if (access.address.buffer != buffer)
            continue;
          std::optional<Window> window = Window::of(
              analysis, access.address.subscripts[*dim], sweep.getRoot());
          if (!window || window->scale != 1 ||
              (&sweep == &writer &&
               window->offsets != Interval::exactly(shift)))
            return std::nullopt;
          stencil.radius =
              std::max({stencil.radius, window->offsets.max - shift,
                        shift - window->offsets.min});
        }
      }
    }
  }
  return stencil;
}
