#include "lib/Runtime/HostProgram/Interpreter.h"

#include "lib/Runtime/Common/QueueState.h"
#include "lib/Runtime/HostProgram/Arithmetic.h"
#include "lib/Runtime/HostProgram/Specialize.h"
#include "lib/Support/Errors.h"
#include "lib/Support/Numbers.h"

#include <cstring>

namespace multiramp::host {
namespace {

using namespace runtime;

uint64_t getAddress(const BufferRegister &buffer) {
  const DeviceStorage *storage = buffer.region.storage;
  return storage ? storage->address + buffer.offset : 0;
}

/// All that `buffer` may reach, for `access`.
Result<StorageRegion> getRegion(const BufferRegister &buffer, Access access) {
  if (!buffer.region.storage)
    return makeError("the function uses a buffer that it has freed");
  if (isWritten(access) && !isWritten(buffer.region.access))
    return makeError("the host program writes a read-only argument");
  return StorageRegion{buffer.region.storage, buffer.region.bytes, access};
}

/// The `bytes` at which `buffer` points, for `access`.
Result<StorageRegion> getRegion(const BufferRegister &buffer, Access access,
                                int64_t bytes) {
  MULTIRAMP_LET(region, getRegion(buffer, access));
  ByteRange all = region.bytes;
  if (bytes < 0 || buffer.offset < all.begin || buffer.offset > all.end ||
      bytes > all.end - buffer.offset)
    return makeError("the function accesses {} bytes outside a buffer of {}",
                     bytes, all.size());
  region.bytes = {buffer.offset, buffer.offset + bytes};
  return region;
}

class Interpreter {
public:
  Interpreter(const Kernel &kernel, std::span<const BoundValue> values,
              QueueState &queue, Registers &registers, KeptCall *recording)
      : kernel(kernel), loaded(*Handles::get(kernel)),
        program(*loaded.hostProgram), values(values), queue(queue),
        buffers(registers.buffers), recording(recording) {
    registers.scalars = loaded.firstScalars;
    scalars = registers.scalars.data();
    buffers.resize(program.bufferRegisters);
  }
  /// Returns the temporaries to the workspace.
  ~Interpreter() { buffers.clear(); }

  Result<void> run() {
    std::span<const HostInstruction> code = program.instructions;
    for (size_t next = 0; next < code.size();) {
      const HostInstruction &instruction = code[next++];
      if (!tryPure(instruction, next))
        MULTIRAMP_TRY(execute(instruction));
    }
    return {};
  }

private:
  /// Executes an instruction that does not fail, or returns false.
  [[gnu::always_inline]] bool tryPure(const HostInstruction &instruction,
                                      size_t &next) {
    const auto &[a, b, c, d] = instruction.operands;
    uint64_t n = instruction.immediate;
    switch (instruction.opcode) {
    case Opcode::Constant:
      scalars[a] = n;
      return true;
    case Opcode::Move:
      scalars[a] = scalars[b];
      return true;
    case Opcode::Binary:
      return areInterchangeable(instruction.type, ElementType::Index) &&
             evaluateOnIntegers(static_cast<BinaryOp>(n), ElementType::Index,
                                scalars[b], scalars[c], scalars[a]);
    case Opcode::Compare:
      scalars[a] = compare(n, instruction.type, scalars[b], scalars[c]);
      return true;
    case Opcode::Select:
      scalars[a] = scalars[scalars[b] != 0 ? c : d];
      return true;
    case Opcode::ConvertSigned:
    case Opcode::ConvertUnsigned:
      scalars[a] =
          convert(scalars[b], static_cast<ElementType>(n), instruction.type,
                  instruction.opcode == Opcode::ConvertSigned);
      return true;
    case Opcode::Parameter:
      scalars[a] = values[n].scalarBits;
      return true;
    case Opcode::Size:
    case Opcode::Stride:
      scalars[a] = getExtent(instruction.opcode, ParameterDimension::unpack(n));
      return true;
    case Opcode::Limit:
      scalars[a] = getLimit(queue.device->info.limits, static_cast<Limit>(n));
      return true;
    case Opcode::Jump:
    case Opcode::JumpUnless:
      if (instruction.opcode == Opcode::Jump || scalars[a] == 0)
        next = n;
      return true;
    default:
      return tryPointer(instruction);
    }
  }

