// The arguments of one call, checked against a signature.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_BOUNDARGUMENTS_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_BOUNDARGUMENTS_H

#include "lib/Runtime/Artifact/ArgumentBlock.h"
#include "lib/Runtime/Common/Handles.h"
#include "multiramp/Argument.h"

namespace multiramp::runtime {

struct BoundValue {
  uint64_t getAddress() const {
    return storage ? storage->address + offset
                   : reinterpret_cast<uintptr_t>(host);
  }
  Region getRegion() const { return {storage, span.shift(offset), access}; }

  bool isArray = false;
  bool noalias = false;
  /// None for a scalar.
  Access access = Access::None;
  uint64_t scalarBits = 0;
  Shape shape;
  Interval span;
  /// The first element of a host array.
  std::byte *host = nullptr;
  /// Where the first element lies on the device. A host array has a storage
  /// only once it has been copied there.
  Storage *storage = nullptr;
  int64_t offset = 0;
};

/// Keeps its memory between calls, so that a hot call allocates nothing. It
/// refers to the arguments, and is valid as long as they are.
class BoundArguments {
public:
  Result<void> bind(const LoadedKernel &kernel, Arguments arguments,
                    Arguments results);

  /// One for each parameter, then one for each result.
  std::span<BoundValue> getValues() { return values; }
  /// Fills `block` as a hand-scheduled kernel or a native function takes it.
  void pack(ArgumentBlock &block) const;

  /// Checks and packs a call on an immediate device in one pass, and binds
  /// nothing. If it returns false, `bind` decides.
  bool packUsual(const LoadedKernel &kernel, Arguments arguments,
                 Arguments results, ArgumentBlock &block);

private:
  static Shape shapeOf(const Argument &array) {
    return {array.type, array.getSizes(), array.getStrides(), array.sign};
  }

  /// Binds arguments by the fast path, and gives the index of the first that
  /// needs `bindAny`, or their number.
  size_t bindUsualFrom(size_t index, Arguments arguments);
  bool bindUsual(const Argument &argument, const Parameter &parameter,
                 BoundValue &value) const;
  static bool bindUsualScalar(const Argument &argument,
                              const Parameter &parameter, BoundValue &value);

  Result<void> bindAny(size_t index, const Argument &argument,
                       const Parameter &parameter);
  Result<void> bindValue(size_t index, const Argument &argument,
                         const Parameter &parameter);
  Result<void> locateArray(size_t index, const Argument &argument);
  static Result<uint64_t> convertScalar(const Argument &argument,
                                        const Parameter &parameter);
  Result<void> checkAliasing() const;
  std::string describe(size_t index) const;
  /// Valid until the next call of it.
  const Parameter &describeResult(size_t index) {
    resultParameter.type = kernel->artifact.signature.results[index];
    resultParameter.sign = kernel->artifact.signature.getResultSign(index);
    return resultParameter;
  }

  const LoadedKernel *kernel = nullptr;
  std::vector<BoundValue> values;
  Parameter resultParameter = {
      .isBuffer = true, .access = Access::Write, .noalias = true};
  /// For each value, the strides of a DLPack tensor that has none.
  std::vector<std::vector<int64_t>> spareStrides;
};

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_BOUNDARGUMENTS_H
