#include "test/Unit/AArch64/Emulator.h"

#include "lib/Support/Files.h"
#include "test/Unit/Results.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Program.h"

using namespace multiramp;

/// Where Debian and Ubuntu put the C library for AArch64.
static const std::string kSysroot = "/usr/aarch64-linux-gnu";

static int execute(const std::vector<std::string> &words,
                   llvm::ArrayRef<std::optional<llvm::StringRef>> files) {
  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(words[0]);
  if (!program)
    throw std::runtime_error(words[0] + " is not installed");
  return llvm::sys::ExecuteAndWait(*program,
                                   llvm::to_vector_of<llvm::StringRef>(words),
                                   {}, files, /*SecondsToWait=*/300);
}

int test::buildForAArch64(const std::string &program,
                          const std::vector<std::string> &inputs) {
  // The compiler's own support library for AArch64 is not needed.
  std::vector<std::string> words = {CLANG,
                                    "--target=aarch64-linux-gnu",
                                    "-isystem" + kSysroot + "/include",
                                    std::string("-I") + SOURCE_FOLDER,
                                    "-fuse-ld=lld",
                                    "-nostdlib",
                                    kSysroot + "/lib/Scrt1.o",
                                    kSysroot + "/lib/libc.so.6",
                                    "-o" + program};
  llvm::append_range(words, inputs);
  return execute(words, {});
}

test::EmulatedRun test::emulate(const std::string &program,
                                const std::string &cpu,
                                const std::string &input) {
  std::string in = program + ".in";
  std::string out = program + ".out";
  must(writeFile(in, input));
  must(writeFile(out, ""));
  int status = execute({"qemu-aarch64", "-L", kSysroot, "-cpu", cpu, program},
                       {in, out, std::nullopt});
  return {status, must(readFile(out))};
}
