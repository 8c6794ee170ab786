#include "tools/bench/Ours.h"

#include "codegen/JIT/Linker.h"
#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "tools/bench/System.h"
#include "tools/bench/Text.h"

using namespace multiramp;
using namespace multiramp::bench;

Result<Source> bench::readSource(const std::string &path) {
  MULTIRAMP_LET(text, readFile(getSourcePath(path)));
  return Source{std::move(text), path};
}

Result<Source> bench::readKernel(const std::string &name) {
  return readSource("tools/bench/kernels/" + name + ".mlir");
}

Result<Source> bench::makeTranspose(unsigned bytes, int rows, int columns) {
  MULTIRAMP_LET(source, readKernel("transpose_32"));
  source.bytes =
      replaceAll(replaceAll(source.bytes, "f32", fmt::format("i{}", 8 * bytes)),
                 "[16, 16]", fmt::format("[{}, {}]", rows, columns));
  return source;
}

Result<Source> bench::readWorkload(const std::string &name) {
  return readSource("tools/bench/workloads/" + name + ".mlir");
}

Result<std::string> bench::findLabel(const Source &source,
                                     const std::string &label) {
  std::string prefix = "// " + label + ": ";
  for (const std::string &line : splitAt('\n', source.bytes))
    if (line.starts_with(prefix))
      return line.substr(prefix.size());
  return makeError("{} has no {} line", source.name, label);
}

const JIT &bench::getJIT() {
  static const JIT jit({.cache = false});
  return jit;
}

Contender NativeCode::bind(std::string name, const Operands &operands) const {
  return {std::move(name),
          [*this, block = operands.getBlock()]() -> Result<void> {
            if (entry(nullptr, block) != 0)
              return makeError("the kernel refused its arguments");
            return {};
          }};
}

Result<Compiled> bench::compileNatively(const Source &source,
                                        std::string_view target) {
  MULTIRAMP_LET(artifact, getJIT().compile(source, target));
  MULTIRAMP_LET(linked, linkArtifact(artifact));
  MULTIRAMP_LET(entry, linked->lookup(artifact.entry));
  return Compiled{artifact.signature,
                  {reinterpret_cast<cpu::FunctionEntry>(entry), linked}};
}

Result<Contender> bench::callThroughQueue(std::string name,
                                          const Source &source,
                                          unsigned threads,
                                          const Operands &operands,
                                          const CompileOptions &options) {
  MULTIRAMP_LET(device, Device::open("cpu", {.threads = threads}));
  MULTIRAMP_LET(kernel, getJIT().compile(source, device, options));
  MULTIRAMP_LET(queue, device.createQueue());
  return Contender{std::move(name),
                   [kernel, queue = std::make_shared<Queue>(std::move(queue)),
                    arguments = operands.getArguments(),
                    results = operands.getResults()] {
                     return queue->call(kernel, arguments, results);
                   }};
}
