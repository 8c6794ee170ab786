#include "test/Unit/Interpreter/Fixture.h"

#include "multiramp/IR/Dialect.h"

#include "mlir/Parser/Parser.h"

using namespace mlir;

namespace multiramp::interp {

MLIRContext &sharedContext() {
  static MLIRContext context = [] {
    DialectRegistry registry;
    registerDialects(registry);
    return MLIRContext(registry, MLIRContext::Threading::DISABLED);
  }();
  return context;
}

OwningOpRef<ModuleOp> parse(StringRef text) {
  auto module = parseSourceString<ModuleOp>(text, &sharedContext());
  EXPECT_TRUE(module) << text.str();
  return module;
}

static std::string describe(Diagnostic &diagnostic) {
  auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
  std::string text =
      std::to_string(place ? place.getLine() : 0) + ": " + diagnostic.str();
  for (Diagnostic &note : diagnostic.getNotes())
    text += "\n" + describe(note);
  return text;
}

Outcome interpret(ModuleOp module, ArrayRef<Argument> arguments,
                  const Options &options) {
  Outcome outcome;
  ScopedDiagnosticHandler handler(
      module.getContext(),
      [&](Diagnostic &diagnostic) { outcome.error += describe(diagnostic); });
  FailureOr<SmallVector<Scalar>> results =
      run(module.lookupSymbol<func::FuncOp>("main"), arguments, options);
  EXPECT_EQ(failed(results), !outcome.error.empty());
  if (succeeded(results))
    for (Scalar result : *results)
      outcome.results.push_back(static_cast<int64_t>(result.bits));
  return outcome;
}

Outcome interpret(StringRef text, ArrayRef<Argument> arguments,
                  const Options &options) {
  OwningOpRef<ModuleOp> module = parse(text);
  if (!module)
    return {.error = "does not parse"};
  return interpret(*module, arguments, options);
}

std::vector<int64_t> resultsOf(StringRef text, ArrayRef<Argument> arguments) {
  Outcome outcome = interpret(text, arguments);
  EXPECT_EQ(outcome.error, "");
  return outcome.results;
}

std::string errorOf(StringRef body, const Options &options) {
  std::string text = "func.func @main(%a: memref<?xi32>) {";
  for (int k = 0; k <= 4; ++k)
    text += llvm::formatv(" %c{0} = arith.constant {0} : index ", k);
  std::vector<int32_t> elements(8);
  return interpret(text + body.str() + "\nreturn }", {arrayOf(elements)},
                   options)
      .error;
}

} // namespace multiramp::interp
