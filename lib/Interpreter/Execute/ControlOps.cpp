// Jumps, loops, calls and checks.

#include "lib/Interpreter/Execute/Executor.h"
#include "lib/Interpreter/Execute/Handlers.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/Twine.h"

namespace multiramp::interp {

using Op = const Instruction &;

static constexpr size_t kMostCalls = 10000;
static constexpr size_t kMostStackLanes = size_t{1} << 26;

/// Whether the induction variable is below the upper bound.
static bool isInRange(Op op, const Lane *frame) {
  int64_t value = frame[op.result].bits;
  int64_t bound = frame[op.b].bits;
  if (op.flags & Unsigned)
    return op.type.asUnsigned(value) < op.type.asUnsigned(bound);
  return value < bound;
}

/// Replaces each {} with the next lane that `op` lists, and {{ with {.
static std::string fillPlaceholders(Op op, const Lane *frame) {
  std::string filled;
  auto slot = op.list.begin();
  for (llvm::StringRef rest = op.text; !rest.empty();) {
    if (rest.consume_front("{{")) {
      filled += '{';
    } else if (slot != op.list.end() && rest.consume_front("{}")) {
      filled += std::to_string(frame[*slot++].bits);
    } else {
      filled += rest.front();
      rest = rest.drop_front();
    }
  }
  return filled;
}

const Instruction *handlers::jump(Op op, Lane *, Executor &executor) {
  return op.immediate > 0 ? &op + op.immediate : executor.jumpBack(op);
}

const Instruction *handlers::jumpUnless(Op op, Lane *frame,
                                        Executor &executor) {
  Lane condition = frame[op.a];
  if (isPoison(condition.taint))
    return executor.failTainted(op.site, "a condition", condition.taint);
  return &op + (condition.bits != 0 ? 1 : op.immediate);
}

const Instruction *handlers::beginLoop(Op op, Lane *frame, Executor &executor) {
  for (Slot bound : {op.a, op.b})
    if (frame[bound].taint != 0)
      return executor.failTainted(op.site, "a bound", frame[bound].taint);
  Lane step = frame[op.c];
  if (step.taint != 0)
    return executor.failTainted(op.site, "a step", step.taint);
  if (op.flags & Unsigned ? step.bits == 0 : step.bits < 1)
    return executor.fail(op.site, "has a step of " + llvm::Twine(step.bits) +
                                      ", which is below 1");
  frame[op.result] = frame[op.a];
  return &op + (isInRange(op, frame) ? 1 : op.immediate);
}

const Instruction *handlers::repeatLoop(Op op, Lane *frame,
                                        Executor &executor) {
  // Comparing distances is right even where one more step would overflow.
  uint64_t value = op.type.asUnsigned(frame[op.result].bits);
  uint64_t step = op.type.asUnsigned(frame[op.c].bits);
  int64_t rest = op.type.wrap(op.type.asUnsigned(frame[op.b].bits) - value);
  if (op.type.asUnsigned(rest) <= step)
    return &op + 1;
  frame[op.result].bits = op.type.wrap(value + step);
  return executor.jumpBack(op);
}

const Instruction *handlers::call(Op op, Lane *, Executor &executor) {
  Thread &thread = executor.thread();
  if (thread.depth() >= kMostCalls || thread.lanesInUse() >= kMostStackLanes)
    return executor.fail(op.site, "nests calls too deeply for the interpreter");
  thread.push(executor.program.functions[op.immediate], op);
  return executor.stop(Executor::Stop::ChangedFrame);
}

const Instruction *handlers::exit(Op op, Lane *frame, Executor &executor) {
  Thread &thread = executor.thread();
  bool isOutermost = thread.depth() == 1;
  if (isOutermost)
    for (Slot slot : op.list)
      if (isPoison(frame[slot].taint))
        return executor.failTainted(op.site, "a result", frame[slot].taint);
  thread.pop(op);
  return executor.stop(isOutermost ? Executor::Stop::Finished
                                   : Executor::Stop::ChangedFrame);
}

const Instruction *handlers::require(Op op, Lane *frame, Executor &executor) {
  Lane condition = frame[op.a];
  if (isPoison(condition.taint))
    return executor.failTainted(op.site, "an operand", condition.taint);
  if (condition.bits == 0)
    return executor.fail(op.site, fillPlaceholders(op, frame));
  return &op + 1;
}

const Instruction *handlers::requireSound(Op op, Lane *frame,
                                          Executor &executor) {
  for (Slot slot : op.list)
    if (frame[slot].taint != 0)
      return executor.failTainted(op.site, op.text, frame[slot].taint);
  return &op + 1;
}

const Instruction *handlers::noteLoopEntry(Op op, Lane *, Executor &executor) {
  executor.observer->enteredLoop(executor.program.sites[op.site]);
  return &op + 1;
}

const Instruction *handlers::noteIteration(Op op, Lane *frame,
                                           Executor &executor) {
  llvm::SmallVector<int64_t, 4> values;
  for (Slot slot : op.list)
    values.push_back(frame[slot].bits);
  executor.observer->beganIteration(values);
  return &op + 1;
}

const Instruction *handlers::noteLoopExit(Op op, Lane *, Executor &executor) {
  executor.observer->leftLoop();
  return &op + 1;
}

} // namespace multiramp::interp
