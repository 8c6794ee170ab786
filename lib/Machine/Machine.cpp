#include "lib/Machine/Machine.h"

using namespace llvm;
using namespace multiramp;

static void print(raw_ostream &os, int64_t field) { os << field << ' '; }

static void print(raw_ostream &os, ArrayRef<DotForm> dots) {
  for (const auto &[bits, lhsUnsigned, rhsUnsigned] : dots)
    os << (lhsUnsigned ? 'u' : 's') << (rhsUnsigned ? 'u' : 's') << bits << ' ';
}

/// A unit's layouts follow from what is printed.
static void print(raw_ostream &os, ArrayRef<MatrixUnit> units) {
  for (const MatrixUnit &unit : units)
    os << unit.name << ':' << static_cast<int>(unit.factor) << ':' << unit.m
       << 'x' << unit.n << 'x' << unit.k << ' ';
}

raw_ostream &multiramp::operator<<(raw_ostream &os, const Machine &machine) {
  // A new field breaks this binding, so that none is left out of a cache key.
  const auto &[isGPU, vectorBits, vectorRegisters, maxLanes, hasPackedLanes,
               issueWidth, fmaUnits, fmaLatency, interleaves, hasFma,
               hasRounding, dots, lineBytes, fetchBytes, l1Bytes, l2Bytes,
               l3Bytes, needsPrefetches, hasFastMaskedStores, hasFastGathers,
               maskedBits, hasCompression, tableBytes, pageBytes, taskCycles,
               groupSize, subgroupSize, hasShuffles, saturatingGroups,
               localBytes, maxIterations, matrixUnits, loadsFragments,
               hasAsyncCopies] = machine;
  auto printAll = [&](const auto &...fields) { (print(os, fields), ...); };
  printAll(isGPU, vectorBits, vectorRegisters, maxLanes, hasPackedLanes,
           issueWidth, fmaUnits, fmaLatency, interleaves, hasFma, hasRounding,
           dots, lineBytes, fetchBytes, l1Bytes, l2Bytes, l3Bytes,
           needsPrefetches, hasFastMaskedStores, hasFastGathers, maskedBits,
           hasCompression, tableBytes, pageBytes, taskCycles, groupSize,
           subgroupSize, hasShuffles, saturatingGroups, localBytes,
           maxIterations, matrixUnits, loadsFragments, hasAsyncCopies);
  return os;
}
