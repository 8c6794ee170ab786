#include "lib/Interpreter/Execute/MatrixProduct.h"

#include <algorithm>

namespace multiramp::interp {

/// The row-major matrix that the fragments at `first` make up. It takes their
/// positions off `positions`. An element whose copies differ is poison.
static std::vector<Lane> assemble(std::span<Thread> party, Slot first,
                                  size_t length, size_t elements, Site site,
                                  std::span<const Slot> &positions) {
  std::vector<Lane> matrix(elements);
  std::vector<bool> isSet(elements);
  for (Thread &item : party) {
    for (size_t k = 0; k < length; ++k) {
      Lane lane = item.frame()[first + k];
      Lane &element = matrix[positions[k]];
      if (isSet[positions[k]])
        lane.taint = std::max(
            {lane.taint, element.taint, element.bits != lane.bits ? site : 0});
      element = lane;
      isSet[positions[k]] = true;
    }
    positions = positions.subspan(length);
  }
  return matrix;
}

void multiplyMatrices(std::span<Thread> party, const Instruction &op) {
  size_t m = op.list[0], n = op.list[1], depth = op.list[2];
  std::span<const Slot> positions = std::span(op.list).subspan(5);
  std::vector<Lane> lhs =
      assemble(party, op.a, op.list[3], m * depth, op.site, positions);
  std::vector<Lane> rhs =
      assemble(party, op.b, op.list[4], n * depth, op.site, positions);
  for (Thread &item : party) {
    for (size_t lane = 0; lane < op.lanes; ++lane) {
      const Lane *row = &lhs[positions[lane] / n * depth];
      const Lane *column = &rhs[positions[lane] % n * depth];
      Lane sum = item.frame()[op.c + lane];
      for (size_t k = 0; k < depth; ++k) {
        sum.taint = std::max({sum.taint, row[k].taint, column[k].taint});
        sum.bits =
            op.type.isFloat()
                ? fromDouble(op.type, toDouble(op.type, sum.bits) +
                                          (toDouble(op.type, row[k].bits) *
                                           toDouble(op.type, column[k].bits)))
                : op.type.wrap(sum.bits + (row[k].bits * column[k].bits));
      }
      item.frame()[op.result + lane] = sum;
    }
    positions = positions.subspan(op.lanes);
  }
}

} // namespace multiramp::interp
