#include "lib/Ramp/Aliasing.h"

#include "llvm/ADT/STLExtras.h"

using namespace multiramp;

/// Nothing if the sign is unknown.
static std::optional<Polynomial> magnitude(const Polynomial &value) {
  Interval range = value.range();
  if (range.min >= 0)
    return value;
  if (range.max <= 0)
    return -value;
  return std::nullopt;
}

/// Constant strides by size, and then symbolic ones from the inside out.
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
  AliasFreeSlice slice;
  for (int64_t dim = std::ssize(ramp.dims()) - 1; dim >= 0; --dim) {
    slice.kept.insert(slice.kept.begin(), dim);
    if (aliasFree(ramp.reorder(slice.kept)).verdict == AliasFreedom::Proved)
      continue;
    slice.kept.erase(slice.kept.begin());
    slice.leftOut.insert(slice.leftOut.begin(), dim);
  }
  return slice;
}
