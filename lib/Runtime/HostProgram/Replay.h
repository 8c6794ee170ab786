// A host program that touches no memory itself makes the same dispatches
// whenever its arguments are the same. A queue keeps those of recent calls, and
// repeats them without running the program.

#ifndef MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_REPLAY_H
#define MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_REPLAY_H

#include "lib/Runtime/Artifact/ArgumentBlock.h"

namespace multiramp::host {

struct KeptDispatch {
  /// A buffer, as `BufferRegister::origin` numbers them.
  struct KeptUse {
    uint32_t origin;
    Access access;
  };

  size_t kernel = 0;
  Size3 groupCount, groupSize;
  ArgumentBlock block;
  std::vector<KeptUse> uses;
  /// Its estimate, or 0 if it has no work-items.
  int64_t work = 0;
};

struct KeptCall {
  static constexpr size_t kMaxDispatches = 64;

  enum class Stage : uint8_t {
    /// Most calls never come again, so only a second one is recorded.
    SeenOnce,
    Recorded,
    CannotBeReplayed,
  };

  /// The `LoadedKernel::serial`, and the packed arguments. These have each
  /// scalar, address, size and stride that the program can ask for.
  uint64_t serial = 0;
  std::vector<std::byte> arguments;
  Stage stage = Stage::SeenOnce;
  std::vector<KeptDispatch> dispatches;
};

} // namespace multiramp::host

#endif // MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_REPLAY_H
