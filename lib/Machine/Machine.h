// The hardware, as the passes see it. No other code asks for a vendor or a
// chip: it reads a field of this. Families.cpp has the values.

#ifndef MULTIRAMP_LIB_MACHINE_MACHINE_H
#define MULTIRAMP_LIB_MACHINE_MACHINE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace multiramp {

/// A dot product into 32-bit lanes that is one instruction, or nearly so.
struct DotForm {
  /// Of each factor.
  int bits;
  bool lhsUnsigned;
  bool rhsUnsigned;

  /// The number of products in each sum.
  int groupSize() const { return 32 / bits; }
  bool operator==(const DotForm &) const = default;
};

/// A matrix product that a sub-group computes in one instruction.
struct MatrixUnit {
  enum class Factor { F16, BF16, I8 };

  /// For the remark.
  llvm::StringRef name;
  Factor factor;
  bool takesUnsigned;
  /// The shape and the layouts of `mr.contract`.
  int64_t m, n, k;
  llvm::ArrayRef<int64_t> lhs, rhs, sums;
};

/// The defaults describe the CPU that a pass assumes when it has no target.
struct Machine {
  bool isGPU = false;

  // Registers. On a GPU, these are of one work-item.

  /// The width of a vector register, and so of the widest access.
  int64_t vectorBits = 256;
  /// With 0, no register tile is narrowed to fit them.
  int64_t vectorRegisters = 0;
  /// The most lanes that a vector may have, or 0 for no limit.
  int64_t maxLanes = 0;
  /// False where a vector is only a tuple of scalars. Narrow lanes and
  /// operations across lanes then save nothing.
  bool hasPackedLanes = true;

  // Execution units.

  /// The instructions that a core typically retires in a cycle.
  int64_t issueWidth = 2;
  /// How many multiply-adds start in a cycle, and the cycles that each takes.
  int64_t fmaUnits = 2, fmaLatency = 4;
  /// Whether latency and loop overhead are hidden by running several register
  /// tiles as one. A GPU hides them behind other work-items instead.
  bool interleaves = false;
  /// Whether `math.fma` rounds once.
  bool hasFma = true;
  /// Whether floor, ceil, trunc and roundeven are instructions.
  bool hasRounding = true;
  llvm::SmallVector<DotForm, 4> dots = {};

  // Memory.

  int64_t lineBytes = 64;
  /// What a miss brings in: one line, or an aligned pair of them.
  int64_t fetchBytes = 128;
  /// The data caches that one core sees; 0 for a level that it lacks.
  int64_t l1Bytes = 0, l2Bytes = 0, l3Bytes = 0;
  /// Whether the hardware prefetchers fall behind on a walk down the rows of a
  /// matrix, so that the code should prefetch.
  bool needsPrefetches = false;
  /// Whether a store under a constant mask beats storing lanes one by one.
  bool hasFastMaskedStores = true;
  /// Whether an unmasked gather beats loading lanes one by one.
  bool hasFastGathers = true;
  /// The narrowest elements that have masked loads and stores, or 0 if none do.
  int64_t maskedBits = 8;
  /// Whether packing a vector's active lanes together beats storing them one by
  /// one.
  bool hasCompression = false;
  /// The largest table that shuffles read faster than loads do.
  int64_t tableBytes = 0;
  /// The smallest page, or 0 where code cannot see addresses.
  int64_t pageBytes = 4096;

  // Threads of a CPU.

  /// The least work that is worth handing to another thread.
  int64_t taskCycles = 32768;

  // Groups of a GPU.

  /// The work-items in a group of a planned launch.
  int64_t groupSize = 128;
  /// The consecutive work-items whose accesses are coalesced.
  int64_t subgroupSize = 32;
  /// Whether those work-items are certain to be a sub-group, and can shuffle.
  bool hasShuffles = false;
  /// Enough groups to fill the largest chip of the family.
  int64_t saturatingGroups = 1024;
  /// The local memory that a kernel may declare.
  int64_t localBytes = 0;
  /// The loop iterations after which some driver silently stops a work-item, or
  /// 0 for no limit.
  int64_t maxIterations = 0;
  llvm::SmallVector<MatrixUnit, 0> matrixUnits = {};
  /// Whether `mr.load_fragments` is an instruction. Its result is then laid out
  /// as the factors of the matrix units are.
  bool loadsFragments = false;
  /// Whether `mr.async_copy` runs in the background.
  bool hasAsyncCopies = false;

  /// The lanes of `bits` bits that fill one register; at least one.
  int64_t lanesInRegister(int64_t bits) const {
    return std::max<int64_t>(vectorBits / bits, 1);
  }
  int64_t registersFor(int64_t lanes, int64_t bits) const {
    return llvm::divideCeilSigned(lanes * bits, vectorBits);
  }
};

/// Prints every field, so that two machines print alike only if they are alike.
llvm::raw_ostream &operator<<(llvm::raw_ostream &os, const Machine &machine);

} // namespace multiramp

#endif // MULTIRAMP_LIB_MACHINE_MACHINE_H
