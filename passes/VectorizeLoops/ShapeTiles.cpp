// These choices decide speed alone: a tile may always be narrower than was
// asked, and its dimensions may stand in any order.

#include "passes/VectorizeLoops/Plan.h"

#include "lib/Analysis/Expansion.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

/// Unrolling a value past this only grows the code.
static constexpr int64_t maxRegistersInValue = 256;
/// In a long body the values share this many, so that code does not grow with
/// lanes times statements.
static constexpr int64_t maxRegistersInNest = 32768;
/// An atomic is written out once for each lane.
static constexpr int64_t maxAtomicLanes = 64;
/// Each row that lies at run-time strides along three dimensions or more needs
/// its own address, and the edges of all those dimensions multiply.
static constexpr int64_t maxScatteredRows = 8;
/// The copies of one scratch array must fit on a worker thread's stack.
static constexpr int64_t maxScratchBytes = 64 << 10;

/// 1 if `counter` steps through neighbouring elements, less if through nearby
/// ones, and 0 if dense loads would be of no use.
static double densityAlong(Plan &plan, const Address &address, Value counter) {
  Symbol variable = plan.subscripts.variableFor(counter);
  Polynomial linear = address.linear(plan.subscripts);
  auto at = [&](int64_t position) {
    return linear.substitute([&](const Symbol &other) {
      return other == variable ? Polynomial(position) : Polynomial(other);
    });
  };
  if (std::optional<int64_t> stride = (at(1) - at(0)).asConstant();
      stride.value_or(0) != 0)
    return std::abs(*stride) == 1 ? 1 : std::abs(*stride) <= 4 ? 0.5 : 0;
  // A quotient, or a stride that is known only at run time and is probably 1.
  auto isCounter = [&](const Symbol &other) { return other == variable; };
  bool isLikely = !address.subscripts.empty() &&
                  address.subscripts.back().mentions(isCounter);
  return isLikely ? 0.5 : 0;
}

namespace {
struct Density {
  double score = 0;
  /// Of the narrowest element that is dense along the loop.
  int64_t bits = 64;
};
} // namespace

static DenseMap<const LoopPlan *, Density>
measureDensity(Plan &plan, ArrayRef<MemoryAccess> accesses) {
  DenseMap<const LoopPlan *, Density> densities;
  for (const MemoryAccess &access : accesses) {
    DimSet dims = plan.variation.of(
        AccessOperands::of(access.op)->indices.getAsOperandRange());
    // An access counts by its lanes, and by how deep in the loops it lies.
    double weight = access.writes ? 2 : 1;
    for (LoopPlan *loop : plan.loopsAround(access.op, dims))
      weight *= loop->lanes;
    for (Operation *op = access.op; op != plan.scope; op = op->getParentOp())
      weight *= isa<LoopLikeOpInterface>(op) ? 4 : 1;
    for (auto &[op, loop] : plan.loops) {
      if (!loop.isVector() || !(loop.dim & dims) || !op->isAncestor(access.op))
        continue;
      double density = densityAlong(plan, access.address,
                                    cast<scf::ForOp>(op).getInductionVar());
      if (density == 0)
        continue;
      Density &total = densities[&loop];
      total.score += weight * density * std::min<int64_t>(loop.lanes, 8);
      total.bits = std::min(
          total.bits, bitsOf(getElementTypeOrSelf(access.address.buffer)));
    }
  }
  return densities;
}

static SmallVector<LoopPlan *> inLayoutOrder(SmallVector<LoopPlan *> loops) {
  llvm::sort(loops, [](LoopPlan *lhs, LoopPlan *rhs) {
    return lhs->rank < rhs->rank;
  });
  return loops;
}

static int64_t countLanes(ArrayRef<LoopPlan *> loops) {
  int64_t lanes = 1;
  for (LoopPlan *loop : loops)
    lanes *= loop->lanes;
  return lanes;
}

