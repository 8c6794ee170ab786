// A compiled kernel as a plain value, which the compiler produces and the
// runtime loads.

#ifndef MULTIRAMP_ARTIFACT_H
#define MULTIRAMP_ARTIFACT_H

#include "multiramp/DeviceInfo.h"
#include "multiramp/Remark.h"
#include "multiramp/Result.h"
#include "multiramp/SharedBytes.h"
#include "multiramp/Signature.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace multiramp {

/// One function of an artifact's code that runs on a grid of work-items.
///
/// It takes one argument block, which is laid out like a C struct. A scalar is
/// a field of its own size; an i1 takes one byte, and an index eight. A buffer
/// is the 64-bit address of its first element, followed by each dynamic size
/// and then each dynamic stride, as 64-bit integers. A dense row-major buffer
/// passes no strides.
struct GridKernel {
  /// The function's symbol, or its SPIR-V entry point.
  std::string name;
  /// The only group size that the code accepts. If it is absent, each launch
  /// chooses a size.
  std::optional<Size3> groupSize;
  /// The size of the argument block, which need not include trailing padding.
  uint32_t argumentBytes = 0;
  uint32_t localBytes = 0;
  /// The sub-group width that the code assumes, or 0 if it assumes none.
  uint32_t subgroupWidth = 0;
  FeatureSet features;
  /// Whether the code contains a group barrier.
  bool hasBarriers = false;
  /// An encoded formula for how long a work-item runs, by which a queue bounds
  /// its batches. If it is empty, a launch counts as its work-items.
  std::string workEstimate;
  /// What the kernel does to the record through which a call reports a failed
  /// check. Unless it is `None`, the runtime appends the record's address to
  /// the argument block, and `argumentBytes` includes it.
  Access checkRecordAccess = Access::None;

  bool operator==(const GridKernel &) const = default;
};

enum class EntryKind : uint8_t {
  /// A function for `Queue::call`. On the CPU it is the symbol `entry` in the
  /// object file, and on other devices it is the host program.
  Function,
  /// A hand-scheduled kernel for `Queue::launch`. It is the only element of
  /// `kernels`.
  Grid,
  /// A hand-scheduled kernel from another compiler, which takes its arguments
  /// by the device API's own convention. On Vulkan the nth buffer is storage
  /// buffer n of set 0, and the scalars are the push constants.
  External,
};

struct Artifact {
  /// The newest format that `deserialize` reads and the one `serialize` writes.
  static constexpr uint32_t kFormatVersion = 4;

  /// The back end that runs the artifact, such as "cpu" or "vulkan".
  std::string backend;
  /// The target that it was compiled for, such as "x86-64-v3", "vulkan" or
  /// "sm_90".
  std::string target;
  /// The instruction sets that the code needs, as in "+avx2,+fma".
  std::string targetFeatures;

  EntryKind kind = EntryKind::Function;
  std::string entry;
  Signature signature;

  /// An object file, a SPIR-V module, PTX or a code object.
  std::string code;
  std::vector<GridKernel> kernels;
  /// The function's host code, as bytecode that the runtime interprets. It is
  /// empty if `entry` is in `code`.
  std::string hostProgram;
  std::vector<Remark> remarks;
  /// The messages of the checks in `kernels`, on a GPU.
  std::vector<std::string> checkMessages;
  /// The loop nests that a call times, if it was compiled with `profile`.
  std::vector<SourceLocation> profiledNests;
  /// The contents of the globals that `code` does not hold, such as a model's
  /// weights. CPU code reads the nth in place, as the symbol `mr_global_<n>`. A
  /// GPU gets a copy when the artifact is loaded.
  std::vector<SharedBytes> globals;

  /// Wraps `code` from another compiler. If the code requires one particular
  /// group size, pass that as `groupSize`.
  static Artifact external(std::string backend, std::string code,
                           std::string entry, std::vector<Parameter> parameters,
                           std::optional<Size3> groupSize);
  /// Like `external`, but reads the code from the file at `path`.
  static Result<Artifact> externalFile(std::string backend,
                                       const std::string &path,
                                       std::string entry,
                                       std::vector<Parameter> parameters,
                                       std::optional<Size3> groupSize);

  /// Checks that the fields are well formed and consistent with each other.
  /// `code` is trusted.
  Result<void> verify() const;

  std::string serialize() const;
  /// Checks the format version and the checksum, and verifies the artifact.
  static Result<Artifact> deserialize(std::string_view bytes);
  /// Whether `bytes` start with the magic number of a serialized artifact.
  static bool hasMagic(std::string_view bytes);

  /// Replaces the file at `path` atomically. On failure the file is unchanged.
  Result<void> save(const std::string &path) const;
  static Result<Artifact> load(const std::string &path);

  bool operator==(const Artifact &) const = default;
};

} // namespace multiramp

#endif // MULTIRAMP_ARTIFACT_H
