// Brings lanes of 1-D vectors together, by networks of cheap shuffles.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_SHUFFLES_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_SHUFFLES_H

#include "passes/FlattenRamps/Emit/PieceEmitter.h"

namespace multiramp::flatten {

/// One stage of a log-step network, which turns two vectors into two others.
/// The bit `ejected` of a lane's position chooses the result that it goes to,
/// and the bit `inserted` of its new position tells which input it came from.
///
/// Within 128 bits, ejecting the top bit is `unpck` or `zip`, and inserting at
/// the top is `shufps`, `pack` or `uzp`. Above that it moves whole blocks.
struct Exchange {
  int ejected;
  int inserted;

  /// The cheapest stage that ejects one of `candidates`, a set of bits, from
  /// vectors of `lanes`, and keeps runs of `run` lanes together if it can.
  static Exchange choose(unsigned candidates, int lanes, int blockLanes,
                         int run);

  /// The result that has the lanes whose ejected bit is `half`.
  mlir::Value apply(PieceEmitter &emit, mlir::Value a, mlir::Value b,
                    bool half) const;

  /// Where `lane` of the first or second input ends up.
  LaneId move(LaneId lane, bool fromSecond) const;
};

/// `bits` without bit `position`; the higher ones move down.
unsigned removeBit(unsigned bits, int position);
unsigned insertBit(unsigned bits, int position, bool value);

/// The vector of the given lanes of scalars and 1-D vectors, or a scalar if
/// there is one. Holes get any value. The calls that make up a transposition
/// share their inner stages, so that n vectors take n log n shuffles.
mlir::Value assemble(PieceEmitter &emit, const Machine &machine,
                     llvm::ArrayRef<LaneRef> lanes);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_SHUFFLES_H
