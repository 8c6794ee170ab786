// The Vulkan back end on a real driver, seen and disturbed through the shim.

#include "lib/Runtime/Vulkan/Driver.h"
#include "test/Unit/Runtime/Support/ExternalKernel.h"
#include "test/Unit/Runtime/Support/NativeKernels.h"
#include "test/Unit/Runtime/Support/VulkanShim.h"
#include "test/Unit/Template.h"

#include <set>

namespace multiramp::test {
namespace {

const DeviceOptions kStaged = {.backend = {{"staging", "always"}}};

class Vulkan : public testing::Test {
protected:
  /// Keeps the driver's libraries loaded, which makes each start far quicker.
  static void SetUpTestSuite() { must(Device::list("vulkan")); }

  /// Comes after any edits to what the device reports.
  void open(const DeviceOptions &options = {}) {
    device = must(Device::open(driver, 0, options));
    queue = must(device->createQueue());
    kernel = must(device->load(makeExternalAdd()));
  }
  Buffer make(const Ints &values) { return must(device->upload(values)); }
  void add(const Buffer &in, const Buffer &out, int32_t addend) {
    must(launchAdd(*queue, kernel, in, out, addend));
  }
  void failEvery(std::string_view function, VkResult code) {
    shim.inject = [=](std::string_view name) {
      return name == function ? code : VK_SUCCESS;
    };
  }
  void editLimits(const std::function<void(VkPhysicalDeviceLimits &)> &change) {
    shim.edit<VkPhysicalDeviceProperties>("vkGetPhysicalDeviceProperties",
                                          [=](auto &p) { change(p.limits); });
  }
  /// Edits the struct of `type` in the chain of the device's features.
  template <typename T>
  void editFeatures(VkStructureType type,
                    const std::function<void(T &)> &change) {
    shim.edit<VkBaseOutStructure>(
        "vkGetPhysicalDeviceFeatures2", [=](VkBaseOutStructure &first) {
          for (VkBaseOutStructure *link = &first; link; link = link->pNext)
            if (link->sType == type)
              change(*reinterpret_cast<T *>(link));
        });
  }

