// Values of every type, from every operator.

#include "test/Fuzz/Generate/Nest.h"

#include "lib/Support/Numbers.h"

namespace multiramp::fuzz {

using Type = ElementType;

ElementType NestGenerator::anyType() {
  return random.percent(75) ? mainType
                            : static_cast<Type>(random.between(0, 9));
}

ElementType NestGenerator::integerType() {
  if (!isFloat(mainType) && mainType != Type::I1 && random.percent(60))
    return mainType;
  return random.oneOf({Type::I8, Type::I16, Type::I32, Type::I64, Type::Index});
}

Value NestGenerator::indexValue(const Index &index) {
  return {index.write(writer), Type::Index};
}

Value NestGenerator::leaf(ElementType type) {
  auto known = llvm::filter_to_vector<4>(
      scope.values, [&](const Value &value) { return value.type == type; });
  auto number = [&] { return randomNumber(random, type, Contents::Any); };
  return random.choose<Value>({
      {65, [&] { return writeLoad(writer, readAccess(type, Contents::Any)); }},
      {known.empty() ? 0 : 25, [&] { return random.pick(known); }},
      {10, [&] { return writer.convert(indexValue(index()), type, true); }},
      {8, [&] { return writer.constant(number()); }},
      {6, [&] { return writer.argument(number()); }},
      {4, [&] { return paddedLoad(type); }},
  });
}

Value NestGenerator::expression(ElementType type, int depth) {
  if (depth <= 0)
    return leaf(type);
  auto operand = [&] { return Values{expression(type, depth - 1)}; };
  auto select = [&] {
    Value test = condition(depth - 1);
    Value ifTrue = operand()[0];
    return writer.select(test, ifTrue, leaf(type));
  };
  auto arithmetic = [&] {
    return isFloat(type) ? floatOp(type, depth - 1)
                         : integerOp(type, depth - 1);
  };
  return random.choose<Value>({
      {70, arithmetic},
      {type == Type::I1 ? 100 : 0, [&] { return condition(depth - 1); }},
      {12, [&] { return conversion(type, depth - 1); }},
      {7, select},
      {4, [&] { return guard({{"", type}}, operand, operand)[0]; }},
      {3, [&] { return writer.call([&] { return inScope(operand); })[0]; }},
  });
}

Value NestGenerator::integerOp(ElementType type, int depth) {
  auto binary = [&](std::initializer_list<const char *> ops) {
    Value a = expression(type, depth);
    Value b = expression(type, random.between(0, depth));
    return writer.binary(random.oneOf(ops), a, b);
  };
  auto shift = [&] {
    Value a = expression(type, depth);
    Value mask =
        writer.integer(type, (bitWidth(type) * random.oneOf({1, 1, 2, 0})) - 1);
    Value amount = writer.binary("arith.andi", leaf(type), mask);
    return writer.binary(
        random.oneOf({"arith.shli", "arith.shrsi", "arith.shrui"}), a, amount);
  };
  auto unary = [&] {
    Value a = expression(type, depth);
    return writer.unary(
        random.oneOf({"math.absi", "math.ctlz", "math.cttz", "math.ctpop"}), a);
  };
  auto extended = [&] {
    Values operands = {expression(type, depth), leaf(type)};
    Values results = writer.newValues(operands);
    writer.open(
        results,
        random.oneOf({"arith.mulsi_extended ", "arith.mului_extended "}),
        namesOf(operands), " : ", toString(type));
    return results[1];
  };
  int wide = type == Type::I1 ? 0 : 1;
  int fixed = type == Type::Index ? 0 : wide;
  return random.choose<Value>({
      {50, [&] { return binary({"arith.addi", "arith.subi", "arith.muli"}); }},
      {15, [&] { return binary({"arith.andi", "arith.ori", "arith.xori"}); }},
      {12,
       [&] {
         return binary(
             {"arith.minsi", "arith.maxsi", "arith.minui", "arith.maxui"});
       }},
      {8 * wide, shift},
      {10 * wide, [&] { return division(type, depth); }},
      {4 * fixed, unary},
      {2 * fixed, extended},
      {bitWidth(type) > 8 ? 5 : 0, [&] { return widenedProduct(type); }},
  });
}

/// The divisor is safe where the scalar code divides, but not in other lanes.
Value NestGenerator::division(ElementType type, int depth) {
  const char *op =
      random.oneOf({"arith.divsi", "arith.divui", "arith.remsi", "arith.remui",
                    "arith.floordivsi", "arith.ceildivsi", "arith.ceildivui"});
  Value dividend = expression(type, depth);
  if (random.percent(30))
    return writer.binary(op, dividend,
                         writer.integer(type, random.oneOf({2, 3, 7, 16, -5})));
  if (random.percent(40))
    return writer.binary(
        op, dividend, writeLoad(writer, readAccess(type, Contents::Divisors)));
  Value divisor = leaf(type);
  return branch(
      writer.compare("sgt", divisor, writer.integer(type, 0)), {dividend},
      [&] { return Values{writer.binary(op, dividend, divisor)}; },
      [&] { return Values{dividend}; })[0];
}

/// What a dot-product instruction computes.
Value NestGenerator::widenedProduct(ElementType type) {
  Type narrow = type == Type::I16 || random.percent(60) ? Type::I8 : Type::I16;
  auto factor = [&] {
    Value loaded = writeLoad(writer, readAccess(narrow, Contents::Any));
    return writer.convert(loaded, type, random.percent(60));
  };
  Value a = factor();
  Value b = factor();
  bool cannotOverflow = bitWidth(type) > 2 * bitWidth(narrow);
  return writer.binary("arith.muli", a, b,
                       cannotOverflow && random.percent(50) ? " overflow<nsw>"
                                                            : "");
}

Value NestGenerator::floatOp(ElementType type, int depth) {
  Value a = expression(type, depth);
  auto unary = [&](std::initializer_list<const char *> ops) {
    return writer.unary(random.oneOf(ops), a);
  };
  auto binary = [&](std::initializer_list<const char *> ops) {
    Value b = expression(type, random.between(0, depth));
    return writer.binary(random.oneOf(ops), a, b);
  };
  auto fused = [&] {
    Values operands = {a, leaf(type), leaf(type)};
    return writer.define(type, "math.fma ", namesOf(operands), " : ",
                         toString(type));
  };
  // The sign of a NaN is not defined, so it must never become a number's.
  auto signOfData = [&] {
    return writer.binary("math.copysign", a,
                         writeLoad(writer, readAccess(type, Contents::Small)));
  };
  int rounded = exact >= ExactFloats::Rounded ? 1 : 0;
  int all = exact == ExactFloats::All ? 1 : 0;
  return random.choose<Value>({
      {60, [&] { return binary({"arith.addf", "arith.subf", "arith.mulf"}); }},
      {8, [&] { return binary({"arith.minimumf", "arith.maximumf"}); }},
      {10,
       [&] {
         return unary({"arith.negf", "math.absf", "math.floor", "math.ceil",
                       "math.trunc", "math.round", "math.roundeven"});
       }},
      {2, signOfData},
      {8 * rounded,
       [&] { return binary({"arith.divf", "arith.divf", "arith.remf"}); }},
      {2 * rounded, [&] { return unary({"math.sqrt"}); }},
      {4 * rounded, fused},
      {4 * all,
       [&] {
         return binary(
             {"arith.minnumf", "arith.maxnumf", "math.powf", "math.atan2"});
       }},
      {4 * all,
       [&] {
         return unary({"math.exp", "math.log", "math.sin", "math.cos",
                       "math.tanh", "math.erf", "math.rsqrt"});
       }},
  });
}

Value NestGenerator::conversion(ElementType type, int depth) {
  Value source = expression(static_cast<Type>(random.between(0, 9)), depth);
  if (!isFloat(source.type) || isFloat(type))
    return writer.convert(source, type, random.percent(60));
  if (type == Type::I1)
    return writer.compare("ogt", source, writer.number(source.type, 0));
  bool isSigned = random.percent(60);
  if (random.percent(60)) {
    Value scale =
        writer.number(source.type, random.oneOf({1.0, 40.0, 3e4, 1e9}));
    return writer.convert(writer.binary("arith.mulf", source, scale), type,
                          isSigned);
  }
  Value magnitude = writer.unary("math.absf", source);
  Value fits =
      writer.compare("olt", magnitude, writer.number(source.type, 100));
  Value converted =
      writer.convert(isSigned ? source : magnitude, type, isSigned);
  return writer.select(fits, converted, writer.integer(type, 1));
}

/// A load from a window that extends past the ends of its buffer.
Value NestGenerator::paddedLoad(ElementType type) {
  Index position = linearIndex();
  position = position - (position.low + random.between(0, 2));
  int64_t size = std::max<int64_t>(position.high + random.between(-1, 1), 1);
  const Buffer *buffer = buffers.any(type, Contents::Any, {size});
  if (random.percent(40))
    return writeLoad(writer, {buffer, {clamp(position, *buffer, 0)}});

  Value at = indexValue(position);
  Value limit = indexValue(buffer->size(writer, 0));
  Value inside = writer.compare(random.percent(30) ? "ult" : "slt", at, limit);
  if (position.low < 0)
    inside = writer.binary(
        "arith.andi", inside,
        writer.compare("sge", at, writer.integer(Type::Index, 0)));
  Value padding = writer.number(type, random.between(0, 1));
  return branch(
      inside, {padding},
      [&] {
        return Values{
            writeLoad(writer, {buffer, {position.within(0, size - 1)}})};
      },
      [&] { return Values{padding}; })[0];
}

/// A chain of tests that each read one loop variable or none, as padding needs.
/// Those of outer loops tend to come first, so the chain joins terms that are
/// uniform over the lanes with each other, and then with terms that are not.
Value NestGenerator::boundsTest() {
  std::vector<Index> tested = scope.variables;
  if (tested.empty() || random.percent(50))
    tested.insert(tested.begin(), symbol(writer, random.between(0, 3)));
  if (random.percent(20))
    random.shuffle(tested);

  std::optional<Value> chain;
  auto join = [&](const char *predicate, const Index &index, int64_t bound) {
    Value position = indexValue(index);
    Value limit = indexValue(maybeSymbol(bound, 80));
    Value term = writer.compare(predicate, position, limit);
    if (!chain) {
      chain = term;
      return;
    }
    chain = random.choose<Value>({
        {75, [&] { return writer.binary("arith.andi", *chain, term); }},
        {15,
         [&] {
           return writer.select(*chain, term, writer.integer(Type::I1, 0));
         }},
        {10, [&] { return writer.binary("arith.ori", *chain, term); }},
    });
  };
  for (const Index &index : tested) {
    if (random.percent(60))
      join("sge", index, index.low + random.oneOf({0, 0, 1}));
    join("slt", index, index.high + random.oneOf({1, 1, 0, -1}));
  }
  return *chain;
}

Value NestGenerator::condition(int depth) {
  auto compare = [&](const Value &a, const Value &b) {
    return writer.compare(isFloat(a.type)
                              ? random.oneOf({"olt", "ogt", "ole", "oge", "one",
                                              "ult", "uge", "ueq"})
                              : random.oneOf({"slt", "sgt", "sle", "sge", "ne",
                                              "eq", "ult", "ugt"}),
                          a, b);
  };
  auto onIndex = [&] {
    Index tested = index();
    Value a = indexValue(tested);
    Index limit =
        random.percent(25)
            ? variable()
            : maybeSymbol(random.between(tested.low, tested.high), 50);
    return compare(a, indexValue(limit));
  };
  auto onData = [&] {
    Value a = expression(anyType(), depth - 1);
    return compare(a, random.percent(50) ? leaf(a.type)
                                         : writer.number(a.type, 0));
  };
  auto both = [&] {
    Value a = condition(depth - 1);
    Value b = condition(depth - 1);
    return writer.binary(
        random.oneOf({"arith.andi", "arith.ori", "arith.xori"}), a, b);
  };
  return random.choose<Value>({
      {40, onIndex},
      {40, onData},
      {depth > 0 ? 12 : 0, both},
      {depth > 0 ? 30 : 0, [&] { return boundsTest(); }},
      {8, [&] { return leaf(Type::I1); }},
  });
}

} // namespace multiramp::fuzz
