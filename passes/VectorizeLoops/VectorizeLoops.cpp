#include "multiramp/Passes/VectorizeLoops.h"

#include "lib/IR/Remarks.h"
#include "lib/IR/Requests.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp {
#define GEN_PASS_DEF_VECTORIZELOOPSPASS
#include "multiramp/Passes/VectorizeLoops.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;

namespace {
struct VectorizeLoops
    : multiramp::impl::VectorizeLoopsPassBase<VectorizeLoops> {
  using VectorizeLoopsPassBase::VectorizeLoopsPassBase;

  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      if (op->removeAttr(requestAttrName))
        emitTaggedRemark(op->getLoc(), RemarkTag::UnsupportedOp)
            << "left scalar";
    });
  }
};
} // namespace
