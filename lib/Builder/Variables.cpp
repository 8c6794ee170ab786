#include "lib/Builder/Variables.h"

#include "lib/Builder/Arithmetic.h"
#include "lib/Builder/OpTable.h"
#include "lib/Support/Numbers.h"

#include <algorithm>
#include <cmath>

using namespace multiramp;
using namespace multiramp::recording;

static std::span<const ScopeId> scopesInsideOwner(Recorder &recorder,
                                                  ArrayId variable) {
  return recorder.scopesInside(recorder.program.arrays[variable].scope);
}

/// The outermost open parallel loop that began after `variable` was declared.
static std::optional<ScopeId> findParallelLoop(Recorder &recorder,
                                               ArrayId variable) {
  for (ScopeId scope : scopesInsideOwner(recorder, variable))
    if (recorder.program.scopes[scope].kind == ScopeKind::Parallel)
      return scope;
  return std::nullopt;
}

static Result<void> checkNotInCombiner(Recorder &recorder, ArrayId variable) {
  if (recorder.isInCombiner(recorder.program.arrays[variable].scope))
    return makeError("a combiner uses a variable from outside it");
  return {};
}

static Error makeReadOfReducedError() {
  return makeError("a parallel loop reads a variable that it reduces into; its "
                   "value is known only after the loop");
}

Result<ValueId> recording::readVariable(Recorder &recorder, ArrayId variable) {
  MULTIRAMP_TRY(checkNotInCombiner(recorder, variable));
  if (std::optional<ScopeId> found = findParallelLoop(recorder, variable)) {
    Scope &loop = recorder.program.scopes[*found];
    if (loop.reductions.contains(variable))
      return makeReadOfReducedError();
    loop.read.insert(variable);
  }
  ValueId value = recorder.addValue(recorder.program.arrays[variable].type,
                                    recorder.getScopeId());
  recorder.add(Read{value, variable});
  return value;
}

Result<void> recording::assignVariable(Recorder &recorder, ArrayId variable,
                                       ValueId value) {
  MULTIRAMP_TRY(checkNotInCombiner(recorder, variable));
  if (findParallelLoop(recorder, variable))
    return makeError(
        "a parallel loop assigns a variable from outside it, so "
        "its iterations are not independent; use reduce(), or a serial loop");
  for (ScopeId scope : scopesInsideOwner(recorder, variable))
    recorder.program.scopes[scope].assigned.insert(variable);
  recorder.add(Assignment{variable, value});
  return {};
}

static ArrayId addVariable(Recorder &recorder, ScalarType type, ScopeId scope) {
  return recorder.addArray({ArrayKind::Variable, type, scope, "a variable"});
}

