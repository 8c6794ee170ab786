#include "lib/Runtime/CPU/Module.h"

#include "lib/Runtime/Common/Grid.h"
#include "lib/Support/Errors.h"
#include "lib/Support/FloatEnvironment.h"
#include "lib/Support/Numbers.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>

namespace multiramp::cpu {

void *allocateAligned(int64_t bytes) {
  constexpr int64_t alignment = 64;
  if (bytes < 0 || bytes > INT64_MAX - alignment)
    return nullptr;
  return std::aligned_alloc(alignment,
                            roundUp(std::max<int64_t>(bytes, 1), alignment));
}

namespace {

/// The error of a failed check, and the mark with which its message starts.
std::pair<Error, std::string_view>
readCheck(std::string_view message, const int64_t *values, int64_t count) {
  std::string_view found;
  for (std::string_view mark : {refusalMark, failureMark})
    if (message.starts_with(mark))
      found = mark;
  return {makeCheckError(message.substr(found.size()),
                         {values, static_cast<size_t>(count)}),
          found};
}

/// Keeps the first of the failures that any threads report.
class FirstFailure {
public:
  void report(Error error, bool isRefusal = false) {
    if (!isTaken.test_and_set())
      failure = {std::move(error), isRefusal};
  }
  bool exists() const { return isTaken.test(std::memory_order_relaxed); }
  /// The threads must have been joined.
  std::optional<backend::CallFailure> take() { return std::move(failure); }

private:
  std::atomic_flag isTaken;
  std::optional<backend::CallFailure> failure;
};

/// One call of a function.
struct Call : CallContext {
  Call(const CpuModule &module, ScratchMemory &scratch)
      : CallContext{runTasks, allocateMemory, releaseMemory, refuseCall,
                    runGrid},
        module(module), scratch(scratch) {}

  static Call &get(CallContext *self) { return *static_cast<Call *>(self); }

  /// A locked increment would take a tenth of a small call. Only a launch
  /// inside a launch can race with another, and then the count is merely low.
  void countDispatch() {
    dispatches.store(dispatches.load(std::memory_order_relaxed) + 1,
                     std::memory_order_relaxed);
  }

  static void runTasks(CallContext *self, int64_t tasks, TaskBody body,
                       void *closure) {
    if (tasks <= 0)
      return;
    get(self).countDispatch();
    if (tasks == 1)
      return body(closure, 0, 1);
    struct Task {
      TaskBody body;
      void *closure;
      ScratchMemory &scratch;
    } task{body, closure, get(self).scratch};
    auto runTask = [](void *pointer, int64_t first, int64_t end) {
      const Task &task = *static_cast<const Task *>(pointer);
      DefaultFloatMode mode;
      ScratchMemory::TaskScope scope(task.scratch);
      task.body(task.closure, first, end);
    };
    get(self).module.resources.threads->parallelFor(tasks, runTask, &task);
  }

  static void *allocateMemory(CallContext *self, int64_t bytes) {
    void *memory = get(self).scratch.getArena().allocate(bytes);
    if (!memory)
      get(self).failure.report(
          bytes < 0
              ? makeError("cannot allocate a negative or overflowing size")
              : makeError("cannot allocate {} bytes: out of host memory",
                          bytes));
    return memory;
  }

  static void releaseMemory(CallContext *self, void *memory) {
    get(self).scratch.getArena().release(memory);
  }

  static void refuseCall(CallContext *self, const char *message,
                         const int64_t *values, int64_t count) {
    auto [error, mark] = readCheck(message, values, count);
    // Artifacts of the first release have no marks. There, only the checks at
    // the start of a call lack a location.
    bool isRefusal = mark.empty() ? get(self).dispatches == 0 &&
                                        error.location == SourceLocation()
                                  : mark == refusalMark;
    get(self).failure.report(std::move(error), isRefusal);
  }

  static int32_t runGrid(CallContext *self, int64_t kernel,
                         const int64_t count[3], const int64_t size[3],
                         const void *arguments) {
    Result<void> outcome =
        get(self).checkAndRun(kernel, {count[0], count[1], count[2]},
                              {size[0], size[1], size[2]}, arguments);
    if (!outcome)
      get(self).failure.report(outcome.error());
    return outcome ? 0 : 1;
  }

  Result<void> checkAndRun(size_t kernel, Size3 count, Size3 size,
                           const void *arguments) {
    if (kernel >= module.artifact.kernels.size())
      return makeError("the code launches a kernel that the artifact lacks");
    const DeviceLimits &limits = module.resources.limits;
    MULTIRAMP_LET(hasItems,
                  runtime::checkGrid(module.artifact.kernels[kernel], limits,
                                     limits.maxGroupItems, count, size));
    if (!hasItems)
      return {};
    countDispatch();
    return module.run(kernel, count, size, arguments);
  }

