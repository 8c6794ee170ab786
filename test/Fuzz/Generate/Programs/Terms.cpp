// What a stage reads, and what it computes from that.

#include "test/Fuzz/Generate/Programs/Program.h"

namespace multiramp::fuzz {

using llvm::StringRef;

/// Whole numbers up to 2^24 are exact in an f32. These leave room for sums.
static constexpr double kLargestLoaded = 16;
static constexpr double kLargestFactor = 32;

std::vector<ProgramGenerator::Axis>
ProgramGenerator::anyAxes(const Lengths &space) {
  using enum Pattern;
  Pattern special = random.oneOf({Same, Same, Same, Same, Halo, Halo, Halo,
                                  Halo, Clamped, Strided, Halved, Reversed});
  std::vector<Axis> axes;
  for (size_t k = 0; k < space.size(); ++k) {
    Pattern pattern = random.percent(65) ? special : Same;
    int64_t reach = pattern == Halo ? random.oneOf({1, 2, 2, 2, 4}) : 0;
    if (!random.percent(6))
      axes.push_back({pattern, k, 0, reach});
  }
  if (random.percent(12))
    random.shuffle(axes);
  return axes;
}

/// Produces an array that is large enough for `axes` at each point of `space`.
ProgramGenerator::Operand ProgramGenerator::operand(const Lengths &space,
                                                    std::vector<Axis> axes) {
  Lengths shape;
  for (const Axis &axis : axes) {
    const Length &length = space[axis.counter];
    if (axis.pattern == Pattern::Strided)
      shape.push_back(length + length);
    else if (axis.pattern == Pattern::Window)
      shape.push_back(length + space[axis.second] + -1);
    else
      shape.push_back(length + axis.reach);
  }
  return {produce(shape), std::move(axes)};
}

ProgramGenerator::Term ProgramGenerator::constant(double value) {
  return {writer.number(mainType, value), std::abs(value)};
}

ProgramGenerator::Term ProgramGenerator::load(const Stage &stage,
                                              const Point &at) {
  Value element = writeLoad(writer, {stage.buffer, at});
  return {writer.convert(element, mainType, true), stage.bound};
}

void ProgramGenerator::store(const Term &term, Stage &stage, const Point &at) {
  writeStore(writer, writer.convert(term.value, stage.buffer->element, true),
             {stage.buffer, at});
  stage.bound = std::max(stage.bound, term.bound);
}

/// One of the elements that `operand` offers to the point `at`.
ProgramGenerator::Term ProgramGenerator::tap(const Operand &operand,
                                             const Lengths &space,
                                             const Point &at) {
  auto subscriptOf = [&](const Axis &axis) -> Index {
    const Index &counter = at[axis.counter];
    Index last = indexOf(space[axis.counter] + -1);
    switch (axis.pattern) {
    case Pattern::Strided:
      return counter * 2 + random.between(0, 1);
    case Pattern::Clamped:
      return {Index::Kind::Min,
              Index(Index::Kind::Max, counter + random.between(-2, 2), 0),
              last};
    case Pattern::Halved:
      return {Index::Kind::FloorDiv, counter, 2};
    case Pattern::Reversed:
      return last - counter;
    case Pattern::Window:
      return counter + at[axis.second];
    default:
      return counter + random.between(0, axis.reach);
    }
  };
  Point subscripts;
  for (const Axis &axis : operand.axes)
    subscripts.push_back(subscriptOf(axis));
  return limit(load(*operand.stage, subscripts), kLargestLoaded);
}

/// A remainder keeps more of a large value than a clamp would, so it is drawn
/// too.
ProgramGenerator::Term ProgramGenerator::limit(const Term &term, double most) {
  if (!reorders || term.bound <= most)
    return term;
  if (random.percent(30)) {
    Term upper = apply("min", term, constant(most));
    return {apply("max", upper, constant(-most)).value, most};
  }
  Value whole = writer.convert(term.value, ElementType::I32, true);
  Value mask = writer.integer(ElementType::I32, static_cast<int64_t>(most) - 1);
  return {
      writer.convert(writer.binary("arith.andi", whole, mask), mainType, true),
      most};
}

/// `op` is add, sub, mul, min or max.
ProgramGenerator::Term ProgramGenerator::apply(StringRef op, const Term &a,
                                               const Term &b) {
  if (op == "min" || op == "max")
    return {
        writer.binary(text("arith.", op, isFloat(mainType) ? "imumf" : "si"),
                      a.value, b.value),
        std::max(a.bound, b.bound)};
  Value result =
      writer.binary(text("arith.", op, isFloat(mainType) ? "f" : "i"), a.value,
                    b.value, reorders ? " fastmath<reassoc,contract>" : "");
  return {result, op == "mul" ? a.bound * b.bound : a.bound + b.bound};
}

ProgramGenerator::Term ProgramGenerator::combine(const Term &a, const Term &b) {
  StringRef op =
      random.oneOf({"add", "add", "add", "sub", "sub", "mul", "max"});
  if (op != "mul")
    return apply(op, a, b);
  Term left = limit(a, kLargestFactor);
  return apply(op, left, limit(b, kLargestFactor));
}

/// What often ends a stage: nothing, a scale, a bias, a rectifier, or something
/// too costly to compute again.
ProgramGenerator::Term ProgramGenerator::finish(const Term &term) {
  auto costly = [&]() -> Term {
    if (!isFloat(mainType))
      return {writer.binary("arith.divsi", term.value, constant(3).value)};
    return {writer.unary("math.sqrt", writer.unary("math.absf", term.value))};
  };
  bool scales = isFloat(mainType) && !reorders;
  return random.choose<Term>({
      {45, [&] { return term; }},
      {20, [&] { return apply("mul", term, constant(scales ? 0.3 : -1)); }},
      {10, [&] { return apply("add", term, constant(1)); }},
      {10, [&] { return apply("max", term, constant(0)); }},
      {reorders || exact == ExactFloats::Basic ? 0 : 15, costly},
  });
}

ProgramGenerator::Term ProgramGenerator::evaluate(const Operands &operands,
                                                  const Lengths &space,
                                                  const Point &at) {
  std::optional<Term> total;
  for (const Operand &operand : operands) {
    bool hasNeighbours = llvm::any_of(operand.axes, [](const Axis &axis) {
      return axis.pattern == Pattern::Halo ||
             axis.pattern == Pattern::Clamped ||
             axis.pattern == Pattern::Strided;
    });
    for (int taps = hasNeighbours ? random.oneOf({1, 2, 3, 3, 5}) : 1; taps > 0;
         --taps) {
      Term next = tap(operand, space, at);
      total = total ? combine(*total, next) : next;
    }
  }
  if (total && (at.empty() || !random.percent(5)))
    return *total;
  Value counter = {random.pick(at).write(writer), ElementType::Index};
  Term position = {writer.convert(counter, mainType, true), 1024};
  return total ? combine(*total, position) : position;
}

} // namespace multiramp::fuzz
