#include "codegen/CPU/Features.h"

#include "lib/Machine/ArmCapabilities.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace multiramp;

namespace {

/// A processor's name also implies system features that no kernel uses, and
/// that a virtual machine may hide.
bool affectsKernels(StringRef feature) {
  static constexpr StringLiteral families[] = {
      "avx", "bmi",    "egpr",  "f16c", "fma", "gfni", "lzcnt", "movbe", "ndd",
      "sse", "popcnt", "ssse3", "tbm",  "xop", "lse",  "neon",  "sve"};
  auto isInFamily = [&](StringRef family) {
    return feature.starts_with(family);
  };
  auto isNamed = [&](ArmCapability set) { return feature == set.feature; };
  return any_of(families, isInFamily) || any_of(armCapabilities, isNamed);
}

} // namespace

std::string cpu::getRequiredFeatures(const Target &target) {
  SmallVector<StringRef> required;
  for (StringRef word : split(target.features, ','))
    if (word.starts_with("+") && affectsKernels(word.drop_front()))
      required.push_back(word);
  return join(required, ",");
}

SmallVector<StringRef> cpu::findMissingFeatures(StringRef required,
                                                const Target &host) {
  SmallVector<StringRef> hostWords = to_vector(split(host.features, ','));
  SmallVector<StringRef> missing;
  for (StringRef word : split(required, ','))
    if (word.consume_front("+") && is_contained(hostWords, "-" + word.str()))
      missing.push_back(word);
  return missing;
}
