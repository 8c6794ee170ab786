// The power spectrum of 1,024 samples by a radix-2 FFT: a permutation, ten
// stages of butterflies and the squared magnitudes, so twelve dispatches.

#ifndef MULTIRAMP_DOCS_EXAMPLES_BATCHING_POWERSPECTRUM_H
#define MULTIRAMP_DOCS_EXAMPLES_BATCHING_POWERSPECTRUM_H

#include "Check.h"
#include "multiramp/JIT.h"

#include <cmath>
#include <complex>
#include <numbers>

namespace example {

namespace mr = multiramp;

inline constexpr const char *kFftSource = R"(
!reals = memref<1024xf32>
!block = memref<?x2x?xf32>

// Puts each sample at the index with its bits reversed.
func.func @permute(%samples: !reals {llvm.noalias}, %re: !reals {llvm.noalias},
                   %im: !reals {llvm.noalias}) {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.parallel (%i) = (0) to (1024) {
    %source = affine.for %bit = 0 to 10 iter_args(%reversed = %c0) -> index {
      %shifted = arith.shrui %i, %bit : index
      %low = arith.andi %shifted, %c1 : index
      %doubled = arith.shli %reversed, %c1 : index
      %next = arith.ori %doubled, %low : index
      affine.yield %next : index
    }
    %sample = memref.load %samples[%source] : !reals
    affine.store %sample, %re[%i] : !reals
    affine.store %zero, %im[%i] : !reals
  }
  return
}

// Joins each pair of neighbouring transforms into one of twice the length.
func.func @butterflies(%re: !block {llvm.noalias}, %im: !block {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %minus_pi = arith.constant -3.14159265 : f32
  %pairs = memref.dim %re, %c0 : !block
  %length = memref.dim %re, %c2 : !block
  %length_i32 = arith.index_cast %length : index to i32
  %length_f32 = arith.sitofp %length_i32 : i32 to f32
  %step = arith.divf %minus_pi, %length_f32 : f32
  affine.parallel (%p, %k) = (0, 0) to (symbol(%pairs), symbol(%length)) {
    %k_i32 = arith.index_cast %k : index to i32
    %k_f32 = arith.sitofp %k_i32 : i32 to f32
    %angle = arith.mulf %k_f32, %step : f32
    %cos = math.cos %angle : f32
    %sin = math.sin %angle : f32

    %odd_re = affine.load %re[%p, 1, %k] : !block
    %odd_im = affine.load %im[%p, 1, %k] : !block
    %re_cos = arith.mulf %odd_re, %cos : f32
    %re_sin = arith.mulf %odd_re, %sin : f32
    %im_cos = arith.mulf %odd_im, %cos : f32
    %im_sin = arith.mulf %odd_im, %sin : f32
    %turned_re = arith.subf %re_cos, %im_sin : f32
    %turned_im = arith.addf %re_sin, %im_cos : f32

    %even_re = affine.load %re[%p, 0, %k] : !block
    %even_im = affine.load %im[%p, 0, %k] : !block
    %sum_re = arith.addf %even_re, %turned_re : f32
    %sum_im = arith.addf %even_im, %turned_im : f32
    %difference_re = arith.subf %even_re, %turned_re : f32
    %difference_im = arith.subf %even_im, %turned_im : f32
    affine.store %sum_re, %re[%p, 0, %k] : !block
    affine.store %sum_im, %im[%p, 0, %k] : !block
    affine.store %difference_re, %re[%p, 1, %k] : !block
    affine.store %difference_im, %im[%p, 1, %k] : !block
  }
  return
}

func.func @square(%re: !reals, %im: !reals, %power: !reals {llvm.noalias}) {
  affine.parallel (%i) = (0) to (1024) {
    %a = affine.load %re[%i] : !reals
    %b = affine.load %im[%i] : !reals
    %aa = arith.mulf %a, %a : f32
    %bb = arith.mulf %b, %b : f32
    %sum = arith.addf %aa, %bb : f32
    affine.store %sum, %power[%i] : !reals
  } {mr.vectorize = 16}
  return
})";

class PowerSpectrum {
public:
  static constexpr const char *kName = "power spectrum";

  explicit PowerSpectrum(const mr::Device &device)
      : device(device), permute(compile("permute")),
        butterflies(compile("butterflies")), square(compile("square")) {
    // Two tones, and a sawtooth that puts some power everywhere.
    for (int t = 0; t < kPoints; ++t)
      signal.push_back(static_cast<float>(
          std::sin(0.3 * t) + 0.5 * std::cos(1.7 * t) + t % 37 / 40.0));
    samples = check(device.upload(signal));
  }

  std::vector<float> run(mr::Queue &queue) const {
    mr::Buffer re = allocate(), im = allocate(), power = allocate();
    check(queue.call(permute, {samples, re, im}));
    for (int64_t length = 1; length < kPoints; length *= 2) {
      auto pairs = mr::Layout::rowMajor(mr::ElementType::F32,
                                        {kPoints / (2 * length), 2, length});
      check(queue.call(butterflies,
                       {check(re.view(0, pairs)), check(im.view(0, pairs))}));
    }
    check(queue.call(square, {re, im, power}));
    return check(power.read<float>());
  }

  /// Compares magnitudes with those of the direct DFT, whose peaks are near
  /// 500.
  bool isRight(const std::vector<float> &power) const {
    for (int k = 0; k < kPoints; ++k) {
      std::complex<double> sum;
      for (int t = 0; t < kPoints; ++t)
        sum += static_cast<double>(signal[t]) *
               std::polar(1.0, -2 * std::numbers::pi * k * t / kPoints);
      if (!(std::abs(std::sqrt(power[k]) - std::abs(sum)) < 1e-3))
        return false;
    }
    return true;
  }

private:
  static constexpr int kPoints = 1024;

  mr::Kernel compile(const char *entry) const {
    return check(jit.compile({kFftSource}, device, {.entry = entry}));
  }
  mr::Buffer allocate() const {
    return check(device.allocate(mr::ElementType::F32, {kPoints}));
  }

  mr::JIT jit;
  mr::Device device;
  mr::Kernel permute, butterflies, square;
  std::vector<float> signal;
  mr::Buffer samples;
};

} // namespace example

#endif // MULTIRAMP_DOCS_EXAMPLES_BATCHING_POWERSPECTRUM_H
