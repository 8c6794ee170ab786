#include "lib/Ramp/MultiRamp.h"

#include "lib/Ramp/LaneIndex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace multiramp;
using llvm::ArrayRef;
using llvm::failure;
using llvm::FailureOr;
using llvm::SmallVector;

FailureOr<MultiRamp> MultiRamp::checked(Polynomial base,
                                        ArrayRef<Dimension> dims) {
  auto isValid = [](const Dimension &dim) { return dim.stride.isValid(); };
  if (!base.isValid() || !llvm::all_of(dims, isValid))
    return failure();
  return MultiRamp(std::move(base), dims);
}

MultiRamp MultiRamp::splat(Polynomial value, ArrayRef<int64_t> shape) {
  Dimensions dims;
  for (int64_t lanes : shape)
    dims.push_back({0, lanes});
  return MultiRamp(std::move(value), dims);
}

FailureOr<MultiRamp> MultiRamp::fromLanes(ArrayRef<int64_t> values) {
  if (values.empty())
    return failure();
  // In canonical form, a dimension ends where its stride first stops holding.
  Dimensions dims;
  size_t step = 1;
  while (step < values.size()) {
    Polynomial stride = Polynomial(values[step]) - values[0];
    size_t lanes = 2;
    while (lanes * step < values.size() &&
           stride + values[(lanes - 1) * step] == values[lanes * step])
      ++lanes;
    dims.insert(dims.begin(), {stride, static_cast<int64_t>(lanes)});
    step *= lanes;
  }
  FailureOr<MultiRamp> ramp = checked(values[0], dims);
  if (step != values.size() || failed(ramp))
    return failure();
  FailureOr<SmallVector<int64_t>> offsets = ramp->constantOffsets();
  if (failed(offsets))
    return failure();
  for (auto [offset, value] : llvm::zip_equal(*offsets, values))
    if (llvm::AddOverflow(values[0], offset, offset) || offset != value)
      return failure();
  return ramp;
}

Shape MultiRamp::shape() const {
  return llvm::map_to_vector<4>(dimensions,
                                [](const Dimension &dim) { return dim.lanes; });
}

Polynomial MultiRamp::lane(int64_t position) const {
  Polynomial value = first;
  for (const Dimension &dim : llvm::reverse(dimensions)) {
    if (position % dim.lanes != 0)
      value = value + dim.stride * (position % dim.lanes);
    position /= dim.lanes;
  }
  return value;
}

FailureOr<SmallVector<int64_t>> MultiRamp::constantOffsets() const {
  SmallVector<int64_t> offsets{0};
  offsets.reserve(lanes());
  for (const Dimension &dim : llvm::reverse(dimensions)) {
    std::optional<int64_t> stride = dim.stride.asConstant();
    size_t inner = offsets.size();
    for (size_t lane = inner; lane < inner * dim.lanes; ++lane) {
      int64_t offset = 0;
      if (!stride || llvm::AddOverflow(offsets[lane - inner], *stride, offset))
        return failure();
      offsets.push_back(offset);
    }
  }
  return offsets;
}

bool MultiRamp::isUniform() const {
  return llvm::all_of(dimensions, [](const Dimension &dim) {
    return dim.lanes == 1 || dim.stride == 0;
  });
}

Interval MultiRamp::range() const {
  Interval all = first.range();
  for (const Dimension &dim : dimensions)
    all = all + dim.stride.range() * Interval{0, dim.lanes - 1};
  return all;
}

MultiRamp MultiRamp::simplified() const {
  Dimensions merged;
  for (const Dimension &dim : dimensions) {
    if (dim.lanes == 1)
      continue;
    if (!merged.empty() && merged.back().stride == dim.stride * dim.lanes)
      merged.back() = {dim.stride, merged.back().lanes * dim.lanes};
    else
      merged.push_back(dim);
  }
  return MultiRamp(first, merged);
}

FailureOr<SmallVector<Dimensions>>
MultiRamp::splitAlong(ArrayRef<int64_t> shape) const {
  if (lanes() != countLanes(shape))
    return failure();
  Dimensions left = simplified().dimensions;
  SmallVector<Dimensions> groups(shape.size());
  for (size_t k = shape.size(); k-- > 0;) {
    for (int64_t wanted = shape[k]; wanted > 1;) {
      Dimension &inner = left.back();
      int64_t taken = std::min(wanted, inner.lanes);
      if (wanted % taken != 0 || inner.lanes % taken != 0 ||
          !inner.stride.isValid())
        return failure();
      groups[k].insert(groups[k].begin(), {inner.stride, taken});
      wanted /= taken;
      inner = {inner.stride * taken, inner.lanes / taken};
      if (inner.lanes == 1)
        left.pop_back();
    }
  }
  return groups;
}

FailureOr<MultiRamp> MultiRamp::reshape(ArrayRef<int64_t> newShape) const {
  if (llvm::equal(shape(), newShape))
    return *this;
  FailureOr<SmallVector<Dimensions>> groups = splitAlong(newShape);
  if (failed(groups))
    return failure();
  Dimensions dims;
  for (const Dimensions &group : *groups) {
    if (group.size() > 1)
      return failure();
    dims.push_back(group.empty() ? Dimension{0, 1} : group.front());
  }
  return MultiRamp(first, dims);
}

FailureOr<MultiRamp> MultiRamp::mul(const Polynomial &factor) const {
  Dimensions scaled = dimensions;
  for (Dimension &dim : scaled)
    dim.stride = dim.stride * factor;
  return checked(first * factor, scaled);
}

