// Compiles a program for a named target, without running it.

#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "multiramp/JIT.h"
#include "tools/Common/CompileFlags.h"
#include "tools/Common/ProgressLine.h"

using namespace multiramp;
using namespace multiramp::tools;

namespace {

constexpr std::string_view usage =
    "usage: ir-compile FILE [FLAG...]\n\n"
    "Compiles FILE, which is MLIR text or bytecode, or - for the standard "
    "input.\n";

constexpr Flag flags[] = {
    {"--target", "NAME",
     "host (the default), x86-64-v3, neoverse-n1, vulkan, sm_90, ..."},
    {"--emit", "FORM",
     "mlir, llvm, asm (the default), binary, artifact or header"},
    {"--entry", "NAME", "the function to compile, if there are several"},
    {"-o", "OUT", "the file to write instead of the standard output"},
};

Result<OutputForm> parseForm(std::string_view name) {
  constexpr std::pair<std::string_view, OutputForm> forms[] = {
      {"mlir", OutputForm::MLIR},         {"llvm", OutputForm::LLVM},
      {"asm", OutputForm::Assembly},      {"binary", OutputForm::Binary},
      {"artifact", OutputForm::Artifact}, {"header", OutputForm::Header}};
  for (auto [spelling, form] : forms)
    if (spelling == name)
      return form;
  return makeError("unknown form '{}' for --emit; the forms are mlir, llvm, "
                   "asm, binary, artifact and header",
                   name);
}

Result<void> compile(const CommandLine &line) {
  if (!line.rest.empty())
    return makeError("unexpected '{}'; see --help", line.rest.front());
  MULTIRAMP_LET(form, parseForm(line.get("--emit", "asm")));
  MULTIRAMP_LET(options, readCompileOptions(line));
  MULTIRAMP_LET(source, line.readSource());
  std::string path = line.get("-o", "-");
  MULTIRAMP_TRY(checkNotInput(path, line.files.front()));
  ProgressLine progress;
  JIT jit({.cache = false, .onProgress = progress.getCallback()});
  MULTIRAMP_LET(output,
                jit.emit(source, line.get("--target", "host"), form, options));
  progress.clear();
  if (path != "-")
    return writeFile(path, output);
  print(output);
  return {};
}

} // namespace

int main(int argc, char **argv) {
  return runTool({"ir-compile", usage, withCompileFlags(flags), compile}, argc,
                 argv);
}
