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

namespace {
struct Flags {
  bool pairs = false;
  bool programs = false;
  bool tiles = false;
  bool branches = false;
  uint64_t firstSeed = 0;
  uint64_t count = 1000;
  std::string deviceName;
  std::string outDir = "fuzz-failures";
  unsigned maxFailures = 3;
  int shrinkAttempts = 400;
  unsigned minLanePercent = 0;
  int requestLanesPercent = 20;
  int schedulesPercent = 15;
  int mistakesPercent = 0;
  unsigned moreCalls = 0;
  bool doubt = false;
  bool lastPassOnly = false;
  bool show = false;
};
} // namespace

static Flags flags;

/// The options are gone once this returns. Linking AMDGPU code resets all that
/// LLVM still knows of.
static void parseFlags(int argc, char **argv) {
  static cl::OptionCategory category("Options");
  std::vector<std::shared_ptr<cl::Option>> options;
  auto add = [&]<typename T>(T &value, const char *name, const char *help) {
    options.push_back(std::make_shared<cl::opt<T, true>>(
        llvm::StringRef(name), cl::location(value), cl::desc(help),
        cl::cat(category)));
  };
  add(flags.pairs, "pairs",
      "Generate quasi-affine store and load pairs, "
      "not general nests");
  add(flags.programs, "programs",
      "Generate several plain nests with temporaries, for the scheduler");
  add(flags.tiles, "tiles",
      "Generate contractions and transpositions, for the tiles of a GPU");
  add(flags.branches, "branches",
      "Give the compiler each program as blocks and branches of cf");
  add(flags.firstSeed, "seed", "The seed of the first case");
  add(flags.count, "count", "The number of cases, one for each seed");
  add(flags.deviceName, "device",
      "Run the JIT's code on this device, instead of "
      "interpreting the IR after each pass");
  add(flags.outDir, "out-dir", "Where failing cases are written");
  add(flags.maxFailures, "max-failures", "Stop after this many failures");
  add(flags.shrinkAttempts, "shrink",
      "The most attempts to make a failing "
      "case smaller");
  add(flags.minLanePercent, "min-lane-percent",
      "Fail if vector ops make a smaller share of the "
      "accesses");
  add(flags.requestLanesPercent, "request-lanes-percent",
      "The share of cases in which the compiler chooses the lanes");
  add(flags.schedulesPercent, "schedules-percent",
      "The share of cases whose loops have random schedules");
  add(flags.mistakesPercent, "mistakes-percent",
      "The share of cases that are changed so that the call may have to fail");
  add(flags.moreCalls, "more-calls",
      "Also call each program this often with a changed argument");
  add(flags.doubt, "doubt",
      "Fail a request that stays scalar for a "
      "dependence that the run does not have");
  add(flags.lastPassOnly, "last-pass-only",
      "Interpret the IR only after the last pass, unless that fails");
  add(flags.show, "show", "Print each program before it is checked");
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, "MultiRamp's differential tests\n");
  for (const std::shared_ptr<cl::Option> &option : options)
    option->removeArgument();
}

static Case generate(Random &random, const std::optional<Device> &device,
                     bool needsChecks) {
  ExactFloats exact = ExactFloats::All;
  if (device)
    exact = device->getInfo().backend == "vulkan" ? ExactFloats::Basic
                                                  : ExactFloats::Rounded;
  int groupsPercent = !device                              ? 10
                      : device->getInfo().backend == "cpu" ? 0
                                                           : 60;
  Case test;
  if (flags.tiles) {
    test = generateTiles(random);
    test.passes = chooseGPUPipeline(random);
    if (random.percent(flags.schedulesPercent))
      drawSchedules(test, random, 100, 90);
  } else if (flags.programs) {
    test = generateProgram(random, exact);
    test.tuning = random.percent(90) ? chooseTinyMachine(random) : "";
    test.passes = choosePipeline(random, test.tuning);
    if (random.percent(flags.schedulesPercent))
      drawSchedules(test, random, groupsPercent, 20);
  } else {
    test = flags.pairs ? generatePair(random) : generateNest(random, exact);
    test.tuning = random.percent(30) ? chooseTinyMachine(random) : "";
    test.passes = needsChecks || flags.branches
                      ? choosePipeline(random, test.tuning)
                      : choosePasses(random);
    if (random.percent(flags.schedulesPercent))
      drawSchedules(test, random, groupsPercent, 20);
    else if (random.percent(flags.requestLanesPercent))
      leaveLanesToCompiler(test, random);
  }
  test.asBranches = flags.branches;
  return test;
}

