#include "lib/Runtime/CPU/Driver.h"

#include "lib/Runtime/CPU/Module.h"
#include "lib/Runtime/CPU/Threads.h"
#include "lib/Support/Errors.h"

#include <charconv>
#include <cstdlib>
#include <cstring>

namespace multiramp::cpu {
namespace {

DeviceInfo describeHost() {
  constexpr int64_t manyGroups = INT32_MAX;
  return {.backend = "cpu",
          .name = "host CPU",
          .target = "host",
          .limits = {.maxGroupSize = {1024, 1024, 1024},
                     .maxGroupCount = {manyGroups, manyGroups, manyGroups},
                     .maxGroupItems = 1024,
                     .maxLocalBytes = int64_t{1} << 20,
                     .maxBufferBytes = int64_t{1} << 47},
          .features = {Feature::Int8, Feature::Int16, Feature::Float16,
                       Feature::Float64, Feature::Storage8, Feature::Storage16,
                       Feature::Atomics32, Feature::Atomics64}};
}

class CpuMemory : public backend::Memory {
public:
  CpuMemory(void *data, bool isOwned) : data(data), isOwned(isOwned) {}
  ~CpuMemory() override {
    if (isOwned)
      std::free(data);
  }

  uint64_t getAddress() const override {
    return reinterpret_cast<uintptr_t>(data);
  }
  std::byte *getHostPointer() const override {
    return static_cast<std::byte *>(data);
  }

private:
  void *data;
  bool isOwned;
};

class CpuStream : public backend::Stream {
public:
  explicit CpuStream(int64_t maxScratchBytes) : scratch(maxScratchBytes) {}

  std::optional<backend::CallFailure> call(const backend::Module &module,
                                           std::span<const std::byte> arguments,
                                           int64_t &dispatches) override {
    return static_cast<const CpuModule &>(module).call(arguments, dispatches,
                                                       scratch);
  }

  Result<void> dispatch(const backend::Dispatch &dispatch) override {
    MULTIRAMP_TRY(backend::checkOptions(dispatch.options));
    return static_cast<const CpuModule &>(dispatch.module)
        .run(dispatch.kernel, dispatch.groupCount, dispatch.groupSize,
             dispatch.arguments.data());
  }

  Result<void> copy(backend::Range source,
                    backend::Range destination) override {
    std::memcpy(destination.memory->getHostPointer() + destination.offset,
                source.memory->getHostPointer() + source.offset, source.bytes);
    return {};
  }

  void barrier() override {}

  Result<std::unique_ptr<backend::Submission>> submit(bool) override {
    return makeError("the CPU has no batches to submit");
  }

private:
  ScratchMemory scratch;
};

Result<int64_t> readScratchBytes(const BackendOptions &options) {
  MULTIRAMP_TRY(backend::checkOptions(options, {"scratch_bytes"}));
  auto given = options.find("scratch_bytes");
  if (given == options.end())
    return ScratchMemory::kDefaultKeptBytes;
  const std::string &text = given->second;
  const char *end = text.data() + text.size();
  int64_t bytes = 0;
  auto [stop, code] = std::from_chars(text.data(), end, bytes);
  if (code != std::errc() || stop != end || bytes < 0)
    return makeError(
        "the option scratch_bytes is '{}', which is no number of bytes", text);
  return bytes;
}

class CpuBackend : public backend::Backend {
public:
  explicit CpuBackend(const DeviceOptions &options)
      : resources{describeHost().limits,
                  options.threadPool ? options.threadPool
                                     : createThreadPool(options.threads)} {}

  DeviceInfo getInfo() const override { return describeHost(); }
  bool isImmediate() const override { return true; }

  Result<std::unique_ptr<backend::Memory>>
  allocate(int64_t bytes, backend::MemoryKind) override {
    void *data = allocateAligned(bytes);
    if (!data)
      return makeError("out of host memory");
    return {std::make_unique<CpuMemory>(data, /*isOwned=*/true)};
  }

  Result<std::unique_ptr<backend::Memory>> wrap(uint64_t address,
                                                int64_t) override {
    return {std::make_unique<CpuMemory>(reinterpret_cast<void *>(address),
                                        /*isOwned=*/false)};
  }

  Result<std::unique_ptr<backend::Module>>
  load(const Artifact &artifact, const LoadOptions &options) override {
    MULTIRAMP_TRY(backend::checkOptions(options.backend));
    return CpuModule::load(resources, artifact, options.linkedCode);
  }

  Result<std::unique_ptr<backend::Stream>>
  createStream(const BackendOptions &options) override {
    MULTIRAMP_LET(scratchBytes, readScratchBytes(options));
    return {std::make_unique<CpuStream>(scratchBytes)};
  }

private:
  CpuResources resources;
};

} // namespace

Result<std::vector<DeviceInfo>> CpuDriver::listDevices() {
  return std::vector{describeHost()};
}

Result<std::unique_ptr<backend::Backend>>
CpuDriver::open(unsigned, const DeviceOptions &options) {
  MULTIRAMP_TRY(backend::checkOptions(options.backend));
  return {std::make_unique<CpuBackend>(options)};
}

} // namespace multiramp::cpu