/// Halves one of `loops`, which are in layout order. Two registers along the
/// dense one and the rest along the others make the most use of each load.
static bool narrowOne(ArrayRef<LoopPlan *> loops, int64_t registerLanes,
                      StringRef reason) {
  if (countLanes(loops) == 1)
    return false;
  LoopPlan *dense = loops.back(), *chosen = dense;
  if (dense->lanes <= 2 * registerLanes)
    for (LoopPlan *other : loops.drop_back())
      if (other->lanes > (chosen == dense ? 1 : chosen->lanes))
        chosen = other;
  int64_t half = llvm::divideCeilSigned(chosen->lanes, 2);
  bool keepsRegisters = chosen == dense && chosen->lanes > registerLanes;
  chosen->lanes = keepsRegisters ? llvm::alignTo(half, registerLanes) : half;
  chosen->narrowedFor = reason;
  return true;
}

static int64_t lanesPerRegister(RegisterFile registers, int64_t bits) {
  return std::max<int64_t>(registers.bits / bits, 1);
}

/// A quarter of the registers is left for the operands of the accumulators.
static void fitAccumulators(Plan &plan, scf::ForOp loop,
                            RegisterFile registers) {
  while (true) {
    int64_t total = 0, largest = 1, bits = 0;
    SmallVector<LoopPlan *> widest;
    for (BlockArgument running : loop.getRegionIterArgs()) {
      if (!isElementType(running.getType()))
        continue;
      LoopPlan *own = plan.vectorLoop(loop);
      SmallVector<LoopPlan *> dims = inLayoutOrder(plan.loopsAround(
          loop, plan.variation.of(running) | (own ? own->dim : 0)));
      // Partial sums stay apart only along the dense dimension.
      if (own && own != dims.back())
        llvm::erase(dims, own);
      int64_t needed =
          registers.needed(countLanes(dims), bitsOf(running.getType()));
      total += needed;
      if (needed > largest)
        std::tie(largest, bits, widest) =
            std::tuple(needed, bitsOf(running.getType()), dims);
    }
    if (total <= registers.count * 3 / 4 || widest.empty() ||
        !narrowOne(widest, lanesPerRegister(registers, bits),
                   "to fit the registers"))
      return;
  }
}

static void fitValue(Plan &plan, Operation *op, DimSet dims, Type element,
                     RegisterFile registers, int64_t share) {
  if (dims == 0 || !isElementType(element))
    return;
  SmallVector<LoopPlan *> loops = inLayoutOrder(plan.loopsAround(op, dims));
  int64_t bits = element.isIndex() ? 8 : bitsOf(element);
  while (registers.needed(countLanes(loops), bits) > share &&
         narrowOne(loops, lanesPerRegister(registers, bits),
                   "to bound the code")) {
  }
}

static void fitScratch(Plan &plan, memref::AllocaOp scratch,
                       RegisterFile registers) {
  MemRefType type = scratch.getType();
  if (!isElementType(type.getElementType()))
    return;
  int64_t bits = bitsOf(type.getElementType());
  // A size that is not known is taken to be a modest one.
  double bytes = bits / 8.0;
  for (int64_t size : type.getShape())
    bytes *= ShapedType::isDynamic(size) ? 256 : size;
  SmallVector<LoopPlan *> loops = inLayoutOrder(plan.loopsAround(scratch));
  while (
      bytes * countLanes(loops) > maxScratchBytes &&
      narrowOne(loops, lanesPerRegister(registers, bits), "to fit the stack")) {
  }
}

static void fitRows(Plan &plan, const MemoryAccess &access) {
  if (plan.loopsAround(access.op).size() < 3)
    return;
  Polynomial linear = access.address.linear(plan.subscripts);
  SmallVector<LoopPlan *> loops;
  for (auto &[op, loop] : plan.loops) {
    FailureOr<Polynomial> stride = linear.coefficientOf(
        plan.subscripts.variableFor(cast<scf::ForOp>(op).getInductionVar()));
    bool isScattered =
        !linear.isValid() || (succeeded(stride) && !stride->asConstant());
    if (isScattered && loop.isVector() && op->isAncestor(access.op))
      loops.push_back(&loop);
  }
  loops = inLayoutOrder(loops);
  for (ArrayRef<LoopPlan *> rest = loops;
       rest.size() >= 3 && countLanes(rest) > maxScatteredRows;) {
    narrowOne(rest.take_front(), 1, "to bound the code");
    if (!rest.front()->isVector())
      rest.consume_front();
  }
}

