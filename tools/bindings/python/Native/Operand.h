// Reads a Python object as a number or an array, without copying elements.

#ifndef MULTIRAMP_TOOLS_BINDINGS_PYTHON_NATIVE_OPERAND_H
#define MULTIRAMP_TOOLS_BINDINGS_PYTHON_NATIVE_OPERAND_H

#include "tools/bindings/python/Native/Handles.h"

#include <memory_resource>
#include <span>

namespace multiramp::python {

/// Memory for the length of one call, which is on the stack unless the call has
/// very many arguments.
class CallMemory : public std::pmr::monotonic_buffer_resource {
public:
  CallMemory() : monotonic_buffer_resource(bytes, sizeof bytes) {}

private:
  alignas(std::max_align_t) std::byte bytes[4096];
};

enum class OperandForm : uint8_t { PythonNumber, NumPyNumber, Array };

/// The most that is known of an array's strides.
enum class StrideClass : uint8_t { RowMajor, LastDense, FirstDense, Any };

/// It is valid for as long as its object and its `CallMemory` are.
struct Operand {
  /// Fills in a new operand. `stream` is that of the queue which will use a
  /// tensor on a GPU, if it is the embedder's. The message of an error
  /// continues the argument's name.
  Result<void> read(nb::handle object, CallMemory &memory,
                    std::optional<uintptr_t> stream = {});

  bool isArray() const { return form == OperandForm::Array; }
  bool isHostArray() const {
    return isArray() && !buffer && !isForeignTensor();
  }
  /// Whether it is in the GPU memory of another library.
  bool isForeignTensor() const;
  StrideClass classifyStrides() const;
  /// The value of an integer, if 64 signed bits hold it.
  std::optional<int64_t> getInteger() const;

  /// A buffer of `device` that shares the memory of this array.
  Result<Buffer> wrapOn(const Device &device) const;

  OperandForm form = OperandForm::Array;
  /// A Python integer is an index, or u64 if it is too large for that.
  ScalarType type = ScalarType::Bool;
  bool isReadOnly = false;
  /// The bytes of a number.
  uint64_t bits = 0;
  void *data = nullptr;
  std::span<const int64_t> sizes = {};
  std::span<const int64_t> strides = {};
  const PythonBuffer *buffer = nullptr;
  /// At most one of these holds the elements for the object.
  nb::object view = {};
  std::shared_ptr<const nb::ndarray<nb::ro>> tensor = {};
};

using Operands = std::pmr::vector<Operand>;

/// Whether two arrays may share a byte.
bool mayOverlap(const Operand &first, const Operand &second);

} // namespace multiramp::python

#endif // MULTIRAMP_TOOLS_BINDINGS_PYTHON_NATIVE_OPERAND_H
