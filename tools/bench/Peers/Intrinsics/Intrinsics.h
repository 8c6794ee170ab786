// The goal kernels in x86 intrinsics, tuned as the limit of a processor. Unlike
// a compiled request they may pack their operands, and assume round sizes.

#ifndef MULTIRAMP_TOOLS_BENCH_PEERS_INTRINSICS_INTRINSICS_H
#define MULTIRAMP_TOOLS_BENCH_PEERS_INTRINSICS_INTRINSICS_H

#include <cstdint>

namespace multiramp::bench {

/// `c[m][n] += a[m][k] * b[k][n]`.
template <typename A, typename B, typename C>
struct Product {
  const A *a;
  const B *b;
  C *c;
  int64_t m, n, k;
};

/// `out[i + j] += a[i] * b[j]`, for `i < length` and `j < 64`.
struct Convolution {
  static constexpr int kTaps = 64;
  const float *a;
  const float *b;
  float *out;
  int64_t length;
};

/// Where one choice is not best on all processors, there are variants.
template <typename Function>
using Variants = Function *[2];

struct Intrinsics {
  static constexpr int kTransposeSide = 256;
  static constexpr int kMaxProductSide = 1024;

  /// Any sizes up to `kMaxProductSide`.
  Variants<void(const Product<float, float, float> &)> sgemm;
  /// `b` is `[k / 4][n][4]`; 6 divides `m`, and 64 divides `n`.
  void (*igemm)(const Product<uint8_t, int8_t, int32_t> &);
  /// Tiles of 8 taps, each sheared so that equal addresses line up.
  Variants<void(const Convolution &)> convolveBySheared;
  /// Another algorithm: each output is summed in a register and stored once.
  void (*convolveByOutput)(const Convolution &);
  struct Transposes {
    void (*variants[4])(const void *source, void *destination);
  };
  /// For elements of 1, 2, 4 and 8 bytes.
  Transposes transposes[4];
  /// `out[i / 4] += source[i]`; 256 divides `length`.
  void (*downsample)(const float *source, float *out, int64_t length);
  /// 64 divides `length`.
  void (*saxpy)(float a, const float *x, float *y, int64_t length);
};

/// Each is compiled for its instruction set: ask the processor before a call.
extern const Intrinsics kAvx2;
/// With VNNI.
extern const Intrinsics kAvx512;

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_PEERS_INTRINSICS_INTRINSICS_H
