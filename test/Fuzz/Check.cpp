#include "test/Fuzz/Check.h"

#include "lib/Frontend/Signature.h"
#include "lib/IR/Remarks.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/Interpreter/Interpreter.h"
#include "multiramp/IR/Dialect.h"
#include "multiramp/IR/Ops.h"
#include "test/Fuzz/Branches.h"
#include "test/Fuzz/Trace.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/CrashRecoveryContext.h"

using namespace mlir;

namespace multiramp::fuzz {
namespace {

/// Far more than any generated program needs, even where each work-item of a
/// group repeats its loops.
constexpr uint64_t kIterationLimit = 50'000'000;

/// The interpreter's errors that no compiled code has to report.
constexpr const char *kSignsOfUndefinedBehaviour[] = {
    "poison", "llvm.noalias", "iteration limit", "more memory than"};

unsigned lineOf(Location location) {
  auto place = location->findInstanceOf<FileLineColLoc>();
  return place ? place.getLine() : 0;
}

std::string print(ModuleOp module) {
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  module.print(stream, OpPrintingFlags().assumeVerified());
  return printed;
}

/// What a remark said of a request.
struct Fate {
  RemarkTag tag;
  std::string message;
};

/// The check of one case.
class Trial {
public:
  Trial(const Case &test, const Checker::Options &options, MLIRContext &context)
      : test(test), options(options), context(context),
        handler(&context, [this](Diagnostic &d) { hear(d); }),
        expected{test.memory, {}}, scalar(test, expected.memory.data()) {}

  Verdict run() {
    source = parseSourceString<ModuleOp>(test.program, &context);
    if (!source && test.planted.empty())
      fail("generator", "invalid IR", errors);
    else if (std::optional<std::string> why =
                 source ? runScalarProgram() : errors)
      verdict.whyDiscarded = why;
    else if (!llvm::CrashRecoveryContext().RunSafely([&] { checkSubject(); }))
      fail(stage, "crash", "");
    return std::move(verdict);
  }

private:
  /// Says why the case has no one right outcome, if it has none.
  std::optional<std::string> runScalarProgram() {
    bool isGuarded = options.device || test.hasTarget();
    bool succeeds = interpret(*source, expected, scalar);
    if (isGuarded ? scalar.hasUndefinedRace : scalar.hasRace)
      return "a parallel loop has a race";
    if (scalar.hasRace)
      ++verdict.tally["cases with a dependence in a parallel loop"];
    if (succeeds)
      return std::nullopt;
    auto mentions = [&](StringRef word) {
      return StringRef(errors).contains(word);
    };
    if (!isGuarded || llvm::any_of(kSignsOfUndefinedBehaviour, mentions))
      return errors;
    mistake = std::exchange(errors, "");
    ++verdict.tally["cases that must fail"];
    return std::nullopt;
  }

  void noteSchedule(StringRef remark) {
    for (const char *step :
         {"fused", "blocked", "packed", "wavefront", "peeled", "flattened"})
      if (remark.contains(step))
        verdict.tally[text("cases whose schedule says '", step, "'")] = 1;
  }

  void hear(Diagnostic &diagnostic) {
    unsigned line = lineOf(diagnostic.getLocation());
    std::optional<RemarkTag> tag = tagOf(diagnostic);
    // That a parallel loop runs in order says nothing of its request.
    if (tag && (*tag == RemarkTag::Vectorized || isSerialized(*tag)) &&
        !diagnostic.str().starts_with("the parallel loop"))
      fates[line].push_back({*tag, diagnostic.str()});
    if (tag == RemarkTag::Schedule)
      noteSchedule(diagnostic.str());
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
      return;
    errors += text("line ", line, ": ", diagnostic.str());
    for (Diagnostic &note : diagnostic.getNotes())
      errors += text("; line ", lineOf(note.getLocation()), ": ", note.str());
  }

  bool fail(std::string where, std::string kind, std::string detail) {
    verdict.failure = {std::move(where), std::move(kind), std::move(detail)};
    return false;
  }

