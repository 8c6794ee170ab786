#include "passes/PlanLaunches/GPU/PrivateTables.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/Privatization.h"
#include "lib/IR/Remarks.h"
#include "lib/IR/Walks.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;
using arith::CmpIPredicate;

static constexpr int64_t elementBytes = 4;

/// Every device has atomics on `i32` in local memory, and their order never
/// shows in the result.
static bool suitsLocalAtomics(Value buffer,
                              const Privatization::Target &target) {
  return getElementTypeOrSelf(buffer).isInteger(8 * elementBytes) &&
         llvm::all_of(target.accesses, llvm::IsaPred<memref::AtomicRMWOp>);
}

/// Holds if no other access of `nest` reaches the memory of `table`.
static Value testIsolation(ImplicitLocOpBuilder &b, Nest &nest, Value table) {
  RuntimeTest test;
  for (const MemoryAccess &access : nest.getAccesses())
    if (Value other = access.address.buffer;
        other != table && mayOverlap(table, other))
      test.requireApart(table, other);
  return test.materialize(b, b.getLoc(), nest.getAnalysis());
}

PrivateTables::PrivateTables(const Launch &launch, const Machine &machine)
    : b(launch.b), groupSize(machine.groupSize) {
  if (!containsOp<memref::AtomicRMWOp>(launch.getOutermost()))
    return;
  Nest nest(launch.getOutermost());
  std::optional<Privatization> found = Privatization::match(nest);
  if (!found)
    return;
  // With a quarter of the local memory, several groups still share a core.
  int64_t most =
      machine.localBytes / 4 / elementBytes / std::ssize(found->targets);
  for (const auto &[buffer, target] : found->targets) {
    if (!suitsLocalAtomics(buffer, target))
      continue;
    SmallVector<Index> shape;
    Index elements = 1;
    for (OpFoldResult size : memref::getMixedSizes(b, b.getLoc(), buffer)) {
      shape.emplace_back(b,
                         getValueOrCreateConstantIndexOp(b, b.getLoc(), size));
      elements = min(elements * min(shape.back(), most + 1), most + 1);
    }
    if (elements.is(0) || elements.is(most + 1) || most == 0)
      continue;
    Value fits = compare(b, CmpIPredicate::sle, elements, most);
    tables.push_back(
        {buffer, target.kind, shape,
         elements.isConstant() ? elements.getConstant() : most,
         b.createOrFold<arith::AndIOp>(testIsolation(b, nest, buffer), fits)});
    if (wantsRemarks(launch.getOutermost()))
      emitTaggedRemark(b.getLoc(), RemarkTag::Schedule)
          << "each group updates its own copy of a table of up to "
          << tables.back().capacity << " elements, in local memory";
  }
}

void PrivateTables::forEachOwnElement(
    const Table &table, function_ref<void(const Index &)> body) const {
  emitIf(b, table.isCopied, [&] {
    Index first(b, gpu::ThreadIdOp::create(b, gpu::Dimension::x));
    emitFor(b, first, product(table.shape), groupSize, {},
            [&](const Index &position, ValueRange) {
              body(position);
              return ValueList();
            });
  });
}

void PrivateTables::redirectAtomics(const Table &table, Value copy,
                                    Operation *walk) const {
  SmallVector<memref::AtomicRMWOp> atomics;
  walk->walk([&](memref::AtomicRMWOp atomic) {
    if (atomic.getMemref() == table.buffer)
      atomics.push_back(atomic);
  });
  for (memref::AtomicRMWOp atomic : atomics) {
    b.setInsertionPoint(atomic);
    auto updateCopy = [&] {
      Index position = 0;
      for (auto [size, subscript] :
           llvm::zip_equal(table.shape, atomic.getIndices()))
        position = position * size + Index(b, subscript);
      memref::AtomicRMWOp::create(b, atomic.getKind(), atomic.getValue(), copy,
                                  position.getValue(b))
          ->setDiscardableAttrs(atomic->getDiscardableAttrDictionary());
      return ValueList();
    };
    emitIf(b, table.isCopied, {}, updateCopy, [&] {
      b.clone(*atomic);
      return ValueList();
    });
    atomic.erase();
  }
}

/// An element that the group has not changed is not touched.
void PrivateTables::merge(const Table &table, Value copy) const {
  forEachOwnElement(table, [&](const Index &position) {
    Value total = memref::LoadOp::create(b, copy, position.getValue(b));
    Value identity = createIdentity(b, b.getLoc(), table.kind, total.getType());
    emitIf(
        b, arith::CmpIOp::create(b, CmpIPredicate::ne, total, identity), [&] {
          ValueList subscripts;
          SmallVector<Index> digits;
          if (!table.shape.empty())
            digits =
                toDigits(position, llvm::to_vector(llvm::reverse(table.shape)));
          for (const Index &digit : llvm::reverse(digits))
            subscripts.push_back(digit.getValue(b));
          memref::AtomicRMWOp::create(b,
                                      atomicKindOf(table.kind, total.getType()),
                                      total, table.buffer, subscripts);
        });
  });
}

void PrivateTables::applyTo(gpu::GPUFuncOp kernel, Operation *walk) const {
  if (tables.empty())
    return;
  OpBuilder::InsertionGuard guard(b);
  Type element = b.getIntegerType(8 * elementBytes);
  auto local = b.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup);
  ValueList copies;
  for (const Table &table : tables) {
    copies.push_back(kernel.addWorkgroupAttribution(
        MemRefType::get({table.capacity}, element, MemRefLayoutAttrInterface(),
                        local),
        kernel.getLoc()));
    redirectAtomics(table, copies.back(), walk);
    b.setInsertionPoint(walk);
    Value identity = createIdentity(b, b.getLoc(), table.kind, element);
    forEachOwnElement(table, [&](const Index &position) {
      memref::StoreOp::create(b, identity, copies.back(), position.getValue(b));
    });
  }
  gpu::BarrierOp::create(b);
  b.setInsertionPointAfter(walk);
  gpu::BarrierOp::create(b);
  for (auto [table, copy] : llvm::zip_equal(tables, copies))
    merge(table, copy);
}
