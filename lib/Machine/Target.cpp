#include "lib/Machine/Target.h"

#include "lib/Machine/ArmCapabilities.h"
#include "lib/Machine/Families.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/TargetParser.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <mutex>

using namespace llvm;
using multiramp::TargetKind;

namespace {

using MaybeTarget = std::optional<multiramp::Target>;

/// In a fixed order, so that one machine always has one description.
std::string joinFeatures(const StringMap<bool> &features) {
  SmallVector<std::string> words;
  for (const auto &feature : features)
    words.push_back((feature.second ? "+" : "-") + feature.first().str());
  sort(words);
  return join(words, ",");
}

multiramp::Target cpuTarget(StringRef name, Triple::ArchType arch,
                            std::string features) {
  Triple triple(sys::getProcessTriple());
  if (triple.getArch() != arch)
    triple = Triple(Triple::getArchTypeName(arch), "unknown", "linux", "gnu");
  return {TargetKind::CPU, name.str(), triple, name.str(), std::move(features)};
}

StringMap<bool> detectHostFeatures() {
  StringMap<bool> features = sys::getHostCPUFeatures();
  if (Triple(sys::getProcessTriple()).isAArch64())
    for (const multiramp::ArmCapability &capability :
         multiramp::armCapabilities)
      features[capability.feature] = capability.isPresent();
  return features;
}

MaybeTarget lookupHost(StringRef name) {
  if (name != "host")
    return std::nullopt;
  // A hypervisor traps each query of the processor, so ask once.
  static const multiramp::Target host = {
      TargetKind::CPU, "host", Triple(sys::getProcessTriple()),
      sys::getHostCPUName().str(), joinFeatures(detectHostFeatures())};
  return host;
}

MaybeTarget lookupX86(StringRef name) {
  if (X86::parseArchX86(name, /*Only64Bit=*/true) == X86::CK_None)
    return std::nullopt;
  SmallVector<StringRef> listed;
  X86::getFeaturesForCPU(name, listed);
  StringMap<bool> features;
  for (StringRef feature : listed) {
    features[feature] = true;
    X86::updateImpliedFeatures(feature, true, features);
  }
  return cpuTarget(name, Triple::x86_64, joinFeatures(features));
}

MaybeTarget lookupAArch64(StringRef name) {
  std::optional<AArch64::CpuInfo> cpu = AArch64::parseCpu(name);
  if (!cpu || name == "generic")
    return std::nullopt;
  std::vector<StringRef> features;
  AArch64::getExtensionFeatures(cpu->getImpliedExtensions(), features);
  return cpuTarget(name, Triple::aarch64, join(features, ","));
}

/// PTX also runs on every later chip, so one that LLVM does not know gets the
/// PTX of the newest earlier chip that it does. Empty if there is none.
std::string choosePTXTarget(StringRef name, const MCSubtargetInfo &chips) {
  if (chips.isCPUStringValid(name))
    return name.str();
  StringRef digits = name.drop_front(strlen("sm_"));
  if (digits.ends_with("a") || digits.ends_with("f"))
    digits = digits.drop_back();
  uint16_t number = 0;
  if (digits.getAsInteger(10, number))
    return "";
  for (; number > 0; --number) {
    std::string earlier = "sm_" + utostr(number);
    if (chips.isCPUStringValid(earlier))
      return earlier;
  }
  return "";
}

MaybeTarget lookupNVVM(StringRef name) {
  if (!name.starts_with("sm_"))
    return std::nullopt;
  Triple triple("nvptx64-nvidia-cuda");
  multiramp::initializeLLVMTargets();
  std::string ignored;
  const Target *backend = TargetRegistry::lookupTarget(triple, ignored);
  std::unique_ptr<MCSubtargetInfo> chips(
      backend->createMCSubtargetInfo(triple, "", ""));
  std::string cpu = choosePTXTarget(name, *chips);
  if (cpu.empty())
    return std::nullopt;
  return {{TargetKind::NVVM, name.str(), triple, cpu}};
}

MaybeTarget lookupAMDGPU(StringRef name) {
  AMDGPU::GPUKind chip = AMDGPU::parseArchAMDGCN(name);
  if (!name.starts_with("gfx") || chip == AMDGPU::GK_NONE)
    return std::nullopt;
  return {{TargetKind::AMDGPU, name.str(), Triple("amdgcn-amd-amdhsa"),
           name.str()}};
}

MaybeTarget lookupVulkan(StringRef name) {
  if (name != "vulkan")
    return std::nullopt;
  return {{TargetKind::SPIRV, name.str()}};
}

/// Refuses a GPU that LLVM knows, but that the back ends cannot serve.
multiramp::Result<void> checkSupported(const multiramp::Target &target) {
  constexpr unsigned oldestNVIDIAChip = 75;
  StringRef chip = target.cpu;
  unsigned number = 0;
  if (target.kind == TargetKind::NVVM && chip.consume_front("sm_") &&
      (chip.consumeInteger(10, number) || number < oldestNVIDIAChip))
    return multiramp::Error{"'" + target.name +
                            "' is too old; NVIDIA GPUs are supported from sm_" +
                            utostr(oldestNVIDIAChip)};
  if (target.kind == TargetKind::AMDGPU &&
      (AMDGPU::getIsaVersion(chip).Major < 9 || chip.contains("generic")))
    return multiramp::Error{
        "'" + target.name +
        "' is not supported; name an AMD GPU from gfx900 on"};
  return {};
}

/// Applies settings such as "l1=512/l2=4096".
multiramp::Result<void> overrideFields(multiramp::Machine &machine,
                                       StringRef settings) {
  constexpr int64_t most = int64_t{1} << 40;
  for (StringRef setting : split(settings, '/')) {
    auto [name, digits] = setting.split('=');
    int64_t *field = StringSwitch<int64_t *>(name)
                         .Case("l1", &machine.l1Bytes)
                         .Case("l2", &machine.l2Bytes)
                         .Case("l3", &machine.l3Bytes)
                         .Case("task-cycles", &machine.taskCycles)
                         .Default(nullptr);
    if (!field || machine.isGPU || digits.getAsInteger(10, *field) ||
        *field < 1 || *field > most)
      return multiramp::Error{"cannot set '" + setting.str() +
                              "'; a CPU target takes l1, l2, l3 and "
                              "task-cycles, each from 1 to 2^40"};
  }
  return {};
}

} // namespace

