#include "test/Fuzz/Generate/Buffers.h"

#include "lib/Support/Numbers.h"

#include <cmath>
#include <cstring>
#include <numeric>

namespace multiramp::fuzz {

using llvm::StringRef;

// These two follow the rules by which MLIR infers the type of a view.
static Extent operator*(Extent a, Extent b) {
  auto isZero = [](Extent e) { return e.isStatic && e.value == 0; };
  return {a.value * b.value,
          (a.isStatic && b.isStatic) || isZero(a) || isZero(b)};
}
static Extent operator+(Extent a, Extent b) {
  return {a.value + b.value, a.isStatic && b.isStatic};
}

static std::string spell(Extent extent) {
  return extent.isStatic ? text(extent.value) : "?";
}

static int64_t product(const Sizes &sizes) {
  return std::reduce(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies());
}

static void makeStridesDense(Buffer &buffer) {
  buffer.strides.assign(buffer.sizes.size(), {1});
  for (size_t k = buffer.sizes.size(); k-- > 1;)
    buffer.strides[k - 1] = buffer.strides[k] * buffer.sizes[k];
}

std::string Buffer::type() const {
  std::string shape;
  for (Extent size : sizes)
    shape += spell(size) + "x";
  std::string layout = isIdentity ? ""
                                  : text(", strided<[", commas(strides, spell),
                                         "], offset: ", spell(offset), ">");
  return text("memref<", shape, toString(element), layout, ">");
}

Index Buffer::size(Writer &writer, size_t k) const {
  int64_t value = sizes[k].value;
  if (sizes[k].isStatic)
    return value;
  std::string position = writer.integer(ElementType::Index, k).name;
  return {writer.defineAtEntry("index", text("memref.dim ", name, ", ",
                                             position, " : ", type())),
          Index::Role::Symbol, value, value};
}

std::string writeElement(Writer &writer, const Access &access) {
  auto write = [&](const Index &index) { return index.write(writer); };
  return text(access.buffer->name, "[", commas(access.subscripts, write), "]");
}

/// The dialect to use, and what follows the op's name and value.
static std::pair<const char *, std::string> writeTarget(Writer &writer,
                                                        const Access &access) {
  std::string type = " : " + access.buffer->type();
  if (!allAffine(access.subscripts) || writer.random.percent(40))
    return {"memref", writeElement(writer, access) + type};
  auto print = [](const Index &index) {
    return AffineOperands().printInline(index);
  };
  return {"affine", text(access.buffer->name, "[",
                         commas(access.subscripts, print), "]", type)};
}

Value writeLoad(Writer &writer, const Access &access) {
  auto [dialect, target] = writeTarget(writer, access);
  return writer.define(access.buffer->element, dialect, ".load ", target);
}

void writeStore(Writer &writer, const Value &value, const Access &access) {
  auto [dialect, target] = writeTarget(writer, access);
  writer.line(dialect, ".store ", value.name, ", ", target);
}

static double randomFloat(Random &random) {
  int64_t kind = random.between(0, 199);
  if (kind == 0)
    return random.oneOf<double>({NAN, HUGE_VAL, -HUGE_VAL});
  if (kind < 12)
    return random.oneOf({0.0, -0.0});
  // With all their digits in use, any other order of a sum shows.
  double fraction = std::ldexp(static_cast<int64_t>(random.bits()), -63);
  return std::ldexp(fraction, random.between(-1, 3));
}

Number randomNumber(Random &random, ElementType type, Contents contents) {
  if (contents == Contents::Any && isFloat(type))
    return {type, encodeFloat(type, randomFloat(random))};
  if (contents != Contents::Any) {
    int64_t value = contents >= Contents::Subscripts
                        ? random.between(contents == Contents::Divisors ? 1 : 0,
                                         kLargestSubscript)
                        : random.between(-kLargestSmall, kLargestSmall);
    return {type, isFloat(type) ? encodeFloat(type, value)
                                : truncateBits(type, value)};
  }
  uint64_t bits = random.bits();
  int64_t kind = random.between(0, 19);
  if (kind == 0)
    bits = (uint64_t{1} << (bitWidth(type) - 1)) - (bits & 1);
  else if (kind < 6)
    bits = random.between(-4, 9);
  return {type, truncateBits(type, bits)};
}

Buffer Buffers::dense(ElementType type, Contents contents, const Sizes &sizes,
                      int staticPercent) {
  Buffer buffer = {"", type, contents, {}};
  for (int64_t size : sizes)
    buffer.sizes.push_back({size, random.percent(staticPercent)});
  makeStridesDense(buffer);
  return buffer;
}

const Buffer *Buffers::pass(Buffer buffer) {
  Window window;
  window.storage = pools.size();
  if (!isNoAlias && buffer.contents == Contents::Any)
    for (auto [k, pool] : llvm::enumerate(pools))
      if (pool.type == buffer.element && pool.contents == Contents::Any &&
          random.percent(35))
        window.storage = k;
  if (window.storage == pools.size())
    pools.push_back({buffer.element, buffer.contents});
  Pool &pool = pools[window.storage];

  // Sharing a pool, it starts with the others, near them or at their very end.
  int64_t lowest = 0;
  if (pool.elements != 0)
    lowest = random.oneOf<int64_t>({0, 0, random.between(0, 9),
                                    random.between(0, pool.elements),
                                    pool.elements - 1, pool.elements});
  int64_t highest = window.offset = lowest;
  for (auto [size, stride] : llvm::zip(buffer.sizes, buffer.strides)) {
    window.sizes.push_back(size.value);
    window.strides.push_back(stride.value);
    highest += (size.value - 1) * std::abs(stride.value);
    window.offset += (size.value - 1) * std::max<int64_t>(-stride.value, 0);
  }
  pool.elements = std::max(pool.elements, highest + 1);
  buffer.name = writer.argument(buffer.type(), window, isNoAlias);
  return &buffers.emplace_back(std::move(buffer));
}

const Buffer *Buffers::argument(ElementType type, Contents contents,
                                const Sizes &sizes) {
  return pass(dense(type, contents, sizes, random.oneOf({0, 50, 100})));
}

const Buffer *Buffers::strided(ElementType type, Contents contents,
                               const Sizes &sizes) {
  Buffer buffer = dense(type, contents, sizes, 50);
  buffer.isIdentity = false;
  buffer.offset.isStatic = random.percent(50);
  auto order = llvm::to_vector(llvm::reverse(llvm::seq(sizes.size())));
  if (random.percent(40))
    random.shuffle(order);
  int staticPercent = random.oneOf({0, 50, 100});
  int64_t next = random.oneOf({1, 1, 1, 2, 3});
  for (size_t k : order) {
    Extent &stride = buffer.strides[k];
    stride = {random.percent(8) ? -next : next, random.percent(staticPercent)};
    next = (next * sizes[k]) + random.oneOf({0, 0, 1, 5});
    // Different subscripts then name one element.
    if (!stride.isStatic && random.percent(6))
      stride.value = random.between(0, 2);
  }
  return pass(std::move(buffer));
}

std::string Buffers::operand(Extent extent) {
  return extent.isStatic ? text(extent.value)
                         : symbol(writer, extent.value).write(writer);
}

const Buffer *Buffers::defineView(Buffer view, StringRef op,
                                  const Buffer &source, StringRef operands,
                                  StringRef link) {
  view.name = writer.defineAtEntry(
      view.type(), text(op, " ", source.name, operands, " : ", source.type(),
                        " ", link, " ", view.type()));
  return &buffers.emplace_back(std::move(view));
}

const Buffer *Buffers::subview(ElementType type, Contents contents,
                               const Sizes &sizes) {
  int staticPercent = random.oneOf({0, 60, 100});
  Extents steps;
  Sizes needed;
  for (int64_t size : sizes) {
    int64_t step = random.oneOf({1, 1, 1, 1, 2, 3, -1});
    steps.push_back({step, (step == 1 && random.percent(60)) ||
                               random.percent(staticPercent)});
    needed.push_back(((size - 1) * std::abs(step)) + 1);
  }

  auto isRoomy = [&](const Buffer *root) {
    return root->element == type && root->contents == contents &&
           llvm::equal(root->sizes, needed,
                       [](Extent size, int64_t n) { return size.value >= n; });
  };
  auto shared = llvm::find_if(roots, isRoomy);
  const Buffer *root = shared == roots.end() ? nullptr : *shared;
  if (!root) {
    Sizes roomy = needed;
    for (int64_t &size : roomy)
      size += random.oneOf({0, 1, 3, 8});
    root = argument(type, contents, roomy);
    if (contents == Contents::Any)
      roots.push_back(root);
  }

  Buffer view = dense(type, contents, sizes, staticPercent);
  view.isIdentity = false;
  Extents offsets;
  for (size_t k = 0; k < sizes.size(); ++k) {
    int64_t first = random.between(0, root->sizes[k].value - needed[k]);
    offsets.push_back({steps[k].value < 0 ? first + needed[k] - 1 : first,
                       random.percent(staticPercent)});
    view.offset = view.offset + (offsets[k] * root->strides[k]);
    view.strides[k] = steps[k] * root->strides[k];
  }
  std::string operands;
  for (const Extents *list : {&offsets, &view.sizes, &steps})
    operands +=
        text("[", commas(*list, [&](Extent e) { return operand(e); }), "]");
  return defineView(view, "memref.subview", *root, operands);
}

const Buffer *Buffers::reshaped(ElementType type, Contents contents,
                                const Sizes &sizes) {
  int staticPercent = random.oneOf({0, 100});
  Buffer view = dense(type, contents, sizes, staticPercent);
  if (sizes.size() == 1) {
    int64_t inner = std::gcd(sizes[0], random.oneOf({4, 6, 15}));
    const Buffer *root =
        pass(dense(type, contents, {sizes[0] / inner, inner}, staticPercent));
    return defineView(view, "memref.collapse_shape", *root, " [[0, 1]]",
                      "into");
  }
  const Buffer *root =
      pass(dense(type, contents, {product(sizes)}, staticPercent));
  return defineView(
      view, "memref.expand_shape", *root,
      text(" [[", commas(llvm::seq(sizes.size()), std::identity()),
           "]] output_shape [",
           commas(view.sizes, [&](Extent e) { return operand(e); }), "]"),
      "into");
}

const Buffer *Buffers::transposed(ElementType type, Contents contents,
                                  Sizes sizes) {
  std::swap(sizes[0], sizes[1]);
  const Buffer *root = argument(type, contents, sizes);
  Buffer view = *root;
  view.isIdentity = false;
  std::swap(view.sizes[0], view.sizes[1]);
  std::swap(view.strides[0], view.strides[1]);
  return defineView(view, "memref.transpose", *root, " (i, j) -> (j, i)");
}

const Buffer *Buffers::reinterpreted(ElementType type, Contents contents,
                                     const Sizes &sizes) {
  Buffer view = dense(type, contents, sizes, 50);
  view.isIdentity = false;
  view.offset = {random.between(0, 3), random.percent(50)};
  const Buffer *root = argument(type, contents, {product(sizes) + 3});
  auto list = [&](const Extents &extents) {
    return commas(extents, [&](Extent e) { return operand(e); });
  };
  std::string operands = text(" to offset: [", operand(view.offset), "]");
  operands += text(", sizes: [", list(view.sizes), "]");
  operands += text(", strides: [", list(view.strides), "]");
  return defineView(view, "memref.reinterpret_cast", *root, operands);
}

const Buffer *Buffers::global(ElementType type, Contents contents,
                              const Sizes &sizes) {
  Buffer buffer = dense(type, contents, sizes, 100);
  std::string bytes;
  for (int64_t k = 0; k < product(sizes); ++k) {
    uint64_t bits = randomNumber(random, type, contents).bits;
    bytes.append(reinterpret_cast<const char *>(&bits), byteSize(type));
  }
  std::string name = writer.defineGlobal(
      "memref.global \"private\" constant",
      text(" : ", buffer.type(), " = dense<\"0x", llvm::toHex(bytes), "\">"));
  buffer.name = writer.defineAtEntry(
      buffer.type(), text("memref.get_global ", name, " : ", buffer.type()));
  return &buffers.emplace_back(std::move(buffer));
}

const Buffer *Buffers::any(ElementType type, Contents contents,
                           const Sizes &sizes) {
  if (sizes.empty())
    return argument(type, contents, sizes);
  bool isTable = contents != Contents::Any && contents != Contents::Sums &&
                 product(sizes) <= 64;
  auto cast = [&] {
    const Buffer *root = pass(dense(type, contents, sizes, 50));
    return defineView(dense(type, contents, sizes, 50), "memref.cast", *root,
                      "");
  };
  return random.choose<const Buffer *>({
      {60, [&] { return argument(type, contents, sizes); }},
      {12, [&] { return strided(type, contents, sizes); }},
      {roots.empty() ? 14 : 40, [&] { return subview(type, contents, sizes); }},
      {4, [&] { return reshaped(type, contents, sizes); }},
      {sizes.size() == 2 ? 4 : 0,
       [&] { return transposed(type, contents, sizes); }},
      {3, [&] { return reinterpreted(type, contents, sizes); }},
      {2, cast},
      {isTable ? 10 : 0, [&] { return global(type, contents, sizes); }},
  });
}

const Buffer *Buffers::local(StringRef op, ElementType type,
                             const Sizes &sizes) {
  Buffer buffer = dense(type, Contents::Any, sizes, 100);
  buffer.name = writer.newName(buffer.type());
  writer.line(buffer.name, " = ", op, "() : ", buffer.type());
  return &buffers.emplace_back(std::move(buffer));
}

void Buffers::finish(Case &test) {
  constexpr int64_t kPadding = 64;
  constexpr std::byte kPaddingByte{0xA5};
  for (const Pool &pool : pools) {
    size_t bytes = byteSize(pool.type);
    size_t first = roundUp(test.memory.size() + kPadding, kPadding) +
                   (random.oneOf({0, 0, 1}) * bytes);
    test.storages.push_back({pool.type, first, pool.elements,
                             pool.contents >= Contents::Subscripts});
    test.memory.resize(first + (pool.elements * bytes), kPaddingByte);
    for (int64_t k = 0; k < pool.elements; ++k) {
      uint64_t bits = randomNumber(random, pool.type, pool.contents).bits;
      std::memcpy(&test.memory[first + (k * bytes)], &bits, bytes);
    }
  }
  test.memory.resize(test.memory.size() + kPadding, kPaddingByte);
}

} // namespace multiramp::fuzz
