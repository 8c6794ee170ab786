#include "codegen/JIT/Symbols.h"

#include "lib/Support/Errors.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ExecutionEngine/Orc/Debugging/ELFDebugObjectPlugin.h"
#include "llvm/ExecutionEngine/Orc/Debugging/PerfSupportPlugin.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderPerf.h"

#include <cstdlib>
#include <mutex>

using namespace llvm;
using multiramp::SymbolListeners;

namespace {

/// What has been registered. It is never destroyed.
struct SymbolRegistry {
  std::mutex mutex;
  std::vector<std::shared_ptr<const void>> owners;
  /// The process has one dump file, which a second plugin would start afresh.
  std::shared_ptr<orc::PerfSupportPlugin> perf;
};

/// The linker drops the symbols of local functions, to which no relocation
/// refers, before perf's plugin would see them.
class KeepLocalSymbols : public orc::LinkGraphLinkingLayer::Plugin {
public:
  void modifyPassConfig(orc::MaterializationResponsibility &,
                        jitlink::LinkGraph &,
                        jitlink::PassConfiguration &passes) override {
    passes.PrePrunePasses.emplace_back(jitlink::markAllSymbolsLive);
  }
  llvm::Error notifyFailed(orc::MaterializationResponsibility &) override {
    return llvm::Error::success();
  }
  llvm::Error notifyRemovingResources(orc::JITDylib &,
                                      orc::ResourceKey) override {
    return llvm::Error::success();
  }
  void notifyTransferringResources(orc::JITDylib &, orc::ResourceKey,
                                   orc::ResourceKey) override {}
};

} // namespace

multiramp::Result<SymbolListeners>
SymbolListeners::choose(const JITOptions &options) {
  SymbolListeners listeners = {options.registerWithGdb,
                               options.registerWithPerf};
  // perf's plugin writes a file, which a set-user-id program must not be made
  // to do.
  for (StringRef name :
       split(StringRef(::secure_getenv("MULTIRAMP_SYMBOLS")), ',')) {
    if (name == "gdb")
      listeners.gdb = true;
    else if (name == "perf")
      listeners.perf = true;
    else if (!name.empty())
      return makeError(
          "MULTIRAMP_SYMBOLS names '{}'; the tools are gdb and perf",
          name.str());
  }
  return listeners;
}

Error SymbolListeners::attachTo(
    orc::ObjectLinkingLayer &layer,
    const std::shared_ptr<const void> &owner) const {
  if (!gdb && !perf)
    return llvm::Error::success();
  static SymbolRegistry &registry = *new SymbolRegistry;
  std::scoped_lock lock(registry.mutex);
  registry.owners.push_back(owner);

  orc::ExecutionSession &session = layer.getExecutionSession();
  if (perf) {
    if (!registry.perf)
      registry.perf = std::make_shared<orc::PerfSupportPlugin>(
          session.getExecutorProcessControl(),
          orc::ExecutorAddr::fromPtr(llvm_orc_registerJITLoaderPerfStart),
          orc::ExecutorAddr::fromPtr(llvm_orc_registerJITLoaderPerfEnd),
          orc::ExecutorAddr::fromPtr(llvm_orc_registerJITLoaderPerfImpl),
          /*EmitDebugInfo=*/false, /*EmitUnwindInfo=*/false);
    layer.addPlugin(std::make_shared<KeepLocalSymbols>());
    layer.addPlugin(registry.perf);
  }
  llvm::Error error = llvm::Error::success();
  if (gdb)
    layer.addPlugin(std::make_shared<orc::ELFDebugObjectPlugin>(
        session, /*RequireDebugSections=*/false, /*AutoRegisterCode=*/true,
        error));
  return error;
}
