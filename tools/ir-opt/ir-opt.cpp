// An mlir-opt that knows the `mr` dialect and its passes.

#include "multiramp/IR/Dialect.h"
#include "multiramp/Passes/Pipeline.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  multiramp::registerDialects(registry);
  multiramp::registerPasses();
  mlir::registerTransformsPasses();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "MultiRamp's pass driver\n", registry));
}
