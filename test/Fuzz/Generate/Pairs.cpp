#include "test/Fuzz/Generate/Buffers.h"
#include "test/Fuzz/Generate/Generate.h"

namespace multiramp::fuzz {

/// `index`, or its quotient or remainder by a small constant.
static Index maybeDivide(Random &random, const Index &index, int chance) {
  if (!random.percent(chance))
    return index;
  Index shifted = index + random.oneOf({0, 0, 0, 1, -3, 4});
  Index::Kind kind = random.oneOf({Index::Kind::FloorDiv, Index::Kind::Mod});
  return {kind, shifted, random.oneOf({2, 2, 3, 3, 4, 6})};
}

/// A sum of multiples of the variables, their quotients and their remainders.
/// Its least value is zero or more.
static Index quasiAffine(Writer &writer, llvm::ArrayRef<Index> variables) {
  Random &random = writer.random;
  Index sum = 0;
  for (const Index &variable : variables) {
    for (int terms = random.oneOf({0, 1, 1, 1, 1, 2}); terms > 0; --terms) {
      int64_t factor =
          random.oneOf({1, 1, 1, 2, 3, 4, 6, 8, 9, 54, 72, -1, -2, -9});
      Index term = maybeDivide(random, variable, 35);
      sum = sum + term * (random.percent(8) ? symbol(writer, factor) : factor);
    }
  }
  sum = maybeDivide(random, sum, 20);
  return sum - sum.low;
}

Case generatePair(Random &random) {
  Writer writer(random);
  Buffers buffers(writer, /*isNoAlias=*/true);
  std::array<int64_t, 3> trips = {8, 9, 6};
  std::vector<Index> variables;
  for (int64_t count : trips) {
    std::string name = writer.newName("index");
    writer.line("affine.for ", name, " = 0 to ", count, " {");
    variables.emplace_back(name, Index::Role::Dimension, 0, count - 1);
  }

  Index stored = quasiAffine(writer, variables);
  Index loaded = quasiAffine(writer, variables);
  auto array = [&](int64_t last) {
    return buffers.argument(ElementType::I32, Contents::Any, {last + 1});
  };
  bool isInPlace = random.percent(15);
  const Buffer *out =
      array(isInPlace ? std::max(stored.high, loaded.high) : stored.high);
  Value value =
      writeLoad(writer, {isInPlace ? out : array(loaded.high), {loaded}});
  if (random.percent(75))
    value =
        writer.binary("arith.addi", writeLoad(writer, {out, {stored}}), value);
  writeStore(writer, value, {out, {stored}});
  for (int64_t count : llvm::reverse(trips))
    writer.line("} {mr.vectorize = ", count, "}");

  Case test;
  writer.finish({}, test);
  buffers.finish(test);
  return test;
}

} // namespace multiramp::fuzz
