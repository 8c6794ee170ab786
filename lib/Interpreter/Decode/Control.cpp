// scf, cf and func.

#include "lib/Interpreter/Decode/Idioms.h"
#include "lib/Support/PrintFormat.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace multiramp::interp {

static void nest(Decoder &d, ValueRange variables, ArrayRef<LoopBounds> ranges,
                 function_ref<void()> body) {
  if (variables.empty())
    return body();
  Instruction loop = {.handler = handlers::beginLoop,
                      .result = d.define(variables.front()),
                      .a = ranges.front().lower,
                      .b = ranges.front().upper,
                      .c = ranges.front().step,
                      .type = elementOf(variables.front().getType()),
                      .flags = ranges.front().flags};
  size_t begin = d.emit(loop);
  nest(d, variables.drop_front(), ranges.drop_front(), body);
  loop.handler = handlers::repeatLoop;
  loop.immediate = d.distanceTo(begin + 1);
  d.emit(loop);
  d.land(begin);
}

void loopNest(Decoder &d, ValueRange inductionVariables,
              ArrayRef<LoopBounds> ranges, function_ref<void()> body) {
  // A later dimension's step counts even if an earlier dimension is empty.
  for (const LoopBounds &range :
       llvm::drop_begin(ranges, ranges.empty() ? 0 : 1))
    d.require(d.compare(Greater, range.step, d.constant(0)),
              "has a step of {}, which is below 1", {range.step});
  if (!d.linker.options.observer)
    return nest(d, inductionVariables, ranges, body);
  d.emit({.handler = handlers::noteLoopEntry});
  nest(d, inductionVariables, ranges, [&] {
    d.emit({.handler = handlers::noteIteration,
            .list = d.laneSlots(inductionVariables)});
    body();
  });
  d.emit({.handler = handlers::noteLoopExit});
}

/// Runs `region`, and puts what it yields in the slots from `results` on.
static void yieldInto(Decoder &d, Region &region, Slot results) {
  d.decodeBody(region.front());
  d.assign(results, d.laneSlots(region.front().back().getOperands()));
}

void carryingLoop(Decoder &d, Operation *loop, LoopBounds range,
                  ValueRange initial) {
  Region &body = loop->getRegion(0);
  Slot carried = d.define(loop->getResults());
  d.bind(body.getArguments().drop_front(), carried);
  d.assign(carried, d.laneSlots(initial));
  loopNest(d, body.getArguments().take_front(), range,
           [&] { yieldInto(d, body, carried); });
}

void conditional(Decoder &d, Operation *op, Slot condition) {
  Slot results = d.define(op->getResults());
  auto ifTrue = [&] { yieldInto(d, op->getRegion(0), results); };
  if (op->getRegion(1).empty())
    return d.branch(condition, ifTrue);
  d.branch(condition, ifTrue, [&] { yieldInto(d, op->getRegion(1), results); });
}

static void decodeFor(Decoder &d, scf::ForOp op) {
  carryingLoop(d, op,
               {d.slotOf(op.getLowerBound()), d.slotOf(op.getUpperBound()),
                d.slotOf(op.getStep()),
                static_cast<uint8_t>(op.getUnsignedCmp() ? Unsigned : 0)},
               op.getInitArgs());
}

static void decodeIf(Decoder &d, scf::IfOp op) {
  conditional(d, op, d.slotOf(op.getCondition()));
}

static void decodeWhile(Decoder &d, scf::WhileOp op) {
  Slot carried = d.define(op.getBeforeArguments());
  Slot results = d.define(op.getResults());
  d.bind(op.getAfterArguments(), results);
  d.assign(carried, d.laneSlots(op.getInits()));

  size_t top = d.position();
  d.decodeBody(*op.getBeforeBody());
  scf::ConditionOp test = op.getConditionOp();
  d.assign(results, d.laneSlots(test.getArgs()));
  d.branch(d.slotOf(test.getCondition()), [&] {
    yieldInto(d, op.getAfter(), carried);
    d.emit({.handler = handlers::jump, .immediate = d.distanceTo(top)});
  });
}