  const CpuModule &module;
  ScratchMemory &scratch;
  std::atomic<int64_t> dispatches = 0;
  FirstFailure failure;
};

/// One launch of a hand-scheduled kernel, whose groups are divided into tasks.
struct GridRun : CallContext {
  static void refuseGrid(CallContext *self, const char *message,
                         const int64_t *values, int64_t count) {
    static_cast<GridRun *>(self)->failure.report(
        readCheck(message, values, count).first);
  }

  static void runTasks(void *closure, int64_t firstTask, int64_t endTask) {
    GridRun &self = *static_cast<GridRun *>(closure);
    // Fibers start in the mode of their thread.
    DefaultFloatMode mode;
    if (Result<void> outcome = self.runGroups(self.getFirstGroup(firstTask),
                                              self.getFirstGroup(endTask));
        !outcome)
      self.failure.report(outcome.error());
  }

  int64_t getFirstGroup(int64_t task) const {
    return task * (groups / tasks) + std::min(task, groups % tasks);
  }

  Result<void> runGroups(int64_t first, int64_t end) {
    std::unique_ptr<void, void (*)(void *)> local(nullptr, std::free);
    if (kernel.localBytes > 0) {
      local.reset(allocateAligned(kernel.localBytes));
      if (!local)
        return makeError("out of host memory for a group's local memory");
    }
    std::unique_ptr<FiberTeam> team;
    if (kernel.hasBarriers) {
      MULTIRAMP_LET(taken, resources.fibers.take(size.x * size.y * size.z));
      team = std::move(taken);
    }
    WorkItems items{.endLocalId = {size.x, size.y, size.z},
                    .groupSize = {size.x, size.y, size.z},
                    .groupCount = {count.x, count.y, count.z},
                    .localMemory = local.get(),
                    .context = this};
    for (int64_t group = first; group < end && !failure.exists(); ++group) {
      items.groupId[0] = group % count.x;
      items.groupId[1] = group / count.x % count.y;
      items.groupId[2] = group / count.x / count.y;
      if (team)
        team->run(entry, arguments, items);
      else
        entry(arguments, &items);
    }
    if (team)
      resources.fibers.giveBack(std::move(team));
    return {};
  }

  CpuResources &resources;
  const GridKernel &kernel;
  GridEntry entry;
  const void *arguments;
  Size3 count;
  Size3 size;
  int64_t groups;
  int64_t tasks;
  FirstFailure failure;
};

} // namespace

Result<std::unique_ptr<backend::Module>>
CpuModule::load(CpuResources &resources, const Artifact &artifact,
                std::shared_ptr<const LinkedCode> code) {
  if (!code)
    return makeError("a CPU artifact must be linked before it is loaded: load "
                     "it through the JIT, or set LoadOptions::linkedCode");
  if (!artifact.hostProgram.empty())
    return makeError("a CPU artifact cannot have a host program");
  auto module = std::make_unique<CpuModule>(resources, artifact);
  if (artifact.kind == EntryKind::Function) {
    MULTIRAMP_LET(symbol, code->lookup(artifact.entry));
    module->entry = reinterpret_cast<FunctionEntry>(symbol);
  }
  for (const GridKernel &kernel : artifact.kernels) {
    MULTIRAMP_LET(symbol, code->lookup(kernel.name));
    module->kernels.push_back(reinterpret_cast<GridEntry>(symbol));
  }
  module->code = std::move(code);
  return {std::move(module)};
}

std::optional<backend::CallFailure>
CpuModule::call(std::span<const std::byte> arguments,
                int64_t &dispatches) const {
  ScratchMemory scratch(/*maxKeptBytes=*/0);
  return call(arguments, dispatches, scratch);
}

std::optional<backend::CallFailure>
CpuModule::call(std::span<const std::byte> arguments, int64_t &dispatches,
                ScratchMemory &scratch) const {
  Call call(*this, scratch);
  if (int32_t status = entry(&call, arguments.data()))
    call.failure.report(
        makeError("'{}' failed with status {}", artifact.entry, status));
  scratch.endCall();
  dispatches += call.dispatches;
  return call.failure.take();
}

Result<void> CpuModule::run(size_t kernel, Size3 groupCount, Size3 groupSize,
                            const void *arguments) const {
  constexpr int64_t maxTasks = 4096;
  const GridKernel &info = artifact.kernels[kernel];
  int64_t groups = groupCount.x * groupCount.y * groupCount.z;
  int64_t items = groupSize.x * groupSize.y * groupSize.z;
  int64_t tasks = std::min<int64_t>(
      groups, info.hasBarriers ? FiberPool::kMaxStacks / items : maxTasks);
  GridRun run{{.refuse = GridRun::refuseGrid},
              resources,
              info,
              kernels[kernel],
              arguments,
              groupCount,
              groupSize,
              groups,
              tasks};
  if (tasks == 1)
    GridRun::runTasks(&run, 0, 1);
  else
    resources.threads->parallelFor(tasks, GridRun::runTasks, &run);
  if (std::optional<backend::CallFailure> failure = run.failure.take())
    return failure->error;
  return {};
}

} // namespace multiramp::cpu
