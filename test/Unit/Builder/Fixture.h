#ifndef MULTIRAMP_TEST_UNIT_BUILDER_FIXTURE_H
#define MULTIRAMP_TEST_UNIT_BUILDER_FIXTURE_H

#include "multiramp/Builder.h"
#include "multiramp/JIT.h"
#include "test/Unit/Results.h"

#include <gmock/gmock.h>

namespace multiramp::test {

/// Compiles and calls what a Builder has recorded. An error fails the test.
class Runner {
public:
  explicit Runner(std::string_view deviceName)
      : device(must(Device::open(deviceName))),
        queue(must(device.createQueue())) {}

  Kernel compile(Builder &b, const CompileOptions &options = {}) const {
    return must(jit.compile(b.finish(), device, options));
  }
  void call(Builder &b, Arguments arguments, Arguments results = {}) {
    must(queue.call(compile(b), arguments, results));
  }

  JIT jit{{.cache = false}};
  Device device;
  Queue queue;
};

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_BUILDER_FIXTURE_H
