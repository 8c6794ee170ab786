#include "passes/FlattenRamps/Emit/Memory/Loads.h"

#include "passes/FlattenRamps/Emit/FlattenContext.h"
#include "passes/FlattenRamps/Emit/Memory/DenseAccesses.h"
#include "passes/FlattenRamps/Emit/Memory/Tables.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <bit>

using namespace mlir;

namespace multiramp::flatten {

namespace {
/// Consecutive elements of a row.
struct LoadWindow {
  int64_t first;
  int64_t count;

  bool contains(int64_t offset) const {
    return offset >= first && offset < first + count;
  }
};

/// The part of a request that lies in one segment.
struct Part {
  LoadSegment *segment;
  /// In the order of the request.
  SmallVector<LoadedElement> elements;
  /// The distinct offsets, in increasing order.
  SmallVector<int64_t> offsets;

  LoadWindow span() const {
    return {offsets.front(), offsets.back() - offsets.front() + 1};
  }
  bool isDense() const { return span().count == std::ssize(offsets); }
};

class LoadRequest {
public:
  LoadRequest(FlattenContext &context, LoadOp load, ArrayRef<LaneId> lanes);
  LaneRefs locate();

private:
  bool hasUniformMask(LoadSegment &segment);
  bool isSlidingWindow(const Part &part);
  int64_t chooseCellSize();
  std::optional<LoadWindow> singleWindow(const Part &part);
  bool readTriple(const Part &part);
  bool readPixels();
  Value read(const Part &part, LoadWindow window, PieceMask mask);
  Value readActive(const Part &part, LoadWindow window,
                   ArrayRef<LoadedElement> elements);
  void readWindow(const Part &part, LoadWindow window);
  void readCell(const Part &part, LoadWindow cell);
  void place(const Part &part, LoadWindow window, Value piece);

