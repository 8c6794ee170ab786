// Reads a nest into the cost model. Estimate.cpp has the model itself.

#include "passes/Schedule/Requests/CostModel.h"

#include "lib/Analysis/Cost.h"
#include "lib/Analysis/Speculation.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// The trip counts that stand for those that only the call knows.
static constexpr double longTrips = 1024, windowTrips = 3, loadedTrips = 12,
                        whileTrips = 8;
/// The most registers that the widest element takes, where sizes are mixed.
static constexpr int64_t maxRegistersInValue = 4;

CostModel::CostModel(Nest &nest, const Machine &machine)
    : nest(nest), machine(machine) {
  SmallVector<Variation::Tie> ties;
  for (const NestLoop &loop : nest.getLoops()) {
    ModelLoop *parent = loops.empty() ? nullptr : loopAround(loop.op);
    if (parent && parent->depth == maxDepth) {
      loops.clear();
      return;
    }
    ModelLoop &added = loops.emplace_back(
        ModelLoop{&loop, parent, parent ? parent->depth + 1 : 0});
    byOp[loop.op] = &added;
    if (parent)
      parent->children.push_back(&added);
    Variation::tieCarriedValues(ties, loop.op, loop.recurrences, added.bit());
  }
  variation = Variation(
      nest.getRoot(),
      [&](Operation *op) { return byOp.contains(op) ? byOp[op]->bit() : 0; },
      ties);

  DenseMap<ModelLoop *, SmallVector<const MemoryAccess *>> loads;
  for (const MemoryAccess &access : nest.getAccesses()) {
    const NestUpdate *update = nest.updateOf(access.op);
    if (ModelLoop *loop = loopAround(access.op);
        !access.writes && !(update && update->holder))
      loads[loop].push_back(&access);
    else
      addAccess(access);
  }
  for (ModelLoop &loop : loops) {
    llvm::for_each(loads[&loop],
                   [&](const MemoryAccess *load) { addAccess(*load); });
    findOverlaps(loop, loads[&loop]);
  }
  walkNest(nest.getRoot(), [&](Operation *op) { addOp(op); });
  for (ModelLoop &loop : loops) {
    guessTrips(loop);
    for (Value running : loop.op().getRegionIterArgs())
      if (Type type = running.getType(); isElementType(type))
        loop.work.push_back({Work::Kind::Carried,
                             variation.of(running) | loop.bit(), bitsOf(type),
                             isa<FloatType>(type)
                                 ? static_cast<double>(machine.fmaLatency)
                                 : 1});
  }
}

ModelLoop *CostModel::loopAround(Operation *op) const {
  for (op = op->getParentOp(); op; op = op->getParentOp())
    if (ModelLoop *loop = byOp.lookup(op))
      return loop;
  return nullptr;
}

void CostModel::guessTrips(ModelLoop &loop) {
  scf::ForOp op = loop.op();
  Interval trips = loop.loop->trips;
  loop.tripDims = variation.of(op.getUpperBound());
  IndexAnalysis &analysis = nest.getAnalysis();
  Symbol counter = analysis.variableFor(op.getInductionVar());
  auto isOuterCounter = [&](const Symbol &variable) {
    scf::ForOp counted = findLoopCountedBy(analysis.sourceOf(variable));
    return counted && counted->isProperAncestor(op) && byOp.contains(counted) &&
           !isDefinedInside(op.getUpperBound(), counted);
  };
  bool isStored = false;
  for (const MemoryAccess &access : nest.getAccesses())
    for (const Polynomial &subscript : access.address.subscripts)
      if (FailureOr<Polynomial> factor = subscript.coefficientOf(counter);
          succeeded(factor) && *factor != 0) {
        isStored |= access.writes;
        loop.isWindow |= access.address.subscripts.size() > 1 &&
                         factor->asConstant() &&
                         subscript.mentions(isOuterCounter);
      }
  loop.isWindow &= !isStored;
  bool isLoaded =
      llvm::any_of(
          arithmeticBehind(op.getUpperBound(), nest.getRoot()),
          [](Value value) { return value.getDefiningOp<memref::LoadOp>(); }) &&
      loop.tripDims != 0;

  int64_t likely = Schedule::of(op).likely;
  double guess = likely > 0      ? likely
                 : loop.isWindow ? windowTrips
                 : isLoaded      ? loadedTrips
                                 : longTrips;
  loop.isExact =
      trips.min == trips.max || guess < longTrips || trips.max <= longTrips;
  loop.trips =
      trips.min == trips.max ? trips.max : std::min<double>(guess, trips.max);
  loop.trips = std::max(loop.trips, 1.0);
}

