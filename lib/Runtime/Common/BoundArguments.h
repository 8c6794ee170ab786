// The arguments of one call, checked against a signature.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_BOUNDARGUMENTS_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_BOUNDARGUMENTS_H

#include "lib/Runtime/Artifact/ArgumentBlock.h"
#include "lib/Runtime/Common/Handles.h"
#include "multiramp/Argument.h"

namespace multiramp::runtime {

struct BoundValue : ValueRole {
  void place(DeviceStorage &on, int64_t offset) {
    storage = &on;
    address = on.address + offset;
  }
  /// These two need a storage.
  int64_t getOffset() const {
    return static_cast<int64_t>(address - storage->address);
  }
  StorageRegion getRegion() const {
    return {storage, span.shift(getOffset()), access};
  }

  uint64_t scalarBits = 0;
  LayoutView shape;
  ByteRange span;
  /// The first element of a host array.
  std::byte *host = nullptr;
  /// A host array has one only once it has been copied to the device.
  DeviceStorage *storage = nullptr;
  /// Of the first element: in the storage if there is one, else on the host.
  uint64_t address = 0;
};

/// Keeps its memory between calls, so that a hot call allocates nothing. It
/// refers to the arguments, and is valid as long as they are.
class BoundArguments {
public:
  /// Also packs the arguments into `block`. UsualArguments.h defines it.
  Result<void> bind(const LoadedKernel &kernel, Arguments arguments,
                    Arguments results, ArgumentBlock &block);

  /// One for each parameter, then one for each result.
  std::span<BoundValue> getValues() { return values; }
  /// Fills `block` as a hand-scheduled kernel or a native function takes it.
  void pack(ArgumentBlock &block) const;

  /// Null unless `argument` is the place for a new buffer.
  static Buffer *getPlace(const Argument &argument) {
    return argument.kind == Argument::Kind::Place
               ? static_cast<Buffer *>(argument.data)
               : nullptr;
  }

private:
  static LayoutView shapeOf(const Argument &array) {
    if (size_t rank = array.inlineRank; rank != Argument::kNotInline)
      return {array.type,
              {array.inlineSizes, rank},
              {array.inlineStrides, rank},
              array.sign};
    const auto &kept = *static_cast<const Layout *>(array.kept.get());
    return {array.type, kept.sizes, kept.strides, array.sign};
  }

  /// The fast path. If it returns false it has added no field, and `bindAny`
  /// decides.
  bool bindUsual(const Argument &argument, const PlannedParameter &parameter,
                 BoundValue &value, FieldWriter &fields);
  bool bindUsualArray(const Argument &argument,
                      const PlannedParameter &parameter, BoundValue &value,
                      FieldWriter &fields);
  static bool bindUsualScalar(const Argument &argument,
                              const Parameter &parameter, BoundValue &value);

  [[gnu::always_inline]] void addFields(FieldWriter &fields,
                                        size_t index) const {
    const Parameter &parameter = kernel->plan.values[index];
    const BoundValue &value = values[index];
    if (parameter.isBuffer)
      addBuffer(fields, kernel->artifact.kind, parameter, value.address,
                value.shape.sizes, value.shape.strides);
    else
      fields.add(parameter.type, value.scalarBits);
  }

  Error describeWrongCount(Arguments arguments, Arguments results) const;
  Result<void> bindAny(size_t index, const Argument &argument);
  Result<void> bindValue(size_t index, const Argument &argument,
                         const Parameter &parameter);
  Result<void> locateArray(size_t index, const Argument &argument);
  static Result<uint64_t> convertScalar(const Argument &argument,
                                        const Parameter &parameter);
  Result<void> checkAliasing() const;
  std::string describe(size_t index) const;

  const LoadedKernel *kernel = nullptr;
  std::vector<BoundValue> values;
  /// For each value, the strides of a DLPack tensor that has none.
  std::vector<std::vector<int64_t>> spareStrides;
};

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_BOUNDARGUMENTS_H
