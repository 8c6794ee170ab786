// Sequences of statements, and the statements that have no body.

#include "lib/Builder/Print/Printer.h"

using namespace multiramp;
using namespace multiramp::recording;

Tuple Printer::useOperands(std::span<const ValueOrArray> operands) const {
  Tuple tuple;
  for (auto [isArray, id] : operands) {
    if (isArray)
      tuple.add(spellArray(id), program.arrays[id].memrefType);
    else
      tuple.add(names[id], typeOf(id));
  }
  return tuple;
}

Tuple Printer::current(const Variables &variables) const {
  Tuple tuple;
  for (ArrayId variable : variables)
    tuple.add(held[variable], program.arrays[variable].type);
  return tuple;
}
Tuple Printer::fresh(const Variables &variables) {
  Tuple tuple;
  for (ArrayId variable : variables)
    tuple.add(newName(), program.arrays[variable].type);
  return tuple;
}
void Printer::bind(const Variables &variables, const Tuple &tuple) {
  auto name = tuple.names.begin();
  for (ArrayId variable : variables)
    held[variable] = *name++;
}

std::string Printer::compute(std::string_view op) {
  std::string name = newName();
  line("{} = {}", name, op);
  return name;
}

std::string Printer::printConstant(ScalarType type, uint64_t bits) {
  return compute("arith.constant " + spellConstant(type, bits));
}

void Printer::printOperation(const Operation &operation) {
  if (operation.isRemovable && !program.values[*operation.result].isUsed)
    return;
  if (operation.text == sameValue) {
    names[*operation.result] = names[operation.operands[0]];
    return;
  }
  std::string op;
  if (operation.result) {
    op = define(*operation.result) +
         (operation.positionInPair ? ":2 = " : " = ");
    if (operation.positionInPair)
      names[*operation.result] += fmt::format("#{}", *operation.positionInPair);
  }
  auto operand = operation.operands.begin();
  for (char c : operation.text)
    if (c == '$')
      op += names[*operand++];
    else
      op += c;
  line("{}{}", op, at(operation.location));
}

void Printer::printAllocation(const Allocation &allocation) {
  const ArrayInfo &array = program.arrays[allocation.array];
  line("{} = memref.{}({}) : {}{}", spellArray(allocation.array),
       allocation.fitsOnStack && !array.isReturned ? "alloca" : "alloc",
       useValues(allocation.dynamicSizes).spellNames(), array.memrefType,
       at(allocation.location));
}

void Printer::printCall(const FunctionCall &call) {
  for (auto [isArray, id] : call.results)
    if (!isArray)
      define(id);
  Tuple arguments = useOperands(call.arguments),
        results = useOperands(call.results);
  line("{}func.call @{}({}) : ({}) -> ({}){}", results.asResults(),
       module.nameOf(*call.callee), arguments.spellNames(),
       arguments.spellTypes(), results.spellTypes(), at(call.location));
}

/// The arrays that `statement` puts on the heap.
static std::vector<ArrayId> findAllocated(const Statement &statement) {
  std::vector<ArrayId> arrays;
  if (const auto *allocation = std::get_if<Allocation>(&statement);
      allocation && !allocation->fitsOnStack)
    arrays.push_back(allocation->array);
  if (const auto *call = std::get_if<FunctionCall>(&statement))
    for (auto [isArray, id] : call->results)
      if (isArray)
        arrays.push_back(id);
  return arrays;
}

void Printer::printStatements(const Scope &scope, Statements statements,
                              const Variables &live) {
  std::vector<ArrayId> allocated;
  while (!statements.empty()) {
    const Statement &statement = statements.front();
    statements = statements.subspan(1);
    for (ArrayId array : findAllocated(statement))
      allocated.push_back(array);

    if (const auto *operation = std::get_if<Operation>(&statement)) {
      printOperation(*operation);
    } else if (const auto *read = std::get_if<Read>(&statement)) {
      names[read->result] = held[read->variable];
    } else if (const auto *assignment = std::get_if<Assignment>(&statement)) {
      held[assignment->variable] = names[assignment->value];
    } else if (const auto *allocation = std::get_if<Allocation>(&statement)) {
      printAllocation(*allocation);
    } else if (const auto *call = std::get_if<FunctionCall>(&statement)) {
      printCall(*call);
    } else if (std::holds_alternative<Exit>(statement)) {
      if (live.contains(*scope.isRunning))
        held[*scope.isRunning] = printConstant(ScalarType::Bool, 0);
      break;
    } else if (const Scope &nested =
                   program.scopes[std::get<Nested>(statement).scope];
               findRunningFlag(nested)) {
      printExitingIf(nested, scope, statements, live);
      break;
    } else {
      printNested(nested);
    }
  }
  for (ArrayId array : allocated)
    if (!program.arrays[array].isReturned)
      line("memref.dealloc {}{}", declareArray(array), at(scope.location));
}