FailureOr<MultiRamp> MultiRamp::add(const MultiRamp &other) const {
  if (isScalar() || other.isScalar())
    return checked(first + other.first, isScalar() ? other.dims() : dims());
  FailureOr<Shape> common = shape();
  if (*common != other.shape())
    common = commonRefinement(shape(), other.shape());
  if (failed(common))
    common = commonRefinement(simplified().shape(), other.simplified().shape());
  if (failed(common))
    return failure();
  FailureOr<MultiRamp> lhs = reshape(*common), rhs = other.reshape(*common);
  if (failed(lhs) || failed(rhs))
    return failure();
  for (auto [sum, addend] : llvm::zip_equal(lhs->dimensions, rhs->dimensions))
    sum.stride = sum.stride + addend.stride;
  return checked(first + other.first, lhs->dimensions);
}

/// Splits the dimensions of `index` along `shape` where that is possible, so
/// that a result keeps the dimensions of its operand.
static FailureOr<MultiRamp> asRampAlong(const FailureOr<LaneIndex> &index,
                                        ArrayRef<int64_t> shape) {
  if (failed(index) || !index->isRamp())
    return failure();
  const MultiRamp &ramp = index->ramp();
  FailureOr<Shape> common = commonRefinement(ramp.simplified().shape(), shape);
  return failed(common) ? ramp : ramp.reshape(*common);
}

FailureOr<MultiRamp> MultiRamp::floorDiv(int64_t divisor) const {
  return asRampAlong(LaneIndex(*this).floorDiv(divisor), shape());
}

FailureOr<MultiRamp> MultiRamp::mod(int64_t divisor) const {
  return asRampAlong(LaneIndex(*this).mod(divisor), shape());
}

FailureOr<MultiRamp> MultiRamp::compose(const MultiRamp &positions) const {
  std::optional<int64_t> start = positions.base().asConstant();
  Interval reached = positions.range();
  if (!start || reached.min != *start || *start < 0 || reached.max >= lanes())
    return failure();

  // A sum of positions is a sum of coordinates as long as none of those
  // carries into the next dimension. `room` is what each can still grow by.
  Dimensions own = simplified().dimensions;
  auto coordinatesOf = [&](int64_t position) {
    Shape coordinates(own.size());
    for (size_t k = own.size(); k-- > 0; position /= own[k].lanes)
      coordinates[k] = position % own[k].lanes;
    return coordinates;
  };
  Shape room = coordinatesOf(lanes() - 1 - *start);

  Dimensions composed;
  for (const Dimension &dim : llvm::reverse(positions.dims())) {
    std::optional<int64_t> stride = dim.stride.asConstant();
    if (dim.lanes == 1)
      composed.push_back({0, 1});
    else if (!stride)
      return failure();
    for (int64_t left = dim.lanes; left > 1;) {
      Shape step = coordinatesOf(*stride);
      int64_t taken = left;
      for (auto [moved, along] : llvm::zip_equal(step, own))
        if (moved != 0)
          taken = std::min(taken, llvm::divideCeilSigned(along.lanes, moved));
      if (left % taken != 0)
        return failure();
      for (auto [moved, free] : llvm::zip_equal(step, room))
        free -= moved * (taken - 1);
      if (llvm::any_of(room, [](int64_t free) { return free < 0; }))
        return failure();
      composed.push_back({lane(*stride) - first, taken});
      left /= taken;
      if (left > 1)
        *stride *= taken;
    }
  }
  std::reverse(composed.begin(), composed.end());
  return checked(lane(*start), composed);
}

MultiRamp MultiRamp::reorder(ArrayRef<int64_t> order) const {
  Dimensions reordered;
  for (int64_t dim : order)
    reordered.push_back(dimensions[dim]);
  return MultiRamp(first, reordered);
}

FailureOr<MultiRamp> MultiRamp::slice(FixedCoordinates fixed) const {
  if (fixed.size() != dimensions.size())
    return failure();
  Polynomial base = first;
  Dimensions kept;
  for (auto [dim, coordinate] : llvm::zip_equal(dimensions, fixed)) {
    if (!coordinate)
      kept.push_back(dim);
    else if (*coordinate >= 0 && *coordinate < dim.lanes)
      base = base + dim.stride * *coordinate;
    else
      return failure();
  }
  return checked(base, kept);
}

FailureOr<SmallVector<MultiRamp, 0>> MultiRamp::flatten() const {
  ArrayRef<Dimension> row = dims().take_back();
  SmallVector<MultiRamp, 0> rows;
  for (int64_t start = 0, end = lanes(); start < end;
       start += rows.back().lanes()) {
    FailureOr<MultiRamp> ramp = checked(lane(start), row);
    if (failed(ramp))
      return failure();
    rows.push_back(*ramp);
  }
  return rows;
}

bool MultiRamp::operator==(const MultiRamp &other) const {
  return first == other.first &&
         simplified().dimensions == other.simplified().dimensions;
}

llvm::raw_ostream &multiramp::operator<<(llvm::raw_ostream &os,
                                         const MultiRamp &ramp) {
  os << ramp.base();
  for (const Dimension &dim : ramp.dims())
    os << " + (" << dim.stride << ")*[0.." << dim.lanes << ')';
  return os;
}

FailureOr<Rotation> multiramp::rotateStrideOneInnermost(const MultiRamp &ramp) {
  int64_t rank = std::ssize(ramp.dims());
  for (int64_t dense = rank - 1; dense >= 0; --dense) {
    if (ramp.dims()[dense].stride != 1 || ramp.dims()[dense].lanes == 1)
      continue;
    Shape order;
    for (int64_t k = 0; k < rank; ++k)
      order.push_back((dense + 1 + k) % rank);
    return Rotation{ramp.reorder(order), order, inversePermutation(order)};
  }
  return failure();
}