Variable Builder::variable(const Value &initial) {
  return Variable(recorder->recordArray([&]() -> Result<ArrayId> {
    MULTIRAMP_LET(value, recorder->use(initial));
    ArrayId id =
        addVariable(*recorder, recorder->typeOf(value), recorder->getScopeId());
    recorder->getScope().declared.push_back(id);
    recorder->add(Assignment{id, value});
    return id;
  }));
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

/// The bits of the identity, if `op` is associative and commutative.
static std::optional<uint64_t> findIdentity(Op op, ScalarType type) {
  auto choose = [&](double real, uint64_t integer) {
    return holdsFloat(type) ? encodeFloat(storageOf(type), real) : integer;
  };
  uint64_t least =
      isSignedInteger(type) ? uint64_t{1} << (widthOf(type) - 1) : 0;
  switch (op) {
  case Op::Add:
  case Op::Or:
  case Op::Xor:
    return choose(-0.0, 0);
  case Op::Mul:
    return choose(1, 1);
  case Op::And:
    return UINT64_MAX;
  case Op::Min:
    return choose(INFINITY, ~least);
  case Op::Max:
    return choose(-INFINITY, least);
  case Op::MinNum:
  case Op::MaxNum:
    return choose(NAN, 0);
  default:
    return std::nullopt;
  }
}

/// Opens the combiner of a new reduction of `loop` into each of `variables`.
static Result<void> openReduction(Recorder &recorder, ScopeId loop,
                                  const std::vector<ArrayId> &variables) {
  Scope &scope = recorder.program.scopes[loop];
  MULTIRAMP_LET(combiner, recorder.open(ScopeKind::Combiner));
  for (ArrayId variable : variables) {
    if (scope.read.contains(variable))
      return makeReadOfReducedError();
    for (ScopeId outer : scopesInsideOwner(recorder, variable))
      if (outer < loop)
        recorder.program.scopes[outer].assigned.insert(variable);
    scope.reductions[variable] = {
        addVariable(recorder, recorder.program.arrays[variable].type, loop),
        combiner};
  }
  recorder.getScope().targets = variables;
  for (size_t k = 0; k < 2 * variables.size(); ++k)
    recorder.getScope().arguments.push_back(recorder.addValue(
        recorder.program.arrays[variables[k % variables.size()]].type,
        combiner));
  return {};
}

/// The variable into which one iteration of `loop` reduces by `op`.
static Result<ArrayId> getPartial(Recorder &recorder, ScopeId loop,
                                  ArrayId variable, Op op) {
  const Scope &scope = recorder.program.scopes[loop];
  if (auto known = scope.reductions.find(variable);
      known != scope.reductions.end()) {
    if (known->second.op != op)
      return makeError(
          "a parallel loop reduces into one variable by both {} and {}",
          known->second.op ? nameOf(*known->second.op) : "a combiner",
          nameOf(op));
    return known->second.partial;
  }
  ScalarType type = recorder.program.arrays[variable].type;
  std::optional<uint64_t> identity = findIdentity(op, type);
  if (!identity)
    return makeError("a parallel loop cannot reduce by {}, which is not "
                     "associative and commutative",
                     nameOf(op));
  MULTIRAMP_TRY(openReduction(recorder, loop, {variable}));
  MULTIRAMP_LET(combined, emitOp(recorder, op, recorder.getScope().arguments));
  recorder.getScope().combined = {combined};
  recorder.close();
  Reduction &reduction = recorder.program.scopes[loop].reductions[variable];
  reduction.op = op;
  reduction.identity = recorder.constant(type, *identity);
  return reduction.partial;
}

static Result<ArrayId> useVariable(Recorder &recorder, const Array &variable) {
  MULTIRAMP_LET(id, recorder.use(variable));
  const ArrayInfo &info = recorder.program.arrays[id];
  if (info.kind != ArrayKind::Variable)
    return makeError("a reduction needs a variable, not {}", info.description);
  MULTIRAMP_TRY(checkNotInCombiner(recorder, id));
  return id;
}

void Builder::reduce(const Array &variable, Op op, const Value &value) {
  recorder->record([&]() -> Result<void> {
    MULTIRAMP_TRY(findOp(op));
    MULTIRAMP_LET(target, useVariable(*recorder, variable));
    MULTIRAMP_LET(operand, recorder->useAs(value, variable.getType(),
                                           "the value for a variable"));
    bool holdsIdentity = false;
    while (std::optional<ScopeId> loop = findParallelLoop(*recorder, target)) {
      holdsIdentity = *loop == recorder->getScopeId() &&
                      !recorder->getScope().reductions.contains(target);
      MULTIRAMP_LET(partial, getPartial(*recorder, *loop, target,
                                        op == Op::Sub ? Op::Add : op));
      target = partial;
    }
    if (holdsIdentity && op != Op::Sub)
      return assignVariable(*recorder, target, operand);
    MULTIRAMP_LET(old, readVariable(*recorder, target));
    MULTIRAMP_LET(updated, emitOp(*recorder, op, {old, operand}));
    return assignVariable(*recorder, target, updated);
  });
}

/// Opens a combiner that runs in place, on the variables as they are.
static Result<void> openSerialCombiner(Recorder &recorder,
                                       const std::vector<ArrayId> &variables,
                                       const std::vector<ValueId> &operands) {
  std::vector<ValueId> arguments;
  for (ArrayId variable : variables) {
    MULTIRAMP_LET(old, readVariable(recorder, variable));
    arguments.push_back(old);
  }
  arguments.insert(arguments.end(), operands.begin(), operands.end());
  MULTIRAMP_TRY(recorder.open(ScopeKind::Combiner));
  recorder.getScope().arguments = std::move(arguments);
  recorder.getScope().targets = variables;
  return {};
}

static Result<void> openParallelCombiner(Recorder &recorder, ScopeId loop,
                                         const std::vector<ArrayId> &variables,
                                         const std::vector<ValueId> &operands) {
  Scope &scope = recorder.program.scopes[loop];
  // With no identity, each iteration must give exactly one value.
  if (loop != recorder.getScopeId() ||
      std::ranges::any_of(variables, [&](ArrayId variable) {
        return scope.reductions.contains(variable);
      }))
    return makeError("a combiner of your own must be the only update of its "
                     "variable in a parallel loop, and stand directly in "
                     "that loop, not in an inner loop or branch");
  if (scope.isRunning)
    return makeError(
        "a combiner of your own cannot follow continueLoop() in a "
        "parallel loop, since each iteration must give it a value");
  MULTIRAMP_TRY(openReduction(recorder, loop, variables));
  unsigned bits = 0;
  for (size_t k = 0; k < variables.size(); ++k) {
    scope.statements.emplace_back(
        Assignment{scope.reductions[variables[k]].partial, operands[k]});
    bits += widthOf(recorder.typeOf(operands[k]));
  }
  // A combiner of MLIR has one value, into which all of these must be packed.
  scope.runsInOrder |= bits > 64;
  return {};
}

static Result<std::vector<ValueId>>
openCombiner(Recorder &recorder, const std::vector<Array> &variables,
             const Values &values) {
  if (variables.empty() || variables.size() != values.size())
    return makeError(
        "a combiner needs one value for each of at least one variable, "
        "not {} for {}",
        values.size(), variables.size());
  std::vector<ArrayId> targets;
  std::vector<ValueId> operands;
  for (size_t k = 0; k < variables.size(); ++k) {
    MULTIRAMP_LET(target, useVariable(recorder, variables[k]));
    MULTIRAMP_LET(operand, recorder.useAs(values[k], variables[k].getType(),
                                          "the value for a variable"));
    if (std::ranges::count(targets, target))
      return makeError("a combiner is given one variable twice");
    targets.push_back(target);
    operands.push_back(operand);
    if (findParallelLoop(recorder, target) !=
        findParallelLoop(recorder, targets[0]))
      return makeError("a parallel loop has only some of the variables of a "
                       "combiner outside it");
  }
  std::optional<ScopeId> loop = findParallelLoop(recorder, targets[0]);
  MULTIRAMP_TRY(loop ? openParallelCombiner(recorder, *loop, targets, operands)
                     : openSerialCombiner(recorder, targets, operands));
  return recorder.getScope().arguments;
}

static Result<void> closeCombiner(Recorder &recorder, const Values &combined) {
  MULTIRAMP_TRY(recorder.expect(ScopeKind::Combiner, "endCombiner"));
  ScopeId id = recorder.getScopeId();
  Scope &combiner = recorder.getScope();
  if (combined.size() != combiner.targets.size())
    return makeError("a combiner of {} variable{} gives {} value{}",
                     combiner.targets.size(),
                     combiner.targets.size() == 1 ? "" : "s", combined.size(),
                     combined.size() == 1 ? "" : "s");
  for (size_t k = 0; k < combined.size(); ++k) {
    MULTIRAMP_LET(value, recorder.useAs(combined[k],
                                        recorder.typeOf(combiner.arguments[k]),
                                        "the value of a combiner"));
    combiner.combined.push_back(value);
  }
  recorder.close();
  if (findParallelLoop(recorder, combiner.targets[0]))
    return {};
  recorder.add(Nested{id});
  for (size_t k = 0; k < combined.size(); ++k)
    MULTIRAMP_TRY(
        assignVariable(recorder, combiner.targets[k], combiner.combined[k]));
  return {};
}

Values Builder::beginJointCombiner(const std::vector<Array> &variables,
                                   const Values &values) {
  return recorder->recordValues(2 * variables.size(), [&] {
    return openCombiner(*recorder, variables, values);
  });
}

void Builder::endJointCombiner(const Values &combined) {
  recorder->record([&] { return closeCombiner(*recorder, combined); });
}

Values Builder::beginCombiner(const Array &variable, const Value &value) {
  return beginJointCombiner({variable}, {value});
}

void Builder::endCombiner(const Value &combined) {
  endJointCombiner({combined});
}
