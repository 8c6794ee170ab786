// Scopes in which the calling thread computes in IEEE 754's default
// environment: it rounds to nearest, keeps denormals and traps on nothing.
// When a scope ends, the thread has its own modes and exception flags again.

#ifndef MULTIRAMP_LIB_SUPPORT_FLOATENVIRONMENT_H
#define MULTIRAMP_LIB_SUPPORT_FLOATENVIRONMENT_H

#include <cfenv>
#include <cstdint>

namespace multiramp {

/// The register of x86-64 that holds both the modes and the exception flags.
namespace mxcsr {
inline constexpr uint32_t kFlags = 0x3f;
inline constexpr uint32_t kDefaultModes = 0x1f80;
/// Flush to zero, and denormals are zero.
inline constexpr uint32_t kFlushDenormals = 0x8040;
} // namespace mxcsr

/// The register of AArch64 that holds the modes. FPSR holds the flags.
namespace fpcr {
inline constexpr uint64_t kDefaultModes = 0;
inline constexpr uint64_t kFlushDenormals = 1 << 24;
} // namespace fpcr

/// For code that may use any part of the C library, which on x86-64 also reads
/// and writes the state of the x87 unit. That takes about 100 ns.
class DefaultFloatEnvironment {
public:
  DefaultFloatEnvironment() {
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment &) = delete;
  ~DefaultFloatEnvironment() { fesetenv(&saved); }

private:
  fenv_t saved;
};

#if defined(__x86_64__)

/// For kernels and for arithmetic on `float` and `double`. It is cheap enough
/// for every call.
class DefaultFloatMode {
public:
  DefaultFloatMode() {
    asm volatile("stmxcsr %0" : "=m"(saved) : : "memory");
    if ((saved & ~mxcsr::kFlags) != mxcsr::kDefaultModes) [[unlikely]]
      write((saved & mxcsr::kFlags) | mxcsr::kDefaultModes);
  }
  DefaultFloatMode(const DefaultFloatMode &) = delete;
  /// Reading the register to see whether it has changed would cost more.
  ~DefaultFloatMode() { write(saved); }

private:
  static void write(const uint32_t &value) {
    asm volatile("ldmxcsr %0" : : "m"(value) : "memory");
  }

  uint32_t saved;
};

#elif defined(__aarch64__)

class DefaultFloatMode {
public:
  DefaultFloatMode() {
    if (modes != fpcr::kDefaultModes) [[unlikely]]
      writeModes(fpcr::kDefaultModes);
  }
  DefaultFloatMode(const DefaultFloatMode &) = delete;
  /// A write to either register may drain the pipeline, and a read does not.
  ~DefaultFloatMode() {
    if (readModes() != modes) [[unlikely]]
      writeModes(modes);
    if (readFlags() != flags) [[unlikely]]
      asm volatile("msr fpsr, %0" : : "r"(flags) : "memory");
  }

private:
  static uint64_t readModes() {
    uint64_t value;
    asm volatile("mrs %0, fpcr" : "=r"(value) : : "memory");
    return value;
  }
  static uint64_t readFlags() {
    uint64_t value;
    asm volatile("mrs %0, fpsr" : "=r"(value) : : "memory");
    return value;
  }
  static void writeModes(uint64_t value) {
    asm volatile("msr fpcr, %0" : : "r"(value) : "memory");
  }

  uint64_t modes = readModes();
  uint64_t flags = readFlags();
};

#else

using DefaultFloatMode = DefaultFloatEnvironment;

#endif

} // namespace multiramp

#endif // MULTIRAMP_LIB_SUPPORT_FLOATENVIRONMENT_H
