#include "lib/Runtime/Vulkan/Context.h"

#include "lib/Support/Fork.h"

#include <cstdlib>

namespace multiramp::vulkan {
namespace {

/// A handle in a global variable may outlive the driver's own globals, and work
/// in flight would run on while those are destroyed. Exit handlers run in
/// reverse order, so one registered after the driver has started still finds it
/// whole: it waits for each open device, and cuts it off from the driver.
class ExitGuard {
public:
  static ExitGuard &get() {
    static ExitGuard &guard = *new ExitGuard;
    return guard;
  }

  void add(Context *context) {
    std::lock_guard lock(mutex);
    contexts.push_back(context);
  }
  void remove(Context *context) {
    std::lock_guard lock(mutex);
    std::erase(contexts, context);
  }

private:
  ExitGuard() {
    std::atexit([] { get().disconnectAll(); });
  }

  void disconnectAll() {
    // In a forked child, the threads that would finish the work are gone.
    if (process.isInherited())
      return;
    std::lock_guard lock(mutex);
    for (Context *context : contexts) {
      context->drain();
      context->api.disconnect();
      abandoned.push_back(context->instance);
    }
  }

  ProcessMark process;
  std::mutex mutex;
  std::vector<Context *> contexts;
  /// Never destroyed, since their devices are not.
  std::vector<std::shared_ptr<const Instance>> abandoned;
};

} // namespace

Context::Context(std::shared_ptr<const Instance> instance, unsigned index)
    : instance(std::move(instance)), adapter(this->instance->adapters[index]) {}

Result<std::unique_ptr<Context>>
Context::open(std::shared_ptr<const Instance> instance, unsigned index) {
  auto context = std::make_unique<Context>(std::move(instance), index);
  const Adapter &adapter = context->adapter;
  const InstanceApi &api = context->instance->api;

  float priority = 1;
  VkDeviceQueueCreateInfo queue{.sType =
                                    VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                .queueFamilyIndex = adapter.queueFamily,
                                .queueCount = 1,
                                .pQueuePriorities = &priority};
  FeatureChain features = adapter.features;
  VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                          .pNext = features.link(),
                          .queueCreateInfoCount = 1,
                          .pQueueCreateInfos = &queue,
                          .enabledExtensionCount =
                              static_cast<uint32_t>(adapter.extensions.size()),
                          .ppEnabledExtensionNames = adapter.extensions.data()};
  VkDevice device = VK_NULL_HANDLE;
  MULTIRAMP_TRY(MULTIRAMP_VK(api, vkCreateDevice, adapter.handle, &info,
                             nullptr, &device));
  context->device = device;
  MULTIRAMP_TRY(context->api.load(api.vkGetDeviceProcAddr, device));
  context->api.vkGetDeviceQueue(device, adapter.queueFamily, 0,
                                &context->queue);
  ExitGuard::get().add(context.get());
  return context;
}

Context::~Context() {
  if (queue)
    ExitGuard::get().remove(this);
  if (api.vkDestroyDevice)
    api.vkDestroyDevice(device, nullptr);
}

Result<void> Context::checkNotLost() const {
  if (api.isLost)
    return makeError("the device was lost (VK_ERROR_DEVICE_LOST); open it "
                     "again");
  return {};
}

Result<void> Context::submit(VkCommandBuffer commands, VkFence fence) {
  MULTIRAMP_TRY(checkNotLost());
  VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                    .commandBufferCount = 1,
                    .pCommandBuffers = &commands};
  std::lock_guard lock(queueMutex);
  return MULTIRAMP_VK(api, vkQueueSubmit, queue, 1, &info, fence);
}

void Context::drain() {
  std::lock_guard lock(queueMutex);
  if (!MULTIRAMP_VK(api, vkQueueWaitIdle, queue))
    api.isLost = true;
}

} // namespace multiramp::vulkan
