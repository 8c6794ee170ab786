#include "codegen/SPIRV/SPIRVBackend.h"

#include "codegen/SPIRV/Binary.h"
#include "codegen/SPIRV/KernelLowering.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"

using namespace mlir;

namespace multiramp {
namespace {

class SPIRVBackend final : public GPUBackend {
public:
  FailureOr<std::string> emit(gpu::GPUModuleOp source,
                              MutableArrayRef<GridKernel> kernels,
                              GPUCodeForm form) const override;
};

} // namespace

/// A module is valid only with an entry point.
static void addEmptyKernel(gpu::GPUModuleOp source) {
  auto builder = OpBuilder::atBlockBegin(source.getBody());
  auto kernel = gpu::GPUFuncOp::create(builder, source.getLoc(), "empty",
                                       builder.getFunctionType({}, {}));
  builder.setInsertionPointToEnd(&kernel.front());
  gpu::ReturnOp::create(builder, source.getLoc());
}

FailureOr<std::string> SPIRVBackend::emit(gpu::GPUModuleOp source,
                                          MutableArrayRef<GridKernel> kernels,
                                          GPUCodeForm form) const {
  if (form == GPUCodeForm::LLVM)
    return emitError(source.getLoc(), "Vulkan code does not pass through LLVM; "
                                      "its text form is the SPIR-V assembly");
  source.getContext()->loadDialect<spirv::SPIRVDialect>();
  if (source.getOps<gpu::GPUFuncOp>().empty())
    addEmptyKernel(source);
  auto functions = llvm::to_vector(source.getOps<gpu::GPUFuncOp>());
  tospirv::ModuleBuilder module(source.getLoc(), functions);
  for (gpu::GPUFuncOp function : functions) {
    if (failed(tospirv::KernelLowering(module, function).lower()))
      return failure();
    module.addEntryPoint(function);
  }
  // A device must have all that a module declares, whichever kernel it runs.
  for (GridKernel &kernel : kernels)
    for (Feature feature : module.getFeatures().list())
      kernel.features.add(feature);

  FailureOr<tospirv::SpirvWords> binary = tospirv::assemble(*module.finish());
  if (failed(binary))
    return failure();
  if (form == GPUCodeForm::Assembly)
    return tospirv::disassemble(*binary, source.getLoc());
  return std::string(reinterpret_cast<const char *>(binary->data()),
                     binary->size() * sizeof(uint32_t));
}

std::unique_ptr<GPUBackend> createSPIRVBackend() {
  return std::make_unique<SPIRVBackend>();
}

} // namespace multiramp
