#include "lib/Analysis/AccumulationPlan.h"

#include "lib/Analysis/Buffers.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace multiramp;
using Treatment = AccumulationPlan::Treatment;

FailureOr<RampAccess> RampAccess::get(ArrayRef<int64_t> shape,
                                      ArrayRef<MultiRamp> subscripts,
                                      ArrayRef<Polynomial> strides,
                                      bool hasDistinctElements) {
  FailureOr<Shape> common = commonRefinement(shape, shape);
  for (const MultiRamp &subscript : subscripts)
    if (succeeded(common) && !subscript.isScalar())
      common = commonRefinement(*common, subscript.simplified().shape());
  if (failed(common))
    return failure();
  RampAccess access{{}, to_vector(strides), hasDistinctElements, *common};
  for (const MultiRamp &subscript : subscripts) {
    FailureOr<MultiRamp> reshaped =
        subscript.isUniform() ? MultiRamp::splat(subscript.base(), *common)
                              : subscript.reshape(*common);
    if (failed(reshaped))
      return failure();
    access.subscripts.push_back(*reshaped);
  }
  for (size_t dim = 0; dim < common->size(); ++dim)
    if (!access.strideAlong(dim).isValid())
      return failure();
  return access;
}

FailureOr<RampAccess> RampAccess::of(IndexAnalysis &analysis,
                                     AccessOpInterface op,
                                     ArrayRef<int64_t> shape) {
  SmallVector<MultiRamp, 2> subscripts;
  for (mlir::Value subscript : op.getSubscripts()) {
    FailureOr<LaneIndex> index = analysis.lanes(subscript);
    if (failed(index) || !index->isRamp())
      return failure();
    subscripts.push_back(index->ramp());
  }
  return get(shape, subscripts, analysis.strides(op.getMemref()),
             multiramp::hasDistinctElements(op.getMemref().getType()));
}

SmallVector<mlir::Value> RampAccess::materialize(IndexAnalysis &analysis,
                                                 mlir::OpBuilder &builder,
                                                 mlir::Location loc,
                                                 ArrayRef<int64_t> dims) const {
  return map_to_vector(subscripts, [&](const MultiRamp &subscript) {
    MultiRamp kept = subscript.reorder(dims);
    return analysis.materialize(
        builder, loc, kept.isUniform() ? MultiRamp(kept.base()) : kept);
  });
}

bool RampAccess::isUniformAlong(size_t dim) const {
  return all_of(subscripts, [&](const MultiRamp &subscript) {
    return subscript.dims()[dim].stride == 0;
  });
}

Polynomial RampAccess::strideAlong(size_t dim) const {
  Polynomial sum;
  for (auto [subscript, stride] : zip_equal(subscripts, strides))
    sum = sum + subscript.dims()[dim].stride * stride;
  return sum;
}

static bool isProductOfVariables(const Polynomial &value) {
  return value.constantTerm() == 0 && value.terms().size() == 1 &&
         value.terms()[0].coefficient == 1 &&
         all_of(value.terms()[0].factors,
                [](const Symbol &factor) { return factor.isVariable(); });
}

std::optional<size_t> RampAccess::findUnitStrideCandidate() const {
  if (subscripts.empty() || is_contained(drop_end(strides), Polynomial(1)))
    return std::nullopt;
  std::optional<size_t> candidate;
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    Polynomial stride = strideAlong(dim);
    int64_t known = stride.asConstant().value_or(0);
    if (known != 0 && known >= -4 && known <= 4)
      return std::nullopt;
    if (isProductOfVariables(stride) &&
        stride.range().contains(Interval::exactly(1)) &&
        stride == subscripts.back().dims()[dim].stride * strides.back())
      candidate = dim;
  }
  return candidate;
}

/// The address of each lane, in elements from that of the first.
static MultiRamp linearRampOf(const RampAccess &access) {
  Dimensions linear;
  for (auto [dim, lanes] : enumerate(access.shape))
    linear.push_back({access.strideAlong(dim), lanes});
  return MultiRamp(0, linear);
}

static bool isProvedAliasFree(const MultiRamp &ramp) {
  return aliasFree(ramp).verdict == AliasFreedom::Proved;
}

/// Whether the subscripts alone show that lanes which differ only along `dims`
/// have different addresses, whatever the memref's strides are.
static bool haveDistinctSubscripts(const RampAccess &access,
                                   ArrayRef<int64_t> dims) {
  if (!access.hasDistinctElements)
    return false;
  // Each subscript in turn must determine the coordinates that it depends on.
  Shape undetermined(dims);
  for (const MultiRamp &subscript : access.subscripts) {
    Dimensions varying;
    erase_if(undetermined, [&](int64_t dim) {
      bool varies = subscript.dims()[dim].stride != 0;
      if (varies)
        varying.push_back(subscript.dims()[dim]);
      return varies;
    });
    if (!isProvedAliasFree(MultiRamp(0, varying)))
      return false;
  }
  return undetermined.empty();
}

