// A compiled kernel as a plain value: where the compiler meets the runtime.

#ifndef MULTIRAMP_ARTIFACT_H
#define MULTIRAMP_ARTIFACT_H

#include "multiramp/DeviceInfo.h"
#include "multiramp/Remark.h"
#include "multiramp/Result.h"
#include "multiramp/Signature.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace multiramp {

/// One function of an artifact's code that runs on a grid of work-items.
///
/// It takes one block of bytes, laid out like a C struct. A scalar is a field
/// of its own size (i1 one byte, index eight). A buffer is the 64-bit address
/// of its first element, then each dynamic size, then each dynamic stride, as
/// 64-bit integers. A dense row-major buffer passes no strides.
struct GridKernel {
  /// The symbol, or the SPIR-V entry point.
  std::string name;
  /// The only group size that the code accepts; if absent, the launch chooses.
  std::optional<Size3> groupSize;
  /// The size of the argument block; padding at its end is optional.
  uint32_t argumentBytes = 0;
  uint32_t localBytes = 0;
  /// The sub-group width that the code assumes, or 0.
  uint32_t subgroupWidth = 0;
  FeatureSet features;
  /// The code has a group barrier.
  bool hasBarriers = false;
  /// An encoded formula for how long a work-item runs, by which a queue bounds
  /// its batches. If it is empty, a launch counts as its work-items.
  std::string workEstimate;

  bool operator==(const GridKernel &) const = default;
};

enum class EntryKind : uint8_t {
  /// A host function, for `Queue::call`: the symbol `entry` of a CPU object
  /// file, or else the host program.
  Function,
  /// A hand-scheduled kernel, for `Queue::launch`: the only one of `kernels`.
  Grid,
  /// The same, from another compiler, and so with the API's own convention for
  /// arguments. On Vulkan the nth buffer is storage buffer n of set 0, and the
  /// scalars are the push constants.
  External,
};

struct Artifact {
  /// The newest format that `deserialize` reads and the one `serialize` writes.
  static constexpr uint32_t kFormatVersion = 2;

  /// The back end that runs it, as in "cpu" or "vulkan".
  std::string backend;
  /// What it was compiled for, as in "x86-64-v3", "vulkan" or "sm_90".
  std::string target;
  /// The instruction sets that the code needs, as in "+avx2,+fma".
  std::string targetFeatures;

  EntryKind kind = EntryKind::Function;
  std::string entry;
  Signature signature;

  /// An object file, a SPIR-V module, PTX or a code object.
  std::string code;
  std::vector<GridKernel> kernels;
  /// Bytecode that the runtime interprets; empty if `entry` is in `code`.
  std::string hostProgram;
  std::vector<Remark> remarks;

  /// Wraps `code` from another compiler. `groupSize` is the size that the code
  /// fixes, if it fixes one.
  static Artifact external(std::string backend, std::string code,
                           std::string entry, std::vector<Parameter> parameters,
                           std::optional<Size3> groupSize);
  /// The same, with the code read from the file at `path`.
  static Result<Artifact> externalFile(std::string backend,
                                       const std::string &path,
                                       std::string entry,
                                       std::vector<Parameter> parameters,
                                       std::optional<Size3> groupSize);

  /// Checks that the parts are well formed and agree. `code` is trusted.
  Result<void> verify() const;

  std::string serialize() const;
  /// Checks the version and the checksum, and verifies what it has read.
  static Result<Artifact> deserialize(std::string_view bytes);
  /// Whether `bytes` begin as a serialized artifact does.
  static bool hasMagic(std::string_view bytes);

  /// Replaces the file at `path` in one step, or leaves it as it was.
  Result<void> save(const std::string &path) const;
  static Result<Artifact> load(const std::string &path);

  bool operator==(const Artifact &) const = default;
};

} // namespace multiramp

#endif // MULTIRAMP_ARTIFACT_H
