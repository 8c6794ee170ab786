// Programs tend to allocate all temporaries at the start, and free them at the
// end or never. With shorter lifetimes, later stages reuse the memory of
// earlier ones, which is likely to be in the cache still.

#include "codegen/CPU/Lower/Lower.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;

namespace {

/// The ops of an allocation's block between which it is in use.
struct Lifetime {
  memref::AllocOp alloc;
  Operation *first = nullptr;
  Operation *last = nullptr;
  SmallVector<Operation *, 1> deallocs;
};

} // namespace

/// Nothing if the buffer is unused, or if control flow passes it on, or if a
/// `memref.dealloc` may free either it or another.
static std::optional<Lifetime> findLifetime(memref::AllocOp alloc) {
  Lifetime lifetime = {alloc};
  llvm::SetVector<Value> aliases;
  aliases.insert(alloc);
  // Visiting adds aliases, so no iterator would stay valid.
  for (size_t next = 0; next < aliases.size(); ++next)
    for (Operation *user : aliases[next].getUsers()) {
      if (user->hasTrait<OpTrait::IsTerminator>() ||
          user->getNumRegions() != 0 ||
          (isa<memref::DeallocOp>(user) && next != 0))
        return std::nullopt;
      if (isa<memref::DeallocOp>(user)) {
        lifetime.deallocs.push_back(user);
        continue;
      }
      for (Value result : user->getResults())
        if (isa<MemRefType>(result.getType()))
          aliases.insert(result);
      Operation *at = alloc->getBlock()->findAncestorOpInBlock(*user);
      if (!lifetime.first || at->isBeforeInBlock(lifetime.first))
        lifetime.first = at;
      if (!lifetime.last || lifetime.last->isBeforeInBlock(at))
        lifetime.last = at;
    }
  if (!lifetime.first)
    return std::nullopt;
  return lifetime;
}

void cpu::shortenLifetimes(FunctionOpInterface function) {
  // All are found first, since each move makes a block number its ops again.
  SmallVector<Lifetime> lifetimes;
  function->walk([&](memref::AllocOp alloc) {
    if (std::optional<Lifetime> lifetime = findLifetime(alloc))
      lifetimes.push_back(*lifetime);
  });
  for (auto &[alloc, first, last, deallocs] : lifetimes) {
    alloc->moveBefore(first);
    for (Operation *dealloc : deallocs)
      dealloc->erase();
    OpBuilder b(last->getBlock(), std::next(last->getIterator()));
    memref::DeallocOp::create(b, alloc.getLoc(), alloc);
  }
}
