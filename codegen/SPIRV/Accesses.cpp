// Loads and stores. Each touches exactly the bytes of its active lanes.

#include "codegen/SPIRV/KernelLowering.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace multiramp::tospirv {

/// The most components of a SPIR-V vector.
constexpr size_t kMaxLanes = 4;

Value locate(SpirvBuilder &b, const MemRefFields &view,
             const ScalarList &indices) {
  Value position = view.offset;
  for (auto [index, stride] : llvm::zip_equal(indices, view.strides))
    position = b.add(position, b.mul(index, stride));
  if (view.storage.variable)
    return b.lowWord(b.add(position, view.base));
  Value bytes = b.mul(position, b.int64(elementByteSize(view.element)));
  if (view.storage.isSmall)
    bytes = b.resize(b.lowWord(bytes), b.getI64Type(), /*isSigned=*/true);
  return b.add(view.base, bytes);
}

Value bufferPointer(SpirvBuilder &b, Value address, Type pointee) {
  return b.emit<spirv::ConvertUToPtrOp>(
      spirv::PointerType::get(pointee,
                              spirv::StorageClass::PhysicalStorageBuffer),
      address);
}

static spirv::MemoryAccessAttr aligned(SpirvBuilder &b) {
  return b.getAttr<spirv::MemoryAccessAttr>(spirv::MemoryAccess::Aligned);
}

Value loadAligned(SpirvBuilder &b, Value pointer, unsigned alignment) {
  return spirv::LoadOp::create(b, pointer, aligned(b),
                               b.getI32IntegerAttr(alignment));
}

void storeAligned(SpirvBuilder &b, Value pointer, Value value,
                  unsigned alignment) {
  spirv::StoreOp::create(b, pointer, value, aligned(b),
                         b.getI32IntegerAttr(alignment));
}

namespace {

/// The elements that follow one subscript of a view in memory.
class ElementRun {
public:
  template <typename Op>
  ElementRun(KernelLowering &kernel, Value memref, ValueRange subscript, Op op)
      : kernel(kernel), b(kernel.b), view(kernel.view(memref)),
        start(kernel.bundle(subscript).scalars),
        alignment(std::max<uint64_t>(op.getAlignment().value_or(1),
                                     elementByteSize(view.element))) {}

  /// Consecutive elements from the start, in as few accesses as will do.
  ScalarList load(size_t count);
  void store(const ScalarList &lanes);
  /// The element that is `distance` from the start.
  Value loadAt(Value distance);
  void storeAt(Value distance, Value lane);

private:
  Value pointerTo(Value distance, size_t lanes);
  ScalarList loadRun(Value distance, size_t count, unsigned runAlignment);
  void storeRun(Value distance, ArrayRef<Value> lanes, unsigned runAlignment);
  /// A variable is an array of scalars.
  size_t longestRun() const { return view.storage.variable ? 1 : kMaxLanes; }
  unsigned alignmentAt(size_t lane) const {
    return llvm::MinAlign(std::min<uint64_t>(alignment, 16),
                          lane * elementByteSize(view.element));
  }

  KernelLowering &kernel;
  SpirvBuilder &b;
  MemRefFields view;
  ScalarList start;
  uint64_t alignment;
};

} // namespace

Value ElementRun::pointerTo(Value distance, size_t lanes) {
  // A distance counts elements of memory, whatever the view's last stride is.
  MemRefFields dense = view;
  dense.strides.push_back(b.int64(1));
  ScalarList indices = start;
  indices.push_back(distance);
  Value place = locate(b, dense, indices);
  if (view.storage.variable)
    return spirv::AccessChainOp::create(b, view.storage.variable, place);

  Type pointee = memoryType(view.element);
  if (lanes > 1)
    pointee = VectorType::get(lanes, pointee);
  if (!kernel.hasBarriers || view.storage.isInvariant)
    return bufferPointer(b, place, pointee);
  // A barrier orders only coherent memory, and only a member can be coherent.
  Type holder = spirv::StructType::get(
      pointee, {0}, {{0, spirv::Decoration::Coherent, b.getUnitAttr()}},
      {{spirv::Decoration::Block, b.getUnitAttr()}});
  Value pointer = bufferPointer(b, place, holder);
  return spirv::AccessChainOp::create(b, pointer, b.int32(0));
}

ScalarList ElementRun::loadRun(Value distance, size_t count,
                               unsigned runAlignment) {
  Value pointer = pointerTo(distance, count);
  Value run = view.storage.variable ? spirv::LoadOp::create(b, pointer)
                                    : loadAligned(b, pointer, runAlignment);
  ScalarList lanes;
  for (int32_t lane : llvm::seq<int32_t>(count)) {
    Value stored =
        count == 1 ? run
                   : spirv::CompositeExtractOp::create(b, run, ArrayRef{lane});
    lanes.push_back(fromMemory(b, stored, view.element));
  }
  return lanes;
}

