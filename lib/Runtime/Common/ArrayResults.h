// The results of one call that are arrays. The function allocates each when it
// knows the sizes, and the caller gets them once the call has succeeded.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_ARRAYRESULTS_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_ARRAYRESULTS_H

#include "lib/Runtime/CPU/Abi.h"
#include "lib/Runtime/Common/Handles.h"

#include "multiramp/Argument.h"

namespace multiramp::runtime {

class ArrayResult : public cpu::ArrayPlace {
public:
  /// Allocates the buffer, with the current `sizes`.
  Result<DeviceStorage *> createBuffer();
  /// Null until the buffer exists.
  DeviceStorage *getStorage() const;

private:
  friend class ArrayResults;

  static void *allocateForNativeCode(cpu::ArrayPlace *self, int64_t bytes);

  const LoadedKernel *kernel = nullptr;
  Layout layout;
  Buffer buffer;
  /// Null for a result that is a scalar.
  Buffer *destination = nullptr;
  /// Native code can only say that it got no memory.
  std::optional<Error> failure;
};

class ArrayResults {
public:
  /// Returns `places`, with the address of an `ArrayPlace` for each array.
  /// There must be one for each result.
  Result<Arguments> begin(const LoadedKernel &kernel, Arguments places);
  /// Hands the buffers to the caller, or drops them if `outcome` is a failure.
  Result<void> end(Result<void> outcome);

  ArrayResult &operator[](size_t result) { return results[result]; }
  std::span<const ArrayResult> getAll() const { return results; }

private:
  /// One for each result during a call, and otherwise empty.
  std::vector<ArrayResult> results;
  std::vector<Argument> arguments;
};

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_ARRAYRESULTS_H
