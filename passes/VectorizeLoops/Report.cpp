#include "passes/VectorizeLoops/Report.h"

#include "lib/Analysis/AccumulationPlan.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

static std::string spell(ArrayRef<int64_t> shape) {
  return llvm::join(llvm::map_range(shape, llvm::itostr), "x");
}

static StringRef describe(const RuntimeTest &test) {
  if (!test.testsDistances())
    return "that the buffers do not overlap";
  return test.testsOverlap() ? "of overlap and distances" : "of distances";
}

/// `dimensions` has one loop for each count of the request.
static void reportRequest(ArrayRef<Operation *> dimensions, const Plan &plan) {
  Shape lanes, requested;
  const LoopPlan *refused = nullptr;
  size_t refusedDimension = 0;
  SetVector<StringRef> reasons;
  int64_t interleaving = 1;
  bool isTested = false, hasInterior = false, isSheared = false;
  for (auto [dimension, op] : llvm::enumerate(dimensions)) {
    const LoopPlan *loop = &plan.loops.find(op)->second;
    requested.push_back(getRequest(op).front());
    lanes.push_back(loop->lanes / loop->interleaving);
    interleaving *= loop->interleaving;
    isTested |= loop->isTested;
    hasInterior |= !loop->interior.conditions.empty();
    isSheared |= loop->shear.rows != 0;
    if (loop->refusal && !refused) {
      refused = loop;
      refusedDimension = dimension;
    } else if (!loop->refusal && loop->lanes < requested.back()) {
      StringRef narrowed = loop->schedule.narrowed;
      reasons.insert(narrowed.empty() ? "to the trip count" : narrowed);
    }
  }

  InFlightDiagnostic remark = emitTaggedRemark(dimensions.front()->getLoc(),
                                               refused ? refused->refusal->cause
                                                       : RemarkTag::Vectorized);
  if (refused && countLanes(lanes) == 1) {
    remark << "left scalar: " << refused->refusal->reason;
    return;
  }
  remark << "vectorized with " << spell(lanes)
         << (countLanes(lanes) == 1 ? " lane" : " lanes");
  if (!reasons.empty())
    remark << ", narrowed from " << spell(requested) << " "
           << llvm::join(reasons, " and ");
  if (interleaving > 1)
    remark << ", " << interleaving << " tiles at a time";
  if (isSheared)
    remark << ", in sheared tiles";
  if (isTested)
    remark << ", under a run-time test " << describe(plan.test);
  if (hasInterior)
    remark << ", with the interior split from the borders";
  if (refused)
    remark << "; dimension " << refusedDimension
           << " is left scalar: " << refused->refusal->reason;
}

void vectorize::reportRequests(const Plan &plan) {
  // The dimensions of a request follow one another among the plan's loops.
  SmallVector<SmallVector<Operation *>> requests;
  for (Operation *op : llvm::make_first_range(plan.loops)) {
    if (const LoopPlan &loop = plan.loops.find(op)->second;
        loop.schedule.chosen && loop.refusal)
      emitTaggedRemark(op->getLoc(), RemarkTag::Schedule)
          << "left scalar: " << loop.refusal->reason;
    if (!hasUsersRequest(op) || !wantsRemarks(op))
      continue;
    if (requests.empty() || !continuesParent(op) ||
        requests.back().back() != op->getParentOp())
      requests.emplace_back();
    requests.back().push_back(op);
  }
  for (ArrayRef<Operation *> dimensions : requests)
    reportRequest(dimensions, plan);
}

/// How the lanes lie in memory.
static std::string describeForm(const FailureOr<LaneIndex> &linear,
                                bool writes) {
  if (failed(linear))
    return writes ? "a scatter" : "a gather";
  if (!linear->isRamp())
    return "dense with shuffles";
  MultiRamp ramp = linear->ramp().simplified();
  Dimensions moving(ramp.dims());
  llvm::erase_if(moving, [](const Dimension &dim) { return dim.stride == 0; });
  if (moving.empty())
    return writes ? "to one element" : "a broadcast";
  if (moving.back().stride == 1)
    return ramp.dims().back().stride == 1 || writes ? "dense"
                                                    : "dense, then broadcast";
  if (succeeded(rotateStrideOneInnermost(ramp)))
    return "transposed";
  std::optional<int64_t> stride = moving.back().stride.asConstant();
  if (stride == -1)
    return "dense, reversed";
  return stride ? "strided by " + std::to_string(*stride)
                : "strided by a run-time value";
}

static void describeTreatments(InFlightDiagnostic &remark, AccumulateOp sum,
                               IndexAnalysis &analysis) {
  FailureOr<RampAccess> access =
      RampAccess::of(analysis, sum, sum.getVectorType().getShape());
  if (failed(access))
    return;
  std::string text;
  llvm::raw_string_ostream(text) << planAccumulation(
      *access,
      !isReorderable(sum.getKind(), sum.getVectorType(), sum.getFastmath()));
  remark << " (" << text << ")";
}

void vectorize::reportAccess(Operation *access, Operation *emitted) {
  InFlightDiagnostic remark =
      emitTaggedRemark(access->getLoc(), RemarkTag::Access);
  bool writes = !isa<memref::LoadOp>(access);
  if (isa<memref::AtomicRMWOp>(emitted)) {
    remark << "atomic runs lane by lane";
    return;
  }
  if (auto packed = dyn_cast<vector::CompressStoreOp>(emitted)) {
    remark << "store of " << spell(packed.getVectorType().getShape())
           << " lanes is compressed";
    return;
  }
  auto sum = dyn_cast<AccumulateOp>(emitted);
  remark << (sum ? "accumulation" : writes ? "store" : "load");
  auto lanes = dyn_cast<AccessOpInterface>(emitted);
  if (!lanes) {
    remark << (writes ? " is one scalar for all lanes" : " is a broadcast");
    return;
  }
  IndexAnalysis analysis;
  remark << " of " << spell(lanes.getVectorType().getShape()) << " lanes is "
         << describeForm(
                analysis.linearIndex(lanes.getMemref(), lanes.getSubscripts()),
                writes);
  if (lanes.getMask())
    remark << ", masked";
  if (sum)
    describeTreatments(remark, sum, analysis);
}
