#ifndef MULTIRAMP_CODEGEN_CPU_ROWBASES_H
#define MULTIRAMP_CODEGEN_CPU_ROWBASES_H

namespace llvm {
class Module;
} // namespace llvm

namespace multiramp::cpu {

/// Gives each row that an innermost loop walks one opaque base, computed before
/// the loop. Loop strength reduction would otherwise try every way to regroup
/// the terms of every address, which can take half of a compilation.
void hoistRowBases(llvm::Module &module);

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_ROWBASES_H
