#include "passes/PlanLaunches/Distribute/LocalArray.h"

#include "lib/IR/Elements.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

int64_t plan::countPasses(const Distribution &addresses, int64_t length,
                          int64_t elementBytes, int64_t pitch) {
  constexpr int64_t servedTogether = 32;
  MultiRamp first = *addresses.items.compose(
      MultiRamp(0, {{1, std::min(addresses.items.lanes(), servedTogether)}}));
  int64_t aligned = std::gcd(length, pitch);
  return addresses.registers.lanes() * (length / aligned) *
         countBankPasses(first, elementBytes, aligned * elementBytes);
}

int64_t plan::choosePitch(int64_t columns, int64_t elementBytes,
                          ArrayRef<int64_t> paddingBytes,
                          function_ref<int64_t(int64_t)> cost) {
  int64_t best = columns, least = cost(best);
  for (int64_t padding : paddingBytes) {
    int64_t pitch = columns + padding / elementBytes;
    if (int64_t passes = cost(pitch); passes < least) {
      best = pitch;
      least = passes;
    }
  }
  return best;
}

LocalElements::LocalElements(const Group &group, Value array, const Index &base,
                             ArrayRef<int64_t> offsets)
    : b(group.b), array(array), base(base),
      widest(group.machine.lanesInRegister(elementBitWidth(array.getType()))) {
  for (int64_t offset : offsets)
    elements.try_emplace(offset);
}

std::pair<int64_t, int64_t> LocalElements::findAccess(int64_t offset) const {
  for (int64_t length = widest;; length /= 2) {
    int64_t first = offset / length * length;
    if (llvm::all_of(llvm::seq(first, first + length),
                     [&](int64_t each) { return elements.contains(each); }))
      return {first, length};
  }
}

Value LocalElements::load(int64_t offset) {
  if (Value loaded = elements.at(offset))
    return loaded;
  auto [first, length] = findAccess(offset);
  Value index = (base + first).getValue(b);
  if (length == 1)
    return elements[offset] = memref::LoadOp::create(b, array, index);
  Value lanes = vector::LoadOp::create(
      b, VectorType::get(length, getElementTypeOrSelf(array)), array, index);
  for (int64_t lane : llvm::seq(length))
    elements[first + lane] = vector::ExtractOp::create(b, lanes, lane);
  return elements[offset];
}

void LocalElements::store(ArrayRef<int64_t> offsets, ValueRange values) {
  for (auto [offset, value] : llvm::zip_equal(offsets, values))
    elements[offset] = value;
  for (int64_t offset : offsets) {
    auto [first, length] = findAccess(offset);
    if (first != offset)
      continue;
    Value index = (base + first).getValue(b);
    ValueList lanes;
    for (int64_t lane : llvm::seq(length))
      lanes.push_back(elements.at(first + lane));
    if (length == 1) {
      memref::StoreOp::create(b, lanes.front(), array, index);
      continue;
    }
    Value packed = vector::FromElementsOp::create(
        b, VectorType::get(length, lanes.front().getType()), lanes);
    vector::StoreOp::create(b, packed, array, index);
  }
}
