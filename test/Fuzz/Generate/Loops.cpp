// Loops of every kind, and what they carry.

#include "test/Fuzz/Generate/Nest.h"

namespace multiramp::fuzz {

using enum Index::Kind;

// What keeps one case cheap to compile and to run.
static constexpr int64_t kMostIterations = 1200;
static constexpr int64_t kMostLanes = 256;

/// Chooses the bounds and lanes of a loop, and charges them to the scope.
NestGenerator::Range NestGenerator::range() {
  // Each loop leaves a share of both budgets to those that will lie inside it.
  int64_t inner = int64_t{1} << (2 * std::max(loopDepth - scope.loops - 1, 0));
  int64_t mostTrips =
      std::clamp<int64_t>(kMostIterations / scope.iterations / inner, 2, 70);
  int64_t lanes = random.oneOf({2, 2, 3, 4, 4, 4, 5, 6, 8, 8, 12, 16, 16, 32});
  while (lanes > 1 &&
         (lanes * scope.lanes > kMostLanes || lanes > 2 * mostTrips))
    lanes /= 2;
  int64_t trips = random.choose<int64_t>({
      {25, [&] { return lanes * random.between(1, 2); }},
      {55, [&] { return random.between(lanes + 1, (3 * lanes) + 1); }},
      {17, [&] { return random.between(1, lanes); }},
      {3, [] { return 0; }},
  });
  trips = std::min(trips, mostTrips);
  if (random.percent(hasRequest ? 30 : 15))
    lanes = 1;

  Index step = maybeSymbol(random.percent(82) ? 1 : random.between(2, 4),
                           symbolPercent / 4);
  Index lower = 0;
  if (random.percent(25))
    lower = maybeSymbol(random.between(-3, 6), symbolPercent);
  int64_t end =
      lower.low + (trips * step.low) - random.between(0, step.low - 1);
  Index upper = maybeSymbol(end, symbolPercent);
  if (!upper.isConstant() && end > 0 && random.percent(30))
    upper =
        shared.emplace_back(buffers.argument(mainType, Contents::Any, {end}))
            ->size(writer, 0);

  // Bounds that differ from lane to lane.
  if (!scope.variables.empty() && random.percent(14)) {
    Index moving = random.percent(60) ? variable() : index();
    moving = moving - moving.low + lower.low;
    random.choose({
        {3,
         [&] {
           upper = moving.high <= end ? moving : Index(Min, moving, upper);
         }},
        {2, [&] { lower = moving; }},
        {1, [&] { lower = moving, upper = moving + trips * step.low; }},
        {1, [&] { step = Index(Mod, moving, 3) + step; }},
    });
  }
  scope.iterations *= std::max<int64_t>(trips, 1);
  scope.lanes *= lanes;
  ++scope.loops;
  hasRequest |= lanes > 1;
  return {lower, upper, step, lanes};
}

void NestGenerator::enter(const std::string &name, Index::Role role,
                          const Range &range, bool isParallel) {
  int64_t low = range.lower.low;
  int64_t high = std::max(range.upper.high - 1, low);
  if (range.lower.span() == 1 && range.step.span() == 1)
    high -= (high - low) % range.step.low;
  scope.variables.emplace_back(name, role, low, high);
  if (isParallel) {
    scope.parallelVariables.push_back(scope.variables.back());
    scope.scratch.clear();
  }
}

template <typename RangeT>
static bool isAffine(const RangeT &range) {
  return range.step.isConstant() && allAffine({range.lower, range.upper});
}

template <typename RangeT>
static std::string request(llvm::ArrayRef<RangeT> ranges) {
  auto isScalar = [](const RangeT &range) { return range.lanes == 1; };
  if (llvm::all_of(ranges, isScalar))
    return "";
  if (llvm::all_of(ranges.drop_back(), isScalar))
    return text(" {mr.vectorize = ", ranges.back().lanes, "}");
  return text(" {mr.vectorize = [", commas(ranges, std::mem_fn(&RangeT::lanes)),
              "]}");
}

/// `%a = %x, %b = %y`
static std::string bindings(const Values &names, const Values &initial) {
  return commas(llvm::seq(names.size()), [&](size_t k) {
    return text(names[k].name, " = ", initial[k].name);
  });
}

Values NestGenerator::serialLoop(const Values &initial, LoopBody body) {
  llvm::SaveAndRestore outer(scope);
  Range bounds = range();
  Values results = writer.newValues(initial);
  Values carried = writer.newValues(initial);
  std::string carries = initial.empty()
                            ? ""
                            : text(" iter_args(", bindings(carried, initial),
                                   ") -> (", typesOf(initial), ")");

  bool asAffine = isAffine(bounds) && random.percent(affinePercent);
  ElementType type = !asAffine && random.percent(writer.narrowIndexPercent / 2)
                         ? ElementType::I32
                         : ElementType::Index;
  Value counter = writer.newValue(type);
  if (asAffine) {
    writer.open(results, "affine.for ", counter.name, " = ",
                AffineOperands::map(bounds.lower), " to ",
                AffineOperands::map(bounds.upper), " step ", bounds.step.low,
                carries, " {");
  } else {
    Values operands;
    for (const Index &bound : {bounds.lower, bounds.upper, bounds.step})
      operands.push_back(bound.isConstant()
                             ? writer.integer(type, bound.low)
                             : writer.convert(indexValue(bound), type, true));
    writer.open(results, "scf.for ", counter.name, " = ", operands[0].name,
                " to ", operands[1].name, " step ", operands[2].name, carries,
                type == ElementType::Index ? "" : " : i32", " {");
  }
  enter(writer.convert(counter, ElementType::Index, true).name,
        asAffine ? Index::Role::Dimension : Index::Role::Neither, bounds,
        false);
  writer.yield(asAffine ? "affine.yield" : "scf.yield", body(carried));
  writer.line("}", request<Range>(bounds));
  return results;
}

/// Its carried values are reductions, unless something reads one on the way.
Values NestGenerator::carryingLoop() {
  std::vector<Reduction> reductions;
  Values initial;
  for (int count = random.oneOf({1, 1, 1, 2}); count > 0; --count) {
    reductions.push_back(reduction(anyType(), false));
    initial.push_back(start(reductions.back()));
  }
  return serialLoop(initial, [&](const Values &totals) {
    Values next;
    for (auto [how, total] : llvm::zip(reductions, totals))
      next.push_back(update(how, total, 2));
    if (random.percent(8))
      keep({random.percent(50) ? totals[0] : next[0]});
    if (random.percent(25))
      statement();
    return next;
  });
}

/// Its carried values are no plain reductions.
Values NestGenerator::recurrenceLoop() {
  Value first = leaf(anyType());
  auto general = [&](const Values &carried) {
    scope.values.push_back(carried[0]);
    body();
    return Values{expression(first.type, random.between(0, 2))};
  };
  auto lastMatch = [&](const Values &carried) {
    Value test = condition(1);
    return Values{writer.select(test, leaf(first.type), carried[0])};
  };
  auto argmax = [&](const Values &carried) {
    Value value = leaf(first.type);
    const char *predicate = isFloat(first.type)
                                ? random.oneOf({"ogt", "oge", "olt", "ole",
                                                "ugt", "uge", "ult", "ule"})
                                : random.oneOf({"sgt", "sge", "slt", "sle",
                                                "ugt", "uge", "ult", "ule"});
    Value test = random.percent(70)
                     ? writer.compare(predicate, value, carried[0])
                     : writer.compare(predicate, carried[0], value);
    bool replacesIf = random.percent(70);
    auto replace = [&](const Value &old, const Value &by) {
      return replacesIf != random.percent(5) ? writer.select(test, by, old)
                                             : writer.select(test, old, by);
    };
    return Values{replace(carried[0], value),
                  replace(carried[1], indexValue(scope.variables.back()))};
  };
  auto window = [&](const Values &carried) {
    Value newest = expression(first.type, random.between(0, 1));
    llvm::append_range(scope.values, carried);
    body();
    return Values{newest, carried[0]};
  };
  int64_t outerIterations = scope.iterations;
  auto counter = [&](const Values &carried) {
    int64_t stride = random.between(1, 3);
    int64_t trips = scope.iterations / outerIterations;
    scope.variables.emplace_back(carried[0].name, Index::Role::Neither, 0,
                                 (trips - 1) * stride);
    body();
    Value by = indexValue(maybeSymbol(stride, symbolPercent));
    if (random.percent(25)) {
      Value moves = condition(0);
      by = writer.select(moves, by, indexValue(0));
    } else if (random.percent(30)) {
      Value ahead =
          writer.binary("arith.addi", carried[0], indexValue(stride + 2));
      return Values{writer.binary("arith.subi", ahead, indexValue(2))};
    }
    return Values{writer.binary("arith.addi", carried[0], by)};
  };
  return random.choose<Values>({
      {3, [&] { return serialLoop({first}, general); }},
      {2, [&] { return serialLoop({first}, lastMatch); }},
      {4, [&] { return serialLoop({first, indexValue(-1)}, argmax); }},
      {2, [&] { return serialLoop({first, first}, window); }},
      {3, [&] { return serialLoop({indexValue(0)}, counter); }},
  });
}

Values NestGenerator::scfParallel(llvm::ArrayRef<Range> ranges,
                                  llvm::ArrayRef<std::string> names) {
  auto list = [&](Index Range::*bound) {
    return text("(",
                commas(ranges,
                       [&](const Range &range) {
                         return (range.*bound).write(writer);
                       }),
                ")");
  };
  std::string header = text("(", llvm::join(names, ", "), ") = ");
  header += list(&Range::lower) + " to ";
  header += list(&Range::upper) + " step ";
  header += list(&Range::step);

  std::vector<Reduction> reductions;
  Values initial;
  for (int count = random.oneOf({0, 0, 0, 0, 1, 1, 2}); count > 0; --count) {
    reductions.push_back(reduction(anyType(), true));
    initial.push_back(start(reductions.back()));
  }
  bool isForall = initial.empty() && random.percent(25);
  Values results = writer.newValues(initial);
  writer.open(results, isForall ? "scf.forall " : "scf.parallel ", header,
              initial.empty() ? ""
                              : text(" init (", namesOf(initial), ") -> (",
                                     typesOf(initial), ")"),
              " {");
  for (auto [name, range] : llvm::zip(names, ranges))
    enter(name, Index::Role::Neither, range, true);
  if (initial.empty() || random.percent(30))
    body();
  if (initial.empty())
    return results;

  Values terms;
  for (const Reduction &how : reductions)
    terms.push_back(parallelTerm(how));
  writer.line("scf.reduce(", namesOf(terms), " : ", typesOf(terms), ")");
  for (auto [k, how] : llvm::enumerate(reductions)) {
    Values pair = writer.newValues({terms[k], terms[k]});
    writer.line(k == 0 ? "{" : ", {", " ^combine(", pair[0].name, ": ",
                toString(how.type), ", ", pair[1].name, ": ",
                toString(how.type), "):");
    writer.yield("scf.reduce.return",
                 {parallelCombiner(how, pair[0], pair[1])});
    writer.line("}");
  }
  return results;
}

Values NestGenerator::affineParallel(llvm::ArrayRef<Range> ranges,
                                     llvm::ArrayRef<std::string> names) {
  auto list = [&](Index Range::*bound) {
    return text("(",
                commas(ranges,
                       [&](const Range &range) {
                         return AffineOperands().printInline(range.*bound);
                       }),
                ")");
  };
  // Of the integer kinds, the op takes only these on signless types.
  Reduction how = reduction(anyType(), true);
  bool reduces = how.type != ElementType::Index && random.percent(40) &&
                 llvm::is_contained({"addi", "muli", "andi", "ori", "addf",
                                     "mulf", "minimumf", "maximumf"},
                                    llvm::StringRef(how.atomic));
  Values results = reduces ? Values{writer.newValue(how.type)} : Values();
  writer.open(results, "affine.parallel (", llvm::join(names, ", "),
              ") = ", list(&Range::lower), " to ", list(&Range::upper),
              " step ", list(&Range::step),
              reduces ? text(" reduce (\"", how.atomic, "\") -> (",
                             toString(how.type), ")")
                      : "",
              " {");
  for (auto [name, range] : llvm::zip(names, ranges))
    enter(name, Index::Role::Dimension, range, true);
  if (!reduces || random.percent(30))
    body();
  writer.yield("affine.yield", reduces ? Values{parallelTerm(how)} : Values());
  return results;
}

Values NestGenerator::parallelLoop() {
  llvm::SaveAndRestore outer(scope);
  std::vector<Range> ranges;
  std::vector<std::string> names;
  do {
    ranges.push_back(range());
    names.push_back(writer.newName("index"));
  } while (scope.loops < loopDepth && ranges.size() < 3 && random.percent(55));

  bool asAffine =
      llvm::all_of(ranges, isAffine<Range>) && random.percent(affinePercent);
  Values results =
      asAffine ? affineParallel(ranges, names) : scfParallel(ranges, names);
  writer.line("}", request<Range>(ranges));
  return results;
}

/// Lanes leave it at different times, all of them within a few rounds.
Values NestGenerator::whileLoop() {
  constexpr int64_t kMostRounds = 4;
  llvm::SaveAndRestore outer(scope);
  Values initial = {indexValue(0), leaf(anyType())};
  Values before = writer.newValues(initial);
  Values after = writer.newValues(initial);
  Values results = writer.newValues(initial);
  std::string types = typesOf(initial);
  writer.open(results, "scf.while (", bindings(before, initial), ") : (", types,
              ") -> (", types, ") {");
  scope.iterations *= kMostRounds + 1;
  inScope([&] {
    scope.values.push_back(before[1]);
    scope.variables.emplace_back(before[0].name, Index::Role::Neither, 0,
                                 kMostRounds);
    if (random.percent(10))
      statement();
    Value more = writer.compare("slt", before[0], indexValue(kMostRounds));
    more = writer.binary("arith.andi", more, condition(0));
    writer.yield(text("scf.condition(", more.name, ")"), before);
    return Values();
  });

  writer.line("} do { ^body(",
              commas(after,
                     [](const Value &value) {
                       return text(value.name, ": ", toString(value.type));
                     }),
              "):");
  scope.values.push_back(after[1]);
  scope.variables.emplace_back(after[0].name, Index::Role::Neither, 0,
                               kMostRounds - 1);
  if (random.percent(40))
    statement();
  Reduction how = reduction(after[1].type, false);
  // It starts from any value, so it must not be fused or reordered.
  how.flags = "";
  how.isExact = false;
  Value next = combine(how, after[1]);
  writer.yield("scf.yield",
               {writer.binary("arith.addi", after[0], indexValue(1)), next});
  writer.line("}");
  return results;
}

Values NestGenerator::loop() {
  auto plain = [&](const Values &) {
    body();
    return Values();
  };
  return random.choose<Values>({
      {48, [&] { return serialLoop({}, plain); }},
      {scope.loops + 1 >= loopDepth ? 25 : 10, [&] { return carryingLoop(); }},
      {6, [&] { return recurrenceLoop(); }},
      {scope.loops + 1 >= loopDepth ? 16 : 6, [&] { return idiomLoop(); }},
      {scope.loops == 0 ? 35 : 15, [&] { return parallelLoop(); }},
  });
}

} // namespace multiramp::fuzz
