// The compiler's input, and the options of a compilation.

#ifndef MULTIRAMP_SOURCE_H
#define MULTIRAMP_SOURCE_H

#include "multiramp/FloatMode.h"
#include "multiramp/Options.h"
#include "multiramp/Result.h"

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace multiramp {

/// A program, as MLIR text or bytecode. The format is recognized from the
/// bytes.
struct Source {
  std::string bytes;
  /// The file name that appears in errors and remarks.
  std::string name = "<source>";
  /// Set if there is no valid program, for example because a `Builder` was
  /// misused. Compiling the source returns this error.
  std::optional<Error> error = {};
};

/// A scalar parameter of the entry, and the value that it is fixed to. The
/// compiled kernel no longer takes that parameter.
struct FixedArgument {
  /// A number as the caller gave it. An integer must fit the parameter's type,
  /// as the argument of a call must. Only a float parameter takes a `double`.
  class Number {
  public:
    template <std::signed_integral T>
    Number(T number) : value(int64_t{number}) {}
    template <std::unsigned_integral T>
    Number(T number) : value(uint64_t{number}) {}
    Number(double number) : value(number) {}

    std::variant<int64_t, uint64_t, double> value;
  };

  /// The parameter's position in the source, counting from 0, or its name
  /// without the `%`.
  std::variant<int, std::string> parameter;
  Number value;
};

struct CompileOptions {
  /// The function or hand-scheduled kernel to compile. If empty, it is the only
  /// public `func.func`, or failing that the only `gpu.func` kernel.
  std::string entry = {};
  /// Makes it an error for a request to stay scalar.
  bool strict = false;
  /// For debugging: runs in scalar order on one thread, reports the
  /// first failure, and finds the races that only data decide. The kernel runs
  /// much more slowly.
  bool checked = false;
  /// Chooses lanes for the nests that have no request, even with `asWritten`.
  bool requestLanes = false;
  /// Scalar parameters to fix at compile time, as in `{{"n", 1024}, {3, 0.5}}`.
  std::vector<FixedArgument> constants = {};
  /// Options for the back end that loads the kernel, when compiling for a
  /// device.
  BackendOptions backend = {};
  /// Lets the kernel treat denormal operands and results as zero, which some
  /// processors compute with far more quickly.
  bool flushDenormals = false;
  /// Loops are not fused, blocked, packed or given threads, and only requests
  /// get lanes.
  bool asWritten = false;
  /// Keeps only the checks at the start of a call, and trusts parallel loops. A
  /// mistake that data decide is then undefined behaviour. It excludes
  /// `checked`.
  bool unchecked = false;
  /// Adds the freedoms of this mode to every float operation.
  FloatMode floatMode = FloatMode::Exact;
  /// Makes a function time each of its loop nests, for `Queue::takeProfile`. A
  /// GPU then waits for each nest before it starts the next.
  bool profile = false;
  /// Keeps products off a GPU's matrix units, whose rounding the vendors leave
  /// unspecified.
  bool noMatrixUnits = false;
};

/// The kinds of output that `JIT::emit` can produce.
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
  /// A C header that declares the functions in a CPU target's object file.
  Header,
};

} // namespace multiramp

#endif // MULTIRAMP_SOURCE_H
