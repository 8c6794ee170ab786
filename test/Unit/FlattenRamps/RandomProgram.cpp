#include "test/Unit/FlattenRamps/ProgramWriter.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

namespace multiramp::test {

namespace {
/// Writes statements, and for each the values that it needs, from the top down.
class Generator : public ProgramWriter {
public:
  using ProgramWriter::ProgramWriter;

  void statement();

private:
  using Name = std::string;

  int64_t randomSize(int64_t otherLanes);
  Tile randomTile();
  const char *randomKind(const Tile &tile);

  Name value(const Tile &tile);
  Name newValue(const Tile &tile);
  Name load(const Tile &tile, const Access &from);
  Name binary(const Tile &tile, const Name &lhs, const Name &rhs);
  Name fromRamp(const Tile &tile);
  Name resized(const Tile &tile);
  Name transposed(const Tile &tile);
  Name broadcast(const Tile &tile);
  Name sliced(const Tile &tile);
  Name patched(const Tile &tile);
  Name reduced(const Tile &tile);
  Name dot(const Tile &tile);
  Name looped(const Tile &tile);

  int depth = 0;
  std::vector<std::pair<Tile, Name>> values;
  std::vector<std::pair<Tile, Access>> accesses;
};
} // namespace

constexpr int64_t maxLanes = 200;

int64_t Generator::randomSize(int64_t otherLanes) {
  int64_t size = pick({1, 2, 2, 3, 3, 4, 4, 5, 6, 8, 8, 8, 12, 16, 16, 17, 32});
  return std::clamp<int64_t>(maxLanes / otherLanes, 1, size);
}

Tile Generator::randomTile() {
  Tile tile{{},
            pick({"i1", "i8", "i8", "i16", "i32", "i32", "i64", "f32", "f32",
                  "f64"})};
  for (int rank = pick({1, 2, 2, 2, 3}); rank > 0; --rank)
    tile.shape.insert(tile.shape.begin(), randomSize(tile.lanes()));
  return tile;
}

const char *Generator::randomKind(const Tile &tile) {
  if (tile.isFloat())
    return pick({"add", "add", "add", "minimumf", "maximumf"});
  return pick({"add", "add", "add", "mul", "xor", "and", "or", "minsi", "maxsi",
               "minui", "maxui"});
}

Generator::Name Generator::binary(const Tile &tile, const Name &lhs,
                                  const Name &rhs) {
  const char *op = tile.isFloat() ? pick({"addf", "subf", "mulf"})
                                  : pick({"addi", "subi", "muli", "xori"});
  return define("arith.{0} {1}, {2} : {3}", op, lhs, rhs, tile.str());
}

Generator::Name Generator::load(const Tile &tile, const Access &from) {
  Name sum = define("mr.load {0}", from.str(0, tile));
  for (size_t next = 1; next < from.subscripts.size(); ++next)
    sum = binary(tile, sum, define("mr.load {0}", from.str(next, tile)));
  return sum;
}

/// A ramp's lanes, or a comparison of them, at times where they wrap.
Generator::Name Generator::fromRamp(const Tile &tile) {
  Numbers strides;
  for (size_t dim = 0; dim < tile.shape.size(); ++dim)
    strides.push_back(pick({0, 1, 1, -1, 3, 200}));
  uint64_t centre = pick<uint64_t>({0, 0, 1000, uint64_t{1} << 63});
  Name lanes = ramp(centre + below(20) - 10, tile.shape, strides);
  std::string indices = tile.of("index").str();
  if (tile.element != "i1")
    return define("arith.index_cast {0} : {1} to {2}", lanes, indices,
                  tile.str());
  uint64_t near = oneIn(4) ? uint64_t{1} << 63 : centre;
  Name bound = define("vector.broadcast {0} : index to {1}",
                      runTime(near + below(20) - 10), indices);
  if (oneIn(3))
    std::swap(lanes, bound);
  return define("arith.cmpi {0}, {1}, {2} : {3}",
                pick({"eq", "ne", "slt", "slt", "sle", "sgt", "sge", "ult",
                      "ule", "ugt", "uge"}),
                lanes, bound, indices);
}

Generator::Name Generator::resized(const Tile &tile) {
  Tile from = tile.of(pick({"i1", "i8", "i16", "i32", "i64"}));
  Name source = value(from);
  if (from == tile)
    return source;
  bool narrows = std::stoi(&from.element[1]) > std::stoi(&tile.element[1]);
  const char *op = tile.isFloat() ? "sitofp" : narrows ? "trunci" : "extsi";
  return define("arith.{0} {1} : {2} to {3}", op, source, from.str(),
                tile.str());
}

Generator::Name Generator::transposed(const Tile &tile) {
  Numbers order;
  for (size_t dim = 0; dim < tile.shape.size(); ++dim)
    order.insert(order.begin() + below(dim + 1), dim);
  Tile from = tile;
  for (auto [dim, size] : llvm::zip(order, tile.shape))
    from.shape[dim] = size;
  return define("vector.transpose {0}, {1} : {2} to {3}", value(from),
                listOf(order), from.str(), tile.str());
}

Generator::Name Generator::broadcast(const Tile &tile) {
  Tile from = tile;
  from.shape[below(from.shape.size())] = 1;
  return define("vector.broadcast {0} : {1} to {2}", value(from), from.str(),
                tile.str());
}

Generator::Name Generator::sliced(const Tile &tile) {
  Tile from = tile;
  Numbers offsets;
  for (int64_t &size : from.shape) {
    size += offsets.emplace_back(below(3));
    size += below(2);
  }
  return define(
      "vector.extract_strided_slice {0} {{offsets = {1}, sizes = {2}, "
      "strides = {3}} : {4} to {5}",
      value(from), listOf(offsets), listOf(tile.shape),
      listOf(Numbers(offsets.size(), 1)), from.str(), tile.str());
}

Generator::Name Generator::patched(const Tile &tile) {
  Tile part = tile;
  Numbers offsets;
  for (int64_t &size : part.shape)
    size = 1 + below(size - offsets.emplace_back(below(size)));
  Name inner = value(part);
  return define("vector.insert_strided_slice {0}, {1} {{offsets = {2}, "
                "strides = {3}} : {4} into {5}",
                inner, value(tile), listOf(offsets),
                listOf(Numbers(offsets.size(), 1)), part.str(), tile.str());
}

Generator::Name Generator::reduced(const Tile &tile) {
  Tile result = oneIn(5) ? Tile{{}, tile.element} : tile, from = result;
  Numbers dims;
  for (int count = pick({1, 1, 2}); count > 0; --count) {
    int64_t first = dims.empty() ? 0 : dims.back() + 1;
    dims.push_back(first + below(from.shape.size() + 1 - first));
    from.shape.insert(from.shape.begin() + dims.back(),
                      randomSize(from.lanes() / 2 + 1));
  }
  Name start = value(tile);
  if (result != tile)
    start =
        define("vector.extract {0}{1} : {2} from {3}", start,
               listOf(Numbers(tile.shape.size(), 0)), tile.element, tile.str());
  Name terms = value(from);
  Name sum =
      define("mr.reduce <{0}> {1}, {2} {3} : {4} into {5}", randomKind(tile),
             terms, start, listOf(dims), from.str(), result.str());
  return define("vector.broadcast {0} : {1} to {2}", sum, result.str(),
                tile.str());
}

Generator::Name Generator::dot(const Tile &tile) {
  Tile narrow = tile.of(pick({"i8", "i16"}));
  int64_t dim = below(tile.shape.size());
  narrow.shape[dim] *= pick({2, 3, 4, 4, 8});
  auto factor = [&] {
    Name name = value(narrow);
    return oneIn(2) ? "unsigned " + name : name;
  };
  Name lhs = factor(), rhs = factor();
  return define("mr.dot {0}, {1}, {2} [{3}] : {4} into {5}", lhs, rhs,
                value(tile), dim, narrow.str(), tile.str());
}

Generator::Name Generator::looped(const Tile &tile) {
  Name start = value(tile), carried = newName();
  Name zero = runTime(0), one = runTime(1), trips = runTime(below(3));
  Name step = newName();
  Name result = define(
      "scf.for {0} = {1} to {2} step {3} iter_args({4} = {5}) -> ({6}) {{",
      step, zero, trips, one, carried, start, tile.str());
  size_t valuesOutside = values.size(), accessesOutside = accesses.size();
  values.emplace_back(tile, carried);
  if (oneIn(3))
    statement();
  line("scf.yield {0} : {1}\n}", binary(tile, carried, value(tile)),
       tile.str());
  values.resize(valuesOutside);
  accesses.resize(accessesOutside);
  return result;
}

Generator::Name Generator::newValue(const Tile &tile) {
  switch (depth > 3 || tile.lanes() > 2 * maxLanes ? -1 : below(20)) {
  case 0:
  case 1:
  case 2: {
    Name lhs = value(tile);
    return binary(tile, lhs, value(tile));
  }
  case 3:
    return tile.isFloat() ? resized(tile) : fromRamp(tile);
  case 4:
    return resized(tile);
  case 5:
  case 6:
    return transposed(tile);
  case 7:
    return broadcast(tile);
  case 8:
    return oneIn(2) ? sliced(tile) : patched(tile);
  case 9:
  case 10:
    return reduced(tile);
  case 11:
    return tile.element == "i32" ? dot(tile) : looped(tile);
  case 12:
    return looped(tile);
  case 13: {
    Tile flat{{tile.lanes()}, tile.element};
    return define("vector.shape_cast {0} : {1} to {2}", value(flat), flat.str(),
                  tile.str());
  }
  default:
    return load(tile, accesses.emplace_back(tile, access(tile)).second);
  }
}

Generator::Name Generator::value(const Tile &tile) {
  for (auto &[type, name] : values)
    if (type == tile && oneIn(4))
      return name;
  ++depth;
  Name name = newValue(tile);
  --depth;
  values.emplace_back(tile, name);
  return name;
}

void Generator::statement() {
  // Going back to a buffer tests that loads stay ahead of later stores.
  Tile tile = !accesses.empty() && !oneIn(3)
                  ? accesses[below(accesses.size())].first
                  : randomTile();
  Name stored = value(tile);
  Access to = access(tile);
  for (auto &[type, earlier] : accesses)
    if (type == tile && oneIn(3))
      to = earlier;
  accesses.emplace_back(tile, to);
  if (oneIn(3)) {
    const char *atomic = oneIn(6) ? "atomic" : "";
    return line("mr.accumulate {0} <{1}> {2}, {3}", atomic, randomKind(tile),
                stored, to.str(0, tile));
  }
  for (size_t neighbour = to.subscripts.size(); neighbour-- > 0;) {
    line("mr.store {0}, {1}", stored, to.str(neighbour, tile));
    if (neighbour > 0)
      stored = oneIn(8) ? load(tile, to) : value(tile);
  }
}

RandomProgram generateProgram(uint64_t seed) {
  Generator generator(seed);
  do
    generator.statement();
  while (generator.oneIn(2));
  return generator.finish();
}

} // namespace multiramp::test
