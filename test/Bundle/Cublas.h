// cuBLAS's matrix product, if the machine has the library.

#ifndef MULTIRAMP_TEST_BUNDLE_CUBLAS_H
#define MULTIRAMP_TEST_BUNDLE_CUBLAS_H

#include "lib/Runtime/Vendor/Library.h"
#include "multiramp/Device.h"

namespace multiramp::test {

class Cublas {
public:
  // The values of cublas_api.h and library_types.h.
  static constexpr int kF32 = 0, kF16 = 2, kI8 = 3, kI32 = 10;
  static constexpr int kComputeF32 = 68, kComputeI32 = 72;
  static constexpr int kNotTransposed = 0, kDefaultAlgorithm = -1;

  static Result<std::unique_ptr<Cublas>> open(const DeviceInfo &device);
  ~Cublas();

  /// Starts `c += a b` on row-major matrices of `side` by `side`. Sums are f32,
  /// without TF32, or i32.
  Result<void> multiply(const Buffer &a, const Buffer &b, const Buffer &c,
                        int side) const;
  Result<void> wait() const;

private:
  std::shared_ptr<vendor::VendorLibrary> driver;
  int index = 0;
  vendor::Handle entered = nullptr;
  void *library = nullptr;
  void *handle = nullptr;
};

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_BUNDLE_CUBLAS_H
