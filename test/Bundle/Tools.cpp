// ir-run and ir-fuzz as one program, so that a bundle holds LLVM only once. The
// name by which it is started chooses the tool.

#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/Path.h"

// The build gives each tool's `main` one of these names.
int runMain(int argc, char **argv);
int fuzzMain(int argc, char **argv);

/// Debian's static LLVM refers to Polly, but does not contain it.
// NOLINTNEXTLINE(misc-use-internal-linkage)
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder &) {}};
}

int main(int argc, char **argv) {
  return llvm::sys::path::filename(argv[0]) == "ir-fuzz" ? fuzzMain(argc, argv)
                                                         : runMain(argc, argv);
}