  bool tryPointer(const HostInstruction &instruction) {
    auto [a, b, c, d] = instruction.operands;
    uint64_t n = instruction.immediate;
    switch (instruction.opcode) {
    case Opcode::Result:
      n += loaded.artifact.signature.parameters.size();
      [[fallthrough]];
    case Opcode::Buffer:
      buffers[a] = {values[n].getRegion(),
                    values[n].getOffset(),
                    {},
                    static_cast<uint32_t>(n)};
      return true;
    case Opcode::Global: {
      DeviceStorage &storage = *loaded.globals[n];
      buffers[a] = {{&storage, {0, storage.bytes}, Access::ReadWrite},
                    0,
                    {},
                    static_cast<uint32_t>(values.size() + n)};
      return true;
    }
    case Opcode::MoveBuffer:
      buffers[a] = buffers[b];
      return true;
    case Opcode::Free:
      buffers[a] = {};
      return true;
    case Opcode::View:
      buffers[a] = buffers[b];
      buffers[a].offset = static_cast<int64_t>(scalars[c] + buffers[a].offset);
      return true;
    case Opcode::Address:
      scalars[a] = getAddress(buffers[b]);
      return true;
    default:
      return false;
    }
  }

  [[gnu::noinline]] Result<void> execute(const HostInstruction &instruction) {
    if (Opcode opcode = instruction.opcode; opcode != Opcode::Binary &&
                                            opcode != Opcode::Check &&
                                            opcode != Opcode::Dispatch)
      stopRecording();
    auto [a, b, c, d] = instruction.operands;
    uint64_t n = instruction.immediate;
    switch (instruction.opcode) {
    case Opcode::Binary:
      if (!evaluate(static_cast<BinaryOp>(n), instruction.type, scalars[b],
                    scalars[c], scalars[a]))
        return makeError("division by zero in '{}'", loaded.artifact.entry);
      return {};
    case Opcode::Check:
      return scalars[a] != 0 ? Result<void>() : refuse(program.checks[n]);
    case Opcode::Allocate:
      return allocate(buffers[a], getIndex(b));
    case Opcode::ResultSize: {
      auto [result, dimension] = ParameterDimension::unpack(n);
      queue.arrayResults[result].sizes[dimension] = getIndex(a);
      return {};
    }
    case Opcode::AllocateResult:
      return allocateResult(buffers[a], n);
    case Opcode::EnterNest:
      queue.enterNest(static_cast<int64_t>(n));
      return {};
    case Opcode::Load:
      return load(scalars[a], buffers[b], instruction.type);
    case Opcode::Store:
      return store(scalars[a], buffers[b], instruction.type);
    case Opcode::Copy:
      return copy(buffers[a], buffers[b], getIndex(c));
    default:
      return dispatch(program.dispatches[n]);
    }
  }

  int64_t getIndex(uint32_t id) const {
    return static_cast<int64_t>(scalars[id]);
  }

  Size3 getSize3(const std::array<uint32_t, 3> &ids) const {
    return {getIndex(ids[0]), getIndex(ids[1]), getIndex(ids[2])};
  }

  /// The checks let any stride pass where it moves nothing, so the signature's
  /// own comes first.
  int64_t getExtent(Opcode opcode, ParameterDimension where) const {
    const LayoutView &shape = values[where.parameter].shape;
    size_t k = where.dimension;
    if (opcode == Opcode::Size)
      return shape.sizes[k];
    const std::vector<int64_t> &declared =
        loaded.artifact.signature.parameters[where.parameter].strides;
    if (declared.empty())
      return LayoutView(shape.type, shape.sizes.subspan(k + 1), {})
          .countElements();
    return declared[k] == kDynamic ? shape.strides[k] : declared[k];
  }

  Error refuse(const CheckSite &site) const {
    std::vector<int64_t> numbers;
    numbers.reserve(site.values.size());
    for (uint32_t id : site.values)
      numbers.push_back(getIndex(id));
    return makeCheckError(site.message, numbers);
  }

  Result<void> allocate(BufferRegister &target, int64_t bytes) {
    target = {};
    MULTIRAMP_LET(lease, queue.workspace.lease(bytes));
    target = {{lease.get(), {0, bytes}, Access::ReadWrite}, 0, lease};
    return {};
  }

  Result<void> allocateResult(BufferRegister &target, size_t result) {
    MULTIRAMP_LET(storage, queue.allocateResult(result));
    target = {{storage, {0, storage->bytes}, Access::ReadWrite}};
    return {};
  }

  Result<void> load(uint64_t &target, const BufferRegister &buffer,
                    ElementType type) {
    MULTIRAMP_LET(region, getRegion(buffer, Access::Read, byteSize(type)));
    MULTIRAMP_LET(view, queue.device->read(*region.storage, region.bytes));
    uint64_t bits = 0;
    std::memcpy(&bits, view.data, byteSize(type));
    target = truncateBits(type, bits);
    return {};
  }

  Result<void> store(uint64_t bits, const BufferRegister &buffer,
                     ElementType type) {
    auto bytes = std::as_bytes(std::span(&bits, 1)).first(byteSize(type));
    MULTIRAMP_LET(region, getRegion(buffer, Access::Write, bytes.size()));
    MULTIRAMP_LET(staging, queue.device->stage(bytes));
    return queue.copy({staging.get(), {0, staging->bytes}, Access::Read},
                      region);
  }