  VulkanShim shim;
  vulkan::Driver driver{VulkanShim::getAddress};
  std::optional<Device> device;
  std::optional<Queue> queue;
  Kernel kernel;
};

TEST_F(Vulkan, RecordsBarriersOnlyBetweenConflictsAndSubmitsOnce) {
  open();
  Buffer a = make(iota(8)), b = make(Ints(8)), c = make(Ints(8));
  add(a, b, 1);
  add(a, c, 2);
  add(b, a, 3);
  EXPECT_EQ(readInts(a), iota(8, 4));
  std::string commands;
  for (std::string_view call : shim.calls)
    commands += call == "vkCmdDispatch"          ? "D"
                : call == "vkCmdPipelineBarrier" ? "|"
                : call == "vkQueueSubmit"        ? "S"
                                                 : "";
  // The outer two order the batch after earlier ones and before the host.
  EXPECT_EQ(commands, "|DD|D|S");
}

TEST_F(Vulkan, ABatchMayOutgrowTheDescriptorPool) {
  open();
  Buffer a = make(iota(8));
  for (int n = 0; n < 200; ++n)
    add(a, a, 1);
  EXPECT_EQ(readInts(a), iota(8, 200));
  EXPECT_EQ(queue->getStatistics().submits, 4);
}

TEST_F(Vulkan, ReusesItsObjectsFromBatchToBatch) {
  open(kStaged);
  auto round = [&] {
    Buffer a = make(iota(8));
    add(a, a, 1);
    EXPECT_EQ(readInts(a), iota(8, 1));
  };
  for (int n = 0; n < 50; ++n)
    round();
  EXPECT_LE(shim.count("vkCreateCommandPool"), 3);
  EXPECT_LE(shim.count("vkAllocateMemory"), 3);
  EXPECT_EQ(shim.count("vkCreateComputePipelines"), 1);
}

TEST_F(Vulkan, ADiscreteGpuGetsStagedTransfers) {
  shim.edit<VkPhysicalDeviceProperties>(
      "vkGetPhysicalDeviceProperties",
      [](auto &p) { p.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU; });
  open();
  Buffer a = make(iota(8));
  add(a, a, 1);
  EXPECT_EQ(readInts(a), iota(8, 1));
  EXPECT_EQ(shim.count("vkCmdCopyBuffer"), 2);
  EXPECT_EQ(queue->getStatistics(), (QueueStatistics{1, 1, 0}));
}

TEST_F(Vulkan, AnExternalKernelTakesTheGroupSizesThatItAllows) {
  open();
  Ints out(24);
  must(queue->launch(kernel, Grid::ndrange({24}, Size3{12}),
                     {iota(24), out, 2}));
  EXPECT_EQ(out, iota(24, 2));
  EXPECT_ERROR(queue->launch(kernel, Grid::groups({1}, {2, 2}), {out, out, 2}),
               "has the group size 2x1x1, not 2x2x1");
}

/// The group size is `width` by 1 by 1, by `LocalSizeId`.
Artifact makeAddWithSizeIds(const std::string &width) {
  std::string text =
      fill(kAddAssembly,
           {{"OpExecutionMode %main LocalSize 1 1 1",
             "OpExecutionModeId %main LocalSizeId " + width + " %one %one"},
            {"OpDecorate %size BuiltIn WorkgroupSize", ""},
            {"%size = OpSpecConstantComposite %Int3 %width %one %one",
             "%eight = OpConstant %Int 8 "
             "%twice = OpSpecConstantOp %Int IAdd %width %width"}});
  return makeExternalAdd(assemble(text, SPV_ENV_VULKAN_1_3));
}

TEST_F(Vulkan, ChecksAGroupSizeThatIsGivenByIds) {
  open();
  Ints out(24);
  auto launch = [&](const std::string &width, Size3 size) {
    out.assign(24, 0);
    return queue->launch(must(device->load(makeAddWithSizeIds(width))),
                         Grid::ndrange({24}, size), {iota(24), out, 2});
  };
  must(launch("%eight", {8}));
  EXPECT_EQ(out, iota(24, 2));
  must(launch("%width", {12}));
  EXPECT_EQ(out, iota(24, 2));
  EXPECT_ERROR(launch("%eight", {4}), "has the group size 8x1x1, not 4x1x1");
  EXPECT_ERROR(launch("%width", {4, 2}), "has the group size 4x1x1, not 4x2x1");
  EXPECT_ERROR(launch("%twice", {4}), "must state its group size");

  Artifact fixed = makeAddWithSizeIds("%width");
  fixed.kernels[0].groupSize = Size3{4};
  EXPECT_ERROR(device->load(fixed), "has the group size 1x1x1, not 4x1x1");
}

TEST_F(Vulkan, AGroupSizeByIdsNeedsMaintenance4) {
  editFeatures<VkPhysicalDeviceMaintenance4Features>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES,
      [](auto &f) { f.maintenance4 = false; });
  open();
  EXPECT_ERROR(device->load(makeAddWithSizeIds("%eight")),
               "needs maintenance4");
}

/// A kernel with one 64-bit atomic on `pointer`, `%local` or `%global`.
Artifact makeWideAtomic(const std::string &pointer) {
  return Artifact::external(
      "vulkan",
      assemble(R"(
        OpCapability Shader
        OpCapability Int64
        OpCapability Int64Atomics
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %local %buffer
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %Block Block
        OpMemberDecorate %Block 0 Offset 0
        OpDecorate %buffer DescriptorSet 0
        OpDecorate %buffer Binding 0
        %Void = OpTypeVoid
        %Main = OpTypeFunction %Void
        %Int = OpTypeInt 32 0
        %Long = OpTypeInt 64 0
        %Block = OpTypeStruct %Long
        %BlockPointer = OpTypePointer StorageBuffer %Block
        %GlobalPointer = OpTypePointer StorageBuffer %Long
        %LocalPointer = OpTypePointer Workgroup %Long
        %zero = OpConstant %Int 0
        %group = OpConstant %Int 2
        %one = OpConstant %Long 1
        %local = OpVariable %LocalPointer Workgroup
        %buffer = OpVariable %BlockPointer StorageBuffer
        %main = OpFunction %Void None %Main
        %entry = OpLabel
        %global = OpAccessChain %GlobalPointer %buffer %zero
        %old = OpAtomicIAdd %Long )" +
               pointer + " %group %zero %one OpReturn OpFunctionEnd"),
      "main",
      {Parameter::buffer("sum", ElementType::I64, 0, Access::ReadWrite)},
      Size3{});
}

TEST_F(Vulkan, WideAtomicsOnBuffersDoNotNeedThoseOnLocalMemory) {
  editFeatures<VkPhysicalDeviceVulkan12Features>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      [](auto &f) { f.shaderSharedInt64Atomics = false; });
  open();
  const FeatureSet &features = device->getInfo().features;
  EXPECT_TRUE(features.has(Feature::BufferAtomics64));
  EXPECT_FALSE(features.has(Feature::LocalAtomics64));
  EXPECT_FALSE(features.has(Feature::Atomics64));

  Artifact onBuffer = makeWideAtomic("%global");
  onBuffer.kernels[0].features = {Feature::BufferAtomics64};
  int64_t sum = int64_t{1} << 40;
  must(queue->launch(must(device->load(onBuffer)), Grid::groups({5}, {1}),
                     {&sum}));
  EXPECT_EQ(sum, (int64_t{1} << 40) + 5);
  EXPECT_ERROR(device->load(makeWideAtomic("%local")),
               "needs shaderSharedInt64Atomics");
}

