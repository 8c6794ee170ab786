// The largest programs that are taken. docs/limits.md lists these, with the
// limits that the passes hold.

#ifndef MULTIRAMP_LIB_FRONTEND_LIMITS_H
#define MULTIRAMP_LIB_FRONTEND_LIMITS_H

#include <cstddef>
#include <cstdint>

namespace multiramp {

/// Text takes two bytes for each byte of a weight.
inline constexpr size_t maxSourceBytes = size_t{8} << 30;
/// What an alias or a shared attribute may stand for, beyond the source's size.
inline constexpr size_t maxExpandedBytes = size_t{256} << 20;
inline constexpr size_t maxOpsInSource = 1'000'000;
inline constexpr size_t maxBracketDepth = 256;
inline constexpr size_t maxAffineOperators = 1024;
/// Of a number or a shape, which MLIR's parser reads in more than linear time.
inline constexpr size_t maxNumberLength = 1024;
/// Of a memref or a vector.
inline constexpr int64_t maxRank = 64;
/// Of `vector.load` and its kin, which go to LLVM whole.
inline constexpr int64_t maxLanesInTransfer = 1024;
/// Each becomes a level of nesting, as each case of a switch may.
inline constexpr size_t maxLoopsInNest = 256;
inline constexpr size_t maxSwitchCases = 1024;
/// Each branch may become a level of nesting too.
inline constexpr size_t maxBlocksInRegion = 4096;
inline constexpr uint64_t maxAlignment = 4096;
/// Of all constant globals together, and of all the others.
inline constexpr uint64_t maxConstantBytes = uint64_t{4} << 30;
inline constexpr uint64_t maxGlobalBytes = uint64_t{128} << 20;

} // namespace multiramp

#endif // MULTIRAMP_LIB_FRONTEND_LIMITS_H
