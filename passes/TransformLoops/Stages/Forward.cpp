// Keeps in values the elements that merged stages pass on through memory.

#include "passes/TransformLoops/Steps.h"

#include "lib/Analysis/Buffers.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/Reductions.h"
#include "passes/TransformLoops/Support.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::transform;

static Address addressOf(IndexAnalysis &analysis, Operation *op) {
  AccessOperands operands = *AccessOperands::of(op);
  return Address::resolve(analysis, operands.memref->get(),
                          operands.indices.getAsOperandRange());
}

/// Promotes one update whose element `block` has stored before its loops.
static bool promoteOneUpdate(Block &block) {
  IndexAnalysis analysis;
  SmallVector<Address, 0> stored;
  for (Operation &op : block) {
    if (isa<memref::StoreOp>(op) && AccessOperands::of(&op))
      stored.push_back(addressOf(analysis, &op));
    if (!isa<scf::ForOp>(op))
      continue;
    UpdateFinder finder(&op, analysis, /*allowsTests=*/false);
    for (memref::StoreOp store : collectInNest<memref::StoreOp>(&op)) {
      std::optional<Update> update = finder.endingAt(store);
      if (!update || !llvm::is_contained(stored, update->address))
        continue;
      SmallVector<scf::ForOp> loops = finder.findHoldingLoops(*update);
      if (loops.empty() || loops.back() != &op)
        continue;
      promoteTouchedUpdate(*update, llvm::to_vector(llvm::reverse(loops)));
      return true;
    }
  }
  return false;
}

namespace {
struct StoredElement {
  Address address;
  memref::StoreOp store;
  bool mayBeRead = false;
};
} // namespace

void transform::forwardElements(Block &block) {
  while (promoteOneUpdate(block)) {
  }

  IndexAnalysis analysis;
  SmallVector<StoredElement, 0> known;
  SmallVector<Operation *> dead;
  SetVector<Value> buffers;
  auto touch = [&](Operation *op) {
    std::optional<AccessOperands> access = AccessOperands::of(op);
    if (!access)
      return;
    llvm::erase_if(known, [&](StoredElement &element) {
      bool mayMeet = mayOverlap(element.address.buffer, access->memref->get());
      element.mayBeRead |= mayMeet;
      return mayMeet && !isa<memref::LoadOp>(op);
    });
  };
  for (Operation &op : block) {
    if (!AccessOperands::of(&op)) {
      op.walk(touch);
      continue;
    }
    Address address = addressOf(analysis, &op);
    auto *same = llvm::find_if(known, [&](const StoredElement &element) {
      return element.address == address;
    });
    auto store = dyn_cast<memref::StoreOp>(op);
    if (same != known.end() && !store) {
      op.getResult(0).replaceAllUsesWith(same->store.getValue());
      dead.push_back(&op);
      continue;
    }
    if (same != known.end() && !same->mayBeRead)
      dead.push_back(same->store);
    touch(&op);
    if (store) {
      known.push_back({address, store});
      buffers.insert(store.getMemref());
    }
  }
  for (Operation *op : dead)
    op->erase();

  // A store in another nest stays, so that no nest of the user's turns empty.
  for (Value buffer : buffers)
    if (Operation *allocation = findPlainAllocation(buffer);
        allocation && llvm::all_of(buffer.getUsers(), [&](Operation *user) {
          return isa<memref::DeallocOp>(user) ||
                 (isa<memref::StoreOp>(user) && user->getBlock() == &block);
        }))
      eraseAllocation(allocation);
}
