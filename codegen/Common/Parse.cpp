#include "codegen/Common/Parse.h"

#include "codegen/Common/NestingScan.h"
#include "multiramp/Artifact.h"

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

Location locationAt(MLIRContext &context, StringRef name, StringRef text,
                    size_t offset) {
  StringRef before = text.take_front(offset);
  size_t lineStart = before.rfind('\n') + 1;
  return FileLineColLoc::get(&context, name, before.count('\n') + 1,
                             offset - lineStart + 1);
}

/// Refuses text that MLIR's parser would misread, or overflow its stack on.
LogicalResult checkText(MLIRContext &context, StringRef name, StringRef text) {
  if (Artifact::hasMagic(text))
    return emitError(FileLineColLoc::get(&context, name, 0, 0))
           << "this is a compiled artifact, not the source of a program";
  if (size_t zero = text.find('\0'); zero != StringRef::npos)
    return emitError(locationAt(context, name, text, zero))
           << "found a zero byte; the input is neither MLIR text in UTF-8 nor "
              "MLIR bytecode";
  if (std::optional<NestingFault> fault = scanNesting(text))
    return emitError(locationAt(context, name, text, fault->offset))
           << fault->message;
  return success();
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

bool isNameCharacter(char c) {
  return llvm::isAlnum(c) || StringRef("$._-").contains(c);
}

} // namespace

OwningOpRef<ModuleOp> multiramp::parseSource(MLIRContext &context,
                                             const Source &source) {
  StringRef bytes = withoutByteOrderMark(source.bytes);
  if (!isBytecode(bytes) && failed(checkText(context, source.name, bytes)))
    return nullptr;
  // A copy is aligned, as the bytecode reader needs.
  llvm::SourceMgr files;
  files.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(bytes, source.name), llvm::SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(files, &context);
  return module ? unwrap(std::move(module)) : nullptr;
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
