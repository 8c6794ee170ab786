#include "tools/bindings/c/Handles.h"

using namespace multiramp;
using namespace multiramp::capi;

MULTIRAMP_HANDLE(MrDeviceList, std::vector<multiramp::DeviceInfo>);

static_assert(MR_FEATURE_LOCAL_ATOMICS64 ==
              1 << static_cast<int>(Feature::LocalAtomics64));

namespace {
class CallerPool : public ThreadPool {
public:
  explicit CallerPool(const MrDeviceOptions &options)
      : run(options.parallelFor), release(options.releasePool),
        pool(options.pool) {}
  ~CallerPool() override {
    if (release)
      release(pool);
  }

  void parallelFor(int64_t count, Body body, void *closure) override {
    run(pool, count, body, closure);
  }

private:
  decltype(MrDeviceOptions::parallelFor) run;
  decltype(MrDeviceOptions::releasePool) release;
  void *pool;
};
} // namespace

static MrDeviceInfo exportInfo(const DeviceInfo &info) {
  uint64_t features = 0;
  for (Feature feature : info.features.list())
    features |= uint64_t{1} << static_cast<unsigned>(feature);
  return {.backend = info.backend.c_str(),
          .index = info.index,
          .name = info.name.c_str(),
          .target = info.target.c_str(),
          .features = features,
          .maxGroupSize = exportSize(info.limits.maxGroupSize),
          .maxGroupCount = exportSize(info.limits.maxGroupCount),
          .maxGroupItems = info.limits.maxGroupItems,
          .maxLocalBytes = info.limits.maxLocalBytes,
          .maxBufferBytes = info.limits.maxBufferBytes,
          .subgroupWidth = info.limits.subgroupWidth,
          .maxLoopIterations = info.limits.maxLoopIterations};
}

MrError *mrDeviceListCreate(const char *backend, MrDeviceList **list) {
  return create(list, [&]() -> Made<MrDeviceList> {
    return backend ? Device::list(backend) : Device::list();
  });
}

size_t mrDeviceListGetCount(const MrDeviceList *list) {
  return list ? unwrap(list).size() : 0;
}

MrError *mrDeviceListGetInfo(const MrDeviceList *list, size_t index,
                             MrDeviceInfo *info) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(list, info);
    MULTIRAMP_LET(found, elementAt(unwrap(list), index, "device"));
    return writeStruct(info, exportInfo(*found));
  });
}

void mrDeviceListDestroy(MrDeviceList *list) { destroy(list); }

MrError *mrDeviceOpen(const char *name, const MrDeviceOptions *options,
                      MrDevice **device) {
  return create(device, [&]() -> Made<MrDevice> {
    MULTIRAMP_LET(given, readStruct(options));
    DeviceOptions chosen = {.threads = given.threads};
    if (given.parallelFor)
      chosen.threadPool = std::make_shared<CallerPool>(given);
    MULTIRAMP_REQUIRE(name);
    readLimit(given.maxPooledBytes, chosen.maxPooledBytes);
    MULTIRAMP_LET(settings, readSettings(given.settings, given.settingCount));
    chosen.backend = std::move(settings);
    return Device::open(name, chosen);
  });
}

MrError *mrDeviceGetInfo(const MrDevice *device, MrDeviceInfo *info) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(device, info);
    return writeStruct(info, exportInfo(unwrap(device).getInfo()));
  });
}

MrError *mrDeviceGetMemoryStatistics(const MrDevice *device,
                                     MrMemoryStatistics *statistics) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(device, statistics);
    MemoryStatistics memory = unwrap(device).getMemoryStatistics();
    return writeStruct(statistics, {.usedBytes = memory.usedBytes,
                                    .pooledBytes = memory.pooledBytes,
                                    .allocations = memory.allocations});
  });
}

void mrDeviceDestroy(MrDevice *device) { destroy(device); }

MrError *mrBufferAllocate(const MrDevice *device, const MrLayout *layout,
                          MrBuffer **buffer) {
  return create(buffer, [&]() -> Made<MrBuffer> {
    MULTIRAMP_REQUIRE(device, layout);
    MULTIRAMP_LET(read, readLayout(*layout));
    return unwrap(device).allocate(std::move(read));
  });
}

MrError *mrBufferWrap(const MrDevice *device, uint64_t address,
                      const MrLayout *layout, MrBuffer **buffer) {
  return create(buffer, [&]() -> Made<MrBuffer> {
    MULTIRAMP_REQUIRE(device, layout);
    MULTIRAMP_LET(read, readLayout(*layout));
    return unwrap(device).wrap(address, std::move(read));
  });
}

MrError *mrBufferWrapDLPack(const MrDevice *device, const void *tensor,
                            MrBuffer **buffer) {
  return create(buffer, [&]() -> Made<MrBuffer> {
    MULTIRAMP_REQUIRE(device, tensor);
    return unwrap(device).wrapDLPack(tensor);
  });
}

MrError *mrBufferCreateView(const MrBuffer *buffer, int64_t offset,
                            const MrLayout *layout, MrBuffer **view) {
  return create(view, [&]() -> Made<MrBuffer> {
    MULTIRAMP_REQUIRE(buffer, layout);
    MULTIRAMP_LET(read, readLayout(*layout));
    return unwrap(buffer).view(offset, std::move(read));
  });
}

MrError *mrBufferGetLayout(const MrBuffer *buffer, MrLayout *layout) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(buffer, layout);
    const Layout &own = unwrap(buffer).getLayout();
    *layout = exportLayout(own.type, own.sign, own.sizes, own.strides);
    return {};
  });
}

MrError *mrBufferRead(const MrBuffer *buffer, void *destination, size_t size) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(buffer);
    MULTIRAMP_LET(bytes, readArray(static_cast<std::byte *>(destination), size,
                                   "destination"));
    return unwrap(buffer).readBytes(bytes);
  });
}

MrError *mrBufferWrite(const MrBuffer *buffer, const void *source,
                       size_t size) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(buffer);
    MULTIRAMP_LET(bytes, readArray(static_cast<const std::byte *>(source), size,
                                   "source"));
    return unwrap(buffer).writeBytes(bytes);
  });
}

void mrBufferDestroy(MrBuffer *buffer) { destroy(buffer); }
