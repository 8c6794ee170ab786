#include "tools/bench/Operands.h"

#include "lib/Runtime/Artifact/ArgumentBlock.h"
#include "lib/Support/Errors.h"
#include "lib/Support/Numbers.h"
#include "tools/Harness/Inputs.h"
#include "tools/bench/Text.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <sys/mman.h>

using namespace multiramp;
using namespace multiramp::bench;
using namespace multiramp::tools;

static constexpr int64_t kPageBytes = 4096;
static constexpr int64_t kHugePageBytes = 2 << 20;

/// Gives `array` the integers of the word KIND:LIMIT:SHAPE.
static void fillWithIntegers(Array &array, std::string_view kind,
                             uint64_t limit) {
  constexpr uint64_t bandWidth = 40000;
  std::mt19937_64 random(limit);
  std::vector<uint64_t> values(array.count());
  for (size_t n = 0; n < values.size(); ++n) {
    if (kind == "below")
      values[n] = array.getBits(n);
    else if (kind == "offsets")
      values[n] = random();
    else
      values[n] = (n * limit / values.size()) + (random() % bandWidth);
    values[n] %= limit;
  }
  if (kind == "offsets")
    std::ranges::sort(values);
  for (size_t n = 0; n < values.size(); ++n)
    array.setBits(n, values[n]);
}

static Result<std::vector<Input>>
parseWords(const Signature &signature, const std::vector<std::string> &words) {
  std::vector<std::string> plain = words;
  for (std::string &word : plain)
    if (std::vector<std::string> parts = splitAt(':', word); parts.size() == 3)
      word = "rand:" + parts[2];
  MULTIRAMP_LET(inputs, parseInputs(signature, plain));
  for (size_t n = 0; n < words.size(); ++n)
    if (std::vector<std::string> parts = splitAt(':', words[n]);
        parts.size() == 3)
      fillWithIntegers(inputs[n].array, parts[0], std::stoull(parts[1]));
  return std::move(inputs);
}

Result<Operands> Operands::make(const Signature &signature,
                                const std::string &words) {
  MULTIRAMP_LET(inputs, parseWords(signature, splitWords(words)));
  Operands operands;
  operands.signature = signature;
  for (size_t n = 0; n < inputs.size(); ++n) {
    const Parameter &parameter = signature.parameters[n];
    if (inputs[n].sameAs || !parameter.strides.empty())
      return makeError("argument {} is not a dense array of its own", n);
    operands.addPlace(std::move(inputs[n].array),
                      parameter.isBuffer && isWritten(parameter.access));
  }
  for (ElementType type : signature.results)
    operands.addPlace(Array::scalar(type, 0), /*isWritten=*/true);
  MULTIRAMP_TRY(operands.allocate());
  operands.fillBlock();
  return operands;
}

void Operands::addPlace(Array array, bool isWritten) {
  Layout layout = Layout::rowMajor(array.type, array.sizes);
  places.push_back({std::move(array), std::move(layout), isWritten});
}

// Caches are indexed by physical address. On small pages, conflicts in them
// would differ from run to run.
Result<void> Operands::allocate() {
  auto getBytes = [](const Place &place) {
    return roundUp(std::ssize(place.initial.bytes), kPageBytes);
  };
  int64_t total = 1;
  for (const Place &place : places)
    total += getBytes(place);
  total = roundUp(total, kHugePageBytes);
  memory.reset(
      static_cast<std::byte *>(std::aligned_alloc(kHugePageBytes, total)));
  if (!memory)
    return makeError("cannot allocate {} bytes", total);
  madvise(memory.get(), total, MADV_DONTNEED);
  madvise(memory.get(), total, MADV_HUGEPAGE);
  std::byte *next = memory.get();
  for (Place &place : places) {
    place.data = next;
    next += getBytes(place);
    std::ranges::copy(place.initial.bytes, place.data);
  }
  return {};
}

void Operands::fillBlock() {
  ArgumentBlock fields;
  for (size_t n = 0; n < places.size(); ++n) {
    const Place &place = places[n];
    auto address = reinterpret_cast<uint64_t>(place.data);
    if (n >= signature.parameters.size())
      fields.add(ElementType::I64, address);
    else if (signature.parameters[n].isBuffer)
      addBuffer(fields, EntryKind::Function, signature.parameters[n], address,
                place.layout.sizes, place.layout.strides);
    else
      fields.add(place.initial.type, place.initial.getBits(0));
  }
  block.assign(fields.getBytes().begin(), fields.getBytes().end());
}

std::vector<Argument> Operands::getArguments() const {
  std::vector<Argument> arguments;
  arguments.reserve(signature.parameters.size());
  for (size_t n = 0; n < signature.parameters.size(); ++n)
    arguments.push_back(signature.parameters[n].isBuffer
                            ? Argument(get(n), getLayout(n))
                            : Argument::scalar(getLayout(n).type, get(n)));
  return arguments;
}

std::vector<Argument> Operands::getResults() const {
  std::vector<Argument> results;
  for (size_t n = signature.parameters.size(); n < places.size(); ++n)
    results.emplace_back(get(n), getLayout(n));
  return results;
}

void Operands::restore() const {
  for (const Place &place : places)
    if (place.isWritten)
      std::ranges::copy(place.initial.bytes, place.data);
}

std::vector<Output> Operands::read() const {
  std::vector<Output> outputs;
  size_t parameters = signature.parameters.size();
  for (size_t n = 0; n < places.size(); ++n) {
    Array array = places[n].initial;
    std::copy_n(places[n].data, array.bytes.size(), array.bytes.begin());
    outputs.push_back({n < parameters ? fmt::format("arg{}", n)
                                      : fmt::format("result{}", n - parameters),
                       std::move(array)});
  }
  return outputs;
}

Result<void> Operands::checkAgreement(std::span<const Contender> contenders,
                                      Tolerance tolerance) const {
  const Contender &last = contenders.back();
  if (last.name == contenders.front().name)
    return makeError("nothing checks {}", last.name);
  restore();
  MULTIRAMP_TRY(last.run());
  std::vector<Output> expected = read();
  for (const Contender &contender : contenders.first(contenders.size() - 1)) {
    restore();
    MULTIRAMP_TRY(contender.run());
    if (Result<void> same =
            compareOutputs(read(), expected, tolerance, last.name);
        !same)
      return makeError("with {}, {}", contender.name, same.error().message);
  }
  return {};
}
