// Teams run only launches that give no result. So a launch that reduces, and
// has loops to share, first stores what each of its points contributes:
//
//   s = for i  {launch}             for i  {launch}
//     t = for k  {shared}     ->      terms[i] = f(for k  {shared})
//     s += f(t)                     s = for i  {launch}
//                                     s += terms[i]

#include "passes/PlanLaunches/Distribute/Distribute.h"

#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/Common/Launch.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

using PointBody = function_ref<ValueList(ValueRange point, ValueRange carried)>;

/// A copy of `loops`, with their attributes, around another body.
static scf::ForOp copyLoops(ImplicitLocOpBuilder &b, ArrayRef<scf::ForOp> loops,
                            ValueRange starts, PointBody body,
                            const ValueList &outer = {}) {
  scf::ForOp original = loops.front();
  auto emitBody = [&](const Index &at, ValueRange carried) {
    ValueList point = outer;
    point.push_back(at.getValue(b));
    if (loops.size() == 1)
      return body(point, carried);
    return ValueList(
        copyLoops(b, loops.drop_front(), carried, body, point).getResults());
  };
  Index trips(b, original.getUpperBound());
  scf::ForOp copy = emitFor(b, 0, trips, 1, starts, emitBody);
  copy->setDiscardableAttrs(original->getDiscardableAttrDictionary());
  return copy;
}

scf::ForOp plan::separateTerms(const Band &loops) {
  scf::ForOp root = loops.front();
  if (root.getNumResults() == 0 || !asksForTeam(root))
    return root;
  ImplicitLocOpBuilder b(root.getLoc(), root);
  Launch launch(b, loops);
  ValueList sizes, terms;
  for (const Index &extent : launch.extents)
    sizes.push_back(extent.getValue(b));
  SmallVector<int64_t> shape(sizes.size(), ShapedType::kDynamic);
  for (Type type : root.getResultTypes())
    terms.push_back(
        memref::AllocOp::create(b, MemRefType::get(shape, type), sizes));

  scf::ForOp points =
      copyLoops(b, loops, {}, [&](ValueRange point, ValueRange) {
        IRMapping mapping;
        for (auto [loop, at] : llvm::zip_equal(loops, point))
          mapping.map(scf::ForOp(loop).getInductionVar(), at);
        storeEach(b, launch.combiner.emitContributions(b, mapping), terms,
                  point);
        return ValueList();
      });
  scf::ForOp total = copyLoops(b, loops, root.getInitArgs(),
                               [&](ValueRange point, ValueRange running) {
                                 return launch.combiner.emitIteration(
                                     b, running, loadEach(b, terms, point));
                               });
  for (scf::ForOp each : findBand(total)) {
    each->removeAttr(requestAttrName);
    Schedule{.launch = true}.attachTo(each);
  }
  total->setAttr(variantAttrName, b.getUnitAttr());

  for (Value buffer : terms)
    memref::DeallocOp::create(b, buffer);
  root->replaceAllUsesWith(total);
  root.erase();
  return points;
}
