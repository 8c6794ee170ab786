#include "lib/Runtime/HostProgram/Arithmetic.h"
#include "lib/Runtime/HostProgram/Builder.h"
#include "lib/Runtime/HostProgram/Specialize.h"
#include "lib/Support/Numbers.h"
#include "test/Unit/Runtime/Support/LazyFixture.h"

#include <cmath>

namespace multiramp::test {
namespace {

using namespace host;
using enum ElementType;

/// Functions of (in, out, count), made of the kernel that adds.
class HostProgram : public LazyFixture {
protected:
  void dispatchAdd(PointerRegister from, PointerRegister to, int32_t addend) {
    b.dispatch(0, {n, one, one}, {one, one, one},
               {bufferField(from, Access::Read), scalarField(n, I64),
                bufferField(to, Access::Write), scalarField(n, I64),
                scalarField(b.constant(I32, addend), I32)});
  }
  PointerRegister temporary() {
    return b.allocate(b.binary(BinaryOp::MulSaturated, Index, n, b.index(4)));
  }
  void beginRepeat() {
    ScalarRegister left = b.variable();
    b.assign(left, count);
    b.beginLoop();
    b.breakUnless(left);
    b.assign(left, b.binary(BinaryOp::Sub, I32, left, one));
  }
  Kernel finish(std::vector<ElementType> results = {}) {
    Artifact artifact = makeAddArtifact();
    artifact.kind = EntryKind::Function;
    artifact.signature.results = std::move(results);
    artifact.hostProgram = b.finish().encode();
    artifact.globals = globals;
    return must(device.load(artifact, linkTo(addKernel)));
  }

