#include "passes/FlattenRamps/Emit/Shuffles.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <bit>

using namespace mlir;

namespace multiramp::flatten {

unsigned removeBit(unsigned bits, int position) {
  unsigned below = (1U << position) - 1;
  return (bits >> 1 & ~below) | (bits & below);
}

unsigned insertBit(unsigned bits, int position, bool value) {
  unsigned below = (1U << position) - 1;
  return (bits & ~below) << 1 | unsigned{value} << position | (bits & below);
}

Exchange Exchange::choose(unsigned candidates, int lanes, int blockLanes,
                          int run) {
  unsigned block = std::min(lanes, blockLanes);
  int lowest = std::countr_zero(candidates);
  if (candidates % block == 0)
    return {lowest, static_cast<int>(llvm::Log2_32(lanes)) - 1};
  int top = llvm::Log2_32(block) - 1;
  if (candidates >> top & 1)
    return {top, std::min<int>(llvm::Log2_32(run), top)};
  return {lowest, top};
}

Value Exchange::apply(PieceEmitter &emit, Value a, Value b, bool half) const {
  int lanes = laneCount(a.getType());
  LaneList mask;
  for (LaneId lane = 0; lane < lanes; ++lane)
    mask.push_back((lane >> inserted & 1) * lanes +
                   insertBit(removeBit(lane, inserted), ejected, half));
  return emit.shuffle(a, b, mask);
}

LaneId Exchange::move(LaneId lane, bool fromSecond) const {
  return insertBit(removeBit(lane, ejected), inserted, fromSecond);
}

static Value padTo(PieceEmitter &emit, Value vector, int lanes) {
  int present = laneCount(vector.getType());
  if (present == lanes)
    return vector;
  LaneList mask = enumerateLanes(present, 1);
  mask.resize(lanes, hole);
  return emit.shuffle(vector, vector, mask);
}

/// Joins vectors of one length. The result may have unused lanes at its end.
static Value concatenate(PieceEmitter &emit, ArrayRef<Value> parts) {
  if (parts.size() == 1)
    return parts.front();
  size_t half = std::bit_ceil(parts.size()) / 2;
  Value first = concatenate(emit, parts.take_front(half));
  int lanes = laneCount(first.getType());
  Value second = padTo(emit, concatenate(emit, parts.drop_front(half)), lanes);
  return emit.shuffle(first, second, enumerateLanes(2 * lanes, 1));
}

namespace {
/// Merges the vectors that hold the wanted lanes, in pairs, until one shuffle
/// is enough.
class Network {
public:
  Network(PieceEmitter &emit, const Machine &machine, ArrayRef<LaneRef> wanted);

  /// Whether the sources, end to end, are no longer than the result.
  bool isPermutation() const { return totalLanes <= places.size(); }
  size_t sourceCount() const { return sources.size(); }
  Value build();

private:
  /// Where a wanted lane is now. Sources are in order of first use.
  struct LanePlace {
    size_t position;
    size_t source;
    LaneId lane;
  };

  void padSources(int lanes);
  void concatenateSources(size_t factor);
  void concatenateHalves();
  bool splitsEvenly(size_t factor) const;
  unsigned commonBits() const;
  int leadingRun() const;
  void exchangePairs(unsigned candidates);
  void mergePairs();
  Value placeLanesOf(size_t firstSource);
  Value shuffleWithinBlocks();
  Value finish();