void ElementRun::storeRun(Value distance, ArrayRef<Value> lanes,
                          unsigned runAlignment) {
  Value pointer = pointerTo(distance, lanes.size());
  Type pointee = pointerTypeOf(pointer).getPointeeType();
  ScalarList stored;
  for (Value lane : lanes)
    stored.push_back(
        toMemory(b, lane, view.element, getElementTypeOrSelf(pointee)));
  Value run = lanes.size() == 1
                  ? stored[0]
                  : b.emit<spirv::CompositeConstructOp>(pointee, stored);
  if (view.storage.variable)
    spirv::StoreOp::create(b, pointer, run);
  else
    storeAligned(b, pointer, run, runAlignment);
}

ScalarList ElementRun::load(size_t count) {
  ScalarList lanes;
  for (size_t first = 0; first < count; first += longestRun())
    lanes.append(loadRun(b.int64(first), std::min(longestRun(), count - first),
                         alignmentAt(first)));
  return lanes;
}

void ElementRun::store(const ScalarList &lanes) {
  for (size_t first = 0; first < lanes.size(); first += longestRun())
    storeRun(b.int64(first),
             ArrayRef(lanes).drop_front(first).take_front(longestRun()),
             alignmentAt(first));
}

Value ElementRun::loadAt(Value distance) {
  return loadRun(distance, 1, elementByteSize(view.element)).front();
}

void ElementRun::storeAt(Value distance, Value lane) {
  storeRun(distance, lane, elementByteSize(view.element));
}

/// How far each lane of a masked access is from its subscript.
static ScalarList distancesOf(KernelLowering &kernel, Value mask,
                              Value indexVector = {}) {
  ScalarList distances;
  for (size_t lane : llvm::seq(kernel.lanes(mask).size()))
    distances.push_back(
        indexVector ? kernel.b.resize(kernel.lanes(indexVector)[lane],
                                      kernel.b.getI64Type(), /*isSigned=*/true)
                    : kernel.b.int64(lane));
  return distances;
}

template <typename Op>
static void loadMasked(KernelLowering &kernel, Op op, ElementRun row,
                       const ScalarList &distances) {
  ScalarList mask = kernel.lanes(op.getMask());
  ScalarList lanes = kernel.lanes(op.getPassThru());
  for (size_t lane : llvm::seq(lanes.size()))
    lanes[lane] = kernel.b.ifElse(
        mask[lane], [&] { return ScalarList{row.loadAt(distances[lane])}; },
        [&] { return ScalarList{lanes[lane]}; })[0];
  kernel.define(op.getResult(), lanes);
}

template <typename Op>
static void storeMasked(KernelLowering &kernel, Op op, ElementRun row,
                        const ScalarList &distances) {
  ScalarList mask = kernel.lanes(op.getMask());
  ScalarList lanes = kernel.lanes(op.getValueToStore());
  for (size_t lane : llvm::seq(lanes.size()))
    kernel.b.ifThen(mask[lane],
                    [&] { row.storeAt(distances[lane], lanes[lane]); });
}

bool lowerAccess(KernelLowering &kernel, Operation *op) {
  auto rowOf = [&](auto op) {
    return ElementRun(kernel, op.getBase(), op.getIndices(), op);
  };
  auto indexedRowOf = [&](auto op) {
    return ElementRun(kernel, op.getBase(), op.getOffsets(), op);
  };
  bool isKnown = true;
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](memref::LoadOp op) {
        kernel.define(
            op.getResult(),
            ElementRun(kernel, op.getMemRef(), op.getIndices(), op).load(1));
      })
      .Case([&](memref::StoreOp op) {
        ElementRun(kernel, op.getMemRef(), op.getIndices(), op)
            .store(kernel.lanes(op.getValue()));
      })
      .Case([&](vector::LoadOp op) {
        kernel.define(op.getResult(),
                      rowOf(op).load(op.getVectorType().getNumElements()));
      })
      .Case([&](vector::StoreOp op) {
        rowOf(op).store(kernel.lanes(op.getValueToStore()));
      })
      .Case([&](vector::MaskedLoadOp op) {
        loadMasked(kernel, op, rowOf(op), distancesOf(kernel, op.getMask()));
      })
      .Case([&](vector::MaskedStoreOp op) {
        storeMasked(kernel, op, rowOf(op), distancesOf(kernel, op.getMask()));
      })
      .Case([&](vector::GatherOp op) {
        loadMasked(kernel, op, indexedRowOf(op),
                   distancesOf(kernel, op.getMask(), op.getIndices()));
      })
      .Case([&](vector::ScatterOp op) {
        storeMasked(kernel, op, indexedRowOf(op),
                    distancesOf(kernel, op.getMask(), op.getIndices()));
      })
      .Case([](memref::PrefetchOp) {})
      .Default([&](Operation *) { isKnown = false; });
  return isKnown;
}

} // namespace multiramp::tospirv
