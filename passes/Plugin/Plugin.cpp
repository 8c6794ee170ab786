// The dialect and the passes, for a stock mlir-opt to load.

#include "multiramp/IR/Dialect.h"
#include "multiramp/Passes/Pipeline.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

#include <mutex>

/// Either flag that loads the plugin registers the passes, and both may be
/// given.
static void registerPassesOnce() {
  static std::once_flag registered;
  std::call_once(registered, multiramp::registerPasses);
}

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "MultiRamp", MULTIRAMP_VERSION,
          [](mlir::DialectRegistry *registry) {
            multiramp::registerDialects(*registry);
            registerPassesOnce();
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "MultiRamp", MULTIRAMP_VERSION,
          registerPassesOnce};
}
