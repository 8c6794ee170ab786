#include "test/Unit/CPU/Fixture.h"

#include "lib/Support/Errors.h"
#include "tools/Harness/DeviceCall.h"
#include "tools/Harness/Reference.h"

using namespace multiramp;
using namespace multiramp::tools;

static Result<Kernel> compileFor(const Source &source,
                                 const std::string &target,
                                 const Device &device) {
  static const JIT jit;
  MULTIRAMP_LET(artifact, jit.compile(source, target));
  return jit.load(std::move(artifact), device);
}

static Result<void> compare(const Source &source,
                            const std::vector<std::string> &words,
                            const std::string &target, const test::Edit &edit) {
  MULTIRAMP_LET(reference, Reference::load(source, ""));
  MULTIRAMP_LET(inputs, parseInputs(reference.getSignature(), words));
  if (edit)
    edit(inputs);
  MULTIRAMP_LET(expected, reference.run(inputs));
  MULTIRAMP_LET(device, Device::open("cpu"));
  MULTIRAMP_LET(kernel, compileFor(source, target, device));
  MULTIRAMP_LET(call, DeviceCall::prepare(device, kernel, inputs));
  MULTIRAMP_TRY(call.run());
  MULTIRAMP_LET(outputs, call.readOutputs());
  return compareOutputs(outputs, expected, {});
}

std::vector<std::string>
test::findRunnableTargets(std::vector<std::string> names) {
  Device device = *Device::open("cpu");
  std::erase_if(names, [&](const std::string &name) {
    return errorOf(compileFor({"func.func @f() { return }"}, name, device))
               .find("but this processor") != std::string::npos;
  });
  names.emplace_back("host");
  return names;
}

std::string test::findDifference(const std::string &text,
                                 const std::vector<std::string> &words,
                                 const std::string &target, const Edit &edit) {
  return errorOf(compare({text}, words, target, edit));
}

Kernel test::OnCPU::compile(const std::string &text) {
  Result<Kernel> kernel = jit.compile({text}, device);
  EXPECT_EQ(errorOf(kernel), "");
  return kernel ? *kernel : Kernel();
}
