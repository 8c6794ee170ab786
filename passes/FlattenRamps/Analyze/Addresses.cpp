#include "passes/FlattenRamps/Analyze/Addresses.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace multiramp::flatten {

namespace {
/// Adds up the subscripts of an access, times the memref's strides, for all of
/// its lanes at once. Like addresses, the sums wrap.
class AddressSum {
public:
  AddressSum(IndexAnalysis &analysis, const ShapeOps &shapes, Rows &rows,
             size_t laneCount)
      : analysis(analysis), shapes(shapes), rows(rows), laneCount(laneCount),
        offsets(laneCount, 0) {}

  /// Lane `k` of the access gains `scale` times lane `lanes[k]` of the value.
  /// `addRamp` adds nothing and returns false if a product overflows.
  bool addRamp(const MultiRamp &ramp, ArrayRef<int64_t> table,
               ArrayRef<LaneId> lanes, const Polynomial &scale);
  void addValue(Value value, ArrayRef<LaneId> lanes, const Polynomial &scale,
                int depth = 0);

  AddressMap finish(Value memref);

private:
  using LaneCoefficients = SmallVector<uint64_t, 0>;

  void addMultiples(const Polynomial &value,
                    function_ref<uint64_t(size_t)> multipleAt);
  LaneCoefficients &columnOf(const Polynomial &factor);

  IndexAnalysis &analysis;
  const ShapeOps &shapes;
  Rows &rows;
  size_t laneCount;
  LaneCoefficients offsets;
  /// For each term, its coefficient in each lane.
  std::map<int, LaneCoefficients> columns;
  /// For each subscript that is data, its term in each lane.
  SmallVector<LaneList> dataTerms;
};
} // namespace

AddressSum::LaneCoefficients &AddressSum::columnOf(const Polynomial &factor) {
  return columns.try_emplace(rows.termFor(factor), laneCount, 0).first->second;
}

void AddressSum::addMultiples(const Polynomial &value,
                              function_ref<uint64_t(size_t)> multipleAt) {
  auto addTo = [&](LaneCoefficients &column, uint64_t coefficient) {
    for (size_t lane = 0; lane < laneCount; ++lane)
      column[lane] += coefficient * multipleAt(lane);
  };
  if (value.constantTerm() != 0)
    addTo(offsets, value.constantTerm());
  for (const Term &term : value.terms())
    addTo(columnOf(Term{1, term.factors}), term.coefficient);
}

bool AddressSum::addRamp(const MultiRamp &ramp, ArrayRef<int64_t> table,
                         ArrayRef<LaneId> lanes, const Polynomial &scale) {
  FailureOr<MultiRamp> scaled = ramp.mul(scale);
  if (failed(scaled))
    return false;
  addMultiples(scaled->base(), [](size_t) { return 1; });
  int64_t step = 1;
  for (const Dimension &dim : llvm::reverse(scaled->dims())) {
    addMultiples(dim.stride,
                 [&](size_t lane) { return lanes[lane] / step % dim.lanes; });
    step *= dim.lanes;
  }
  if (!table.empty())
    addMultiples(scale, [&](size_t lane) { return table[lanes[lane]]; });
  return true;
}

/// If `subscript` is the cast of `x + c` for a constant `c` above 0, and `x` is
/// cast before it, gives that cast and `c`. The narrow sum could wrap only to a
/// negative number, which no subscript is.
static std::pair<Value, int64_t> findNeighbour(Value subscript) {
  auto cast = subscript.getDefiningOp<arith::IndexCastOp>();
  auto sum = cast ? cast.getIn().getDefiningOp<arith::AddIOp>() : nullptr;
  APInt distance;
  if (!sum || !matchPattern(sum.getRhs(), m_ConstantInt(&distance)) ||
      !distance.isStrictlyPositive() || distance.getBitWidth() > 64)
    return {};
  for (Operation *user : sum.getLhs().getUsers())
    if (isa<arith::IndexCastOp>(user) && user->getBlock() == cast->getBlock() &&
        user->isBeforeInBlock(cast))
      return {user->getResult(0), distance.getSExtValue()};
  return {};
}

