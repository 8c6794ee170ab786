// The part of the suite that needs the compiler.

#include "test/Conformance/Conformance.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "multiramp/JIT.h"

namespace multiramp::test {

static void replaceAll(std::string &text, std::string_view from,
                       std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos;)
    text.replace(at, from.size(), to);
}

Result<Source> readTestKernel(const TestKernel &kernel) {
  std::string path = MULTIRAMP_CONFORMANCE_KERNELS "/" + kernel.file + ".mlir";
  MULTIRAMP_LET(text, readFile(path));
  replaceAll(text, "$T", toString(kernel.type));
  replaceAll(text, "$ADD", isFloat(kernel.type) ? "addf" : "addi");
  return Source{text, path};
}

Result<Kernel> compileTestKernel(const TestKernel &kernel,
                                 const Device &device) {
  static const JIT jit;
  MULTIRAMP_LET(source, readTestKernel(kernel));
  return jit.compile(source, device, {.entry = kernel.entry});
}

} // namespace multiramp::test
