// Writes GPU kernels, and the host code that launches them.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_GPU_KERNELWRITER_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_GPU_KERNELWRITER_H

#include "lib/Machine/Machine.h"
#include "lib/Transforms/Mapping.h"
#include "passes/PlanLaunches/GPU/Alignments.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp::plan {

struct KernelShape {
  /// Follows the host function's name in the kernel's.
  llvm::StringRef role;
  Grid groups = {1, 1, 1};
  int64_t groupSize = 1;
  Alignments alignments;
};

/// The kernels of one host function.
class KernelWriter {
public:
  /// A kernel computes the values in `onDevice` again, instead of taking them
  /// from the host.
  KernelWriter(mlir::func::FuncOp host, mlir::SymbolTable &symbols,
               const Machine &machine,
               const llvm::DenseSet<mlir::Value> &onDevice)
      : machine(machine), onDevice(onDevice), host(host), symbols(symbols) {}

  /// Emits a launch of a new kernel. `emitBody` fills the kernel through `b`,
  /// and may use any host value.
  mlir::gpu::GPUFuncOp
  launch(mlir::ImplicitLocOpBuilder &b, const KernelShape &shape,
         llvm::function_ref<void(mlir::gpu::GPUFuncOp)> emitBody);

  const Machine &machine;
  const llvm::DenseSet<mlir::Value> &onDevice;

private:
  mlir::gpu::GPUFuncOp createKernel(mlir::Location loc, llvm::StringRef role);

  mlir::func::FuncOp host;
  mlir::SymbolTable &symbols;
  mlir::gpu::GPUModuleOp module;
  std::optional<mlir::SymbolTable> kernelSymbols;
};

/// A rank-0 buffer for each type. These carry values between dispatches. Each
/// is written once, and lives as long as anything refers to it.
ValueList allocateCells(mlir::ImplicitLocOpBuilder &b, mlir::TypeRange types);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_GPU_KERNELWRITER_H
