// Branches and serial loops. MLIR's have no early exits, so what follows an
// exit goes under a condition, and a loop with a `break` carries a flag:
//
//   for i                       for i, with unbroken = true
//     if x[i] < 0: break          if unbroken
//     sum += x[i]         ->        if x[i] < 0: unbroken = false
//                                   else: sum += x[i]
//
// The compiler knows that form as a search, and ends the loop early.

#include "lib/Builder/Print/Printer.h"

#include <algorithm>

using namespace multiramp;
using namespace multiramp::recording;

void Printer::printNested(const Scope &scope) {
  if (scope.kind == ScopeKind::Loop)
    printLoop(scope);
  else if (scope.kind == ScopeKind::Parallel)
    printParallel(scope);
  else if (scope.kind == ScopeKind::Then)
    printIf(scope, {});
  else if (scope.kind == ScopeKind::WhileCondition)
    printWhile(scope);
  else // A combiner that is no reduction.
    printStatements(scope);
}

void Printer::printBranch(const std::string &condition,
                          const Variables &variables, LocationId location,
                          const std::function<void()> &printThen,
                          const std::function<void()> &printElse) {
  auto printArm = [&](const std::function<void()> &printBody) {
    indented([&] {
      if (printBody)
        printBody();
      line("scf.yield{}", current(variables).asOperands());
    });
  };
  Tuple before = current(variables), results = fresh(variables);
  line("{}scf.if {}{} {{", results.asResults(), condition,
       results.asResultTypes());
  printArm(printThen);
  if (printElse || !variables.empty()) {
    line("}} else {{");
    bind(variables, before);
    printArm(printElse);
  }
  line("}}{}", at(location));
  bind(variables, results);
}

const Scope *Printer::findElse(const Scope &then) const {
  return then.sequel ? &program.scopes[*then.sequel] : nullptr;
}

void Printer::printIf(const Scope &then, const Variables &passedOn) {
  Variables variables = passedOn;
  variables.insert(then.assigned.begin(), then.assigned.end());
  std::function<void()> printElse;
  if (const Scope *otherwise = findElse(then)) {
    variables.insert(otherwise->assigned.begin(), otherwise->assigned.end());
    printElse = [&, otherwise] { printStatements(*otherwise, variables); };
  }
  printBranch(
      names[then.condition], variables, then.location,
      [&] { printStatements(then, variables); }, printElse);
}

std::optional<ArrayId> Printer::findRunningFlag(const Scope &then) const {
  if (then.kind != ScopeKind::Then)
    return std::nullopt;
  return then.isRunning || !then.sequel ? then.isRunning
                                        : findElse(then)->isRunning;
}

static bool alwaysExits(const Scope *branch) {
  return branch && std::ranges::any_of(
                       branch->statements, [](const Statement &statement) {
                         return std::holds_alternative<Exit>(statement);
                       });
}

static bool neverExits(const Scope *branch) {
  return !branch || !branch->isRunning;
}

void Printer::printExitingIf(const Scope &then, const Scope &scope,
                             Statements rest, const Variables &live) {
  ArrayId isRunning = *findRunningFlag(then);
  if (rest.empty())
    return printIf(then, live.contains(isRunning) ? Variables{isRunning}
                                                  : Variables());

  const Scope *otherwise = findElse(then);
  if ((alwaysExits(&then) && neverExits(otherwise)) ||
      (alwaysExits(otherwise) && neverExits(&then))) {
    // The rest goes into the branch that carries on. The first branch may then
    // assign variables that are dead afterwards, but that the second reads.
    Variables shared = scope.assigned;
    shared.insert(then.assigned.begin(), then.assigned.end());
    shared.insert(scope.declared.begin(), scope.declared.end());
    Tuple before = current(shared);
    auto printArm = [&](const Scope *branch) {
      if (branch != &then)
        bind(shared, before);
      if (branch)
        printStatements(*branch, live);
      if (neverExits(branch))
        printStatements(scope, rest, live);
    };
    return printBranch(
        names[then.condition], live, then.location, [&] { printArm(&then); },
        [&] { printArm(otherwise); });
  }

  std::string stillRuns = held[isRunning];
  printIf(then, {isRunning});
  printBranch(std::string(held[isRunning]), live, then.location, [&] {
    held[isRunning] = stillRuns;
    printStatements(scope, rest, live);
  });
  if (!live.contains(isRunning))
    held[isRunning] = stillRuns;
}

