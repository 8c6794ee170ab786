#include "lib/Ramp/LaneIndex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace multiramp;
using llvm::ArrayRef;
using llvm::failure;
using llvm::FailureOr;
using llvm::SmallVector;

/// An empty `addends` stands for all zeros.
static llvm::LogicalResult addInto(SmallVector<int64_t> &sums,
                                   ArrayRef<int64_t> addends) {
  for (auto [sum, addend] : llvm::zip(sums, addends))
    if (llvm::AddOverflow(sum, addend, sum))
      return failure();
  return llvm::success();
}

FailureOr<LaneIndex> LaneIndex::get(const MultiRamp &ramp,
                                    ArrayRef<int64_t> offsets) {
  if (!ramp.base().isValid())
    return failure();
  if (offsets.empty())
    return LaneIndex(ramp);
  bool stretches = ramp.isScalar() && offsets.size() > 1;
  LaneIndex index(stretches ? MultiRamp::splat(ramp.base(), std::ssize(offsets))
                            : ramp);
  if (index.lanes() != std::ssize(offsets))
    return failure();
  index.table.assign(offsets.begin(), offsets.end());

  FailureOr<SmallVector<int64_t>> constants = index.constantPart();
  if (failed(constants))
    return failure();
  FailureOr<MultiRamp> whole = MultiRamp::fromLanes(*constants);
  if (succeeded(whole))
    whole = index.symbolicPart().add(*whole);
  if (succeeded(whole))
    return LaneIndex(*whole);
  if (offsets.size() == 1)
    return failure();
  return index;
}

MultiRamp LaneIndex::symbolicPart() const {
  Dimensions dims(linear.dims());
  for (Dimension &dim : dims)
    dim.stride = dim.stride - dim.stride.constantTerm();
  return MultiRamp(linear.base(), dims).simplified();
}

FailureOr<SmallVector<int64_t>> LaneIndex::constantPart() const {
  Dimensions dims(linear.dims());
  for (Dimension &dim : dims)
    dim.stride = dim.stride.constantTerm();
  FailureOr<SmallVector<int64_t>> offsets =
      MultiRamp(0, dims).constantOffsets();
  if (failed(offsets) || failed(addInto(*offsets, table)))
    return failure();
  return offsets;
}

Polynomial LaneIndex::lane(int64_t position) const {
  return linear.lane(position) + (isRamp() ? 0 : table[position]);
}

Interval LaneIndex::range() const {
  if (isRamp())
    return linear.range();
  FailureOr<SmallVector<int64_t>> offsets = constantPart();
  if (failed(offsets))
    return {};
  auto [min, max] = std::ranges::minmax(*offsets);
  return symbolicPart().range() + Interval{min, max};
}

FailureOr<LaneIndex> LaneIndex::add(const LaneIndex &other) const {
  FailureOr<MultiRamp> sum = linear.add(other.linear);
  if (succeeded(sum) && (isRamp() || other.isRamp()))
    return get(*sum, isRamp() ? other.table : table);
  if (lanes() != other.lanes())
    return failure();
  sum = symbolicPart().add(other.symbolicPart());
  FailureOr<SmallVector<int64_t>> lhs = constantPart(),
                                  rhs = other.constantPart();
  if (failed(sum) || failed(lhs) || failed(rhs) || failed(addInto(*lhs, *rhs)))
    return failure();
  return get(*sum, *lhs);
}

FailureOr<LaneIndex> LaneIndex::mul(const Polynomial &factor) const {
  FailureOr<MultiRamp> scaled = linear.mul(factor);
  std::optional<int64_t> constant = factor.asConstant();
  if (failed(scaled) || (!isRamp() && !constant))
    return failure();
  SmallVector<int64_t> offsets(table.begin(), table.end());
  for (int64_t &offset : offsets)
    if (llvm::MulOverflow(offset, *constant, offset))
      return failure();
  return get(*scaled, offsets);
}

/// Lane i is `base + divisor * (multiples.lane(i) + carries[i]) + rests[i]`,
/// where `base % divisor + rests[i]` is a remainder.
struct LaneIndex::Division {
  Dimensions multiples;
  SmallVector<int64_t> carries;
  SmallVector<int64_t> rests;
};

