// The CPU back end has two halves. Lower/ turns the ops that need the runtime
// or special instructions into calls, so that the shared lowering can take the
// rest. Wrap/ defines the callees in LLVM IR, and adds the exported functions.
// This is what the first tells the second.
//
// The entry and each launch body get one more parameter, last: a pointer to a
// frame, which holds the runtime's context, the status of the call, and the
// heap blocks that the function has yet to release.

#ifndef MULTIRAMP_CODEGEN_CPU_LOWEREDPROGRAM_H
#define MULTIRAMP_CODEGEN_CPU_LOWEREDPROGRAM_H

#include "multiramp/Artifact.h"

#include "mlir/IR/BuiltinTypes.h"

namespace multiramp::cpu {

/// `(frame, bytes) -> memref<?xi8>`. It fails if `bytes` is negative.
inline constexpr llvm::StringLiteral allocateName = "mr.allocate";
/// `(frame, address)`
inline constexpr llvm::StringLiteral releaseName = "mr.release";
/// `(frame)`. The caller returns at once if the call has failed.
inline constexpr llvm::StringLiteral exitIfFailedName = "mr.exit_if_failed";
/// `(holds, frame, message, offset, count, four values)`. Unless `holds`, the
/// call is refused with the text at `offset` in
/// `LoweredProgram::messages[message]`, and the caller returns. A kernel has no
/// frame, and passes its items.
inline constexpr llvm::StringLiteral checkName = "mr.check";
/// `(items)`
inline constexpr llvm::StringLiteral barrierName = "mr.barrier";

// These take the addresses that end the entry's argument block, and a position
// among them.

/// `(places, position, dimension, size)` sets a size of an `ArrayPlace`.
inline constexpr llvm::StringLiteral resultSizeName = "mr.result_size";
/// `(frame, places, position, bytes) -> memref<?xi8>` allocates its array.
inline constexpr llvm::StringLiteral allocateResultName = "mr.allocate_result";
/// `(places, position, nest)` calls a `NestTimer`.
inline constexpr llvm::StringLiteral enterNestName = "mr.enter_nest";

struct LoweredFunction {
  std::string name;
  /// Without those that the back end adds.
  llvm::SmallVector<mlir::Type> parameters;
  bool allocates = false;
  bool hasChecks = false;
};

/// `(parameters..., [places,] frame) -> scalar results`
struct EntryFunction : LoweredFunction {
  std::string symbol;
  bool takesPlaces = false;
  /// The position of each scalar result among all results.
  llvm::SmallVector<unsigned> scalarResults = {};
  std::vector<SourceLocation> profiledNests = {};
};

/// `(parameters..., firstTile, endTile, frame)`
struct BodyFunction : LoweredFunction {
  /// `(parameters..., tiles, frame)`, which spreads the tasks over threads.
  std::string launcher;

  /// Of its `TaskBody`.
  std::string getTaskName() const { return name + ".task"; }
};

/// The fields of `WorkItems` that are passed by value, three for each.
enum class ItemField { FirstId, EndId, GroupId, GroupSize, GroupCount };
inline constexpr unsigned itemFieldValues = 15;

struct LocalArray {
  mlir::MemRefType type;
  uint32_t offset = 0;
};

/// `(parameters..., localArrays..., item fields..., items)`
struct KernelFunction : LoweredFunction {
  GridKernel description;
  llvm::SmallVector<LocalArray> localArrays;
  /// `(parameters..., three group counts, three group sizes, frame)`
  std::string launcher;
};

/// `(acc, lhs, rhs) -> acc`, which is one form of `mr.dot`.
struct DotFunction {
  std::string name;
  bool lhsUnsigned = false;
  bool rhsUnsigned = false;
};

/// `(values...)`, each an i64 or an f64.
struct PrintFunction {
  std::string name;
  /// For `printf`.
  std::string format;
};

struct LoweredProgram {
  /// Absent if the program's entry is a kernel.
  std::optional<EntryFunction> entry;
  std::vector<BodyFunction> bodies;
  std::vector<KernelFunction> kernels;
  std::vector<DotFunction> dots;
  /// The functions `(table, indices) -> lanes` that stand for `mr.lookup`.
  std::vector<std::string> lookups;
  /// The functions `(condition, memref)` that mark an array. If the condition
  /// holds, the caller's stores to it should bypass the caches.
  std::vector<std::string> streams;
  std::vector<PrintFunction> prints;
  std::vector<std::string> messages;
};

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_LOWEREDPROGRAM_H
