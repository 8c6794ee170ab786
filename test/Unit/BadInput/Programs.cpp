#include "test/Unit/BadInput/Programs.h"

#include "lib/Support/Errors.h"
#include "test/Unit/Template.h"
#include "tools/Harness/DeviceCall.h"
#include "tools/Harness/Inputs.h"
#include "tools/Harness/Reference.h"

using namespace multiramp;
using namespace multiramp::tools;

Source test::makeProgram(const std::string &body, const std::string &symbols) {
  return {fill("module attributes {gpu.container_module} { "
               "func.func @main(%x: $X, %a: $A, %n: index, %k: index) { "
               "%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index "
               "%c2 = arith.constant 2 : index %c4 = arith.constant 4 : index "
               "%one = arith.constant 1 : i32\n" +
                   body + "\nreturn }\n" + symbols + "\n}",
               {{"$X", "memref<?xi32>"},
                {"$A", "memref<?x?xi32>"},
                {"$V", "vector<4xi32>"}}),
          "a {}.dsl"};
}

Result<std::vector<Output>> test::call(const Source &source,
                                       const Device *device, int64_t n,
                                       int64_t k,
                                       const CompileOptions &options) {
  std::string words[] = {"iota:8", "iota:4x6", std::to_string(n),
                         std::to_string(k)};
  if (!device) {
    MULTIRAMP_LET(reference, Reference::load(source, ""));
    MULTIRAMP_LET(inputs, parseInputs(reference.getSignature(), words));
    return reference.run(inputs);
  }
  static const JIT jit({.maxDiskCacheBytes = 0});
  MULTIRAMP_LET(kernel, jit.compile(source, *device, options));
  MULTIRAMP_LET(inputs, parseInputs(kernel.getSignature(), words));
  MULTIRAMP_LET(prepared, DeviceCall::prepare(*device, kernel, inputs));
  MULTIRAMP_TRY(prepared.run());
  return prepared.readOutputs();
}

testing::AssertionResult test::agrees(const Source &source,
                                      const Device &device, int64_t n,
                                      int64_t k,
                                      const CompileOptions &options) {
  auto compare = [&]() -> Result<void> {
    MULTIRAMP_LET(expected, call(source, nullptr, n, k));
    MULTIRAMP_LET(outputs, call(source, &device, n, k, options));
    return compareOutputs(outputs, expected, {});
  };
  if (Result<void> same = compare(); !same)
    return testing::AssertionFailure() << same.error().message;
  return testing::AssertionSuccess();
}
