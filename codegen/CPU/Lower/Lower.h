// Turns the ops that need the runtime or special instructions into calls. See
// codegen/CPU/LoweredProgram.h for the functions that are called.

#ifndef MULTIRAMP_CODEGEN_CPU_LOWER_LOWER_H
#define MULTIRAMP_CODEGEN_CPU_LOWER_LOWER_H

#include "codegen/CPU/LoweredProgram.h"
#include "codegen/Common/Program.h"
#include "lib/Machine/Target.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace multiramp::cpu {

/// Leaves one flat module of upstream ops that `lowerToLLVMIR` takes. The
/// program must have been through all passes.
mlir::FailureOr<LoweredProgram> lowerToCalls(PreparedProgram &program,
                                             const Target &target);

// The steps of `lowerToCalls`.

/// Replaces `kernel` by a function that loops over a box of work-items.
mlir::FailureOr<KernelFunction> lowerKernel(mlir::gpu::GPUFuncOp kernel);

/// Adds the calls to `lowered.streams`, in `entry` and in its launch bodies.
void markStreams(mlir::func::FuncOp entry, const Machine &machine,
                 LoweredProgram &lowered);

/// Moves each `memref.alloc` to its first use, and frees it after its last.
void shortenLifetimes(mlir::FunctionOpInterface function);

/// Moves to the heap what is not a small, static `memref.alloca`. Gives whether
/// there was any. Without a frame, as in a kernel, that is an error.
mlir::FailureOr<bool> lowerAllocations(mlir::FunctionOpInterface function,
                                       mlir::Value frame);

/// Replaces `alloc` by memory from `allocate`, which is given the number of
/// bytes and returns a `memref<?xi8>`.
void replaceAllocation(
    mlir::memref::AllocOp alloc, mlir::Value frame,
    llvm::function_ref<mlir::Value(mlir::OpBuilder &, mlir::Value bytes,
                                   mlir::Type rawType)>
        allocate);

/// Makes `entry` leave the arrays that it returns in their places, and time its
/// nests if `profile` is set. Its last parameter is the frame.
mlir::LogicalResult lowerPlaces(mlir::func::FuncOp entry, bool profile,
                                EntryFunction &lowered);

/// Calls `name`, which is declared if it is new.
mlir::func::CallOp createCall(mlir::OpBuilder &builder, mlir::Location loc,
                              llvm::StringRef name, mlir::ValueRange arguments,
                              mlir::TypeRange results = {});

mlir::Type getPointerType(mlir::MLIRContext *context);

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_LOWER_LOWER_H
