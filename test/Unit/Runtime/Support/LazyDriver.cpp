#include "test/Unit/Runtime/Support/LazyDriver.h"

#include <cstring>
#include <deque>
#include <functional>
#include <utility>

namespace multiramp::test {

std::string LazyControls::takeLog() {
  std::lock_guard lock(mutex);
  return std::exchange(entries, {});
}

void LazyControls::log(std::string_view entry) {
  std::lock_guard lock(mutex);
  entries += entry;
}

namespace {

Result<void> logOptions(LazyControls &controls, const BackendOptions &options) {
  if (auto note = options.find("note"); note != options.end())
    controls.log("(" + note->second + ")");
  return backend::checkOptions(options, {"note"});
}

class LazyMemory : public backend::Memory {
public:
  LazyMemory(LazyControls &controls, int64_t size, bool isMapped)
      : controls(controls), bytes(size, std::byte{0xAB}), isMapped(isMapped) {
    controls.liveBytes += size;
  }
  ~LazyMemory() override { controls.liveBytes -= std::ssize(bytes); }

  uint64_t getAddress() const override {
    return reinterpret_cast<uintptr_t>(bytes.data());
  }
  std::byte *getHostPointer() const override {
    return isMapped ? bytes.data() : nullptr;
  }

private:
  LazyControls &controls;
  mutable std::vector<std::byte> bytes;
  bool isMapped;
};

struct LazyModule : backend::Module {
  LazyModule(LazyControls &controls, Artifact grids)
      : controls(controls), grids(std::move(grids)) {
    ++controls.liveModules;
  }
  ~LazyModule() override { --controls.liveModules; }

  LazyControls &controls;
  /// The artifact without its host program, which the CPU would refuse.
  Artifact grids;
  std::unique_ptr<backend::Module> native;
};

using Command = std::function<Result<void>(backend::Stream &cpu)>;
/// Stretches between barriers.
using Commands = std::vector<std::vector<Command>>;

struct LazyBatch {
  Commands commands;
  std::optional<Result<void>> outcome;
};

/// The submitted batches of one stream.
struct Backlog {
  Result<void> run(const LazyBatch &batch) {
    controls.log("W");
    if (controls.failsNextRun.exchange(false))
      return Error{"the batch crashed"};
    for (const std::vector<Command> &stretch : batch.commands)
      for (auto command = stretch.rbegin(); command != stretch.rend();
           ++command)
        if (Result<void> outcome = (*command)(*cpu); !outcome)
          return outcome;
    return {};
  }

  LazyControls &controls;
  std::unique_ptr<backend::Stream> cpu;
  std::mutex mutex;
  std::deque<std::shared_ptr<LazyBatch>> batches;
};

struct LazySubmission : backend::Submission {
  Result<void> wait() override {
    std::lock_guard lock(backlog->mutex);
    for (; !batch->outcome; backlog->batches.pop_front())
      backlog->batches[0]->outcome = backlog->run(*backlog->batches[0]);
    return *batch->outcome;
  }

  std::shared_ptr<Backlog> backlog;
  std::shared_ptr<LazyBatch> batch;
};

class LazyStream : public backend::Stream {
public:
  LazyStream(LazyControls &controls, std::unique_ptr<backend::Stream> cpu)
      : controls(controls), backlog(new Backlog{controls, std::move(cpu)}) {}

  Result<void> dispatch(const backend::Dispatch &dispatch) override {
    if (Result<void> known = logOptions(controls, dispatch.options); !known)
      return known;
    controls.log("D");
    std::vector block(dispatch.arguments.begin(), dispatch.arguments.end());
    commands.back().emplace_back([dispatch, block](backend::Stream &cpu) {
      return cpu.dispatch(
          {*static_cast<const LazyModule &>(dispatch.module).native,
           dispatch.kernel,
           dispatch.groupCount,
           dispatch.groupSize,
           block,
           {},
           {}});
    });
    return {};
  }

  Result<void> copy(backend::Range from, backend::Range to) override {
    controls.log("C");
    commands.back().emplace_back([from, to](backend::Stream &) {
      auto locate = [](backend::Range range) {
        return reinterpret_cast<void *>(range.memory->getAddress() +
                                        range.offset);
      };
      std::memcpy(locate(to), locate(from), from.bytes);
      return Result<void>();
    });
    return {};
  }

  void barrier() override {
    controls.log("|");
    commands.emplace_back();
  }

  Result<std::unique_ptr<backend::Submission>> submit(bool) override {
    auto submission = std::make_unique<LazySubmission>();
    submission->backlog = backlog;
    submission->batch = std::make_shared<LazyBatch>(
        LazyBatch{std::exchange(commands, Commands(1))});
    if (controls.failsNextSubmit.exchange(false))
      return Error{"the submit was refused"};
    controls.log("S");
    std::lock_guard lock(backlog->mutex);
    backlog->batches.push_back(submission->batch);
    return {std::move(submission)};
  }

private:
  LazyControls &controls;
  std::shared_ptr<Backlog> backlog;
  Commands commands = Commands(1);
};

struct LazyBackend : backend::Backend {
  DeviceInfo getInfo() const override { return cpu->getInfo(); }

  Result<std::unique_ptr<backend::Memory>>
  allocate(int64_t bytes, backend::MemoryKind kind) override {
    if (bytes > controls->memoryLimit - controls->liveBytes)
      return Error{"out of memory"};
    return {std::make_unique<LazyMemory>(
        *controls, bytes,
        !controls->isStaged || kind == backend::MemoryKind::Staging)};
  }

  Result<std::unique_ptr<backend::Module>>
  load(const Artifact &artifact, const LoadOptions &options) override {
    if (Result<void> known = logOptions(*controls, options.backend); !known)
      return known.error();
    auto module = std::make_unique<LazyModule>(
        *controls,
        Artifact{.kind = EntryKind::Grid, .kernels = artifact.kernels});
    auto native = cpu->load(module->grids, {.linkedCode = options.linkedCode});
    if (!native)
      return native;
    module->native = *std::move(native);
    return {std::move(module)};
  }

  Result<std::unique_ptr<backend::Stream>>
  createStream(const BackendOptions &options) override {
    if (Result<void> known = logOptions(*controls, options); !known)
      return known.error();
    return {std::make_unique<LazyStream>(*controls, *cpu->createStream({}))};
  }

  std::shared_ptr<LazyControls> controls;
  std::unique_ptr<backend::Backend> cpu;
};

} // namespace

Result<std::vector<DeviceInfo>> LazyDriver::listDevices() {
  return (*backend::findDriver("cpu"))->listDevices();
}

Result<std::unique_ptr<backend::Backend>>
LazyDriver::open(unsigned index, const DeviceOptions &options) {
  if (Result<void> known = logOptions(*controls, options.backend); !known)
    return known.error();
  auto backend = std::make_unique<LazyBackend>();
  backend->controls = controls;
  backend->cpu = *(*backend::findDriver("cpu"))->open(index, {.threads = 1});
  return {std::move(backend)};
}

} // namespace multiramp::test
