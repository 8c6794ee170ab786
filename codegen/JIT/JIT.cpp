#include "multiramp/JIT.h"

#include "codegen/CPU/Header.h"
#include "codegen/JIT/Cache/Cache.h"
#include "codegen/JIT/Cache/Key.h"
#include "codegen/JIT/ContextPool.h"
#include "codegen/JIT/Generate.h"
#include "codegen/JIT/Linker.h"
#include "lib/Frontend/Diagnostics.h"
#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "lib/Support/FloatEnvironment.h"
#include "lib/Support/Fork.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <cstdlib>

using namespace multiramp;

struct JIT::State {
  using Remarks = std::vector<Remark>;

  /// Gives what `generate` makes of the program, and the remarks on the way.
  template <typename T>
  Result<std::pair<T, Remarks>>
  run(const Source &source, const Target &target, const CompileOptions &options,
      llvm::function_ref<mlir::FailureOr<T>(PreparedProgram &, const Target &,
                                            cpu::CodeGenerators &)>
          generate) {
    // Folding constants and weighing costs use the host's arithmetic.
    DefaultFloatEnvironment environment;
    ContextPool::Lease lease(contexts, source.bytes.size());
    DiagnosticCollector diagnostics(lease.getContext());
    mlir::FailureOr<PreparedProgram> program =
        loadProgram(lease.getContext(), source, options, settings);
    if (mlir::failed(program))
      return diagnostics.getError();
    mlir::FailureOr<T> output =
        generate(*program, target, lease.getCodeGenerators());
    if (mlir::failed(output))
      return diagnostics.getError();
    return std::pair(std::move(*output), diagnostics.getRemarks());
  }

  Result<Artifact> build(const Source &source, const Target &target,
                         const CompileOptions &options) {
    MULTIRAMP_LET(output,
                  run<Artifact>(source, target, options, generateArtifact));
    output.first.remarks = std::move(output.second);
    return std::move(output.first);
  }

  Result<Artifact> findOrBuild(const Source &source, const Target &target,
                               const CompileOptions &options) {
    if (!cache)
      return build(source, target, options);
    std::string key = makeCacheKey(source, target, options);
    if (std::optional<Artifact> found = cache->find(key))
      return std::move(*found);
    MULTIRAMP_LET(artifact, build(source, target, options));
    cache->add(key, artifact);
    return std::move(artifact);
  }

  CompileSettings settings;
  ContextPool contexts;
  std::optional<Cache> cache;
  Result<SymbolListeners> listeners = SymbolListeners();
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
  if (llvm::sys::fs::exists(stem + ".bin"))
    return {};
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

JIT::JIT(const JITOptions &options) : state(std::make_shared<State>()) {
  state->listeners = SymbolListeners::choose(options);
  state->settings = {options.compileThreads, options.onProgress};
  if (options.cache)
    state->cache.emplace(options);
}

CacheStatistics JIT::getCacheStatistics() const {
  return state->cache ? state->cache->getStatistics() : CacheStatistics();
}

Result<Kernel> JIT::compile(const Source &source, const Device &device,
                            const CompileOptions &options) const {
  MULTIRAMP_LET(artifact, compile(source, device.getInfo().target, options));
  return load(std::move(artifact), device, options.backend);
}

Result<Artifact> JIT::compile(const Source &source, std::string_view target,
                              const CompileOptions &options) const {
  if (source.error)
    return *source.error;
  // The cache, the pool of contexts and LLVM's globals have locks.
  ForkDelay delay;
  MULTIRAMP_LET(machine, lookupTarget(target));
  MULTIRAMP_LET(artifact, state->findOrBuild(source, machine, options));
  if (options.strict)
    MULTIRAMP_TRY(requireVectorized(artifact.remarks));
  // A set-user-id program must not write where its caller says.
  if (const char *folder = ::secure_getenv("MULTIRAMP_DUMP_DIR");
      folder && *folder)
    MULTIRAMP_TRY(dumpStages(*this, source, target, options, artifact, folder));
  return std::move(artifact);
}

Result<Kernel> JIT::load(Artifact artifact, const Device &device,
                         const BackendOptions &options) const {
  LoadOptions loading = {.backend = options};
  if (artifact.backend == "cpu" && device.getInfo().backend == "cpu") {
    // The device looks up the symbols, which is when LLVM links them.
    ForkDelay delay;
    if (!state->listeners)
      return state->listeners.error();
    MULTIRAMP_LET(linked, linkArtifact(artifact, *state->listeners));
    loading.linkedCode = std::move(linked);
    return device.load(std::move(artifact), loading);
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
  if (source.error)
    return *source.error;
  ForkDelay delay;
  MULTIRAMP_LET(machine, lookupTarget(target));
  auto generate = [form](PreparedProgram &program, const Target &chosen,
                         cpu::CodeGenerators &generators) {
    return generateForm(program, chosen, generators, form);
  };
  MULTIRAMP_LET(output,
                state->run<std::string>(source, machine, options, generate));
  if (options.strict)
    MULTIRAMP_TRY(requireVectorized(output.second));
  return std::move(output.first);
}
