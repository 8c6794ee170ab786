// Prints one function of a program. Variables become values: each loop and each
// branch passes on those that it assigns.

#ifndef MULTIRAMP_LIB_BUILDER_PRINT_PRINTER_H
#define MULTIRAMP_LIB_BUILDER_PRINT_PRINTER_H

#include "lib/Builder/Program.h"
#include "lib/Builder/Types.h"

#include <fmt/format.h>

#include <span>
#include <unordered_map>

namespace multiramp::recording {

/// What `spellItem` gives for each item, with commas between.
template <typename Items, typename Spell>
std::string list(const Items &items, Spell spellItem) {
  std::string text;
  for (const auto &item : items)
    text.append(text.empty() ? "" : ", ").append(spellItem(item));
  return text;
}

/// Names and their types, as a terminator or a block lists them.
struct Tuple {
  std::vector<std::string> names;
  std::vector<std::string_view> types;

  void add(std::string name, std::string_view type) {
    names.push_back(std::move(name));
    types.push_back(type);
  }
  void add(std::string name, ScalarType type) {
    add(std::move(name), spell(type));
  }
  std::string spellNames() const { return list(names, std::identity()); }
  std::string spellTypes() const { return list(types, std::identity()); }
  std::string asOperands() const {
    return names.empty() ? "" : " " + spellNames() + " : " + spellTypes();
  }
  std::string asResults() const {
    return names.empty() ? "" : spellNames() + " = ";
  }
  std::string asResultTypes() const {
    return names.empty() ? "" : " -> (" + spellTypes() + ")";
  }
  std::string asArguments() const { return pairedWith(types, ": "); }
  std::string initializedBy(const Tuple &initial) const {
    return pairedWith(initial.names, " = ");
  }

private:
  template <typename Others>
  std::string pairedWith(const Others &others, std::string_view link) const {
    auto other = others.begin();
    return list(names, [&](std::string name) {
      return name.append(link).append(*other++);
    });
  }
};

/// What the functions of one printed program share.
struct PrintedModule {
  /// A name that no other function or table has. The entry keeps its own.
  std::string nameOf(const Program &function) const;
  std::string nameOf(const Program &function, const TableInfo &table) const;

  const Program &entry;
  /// From 1, for each function that the entry calls.
  std::unordered_map<const Program *, size_t> numbers = {};
  std::string text = {};
  unsigned depth = 0;
};

class Printer {
public:
  Printer(const Program &program, PrintedModule &module)
      : program(program), module(module), names(program.values.size()),
        held(program.arrays.size()) {}

  void printLocations();
  /// Prints the function and its tables.
  void printDefinition();

private:
  using Variables = std::set<ArrayId>;
  using Statements = std::span<const Statement>;

  template <typename... Args>
  void line(fmt::format_string<Args...> format, Args &&...args) {
    module.text.append(size_t{2} * module.depth, ' ');
    fmt::format_to(std::back_inserter(module.text), format,
                   std::forward<Args>(args)...);
    module.text += '\n';
  }
  template <typename Body>
  void indented(Body body) {
    ++module.depth;
    body();
    --module.depth;
  }

  //===--- Names ---===//

  std::string newName() { return "%" + std::to_string(nextName++); }
  std::string define(ValueId value) { return names[value] = newName(); }
  ScalarType typeOf(ValueId value) const { return program.values[value].type; }

  template <typename Ids>
  Tuple useValues(const Ids &values, Tuple tuple = {}) {
    for (ValueId value : values)
      tuple.add(names[value], typeOf(value));
    return tuple;
  }
  template <typename Ids>
  Tuple defineValues(const Ids &values, Tuple tuple = {}) {
    for (ValueId value : values)
      tuple.add(define(value), typeOf(value));
    return tuple;
  }

  Tuple useOperands(std::span<const ValueOrArray> operands) const;

  /// What the variables hold at this point.
  Tuple current(const Variables &variables) const;
  /// A new name for each variable, which `bind` makes it hold.
  Tuple fresh(const Variables &variables);
  void bind(const Variables &variables, const Tuple &tuple);

  //===--- Print.cpp ---===//

  std::string nameLocation(LocationId location) const;
  /// Without a location, an op has its place in the text.
  std::string at(LocationId location) const;
  std::string declareArray(ArrayId array) const;
  std::string declareParameters();
  std::string declareResults() const;
  void printKernelHead();

  //===--- Statements.cpp ---===//

  /// Prints `statements`, which end `scope`, up to an `Exit`. What follows them
  /// reads the variables `live`, which matters only if there is an `Exit`.
  void printStatements(const Scope &scope, Statements statements,
                       const Variables &live);
  void printStatements(const Scope &scope, const Variables &live = {}) {
    printStatements(scope, scope.statements, live);
  }
  void printOperation(const Operation &operation);
  void printAllocation(const Allocation &allocation);
  void printCall(const FunctionCall &call);
  /// Prints an op that has one result, and gives its name.
  std::string compute(std::string_view op);
  std::string printConstant(ScalarType type, uint64_t bits);

  //===--- ControlFlow.cpp ---===//

  void printNested(const Scope &scope);
  /// An `scf.if` that passes `variables` on. Without `printElse`, they keep
  /// their values if the condition is false.
  void printBranch(const std::string &condition, const Variables &variables,
                   LocationId location, const std::function<void()> &printThen,
                   const std::function<void()> &printElse = {});
  const Scope *findElse(const Scope &then) const;
  void printIf(const Scope &then, const Variables &passedOn);
  /// Whether `then` or its else branch leads to an `Exit`.
  std::optional<ArrayId> findRunningFlag(const Scope &then) const;
  /// Also prints `rest`, which follows the branch in `scope`.
  void printExitingIf(const Scope &then, const Scope &scope, Statements rest,
                      const Variables &live);
  void printIteration(const Scope &body, const Variables &live);
  /// An `scf.for` over one dimension of `loop`.
  void printFor(const Scope &loop, size_t dimension, const Variables &carried,
                std::span<const int64_t> lanes,
                const std::function<void()> &printBody);
  void closeLoop(const Scope &loop, std::span<const int64_t> lanes);
  void printLoop(const Scope &loop);
  void printWhile(const Scope &test);
  /// Evaluates the condition of a `while` loop unless `isUnbroken` is false,
  /// and leaves in that flag whether the loop goes on.
  void printTestUnlessBroken(const Scope &test, const Variables &carried,
                             ArrayId isUnbroken);

  //===--- Parallel.cpp ---===//

  void printParallel(const Scope &loop);
  void printInOrder(const Scope &loop, size_t dimension);
  /// Leaves what the iteration contributes in the partial variables.
  void printContributions(const Scope &loop);
  std::vector<const Scope *> findCombiners(const Scope &loop) const;
  void printCombiner(const Scope &combiner);
  Tuple getPartials(const Scope &loop, const Scope &combiner) const;
  Tuple getTargets(const Scope &combiner) const;
  ScalarType getPackedType(const Scope &combiner) const;
  std::string pack(const Scope &combiner, const Tuple &parts);
  std::vector<std::string> unpack(const Scope &combiner,
                                  const std::string &packed);

  const Program &program;
  PrintedModule &module;
  /// The name of each value, and of the value that each variable holds.
  std::vector<std::string> names, held;
  unsigned nextName = 0;
};

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_PRINT_PRINTER_H
