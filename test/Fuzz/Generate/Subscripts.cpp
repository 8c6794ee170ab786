// Which element an access touches.

#include "test/Fuzz/Generate/Nest.h"

namespace multiramp::fuzz {

using enum Index::Kind;

/// Keeps the buffers small.
static constexpr int64_t kMostElements = 6000;

Index NestGenerator::maybeSymbol(int64_t value, int chance) {
  return random.percent(chance) ? symbol(writer, value) : value;
}

/// Favours the inner ones.
Index NestGenerator::variable() {
  if (scope.variables.empty())
    return maybeSymbol(random.between(0, 3), 50);
  return random.percent(30) ? scope.variables.back()
                            : random.pick(scope.variables);
}

Index NestGenerator::linearIndex() {
  Index sum = 0;
  for (int terms = random.oneOf({1, 1, 2, 2, 3}); terms > 0; --terms) {
    int64_t factor = random.oneOf({1, 1, 1, 1, 2, 2, 3, 4, 8, -1, -1, -2, 0});
    Index scale = maybeSymbol(factor, factor == 0 ? 100 : symbolPercent / 3);
    sum = sum + variable() * scale;
  }
  return sum +
         maybeSymbol(random.oneOf({0, 0, 1, -1, 2, -5}), symbolPercent / 2);
}

/// One that depends on data, or on a narrow integer that wraps.
Index NestGenerator::loadedIndex() {
  ElementType type =
      random.oneOf({ElementType::I8, ElementType::I32, ElementType::Index});
  auto opaque = [&](const Value &value, int64_t high) {
    return Index(writer.convert(value, ElementType::Index, false).name,
                 Index::Role::Neither, 0, high);
  };
  if (random.percent(15)) {
    Index linear = linearIndex();
    Index wide = linear + maybeSymbol(random.oneOf({120, 250}), 50);
    return opaque(writer.convert(indexValue(wide), ElementType::I8, true), 255);
  }
  Access table = newAccess(type, Contents::Subscripts, {variable()});
  return opaque(writeLoad(writer, table), kLargestSubscript);
}

Index NestGenerator::index() {
  auto divided = [&] {
    Index::Kind kind = random.oneOf({FloorDiv, FloorDiv, FloorDiv, Mod, Mod,
                                     Mod, CeilDiv, TruncatingDiv, Remainder});
    Index dividend = random.percent(50) ? variable() : linearIndex();
    return Index(kind, dividend,
                 maybeSymbol(random.oneOf({2, 2, 3, 4, 5, 8}), 6));
  };
  auto plus = [&](const Index &first, auto second) {
    Index scaled = first * random.oneOf({1, 1, 2, 4, 7});
    return scaled + second();
  };
  auto either = [&](Index::Kind kind) {
    Index first = linearIndex();
    return Index(kind, first, variable());
  };
  return random.choose<Index>({
      {40, [&] { return variable(); }},
      {28, [&] { return linearIndex(); }},
      {10, divided},
      {4, [&] { return plus(divided(), divided); }},
      {3, [&] { return plus(variable(), divided); }},
      {4, [&] { return maybeSymbol(random.between(0, 3), 50); }},
      {3, [&] { return either(random.oneOf({Min, Max, Multiply})); }},
      {5, [&] { return loadedIndex(); }},
      {2, [&] { return plus(loadedIndex(), [&] { return variable(); }); }},
  });
}

Index NestGenerator::clamp(const Index &subscript, const Buffer &buffer,
                           size_t k) {
  Index last = buffer.size(writer, k) - 1;
  if (random.percent(50))
    return {Max, Index(Min, subscript, last), 0};
  if (subscript.low >= 0 && random.percent(50))
    return {Min, subscript, last};
  return {Min, Index(Max, subscript, 0), last};
}

/// Brings a subscript into bounds: by a shift, a clamp or a remainder.
Index NestGenerator::fit(const Index &subscript, const Buffer &buffer,
                         size_t k) {
  int64_t size = buffer.sizes[k].value;
  if (subscript.low >= 0 && subscript.high < size)
    return subscript;
  if (subscript.span() <= size && random.percent(85))
    return subscript +
           (subscript.low < 0 ? -subscript.low : size - 1 - subscript.high);
  return random.percent(70) ? clamp(subscript, buffer, k)
                            : Index(Mod, subscript, size);
}

std::vector<Index> NestGenerator::anySubscripts() {
  std::vector<Index> subscripts;
  int64_t elements = 1;
  for (int rank = random.oneOf({0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3}); rank > 0;
       --rank) {
    Index subscript = index();
    if (elements * subscript.span() > kMostElements)
      continue;
    elements *= subscript.span();
    subscripts.push_back(subscript);
  }
  return subscripts;
}

/// They differ between any two iterations of the parallel loops, and of most
/// others.
std::vector<Index> NestGenerator::distinctSubscripts() {
  std::vector<Index> used = scope.parallelVariables;
  for (const Index &candidate : scope.variables)
    if (!llvm::is_contained(scope.parallelVariables, candidate) &&
        random.percent(75))
      used.push_back(candidate);
  if (random.percent(50))
    random.shuffle(used);

  std::vector<Index> subscripts;
  for (Index part : used) {
    if (random.percent(8))
      part = maybeSymbol(part.high, symbolPercent) - part;
    if (random.percent(8))
      part = part * maybeSymbol(random.between(2, 3), symbolPercent);
    if (subscripts.size() < 3 && (subscripts.empty() || random.percent(65))) {
      subscripts.push_back(part);
      continue;
    }
    Index pitch =
        maybeSymbol(part.span() + random.oneOf({0, 0, 1}), symbolPercent);
    subscripts.back() = subscripts.back() * pitch + part;
  }
  return subscripts;
}

Access NestGenerator::newAccess(ElementType type, Contents contents,
                                std::vector<Index> subscripts) {
  Sizes sizes;
  for (Index &subscript : subscripts) {
    // A margin leaves room for the neighbours of this element.
    int64_t margin = random.oneOf({0, 0, 0, 1, 2, 5});
    if (subscript.low < 0 || subscript.low > 8 || random.percent(30))
      subscript = subscript + (margin - subscript.low);
    sizes.push_back(subscript.high + 1 + margin);
  }
  shared.push_back(buffers.any(type, contents, sizes));
  return scope.accesses.emplace_back(shared.back(), std::move(subscripts));
}

Access NestGenerator::accessTo(const Buffer *buffer) {
  Access access = {buffer, {}};
  for (size_t k = 0; k < buffer->sizes.size(); ++k)
    access.subscripts.push_back(fit(index(), *buffer, k));
  return scope.accesses.emplace_back(std::move(access));
}

/// The same element, or with that chance a neighbour or its mirror image.
Access NestGenerator::near(Access access, int chance) {
  std::vector<Index> &subscripts = access.subscripts;
  if (subscripts.empty() || !random.percent(chance))
    return access;
  if (subscripts.size() > 1 && random.percent(12))
    std::swap(subscripts.front(), subscripts.back());
  else
    for (Index &subscript : subscripts)
      if (subscripts.size() == 1 || random.percent(60))
        subscript =
            subscript + maybeSymbol(random.oneOf({-1, -1, 1, 1, 2, -3, 4, -8}),
                                    symbolPercent / 2);
  for (size_t k = 0; k < subscripts.size(); ++k)
    subscripts[k] = fit(subscripts[k], *access.buffer, k);
  return scope.accesses.emplace_back(std::move(access));
}

/// An access to a buffer that is in use, which is what makes dependences. In a
/// parallel loop it is one that is unlikely to make a race.
std::optional<Access> NestGenerator::earlierAccess(ElementType type,
                                                   Contents contents,
                                                   bool forStore) {
  auto suits = [&](const Buffer *buffer) {
    bool isReadableSum = !forStore && contents == Contents::Any &&
                         buffer->contents == Contents::Sums;
    return buffer->element == type &&
           (buffer->contents == contents || isReadableSum);
  };
  auto scratch = llvm::filter_to_vector(scope.scratch, suits);
  if (!scratch.empty() && random.percent(70))
    return accessTo(random.pick(scratch));

  bool isParallel = !scope.parallelVariables.empty() && !sharesInParallel;
  auto accesses =
      llvm::filter_to_vector<4>(scope.accesses, [&](const Access &a) {
        return suits(a.buffer) && (!isParallel || !forStore ||
                                   writtenInParallel.contains(a.buffer));
      });
  if (!accesses.empty() && random.percent(75)) {
    Access access = random.pick(accesses);
    return near(access, isParallel && writtenInParallel.contains(access.buffer)
                            ? 15
                            : 60);
  }
  auto others = llvm::filter_to_vector(shared, [&](const Buffer *buffer) {
    return suits(buffer) &&
           (!isParallel || (!forStore && !writtenInParallel.contains(buffer)));
  });
  if (others.empty())
    return std::nullopt;
  return accessTo(random.pick(others));
}

Access NestGenerator::readAccess(ElementType type, Contents contents) {
  if (random.percent(scope.scratch.empty() ? 40 : 70))
    if (std::optional<Access> access = earlierAccess(type, contents, false))
      return *access;
  return newAccess(type, contents,
                   random.percent(40) ? distinctSubscripts() : anySubscripts());
}

Access NestGenerator::writeAccess(ElementType type, Contents contents,
                                  bool mayCollide) {
  if (random.percent(scope.scratch.empty() ? 35 : 70))
    if (std::optional<Access> access = earlierAccess(type, contents, true))
      return *access;
  bool isParallel = !scope.parallelVariables.empty();
  bool isDistinct =
      !mayCollide && ((isParallel && !sharesInParallel) || random.percent(60));
  Access access = newAccess(
      type, contents, isDistinct ? distinctSubscripts() : anySubscripts());
  if (isParallel)
    writtenInParallel.insert(access.buffer);
  return access;
}

} // namespace multiramp::fuzz
