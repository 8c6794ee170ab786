// LLVM takes most of the time to compile a long chain of nests, and each nest
// is a function of its own. So a large module is cut into parts, which threads
// compile side by side. The cuts depend only on the module.

#ifndef MULTIRAMP_CODEGEN_CPU_PARTS_H
#define MULTIRAMP_CODEGEN_CPU_PARTS_H

#include "codegen/CPU/CodeGenerator.h"
#include "codegen/CPU/LoweredProgram.h"
#include "codegen/Common/Program.h"

namespace multiramp::cpu {

/// The tasks that each part defines. The first has none, but the entry and the
/// kernels instead.
using PartTasks = std::vector<std::vector<std::string>>;

/// Empty if `module`, which is wrapped, is too small to gain from parts.
PartTasks chooseParts(const llvm::Module &module,
                      const LoweredProgram &lowered);

using PartCompiler = llvm::function_ref<Result<std::string>(
    llvm::Module &, CodeGenerator &, const LoweredProgram &)>;

/// Gives an `ar` archive with the object file of each part.
Result<std::string> compileParts(llvm::Module &module, const PartTasks &parts,
                                 const LoweredProgram &lowered,
                                 const Target &target,
                                 const CompileSettings &settings,
                                 PartCompiler compile);

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_PARTS_H
