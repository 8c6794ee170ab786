// The runtime's handles, with what Python adds to each.

#ifndef MULTIRAMP_TOOLS_BINDINGS_PYTHON_NATIVE_HANDLES_H
#define MULTIRAMP_TOOLS_BINDINGS_PYTHON_NATIVE_HANDLES_H

#include "multiramp/Runtime.h"
#include "tools/bindings/python/Native/Types.h"

namespace multiramp::python {

struct PythonDevice {
  Device device;
  bool isHost = device.getInfo().backend == "cpu";
  /// A call that names no queue borrows one of these, so that threads can call
  /// at once. The GIL guards the list.
  std::shared_ptr<std::vector<Queue>> idleQueues =
      std::make_shared<std::vector<Queue>>();
};

struct PythonKernel {
  Kernel kernel;
  PythonDevice device;
};

struct PythonBuffer {
  ScalarType getType() const {
    return joinSign(buffer.getLayout().type, buffer.getLayout().sign);
  }

  Buffer buffer;
  PythonDevice device;
  bool isReadOnly = false;
  /// Keeps another library's memory alive.
  std::shared_ptr<const void> owner = {};
};

/// Adds the methods of `Device` that make buffers.
void bindBufferFactories(nb::class_<PythonDevice> &devices);

} // namespace multiramp::python

#endif // MULTIRAMP_TOOLS_BINDINGS_PYTHON_NATIVE_HANDLES_H
