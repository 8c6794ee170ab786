// One differential test: a program, its arguments, and the passes to try.

#ifndef MULTIRAMP_TEST_FUZZ_CASE_H
#define MULTIRAMP_TEST_FUZZ_CASE_H

#include "multiramp/ElementType.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/raw_ostream.h"

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace multiramp::fuzz {

inline constexpr const char *kEntryName = "nest";
/// Marks the load and the store of an accumulation that any order leaves alike.
inline constexpr const char *kExactAttribute = "exact_accumulation";
inline constexpr const char *kRequestLanesPass = "mr-request-lanes";
inline constexpr const char *kRequestLanesOption = "request-lanes=true";

/// Everything that `parts` print, joined.
template <typename... Parts>
std::string text(const Parts &...parts) {
  std::string joined;
  llvm::raw_string_ostream stream(joined);
  (stream << ... << parts);
  return joined;
}

using Sizes = llvm::SmallVector<int64_t, 4>;

/// A run of elements in a case's memory. Several arguments may look into it.
struct Storage {
  ElementType type;
  size_t firstByte = 0;
  int64_t elements = 0;
  /// Its elements are subscripts or divisors.
  bool isTable = false;
};

/// A buffer argument. Its offset and strides count elements of the storage.
struct Window {
  size_t storage = 0;
  int64_t offset = 0;
  Sizes sizes;
  Sizes strides;

  bool operator==(const Window &) const = default;
};

/// A scalar argument or result.
struct Number {
  ElementType type;
  uint64_t bits;
};

using Input = std::variant<Number, Window>;

struct Pass {
  std::string name;
  std::string options = {};
};

struct Case {
  /// A module with the function `kEntryName`, one op to a line.
  std::string program;
  std::vector<Input> inputs;
  std::vector<Storage> storages;
  /// The storages, with padding around each.
  std::vector<std::byte> memory;
  std::vector<Pass> passes;
  /// What follows the name of a CPU target, as in "/l1=512".
  std::string tuning;
  /// The change that may have put a mistake into the case, if there was one.
  std::string planted;
  /// The compiler gets the program as blocks and branches of `cf`.
  bool asBranches = false;

  /// Whether the passes are a target's, and so insert checks and test parallel
  /// loops.
  bool hasTarget() const;
  /// Whether the compiler chooses the lanes of nests that have no request.
  bool requestsLanes() const;
  bool hasSchedules() const;
  /// That of the device which the passes plan for.
  unsigned getSubgroupSize() const;
  size_t firstByteOf(const Window &window) const;
  /// Names an element by the first argument that looks into its storage.
  std::string describeElement(size_t storage, int64_t element) const;
};

/// What a run leaves behind.
struct Effects {
  std::vector<std::byte> memory;
  std::vector<Number> results;
};

/// Whether `memory` differs from the case's in a byte that no argument has.
bool hasChangedOutsideArguments(const Case &test,
                                std::span<const std::byte> memory);

/// Says where they first differ. Any NaN equals any other.
std::optional<std::string> findDifference(const Case &test,
                                          const Effects &actual,
                                          const Effects &expected);

} // namespace multiramp::fuzz

#endif // MULTIRAMP_TEST_FUZZ_CASE_H
