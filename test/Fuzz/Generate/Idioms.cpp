// Loops that get lanes only once the compiler has recognised them, and near
// misses of each, which it must leave alone.

#include "test/Fuzz/Generate/Nest.h"

#include "llvm/Support/SaveAndRestore.h"

namespace multiramp::fuzz {

/// Running totals, which are read before their update, after it, or both.
Values NestGenerator::scanLoop() {
  std::vector<Reduction> reductions;
  Values initial;
  for (int count = random.oneOf({1, 1, 1, 2}); count > 0; --count) {
    reductions.push_back(reduction(anyType(), false));
    initial.push_back(start(reductions.back()));
  }
  return serialLoop(initial, [&](const Values &totals) {
    auto read = [&](const Value &value) {
      writeStore(
          writer, value,
          random.percent(80)
              ? newAccess(value.type, Contents::Any, distinctSubscripts())
              : writeAccess(value.type, Contents::Any, false));
      if (random.percent(15))
        scope.values.push_back(value);
    };
    Values next;
    for (auto [how, total] : llvm::zip(reductions, totals)) {
      bool isExclusive = random.percent(50);
      if (isExclusive)
        read(total);
      next.push_back(update(how, total, random.oneOf({0, 0, 0, 1, 2})));
      if (!isExclusive || random.percent(30))
        read(next.back());
    }
    return next;
  });
}

Values NestGenerator::compactingLoop() {
  ElementType countType = random.oneOf({ElementType::Index, ElementType::I32});
  int64_t outerIterations = scope.iterations, first = random.between(0, 2);
  return serialLoop(
      {writer.integer(countType, first)}, [&](const Values &counts) {
        Value passes = condition(1);
        auto append = [&] {
          int64_t trips = scope.iterations / outerIterations;
          Index position(
              writer.convert(counts[0], ElementType::Index, true).name,
              Index::Role::Neither, 0, first + trips);
          for (int stores = random.oneOf({1, 1, 2}); stores > 0; --stores) {
            std::vector<Index> subscripts = scope.parallelVariables;
            subscripts.push_back(position);
            Value value = leaf(anyType());
            Sizes sizes;
            for (Index &subscript : subscripts) {
              subscript = subscript - subscript.low;
              sizes.push_back(subscript.high + 1);
            }
            writeStore(
                writer, value,
                {buffers.any(value.type, Contents::Any, sizes), subscripts});
          }
          return Values{writer.binary(
              "arith.addi", counts[0],
              writer.integer(countType, random.percent(90) ? 1 : 0))};
        };
        return branch(passes, counts, append, [&] { return counts; });
      });
}

/// One that holds for about one iteration in seven, or else any.
Value NestGenerator::rareCondition() {
  if (random.percent(25))
    return condition(1);
  ElementType type = integerType();
  Index position = scope.variables.back() * random.oneOf({1, 1, 1, 2, -1});
  Value element =
      writeLoad(writer, newAccess(type, Contents::Subscripts, {position}));
  Value matches = writer.compare(
      "eq", element,
      writer.integer(type, random.between(0, kLargestSubscript + 1)));
  if (random.percent(60))
    return matches;
  auto second = [&] { return Values{rareCondition()}; };
  return random.percent(60) ? writer.binary("arith.andi", matches, second()[0])
                            : branch(matches, {matches}, second,
                                     [&] { return Values{matches}; })[0];
}

/// It ends once a flag is set, or once a position is no longer its start value.
Values NestGenerator::searchByFlag() {
  Value none = indexValue(maybeSymbol(random.oneOf({-9, -9, -9, 3}), 50));
  bool hasFlag = random.percent(50);
  Values initial = {none};
  if (hasFlag)
    initial.push_back(
        writer.integer(ElementType::I1, random.percent(90) ? 1 : 0));
  return serialLoop(initial, [&](const Values &state) {
    Value goesOn = hasFlag ? state[1] : writer.compare("eq", state[0], none);
    auto found = [&] {
      if (random.percent(20))
        store();
      Values next = {indexValue(scope.variables.back())};
      if (hasFlag)
        next.push_back(random.percent(85) ? writer.integer(ElementType::I1, 0)
                                          : condition(0));
      return next;
    };
    auto unchanged = [&] { return state; };
    auto search = [&] {
      return branch(rareCondition(), state, found, unchanged);
    };
    if (random.percent(70))
      return branch(goesOn, state, search, unchanged);
    return branch(writer.binary("arith.andi", goesOn, rareCondition()), state,
                  found, unchanged);
  });
}

/// The element is tested in the condition, or in the body, which sets a flag.
Values NestGenerator::searchByWhile() {
  llvm::SaveAndRestore outer(scope);
  Range bounds = range();
  ElementType type = random.percent(70) ? ElementType::Index : ElementType::I32;
  Value lower = writer.convert(indexValue(bounds.lower), type, true);
  Value upper = writer.convert(indexValue(bounds.upper), type, true);
  Values initial = {lower, writer.integer(ElementType::I1, 1)};
  Values before = writer.newValues(initial), after = writer.newValues(initial),
         results = writer.newValues(initial);
  auto isClear = [&](const Value &counter) {
    scope.variables.emplace_back(
        writer.convert(counter, ElementType::Index, true).name,
        Index::Role::Neither, bounds.lower.low,
        std::max(bounds.upper.high - 1, bounds.lower.low));
    return Values{writer.binary("arith.xori", rareCondition(), initial[1])};
  };

  bool testsFirst = random.percent(50);
  std::string types = typesOf(initial);
  writer.open(results, "scf.while (", before[0].name, " = ", lower.name, ", ",
              before[1].name, " = ", initial[1].name, ") : (", types, ") -> (",
              types, ") {");
  Value inside = writer.compare("slt", before[0], upper);
  Value goesOn = testsFirst
                     ? branch(
                           inside, {inside}, [&] { return isClear(before[0]); },
                           [&] { return Values{inside}; })[0]
                     : writer.binary("arith.andi", inside, before[1]);
  writer.yield(text("scf.condition(", goesOn.name, ")"), before);
  writer.line("} do { ^body(", after[0].name, ": ", toString(type), ", ",
              after[1].name, ": i1):");
  Value flag =
      testsFirst ? after[1] : inScope([&] { return isClear(after[0]); })[0];
  Value next = writer.binary("arith.addi", after[0],
                             writer.integer(type, random.percent(92) ? 1 : 2));
  if (!testsFirst && random.percent(50))
    next = writer.select(flag, next, after[0]);
  writer.yield("scf.yield", {next, flag});
  writer.line("} attributes{mr.vectorize = ", bounds.lanes, "}");
  return results;
}

/// A branch keeps the last match or the best one, and may load it again.
Values NestGenerator::lastMatchLoop() {
  Value first = leaf(anyType());
  return serialLoop({first, indexValue(-1)}, [&](const Values &kept) {
    Access access = readAccess(first.type, Contents::Any);
    Value element = writeLoad(writer, access);
    Value test = random.percent(50)
                     ? rareCondition()
                     : writer.compare(isFloat(first.type)
                                          ? random.oneOf({"ogt", "oge", "olt",
                                                          "ole", "ugt"})
                                          : "sgt",
                                      element, kept[0]);
    auto take = [&] {
      if (random.percent(15))
        store();
      return Values{writeLoad(writer, access),
                    indexValue(scope.variables.back())};
    };
    auto pass = [&] {
      return Values{kept[0],
                    random.percent(30)
                        ? writer.binary("arith.addi", kept[1], indexValue(1))
                        : kept[1]};
    };
    Values next = branch(test, kept, take, pass);
    if (random.percent(30))
      keep({test});
    return next;
  });
}

/// Neighbours that wrap around at the ends of an array, and a counter that is
/// converted to a float.
Values NestGenerator::periodicLoop() {
  llvm::SaveAndRestore outer(scope);
  Range bounds = range();
  int64_t length = std::max<int64_t>(bounds.upper.high - bounds.lower.low, 1);
  Index period = maybeSymbol(length, 60);
  Value counter = writer.newValue(ElementType::Index);
  Value zero = indexValue(0), end = indexValue(period), one = indexValue(1);
  writer.line("scf.for ", counter.name, " = ", zero.name, " to ", end.name,
              " step ", one.name, " {");
  Index position = scope.variables.emplace_back(
      counter.name, Index::Role::Neither, 0, length - 1);
  Index shifted = random.percent(50) ? position + random.between(1, 3)
                                     : position + period - 1;
  Index wrapped(random.oneOf({Index::Kind::Mod, Index::Kind::Remainder}),
                shifted, period);
  ElementType type = anyType();
  Value neighbour = writeLoad(
      writer, {buffers.any(type, Contents::Any, {length}), {wrapped}});
  Index number =
      position + maybeSymbol(random.oneOf({0, -5, INT32_MAX - 9}), 70);
  Value whole = indexValue(number);
  keep(
      {neighbour, writer.convert(whole, ElementType::F32, random.percent(70))});
  writer.line("} {mr.vectorize = ", bounds.lanes, "}");
  return {};
}

/// A variable in memory, which is declared outside the loops that use it.
Values NestGenerator::loopOverScalar() {
  llvm::SaveAndRestore outer(scope);
  ElementType type = anyType();
  llvm::SaveAndRestore preferred(mainType, type);
  Access variable = {buffers.local("memref.alloca", type, {}), {}};
  writeStore(writer, leaf(type), variable);
  scope.scratch.push_back(variable.buffer);
  serialLoop({}, [&](const Values &) {
    if (random.percent(60))
      writeStore(writer, leaf(type), variable);
    body();
    keep({writeLoad(writer, variable)});
    return Values();
  });
  return random.percent(50) ? Values{writeLoad(writer, variable)} : Values();
}

void NestGenerator::storeOnBothSides() {
  ElementType type = anyType();
  Access access = writeAccess(type, Contents::Any, false);
  std::string element = writeElement(writer, access);
  auto side = [&] {
    Value value = expression(type, 1);
    writer.line("memref.store ", value.name, ", ", element, " : ",
                access.buffer->type());
    if (random.percent(15))
      store();
    return Values();
  };
  branch(condition(1), {}, side, side);
}

Values NestGenerator::idiomLoop() {
  return random.choose<Values>({
      {5, [&] { return scanLoop(); }},
      {3, [&] { return compactingLoop(); }},
      {3, [&] { return searchByFlag(); }},
      {3, [&] { return searchByWhile(); }},
      {2, [&] { return lastMatchLoop(); }},
      {2, [&] { return periodicLoop(); }},
      {2, [&] { return loopOverScalar(); }},
  });
}

} // namespace multiramp::fuzz
