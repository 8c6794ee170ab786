#include <multiramp-c/MultiRamp.h>

int main() {
  MrDevice *device = nullptr;
  MrError *error = mrDeviceOpen("cpu", nullptr, &device);
  mrDeviceDestroy(device);
  return error ? 1 : 0;
}
