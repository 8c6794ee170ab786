#include "passes/PlanLaunches/GPU/Alignments.h"

#include "lib/IR/Elements.h"
#include "multiramp/IR/LaunchOps.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

/// False if the type rules out that every row is aligned.
static bool mayBeAligned(MemRefType type, int64_t elements) {
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  return succeeded(type.getStridesAndOffset(strides, offset)) &&
         llvm::is_contained(strides, 1) &&
         llvm::all_of(strides, [&](int64_t stride) {
           return stride == 1 || ShapedType::isDynamic(stride) ||
                  stride % elements == 0;
         });
}

Alignments
plan::findWantedAlignments(scf::ForOp root, const Machine &machine,
                           function_ref<int64_t(scf::ForOp)> lanesOf) {
  Nest nest(root);
  Alignments alignments;
  for (const MemoryAccess &access : nest.getAccesses()) {
    Value memref = AccessOperands::of(access.op)->memref->get();
    auto type = cast<MemRefType>(memref.getType());
    if (isDefinedInside(memref, nest.getRoot()))
      continue;
    for (const NestLoop *loop : nest.loopsAround(access.op)) {
      int64_t lanes = lanesOf(loop->op);
      int64_t elements = std::min(
          lanes & -lanes, machine.lanesInRegister(8 * elementByteSize(type)));
      if (elements <= 1 || !mayBeAligned(type, elements))
        continue;
      Stride stride = nest.strideOf(access, loop->op);
      if (!stride.isNear() || stride.estimate < 1)
        continue;

      int64_t &bytes = alignments[memref];
      bytes = std::max(bytes, elements * elementByteSize(type));
    }
  }
  return alignments;
}

int64_t plan::findSkew(const Launch &launch) {
  Nest nest(launch.getOutermost());
  scf::ForOp densest = launch.getInnermost();
  for (const MemoryAccess &access : nest.getAccesses()) {
    if (!access.writes ||
        isDefinedInside(access.address.buffer, nest.getRoot()))
      continue;
    for (const Polynomial &subscript : access.address.subscripts)
      if (std::optional<int64_t> offset =
              (subscript -
               nest.getAnalysis().variableFor(densest.getInductionVar()))
                  .asConstant())
        return llvm::mod(*offset, launch.grains.back());
  }
  return 0;
}

bool plan::isLongBody(Operation *root) {
  constexpr int64_t maxOpsInTwoKernels = 160;
  int64_t ops = 0;
  root->walk([&](Operation *) { ++ops; });
  return ops > maxOpsInTwoKernels;
}

Value plan::testAlignments(ImplicitLocOpBuilder &b,
                           const Alignments &alignments) {
  Value isAligned = arith::ConstantOp::create(b, b.getBoolAttr(true));
  for (auto [buffer, bytes] : alignments)
    isAligned = b.createOrFold<arith::AndIOp>(
        IsAlignedOp::create(b, buffer, bytes), isAligned);
  return isAligned;
}
