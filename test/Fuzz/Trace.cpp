#include "test/Fuzz/Trace.h"

#include "lib/IR/Requests.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace multiramp::fuzz {

static constexpr uint8_t kRead = 1;
static constexpr uint8_t kWritten = 2;
/// By the lanes of a search, which may go on to the end of a page.
static constexpr uint8_t kReadAhead = 4;
/// As part of a whole table.
static constexpr uint8_t kReadInTable = 8;
static constexpr int64_t kPageBytes = 4096;

static bool feedsOnlyTables(Operation *op) {
  return llvm::all_of(op->getUses(), [](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<LookupOp>(user))
      return use.getOperandNumber() == 0;
    return isa<arith::BitcastOp, vector::ShuffleOp>(user) &&
           feedsOnlyTables(user);
  });
}

/// Only a search works out its position on a page.
static bool isInSearch(Operation *op) {
  auto takesPageOffset = [](arith::RemUIOp remainder) {
    return getConstantIntValue(remainder.getRhs()) == kPageBytes;
  };
  for (auto loop = op->getParentOfType<scf::WhileOp>(); loop;
       loop = loop->getParentOfType<scf::WhileOp>())
    if (llvm::any_of(loop.getAfterBody()->getOps<arith::RemUIOp>(),
                     takesPageOffset))
      return true;
  return false;
}

static uint8_t markOfRead(Operation *op) {
  if (isa<vector::LoadOp>(op) && !op->use_empty() && feedsOnlyTables(op))
    return kReadInTable;
  return isInSearch(op) ? kReadAhead : kRead;
}

Footprint::Footprint(const Case &test, const std::byte *memory)
    : test(test), memory(memory), marks(test.memory.size()) {}

void Footprint::accessed(Operation *op, interp::AccessKind kind,
                         std::span<const std::byte> element) {
  size_t byte = reinterpret_cast<uintptr_t>(element.data()) -
                reinterpret_cast<uintptr_t>(memory);
  if (byte >= marks.size())
    return;
  marks[byte] |= kind == interp::AccessKind::Read ? markOfRead(op) : kWritten;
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
      auto pageOf = [&](int64_t element) {
        return reinterpret_cast<uintptr_t>(memory + storage.firstByte +
                                           (element * bytes)) /
               kPageBytes;
      };
      uint8_t allowed = kReadInTable;
      if (first <= last && pageOf(k) == pageOf(std::clamp(k, first, last)))
        allowed |= kReadAhead;
      if ((markOf(*this, k) & ~allowed) != 0 && (k < first || k > last))
        return text("loads ", test.describeElement(number, k),
                    ", outside the stretch that the scalar code touches");
    }
  }
  return std::nullopt;
}

static bool isParallelLoop(Operation *op) {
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

/// Whether `value` may depend on what `loop` reads from memory.
static bool mayBeLoaded(mlir::Value value, Operation *loop,
                        DenseSet<mlir::Value> &seen) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *source =
      argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  if (!seen.insert(value).second || !loop->isProperAncestor(source))
    return false;
  bool isCounter = argument && (isParallelLoop(source) ||
                                (isa<scf::ForOp, affine::AffineForOp>(source) &&
                                 argument.getArgNumber() == 0));
  if (!isCounter &&
      (source->getNumRegions() > 0 || !isMemoryEffectFree(source)))
    return true;
  return llvm::any_of(source->getOperands(), [&](mlir::Value operand) {
    return mayBeLoaded(operand, loop, seen);
  });
}

static bool isUnorderedIn(Operation *loop, Operation *access) {
  // The subscripts of an access in a callee are not followed.
  if (isa<memref::AtomicRMWOp>(access) || !loop->isAncestor(access))
    return true;
  DenseSet<mlir::Value> seen;
  return llvm::any_of(
      access->getOperands().drop_front(access->getNumResults() == 0 ? 1 : 0),
      [&](mlir::Value operand) { return mayBeLoaded(operand, loop, seen); });
}

void DependenceTrace::noteParallelAccess(History &history,
                                         const ActiveLoop &loop, Operation *op,
                                         interp::AccessKind kind) {
  auto [entry, isNew] = unordered.try_emplace({loop.op, op});
  if (isNew)
    entry->second = isUnorderedIn(loop.op, op);
  history.isUnordered |= entry->second;
  history.isExact = history.isExact && op->hasAttr(kExactAttribute);
  if (kind == interp::AccessKind::Read)
    history.lastReader = loop.iteration;
  else if (history.lastReader == loop.iteration &&
           isa<FloatType>(op->getOperand(0).getType()))
    ++history.floatUpdates;
  if (!history.isShared || !history.isWritten || history.atomicKind >= 0)
    return;
  hasRace = true;
  hasUndefinedRace |=
      !history.isExact && (history.isUnordered || history.floatUpdates > 1);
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
    if (loop.isParallel)
      noteParallelAccess(history, loop, op, kind);
    if (!history.isShared || !history.isWritten)
      continue;
    dependentLoops.insert(loop.op);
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
