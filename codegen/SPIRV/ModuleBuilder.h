// The SPIR-V module under construction: what its kernels share, and what they
// need of a device.

#ifndef MULTIRAMP_CODEGEN_SPIRV_MODULEBUILDER_H
#define MULTIRAMP_CODEGEN_SPIRV_MODULEBUILDER_H

#include "multiramp/DeviceInfo.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace multiramp::tospirv {

class ModuleBuilder {
public:
  /// Declares a function for each of `kernels`.
  ModuleBuilder(mlir::Location location,
                llvm::ArrayRef<mlir::gpu::GPUFuncOp> kernels);

  mlir::spirv::FuncOp functionFor(mlir::gpu::GPUFuncOp kernel);
  /// The function `name`. If it is new, `define` fills its entry block.
  mlir::spirv::FuncOp
  getHelper(llvm::StringRef name, mlir::FunctionType type,
            llvm::function_ref<void(mlir::spirv::FuncOp)> define);

  /// `name` is a hint.
  mlir::spirv::GlobalVariableOp addVariable(llvm::StringRef name,
                                            mlir::Type type,
                                            mlir::spirv::StorageClass storage);
  mlir::spirv::GlobalVariableOp builtIn(mlir::spirv::BuiltIn which,
                                        mlir::Type type);
  /// The group's size along `axis`, for a kernel that does not fix it.
  mlir::spirv::SpecConstantOp groupSize(unsigned axis) const {
    return groupSizes[axis];
  }

  /// 1, unless the back end knows that the device needs no workarounds.
  mlir::spirv::SpecConstantOp mayBeLavapipe() const { return lavapipe; }

  void require(Feature feature) { features.add(feature); }
  void require(mlir::spirv::Capability capability) {
    capabilities.insert(capability);
  }
  const FeatureSet &getFeatures() const { return features; }

  /// Cleans up the finished function of `kernel` and makes it an entry point.
  void addEntryPoint(mlir::gpu::GPUFuncOp kernel);
  mlir::OwningOpRef<mlir::spirv::ModuleOp> finish();

private:
  mlir::spirv::SpecConstantOp addConstant(llvm::StringRef name,
                                          std::optional<int> id);
  void declareGroupSizes();
  void declare(mlir::Operation *symbol);
  void requireType(mlir::Type type);

  mlir::OwningOpRef<mlir::spirv::ModuleOp> module;
  mlir::ImplicitLocOpBuilder builder;
  mlir::SymbolTable symbols;
  /// Declarations must come before the functions.
  mlir::Operation *firstFunction = nullptr;
  llvm::DenseMap<mlir::spirv::BuiltIn, mlir::spirv::GlobalVariableOp> builtIns;
  llvm::SmallVector<mlir::spirv::SpecConstantOp, 3> groupSizes;
  mlir::spirv::SpecConstantOp lavapipe;
  llvm::SetVector<mlir::spirv::Capability> capabilities;
  FeatureSet features;
};

} // namespace multiramp::tospirv

#endif // MULTIRAMP_CODEGEN_SPIRV_MODULEBUILDER_H
