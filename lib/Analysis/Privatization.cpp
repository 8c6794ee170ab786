#include "lib/Analysis/Privatization.h"

#include "lib/Analysis/Band.h"
#include "lib/Analysis/Buffers.h"

using namespace mlir;
using namespace multiramp;

/// Nothing unless all of `accesses`, which are to one buffer, accumulate alike.
static std::optional<Privatization::Target>
matchTarget(Nest &nest, ArrayRef<MemoryAccess> accesses, RuntimeTest &test) {
  std::optional<Privatization::Target> target;
  for (const MemoryAccess &access : accesses) {
    auto atomic = dyn_cast<memref::AtomicRMWOp>(access.op);
    const NestUpdate *update = nest.updateOf(access.op);
    std::optional<CombiningKind> kind =
        atomic                         ? accumulatingKindOf(atomic)
        : update && update->commutes() ? std::optional(update->reduction->kind)
                                       : std::nullopt;
    if (!kind || (target && target->kind != *kind) ||
        AccessOperands::of(access.op)->memref->get() != access.address.buffer)
      return std::nullopt;
    if (!target)
      target = {*kind};
    target->accesses.push_back(access.op);
    target->hasAtomics |= atomic != nullptr;
    target->isExactAsAtomic &= atomic || isExactAsAtomic(*update);
    if (update)
      test.require(update->update.assumed);
  }
  return target;
}

/// Whether two iterations of the root may touch one element through `accesses`.
static bool isShared(Nest &nest, ArrayRef<MemoryAccess> accesses) {
  // Atomics would count as independent.
  for (const MemoryAccess &access : accesses)
    if (isa<memref::AtomicRMWOp>(access.op))
      return llvm::none_of(
          access.address.subscripts, [&](const Polynomial &subscript) {
            return (subscript - nest.getAnalysis().variableFor(
                                    nest.getRoot().getInductionVar()))
                .asConstant()
                .has_value();
          });
  RuntimeTest test;
  return nest.analyze(accesses)
      .findCarried(nest.getRoot(), nest.getRoot(), &test)
      .has_value();
}

std::optional<Privatization> Privatization::match(Nest &nest) {
  scf::ForOp root = nest.getRoot();
  if (containsOtherEffects(root) ||
      !canCombineInLaunch({root}, /*isWhole=*/false))
    return std::nullopt;
  llvm::MapVector<Value, SmallVector<MemoryAccess, 0>> byBuffer;
  for (const MemoryAccess &access : nest.getAccesses())
    byBuffer[access.address.buffer].push_back(access);

  Privatization found;
  SmallVector<MemoryAccess, 0> rest;
  for (const auto &[buffer, accesses] : byBuffer) {
    auto type = cast<MemRefType>(buffer.getType());
    RuntimeTest assumed;
    std::optional<Target> target = matchTarget(nest, accesses, assumed);
    if (!target || isDefinedInside(buffer, root) ||
        !hasDistinctElements(type) || !isShared(nest, accesses)) {
      llvm::append_range(rest, accesses);
      continue;
    }
    found.targets[buffer] = std::move(*target);
    found.test.require(assumed);
    for (Value other : llvm::make_first_range(byBuffer)) {
      if (other == buffer || !mayOverlap(buffer, other))
        continue;
      if (!canTestOverlap(buffer, other, root))
        return std::nullopt;
      found.test.requireApart(buffer, other);
    }
  }
  if (found.targets.empty() ||
      nest.analyze(rest).findCarried(root, root, &found.test))
    return std::nullopt;
  return found;
}
