// Devices, their queues and events, and the kernels that are loaded on them.

#include "tools/bindings/python/Native/Call.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unique_ptr.h>

#include <mutex>

namespace multiramp::python {

namespace {

/// A `Queue` that several threads may use, one after another.
class PythonQueue {
public:
  PythonQueue(Queue queue, std::optional<uintptr_t> stream)
      : stream(stream), queue(std::move(queue)) {}

  /// Calls `work` on the queue, without the GIL.
  template <typename Work>
  auto use(Work &&work) {
    nb::gil_scoped_release released;
    std::scoped_lock held(mutex);
    return std::invoke(work, queue);
  }

  const std::optional<uintptr_t> stream;

private:
  Queue queue;
  std::mutex mutex;
};

} // namespace

static double toSeconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double>(time).count();
}

static void bindDescriptions(nb::module_ &module) {
  nb::class_<DeviceLimits>(module, "DeviceLimits",
                           "The most that a launch or a buffer may have.")
      .def_ro("max_group_size", &DeviceLimits::maxGroupSize)
      .def_ro("max_group_count", &DeviceLimits::maxGroupCount)
      .def_ro("max_group_items", &DeviceLimits::maxGroupItems)
      .def_ro("max_local_bytes", &DeviceLimits::maxLocalBytes)
      .def_ro("max_buffer_bytes", &DeviceLimits::maxBufferBytes)
      .def_ro("subgroup_width", &DeviceLimits::subgroupWidth)
      .def_ro("max_loop_iterations", &DeviceLimits::maxLoopIterations);
  nb::class_<DeviceInfo>(module, "DeviceInfo",
                         "What a device is, and what it can do.")
      .def_ro("backend", &DeviceInfo::backend)
      .def_ro("index", &DeviceInfo::index)
      .def_ro("name", &DeviceInfo::name, "The product's name.")
      .def_ro("target", &DeviceInfo::target, "The target to compile for.")
      .def_ro("limits", &DeviceInfo::limits)
      .def_prop_ro("features",
                   [](const DeviceInfo &info) {
                     std::vector<std::string_view> names;
                     for (Feature feature : info.features.list())
                       names.push_back(toString(feature));
                     return names;
                   })
      .def("__str__", &DeviceInfo::describe);
  nb::class_<MemoryStatistics>(module, "MemoryStatistics",
                               "The use of a device's memory.")
      .def_ro("used_bytes", &MemoryStatistics::usedBytes)
      .def_ro("pooled_bytes", &MemoryStatistics::pooledBytes)
      .def_ro("allocations", &MemoryStatistics::allocations);
  nb::class_<QueueStatistics>(module, "QueueStatistics",
                              "Totals since a queue was created.")
      .def_ro("dispatches", &QueueStatistics::dispatches)
      .def_ro("submits", &QueueStatistics::submits)
      .def_ro("barriers", &QueueStatistics::barriers);
  nb::class_<NestTime>(module, "NestTime", "The time spent in one loop nest.")
      .def_ro("location", &NestTime::location)
      .def_ro("runs", &NestTime::runs)
      .def_prop_ro("seconds",
                   [](const NestTime &nest) { return toSeconds(nest.time); });
}

