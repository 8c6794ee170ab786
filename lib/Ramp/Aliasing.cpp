#include "lib/Ramp/Aliasing.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace multiramp;

/// Returns nothing if the sign is unknown.
static std::optional<Polynomial> magnitude(const Polynomial &value) {
  Interval range = value.range();
  if (range.min >= 0)
    return value;
  if (range.max <= 0)
    return -value;
  return std::nullopt;
}

/// Orders the constant strides by magnitude, followed by the symbolic strides
/// from the innermost outward.
static Dimensions likelyOrderOfSize(const MultiRamp &ramp) {
  auto isSmaller = [](const Dimension &lhs, const Dimension &rhs) {
    return std::abs(lhs.stride.asConstant().value_or(INT64_MAX)) <
           std::abs(rhs.stride.asConstant().value_or(INT64_MAX));
  };
  Dimensions chain;
  for (const Dimension &dim : llvm::reverse(ramp.dims()))
    if (dim.lanes > 1)
      chain.insert(llvm::upper_bound(chain, dim, isSmaller), dim);
  return chain;
}

AliasFreedom multiramp::aliasFree(const MultiRamp &ramp) {
  Dimensions chain = likelyOrderOfSize(ramp);
  Polynomial span = 0;
  bool proved = true;
  for (const Dimension &dim : chain) {
    std::optional<Polynomial> step = magnitude(dim.stride);
    if (!step)
      return {AliasFreedom::IfTestHolds, chain};
    Interval margin = (*step - span).range();
    if (margin.max <= 0)
      return {AliasFreedom::Unproved, {}};
    proved &= margin.min > 0;
    span = span + *step * (dim.lanes - 1);
  }
  if (proved)
    return {AliasFreedom::Proved, {}};
  return {AliasFreedom::IfTestHolds, chain};
}

AliasFreeSlice multiramp::aliasFreeSlice(const MultiRamp &ramp) {
  auto dims = llvm::seq<int64_t>(std::ssize(ramp.dims()));
  return aliasFreeSlice(ramp, llvm::to_vector(llvm::reverse(dims)));
}

AliasFreeSlice multiramp::aliasFreeSlice(
    const MultiRamp &ramp, llvm::ArrayRef<int64_t> preference,
    llvm::function_ref<bool(llvm::ArrayRef<int64_t>)> areKnownDistinct) {
  AliasFreeSlice result;
  llvm::SmallVector<std::optional<int64_t>> fixed(ramp.dims().size(), 0);
  for (int64_t dim : preference) {
    auto *added = result.kept.insert(llvm::upper_bound(result.kept, dim), dim);
    fixed[dim].reset();
    llvm::FailureOr<MultiRamp> slice = ramp.slice(fixed);
    if ((succeeded(slice) &&
         aliasFree(*slice).verdict == AliasFreedom::Proved) ||
        (areKnownDistinct && areKnownDistinct(result.kept)))
      continue;
    fixed[dim] = 0;
    result.kept.erase(added);
    result.leftOut.insert(llvm::upper_bound(result.leftOut, dim), dim);
  }
  return result;
}
