#include "lib/Runtime/Common/ArrayResults.h"

#include "lib/Runtime/Common/BoundArguments.h"
#include "lib/Support/Errors.h"

namespace multiramp::runtime {

Result<DeviceStorage *> ArrayResult::createBuffer() {
  if (buffer)
    return makeError("'{}' allocates a result twice", kernel->artifact.entry);
  layout.makeRowMajor();
  MULTIRAMP_LET(made, Handles::makeDevice(kernel->device).allocate(layout));
  buffer = std::move(made);
  return getStorage();
}

DeviceStorage *ArrayResult::getStorage() const {
  return buffer ? Handles::get(buffer)->storage.get() : nullptr;
}

void *ArrayResult::allocateForNativeCode(cpu::ArrayPlace *self, int64_t) {
  auto &result = *static_cast<ArrayResult *>(self);
  Result<DeviceStorage *> storage = result.createBuffer();
  if (storage)
    return (*storage)->hostPointer;
  result.failure = storage.error();
  return nullptr;
}

Result<Arguments> ArrayResults::begin(const LoadedKernel &kernel,
                                      Arguments places) {
  const Signature &signature = kernel.artifact.signature;
  for (size_t n = 0; n < places.size(); ++n)
    if (signature.isArrayResult(n) && !BoundArguments::getPlace(places[n]))
      return makeError("result {} is an array, so it needs a place for a new "
                       "buffer",
                       n);

  results.assign(places.size(), {});
  arguments.assign(places.begin(), places.end());
  for (size_t n = 0; n < places.size(); ++n) {
    if (!signature.isArrayResult(n))
      continue;
    ArrayResult &result = results[n];
    result.kernel = &kernel;
    result.layout = {signature.results[n],
                     *signature.resultSizes[n],
                     {},
                     signature.getResultSign(n)};
    result.destination = BoundArguments::getPlace(places[n]);
    result.allocate = ArrayResult::allocateForNativeCode;
    result.sizes = result.layout.sizes.data();
    cpu::ArrayPlace *place = &result;
    arguments[n] = reinterpret_cast<uintptr_t>(place);
  }
  return Arguments(arguments);
}

Result<void> ArrayResults::end(Result<void> outcome) {
  for (const ArrayResult &result : results) {
    if (result.failure)
      outcome = *result.failure;
    if (outcome && result.destination && !result.buffer)
      outcome = makeError("'{}' does not allocate one of its results",
                          result.kernel->artifact.entry);
  }
  for (ArrayResult &result : results)
    if (outcome && result.destination)
      *result.destination = std::move(result.buffer);
  results.clear();
  arguments.clear();
  return outcome;
}

} // namespace multiramp::runtime
