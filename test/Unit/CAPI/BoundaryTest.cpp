// The rules that hold for every function: nulls, structs that grow, exceptions
// and allocation.

#include "test/Unit/Allocations.h"
#include "test/Unit/CAPI/Fixture.h"

namespace multiramp::test {
namespace {

template <typename Result, typename... Parameters>
void callWithZeros(Result (*function)(Parameters...), const char *name) {
  if constexpr (std::is_same_v<Result, MrError *>)
    EXPECT_ERROR(function(Parameters()...), "null") << name;
  else if constexpr (std::is_same_v<Result, const char *>)
    EXPECT_NE(function(Parameters()...), nullptr) << name;
  else
    function(Parameters()...);
}

/// The same, but with a builder where the function takes one.
template <typename Result, typename... Rest>
void recordZeros(Result (*function)(MrBuilder *, Rest...)) {
  if constexpr (!std::is_same_v<Result, MrError *>) {
    Builder builder;
    must(mrBuilderCreate("f", MR_FLOAT_EXACT, builder.reset()));
    function(builder, Rest()...);
    Source source;
    mrErrorDestroy(mrBuilderFinish(builder, source.reset()));
  }
}
void recordZeros(...) {}

/// The same, but with a place for the handle that the function makes.
template <typename... Parameters>
void makeFromZeros(MrError *(*function)(Parameters...)) {
  std::tuple<Parameters...> arguments;
  auto &last = std::get<sizeof...(Parameters) - 1>(arguments);
  using Made = std::remove_pointer_t<std::remove_reference_t<decltype(last)>>;
  if constexpr (std::is_pointer_v<Made>) {
    Made handle = reinterpret_cast<Made>(&arguments);
    last = &handle;
    EXPECT_NE(messageOf(std::apply(function, arguments)), "");
    EXPECT_EQ(handle, nullptr);
  }
}
void makeFromZeros(...) {}

TEST(CAPIBoundary, EveryFunctionTakesNulls) {
#define FUNCTION(name)                                                         \
  callWithZeros(name, #name);                                                  \
  if (std::string_view(#name) != "mrBuilderDestroy")                           \
    recordZeros(name);                                                         \
  if (std::string_view(#name) != "mrJitCreate" &&                              \
      std::string_view(#name) != "mrSourceCreate" &&                           \
      std::string_view(#name) != "mrDeviceListCreate")                         \
    makeFromZeros(name);
#include "Functions.inc"
#undef FUNCTION
}

TEST(CAPIBoundary, AnErrorNamesTheNull) {
  Session session;
  Kernel kernel = session.compile(makeSource(kAdd));
  Kernel none;
  EXPECT_ERROR(mrJitCompile(session.jit, makeSource(kAdd), nullptr, nullptr,
                            none.reset()),
               "'device' is null");
  EXPECT_ERROR(mrDeviceGetInfo(session.device, nullptr), "'info' is null");
  EXPECT_ERROR(mrQueueCall(session.queue, kernel, nullptr, 2, nullptr, 0),
               "'arguments' is null, but has a length of 2");
  MrArgument one = mrArgumentFromInt(1);
  EXPECT_ERROR(session.call(kernel, {one, mrArgumentFromBuffer(nullptr)}),
               "argument 1 is invalid: 'buffer' is null");
  EXPECT_ERROR(session.call(kernel, {one, mrArgumentFromDLPack(nullptr)}),
               "argument 1 is invalid: 'tensor' is null");
  EXPECT_ERROR(
      session.call(kernel, {one, mrArgumentFromArray(&one, {MR_I32, 1})}),
      "'sizes' is null");
  EXPECT_ERROR(
      session.call(kernel, {one, mrArgumentFromArray(&one, {256 + MR_I32})}),
      "259 is not an element type");
  EXPECT_ERROR(session.call(kernel, {{}, one}), "argument 0 is invalid");
}

TEST(CAPIBoundary, ReadsTheStructsOfOtherReleases) {
  Session session;
  Queue queue;
  struct {
    MrQueueOptions known;
    int64_t added;
  } newer = {{.structSize = sizeof newer}, 0};
  must(mrQueueCreate(session.device, &newer.known, queue.reset()));
  newer.added = 1;
  EXPECT_ERROR(mrQueueCreate(session.device, &newer.known, queue.reset()),
               "does not know");

  MrQueueOptions older = {.structSize = offsetof(MrQueueOptions, settings),
                          .settingCount = 7};
  must(mrQueueCreate(session.device, &older, queue.reset()));
  older.structSize = 0;
  EXPECT_ERROR(mrQueueCreate(session.device, &older, queue.reset()),
               "structSize is 0");
}

TEST(CAPIBoundary, FillsTheStructsOfOtherReleases) {
  Session session;
  MrDeviceInfo older = {.structSize = offsetof(MrDeviceInfo, index),
                        .index = 7};
  must(mrDeviceGetInfo(session.device, &older));
  EXPECT_STREQ(older.backend, "cpu");
  EXPECT_EQ(older.index, 7U);

  struct {
    MrDeviceInfo known;
    int64_t added;
  } newer = {{.structSize = sizeof newer}, 7};
  must(mrDeviceGetInfo(session.device, &newer.known));
  EXPECT_EQ(newer.known.structSize, sizeof newer);
  EXPECT_EQ(newer.added, 0);
}

TEST(CAPIBoundary, RunningOutOfMemoryIsAnError) {
  std::string text(100, ' ');
  for (int64_t allowed = 0; allowed < 2; ++allowed) {
    Source source;
    allocationLimit = allocations + allowed;
    MrError *error = mrSourceCreate(text.data(), 100, nullptr, source.reset());
    allocationLimit = INT64_MAX;
    EXPECT_ERROR(error, "memory");
  }

  Builder builder;
  must(mrBuilderCreate("f", MR_FLOAT_EXACT, builder.reset()));
  allocationLimit = allocations;
  MrValue none = mrBuilderInt(builder, 1);
  allocationLimit = INT64_MAX;
  EXPECT_EQ(none.id, 0U);
  Source source;
  EXPECT_ERROR(mrBuilderFinish(builder, source.reset()), "memory");
}

TEST(CAPIBoundary, AWarmCallAllocatesNothing) {
  Session session;
  Kernel kernel = session.compile(makeSource(kAdd));
  Ints x({1, 2, 3});
  must(session.call(kernel, {mrArgumentFromInt(1), x}));
  int64_t before = allocations;
  must(session.call(kernel, {mrArgumentFromInt(1), x}));
  EXPECT_EQ(allocations, before);
  EXPECT_THAT(x.values, testing::ElementsAre(3, 4, 5));
}

TEST(CAPIBoundary, NamesTypesAndOperations) {
  EXPECT_STREQ(mrTypeGetName(MR_BF16), "bf16");
  EXPECT_STREQ(mrTypeGetName(MR_U16), "i16");
  EXPECT_STREQ(mrTypeGetName(-1), "");
  EXPECT_EQ(mrTypeGetSize(MR_U64), 8U);
  EXPECT_EQ(mrTypeGetSize(MR_U64 + 1), 0U);
  EXPECT_STREQ(mrOpGetName(MR_OP_FLOOR_DIV), "floorDiv");
  EXPECT_STREQ(mrOpGetName(MR_OP_ATAN2), "atan2");
  EXPECT_STREQ(mrOpGetName(MR_OP_SATURATING_MUL + 1), "");
}

} // namespace
} // namespace multiramp::test
