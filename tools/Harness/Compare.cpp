#include "tools/Harness/Compare.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Numbers.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

using namespace multiramp;
using namespace multiramp::tools;

namespace {

double getMeanMagnitude(const Array &array) {
  double mean = 0;
  for (size_t element = 0; element < array.count(); ++element)
    if (double value = decodeFloat(array.type, array.getBits(element));
        std::isfinite(value))
      mean += std::abs(value) / static_cast<double>(array.count());
  return mean;
}

double getSmallestNormal(ElementType type) {
  return type == ElementType::F64   ? 0x1p-1022
         : type == ElementType::F16 ? 0x1p-14
                                    : 0x1p-126;
}

/// For two floats whose bits differ.
bool isClose(ElementType type, double actual, double reference, double scale,
             Tolerance tolerance) {
  if (!std::isfinite(actual) || !std::isfinite(reference))
    return std::isnan(actual) && std::isnan(reference);
  if (tolerance.allowsFlush && actual == 0 && reference != 0 &&
      std::abs(reference) < getSmallestNormal(type))
    return true;
  return tolerance.relative > 0 &&
         std::abs(actual - reference) <=
             tolerance.relative * std::max(std::abs(reference), scale);
}

std::vector<size_t> findMismatches(const Array &actual, const Array &reference,
                                   Tolerance tolerance) {
  ElementType type = reference.type;
  double scale = isFloat(type) ? getMeanMagnitude(reference) : 0;
  std::vector<size_t> mismatches;
  for (size_t element = 0; element < reference.count(); ++element) {
    uint64_t got = actual.getBits(element);
    uint64_t wanted = reference.getBits(element);
    if (got != wanted &&
        !(isFloat(type) &&
          isClose(type, decodeFloat(type, got), decodeFloat(type, wanted),
                  scale, tolerance)))
      mismatches.push_back(element);
  }
  return mismatches;
}

std::string formatSubscripts(std::vector<int64_t> sizes, size_t element) {
  if (sizes.empty())
    return "";
  for (auto size = sizes.rbegin(); size != sizes.rend(); ++size)
    element /= std::exchange(*size, element % *size);
  return fmt::format("[{}]", fmt::join(sizes, ", "));
}

} // namespace

Result<void> tools::compareOutputs(std::span<const Output> actual,
                                   std::span<const Output> reference,
                                   Tolerance tolerance,
                                   std::string_view referenceName) {
  for (size_t n = 0; n < reference.size(); ++n) {
    const Array &got = actual[n].array;
    const Array &wanted = reference[n].array;
    if (got == wanted)
      continue;
    if (got.sizes != wanted.sizes)
      return makeError("{} has the sizes [{}], but {} gives [{}]",
                       reference[n].name, fmt::join(got.sizes, ", "),
                       referenceName, fmt::join(wanted.sizes, ", "));
    std::vector<size_t> mismatches = findMismatches(got, wanted, tolerance);
    if (mismatches.empty())
      continue;
    size_t first = mismatches.front();
    return makeError(
        "{}{} is {}, but {} gives {}; {} of {} elements differ{}",
        reference[n].name, formatSubscripts(wanted.sizes, first),
        got.formatElement(first), referenceName, wanted.formatElement(first),
        mismatches.size(), wanted.count(),
        isFloat(wanted.type) && tolerance.relative > 0
            ? fmt::format(" by more than {:.2g}", tolerance.relative)
            : "");
  }
  return {};
}
