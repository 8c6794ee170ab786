// To describe a processor, add a row to one of these tables. The first row
// whose pattern matches LLVM's name for the chip applies. What follows from the
// instruction sets comes from LLVM's own tables, and needs no row.

#include "lib/Machine/Families.h"

#include "llvm/Support/GlobPattern.h"
#include "llvm/TargetParser/TargetParser.h"

#include <unistd.h>

using namespace llvm;
using multiramp::DotForm;
using multiramp::Machine;
using multiramp::MatrixUnit;
using multiramp::TargetKind;

namespace {

struct CPUFamily {
  Triple::ArchType arch;
  StringLiteral pattern;
  /// The row applies only with registers at least this wide.
  int64_t minVectorBits;
  int64_t fmaUnits, fmaLatency;
  int64_t lineBytes, l1KiB, l2KiB, l3KiB;
  bool hasFastGathers, needsPrefetches;
};

// AMD's gathers are microcode, and so were Intel's before AVX-512. The sizes of
// L3 are typical ones.
// clang-format off
constexpr CPUFamily cpuFamilies[] = {
  // arch           pattern        bits units latency line  L1     L2     L3 gathers prefetches
  {Triple::x86_64,  "znver5",        0,    2,    4,    64,  48,  1024, 32768, false, false},
  {Triple::x86_64,  "znver4",        0,    2,    4,    64,  32,  1024, 32768, false, false},
  {Triple::x86_64,  "znver*",        0,    2,    4,    64,  32,   512, 32768, false, false},
  {Triple::x86_64,  "*",           512,    2,    4,    64,  32,  1024, 32768, true,  true},
  {Triple::x86_64,  "*",             0,    2,    4,    64,  32,   256,  8192, false, false},
  {Triple::aarch64, "apple-*",       0,    4,    4,   128, 128, 12288,     0, false, false},
  {Triple::aarch64, "neoverse-v*",   0,    4,    4,    64,  64,  1024, 32768, false, false},
  {Triple::aarch64, "*",             0,    2,    4,    64,  64,  1024, 32768, false, false},
};
// clang-format on

struct GPUFamily {
  StringLiteral pattern;
  int64_t groupSize, subgroupSize, localKiB, maxLanes, maxIterations;
  bool hasShuffles, hasFma;
};

// Vulkan guarantees groups of 128 and 16 KiB, but no sub-group size and no
// fused multiply-add. Lavapipe ends a work-item's loops after 65,535
// iterations.
// clang-format off
constexpr GPUFamily gpuFamilies[] = {
  // pattern group sub-group local lanes iterations shuffles fma
  {"sm_*",    256,    32,     48,    0,      0,     true,  true},
  {"gfx9*",   256,    64,     64,    0,      0,     true,  true},
  {"gfx*",    256,    32,     64,    0,      0,     true,  true},
  {"*",       128,    32,     16,    4,  65535,     false, false},
};
// clang-format on

// The fragments, as the vendors' instruction set manuals lay them out. Each
// pair is a count and a stride: first the digits of the lane, then those of the
// element.
// clang-format off
constexpr int64_t mmaSums[]  = {8, 8,   4, 2,    2, 64,  2, 1};
constexpr int64_t mmaLhs16[] = {8, 16,  4, 2,    2, 8,   2, 128,  2, 1};
constexpr int64_t mmaRhs16[] = {8, 16,  4, 2,    2, 8,   2, 1};
constexpr int64_t mmaLhs32[] = {8, 32,  4, 4,    2, 16,  2, 256,  4, 1};
constexpr int64_t mmaRhs32[] = {8, 32,  4, 4,    2, 16,  4, 1};
constexpr int64_t mfmaSums[] = {4, 64,  16, 1,   4, 16};
constexpr int64_t mfma16[]   = {4, 4,   16, 16,  4, 1};
constexpr int64_t mfma32[]   = {4, 8,   16, 32,  8, 1};
constexpr int64_t wmmaSums[] = {2, 16,  16, 1,   8, 32};
constexpr int64_t wmma16[]   = {2, 0,   16, 16,  16, 1};
// clang-format on

/// Unlike in the other tables, every row that matches applies.
struct UnitRow {
  StringLiteral pattern;
  MatrixUnit unit;
};

constexpr StringLiteral fromAmpere = "sm_{[89]?,[89]?[af],[1-9][0-9][0-9]*}";

using enum MatrixUnit::Factor;

// clang-format off
constexpr UnitRow unitRows[] = {
  // pattern          name        factor unsigned m   n   k   lhs       rhs       sums
  {fromAmpere,       {"mma.sync", F16,   false,   16, 8,  16, mmaLhs16, mmaRhs16, mmaSums}},
  {fromAmpere,       {"mma.sync", BF16,  false,   16, 8,  16, mmaLhs16, mmaRhs16, mmaSums}},
  {fromAmpere,       {"mma.sync", I8,    true,    16, 8,  32, mmaLhs32, mmaRhs32, mmaSums}},
  {"gfx9{0a,42,50}", {"MFMA",     F16,   false,   16, 16, 16, mfma16,   mfma16,   mfmaSums}},
  {"gfx9{0a,42,50}", {"MFMA",     BF16,  false,   16, 16, 16, mfma16,   mfma16,   mfmaSums}},
  {"gfx90a",         {"MFMA",     I8,    false,   16, 16, 16, mfma16,   mfma16,   mfmaSums}},
  {"gfx9{42,50}",    {"MFMA",     I8,    false,   16, 16, 32, mfma32,   mfma32,   mfmaSums}},
  {"gfx11??",        {"WMMA",     F16,   false,   16, 16, 16, wmma16,   wmma16,   wmmaSums}},
  {"gfx11??",        {"WMMA",     BF16,  false,   16, 16, 16, wmma16,   wmma16,   wmmaSums}},
  {"gfx11??",        {"WMMA",     I8,    true,    16, 16, 16, wmma16,   wmma16,   wmmaSums}},
};
// clang-format on

constexpr DotForm s8s8 = {8, false, false}, u8s8 = {8, true, false},
                  u8u8 = {8, true, true}, s16s16 = {16, false, false};

bool matches(StringRef pattern, StringRef chip) {
  constexpr size_t maxAlternatives = 8;
  return cantFail(GlobPattern::create(pattern, maxAlternatives)).match(chip);
}

int64_t vectorBitsOf(const multiramp::Target &target) {
  if (target.hasFeature("avx512bw") && target.hasFeature("avx512vl"))
    return 512;
  return target.hasFeature("avx2") ? 256 : 128;
}

/// The C library reports 0 where the system does not say. On AMD processors it
/// may report all L3 caches of the chip together, although a core uses only
/// one.
void detectCaches(Machine &machine) {
  int64_t typicalL3 = machine.l3Bytes;
  for (auto [bytes, query] :
       {std::pair(&machine.l1Bytes, _SC_LEVEL1_DCACHE_SIZE),
        std::pair(&machine.l2Bytes, _SC_LEVEL2_CACHE_SIZE),
        std::pair(&machine.l3Bytes, _SC_LEVEL3_CACHE_SIZE)})
    if (int64_t reported = sysconf(query); reported > 0)
      *bytes = reported;
  machine.l3Bytes = std::min(machine.l3Bytes, typicalL3);
}

Machine describeCPU(const multiramp::Target &target) {
  bool isX86 = target.triple.isX86();
  Machine machine;
  machine.vectorBits = vectorBitsOf(target);
  machine.vectorRegisters = isX86 && machine.vectorBits < 512 ? 16 : 32;
  machine.interleaves = true;
  machine.hasFma = !isX86 || target.hasFeature("fma");
  machine.hasRounding = !isX86 || target.hasFeature("sse4.1");
  machine.hasFastMaskedStores = machine.vectorBits == 512;
  machine.maskedBits = machine.vectorBits == 512   ? 8
                       : machine.vectorBits == 256 ? 32
                                                   : 0;
  bool shufflesBytes = !isX86 || target.hasFeature("ssse3");
  machine.hasCompression = shufflesBytes;
  if (shufflesBytes)
    machine.tableBytes = !isX86 || target.hasFeature("avx512vbmi")
                             ? 256
                             : machine.vectorBits / 2;
  if (isX86)
    machine.dots = {u8s8, s8s8, u8u8, s16s16};
  else if (target.hasFeature("dotprod"))
    machine.dots = {u8s8, s8s8, u8u8};

  // The last row also serves a host of any other architecture.
  const CPUFamily &family =
      *std::find_if(std::begin(cpuFamilies), std::end(cpuFamilies) - 1,
                    [&](const CPUFamily &row) {
                      return row.arch == target.triple.getArch() &&
                             row.minVectorBits <= machine.vectorBits &&
                             matches(row.pattern, target.cpu);
                    });
  machine.fmaUnits = family.fmaUnits;
  machine.fmaLatency = family.fmaLatency;
  machine.lineBytes = family.lineBytes;
  machine.l1Bytes = family.l1KiB << 10;
  machine.l2Bytes = family.l2KiB << 10;
  machine.l3Bytes = family.l3KiB << 10;
  machine.hasFastGathers = family.hasFastGathers;
  machine.needsPrefetches = family.needsPrefetches;
  if (target.name == "host")
    detectCaches(machine);
  return machine;
}

SmallVector<DotForm, 4> dotsOfAMDGPU(const multiramp::Target &target) {
  StringMap<bool> features;
  AMDGPU::fillAMDGPUFeatureMap(target.cpu, target.triple, features);
  SmallVector<DotForm, 4> dots;
  if (features.lookup("dot1-insts") || features.lookup("dot8-insts"))
    dots = {u8s8, s8s8};
  if (features.lookup("dot7-insts"))
    dots.push_back(u8u8);
  return dots;
}

Machine describeGPU(const multiramp::Target &target) {
  const GPUFamily &family = *find_if(gpuFamilies, [&](const GPUFamily &row) {
    return matches(row.pattern, target.name);
  });
  Machine machine;
  machine.isGPU = true;
  machine.vectorBits = 128;
  machine.maxLanes = family.maxLanes;
  machine.hasPackedLanes = target.kind != TargetKind::SPIRV;
  machine.hasFma = family.hasFma;
  machine.hasFastMaskedStores = false;
  machine.pageBytes = 0;
  machine.groupSize = family.groupSize;
  machine.subgroupSize = family.subgroupSize;
  machine.hasShuffles = family.hasShuffles;
  machine.localBytes = family.localKiB << 10;
  machine.maxIterations = family.maxIterations;
  for (const UnitRow &row : unitRows)
    if (matches(row.pattern, target.name))
      machine.matrixUnits.push_back(row.unit);
  machine.loadsFragments = machine.hasAsyncCopies =
      matches(fromAmpere, target.name);
  if (target.kind == TargetKind::NVVM)
    machine.dots = {u8s8, s8s8, u8u8};
  else if (target.kind == TargetKind::AMDGPU)
    machine.dots = dotsOfAMDGPU(target);
  return machine;
}

} // namespace

Machine multiramp::describeMachine(const Target &target) {
  return target.kind == TargetKind::CPU ? describeCPU(target)
                                        : describeGPU(target);
}