  /// Works on the memory of `effects`, and adds the results to it.
  bool interpret(ModuleOp module, Effects &effects, Footprint &footprint) {
    SmallVector<interp::Argument> arguments;
    for (const Input &input : test.inputs) {
      if (const auto *window = std::get_if<Window>(&input))
        arguments.push_back(
            interp::HostArray{&effects.memory[test.firstByteOf(*window)],
                              window->sizes, window->strides, window->offset});
      else
        arguments.push_back(interp::Scalar{std::get<Number>(input).bits});
    }
    auto entry = module.lookupSymbol<func::FuncOp>(kEntryName);
    // So small a device makes a GPU plan fold its grid.
    FailureOr<SmallVector<interp::Scalar>> results =
        interp::run(entry, arguments,
                    {.observer = &footprint,
                     .iterationLimit = kIterationLimit,
                     .subgroupSize = test.getSubgroupSize(),
                     .maxGroupsOnAxis = 3,
                     .isLowered = isLowered});
    if (failed(results))
      return false;
    for (auto [result, type] : llvm::zip(*results, entry.getResultTypes()))
      effects.results.push_back({*toElementType(type), result.bits});
    return true;
  }

  void checkSubject() {
    // As blocks, a step below 1 or a divisor of a map would be no mistake.
    OwningOpRef<ModuleOp> module =
        test.asBranches && !mistake ? lowerToBranches(*source) : nullptr;
    bool hasBranches = static_cast<bool>(module);
    if (hasBranches)
      ++verdict.tally["cases given as branches"];
    if (options.device) {
      Case given = test;
      if (hasBranches)
        given.program = print(*module);
      return checkDevice(given, *options.device);
    }
    if (!hasBranches)
      module = source->clone();
    for (auto [position, pass] : llvm::enumerate(test.passes)) {
      stage = text(pass.name, " (pass ", position + 1, ")");
      if (!apply(pass, *module))
        return;
      // The passes that define more than upstream does all precede this one.
      isLowered |= pass.name == "mr-simplify";
      if (options.checksLastPassOnly && position + 1 < test.passes.size())
        continue;
      if (!(mistake ? checkFailure(*module) : checkMeaning(pass, *module)) ||
          !checkForm(pass, *module))
        return;
    }
    // A schedule may part the dimensions of a request, or deny it lanes.
    if (test.hasSchedules() || !test.planted.empty() || mistake || hasBranches)
      return;
    stage = "remarks";
    source->walk([&](Operation *op) {
      if (hasRequest(op) && !verdict.failure)
        checkFate(op);
    });
  }

  void checkDevice(const Case &given, const Device &device) {
    stage = device.getInfo().backend;
    Result<DeviceRun> run = runOnDevice(given, device);
    if (!run) {
      fail(stage, "error", run.error().message);
      return;
    }
    for (const Remark &remark : run->remarks)
      if (remark.kind == RemarkKind::Schedule)
        noteSchedule(remark.message);
    if (run->error && !mistake)
      fail(stage, "a valid call fails", *run->error);
    else if (mistake && !run->error)
      fail(stage, "a mistake passes", *mistake);
    else if (mistake)
      checkSurroundings(run->effects);
    else if (auto difference = findDifference(test, run->effects, expected))
      fail(stage, "wrong result", *difference);
  }

  bool checkSurroundings(const Effects &effects) {
    return !hasChangedOutsideArguments(test, effects.memory) ||
           fail(stage, "a failing call writes outside its arguments", "");
  }

  /// Once checks are inserted, one of them must fail before the mistake is
  /// made.
  bool checkFailure(ModuleOp module) {
    Effects actual = {test.memory, {}};
    Footprint footprint(test, actual.memory.data());
    if (interpret(module, actual, footprint))
      return fail(stage, "a mistake passes", mistake.value_or(""));
    std::string error = std::exchange(errors, "");
    if (isLowered && !StringRef(error).contains("'mr.check' "))
      return fail(stage, "a mistake is not caught", error);
    return checkSurroundings(actual);
  }

  /// The pass manager also verifies the result.
  bool apply(const Pass &pass, ModuleOp module) {
    PassManager manager(&context);
    manager.enableVerifier(!options.checksLastPassOnly ||
                           &pass == &test.passes.back());
    std::string complaint;
    llvm::raw_string_ostream stream(complaint);
    if (failed(parsePassPipeline(text(pass.name, "{", pass.options, "}"),
                                 manager, stream)))
      return fail(stage, "unknown pass or option", complaint);
    return succeeded(manager.run(module)) || fail(stage, "error", errors);
  }

