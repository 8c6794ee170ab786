#include "lib/Frontend/Foreign.h"

using namespace mlir;

void multiramp::dropForeignAttributes(ModuleOp module) {
  auto isForeign = [](NamedAttribute attribute) {
    auto [dialect, rest] = attribute.getName().getValue().split('.');
    return !rest.empty() && dialect != "mr" && dialect != "gpu";
  };
  module.walk([&](Operation *op) {
    for (NamedAttribute attribute :
         llvm::filter_to_vector(op->getDiscardableAttrs(), isForeign))
      op->removeDiscardableAttr(attribute.getName());
  });
}

/// By the start of an op's name.
static constexpr std::pair<StringLiteral, StringLiteral> loweringCommands[] = {
    {"acc.", "mlir-opt --convert-openacc-to-scf"},
    {"arith.scaling_", "mlir-opt --arith-expand"},
    {"bufferization.dealloc", "mlir-opt --bufferization-lower-deallocations"},
    {"gpu.launch", "mlir-opt --gpu-kernel-outlining"},
    {"memref.realloc", "mlir-opt --expand-realloc"},
    {"onnx.", "onnx-mlir-opt --convert-onnx-to-krnl --convert-krnl-to-affine"},
    {"quant.", "mlir-opt --lower-quant-ops"},
    {"shape.", "mlir-opt --convert-shape-to-std"},
    {"sparse_tensor.", "mlir-opt --sparsification-and-bufferization"},
    {"stablehlo.", "stablehlo-opt --stablehlo-legalize-to-linalg"},
    {"tm_tensor.", "torch-mlir-opt --tm-tensor-bufferize --tm-tensor-to-loops"},
    {"torch.",
     "torch-mlir-opt --torch-backend-to-linalg-on-tensors-backend-pipeline"},
    {"tosa.", "mlir-opt --tosa-to-linalg-pipeline --tosa-to-arith "
              "--tosa-to-tensor --tosa-to-scf"},
    {"vector.mask", "mlir-opt --lower-vector-mask"},
    {"vector.transfer_", "mlir-opt --convert-vector-to-scf"},
};

InFlightDiagnostic multiramp::refuseOp(Location loc, StringRef name) {
  InFlightDiagnostic error = emitError(loc)
                             << "'" << name << "' op is not supported";
  for (auto [start, command] : loweringCommands)
    if (name.starts_with(start))
      error << "; lower it first with '" << command << "'";
  return error;
}
