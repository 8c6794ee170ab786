#include "test/Unit/Ramp/World.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/raw_os_ostream.h"

namespace multiramp {

int64_t floorModulo(int64_t dividend, int64_t divisor) {
  int64_t rest = dividend % divisor;
  return rest < 0 ? rest + divisor : rest;
}

int64_t floorDivide(int64_t dividend, int64_t divisor) {
  return (dividend / divisor) - (dividend % divisor < 0 ? 1 : 0);
}

bool isIn(int64_t value, Interval range) {
  return range.min <= value && value <= range.max;
}

bool isIn(int64_t value, Residue residue) {
  return (residue.modulus == 0 ? value : floorModulo(value, residue.modulus)) ==
         residue.remainder;
}

std::vector<Shape> coordinatesOf(llvm::ArrayRef<int64_t> shape) {
  if (shape.empty())
    return {Shape()};
  std::vector<Shape> all;
  for (const Shape &outer : coordinatesOf(shape.drop_back()))
    for (int64_t last = 0; last < shape.back(); ++last)
      all.emplace_back(outer).push_back(last);
  return all;
}

Lanes pick(const Lanes &lanes, llvm::ArrayRef<LaneId> indices) {
  return mapped(Lanes(indices.begin(), indices.end()),
                [&](int64_t index) { return lanes.at(index); });
}

Lanes transposed(const Lanes &lanes, llvm::ArrayRef<int64_t> shape,
                 llvm::ArrayRef<int64_t> order) {
  // A map lists its keys in row-major order.
  std::map<Lanes, int64_t> moved;
  for (auto [coordinate, lane] : llvm::zip_equal(coordinatesOf(shape), lanes))
    moved[pick(Lanes(coordinate.begin(), coordinate.end()), LaneList(order))] =
        lane;
  auto values = llvm::make_second_range(moved);
  return {values.begin(), values.end()};
}

World::World(uint64_t seed) : random(seed) {
  for (unsigned id = 0; id < 3; ++id) {
    int64_t value = random.between(-12, 20);
    Interval range;
    if (random.percent(50))
      range.min = value - random.oneOf({0, 1, 3, 12});
    if (random.percent(50))
      range.max = value + random.oneOf({0, 1, 3, 12});
    int64_t modulus = random.oneOf({1, 1, 2, 3, 4, 8, 12, 16});
    variables.push_back(
        Symbol::variable(id, range, {modulus, floorModulo(value, modulus)}));
    values.push_back(value);
  }
}

int64_t World::valueOf(const Polynomial &polynomial) const {
  EXPECT_TRUE(polynomial.isValid());
  int64_t sum = polynomial.constantTerm();
  for (const Term &term : polynomial.terms()) {
    int64_t product = term.coefficient;
    for (const Symbol &factor : term.factors)
      product *= factor.isVariable() ? values[factor.id()]
                                     : floorDivide(valueOf(factor.dividend()),
                                                   factor.divisor());
    sum += product;
  }
  return sum;
}

Lanes World::lanesOf(const MultiRamp &ramp) const {
  Lanes lanes = {valueOf(ramp.base())};
  for (const Dimension &dim : ramp.dims()) {
    int64_t stride = valueOf(dim.stride);
    for (int64_t start : std::exchange(lanes, {}))
      for (int64_t k = 0; k < dim.lanes; ++k)
        lanes.push_back(start + (k * stride));
  }
  return lanes;
}

Lanes World::lanesOf(const LaneIndex &index) const {
  Lanes lanes = lanesOf(index.ramp());
  for (auto [lane, offset] : llvm::zip(lanes, index.offsets()))
    lane += offset;
  return lanes;
}

Polynomial World::variable() { return random.pick(variables); }

Polynomial World::polynomial(int depth) {
  if (depth == 0)
    return random.percent(60) ? variable() : random.between(-6, 9);
  Polynomial a = polynomial(depth - 1);
  Polynomial b = polynomial(depth - 1);
  return random.choose<Polynomial>({
      {2, [&] { return a; }},
      {3, [&] { return a + b; }},
      {2, [&] { return a - b; }},
      {2, [&] { return a * b; }},
      {3, [&] { return a * divisor(); }},
      {1, [&] { return a.floorDiv(divisor()); }},
      {1, [&] { return a.mod(divisor()); }},
  });
}

Shape World::shape() {
  Shape shape;
  for (int rank = random.oneOf({0, 1, 1, 2, 2, 2, 3, 3, 4}); rank > 0; --rank)
    shape.push_back(
        countLanes(shape) > 24 ? 2 : random.oneOf({1, 2, 2, 3, 4, 4, 6, 8}));
  return shape;
}

Shape World::shapeWithLanes(int64_t lanes) {
  Shape shape;
  while (lanes > 1) {
    int64_t size = random.percent(25) ? lanes : std::gcd(lanes, divisor());
    if (size > 1 || random.percent(20))
      shape.push_back(size);
    lanes /= size;
  }
  return shape;
}

Shape World::permutation(size_t rank) {
  auto order = llvm::to_vector<4>(llvm::seq<int64_t>(rank));
  random.shuffle(order);
  return order;
}

MultiRamp World::constantRamp(llvm::ArrayRef<int64_t> shape) {
  Dimensions dims;
  Polynomial continuing = 1;
  for (int64_t lanes : llvm::reverse(shape)) {
    Polynomial stride =
        random.percent(30)
            ? continuing
            : random.oneOf({0, 1, 1, 2, 3, 4, 8, 16, 50, -1, -4});
    dims.insert(dims.begin(), {stride, lanes});
    continuing = stride * lanes;
  }
  return MultiRamp(random.between(-9, 16), dims);
}

MultiRamp World::ramp(llvm::ArrayRef<int64_t> shape) {
  Dimensions dims(constantRamp(shape).dims());
  for (size_t k = dims.size(); k-- > 0;) {
    if (random.percent(15))
      dims[k].stride = polynomial(1);
    else if (k + 1 < dims.size() && random.percent(15))
      dims[k].stride = dims[k + 1].stride * dims[k + 1].lanes;
  }
  return MultiRamp(polynomial(), dims);
}

void forAllWorlds(int leastPercent,
                  llvm::function_ref<bool(World &)> property) {
  constexpr int kWorlds = 1000;
  int checked = 0;
  for (int seed = 0; seed < kWorlds; ++seed) {
    World world(seed);
    checked += property(world) ? 1 : 0;
    ASSERT_FALSE(testing::Test::HasFailure()) << "in world " << seed;
  }
  EXPECT_GE(checked, kWorlds * leastPercent / 100);
}

std::ostream &operator<<(std::ostream &os, const Polynomial &polynomial) {
  llvm::raw_os_ostream stream(os);
  stream << polynomial;
  return os;
}

std::ostream &operator<<(std::ostream &os, const MultiRamp &ramp) {
  llvm::raw_os_ostream stream(os);
  stream << ramp;
  return os;
}

} // namespace multiramp