/// A sum is taken apart, so that `data + ramp` is still dense along the ramp.
void AddressSum::addValue(Value value, ArrayRef<LaneId> lanes,
                          const Polynomial &scale, int depth) {
  constexpr int maxDepth = 6;
  FailureOr<LaneIndex> index = analysis.lanes(value);
  if (succeeded(index) &&
      addRamp(index->ramp(), index->offsets(), lanes, scale))
    return;
  LaneRefs refs = hasLanes(value.getType())
                      ? shapes.resolve(refsTo(value, lanes))
                      : LaneRefs(laneCount, {value, 0});
  auto sum = refs.front().value.getDefiningOp<arith::AddIOp>();
  if (LaneList inSum = lanesOfOneValue(refs);
      sum && !inSum.empty() && depth < maxDepth) {
    for (Value operand : sum->getOperands())
      addValue(operand, inSum, scale, depth + 1);
    return;
  }
  // Neighbours then share a row, whose address is computed once.
  if (auto [neighbour, distance] = findNeighbour(refs.front().value);
      neighbour && depth == 0) {
    if (LaneList inCast = lanesOfOneValue(refs); !inCast.empty()) {
      addMultiples(scale, [step = distance](size_t) { return step; });
      return addValue(neighbour, inCast, scale, depth + 1);
    }
  }
  dataTerms.push_back(llvm::map_to_vector<16>(
      refs, [&](LaneRef ref) { return rows.termFor(scale, ref); }));
}

AddressMap AddressSum::finish(Value memref) {
  // Larger offsets go into the row, so that no difference of two overflows.
  constexpr int64_t maxOffset = int64_t{1} << 48;
  AddressMap map;
  Rows::TermSum previous;
  for (size_t lane = 0; lane < laneCount; ++lane) {
    Rows::TermSum terms;
    for (auto &[term, column] : columns)
      if (column[lane] != 0)
        terms.emplace_back(term, column[lane]);
    for (const LaneList &data : dataTerms)
      terms.emplace_back(data[lane], 1);
    auto offset = static_cast<int64_t>(offsets[lane]);
    if (offset < -maxOffset || offset > maxOffset)
      terms.emplace_back(rows.termFor(1), std::exchange(offset, 0));
    llvm::sort(terms);
    bool isSameRow = lane > 0 && terms == previous;
    map.lanes.push_back(
        {isSameRow ? map.lanes.back().row : rows.rowFor(memref, terms),
         offset});
    previous = std::move(terms);
  }
  map.dependsOnData = !dataTerms.empty();
  map.hasOneRow = llvm::all_of(map.lanes, [&](RowAddress address) {
    return address.row == map.lanes.front().row;
  });
  return map;
}

/// Accesses whose subscripts all differ by constants form a family, if
/// different subscripts are different elements.
int Addresses::familyOf(Value memref, const RampAccess &access) {
  if (!access.hasDistinctElements)
    return 0;
  SmallVector<int> bases;
  for (const MultiRamp &subscript : access.subscripts) {
    Polynomial symbolic = subscript.base() - subscript.base().constantTerm();
    if (!symbolic.isValid() ||
        !llvm::all_of(subscript.dims(), [](const Dimension &dim) {
          return dim.stride.asConstant().has_value();
        }))
      return 0;
    bases.push_back(rows.termFor(symbolic));
  }
  return families
      .try_emplace({memref.getAsOpaquePointer(), bases}, families.size() + 1)
      .first->second;
}

void Addresses::applyPlan(AccessOpInterface write, const RampAccess &described,
                          AddressMap &map) const {
  using enum AccumulationPlan::Treatment;
  AccumulationPlan plan = planAccumulation(described, keepsOrder(write));
  if (!plan.has(Sheared)) {
    map.rowsAreDisjoint |= passed.aliasFree.contains(write) ||
                           (!plan.has(Tested) && !plan.has(Unrolled));
    return;
  }
  LaneList steps = laneSteps(described.shape);
  for (auto [step, dim] : llvm::zip_equal(steps, plan.dims))
    if (dim.treatment == Kept)
      step = 0;
  map.layerKeys = enumerateLanes(described.shape, steps);
}

void Addresses::analyze(AccessOpInterface access) {
  Value memref = access.getMemref();
  LaneList lanes = enumerateLanes(laneCount(access.getVectorType()), 1);
  AddressSum sum(analysis, shapes, rows, lanes.size());
  FailureOr<RampAccess> described = describeAccess(analysis, access, passed);
  SmallVector<Polynomial> strides = analysis.strides(memref);
  for (auto [position, subscript] : llvm::enumerate(access.getSubscripts()))
    if (failed(described) || !sum.addRamp(described->subscripts[position], {},
                                          lanes, described->strides[position]))
      sum.addValue(subscript, lanes, strides[position]);

  AddressMap &map = maps[access] = sum.finish(memref);
  if (succeeded(described))
    map.family = familyOf(memref, *described);
  map.rowsAreDisjoint = map.hasOneRow || map.family != 0;
  if (succeeded(described) && !isa<LoadOp>(access))
    applyPlan(access, *described, map);
}

} // namespace multiramp::flatten
