// The flags for `CompileOptions`, which ir-run and ir-compile share.

#ifndef MULTIRAMP_TOOLS_COMMON_COMPILEFLAGS_H
#define MULTIRAMP_TOOLS_COMMON_COMPILEFLAGS_H

#include "tools/Common/CommandLine.h"

namespace multiramp::tools {

/// The flags that change the compiled code.
inline constexpr Flag compileFlags[] = {
    {"--as-written", "", "keep the loops as written; only requests get lanes"},
    {"--request-lanes", "", "choose lanes even with --as-written"},
    {"--unchecked", "", "keep only the checks at the start of a call"},
    {"--runtime-checks", "", "run in scalar order, and find races"},
    {"--float-mode", "MODE",
     "exact (the default), contract, reassociate or fast"},
    {"--flush-denormals", "", "let the kernel treat denormals as zero"},
    {"--profile", "", "time each loop nest"},
    {"--no-matrix-units", "", "keep products off a GPU's matrix units"},
};

/// A tool's own flags, followed by `compileFlags`.
std::vector<Flag> withCompileFlags(std::span<const Flag> flags);

/// Reads `compileFlags` and `--entry`.
Result<CompileOptions> readCompileOptions(const CommandLine &line);

} // namespace multiramp::tools

#endif // MULTIRAMP_TOOLS_COMMON_COMPILEFLAGS_H
