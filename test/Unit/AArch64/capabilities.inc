// Prints the features that the compiler finds on the processor that runs this.

#include "lib/Machine/ArmCapabilities.h"

#include <asm/hwcap.h>
#include <stdio.h>

using multiramp::armCapabilities;

constexpr unsigned long maskOf(const char *feature, unsigned long entry) {
  for (const auto &capability : armCapabilities)
    if (__builtin_strcmp(capability.feature, feature) == 0 && capability.entry == entry)
      return 1UL << capability.bit;
  return 0;
}

static_assert(maskOf("lse", AT_HWCAP) == HWCAP_ATOMICS);
static_assert(maskOf("fullfp16", AT_HWCAP) == HWCAP_ASIMDHP);
static_assert(maskOf("rdm", AT_HWCAP) == HWCAP_ASIMDRDM);
static_assert(maskOf("complxnum", AT_HWCAP) == HWCAP_FCMA);
static_assert(maskOf("rcpc", AT_HWCAP) == HWCAP_LRCPC);
static_assert(maskOf("sha3", AT_HWCAP) == HWCAP_SHA3);
static_assert(maskOf("dotprod", AT_HWCAP) == HWCAP_ASIMDDP);
static_assert(maskOf("sve", AT_HWCAP) == HWCAP_SVE);
static_assert(maskOf("fp16fml", AT_HWCAP) == HWCAP_ASIMDFHM);
static_assert(maskOf("rcpc-immo", AT_HWCAP) == HWCAP_ILRCPC);
static_assert(maskOf("flagm", AT_HWCAP) == HWCAP_FLAGM);
static_assert(maskOf("sve2", AT_HWCAP2) == HWCAP2_SVE2);
static_assert(maskOf("fptoint", AT_HWCAP2) == HWCAP2_FRINT);
static_assert(maskOf("i8mm", AT_HWCAP2) == HWCAP2_I8MM);
static_assert(maskOf("bf16", AT_HWCAP2) == HWCAP2_BF16);
// The headers of Linux 6.1 end here.
#ifdef HWCAP2_FAMINMAX
static_assert(maskOf("cssc", AT_HWCAP2) == HWCAP2_CSSC);
static_assert(maskOf("sve2p1", AT_HWCAP2) == HWCAP2_SVE2P1);
static_assert(maskOf("mops", AT_HWCAP2) == HWCAP2_MOPS);
static_assert(maskOf("sve-b16b16", AT_HWCAP2) == HWCAP2_SVE_B16B16);
static_assert(maskOf("rcpc3", AT_HWCAP2) == HWCAP2_LRCPC3);
static_assert(maskOf("lse128", AT_HWCAP2) == HWCAP2_LSE128);
static_assert(maskOf("faminmax", AT_HWCAP2) == HWCAP2_FAMINMAX);
#endif

int main() {
  for (const auto &capability : armCapabilities)
    printf("%c%s,", capability.isPresent() ? '+' : '-', capability.feature);
}
