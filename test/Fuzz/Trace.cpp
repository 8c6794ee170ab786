#include "test/Fuzz/Trace.h"

#include "lib/IR/Requests.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace multiramp::fuzz {

static constexpr uint8_t kRead = 1;
static constexpr uint8_t kWritten = 2;

Footprint::Footprint(const Case &test, const std::byte *memory)
    : test(test), memory(memory), marks(test.memory.size()) {}

void Footprint::accessed(Operation *op, interp::AccessKind kind,
                         std::span<const std::byte> element) {
  size_t byte = reinterpret_cast<uintptr_t>(element.data()) -
                reinterpret_cast<uintptr_t>(memory);
  if (byte >= marks.size())
    return;
  marks[byte] |= kind == interp::AccessKind::Read ? kRead : kWritten;
  ++elements;
  if (isa<LoadOp, StoreOp, AccumulateOp>(op))
    ++elementsInLanes;
}

std::optional<std::string> Footprint::findStray(const Footprint &scalar) const {
  for (auto [number, storage] : llvm::enumerate(test.storages)) {
    size_t bytes = byteSize(storage.type);
    auto markOf = [&](const Footprint &run, int64_t element) {
      return run.marks[storage.firstByte + (element * bytes)];
    };
    int64_t first = 0;
    int64_t last = storage.elements - 1;
    while (first <= last && markOf(scalar, first) == 0)
      ++first;
    while (first <= last && markOf(scalar, last) == 0)
      --last;
    for (int64_t k = 0; k < storage.elements; ++k) {
      if (markOf(*this, k) & ~markOf(scalar, k) & kWritten)
        return text("stores to ", test.describeElement(number, k),
                    ", which the scalar code does not");
      if (markOf(*this, k) != 0 && (k < first || k > last))
        return text("loads ", test.describeElement(number, k),
                    ", outside the stretch that the scalar code touches");
    }
  }
  return std::nullopt;
}

bool isParallelLoop(Operation *op) {
  return isa<scf::ParallelOp, scf::ForallOp, affine::AffineParallelOp>(op);
}

/// The kind of an atomic that commutes with others of its kind, or -1.
static int commutingKindOf(Operation *op) {
  auto atomic = dyn_cast<memref::AtomicRMWOp>(op);
  if (!atomic || !atomic.use_empty() ||
      atomic.getKind() == arith::AtomicRMWKind::assign)
    return -1;
  return static_cast<int>(atomic.getKind());
}

void DependenceTrace::accessed(Operation *op, interp::AccessKind kind,
                               std::span<const std::byte> element) {
  Footprint::accessed(op, kind, element);
  int atomicKind = commutingKindOf(op);
  for (ActiveLoop &loop : loops) {
    if (!loop.isWatched)
      continue;
    History &history =
        loop.elements
            .try_emplace(element.data(), History{loop.iteration, atomicKind})
            .first->second;
    history.isShared |= history.firstIteration != loop.iteration;
    history.isWritten |= kind == interp::AccessKind::Write;
    if (history.atomicKind != atomicKind)
      history.atomicKind = -1;
    if (!history.isShared || !history.isWritten)
      continue;
    dependentLoops.insert(loop.op);
    hasRace |= loop.isParallel && history.atomicKind < 0;
    loop.isWatched = loop.isParallel;
  }
}

void DependenceTrace::allocated(std::span<const std::byte> buffer) {
  for (ActiveLoop &loop : loops)
    for (const std::byte &byte : buffer)
      loop.elements.erase(&byte);
}

void DependenceTrace::enteredLoop(Operation *loop) {
  ActiveLoop &entered = loops.emplace_back();
  entered.op = loop;
  entered.isParallel = isParallelLoop(loop);
  entered.isWatched = entered.isParallel || hasRequest(loop);
}

void DependenceTrace::beganIteration(std::span<const int64_t>) {
  ++loops.back().iteration;
}

void DependenceTrace::leftLoop() { loops.pop_back(); }

} // namespace multiramp::fuzz
