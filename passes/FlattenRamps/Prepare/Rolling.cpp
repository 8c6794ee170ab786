#include "passes/FlattenRamps/Prepare/Rolling.h"

#include "passes/FlattenRamps/Analyze/OpKinds.h"
#include "passes/FlattenRamps/Analyze/TouchedMemory.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

#include <numeric>

using namespace mlir;

namespace multiramp::flatten {

/// Each counts the registers that the statement's largest value takes.
constexpr int64_t largestUnrolled = 64, largestSheared = 256, smallestSlice = 8;
/// Marks an operand that every slice takes whole.
constexpr int whole = -1;

using Dims = SmallVector<int, 4>;

/// The dimension of `to` that starts at the same lane as `dim` of `from`.
static std::optional<int> matchingDim(ArrayRef<int64_t> from, int dim,
                                      ArrayRef<int64_t> to) {
  int64_t outer = llvm::product_of(from.take_front(dim));
  for (auto [position, size] : llvm::enumerate(to))
    if (size > 1 && llvm::product_of(to.take_front(position)) == outer)
      return position;
  return std::nullopt;
}

/// Along which dimension to slice each operand, to slice `op` along `dim`.
static std::optional<Dims> operandDims(Operation *op, int dim) {
  SplatElementsAttr splat;
  if (isElementwise(op) || isRamp(op) || isa<AccessOpInterface, DotOp>(op) ||
      (op->getNumResults() == 1 && matchPattern(op, m_Constant(&splat))))
    return llvm::map_to_vector<4>(op->getOperandTypes(), [&](Type type) {
      return hasLanes(type) ? dim : whole;
    });
  if (auto transpose = dyn_cast<vector::TransposeOp>(op))
    return Dims{static_cast<int>(transpose.getPermutation()[dim])};
  if (auto broadcast = dyn_cast<vector::BroadcastOp>(op)) {
    ArrayRef<int64_t> source = shapeOf(broadcast.getSourceType());
    dim -= broadcast.getResultVectorType().getRank() - std::ssize(source);
    return Dims{dim >= 0 && source[dim] > 1 ? dim : whole};
  }
  if (auto reshape = dyn_cast<vector::ShapeCastOp>(op))
    if (std::optional<int> source =
            matchingDim(reshape.getType().getShape(), dim,
                        reshape.getSourceVectorType().getShape()))
      return Dims{*source};
  if (auto reduce = dyn_cast<ReduceOp>(op)) {
    int source = dim;
    for (int64_t reduced : reduce.getDims())
      source += reduced <= source;
    return Dims{source, dim};
  }
  return std::nullopt;
}

static bool isIndexOrMask(Value value) {
  Type element = getElementTypeOrSelf(value);
  return element.isIndex() || element.isInteger(1);
}

namespace {
class WriteStatement {
public:
  WriteStatement(AccessOpInterface write, const Machine &machine,
                 IndexAnalysis &analysis)
      : write(write), machine(machine), analysis(analysis) {}

  /// How many slices to loop over, or 1 to leave the statement as it is.
  int64_t chooseSliceCount();
  void roll(int64_t count);

private:
  using Sliced = std::pair<Operation *, int>;

  bool collect(Operation *op, int dim, int depth);
  std::optional<Polynomial> strideOf(AccessOpInterface access, int dim);
  bool canMoveToWrite(LoadOp load, int dim);
  bool isSelfContained();
  bool slicesOverlap();
  Operation *emitSlice(OpBuilder &builder, Sliced sliced, Value number,
                       int64_t count);

