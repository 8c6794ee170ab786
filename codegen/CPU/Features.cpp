#include "codegen/CPU/Features.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace multiramp;

namespace {

/// A processor's name also implies system features that no kernel uses, and
/// that a virtual machine may hide.
bool affectsKernels(StringRef feature) {
  static constexpr StringLiteral families[] = {
      "avx",  "bmi", "egpr",   "f16c",     "fma",  "gfni", "lzcnt", "movbe",
      "ndd",  "sse", "popcnt", "ssse3",    "tbm",  "xop",  "bf16",  "dotprod",
      "i8mm", "lse", "neon",   "fullfp16", "rcpc", "sha3", "sve"};
  return any_of(families,
                [&](StringRef family) { return feature.starts_with(family); });
}

bool isZen(const Target &target) {
  return StringRef(target.cpu).starts_with("znver");
}

} // namespace

unsigned cpu::getVectorBits(const Target &target) {
  if (target.hasFeature("avx512bw") && target.hasFeature("avx512vl"))
    return 512;
  return target.hasFeature("avx2") ? 256 : 128;
}

VectorOptions cpu::getVectorOptions(const Target &target) {
  bool isX86 = target.triple.isX86();
  VectorOptions options;
  options.vectorBits = getVectorBits(target);
  options.vectorRegisters = isX86 && options.vectorBits < 512 ? 16 : 32;
  options.interleave = true;
  // The forms that Wrap/Dot.cpp has instructions for.
  if (isX86 || target.hasFeature("dotprod"))
    options.dots = {"u8s8x4", "s8s8x4", "u8u8x4"};
  if (isX86)
    options.dots.emplace_back("s16s16x2");
  options.maskedStores = options.vectorBits == 512;
  // AMD's gathers are microcode, and slower than loads of single lanes.
  options.gathers = options.vectorBits == 512 && !isZen(target);
  return options;
}

bool cpu::needsPrefetches(const Target &target) {
  return getVectorBits(target) == 512 && !isZen(target);
}

std::string cpu::getRequiredFeatures(const Target &target) {
  SmallVector<StringRef> required;
  for (StringRef word : split(target.features, ','))
    if (word.starts_with("+") && affectsKernels(word.drop_front()))
      required.push_back(word);
  return join(required, ",");
}

SmallVector<StringRef> cpu::findMissingFeatures(StringRef required) {
  Target host = *lookupTarget("host");
  SmallVector<StringRef> hostWords = to_vector(split(host.features, ','));
  SmallVector<StringRef> missing;
  for (StringRef word : split(required, ','))
    if (word.consume_front("+") && is_contained(hostWords, "-" + word.str()))
      missing.push_back(word);
  return missing;
}
