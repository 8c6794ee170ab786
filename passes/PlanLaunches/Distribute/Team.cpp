#include "passes/PlanLaunches/Distribute/Team.h"

#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/GPU/GroupReduction.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;
using arith::CmpIPredicate;

template <typename Op>
static Index apply(ImplicitLocOpBuilder &b, const Index &lhs,
                   const Index &rhs) {
  Value left = lhs.getValue(b);
  Value right = rhs.getValue(b);
  return {b, b.createOrFold<Op>(left, right)};
}

/// The distances between work-items, from `low` up to `high`, that each
/// exchange through local memory covers.
static SmallVector<std::pair<int64_t, int64_t>>
listRounds(const Machine &machine) {
  constexpr int64_t mostInRound = 16;
  SmallVector<std::pair<int64_t, int64_t>> rounds;
  for (int64_t low = machine.hasShuffles ? machine.subgroupSize : 1;
       low < machine.groupSize; low *= mostInRound)
    rounds.emplace_back(low, std::min(low * mostInRound, machine.groupSize));
  return rounds;
}

int64_t Team::countLocalBytes(const Machine &machine, bool alternates,
                              int64_t bytes) {
  constexpr int64_t padding = 16;
  int64_t total = 0;
  for (auto [low, high] : listRounds(machine))
    total += machine.groupSize / (alternates ? 1 : low) * bytes + padding;
  return total;
}

Team::Team(Group &group, const Index &bits, bool alternates)
    : group(group), size(apply<arith::ShLIOp>(group.b, 1, bits)), b(group.b),
      alternates(alternates) {
  int64_t items = group.machine.groupSize;
  Index lowBits = alternates ? Index(llvm::Log2_64(items)) - bits : bits;
  Index lowCount = apply<arith::ShLIOp>(b, 1, lowBits);
  Index low = bitsOfItem(lowCount - 1);
  Index high = apply<arith::ShRUIOp>(b, group.item, lowBits);
  member = alternates ? high : low;
  number = alternates ? low : size.is(items) ? 0 : high;
  stride = alternates ? lowCount : 1;
  memberMask = (size - 1) * stride;
}

Index Team::bitsOfItem(const Index &mask) const {
  return apply<arith::AndIOp>(b, group.item, mask);
}

static ValueList choose(ImplicitLocOpBuilder &b, Value condition,
                        ValueRange ifTrue, ValueRange ifFalse) {
  ValueList chosen;
  for (auto [first, second] : llvm::zip_equal(ifTrue, ifFalse))
    chosen.push_back(b.createOrFold<arith::SelectOp>(condition, first, second));
  return chosen;
}

Team::Totals Team::exchangeByShuffle(const Totals &totals, int64_t distance,
                                     Merge merge) {
  ValueList others = llvm::map_to_vector(totals.total, [&](Value value) {
    return shuffleXor(b, value, distance, group.machine.subgroupSize);
  });
  // Both partners merge in the same order, and so agree to the bit.
  Value isHigher = compare(b, CmpIPredicate::ne, bitsOfItem(distance), 0);
  ValueList lower = choose(b, isHigher, others, totals.total);
  ValueList higher = choose(b, isHigher, totals.total, others);
  Totals next = {merge(lower, higher), {}};
  if (!totals.before.empty())
    next.before =
        choose(b, isHigher, merge(others, totals.before), totals.before);
  return next;
}

Team::Totals Team::exchangeInMemory(const Totals &totals, ValueRange identities,
                                    int64_t low, int64_t high, Merge merge) {
  // Members that differ only below `low` agree by now, and share a slot.
  int64_t itemsInSlot = alternates ? 1 : low;
  ValueList slots;
  for (Value value : totals.total)
    slots.push_back(group.allocateLocal(value.getType(),
                                        group.machine.groupSize / itemsInSlot));
  if (repeats)
    gpu::BarrierOp::create(b);
  Index agreed = bitsOfItem(apply<arith::AndIOp>(b, memberMask, low - 1));
  emitIf(b, compare(b, CmpIPredicate::eq, agreed, 0), [&] {
    storeEach(b, totals.total, slots, (group.item / itemsInSlot).getValue(b));
  });
  gpu::BarrierOp::create(b);

  Index mask = apply<arith::AndIOp>(b, memberMask, high - low);
  Index own = bitsOfItem(mask);
  Index first = group.item - agreed - own;
  auto load = [&](const Index &offset) {
    return loadEach(b, slots, ((first + offset) / itemsInSlot).getValue(b));
  };
  size_t count = slots.size();
  auto addSlot = [&](const Index &offset, ValueRange running) {
    ValueList next = merge(running.take_front(count), load(offset));
    if (!identities.empty())
      next.append(choose(b, compare(b, CmpIPredicate::eq, offset, own),
                         running.take_front(count), running.drop_front(count)));
    return next;
  };
  ValueList start = load(0);
  llvm::append_range(start, identities);
  Index step = max(stride, low);
  ValueRange ends =
      emitFor(b, step, mask + 1, step, start, addSlot).getResults();
  Totals next = {ends.take_front(count), {}};
  if (!identities.empty())
    next.before = merge(ends.drop_front(count), totals.before);
  return next;
}

Team::Totals Team::scan(ValueRange values, ValueRange identities, Merge merge) {
  Totals totals = {values, identities};
  if (values.empty())
    return totals;
  // `distances` has a bit for each distance that `exchange` covers.
  auto exchangeAt = [&](int64_t distances, function_ref<Totals()> exchange) {
    auto join = [](const Totals &parts) {
      return llvm::to_vector(
          llvm::concat<const Value>(parts.total, parts.before));
    };
    ValueList unchanged = join(totals);
    Value isNeeded = compare(b, CmpIPredicate::ne,
                             apply<arith::AndIOp>(b, memberMask, distances), 0);
    ValueList next = emitIf(
        b, isNeeded, ValueRange(unchanged).getTypes(),
        [&] { return join(exchange()); }, [&] { return unchanged; });
    totals = {ValueRange(next).take_front(values.size()),
              ValueRange(next).drop_front(values.size())};
  };
  if (group.machine.hasShuffles)
    for (int64_t distance = 1; distance < group.machine.subgroupSize;
         distance *= 2)
      exchangeAt(distance,
                 [&] { return exchangeByShuffle(totals, distance, merge); });
  for (auto [low, high] : listRounds(group.machine))
    exchangeAt(high - low, [&] {
      return exchangeInMemory(totals, identities, low, high, merge);
    });
  return totals;
}

ValueList Team::broadcast(ValueRange values) {
  return reduce(values,
                [](ValueRange lower, ValueRange) { return ValueList(lower); });
}

void Team::wait() {
  const Machine &machine = group.machine;
  auto inGroup = [&] {
    gpu::BarrierOp::create(b);
    return ValueList();
  };
  auto inSubgroup = [&] {
    if (machine.hasShuffles)
      SubgroupBarrierOp::create(b);
    return ValueList();
  };
  emitIf(b,
         compare(b, CmpIPredicate::uge, memberMask,
                 machine.hasShuffles ? machine.subgroupSize : 1),
         {}, inGroup, inSubgroup);
}
