#ifndef MULTIRAMP_CODEGEN_CPU_CODEGENERATOR_H
#define MULTIRAMP_CODEGEN_CPU_CODEGENERATOR_H

#include "lib/Machine/Target.h"

#include "llvm/Support/CodeGen.h"

#include <map>
#include <memory>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace multiramp {
class CodeGenPipeline;
} // namespace multiramp

namespace multiramp::cpu {

/// LLVM's code generator for one CPU target. Setting it up costs as much as a
/// small kernel, so it serves one module after another, on one thread at a
/// time.
class CodeGenerator {
public:
  static Result<std::unique_ptr<CodeGenerator>> create(const Target &target);
  ~CodeGenerator();

  llvm::TargetMachine &getMachine() const { return *machine; }
  Result<std::string> emit(llvm::Module &module, llvm::CodeGenFileType type);

  /// LLVM's passes for the target, less those that do kernels no good.
  Result<std::unique_ptr<CodeGenPipeline>>
  createPipeline(llvm::CodeGenFileType type) const;

private:
  explicit CodeGenerator(std::unique_ptr<llvm::TargetMachine> machine);

  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<CodeGenPipeline> objectPipeline;
};

/// The generators that one thread has used, by the name of their target.
using CodeGenerators = std::map<std::string, std::unique_ptr<CodeGenerator>>;

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_CODEGENERATOR_H
