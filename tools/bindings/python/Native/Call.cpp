#include "tools/bindings/python/Native/Call.h"

#include <bit>

namespace multiramp::python {

[[noreturn]] static void refuseArgument(size_t position,
                                        const std::string &reason) {
  raise({"argument " + std::to_string(position) + " " + reason});
}

Operands readOperands(const nb::args &arguments, CallMemory &memory,
                      std::optional<uintptr_t> stream) {
  Operands operands(&memory);
  operands.reserve(arguments.size());
  for (nb::handle argument : arguments) {
    Result<void> done = operands.emplace_back().read(argument, memory, stream);
    if (!done)
      refuseArgument(operands.size() - 1, done.error().message);
  }
  return operands;
}

/// A number suits any parameter that holds it, whatever its own type.
void KernelCall::addNumber(const Operand &number, const Parameter *parameter) {
  if (number.type == ScalarType::F64) {
    arguments.emplace_back(std::bit_cast<double>(number.bits));
    return;
  }
  ElementType type = storageOf(number.type);
  if (std::optional<int64_t> integer = number.getInteger())
    arguments.emplace_back(*integer);
  else if (!isFloat(type))
    arguments.emplace_back(number.bits);
  else if (parameter && parameter->type == type)
    arguments.push_back(Argument::scalar(type, &number.bits));
  else
    arguments.emplace_back(
        nb::cast<double>(wrapScalar(number.type, &number.bits, false)));
}

void KernelCall::addArray(const Operand &array, const Parameter *parameter) {
  if (array.isReadOnly && parameter && parameter->isBuffer &&
      isWritten(parameter->access))
    refuseArgument(arguments.size(), "is read-only, but the kernel writes it");
  if (array.buffer) {
    arguments.emplace_back(array.buffer->buffer);
  } else if (!array.isForeignTensor()) {
    arguments.emplace_back(array.data, storageOf(array.type), array.sizes,
                           array.strides, signOf(array.type));
  } else {
    Result<Buffer> wrapped = array.wrapOn(kernel.device.device);
    if (!wrapped)
      refuseArgument(arguments.size(),
                     "cannot be used: " + wrapped.error().message);
    arguments.emplace_back(*std::move(wrapped));
    mustWait = true;
  }
}

KernelCall::KernelCall(const PythonKernel &kernel,
                       std::span<const Operand> operands, CallMemory &memory)
    : kernel(kernel), signature(kernel.kernel.getSignature()),
      arguments(&memory), places(&memory), scalarResults(&memory),
      arrayResults(&memory) {
  arguments.reserve(operands.size());
  for (size_t n = 0; n < operands.size(); ++n) {
    // The runtime reports a wrong number of arguments.
    const Parameter *parameter =
        n < signature.parameters.size() ? &signature.parameters[n] : nullptr;
    if (operands[n].isArray())
      addArray(operands[n], parameter);
    else
      addNumber(operands[n], parameter);
  }
  if (signature.results.empty())
    return;
  scalarResults.resize(signature.results.size());
  arrayResults.resize(signature.resultSizes.size());
  places.reserve(signature.results.size());
  for (size_t n = 0; n < signature.results.size(); ++n) {
    if (signature.isArrayResult(n))
      places.emplace_back(&arrayResults[n]);
    else
      places.emplace_back(static_cast<void *>(&scalarResults[n]),
                          signature.results[n], std::span<const int64_t>(),
                          std::span<const int64_t>());
  }
}

/// Waits for the queue, and gives the first failure.
static Result<void> finish(Queue &queue, const Result<void> &queued) {
  Result<void> done = queue.sync();
  return queued ? done : queued;
}

Result<void> KernelCall::call(Queue &queue) {
  std::span<const Argument> given(arguments), results(places);
  return mustWait ? finish(queue, queue.call(kernel.kernel, given, results))
                  : queue.call(kernel.kernel, given, results);
}

Result<void> KernelCall::launch(Queue &queue, const Grid &grid) {
  Result<void> queued =
      queue.launch(kernel.kernel, grid, std::span<const Argument>(arguments));
  return mustWait ? finish(queue, queued) : queued;
}

static Queue borrowQueue(const PythonDevice &device) {
  if (device.idleQueues->empty())
    return check(device.device.createQueue());
  Queue queue = std::move(device.idleQueues->back());
  device.idleQueues->pop_back();
  return queue;
}

void KernelCall::callAndWait() {
  Queue queue = borrowQueue(kernel.device);
  // A call on the CPU has finished when it returns.
  mustWait = !kernel.device.isHost;
  Result<void> outcome = [&] {
    nb::gil_scoped_release released;
    return call(queue);
  }();
  kernel.device.idleQueues->push_back(std::move(queue));
  if (!outcome)
    raise(outcome.error());
}

nb::object KernelCall::takeResults(std::span<const uint8_t> asNumPy) {
  auto take = [&](size_t n) {
    if (signature.isArrayResult(n))
      return nb::cast(PythonBuffer{std::move(arrayResults[n]), kernel.device});
    return wrapScalar(
        joinSign(signature.results[n], signature.getResultSign(n)),
        &scalarResults[n], n < asNumPy.size() && asNumPy[n]);
  };
  if (signature.results.size() <= 1)
    return signature.results.empty() ? nb::none() : take(0);
  nb::list results;
  for (size_t n = 0; n < signature.results.size(); ++n)
    results.append(take(n));
  return nb::tuple(results);
}

} // namespace multiramp::python
