#include "test/Fuzz/Case.h"

#include "lib/Support/Numbers.h"
#include "tools/Harness/Array.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <cstring>

namespace multiramp::fuzz {

bool Case::requestsLanes() const {
  return llvm::any_of(passes, [](const Pass &pass) {
    return pass.name == kRequestLanesPass ||
           llvm::StringRef(pass.options).contains(kRequestLanesOption);
  });
}

bool Case::hasTarget() const {
  return llvm::any_of(
      passes, [](const Pass &pass) { return pass.name == "mr-schedule"; });
}

bool Case::hasSchedules() const {
  return llvm::StringRef(program).contains("mr.schedule");
}

unsigned Case::getSubgroupSize() const {
  bool isForNVIDIA = llvm::any_of(passes, [](const Pass &pass) {
    return llvm::StringRef(pass.options).contains("target=sm_");
  });
  return isForNVIDIA ? 32 : 4;
}

size_t Case::firstByteOf(const Window &window) const {
  const Storage &storage = storages[window.storage];
  return storage.firstByte + (window.offset * byteSize(storage.type));
}

std::string Case::describeElement(size_t storage, int64_t element) const {
  for (auto [position, input] : llvm::enumerate(inputs))
    if (const auto *window = std::get_if<Window>(&input))
      if (window->storage == storage)
        return text("offset ", element - window->offset, " of argument ",
                    position);
  return "an element that no argument has";
}

bool hasChangedOutsideArguments(const Case &test,
                                std::span<const std::byte> memory) {
  std::vector<std::byte> rest(memory.begin(), memory.end());
  for (const Input &input : test.inputs) {
    const auto *window = std::get_if<Window>(&input);
    if (!window)
      continue;
    size_t bytes = byteSize(test.storages[window->storage].type);
    tools::forEachOffset(window->sizes, window->strides, [&](int64_t offset) {
      size_t first = test.firstByteOf(*window) + (offset * bytes);
      std::memcpy(&rest[first], &test.memory[first], bytes);
    });
  }
  return rest != test.memory;
}

static std::optional<std::string> compare(Number actual, Number expected) {
  auto isNaN = [](Number number) {
    return isFloat(number.type) &&
           std::isnan(decodeFloat(number.type, number.bits));
  };
  if (actual.bits == expected.bits || (isNaN(actual) && isNaN(expected)))
    return std::nullopt;
  auto format = [](Number number) {
    return tools::Array::scalar(number.type, number.bits).formatElement(0);
  };
  return text(" is ", format(actual), ", not ", format(expected));
}

std::optional<std::string> findDifference(const Case &test,
                                          const Effects &actual,
                                          const Effects &expected) {
  for (size_t k = 0; k < expected.results.size(); ++k)
    if (auto difference = compare(actual.results[k], expected.results[k]))
      return text("result ", k, *difference);
  if (actual.memory == expected.memory)
    return std::nullopt;

  // What lies between the storages must be equal byte for byte.
  std::vector<std::byte> rest = actual.memory;
  for (auto [number, storage] : llvm::enumerate(test.storages)) {
    size_t bytes = byteSize(storage.type);
    auto read = [&](const Effects &effects, int64_t k) {
      Number element = {storage.type, 0};
      std::memcpy(&element.bits,
                  &effects.memory[storage.firstByte + (k * bytes)], bytes);
      return element;
    };
    for (int64_t k = 0; k < storage.elements; ++k)
      if (auto difference = compare(read(actual, k), read(expected, k)))
        return test.describeElement(number, k) + *difference;
    std::memcpy(&rest[storage.firstByte], &expected.memory[storage.firstByte],
                storage.elements * bytes);
  }
  if (rest != expected.memory)
    return "memory outside the arguments has changed";
  return std::nullopt;
}

} // namespace multiramp::fuzz
