// A program that has been parsed and found fit to compile.

#ifndef MULTIRAMP_CODEGEN_COMMON_PROGRAM_H
#define MULTIRAMP_CODEGEN_COMMON_PROGRAM_H

#include "multiramp/JIT.h"
#include "multiramp/Signature.h"
#include "multiramp/Source.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <memory>

namespace multiramp {

/// What `JITOptions` say of a compilation. No output depends on it.
struct CompileSettings {
  unsigned threads = 0;
  std::function<void(const CompileProgress &)> onProgress = {};

  void report(std::string_view step, size_t done = 0, size_t total = 0) const {
    if (onProgress)
      onProgress({step, done, total});
  }
};

struct PreparedProgram {
  /// The entry and what it refers to, and nothing else. The entry is the only
  /// public `func.func`, unless it is a kernel: then there is none.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::string entryName;
  /// The entry is a `gpu.func`, not a `func.func`.
  bool isKernel = false;
  Signature signature;
  /// As in `CompileOptions`.
  bool checked = false;
  bool requestLanes = false;
  bool flushDenormals = false;
  bool asWritten = false;
  bool unchecked = false;
  FloatMode floatMode = FloatMode::Exact;
  bool profile = false;
  bool noMatrixUnits = false;
  CompileSettings settings = {};

  /// Looks the entry up, since passes may replace the op.
  mlir::FunctionOpInterface getEntry() const;
};

/// A context for one compilation on the calling thread.
std::unique_ptr<mlir::MLIRContext> createContext();

/// Parses and verifies `source`, chooses the entry (see `CompileOptions`),
/// converts it to the core language, and refuses ops and types that no target
/// supports. Errors are diagnostics. `source` must outlive the result.
mlir::FailureOr<PreparedProgram>
loadProgram(mlir::MLIRContext &context, const Source &source,
            const CompileOptions &options,
            const CompileSettings &settings = {});

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_COMMON_PROGRAM_H
