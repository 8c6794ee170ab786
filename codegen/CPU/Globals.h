// A model's weights stay out of LLVM, whose passes would copy them and walk
// them. The code refers to them as external symbols.

#ifndef MULTIRAMP_CODEGEN_CPU_GLOBALS_H
#define MULTIRAMP_CODEGEN_CPU_GLOBALS_H

#include "multiramp/SharedBytes.h"

#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class Module;
} // namespace llvm

namespace multiramp::cpu {

struct DetachedGlobal {
  std::string name;
  SharedBytes contents;
};

/// The symbol by which code refers to `Artifact::globals[number]`.
std::string getGlobalSymbol(size_t number);

/// Erases the unused globals of a flat `module`, and takes the contents out of
/// those that are weights.
std::vector<DetachedGlobal> detachWeights(mlir::ModuleOp module);

/// Names the declarations of `weights` as the linker will define them.
void declareWeights(llvm::Module &module,
                    llvm::ArrayRef<DetachedGlobal> weights);

/// Defines the declared `weights`, for an output that must stand alone.
void embedWeights(llvm::Module &module, llvm::ArrayRef<DetachedGlobal> weights);

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_GLOBALS_H
