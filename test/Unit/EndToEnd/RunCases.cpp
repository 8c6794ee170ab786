#include "test/Unit/EndToEnd/Cases.h"

#include "lib/Support/Errors.h"
#include "tools/Harness/DeviceCall.h"

using namespace multiramp;
using namespace multiramp::tools;

static Result<void> runCase(const Device &device, const Kernel &kernel,
                            const test::Case &example) {
  MULTIRAMP_LET(call, DeviceCall::prepare(device, kernel, example.inputs));
  MULTIRAMP_TRY(call.run());
  MULTIRAMP_LET(outputs, call.readOutputs());
  return compareOutputs(outputs, example.expected, example.tolerance);
}

Result<void> test::runCases(const Device &device, const Kernel &kernel,
                            std::span<const Case> cases) {
  for (const Case &example : cases)
    if (Result<void> outcome = runCase(device, kernel, example); !outcome)
      return makeError("{} on {}: {}", example.line, device.getInfo().backend,
                       outcome.error().message);
  return {};
}