void Printer::printIteration(const Scope &body, const Variables &live) {
  if (body.isRunning)
    held[*body.isRunning] = printConstant(ScalarType::Bool, 1);
  if (body.isUnbroken)
    held[*body.isUnbroken] = held[*body.isRunning];
  printStatements(body, live);
}

void Printer::closeLoop(const Scope &loop, std::span<const int64_t> lanes) {
  std::string request;
  if (lanes.size() == 1)
    request = fmt::format(" {{mr.vectorize = {}}}", lanes[0]);
  else if (!lanes.empty())
    request = fmt::format(" {{mr.vectorize = [{}]}}", fmt::join(lanes, ", "));
  line("}}{}{}", request, at(loop.location));
}

void Printer::printFor(const Scope &loop, size_t dimension,
                       const Variables &carried, std::span<const int64_t> lanes,
                       const std::function<void()> &printBody) {
  Tuple results = fresh(carried), arguments = fresh(carried);
  std::string initial = arguments.initializedBy(current(carried));
  line("{}scf.for {} = {} to {} step {}{}{} {{", results.asResults(),
       define(loop.arguments[dimension]), names[loop.begins[dimension]],
       names[loop.ends[dimension]], names[loop.steps[dimension]],
       initial.empty() ? "" : " iter_args(" + initial + ")",
       results.asResultTypes());
  bind(carried, arguments);
  indented([&] {
    printBody();
    line("scf.yield{}", current(carried).asOperands());
  });
  closeLoop(loop, lanes);
  bind(carried, results);
}

void Printer::printLoop(const Scope &loop) {
  if (loop.isUnbroken)
    held[*loop.isUnbroken] = printConstant(ScalarType::Bool, 1);
  printFor(loop, 0, loop.assigned, loop.lanes, [&] {
    auto printBody = [&] { printIteration(loop, loop.assigned); };
    if (loop.isUnbroken)
      printBranch(std::string(held[*loop.isUnbroken]), loop.assigned,
                  loop.location, printBody);
    else
      printBody();
  });
}

void Printer::printTestUnlessBroken(const Scope &test, const Variables &carried,
                                    ArrayId isUnbroken) {
  Tuple before = current(carried), results = fresh(carried);
  for (ValueId value : test.forwarded)
    results.add(newName(), typeOf(value));
  line("{}scf.if {}{} {{", results.asResults(), held[isUnbroken],
       results.asResultTypes());
  indented([&] {
    printStatements(test);
    held[isUnbroken] = names[test.condition];
    line("scf.yield{}",
         useValues(test.forwarded, current(carried)).asOperands());
  });
  line("}} else {{");
  indented([&] {
    for (ValueId value : test.forwarded)
      before.add(printConstant(typeOf(value), 0), typeOf(value));
    line("scf.yield{}", before.asOperands());
  });
  line("}}{}", at(test.location));
  bind(carried, results);
  size_t position = carried.size();
  for (ValueId value : test.forwarded)
    names[value] = results.names[position++];
}

void Printer::printWhile(const Scope &test) {
  const Scope &body = program.scopes[*test.sequel];
  Variables carried = test.assigned;
  if (body.isUnbroken) {
    carried.insert(*body.isUnbroken);
    held[*body.isUnbroken] = printConstant(ScalarType::Bool, 1);
  }
  Tuple results = fresh(carried), arguments = fresh(carried);
  for (ValueId value : test.forwarded)
    results.add(newName(), typeOf(value));
  line("{}scf.while ({}) : ({}) -> ({}) {{", results.asResults(),
       arguments.initializedBy(current(carried)), arguments.spellTypes(),
       results.spellTypes());
  bind(carried, arguments);
  indented([&] {
    if (body.isUnbroken)
      printTestUnlessBroken(test, carried, *body.isUnbroken);
    else
      printStatements(test);
    line("scf.condition({}){}",
         body.isUnbroken ? held[*body.isUnbroken] : names[test.condition],
         useValues(test.forwarded, current(carried)).asOperands());
  });

  line("}} do {{");
  arguments = defineValues(test.forwarded, fresh(carried));
  line("^body({}):", arguments.asArguments());
  bind(carried, arguments);
  indented([&] {
    printIteration(body, carried);
    line("scf.yield{}", current(carried).asOperands());
  });
  line("}}{}", at(test.location));
  bind(carried, results);
}
