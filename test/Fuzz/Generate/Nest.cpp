// Statements, and the program as a whole.

#include "test/Fuzz/Generate/Nest.h"

namespace multiramp::fuzz {

NestGenerator::NestGenerator(Random &random, ExactFloats exact)
    : random(random), exact(exact), writer(random),
      buffers(writer, /*isNoAlias=*/random.percent(60)),
      mainType(static_cast<ElementType>(
          random.percent(40)
              ? random.oneOf({ElementType::I32, ElementType::F32})
              : static_cast<ElementType>(random.between(0, 9)))),
      affinePercent(random.oneOf({0, 50, 100})),
      symbolPercent(random.oneOf({0, 30, 70})),
      loopDepth(random.oneOf({1, 1, 2, 2, 2, 3, 3, 4})),
      statementsLeft(random.oneOf({0, 1, 2, 4, 6})),
      sharesInParallel(random.percent(35)) {
  writer.narrowIndexPercent = random.oneOf({0, 0, 15, 90});
}

Values NestGenerator::inScope(Region region) {
  llvm::SaveAndRestore outer(scope);
  return region();
}

static void writeBranches(Writer &writer, llvm::StringRef yield,
                          llvm::function_ref<Values()> ifTrue,
                          llvm::function_ref<Values()> ifFalse) {
  writer.yield(yield, ifTrue());
  if (ifFalse) {
    writer.line("} else {");
    writer.yield(yield, ifFalse());
  }
  writer.line("}");
}

Values NestGenerator::branch(const Value &test, const Values &like,
                             Region ifTrue, Region ifFalse) {
  Values results = writer.newValues(like);
  writer.open(results, "scf.if ", test.name, " -> (", typesOf(like), ") {");
  auto otherwise = [&] { return inScope(ifFalse); };
  writeBranches(
      writer, "scf.yield", [&] { return inScope(ifTrue); },
      ifFalse ? Region(otherwise) : nullptr);
  return results;
}

/// An `scf.if` or `affine.if` on a new condition.
Values NestGenerator::guard(const Values &like, Region ifTrue, Region ifFalse) {
  std::vector<Index> tested = {linearIndex()};
  if (random.percent(30)) {
    Index counter = variable();
    tested.emplace_back(Index::Kind::Mod, counter, random.between(2, 4));
  }
  if (!allAffine(tested) || random.percent(50))
    return branch(condition(1), like, ifTrue, ifFalse);

  AffineOperands operands;
  std::vector<std::string> constraints;
  for (const Index &index : tested) {
    Index difference = index - random.between(index.low, index.high);
    constraints.push_back(operands.print(difference) +
                          (random.percent(15) ? " == 0" : " >= 0"));
  }
  Values results = writer.newValues(like);
  writer.open(results, "affine.if ",
              operands.apply("affine_set", ":", constraints), " -> (",
              typesOf(like), ") {");
  auto otherwise = [&] { return inScope(ifFalse); };
  writeBranches(
      writer, "affine.yield", [&] { return inScope(ifTrue); },
      ifFalse ? Region(otherwise) : nullptr);
  return results;
}

/// Stores the values, so that they matter, and offers them to later code.
void NestGenerator::keep(const Values &values) {
  for (const Value &value : values) {
    writeStore(writer, value, writeAccess(value.type, Contents::Any, false));
    scope.values.push_back(value);
  }
}

void NestGenerator::store() {
  ElementType type = anyType();
  Value value = expression(type, random.oneOf({0, 1, 1, 2, 2, 3}));
  writeStore(writer, value, writeAccess(value.type, Contents::Any, false));
  if (random.percent(30))
    scope.values.push_back(value);
}

void NestGenerator::declareScratch() {
  ElementType type = anyType();
  int64_t size = random.between(0, 4);
  bool isOnHeap = random.percent(15);
  const Buffer *buffer =
      buffers.local(isOnHeap ? "memref.alloc" : "memref.alloca", type,
                    size == 0 ? Sizes() : Sizes{size});
  auto element = [&](const Index &index) {
    return Access{buffer,
                  size == 0 ? std::vector<Index>() : std::vector{index}};
  };
  for (int64_t k = 0; k < std::max<int64_t>(size, 1); ++k)
    writeStore(writer, leaf(type), element(k));

  inScope([&] {
    scope.scratch.push_back(buffer);
    llvm::SaveAndRestore preferred(mainType, type);
    if (random.percent(50))
      keep(loop());
    else
      statement();
    keep({writeLoad(writer, accessTo(buffer))});
    return Values();
  });
  if (isOnHeap)
    writer.line("memref.dealloc ", buffer->name, " : ", buffer->type());
}

void NestGenerator::statement() {
  int compound = statementsLeft-- > 0 ? 1 : 0;
  auto nested = [&] {
    statement();
    return Values();
  };
  random.choose({
      {40, [&] { store(); }},
      {30, [&] { reduceInMemory(); }},
      {7, [&] { reduceAtomically(); }},
      {sharesInParallel && !scope.parallelVariables.empty() ? 35 : 0,
       [&] { accumulateInParallel(); }},
      {4, [&] { storeOnBothSides(); }},
      {22 * compound, [&] { guard({}, nested, nullptr); }},
      {8 * compound, [&] { guard({}, nested, nested); }},
      {8 * compound, [&] { keep(whileLoop()); }},
      {8 * compound, [&] { keep(loop()); }},
      {8 * compound, [&] { declareScratch(); }},
      {4 * compound, [&] { writer.call([&] { return inScope(nested); }); }},
  });
}

/// The statements of a loop, among them the next loop of the nest.
void NestGenerator::body() {
  auto sometimes = [&](int chance) {
    while (statementsLeft > 0 && random.percent(chance))
      statement();
  };
  if (scope.loops >= loopDepth) {
    statement();
    return sometimes(50);
  }
  sometimes(20);
  if (random.percent(8))
    guard(
        {},
        [&] {
          keep(loop());
          return Values();
        },
        nullptr);
  else
    keep(loop());
  sometimes(15);
}

Case NestGenerator::generate() {
  Values results;
  do
    llvm::append_range(results, loop());
  while (!hasRequest || random.percent(6));

  Case test;
  writer.finish(results, test);
  buffers.finish(test);
  return test;
}

Case generateNest(Random &random, ExactFloats exact) {
  return NestGenerator(random, exact).generate();
}

} // namespace multiramp::fuzz
