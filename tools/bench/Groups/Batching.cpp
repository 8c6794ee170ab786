// The examples of docs/examples/batching on Vulkan, deferred against eager.

#include "docs/examples/batching/ElementwiseChain.h"
#include "docs/examples/batching/PowerSpectrum.h"
#include "lib/Support/Errors.h"
#include "tools/bench/Groups/Groups.h"

using namespace multiramp;
using namespace multiramp::bench;

template <typename Example>
static Result<void> compareModes(Suite &suite) {
  Result<Device> device = Device::open("vulkan");
  if (!device)
    return suite.skip(device.error().message);
  Example example(*device);
  MULTIRAMP_LET(deferred, device->createQueue());
  MULTIRAMP_LET(eager, device->createQueue({.eager = true}));
  for (Queue *queue : {&deferred, &eager})
    if (!example.isRight(example.run(*queue)))
      return makeError("the {} is wrong", Example::kName);
  return suite.play({Unit::microseconds(),
                     std::nullopt,
                     {{"Deferred", neverFails([&] { example.run(deferred); })},
                      {"Eager", neverFails([&] { example.run(eager); })}}});
}

Result<void> bench::addBatching(Suite &suite) {
  suite.startSection("Batching",
                     "The examples of `docs/examples/batching` on Vulkan: one "
                     "submit, against 4 and 12 on an eager queue.");
  MULTIRAMP_TRY(suite.addRow("batching/elementwise-chain", [&] {
    return compareModes<example::ElementwiseChain>(suite);
  }));
  return suite.addRow("batching/power-spectrum", [&] {
    return compareModes<example::PowerSpectrum>(suite);
  });
}
