// How the elements of a tile are dealt out to work-items and their registers.
//
// A distribution is a ramp with constant strides. Its dimensions are the digits
// of the work-item's number, and then those of the register's, outermost first.
// Its values are row-major positions in the tile. For a row of 4,096,
//
//     items 256 by 4, registers 4 by 1024 and 4 by 1
//
// gives item 1 the positions 4..7, 1028..1031, 2052..2055 and 3076..3079. A
// stride of 0 makes copies.

#ifndef MULTIRAMP_LIB_RAMP_DISTRIBUTION_H
#define MULTIRAMP_LIB_RAMP_DISTRIBUTION_H

#include "lib/Ramp/MultiRamp.h"

namespace multiramp {

struct Distribution {
  /// Both start from 0. An element's position is the sum of a lane of each.
  MultiRamp items, registers;

  /// From a list of counts, each followed by its stride, of which the first
  /// multiply to `itemCount`.
  static Distribution fromPairs(llvm::ArrayRef<int64_t> pairs,
                                int64_t itemCount);

  /// The value of `ramp`, which has a lane for each position in the tile, in
  /// each register of each item; without the base of `ramp`. For an address,
  /// that is an item's own offset, and the small ramp that it accesses there.
  llvm::FailureOr<Distribution> read(const MultiRamp &ramp) const;
};

/// The passes through the 32 banks of local memory that consecutive work-items
/// need, when each accesses `accessBytes` aligned bytes at its lane of
/// `elements`. The least is 1 for each 128 bytes that are accessed.
int64_t countBankPasses(const MultiRamp &elements, int64_t elementBytes,
                        int64_t accessBytes);

} // namespace multiramp

#endif // MULTIRAMP_LIB_RAMP_DISTRIBUTION_H
