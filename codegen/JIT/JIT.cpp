#include "multiramp/JIT.h"

#include "codegen/CPU/Header.h"
#include "codegen/Common/Diagnostics.h"
#include "codegen/JIT/ContextPool.h"
#include "codegen/JIT/Generate.h"
#include "codegen/JIT/Linker.h"
#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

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
    if (source.error)
      return *source.error;
    MULTIRAMP_LET(target, lookupTarget(targetName));
    ContextPool::Lease lease(contexts, source.bytes.size());
    DiagnosticCollector diagnostics(lease.getContext());
    mlir::FailureOr<Program> program =
        loadProgram(lease.getContext(), source, options);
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

/// Writes what the stages make of `source`, under a name that the artifact's
/// code decides. The code comes last, so whoever sees it can read the rest.
static Result<void> dumpStages(const JIT &jit, const Source &source,
                               std::string_view target,
                               const CompileOptions &options,
                               const Artifact &artifact,
                               const std::string &folder) {
  if (std::error_code error = llvm::sys::fs::create_directories(folder))
    return makeError("cannot create '{}' for MULTIRAMP_DUMP_DIR: {}", folder,
                     error.message());
  std::string stem = llvm::formatv(
      "{0}/{1}-{2:x-16}", folder,
      cpu::escapeName(llvm::StringRef(artifact.entry).take_front(64)),
      llvm::xxh3_64bits(artifact.code));
  auto dump = [&](OutputForm form, const char *extension) -> Result<void> {
    MULTIRAMP_LET(text, jit.emit(source, target, form, options));
    return writeFile(stem + extension, text);
  };
  MULTIRAMP_TRY(dump(OutputForm::MLIR, ".mlir"));
  if (artifact.backend != "vulkan")
    MULTIRAMP_TRY(dump(OutputForm::LLVM, ".ll"));
  return writeFile(stem + ".bin", artifact.code);
}

JIT::JIT() : JIT(JITOptions()) {}

JIT::JIT(const JITOptions &) : state(std::make_shared<State>()) {}

CacheStats JIT::getCacheStats() const { return {}; }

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
  if (const char *folder = std::getenv("MULTIRAMP_DUMP_DIR"); folder && *folder)
    MULTIRAMP_TRY(dumpStages(*this, source, target, options, artifact, folder));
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
