#include "test/Bundle/Cublas.h"

#include "lib/Runtime/CUDA/Library.h"
#include "lib/Support/Errors.h"

#include <dlfcn.h>

using namespace multiramp;
using namespace multiramp::test;

/// Each argument has the type of its parameter, with `int` for an enum.
template <typename... Arguments>
static Result<void> call(void *library, const char *name,
                         Arguments... arguments) {
  auto *function =
      reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  if (!function)
    return makeError("cuBLAS lacks {}", name);
  if (int status = function(arguments...))
    return makeError("{} failed with status {}", name, status);
  return {};
}

Result<std::unique_ptr<Cublas>> Cublas::open(const DeviceInfo &device) {
  if (device.backend != "cuda")
    return makeError("the device is not CUDA's");
  void *library = nullptr;
  for (const char *file : {"libcublas.so.13", "libcublas.so.12"})
    library = library ? library : dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return makeError("neither version 12 nor 13 is on the library path");

  std::shared_ptr<vendor::VendorLibrary> driver = cuda::createLibrary();
  int index = static_cast<int>(device.index);
  MULTIRAMP_TRY(driver->start());
  MULTIRAMP_LET(context, driver->retainContext(index));
  MULTIRAMP_LET(entered, driver->enter(context));
  auto cublas = std::make_unique<Cublas>();
  cublas->driver = driver;
  cublas->index = index;
  cublas->entered = entered;
  cublas->library = library;
  MULTIRAMP_TRY(call(library, "cublasCreate_v2", &cublas->handle));
  return cublas;
}

Cublas::~Cublas() {
  if (handle)
    (void)call(library, "cublasDestroy_v2", handle);
  driver->leave(entered);
  driver->releaseContext(index);
}

Result<void> Cublas::multiply(const Buffer &a, const Buffer &b, const Buffer &c,
                              int side) const {
  static constexpr float kOneF32 = 1;
  static constexpr int32_t kOneI32 = 1;
  ElementType type = a.getLayout().type;
  bool isInteger = type == ElementType::I8;
  int factors = isInteger ? kI8 : type == ElementType::F16 ? kF16 : kF32;
  const void *one = isInteger ? static_cast<const void *>(&kOneI32) : &kOneF32;
  MULTIRAMP_LET(lhs, a.awaitAddress());
  MULTIRAMP_LET(rhs, b.awaitAddress());
  MULTIRAMP_LET(sums, c.awaitAddress());
  // cuBLAS is column-major, so it computes the transpose, b' a'.
  return call(library, "cublasGemmEx", handle, kNotTransposed, kNotTransposed,
              side, side, side, one, rhs, factors, side, lhs, factors, side,
              one, sums, isInteger ? kI32 : kF32, side,
              isInteger ? kComputeI32 : kComputeF32, kDefaultAlgorithm);
}

Result<void> Cublas::wait() const {
  return driver->call(driver->synchronizeStream, nullptr);
}
