// uses-passes FILE: vectorizes in a context of its own, and compiles the
// result.

#include "Saxpy.h"

#include <multiramp/IR/ModuleSource.h>
#include <multiramp/IR/Ops.h>
#include <multiramp/JIT.h>
#include <multiramp/Passes/VectorizeLoops.h>

#include <mlir/Parser/Parser.h>
#include <mlir/Pass/PassManager.h>

int main(int argc, char **argv) {
  // The first to use a trait names it for the whole process, and GCC's name for
  // it is not Clang's. The library must agree with whichever came first.
  mlir::TypeID::get<mlir::OpTrait::IsTerminator>();

  mlir::DialectRegistry registry;
  mr::registerDialects(registry);
  mlir::MLIRContext context(registry);
  auto module =
      mlir::parseSourceFile<mlir::ModuleOp>(argc > 1 ? argv[1] : "", &context);
  mlir::PassManager passes(&context);
  passes.addPass(mr::createVectorizeLoopsPass());
  if (!module || mlir::failed(passes.run(*module)))
    return 1;

  int loads = 0;
  module->walk([&](mr::LoadOp) { ++loads; });
  if (loads == 0)
    return 1;

  mr::Device device = check(mr::Device::open("cpu"));
  return runSaxpy(device,
                  check(mr::JIT().compile(mr::toSource(*module), device)));
}
