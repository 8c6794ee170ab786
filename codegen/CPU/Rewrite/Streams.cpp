// Gives the stores to the arrays that Lower/Streams.cpp marks a non-temporal
// version. Only whole cache lines gain from that, so the stores of an iteration
// are brought together, behind one branch:
//
//   v0 = ...; store v0, p          v0 = ...; v1 = ...
//   v1 = ...; store v1, p + 32     if (streams && p % 64 == 0)
//                                    stream v0, p; stream v1, p + 32
//                                  else
//                                    store v0, p; store v1, p + 32

#include "codegen/CPU/LoweredProgram.h"
#include "codegen/CPU/Rewrite/LoopAddress.h"
#include "codegen/CPU/Rewrite/Rewrite.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <map>

using namespace llvm;
using namespace multiramp::cpu;
using multiramp::Machine;

namespace {

/// The narrowest non-temporal store of a vector.
constexpr uint64_t minStoreBytes = 16;
/// Stores are held back only while this many registers stay free.
constexpr int64_t freeRegisters = 12;

/// Whether to stream, for the first address of each marked array.
using StreamConditions = DenseMap<const Value *, Value *>;

/// Stores of one block to one array, which together write whole lines if each
/// of `starts` is aligned. All may be done where the last is.
struct LineBatch {
  SmallVector<StoreInst *> stores;
  SmallVector<LoopAddress, 0> starts;
};

uint64_t bytesOf(const StoreInst *store) {
  return store->getDataLayout().getTypeStoreSize(store->getAccessType());
}

class StoreStreamer {
public:
  StoreStreamer(Function &function, const Machine &machine)
      : machine(machine), layout(function.getDataLayout()),
        dominators(function), loops(dominators),
        libraryFacts(function.getParent()->getTargetTriple()),
        library(libraryFacts), assumptions(function),
        basicAliases(layout, function, library, assumptions), aliases(library) {
    aliases.addAAResult(scopedAliases);
    aliases.addAAResult(basicAliases);
  }

  /// Returns whether any store may now stream. A loop that contains another
  /// does too much for each line to gain.
  bool run(const StreamConditions &conditions) {
    SmallVector<std::pair<LineBatch, Value *>, 0> chosen;
    for (Loop *loop : loops.getLoopsInPreorder()) {
      if (!loop->isInnermost() || !loop->getLoopPredecessor())
        continue;
      for (BasicBlock *block : loop->blocks())
        for (auto &[array, stores] : findStores(*block, conditions))
          for (LineBatch &batch : cutIntoBatches(stores, *loop)) {
            Value *streams = emitTest(batch, conditions.at(array), *loop);
            chosen.emplace_back(std::move(batch), streams);
          }
    }
    for (auto &[batch, streams] : chosen)
      branchAround(batch.stores, streams);
    return !chosen.empty();
  }

private:
  using StoresByArray = MapVector<const Value *, SmallVector<StoreInst *>>;

  StoresByArray findStores(BasicBlock &block,
                           const StreamConditions &conditions) const {
    StoresByArray found;
    for (Instruction &instruction : block) {
      auto *store = dyn_cast<StoreInst>(&instruction);
      if (!store || !store->getAccessType()->isVectorTy())
        continue;
      uint64_t bytes = bytesOf(store);
      const Value *array = getUnderlyingObject(store->getPointerOperand());
      if (conditions.contains(array) && isPowerOf2_64(bytes) &&
          bytes >= minStoreBytes && 8 * int64_t(bytes) <= machine.vectorBits)
        found[array].push_back(store);
    }
    return found;
  }

  /// Whether all of `held` may be delayed until `next`.
  bool canDelay(ArrayRef<StoreInst *> held, StoreInst *next) {
    return all_of(
        make_range(std::next(held.back()->getIterator()), next->getIterator()),
        [&](Instruction &between) {
          if (!between.mayReadOrWriteMemory())
            return true;
          return none_of(held, [&](StoreInst *store) {
            return isModOrRefSet(
                aliases.getModRefInfo(&between, MemoryLocation::get(store)));
          });
        });
  }

  /// The starts of the runs of adjacent bytes that `stores` write. Empty unless
  /// each run is as long as a number of lines, and each store would be aligned.
  SmallVector<LoopAddress, 0> findWholeLines(ArrayRef<StoreInst *> stores,
                                             const Loop &loop) const {
    struct Run {
      LoopAddress start;
      uint64_t bytes;
    };
    SmallVector<Run, 0> runs;
    for (StoreInst *store : stores) {
      LoopAddress address(store->getOperandUse(1), loop, layout);
      if (!address.isOnRow())
        return {};
      Run *run = find_if(runs, [&](const Run &each) {
        return address.isAt(each.start, each.bytes);
      });
      if (run == runs.end())
        run = &runs.emplace_back(Run{std::move(address), 0});
      if (run->bytes % bytesOf(store) != 0)
        return {};
      run->bytes += bytesOf(store);
    }
    SmallVector<LoopAddress, 0> starts;
    for (Run &run : runs) {
      if (run.bytes % machine.lineBytes != 0)
        return {};
      starts.push_back(std::move(run.start));
    }
    return starts;
  }

