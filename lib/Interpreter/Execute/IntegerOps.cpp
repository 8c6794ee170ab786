// Elementwise ops on integers. Each is a function of single lanes, which a
// template turns into a handler.

#include "lib/Interpreter/Execute/Executor.h"
#include "lib/Interpreter/Execute/Handlers.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"

#include <algorithm>

namespace multiramp::interp {
namespace {

using Op = const Instruction &;
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

Lane poisonIf(bool condition, Op op, int64_t bits) {
  return {bits, condition ? op.site : 0};
}

/// Wraps the result of an op. `asSigned` is the true result for signed
/// operands, and `asUnsigned` gives the one for unsigned operands.
template <typename Fn>
Lane wrapped(Op op, Wide asSigned, Fn asUnsigned) {
  NumberType type = op.resultType;
  int64_t bits = type.wrap(static_cast<uint64_t>(asSigned));
  if ((op.flags & NoUnsignedWrap) && asUnsigned() != type.asUnsigned(bits))
    return {bits, op.site};
  return poisonIf((op.flags & NoSignedWrap) && asSigned != bits, op, bits);
}

UnsignedWide wide(Op op, int64_t x) { return op.type.asUnsigned(x); }

Lane add(Op op, int64_t x, int64_t y) {
  return wrapped(op, Wide(x) + y, [&] { return wide(op, x) + wide(op, y); });
}
Lane subtract(Op op, int64_t x, int64_t y) {
  return wrapped(op, Wide(x) - y, [&] { return wide(op, x) - wide(op, y); });
}
Lane multiply(Op op, int64_t x, int64_t y) {
  return wrapped(op, Wide(x) * y, [&] { return wide(op, x) * wide(op, y); });
}
Lane signedHigh(Op op, int64_t x, int64_t y) {
  return {static_cast<int64_t>((Wide(x) * y) >> op.type.width)};
}
Lane unsignedHigh(Op op, int64_t x, int64_t y) {
  return {op.type.wrap(
      static_cast<uint64_t>((wide(op, x) * wide(op, y)) >> op.type.width))};
}
Lane carryOut(Op op, int64_t x, int64_t y) {
  return {-static_cast<int64_t>((wide(op, x) + wide(op, y)) >> op.type.width)};
}

Lane bitAnd(Op, int64_t x, int64_t y) { return {x & y}; }
Lane bitOr(Op, int64_t x, int64_t y) { return {x | y}; }
Lane bitXor(Op, int64_t x, int64_t y) { return {x ^ y}; }

// Sign extension keeps the unsigned order too.
bool isBelow(int64_t x, int64_t y) {
  return static_cast<uint64_t>(x) < static_cast<uint64_t>(y);
}
Lane signedMin(Op, int64_t x, int64_t y) { return {std::min(x, y)}; }
Lane signedMax(Op, int64_t x, int64_t y) { return {std::max(x, y)}; }
Lane unsignedMin(Op, int64_t x, int64_t y) { return {std::min(x, y, isBelow)}; }
Lane unsignedMax(Op, int64_t x, int64_t y) { return {std::max(x, y, isBelow)}; }

Lane shiftLeft(Op op, int64_t x, int64_t y) {
  if (!isBelow(y, op.type.width))
    return poisonIf(op.flags & Lowered, op, 0);
  return wrapped(op, Wide(x) << y, [&] { return wide(op, x) << y; });
}
template <bool IsSigned>
Lane shiftRight(Op op, int64_t x, int64_t y) {
  if (!isBelow(y, op.type.width))
    return poisonIf(op.flags & Lowered, op, IsSigned ? x >> 63 : 0);
  int64_t bits = IsSigned ? x >> y : op.type.wrap(op.type.asUnsigned(x) >> y);
  bool losesBits = std::countr_zero(static_cast<uint64_t>(x)) < y;
  return poisonIf((op.flags & Exact) && losesBits, op, bits);
}

Lane divideSigned(Op op, int64_t x, int64_t y) {
  return poisonIf((op.flags & Exact) && x % y != 0, op, x / y);
}
Lane divideFloor(Op, int64_t x, int64_t y) {
  return {(x / y) - (x % y != 0 && (x < 0) != (y < 0) ? 1 : 0)};
}
Lane divideCeil(Op, int64_t x, int64_t y) {
  return {(x / y) + (x % y != 0 && (x < 0) == (y < 0) ? 1 : 0)};
}
Lane remainderSigned(Op, int64_t x, int64_t y) { return {x % y}; }
Lane remainderFloor(Op, int64_t x, int64_t y) {
  int64_t rest = x % y;
  return {rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest};
}
Lane remainderUnsigned(Op op, int64_t x, int64_t y) {
  return {op.type.wrap(op.type.asUnsigned(x) % op.type.asUnsigned(y))};
}
Lane divideUnsigned(Op op, int64_t x, int64_t y) {
  return poisonIf((op.flags & Exact) && remainderUnsigned(op, x, y).bits != 0,
                  op,
                  op.type.wrap(op.type.asUnsigned(x) / op.type.asUnsigned(y)));
}
Lane divideCeilUnsigned(Op op, int64_t x, int64_t y) {
  if (x == 0)
    return {0};
  return {
      op.type.wrap(((op.type.asUnsigned(x) - 1) / op.type.asUnsigned(y)) + 1)};
}

Lane power(Op op, int64_t x, int64_t y) {
  if (y < 0 && x != 1 && x != -1)
    return {0};
  uint64_t product = 1;
  auto square = static_cast<uint64_t>(x);
  for (auto rest = static_cast<uint64_t>(y); rest != 0; rest >>= 1) {
    product *= (rest & 1) != 0 ? square : 1;
    square *= square;
  }
  return {op.type.wrap(product)};
}

Lane absolute(Op op, int64_t x) {
  auto bits = static_cast<uint64_t>(x);
  return {op.type.wrap(x < 0 ? -bits : bits)};
}
Lane leadingZeros(Op op, int64_t x) {
  return {op.type.wrap(op.type.width - std::bit_width(op.type.asUnsigned(x)))};
}
Lane trailingZeros(Op op, int64_t x) {
  return {op.type.wrap(x == 0 ? op.type.width
                              : std::countr_zero(static_cast<uint64_t>(x)))};
}
Lane countOnes(Op op, int64_t x) {
  return {op.type.wrap(std::popcount(op.type.asUnsigned(x)))};
}
Lane castSigned(Op op, int64_t x) {
  return wrapped(op, x, [&] { return wide(op, x); });
}
Lane castUnsigned(Op op, int64_t x) {
  return {op.resultType.wrap(op.type.asUnsigned(x))};
}

template <Lane (*Fn)(Op, int64_t)>
const Instruction *unary(Op op, Lane *frame, Executor &) {
  for (uint32_t k = 0; k < op.lanes; ++k) {
    Lane x = frame[op.a + k];
    Lane result = Fn(op, x.bits);
    frame[op.result + k] = {result.bits, std::max(result.taint, x.taint)};
  }
  return &op + 1;
}

template <Lane (*Fn)(Op, int64_t, int64_t)>
const Instruction *binary(Op op, Lane *frame, Executor &) {
  for (uint32_t k = 0; k < op.lanes; ++k) {
    Lane x = frame[op.a + k];
    Lane y = frame[op.b + k];
    Lane result = Fn(op, x.bits, y.bits);
    frame[op.result + k] = {result.bits,
                            std::max(result.taint, std::max(x.taint, y.taint))};
  }
  return &op + 1;
}

/// Poison may stand for any number, so it fails wherever some number would.
template <Lane (*Fn)(Op, int64_t, int64_t), bool IsSigned>
const Instruction *division(Op op, Lane *frame, Executor &executor) {
  for (uint32_t k = 0; k < op.lanes; ++k) {
    Lane x = frame[op.a + k];
    Lane y = frame[op.b + k];
    if (isPoison(y.taint))
      return executor.failTainted(op.site, "a divisor", y.taint);
    if (y.bits == 0)
      return executor.fail(op.site, "divides by zero");
    if (!IsSigned || y.bits != -1)
      continue;
    if (isPoison(x.taint))
      return executor.failTainted(op.site, "a dividend, over -1,", x.taint);
    if (x.bits == op.type.signBit())
      return executor.fail(op.site, "overflows: it divides " +
                                        llvm::Twine(x.bits) + " by -1");
  }
  return binary<Fn>(op, frame, executor);
}

const Instruction *compare(Op op, Lane *frame, Executor &) {
  for (uint32_t k = 0; k < op.lanes; ++k) {
    Lane x = frame[op.a + k];
    Lane y = frame[op.b + k];
    bool less = op.flags & Unsigned ? isBelow(x.bits, y.bits) : x.bits < y.bits;
    Relation unequal = less ? Less : Greater;
    Relation relation = x.bits == y.bits ? Equal : unequal;
    frame[op.result + k] = {op.immediate & relation ? -1 : 0,
                            std::max(x.taint, y.taint)};
  }
  return &op + 1;
}

} // namespace

const Instruction *handlers::signedHighProduct(Op op, Lane *frame,
                                               Executor &executor) {
  return binary<signedHigh>(op, frame, executor);
}

const Instruction *handlers::unsignedHighProduct(Op op, Lane *frame,
                                                 Executor &executor) {
  return binary<unsignedHigh>(op, frame, executor);
}

const Instruction *handlers::carry(Op op, Lane *frame, Executor &executor) {
  return binary<carryOut>(op, frame, executor);
}

const Instruction *handlers::floorMod(Op op, Lane *frame, Executor &executor) {
  return division<remainderFloor, true>(op, frame, executor);
}

Handler handlers::findIntegerOp(std::string_view name) {
  static const llvm::StringMap<Handler> ops = {
      {"arith.addi", binary<add>},
      {"arith.andi", binary<bitAnd>},
      {"arith.bitcast", copy},
      {"arith.ceildivsi", division<divideCeil, true>},
      {"arith.ceildivui", division<divideCeilUnsigned, false>},
      {"arith.cmpi", compare},
      {"arith.divsi", division<divideSigned, true>},
      {"arith.divui", division<divideUnsigned, false>},
      {"arith.extsi", copy},
      {"arith.extui", unary<castUnsigned>},
      {"arith.floordivsi", division<divideFloor, true>},
      {"arith.index_cast", unary<castSigned>},
      {"arith.index_castui", unary<castUnsigned>},
      {"arith.maxsi", binary<signedMax>},
      {"arith.maxui", binary<unsignedMax>},
      {"arith.minsi", binary<signedMin>},
      {"arith.minui", binary<unsignedMin>},
      {"arith.muli", binary<multiply>},
      {"arith.ori", binary<bitOr>},
      {"arith.remsi", division<remainderSigned, true>},
      {"arith.remui", division<remainderUnsigned, false>},
      {"arith.shli", binary<shiftLeft>},
      {"arith.shrsi", binary<shiftRight<true>>},
      {"arith.shrui", binary<shiftRight<false>>},
      {"arith.subi", binary<subtract>},
      {"arith.trunci", unary<castSigned>},
      {"arith.xori", binary<bitXor>},
      {"math.absi", unary<absolute>},
      {"math.ctlz", unary<leadingZeros>},
      {"math.ctpop", unary<countOnes>},
      {"math.cttz", unary<trailingZeros>},
      {"math.ipowi", binary<power>},
  };
  return ops.lookup(name);
}

} // namespace multiramp::interp
