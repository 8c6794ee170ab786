#include "multiramp/JIT.h"

#include "codegen/Common/Diagnostics.h"
#include "codegen/JIT/ContextPool.h"
#include "codegen/JIT/Generate.h"
#include "codegen/JIT/Linker.h"
#include "lib/Support/Errors.h"

using namespace multiramp;

struct JIT::State {
  using Remarks = std::vector<Remark>;

  /// Gives what `generate` makes of the program, and the remarks on the way.
  template <typename T>
  Result<std::pair<T, Remarks>>
  run(const Source &source, std::string_view targetName,
      const CompileOptions &options,
      llvm::function_ref<mlir::FailureOr<T>(Program &, const Target &)>
          generate) {
    MULTIRAMP_LET(target, lookupTarget(targetName));
    ContextPool::Lease lease(contexts, source.bytes.size());
    DiagnosticCollector diagnostics(lease.getContext());
    mlir::FailureOr<Program> program =
        loadProgram(lease.getContext(), source, options.entry);
    if (mlir::failed(program))
      return diagnostics.getError();
    mlir::FailureOr<T> output = generate(*program, target);
    if (mlir::failed(output))
      return diagnostics.getError();
    Remarks remarks = diagnostics.getRemarks();
    if (options.strict)
      MULTIRAMP_TRY(requireVectorized(remarks));
    return std::pair(std::move(*output), std::move(remarks));
  }

  ContextPool contexts;
};

JIT::JIT() : state(std::make_shared<State>()) {}

Result<Kernel> JIT::compile(const Source &source, const Device &device,
                            const CompileOptions &options) const {
  MULTIRAMP_LET(artifact, compile(source, device.getInfo().target, options));
  return load(std::move(artifact), device, options.backend);
}

Result<Artifact> JIT::compile(const Source &source, std::string_view target,
                              const CompileOptions &options) const {
  MULTIRAMP_LET(
      output, state->run<Artifact>(source, target, options, generateArtifact));
  auto &[artifact, remarks] = output;
  artifact.remarks = std::move(remarks);
  return std::move(artifact);
}

Result<Kernel> JIT::load(Artifact artifact, const Device &device,
                         const BackendOptions &options) const {
  LoadOptions loading = {.backend = options};
  if (artifact.backend == "cpu" && device.getInfo().backend == "cpu") {
    MULTIRAMP_LET(linked, linkArtifact(artifact));
    loading.linkedCode = std::move(linked);
  }
  return device.load(std::move(artifact), loading);
}

Result<std::string> JIT::emit(const Source &source, std::string_view target,
                              OutputForm form,
                              const CompileOptions &options) const {
  if (form == OutputForm::Artifact) {
    MULTIRAMP_LET(artifact, compile(source, target, options));
    return artifact.serialize();
  }
  auto generate = [form](Program &program, const Target &chosen) {
    return generateForm(program, chosen, form);
  };
  MULTIRAMP_LET(output,
                state->run<std::string>(source, target, options, generate));
  return std::move(output.first);
}
