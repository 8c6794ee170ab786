#include "test/Unit/FlattenRamps/ProgramWriter.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

namespace multiramp::test {

int64_t Tile::lanes() const { return llvm::product_of(shape); }

std::string Tile::str() const {
  if (shape.empty())
    return element;
  return llvm::formatv("vector<{0:$[x]}x{1}>", llvm::iterator_range(shape),
                       element);
}

std::string listOf(const Numbers &numbers) {
  return llvm::formatv("[{0}]", llvm::iterator_range(numbers));
}

std::string Access::str(size_t neighbour, const Tile &tile,
                        const std::string &flags) const {
  return llvm::formatv("{0}[{1}] {2} {3} : {4}[{5}], {6}", memref,
                       subscripts[neighbour], mask, flags, memrefType,
                       subscriptTypes, tile.str());
}

static Numbers rampLanes(const Numbers &shape, const Numbers &strides) {
  Numbers lanes{0};
  for (auto [size, stride] : llvm::zip(shape, strides))
    for (int64_t outer : std::exchange(lanes, {}))
      for (int64_t at = 0; at < size; ++at)
        lanes.push_back(outer + at * stride);
  return lanes;
}

static size_t bytesOf(const std::string &element) {
  return element == "index" ? 8 : (std::stoi(element.substr(1)) + 7) / 8;
}

std::string ProgramWriter::runTime(int64_t value) {
  std::string name = newName();
  parameters.push_back(name + ": index");
  program.arguments.emplace_back(value);
  return name;
}

std::string ProgramWriter::buffer(const std::string &type,
                                  RandomBuffer contents) {
  std::string name = newName();
  parameters.push_back(name + ": " + type +
                       (oneIn(4) ? "" : " {llvm.noalias}"));
  program.arguments.emplace_back(std::move(contents));
  return name;
}

/// Floats have many magnitudes, so that a sum depends on its order.
RandomBuffer ProgramWriter::randomElements(const std::string &element,
                                           const Numbers &sizes,
                                           const Numbers &strides) {
  size_t width = bytesOf(element), count = 1;
  for (auto [size, stride] : llvm::zip(sizes, strides))
    count += (size - 1) * stride;
  RandomBuffer result{sizes, strides, std::vector<uint8_t>(count * width)};
  for (size_t at = 0; at < count; ++at) {
    uint64_t bits = element == "i1" ? below(2) : random();
    double real = static_cast<double>(below(2001) - 1000);
    real /= static_cast<double>(1 + below(999));
    if (element == "f32")
      bits = std::bit_cast<uint32_t>(static_cast<float>(real));
    if (element == "f64")
      bits = std::bit_cast<uint64_t>(real);
    std::memcpy(&result.bytes[at * width], &bits, width);
  }
  return result;
}

std::string ProgramWriter::ramp(int64_t base, const Numbers &shape,
                                const Numbers &strides) {
  std::vector<std::string> written;
  for (int64_t stride : strides)
    written.push_back(oneIn(8) ? runTime(stride) : std::to_string(stride));
  std::string start =
      oneIn(2) ? runTime(base) : define("arith.constant {0} : index", base);
  return define("mr.ramp {0} [{1}] : {2}", start, llvm::join(written, ", "),
                Tile{shape, "index"}.str());
}

/// Random lanes below `limit`, as a constant or loaded.
ProgramWriter::Known ProgramWriter::table(const Tile &tile, int64_t limit) {
  Tile flat{{tile.lanes()}, tile.element};
  size_t width = bytesOf(tile.element);
  RandomBuffer contents{flat.shape, {1}, {}};
  contents.bytes.resize(tile.lanes() * width);
  Numbers lanes;
  for (int64_t lane = 0; lane < tile.lanes(); ++lane)
    contents.bytes[lane * width] = lanes.emplace_back(below(limit));
  std::string name;
  if (oneIn(2)) {
    name = define("arith.constant dense<{0}> : {1}", listOf(lanes), flat.str());
  } else {
    std::string type = "memref<?x" + tile.element + ">";
    std::string indices = flat.of("index").str();
    std::string step = define("vector.step : {0}", indices);
    name = define("mr.load {0}[{1}] : {2}[{3}], {4}", buffer(type, contents),
                  step, type, indices, flat.str());
  }
  return {define("vector.shape_cast {0} : {1} to {2}", name, flat.str(),
                 tile.str()),
          lanes};
}

/// Lays the 1-D `line` along `dim` of `tile`, and repeats it along the others.
ProgramWriter::Known ProgramWriter::spread(const Known &line, const Tile &tile,
                                           size_t dim) {
  Tile thin{Numbers(tile.shape.size(), 1), tile.element};
  thin.shape[dim] = tile.shape[dim];
  std::string cast =
      define("vector.shape_cast {0} : {1} to {2}", line.name,
             Tile{{tile.shape[dim]}, tile.element}.str(), thin.str());
  Known result{
      define("vector.broadcast {0} : {1} to {2}", cast, thin.str(), tile.str()),
      {}};
  Numbers unit(tile.shape.size(), 0);
  unit[dim] = 1;
  for (int64_t coordinate : rampLanes(tile.shape, unit))
    result.lanes.push_back(line.lanes[coordinate]);
  return result;
}

ProgramWriter::Known ProgramWriter::edgeMask(const Tile &tile) {
  size_t dim = below(tile.shape.size());
  Tile line{{tile.shape[dim]}, "index"};
  int64_t base = below(100) - 50, count = below(line.lanes() + 3) - 1;
  bool isLow = !oneIn(4);
  std::string lanes = ramp(base, line.shape, {1});
  std::string bound = define("vector.broadcast {0} : index to {1}",
                             runTime(base + count), line.str());
  Known edge{define("arith.cmpi {0}, {1}, {2} : {3}", isLow ? "slt" : "sge",
                    lanes, bound, line.str()),
             {}};
  for (int64_t lane = 0; lane < line.lanes(); ++lane)
    edge.lanes.push_back((lane < count) == isLow);
  return spread(edge, tile, dim);
}

ProgramWriter::Known ProgramWriter::mask(const Numbers &shape) {
  Tile tile{shape, "i1"};
  Known first = oneIn(4) ? table(tile, 2) : edgeMask(tile);
  if (!oneIn(3))
    return first;
  Known both = mask(shape);
  both.name =
      define("arith.andi {0}, {1} : {2}", first.name, both.name, tile.str());
  for (auto [lane, other] : llvm::zip(both.lanes, first.lanes))
    lane &= other;
  return both;
}

/// Mostly some order of the dimensions, packed or nearly; at times anything.
Numbers ProgramWriter::randomStrides(const Numbers &shape, size_t neighbours) {
  std::vector<size_t> order;
  for (size_t dim = 0; dim < shape.size(); ++dim)
    order.insert(order.begin() + (oneIn(2) ? below(order.size() + 1) : 0), dim);
  Numbers strides(shape.size());
  int64_t next = neighbours > 1 ? neighbours : pick({1, 1, 1, 1, 2, 3, 4, 9});
  for (size_t dim : order) {
    if (oneIn(4)) {
      strides[dim] = pick({0, 0, 0, 1, 1, 2, -1});
      continue;
    }
    strides[dim] = oneIn(8) ? -next : next;
    next = next * shape[dim] + pick({0, 0, 1, 13});
  }
  return strides;
}

Access ProgramWriter::access(const Tile &tile) {
  size_t rank = pick({1, 1, 2}), neighbours = pick({1, 1, 1, 1, 2, 3, 4});
  Tile indices = tile.of("index");
  Known active = oneIn(3) ? mask(tile.shape) : Known{};
  Access result{.subscripts = std::vector<std::string>(neighbours),
                .mask = active.name.empty() ? "" : "mask " + active.name};
  Numbers sizes, onLast = randomStrides(tile.shape, neighbours);
  for (size_t subscript = 0; subscript < rank; ++subscript) {
    bool isLast = subscript + 1 == rank;
    Numbers strides = onLast;
    if (!isLast)
      for (auto [stride, last] : llvm::zip(strides, onLast)) {
        stride = below(2);
        if (stride != 0 && !oneIn(4))
          last = 0;
      }
    Numbers lanes = rampLanes(tile.shape, strides);
    Known data;
    if (size_t dim = below(tile.shape.size()); oneIn(7))
      data = oneIn(2)
                 ? table(indices, 9)
                 : spread(table({{tile.shape[dim]}, "index"}, 9), indices, dim);
    for (auto [lane, offset] : llvm::zip(lanes, data.lanes))
      lane += offset;
    Numbers touched;
    for (auto [position, lane] : llvm::enumerate(lanes))
      if (active.lanes.empty() || active.lanes[position])
        touched.push_back(lane);
    auto [least, most] =
        std::ranges::minmax(touched.empty() ? Numbers{999} : touched);
    sizes.push_back(most - least + (isLast ? neighbours : 1));
    std::string name = ramp(-least, tile.shape, strides);
    if (!data.name.empty())
      name =
          define("arith.addi {0}, {1} : {2}", name, data.name, indices.str());
    for (auto [number, text] : llvm::enumerate(result.subscripts)) {
      std::string shift = define("arith.constant dense<{0}> : {1}",
                                 isLast ? number : 0, indices.str());
      text += define("arith.addi {0}, {1} : {2}", name, shift, indices.str());
      text += isLast ? "" : ", ";
    }
    result.subscriptTypes += indices.str() + (isLast ? "" : ", ");
  }

  bool isStrided = oneIn(5), isStatic = oneIn(2);
  Numbers strides{isStrided ? pick({1, 1, 2}) : 1};
  if (rank == 2)
    strides.insert(strides.begin(), sizes[1] * strides[0]);
  result.memrefType = "memref<";
  for (int64_t size : sizes)
    result.memrefType += (isStatic ? std::to_string(size) : "?") + "x";
  result.memrefType += tile.element;
  if (isStrided)
    result.memrefType += rank == 1 ? ", strided<[?], offset: ?>"
                                   : ", strided<[?, ?], offset: ?>";
  result.memrefType += ">";
  result.memref =
      buffer(result.memrefType, randomElements(tile.element, sizes, strides));
  return result;
}

RandomProgram ProgramWriter::finish() {
  program.text = "func.func @f(" + llvm::join(parameters, ", ") + ") {\n" +
                 body + "return\n}\n";
  return std::move(program);
}

} // namespace multiramp::test