FailureOr<LaneIndex::Division> LaneIndex::divideLanes(int64_t divisor) const {
  // Each stride must be a multiple of the divisor plus a known remainder.
  Division division;
  Dimensions remainders;
  for (const Dimension &dim : linear.dims()) {
    Polynomial stride = dim.lanes == 1 ? 0 : dim.stride;
    division.multiples.push_back({stride.floorDiv(divisor), dim.lanes});
    remainders.push_back({stride.mod(divisor), dim.lanes});
    if (!division.multiples.back().stride.isValid())
      return failure();
  }
  FailureOr<SmallVector<int64_t>> offsets =
      MultiRamp(0, remainders).constantOffsets();
  if (failed(offsets) || failed(addInto(*offsets, table)))
    return failure();

  // The base is known only modulo some factor of the divisor. Each lane's carry
  // into the quotient must be the same for every value that the unknown part of
  // the base could have.
  Residue known = linear.base().residue().modulo(divisor);
  for (int64_t offset : *offsets) {
    if (llvm::AddOverflow(offset, known.remainder, offset))
      return failure();
    int64_t rest = llvm::mod(offset, divisor);
    if (rest >= known.modulus)
      return failure();
    division.carries.push_back(llvm::divideFloorSigned(offset, divisor));
    division.rests.push_back(rest - known.remainder);
  }
  return division;
}

FailureOr<LaneIndex> LaneIndex::floorDiv(int64_t divisor) const {
  if (divisor < 1)
    return failure();
  if (Interval all = range().floorDiv(divisor); all.min == all.max)
    return get(MultiRamp::splat(all.min, linear.shape()), {});
  FailureOr<Division> division = divideLanes(divisor);
  if (failed(division))
    return failure();
  return get(MultiRamp(linear.base().floorDiv(divisor), division->multiples),
             division->carries);
}

FailureOr<LaneIndex> LaneIndex::mod(int64_t divisor) const {
  if (divisor < 1)
    return failure();
  if (Interval all = range().floorDiv(divisor); all.min == all.max)
    return add(LaneIndex(MultiRamp(Polynomial(all.min) * -divisor)));
  FailureOr<Division> division = divideLanes(divisor);
  if (failed(division))
    return failure();
  return get(MultiRamp(linear.base().mod(divisor)), division->rests);
}

FailureOr<LaneIndex> LaneIndex::rearrange(ArrayRef<int64_t> shape,
                                          Regroup regroup,
                                          Shuffle shuffle) const {
  FailureOr<SmallVector<Dimensions>> groups = linear.splitAlong(shape);
  if (succeeded(groups) && isRamp())
    return LaneIndex(MultiRamp(linear.base(), regroup(*groups)));
  groups = symbolicPart().splitAlong(shape);
  FailureOr<SmallVector<int64_t>> offsets = constantPart();
  if (failed(groups) || failed(offsets))
    return failure();
  return get(MultiRamp(linear.base(), regroup(*groups)),
             llvm::map_to_vector(shuffle(), [&](int64_t source) {
               return (*offsets)[source];
             }));
}

FailureOr<LaneIndex> LaneIndex::transpose(ArrayRef<int64_t> shape,
                                          ArrayRef<int64_t> order) const {
  auto regroup = [&](ArrayRef<Dimensions> groups) {
    Dimensions dims;
    for (int64_t source : order)
      dims.append(groups[source]);
    return dims;
  };
  return rearrange(shape, regroup,
                   [&] { return shuffleToReorder(shape, order); });
}

FailureOr<LaneIndex> LaneIndex::broadcast(ArrayRef<int64_t> from,
                                          ArrayRef<int64_t> to) const {
  Shape padded(to.size() - from.size(), 1);
  llvm::append_range(padded, from);
  auto regroup = [&](ArrayRef<Dimensions> groups) {
    Dimensions dims;
    for (auto [group, lanes] : llvm::zip_equal(groups, to))
      dims.append(group.empty() ? Dimensions{{0, lanes}} : group);
    return dims;
  };
  return rearrange(padded, regroup,
                   [&] { return shuffleToBroadcast(padded, to); });
}
