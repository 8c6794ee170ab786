#include "tools/Harness/Inputs.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "lib/Support/Numbers.h"
#include "tools/Harness/Npy.h"

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringExtras.h"

#include <fmt/format.h>

#include <cerrno>
#include <cmath>
#include <filesystem>
#include <random>

using namespace multiramp;
using namespace multiramp::tools;
using llvm::StringRef;

namespace {

std::string formatType(ElementType type, std::span<const int64_t> sizes) {
  std::string text;
  for (int64_t size : sizes)
    text += (size == kDynamic ? "?" : fmt::to_string(size)) + "x";
  return fmt::format("memref<{}{}>", text, toString(type));
}

std::string describe(const Parameter &parameter) {
  return (parameter.name.empty() ? "" : "%" + parameter.name + ": ") +
         (parameter.isBuffer ? formatType(parameter.type, parameter.sizes)
                             : std::string(toString(parameter.type)));
}

Result<Array> parseInteger(StringRef word, ElementType type, Sign sign) {
  if (type == ElementType::I1 && (word == "true" || word == "false"))
    return Array::scalar(type, word == "true");
  StringRef digits = word;
  bool isNegative = digits.consume_front("-");
  if (!isNegative)
    digits.consume_front("+");
  unsigned radix = digits.consume_front("0x") ? 16 : 10;
  llvm::APInt magnitude;
  if (digits.getAsInteger(radix, magnitude))
    return makeError("'{}' is not an integer", word.str());
  std::optional<uint64_t> bits;
  if (magnitude.ule(isNegative ? uint64_t{1} << 63 : UINT64_MAX)) {
    uint64_t value = magnitude.getZExtValue();
    bits = fitInteger(type, isNegative ? -value : value, isNegative, sign);
  }
  if (!bits)
    return makeError("{} does not fit in {}", word.str(),
                     describeType(type, sign));
  return Array::scalar(type, *bits);
}

Result<Array> parseFloat(const std::string &word, ElementType type) {
  char *end = nullptr;
  errno = 0;
  double value = std::strtod(word.c_str(), &end);
  if (word.empty() || *end != '\0')
    return makeError("'{}' is not a number", word);
  bool overflowsDouble = std::isinf(value) && errno == ERANGE;
  std::optional<uint64_t> bits = fitFloat(type, value);
  if (overflowsDouble || !bits)
    return makeError("{} does not fit in {}", word, toString(type));
  return Array::scalar(type, *bits);
}

Result<std::vector<int64_t>> parseShape(StringRef shape) {
  std::vector<int64_t> sizes;
  if (shape.empty())
    return sizes;
  llvm::SmallVector<StringRef> words;
  shape.split(words, 'x');
  for (StringRef word : words)
    if (word.getAsInteger(10, sizes.emplace_back()) || sizes.back() < 0)
      return makeError("'{}' is not a shape such as 64x32", shape.str());
  return sizes;
}

void fillWithIota(Array &array) {
  for (size_t element = 0, count = array.count(); element < count; ++element)
    array.setBits(element, isFloat(array.type) ? encodeIntegerAsFloat(
                                                     array.type, element, false)
                                               : element);
}

/// Floats are eighths in [-4, 4), so that most sums are exact in any order.
void fillAtRandom(Array &array, uint64_t seed) {
  constexpr int choices = 64;
  uint64_t eighths[choices] = {};
  bool hasFloats = isFloat(array.type);
  for (int n = 0; hasFloats && n < choices; ++n)
    eighths[n] = encodeFloat(array.type, n / 8.0 - 4);
  std::mt19937_64 random(seed);
  for (size_t element = 0, count = array.count(); element < count; ++element)
    array.setBits(element, hasFloats ? eighths[random() % choices] : random());
}

Result<Array> readArray(const std::string &path, const Parameter &parameter) {
  MULTIRAMP_LET(file, readFile(path));
  Result<Array> array = parseNpy(file, parameter.type, parameter.sign);
  if (!array)
    return makeError("cannot use '{}': {}", path, array.error().message);
  return array;
}

Result<Array> parseArray(const std::string &word, const Parameter &parameter,
                         size_t position) {
  auto [kind, shape] = StringRef(word).split(':');
  bool isGenerated = kind.size() < word.size() &&
                     (kind == "zeros" || kind == "iota" || kind == "rand");
  if (StringRef(word).ends_with_insensitive(".npy"))
    return readArray(word, parameter);
  if (!parameter.isBuffer)
    return isFloat(parameter.type)
               ? parseFloat(word, parameter.type)
               : parseInteger(word, parameter.type, parameter.sign);
  if (!isGenerated) {
    if (std::error_code ignored; std::filesystem::exists(word, ignored))
      return readArray(word, parameter);
    return makeError("'{}' is not a buffer; give a .npy file, zeros:SHAPE, "
                     "iota:SHAPE, rand:SHAPE or same:N",
                     word);
  }
  MULTIRAMP_LET(sizes, parseShape(shape));
  MULTIRAMP_LET(array, Array::zeros(parameter.type, std::move(sizes)));
  if (kind == "iota")
    fillWithIota(array);
  else if (kind == "rand")
    fillAtRandom(array, position);
  return std::move(array);
}

/// Follows same:N from `position` to a parameter that has its own array.
Result<size_t> findOwner(const Signature &signature,
                         std::span<const std::string> words, size_t position) {
  for (size_t steps = 0; steps <= words.size(); ++steps) {
    StringRef word = words[position];
    if (!signature.parameters[position].isBuffer)
      return makeError("same:N joins buffers, but parameter {} is a scalar",
                       position);
    if (!word.consume_front("same:"))
      return position;
    if (word.getAsInteger(10, position) || position >= words.size())
      return makeError("'same:{}' names no parameter; they are 0 to {}",
                       word.str(), words.size() - 1);
  }
  return makeError("same:N leads round in a circle");
}

Result<Input> parseInput(const Signature &signature,
                         std::span<const std::string> words, size_t position) {
  if (words[position].starts_with("same:")) {
    MULTIRAMP_LET(owner, findOwner(signature, words, position));
    return Input{{}, owner};
  }
  MULTIRAMP_LET(array, parseArray(words[position],
                                  signature.parameters[position], position));
  array.sign = signature.parameters[position].sign;
  return Input{std::move(array), std::nullopt};
}

Result<void> checkFit(const Array &array, const Parameter &parameter) {
  std::string given = formatType(array.type, array.sizes);
  if (array.type != parameter.type)
    return makeError("{} has another element type", given);
  if (!signsAgree(array.sign, parameter.sign))
    return makeError("{} has elements of {}, not {}", given,
                     describeType(array.type, array.sign),
                     describeType(parameter.type, parameter.sign));
  if (array.sizes.size() != parameter.sizes.size())
    return makeError("{} has rank {}, not {}", given, array.sizes.size(),
                     parameter.sizes.size());
  for (auto [dim, size] : llvm::enumerate(parameter.sizes))
    if (size != kDynamic && size != array.sizes[dim])
      return makeError("{} has size {} in dimension {}, not {}", given,
                       array.sizes[dim], dim, size);
  return {};
}

} // namespace

Result<std::vector<Input>>
tools::parseInputs(const Signature &signature,
                   std::span<const std::string> words) {
  const std::vector<Parameter> &parameters = signature.parameters;
  if (words.size() != parameters.size())
    return makeError("the entry takes {} arguments ({}), but {} follow '--'",
                     parameters.size(),
                     llvm::join(llvm::map_range(parameters, describe), ", "),
                     words.size());
  auto blame = [&](size_t position, const Error &error) {
    return makeError("argument {} ({}): {}", position,
                     describe(parameters[position]), error.message);
  };
  std::vector<Input> inputs;
  for (size_t position = 0; position < words.size(); ++position) {
    Result<Input> input = parseInput(signature, words, position);
    if (!input)
      return blame(position, input.error());
    inputs.push_back(std::move(*input));
  }
  for (auto [position, input] : llvm::enumerate(inputs)) {
    const Array &array = inputs[input.sameAs.value_or(position)].array;
    if (Result<void> fits = checkFit(array, parameters[position]); !fits)
      return blame(position, fits.error());
  }
  return inputs;
}
