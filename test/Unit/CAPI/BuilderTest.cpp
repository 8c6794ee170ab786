#include "test/Unit/CAPI/Fixture.h"

namespace multiramp::test {
namespace {

using testing::ElementsAre;

class CAPIBuilder : public testing::Test {
protected:
  CAPIBuilder() { restart(); }

  void restart() { must(mrBuilderCreate("f", MR_FLOAT_EXACT, b.reset())); }
  MrValue number(int64_t value) { return mrBuilderInt(b, value); }
  MrValue get(MrArray variable) {
    return mrBuilderLoad(b, variable, nullptr, 0);
  }
  MrArray vector(MrType type = MR_I32) {
    MrParameter parameter = {.structSize = sizeof parameter,
                             .access = MR_READ_WRITE,
                             .layout = {type, 1}};
    return mrBuilderArrayParameter(b, &parameter);
  }
  Source finish() {
    Source source;
    must(mrBuilderFinish(b, source.reset()));
    return source;
  }
  /// Returns `result` from the function, and calls that.
  int64_t run(MrValue result, std::initializer_list<MrArgument> arguments) {
    mrBuilderResult(b, mrBuilderCast(b, MR_I64, result));
    Session session;
    must(session.call(session.compile(finish()), arguments));
    return session.result;
  }

