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

/// A rank, as in `2`, or sizes, as in `{kDynamic, 3}`. A call must match each
/// size that is not `kDynamic`.
struct Extents {
  Extents(int rank) : rank(rank) {}
  Extents(std::vector<int64_t> sizes)
      : rank(static_cast<int>(sizes.size())), sizes(std::move(sizes)) {}
  Extents(std::initializer_list<int64_t> sizes) : Extents(std::vector(sizes)) {}

  int rank;
  /// If empty, all are dynamic.
  std::vector<int64_t> sizes;
};

enum class Order : uint8_t {
  /// Dense, with the last subscript varying fastest.
  RowMajor,
  /// The first subscript has stride 1. The other strides are those of a dense
  /// array where static sizes give them, and else those of the call.
  ColumnMajor,
  /// With `ArrayOptions::strides`.
  Strided,
};

struct ArrayOptions {
  /// What errors call the array.
  std::string name = {};
  Order order = Order::RowMajor;
  /// Of a strided array, in elements. A call gives those that are `kDynamic`,
  /// or all of them if this is empty.
  std::vector<int64_t> strides = {};
  /// Promises that it shares no written byte with another argument. That saves
  /// a test at run time, and the code for when the test fails.
  bool noalias = false;
};

/// The counters of a loop: `begin`, `begin + step` and so on, below `end`. An
/// integer converts to the range from 0 up to it.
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

/// A request for lanes: one count for each dimension of a loop, or one for the
/// last, or none. It never changes a result.
struct Lanes {
  std::vector<int64_t> counts;
};

template <std::integral... Counts>
Lanes lanes(Counts... counts) {
  return {{static_cast<int64_t>(counts)...}};
}

} // namespace multiramp::inline builder

#endif // MULTIRAMP_BUILDER_SHAPES_H
