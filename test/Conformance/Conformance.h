// The conformance suite: docs/backends.md as tests. To run it on a back end,
// link MultiRampConformance and MultiRampConformanceKernels, and write
//
//   INSTANTIATE_TEST_SUITE_P(Mine, Conformance,
//                            testing::Values(Subject{"mine", openMine}));

#ifndef MULTIRAMP_TEST_CONFORMANCE_CONFORMANCE_H
#define MULTIRAMP_TEST_CONFORMANCE_CONFORMANCE_H

#include "multiramp/Source.h"
#include "test/Unit/Results.h"

#include <functional>

namespace multiramp::test {

/// An entry of kernels/`file`.mlir, with `type` for its `$T`.
struct TestKernel {
  std::string file;
  std::string entry;
  ElementType type = ElementType::I32;
};

Result<Source> readTestKernel(const TestKernel &kernel);

/// Compiles for the device's target, with the JIT.
Result<Kernel> compileTestKernel(const TestKernel &kernel,
                                 const Device &device);

struct Subject {
  std::string name;
  /// Each call opens the device anew.
  std::function<Result<Device>()> open;
  std::function<Result<Kernel>(const TestKernel &, const Device &)> load =
      compileTestKernel;
  /// False if the back end takes only hand-scheduled kernels.
  bool runsFunctions = true;

  friend void PrintTo(const Subject &subject, std::ostream *out) { // NOLINT
    *out << subject.name;
  }
};

class Conformance : public testing::TestWithParam<Subject> {
protected:
  Kernel load(const TestKernel &kernel) {
    return must(GetParam().load(kernel, device));
  }
  Buffer make(const Ints &values) { return must(device.upload(values)); }
  /// A row-major buffer that holds `values`.
  template <typename T>
  Buffer make(const std::vector<T> &values, std::vector<int64_t> sizes) {
    Buffer buffer = must(device.allocate(elementTypeOf<T>(), std::move(sizes)));
    must(buffer.write(values));
    return buffer;
  }
  /// The same of any type, from each element's bits.
  Buffer makeBits(ElementType type, const std::vector<uint64_t> &bits,
                  std::vector<int64_t> sizes);
  static std::vector<uint64_t> readBits(const Buffer &buffer);
  /// `count` elements' bits: finite numbers that use all their bytes, and that
  /// differ where the type has enough values.
  static std::vector<uint64_t> makePattern(ElementType type, size_t count);
  /// Whether the device has all that a kernel on buffers of `type` may need.
  bool supports(ElementType type) const;

  Device device = must(GetParam().open());
  const DeviceInfo &info = device.getInfo();
  Queue queue = must(device.createQueue());
};

inline constexpr ElementType kAllTypes[] = {
    ElementType::I1,  ElementType::I8,    ElementType::I16, ElementType::I32,
    ElementType::I64, ElementType::Index, ElementType::F16, ElementType::BF16,
    ElementType::F32, ElementType::F64};

inline int64_t product(Size3 size) { return size.x * size.y * size.z; }

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_CONFORMANCE_CONFORMANCE_H
