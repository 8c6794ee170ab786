#include "test/Fuzz/Parsers/Mock.h"

#include "lib/Runtime/HostProgram/Program.h"
#include "multiramp/Backend.h"
#include "multiramp/Device.h"
#include "test/Fuzz/Parsers/Require.h"

#include <cstring>

namespace multiramp::fuzz {
namespace {

constexpr DeviceLimits kLimits = {.maxBufferBytes = 1 << 16};

struct Memory : backend::Memory {
  Memory(int64_t size, bool isMapped) : bytes(size), isMapped(isMapped) {}

  uint64_t getAddress() const override {
    return reinterpret_cast<uintptr_t>(bytes.data());
  }
  std::byte *getHostPointer() const override {
    return isMapped ? bytes.data() : nullptr;
  }

  mutable std::vector<std::byte> bytes;
  bool isMapped;
};

std::byte *locate(backend::Range range) {
  auto &bytes = static_cast<const Memory *>(range.memory)->bytes;
  require(range.offset >= 0 && range.bytes >= 0 &&
              range.bytes <= std::ssize(bytes) - range.offset,
          "a range lies in its memory");
  return bytes.data() + range.offset;
}

struct Module : backend::Module {
  explicit Module(const Artifact &artifact) : artifact(artifact) {}

  const Artifact &artifact;
};

struct Submission : backend::Submission {
  Result<void> wait() override { return {}; }
};

struct Stream : backend::Stream {
  Result<void> dispatch(const backend::Dispatch &dispatch) override {
    const GridKernel &kernel = static_cast<const Module &>(dispatch.module)
                                   .artifact.kernels.at(dispatch.kernel);
    require(dispatch.arguments.size() >= kernel.argumentBytes,
            "a kernel gets all of its arguments");
    for (size_t axis = 0; axis < 3; ++axis)
      require(dispatch.groupCount[axis] >= 1 && dispatch.groupSize[axis] >= 1 &&
                  dispatch.groupCount[axis] <= kLimits.maxGroupCount[axis] &&
                  dispatch.groupSize[axis] <= kLimits.maxGroupSize[axis],
              "a grid is within the limits");
    for (backend::Range range : dispatch.buffers)
      locate(range);
    return {};
  }
  Result<void> copy(backend::Range from, backend::Range to) override {
    require(from.bytes == to.bytes && from.bytes > 0, "a copy has one length");
    std::memcpy(locate(to), locate(from), from.bytes);
    return {};
  }
  void barrier() override {}
  Result<std::unique_ptr<backend::Submission>> submit(bool) override {
    return {std::make_unique<Submission>()};
  }
};

struct Mock : backend::Backend, backend::Driver {
  DeviceInfo getInfo() const override {
    DeviceInfo info = {.backend = "mock", .limits = kLimits};
    for (Feature feature{}; !toString(feature).empty();
         feature = static_cast<Feature>(static_cast<int>(feature) + 1))
      info.features.add(feature);
    return info;
  }
  Result<std::unique_ptr<backend::Memory>>
  allocate(int64_t bytes, backend::MemoryKind kind) override {
    require(bytes > 0 && bytes % 16 == 0, "an allocation has a fit size");
    if (bytes > 4 * kLimits.maxBufferBytes)
      return Error{"out of memory"};
    return {
        std::make_unique<Memory>(bytes, kind == backend::MemoryKind::Staging)};
  }
  Result<std::unique_ptr<backend::Module>> load(const Artifact &artifact,
                                                const LoadOptions &) override {
    return {std::make_unique<Module>(artifact)};
  }
  Result<std::unique_ptr<backend::Stream>>
  createStream(const BackendOptions &) override {
    return {std::make_unique<Stream>()};
  }

  Result<std::vector<DeviceInfo>> listDevices() override {
    return std::vector{getInfo()};
  }
  Result<std::unique_ptr<Backend>> open(unsigned,
                                        const DeviceOptions &) override {
    return {std::make_unique<Mock>()};
  }
};

/// Sends each backward jump through code that ends the program, once there have
/// been too many.
void boundLoops(host::Bytecode &program) {
  using enum host::Opcode;
  constexpr ElementType i64 = ElementType::I64;
  uint32_t count = program.scalarRegisters++, spare = program.scalarRegisters++;
  std::vector<host::HostInstruction> &code = program.instructions;
  size_t end = code.size();
  code.push_back({Jump});
  for (size_t at = 0; at < end; ++at) {
    uint64_t target = code[at].immediate;
    if ((code[at].opcode != Jump && code[at].opcode != JumpUnless) ||
        target > at)
      continue;
    code[at].immediate = code.size();
    code.insert(code.end(), {{Constant, i64, {spare}, 1},
                             {Binary, i64, {count, count, spare}},
                             {Constant, i64, {spare}, 40},
                             {Compare, i64, {spare, spare, count}, host::Less},
                             {JumpUnless, i64, {spare}, target},
                             {Jump, i64, {}, end}});
  }
  code[end].immediate = code.size();
}

Result<Buffer> allocateFor(const Device &device, const Parameter &parameter) {
  std::vector<int64_t> sizes = parameter.sizes;
  for (int64_t &size : sizes)
    size = size == kDynamic ? 5 : size;
  Layout layout = Layout::rowMajor(parameter.type, sizes);
  for (size_t dim = 0; dim < parameter.strides.size(); ++dim)
    if (parameter.strides[dim] != kDynamic)
      layout.strides[dim] = parameter.strides[dim];
  return device.allocate(layout);
}

void call(const Device &device, const Kernel &kernel) {
  const Signature &signature = kernel.getSignature();
  std::vector<Buffer> buffers;
  buffers.reserve(signature.parameters.size() + signature.results.size());
  auto keep = [&](const Result<Buffer> &buffer) {
    return Argument(buffers.emplace_back(buffer ? *buffer : Buffer()));
  };
  std::vector<Argument> arguments, results;
  arguments.reserve(signature.parameters.size());
  results.reserve(signature.results.size());
  for (const Parameter &parameter : signature.parameters)
    arguments.push_back(parameter.isBuffer
                            ? keep(allocateFor(device, parameter))
                            : Argument(1));
  for (ElementType type : signature.results)
    results.push_back(keep(device.allocate(type, {})));

  Queue queue = *device.createQueue();
  if (kernel.getArtifact().kind == EntryKind::Function)
    (void)queue.call(kernel, arguments, results);
  else
    (void)queue.launch(kernel, Grid::ndrange({100, 3}), arguments);
  require(!!queue.sync(), "the queue stays usable");
}

} // namespace

void runOnMock(Artifact artifact) {
  if (!artifact.hostProgram.empty()) {
    host::Bytecode program = *host::Bytecode::decode(artifact);
    require(program.print().empty() == program.instructions.empty(),
            "a program can be printed");
    boundLoops(program);
    artifact.hostProgram = program.encode();
  }
  artifact.backend = "mock";
  Mock driver;
  Device device = *Device::open(driver, 0);
  if (Result<Kernel> kernel = device.load(std::move(artifact)))
    call(device, *kernel);
}

} // namespace multiramp::fuzz
