#include "codegen/JIT/Cache/Key.h"

#include "codegen/JIT/Cache/BuildId.h"
#include "lib/Support/Archive.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/ScopedPrinter.h"

std::string multiramp::makeCacheKey(const Source &source, const Target &target,
                                    const CompileOptions &options) {
  // A new field breaks these bindings, so that none is left out by mistake.
  // `strict` judges the remarks of an artifact, and `backend` loads it.
  const auto &[bytes, fileName, error] = source;
  const auto &[kind, name, triple, cpu, features, machine] = target;
  const auto &[entry, strict, checked, requestLanes, constants, backend,
               flushDenormals, asWritten, unchecked, floatMode, profile,
               noMatrixUnits] = options;

  ArchiveWriter fields;
  fields(identifyCompiler(), fileName);
  fields(kind, name, triple.str(), cpu, features, llvm::to_string(machine));
  fields(entry, checked, requestLanes, flushDenormals, asWritten, unchecked,
         floatMode, profile, noMatrixUnits);
  for (const auto &[parameter, number] : constants) {
    fields(parameter.index(), number.value.index());
    std::visit(fields, parameter, number.value);
  }
  llvm::BLAKE3 hasher;
  // The source is too large to copy into the fields.
  hasher.update(std::to_string(bytes.size()) + ":");
  hasher.update(bytes);
  hasher.update(fields.take());
  return llvm::toHex(hasher.final<cacheKeyDigits / 2>(), /*LowerCase=*/true);
}
