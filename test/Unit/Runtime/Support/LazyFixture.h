// A queue on the lazy back end.

#ifndef MULTIRAMP_TEST_UNIT_RUNTIME_SUPPORT_LAZYFIXTURE_H
#define MULTIRAMP_TEST_UNIT_RUNTIME_SUPPORT_LAZYFIXTURE_H

#include "test/Unit/Runtime/Support/LazyDriver.h"
#include "test/Unit/Runtime/Support/NativeKernels.h"

namespace multiramp::test {

class LazyFixture : public testing::Test {
protected:
  Buffer make(const Ints &values) { return must(device.upload(values)); }
  Buffer zeros(size_t count = 4) { return make(Ints(count)); }
  void add(const Buffer &in, const Buffer &out, int32_t addend) {
    must(launchAdd(queue, kernel, in, out, addend));
  }
  std::string log() { return controls.takeLog(); }

  LazyDriver driver;
  LazyControls &controls = *driver.controls;
  Device device = must(Device::open(driver, 0));
  Queue queue = must(device.createQueue());
  Kernel kernel = must(device.load(makeAddArtifact(), linkTo(addKernel)));
};

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_RUNTIME_SUPPORT_LAZYFIXTURE_H
