// The loops that AVX2 and AVX-512 share. `V` gives the operations on one
// register. Nothing here calls an inline function of the standard library: the
// linker could hand this file's copy of it to code for an older processor.

#ifndef MULTIRAMP_TOOLS_BENCH_PEERS_INTRINSICS_KERNELS_H
#define MULTIRAMP_TOOLS_BENCH_PEERS_INTRINSICS_KERNELS_H

#include "tools/bench/Peers/Intrinsics/Intrinsics.h"

#include <type_traits>
#include <utility>

namespace multiramp::bench {

/// Calls `body` with each constant in [0, Count).
template <int Count, typename Body>
[[gnu::always_inline, gnu::flatten]] inline void unroll(Body body) {
  [&]<int... N>(std::integer_sequence<int, N...>) {
    (body(std::integral_constant<int, N>()), ...);
  }(std::make_integer_sequence<int, Count>());
}

template <typename V>
struct Kernels {
  using Floats = typename V::Floats;
  using Bits = typename V::Bits;
  using FloatProduct = Product<float, float, float>;
  static constexpr int kLanes = V::kLanes;
  /// With 6 rows, this many registers across nearly fill the register file.
  static constexpr int kTileRegisters = V::kRegisters / 8;
  static constexpr int kTileRows = 6;
  static constexpr int kTileColumns = kTileRegisters * kLanes;

  template <int Rows, int Registers>
  static void multiplyTile(const FloatProduct &p, int64_t i, int64_t j,
                           const float *panel, int64_t panelStride) {
    const float *a = p.a + i * p.k;
    float *c = p.c + i * p.n + j;
    Floats sums[Rows][Registers] = {};
    for (int64_t r = 0, k = p.k; r < k; ++r, panel += panelStride) {
      Floats b[Registers];
      unroll<Registers>([&](auto x) { b[x] = V::load(panel + x * kLanes); });
      unroll<Rows>([&](auto y) {
        Floats factor = V::splat(a[y * k + r]);
        unroll<Registers>(
            [&](auto x) { sums[y][x] = V::fma(factor, b[x], sums[y][x]); });
      });
    }
    int64_t n = p.n;
    unroll<Rows>([&](auto y) {
      unroll<Registers>([&](auto x) {
        addTo(c + y * n + x * kLanes, sums[y][x], n - j - x * kLanes);
      });
    });
  }

  /// Touches at most `lanes` elements.
  static void addTo(float *place, Floats value, int64_t lanes = kLanes) {
    if (lanes >= kLanes)
      V::store(place, V::load(place) + value);
    else
      V::storeFirst(place, V::loadFirst(place, lanes) + value, lanes);
  }

  template <int Registers>
  static void multiplyPanel(const FloatProduct &p, int64_t j, bool packs) {
    alignas(
        64) static float packed[Intrinsics::kMaxProductSide][Registers][kLanes];
    for (int64_t r = 0; packs && r < p.k; ++r)
      unroll<Registers>([&](auto x) {
        int64_t column = j + x * kLanes;
        const float *b = p.b + r * p.n + column;
        V::store(packed[r][x], p.n - column >= kLanes
                                   ? V::load(b)
                                   : V::loadFirst(b, p.n - column));
      });
    const float *panel = packs ? packed[0][0] : p.b + j;
    int64_t stride = packs ? Registers * kLanes : p.n;
    int64_t i = 0;
    for (; i + kTileRows <= p.m; i += kTileRows)
      multiplyTile<kTileRows, Registers>(p, i, j, panel, stride);
    unroll<kTileRows - 1>([&](auto less) {
      if (p.m - i == less + 1)
        multiplyTile<less + 1, Registers>(p, i, j, panel, stride);
    });
  }

  template <bool Packs>
  static void sgemm(const FloatProduct &p) {
    int64_t j = 0;
    for (; j + kTileColumns <= p.n; j += kTileColumns)
      multiplyPanel<kTileRegisters>(p, j, Packs);
    unroll<kTileRegisters>([&](auto less) {
      if ((p.n - j + kLanes - 1) / kLanes == less + 1)
        multiplyPanel<less + 1>(p, j, /*packs=*/true);
    });
  }

  /// `a[i - d]` for the lanes of `i` comes from a shuffle of two registers, or
  /// if `Reloads` from a load that is not aligned.
  template <bool Reloads>
  static void convolveBySheared(const Convolution &c) {
    constexpr int taps = 8;
    for (int j = 0; j < Convolution::kTaps; j += taps) {
      Floats b[taps];
      unroll<taps>([&](auto d) { b[d] = V::splat(c.b[j + d]); });
      auto sum = [&](Floats before, Floats here, const float *a) {
        Floats total = here * b[0];
        unroll<taps - 1>([&](auto less) {
          constexpr int d = less + 1;
          total = V::fma(Reloads && a && d % 2
                             ? V::load(a - d)
                             : V::template shiftIn<d>(before, here),
                         b[d], total);
        });
        return total;
      };
      const float *a = c.a;
      float *out = c.out + j;
      int64_t length = c.length;
      Floats before = V::load(a);
      addTo(out, sum(Floats{}, before, nullptr));
      for (int64_t i = kLanes; i < length; i += kLanes) {
        Floats here = V::load(a + i);
        addTo(out + i, sum(before, here, a + i));
        before = here;
      }
      addTo(out + length, sum(before, Floats{}, nullptr), taps - 1);
    }
  }

