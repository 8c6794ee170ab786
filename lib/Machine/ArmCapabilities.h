// The instruction sets of an AArch64 processor, as Linux reports them in the
// auxiliary vector. LLVM's own detection knows few of them, and takes the rest
// from the processor's name, which it does not have for a newer core.
//
// This includes only the C library, so that a test can build it for qemu.

#ifndef MULTIRAMP_LIB_MACHINE_ARMCAPABILITIES_H
#define MULTIRAMP_LIB_MACHINE_ARMCAPABILITIES_H

#include <sys/auxv.h>

namespace multiramp {

struct ArmCapability {
  /// LLVM's name for it.
  const char *feature;
  /// The entry of the auxiliary vector, and the bit in it, as in the kernel's
  /// <asm/hwcap.h>. Older copies of that header lack the later bits.
  unsigned long entry;
  unsigned bit;

  /// Only for a process that runs on AArch64.
  bool isPresent() const { return (getauxval(entry) >> bit & 1) != 0; }
};

/// The optional instruction sets that LLVM may use in a kernel.
inline constexpr ArmCapability armCapabilities[] = {
    {"lse", AT_HWCAP, 8},          {"fullfp16", AT_HWCAP, 10},
    {"rdm", AT_HWCAP, 12},         {"complxnum", AT_HWCAP, 14},
    {"rcpc", AT_HWCAP, 15},        {"sha3", AT_HWCAP, 17},
    {"dotprod", AT_HWCAP, 20},     {"sve", AT_HWCAP, 22},
    {"fp16fml", AT_HWCAP, 23},     {"rcpc-immo", AT_HWCAP, 26},
    {"flagm", AT_HWCAP, 27},       {"sve2", AT_HWCAP2, 1},
    {"fptoint", AT_HWCAP2, 8},     {"i8mm", AT_HWCAP2, 13},
    {"bf16", AT_HWCAP2, 14},       {"cssc", AT_HWCAP2, 34},
    {"sve2p1", AT_HWCAP2, 36},     {"mops", AT_HWCAP2, 43},
    {"sve-b16b16", AT_HWCAP2, 45}, {"rcpc3", AT_HWCAP2, 46},
    {"lse128", AT_HWCAP2, 47},     {"faminmax", AT_HWCAP2, 50},
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_MACHINE_ARMCAPABILITIES_H
