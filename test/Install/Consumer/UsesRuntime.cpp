// uses-runtime ARTIFACT

#include "Saxpy.h"

int main(int argc, char **argv) {
  mr::Artifact artifact = check(mr::Artifact::load(argc > 1 ? argv[1] : ""));
  mr::Device device = check(mr::Device::open(artifact.backend));
  return runSaxpy(device, check(device.load(artifact)));
}
