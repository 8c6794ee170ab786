// What the Builder records gets the lanes and the accesses that the same kernel
// gets when it is written in MLIR.

#include "lib/Support/Files.h"
#include "test/Unit/Builder/Fixture.h"

#include <set>

using namespace multiramp;
using namespace multiramp::test;

namespace {

class Requests : public testing::Test {
protected:
  template <typename T>
  Array input(const Extents &extents) {
    return b.input<T>(extents, {.noalias = true});
  }
  template <typename T>
  Array output(const Extents &extents) {
    return b.output<T>(extents, {.noalias = true});
  }

  static std::multiset<std::string> explain(const Source &source) {
    std::multiset<std::string> messages;
    for (const Remark &remark :
         must(JIT({.cache = false}).compile(source, "x86-64-v4")).remarks)
      if (remark.kind != RemarkKind::Schedule)
        messages.insert(remark.message);
    return messages;
  }
  void expectAsIn(const std::string &kernel) {
    auto wanted =
        explain({must(readFile(KERNELS_FOLDER "/" + kernel + ".mlir"))});
    EXPECT_THAT(wanted, testing::Contains(testing::StartsWith("vectorized")));
    EXPECT_EQ(explain(b.finish()), wanted);
  }

  Builder b{"kernel", FloatMode::Fast};
};

TEST_F(Requests, Matmul) {
  Array x = input<float>(2), y = input<float>(2), z = output<float>(2);
  b.parallel(
      {x.dim(0), y.dim(1)}, lanes(6, 64), [&](const Value &i, const Value &j) {
        b.loop(x.dim(1), [&](const Value &r) { z(i, j) += x(i, r) * y(r, j); });
      });
  expectAsIn("matmul");
}

TEST_F(Requests, Softmax) {
  Array in = input<float>(2), out = output<float>(2);
  b.parallel(in.dim(0), [&](const Value &y) {
    Variable top = b.variable(-1e30F), total = b.variable(0.0F);
    b.loop(in.dim(1), lanes(16),
           [&](const Value &x) { top = max(top, in(y, x)); });
    b.loop(in.dim(1), lanes(16), [&](const Value &x) {
      Value power = exp(in(y, x) - top);
      out(y, x) = power;
      total += power;
    });
    b.loop(in.dim(1), lanes(16), [&](const Value &x) { out(y, x) /= total; });
  });
  expectAsIn("softmax");
}

TEST_F(Requests, ClampedBlur) {
  Array in = input<uint8_t>(2), out = output<uint8_t>(2);
  b.parallel({in.dim(0), in.dim(1)}, lanes(1, 32),
             [&](const Value &y, const Value &x) {
               Variable total = b.variable<uint16_t>(0);
               b.loop(3, [&](const Value &dy) {
                 b.loop(3, [&](const Value &dx) {
                   total +=
                       cast<uint16_t>(in(clamp(y + dy - 1, 0, in.dim(0) - 1),
                                         clamp(x + dx - 1, 0, in.dim(1) - 1)));
                 });
               });
               out(y, x) = cast<uint8_t>(total >> 3);
             });
  expectAsIn("blur_clamped");
}

TEST_F(Requests, Histogram) {
  Array in = input<uint8_t>(1), bins = output<int>({256});
  b.loop(in.dim(0), lanes(16), [&](const Value &i) { bins(in(i)) += 1; });
  expectAsIn("histogram");
}

TEST_F(Requests, ZeroPadding) {
  Array in = input<float>(1), out = output<float>(1);
  b.parallel(out.dim(0), lanes(16), [&](const Value &i) {
    Variable value = b.variable(0.0F);
    b.when((i >= 3) & (i - 3 < in.dim(0)), [&] { value = in(i - 3); });
    out(i) = value;
  });
  expectAsIn("zero_padding");
}

TEST_F(Requests, ParallelMaximum) {
  Array in = input<int>(2);
  Variable best = b.variable(INT32_MIN);
  b.parallel({in.dim(0), in.dim(1)}, lanes(1, 16),
             [&](const Values &at) { b.reduce(best, Op::Max, in(at)); });
  b.result(best);
  expectAsIn("parallel_max_2d");
}

TEST_F(Requests, Collatz) {
  Array in = input<int>(1), out = output<int>(1);
  b.parallel(in.dim(0), lanes(16), [&](const Value &i) {
    Variable n = b.variable(in(i) + 1), steps = b.variable(0);
    b.loopWhile([&] { return n != 1; },
                [&] {
                  n = select((n & 1) == 1, 3 * n + 1, n >> 1);
                  steps += 1;
                });
    out(i) = steps;
  });
  expectAsIn("collatz_steps");
}

TEST_F(Requests, PackedBytesBecomeDotProducts) {
  Array x = input<uint8_t>({384, 384}), y = input<int8_t>({96, 384, 4}),
        z = output<int>({384, 384});
  b.parallel({384, 384}, lanes(6, 64), [&](const Value &i, const Value &j) {
    b.loop(384, lanes(4), [&](const Value &r) {
      z(i, j) += cast<int>(x(i, r)) * cast<int>(y(r / 4, j, r % 4));
    });
  });
  std::string code =
      must(JIT().emit(b.finish(), "cascadelake", OutputForm::Assembly));
  EXPECT_THAT(code, testing::HasSubstr("vpdpbusd"));
  EXPECT_THAT(code, testing::Not(testing::HasSubstr("gather")));
}

} // namespace
