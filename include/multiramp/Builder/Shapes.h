// How parameters and loops are described to the Builder.

#ifndef MULTIRAMP_BUILDER_SHAPES_H
#define MULTIRAMP_BUILDER_SHAPES_H

#include "multiramp/Builder/Value.h"
#include "multiramp/Signature.h"

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

namespace multiramp::inline builder {

/// Either a rank, such as `2`, or a list of sizes, such as `{kDynamic, 3}`. An
/// argument must match each size that is not `kDynamic`.
struct Extents {
  Extents(int rank) : rank(rank) {}
  Extents(std::vector<int64_t> sizes)
      : rank(static_cast<int>(sizes.size())), sizes(std::move(sizes)) {}
  Extents(std::initializer_list<int64_t> sizes) : Extents(std::vector(sizes)) {}

  int rank;
  /// If this is empty, all sizes are dynamic.
  std::vector<int64_t> sizes;
};

enum class Order : uint8_t {
  /// Dense, with the last subscript varying fastest.
  RowMajor,
  /// The first subscript has stride 1. Each other stride is that of a dense
  /// array if static sizes determine it, and otherwise comes from the call.
  ColumnMajor,
  /// The strides are given by `ArrayOptions::strides`.
  Strided,
};

struct ArrayOptions {
  /// The array's name in error messages.
  std::string name = {};
  Order order = Order::RowMajor;
  /// The strides of a strided array, in elements. The call supplies those that
  /// are `kDynamic`, or all of them if this is empty.
  std::vector<int64_t> strides = {};
  /// Promises that no byte which the kernel writes is shared between this array
  /// and another argument. This saves a run-time overlap test and its fallback
  /// code.
  bool noalias = false;
};

/// The values of a loop's counter: `begin`, `begin + step` and so on, while
/// they are below `end`. If the step is a negative constant, they count down
/// while they are above `end`. An integer converts to the range from 0 up to
/// that integer.
struct Range {
  template <std::convertible_to<Value> End>
  Range(const End &end) : end(end) {}

  Value begin = 0;
  Value end;
  Value step = 1;
};

inline Range range(const Value &begin, const Value &end,
                   const Value &step = 1) {
  Range counters(end);
  counters.begin = begin;
  counters.step = step;
  return counters;
}

/// One range for each dimension of a parallel loop, outermost first.
struct Ranges : std::vector<Range> {
  Ranges(std::vector<Range> list) : vector(std::move(list)) {}
  Ranges(std::initializer_list<Range> list) : vector(list) {}
  template <std::convertible_to<Range> One>
  Ranges(const One &one) : vector{Range(one)} {}
};

/// A request for lanes. It has one count for each dimension of a loop, a single
/// count for the last dimension, or no counts. It never changes a result.
struct Lanes {
  std::vector<int64_t> counts;
};

template <std::integral... Counts>
Lanes lanes(Counts... counts) {
  return {{static_cast<int64_t>(counts)...}};
}

} // namespace multiramp::inline builder

#endif // MULTIRAMP_BUILDER_SHAPES_H
