#include "codegen/CPU/Globals.h"

#include "lib/IR/Weights.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace multiramp;

/// A program with fewer constants than this is no model, and its object file
/// holds them all.
static constexpr uint64_t leastBytesInAll = uint64_t{1} << 20;

std::string cpu::getGlobalSymbol(size_t number) {
  return "mr_global_" + std::to_string(number);
}

/// LLVM's translation reads only some element types from a resource.
static void replaceResource(memref::GlobalOp global) {
  auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(
      global.getInitialValueAttr());
  if (!resource)
    return;
  ArrayRef<char> bytes = *findRawBytes(resource);
  ShapedType type = resource.getType();
  global.setInitialValueAttr(
      type.getElementType().isInteger(1)
          ? DenseElementsAttr::get(
                type, SmallVector<bool>(bytes.begin(), bytes.end()))
          : DenseElementsAttr::getFromRawBuffer(type, bytes));
}

std::vector<cpu::DetachedGlobal> cpu::detachWeights(ModuleOp module) {
  auto globals = llvm::to_vector(module.getOps<memref::GlobalOp>());
  if (globals.empty())
    return {};
  llvm::StringSet<> used;
  module.walk([&](memref::GetGlobalOp use) { used.insert(use.getName()); });
  uint64_t constantBytes = 0;
  for (memref::GlobalOp global : globals)
    if (global.getConstant() && used.contains(global.getName()))
      constantBytes += countBytes(global.getType());

  std::vector<DetachedGlobal> weights;
  for (memref::GlobalOp global : globals) {
    if (!used.contains(global.getName())) {
      global.erase();
    } else if (global.getConstant() && constantBytes >= leastBytesInAll &&
               countBytes(global.getType()) >= leastWeightBytes &&
               global.getAlignment() <= SharedBytes::kAlignment) {
      weights.push_back({global.getName().str(), takeContents(global)});
      global.removeInitialValueAttr();
      global.setPublic();
    } else {
      replaceResource(global);
    }
  }
  return weights;
}

void cpu::declareWeights(llvm::Module &module,
                         ArrayRef<DetachedGlobal> weights) {
  for (auto [number, detached] : llvm::enumerate(weights)) {
    llvm::GlobalVariable *global = module.getNamedGlobal(detached.name);
    global->setName(getGlobalSymbol(number));
    global->setAlignment(llvm::Align(SharedBytes::kAlignment));
  }
}

void cpu::embedWeights(llvm::Module &module, ArrayRef<DetachedGlobal> weights) {
  for (auto [number, detached] : llvm::enumerate(weights)) {
    llvm::GlobalVariable *global =
        module.getNamedGlobal(getGlobalSymbol(number));
    global->replaceInitializer(llvm::ConstantDataArray::getString(
        module.getContext(), detached.contents.view(), /*AddNull=*/false));
    global->setLinkage(llvm::GlobalValue::PrivateLinkage);
    // Together they may be out of reach of a 32-bit offset.
    global->setCodeModel(llvm::CodeModel::Large);
  }
}
