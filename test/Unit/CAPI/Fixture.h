// Owners for the C API's handles, and a device to run on.

#ifndef MULTIRAMP_TEST_UNIT_CAPI_FIXTURE_H
#define MULTIRAMP_TEST_UNIT_CAPI_FIXTURE_H

#include "multiramp-c/MultiRamp.h"

#include <gmock/gmock.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace multiramp::test {

/// Empty for success.
inline std::string messageOf(MrError *error) {
  std::string message = mrErrorGetMessage(error);
  mrErrorDestroy(error);
  return message;
}

/// An error throws, which GoogleTest reports as the test's failure.
inline void must(MrError *error) {
  if (error)
    throw std::runtime_error(messageOf(error));
}

#define EXPECT_ERROR(call, text)                                               \
  EXPECT_THAT(messageOf(call), testing::HasSubstr(text))

template <typename T, void (*Destroy)(T *)>
class Owner {
public:
  Owner() = default;
  Owner(Owner &&other) noexcept
      : handle(std::exchange(other.handle, nullptr)) {}
  ~Owner() { Destroy(handle); }

  operator T *() const { return handle; }
  /// Destroys what it holds, and gives the place for the next.
  T **reset() {
    Destroy(std::exchange(handle, nullptr));
    return &handle;
  }

private:
  T *handle = nullptr;
};

using Artifact = Owner<MrArtifact, mrArtifactDestroy>;
using Buffer = Owner<MrBuffer, mrBufferDestroy>;
using Builder = Owner<MrBuilder, mrBuilderDestroy>;
using Bytes = Owner<MrBytes, mrBytesDestroy>;
using Device = Owner<MrDevice, mrDeviceDestroy>;
using Event = Owner<MrEvent, mrEventDestroy>;
using Jit = Owner<MrJit, mrJitDestroy>;
using Kernel = Owner<MrKernel, mrKernelDestroy>;
using Queue = Owner<MrQueue, mrQueueDestroy>;
using Source = Owner<MrSource, mrSourceDestroy>;

inline constexpr std::string_view kAdd = R"(
func.func @add(%n: i32, %x: memref<?xi32> {llvm.noalias}) -> index {
  %c0 = arith.constant 0 : index
  %size = memref.dim %x, %c0 : memref<?xi32>
  affine.parallel (%i) = (0) to (symbol(%size)) {
    %old = affine.load %x[%i] : memref<?xi32>
    %new = arith.addi %old, %n : i32
    affine.store %new, %x[%i] : memref<?xi32>
  } {mr.vectorize = 4}
  return %size : index
})";

inline Source makeSource(std::string_view text) {
  Source source;
  must(mrSourceCreate(text.data(), text.size(), "text.mlir", source.reset()));
  return source;
}

/// A host array of rank 1.
struct Ints {
  Ints(std::vector<int32_t> list)
      : values(std::move(list)), size(std::ssize(values)) {}
  MrLayout getLayout() const { return {MR_I32, 1, &size, nullptr}; }
  operator MrArgument() {
    return mrArgumentFromArray(values.data(), getLayout());
  }

  std::vector<int32_t> values;
  int64_t size;
};

struct Session {
  explicit Session(const char *name = "cpu",
                   const MrDeviceOptions *options = nullptr) {
    must(mrDeviceOpen(name, options, device.reset()));
    must(mrQueueCreate(device, nullptr, queue.reset()));
    must(mrJitCreate(nullptr, jit.reset()));
  }

  Kernel compile(const MrSource *source,
                 const MrCompileOptions *options = nullptr) const {
    Kernel kernel;
    must(mrJitCompile(jit, source, device, options, kernel.reset()));
    return kernel;
  }

  /// Calls a function whose one result goes to `result`.
  MrError *call(const MrKernel *kernel,
                std::initializer_list<MrArgument> arguments) {
    MrArgument place = mrArgumentFromArray(&result, {MR_I64});
    return mrQueueCall(queue, kernel, arguments.begin(), arguments.size(),
                       &place, 1);
  }

  Device device;
  Queue queue;
  Jit jit;
  int64_t result = -1;
};

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_CAPI_FIXTURE_H
