#include "tools/Harness/DeviceCall.h"

#include "lib/Support/Errors.h"

#include <algorithm>

using namespace multiramp;
using namespace multiramp::tools;
using std::chrono::nanoseconds;

static Result<Array> download(const Buffer &buffer) {
  const Layout &layout = buffer.getLayout();
  MULTIRAMP_LET(array, Array::zeros(layout.type, layout.sizes));
  MULTIRAMP_TRY(buffer.readBytes(array.bytes));
  return std::move(array);
}

Result<DeviceCall> DeviceCall::prepare(const Device &device, Kernel kernel,
                                       std::span<const Input> inputs,
                                       const QueueOptions &options,
                                       const Allocator &allocate) {
  MULTIRAMP_LET(queue, device.createQueue(options));
  DeviceCall call(std::move(queue), std::move(kernel), inputs);
  const Signature &signature = call.kernel.getSignature();
  call.buffers.resize(inputs.size());
  for (size_t position = 0; position < inputs.size(); ++position) {
    const Parameter &parameter = signature.parameters[position];
    if (!parameter.isBuffer || inputs[position].sameAs)
      continue;
    const Array &array = inputs[position].array;
    Layout layout = {array.type, array.sizes,
                     chooseStrides(parameter, array.sizes)};
    MULTIRAMP_LET(buffer,
                  allocate ? allocate(layout) : device.allocate(layout));
    MULTIRAMP_TRY(buffer.writeBytes(array.bytes));
    call.buffers[position] = buffer;
  }
  call.results.resize(signature.results.size());
  for (size_t position = 0; position < call.results.size(); ++position) {
    if (signature.isArrayResult(position))
      continue;
    MULTIRAMP_LET(buffer, device.allocate(signature.results[position], {}));
    call.results[position] = buffer;
  }
  return call;
}

Result<nanoseconds> DeviceCall::run() {
  std::vector<Argument> arguments;
  for (size_t position = 0; position < inputs.size(); ++position) {
    const Parameter &parameter = kernel.getSignature().parameters[position];
    const Array &array = inputs[getOwner(position)].array;
    const Buffer &buffer = buffers[getOwner(position)];
    if (hasRun && buffer && isWritten(parameter.access))
      MULTIRAMP_TRY(buffer.writeBytes(array.bytes));
    arguments.push_back(buffer
                            ? Argument(buffer)
                            : Argument::scalar(array.type, array.bytes.data()));
  }
  std::vector<Argument> places(results.begin(), results.end());
  for (size_t position = 0; position < results.size(); ++position) {
    if (!kernel.getSignature().isArrayResult(position))
      continue;
    // The call can then reuse the memory of the one before.
    results[position].release();
    places[position] = &results[position];
  }
  hasRun = true;
  // Uploads are not part of the call.
  MULTIRAMP_TRY(queue.sync());

  auto start = std::chrono::steady_clock::now();
  MULTIRAMP_TRY(queue.call(kernel, arguments, places));
  MULTIRAMP_TRY(queue.sync());
  return nanoseconds(std::chrono::steady_clock::now() - start);
}

Result<nanoseconds> DeviceCall::runBestOf(int64_t calls) {
  nanoseconds best = nanoseconds::max();
  for (int64_t call = 0; call < calls; ++call) {
    MULTIRAMP_LET(time, run());
    best = std::min(best, time);
  }
  return best;
}

Result<std::vector<Output>> DeviceCall::readOutputs() const {
  std::vector<Array> values;
  for (const Buffer &result : results) {
    MULTIRAMP_LET(value, download(result));
    values.push_back(std::move(value));
  }
  return collectOutputs(
      kernel.getSignature(), inputs,
      [&](size_t position) { return download(buffers[position]); },
      std::move(values));
}
