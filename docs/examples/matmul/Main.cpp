// Builds, compiles and runs a matrix multiply: example-matmul [DEVICE]

#include "multiramp/Builder.h"
#include "multiramp/JIT.h"

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace mr = multiramp;

template <typename T>
T check(mr::Result<T> &&result) {
  if (!result) {
    std::fprintf(stderr, "error: %s\n", result.error().message.c_str());
    std::exit(1);
  }
  if constexpr (!std::is_void_v<T>)
    return *std::move(result);
}

// NOLINTBEGIN(readability-identifier-naming,performance-unnecessary-value-param)
int main(int argc, char **argv) {
  mr::Builder b("matmul", mr::FloatMode::Fast);
  auto A = b.input<float>(2), B = b.input<float>(2);
  auto C = b.output<float>(2);
  b.parallel({C.dim(0), C.dim(1)}, [&](mr::Value i, mr::Value j) {
    b.loop(A.dim(1), [&](mr::Value r) { C(i, j) += A(i, r) * B(r, j); });
  });

  mr::JIT jit;
  mr::Device device = check(mr::Device::open(argc > 1 ? argv[1] : "cpu"));
  mr::Kernel matmul = check(jit.compile(b.finish(), device));
  mr::Queue queue = check(device.createQueue());

  std::vector<float> x = {1, 2, 3, 4}, y = {5, 6, 7, 8}, product(4);
  auto square = mr::Layout::rowMajor(mr::ElementType::F32, {2, 2});
  check(queue.call(
      matmul,
      {{x.data(), square}, {y.data(), square}, {product.data(), square}}));
  std::printf("%g %g\n%g %g\n", product[0], product[1], product[2], product[3]);
}
// NOLINTEND(readability-identifier-naming,performance-unnecessary-value-param)