  SmallVector<LineBatch, 0> cutIntoBatches(ArrayRef<StoreInst *> stores,
                                           const Loop &loop) {
    size_t most = bit_floor<size_t>(machine.vectorRegisters - freeRegisters);
    SmallVector<LineBatch, 0> batches;
    while (!stores.empty()) {
      size_t count = 1;
      while (count < std::min(most, stores.size()) &&
             canDelay(stores.take_front(count), stores[count]))
        ++count;
      SmallVector<LoopAddress, 0> starts;
      while (starts.empty() && count > 0)
        starts = findWholeLines(stores.take_front(count--), loop);
      if (!starts.empty())
        batches.push_back(
            {to_vector(stores.take_front(count + 1)), std::move(starts)});
      stores = stores.drop_front(count + 1);
    }
    return batches;
  }

  /// The terms of an address that move by whole lines are left out, so the test
  /// usually precedes the loop.
  Value *emitTest(const LineBatch &batch, Value *condition, Loop &loop) const {
    IRBuilder<> before(loop.getLoopPredecessor()->getTerminator());
    IRBuilder<> inside(batch.stores.back());
    auto isWholeLines = [&](const auto &term) {
      unsigned zeros =
          computeKnownBits(term.first, layout).countMinTrailingZeros();
      return zeros + countr_zero(term.second) >= Log2_64(machine.lineBytes);
    };
    Value *bits =
        before.CreateZExt(before.CreateNot(condition), before.getInt64Ty());
    SmallVector<Value *> varying;
    for (const LoopAddress &start : batch.starts) {
      if (!all_of(start.moving, isWholeLines)) {
        varying.push_back(start.use->get());
        continue;
      }
      Value *row =
          before.CreatePtrAdd(advance(before, start.pointer, start.fixed),
                              before.getInt64(start.constant));
      bits = before.CreateOr(bits, before.CreatePtrToInt(row, bits->getType()));
    }
    IRBuilder<> &b = varying.empty() ? before : inside;
    for (Value *address : varying)
      bits = b.CreateOr(bits, b.CreatePtrToInt(address, bits->getType()));
    return b.CreateIsNull(b.CreateAnd(bits, machine.lineBytes - 1));
  }

  /// The branch favours the ordinary stores: the others wait for memory anyway.
  static void branchAround(ArrayRef<StoreInst *> stores, Value *streams) {
    IRBuilder<> b(streams->getContext());
    Instruction *streaming = nullptr, *ordinary = nullptr;
    SplitBlockAndInsertIfThenElse(
        streams, stores.back(), &streaming, &ordinary,
        MDBuilder(b.getContext()).createBranchWeights(1, 8));
    b.SetInsertPoint(streaming);
    for (StoreInst *store : stores) {
      store->moveBefore(ordinary->getIterator());
      auto *copy = cast<StoreInst>(b.Insert(store->clone()));
      copy->setAlignment(Align(bytesOf(store)));
      copy->setMetadata(
          LLVMContext::MD_nontemporal,
          MDNode::get(b.getContext(), ConstantAsMetadata::get(b.getInt32(1))));
    }
  }

  const Machine &machine;
  const DataLayout &layout;
  DominatorTree dominators;
  LoopInfo loops;
  TargetLibraryInfoImpl libraryFacts;
  TargetLibraryInfo library;
  AssumptionCache assumptions;
  ScopedNoAliasAAResult scopedAliases;
  BasicAAResult basicAliases;
  AAResults aliases;
};

/// Nothing else orders a non-temporal store, so a fence precedes each point at
/// which another thread may take over: a return, and in the entry also a call,
/// which may start a launch.
void addFences(Function &function, bool isEntry) {
  for (Instruction &instruction : instructions(function)) {
    bool mayLaunch = isEntry && isa<CallInst>(instruction) &&
                     !isa<IntrinsicInst>(instruction) &&
                     instruction.mayWriteToMemory();
    if (mayLaunch || isa<ReturnInst>(instruction))
      IRBuilder<>(&instruction).CreateIntrinsic(Intrinsic::x86_sse_sfence, {});
  }
}

} // namespace

void multiramp::cpu::streamStores(Module &module, const LoweredProgram &lowered,
                                  const Machine &machine) {
  // A memref is passed as its fields, and the second is its address.
  enum MarkOperand { Condition, Address = 2 };
  MapVector<Function *, StreamConditions> marked;
  for (const std::string &name : lowered.streams) {
    Function *mark = module.getFunction(name);
    if (!mark)
      continue;
    for (User *user : make_early_inc_range(mark->users())) {
      auto *call = cast<CallInst>(user);
      const Value *array = getUnderlyingObject(call->getArgOperand(Address));
      marked[call->getFunction()][array] = call->getArgOperand(Condition);
      call->eraseFromParent();
    }
    mark->eraseFromParent();
  }
  for (auto &[function, conditions] : marked)
    if (StoreStreamer(*function, machine).run(conditions))
      addFences(*function, function->getName() == lowered.entry->symbol);
}
