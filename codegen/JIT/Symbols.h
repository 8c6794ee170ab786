// Tells gdb and perf the names of the functions that the JIT links.

#ifndef MULTIRAMP_CODEGEN_JIT_SYMBOLS_H
#define MULTIRAMP_CODEGEN_JIT_SYMBOLS_H

#include "multiramp/JIT.h"

#include <memory>

namespace llvm {
class Error;
namespace orc {
class ObjectLinkingLayer;
} // namespace orc
} // namespace llvm

namespace multiramp {

struct SymbolListeners {
  /// Those that `options` or `$MULTIRAMP_SYMBOLS` ask for.
  static Result<SymbolListeners> choose(const JITOptions &options);

  /// They hear of every object that `layer` links from now on. Neither can be
  /// told that code is gone, so `owner` then lives as long as the process.
  llvm::Error attachTo(llvm::orc::ObjectLinkingLayer &layer,
                       const std::shared_ptr<const void> &owner) const;

  bool gdb = false;
  bool perf = false;
};

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_JIT_SYMBOLS_H
