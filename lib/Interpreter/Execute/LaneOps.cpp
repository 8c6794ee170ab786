// Instructions that move lanes about without computing on them.

#include "lib/Interpreter/Execute/Handlers.h"

#include <algorithm>

namespace multiramp::interp {

using Op = const Instruction &;

const Instruction *handlers::copy(Op op, Lane *frame, Executor &) {
  for (uint32_t k = 0; k < op.lanes; ++k)
    frame[op.result + k] = frame[op.a + k];
  return &op + 1;
}

const Instruction *handlers::permute(Op op, Lane *frame, Executor &) {
  std::ranges::transform(op.list, frame + op.result,
                         [&](Slot slot) { return frame[slot]; });
  return &op + 1;
}

const Instruction *handlers::select(Op op, Lane *frame, Executor &) {
  for (uint32_t k = 0; k < op.lanes; ++k) {
    Lane condition = frame[op.a + k];
    Lane chosen = frame[(condition.bits != 0 ? op.b : op.c) + k];
    frame[op.result + k] = {chosen.bits,
                            std::max(chosen.taint, condition.taint)};
  }
  return &op + 1;
}

const Instruction *handlers::repack(Op op, Lane *frame, Executor &) {
  unsigned from = op.type.width;
  unsigned to = op.resultType.width;
  for (uint32_t k = 0; k < op.lanes; ++k) {
    uint64_t bits = 0;
    Taint taint = 0;
    for (unsigned done = 0; done < to;) {
      uint64_t position = (uint64_t{k} * to) + done;
      Lane source = frame[op.a + (position / from)];
      unsigned skip = position % from;
      bits |= (op.type.asUnsigned(source.bits) >> skip) << done;
      taint = std::max(taint, source.taint);
      done += from - skip;
    }
    frame[op.result + k] = {op.resultType.wrap(bits), taint};
  }
  return &op + 1;
}

const Instruction *handlers::extractAt(Op op, Lane *frame, Executor &) {
  Lane position = frame[op.b];
  if (isPoison(position.taint))
    std::fill_n(frame + op.result, op.lanes, Lane{0, position.taint});
  else
    std::copy_n(frame + op.a + position.bits, op.lanes, frame + op.result);
  return &op + 1;
}

const Instruction *handlers::insertAt(Op op, Lane *frame, Executor &) {
  Lane position = frame[op.b];
  if (isPoison(position.taint))
    std::fill_n(frame + op.result, op.immediate, Lane{0, position.taint});
  else
    std::copy_n(frame + op.a, op.lanes, frame + op.result + position.bits);
  return &op + 1;
}

} // namespace multiramp::interp