  std::vector<SharedBytes> globals;
  BytecodeWriter b;
  PointerRegister in = b.bufferParameter(0), out = b.bufferParameter(1);
  ScalarRegister count = b.scalarParameter(2), n = b.size(1, 0),
                 one = b.index(1);
};

TEST_F(HostProgram, ALoopOfLaunchesIsOneBatchWithOneTemporary) {
  dispatchAdd(in, out, 0);
  beginRepeat();
  PointerRegister between = temporary();
  dispatchAdd(out, between, 1);
  dispatchAdd(between, out, 2);
  b.endLoop();
  Kernel function = finish();
  Buffer x = make(iota(4)), y = zeros();
  must(queue.call(function, {x, y, 10}));
  must(queue.call(function, {y, y, 10}));
  EXPECT_EQ(readInts(y), iota(4, 60));
  EXPECT_EQ(queue.getStatistics(), (QueueStatistics{42, 1, 41}));
  EXPECT_EQ(device.getMemoryStatistics().allocations, 3);
}

TEST_F(HostProgram, LoadingLeavesOnlyWhatDependsOnTheCall) {
  ScalarRegister zero = b.binary(BinaryOp::Sub, Index, one, one);
  PointerRegister start = b.view(in, zero);
  n = b.binary(BinaryOp::Mul, Index, one, n);
  b.binary(BinaryOp::Add, Index, n, b.limit(Limit::MaxGroupCountX));
  b.beginIf(count);
  dispatchAdd(start, out, 5);
  b.endIf();
  b.free(start);
  Bytecode program = BytecodeWriter(b).finish();
  specialize(program, device.getInfo().limits);
  std::vector<Opcode> left;
  std::ranges::transform(program.instructions, std::back_inserter(left),
                         &HostInstruction::opcode);
  EXPECT_EQ(left,
            (std::vector{Opcode::Buffer, Opcode::Buffer, Opcode::Parameter,
                         Opcode::Size, Opcode::JumpUnless, Opcode::Dispatch}));

  Kernel function = finish();
  Buffer x = make(iota(4)), y = zeros();
  must(queue.call(function, {x, y, 1}));
  must(queue.call(function, {y, y, 0}));
  EXPECT_EQ(readInts(y), iota(4, 5));
}

TEST_F(HostProgram, ARepeatedCallFollowsItsArguments) {
  beginRepeat();
  dispatchAdd(in, out, 1);
  b.endLoop();
  Kernel function = finish();
  Buffer x = make(iota(4)), y = make(iota(4));
  for (int round = 0; round < 4; ++round)
    must(queue.call(function, {x, x, 2}));
  for (int round = 0; round < 4; ++round)
    must(queue.call(function, {x, x, 3}));
  for (int round = 0; round < 4; ++round)
    must(queue.call(function, {y, y, 3}));
  EXPECT_EQ(readInts(x), iota(4, 20));
  EXPECT_EQ(readInts(y), iota(4, 12));
  EXPECT_EQ(queue.getStatistics(), (QueueStatistics{32, 1, 30}));

  // The pool gives the same address to each round's new buffer.
  for (int32_t round = 0; round < 4; ++round) {
    Buffer fresh = make(iota(4, round));
    must(queue.call(function, {fresh, fresh, 1}));
    EXPECT_EQ(readInts(fresh), iota(4, round + 1));
  }
}

TEST_F(HostProgram, ARepeatedCallReadsMemoryAgain) {
  b.beginIf(b.compare(Less, I32, b.load(out, I32), count));
  dispatchAdd(in, out, 1);
  b.endIf();
  Kernel function = finish();
  Buffer x = make(iota(4));
  for (int round = 0; round < 8; ++round)
    must(queue.call(function, {x, x, 5}));
  EXPECT_EQ(readInts(x), iota(4, 5));
}

TEST_F(HostProgram, ALoopMaySwapItsBuffers) {
  PointerRegister front = temporary(), back = temporary(),
                  spare = b.pointerVariable();
  dispatchAdd(in, front, 0);
  beginRepeat();
  dispatchAdd(front, back, 1);
  b.assign(spare, front);
  b.assign(front, back);
  b.assign(back, spare);
  b.endLoop();
  b.free(back);
  b.free(spare);
  dispatchAdd(in, temporary(), 100);
  b.copy(front, out, b.index(16));
  Ints y(4);
  must(queue.call(finish(), {iota(4), y, 3}));
  EXPECT_EQ(y, iota(4, 3));
}

TEST_F(HostProgram, WaitsOnlyForAValueThatItLoads) {
  b.beginLoop();
  dispatchAdd(out, out, 3);
  ScalarRegister last = b.load(b.view(out, b.index(12)), I32);
  b.breakUnless(b.compare(Less, I32, last, count));
  b.endLoop();
  b.store(last, b.result(0), I32);
  Buffer x = make(iota(4)), result = must(device.allocate(I32, {}));
  must(queue.call(finish({I32}), {x, x, 8}, {result}));
  EXPECT_EQ(log(), "DSWDSWC");
  EXPECT_EQ(readInts(result), Ints{9});
}

TEST_F(HostProgram, BranchesAndReadsGlobals) {
  globals = {SharedBytes::copyOf({"\7\0\0\0\11\0\0\0", 8})};
  PointerRegister table = b.global(0);
  PointerRegister first = b.result(0);
  b.beginIf(count);
  b.copy(table, first, b.index(4));
  b.beginElse();
  b.store(b.load(b.view(table, b.index(4)), I32), first, I32);
  b.endIf();
  controls.isStaged = true;
  Kernel function = finish({I32});
  Ints none;
  for (int32_t condition : {0, 1}) {
    int32_t result = 0;
    must(queue.call(function, {none, none, condition}, {&result}));
    EXPECT_EQ(result, condition ? 7 : 9);
  }
  EXPECT_ERROR(queue.call(function, {none, none, 0}), "has 1 result");
}

TEST_F(HostProgram, HostArraysOverlapOnTheDeviceAsOnTheHost) {
  dispatchAdd(in, out, 1);
  Ints values(5);
  std::span all(values);
  must(queue.call(finish(), {all.first(4), all.last(4), 0}));
  EXPECT_EQ(values, iota(5));
}

TEST_F(HostProgram, AnOverlappingCopyMoves) {
  PointerRegister shifted = b.view(out, b.index(4));
  b.copy(out, shifted, b.index(12));
  Ints values = iota(4);
  must(queue.call(finish(), {values, values, 0}));
  EXPECT_EQ(values, (Ints{0, 0, 1, 2}));
}

TEST_F(HostProgram, ARefusalLosesNothingButAFailureHalfwaySpoilsOutputs) {
  auto size = b.size(0, 0);
  b.check(b.compare(Less | Equal, Index, n, size), "'{{}' has size {}, not {}",
          {size, n});
  dispatchAdd(in, out, 1);
  b.binary(BinaryOp::DivS, I32, count, count);
  Kernel function = finish();
  Buffer x = zeros(), y = make(iota(4));
  EXPECT_ERROR(queue.call(function, {zeros(3), y, 1}),
               "'{}' has size 3, not 4");
  EXPECT_EQ(readInts(y), iota(4));
  EXPECT_ERROR(queue.call(function, {x, y, 0}), "division by zero");
  EXPECT_ERROR(y.read<int32_t>(), "division by zero");
  EXPECT_EQ(readInts(x), Ints(4));
}

TEST_F(HostProgram, StaysInsideItsBuffers) {
  auto when = [&](int value, const auto &body) {
    b.beginIf(b.compare(Equal, I32, count, b.constant(I32, value)));
    body();
    b.endIf();
  };
  when(0, [&] { b.load(b.view(in, b.index(13)), I32); });
  when(1, [&] { b.load(b.view(in, b.index(INT64_MIN)), I8); });
  when(2, [&] { b.store(one, in, I32); });
  when(3, [&] { dispatchAdd(in, b.pointerVariable(), 0); });
  when(4, [&] { b.allocate(b.index(-1)); });
  when(5, [&] { b.allocate(b.index(INT64_MAX)); });
  Kernel function = finish();
  Buffer x = zeros();
  int value = 0;
  for (const char *text : {"outside a buffer of 16", "outside a buffer",
                           "read-only", "has freed", "negative", "limit"})
    EXPECT_ERROR(queue.call(function, {x, x, value++}), text);
}

int64_t run(BinaryOp op, ElementType type, uint64_t a, uint64_t b) {
  uint64_t result = 0;
  EXPECT_TRUE(evaluate(op, type, a, b, result));
  return isFloat(type) ? static_cast<int64_t>(result)
                       : signExtend(type, result);
}

TEST(HostArithmetic, BytesAgreeWithWiderArithmetic) {
  using enum BinaryOp;
  for (int a = -128; a < 128; a += 3) {
    for (int b = -128; b < 128; b += b == -1 ? 2 : 1) {
      int ua = a & 255, ub = b & 255, shift = b & 7;
      double exact = static_cast<double>(a) / b;
      const std::pair<BinaryOp, int> expected[] = {
          {Add, a + b},
          {Sub, a - b},
          {Mul, a * b},
          {AddSaturated, std::clamp(a + b, -128, 127)},
          {MulSaturated, std::clamp(a * b, -128, 127)},
          {DivS, a / b},
          {DivU, ua / ub},
          {RemS, a % b},
          {RemU, ua % ub},
          {CeilDivS, std::ceil(exact)},
          {CeilDivU, (ua + ub - 1) / ub},
          {FloorDivS, std::floor(exact)},
          {MinS, std::min(a, b)},
          {MaxS, std::max(a, b)},
          {MinU, std::min(ua, ub)},
          {MaxU, std::max(ua, ub)},
          {And, a & b},
          {Or, a | b},
          {Xor, a ^ b},
          {Shl, ua << shift},
          {ShrS, a >> shift},
          {ShrU, ua >> shift}};
      for (auto [op, value] : expected)
        ASSERT_EQ(run(op, I8, ua, op >= Shl ? shift : ub),
                  static_cast<int8_t>(value))
            << static_cast<int>(op) << " on " << a << " and " << b;
      ASSERT_EQ(compare(Less, I8, ua, ub), a < b);
      ASSERT_EQ(compare(Greater | Equal | AsUnsigned, I8, ua, ub), ua >= ub);
    }
  }
}

TEST(HostArithmetic, WordsSaturateAndNeverTrap) {
  EXPECT_EQ(run(BinaryOp::DivS, I64, INT64_MIN, -1), INT64_MIN);
  EXPECT_EQ(run(BinaryOp::MulSaturated, Index, INT64_MAX, -2), INT64_MIN);
  EXPECT_EQ(run(BinaryOp::AddSaturated, Index, INT64_MAX, 1), INT64_MAX);
  EXPECT_EQ(convert(1, I1, I32, /*isSigned=*/true), 0xffffffffU);
  EXPECT_EQ(convert(encodeFloat(F32, -2.9), F32, I16, true), 0xfffeU);
}

TEST(HostArithmetic, FloatsKeepNaNsAndSignedZeros) {
  int64_t nan = 0x7fc00000, minusZero = 0x80000000, two = 0x40000000;
  EXPECT_EQ(run(BinaryOp::MinimumF, F32, 0, minusZero), minusZero);
  EXPECT_EQ(run(BinaryOp::MaximumF, F32, minusZero, 0), 0);
  EXPECT_EQ(run(BinaryOp::MaximumF, F32, two, nan), nan);
  EXPECT_EQ(run(BinaryOp::MaxNumF, F32, nan, two), two);
  EXPECT_TRUE(compare(Equal, F32, 0, minusZero));
  EXPECT_FALSE(compare(Less | Equal | Greater, F32, nan, nan));
}

} // namespace
} // namespace multiramp::test