void CostModel::addAccess(const MemoryAccess &access) {
  ModelLoop *loop = loopAround(access.op);
  int64_t bits = 8 * elementByteSize(access.getElementType());
  DimSet dims = variation.ofSubscripts(access.op) |
                variation.of(AccessOperands::of(access.op)->memref->get());
  Work work = {access.writes ? Work::Kind::Store : Work::Kind::Load, dims,
               bits};

  // An element that stays in a register is a carried value of its loops.
  const NestUpdate *update = nest.updateOf(access.op);
  work.accumulates = update && update->reduction;
  if (update && update->holder) {
    double latency =
        isa<FloatType>(access.getElementType()) ? machine.fmaLatency : 1;
    for (ModelLoop *end = loopAround(update->holder); loop != end;
         loop = loopAround(loop->op()))
      if (access.writes)
        loop->work.push_back(
            {Work::Kind::Carried, dims | loop->bit(), bits, latency});
    if (!loop)
      return;
  }
  if (isa<memref::AtomicRMWOp>(access.op) &&
      !accumulatingKindOf(cast<memref::AtomicRMWOp>(access.op)))
    work.kind = Work::Kind::LaneByLane;
  work.strides.resize(loop->depth + 1);
  for (const ModelLoop *around = loop; around; around = around->parent)
    if (dims & around->bit())
      work.strides[around->depth] = nest.strideOf(access, around->op());
  if (!llvm::all_of(work.strides, std::mem_fn(&Stride::isRegular)))
    behindGathers.insert_range(arithmeticBehind(
        SmallVector<Value>(
            AccessOperands::of(access.op)->indices.getAsOperandRange()),
        nest.getRoot()));
  work.isConstant =
      access.address.buffer.getDefiningOp<memref::GetGlobalOp>() != nullptr;
  work.streams = !access.address.buffer.getDefiningOp<memref::AllocaOp>();
  for (const ModelLoop *around = loop; around; around = around->parent)
    work.streams &= (dims & around->bit()) || around->loop->trips.max <= 1;
  loop->work.push_back(std::move(work));
}

/// `loads` are the last work of `loop`.
void CostModel::findOverlaps(ModelLoop &loop,
                             ArrayRef<const MemoryAccess *> loads) {
  constexpr size_t maxLoads = 64;
  if (loads.size() < 2 || loads.size() > maxLoads)
    return;
  IndexAnalysis &analysis = nest.getAnalysis();
  for (const ModelLoop *around = &loop; around; around = around->parent) {
    Symbol counter = analysis.variableFor(around->op().getInductionVar());
    for (auto [load, work] : llvm::zip_equal(
             loads, MutableArrayRef(loop.work).take_back(loads.size()))) {
      Address next = load->address;
      for (Polynomial &subscript : next.subscripts)
        subscript = subscript.substitute([&](const Symbol &variable) {
          return Polynomial(variable) + (variable == counter);
        });
      if (llvm::any_of(loads, [&, load = load](const MemoryAccess *other) {
            return other != load && other->address == next;
          }))
        work.overlaps |= around->bit();
    }
  }
}

/// Whether `op` is a product that its one user takes in as an FMA.
static bool isContracted(Operation *op) {
  return isa<arith::MulFOp>(op) && op->hasOneUse() &&
         isa<arith::AddFOp, arith::SubFOp>(*op->user_begin()) &&
         bitEnumContainsAll(fastMathOf(op), arith::FastMathFlags::contract);
}

void CostModel::addOp(Operation *op) {
  ModelLoop *loop = loopAround(op);
  DimSet refused = variation.unsupportedDims(op);
  for (const ModelLoop *around = loop; around; around = around->parent)
    if (refused & around->bit())
      unsupported.insert(around);
  if (op->getNumResults() != 1 || op->getNumRegions() != 0 ||
      AccessOperands::of(op) || isContracted(op))
    return;
  Value result = op->getResult(0);
  if (!isElementType(result.getType()) || op->getNumOperands() == 0 ||
      (result.getType().isIndex() && nest.isAddressing(result) &&
       !(mayTrap(op) && behindGathers.contains(result))))
    return;

  Type operand = op->getOperand(op->getNumOperands() - 1).getType();
  // A counter's lanes are computed in 32 bits where they fit.
  auto widthOf = [](Type type) {
    return type.isIndex() || !isElementType(type) ? 32 : bitsOf(type);
  };
  Work work = {isa<FloatType>(result.getType()) ? Work::Kind::Float
                                                : Work::Kind::Integer,
               variation.of(result),
               std::max<int64_t>(widthOf(result.getType()), widthOf(operand)),
               static_cast<double>(estimateInstructions(op))};
  if (mayTrap(op))
    work.kind = Work::Kind::LaneByLane;
  if (isa<arith::DivFOp, math::SqrtOp>(op))
    std::tie(work.kind, work.count) = std::pair(Work::Kind::Divide, 1);
  for (Operation *around = op; around != loop->op();
       around = around->getParentOp())
    work.count *= isa<scf::WhileOp>(around) ? whileTrips : 1;
  loop->work.push_back(std::move(work));
}

static void findWidths(const ModelLoop &loop, DimSet bit, int64_t &narrowest,
                       int64_t &widest) {
  for (const Work &work : loop.work) {
    if (!(work.dims & bit))
      continue;
    if (!work.strides.empty())
      narrowest = std::min(narrowest, work.bits);
    if (!work.strides.empty() || work.kind == Work::Kind::Float ||
        work.kind == Work::Kind::Carried)
      widest = std::max(widest, work.bits);
  }
  for (const ModelLoop *child : loop.children)
    findWidths(*child, bit, narrowest, widest);
}

int64_t CostModel::lanesInRegister(const ModelLoop &loop) const {
  int64_t narrowest = 64, widest = 8;
  findWidths(loop, loop.bit(), narrowest, widest);
  narrowest = std::min(narrowest, widest < 32 && narrowest == 64 ? 32 : widest);
  return std::clamp<int64_t>(machine.lanesInRegister(std::max(
                                 narrowest, widest / maxRegistersInValue)),
                             2, 256);
}