  FlattenContext &context;
  LoadOp load;
  ArrayRef<LaneId> lanes;
  AccessGroup &group;
  SmallVector<Part, 1> parts;
  llvm::SmallDenseMap<LaneId, LaneRef, 16> located;
  /// Whether an inactive lane may have been given an active one's element.
  bool needsZeroing = false;
};
} // namespace

LoadRequest::LoadRequest(FlattenContext &context, LoadOp load,
                         ArrayRef<LaneId> lanes)
    : context(context), load(load), lanes(lanes),
      group(context.groups.of(load)) {
  ArrayRef<RowAddress> addresses = context.addresses.of(load).lanes;
  for (LaneId lane : lanes) {
    LoadSegment *segment = &group.segmentAt(addresses[lane]);
    Part *part = llvm::find_if(
        parts, [&](const Part &each) { return each.segment == segment; });
    if (part == parts.end())
      part = &parts.emplace_back(Part{segment, {}, {}});
    part->elements.push_back({addresses[lane].offset, lane});
    part->offsets.push_back(addresses[lane].offset);
  }
  for (Part &part : parts) {
    llvm::sort(part.offsets);
    part.offsets.erase(llvm::unique(part.offsets), part.offsets.end());
  }
}

/// Under a uniform mask, either the whole segment may be read or none of it is
/// needed.
bool LoadRequest::hasUniformMask(LoadSegment &segment) {
  if (!segment.hasUniformMask)
    segment.hasUniformMask =
        !load.getMask() ||
        isUniform(context, load.getMask(),
                  llvm::map_to_vector(segment.elements, [](LoadedElement each) {
                    return each.lane;
                  }));
  return *segment.hasUniformMask;
}

static int64_t cellOf(const LoadSegment &segment, int64_t offset,
                      int64_t size) {
  return offset - (offset - segment.first()) % size;
}

/// A transposition starts from half registers, if each half of the request has
/// its own. Joining two is free when one is a load, and it saves the shuffles
/// that cross the halves.
int64_t LoadRequest::chooseCellSize() {
  int64_t size = registerLanes(context.machine, load.getType());
  if (parts.size() == 1)
    size = std::min<int64_t>(size, std::bit_ceil(lanes.size()));
  int64_t block = blockLanes(context.machine, load.getType());
  if (size <= block || !hasUniformMask(*parts.front().segment))
    return std::max(size, block);
  std::map<RowAddress, size_t> halves;
  for (auto [position, lane] : llvm::enumerate(lanes)) {
    RowAddress cell = context.addresses.of(load).lanes[lane];
    cell.offset = cellOf(group.segmentAt(cell), cell.offset, size);
    size_t half = 2 * position / lanes.size();
    if (halves.try_emplace(cell, half).first->second != half)
      return size;
  }
  bool fillsRegister = 2 * std::ssize(lanes) > size;
  return halves.size() >= 4 && fillsRegister ? size / 2 : size;
}

/// Serves a request for every third element from one load of three registers:
/// the form in which LLVM finds `ld3` and its best x86 sequences. A narrower
/// request takes part of such a register, and leaves the rest to the next.
bool LoadRequest::readTriple(const Part &part) {
  LoadSegment &segment = *part.segment;
  int64_t first = part.offsets.front(), count = lanes.size();
  for (auto [position, element] : llvm::enumerate(part.elements))
    if (element.offset != first + 3 * int64_t(position))
      return false;
  if (parts.size() > 1 || count == 1 || !llvm::isPowerOf2_64(count) ||
      !hasUniformMask(segment))
    return false;
  for (int64_t width :
       {int64_t{registerLanes(context.machine, load.getType())}, count}) {
    LoadWindow window{cellOf(segment, first, 3 * width), 3 * width};
    if (!window.contains(part.offsets.back()) ||
        window.count > widestLanes(context.machine, load.getType()) ||
        window.first + window.count > segment.first() + segment.length())
      continue;
    Value all = read(part, window, maskOf(context, load.getMask(), lanes[0]));
    LaneId start = first - window.first;
    Value thirds =
        context.emit.shuffle(all, all, enumerateLanes(width, 3, start % 3));
    for (auto [position, lane] : llvm::enumerate(lanes))
      located[lane] = {thirds, start / 3 + LaneId(position)};
    return true;
  }
  return false;
}

/// Serves a request for scattered groups of three bytes. Each is joined into a
/// word as a scalar, and so takes one insertion into a vector and not three.
bool LoadRequest::readPixels() {
  auto isPixel = [](const Part &part) { return part.segment->length() == 3; };
  if (!load.getType().getElementType().isInteger(8) || load.getMask() ||
      context.machine.isGPU || parts.size() == 1 ||
      !llvm::all_of(parts, isPixel))
    return false;
  PieceEmitter &emit = context.emit;
  Type word = emit.builder().getI32Type();
  auto halves = VectorType::get(1, emit.builder().getI16Type());
  size_t width = blockLanes(context.machine, word);
  for (ArrayRef<Part> some : chunksOf<Part>(parts, width)) {
    LaneRefs words;
    for (const Part &part : some) {
      int64_t first = part.segment->first();
      Value pair =
          emit.create<vector::BitCastOp>(halves, read(part, {first, 2}, {}));
      Value low = emit.cast<arith::ExtUIOp>(word, emit.extract(pair, 0));
      Value high =
          emit.cast<arith::ExtUIOp>(word, read(part, {first + 2, 1}, {}));
      words.push_back(
          {emit.binary<arith::OrIOp>(
               low, emit.binary<arith::ShLIOp>(high, emit.integers(word, 16))),
           0});
    }
    words.resize(std::max<size_t>(width, 2), words.back());
    Value bytes = emit.create<vector::BitCastOp>(
        cast<VectorType>(pieceType(load.getType(), 4 * words.size())),
        context.assemble(words));
    for (auto [position, part] : llvm::enumerate(some))
      for (LoadedElement element : part.elements)
        located[element.lane] = {bytes, LaneId(4 * position + element.offset -
                                               part.segment->first())};
  }
  return true;
}

/// Whether the rows of the load pass over each element several times, as in a
/// convolution. Most would straddle two cache lines if registers are wide, so
/// they are shifted out of a few loads instead.
bool LoadRequest::isSlidingWindow(const Part &part) {
  constexpr int64_t minPasses = 4, minBits = 256;
  LoadSegment &segment = *part.segment;
  return context.machine.vectorBits >= minBits && !load.getMask() &&
         parts.size() == 1 && group.members.size() == 1 &&
         part.span().count == registerLanes(context.machine, load.getType()) &&
         std::ssize(segment.elements) >= minPasses * segment.length();
}

/// The one load that suits `part` better than fixed cells, if there is one.
std::optional<LoadWindow> LoadRequest::singleWindow(const Part &part) {
  if (!part.isDense())
    return std::nullopt;
  LoadSegment &segment = *part.segment;
  LoadWindow span = part.span();
  if (span.count == segment.length())
    return span;
  int64_t block = blockLanes(context.machine, load.getType());
  bool isTransposed = parts.size() > 1 && span.count < block &&
                      (lanes.size() > 2 || block <= 2);
  if (isTransposed || isSlidingWindow(part))
    return std::nullopt;
  if (std::has_single_bit<uint64_t>(span.count) || !hasUniformMask(segment))
    return span;
  // LLVM splits a load of any other count, so round up to a power of two.
  int64_t count =
      std::min<int64_t>(std::bit_ceil<uint64_t>(span.count), segment.length());
  return LoadWindow{
      std::min(span.first, segment.first() + segment.length() - count), count};
}

Value LoadRequest::read(const Part &part, LoadWindow window, PieceMask mask) {
  int row = part.segment->row;
  std::tuple key(row, window.first, window.count, mask.uniform, mask.varying);
  if (Value known = group.reads.lookup(key))
    return known;
  Value piece = emitRead(context, group.members.front(), {row, window.first},
                         window.count, mask);
  return group.reads[key] = piece;
}

/// Reads those of `elements` that are active and in `window`, and no others.
Value LoadRequest::readActive(const Part &part, LoadWindow window,
                              ArrayRef<LoadedElement> elements) {
  SmallVector<LaneList, 1> layers;
  LaneList depths(window.count, 0);
  for (LoadedElement element : elements) {
    if (!window.contains(element.offset))
      continue;
    int64_t position = element.offset - window.first;
    if (depths[position] == std::ssize(layers))
      layers.emplace_back(window.count, hole);
    layers[depths[position]++][position] = element.lane;
  }
  needsZeroing |= layers.size() > 1;
  return read(part, window, anyMaskOf(context, load.getMask(), layers));
}

void LoadRequest::place(const Part &part, LoadWindow window, Value piece) {
  for (LoadedElement element : part.elements)
    if (window.contains(element.offset))
      located[element.lane] = {piece, LaneId(element.offset - window.first)};
}

void LoadRequest::readWindow(const Part &part, LoadWindow window) {
  LaneId any = part.elements.front().lane;
  place(part, window,
        hasUniformMask(*part.segment)
            ? read(part, window, maskOf(context, load.getMask(), any))
            : readActive(part, window, part.elements));
}

void LoadRequest::readCell(const Part &part, LoadWindow cell) {
  LoadSegment &segment = *part.segment;
  int64_t end = segment.first() + segment.length();
  LoadWindow inside{cell.first, std::min(cell.count, end - cell.first)};
  if (!hasUniformMask(segment)) {
    // Also read the lanes that other requests need, so that they share this
    // load.
    ArrayRef<LoadedElement> all = segment.elements;
    const LoadedElement *first = llvm::partition_point(
        all, [&](LoadedElement each) { return each.offset < cell.first; });
    all = ArrayRef(first, all.end()).take_front(cell.count);
    return place(
        part, inside,
        readActive(part, inside, segment.hasRepeats ? part.elements : all));
  }
  // The last cell is read from further back, so that it ends with the segment.
  int64_t count = std::min(cell.count, segment.length());
  LoadWindow window{std::min(cell.first, end - count), count};
  Value piece = read(part, window,
                     maskOf(context, load.getMask(), part.elements[0].lane));
  bool feedsNetwork = parts.size() > 1 || part.span().count > 2 * cell.count ||
                      isSlidingWindow(part);
  if (window.first != cell.first && feedsNetwork) {
    LaneList shifted =
        enumerateLanes(inside.count, 1, cell.first - window.first);
    shifted.resize(count, hole);
    return place(part, inside, context.emit.shuffle(piece, piece, shifted));
  }
  for (LoadedElement element : part.elements)
    if (inside.contains(element.offset))
      located[element.lane] = {piece, LaneId(element.offset - window.first)};
}

LaneRefs LoadRequest::locate() {
  int64_t cellSize = 0;
  for (const Part &part : readPixels() ? ArrayRef<Part>() : parts) {
    if (std::optional<LoadWindow> window = singleWindow(part)) {
      readWindow(part, *window);
      continue;
    }
    if (readTriple(part))
      continue;
    if (!cellSize)
      cellSize = chooseCellSize();
    for (LoadedElement element : part.elements)
      if (!located.contains(element.lane))
        readCell(part,
                 {cellOf(*part.segment, element.offset, cellSize), cellSize});
  }
  LaneRefs refs = llvm::map_to_vector<8>(
      lanes, [&](LaneId lane) { return located.at(lane); });
  PieceEmitter &emit = context.emit;
  PieceMask mask =
      needsZeroing ? maskOf(context, load.getMask(), lanes) : PieceMask();
  if (mask.isFull())
    return refs;
  Value piece = context.assemble(refs);
  Value zero = emit.constant(emit.builder().getZeroAttr(piece.getType()));
  return refsTo(emit.select(mask.asCondition(emit), piece, zero));
}

/// Whether the addresses depend on data, and no two lanes are known to be
/// adjacent.
static bool isScattered(const AddressMap &map, ArrayRef<LaneId> lanes) {
  llvm::SmallDenseSet<int, 16> rows;
  return map.dependsOnData && lanes.size() > 1 &&
         llvm::all_of(lanes, [&](LaneId lane) {
           return rows.insert(map.lanes[lane].row).second;
         });
}

LaneRefs locateLoaded(FlattenContext &context, LoadOp load,
                      ArrayRef<LaneId> lanes) {
  const AddressMap &map = context.addresses.of(load);
  if (!isScattered(map, lanes))
    return LoadRequest(context, load, lanes).locate();
  if (Value piece = emitTableLookup(context, load, lanes))
    return refsTo(piece);
  auto hasNeighbours = [&](LaneId lane) {
    return context.groups.of(load).segmentAt(map.lanes[lane]).length() > 1;
  };
  bool mayGather = context.machine.hasFastGathers || load.getMask();
  if (!mayGather || llvm::any_of(lanes, hasNeighbours))
    return LoadRequest(context, load, lanes).locate();
  LaneRefs located;
  size_t width =
      widestLanes(context.machine, IndexType::get(load.getContext()));
  for (ArrayRef<LaneId> chunk : chunksOf(lanes, width))
    llvm::append_range(located, chunk.size() == 1
                                    ? LoadRequest(context, load, chunk).locate()
                                    : refsTo(emitGather(context, load, chunk)));
  return located;
}

} // namespace multiramp::flatten