static SmallVector<LoopBounds> rangesOf(Decoder &d, LoopLikeOpInterface loop) {
  auto [lower, upper, step] =
      std::tuple(*loop.getLoopLowerBounds(), *loop.getLoopUpperBounds(),
                 *loop.getLoopSteps());
  SmallVector<LoopBounds> ranges;
  for (size_t k = 0; k < step.size(); ++k)
    ranges.push_back(
        {d.indexSlot(lower[k]), d.indexSlot(upper[k]), d.indexSlot(step[k])});
  return ranges;
}

static void decodeParallel(Decoder &d, scf::ParallelOp op) {
  d.assign(d.define(op.getResults()), d.laneSlots(op.getInitVals()));
  loopNest(d, op.getInductionVars(), rangesOf(d, op), [&] {
    d.decodeBody(*op.getBody());
    Operation &reduction = op.getBody()->back();
    for (auto [total, value, combiner] :
         llvm::zip(op.getResults(), reduction.getOperands(),
                   reduction.getRegions())) {
      d.bind(combiner.getArgument(0), d.slotOf(total));
      d.bind(combiner.getArgument(1), d.slotOf(value));
      yieldInto(d, combiner, d.slotOf(total));
    }
  });
}

static void decodeForall(Decoder &d, scf::ForallOp op) {
  loopNest(d, op.getInductionVars(), rangesOf(d, op),
           [&] { d.decodeBody(*op.getBody()); });
}

static void decodeSwitch(Decoder &d, scf::IndexSwitchOp op) {
  Slot results = d.define(op.getResults());
  SmallVector<size_t> exits;
  for (size_t k = 0; k < op.getNumCases(); ++k)
    d.branch(
        d.compare(Equal, d.slotOf(op.getArg()), d.constant(op.getCases()[k])),
        [&] {
          yieldInto(d, op.getCaseRegions()[k], results);
          exits.push_back(d.emit({.handler = handlers::jump}));
        });
  yieldInto(d, op.getDefaultRegion(), results);
  for (size_t jump : exits)
    d.land(jump);
}

template <typename OpT>
static void decodeRegion(Decoder &d, OpT op) {
  Operation &last = op->getRegion(0).front().back();
  if (!isa<scf::YieldOp, memref::AllocaScopeReturnOp>(last)) {
    d.moveTo(&last);
    return d.refuse("is not an op that the interpreter knows");
  }
  yieldInto(d, op->getRegion(0), d.define(op.getResults()));
}

static void decodeCall(Decoder &d, func::CallOp op) {
  auto callee = d.linker.symbols.lookupNearestSymbolFrom<FunctionOpInterface>(
      op, op.getCalleeAttr());
  d.emit({.handler = handlers::call,
          .result = d.define(op.getResults()),
          .immediate = d.linker.numberOf(callee),
          .list = d.laneSlots(op.getOperands())});
}

/// The report takes the message from the op.
static void decodeAssert(Decoder &d, cf::AssertOp op) {
  d.require(d.slotOf(op.getArg()), "");
}

static void decodePrint(Decoder &d, gpu::PrintfOp op) {
  Result<PrintFormat> format = PrintFormat::parse(op.getFormat());
  auto suits = [](const PrintedValue &printed, Type type) {
    return printed.kind == PrintedValue::Kind::Float ? isa<FloatType>(type)
                                                     : type.isIntOrIndex();
  };
  if (!format ||
      !std::ranges::equal(format->values,
                          llvm::to_vector(op.getArgs().getTypes()), suits))
    return d.refuse("has a format that does not suit its operands");
  for (auto [position, value] : llvm::enumerate(op.getArgs()))
    d.emit({.handler = handlers::print,
            .a = d.slotOf(value),
            .type = elementOf(value.getType()),
            .immediate = static_cast<int64_t>(position),
            .text = op.getFormat()});
  d.emit({.handler = handlers::print, .text = op.getFormat()});
}

void addControlOps(OpTable &table) {
  table.addAll(decodeFor, decodeIf, decodeWhile, decodeParallel, decodeForall,
               decodeSwitch, decodeRegion<scf::ExecuteRegionOp>,
               decodeRegion<memref::AllocaScopeOp>, decodeCall, decodeAssert,
               decodePrint);
}

} // namespace multiramp::interp
