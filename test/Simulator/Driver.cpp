#include "test/Simulator/Driver.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <fmt/format.h>

#include <cstring>
#include <fstream>

namespace multiramp::sim {

static llvm::StringRef setting(const char *name, const char *otherwise = "") {
  const char *value = std::getenv(name);
  return value ? value : otherwise;
}

static uint32_t numberIn(llvm::StringRef text, uint32_t otherwise) {
  uint32_t number = 0;
  return text.getAsInteger(10, number) ? otherwise : number;
}

static Limits limitsOf(Vendor vendor) {
  Limits limits = {.chip = setting("GPU_SIM_CUDA", "sm_90").str(),
                   .warpSize = 32,
                   .block = {1024, 1024, 64},
                   .grid = {INT32_MAX, 65535, 65535},
                   .sharedBytes = 48 << 10};
  if (vendor == Vendor::AMD) {
    limits.chip = setting("GPU_SIM_HIP", "gfx942");
    limits.warpSize = limits.chip.starts_with("gfx9") ? 64 : 32;
    limits.block = {1024, 1024, 1024};
    limits.grid = {INT32_MAX, 65536, 65536};
    limits.sharedBytes = 64 << 10;
  }
  llvm::StringRef rest = setting("GPU_SIM_MAX_GRID");
  for (uint32_t &limit : limits.grid) {
    limit = numberIn(rest.split(',').first, limit);
    rest = rest.split(',').second;
  }
  return limits;
}

CodeName nameOf(int code) {
  static const std::map<int, CodeName> names = {
      {Success, {"CUDA_SUCCESS", "hipSuccess"}},
      {InvalidValue, {"CUDA_ERROR_INVALID_VALUE", "hipErrorInvalidValue"}},
      {OutOfMemory, {"CUDA_ERROR_OUT_OF_MEMORY", "hipErrorOutOfMemory"}},
      {NotInitialized,
       {"CUDA_ERROR_NOT_INITIALIZED", "hipErrorNotInitialized"}},
      {NoDevice, {"CUDA_ERROR_NO_DEVICE", "hipErrorNoDevice"}},
      {InvalidDevice, {"CUDA_ERROR_INVALID_DEVICE", "hipErrorInvalidDevice"}},
      {InvalidImage, {"CUDA_ERROR_INVALID_IMAGE", "hipErrorInvalidImage"}},
      {InvalidContext,
       {"CUDA_ERROR_INVALID_CONTEXT", "hipErrorInvalidContext"}},
      {NoBinaryForGpu,
       {"CUDA_ERROR_NO_BINARY_FOR_GPU", "hipErrorNoBinaryForGpu"}},
      {InvalidHandle, {"CUDA_ERROR_INVALID_HANDLE", "hipErrorInvalidHandle"}},
      {NotFound, {"CUDA_ERROR_NOT_FOUND", "hipErrorNotFound"}},
      {NotReady, {"CUDA_ERROR_NOT_READY", "hipErrorNotReady"}},
      {IllegalAddress,
       {"CUDA_ERROR_ILLEGAL_ADDRESS", "hipErrorIllegalAddress"}},
      {OutOfResources,
       {"CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", "hipErrorLaunchOutOfResources"}},
      {LaunchFailed, {"CUDA_ERROR_LAUNCH_FAILED", "hipErrorLaunchFailure"}},
  };
  return names.contains(code)
             ? names.at(code)
             : CodeName{"CUDA_ERROR_UNKNOWN", "hipErrorUnknown"};
}

static Status badHandle(std::string_view kind) {
  return {InvalidHandle, fmt::format("no such {} on the current device", kind)};
}

Driver::Driver(Vendor vendor)
    : vendor(vendor), limits(limitsOf(vendor)),
      deviceCount(numberIn(setting("GPU_SIM_DEVICES"), 2)),
      devices(deviceCount) {
  for (int device = 0; device < deviceCount; ++device) {
    devices[device].defaultStream = std::make_shared<Stream>(Stream{device});
    // HIP needs no context.
    devices[device].retainCount = vendor == Vendor::AMD ? 1 : 0;
  }
}

Status Driver::injectFailure(std::string_view name) {
  llvm::StringRef rule = setting("GPU_SIM_FAIL");
  llvm::SmallVector<llvm::StringRef> parts;
  rule.split(parts, ':');
  parts.resize(3);
  if (std::exchange(failureRule, rule.str()) != rule)
    callsBeforeFailure = numberIn(parts[1], 0);
  if (parts[0] != llvm::StringRef(name).split('_').first ||
      callsBeforeFailure-- > 0)
    return {};
  Code usual = parts[0].contains_insensitive("alloc") ? OutOfMemory : Unknown;
  return {static_cast<Code>(numberIn(parts[2], usual))};
}

int Driver::call(std::string_view name, int device,
                 const std::function<Status()> &body) {
  std::lock_guard lock(mutex);
  current = device;
  Status status = injectFailure(name);
  if (!status.failed() && !isInitialized && name != "cuInit" &&
      vendor == Vendor::NVIDIA)
    status = {NotInitialized, "cuInit has not been called"};
  if (!status.failed())
    status = body();
  if (!status.reason.empty())
    fmt::print(stderr, "gpu-sim: {}: {}\n", name, status.reason);
  return status.code;
}

int Driver::callOnDevice(std::string_view name, int device,
                         const std::function<Status()> &body) {
  return call(name, device, [&]() -> Status {
    if (checkDevice(device).failed() || devices[device].retainCount == 0)
      return {InvalidContext, "no live context is current"};
    return devices[device].fault ? Status{devices[device].fault} : body();
  });
}

Status Driver::checkDevice(int device) const {
  return {device >= 0 && device < deviceCount ? Success : InvalidDevice};
}

Status Driver::retain(int device) {
  Status status = checkDevice(device);
  if (!status.failed())
    ++devices[device].retainCount;
  return status;
}

Status Driver::release(int device) {
  if (checkDevice(device).failed() || devices[device].retainCount == 0)
    return {InvalidContext, "the context is not retained"};
  if (--devices[device].retainCount > 0)
    return {};
  auto isHeld = [&](const auto &entry) {
    return entry.second->device == device;
  };
  std::erase_if(streams, isHeld);
  std::erase_if(events, isHeld);
  std::erase_if(modules, isHeld);
  memory.releaseAll(device);
  devices[device] = {0, Success, std::make_shared<Stream>(Stream{device})};
  return {};
}

template <typename T>
Handle Driver::add(Table<T> &table, T object) {
  auto *handle = reinterpret_cast<Handle>(++lastHandle);
  table[handle] = std::make_shared<T>(std::move(object));
  return handle;
}

Status Driver::allocate(uint64_t *address, uint64_t size, bool isOnHost) {
  if (size == 0)
    return {InvalidValue, "the size is zero"};
  *address = memory.allocate(isOnHost ? Memory::kHost : current, size);
  return {*address == 0 ? OutOfMemory : Success};
}

Status Driver::free(uint64_t address, bool isOnHost) {
  if (memory.release(address, isOnHost))
    return {};
  return {InvalidValue, fmt::format("no allocation starts at {:#x}", address)};
}

Status Driver::copy(Copy kind, uint64_t target, uint64_t source, uint64_t size,
                    Handle handle) {
  std::shared_ptr<Stream> stream = findStream(handle);
  if (!stream)
    return badHandle("stream");
  auto isOnDevice = [&](uint64_t address, uint64_t bytes) {
    const Memory::Allocation *found = memory.find(address, bytes);
    return found && found->device != Memory::kHost;
  };
  auto suits = [&](uint64_t address, bool isHostSide) {
    return isHostSide ? !isOnDevice(address, 1) : isOnDevice(address, size);
  };
  if (size == 0)
    return {};
  if (!suits(source, kind == Copy::HostToDevice) ||
      !suits(target, kind == Copy::DeviceToHost))
    return {InvalidValue, "a range is not within a buffer of the right kind"};

  // Pageable memory is read at once, and a copy into it is waited for.
  bool isSourcePageable = !memory.find(source, size);
  bool isTargetPageable = !memory.find(target, size);
  std::string staged;
  if (isSourcePageable)
    staged.assign(reinterpret_cast<const char *>(source), size);
  Mark mark = enqueue(stream, [=, this]() -> Status {
    auto bytesAt = [&](uint64_t address) -> void * {
      const Memory::Allocation *found = memory.find(address, size);
      return found ? found->at(address) : nullptr;
    };
    const void *from = isSourcePageable ? staged.data() : bytesAt(source);
    void *to =
        isTargetPageable ? reinterpret_cast<void *>(target) : bytesAt(target);
    if (!from || !to)
      return {IllegalAddress, "a buffer was freed before its copy ran"};
    std::memmove(to, from, size);
    return {};
  });
  return isTargetPageable ? runUntil(mark) : Status();
}

std::shared_ptr<Driver::Stream> Driver::findStream(Handle stream) {
  // 1 and 2 name the legacy and the per-thread default stream.
  if (reinterpret_cast<uintptr_t>(stream) <= 2)
    return devices[current].defaultStream;
  auto found = streams.find(stream);
  bool isHere = found != streams.end() && found->second->device == current;
  return isHere ? found->second : nullptr;
}

Driver::Mark Driver::enqueue(const std::shared_ptr<Stream> &stream,
                             std::function<Status()> work) {
  auto endOf = [](const std::shared_ptr<Stream> &of) {
    return Mark{of, of->finished + of->pending.size()};
  };
  auto follow = [&](const std::shared_ptr<Stream> &other) {
    if (!other->pending.empty())
      stream->pending.emplace_back(
          [this, mark = endOf(other)] { return runUntil(mark); });
  };
  // The default stream and the blocking ones wait for each other.
  const std::shared_ptr<Stream> &defaultStream = devices[current].defaultStream;
  if (stream == defaultStream) {
    for (const auto &[handle, other] : streams)
      if (other->isBlocking && other->device == current)
        follow(other);
  } else if (stream->isBlocking) {
    follow(defaultStream);
  }
  stream->pending.push_back(std::move(work));
  return endOf(stream);
}

Status Driver::runUntil(const Mark &mark) {
  if (!mark.stream)
    return {};
  Stream &stream = *mark.stream;
  Code &fault = devices[stream.device].fault;
  while (stream.finished < mark.position && fault == Success) {
    std::function<Status()> work = std::move(stream.pending.front());
    stream.pending.pop_front();
    ++stream.finished;
    if (Status status = work(); status.failed()) {
      fault = status.code;
      return status;
    }
  }
  return {fault};
}

Status Driver::createStream(Handle *stream, bool isBlocking) {
  *stream = add(streams, {current, isBlocking});
  return {};
}

Status Driver::destroyStream(Handle stream) {
  if (!streams.contains(stream))
    return badHandle("stream");
  // Its work still happens, and nothing could wait for that later.
  Status status = synchronizeStream(stream);
  streams.erase(stream);
  return status;
}

Status Driver::synchronizeStream(Handle handle) {
  std::shared_ptr<Stream> stream = findStream(handle);
  if (!stream)
    return badHandle("stream");
  return runUntil(enqueue(stream, [] { return Status(); }));
}

Status Driver::waitForEvent(Handle handle, Handle event) {
  std::shared_ptr<Stream> stream = findStream(handle);
  if (!stream || !events.contains(event))
    return badHandle("stream or event");
  enqueue(stream,
          [this, mark = events[event]->mark] { return runUntil(mark); });
  return {};
}

Status Driver::createEvent(Handle *event, bool isTimed) {
  *event = add(events, {current, isTimed});
  return {};
}

Status Driver::destroyEvent(Handle event) {
  return events.erase(event) != 0 ? Status() : badHandle("event");
}

Status Driver::recordEvent(Handle handle, Handle streamHandle) {
  using Clock = std::chrono::steady_clock;
  std::shared_ptr<Stream> stream = findStream(streamHandle);
  if (!stream || !events.contains(handle) || events[handle]->device != current)
    return badHandle("stream or event");
  Event &event = *events[handle];
  event.wasQueried = false;
  event.time = std::make_shared<Clock::time_point>();
  event.mark = enqueue(stream, [time = event.time] {
    *time = Clock::now();
    return Status();
  });
  return {};
}

Status Driver::awaitEvent(Handle handle, bool waits) {
  if (!events.contains(handle))
    return badHandle("event");
  Event &event = *events[handle];
  bool isPending =
      event.mark.stream && event.mark.stream->finished < event.mark.position;
  if (!waits && isPending && !std::exchange(event.wasQueried, true))
    return {NotReady};
  return runUntil(event.mark);
}

Status Driver::elapsedTime(float *milliseconds, Handle start, Handle end) {
  for (Handle handle : {start, end}) {
    if (!events.contains(handle) || !events[handle]->isTimed ||
        !events[handle]->time)
      return badHandle("timed and recorded event");
    if (const Mark &mark = events[handle]->mark;
        mark.stream->finished < mark.position)
      return {NotReady};
  }
  *milliseconds = std::chrono::duration<float, std::milli>(*events[end]->time -
                                                           *events[start]->time)
                      .count();
  return {};
}

Status Driver::loadModule(Handle *module, const void *image) {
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

Status Driver::unloadModule(Handle module) {
  return modules.erase(module) != 0 ? Status() : badHandle("module");
}

Status Driver::getFunction(Handle *function, Handle handle, const char *name) {
  if (!modules.contains(handle))
    return badHandle("module");
  const std::shared_ptr<LoadedModule> &owner = modules[handle];
  auto kernel = owner->module.kernels.find(name);
  if (kernel == owner->module.kernels.end())
    return {NotFound};
  *function = add(functions, {owner->device, owner, &kernel->second});
  return {};
}

Driver::Function *Driver::findFunction(Handle function) {
  auto found = functions.find(function);
  bool isLive = found != functions.end() && !found->second->owner.expired() &&
                found->second->device == current;
  return isLive ? found->second.get() : nullptr;
}

Status Driver::getFunctionAttribute(int *value, int attribute, Handle handle) {
  Function *function = findFunction(handle);
  if (!function)
    return badHandle("function");
  if (attribute != 0 && attribute != 1)
    return {InvalidValue, "only the block size and local memory are simulated"};
  *value = attribute == 0 ? function->kernel->maxThreads
                          : function->kernel->sharedBytes;
  return {};
}

Status Driver::suggestBlockSize(int *blocks, int *threads, Handle function,
                                int limit) {
  // No power of two, as on several real chips.
  constexpr int kBestThreads = 768;
  Status status = getFunctionAttribute(threads, 0, function);
  *threads =
      std::min({*threads, kBestThreads, limit > 0 ? limit : kBestThreads});
  *blocks = 16;
  return status;
}

Status Driver::checkGeometry(const Kernel &kernel, Size3 grid,
                             Size3 block) const {
  uint64_t threads = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    bool fits = grid[axis] >= 1 && grid[axis] <= limits.grid[axis] &&
                block[axis] >= 1 && block[axis] <= limits.block[axis] &&
                (vendor == Vendor::NVIDIA ||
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

Status Driver::packArguments(const Kernel &kernel, void **parameters,
                             void **extra,
                             std::vector<std::byte> &block) const {
  block.resize(kernel.argumentBytes());
  if (parameters && !extra) {
    for (const Kernel::Parameter &parameter : kernel.parameters)
      std::memcpy(&block[parameter.offset], *parameters++, parameter.size);
    return {};
  }
  if (!parameters && !extra && block.empty())
    return {};
  auto isMark = [&](int position, uintptr_t mark) {
    return reinterpret_cast<uintptr_t>(extra[position]) == mark;
  };
  if (parameters || !extra || !isMark(0, 1) || !isMark(2, 2) ||
      !isMark(4, vendor == Vendor::AMD ? 3 : 0))
    return {InvalidValue, "needs either parameters or a well-formed extra"};
  size_t size = *static_cast<size_t *>(extra[3]);
  if (size != block.size())
    return {size > block.size() ? OutOfResources : InvalidValue,
            fmt::format("{} takes {} bytes of arguments, not {}", kernel.name,
                        block.size(), size)};
  std::copy_n(static_cast<std::byte *>(extra[1]), size, block.begin());
  return {};
}

Status Driver::launch(Handle handle, Size3 grid, Size3 block,
                      unsigned sharedBytes, Handle streamHandle,
                      void **parameters, void **extra) {
  Function *function = findFunction(handle);
  std::shared_ptr<Stream> stream = findStream(streamHandle);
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
    std::string log = setting("GPU_SIM_SECTORS").str();
    Traffic traffic;
    Status status = run({owner->module, *callee.kernel, memory, callee.device,
                         limits.warpSize, grid, block, arguments.data()},
                        log.empty() ? nullptr : &traffic);
    if (!log.empty())
      std::ofstream(log, std::ios::app) << fmt::format(
          "{} {} {}\n", callee.kernel->name, traffic.touched, traffic.least);
    return status;
  });
  return {};
}

} // namespace multiramp::sim
