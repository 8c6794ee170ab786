// Runs both examples on the device that the command line names, and shows how
// their work was submitted.

#include "ElementwiseChain.h"
#include "PowerSpectrum.h"

#include <iostream>

using namespace example;

template <typename Example>
static bool show(const mr::Device &device) {
  Example example(device);
  mr::Queue queue = check(device.createQueue());
  bool isRight = example.isRight(example.run(queue));
  mr::QueueStatistics statistics = queue.getStatistics();
  std::cout << Example::kName << ": " << (isRight ? "right" : "WRONG")
            << ", dispatches " << statistics.dispatches << ", submits "
            << statistics.submits << '\n';
  return isRight;
}

int main(int argc, char **argv) {
  mr::Device device = check(mr::Device::open(argc > 1 ? argv[1] : "vulkan"));
  return show<ElementwiseChain>(device) && show<PowerSpectrum>(device) ? 0 : 1;
}
