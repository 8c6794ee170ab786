// A MultiRamp consists of a base, plus a stride and a lane count for each
// dimension, outermost first. The lane at coordinate c holds
//
//     base + Σ c[k] * stride[k]
//
// So base 10 with dimensions (stride 100, 2 lanes), (stride 1, 3 lanes) is
//
//     10, 11, 12, 110, 111, 112.
//
// With no dimensions it is a scalar, which every operation accepts. Values are
// immutable, every lane count is positive, and an operation fails rather than
// return a polynomial that overflowed. A ramp keeps the shape that it was
// given, because that shape appears in the IR's types. `simplified` returns the
// canonical form.

#ifndef MULTIRAMP_LIB_RAMP_MULTIRAMP_H
#define MULTIRAMP_LIB_RAMP_MULTIRAMP_H

#include "lib/Ramp/Polynomial.h"
#include "lib/Ramp/Shape.h"

namespace multiramp {

struct Dimension {
  Polynomial stride;
  int64_t lanes;

  bool operator==(const Dimension &) const = default;
};

using Dimensions = llvm::SmallVector<Dimension, 4>;

class MultiRamp {
public:
  explicit MultiRamp(Polynomial base = 0, llvm::ArrayRef<Dimension> dims = {})
      : first(std::move(base)), dimensions(dims) {}

  /// `value` in every lane of `shape`.
  static MultiRamp splat(Polynomial value, llvm::ArrayRef<int64_t> shape);
  /// The ramp that has these lanes, if there is one.
  static llvm::FailureOr<MultiRamp> fromLanes(llvm::ArrayRef<int64_t> values);

  const Polynomial &base() const { return first; }
  llvm::ArrayRef<Dimension> dims() const { return dimensions; }
  bool isScalar() const { return dimensions.empty(); }
  Shape shape() const;
  int64_t lanes() const { return countLanes(shape()); }

  /// The value of one lane, counted in row-major order.
  Polynomial lane(int64_t position) const;
  /// The distance of each lane from the base. Fails on a symbolic stride.
  llvm::FailureOr<llvm::SmallVector<int64_t>> constantOffsets() const;
  /// Whether all lanes are equal.
  bool isUniform() const;
  /// An interval that contains every lane.
  Interval range() const;

  /// Drops dimensions of one lane, and merges neighbours that form one ramp.
  MultiRamp simplified() const;
  /// The same lanes, with exactly these dimensions.
  llvm::FailureOr<MultiRamp> reshape(llvm::ArrayRef<int64_t> shape) const;
  /// For each dimension of `shape`, the dimensions that run along it.
  llvm::FailureOr<llvm::SmallVector<Dimensions>>
  splitAlong(llvm::ArrayRef<int64_t> shape) const;

  llvm::FailureOr<MultiRamp> mul(const Polynomial &factor) const;
  /// Adds lane by lane, in a shape that refines both operands' shapes. A scalar
  /// is broadcast to every lane.
  llvm::FailureOr<MultiRamp> add(const MultiRamp &other) const;
  /// Divides by a positive constant, splitting dimensions where necessary.
  /// Fails unless enough is known about the base's residue.
  llvm::FailureOr<MultiRamp> floorDiv(int64_t divisor) const;
  llvm::FailureOr<MultiRamp> mod(int64_t divisor) const;

  /// Reads this ramp at `positions`: lane i of the result is lane
  /// `positions.lane(i)` of this one. The result's shape refines that of
  /// `positions`. Fails on a position that is symbolic or out of range, on a
  /// negative stride, and where the cuts of the two ramps do not nest.
  llvm::FailureOr<MultiRamp> compose(const MultiRamp &positions) const;

  /// Dimension k of the result is dimension `order[k]` of this ramp.
  MultiRamp reorder(llvm::ArrayRef<int64_t> order) const;
  llvm::FailureOr<MultiRamp> slice(FixedCoordinates fixed) const;
  /// The 1-D ramp at each outer coordinate, in order.
  llvm::FailureOr<llvm::SmallVector<MultiRamp, 0>> flatten() const;

  /// Whether both have the same lanes in the same order, regardless of how
  /// their dimensions are split.
  bool operator==(const MultiRamp &other) const;

private:
  static llvm::FailureOr<MultiRamp> checked(Polynomial base,
                                            llvm::ArrayRef<Dimension> dims);

  Polynomial first;
  Dimensions dimensions;
};

llvm::raw_ostream &operator<<(llvm::raw_ostream &os, const MultiRamp &ramp);

/// A ramp whose dimensions were rotated, and the transpose that undoes that.
struct Rotation {
  MultiRamp ramp;
  /// `ramp` is the original under `reorder(order)`.
  Shape order;
  /// The transpose that restores the original order. As it is a rotation, it
  /// is a 2-D transpose however many dimensions there are.
  Shape undo;
};

/// Rotates the innermost dimension of stride 1 to the end. Fails if there is
/// none.
llvm::FailureOr<Rotation> rotateStrideOneInnermost(const MultiRamp &ramp);

} // namespace multiramp

#endif // MULTIRAMP_LIB_RAMP_MULTIRAMP_H