  PieceEmitter &emit;
  const Machine &machine;
  size_t resultLanes;
  size_t totalLanes = 0;
  int sourceLanes = 0;
  SmallVector<Value> sources;
  SmallVector<LanePlace, 32> places;
};
} // namespace

Network::Network(PieceEmitter &emit, const Machine &machine,
                 ArrayRef<LaneRef> wanted)
    : emit(emit), machine(machine), resultLanes(wanted.size()) {
  llvm::SmallDenseMap<Value, size_t, 16> numbers;
  for (auto [position, ref] : llvm::enumerate(wanted)) {
    if (!ref.value)
      continue;
    auto [number, isNew] = numbers.try_emplace(ref.value, sources.size());
    if (isNew) {
      sources.push_back(ref.value);
      totalLanes += laneCount(ref.value.getType());
      sourceLanes = std::max(sourceLanes, laneCount(ref.value.getType()));
    }
    places.push_back({position, number->second, ref.lane});
  }
}

void Network::padSources(int lanes) {
  sourceLanes = lanes;
  for (Value &source : sources)
    source = padTo(emit, source, lanes);
}

/// Splits the sources into `factor` equal lists, and joins those at the same
/// position in each.
void Network::concatenateSources(size_t factor) {
  size_t count = sources.size() / factor;
  for (size_t first = 0; first < count; ++first) {
    SmallVector<Value> parts;
    for (size_t at = first; at < sources.size(); at += count)
      parts.push_back(sources[at]);
    sources[first] = concatenate(emit, parts);
  }
  sources.truncate(count);
  for (LanePlace &place : places) {
    place.lane += place.source / count * sourceLanes;
    place.source %= count;
  }
  sourceLanes = laneCount(sources.front().getType());
}

/// Leaves two sources, which is how LLVM expects an interleaving to look.
void Network::concatenateHalves() {
  size_t half = std::bit_ceil(sources.size()) / 2;
  Value first = concatenate(emit, ArrayRef(sources).take_front(half));
  Value second = concatenate(emit, ArrayRef(sources).drop_front(half));
  for (LanePlace &place : places) {
    place.lane += place.source % half * sourceLanes;
    place.source /= half;
  }
  sources = {first, second};
  padSources(half * sourceLanes);
}

/// Whether the result splits into `factor` equal parts that share no source.
bool Network::splitsEvenly(size_t factor) const {
  size_t share = sources.size() / factor;
  return sources.size() % factor == 0 &&
         llvm::all_of(places, [&](const LanePlace &place) {
           return place.source / share == place.position * factor / resultLanes;
         });
}

/// The bits on which the positions of all wanted lanes agree.
unsigned Network::commonBits() const {
  unsigned common = sourceLanes - 1;
  for (const LanePlace &place : places)
    common &= ~(place.lane ^ places.front().lane);
  return common;
}

int Network::leadingRun() const {
  size_t run = 1;
  while (places[run].source == 0 &&
         places[run].lane == places[run - 1].lane + 1)
    ++run;
  return run;
}

void Network::exchangePairs(unsigned candidates) {
  Exchange stage = Exchange::choose(
      candidates, sourceLanes, blockLanes(machine, sources.front().getType()),
      leadingRun());
  bool half = places.front().lane >> stage.ejected & 1;
  SmallVector<Value> merged;
  for (ArrayRef<Value> pair : chunksOf<Value>(sources, 2)) {
    merged.push_back(stage.apply(emit, pair.front(), pair.back(), half));
    // Making the other half now ends the live ranges of both inputs. If nothing
    // asks for it, it is dead code.
    stage.apply(emit, pair.front(), pair.back(), !half);
  }
  sources = std::move(merged);
  for (LanePlace &place : places) {
    place.lane = stage.move(place.lane, place.source % 2);
    place.source /= 2;
  }
}

/// Puts the lanes of a pair of sources where the result has them.
Value Network::placeLanesOf(size_t firstSource) {
  ArrayRef<Value> pair =
      ArrayRef(sources).drop_front(firstSource).take_front(2);
  LaneList mask(resultLanes, hole);
  bool isIdentity = pair.size() == 1 && resultLanes == size_t(sourceLanes);
  for (const LanePlace &place : places) {
    if (place.source / 2 != firstSource / 2)
      continue;
    mask[place.position] = place.source % 2 * sourceLanes + place.lane;
    isIdentity &= size_t(place.lane) == place.position;
  }
  return isIdentity ? pair.front()
                    : emit.shuffle(pair.front(), pair.back(), mask);
}

void Network::mergePairs() {
  SmallVector<Value> merged;
  for (size_t first = 0; first < sources.size(); first += 2)
    merged.push_back(placeLanesOf(first));
  sources = std::move(merged);
  sourceLanes = resultLanes;
  for (LanePlace &place : places) {
    place.lane = place.position;
    place.source /= 2;
  }
}

/// If each block of the result mixes the same block of two sources that have
/// two blocks each, mixes both blocks alike and then picks the right ones. The
/// other blocks are what the next request wants. Otherwise gives null.
Value Network::shuffleWithinBlocks() {
  int block = blockLanes(machine, sources.front().getType());
  if (sources.size() != 2 || sourceLanes != 2 * block ||
      sourceLanes != registerLanes(machine, sources.front().getType()) ||
      places.size() != resultLanes ||
      (std::ssize(places) != block && std::ssize(places) != sourceLanes))
    return {};
  SmallVector<LaneList, 2> masks;
  LaneList picks;
  for (ArrayRef<LanePlace> some : chunksOf<LanePlace>(places, block)) {
    int from = some.front().lane / block;
    if (llvm::any_of(some,
                     [&](LanePlace at) { return at.lane / block != from; }) ||
        llvm::all_of(some,
                     [&](LanePlace at) { return at.source == some[0].source; }))
      return {};
    picks.append(
        enumerateLanes(block, 1, masks.size() * sourceLanes + from * block));
    LaneList &mask = masks.emplace_back();
    for (int first : {0, block})
      for (const LanePlace &place : some)
        mask.push_back(place.source * sourceLanes + first + place.lane % block);
  }
  Value low = emit.shuffle(sources[0], sources[1], masks.front());
  Value high = emit.shuffle(sources[0], sources[1], masks.back());
  bool isInPlace = low == high && picks.size() == size_t(sourceLanes) &&
                   picks.front() == 0 && picks.back() == 2 * sourceLanes - 1;
  return isInPlace ? low : emit.shuffle(low, high, picks);
}

Value Network::finish() {
  Value blockwise = shuffleWithinBlocks();
  return blockwise ? blockwise : placeLanesOf(0);
}

Value Network::build() {
  padSources(sourceLanes);
  size_t widest = widestLanes(machine, sources.front().getType());
  if (sources.size() > 2 && isPermutation() &&
      std::bit_ceil(sources.size()) * sourceLanes <=
          2 * std::max(widest, resultLanes))
    concatenateHalves();
  if (sources.size() <= 2)
    return finish();

  padSources(std::bit_ceil<unsigned>(sourceLanes));
  // Narrow sources are joined first: that is free when they are loads, and it
  // halves the work of every later stage.
  size_t factor = std::bit_floor(resultLanes / sourceLanes);
  while (factor > 1 && !splitsEvenly(factor))
    factor /= 2;
  if (factor > 1)
    concatenateSources(factor);
  while (sources.size() > 2 && commonBits())
    exchangePairs(commonBits());
  while (sources.size() > 2)
    mergePairs();
  return finish();
}

static bool isScalar(const LaneRef &ref) {
  return ref.value && !isa<VectorType>(ref.value.getType());
}

/// Makes one vector that has every scalar of `lanes` in its place.
static LaneRefs vectorizeScalars(PieceEmitter &emit, ArrayRef<LaneRef> lanes) {
  LaneRefs refs(lanes);
  const LaneRef *first = llvm::find_if(lanes, isScalar);
  if (first == lanes.end())
    return refs;
  SmallVector<Value> elements = llvm::map_to_vector(lanes, [&](LaneRef ref) {
    return isScalar(ref) ? ref.value : first->value;
  });
  Value vector =
      llvm::all_equal(elements)
          ? emit.broadcast(first->value, lanes.size())
          : emit.create<vector::FromElementsOp>(
                pieceType(first->value.getType(), lanes.size()), elements);
  for (auto [position, ref] : llvm::enumerate(refs))
    if (isScalar(ref))
      ref = {vector, static_cast<LaneId>(position)};
  return refs;
}

Value assemble(PieceEmitter &emit, const Machine &machine,
               ArrayRef<LaneRef> lanes) {
  if (lanes.size() == 1)
    return isScalar(lanes[0]) ? lanes[0].value
                              : emit.extract(lanes[0].value, lanes[0].lane);
  LaneRefs refs = vectorizeScalars(emit, lanes);
  Network network(emit, machine, refs);
  auto isHole = [](const LaneRef &ref) { return !ref.value; };
  size_t width =
      registerLanes(machine, llvm::find_if_not(refs, isHole)->value.getType());
  if (network.sourceCount() <= 2 || network.isPermutation() ||
      refs.size() <= width || width == 1 || llvm::any_of(refs, isHole))
    return network.build();

  // A network works on single registers, so a wider result is made in parts.
  LaneRefs parts;
  for (ArrayRef<LaneRef> chunk : chunksOf<LaneRef>(refs, width))
    llvm::append_range(parts, refsTo(assemble(emit, machine, chunk)));
  return Network(emit, machine, vectorizeScalars(emit, parts)).build();
}

} // namespace multiramp::flatten
