#include "tools/bench/Peers/Intrinsics/Kernels.h"

#include <immintrin.h>

using namespace multiramp::bench;

namespace {

struct Avx512 {
  using Floats = __m512;
  using Bits = __m512i;
  static constexpr int kLanes = 16;
  static constexpr int kRegisters = 32;

  static Floats splat(float value) { return _mm512_set1_ps(value); }
  static Floats load(const float *from) { return _mm512_loadu_ps(from); }
  static void store(float *to, Floats value) { _mm512_storeu_ps(to, value); }
  static void storeBits(void *to, Bits value) { _mm512_store_si512(to, value); }
  static Floats fma(Floats a, Floats b, Floats c) {
    return _mm512_fmadd_ps(a, b, c);
  }

  static Floats loadFirst(const float *from, int64_t lanes) {
    return _mm512_maskz_loadu_ps((1 << lanes) - 1, from);
  }
  static void storeFirst(float *to, Floats value, int64_t lanes) {
    _mm512_mask_storeu_ps(to, (1 << lanes) - 1, value);
  }

  /// The last `Count` lanes of `before`, and then `here`.
  template <int Count>
  static Floats shiftIn(Floats before, Floats here) {
    return _mm512_castsi512_ps(_mm512_alignr_epi32(
        _mm512_castps_si512(here), _mm512_castps_si512(before), 16 - Count));
  }

  /// Interleaves within each 16-byte part.
  template <int Bytes>
  static void zip(Bits a, Bits b, Bits *out) {
    out[0] = Bytes == 1   ? _mm512_unpacklo_epi8(a, b)
             : Bytes == 2 ? _mm512_unpacklo_epi16(a, b)
             : Bytes == 4 ? _mm512_unpacklo_epi32(a, b)
                          : _mm512_unpacklo_epi64(a, b);
    out[1] = Bytes == 1   ? _mm512_unpackhi_epi8(a, b)
             : Bytes == 2 ? _mm512_unpackhi_epi16(a, b)
             : Bytes == 4 ? _mm512_unpackhi_epi32(a, b)
                          : _mm512_unpackhi_epi64(a, b);
  }

  static Bits loadParts(const char *from, int stride) {
    auto part = [&](int n) {
      return _mm_load_si128(
          reinterpret_cast<const __m128i *>(from + n * stride));
    };
    Bits all = _mm512_inserti32x4(_mm512_castsi128_si512(part(0)), part(1), 1);
    return _mm512_inserti32x4(_mm512_inserti32x4(all, part(2), 2), part(3), 3);
  }

  /// `out[n]` is `loadParts(from + 16 * n, stride)`.
  static void loadTransposedParts(const char *from, int stride, Bits *out) {
    Bits rows[4];
    unroll<4>([&](auto n) { rows[n] = _mm512_load_si512(from + n * stride); });
    Bits low01 = _mm512_shuffle_i32x4(rows[0], rows[1], 0x44);
    Bits low23 = _mm512_shuffle_i32x4(rows[2], rows[3], 0x44);
    Bits high01 = _mm512_shuffle_i32x4(rows[0], rows[1], 0xee);
    Bits high23 = _mm512_shuffle_i32x4(rows[2], rows[3], 0xee);
    out[0] = _mm512_shuffle_i32x4(low01, low23, 0x88);
    out[1] = _mm512_shuffle_i32x4(low01, low23, 0xdd);
    out[2] = _mm512_shuffle_i32x4(high01, high23, 0x88);
    out[3] = _mm512_shuffle_i32x4(high01, high23, 0xdd);
  }

  /// The sum of each four neighbours in four registers.
  static Floats addFours(const float *from) {
    auto addPairs = [](Floats a, Floats b) {
      return _mm512_shuffle_ps(a, b, 0x88) + _mm512_shuffle_ps(a, b, 0xdd);
    };
    return _mm512_permutexvar_ps(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15),
        addPairs(addPairs(load(from), load(from + 16)),
                 addPairs(load(from + 32), load(from + 48))));
  }

  static void igemm(const Product<uint8_t, int8_t, int32_t> &product) {
    const Product<uint8_t, int8_t, int32_t> p = product;
    for (int64_t j = 0; j < p.n; j += 64) {
      for (int64_t i = 0; i < p.m; i += 6) {
        auto getC = [&](int y, int x) {
          return p.c + (i + y) * p.n + j + 16 * x;
        };
        Bits sums[6][4] = {};
        for (int64_t r = 0; r < p.k; r += 4) {
          Bits b[4];
          unroll<4>([&](auto x) {
            b[x] = _mm512_load_si512(p.b + r * p.n + 4 * j + 64 * x);
          });
          unroll<6>([&](auto y) {
            Bits a = _mm512_broadcastd_epi32(
                _mm_loadu_si32(p.a + (i + y) * p.k + r));
            unroll<4>([&](auto x) {
              sums[y][x] = _mm512_dpbusd_epi32(sums[y][x], a, b[x]);
            });
          });
        }
        unroll<24>([&](auto n) {
          int32_t *c = getC(n / 4, n % 4);
          storeBits(c,
                    _mm512_add_epi32(_mm512_load_si512(c), sums[n / 4][n % 4]));
        });
      }
    }
  }
};

} // namespace

constinit const Intrinsics multiramp::bench::kAvx512 = Kernels<Avx512>::list();
