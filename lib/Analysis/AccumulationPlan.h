// Decides, for each dimension of an `mr.accumulate` or `mr.store`, how to
// handle lanes that may have the same address.

#ifndef MULTIRAMP_LIB_ANALYSIS_ACCUMULATIONPLAN_H
#define MULTIRAMP_LIB_ANALYSIS_ACCUMULATIONPLAN_H

#include "lib/Analysis/IndexAnalysis.h"
#include "multiramp/IR/Ops.h"

namespace multiramp {

/// An access whose subscripts are all ramps.
struct RampAccess {
  /// All of one shape.
  llvm::SmallVector<MultiRamp, 2> subscripts;
  /// Of the memref, in elements.
  llvm::SmallVector<Polynomial> strides;
  /// Whether different subscripts are known to be different addresses.
  bool hasDistinctElements = false;
  Shape shape;

  /// Brings `subscripts`, which may be scalars, to a shape that refines `shape`
  /// and each of theirs. Fails if there is none.
  static llvm::FailureOr<RampAccess> get(llvm::ArrayRef<int64_t> shape,
                                         llvm::ArrayRef<MultiRamp> subscripts,
                                         llvm::ArrayRef<Polynomial> strides,
                                         bool hasDistinctElements);

  /// The same for an op. `shape` has the op's number of lanes.
  static llvm::FailureOr<RampAccess> of(IndexAnalysis &analysis,
                                        AccessOpInterface op,
                                        llvm::ArrayRef<int64_t> shape);

  /// Builds the subscripts along `dims` alone, in that order.
  llvm::SmallVector<mlir::Value>
  materialize(IndexAnalysis &analysis, mlir::OpBuilder &builder,
              mlir::Location loc, llvm::ArrayRef<int64_t> dims) const;

  bool isUniformAlong(size_t dim) const;
  /// Whether no two lanes can have one address.
  bool hasDistinctLanes() const;

  /// The distance in elements of one step along `dim`.
  Polynomial strideAlong(size_t dim) const;

  /// If no dimension is dense or nearly so, the one that is dense when all the
  /// variables in its stride are 1, as they are likely to be.
  std::optional<size_t> findUnitStrideCandidate() const;
};

struct AccumulationPlan {
  enum class Treatment {
    /// Stride 0: combined in registers.
    Reduced,
    /// Proved to go to different addresses: stays in the vector access.
    Kept,
    /// Overlaps the kept ones at constant distances: shifted until equal
    /// addresses line up, and then combined in registers.
    Sheared,
    /// A symbolic stride that a run-time test may allow to be kept.
    Tested,
    /// One vector access after another, which is right for any stride.
    Unrolled,
  };

  struct PlannedDim {
    int64_t lanes;
    Treatment treatment;

    bool operator==(const PlannedDim &) const = default;
  };

  /// The dimensions of the access, outermost first.
  llvm::SmallVector<PlannedDim, 4> dims;

  /// A run-time test under which the `Tested` dimensions can be kept. If there
  /// is none, the test is that the one `Tested` dimension has a stride of 1.
  std::optional<AliasFreedom> aliasTest;

  bool has(Treatment treatment) const;
};

/// `keepsOrder` says that each element must get its lanes in order, as in a
/// float sum without `reassoc` or a plain store.
AccumulationPlan planAccumulation(const RampAccess &access, bool keepsOrder);

/// One word, such as "sheared".
llvm::StringRef nameOf(AccumulationPlan::Treatment treatment);

/// Prints, for instance, "8 sheared x 64 kept".
llvm::raw_ostream &operator<<(llvm::raw_ostream &os,
                              const AccumulationPlan &plan);

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_ACCUMULATIONPLAN_H
