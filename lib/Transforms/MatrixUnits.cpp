#include "lib/Transforms/MatrixUnits.h"

using namespace mlir;
using namespace multiramp;

static bool takes(const MatrixUnit &unit, const WideningProduct &product) {
  switch (unit.factor) {
  case MatrixUnit::Factor::F16:
    return product.factor.isF16() && product.sum.isF32();
  case MatrixUnit::Factor::BF16:
    return product.factor.isBF16() && product.sum.isF32();
  case MatrixUnit::Factor::I8:
    return product.factor.isInteger(8) && product.sum.isInteger(32) &&
           (unit.takesUnsigned ||
            !(product.lhsUnsigned || product.rhsUnsigned));
  }
  llvm_unreachable("every factor has a case");
}

const MatrixUnit *multiramp::findMatrixUnit(const Contraction &contraction,
                                            const Machine &machine) {
  if (std::optional<WideningProduct> product = contraction.asWideningProduct())
    for (const MatrixUnit &unit : machine.matrixUnits)
      if (takes(unit, *product))
        return &unit;
  return nullptr;
}