static void bindKernel(nb::module_ &module) {
  nb::class_<PythonKernel>(module, "Kernel",
                           "An artifact that is loaded on a device.")
      .def_ro("device", &PythonKernel::device)
      .def_prop_ro("artifact",
                   [](const PythonKernel &self) -> const Artifact & {
                     return self.kernel.getArtifact();
                   })
      .def_prop_ro(
          "remarks",
          [](const PythonKernel &self) {
            return self.kernel.getArtifact().remarks;
          },
          nb::rv_policy::move, "What the compiler says about each loop nest.")
      .def(
          "__call__",
          [](const PythonKernel &self, const nb::args &arguments) {
            CallMemory memory;
            Operands operands = readOperands(arguments, memory);
            KernelCall call(self, operands, memory);
            call.callAndWait();
            return call.takeResults();
          },
          nb::sig("def __call__(self, *arguments: object) -> typing.Any"),
          "Calls the function, waits for it, and returns None, its result or "
          "a tuple of its results. Threads may call at once.")
      .def_prop_ro(
          "max_group_items",
          [](const PythonKernel &self) {
            return check(self.kernel.getMaxGroupItems());
          },
          "The most work-items in a group of this hand-scheduled kernel.")
      .def(
          "recommend_group_size",
          [](const PythonKernel &self, Size3 items) {
            return check(self.kernel.getRecommendedGroupSize(items));
          },
          "items"_a, "A good group size for a launch of `items`.");
}

static void launch(PythonQueue &queue, const PythonKernel &kernel,
                   const nb::args &arguments, std::optional<Size3> items,
                   std::optional<Size3> groups,
                   std::optional<Size3> groupSize) {
  if (items.has_value() == groups.has_value() || (groups && !groupSize))
    raise({"a launch needs either `items`, or `groups` and `group_size`"});
  Grid grid = items ? Grid::ndrange(*items, groupSize)
                    : Grid::groups(*groups, *groupSize);
  CallMemory memory;
  Operands operands = readOperands(arguments, memory, queue.stream);
  KernelCall call(kernel, operands, memory);
  check(queue.use([&](Queue &held) { return call.launch(held, grid); }));
}

static void bindQueue(nb::module_ &module) {
  nb::class_<Event>(module, "Event", "A point in the work of a queue.")
      .def(
          "wait",
          [](const Event &self) {
            checkWithoutGil([&] { return self.wait(); });
          },
          "Waits for the work before the event, and raises its failure.")
      .def(
          "seconds_since",
          [](const Event &self, const Event &start) {
            return toSeconds(
                checkWithoutGil([&] { return self.getTimeSince(start); }));
          },
          "start"_a, "Waits for both events, and returns the time between.");

  nb::class_<PythonQueue>(module, "Queue",
                          "An ordered stream of work. On a GPU it is recorded, "
                          "and submitted in batches.")
      .def(
          "call",
          [](PythonQueue &self, const PythonKernel &kernel,
             const nb::args &arguments) {
            CallMemory memory;
            Operands operands = readOperands(arguments, memory, self.stream);
            KernelCall call(kernel, operands, memory);
            check(self.use([&](Queue &held) { return call.call(held); }));
            return call.takeResults();
          },
          nb::sig("def call(self, kernel: Kernel, /, *arguments: object) -> "
                  "typing.Any"),
          "Calls a function and returns its results. It need not wait if all "
          "arrays are Buffers and no result is a number.")
      .def("launch", launch, "kernel"_a, "arguments"_a, "items"_a = nb::none(),
           "groups"_a = nb::none(), "group_size"_a = nb::none(),
           "Launches a hand-scheduled kernel on at least `items` work-items, "
           "or on `groups` groups.")
      .def(
          "copy",
          [](PythonQueue &self, const PythonBuffer &source,
             const PythonBuffer &destination) {
            if (destination.isReadOnly)
              raise({"the destination of the copy is read-only"});
            check(self.use([&](Queue &held) {
              return held.copy(source.buffer, destination.buffer);
            }));
          },
          "source"_a, "destination"_a,
          "Copies between two dense buffers of one type and length.")
      .def(
          "flush", [](PythonQueue &self) { check(self.use(&Queue::flush)); },
          "Submits the recorded work, without waiting.")
      .def(
          "sync", [](PythonQueue &self) { check(self.use(&Queue::sync)); },
          "Waits for all work, and raises its first failure.")
      .def(
          "record",
          [](PythonQueue &self) { return check(self.use(&Queue::record)); },
          "Submits the recorded work, and returns an event at its end.")
      .def(
          "wait_for",
          [](PythonQueue &self, const Event &event) {
            check(self.use([&](Queue &held) { return held.waitFor(event); }));
          },
          "event"_a, "Makes later work start after `event`.")
      .def(
          "take_profile",
          [](PythonQueue &self) { return self.use(&Queue::takeProfile); },
          "The times of the nests that have run since the last such call, "
          "slowest first, in kernels that were compiled with `profile`.")
      .def_prop_ro("pending_dispatches",
                   [](PythonQueue &self) {
                     return self.use(&Queue::getPendingDispatches);
                   })
      .def_prop_ro("statistics", [](PythonQueue &self) {
        return self.use(&Queue::getStatistics);
      });
}

