#include "lib/Frontend/Parse.h"

#include "lib/Frontend/BytecodeScan.h"
#include "lib/Frontend/Diagnostics.h"
#include "lib/Frontend/Foreign.h"
#include "lib/Frontend/NestingScan.h"
#include "multiramp/Artifact.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace multiramp;

namespace {

bool isBytecode(StringRef bytes) { return bytes.starts_with("ML\xefR"); }

StringRef withoutByteOrderMark(StringRef text) {
  text.consume_front("\xef\xbb\xbf");
  return text;
}

struct Fault {
  SourceLocation location;
  std::string message;
};

std::optional<Fault> findFault(const Source &source) {
  StringRef text = withoutByteOrderMark(source.bytes);
  auto at = [&](size_t offset, std::string message) {
    StringRef before = text.take_front(offset);
    size_t lineStart = before.rfind('\n') + 1;
    return Fault{{source.name, static_cast<uint32_t>(before.count('\n') + 1),
                  static_cast<uint32_t>(offset - lineStart + 1)},
                 std::move(message)};
  };
  if (text.size() > maxSourceBytes)
    return Fault{{source.name},
                 "the program is longer than the limit of " +
                     llvm::utostr(maxSourceBytes) + " bytes"};
  if (isBytecode(text)) {
    if (std::optional<std::string> message = scanBytecode(text))
      return Fault{{source.name}, std::move(*message)};
    return std::nullopt;
  }
  if (Artifact::hasMagic(text))
    return Fault{{source.name},
                 "this is a compiled artifact, not the source of a program"};
  if (size_t zero = text.find('\0'); zero != StringRef::npos)
    return at(zero, "found a zero byte; the input is neither MLIR text in "
                    "UTF-8 nor MLIR bytecode");
  if (std::optional<NestingFault> fault = scanNesting(text))
    return at(fault->offset, fault->message);
  return std::nullopt;
}

/// The innermost of modules that each hold only the next.
OwningOpRef<ModuleOp> unwrap(OwningOpRef<ModuleOp> module) {
  while (llvm::hasSingleElement(*module->getBody())) {
    auto inner = dyn_cast<ModuleOp>(module->getBody()->front());
    if (!inner)
      break;
    inner->remove();
    module = OwningOpRef<ModuleOp>(inner);
  }
  return module;
}

/// A model is too large to copy, unless its bytecode is misaligned.
std::unique_ptr<llvm::MemoryBuffer> makeBuffer(const Source &source) {
  StringRef bytes = withoutByteOrderMark(source.bytes);
  llvm::Align alignment(
      isBytecode(bytes) ? llvm::bit_floor(std::clamp<uint64_t>(
                              findBytecodeAlignment(bytes), 1, maxAlignment))
                        : 1);
  if (llvm::isAddrAligned(alignment, bytes.data()))
    return llvm::MemoryBuffer::getMemBuffer(bytes, source.name);
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      bytes.size(), source.name, alignment);
  if (!copy)
    return llvm::MemoryBuffer::getMemBuffer(bytes, source.name);
  llvm::copy(bytes, copy->getBufferStart());
  return copy;
}

/// The parser cannot read past an op of a dialect that it lacks, and advises
/// registering that.
LogicalResult explainUnknownOp(Diagnostic &diagnostic) {
  std::string message = diagnostic.str();
  StringRef name = StringRef(message).split("not found for custom op '").second;
  if (name.empty())
    return failure();
  InFlightDiagnostic refusal =
      refuseOp(diagnostic.getLocation(), name.split('\'').first);
  diagnostic = std::move(*refusal.getUnderlyingDiagnostic());
  refusal.abandon();
  return failure();
}

bool isNameCharacter(char c) {
  return llvm::isAlnum(c) || StringRef("$._-").contains(c);
}

} // namespace

Result<StringRef> multiramp::screenSource(const Source &source) {
  if (std::optional<Fault> fault = findFault(source))
    return makeErrorAt(fault->location, fault->message);
  return withoutByteOrderMark(source.bytes);
}

/// A trait's identity is shared through the dynamic linker, or else found by a
/// name that depends on the C++ compiler. If both fail, passes would go wrong.
static bool agreesOnTraits(MLIRContext &context) {
  return OperationName(ModuleOp::getOperationName(), &context)
      .hasTrait<OpTrait::IsIsolatedFromAbove>();
}

OwningOpRef<ModuleOp> multiramp::parseSource(MLIRContext &context,
                                             const Source &source) {
  if (!agreesOnTraits(context)) {
    emitError(UnknownLoc::get(&context),
              "libMLIR was built by another C++ compiler than MultiRamp, and "
              "was loaded earlier with RTLD_LOCAL; load MultiRamp first, or "
              "build it with that compiler");
    return nullptr;
  }
  if (std::optional<Fault> fault = findFault(source)) {
    auto &[file, line, column] = fault->location;
    emitError(FileLineColLoc::get(&context, file, line, column),
              fault->message);
    return nullptr;
  }
  // With a shared owner, the bytecode reader leaves resources where they lie.
  auto files = std::make_shared<llvm::SourceMgr>();
  files->AddNewSourceBuffer(makeBuffer(source), llvm::SMLoc());
  ScopedDiagnosticHandler advice(&context, explainUnknownOp);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(
      files, ParserConfig(&context, /*verifyAfterParse=*/false));
  if (!module)
    return nullptr;
  dropForeignAttributes(*module);
  return succeeded(verify(*module)) ? unwrap(std::move(module)) : nullptr;
}

std::string multiramp::findArgumentName(BlockArgument argument,
                                        const Source &source) {
  if (auto named = dyn_cast<NameLoc>(argument.getLoc()))
    return named.getName().str();
  auto place = dyn_cast<FileLineColLoc>(argument.getLoc());
  if (!place || place.getFilename() != source.name || isBytecode(source.bytes))
    return "";
  StringRef text = withoutByteOrderMark(source.bytes);
  for (unsigned line = 1; line < place.getLine() && !text.empty(); ++line)
    text = text.split('\n').second;
  text = text.substr(place.getColumn() - 1);
  return text.consume_front("%") ? text.take_while(isNameCharacter).str() : "";
}
