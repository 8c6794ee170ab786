// Symbols in an artifact's code that the compiler and the runtime agree on.

#ifndef MULTIRAMP_LIB_RUNTIME_ARTIFACT_KERNELSYMBOLS_H
#define MULTIRAMP_LIB_RUNTIME_ARTIFACT_KERNELSYMBOLS_H

namespace multiramp {

/// Follows a kernel's symbol in that of its variant for AMD's coarse-grained
/// memory, if it has one.
inline constexpr char kCoarseSuffix[] = ".coarse";

/// The SPIR-V functions that add a float atomically, by a compare-and-swap
/// loop. They take the operands of `OpAtomicFAddEXT`, so that the runtime can
/// turn a call into that instruction.
inline constexpr char kAtomicAddF32[] = "atomic.add.f32";
inline constexpr char kAtomicAddF64[] = "atomic.add.f64";

} // namespace multiramp

#endif // MULTIRAMP_LIB_RUNTIME_ARTIFACT_KERNELSYMBOLS_H
