// One call or launch of a kernel, from Python's arguments to its results.

#ifndef MULTIRAMP_TOOLS_BINDINGS_PYTHON_NATIVE_CALL_H
#define MULTIRAMP_TOOLS_BINDINGS_PYTHON_NATIVE_CALL_H

#include "tools/bindings/python/Native/Operand.h"

namespace multiramp::python {

Operands readOperands(const nb::args &arguments, CallMemory &memory,
                      std::optional<uintptr_t> stream = {});

class KernelCall {
public:
  KernelCall(const PythonKernel &kernel, std::span<const Operand> operands,
             CallMemory &memory);

  /// Neither of these needs the GIL.
  Result<void> call(Queue &queue);
  Result<void> launch(Queue &queue, const Grid &grid);

  /// Calls on a queue that no other thread has, and waits for the work.
  void callAndWait();

  /// `None`, the one result, or a tuple of them. The results that are marked in
  /// `asNumPy` become NumPy's scalars, and the others Python's.
  nb::object takeResults(std::span<const uint8_t> asNumPy = {});

private:
  void addNumber(const Operand &number, const Parameter *parameter);
  void addArray(const Operand &array, const Parameter *parameter);

  const PythonKernel &kernel;
  const Signature &signature;
  std::pmr::vector<Argument> arguments, places;
  std::pmr::vector<uint64_t> scalarResults;
  std::pmr::vector<Buffer> arrayResults;
  /// Another library's tensor is lent only until the call returns.
  bool mustWait = false;
};

} // namespace multiramp::python

#endif // MULTIRAMP_TOOLS_BINDINGS_PYTHON_NATIVE_CALL_H
