// The kinds of stage. Each writes its producers first, and then its own nests.

#include "test/Fuzz/Generate/Programs/Program.h"

namespace multiramp::fuzz {

/// The most iterations in the nest of a contraction.
static constexpr int64_t kMostWork = 40000;
/// So that a sum of that many terms is exact.
static constexpr double kLargestTerm = 256;

ProgramGenerator::Stage *ProgramGenerator::anyStage(const Lengths &shape,
                                                    bool isOutput) {
  int shaped = shape.empty() ? 0 : 1;
  return random.choose<Stage *>({
      {45, [&] { return pointwise(shape, isOutput); }},
      {30, [&] { return contraction(shape, isOutput); }},
      {8 * shaped, [&] { return normalization(shape, isOutput); }},
      {4 * shaped, [&] { return scan(shape, isOutput); }},
      {4 * shaped, [&] { return padding(shape, isOutput); }},
      {(isOutput ? 18 : 3) * shaped,
       [&] { return timeSteps(shape, isOutput); }},
  });
}

ProgramGenerator::Stage *ProgramGenerator::map(const Lengths &shape,
                                               const Operands &operands,
                                               bool isOutput) {
  Stage *result = target(shape, isOutput);
  nest(shape, shape.size(), [&](const Point &at) {
    store(finish(evaluate(operands, shape, at)), *result, at);
  });
  return result;
}

ProgramGenerator::Stage *ProgramGenerator::pointwise(const Lengths &shape,
                                                     bool isOutput) {
  Operands operands;
  for (int count = random.oneOf({1, 1, 1, 2, 2, 3}); count > 0; --count)
    operands.push_back(operand(shape, anyAxes(shape)));
  Stage *result = map(shape, operands, isOutput);
  ++result->readers;
  release(operands);
  --result->readers;
  return result;
}

/// Reduces all but the first `rank` dimensions of `space`: in a carried value,
/// or in memory between a nest that fills it and one that finishes it.
ProgramGenerator::Stage *ProgramGenerator::reduce(const Lengths &space,
                                                  size_t rank,
                                                  const Operands &operands,
                                                  bool isOutput) {
  Lengths shape(space.begin(), space.begin() + rank);
  Stage *result = target(shape, isOutput);
  const char *op = random.oneOf({"add", "add", "add", "add", "add", "max"});
  double bound =
      kLargestTerm *
      static_cast<double>(countPoints({space.begin() + rank, space.end()}) + 1);
  auto step = [&](const Term &total, const Point &at) -> Term {
    Term term = tap(operands[0], space, at);
    for (const Operand &factor : llvm::drop_begin(operands)) {
      Term next = tap(factor, space, at);
      term = apply(random.percent(85) ? "mul" : "sub", term, next);
      if (random.percent(10))
        term = apply("mul", term, term);
    }
    return {apply(op, total, limit(term, kLargestTerm)).value, bound};
  };

  std::function<Term(const Term &, Point)> fold = [&](const Term &initial,
                                                      Point at) -> Term {
    if (at.size() == space.size())
      return step(initial, at);
    Value total = writer.newValue(mainType),
          carried = writer.newValue(mainType);
    at.push_back(
        openLoop(space[at.size()], {total}, {carried}, {initial.value}));
    writer.yield("scf.yield", {fold({carried}, at).value});
    writer.line("}");
    return {total, bound};
  };
  if (random.percent(55)) {
    nest(shape, rank, [&](const Point &at) {
      Term start = random.percent(85) ? constant(0) : load(*result, at);
      store(finish(fold(start, at)), *result, at);
    });
    return result;
  }

  // Without a fill, an argument keeps its values and a temporary starts at
  // zero.
  if (random.percent(80))
    nest(shape, rank,
         [&](const Point &at) { store(constant(0), *result, at); });
  nest(space, rank, [&](const Point &at) {
    Point element(at.begin(), at.begin() + rank);
    store(step(load(*result, element), at), *result, element);
  });
  if (random.percent(35))
    nest(shape, rank, [&](const Point &at) {
      store(finish(load(*result, at)), *result, at);
    });
  return result;
}

/// Matrix products in any layout, batched or not, and convolutions, distances
/// and plain sums.
ProgramGenerator::Stage *ProgramGenerator::contraction(const Lengths &shape,
                                                       bool isOutput) {
  Lengths space = shape;
  std::vector<std::vector<Axis>> axes(random.oneOf({1, 2, 2, 2, 2}));
  for (size_t k = 0; k < shape.size(); ++k) {
    // Usually the last dimension is the second operand's, as in C = A B.
    size_t owner =
        (k + 1 == shape.size()) != random.percent(15) ? axes.size() - 1 : 0;
    for (size_t n = 0; n < axes.size(); ++n)
      if (n == owner || random.percent(k + 2 < shape.size() ? 60 : 8))
        axes[n].push_back({Pattern::Same, k});
  }
  for (int count = random.oneOf({1, 1, 1, 1, 2, 3}); count > 0; --count) {
    Axis *slid = axes[0].empty()
                     ? nullptr
                     : &axes[0][random.between(0, std::ssize(axes[0]) - 1)];
    bool slides = slid && slid->pattern == Pattern::Same &&
                  slid->counter < shape.size() && random.percent(25);
    size_t k = space.size();
    space.push_back(anyLength(
        std::min<int64_t>(kMostWork / countPoints(space), slides ? 5 : 70)));
    if (slides)
      *slid = {Pattern::Window, slid->counter, k};
    else
      axes[0].push_back({Pattern::Same, k});
    if (axes.size() == 2)
      axes[1].insert(axes[1].begin(), {Pattern::Same, k});
  }
  Operands operands;
  for (std::vector<Axis> &each : axes) {
    if (random.percent(45))
      random.shuffle(each);
    operands.push_back(operand(space, each));
  }
  Stage *result = reduce(space, shape.size(), operands, isOutput);
  ++result->readers;
  release(operands);
  --result->readers;
  return result;
}

/// Reduces each row or column, and combines the result with its elements, once
/// or twice, as softmax and layer normalization do.
ProgramGenerator::Stage *ProgramGenerator::normalization(const Lengths &shape,
                                                         bool isOutput) {
  size_t reduced = random.percent(80) ? shape.size() - 1 : 0;
  Lengths space = shape;
  std::swap(space[reduced], space.back());
  std::vector<Axis> whole, swapped, rest;
  for (size_t k = 0; k < shape.size(); ++k)
    whole.push_back({Pattern::Same, k});
  swapped = whole;
  std::swap(swapped[reduced], swapped.back());
  rest.assign(swapped.begin(), swapped.end() - 1);

  Stage *values = produce(shape);
  for (int passes = random.oneOf({1, 2}); passes > 0; --passes) {
    Stage *totals = reduce(space, space.size() - 1, {{values, swapped}}, false);
    ++totals->readers;
    Operands operands = {{values, whole}, {totals, rest}};
    values = map(shape, operands, isOutput && passes == 1);
    ++values->readers;
    release(operands);
  }
  --values->readers;
  return values;
}

/// A running sum along the last dimension.
ProgramGenerator::Stage *ProgramGenerator::scan(const Lengths &shape,
                                                bool isOutput) {
  Operand source = operand(shape, anyAxes(shape));
  Stage *result = target(shape, isOutput);
  nest({shape.begin(), shape.end() - 1}, shape.size() - 1, [&](Point at) {
    Value total = writer.newValue(mainType),
          carried = writer.newValue(mainType);
    at.push_back(
        openLoop(shape.back(), {total}, {carried}, {constant(0).value}));
    Term next = apply("add", {carried}, tap(source, shape, at));
    next.bound *= static_cast<double>(countPoints({shape.back()}));
    store(next, *result, at);
    writer.yield("scf.yield", {next.value});
    writer.line("}");
  });
  --source.stage->readers;
  return result;
}

static Lengths interiorOf(Lengths shape, int64_t border) {
  for (Length &length : shape)
    length = length + (-2 * border);
  return shape;
}

static Point shifted(Point at, int64_t distance) {
  for (Index &counter : at)
    counter = counter + distance;
  return at;
}

/// Writes only the interior, after a fill or over what was there.
ProgramGenerator::Stage *ProgramGenerator::padding(const Lengths &shape,
                                                   bool isOutput) {
  Lengths interior = interiorOf(shape, 1);
  Operand source = operand(interior, anyAxes(interior));
  Stage *result = target(shape, isOutput);
  if (random.percent(70))
    nest(shape, shape.size(),
         [&](const Point &at) { store(constant(1), *result, at); });
  nest(interior, shape.size(), [&](const Point &at) {
    store(evaluate({source}, interior, at), *result, shifted(at, 1));
  });
  --source.stage->readers;
  return result;
}

/// A stencil in a loop over time: between two arrays, with a copy back, or in
/// place.
ProgramGenerator::Stage *ProgramGenerator::timeSteps(const Lengths &shape,
                                                     bool isOutput) {
  Stage *a = isOutput && random.percent(75) ? argument(shape, true)
                                            : pointwise(shape, isOutput);
  enum Form { Alternating, CopiedBack, InPlace };
  Form form = random.oneOf(
      {Alternating, Alternating, Alternating, CopiedBack, InPlace});
  Stage *b = a;
  if (form != InPlace)
    b = random.percent(65) ? argument(shape, true) : temporary(shape);
  // Each step reads what the last one stored.
  a->bound = b->bound = 1 << 20;

  int64_t radius = random.oneOf({1, 1, 1, 2});
  Lengths interior = interiorOf(shape, radius);
  auto sweep = [&](Stage *from, Stage &to, int64_t reach) {
    Operand source = {from, {}};
    for (size_t k = 0; k < shape.size(); ++k)
      source.axes.push_back(
          {reach == 0 ? Pattern::Same : Pattern::Halo, k, 0, 2 * reach});
    nest(interior, form == InPlace ? 0 : shape.size(), [&](const Point &at) {
      Term value = evaluate({source}, interior, shifted(at, radius - reach));
      if (isFloat(mainType) && !reorders)
        value = apply("mul", value, constant(0.3));
      store(value, to, shifted(at, radius));
    });
  };
  openLoop(
      anyLength(std::min<int64_t>(kMostWork / 4 / countPoints(shape), 12)));
  sweep(a, *b, radius);
  if (form != InPlace)
    sweep(b, *a, form == Alternating ? radius : 0);
  writer.line("}");
  return a;
}

} // namespace multiramp::fuzz
