// A register tile that walks down a matrix reads a few cache lines of each row.
// Intel's own prefetchers fall behind on that, most of all when the rows are
// not aligned.

#include "codegen/CPU/Rewrite/LoopAddress.h"
#include "codegen/CPU/Rewrite/Rewrite.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace multiramp::cpu;

namespace {

constexpr int64_t iterationsAhead = 4;
/// A shorter constant step is as good as a stream.
constexpr int64_t minStepBytes = 512;
/// A loop with less arithmetic has no load slots to spare.
constexpr size_t minOperationsPerPrefetch = 8;
/// A loop with more has enough loads in flight, and no registers to spare.
constexpr size_t maxPrefetches = 8;

/// `bytes * stride`, where the stride may be null.
struct Step {
  int64_t bytes;
  Value *stride;
};

/// Loads of whole lines, side by side.
struct Strip {
  LoopAddress first;
  Step step;
  int64_t lines = 1;
};

/// How far `address` moves in each iteration, if that may be far.
std::optional<Step> findLongStep(const LoopAddress &address, const Loop &loop) {
  PHINode *counter = loop.getCanonicalInductionVariable();
  if (!counter || !address.isOnRow() || address.moving.size() != 1)
    return std::nullopt;
  auto [term, factor] = address.moving.front();
  Step step = {static_cast<int64_t>(factor), nullptr};
  if (term == counter
          ? step.bytes >= minStepBytes || step.bytes <= -minStepBytes
          : match(term, m_c_Mul(m_Specific(counter), m_Value(step.stride))) &&
                loop.isLoopInvariant(step.stride))
    return step;
  return std::nullopt;
}

/// The empty list if there are too many to prefetch.
SmallVector<Strip, 1> findStrips(const Loop &loop, const DataLayout &layout,
                                 int64_t lineBytes) {
  SmallVector<Strip, 1> strips;
  size_t prefetches = 0, operations = 0;
  for (Instruction &instruction : *loop.getHeader()) {
    if (!instruction.getType()->isVectorTy())
      continue;
    operations += isa<BinaryOperator, CallInst>(instruction);
    if (!isa<LoadInst>(instruction) ||
        layout.getTypeStoreSize(instruction.getType()) != uint64_t(lineBytes))
      continue;
    LoopAddress address(instruction.getOperandUse(0), loop, layout);
    std::optional<Step> step = findLongStep(address, loop);
    if (!step)
      continue;
    auto *strip = find_if(strips, [&](const Strip &each) {
      return address.isAt(each.first, each.lines * lineBytes);
    });
    if (strip != strips.end()) {
      ++strip->lines;
      ++prefetches;
    } else {
      strips.push_back({std::move(address), *step});
      prefetches += 2;
    }
    if (prefetches > maxPrefetches)
      return {};
  }
  if (operations < prefetches * minOperationsPerPrefetch)
    return {};
  return strips;
}

void prefetch(const Strip &strip, BasicBlock &beforeLoop, int64_t lineBytes) {
  IRBuilder<> b(beforeLoop.getTerminator());
  Value *distance =
      b.CreateMul(b.getInt64(strip.step.bytes), b.getInt64(iterationsAhead));
  if (strip.step.stride)
    distance = b.CreateFreeze(b.CreateMul(strip.step.stride, distance));
  b.SetInsertPoint(cast<Instruction>(strip.first.use->getUser()));
  Value *start = b.CreatePtrAdd(strip.first.use->get(), distance);
  // The last byte is on one more line, unless the strip is aligned.
  for (int64_t line = 0; line <= strip.lines; ++line)
    emitPrefetch(b, start,
                 std::min(line * lineBytes, strip.lines * lineBytes - 1));
}

} // namespace

void multiramp::cpu::prefetchStrips(Module &module, int64_t lineBytes) {
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    LoopInfo loops((DominatorTree(function)));
    for (Loop *loop : loops.getLoopsInPreorder())
      if (BasicBlock *before = loop->getLoopPredecessor();
          before && loop->getNumBlocks() == 1)
        for (const Strip &strip :
             findStrips(*loop, module.getDataLayout(), lineBytes))
          prefetch(strip, *before, lineBytes);
  }
}