bool RampAccess::hasDistinctLanes() const {
  return isProvedAliasFree(linearRampOf(*this)) ||
         haveDistinctSubscripts(*this,
                                to_vector(seq<int64_t>(std::ssize(shape))));
}

/// The dimensions whose stride is not 0, in the order in which to keep them.
/// Dense dimensions make the best vectors, the longest first. Then come those
/// with other constant strides. Among equals, inner ones go first.
static Shape inOrderOfPreference(const RampAccess &access) {
  auto merit = [&](int64_t dim) {
    std::optional<int64_t> stride = access.strideAlong(dim).asConstant();
    bool isDense = stride == 1 || stride == -1;
    return std::tuple(isDense ? access.shape[dim] : 0, stride.has_value(), dim);
  };
  Shape dims = to_vector<4>(seq<int64_t>(access.shape.size()));
  erase_if(dims, [&](int64_t dim) { return access.strideAlong(dim) == 0; });
  sort(dims, [&](int64_t a, int64_t b) { return merit(a) > merit(b); });
  return dims;
}

static bool hasConstantDistances(const RampAccess &access, size_t dim) {
  return access.strideAlong(dim).asConstant() ||
         (access.hasDistinctElements &&
          all_of(access.subscripts, [&](const MultiRamp &subscript) {
            return subscript.dims()[dim].stride.asConstant().has_value();
          }));
}

/// Unrolling an outer dimension costs nothing, as the access is cut into rows
/// anyway, and neither does unrolling any other if the lanes may be reordered.
/// So overlap is tested only where an unrolled dimension lies inside a kept
/// one, which the order of the lanes would then force to be unrolled too.
static void addAliasTest(const RampAccess &access, AccumulationPlan &plan) {
  auto isUnrolled = [](AccumulationPlan::PlannedDim dim) {
    return dim.treatment == Treatment::Unrolled;
  };
  if (std::ranges::is_partitioned(plan.dims, isUnrolled) ||
      plan.has(Treatment::Sheared))
    return;
  Shape moving;
  for (auto [position, dim] : enumerate(plan.dims))
    if (dim.treatment != Treatment::Reduced)
      moving.push_back(position);
  AliasFreedom freedom = aliasFree(linearRampOf(access).reorder(moving));
  if (freedom.verdict != AliasFreedom::IfTestHolds)
    return;
  plan.aliasTest = freedom;
  for (AccumulationPlan::PlannedDim &dim :
       make_filter_range(plan.dims, isUnrolled))
    dim.treatment = Treatment::Tested;
}

bool AccumulationPlan::has(Treatment treatment) const {
  return any_of(dims,
                [&](PlannedDim dim) { return dim.treatment == treatment; });
}

AccumulationPlan multiramp::planAccumulation(const RampAccess &access,
                                             bool keepsOrder) {
  AccumulationPlan plan;
  for (int64_t lanes : access.shape)
    plan.dims.push_back({lanes, Treatment::Reduced});
  auto [kept, leftOut] =
      aliasFreeSlice(linearRampOf(access), inOrderOfPreference(access),
                     [&](ArrayRef<int64_t> dims) {
                       return haveDistinctSubscripts(access, dims);
                     });
  for (int64_t dim : kept)
    plan.dims[dim].treatment = Treatment::Kept;
  for (int64_t dim : leftOut)
    plan.dims[dim].treatment = hasConstantDistances(access, dim)
                                   ? Treatment::Sheared
                                   : Treatment::Unrolled;
  if (keepsOrder)
    addAliasTest(access, plan);
  std::optional<size_t> candidate = access.findUnitStrideCandidate();
  if (candidate && plan.dims[*candidate].treatment == Treatment::Unrolled)
    plan.dims[*candidate].treatment = Treatment::Tested;
  return plan;
}

StringRef multiramp::nameOf(Treatment treatment) {
  constexpr StringLiteral names[] = {"reduced", "kept", "sheared", "tested",
                                     "unrolled"};
  return names[static_cast<size_t>(treatment)];
}

raw_ostream &multiramp::operator<<(raw_ostream &os,
                                   const AccumulationPlan &plan) {
  interleave(
      plan.dims, os,
      [&](AccumulationPlan::PlannedDim dim) {
        os << dim.lanes << ' ' << nameOf(dim.treatment);
      },
      " x ");
  return os;
}