TEST_F(Vulkan, EachWayForAnExternalKernelToBeWrongHasItsMessage) {
  shim.edit<VkPhysicalDeviceFeatures2>(
      "vkGetPhysicalDeviceFeatures2",
      [](auto &f) { f.features.shaderFloat64 = false; });
  open();
  std::string code = assembleAdd();
  EXPECT_ERROR(Artifact::externalFile("vulkan", "no such.spv", "main", {}, {}),
               "cannot read 'no such.spv'");
  EXPECT_ERROR(device->load(makeExternalAdd("#version 450")), "not a SPIR-V");
  for (size_t bytes = 0; bytes < code.size(); ++bytes)
    EXPECT_FALSE(device->load(makeExternalAdd(code.substr(0, bytes)))) << bytes;
  EXPECT_ERROR(device->load(Artifact::external("vulkan", code, "f", {}, {})),
               "no compute entry point 'f'");
  EXPECT_ERROR(device->load(Artifact::external("vulkan", code, "main", {}, {})),
               "more than the 0 buffers");
  EXPECT_ERROR(
      device->load(makeExternalAdd(assembleAdd("OpCapability Float64"))),
      "needs shaderFloat64");
  EXPECT_FALSE(device->getInfo().features.has(Feature::Float64));
  failEvery("vkCreateShaderModule", VK_ERROR_INVALID_SHADER_NV);
  EXPECT_ERROR(
      device->load(makeExternalAdd()),
      "the driver rejected kernel 'main': vkCreateShaderModule failed");
}

TEST_F(Vulkan, RefusesWhatExceedsTheLeastLimitsOfTheStandard) {
  editLimits([](VkPhysicalDeviceLimits &limits) {
    std::ranges::copy(std::array{128, 128, 64}, limits.maxComputeWorkGroupSize);
    std::ranges::fill(limits.maxComputeWorkGroupCount, 65535);
    limits.maxComputeWorkGroupInvocations = 128;
    limits.maxComputeSharedMemorySize = 16384;
    limits.maxPerStageDescriptorStorageBuffers = 4;
    limits.maxStorageBufferRange = 1 << 27;
    limits.minStorageBufferOffsetAlignment = 256;
  });
  open();
  Buffer a = make(iota(256));
  auto launch = [&](Size3 count, Size3 size, const Buffer &buffer) {
    return queue->launch(kernel, Grid::groups(count, size), {buffer, a, 1});
  };
  EXPECT_ERROR(launch({65536}, {1}, a), "limit of 65535x65535x65535");
  EXPECT_ERROR(launch({1, 1, 65536}, {1}, a), "limit of 65535x65535x65535");
  EXPECT_ERROR(launch({1}, {129}, a), "limit of 128x128x64");
  EXPECT_ERROR(launch({1}, {1, 1, 65}, a), "limit of 128x128x64");
  EXPECT_ERROR(launch({1}, {16, 16}, a), "limit of 128 work-items");
  EXPECT_ERROR(launch({1}, {1}, slice(a, 4, 4)), "a multiple of 256");
  EXPECT_ERROR(
      launch({1}, {1},
             must(device->allocate(ElementType::I32, {(1 << 25) + 1}))),
      "limit for a binding is 134217728");
  EXPECT_ERROR(device->allocate(ElementType::I8, {int64_t{1} << 50}), "limit");
  EXPECT_ERROR(
      device->load(Artifact::external(
          "vulkan", assembleAdd(), "main",
          {5, Parameter::buffer("", ElementType::I32, 1, Access::Read)}, {})),
      "takes 5 buffers, and the device's limit is 4");
  EXPECT_EQ(shim.count("vkCmdDispatch"), 0);

  must(queue->launch(kernel, Grid::ndrange({256}), {a, a, 1}));
  EXPECT_EQ(readInts(a), iota(256, 1));
}

TEST_F(Vulkan, CountsItsAllocations) {
  editLimits([](auto &limits) { limits.maxMemoryAllocationCount = 2; });
  open();
  auto allocateLarge = [&](int64_t mebibytes) {
    return device->allocate(ElementType::I8, {mebibytes << 20});
  };
  Buffer a = must(allocateLarge(33)), b = must(allocateLarge(34));
  EXPECT_ERROR(allocateLarge(35), "limit is 2 allocations");
  b.release();
  must(allocateLarge(35));
}

