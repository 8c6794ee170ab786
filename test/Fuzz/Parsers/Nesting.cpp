// Any text for the nesting scan. Tabs cut an input into pieces, and each second
// piece is repeated far past the limits. What the scan lets through goes to
// MLIR's parser, on a stack that such a repetition would overflow.

#include "lib/Frontend/NestingScan.h"
#include "test/Fuzz/Parsers/Require.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/MLIRContext.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/thread.h"

using namespace multiramp;
using llvm::StringRef;

static std::string expand(StringRef input) {
  constexpr int repeats = 4000;
  std::string text;
  bool isRepeated = false;
  for (StringRef piece : llvm::split(input, '\t')) {
    for (int n = isRepeated && text.size() < 20000 ? repeats : 1; n > 0; --n)
      text += piece.take_front(isRepeated ? 12 : piece.size());
    isRepeated = !isRepeated;
  }
  return text;
}

/// Attributes hold all that nests without regions: types, maps and locations.
static void parse(const std::string &text) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  mlir::ScopedDiagnosticHandler quiet(&context, [](mlir::Diagnostic &) {});
  mlir::parseAttribute(text, &context, {}, nullptr, true);
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  StringRef input(data, size);
  std::optional<NestingFault> fault = scanNesting(input);
  fuzz::require(!fault || fault->offset < size, "a fault lies in the text");
  std::string text = expand(input);
  if (text.size() > size && !input.contains('\0') && !scanNesting(text)) {
    std::optional<unsigned> stackBytes = 512 << 10;
    llvm::thread(stackBytes, [&] { parse(text); }).join();
  }
  return 0;
}
