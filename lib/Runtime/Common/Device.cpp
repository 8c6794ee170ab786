#include "multiramp/Device.h"

#include "lib/Runtime/Common/DLPack.h"
#include "lib/Runtime/Common/Grid.h"
#include "lib/Runtime/Common/Handles.h"
#include "lib/Runtime/Common/QueueState.h"
#include "lib/Runtime/HostProgram/Specialize.h"
#include "lib/Support/Errors.h"
#include "lib/Support/FloatEnvironment.h"

#include <charconv>
#include <utility>

namespace multiramp {

using namespace runtime;

Result<std::vector<DeviceInfo>> Device::list(std::string_view backend) {
  MULTIRAMP_LET(driver, backend::findDriver(backend));
  // A driver may trap in the host's mode, and its threads would inherit it.
  DefaultFloatEnvironment environment;
  return driver->listDevices();
}

std::vector<DeviceInfo> Device::list() {
  std::vector<DeviceInfo> all;
  for (const std::string &backend : getBackendNames())
    if (Result<std::vector<DeviceInfo>> devices = list(backend))
      all.insert(all.end(), devices->begin(), devices->end());
  return all;
}

Result<Device> Device::open(std::string_view name,
                            const DeviceOptions &options) {
  size_t colon = name.find(':');
  MULTIRAMP_LET(driver, backend::findDriver(name.substr(0, colon)));
  unsigned index = 0;
  if (colon != std::string_view::npos) {
    std::string digits(name.substr(colon + 1));
    const char *end = digits.data() + digits.size();
    auto [stop, code] = std::from_chars(digits.data(), end, index);
    if (code != std::errc() || stop != end)
      return makeError("'{}' in '{}' is not a device number", digits, name);
  }
  return open(*driver, index, options);
}

Result<Device> Device::open(backend::Driver &driver, unsigned index,
                            const DeviceOptions &options) {
  if (options.maxPooledBytes < 0)
    return makeError("maxPooledBytes is negative");
  DefaultFloatEnvironment environment;
  MULTIRAMP_LET(devices, driver.listDevices());
  if (devices.empty())
    return makeError("the back end found no device");
  if (index >= devices.size())
    return makeError("there is no device {0}:{1}; the last is {0}:{2}",
                     devices[0].backend, index, devices.size() - 1);
  MULTIRAMP_LET(backend, driver.open(index, options));
  auto opened = std::make_unique<DeviceState>(std::move(backend), options);
  const DeviceState &device = *opened;
  return Device(shareState(std::move(opened), device));
}

const DeviceInfo &Device::getInfo() const { return state->info; }

MemoryStatistics Device::getMemoryStatistics() const {
  return state->pool.getStatistics();
}

Result<Queue> Device::createQueue(const QueueOptions &options) const {
  MULTIRAMP_TRY(state->checkNotInherited());
  if (options.maxBatchCommands < 1 || options.maxBatchItems < 1)
    return makeError("maxBatchCommands and maxBatchItems must be positive");
  MULTIRAMP_LET(queue, QueueState::create(state, options));
  return Queue(std::move(queue));
}

Result<Buffer> Device::allocate(Layout layout) const {
  MULTIRAMP_TRY(state->checkNotInherited());
  MULTIRAMP_LET(span, LayoutView(layout).measure());
  MULTIRAMP_LET(storage, state->allocate(span.size()));
  return Handles::make<Buffer>(
      BufferView{state, storage, -span.begin, std::move(layout), span});
}

Result<Buffer> Device::wrap(uint64_t address, Layout layout) const {
  MULTIRAMP_TRY(state->checkNotInherited());
  MULTIRAMP_LET(span, LayoutView(layout).measure());
  if ((address == 0 && span.size() > 0) || address % byteSize(layout.type) != 0)
    return makeError("{:#x} cannot be the address of an array of {}", address,
                     toString(layout.type));
  MULTIRAMP_LET(memory,
                state->backend->wrap(address + span.begin, span.size()));
  auto storage = std::make_shared<DeviceStorage>(PoolBlock{std::move(memory)},
                                                 span.size(), nullptr);
  return Handles::make<Buffer>(
      BufferView{state, storage, -span.begin, std::move(layout), span});
}

Result<Buffer> Device::wrapDLPack(const void *tensor) const {
  std::vector<int64_t> spareStrides;
  Result<DLPackTensor> read = DLPackTensor::read(tensor, spareStrides);
  if (!read)
    return makeError("the tensor {}", read.error().message);
  const DeviceInfo &info = state->info;
  if (read->backend != info.backend ||
      (read->deviceIndex && std::cmp_not_equal(*read->deviceIndex, info.index)))
    return makeError("the tensor is on {}, not on {}:{}",
                     read->describeDevice(), info.backend, info.index);
  auto [type, sign, sizes, strides] = read->shape;
  return wrap(read->address, {type,
                              {sizes.begin(), sizes.end()},
                              {strides.begin(), strides.end()},
                              sign});
}

static Result<void> checkSuits(const GridKernel &kernel,
                               const DeviceInfo &device) {
  for (Feature feature : kernel.features.list())
    if (!device.features.has(feature))
      return makeError("kernel '{}' needs the feature {}, which {} lacks",
                       kernel.name, toString(feature), device.name);
  const DeviceLimits &limits = device.limits;
  if (kernel.localBytes > limits.maxLocalBytes)
    return makeError("kernel '{}' needs {} bytes of local memory, and the "
                     "device's limit is {}",
                     kernel.name, kernel.localBytes, limits.maxLocalBytes);
  if (kernel.subgroupWidth != 0 && kernel.subgroupWidth != limits.subgroupWidth)
    return makeError("kernel '{}' is compiled for sub-groups of {}, and the "
                     "device's width is {}",
                     kernel.name, kernel.subgroupWidth, limits.subgroupWidth);
  if (kernel.groupSize)
    return checkGroupSize(kernel, limits, limits.maxGroupItems,
                          *kernel.groupSize);
  return {};
}

static Result<void> loadHostProgram(LoadedKernel &kernel) {
  MULTIRAMP_LET(program, host::Bytecode::decode(kernel.artifact));
  std::vector<std::string_view> globals;
  globals.reserve(kernel.artifact.globals.size() + program.globals.size());
  for (const SharedBytes &contents : kernel.artifact.globals)
    globals.push_back(contents.view());
  globals.insert(globals.end(), program.globals.begin(), program.globals.end());
  for (std::string_view contents : globals) {
    MULTIRAMP_LET(storage, kernel.device->allocate(contents.size()));
    MULTIRAMP_TRY(
        kernel.device->write(*storage, 0, std::as_bytes(std::span(contents))));
    kernel.globals.push_back(storage);
  }
  program.globals.clear();
  kernel.firstScalars = host::specialize(program, kernel.device->info.limits);
  kernel.hostProgram = std::move(program);
  return {};
}

Result<Kernel> Device::load(Artifact artifact,
                            const LoadOptions &options) const {
  const DeviceInfo &info = state->info;
  MULTIRAMP_TRY(state->checkNotInherited());
  MULTIRAMP_TRY(artifact.verify());
  if (artifact.backend != info.backend)
    return makeError("the artifact is for the back end '{}' (target '{}'), and "
                     "cannot run on {}:{}",
                     artifact.backend, artifact.target, info.backend,
                     info.index);
  for (const GridKernel &kernel : artifact.kernels)
    MULTIRAMP_TRY(checkSuits(kernel, info));

  // A driver compiles here.
  DefaultFloatEnvironment environment;
  auto loaded = shareState(std::make_unique<LoadedKernel>(), *state);
  loaded->device = state;
  loaded->artifact = std::move(artifact);
  MULTIRAMP_LET(module, state->backend->load(loaded->artifact, options));
  loaded->module = std::move(module);
  loaded->plan = CallPlan(loaded->artifact);
  int64_t most = info.limits.maxGroupItems;
  for (size_t n = 0; n < loaded->artifact.kernels.size(); ++n)
    loaded->maxGroupItems.push_back(
        std::min(most, loaded->module->getMaxGroupItems(n).value_or(most)));
  for (const GridKernel &kernel : loaded->artifact.kernels) {
    MULTIRAMP_LET(estimate, host::WorkEstimate::decode(kernel));
    loaded->workEstimates.push_back(std::move(estimate));
  }
  if (!loaded->artifact.hostProgram.empty())
    MULTIRAMP_TRY(loadHostProgram(*loaded));
  return Handles::makeKernel(std::move(loaded));
}

} // namespace multiramp