  Result<void> copy(const BufferRegister &source,
                    const BufferRegister &destination, int64_t bytes) {
    if (bytes == 0)
      return {};
    MULTIRAMP_LET(from, getRegion(source, Access::Read, bytes));
    MULTIRAMP_LET(to, getRegion(destination, Access::Write, bytes));
    if (!from.overlaps(to))
      return queue.copy(from, to);
    BufferRegister between;
    MULTIRAMP_TRY(allocate(between, bytes));
    MULTIRAMP_TRY(copy(source, between, bytes));
    return copy(between, destination, bytes);
  }

  Result<void> dispatch(const DispatchSite &site) {
    queue.block.clear();
    queue.regions.clear();
    for (const Field &field : site.fields) {
      if (!field.isBuffer) {
        queue.block.add(field.type,
                        truncateBits(field.type, scalars[field.source]));
        continue;
      }
      const BufferRegister &buffer = buffers[field.source];
      queue.block.add(ElementType::I64, getAddress(buffer));
      if (field.access == Access::None)
        continue;
      MULTIRAMP_LET(region, getRegion(buffer, field.access));
      queue.regions.push_back(region);
    }
    Size3 count = getSize3(site.groupCount), size = getSize3(site.groupSize);
    int64_t *work = recording ? record(site, count, size) : nullptr;
    return queue.dispatch(kernel, {site.kernel, count, size, noOptions}, work);
  }

  void stopRecording() {
    if (KeptCall *call = std::exchange(recording, nullptr))
      call->stage = KeptCall::Stage::CannotBeReplayed;
  }

  /// Gives the place for the dispatch's estimate of work, if it is kept.
  int64_t *record(const DispatchSite &site, Size3 count, Size3 size) {
    KeptDispatch kept = {site.kernel, count, size, queue.block};
    bool canKeep = recording->dispatches.size() < KeptCall::kMaxDispatches;
    for (const Field &field : site.fields) {
      if (!field.isBuffer || field.access == Access::None)
        continue;
      std::optional<uint32_t> origin = buffers[field.source].origin;
      canKeep &= origin.has_value();
      kept.uses.push_back({origin.value_or(0), field.access});
    }
    if (canKeep)
      return &recording->dispatches.emplace_back(std::move(kept)).work;
    stopRecording();
    return nullptr;
  }

  const Kernel &kernel;
  const LoadedKernel &loaded;
  const Bytecode &program;
  std::span<const BoundValue> values;
  QueueState &queue;
  uint64_t *scalars;
  std::vector<BufferRegister> &buffers;
  /// Null unless this run is being recorded.
  KeptCall *recording;
  BackendOptions noOptions;
};

/// The same addresses may belong to other storages by now.
Result<void> replay(const KeptCall &call, const Kernel &kernel,
                    std::span<const BoundValue> values, QueueState &queue) {
  const LoadedKernel &loaded = *Handles::get(kernel);
  for (const KeptDispatch &kept : call.dispatches) {
    queue.regions.resize(kept.uses.size());
    StorageRegion *region = queue.regions.data();
    for (auto [origin, access] : kept.uses) {
      if (origin < values.size()) {
        *region = values[origin].getRegion();
      } else {
        region->storage = loaded.globals[origin - values.size()].get();
        region->bytes = {0, region->storage->bytes};
      }
      (region++)->access = access;
    }
    MULTIRAMP_TRY(queue.dispatchAgain(kernel, kept));
  }
  return {};
}

} // namespace

Result<void> run(const Kernel &kernel,
                 std::span<const runtime::BoundValue> values,
                 runtime::QueueState &queue, Registers &registers) {
  using enum KeptCall::Stage;
  uint64_t serial = Handles::get(kernel)->serial;
  KeptCall &last = registers.calls[serial % registers.calls.size()];
  std::span<const std::byte> arguments = queue.block.getBytes();
  bool isRepeated =
      last.serial == serial && last.arguments.size() == arguments.size() &&
      (arguments.empty() || std::memcmp(last.arguments.data(), arguments.data(),
                                        arguments.size()) == 0);
  if (isRepeated && last.stage == Recorded)
    return replay(last, kernel, values, queue);
  if (!isRepeated) {
    last.serial = serial;
    last.arguments.assign(arguments.begin(), arguments.end());
    last.stage = SeenOnce;
  }
  bool records = isRepeated && last.stage == SeenOnce;
  last.dispatches.clear();
  MULTIRAMP_TRY(
      Interpreter(kernel, values, queue, registers, records ? &last : nullptr)
          .run());
  if (records && last.stage == SeenOnce)
    last.stage = Recorded;
  return {};
}

} // namespace multiramp::host
