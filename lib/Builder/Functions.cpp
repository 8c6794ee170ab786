// The results of a program, and calls from one program to another.

#include "lib/Builder/Accesses.h"
#include "lib/Builder/Arrays.h"
#include "lib/Builder/ComputedViews.h"
#include "lib/Builder/Views.h"

#include <algorithm>
#include <unordered_set>

using namespace multiramp;
using namespace multiramp::recording;

/// Below the compiler's limit, so that the error has a location.
constexpr size_t maxCallDepth = 240;

Builder Builder::function(std::string name, FloatMode mode) {
  Builder callee(std::move(name), mode);
  callee.recorder->program.isCallee = true;
  return callee;
}

static Result<void> checkResultAllowed(const Recorder &recorder) {
  if (recorder.program.isHandScheduled)
    return makeError(
        "a hand-scheduled kernel has no results; store to an output");
  if (recorder.getScopeId() != functionScope)
    return makeError("a result must stand outside all loops and branches");
  return {};
}

void Builder::result(const Value &value) {
  ++recorder->declaredResults;
  recorder->record([&]() -> Result<void> {
    MULTIRAMP_TRY(checkResultAllowed(*recorder));
    MULTIRAMP_LET(id, recorder->use(value));
    recorder->program.results.push_back({false, id});
    return {};
  });
}

static bool isVariable(const Array &array) {
  const Recorder &recorder = *Handles::recorderOf(array);
  return !recorder.getError() &&
         recorder.program.arrays[*Handles::idOf(array, recorder)].kind ==
             ArrayKind::Variable;
}

void Builder::result(const Array &array) {
  if (isVariable(array))
    return result(load(array, {}));
  ++recorder->declaredResults;
  recorder->record([&]() -> Result<void> {
    MULTIRAMP_TRY(checkResultAllowed(*recorder));
    MULTIRAMP_LET(id, recorder->use(array));
    recorder->program.results.push_back({true, id});
    return {};
  });
}

static Array copyToScratch(Builder &b, const Array &array) {
  Values sizes;
  for (int dimension = 0; dimension < array.getRank(); ++dimension)
    sizes.push_back(array.dim(dimension));
  Array copy = b.scratch(array.getType(), sizes);
  auto copyElement = [&](const Values &at) {
    b.store(copy, at, b.load(array, at));
  };
  if (sizes.empty()) {
    copyElement({});
  } else {
    copyElement(
        b.beginParallel(std::vector<Range>(sizes.begin(), sizes.end())));
    b.endParallel();
  }
  return copy;
}

/// Makes each array among the results a scratch array of its own, which the
/// function then leaves to its caller.
static void ownResults(const std::shared_ptr<Recorder> &recorder) {
  if (recorder->isSealed() || recorder->getScopeId() != functionScope)
    return;
  Builder b = Handles::builderOf(recorder);
  for (ValueOrArray &result : recorder->program.results) {
    if (!result.isArray)
      continue;
    const ArrayInfo &info = recorder->program.arrays[result.id];
    if (info.kind != ArrayKind::Scratch || info.source || info.isReturned)
      result.id = *Handles::idOf(
          copyToScratch(b, Handles::makeArray(*recorder, result.id)),
          *recorder);
    recorder->program.arrays[result.id].isReturned = true;
  }
}

Source Builder::finish() {
  if (recorder->program.isCallee)
    return {
        "", recorder->program.name,
        makeError("'{}' is from Builder::function, so it is called by another "
                  "builder, and not finished",
                  recorder->program.name)};
  ownResults(recorder);
  return recorder->finish();
}

std::vector<const Recorder *>
recording::collectCallees(const Program &program) {
  std::vector<const Recorder *> all;
  std::unordered_set<const Recorder *> seen;
  for (size_t next = 0; next <= all.size(); ++next)
    for (const auto &callee :
         (next == 0 ? program : all[next - 1]->program).callees)
      if (seen.insert(callee.get()).second)
        all.push_back(callee.get());
  return all;
}

namespace {
/// Records one call.
class CallSite {
public:
  CallSite(Recorder &caller, const Recorder &callee)
      : caller(caller), callee(callee), program(callee.program) {}

