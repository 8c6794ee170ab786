#include "lib/Builder/Print.h"

#include "lib/Builder/Types.h"

#include <fmt/format.h>

using namespace multiramp;
using namespace multiramp::recording;

namespace {

std::string spellLocation(const SourceLocation &at) {
  return fmt::format("{}:{}:{}", quote(at.file), at.line, at.column);
}

/// The attributes of a parameter or a result, with a space before them. An
/// index has a sign only as a scalar parameter, which is checked by its value:
/// arrays of `int64_t` and of `size_t` both serve for indices.
std::string spellAttributes(ScalarType type, bool isScalarParameter,
                            bool noalias) {
  std::vector<std::string_view> attributes;
  if (noalias)
    attributes.emplace_back("llvm.noalias");
  if (holdsInteger(type) && (type != ScalarType::Index || isScalarParameter))
    attributes.emplace_back(isSignedInteger(type) ? R"(mr.sign = "signed")"
                                                  : R"(mr.sign = "unsigned")");
  return attributes.empty()
             ? ""
             : fmt::format(" {{{}}}", fmt::join(attributes, ", "));
}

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

  void add(std::string name, ScalarType type) {
    names.push_back(std::move(name));
    types.push_back(spell(type));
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

class Printer {
public:
  explicit Printer(const Program &program)
      : program(program), names(program.values.size()),
        held(program.arrays.size()) {}

  std::string print() {
    for (LocationId id = noLocation + 1; id < program.locations.size(); ++id)
      line("#l{} = loc({})", id, spellLocation(program.locations[id]));
    if (program.isHandScheduled)
      printKernel();
    else
      printFunction();
    return std::move(text);
  }

private:
  using Variables = std::set<ArrayId>;

  template <typename... Args>
  void line(fmt::format_string<Args...> format, Args &&...args) {
    text.append(size_t{2} * depth, ' ');
    fmt::format_to(std::back_inserter(text), format,
                   std::forward<Args>(args)...);
    text += '\n';
  }

  /// Without a location, an op has its place in the text.
  static std::string at(LocationId location) {
    return location == noLocation ? "" : fmt::format(" loc(#l{})", location);
  }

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

  /// What the variables hold at this point.
  Tuple current(const Variables &variables) const {
    Tuple tuple;
    for (ArrayId variable : variables)
      tuple.add(held[variable], program.arrays[variable].type);
    return tuple;
  }
  /// A new name for each variable, which `bind` makes it hold.
  Tuple fresh(const Variables &variables) {
    Tuple tuple;
    for (ArrayId variable : variables)
      tuple.add(newName(), program.arrays[variable].type);
    return tuple;
  }
  void bind(const Variables &variables, const Tuple &tuple) {
    auto name = tuple.names.begin();
    for (ArrayId variable : variables)
      held[variable] = *name++;
  }

  std::string declareArray(ArrayId array) const {
    return spellArray(array) + ": " + program.arrays[array].memrefType;
  }

  std::string declareParameters() {
    return list(program.parameters, [&](const ParameterInfo &parameter) {
      std::string place;
      if (parameter.location != noLocation)
        place =
            "(" + spellLocation(program.locations[parameter.location]) + ")";
      ScalarType type = parameter.isArray ? program.arrays[parameter.id].type
                                          : typeOf(parameter.id);
      return fmt::format(
          "{}{} loc({}{})",
          parameter.isArray
              ? declareArray(parameter.id)
              : defineValues(std::vector{parameter.id}).asArguments(),
          spellAttributes(type, !parameter.isArray, parameter.noalias),
          quote(parameter.name), place);
    });
  }

  std::string declareResults() const {
    std::string results = list(program.results, [&](ValueId result) {
      return std::string(spell(typeOf(result))) +
             spellAttributes(typeOf(result), /*isScalarParameter=*/false,
                             /*noalias=*/false);
    });
    return results.empty() ? "" : " -> (" + results + ")";
  }

  void printFunction() {
    line("func.func @{}({}){} {{", quote(program.name), declareParameters(),
         declareResults());
    printEntry("return");
  }

  void printKernel() {
    line("gpu.module @kernels {{");
    ++depth;
    std::string locals, attributes;
    if (!program.locals.empty())
      locals = fmt::format(
          " workgroup({})",
          list(program.locals, [&](ArrayId id) { return declareArray(id); }));
    if (std::optional<Size3> size = program.groupSize)
      attributes = fmt::format(
          " attributes {{known_block_size = array<i32: {}, {}, {}>}}", size->x,
          size->y, size->z);
    line("gpu.func @{}({}){} kernel{} {{", quote(program.name),
         declareParameters(), locals, attributes);
    printEntry("gpu.return");
    --depth;
    line("}}");
  }

  void printEntry(std::string_view terminator) {
    ++depth;
    for (const Operation &operation : program.prologue)
      printStatement(operation);
    --depth;
    printBody(program.scopes[functionScope]);
    line("  {}{}", terminator, useValues(program.results).asOperands());
    line("}}");
  }

  void printStatements(const Scope &scope) {
    for (const Statement &statement : scope.statements)
      std::visit([&](const auto &one) { printStatement(one); }, statement);
    for (ArrayId array : scope.allocations)
      line("memref.dealloc {}{}", declareArray(array), at(scope.location));
  }

  void printBody(const Scope &scope) {
    ++depth;
    printStatements(scope);
    --depth;
  }

  void printYield(const Variables &variables) {
    line("  scf.yield{}", current(variables).asOperands());
  }

  void printStatement(const Operation &operation) {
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
        names[*operation.result] +=
            fmt::format("#{}", *operation.positionInPair);
    }
    auto operand = operation.operands.begin();
    for (char c : operation.text)
      if (c == '$')
        op += names[*operand++];
      else
        op += c;
    line("{}{}", op, at(operation.location));
  }

  void printStatement(Read read) { names[read.result] = held[read.variable]; }

  void printStatement(Assignment assignment) {
    held[assignment.variable] = names[assignment.value];
  }

  void printStatement(Nested nested) {
    const Scope &scope = program.scopes[nested.scope];
    if (scope.kind == ScopeKind::Loop)
      printLoop(scope);
    else if (scope.kind == ScopeKind::Parallel)
      printParallel(scope);
    else if (scope.kind == ScopeKind::Then)
      printIf(scope);
    else if (scope.kind == ScopeKind::WhileCondition)
      printWhile(scope);
    else // A combiner that is no reduction.
      printStatements(scope);
  }

  void closeLoop(const Scope &loop) {
    std::string request;
    if (loop.lanes.size() == 1)
      request = fmt::format(" {{mr.vectorize = {}}}", loop.lanes[0]);
    else if (!loop.lanes.empty())
      request =
          fmt::format(" {{mr.vectorize = [{}]}}", fmt::join(loop.lanes, ", "));
    line("}}{}{}", request, at(loop.location));
  }

  void printLoop(const Scope &loop) {
    Tuple results = fresh(loop.assigned), carried = fresh(loop.assigned);
    std::string initial = carried.initializedBy(current(loop.assigned));
    line("{}scf.for {} = {} to {} step {}{}{} {{", results.asResults(),
         define(loop.arguments[0]), names[loop.begins[0]], names[loop.ends[0]],
         names[loop.steps[0]],
         initial.empty() ? "" : " iter_args(" + initial + ")",
         results.asResultTypes());
    bind(loop.assigned, carried);
    printBody(loop);
    printYield(loop.assigned);
    closeLoop(loop);
    bind(loop.assigned, results);
  }

  void printParallel(const Scope &loop) {
    Variables reduced;
    for (const auto &[variable, reduction] : loop.reductions) {
      reduced.insert(variable);
      if (reduction.identity)
        held[reduction.partial] = names[*reduction.identity];
    }
    Tuple results = fresh(reduced);
    line("{}scf.parallel ({}) = ({}) to ({}) step ({}){}{} {{",
         results.asResults(), defineValues(loop.arguments).spellNames(),
         useValues(loop.begins).spellNames(), useValues(loop.ends).spellNames(),
         useValues(loop.steps).spellNames(),
         reduced.empty() ? "" : " init (" + current(reduced).spellNames() + ")",
         results.asResultTypes());
    ++depth;
    printStatements(loop);
    if (!reduced.empty())
      printReductions(loop);
    --depth;
    closeLoop(loop);
    bind(reduced, results);
  }

  void printReductions(const Scope &loop) {
    Tuple partials;
    for (const auto &[variable, reduction] : loop.reductions)
      partials.add(held[reduction.partial], program.arrays[variable].type);
    std::string opening = "scf.reduce(" + partials.asOperands().substr(1) + ")";
    for (const auto &[variable, reduction] : loop.reductions) {
      const Scope &combiner = program.scopes[reduction.combiner];
      line("{} {{", std::exchange(opening, "},"));
      line("^combine({}):", defineValues(combiner.arguments).asArguments());
      printBody(combiner);
      line("  scf.reduce.return{}",
           useValues(std::vector{combiner.value}).asOperands());
    }
    line("}}{}", at(loop.location));
  }

  void printIf(const Scope &then) {
    const Scope *otherwise =
        then.sequel ? &program.scopes[*then.sequel] : nullptr;
    Variables assigned = then.assigned;
    if (otherwise)
      assigned.insert(otherwise->assigned.begin(), otherwise->assigned.end());
    Tuple before = current(assigned), results = fresh(assigned);
    line("{}scf.if {}{} {{", results.asResults(), names[then.value],
         results.asResultTypes());
    printBody(then);
    printYield(assigned);
    if (otherwise || !assigned.empty()) {
      line("}} else {{");
      bind(assigned, before);
      if (otherwise)
        printBody(*otherwise);
      printYield(assigned);
    }
    line("}}{}", at(then.location));
    bind(assigned, results);
  }

  void printWhile(const Scope &test) {
    const Variables &assigned = test.assigned;
    Tuple results = fresh(assigned), carried = fresh(assigned);
    for (ValueId value : test.forwarded)
      results.add(newName(), typeOf(value));
    line("{}scf.while ({}) : ({}) -> ({}) {{", results.asResults(),
         carried.initializedBy(current(assigned)), carried.spellTypes(),
         results.spellTypes());
    bind(assigned, carried);
    printBody(test);
    line("  scf.condition({}){}", names[test.value],
         useValues(test.forwarded, current(assigned)).asOperands());
    line("}} do {{");
    Tuple arguments = defineValues(test.forwarded, fresh(assigned));
    line("^body({}):", arguments.asArguments());
    bind(assigned, arguments);
    printBody(program.scopes[*test.sequel]);
    printYield(assigned);
    line("}}{}", at(test.location));
    bind(assigned, results);
  }

  const Program &program;
  /// The name of each value, and of the value that each variable holds.
  std::vector<std::string> names, held;
  std::string text;
  unsigned depth = 0;
  unsigned nextName = 0;
};

} // namespace

std::string recording::print(const Program &program) {
  return Printer(program).print();
}

std::string recording::quote(std::string_view text) {
  std::string quoted = "\"";
  for (unsigned char c : text)
    if (c < ' ' || c > '~' || c == '"' || c == '$' || c == '\\')
      quoted += fmt::format("\\{:02X}", c);
    else
      quoted += static_cast<char>(c);
  return quoted + '"';
}
