#include "tools/bench/Peers/Clang.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "tools/bench/Peers/ScalarIR.h"
#include "tools/bench/System.h"
#include "tools/bench/Text.h"

#include <fmt/format.h>

using namespace multiramp;
using namespace multiramp::bench;

namespace {

constexpr const char *kLowering =
    "--scf-forall-to-for --expand-strided-metadata --lower-affine "
    "--convert-scf-to-cf --convert-to-llvm "
    "--reconcile-unrealized-casts";

Result<std::string> findFunctionName(const Source &source) {
  constexpr std::string_view prefix = "func.func @";
  size_t at = source.bytes.find(prefix);
  if (at == std::string::npos)
    return makeError("{} has no public function", source.name);
  at += prefix.size();
  return source.bytes.substr(at, source.bytes.find('(', at) - at);
}

/// Leaves the LLVM IR beside the library, for whoever studies a loss.
Result<void> buildLibrary(const Source &source, const std::string &name,
                          const Signature &signature,
                          std::vector<std::string> clang,
                          const std::string &path) {
  MULTIRAMP_TRY(writeFile(path + ".mlir", source.bytes));
  std::vector<std::string> lower = splitWords(kLowering);
  lower.insert(lower.begin(), {getLLVMTool("mlir-opt"), path + ".mlir"});
  MULTIRAMP_LET(lowered, runCommand(lower));
  MULTIRAMP_TRY(writeFile(path + ".mlir", lowered));
  MULTIRAMP_LET(ir, runCommand({getLLVMTool("mlir-translate"),
                                "--mlir-to-llvmir", path + ".mlir"}));
  MULTIRAMP_TRY(writeFile(path + ".ll", makeLikeC(ir, name, signature) +
                                            writeEntry(name, signature)));
  clang.insert(clang.end(), {path + ".ll", "-o", path, "-lm"});
  MULTIRAMP_TRY(runCommand(clang));
  return {};
}

} // namespace

Result<Contender> bench::bindClang(Suite &suite, const Source &source,
                                   const Operands &operands,
                                   const std::string &target) {
  static const Result<std::string> version =
      runCommand({getLLVMTool("clang"), "--version"});
  MULTIRAMP_TRY(version);
  suite.describe(version->substr(0, version->find('\n')));
  MULTIRAMP_LET(name, findFunctionName(source));
  std::vector<std::string> clang = {getLLVMTool("clang"),
                                    "-O3",
                                    "-march=" +
                                        (target == "host" ? "native" : target),
                                    "-fveclib=libmvec",
                                    "-fPIC",
                                    "-shared",
                                    "-Wno-override-module"};
  // The text of ScalarIR.cpp decides the code too.
  MULTIRAMP_LET(editor, readSource("tools/bench/Peers/ScalarIR.cpp"));
  std::string recipe =
      fmt::format("{}{}{}{}{}", *version, kLowering, fmt::join(clang, " "),
                  editor.bytes, source.bytes);
  auto build = [&](const std::string &path) {
    return buildLibrary(source, name, operands.getSignature(), clang, path);
  };
  MULTIRAMP_LET(library, Library::openOrBuild("clang/" + name, recipe, build));
  MULTIRAMP_LET(function, library.find<cpu::FunctionEntry>("enter"));
  return NativeCode{function, library.handle}.bind("Clang", operands);
}
