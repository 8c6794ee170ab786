// The model that the algebra is tested against: plain integers, and plain lists
// of lanes.

#ifndef MULTIRAMP_TEST_UNIT_RAMP_WORLD_H
#define MULTIRAMP_TEST_UNIT_RAMP_WORLD_H

#include "lib/Ramp/LaneIndex.h"
#include "test/Fuzz/Random.h"

#include <gmock/gmock.h>

namespace multiramp {

using Lanes = std::vector<int64_t>;

int64_t floorDivide(int64_t dividend, int64_t divisor);
int64_t floorModulo(int64_t dividend, int64_t divisor);
bool isIn(int64_t value, Interval range);
bool isIn(int64_t value, Residue residue);

/// The coordinates of each lane, in row-major order.
std::vector<Shape> coordinatesOf(llvm::ArrayRef<int64_t> shape);

/// Lane i of the result is lane `indices[i]`.
Lanes pick(const Lanes &lanes, llvm::ArrayRef<LaneId> indices);

/// As `vector.transpose`.
Lanes transposed(const Lanes &lanes, llvm::ArrayRef<int64_t> shape,
                 llvm::ArrayRef<int64_t> order);

template <typename Fn>
Lanes mapped(Lanes lanes, Fn function) {
  std::ranges::transform(lanes, lanes.begin(), function);
  return lanes;
}

/// A few variables, each with a value and with true facts about it.
class World {
public:
  explicit World(uint64_t seed);

  int64_t valueOf(const Polynomial &polynomial) const;
  Lanes lanesOf(const MultiRamp &ramp) const;
  Lanes lanesOf(const LaneIndex &index) const;

  Polynomial variable();
  /// Sums and products of variables and small constants, and some quotients.
  Polynomial polynomial(int depth = 2);
  int64_t divisor() { return random.oneOf({1, 2, 2, 3, 4, 4, 6, 8, 16}); }
  /// Of rank 0 to 4, with dimensions of one lane among them.
  Shape shape();
  /// Some other way to count that many lanes.
  Shape shapeWithLanes(int64_t lanes);
  Shape permutation(size_t rank);
  MultiRamp ramp(llvm::ArrayRef<int64_t> shape);
  MultiRamp ramp() { return ramp(shape()); }
  MultiRamp constantRamp(llvm::ArrayRef<int64_t> shape);

  fuzz::Random random;
  std::vector<Symbol> variables;
  /// By the variable's id.
  std::vector<int64_t> values;
};

/// Checks `property` in many seeded worlds, and stops at the first that fails.
/// It returns whether it had something to check, which it must have in
/// `leastPercent` of them: an operation that always fails would be sound too.
void forAllWorlds(int leastPercent, llvm::function_ref<bool(World &)> property);

inline void forAllWorlds(llvm::function_ref<void(World &)> property) {
  forAllWorlds(100, [&](World &world) {
    property(world);
    return true;
  });
}

/// For GoogleTest's messages.
std::ostream &operator<<(std::ostream &os, const Polynomial &polynomial);
std::ostream &operator<<(std::ostream &os, const MultiRamp &ramp);

} // namespace multiramp

#endif // MULTIRAMP_TEST_UNIT_RAMP_WORLD_H
