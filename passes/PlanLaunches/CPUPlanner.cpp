#include "passes/PlanLaunches/CPUPlanner.h"

#include "lib/Analysis/IndexAnalysis.h"
#include "lib/IR/Remarks.h"
#include "lib/IR/Requests.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/Density.h"
#include "passes/PlanLaunches/Launch.h"
#include "passes/PlanLaunches/Mapping.h"
#include "passes/PlanLaunches/Outline.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

/// The dimensions, outermost first. The order of a loop with inner loops is the
/// user's choice of what stays in cache. A plain sweep follows memory instead.
static SmallVector<unsigned> chooseOrder(const Launch &launch) {
  if (launch.hasInnerLoops())
    return llvm::to_vector(llvm::seq(launch.getRank()));
  Density density = findDensity(*launch.getBody());
  return llvm::to_vector(llvm::reverse(density.order));
}

static Index estimateCycles(const Launch &launch) {
  // A cycle retires a few ops, each on one register of lanes at most.
  constexpr int64_t opsInCycle = 2, lanesInRegister = 8;
  int64_t lanes = 1;
  launch.getBody()->getParentOp()->walk([&](Operation *op) {
    if (hasRequest(op))
      lanes = std::max(lanes, llvm::product_of(getRequest(op)));
  });
  Index cost = launch.estimateCost();
  return product(launch.extents) * cost /
         (opsInCycle * std::min(lanes, lanesInRegister));
}

namespace {
class CPULaunch {
public:
  CPULaunch(scf::ParallelOp loop, SymbolTable &symbols)
      : loop(loop), symbols(symbols), b(loop.getLoc(), loop), launch(b, loop),
        order(chooseOrder(launch)), work(estimateCycles(launch)),
        mapping(countTiles(), work), mostTiles(boundTiles()) {}

  void replaceLoop() {
    if (!launch.combiner.hasIdentity() && !hasLanesInRows())
      declineRequest(loop, RemarkTag::CarriedDependence,
                     "a combiner has no known identity");
    Index boxes = mapping.getBoxes();
    if (boxes.is(1) && launch.combiner.hasIdentity()) {
      emitTaggedRemark(loop.getLoc(), RemarkTag::Launch)
          << "launch runs on the calling thread: it is too small to share";
      loop.replaceAllUsesWith(emitBox(0, loop.getInitVals()));
    } else {
      emitTaggedRemark(loop.getLoc(), RemarkTag::Launch)
          << "launch runs on threads, in up to " << BoxMapping::maxBoxes
          << " tiles";
      ValueList partials = allocatePartials();
      emitLaunch(partials);
      if (!partials.empty())
        loop.replaceAllUsesWith(combinePartials(partials));
    }
    loop.erase();
  }

private:
  SmallVector<Index> countTiles() const {
    return llvm::map_to_vector(order, [&](unsigned k) {
      return ceilDiv(launch.extents[k], launch.request[k]);
    });
  }

  /// Whether the request is for the innermost dimension and no loop inside.
  bool hasLanesInRows() const {
    auto isRequest = [](Operation *op) {
      return hasRequest(op) ? WalkResult::interrupt() : WalkResult::advance();
    };
    return launch.request[order.back()] > 1 &&
           !launch.getBody()->walk(isRequest).wasInterrupted();
  }

  SmallVector<int64_t> boundTiles() {
    IndexAnalysis analysis;
    SmallVector<int64_t> most;
    for (auto [extent, lanes] : llvm::zip_equal(launch.extents, launch.request))
      most.push_back(llvm::divideCeilSigned(
          std::max<int64_t>(analysis.range(extent.getValue(b)).max, 0), lanes));
    return most;
  }

  ValueList emitBox(const Index &box, ValueRange accumulator) const {
    SmallVector<Side> sides;
    for (auto [k, range] : llvm::zip_equal(order, mapping.locate(box))) {
      // This changes nothing, but shows later passes that no index wraps.
      auto bounded = [&, most = mostTiles[k]](const Index &tile) {
        return clamp(tile, 0, most);
      };
      sides.push_back(launch.sideOfTiles(
          k, bounded(range.begin), bounded(range.end), launch.request[k]));
    }
    return launch.emitBox(sides, accumulator);
  }

  /// One slot for each box, so that no thread count changes the order.
  ValueList allocatePartials() {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(&loop->getParentOfType<func::FuncOp>().front());
    ValueList partials;
    for (Type type : launch.combiner.getTypes())
      partials.push_back(memref::AllocaOp::create(
          b, MemRefType::get({BoxMapping::maxBoxes}, type)));
    return partials;
  }

  func::FuncOp createBody(ValueRange partials) {
    auto host = loop->getParentOfType<func::FuncOp>();
    Type index = b.getIndexType();
    auto body =
        func::FuncOp::create(loop.getLoc(), (host.getName() + "_launch").str(),
                             b.getFunctionType({index, index}, {}));
    body.setPrivate();
    symbols.insert(body, host->getIterator());

    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(body.addEntryBlock());
    const Combiner &combiner = launch.combiner;
    emitFor(b, {b, body.getArgument(0)}, {b, body.getArgument(1)}, 1, {},
            [&](const Index &box, ValueRange) {
              ValueList total = emitBox(box, combiner.emptyAccumulator(b));
              storeEach(b, combiner.valuesOf(total), partials, box.getValue(b));
              return ValueList();
            });
    func::ReturnOp::create(b);
    return body;
  }

  void emitLaunch(ValueRange partials) {
    func::FuncOp body = createBody(partials);
    // Views are taken again inside, where it shows that two share a buffer.
    ValueList captures = captureValues(
        body, llvm::IsaPred<ViewLikeOpInterface, memref::GetGlobalOp>);
    Value tiles = mapping.getBoxes().getValue(b);
    multiramp::LaunchOp::create(b, body.getName(), tiles, work.getValue(b),
                                captures);
  }

  ValueList combinePartials(ValueRange partials) {
    auto addPartial = [&](const Index &box, ValueRange total) {
      return launch.combiner.combine(b, total,
                                     loadEach(b, partials, box.getValue(b)));
    };
    return emitFor(b, 0, mapping.getBoxes(), 1, loop.getInitVals(), addPartial)
        .getResults();
  }

  scf::ParallelOp loop;
  SymbolTable &symbols;
  ImplicitLocOpBuilder b;
  Launch launch;
  SmallVector<unsigned> order;
  Index work;
  BoxMapping mapping;
  /// Along each dimension of the launch, at any shape.
  SmallVector<int64_t> mostTiles;
};
} // namespace

LogicalResult plan::planForCPU(func::FuncOp function, SymbolTable &symbols) {
  SmallVector<scf::ParallelOp> launches;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto loop = dyn_cast<scf::ParallelOp>(op))
      launches.push_back(loop);
    // A parallel loop inside a request is part of that request's tile.
    return isa<scf::ParallelOp>(op) || hasRequest(op) ? WalkResult::skip()
                                                      : WalkResult::advance();
  });
  for (scf::ParallelOp loop : launches) {
    hoistInvariants(loop);
    if (failed(verifyCombiners(loop)))
      return failure();
    CPULaunch(loop, symbols).replaceLoop();
  }
  return success();
}