static const char *nameKindOfCase() {
  if (flags.tiles)
    return "tile";
  if (flags.programs)
    return "program";
  return flags.pairs ? "pair" : "nest";
}

static void report(uint64_t seed, Case test, Failure failure,
                   Checker &checker) {
  shrink(test, failure, checker, flags.shrinkAttempts);
  llvm::outs() << "FAILED seed " << seed << ": " << failure.stage << ": "
               << failure.kind << ": " << failure.detail << "\n";
  Result<std::string> file =
      writeReproducer(test, failure, flags.deviceName,
                      text(flags.outDir, "/", nameKindOfCase(), "-", seed));
  llvm::outs() << (file ? *file : file.error().message) << "\n";
  llvm::outs().flush();
}

/// Nothing if the case is discarded, and otherwise whether it passed.
static std::optional<bool> checkCase(uint64_t seed, Case test, Checker &checker,
                                     Tally &tally) {
  if (flags.show)
    (llvm::outs() << "// Seed " << seed << "\n"
                  << test.program << "// " << test.planted << "\n")
        .flush();
  Verdict verdict = checker.check(test);
  if (verdict.whyDiscarded) {
    if (flags.show)
      llvm::outs() << "// Discarded: " << *verdict.whyDiscarded << "\n";
    ++tally["programs discarded as undefined"];
    return std::nullopt;
  }
  for (const auto &[what, number] : verdict.tally)
    tally[what] += number;
  ++tally["cases"];
  if (test.requestsLanes())
    ++tally["cases in which the compiler chose the lanes"];
  if (!test.planted.empty())
    ++tally["cases with a planted change"];
  if (test.hasSchedules())
    ++tally["cases with random schedules"];
  if (verdict.failure)
    report(seed, std::move(test), *verdict.failure, checker);
  return !verdict.failure;
}

/// Checks the first well-defined case that the seed gives, and the further
/// calls of its program.
static bool checkSeed(uint64_t seed, const std::optional<Device> &device,
                      Checker &checker, Tally &tally) {
  Random random(seed);
  Case test;
  std::optional<bool> passed;
  while (!passed) {
    bool hasMistake = random.percent(flags.mistakesPercent);
    test = generate(random, device, hasMistake || flags.moreCalls > 0);
    Case first = test;
    if (hasMistake)
      plantMistake(first, random);
    test.program = first.program;
    passed = checkCase(seed, std::move(first), checker, tally);
  }
  for (unsigned call = 0; call < flags.moreCalls && passed != false; ++call) {
    Case changed = test;
    plantMistakeInArguments(changed, random);
    if (!changed.planted.empty())
      passed = checkCase(seed, std::move(changed), checker, tally);
  }
  return passed != false;
}

int main(int argc, char **argv) {
  parseFlags(argc, argv);
  registerPasses();
  std::optional<Device> device;
  if (!flags.deviceName.empty()) {
    if (flags.doubt || flags.minLanePercent > 0) {
      llvm::errs() << "ir-fuzz: --doubt and --min-lane-percent need the "
                      "interpreter, not --device\n";
      return 1;
    }
    Result<Device> opened = Device::open(flags.deviceName, {.threads = 2});
    if (!opened) {
      llvm::errs() << "ir-fuzz: " << opened.error().message << "\n";
      return 1;
    }
    device = *opened;
  }
  llvm::CrashRecoveryContext::Enable();

  constexpr uint64_t kCasesInOneContext = 250;
  Checker checker({device, flags.doubt, flags.lastPassOnly});
  Tally tally;
  int64_t &failures = tally["cases that failed"];
  for (uint64_t k = 0; k < flags.count && failures < flags.maxFailures; ++k) {
    if (k % kCasesInOneContext == 0)
      checker.forget();
    if (!checkSeed(flags.firstSeed + k, device, checker, tally))
      ++failures;
  }
  for (const auto &[what, number] : tally)
    llvm::outs() << llvm::formatv("{0,12}  {1}\n", number, what);
  if (100 * tally[kElementsInLanes] < flags.minLanePercent * tally[kElements]) {
    llvm::outs() << "FAILED: vector ops made less than " << flags.minLanePercent
                 << "% of the accesses\n";
    return 1;
  }
  return failures == 0 ? 0 : 1;
}
