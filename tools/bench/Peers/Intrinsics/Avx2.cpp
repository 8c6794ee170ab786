#include "tools/bench/Peers/Intrinsics/Kernels.h"

#include <immintrin.h>

using namespace multiramp::bench;

namespace {

/// The operations are described in Avx512.cpp.
struct Avx2 {
  using Floats = __m256;
  using Bits = __m256i;
  static constexpr int kLanes = 8;
  static constexpr int kRegisters = 16;

  static Floats splat(float value) { return _mm256_set1_ps(value); }
  static Floats load(const float *from) { return _mm256_loadu_ps(from); }
  static void store(float *to, Floats value) { _mm256_storeu_ps(to, value); }
  static Bits loadBits(const void *from) {
    return _mm256_load_si256(static_cast<const Bits *>(from));
  }
  static void storeBits(void *to, Bits value) {
    _mm256_store_si256(static_cast<Bits *>(to), value);
  }
  static Floats fma(Floats a, Floats b, Floats c) {
    return _mm256_fmadd_ps(a, b, c);
  }

  static Bits maskFirst(int64_t lanes) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(lanes)),
                              _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  }
  static Floats loadFirst(const float *from, int64_t lanes) {
    return _mm256_maskload_ps(from, maskFirst(lanes));
  }
  static void storeFirst(float *to, Floats value, int64_t lanes) {
    _mm256_maskstore_ps(to, maskFirst(lanes), value);
  }

  template <int Count>
  static Floats shiftIn(Floats before, Floats here) {
    Bits low = _mm256_castps_si256(before);
    Bits high = _mm256_castps_si256(here);
    Bits middle = _mm256_permute2x128_si256(low, high, 0x21);
    if constexpr (Count <= 4)
      return _mm256_castsi256_ps(
          _mm256_alignr_epi8(high, middle, 16 - 4 * Count));
    else
      return _mm256_castsi256_ps(
          _mm256_alignr_epi8(middle, low, 32 - 4 * Count));
  }

  template <int Bytes>
  static void zip(Bits a, Bits b, Bits *out) {
    out[0] = Bytes == 1   ? _mm256_unpacklo_epi8(a, b)
             : Bytes == 2 ? _mm256_unpacklo_epi16(a, b)
             : Bytes == 4 ? _mm256_unpacklo_epi32(a, b)
                          : _mm256_unpacklo_epi64(a, b);
    out[1] = Bytes == 1   ? _mm256_unpackhi_epi8(a, b)
             : Bytes == 2 ? _mm256_unpackhi_epi16(a, b)
             : Bytes == 4 ? _mm256_unpackhi_epi32(a, b)
                          : _mm256_unpackhi_epi64(a, b);
  }

  static Bits loadParts(const char *from, int stride) {
    return _mm256_loadu2_m128i(reinterpret_cast<const __m128i *>(from + stride),
                               reinterpret_cast<const __m128i *>(from));
  }

  static void loadTransposedParts(const char *from, int stride, Bits *out) {
    Bits first = loadBits(from);
    Bits second = loadBits(from + stride);
    out[0] = _mm256_permute2x128_si256(first, second, 0x20);
    out[1] = _mm256_permute2x128_si256(first, second, 0x31);
  }

  static Floats addFours(const float *from) {
    auto addPairs = [](Floats a, Floats b) {
      return _mm256_unpacklo_ps(a, b) + _mm256_unpackhi_ps(a, b);
    };
    Floats low = addPairs(load(from), load(from + 8));
    Floats high = addPairs(load(from + 16), load(from + 24));
    return addPairs(_mm256_permute2f128_ps(low, high, 0x20),
                    _mm256_permute2f128_ps(low, high, 0x31));
  }

  /// `vpmaddubsw` saturates, so the bytes are widened first, once each. Of four
  /// bytes, the even ones make one pair of words and the odd ones the next.
  static void igemm(const Product<uint8_t, int8_t, int32_t> &product) {
    const Product<uint8_t, int8_t, int32_t> p = product;
    constexpr int most = Intrinsics::kMaxProductSide;
    static int32_t pairs[most * most / 2];
    for (int64_t n = 0; n < p.m * p.k / 4; ++n) {
      uint32_t four = 0;
      __builtin_memcpy(&four, p.a + 4 * n, 4);
      pairs[2 * n] = static_cast<int32_t>(four & 0xff00ff);
      pairs[2 * n + 1] = static_cast<int32_t>(four >> 8 & 0xff00ff);
    }
    int64_t steps = p.k / 2;
    for (int64_t j = 0; j < p.n; j += 16) {
      Bits panel[most / 2][2];
      for (int64_t r = 0; r < steps; r += 2)
        unroll<2>([&](auto x) {
          Bits b = loadBits(p.b + 2 * r * p.n + 4 * j + 32 * x);
          panel[r][x] = _mm256_srai_epi16(_mm256_slli_epi16(b, 8), 8);
          panel[r + 1][x] = _mm256_srai_epi16(b, 8);
        });
      for (int64_t i = 0; i < p.m; i += 6) {
        Bits sums[6][2] = {};
        for (int64_t r = 0; r < steps; ++r)
          unroll<6>([&](auto y) {
            Bits a = _mm256_set1_epi32(pairs[(i + y) * steps + r]);
            unroll<2>([&](auto x) {
              sums[y][x] = _mm256_add_epi32(sums[y][x],
                                            _mm256_madd_epi16(a, panel[r][x]));
            });
          });
        unroll<12>([&](auto n) {
          int32_t *c = p.c + (i + n / 2) * p.n + j + 8 * (n % 2);
          storeBits(c, _mm256_add_epi32(loadBits(c), sums[n / 2][n % 2]));
        });
      }
    }
  }
};

} // namespace

constinit const Intrinsics multiramp::bench::kAvx2 = Kernels<Avx2>::list();
