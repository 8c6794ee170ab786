// Gives each range of a loop's iterations its own copy of the arrays that they
// accumulate into:
//
//   for i                         for t  {parallel}
//     bins[key[i]] += w     ->      copies[t, :] = 0
//                                   for i in range t
//                                     copies[t, key[i]] += w
//                                 bins[:] += copies[0, :] + copies[1, :] + ...
//
// The number of copies follows from the shapes alone, so a float sum is the
// same in every run.

#include "passes/TransformLoops/Steps.h"

#include "lib/Analysis/Privatization.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "lib/Transforms/Loops.h"
#include "passes/TransformLoops/Support.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::transform;

/// The copies take at most so much memory.
static constexpr int64_t maxCopiedBytes = int64_t{64} << 20;
/// So many points pay for filling and combining one element of a copy.
static constexpr int64_t pointsForElement = 4;

static SmallVector<Index> shapeOf(ImplicitLocOpBuilder &b, Value buffer) {
  SmallVector<Index> shape;
  for (unsigned dim :
       llvm::seq<unsigned>(cast<MemRefType>(buffer.getType()).getRank()))
    shape.push_back(sizeOf(b, buffer, dim));
  return shape;
}

/// Leaves `b` inside a loop over each element of `shape`.
static ValueList enterElements(ImplicitLocOpBuilder &b, ArrayRef<Index> shape) {
  Band loops;
  for (const Index &size : shape)
    loops.push_back(enterLoop(b, size));
  markIndependent(loops);
  return llvm::map_to_vector(
      loops, [](scf::ForOp loop) { return loop.getInductionVar(); });
}

static ValueList prepend(Value first, ValueRange rest) {
  ValueList all = {first};
  llvm::append_range(all, rest);
  return all;
}

/// An element that no iteration has changed is not touched.
static void combineCopies(ImplicitLocOpBuilder &b, Value buffer,
                          const Privatization::Target &target, Value copies,
                          const Index &count) {
  OpBuilder::InsertionGuard guard(b);
  ValueList element = enterElements(b, shapeOf(b, buffer));
  Type type = getElementTypeOrSelf(buffer);
  Value identity = createIdentity(b, b.getLoc(), target.kind, type);
  Value total =
      emitFor(b, 0, count, 1, identity,
              [&](const Index &copy, ValueRange running) {
                Value part = memref::LoadOp::create(
                    b, copies, prepend(copy.getValue(b), element));
                return ValueList{createCombiner(b, b.getLoc(), target.kind,
                                                running.front(), part, {})};
              })
          .getResult(0);

  auto bitsOf = [&](Value value) {
    return isa<FloatType>(type)
               ? b.createOrFold<arith::BitcastOp>(
                     b.getIntegerType(elementBitWidth(type)), value)
               : value;
  };
  Value bits = bitsOf(total);
  emitIf(b,
         arith::CmpIOp::create(b, arith::CmpIPredicate::ne, bits,
                               bitsOf(identity)),
         [&] {
           if (target.hasAtomics) {
             memref::AtomicRMWOp::create(b, atomicKindOf(target.kind, type),
                                         total, buffer, element);
             return;
           }
           Value old = memref::LoadOp::create(b, buffer, element);
           memref::StoreOp::create(
               b, createCombiner(b, b.getLoc(), target.kind, old, total, {}),
               buffer, element);
         });
}

static void redirect(Operation *access, CombiningKind kind, Value copies,
                     Value copy) {
  AccessOperands operands = *AccessOperands::of(access);
  ValueList subscripts = prepend(copy, operands.indices.getAsOperandRange());
  auto atomic = dyn_cast<memref::AtomicRMWOp>(access);
  if (!atomic) {
    operands.memref->set(copies);
    return operands.indices.assign(subscripts);
  }
  ImplicitLocOpBuilder b(access->getLoc(), access);
  auto old = memref::LoadOp::create(b, copies, subscripts);
  Value next = createCombiner(b, b.getLoc(), kind, old, atomic.getValue(),
                              arith::FastMathFlags::reassoc);
  auto store = memref::StoreOp::create(b, next, copies, subscripts);
  for (Operation *part : {old.getOperation(), store.getOperation()})
    part->setDiscardableAttrs(access->getDiscardableAttrDictionary());
  access->erase();
}

