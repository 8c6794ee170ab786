// Modules, their kernels, and the checks of a launch.

#include "test/Simulator/Driver.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace multiramp::sim {

Status SimDriver::loadModule(SimHandle *module, const void *image) {
  LoadedModule loaded = {current};
  if (Status status = loaded.module.load(vendor, limits.chip, image);
      status.failed())
    return status;
  for (const auto &[name, kernel] : loaded.module.kernels)
    if (kernel.sharedBytes > limits.sharedBytes)
      return {InvalidImage, name + " has too much local memory"};
  *module = add(modules, std::move(loaded));
  return {};
}

Status SimDriver::unloadModule(SimHandle module) {
  return modules.erase(module) != 0 ? Status() : badHandle("module");
}

Status SimDriver::getFunction(SimHandle *function, SimHandle handle,
                              const char *name) {
  if (!modules.contains(handle))
    return badHandle("module");
  const std::shared_ptr<LoadedModule> &owner = modules[handle];
  auto kernel = owner->module.kernels.find(name);
  if (kernel == owner->module.kernels.end())
    return {NotFound};
  *function = add(functions, {owner->device, owner, &kernel->second});
  return {};
}

SimDriver::SimFunction *SimDriver::findFunction(SimHandle function) {
  auto found = functions.find(function);
  bool isLive = found != functions.end() && !found->second->owner.expired() &&
                found->second->device == current;
  return isLive ? found->second.get() : nullptr;
}

Status SimDriver::getFunctionAttribute(int *value, int attribute,
                                       SimHandle handle) {
  SimFunction *function = findFunction(handle);
  if (!function)
    return badHandle("function");
  if (attribute != 0 && attribute != 1)
    return {InvalidValue, "only the block size and local memory are simulated"};
  *value = attribute == 0 ? function->kernel->maxThreads
                          : function->kernel->sharedBytes;
  return {};
}

Status SimDriver::suggestBlockSize(int *blocks, int *threads,
                                   SimHandle function, int limit) {
  // No power of two, as on several real chips.
  constexpr int kBestThreads = 768;
  Status status = getFunctionAttribute(threads, 0, function);
  *threads =
      std::min({*threads, kBestThreads, limit > 0 ? limit : kBestThreads});
  *blocks = 16;
  return status;
}

Status SimDriver::checkGeometry(const SimKernel &kernel, Dim3 grid,
                                Dim3 block) const {
  uint64_t threads = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    bool fits = grid[axis] >= 1 && grid[axis] <= limits.grid[axis] &&
                block[axis] >= 1 && block[axis] <= limits.block[axis] &&
                (vendor == ChipVendor::NVIDIA ||
                 uint64_t{grid[axis]} * block[axis] <= UINT32_MAX);
    threads *= block[axis];
    if (!fits || threads > kernel.maxThreads)
      return {InvalidValue,
              fmt::format("{} cannot take a grid of {} with blocks of {}",
                          kernel.name, fmt::join(grid, "x"),
                          fmt::join(block, "x"))};
  }
  return {};
}

Status SimDriver::packArguments(const SimKernel &kernel, void **parameters,
                                void **extra,
                                std::vector<std::byte> &block) const {
  block.resize(kernel.argumentBytes());
  if (parameters && !extra) {
    for (const SimKernel::SimParameter &parameter : kernel.parameters)
      std::memcpy(&block[parameter.offset], *parameters++, parameter.size);
    return {};
  }
  if (!parameters && !extra && block.empty())
    return {};
  auto isMark = [&](int position, uintptr_t mark) {
    return reinterpret_cast<uintptr_t>(extra[position]) == mark;
  };
  if (parameters || !extra || !isMark(0, 1) || !isMark(2, 2) ||
      !isMark(4, vendor == ChipVendor::AMD ? 3 : 0))
    return {InvalidValue, "needs either parameters or a well-formed extra"};
  size_t size = *static_cast<size_t *>(extra[3]);
  if (size != block.size())
    return {size > block.size() ? OutOfResources : InvalidValue,
            fmt::format("{} takes {} bytes of arguments, not {}", kernel.name,
                        block.size(), size)};
  std::copy_n(static_cast<std::byte *>(extra[1]), size, block.begin());
  return {};
}

Status SimDriver::launch(SimHandle handle, Dim3 grid, Dim3 block,
                         unsigned sharedBytes, SimHandle streamHandle,
                         void **parameters, void **extra) {
  SimFunction *function = findFunction(handle);
  std::shared_ptr<SimStream> stream = findStream(streamHandle);
  if (!function || !stream)
    return badHandle("function or stream");
  if (sharedBytes != 0)
    return {InvalidValue, "dynamic local memory is not simulated"};
  std::vector<std::byte> arguments;
  for (const Status &status :
       {checkGeometry(*function->kernel, grid, block),
        packArguments(*function->kernel, parameters, extra, arguments)})
    if (status.failed())
      return status;

  enqueue(stream, [=, this, callee = *function]() -> Status {
    std::shared_ptr<LoadedModule> owner = callee.owner.lock();
    if (!owner)
      return {LaunchFailed, "a module was unloaded before its kernel ran"};
    std::string log = getSetting("GPU_SIM_COUNTS");
    LaunchCounts counts;
    Status status = run({owner->module, *callee.kernel, memory, callee.device,
                         limits.warpSize, grid, block, arguments.data()},
                        log.empty() ? nullptr : &counts);
    if (!log.empty())
      std::ofstream(log, std::ios::app)
          << counts.toJSON(callee.kernel->name) + "\n";
    return status;
  });
  return {};
}

} // namespace multiramp::sim
