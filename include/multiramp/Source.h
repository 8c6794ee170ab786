// What the compiler reads, and how it is asked to read it.

#ifndef MULTIRAMP_SOURCE_H
#define MULTIRAMP_SOURCE_H

#include "multiramp/Options.h"

#include <string>

namespace multiramp {

/// A program: MLIR text or bytecode, told apart by content.
struct Source {
  std::string bytes;
  /// The file name that errors and remarks give.
  std::string name = "<source>";
};

struct CompileOptions {
  /// The function or hand-scheduled kernel to compile. If empty, it is the only
  /// public `func.func`, or failing that the only `gpu.func` kernel.
  std::string entry;
  /// Makes it an error that a request stays scalar.
  bool strict = false;
  /// For the back end that loads the kernel, when compiling for a device.
  BackendOptions backend = {};
};

/// What `JIT::emit` gives.
enum class OutputForm {
  /// The IR after MultiRamp's passes.
  MLIR,
  /// Optimized LLVM IR.
  LLVM,
  /// Assembly, PTX or SPIR-V text.
  Assembly,
  /// An object file, PTX, an AMDGPU code object or a SPIR-V module.
  Binary,
  /// A serialized `Artifact`.
  Artifact,
  /// A C header that declares the object file of a CPU target.
  Header,
};

} // namespace multiramp

#endif // MULTIRAMP_SOURCE_H