  /// Taps that lie a register apart share their loads of `a`.
  static void convolveByOutput(const Convolution &c) {
    constexpr int registers = V::kRegisters / 2;
    constexpr int block = registers * kLanes;
    constexpr int taps = Convolution::kTaps;
    constexpr int group = V::kRegisters / 8;
    int64_t outputs = c.length + taps - 1;
    for (int64_t i = 0; i < outputs; i += block) {
      const float *a = c.a + i;
      float padded[taps + block];
      if (i < taps || i + block > c.length) {
        for (int64_t n = 0, at = i - taps; n < taps + block; ++n, ++at)
          padded[n] = at >= 0 && at < c.length ? c.a[at] : 0;
        a = padded + taps;
      }
      Floats sums[registers] = {};
      for (int first = 0; first < taps; first += group * kLanes) {
        for (int j = first; j < first + kLanes; ++j) {
          Floats b[group];
          unroll<group>([&](auto t) { b[t] = V::splat(c.b[j + t * kLanes]); });
          unroll<registers + group - 1>([&](auto n) {
            constexpr int from = n - (group - 1);
            Floats window = V::load(a - j + from * kLanes);
            unroll<group>([&](auto t) {
              if constexpr (constexpr int x = from + t; x >= 0 && x < registers)
                sums[x] = V::fma(window, b[t], sums[x]);
            });
          });
        }
      }
      unroll<registers>([&](auto x) {
        if (int64_t at = i + x * kLanes; at < outputs)
          addTo(c.out + at, sums[x], outputs - at);
      });
    }
  }

  /// Transposes the square that each 16-byte part of `rows` holds.
  template <int Bytes>
  static void transposeParts(Bits *rows) {
    constexpr int count = 16 / Bytes;
    unroll<__builtin_ctz(count)>([&](auto) {
      Bits next[count];
      unroll<count / 2>([&](auto n) {
        V::template zip<Bytes>(rows[n], rows[n + count / 2], next + 2 * n);
      });
      unroll<count>([&](auto n) { rows[n] = next[n]; });
    });
  }

  /// Transposes a square of one register a row. The 16-byte parts of a store
  /// come from different rows by loads of their own, or if `LoadsWhole` by
  /// shuffles.
  template <int Bytes, bool LoadsWhole>
  static void transposeSquare(const char *from, char *to) {
    constexpr int row = Intrinsics::kTransposeSide * Bytes;
    constexpr int count = 16 / Bytes;
    constexpr int parts = sizeof(Bits) / 16;
    Bits rows[parts][count];
    if constexpr (LoadsWhole)
      unroll<count>([&](auto n) {
        Bits column[parts];
        V::loadTransposedParts(from + n * row, count * row, column);
        unroll<parts>([&](auto part) { rows[part][n] = column[part]; });
      });
    unroll<parts>([&](auto part) {
      if constexpr (!LoadsWhole)
        unroll<count>([&](auto n) {
          rows[part][n] = V::loadParts(from + n * row + part * 16, count * row);
        });
      transposeParts<Bytes>(rows[part]);
      unroll<count>([&](auto n) {
        V::storeBits(to + (part * count + n) * row, rows[part][n]);
      });
    });
  }

  /// Walks in the order of the stores, by tiles that write one cache line and
  /// read `Lines` in each of their rows.
  template <int Bytes, bool LoadsWhole, int Lines>
  static void transpose(const void *source, void *destination) {
    constexpr int side = Intrinsics::kTransposeSide;
    constexpr int square = sizeof(Bits) / Bytes;
    constexpr int height = 64 / Bytes;
    auto *from = static_cast<const char *>(source);
    auto *to = static_cast<char *>(destination);
    for (int left = 0; left < side; left += Lines * height)
      for (int top = 0; top < side; top += height)
        for (int x = left; x < left + Lines * height; x += square)
          for (int y = top; y < top + height; y += square)
            transposeSquare<Bytes, LoadsWhole>(from + (y * side + x) * Bytes,
                                               to + (x * side + y) * Bytes);
  }

  template <int Bytes>
  static constexpr Intrinsics::Transposes listTransposes() {
    return {{transpose<Bytes, false, 1>, transpose<Bytes, true, 1>,
             transpose<Bytes, false, 2>, transpose<Bytes, true, 2>}};
  }

  static void downsample(const float *source, float *out, int64_t length) {
    for (int64_t i = 0; i < length / 4; i += 2 * kLanes)
      unroll<2>([&](auto n) {
        int64_t at = i + n * kLanes;
        addTo(out + at, V::addFours(source + 4 * at));
      });
  }

  static void saxpy(float a, const float *x, float *y, int64_t length) {
    for (int64_t i = 0; i < length; i += 4 * kLanes)
      unroll<4>([&](auto n) {
        int64_t at = i + n * kLanes;
        V::store(y + at, V::fma(V::splat(a), V::load(x + at), V::load(y + at)));
      });
  }

  static constexpr Intrinsics list() {
    return {{sgemm<false>, sgemm<true>},
            V::igemm,
            {convolveBySheared<false>, convolveBySheared<true>},
            convolveByOutput,
            {listTransposes<1>(), listTransposes<2>(), listTransposes<4>(),
             listTransposes<8>()},
            downsample,
            saxpy};
  }
};

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_PEERS_INTRINSICS_KERNELS_H
