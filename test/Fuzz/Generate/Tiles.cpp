// Contractions and transpositions in any layout, with sides that are long
// enough for a GPU's tiles. All values are small whole numbers, so that sums
// are exact in any order.

#include "test/Fuzz/Generate/Buffers.h"
#include "test/Fuzz/Generate/Generate.h"

namespace multiramp::fuzz {

namespace {

class TileWriter {
public:
  explicit TileWriter(Random &random)
      : random(random), writer(random), buffers(writer, random.percent(80)) {
    using enum ElementType;
    std::tie(factor, sum) =
        random.oneOf<std::pair<ElementType, ElementType>>({{F16, F32},
                                                           {BF16, F32},
                                                           {I8, I32},
                                                           {F32, F32},
                                                           {F64, F64},
                                                           {I16, I64}});
    if (isFloat(sum) && random.percent(80))
      flags = " fastmath<reassoc,contract>";
  }

  Case write() {
    Indices batch = addCounters({}, random.percent(30));
    Indices rows = addSide(), columns = addSide(), point;
    for (const Indices &part : {batch, rows, columns})
      llvm::append_range(point, part);
    std::vector<std::string> bounds = writeBounds(point);
    auto repeat = [&](int64_t value) {
      std::string name = Index(value).write(writer);
      return commas(point, [&](const Index &) { return name; });
    };
    std::string zeros = repeat(0), ones = repeat(1);
    writer.line("scf.parallel (", commas(point, std::mem_fn(&Index::getName)),
                ") = (", zeros, ") to (", llvm::join(bounds, ", "), ") step (",
                ones, ") {");

    Access out = makeAccess(sum, Contents::Sums, point);
    Value total =
        random.percent(50) ? writeLoad(writer, out) : writer.number(sum, 1);
    if (random.percent(25)) {
      total = add(total, loadFactor(point));
    } else {
      // A loop that only one operand has joins its side.
      llvm::append_range(rows, batch);
      if (random.percent(70))
        llvm::append_range(columns, batch);
      Indices depth = addSide();
      llvm::append_range(rows, depth);
      llvm::append_range(columns, depth);
      total = writeSum(depth, total, rows, columns);
    }
    writeStore(writer, total, out);
    writer.line("}");

    Case test;
    writer.finish({}, test);
    buffers.finish(test);
    return test;
  }

private:
  using Indices = std::vector<Index>;

  Index makeCounter(int64_t trips) {
    return {writer.newName("index"), Index::Role::Neither, 0, trips - 1};
  }

  Indices addCounters(Indices counters, bool hasShortLoop) {
    if (hasShortLoop)
      counters.insert(counters.begin(), makeCounter(random.between(1, 3)));
    return counters;
  }

  Indices addSide() {
    bool isSplit = random.percent(25);
    int64_t trips = isSplit ? random.oneOf({3, 7, 8, 16})
                            : random.oneOf({5, 16, 16, 17, 24, 32, 33, 40});
    return addCounters({makeCounter(trips)}, isSplit);
  }

  std::vector<std::string> writeBounds(const Indices &counters) {
    std::vector<std::string> bounds;
    for (const Index &counter : counters)
      bounds.push_back(
          (random.percent(50) ? symbol(writer, counter.span()) : counter.span())
              .write(writer));
    return bounds;
  }

  Access makeAccess(ElementType type, Contents contents, Indices subscripts) {
    if (random.percent(60))
      random.shuffle(subscripts);
    Sizes sizes;
    for (const Index &subscript : subscripts)
      sizes.push_back(subscript.span());
    return {random.percent(75) ? buffers.argument(type, contents, sizes)
                               : buffers.any(type, contents, sizes),
            subscripts};
  }

  Value loadFactor(const Indices &subscripts) {
    Value narrow =
        writeLoad(writer, makeAccess(factor, Contents::Small, subscripts));
    return writer.convert(narrow, sum, random.percent(70));
  }

  Value add(const Value &lhs, const Value &rhs) {
    return writer.binary(isFloat(sum) ? "arith.addf" : "arith.addi", lhs, rhs,
                         flags);
  }

  Value writeSum(llvm::ArrayRef<Index> depth, const Value &start,
                 const Indices &lhs, const Indices &rhs) {
    if (depth.empty()) {
      Value left = loadFactor(lhs), right = loadFactor(rhs);
      return add(start,
                 writer.binary(isFloat(sum) ? "arith.mulf" : "arith.muli", left,
                               right, flags));
    }
    std::string bound = writeBounds({depth.front()}).front();
    std::string zero = Index(0).write(writer), one = Index(1).write(writer);
    Value result = writer.newValue(sum), running = writer.newValue(sum);
    writer.open({result}, "scf.for ", depth.front().getName(), " = ", zero,
                " to ", bound, " step ", one, " iter_args(", running.name,
                " = ", start.name, ") -> (", toString(sum), ") {");
    writer.yield("scf.yield",
                 {writeSum(depth.drop_front(), running, lhs, rhs)});
    writer.line("}");
    return result;
  }

  Random &random;
  Writer writer;
  Buffers buffers;
  ElementType factor{}, sum{};
  std::string flags;
};

} // namespace

Case generateTiles(Random &random) { return TileWriter(random).write(); }

} // namespace multiramp::fuzz