/// An access is written out once for each run of neighbouring elements, so it
/// gets as many runs as a value gets registers.
static void fitRuns(Plan &plan, const MemoryAccess &access,
                    RegisterFile registers, int64_t share) {
  int64_t maxRuns = std::max<int64_t>(share, 16);
  DimSet dims = plan.variation.of(
      AccessOperands::of(access.op)->indices.getAsOperandRange());
  SmallVector<LoopPlan *> loops =
      inLayoutOrder(plan.loopsAround(access.op, dims));
  if (countLanes(loops) <= maxRuns)
    return;
  for (auto &[op, loop] : plan.loops)
    if (llvm::is_contained(loops, &loop) &&
        densityAlong(plan, access.address,
                     cast<scf::ForOp>(op).getInductionVar()) > 0)
      llvm::erase(loops, &loop);
  while (countLanes(loops) > maxRuns)
    narrowOne(loops, lanesPerRegister(registers, 32), "to bound the code");
}

/// The registers that one value of the nest may fill.
static int64_t shareRegisters(Operation *scope) {
  int64_t weight = 1;
  walkNest(scope, [&](Operation *op) { weight += estimateExpansion(op); });
  return std::clamp<int64_t>(maxRegistersInNest / weight, 2,
                             maxRegistersInValue);
}

static void fit(Plan &plan, Operation *op, RegisterFile registers,
                int64_t share) {
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    if (registers.count > 0)
      fitAccumulators(plan, loop, registers);
    for (Type type : loop.getResultTypes())
      fitValue(plan, op, ~DimSet{0}, type, registers, share);
  } else if (auto scratch = dyn_cast<memref::AllocaOp>(op)) {
    fitScratch(plan, scratch, registers);
  } else if (isa<memref::AtomicRMWOp>(op) &&
             !plan.updates.accumulations.contains(op)) {
    SmallVector<LoopPlan *> loops = inLayoutOrder(plan.loopsAround(op));
    while (countLanes(loops) > maxAtomicLanes)
      narrowOne(loops, 1, "to bound the code");
  } else if (isa<memref::StoreOp, memref::AtomicRMWOp>(op)) {
    fitValue(plan, op, ~DimSet{0}, op->getOperand(0).getType(), registers,
             share);
  }
  for (Value result : op->getResults())
    fitValue(plan, op, plan.variation.of(result), result.getType(), registers,
             share);
}

void vectorize::shapeTiles(Plan &plan, ArrayRef<MemoryAccess> accesses,
                           RegisterFile registers) {
  DenseMap<const LoopPlan *, Density> densities =
      measureDensity(plan, accesses);
  // Plans lie in memory in the order of the loops, which settles ties.
  SmallVector<LoopPlan *> order;
  for (auto &[op, loop] : plan.loops)
    order.push_back(&loop);
  llvm::sort(order, [&](LoopPlan *lhs, LoopPlan *rhs) {
    return std::pair(densities.lookup(lhs).score, lhs) <
           std::pair(densities.lookup(rhs).score, rhs);
  });
  for (auto [rank, loop] : llvm::enumerate(order))
    loop->rank = rank;

  for (const MemoryAccess &access : accesses)
    fitRows(plan, access);
  int64_t share = shareRegisters(plan.scope);
  walkNest(plan.scope, [&](Operation *op) { fit(plan, op, registers, share); });
  for (const MemoryAccess &access : accesses)
    fitRuns(plan, access, registers, share);

  for (auto &[op, loop] : plan.loops) {
    loop.isWhole =
        loop.isVector() &&
        getConstantIntValue(cast<scf::ForOp>(op).getUpperBound()) == loop.lanes;
    // An edge is one register wide where loads are dense. Along a dimension
    // that only repeats rows, it goes row by row and needs no mask.
    auto dense = densities.find(&loop);
    bool repeatsRows = llvm::any_of(plan.loops, [&](auto &other) {
      return densities.contains(&other.second) &&
             (other.first->isAncestor(op) || op->isAncestor(other.first));
    });
    if (dense != densities.end()) {
      loop.denseBits = dense->second.bits;
      loop.edgeLanes =
          std::min(loop.lanes, lanesPerRegister(registers, loop.denseBits));
    } else {
      loop.edgeLanes =
          repeatsRows ? 1
                      : std::min(loop.lanes, lanesPerRegister(registers, 32));
    }
  }
}
