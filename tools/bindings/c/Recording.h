// A builder, and the tables that give its values and arrays their ids.

#ifndef MULTIRAMP_TOOLS_BINDINGS_C_RECORDING_H
#define MULTIRAMP_TOOLS_BINDINGS_C_RECORDING_H

#include "multiramp-c/Builder.h"
#include "multiramp/Builder.h"
#include "tools/bindings/c/Handles.h"

namespace multiramp::capi {

/// As in the Builder itself, reading a bad argument records a misuse and gives
/// a stand-in, with which the call then does nothing.
class Recording {
public:
  explicit Recording(const Builder &builder);

  Builder *operator->() { return &builder; }
  /// The first misuse.
  Result<void> check() const;
  void runOutOfMemory() noexcept { isOutOfMemory = true; }

  CallOperands call(const Recording &function, const CallOperands &arguments);

  MrValue add(const Value &value);
  MrArray add(const Array &array);
  /// Gives ids to `made`, for the `count` places that the caller has.
  void add(const Values &made, MrValue *places, size_t count);

  /// Null if `value` is not of this builder.
  const Value *find(MrValue value) const;
  Value read(MrValue value);
  Values read(const MrValue *list, size_t count);
  Array read(MrArray array);
  Range read(const MrRange &range);
  ScalarType readType(MrType type);

  template <typename T>
  T take(Result<T> result) {
    if (result)
      return *std::move(result);
    builder.fail(result.error().message);
    return {};
  }

private:
  uint64_t makeId(size_t index) const { return uint64_t{serial} << 32 | index; }
  /// Past every table if `id` is not of this builder.
  uint64_t indexOf(uint64_t id) const { return id ^ makeId(0); }

  Builder builder;
  /// The upper half of each id, which tells the ids of other builders.
  uint32_t serial;
  std::vector<Value> values;
  std::vector<Array> arrays;
  bool isOutOfMemory = false;
};

/// -1 for nothing.
MrType exportType(std::optional<ScalarType> type);

} // namespace multiramp::capi

MULTIRAMP_HANDLE(MrBuilder, multiramp::capi::Recording);

#endif // MULTIRAMP_TOOLS_BINDINGS_C_RECORDING_H