  Result<FunctionCall> record(const CallOperands &arguments) {
    if (size_t count = program.parameters.size(); arguments.size() != count)
      return makeError("'{}' takes {} argument{}, not {}", program.name, count,
                       count == 1 ? "" : "s", arguments.size());
    if (program.assertsOrPrints && caller.isInCombiner())
      return makeError("a combiner calls '{}', which asserts or prints",
                       program.name);
    caller.program.assertsOrPrints |= program.assertsOrPrints;
    caller.program.callDepth =
        std::max(caller.program.callDepth, program.callDepth + 1);
    if (caller.program.callDepth > maxCallDepth)
      return makeError("calls are nested deeper than the limit of {}",
                       maxCallDepth);

    FunctionCall call = {&program, {}, {}, caller.getLocation()};
    for (size_t position = 0; position < arguments.size(); ++position) {
      MULTIRAMP_LET(argument, pass(arguments[position], position));
      call.arguments.push_back(
          {program.parameters[position].isArray, argument});
    }
    for (ValueOrArray result : program.results) {
      MULTIRAMP_LET(received, receive(result));
      call.results.push_back({result.isArray, received});
    }
    caller.add(call);
    for (size_t k = 0; k < call.results.size(); ++k)
      if (call.results[k].isArray)
        readDynamicSizes(
            caller, call.results[k].id,
            getShape(callee, program.arrays[program.results[k].id]));
    return call;
  }

private:
  Result<uint32_t> pass(const CallOperand &argument, size_t position) {
    const ParameterInfo &parameter = program.parameters[position];
    std::string role =
        fmt::format("argument {} of '{}'", position, program.name);
    bool isScalar = !argument.isArray() || isVariable(argument.getArray());
    if (isScalar == parameter.isArray)
      return makeError("{} must be {}", role,
                       parameter.isArray ? "an array" : "a scalar");
    if (parameter.isArray)
      return passArray(argument.getArray(), program.arrays[parameter.id], role);
    return caller.useAs(argument.isArray() ? argument.getArray()()
                                           : argument.getValue(),
                        callee.typeOf(parameter.id), role);
  }

  Result<ArrayId> passArray(const Array &array, const ArrayInfo &parameter,
                            const std::string &role) {
    MULTIRAMP_LET(id, caller.use(array));
    const ArrayInfo &given = caller.program.arrays[id];
    if (given.type != parameter.type ||
        given.sizes.size() != parameter.sizes.size())
      return makeError(
          "{} must have rank {} and elements of {}, not rank {} and {}", role,
          parameter.sizes.size(), nameOf(parameter.type), given.sizes.size(),
          nameOf(given.type));
    if (given.isComputed())
      return makeError("{} is reinterpreted; pass the array itself, and "
                       "reinterpret it in the function",
                       role);
    std::vector<int64_t> sizes = getShape(caller, given),
                         wanted = getShape(callee, parameter);
    for (size_t k = 0; k < sizes.size(); ++k)
      if (sizes[k] != kDynamic && wanted[k] != kDynamic &&
          sizes[k] != wanted[k])
        return makeError("{} must have the size {} in dimension {}, not {}",
                         role, wanted[k], k, sizes[k]);
    if (parameter.kind == ArrayKind::Output) {
      MULTIRAMP_TRY(checkWritable(caller, id));
      if (program.storesParts)
        MULTIRAMP_TRY(allowStoresOfParts(caller, id));
    }

    ArrayId passed = forgetShape(caller, id, /*isRowMajor=*/false);
    if (given.kind == ArrayKind::Local)
      return makeError("{} is a local array, which a function cannot take",
                       role);
    return castArray(caller, passed, parameter.memrefType,
                     /*isRowMajor=*/false);
  }

  Result<uint32_t> receive(ValueOrArray result) {
    if (!result.isArray)
      return caller.addValue(callee.typeOf(result.id), caller.getScopeId());
    if (caller.program.isHandScheduled)
      return makeError(
          "a hand-scheduled kernel calls '{}', which returns an array; "
          "pass it an output",
          program.name);
    const ArrayInfo &array = program.arrays[result.id];
    return declareArray(caller,
                        {ArrayKind::Scratch, array.type, caller.getScopeId(),
                         fmt::format("a result of '{}'", program.name)},
                        getShape(callee, array));
  }

  Recorder &caller;
  const Recorder &callee;
  const Program &program;
};
} // namespace

CallOperands Builder::call(const Builder &function,
                           const CallOperands &arguments) {
  const std::shared_ptr<Recorder> &callee = function.recorder;
  CallOperands results;
  recorder->record([&]() -> Result<void> {
    if (callee == recorder)
      return makeError("'{}' calls itself, which is not supported",
                       callee->program.name);
    if (!callee->program.isCallee)
      return makeError("'{}' is called, but is not from Builder::function",
                       callee->program.name);
    // From here on a function is only read, so that several threads may call
    // it.
    if (!callee->isSealed()) {
      ownResults(callee);
      callee->seal();
    }
    recorder->adoptErrorOf(*callee);
    if (recorder->getError())
      return {};

    MULTIRAMP_LET(call, CallSite(*recorder, *callee).record(arguments));
    recorder->program.callees.push_back(callee);
    for (auto [isArray, id] : call.results)
      results.push_back(isArray
                            ? CallOperand(Handles::makeArray(*recorder, id))
                            : CallOperand(Handles::makeValue(*recorder, id)));
    return {};
  });
  // The caller may take its results after an error too.
  while (results.size() < callee->declaredResults)
    results.emplace_back(Handles::makeValue(*recorder, std::nullopt));
  return results;
}

Value CallOperand::getValue() const {
  if (!array)
    return value;
  Handles::recorderOf(*array)->fail("an array is used as a value");
  return Handles::makeValue(*Handles::recorderOf(*array), std::nullopt);
}

Array CallOperand::getArray() const {
  if (array)
    return *array;
  // A literal has no builder, so the error comes when the array is used.
  std::shared_ptr<Recorder> owner = Handles::recorderOf(value);
  if (!owner)
    owner = std::make_shared<Recorder>();
  owner->fail("a value is used as an array");
  return Handles::makeArray(*owner, std::nullopt);
}
