#ifndef MULTIRAMP_LIB_ANALYSIS_STRIDE_H
#define MULTIRAMP_LIB_ANALYSIS_STRIDE_H

#include "lib/Analysis/MemoryAccess.h"

namespace multiramp {

/// How far an address moves from one iteration of a loop to the next, in
/// elements.
struct Stride {
  /// Up to this, an access is a dense one with shuffles.
  static constexpr int64_t maxNear = 4;

  /// Set if the address is linear in the counter.
  std::optional<Polynomial> exact;
  /// The typical magnitude, also through clamps and quotients. A factor that
  /// only the call knows counts as large. No result may depend on this.
  double estimate = 0;
  /// False if it moves through a load, a remainder by a variable or the like,
  /// so that the lanes are a gather however close they lie.
  bool isRegular = true;
  /// The last subscript moves by an amount that only the call knows, and that
  /// is most often 1.
  bool isProbablyOne = false;

  static Stride of(IndexAnalysis &analysis, const Address &address,
                   mlir::Value counter);

  bool moves() const { return estimate > 0; }
  bool isNear() const { return moves() && estimate <= maxNear; }
  std::optional<int64_t> asConstant() const {
    return exact ? exact->asConstant() : std::nullopt;
  }
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_STRIDE_H
