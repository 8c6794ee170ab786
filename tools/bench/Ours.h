// MultiRamp's side of a row.

#ifndef MULTIRAMP_TOOLS_BENCH_OURS_H
#define MULTIRAMP_TOOLS_BENCH_OURS_H

#include "lib/Runtime/CPU/Abi.h"
#include "multiramp/JIT.h"
#include "tools/bench/Operands.h"

namespace multiramp::bench {

inline constexpr const char *kOurName = "MultiRamp";

/// A file of the project, by its path from the root.
Result<Source> readSource(const std::string &path);
/// A file of tools/bench/kernels, without its suffix.
Result<Source> readKernel(const std::string &name);
/// transpose_32 for another size of element, and another tile of the source.
Result<Source> makeTranspose(unsigned bytes, int rows, int columns);
/// A file of tools/bench/workloads, without its suffix.
Result<Source> readWorkload(const std::string &name);

/// What follows the first comment that starts with `label` and a colon.
Result<std::string> findLabel(const Source &source, const std::string &label);
/// The words of a kernel's first CASE line.
inline Result<std::string> findCase(const Source &source) {
  return findLabel(source, "CASE");
}

/// One for the whole process, without a cache.
const JIT &getJIT();

/// A function with the calling convention of a CPU artifact. Calling it is a
/// plain call on this thread, as calling a peer is.
struct NativeCode {
  cpu::FunctionEntry entry;
  std::shared_ptr<const void> owner;

  Contender bind(std::string name, const Operands &operands) const;
};

struct Compiled {
  Signature signature;
  NativeCode code;
};

Result<Compiled> compileNatively(const Source &source,
                                 std::string_view target = "host");

/// A call through the runtime, with its checks and its threads.
Result<Contender> callThroughQueue(std::string name, const Source &source,
                                   unsigned threads, const Operands &operands,
                                   const CompileOptions &options = {});

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_OURS_H