  Builder b;
};

TEST_F(CAPIBuilder, Asserts) {
  MrValue n = mrBuilderScalarParameter(b, MR_I64, "n");
  mrBuilderAssert(b, mrBuilderBinary(b, MR_OP_NE, n, number(7)), "n is {7}");
  mrBuilderResult(b, n);
  Session session;
  Kernel kernel = session.compile(finish());
  EXPECT_ERROR(session.call(kernel, {mrArgumentFromInt(7)}),
               "assertion failed: n is {7}");
  must(session.call(kernel, {mrArgumentFromInt(8)}));
  EXPECT_EQ(session.result, 8);
}

TEST_F(CAPIBuilder, CallsAFunctionAndReturnsAView) {
  Builder negate;
  must(mrBuilderCreateFunction("negate", MR_FLOAT_EXACT, negate.reset()));
  MrValue operand = mrBuilderScalarParameter(negate, MR_I32, nullptr);
  mrBuilderResult(negate, mrBuilderBinary(negate, MR_OP_SATURATING_SUB,
                                          mrBuilderInt(negate, 0), operand));

  MrArray x = vector();
  MrValue i = mrBuilderBeginLoop(b, {number(3), number(-1), number(-1)});
  MrCallOperand argument = {mrBuilderLoad(b, x, &i, 1)}, result;
  mrBuilderBeginIf(b, mrBuilderBinary(b, MR_OP_EQ, argument.value, number(0)));
  mrBuilderBreak(b);
  mrBuilderEndIf(b);
  mrBuilderCall(b, negate, &argument, 1, &result, 1);
  negate.reset();
  mrBuilderStore(b, x, &i, 1, result.value);
  mrBuilderEndLoop(b);
  const MrValue sizes[] = {number(2), number(2)};
  mrBuilderArrayResult(
      b, mrBuilderTranspose(b, mrBuilderReshape(b, x, sizes, 2), nullptr, 0));

  Session session;
  MrCompileOptions options = {.structSize = sizeof options, .profile = true};
  Kernel kernel = session.compile(finish(), &options);
  MrParameter described = {.structSize = sizeof described};
  must(mrArtifactGetResult(mrKernelGetArtifact(kernel), 0, &described));
  ASSERT_TRUE(described.isArray);
  EXPECT_THAT(std::span(described.layout.sizes, described.layout.rank),
              testing::ElementsAre(2, 2));

  Ints host({1, 0, INT32_MIN, 4}), tooShort({1});
  Buffer returned;
  MrArgument given = host, place = mrArgumentFromPlace(returned.reset());
  must(mrQueueCall(session.queue, kernel, &given, 1, &place, 1));
  int32_t elements[4] = {};
  must(mrBufferRead(returned, elements, sizeof elements));
  EXPECT_THAT(elements, testing::ElementsAre(1, INT32_MAX, 0, -4));

  Owner<MrProfile, mrProfileDestroy> profile;
  must(mrQueueTakeProfile(session.queue, profile.reset()));
  MrNestTime nest = {.structSize = sizeof nest};
  must(mrProfileGetNest(profile, 0, &nest));
  EXPECT_GE(nest.runs, 1);
  EXPECT_ERROR(mrProfileGetNest(profile, mrProfileGetCount(profile), &nest),
               "there is no nest");

  MrBuffer *stale = returned;
  given = tooShort;
  place = mrArgumentFromPlace(&stale);
  EXPECT_ERROR(mrQueueCall(session.queue, kernel, &given, 1, &place, 1),
               "makes 4 elements out of 1");
  EXPECT_EQ(stale, nullptr);
}

TEST_F(CAPIBuilder, CombinesTwoValuesFromViewsOfATable) {
  const int64_t sizes[] = {2, 2};
  const uint32_t words[] = {0, 0, 0x01070503, 0x09000402};
  MrArray table = mrBuilderTable(b, MR_U32, sizes, 2, words, sizeof words);
  MrArray bytes = mrBuilderSlice(
      b, mrBuilderReinterpret(b, mrBuilderPick(b, table, 0, number(1)), MR_U8),
      0, {.end = number(7)});
  const MrArray variables[] = {mrBuilderVariable(b, number(0)),
                               mrBuilderVariable(b, number(0))};
  MrValue i = mrBuilderBeginLoop(b, {.end = mrBuilderDim(b, bytes, 0)});
  mrBuilderBeginIf(b, mrBuilderBinary(b, MR_OP_EQ, i, number(2)));
  mrBuilderContinue(b);
  mrBuilderEndIf(b);
  const MrValue values[] = {
      mrBuilderSaturatingCast(b, MR_I64, mrBuilderLoad(b, bytes, &i, 1)),
      mrBuilderCast(b, MR_I64, i)};
  MrValue operands[4];
  mrBuilderBeginJointCombiner(b, variables, values, 2, operands);
  const MrValue choice[] = {
      mrBuilderBinary(b, MR_OP_GT, operands[2], operands[0]), operands[3],
      operands[1]};
  const MrValue combined[] = {
      mrBuilderBinary(b, MR_OP_MAX, operands[0], operands[2]),
      mrBuilderApply(b, MR_OP_SELECT, choice, 3)};
  mrBuilderEndJointCombiner(b, combined, 2);
  mrBuilderEndLoop(b);
  MrValue best = get(variables[0]);
  mrBuilderPrint(b, "best: {}", &best, 1);
  testing::internal::CaptureStderr();
  EXPECT_EQ(run(get(variables[1]), {}), 1);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "best: 5\n");
}

TEST_F(CAPIBuilder, CountsCollatzSteps) {
  MrArray n = mrBuilderVariable(b, mrBuilderScalarParameter(b, MR_I32, "n"));
  MrArray steps = mrBuilderVariable(b, number(0));
  mrBuilderBeginWhile(b);
  mrBuilderBeginDo(b, mrBuilderBinary(b, MR_OP_NE, get(n), number(1)));
  MrValue low = mrBuilderBinary(b, MR_OP_AND, get(n), number(1));
  mrBuilderBeginIf(b, mrBuilderCast(b, MR_I1, low));
  mrBuilderReduce(b, n, MR_OP_MUL, number(3));
  mrBuilderReduce(b, n, MR_OP_ADD, number(1));
  mrBuilderBeginElse(b);
  mrBuilderStore(b, n, nullptr, 0,
                 mrBuilderBinary(b, MR_OP_SHR, get(n), number(1)));
  mrBuilderEndIf(b);
  mrBuilderReduce(b, steps, MR_OP_ADD, number(1));
  mrBuilderEndWhile(b);
  EXPECT_EQ(run(get(steps), {mrArgumentFromInt(27)}), 111);
}

TEST_F(CAPIBuilder, AnUnsignedTypePicksUnsignedOperations) {
  MrArray x = vector(MR_U32);
  MrArray most = mrBuilderVariable(
      b, mrBuilderConstant(b, MR_U32, mrBuilderUnsigned(b, 0)));
  MrRange odd = {number(1), mrBuilderDim(b, x, 0), number(2)};
  MrValue i, pair[2];
  mrBuilderBeginParallel(b, &odd, 1, &i);
  mrBuilderBeginCombiner(b, most, mrBuilderLoad(b, x, &i, 1), pair);
  EXPECT_EQ(mrBuilderGetType(b, pair[1]), MR_U32);
  mrBuilderEndCombiner(b, mrBuilderApply(b, MR_OP_MAX, pair, 2));
  mrBuilderEndParallel(b);
  Ints host({-1, 5, -1, -2});
  MrLayout layout = {MR_U32, 1, &host.size};
  EXPECT_EQ(run(get(most), {mrArgumentFromArray(host.values.data(), layout)}),
            UINT32_MAX - 1);
}

TEST_F(CAPIBuilder, AParameterRefusesTheOtherSign) {
  MrValue zero = number(0);
  MrValue element = mrBuilderLoad(b, vector(MR_U32), &zero, 1);
  mrBuilderScalarParameter(b, MR_I32, "n");
  mrBuilderResult(b, mrBuilderCast(b, MR_I64, element));
  Session session;
  Kernel kernel = session.compile(finish());
  MrParameter parameter = {sizeof parameter};
  must(mrArtifactGetParameter(mrKernelGetArtifact(kernel), 0, &parameter));
  EXPECT_EQ(parameter.layout.type, MR_U32);

  Ints host({-1});
  MrLayout layout = {MR_U32, 1, &host.size};
  Buffer buffer;
  must(mrBufferAllocate(session.device, &layout, buffer.reset()));
  must(mrBufferWrite(buffer, host.values.data(), sizeof(int32_t)));
  must(mrBufferGetLayout(buffer, &layout));
  EXPECT_EQ(layout.type, MR_U32);
  MrArgument array = mrArgumentFromBuffer(buffer), one = mrArgumentFromInt(1);
  must(session.call(kernel, {array, one}));
  EXPECT_EQ(session.result, UINT32_MAX);
  EXPECT_ERROR(session.call(kernel, {host, one}),
               "has elements of signed i32, but must have unsigned i32");
  EXPECT_ERROR(session.call(kernel, {array, mrArgumentFromInt(3000000000)}),
               "does not fit in signed i32");
  EXPECT_ERROR(session.call(kernel, {array, mrArgumentFromBits(MR_U32, 1)}),
               "is unsigned i32, but must be signed i32");
}

TEST_F(CAPIBuilder, UsesScratchAtomicsAndBits) {
  MrArray x = vector();
  MrValue zero = number(0), one = number(1), two = number(2);
  MrArray scratch = mrBuilderScratch(b, MR_F32, &two, 1);
  mrBuilderStore(b, scratch, &one, 1, mrBuilderFloat(b, 4));
  MrValue root =
      mrBuilderUnary(b, MR_OP_SQRT, mrBuilderLoad(b, scratch, &one, 1));
  MrValue old = mrBuilderAtomic(b, x, &zero, 1, MR_OP_ADD, two);
  mrBuilderCompareAndSwap(b, x, &one, 1, number(7), old);
  Ints host({5, 7});
  EXPECT_EQ(run(mrBuilderBitcast(b, MR_I32, root), {host}), 0x40000000);
  EXPECT_THAT(host.values, ElementsAre(7, 5));
}

TEST_F(CAPIBuilder, DeclaresSizesAndStrides) {
  const int64_t sizes[] = {2, MR_DYNAMIC}, strides[] = {1, MR_DYNAMIC};
  MrParameter parameter = {.structSize = sizeof parameter,
                           .name = "m",
                           .access = MR_READ,
                           .layout = {MR_I32, 2, sizes, strides}};
  MrArray m = mrBuilderArrayParameter(b, &parameter);
  MrValue at[] = {number(1), number(1)};
  int32_t host[] = {0, 1, 2, 3, 4};
  const int64_t given[] = {2, 2}, steps[] = {1, 3};
  EXPECT_EQ(run(mrBuilderLoad(b, m, at, 2),
                {mrArgumentFromConstArray(host, {MR_I32, 2, given, steps})}),
            4);
}

TEST_F(CAPIBuilder, LaunchesAHandScheduledKernel) {
  // Each group of 4 reverses its part; on Vulkan, neighbours then swap.
  for (std::string_view name : {"cpu", "vulkan"}) {
    MrSize3 group = {4, 1, 1};
    must(mrBuilderCreateHandScheduled("k", MR_FLOAT_EXACT, &group, b.reset()));
    MrArray x = vector(), tile = mrBuilderLocal(b, MR_I32, &group.x, 1);
    MrValue own = mrBuilderQuery(b, MR_QUERY_LOCAL_ID, 0);
    MrValue global = mrBuilderQuery(b, MR_QUERY_GLOBAL_ID, 0);
    mrBuilderStore(b, tile, &own, 1, mrBuilderLoad(b, x, &global, 1));
    mrBuilderBarrier(b, MR_BARRIER_GROUP);
    MrValue mirror = mrBuilderBinary(b, MR_OP_SUB, number(3), own);
    MrValue value = mrBuilderLoad(b, tile, &mirror, 1);
    if (name == "vulkan")
      value = mrBuilderShuffle(b, MR_SHUFFLE_XOR, value, number(1));
    mrBuilderStore(b, x, &global, 1, value);

    Session session(std::string(name).c_str());
    Kernel kernel = session.compile(finish());
    int64_t most = 0;
    must(mrKernelGetMaxGroupItems(kernel, &most));
    EXPECT_EQ(most, 4);
    MrLaunch launch = {.structSize = sizeof launch, .extent = {8, 1, 1}};
    Ints host({0, 1, 2, 3, 4, 5, 6, 7});
    MrArgument argument = host;
    must(mrQueueLaunch(session.queue, kernel, &launch, &argument, 1));
    // A second launch undoes the first group's work.
    must(mrKernelGetRecommendedGroupSize(kernel, launch.extent, 0,
                                         &launch.groupSize));
    launch.extent.x = 1;
    launch.countsGroups = true;
    must(mrQueueLaunch(session.queue, kernel, &launch, &argument, 1));
    EXPECT_EQ(host.values,
              (name == "cpu" ? std::vector{0, 1, 2, 3, 7, 6, 5, 4}
                             : std::vector{0, 1, 2, 3, 6, 7, 4, 5}));
  }
}

TEST_F(CAPIBuilder, KeepsTheFirstMisuseWithItsLocation) {
  must(mrBuilderCheck(b));
  mrBuilderSetLocation(b, {"a.dsl", 3, 9});
  MrValue sum = mrBuilderBinary(b, MR_OP_ADD,
                                mrBuilderScalarParameter(b, MR_I32, nullptr),
                                mrBuilderScalarParameter(b, MR_F32, nullptr));
  EXPECT_EQ(mrBuilderGetType(b, sum), -1);
  mrBuilderFail(b, "a later one");
  Source source;
  MrError *error = mrBuilderFinish(b, source.reset());
  EXPECT_STREQ(mrErrorGetLocation(error).file, "a.dsl");
  EXPECT_EQ(mrErrorGetLocation(error).column, 9U);
  EXPECT_ERROR(error, "f32");
}

TEST_F(CAPIBuilder, RefusesBadIdsAndNumbers) {
  MrValue foreign = number(1);
  MrArray foreignArray = vector();
  restart();
  number(1);
  mrBuilderResult(b, foreign);
  EXPECT_ERROR(mrBuilderCheck(b), "another builder");
  restart();
  vector();
  mrBuilderDim(b, foreignArray, 0);
  EXPECT_ERROR(mrBuilderCheck(b), "another builder");
  restart();
  mrBuilderUnary(b, 256 + MR_OP_NEG, number(1));
  EXPECT_ERROR(mrBuilderCheck(b), "256 is not an operation");
  restart();
  mrBuilderCast(b, -1, number(1));
  EXPECT_ERROR(mrBuilderCheck(b), "-1 is not an element type");
  restart();
  mrBuilderSetFloatMode(b, 4);
  EXPECT_ERROR(mrBuilderCheck(b), "4 is not a float mode");
  restart();
  MrRange range = {.end = number(4)};
  mrBuilderBeginParallel(b, &range, 1, nullptr);
  EXPECT_ERROR(mrBuilderCheck(b), "is null");
  restart();
  mrBuilderBeginLoop(b, {.end = number(4)});
  Source source;
  EXPECT_ERROR(mrBuilderFinish(b, source.reset()), "loop");
}

} // namespace
} // namespace multiramp::test
