// The module, and the heads of its functions.

#include "lib/Builder/Print/Print.h"

#include "lib/Builder/Print/Printer.h"
#include "lib/Builder/Recorder.h"

using namespace multiramp;
using namespace multiramp::recording;

static std::string spellLocation(const SourceLocation &at) {
  return fmt::format("{}:{}:{}", quote(at.file), at.line, at.column);
}

/// The attributes of a parameter or a result, with a space before them. An
/// index has a sign only as a scalar parameter, which is checked by its value:
/// arrays of `int64_t` and of `size_t` both serve for indices.
static std::string spellAttributes(ScalarType type, bool isScalarParameter,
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

std::string PrintedModule::nameOf(const Program &function) const {
  if (&function == &entry)
    return quote(entry.name);
  return quote(fmt::format("{}.{}.{}", entry.name, numbers.at(&function),
                           function.name));
}

std::string PrintedModule::nameOf(const Program &function,
                                  const TableInfo &table) const {
  size_t number = &function == &entry ? 0 : numbers.at(&function);
  return quote(fmt::format("{}.table.{}.{}", entry.name, number, table.array));
}

std::string Printer::nameLocation(LocationId location) const {
  if (&program == &module.entry)
    return fmt::format("#l{}", location);
  return fmt::format("#f{}l{}", module.numbers.at(&program), location);
}

std::string Printer::at(LocationId location) const {
  return location == noLocation ? "" : " loc(" + nameLocation(location) + ")";
}

void Printer::printLocations() {
  for (LocationId id = noLocation + 1; id < program.locations.size(); ++id)
    line("{} = loc({})", nameLocation(id),
         spellLocation(program.locations[id]));
}

std::string Printer::declareArray(ArrayId array) const {
  return spellArray(array) + ": " + program.arrays[array].memrefType;
}

std::string Printer::declareParameters() {
  return list(program.parameters, [&](const ParameterInfo &parameter) {
    std::string place;
    if (parameter.location != noLocation)
      place = "(" + spellLocation(program.locations[parameter.location]) + ")";
    ScalarType type = parameter.isArray ? program.arrays[parameter.id].type
                                        : typeOf(parameter.id);
    return fmt::format(
        "{}{} loc({}{})",
        parameter.isArray
            ? declareArray(parameter.id)
            : defineValues(std::vector{parameter.id}).asArguments(),
        spellAttributes(type, !parameter.isArray,
                        parameter.noalias && !program.isCallee),
        quote(parameter.name), place);
  });
}

std::string Printer::declareResults() const {
  std::string results = list(program.results, [&](ValueOrArray result) {
    ScalarType type =
        result.isArray ? program.arrays[result.id].type : typeOf(result.id);
    return useOperands({&result, 1}).spellTypes() +
           spellAttributes(type, /*isScalarParameter=*/false,
                           /*noalias=*/false);
  });
  return results.empty() ? "" : " -> (" + results + ")";
}

void Printer::printKernelHead() {
  std::string locals, attributes;
  if (!program.locals.empty())
    locals = fmt::format(
        " workgroup({})",
        list(program.locals, [&](ArrayId id) { return declareArray(id); }));
  if (std::optional<Size3> size = program.groupSize)
    attributes =
        fmt::format(" attributes {{known_block_size = array<i32: {}, {}, {}>}}",
                    size->x, size->y, size->z);
  line("gpu.func @{}({}){} kernel{} {{", quote(program.name),
       declareParameters(), locals, attributes);
}

void Printer::printDefinition() {
  for (const TableInfo &table : program.tables)
    line("memref.global \"private\" constant @{} : {} = {}",
         module.nameOf(program, table), program.arrays[table.array].memrefType,
         table.contents);
  if (program.isHandScheduled)
    printKernelHead();
  else
    line("func.func {}@{}({}){} {{", program.isCallee ? "private " : "",
         module.nameOf(program), declareParameters(), declareResults());
  indented([&] {
    for (const TableInfo &table : program.tables)
      line("{} = memref.get_global @{} : {}", spellArray(table.array),
           module.nameOf(program, table),
           program.arrays[table.array].memrefType);
    for (const Operation &operation : program.prologue)
      printOperation(operation);
    printStatements(program.scopes[functionScope]);
    line("{}{}", program.isHandScheduled ? "gpu.return" : "return",
         useOperands(program.results).asOperands());
  });
  line("}}");
}

std::string recording::print(const Program &program) {
  PrintedModule module = {program};
  std::vector<Printer> printers = {Printer(program, module)};
  for (const Recorder *callee : collectCallees(program)) {
    module.numbers[&callee->program] = printers.size();
    printers.emplace_back(callee->program, module);
  }
  for (Printer &printer : printers)
    printer.printLocations();
  if (program.isHandScheduled) {
    module.text += "gpu.module @kernels {\n";
    ++module.depth;
  }
  for (Printer &printer : printers)
    printer.printDefinition();
  if (program.isHandScheduled)
    module.text += "}\n";
  return std::move(module.text);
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