  bool checkMeaning(const Pass &pass, ModuleOp module) {
    Effects actual = {test.memory, {}};
    Footprint footprint(test, actual.memory.data());
    if (!interpret(module, actual, footprint))
      return fail(stage, "undefined behaviour", errors);
    if (auto difference = findDifference(test, actual, expected))
      return fail(stage, "wrong result", *difference);
    if (auto stray = footprint.findStray(scalar))
      return fail(stage, "stray access", *stray);
    if (pass.name != "mr-vectorize-loops")
      return true;
    if (test.hasSchedules()) {
      verdict.tally["elements accessed in lanes of random schedules"] =
          footprint.elementsInLanes;
    } else if (test.requestsLanes()) {
      verdict.tally[kElementsInChosenLanes] = footprint.elementsInLanes;
    } else {
      verdict.tally[kElements] = footprint.elements;
      verdict.tally[kElementsInLanes] = footprint.elementsInLanes;
    }
    return true;
  }

  bool checkForm(const Pass &pass, ModuleOp module) {
    if (pass.name == "mr-simplify") {
      std::string once = print(module);
      return apply(pass, module) &&
             (print(module) == once || fail(stage, "no fixed point", ""));
    }
    if (pass.name == "mr-transform-loops" && test.hasSchedules())
      module.walk([&](Operation *op) {
        if (isPlaced(op))
          ++verdict.tally[isLaunch(op) ? "scheduled loops proved parallel"
                                       : "scheduled loops proved in order"];
      });
    if (pass.name != "mr-flatten-ramps")
      return true;
    auto isManyDimensional = [](Type type) {
      auto vector = dyn_cast<VectorType>(type);
      return vector && vector.getRank() > 1;
    };
    module.walk([&](Operation *op) {
      if (isa<RampOp, AccessOpInterface, ReduceOp, ScanOp>(op) ||
          llvm::any_of(op->getResultTypes(), isManyDimensional))
        fail(stage, "not flat", text(op->getName()));
    });
    return !verdict.failure;
  }

  void checkFate(Operation *loop) {
    unsigned line = lineOf(loop->getLoc());
    ArrayRef<Fate> remarks = fates[line];
    if (remarks.size() != 1) {
      fail(stage, "not one remark",
           text("the request on line ", line, " has ", remarks.size()));
      return;
    }
    RemarkTag tag = remarks[0].tag;
    bool blamesMemory = tag == RemarkTag::MemoryDependence ||
                        tag == RemarkTag::UndecidableDependence;
    bool isUnseen = blamesMemory && !scalar.dependentLoops.contains(loop);
    ++verdict.tally[text("requests: ", toString(tag),
                         isUnseen ? ", not met in this run" : "")];

    std::string remark = text("line ", line, ": ", remarks[0].message);
    if (tag == RemarkTag::UnsupportedOp)
      fail(stage, "scalar without a cause", remark);
    else if (isUnseen && options.doubtsDependences)
      fail(stage, text("doubtful ", toString(tag)), remark);
  }

  const Case &test;
  const Checker::Options &options;
  MLIRContext &context;
  ScopedDiagnosticHandler handler;

  OwningOpRef<ModuleOp> source;
  Effects expected;
  DependenceTrace scalar;

  std::string stage;
  std::string errors;
  /// The error of the scalar program, if the call must fail.
  std::optional<std::string> mistake;
  bool isLowered = false;
  /// By the line of the loop.
  std::map<unsigned, std::vector<Fate>> fates;
  Verdict verdict;
};

} // namespace

MLIRContext &Checker::context() {
  if (!ownContext) {
    DialectRegistry registry;
    registerDialects(registry);
    ownContext = std::make_unique<MLIRContext>(
        registry, MLIRContext::Threading::DISABLED);
    ownContext->loadAllAvailableDialects();
    ownContext->printOpOnDiagnostic(false);
  }
  return *ownContext;
}

OwningOpRef<ModuleOp> Checker::parse(StringRef program) {
  ScopedDiagnosticHandler quiet(&context(), [](Diagnostic &) {});
  return parseSourceString<ModuleOp>(program, &context());
}

Verdict Checker::check(const Case &test) {
  Verdict verdict = Trial(test, options, context()).run();
  if (!verdict.failure || !options.checksLastPassOnly)
    return verdict;
  // Checking every pass names the one at fault.
  Options thorough = options;
  thorough.checksLastPassOnly = false;
  Verdict exact = Trial(test, thorough, context()).run();
  return exact.failure ? exact : verdict;
}

} // namespace multiramp::fuzz
