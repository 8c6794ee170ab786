// Sizes, buffers and loops, and the program as a whole.

#include "test/Fuzz/Generate/Programs/Program.h"

#include "lib/Support/Numbers.h"

#include <cmath>
#include <cstring>

namespace multiramp::fuzz {

using Type = ElementType;

/// Keeps one case cheap to interpret.
static constexpr int64_t kMostPoints = 3000;

Length Length::operator+(const Length &other) const {
  Length sum = *this + other.constant;
  for (size_t k = 0; k < kBases; ++k)
    sum.factors[k] += other.factors[k];
  return sum;
}

ProgramGenerator::ProgramGenerator(Random &random, ExactFloats exact)
    : random(random), exact(exact), writer(random),
      mainType(
          random.oneOf({Type::F32, Type::F32, Type::F32, Type::F32, Type::F32,
                        Type::F64, Type::F64, Type::I32, Type::I32, Type::I16,
                        Type::I8, Type::I64, Type::F16})),
      reorders((mainType == Type::F32 || mainType == Type::F64) &&
               random.percent(45)),
      buffers(writer, /*isNoAlias=*/reorders || random.percent(65)),
      parallelPercent(random.oneOf({0, 70, 100})),
      stagesLeft(random.oneOf({0, 1, 1, 2, 2, 3, 3, 4, 6})) {
  int staticPercent = random.oneOf({0, 0, 30, 100});
  for (int64_t most : {70, 70, 40, 12, 4}) {
    int64_t size = random.choose<int64_t>({
        {3, [&] { return random.between(0, 1); }},
        {20, [&] { return int64_t{1} << llvm::Log2_64(most); }},
        {77, [&] { return random.between((most / 4) + 1, most); }},
    });
    if (random.percent(staticPercent))
      bases.emplace_back(size);
    else if (random.percent(50))
      bases.push_back(symbol(writer, size));
    else
      bases.push_back(
          buffers.argument(Type::I8, Contents::Small, {size})->size(writer, 0));
  }
}

int64_t ProgramGenerator::valueOf(const Length &length) const {
  int64_t value = length.constant;
  for (auto [factor, base] : llvm::zip(length.factors, bases))
    value += factor * base.low;
  return value;
}

/// An empty dimension counts as 1, since a producer may have a halo there.
int64_t ProgramGenerator::countPoints(const Lengths &shape) const {
  int64_t points = 1;
  for (const Length &length : shape)
    points *= std::max<int64_t>(valueOf(length), 1);
  return points;
}

Index ProgramGenerator::indexOf(const Length &length) {
  Index sum = 0;
  for (auto [factor, base] : llvm::zip(length.factors, bases))
    if (factor != 0)
      sum = sum + base * factor;
  return sum + length.constant;
}

Length ProgramGenerator::anyLength(int64_t most) {
  for (int attempt = 0; attempt < 6; ++attempt) {
    Length length;
    length.factors[random.oneOf({0, 0, 1, 1, 2, 2, 3, 4})] = 1;
    if (valueOf(length) <= most)
      return length;
  }
  return Length() + std::clamp<int64_t>(most, 1, 3);
}

ProgramGenerator::Stage *ProgramGenerator::argument(const Lengths &shape,
                                                    bool isWritten) {
  Sizes sizes;
  for (const Length &length : shape)
    sizes.push_back(std::max<int64_t>(valueOf(length), 0));
  Contents whole = isWritten ? Contents::Sums : Contents::Small;
  Contents contents = reorders ? whole : Contents::Any;
  ElementType type =
      random.percent(reorders ? 100 : 90)
          ? mainType
          : random.oneOf({Type::I8, Type::I16, Type::I32, Type::F32});
  bool isPlain = llvm::is_contained(sizes, 0) || random.percent(80);
  const Buffer *buffer = isPlain ? buffers.argument(type, contents, sizes)
                                 : buffers.any(type, contents, sizes);
  return &stages.emplace_back(buffer, shape, false);
}

ProgramGenerator::Stage *ProgramGenerator::temporary(const Lengths &shape) {
  Buffer &buffer = temporaries.emplace_back();
  buffer.element =
      random.percent(reorders ? 100 : 92)
          ? mainType
          : random.oneOf({Type::I16, Type::I32, Type::F32, Type::F64});
  std::vector<std::string> sizes;
  for (const Length &length : shape) {
    Index size = indexOf(length);
    if (size.low < 0)
      size = Index(Index::Kind::Max, size, 0);
    buffer.sizes.push_back({size.low, size.isConstant()});
    if (!size.isConstant())
      sizes.push_back(size.write(writer));
  }
  buffer.name = writer.newName(buffer.type());
  writer.line(buffer.name, " = memref.alloc(", llvm::join(sizes, ", "),
              ") : ", buffer.type());
  return &stages.emplace_back(&buffer, shape, true);
}

/// Now and then it is an array that earlier stages use, or this one reads.
ProgramGenerator::Stage *ProgramGenerator::target(const Lengths &shape,
                                                  bool isOutput) {
  for (Stage &stage : stages)
    if (!reorders && stage.shape == shape && !stage.isFreed &&
        !(isOutput && stage.isTemporary) && random.percent(5))
      return &stage;
  return isOutput || random.percent(8) ? argument(shape, true)
                                       : temporary(shape);
}

/// The caller must release the result.
ProgramGenerator::Stage *ProgramGenerator::produce(const Lengths &shape) {
  std::vector<Stage *> existing;
  for (Stage &stage : stages)
    if (stage.shape == shape && !stage.isFreed)
      existing.push_back(&stage);
  bool mayCompute = stagesLeft > 0 && countPoints(shape) <= 2 * kMostPoints;
  auto *stage = random.choose<Stage *>({
      {existing.empty() ? 0 : 35, [&] { return random.pick(existing); }},
      {mayCompute ? 80 : 0,
       [&] { return --stagesLeft, anyStage(shape, false); }},
      {20, [&] { return argument(shape, false); }},
  });
  ++stage->readers;
  return stage;
}

void ProgramGenerator::release(Stage *stage) {
  if (--stage->readers > 0 || !stage->isTemporary || !random.percent(25))
    return;
  writer.line("memref.dealloc ", stage->buffer->name, " : ",
              stage->buffer->type());
  stage->isFreed = true;
}

void ProgramGenerator::release(const Operands &operands) {
  for (const Operand &operand : operands)
    release(operand.stage);
}

Index ProgramGenerator::openLoop(const Length &length, const Values &results,
                                 const Values &carried, const Values &initial) {
  int64_t first = random.percent(90) ? 0 : random.between(-1, 2);
  std::string end = indexOf(length + first).write(writer);
  std::string lower = Index(first).write(writer);
  std::string step = Index(1).write(writer);
  std::string counter = writer.newName("index");
  writer.open(
      results, "scf.for ", counter, " = ", lower, " to ", end, " step ", step,
      carried.empty() ? ""
                      : text(" iter_args(", carried[0].name, " = ",
                             initial[0].name, ") -> (", typesOf(carried), ")"),
      " {");
  return Index(counter, Index::Role::Neither, first,
               first + std::max<int64_t>(valueOf(length) - 1, 0)) -
         first;
}

void ProgramGenerator::nest(const Lengths &shape, size_t independent,
                            llvm::function_ref<void(const Point &)> body) {
  auto order = llvm::to_vector(llvm::seq(shape.size()));
  if (random.percent(independent < shape.size() ? 80 : 20))
    random.shuffle(order);
  Point point(shape.size(), 0);
  int opened = 0;
  for (llvm::ArrayRef<size_t> rest = order; !rest.empty(); ++opened) {
    if (rest.front() >= independent || !random.percent(parallelPercent)) {
      point[rest.front()] = openLoop(shape[rest.front()]);
      rest = rest.drop_front();
      continue;
    }
    std::vector<std::string> counters, ends;
    do {
      size_t k = rest.consume_front();
      ends.push_back(indexOf(shape[k]).write(writer));
      counters.push_back(writer.newName("index"));
      point[k] = {counters.back(), Index::Role::Neither, 0,
                  std::max<int64_t>(valueOf(shape[k]) - 1, 0)};
    } while (!rest.empty() && rest.front() < independent && random.percent(85));
    auto repeat = [&](int64_t value) {
      return llvm::join(std::vector(ends.size(), Index(value).write(writer)),
                        ", ");
    };
    std::string lowers = repeat(0);
    writer.line("scf.parallel (", llvm::join(counters, ", "), ") = (", lowers,
                ") to (", llvm::join(ends, ", "), ") step (", repeat(1), ") {");
  }
  body(point);
  for (; opened > 0; --opened)
    writer.line("}");
}

/// After a contraction or two, one NaN would be in every element.
static void keepFloatsFinite(Case &test) {
  for (const Storage &storage : test.storages)
    for (int64_t k = 0; isFloat(storage.type) && k < storage.elements; ++k) {
      size_t bytes = byteSize(storage.type);
      std::byte *element = &test.memory[storage.firstByte + (k * bytes)];
      uint64_t bits = 0;
      std::memcpy(&bits, element, bytes);
      if (!std::isfinite(decodeFloat(storage.type, bits)))
        std::memset(element, 0, bytes);
    }
}

Case ProgramGenerator::generate() {
  Lengths shape;
  for (int rank = random.oneOf({1, 2, 2, 2, 2, 2, 3, 3, 4}); rank > 0; --rank)
    shape.insert(shape.begin(), anyLength(kMostPoints / countPoints(shape)));
  do
    anyStage(shape, /*isOutput=*/true);
  while (random.percent(20));
  for (const Stage &stage : stages)
    if (stage.isTemporary && !stage.isFreed)
      writer.line("memref.dealloc ", stage.buffer->name, " : ",
                  stage.buffer->type());

  Case test;
  writer.finish({}, test);
  buffers.finish(test);
  if (random.percent(90))
    keepFloatsFinite(test);
  return test;
}

Case generateProgram(Random &random, ExactFloats exact) {
  return ProgramGenerator(random, exact).generate();
}

} // namespace multiramp::fuzz