TEST_F(Vulkan, ManyBuffersShareFewAllocationsAndNoByte) {
  editLimits([](auto &limits) { limits.maxMemoryAllocationCount = 16; });
  open(kStaged);
  // NOLINTNEXTLINE(bugprone-random-generator-seed): each run must be the same.
  std::mt19937 random(1);
  std::vector<std::pair<Buffer, Ints>> live(5000);
  for (int32_t round = 0; round < 7000; ++round) {
    Ints values = iota(1 + (random() % 500), round);
    live[round < 5000 ? round : random() % live.size()] = {make(values),
                                                           values};
  }
  add(live[4321].first, live[4321].first, 1);
  for (int32_t &value : live[4321].second)
    ++value;
  for (const auto &[buffer, values] : live)
    ASSERT_EQ(readInts(buffer), values);
}

TEST_F(Vulkan, FreedRangesJoinAndEmptyBlocksGo) {
  open({.maxPooledBytes = 0});
  auto allocate = [&](int64_t kibibytes) {
    return must(device->allocate(ElementType::I8, {kibibytes << 10}));
  };
  std::vector<Buffer> quarters(4);
  std::ranges::generate(quarters, [&] { return allocate(256); });
  for (size_t k : {0, 2, 1})
    quarters[k].release();
  Buffer joined = allocate(768);
  EXPECT_EQ(shim.count("vkAllocateMemory"), 1);
  joined.release();
  EXPECT_EQ(shim.count("vkFreeMemory"), 0);
  quarters[3].release();
  EXPECT_EQ(shim.count("vkFreeMemory"), 1);
}

TEST_F(Vulkan, AsksForPortableDevicesOnlyIfTheLoaderKnowsThem) {
  must(driver.listDevices());
  EXPECT_EQ(shim.instanceFlags,
            VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR);
  shim.inject = [](std::string_view name) {
    // Returns at once, with an empty list.
    return name == "vkEnumerateInstanceExtensionProperties" ? VK_INCOMPLETE
                                                            : VK_SUCCESS;
  };
  must(vulkan::Driver(VulkanShim::getAddress).listDevices());
  EXPECT_EQ(shim.instanceFlags, 0U);
}

TEST_F(Vulkan, NamesAMissingLoader) {
  vulkan::Driver missing("libvulkan-absent.so");
  EXPECT_ERROR(Device::open(missing, 0), "libvulkan-absent.so");
}

TEST_F(Vulkan, RemembersThatThereIsNoDriver) {
  failEvery("vkCreateInstance", VK_ERROR_INCOMPATIBLE_DRIVER);
  EXPECT_ERROR(Device::open(driver, 0), "no Vulkan driver is installed");
  shim.inject = nullptr;
  EXPECT_ERROR(Device::open(driver, 0), "VK_ERROR_INCOMPATIBLE_DRIVER");
  EXPECT_EQ(shim.count("vkCreateInstance"), 1);
}

TEST_F(Vulkan, SaysWhyNoDeviceIsUsable) {
  shim.edit<VkPhysicalDeviceFeatures2>(
      "vkGetPhysicalDeviceFeatures2",
      [](auto &f) { f.features.shaderInt64 = false; });
  EXPECT_ERROR(Device::open(driver, 0), "found no Vulkan device");
  EXPECT_ERROR(Device::open(driver, 0), "it lacks shaderInt64");
  EXPECT_EQ(shim.liveObjects, 0);
}

TEST_F(Vulkan, ReportsNoSuitableMemoryType) {
  shim.edit<VkMemoryRequirements>("vkGetBufferMemoryRequirements",
                                  [](auto &r) { r.memoryTypeBits = 0; });
  open();
  EXPECT_ERROR(device->upload(iota(4)), "no suitable memory type");
}

TEST_F(Vulkan, ReportsOutOfMemoryAndGoesOn) {
  open();
  failEvery("vkAllocateMemory", VK_ERROR_OUT_OF_DEVICE_MEMORY);
  EXPECT_ERROR(device->upload(iota(4)),
               "vkAllocateMemory failed with VK_ERROR_OUT_OF_DEVICE_MEMORY");
  shim.inject = nullptr;
  EXPECT_EQ(readInts(make(iota(4))), iota(4));
}

