// Reductions. Where floats may be reordered or fused, the terms are chosen so
// that every order gives the same bits.

#include "test/Fuzz/Generate/Nest.h"

#include "lib/Support/Numbers.h"

namespace multiramp::fuzz {

/// Whole numbers up to this are exact in the type.
static int64_t exactLimit(ElementType type) {
  if (type == ElementType::BF16)
    return 256;
  return type == ElementType::F16 ? 2048 : 1 << 24;
}

bool NestGenerator::Reduction::isSum() const {
  return llvm::StringRef(op).starts_with("arith.add") ||
         llvm::StringRef(op).starts_with("arith.sub");
}

/// With `isReordered`, it is associative and commutative.
NestGenerator::Reduction NestGenerator::reduction(ElementType type,
                                                  bool isReordered) {
  struct Kind {
    const char *op;
    const char *atomic;
  };
  Kind kind = {"arith.addi", "addi"};
  if (!isFloat(type)) {
    if (random.percent(55))
      kind = random.oneOf<Kind>({{"arith.muli", "muli"},
                                 {"arith.andi", "andi"},
                                 {"arith.ori", "ori"},
                                 {"arith.xori", "xori"},
                                 {"arith.minsi", "mins"},
                                 {"arith.maxsi", "maxs"},
                                 {"arith.minui", "minu"},
                                 {"arith.maxui", "maxu"},
                                 isReordered ? kind : Kind{"arith.subi", ""}});
    return {type, kind.op, kind.atomic};
  }

  if (random.percent(25)) {
    kind = random.oneOf<Kind>(
        {{"arith.minimumf", "minimumf"}, {"arith.maximumf", "maximumf"}});
    if (exact == ExactFloats::All && random.percent(40))
      kind = random.oneOf<Kind>(
          {{"arith.minnumf", "minnumf"}, {"arith.maxnumf", "maxnumf"}});
    return {type, kind.op, kind.atomic};
  }
  kind = {"arith.addf", "addf"};
  if (random.percent(30))
    kind = isReordered || random.percent(50) ? Kind{"arith.mulf", "mulf"}
                                             : Kind{"arith.subf", ""};
  const char *flags =
      random.oneOf({"", "", " fastmath<reassoc>", " fastmath<reassoc,contract>",
                    " fastmath<reassoc,contract>", " fastmath<contract>"});
  return {type,
          kind.op,
          kind.atomic,
          flags,
          isReordered || *flags != '\0',
          std::make_shared<int64_t>(exactLimit(type) - kLargestSmall)};
}

Value NestGenerator::term(const Reduction &reduction) {
  ElementType type = reduction.type;
  if (!reduction.isExact) {
    if (!isFloat(type) && bitWidth(type) > 8 && reduction.isSum() &&
        random.percent(25))
      return widenedProduct(type);
    Value value = expression(type, random.oneOf({0, 0, 1, 2}));
    // Even factors would soon leave nothing but zero.
    if (llvm::StringRef(reduction.op) == "arith.muli")
      return writer.binary("arith.ori", value, writer.integer(type, 1));
    return value;
  }
  if (!reduction.isSum()) {
    Value isPositive = condition(0);
    Value one = writer.number(type, 1);
    return writer.select(isPositive, one, writer.number(type, -1));
  }

  auto small = [&] {
    return writeLoad(writer, readAccess(type, Contents::Small));
  };
  auto spend = [&](int64_t largest) {
    bool isAffordable = *reduction.room >= largest * scope.iterations;
    *reduction.room -= isAffordable ? largest * scope.iterations : 0;
    return isAffordable;
  };
  if (random.percent(50) && spend(kLargestSmall * kLargestSmall)) {
    Value a = small();
    return writer.binary("arith.mulf", a, small(), reduction.flags);
  }
  return spend(kLargestSmall) ? small() : writer.number(type, 0);
}

Value NestGenerator::start(const Reduction &reduction) {
  ElementType type = reduction.type;
  if (!reduction.needsExactSum())
    return leaf(type);
  if (random.percent(50))
    return writeLoad(writer, readAccess(type, Contents::Small));
  return writer.number(type, random.oneOf({0.0, -0.0, 1.0, -2.0}));
}

Value NestGenerator::combine(const Reduction &reduction, const Value &total) {
  Value value = term(reduction);
  // Swapped, a subtraction is no reduction, and must be seen not to be one.
  bool isSwapped = random.percent(*reduction.atomic == '\0' ? 10 : 30);
  return writer.binary(reduction.op, isSwapped ? value : total,
                       isSwapped ? total : value, reduction.flags);
}

/// The next total: after one term or several, or a condition, or a whole loop.
Value NestGenerator::update(const Reduction &reduction, const Value &total,
                            int depth) {
  if (depth <= 0)
    return combine(reduction, total);
  auto deeper = [&](const Value &from) {
    return update(reduction, from, depth - 1);
  };
  auto selected = [&] {
    Value test = condition(0);
    return writer.select(test, combine(reduction, total), total);
  };
  auto guarded = [&] {
    return guard(
        {total}, [&] { return Values{deeper(total)}; },
        [&] { return Values{random.percent(75) ? total : deeper(total)}; })[0];
  };
  auto looped = [&] {
    return serialLoop({total}, [&](const Values &inner) {
      return Values{deeper(inner[0])};
    })[0];
  };
  return random.choose<Value>({
      {60, [&] { return combine(reduction, total); }},
      {8, [&] { return deeper(combine(reduction, total)); }},
      {7, selected},
      {9, guarded},
      {scope.loops < loopDepth ? 70 : 4, looped},
  });
}

/// What one iteration of a parallel loop contributes.
Value NestGenerator::parallelTerm(const Reduction &reduction) {
  Value first = term(reduction);
  return random.percent(25) ? update(reduction, first, 2) : first;
}

/// The reduction's op, or sometimes one that no compiler knows by name.
Value NestGenerator::parallelCombiner(const Reduction &reduction,
                                      const Value &a, const Value &b) {
  if (isFloat(reduction.type) || random.percent(85))
    return writer.binary(reduction.op, a, b, reduction.flags);
  if (random.percent(50))
    return writer.select(writer.compare("slt", a, b), a, b);
  // (a + 1)(b + 1) - 1
  Value product = writer.binary("arith.muli", a, b);
  return writer.binary("arith.addi", product,
                       writer.binary("arith.addi", a, b));
}

/// Where to accumulate. An exact sum takes on the room that its buffer has.
Access NestGenerator::accumulator(Reduction &reduction, bool mayCollide) {
  Access access = writeAccess(
      reduction.type,
      reduction.needsExactSum() ? Contents::Sums : Contents::Any, mayCollide);
  if (reduction.needsExactSum())
    reduction.room =
        roomInSums.try_emplace(access.buffer, reduction.room).first->second;
  return access;
}

void NestGenerator::reduceInMemory() {
  Reduction how = reduction(anyType(), false);
  Access access =
      accumulator(how, scope.parallelVariables.empty() && random.percent(60));
  Value old = writeLoad(writer, access);
  Value total = update(how, old, random.oneOf({0, 0, 1}));
  writeStore(writer, total, access);
  if (random.percent(6))
    keep({total});
}

/// Into a buffer of its own, at an element that other iterations may have too.
void NestGenerator::accumulateInParallel() {
  Reduction how = reduction(anyType(), true);
  Access access = newAccess(
      how.type, how.needsExactSum() ? Contents::Sums : Contents::Any,
      random.percent(40) ? std::vector{loadedIndex()} : anySubscripts());
  shared.pop_back();
  scope.accesses.pop_back();
  std::string target = text(writeElement(writer, access), " {", kExactAttribute,
                            "} : ", access.buffer->type());
  Value total = combine(how, writer.define(how.type, "memref.load ", target));
  writer.line("memref.store ", total.name, ", ", target);
}

void NestGenerator::reduceAtomically() {
  bool isParallel = !scope.parallelVariables.empty();
  // The op takes neither index nor i1.
  ElementType type = anyType();
  if (type == ElementType::Index || type == ElementType::I1)
    type = ElementType::I32;
  Reduction how = reduction(type, true);
  if (!isParallel && isFloat(type) && random.percent(50))
    how.isExact = false;
  if (!isParallel && !how.isExact && random.percent(10))
    how.atomic = "assign";

  Access access = accumulator(how, random.percent(70));
  Value value = term(how);
  std::string element = writeElement(writer, access);
  Value old =
      writer.define(type, "memref.atomic_rmw ", how.atomic, " ", value.name,
                    ", ", element, " : (", toString(type), ", ",
                    access.buffer->type(), ") -> ", toString(type));
  if (!isParallel && random.percent(15))
    keep({old});
}

} // namespace multiramp::fuzz
