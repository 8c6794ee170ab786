// Views and tables.

#include "test/Unit/Builder/Fixture.h"

using namespace multiramp;
using namespace multiramp::test;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

namespace {

using Views = OnEachDevice;
RUN_ON_EACH_DEVICE(Views);

TEST_P(Views, ShowTheElementsOfTheirSource) {
  Array x = b.input<int>(2);
  b.result(x.slice(1, range(1, x.dim(1), 2)));
  b.result(x.pick(0, 1).slice(0, range(x.dim(1) - 1, -1, -1)));
  b.result(x.transpose());
  b.result(x.reshape({2, x.dim(0), 2}).transpose({2, 0, 1}).pick(0, 1));
  b.result(x.slice(1, range(2, 4)).reshape({x.dim(0), 2, 1}));
  b.result(x.slice(0, range(9, 9)));
  b.result(x.pick(1, 2).pick(0, 2).reshape({1, 1}).reshape({}));
  b.result(x.reshape({12}));
  Ints elements = iota(12);
  EXPECT_THAT(call({asMatrix(elements, 3)}),
              ElementsAre(Ints{1, 3, 5, 7, 9, 11}, Ints{7, 6, 5, 4},
                          Ints{0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11},
                          Ints{1, 3, 5, 7, 9, 11}, Ints{2, 3, 6, 7, 10, 11},
                          Ints{}, Ints{10}, elements));
}

TEST_P(Views, KeepTheirAccessesDense) {
  Array image = b.input<int>(2), out = b.output<int>(2);
  Array inner = image.slice(0, range(1, image.dim(0) - 1))
                    .slice(1, range(1, image.dim(1) - 1));
  b.parallel(out.dim(0), [&](const Value &y) {
    Array from = inner.pick(0, y), to = out.pick(0, y);
    b.parallel(to.dim(0), lanes(8), [&](const Value &x) { to(x) = from(x); });
  });
  Ints pixels = iota(4 * 11), copied(2 * 9);
  call({asMatrix(pixels, 4), asMatrix(copied, 2)});
  EXPECT_THAT(copied, ElementsAre(12, 13, 14, 15, 16, 17, 18, 19, 20, 23, 24,
                                  25, 26, 27, 28, 29, 30, 31));
  EXPECT_THAT(explainOnCpu(),
              AllOf(HasSubstr("is dense"), Not(HasSubstr("strided"))));
}

TEST_P(Views, AreChecked) {
  Array x = b.input<int>(2);
  Value end = b.scalar<int>(), step = b.scalar<int>(),
        subscript = b.scalar<int>(), count = b.scalar<int>();
  Array columns = x.slice(1, range(0, end, step));
  returnAll({columns.pick(0, 0)(subscript), columns.reshape({count})(0)});
  Ints elements = iota(12);
  Argument matrix = asMatrix(elements, 3);
  EXPECT_THAT(call({matrix, 4, 1, 3, 12}), ElementsAre(Ints{3, 0}));
  EXPECT_ERROR(tryCall({matrix, 5, 1, 0, 15}), "out of bounds");
  EXPECT_ERROR(tryCall({matrix, 4, 0, 0, 12}), "step must be at least 1");
  // The element exists in the source, but not in the view.
  EXPECT_ERROR(tryCall({matrix, 1, 1, 1, 3}), "out of bounds");
  EXPECT_ERROR(tryCall({matrix, 4, 1, 0, 11}),
               "changes the number of elements");
  EXPECT_ERROR(tryCall({matrix, 2, 1, 0, 6}), "not contiguous");
}

TEST_P(Views, ReadBytesAsAnotherType) {
  Array words = b.input<int>(1);
  Array bytes = words.reinterpret<uint8_t>();
  Array halves = bytes.slice(0, range(1, 7)).reinterpret<int16_t>();
  Array grid = bytes.reshape({2, 2, words.dim(0)}).transpose().reshape({4, 2});
  returnAll({bytes.dim(0), bytes(1), bytes(7), halves(0), halves(2), grid(1, 0),
             grid.pick(1, 1)(3), words.reinterpret<uint32_t>()(1) >> 31,
             words.reinterpret<int64_t>()(0) >> 32,
             words.reinterpret<float>()(1) == -1.0039062F});
  constexpr int32_t second = -0x407f8000; // 0xbf808000
  EXPECT_THAT(
      call({Ints{0x04030201, second}}),
      ElementsAre(Ints{8, 2, 0xbf, 0x0302, -0x7f80, 3, 0xbf, 1, second, 1}));
  EXPECT_ERROR(tryCall({Ints{1, 2, 3}}), "assertion failed");
}

TEST_P(Views, WriteBytesAsAnotherType) {
  Array at = b.input<int>(1), words = b.scratch<int>({at.dim(0) / 4});
  // Each byte is stored once, but four stores share each word.
  Array bytes = words.reinterpret<uint8_t>();
  b.parallel(at.dim(0), [&](const Value &i) {
    bytes(at(i)) = cast<uint8_t>(at(i) % 4 + 1);
  });
  b.result(words);
  Array pair = b.scratch<int>({2});
  pair.reinterpret<double>()(0) = 1.0;
  b.result(pair);

  Ints order = iota(1024);
  EXPECT_THAT(call({order}),
              ElementsAre(Ints(256, 0x04030201), Ints{0, 0x3ff00000}));
  order[5] = 1024;
  EXPECT_ERROR(tryCall({order}), "out of bounds");
}

TEST_P(Views, OfAWiderTypeGetLanesAndAreChecked) {
  Array bytes = b.input<uint8_t>(1);
  Array words = bytes.reinterpret<int>(), out = b.scratch<int>({words.dim(0)});
  b.parallel(out.dim(0), lanes(8), [&](const Value &i) { out(i) = words(i); });
  b.result(out);
  returnAll({words(b.scalar<int64_t>())});

  Ints expected = iota(19, 0x01020304);
  std::span raw(reinterpret_cast<const uint8_t *>(expected.data()),
                4 * expected.size());
  EXPECT_THAT(call({raw, 18}), ElementsAre(expected, Ints{expected[18]}));
  // Four times this subscript wraps to 0.
  EXPECT_ERROR(tryCall({raw, int64_t{1} << 62}), "out of bounds");
  EXPECT_ERROR(tryCall({raw.first(7), 0}), "must be a multiple of 4");
  EXPECT_THAT(explainOnCpu(), HasSubstr("vectorized with 8"));
}

TEST_P(Views, Tables) {
  Array keys = b.input<int>(1), out = b.scratch<int>({keys.dim(0)});
  b.parallel(out.dim(0), lanes(8), [&](const Value &i) {
    Array squares = b.table(Ints{0, 1, 4, 9});
    out(i) = squares(keys(i));
  });
  b.result(out);
  Array flags =
      b.table(std::array{true, false, false, true, true, false}, {2, 3});
  Array reals = b.table(std::array{0.5, -2.0});
  returnAll({flags(0, 1), flags(1, 1), reals(1), b.table(Ints()).dim(0)});
  b.result(b.table(Ints{1, 2, 3, 4}, {2, 2}).transpose());
  EXPECT_THAT(call({Ints{3, 0, 2}}),
              ElementsAre(Ints{9, 0, 4}, Ints{0, 1, -2, 0}, Ints{1, 3, 2, 4}));
  EXPECT_ERROR(tryCall({Ints{4}}), "out of bounds");
  EXPECT_THAT(explainOnCpu(), HasSubstr("vectorized with 8"));
}

} // namespace
