// Generates loop nests, and holds the compiler to their scalar meaning. See
// docs/testing.md.

#include "multiramp/Passes/Pipeline.h"
#include "test/Fuzz/Generate/Generate.h"
#include "test/Fuzz/Report.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/CrashRecoveryContext.h"

using namespace multiramp;
using namespace multiramp::fuzz;
namespace cl = llvm::cl;

static cl::OptionCategory category("Options");
static cl::opt<bool>
    pairs("pairs", cl::cat(category),
          cl::desc("Generate quasi-affine store and load pairs, "
                   "not general nests"));
static cl::opt<uint64_t> firstSeed("seed", cl::cat(category), cl::init(0),
                                   cl::desc("The seed of the first case"));
static cl::opt<uint64_t>
    count("count", cl::cat(category), cl::init(1000),
          cl::desc("The number of cases, one for each seed"));
static cl::opt<std::string>
    deviceName("device", cl::cat(category),
               cl::desc("Run the JIT's code on this device, instead of "
                        "interpreting the IR after each pass"));
static cl::opt<std::string> outDir("out-dir", cl::cat(category),
                                   cl::init("fuzz-failures"),
                                   cl::desc("Where failing cases are written"));
static cl::opt<unsigned> maxFailures("max-failures", cl::cat(category),
                                     cl::init(3),
                                     cl::desc("Stop after this many failures"));
static cl::opt<int>
    shrinkAttempts("shrink", cl::cat(category), cl::init(400),
                   cl::desc("The most attempts to make a failing "
                            "case smaller"));
static cl::opt<unsigned>
    minLanePercent("min-lane-percent", cl::cat(category),
                   cl::desc("Fail if vector ops make a smaller share of the "
                            "accesses"));
static cl::opt<bool> doubt("doubt", cl::cat(category),
                           cl::desc("Fail a request that stays scalar for a "
                                    "dependence that the run does not have"));
static cl::opt<bool> show("show", cl::cat(category),
                          cl::desc("Print each program before it is checked"));

static Case generate(Random &random, const std::optional<Device> &device) {
  ExactFloats exact = ExactFloats::All;
  if (device)
    exact = device->getInfo().backend == "vulkan" ? ExactFloats::Basic
                                                  : ExactFloats::Rounded;
  Case test = pairs ? generatePair(random) : generateNest(random, exact);
  test.passes = choosePasses(random);
  return test;
}

static void report(uint64_t seed, Case test, Failure failure,
                   Checker &checker) {
  shrink(test, failure, checker, shrinkAttempts);
  llvm::outs() << "FAILED seed " << seed << ": " << failure.stage << ": "
               << failure.kind << ": " << failure.detail << "\n";
  Result<std::string> file = writeReproducer(
      test, failure, deviceName,
      text(outDir.getValue(), pairs ? "/pair-" : "/nest-", seed));
  llvm::outs() << (file ? *file : file.error().message) << "\n";
  llvm::outs().flush();
}

/// Checks the first well-defined case that the seed gives.
static bool checkSeed(uint64_t seed, const std::optional<Device> &device,
                      Checker &checker, Tally &tally) {
  for (Random random(seed);; ++tally["programs discarded as undefined"]) {
    Case test = generate(random, device);
    if (show)
      (llvm::outs() << "// Seed " << seed << "\n" << test.program).flush();
    Verdict verdict = checker.check(test);
    if (show && verdict.whyDiscarded)
      llvm::outs() << "// Discarded: " << *verdict.whyDiscarded << "\n";
    if (verdict.whyDiscarded)
      continue;
    for (const auto &[what, number] : verdict.tally)
      tally[what] += number;
    ++tally["cases"];
    if (verdict.failure)
      report(seed, std::move(test), *verdict.failure, checker);
    return !verdict.failure;
  }
}

int main(int argc, char **argv) {
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, "MultiRamp's differential tests\n");
  registerPasses();
  std::optional<Device> device;
  if (!deviceName.empty()) {
    Result<Device> opened = Device::open(deviceName.getValue());
    if (!opened) {
      llvm::errs() << "ir-fuzz: " << opened.error().message << "\n";
      return 1;
    }
    device = *opened;
  }
  llvm::CrashRecoveryContext::Enable();

  constexpr uint64_t kCasesInOneContext = 250;
  Checker checker({device, doubt});
  Tally tally;
  int64_t &failures = tally["cases that failed"];
  for (uint64_t k = 0; k < count && failures < maxFailures; ++k) {
    if (k % kCasesInOneContext == 0)
      checker.forget();
    if (!checkSeed(firstSeed + k, device, checker, tally))
      ++failures;
  }
  for (const auto &[what, number] : tally)
    llvm::outs() << llvm::formatv("{0,12}  {1}\n", number, what);
  if (100 * tally[kElementsInLanes] < minLanePercent * tally[kElements]) {
    llvm::outs() << "FAILED: vector ops made less than " << minLanePercent
                 << "% of the accesses\n";
    return 1;
  }
  return failures == 0 ? 0 : 1;
}
