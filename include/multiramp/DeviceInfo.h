// What a device is and what it can do.

#ifndef MULTIRAMP_DEVICEINFO_H
#define MULTIRAMP_DEVICEINFO_H

#include "multiramp/ElementType.h"

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace multiramp {

/// An extent along the three axes of a grid or a group; x varies fastest.
struct Size3 {
  int64_t x = 1;
  int64_t y = 1;
  int64_t z = 1;

  int64_t &operator[](size_t axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  int64_t operator[](size_t axis) const {
    return axis == 0 ? x : axis == 1 ? y : z;
  }
  bool operator==(const Size3 &) const = default;
};

/// Formats a size, for example as "8x4x1".
std::string toString(Size3 size);

/// A capability that a kernel may need and a device may lack. Artifacts store
/// these numbers, so new ones go at the end.
enum class Feature : uint8_t {
  /// Arithmetic on a type. Every device has i1, i32, i64 and f32.
  Int8,
  Int16,
  Float16,
  Float64,
  /// Loads and stores of narrow elements in buffers.
  Storage8,
  Storage16,
  /// Add and compare-and-swap on integers and floats of that width, in buffers
  /// and in local memory.
  Atomics32,
  Atomics64,
  /// Sub-group queries and the sub-group barrier.
  Subgroups,
  /// Sub-group shuffles of values of that width.
  Shuffle8,
  Shuffle16,
  Shuffle32,
  Shuffle64,
  /// The two halves of `Atomics64`. Some devices have only the first.
  BufferAtomics64,
  LocalAtomics64,
};

/// The lower-case name of `feature`, such as "float64". It is empty for an
/// unknown feature.
std::string_view toString(Feature feature);

class FeatureSet {
public:
  FeatureSet() = default;
  FeatureSet(std::initializer_list<Feature> features) {
    for (Feature feature : features)
      add(feature);
  }

  /// Adding `Atomics64` also adds its halves.
  void add(Feature feature) {
    bits |= mask(feature);
    if (feature == Feature::Atomics64)
      bits |= mask(Feature::BufferAtomics64) | mask(Feature::LocalAtomics64);
  }
  bool has(Feature feature) const { return (bits & mask(feature)) != 0; }
  std::vector<Feature> list() const;
  bool operator==(const FeatureSet &) const = default;

private:
  static uint64_t mask(Feature feature) {
    return uint64_t{1} << static_cast<unsigned>(feature);
  }

  uint64_t bits = 0;
};

/// The defaults are the limits that Vulkan guarantees. Every device, of any
/// back end, meets them.
struct DeviceLimits {
  Size3 maxGroupSize = {128, 128, 64};
  Size3 maxGroupCount = {65535, 65535, 65535};
  /// The maximum number of work-items in one group.
  int64_t maxGroupItems = 128;
  /// The maximum amount of local memory in one group.
  int64_t maxLocalBytes = 16384;
  int64_t maxBufferBytes = int64_t{1} << 30;
  /// The exact width of a sub-group, or 0 if the device guarantees none.
  int64_t subgroupWidth = 0;
  /// The device ends a work-item's loops early once they have run this many
  /// iterations in total. 0 means that it never does.
  int64_t maxLoopIterations = 0;

  bool operator==(const DeviceLimits &) const = default;
};

struct DeviceInfo {
  /// The back end's name, such as "cpu" or "vulkan", and the device's number
  /// within that back end.
  std::string backend;
  unsigned index = 0;
  /// The product name.
  std::string name;
  /// The target to compile for, such as "host", "vulkan" or "sm_90".
  std::string target;
  DeviceLimits limits;
  FeatureSet features;

  bool canShuffle(ElementType type) const;
  /// Describes all of the fields above, in several lines of text.
  std::string describe() const;
};

} // namespace multiramp

#endif // MULTIRAMP_DEVICEINFO_H
