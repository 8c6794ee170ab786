// The dialects in which a program may be written.

#include "multiramp/IR/Dialect.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace multiramp;

void multiramp::registerDialects(DialectRegistry &registry) {
  registry.insert<MRDialect, affine::AffineDialect, arith::ArithDialect,
                  cf::ControlFlowDialect, func::FuncDialect, gpu::GPUDialect,
                  math::MathDialect, memref::MemRefDialect, scf::SCFDialect,
                  ub::UBDialect, vector::VectorDialect>();
  // Those that `--mr-import` converts. Each is loaded only if a program names
  // it.
  registry.insert<bufferization::BufferizationDialect, complex::ComplexDialect,
                  index::IndexDialect, linalg::LinalgDialect, LLVM::LLVMDialect,
                  ml_program::MLProgramDialect, tensor::TensorDialect>();
  // A request is only verified if the dialect that it belongs to is loaded.
  registry.addExtension(+[](MLIRContext *context, func::FuncDialect *) {
    context->loadDialect<MRDialect>();
  });
  registry.addExtension(+[](MLIRContext *context, gpu::GPUDialect *) {
    context->loadDialect<MRDialect>();
  });
}