static std::unique_ptr<PythonQueue>
createQueue(const PythonDevice &device, bool eager, int64_t maxBatchCommands,
            int64_t maxBatchItems, std::optional<uintptr_t> stream) {
  QueueOptions options{eager, maxBatchCommands, maxBatchItems};
  if (stream)
    options.backend["stream"] = std::to_string(*stream);
  return std::make_unique<PythonQueue>(
      checkWithoutGil([&] { return device.device.createQueue(options); }),
      stream);
}

void bindDevices(nb::module_ &module) {
  bindDescriptions(module);
  bindKernel(module);
  bindQueue(module);
  nb::class_<PythonDevice> devices(
      module, "Device",
      "A CPU or a GPU, opened for use. Its buffers and kernels suit no other "
      "Device, even one of the same name.");
  devices
      .def(
          "__init__",
          [](PythonDevice *self, std::string_view name, unsigned threads,
             int64_t maxPooledBytes, std::optional<BackendOptions> options) {
            new (self) PythonDevice{checkWithoutGil([&] {
              return Device::open(
                  name, {.threads = threads,
                         .maxPooledBytes = maxPooledBytes,
                         .backend = options.value_or(BackendOptions())});
            })};
          },
          "name"_a = "cpu", nb::kw_only(), "threads"_a = 0,
          "max_pooled_bytes"_a = DeviceOptions().maxPooledBytes,
          "options"_a = nb::none(),
          "Opens \"cpu\", \"vulkan\", \"cuda\" or \"hip\", or one of several, "
          "as in \"cuda:1\". With 0 `threads` the CPU uses each core.")
      .def_static(
          "available",
          [](std::optional<std::string_view> backend) {
            return checkWithoutGil([&]() -> Result<std::vector<DeviceInfo>> {
              if (backend)
                return Device::list(*backend);
              return Device::list();
            });
          },
          "backend"_a = nb::none(),
          "Lists all devices that work here, or those of one back end. If that "
          "has none, an Error says why.")
      .def_prop_ro(
          "info",
          [](const PythonDevice &self) { return self.device.getInfo(); })
      .def_prop_ro("memory_statistics",
                   [](const PythonDevice &self) {
                     return self.device.getMemoryStatistics();
                   })
      .def("create_queue", createQueue, nb::kw_only(), "eager"_a = false,
           "max_batch_commands"_a = QueueOptions().maxBatchCommands,
           "max_batch_items"_a = QueueOptions().maxBatchItems,
           "stream"_a = nb::none(),
           "Creates a queue. On CUDA and HIP it may use a `stream` of yours.")
      .def(
          "__eq__",
          [](const PythonDevice &self, nb::handle other) {
            return nb::isinstance<PythonDevice>(other) &&
                   self.device == nb::cast<PythonDevice &>(other).device;
          },
          nb::arg().none())
      .def("__hash__",
           [](const PythonDevice &self) {
             return std::hash<const void *>()(&self.device.getInfo());
           })
      .def("__repr__", [](const PythonDevice &self) {
        const DeviceInfo &info = self.device.getInfo();
        return nb::str("<Device {}:{}>").format(info.backend, info.index);
      });
  bindBufferFactories(devices);
}

} // namespace multiramp::python
