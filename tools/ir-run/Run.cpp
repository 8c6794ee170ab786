#include "tools/ir-run/Run.h"

#include "codegen/CPU/Header.h"
#include "lib/Frontend/Diagnostics.h"
#include "lib/Support/Errors.h"
#include "multiramp/JIT.h"
#include "tools/Common/CommandLine.h"
#include "tools/Common/ProgressLine.h"
#include "tools/Harness/DeviceCall.h"
#include "tools/Harness/Reference.h"
#include "tools/ir-run/Faults.h"
#include "tools/ir-run/Fences.h"
#include "tools/ir-run/Outputs.h"
#include "tools/ir-run/Profile.h"

#include <fmt/format.h>

using namespace multiramp;
using namespace multiramp::tools;
using Clock = std::chrono::steady_clock;

namespace {

struct Outcome {
  std::vector<Output> outputs;
  std::chrono::duration<double, std::milli> compileTime;
  CacheStatistics cache;
  std::chrono::nanoseconds runTime = std::chrono::nanoseconds::max();
  QueueStatistics statistics;
  /// Of the quickest timed call.
  std::vector<NestTime> profile;
};

Error refuseKernel() {
  return makeError("the entry is a hand-scheduled kernel, which needs a grid; "
                   "run a function that starts it with gpu.launch_func");
}

Result<void> reportRemarks(const RunOptions &options,
                           std::span<const Remark> remarks) {
  if (options.explain)
    for (const Remark &remark : remarks)
      print(formatRemark(remark) + "\n");
  return options.strict ? requireVectorized(remarks) : Result<void>();
}

Result<Kernel> obtainKernel(const RunOptions &options, const JIT &jit,
                            const Device &device) {
  if (!Artifact::hasMagic(options.source.bytes))
    return jit.compile(options.source, device, options.compile);
  if (options.check)
    return makeError("--check needs the source of a program, not an artifact");
  MULTIRAMP_LET(artifact, Artifact::deserialize(options.source.bytes));
  if (options.compile.profile && artifact.profiledNests.empty())
    return makeError("--profile needs the source of a program, or an artifact "
                     "that was compiled with it");
  if (!options.compile.entry.empty() &&
      artifact.entry != options.compile.entry &&
      artifact.entry != cpu::getEntrySymbol(options.compile.entry))
    return makeError("unknown entry '{}'; the artifact has only '{}'",
                     options.compile.entry, artifact.entry);
  return jit.load(std::move(artifact), device);
}

Result<Device> openDevice(const RunOptions &options) {
  std::vector<std::string> names = Device::getBackendNames();
  std::string backend = options.device.substr(0, options.device.find(':'));
  if (std::ranges::count(names, backend) == 0)
    return makeError("unknown device '{}'; the devices are interp, {}",
                     options.device, fmt::join(names, ", "));
  return Device::open(options.device, {.threads = options.threads});
}

Result<void> check(const RunOptions &options, std::string_view backend,
                   std::span<const Input> inputs,
                   std::span<const Output> outputs) {
  MULTIRAMP_LET(reference,
                Reference::load(options.source, options.compile.entry,
                                options.compile.floatMode));
  MULTIRAMP_LET(expected, reference.run(inputs));
  Tolerance tolerance = reference.getTolerance(backend);
  tolerance.relative = options.tolerance.value_or(tolerance.relative);
  tolerance.allowsFlush |= options.compile.flushDenormals;
  MULTIRAMP_TRY(compareOutputs(outputs, expected, tolerance));
  print(tolerance.relative == 0
            ? "check: equal to the interpreter\n"
            : fmt::format("check: within {:.2g} of the interpreter\n",
                          tolerance.relative));
  return {};
}

Result<void> callOnce(DeviceCall &call, Outcome &outcome) {
  MULTIRAMP_TRY(call.run());
  outcome.statistics = call.getStatistics();
  MULTIRAMP_LET(outputs, call.readOutputs());
  outcome.outputs = std::move(outputs);
  return {};
}

Result<void> callFenced(const Device &device, const Kernel &kernel,
                        std::span<const Input> inputs, Outcome &outcome) {
  FencedMemory memory;
  auto allocate = [&](const Layout &layout) {
    return memory.allocate(device, layout);
  };
  MULTIRAMP_LET(call,
                DeviceCall::prepare(device, kernel, inputs, {}, allocate));
  MULTIRAMP_TRY(callOnce(call, outcome));
  return memory.checkMargins();
}

/// The timed calls use the device's own buffers, as a program would.
Result<void> callAndTime(const RunOptions &options, const Device &device,
                         const Kernel &kernel, std::span<const Input> inputs,
                         Outcome &outcome) {
  FaultReporter faults;
  bool isCPU = device.getInfo().backend == "cpu";
  if (isCPU)
    MULTIRAMP_TRY(callFenced(device, kernel, inputs, outcome));
  if (isCPU && options.repeat == 0)
    return {};
  MULTIRAMP_LET(call, DeviceCall::prepare(device, kernel, inputs,
                                          {.eager = options.eager}));
  if (!isCPU)
    MULTIRAMP_TRY(callOnce(call, outcome));
  call.takeProfile();
  for (unsigned repetition = 0; repetition < options.repeat; ++repetition) {
    MULTIRAMP_LET(time, call.run());
    std::vector<NestTime> profile = call.takeProfile();
    if (time < outcome.runTime)
      outcome.profile = std::move(profile);
    outcome.runTime = std::min(outcome.runTime, time);
  }
  return {};
}

Result<Outcome> runOnDevice(const RunOptions &options) {
  Outcome outcome;
  MULTIRAMP_LET(device, openDevice(options));
  Clock::time_point start = Clock::now();
  ProgressLine progress;
  JIT jit({.cache = options.cache, .onProgress = progress.getCallback()});
  MULTIRAMP_LET(kernel, obtainKernel(options, jit, device));
  progress.clear();
  outcome.compileTime = Clock::now() - start;
  outcome.cache = jit.getCacheStatistics();
  MULTIRAMP_TRY(reportRemarks(options, kernel.getArtifact().remarks));
  if (kernel.getArtifact().kind != EntryKind::Function)
    return refuseKernel();

  MULTIRAMP_LET(inputs, parseInputs(kernel.getSignature(), options.arguments));
  MULTIRAMP_TRY(callAndTime(options, device, kernel, inputs, outcome));
  if (options.check)
    MULTIRAMP_TRY(
        check(options, device.getInfo().backend, inputs, outcome.outputs));
  return outcome;
}

Result<Outcome> runInInterpreter(const RunOptions &options) {
  if (options.compile.profile)
    return makeError(
        "--profile times compiled code, so it needs a device other "
        "than interp");
  Outcome outcome;
  Clock::time_point start = Clock::now();
  MULTIRAMP_LET(reference,
                Reference::load(options.source, options.compile.entry));
  outcome.compileTime = Clock::now() - start;
  // The interpreter ignores requests, so the remarks are those of the CPU.
  if (options.explain || options.strict) {
    JIT jit({.cache = options.cache});
    MULTIRAMP_LET(artifact,
                  jit.compile(options.source, "host", options.compile));
    MULTIRAMP_TRY(reportRemarks(options, artifact.remarks));
  }
  if (reference.isKernel())
    return refuseKernel();

  MULTIRAMP_LET(inputs,
                parseInputs(reference.getSignature(), options.arguments));
  for (unsigned call = 0; call < std::max(options.repeat, 1U); ++call) {
    start = Clock::now();
    MULTIRAMP_LET(outputs, reference.run(inputs, /*prints=*/true));
    outcome.runTime = std::min<std::chrono::nanoseconds>(outcome.runTime,
                                                         Clock::now() - start);
    outcome.outputs = std::move(outputs);
  }
  return outcome;
}

std::string_view describe(const CacheStatistics &cache) {
  if (cache == CacheStatistics())
    return "off";
  return cache.misses ? "miss" : "hit";
}

void printStatistics(const Outcome &outcome) {
  print(fmt::format(R"({{"compile_ms": {:.3f}, "cache": "{}", "run_ns": {}, )"
                    R"("dispatches": {}, "submits": {}, "barriers": {}}})"
                    "\n",
                    outcome.compileTime.count(), describe(outcome.cache),
                    outcome.runTime.count(), outcome.statistics.dispatches,
                    outcome.statistics.submits, outcome.statistics.barriers));
}

} // namespace

Result<void> tools::runProgram(const RunOptions &options) {
  MULTIRAMP_LET(outcome, options.device == "interp" ? runInInterpreter(options)
                                                    : runOnDevice(options));
  if (options.outputFolder.empty()) {
    printOutputs(outcome.outputs);
  } else {
    MULTIRAMP_TRY(checkInputsSurvive(outcome.outputs, options.outputFolder,
                                     options.sourcePath, options.arguments));
    MULTIRAMP_TRY(saveOutputs(outcome.outputs, options.outputFolder));
  }
  if (options.compile.profile)
    printProfile(outcome.profile, options.source);
  if (options.stats)
    printStatistics(outcome);
  return {};
}