  AccessOpInterface write;
  const Machine &machine;
  IndexAnalysis &analysis;
  int writeDim = 0;
  /// Each with its slice, once that is emitted. Operands come first.
  llvm::MapVector<Sliced, Operation *> ops;
  /// The slice count has to divide this.
  int64_t divisible = 0;
  int64_t registerCount = 0;
};
} // namespace

std::optional<Polynomial> WriteStatement::strideOf(AccessOpInterface access,
                                                   int dim) {
  FailureOr<LaneIndex> index =
      analysis.linearIndex(access.getMemref(), access.getSubscripts());
  if (failed(index))
    return std::nullopt;
  if (index->isUniform())
    return 0;
  return index->lane(laneSteps(access.getVectorType().getShape())[dim]) -
         index->lane(0);
}

bool WriteStatement::collect(Operation *op, int dim, int depth) {
  constexpr int maxDepth = 100;
  if (ops.contains({op, dim}))
    return true;
  std::optional<Dims> dims = op ? operandDims(op, dim) : std::nullopt;
  if (!dims || depth > maxDepth)
    return false;
  for (auto [operand, operandDim] : llvm::zip_equal(op->getOperands(), *dims))
    if (operandDim != whole &&
        !collect(operand.getDefiningOp(), operandDim, depth + 1))
      return false;
  ops.insert({{op, dim}, nullptr});

  auto access = dyn_cast<AccessOpInterface>(op);
  Type type = access ? access.getVectorType() : op->getResult(0).getType();
  int64_t size = shapeOf(type)[dim], width = registerLanes(machine, type);
  // A slice must not cut through a register of a dense access.
  if (access) {
    std::optional<int64_t> stride =
        strideOf(access, dim).value_or(1).asConstant();
    if (stride && *stride != 0 && *stride > -width && *stride < width)
      size /= std::gcd(size, width);
  }
  divisible = std::gcd(divisible, size);
  if (access || !isIndexOrMask(op->getResult(0)))
    registerCount = std::max(registerCount, laneCount(type) / width);
  return true;
}

/// Whether each slice of `load` still reads the same, when it is read just
/// before the same slice of the write.
bool WriteStatement::canMoveToWrite(LoadOp load, int dim) {
  if (load->getBlock() != write->getBlock())
    return false;
  TouchedMemory read{load.getMemref()};
  for (Operation *op = load; op != write; op = op->getNextNode())
    for (const TouchedMemory &written : memoryTouchedBy(op, /*orRead=*/false))
      if (written.mayOverlap(read))
        return false;
  if (!read.mayOverlap({write.getMemref()}))
    return true;
  FailureOr<RampAccess> from = describeAccess(analysis, load, PassedTests());
  FailureOr<RampAccess> to = describeAccess(analysis, write, PassedTests());
  if (failed(from) || failed(to) || load.getMemref() != write.getMemref() ||
      load.getType() != write.getVectorType() || dim != writeDim ||
      from->subscripts != to->subscripts)
    return false;
  return llvm::all_of(planAccumulation(*to, /*keepsOrder=*/false).dims,
                      [](AccumulationPlan::PlannedDim each) {
                        return each.treatment ==
                               AccumulationPlan::Treatment::Kept;
                      });
}

/// Whether rerolling repeats no work, and separates no store from others that
/// it could be merged with.
bool WriteStatement::isSelfContained() {
  DenseSet<Operation *> members;
  for (auto [op, dim] : llvm::make_first_range(ops))
    members.insert(op);
  for (auto [op, dim] : llvm::make_first_range(ops)) {
    auto load = dyn_cast<LoadOp>(op);
    if (load && !canMoveToWrite(load, dim))
      return false;
    bool isCheap = op == write || isGenerator(op) ||
                   (!load && isIndexOrMask(op->getResult(0)));
    if (!isCheap && llvm::any_of(op->getUsers(), [&](Operation *user) {
          return !members.contains(user);
        }))
      return false;
  }
  return llvm::none_of(write.getMemref().getUsers(), [&](Operation *user) {
    return isa<StoreOp>(user) && user != write &&
           user->getBlock() == write->getBlock();
  });
}

/// Whether the slices write overlapping addresses, and so are sheared. They
/// then share shifted copies of their operands, all of which a loop would keep
/// live.
bool WriteStatement::slicesOverlap() {
  FailureOr<RampAccess> to = describeAccess(analysis, write, PassedTests());
  return succeeded(to) &&
         planAccumulation(*to, /*keepsOrder=*/false).dims.front().treatment ==
             AccumulationPlan::Treatment::Sheared;
}

int64_t WriteStatement::chooseSliceCount() {
  // Slices of the outermost dimension keep the order of the lanes.
  std::optional<int> outermost =
      matchingDim({}, 0, write.getVectorType().getShape());
  if (!outermost)
    return 1;
  writeDim = *outermost;
  if (!collect(write, writeDim, 0) || registerCount <= largestUnrolled ||
      strideOf(write, writeDim) == 0 || !isSelfContained() ||
      (registerCount <= largestSheared && slicesOverlap()))
    return 1;
  int64_t count = std::min(divisible, registerCount / smallestSlice);
  while (divisible % count != 0)
    --count;
  return count;
}

static Operation *sliceRamp(OpBuilder &builder, Operation *op, VectorType type,
                            int dim, Value number) {
  Location loc = op->getLoc();
  auto ramp = dyn_cast<RampOp>(op);
  SmallVector<OpFoldResult> strides{builder.getIndexAttr(1)};
  if (ramp)
    strides = ramp.getStrides();
  Value first = arith::MulIOp::create(
      builder, loc, number,
      arith::ConstantIndexOp::create(builder, loc, type.getDimSize(dim)));
  Value base = builder.createOrFold<arith::MulIOp>(
      loc, first, getValueOrCreateConstantIndexOp(builder, loc, strides[dim]));
  if (ramp)
    base = arith::AddIOp::create(builder, loc, ramp.getBase(), base);
  return RampOp::create(builder, loc, type.getShape(), base, strides);
}

Operation *WriteStatement::emitSlice(OpBuilder &builder, Sliced sliced,
                                     Value number, int64_t count) {
  auto [op, dim] = sliced;
  auto slicedType = [&](Value value) -> VectorType {
    auto type = cast<VectorType>(value.getType());
    return VectorType::Builder(type).setDim(dim, type.getDimSize(dim) / count);
  };
  if (isRamp(op))
    return sliceRamp(builder, op, slicedType(op->getResult(0)), dim, number);
  SplatElementsAttr splat;
  if (op->getNumResults() == 1 && matchPattern(op, m_Constant(&splat)))
    return arith::ConstantOp::create(
        builder, op->getLoc(), splat.resizeSplat(slicedType(op->getResult(0))));
  Operation *slice = builder.clone(*op);
  Dims dims = *operandDims(op, dim);
  for (auto [operand, from] : llvm::zip_equal(slice->getOpOperands(), dims))
    if (auto result = dyn_cast<OpResult>(operand.get()); from != whole)
      operand.set(ops.lookup({result.getOwner(), from})
                      ->getResult(result.getResultNumber()));
  for (Value result : slice->getResults())
    result.setType(slicedType(result));
  return slice;
}

void WriteStatement::roll(int64_t count) {
  OpBuilder builder(write);
  Location loc = write.getLoc();
  auto bounds = llvm::map_to_vector(
      ArrayRef<int64_t>{0, count, 1}, [&](int64_t bound) -> Value {
        return arith::ConstantIndexOp::create(builder, loc, bound);
      });
  auto loop = scf::ForOp::create(builder, loc, bounds[0], bounds[1], bounds[2]);
  builder.setInsertionPointToStart(loop.getBody());
  for (auto &[sliced, slice] : ops)
    slice = emitSlice(builder, sliced, loop.getInductionVar(), count);
  write->erase();
}

void rollLargeStatements(Operation *root, const Machine &machine) {
  IndexAnalysis analysis;
  root->walk([&](AccessOpInterface write) {
    if (isa<LoadOp>(write))
      return;
    WriteStatement statement(write, machine, analysis);
    if (int64_t count = statement.chooseSliceCount(); count > 1)
      statement.roll(count);
  });
}

} // namespace multiramp::flatten