TEST_F(Vulkan, ALostDeviceStaysLost) {
  open();
  Buffer a = make(iota(4)), b = make(iota(4)), untouched = make(iota(4));
  add(a, a, 1);
  must(queue->flush());
  add(b, b, 1);
  failEvery("vkWaitForFences", VK_ERROR_DEVICE_LOST);
  EXPECT_ERROR(a.read<int32_t>(),
               "vkWaitForFences failed with VK_ERROR_DEVICE_LOST");
  shim.inject = nullptr;
  EXPECT_ERROR(b.read<int32_t>(), "the device was lost");
  EXPECT_ERROR(untouched.read<int32_t>(), "the device was lost");
  EXPECT_ERROR(device->upload(iota(999)), "the device was lost");
  open();
  EXPECT_EQ(readInts(make(iota(4))), iota(4));
}

/// Touches every driver call that can fail, and gives the result read back.
Result<Ints> runScenario(const DeviceOptions &options) {
  vulkan::Driver driver(VulkanShim::getAddress);
  MULTIRAMP_LET(device, Device::open(driver, 0, options));
  MULTIRAMP_LET(queue, device.createQueue());
  MULTIRAMP_LET(kernel, device.load(makeExternalAdd()));
  MULTIRAMP_LET(a, device.upload(iota(4)));
  for (int round = 1; round <= 2; ++round) {
    MULTIRAMP_TRY(launchAdd(queue, kernel, a, a, 1));
    Result<Event> event = queue.record();
    // Whatever became of the batch, the buffer is right or it is an error.
    Result<Ints> values = a.read<int32_t>();
    if (values)
      EXPECT_EQ(*values, iota(4, round));
    MULTIRAMP_TRY(event);
    MULTIRAMP_TRY(values);
    MULTIRAMP_TRY(queue.sync());
  }
  return a.read<int32_t>();
}

TEST_F(Vulkan, SurvivesTheFailureOfEachCallInTurn) {
  std::set<std::string_view> failed;
  for (int turn = 0;; ++turn) {
    std::string_view victim;
    shim.inject = [&, calls = 0](std::string_view name) mutable {
      // If polls worked, the later calls would depend on timing.
      if (name == "vkGetFenceStatus")
        return VK_ERROR_OUT_OF_HOST_MEMORY;
      if (calls++ != turn)
        return VK_SUCCESS;
      failed.insert(victim = name);
      return VK_ERROR_OUT_OF_HOST_MEMORY;
    };
    Result<Ints> outcome = runScenario(kStaged);
    ASSERT_EQ(shim.liveObjects, 0) << victim;
    if (outcome)
      EXPECT_EQ(*outcome, iota(4, 2)) << victim;
    if (victim.empty()) {
      must(outcome);
      break;
    }
    // An allocation is tried a second time, and another device may do.
    bool mayRecover = victim.ends_with("Memory") ||
                      victim == "vkCreateBuffer" ||
                      victim == "vkEnumerateDeviceExtensionProperties";
    if (!outcome || !mayRecover)
      EXPECT_ERROR(outcome, std::string(victim) +
                                " failed with VK_ERROR_OUT_OF_HOST_MEMORY");
  }
  EXPECT_GE(failed.size(), 28U) << testing::PrintToString(failed);
}

TEST(VulkanDeathTest, TheProcessMayExitWithLiveHandlesAndPendingWork) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto exitWithGlobals = [] {
    // Made before the driver's own globals, and so destroyed after them.
    static std::optional<Queue> queue;
    static Buffer buffer;
    Device device = must(Device::open("vulkan"));
    queue = must(device.createQueue());
    buffer = must(device.upload(iota(60000)));
    Kernel kernel = must(device.load(makeExternalAdd()));
    must(launchAdd(*queue, kernel, buffer, buffer, 1));
    must(queue->flush());
    must(launchAdd(*queue, kernel, buffer, buffer, 1));
  };
  // Once exit has begun, the runtime leaves the driver's objects alone, which a
  // sanitizer takes for leaks. Only the child reads this.
  setenv("LSAN_OPTIONS", "detect_leaks=0", /*overwrite=*/1);
  EXPECT_EXIT((exitWithGlobals(), std::exit(0)), testing::ExitedWithCode(0),
              "");
  unsetenv("LSAN_OPTIONS");
}

/// Run on its own, to show that the validation layer is on and can object.
TEST_F(Vulkan, DISABLED_AFalseSignatureTripsTheValidationLayer) {
  open();
  Artifact artifact = makeExternalAdd();
  artifact.signature.parameters[1].access = Access::Read;
  kernel = must(device->load(artifact));
  Buffer a = make(iota(4)), b = make(iota(4));
  add(a, b, 1);
  add(b, a, 1);
  EXPECT_EQ(queue->getStatistics().barriers, 0);
}

} // namespace
} // namespace multiramp::test
