#include "passes/InsertChecks/Place/Kernels.h"

#include "lib/IR/Elements.h"
#include "lib/IR/Schedule.h"
#include "lib/Transforms/ControlFlow.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;

/// What `op` gives if it asks for an id or a size. `ids` and `sizes` have three
/// entries for the work-item, and then three for the group.
static Value answerQuery(Operation *op, ArrayRef<Value> ids,
                         ArrayRef<Value> sizes) {
  auto axis = [](auto query) {
    return static_cast<unsigned>(query.getDimension());
  };
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](gpu::ThreadIdOp id) { return ids[axis(id)]; })
      .Case([&](gpu::BlockIdOp id) { return ids[3 + axis(id)]; })
      .Case([&](gpu::BlockDimOp size) { return sizes[axis(size)]; })
      .Case([&](gpu::GridDimOp count) { return sizes[3 + axis(count)]; })
      .Case([&](gpu::GlobalIdOp id) {
        ImplicitLocOpBuilder b(op->getLoc(), op);
        unsigned k = axis(id);
        return arith::AddIOp::create(
            b, arith::MulIOp::create(b, ids[3 + k], sizes[k]), ids[k]);
      })
      .Default(Value());
}

static void answerQueries(llvm::iterator_range<Block::iterator> ops,
                          ArrayRef<Value> ids, ArrayRef<Value> sizes) {
  for (Operation &outer : llvm::make_early_inc_range(ops))
    outer.walk([&](Operation *op) {
      if (Value answer = answerQuery(op, ids, sizes)) {
        op->replaceAllUsesWith(ValueRange(answer));
        op->erase();
      }
    });
}

SmallVector<Counter, 0> checks::gatherIds(gpu::GPUFuncOp kernel) {
  using gpu::Dimension;
  Block &body = kernel.front();
  Block::iterator rest = body.begin();
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &body);
  Value zero = Index(0).getValue(b), one = Index(1).getValue(b);
  std::optional<ArrayRef<int32_t>> known = kernel.getKnownBlockSize();
  ValueList ids(6), sizes(6);
  constexpr std::array axes = {Dimension::x, Dimension::y, Dimension::z};
  for (auto [k, axis] : llvm::enumerate(axes))
    sizes[3 + k] = gpu::GridDimOp::create(b, axis);
  for (Dimension axis : axes) {
    auto k = static_cast<unsigned>(axis);
    sizes[k] = known ? Index((*known)[k]).getValue(b)
                     : gpu::BlockDimOp::create(b, axis).getResult();
    ids[3 + k] = gpu::BlockIdOp::create(b, axis);
    ids[k] = gpu::ThreadIdOp::create(b, axis);
  }
  answerQueries({rest, body.end()}, ids, sizes);
  SmallVector<Counter, 0> counters;
  for (auto [id, size] : llvm::zip_equal(ids, sizes))
    counters.push_back({id, zero, size, one});
  return counters;
}

gpu::GPUFuncOp checks::findKernel(gpu::LaunchFuncOp launch,
                                  SymbolTableCollection &symbols) {
  return symbols.lookupNearestSymbolFrom<gpu::GPUFuncOp>(launch,
                                                         launch.getKernel());
}

Operation *checks::createKernelAsLoop(gpu::LaunchFuncOp launch,
                                      gpu::GPUFuncOp kernel,
                                      IRMapping &copies) {
  if (!kernel || !kernel.getBody().hasOneBlock())
    return nullptr;
  auto arrays = kernel.getArguments().drop_front(kernel.getNumArguments());
  if (!llvm::all_of(arrays, [](Value array) {
        return cast<MemRefType>(array.getType()).hasStaticShape();
      }))
    return nullptr;
  ImplicitLocOpBuilder b(launch.getLoc(), launch);
  ValueList sizes;
  for (gpu::KernelDim3 three :
       {launch.getBlockSizeOperandValues(), launch.getGridSizeOperandValues()})
    for (Value size : {three.x, three.y, three.z})
      sizes.push_back(getValueOrCreateCastToIndexLike(b, b.getLoc(),
                                                      b.getIndexType(), size));
  ValueList zeros(sizes.size(), Index(0).getValue(b));
  ValueList ones(sizes.size(), Index(1).getValue(b));
  auto loop = scf::ParallelOp::create(
      b, zeros, llvm::to_vector(llvm::reverse(sizes)), ones);

  b.setInsertionPointToStart(loop.getBody());
  copies.map(kernel.getArguments(), launch.getKernelOperands());
  for (Value array : arrays)
    copies.map(array,
               memref::AllocaOp::create(b, cast<MemRefType>(array.getType())));
  for (Operation &op : kernel.front().without_terminator())
    b.clone(op, copies);
  ValueList ids = loop.getInductionVars();
  std::ranges::reverse(ids);
  answerQueries(loop.getBody()->without_terminator(), ids, sizes);
  return loop;
}

/// A counter that starts low and takes steps of less than 2^56 is not counted:
/// before it could wrap, it would be past the end of any array.
static bool mayWrap(Integers &integers, scf::ForOp loop) {
  if (elementBitWidth(loop.getStep().getType()) < 64 || wantsLanes(loop) ||
      isOneInteger(loop.getStep()))
    return false;
  auto most = [&](Value bound) {
    Interval range = integers.rangeOf(bound);
    return loop.getUnsignedCmp() && range.min < 0 ? INT64_MAX : range.max;
  };
  int64_t step = most(loop.getStep());
  return most(loop.getUpperBound()) > INT64_MAX - std::max<int64_t>(step, 1) &&
         (step > int64_t{1} << 56 || most(loop.getLowerBound()) > int64_t{1}
                                                                      << 62);
}

void checks::countIterations(Integers &integers) {
  SmallVector<scf::ForOp> loops;
  integers.getFunction().walk([&](scf::ForOp loop) {
    if (mayWrap(integers, loop))
      loops.push_back(loop);
  });
  for (scf::ForOp loop : loops) {
    ImplicitLocOpBuilder b(loop.getLoc(), loop);
    Value lower = loop.getLowerBound(), step = loop.getStep();
    auto constant = [&](int64_t number) -> Value {
      return arith::ConstantOp::create(
          b, b.getIntegerAttr(step.getType(), number));
    };
    Value end =
        loop.getUnsignedCmp()
            ? b.createOrFold<arith::MaxUIOp>(loop.getUpperBound(), lower)
            : b.createOrFold<arith::MaxSIOp>(loop.getUpperBound(), lower);
    Value extent = b.createOrFold<arith::SubIOp>(end, lower);
    Value divisor = b.createOrFold<arith::MaxUIOp>(step, constant(1));
    loop.setUpperBound(arith::CeilDivUIOp::create(b, extent, divisor));
    loop.setLowerBound(constant(0));
    loop.setStep(constant(1));
    loop.setUnsignedCmp(false);
    b.setInsertionPointToStart(loop.getBody());
    auto scaled = arith::MulIOp::create(b, loop.getInductionVar(), step);
    loop.getInductionVar().replaceAllUsesExcept(
        arith::AddIOp::create(b, scaled, lower), scaled);
  }
}
