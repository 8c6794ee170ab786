// The CPU back end, on which a launch simply runs.

#ifndef MULTIRAMP_LIB_RUNTIME_CPU_DRIVER_H
#define MULTIRAMP_LIB_RUNTIME_CPU_DRIVER_H

#include "multiramp/Backend.h"

namespace multiramp::cpu {

class CpuDriver : public backend::Driver {
public:
  Result<std::vector<DeviceInfo>> listDevices() override;
  Result<std::unique_ptr<backend::Backend>>
  open(unsigned index, const DeviceOptions &options) override;
};

} // namespace multiramp::cpu

#endif // MULTIRAMP_LIB_RUNTIME_CPU_DRIVER_H
