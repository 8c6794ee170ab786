// max((x + y) * y - x, y), as four element-wise kernels: what an array library
// does when it evaluates one operator at a time.

#ifndef MULTIRAMP_DOCS_EXAMPLES_BATCHING_ELEMENTWISECHAIN_H
#define MULTIRAMP_DOCS_EXAMPLES_BATCHING_ELEMENTWISECHAIN_H

#include "Check.h"
#include "multiramp/JIT.h"

#include <algorithm>

namespace example {

namespace mr = multiramp;

class ElementwiseChain {
public:
  static constexpr const char *kName = "element-wise chain";

  explicit ElementwiseChain(const mr::Device &device)
      : device(device), add(compile("addf")), multiply(compile("mulf")),
        subtract(compile("subf")), maximum(compile("maximumf")) {
    for (int i = 0; i < 1024; ++i) {
      hostX.push_back(static_cast<float>(i % 17 - 8));
      hostY.push_back(static_cast<float>(i % 5) / 2);
    }
    x = check(device.upload(hostX));
    y = check(device.upload(hostY));
  }

  /// Only the final read waits. The handles of the intermediate buffers are
  /// destroyed before those are computed, and the memory returns to the
  /// device's pool afterwards.
  std::vector<float> run(mr::Queue &queue) const {
    auto apply = [&](const mr::Kernel &op, const mr::Buffer &lhs,
                     const mr::Buffer &rhs) {
      mr::Buffer out = check(device.allocate(lhs.getLayout()));
      check(queue.call(op, {lhs, rhs, out}));
      return out;
    };
    mr::Buffer value = apply(add, x, y);
    value = apply(multiply, value, y);
    value = apply(subtract, value, x);
    value = apply(maximum, value, y);
    return check(value.read<float>());
  }

  bool isRight(const std::vector<float> &result) const {
    std::vector<float> expected(hostX.size());
    std::ranges::transform(
        hostX, hostY, expected.begin(),
        [](float x, float y) { return std::max((x + y) * y - x, y); });
    return result == expected;
  }

private:
  mr::Kernel compile(const std::string &op) const {
    return check(jit.compile({R"(
      func.func @elementwise(%lhs: memref<?xf32>, %rhs: memref<?xf32>,
                             %out: memref<?xf32> {llvm.noalias}) {
        %c0 = arith.constant 0 : index
        %n = memref.dim %out, %c0 : memref<?xf32>
        affine.parallel (%i) = (0) to (symbol(%n)) {
          %a = affine.load %lhs[%i] : memref<?xf32>
          %b = affine.load %rhs[%i] : memref<?xf32>
          %c = arith.)" + op + R"( %a, %b : f32
          affine.store %c, %out[%i] : memref<?xf32>
        } {mr.vectorize = 16}
        return
      })"},
                             device));
  }

  mr::JIT jit;
  mr::Device device;
  mr::Kernel add, multiply, subtract, maximum;
  std::vector<float> hostX, hostY;
  mr::Buffer x, y;
};

} // namespace example

#endif // MULTIRAMP_DOCS_EXAMPLES_BATCHING_ELEMENTWISECHAIN_H