static Index countCopies(ImplicitLocOpBuilder &b, scf::ForOp root,
                         const Privatization &found, const Schedule &schedule) {
  Index bytes = 0, elements = 0;
  for (Value buffer : llvm::make_first_range(found.targets)) {
    Index size = estimateSliceBytes(b, buffer, {});
    bytes = bytes + size;
    elements = elements + size / elementByteSize(buffer.getType());
  }
  Index points =
      estimateProduct(llvm::map_to_vector(findBand(root), [&](scf::ForOp loop) {
        return Index(b, loop.getUpperBound());
      }));
  Index count = points / max(elements * pointsForElement, schedule.grain);
  count = min(count, maxCopiedBytes / max(bytes, 1));
  count = min(count, tripsOf(b, root));
  return min(count, schedule.copies);
}

void transform::privatize(scf::ForOp root, const Schedule &schedule) {
  editSchedule(root, [](Schedule &left) { left.grain = 1; });
  Nest nest(root);
  std::optional<Privatization> found =
      isParallel(root) ? Privatization::match(nest) : std::nullopt;
  if (!found)
    return;
  ImplicitLocOpBuilder b(root.getLoc(), root);
  Index count = countCopies(b, root, *found, schedule);
  Value holds = found->test.materialize(b, b.getLoc(), nest.getAnalysis());
  holds = b.createOrFold<arith::AndIOp>(
      compare(b, arith::CmpIPredicate::sge, count, 2), holds);
  if (matchPattern(holds, m_Zero()))
    return;
  if (!matchPattern(holds, m_One()))
    silenceRequests(addFallback(root, holds));
  report(root, "accumulates into private copies, where the arrays are small "
               "beside the loop");

  b.setInsertionPoint(root);
  ValueList copies;
  for (Value buffer : llvm::make_first_range(found->targets)) {
    SmallVector<Index> shape = shapeOf(b, buffer);
    shape.insert(shape.begin(), count);
    copies.push_back(allocateScratch(b, shape, getElementTypeOrSelf(buffer)));
  }
  Index trips = tripsOf(b, root), length = ceilDiv(trips, count);
  scf::ForOp ranges = emitFor(
      b, 0, count, 1, root.getInitArgs(),
      [](const Index &, ValueRange running) { return ValueList(running); });
  markIndependent(ranges);
  root.replaceAllUsesWith(ranges.getResults());
  for (auto [entry, own] : llvm::zip_equal(found->targets, copies)) {
    const auto &[buffer, target] = entry;
    combineCopies(b, buffer, target, own, count);
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(ranges.getBody()->getTerminator());
    ValueList element = enterElements(b, shapeOf(b, buffer));
    Value identity = createIdentity(b, b.getLoc(), target.kind,
                                    getElementTypeOrSelf(buffer));
    memref::StoreOp::create(b, identity, own,
                            prepend(ranges.getInductionVar(), element));
    for (Operation *access : target.accesses)
      redirect(access, target.kind, own, ranges.getInductionVar());
  }

  Operation *end = ranges.getBody()->getTerminator();
  root->moveBefore(end);
  root.getInitArgsMutable().assign(ranges.getRegionIterArgs());
  end->setOperands(root.getResults());
  b.setInsertionPoint(root);
  Index first = Index(b, ranges.getInductionVar()) * length;
  Value left = min(trips - first, length).getValue(b);
  restrictLoop(root, first.getValue(b), left);
  // Atomics let the loops count as independent, and they are gone.
  root.walk([](scf::ForOp loop) {
    if (isParallel(loop))
      setUnproved(loop);
  });
}
