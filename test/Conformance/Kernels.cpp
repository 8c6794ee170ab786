// The part of the suite that needs the compiler.

#include "test/Conformance/Conformance.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "multiramp/JIT.h"
#include "test/Unit/Template.h"

namespace multiramp::test {

Result<Source> readTestKernel(const TestKernel &kernel) {
  std::string path = MULTIRAMP_CONFORMANCE_KERNELS "/" + kernel.file + ".mlir";
  MULTIRAMP_LET(text, readFile(path));
  return Source{fill(text, {{"$T", std::string(toString(kernel.type))},
                            {"$ADD", isFloat(kernel.type) ? "addf" : "addi"}}),
                path};
}

Result<Kernel> compileTestKernel(const TestKernel &kernel,
                                 const Device &device) {
  static const JIT jit;
  MULTIRAMP_LET(source, readTestKernel(kernel));
  return jit.compile(source, device, {.entry = kernel.entry});
}

} // namespace multiramp::test