bool multiramp::Target::hasFeature(StringRef feature) const {
  return any_of(split(features, ','), [&](StringRef word) {
    return word.consume_front("+") && word == feature;
  });
}

StringRef multiramp::Target::getBackend() const {
  switch (kind) {
  case TargetKind::CPU:
    return "cpu";
  case TargetKind::NVVM:
    return "cuda";
  case TargetKind::AMDGPU:
    return "hip";
  case TargetKind::SPIRV:
    return "vulkan";
  }
  return "";
}

multiramp::Result<multiramp::Target> multiramp::lookupTarget(StringRef name) {
  auto [processor, settings] = name.split('/');
  for (auto *lookup : {lookupHost, lookupVulkan, lookupNVVM, lookupAMDGPU,
                       lookupX86, lookupAArch64}) {
    MaybeTarget target = lookup(processor);
    if (!target)
      continue;
    if (Result<void> supported = checkSupported(*target); !supported)
      return supported.error();
    target->machine = describeMachine(*target);
    target->name = name.str();
    if (processor != name)
      if (Result<void> set = overrideFields(target->machine, settings); !set)
        return set.error();
    return std::move(*target);
  }
  return Error{"unknown target '" + name.str() +
               "'; the targets are host, vulkan, and LLVM's names for x86-64 "
               "processors (x86-64-v2, x86-64-v3, x86-64-v4, alderlake, "
               "znver4, ...), AArch64 processors (neoverse-n1, neoverse-v2, "
               "apple-m1, ...), NVIDIA GPUs (sm_80, sm_90, ...) and AMD GPUs "
               "(gfx90a, gfx942, gfx1100, ...)"};
}

void multiramp::initializeLLVMTargets() {
  static std::once_flag once;
  std::call_once(once, [] {
    InitializeAllTargetInfos();
    InitializeAllTargetMCs();
    InitializeAllTargets();
    InitializeAllAsmPrinters();
  });
}
