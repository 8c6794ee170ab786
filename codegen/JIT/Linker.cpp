#include "codegen/JIT/Linker.h"

#include "codegen/CPU/Features.h"
#include "lib/Support/Errors.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"
#include "llvm/Object/ObjectFile.h"

#include <cmath>
#include <cstdlib>
#include <cstring>

using namespace llvm;

namespace {

/// All that generated code may call. Taking the addresses here means that the
/// process has each one, whatever it exports.
SmallVector<std::pair<StringRef, orc::ExecutorAddr>> getLibraryFunctions() {
  auto address = [](auto *function) {
    return orc::ExecutorAddr::fromPtr(function);
  };
  using Binary = double(double, double);
  using Ternary = double(double, double, double);
  return {{"aligned_alloc", address(&std::aligned_alloc)},
          {"free", address(&std::free)},
          {"memcpy", address(&std::memcpy)},
          {"memmove", address(&std::memmove)},
          {"memset", address(&std::memset)},
          {"fmod", address(static_cast<Binary *>(&std::fmod))},
          {"fmodf", address(&::fmodf)},
          {"fma", address(static_cast<Ternary *>(&std::fma))},
          {"fmaf", address(&::fmaf)}};
}

/// A session of its own holds each object, so ending it frees everything.
class LinkedObject : public multiramp::LinkedCode {
public:
  explicit LinkedObject(std::unique_ptr<orc::ExecutorProcessControl> process)
      : session(std::move(process)), layer(session),
        library(session.createBareJITDylib("kernel")) {
    // The default reporter prints.
    session.setErrorReporter(
        [this](Error error) { reported += toString(std::move(error)) + "; "; });
  }

  ~LinkedObject() override { consumeError(session.endSession()); }

  Error add(StringRef object) {
    orc::SymbolMap symbols;
    for (auto [name, address] : getLibraryFunctions())
      symbols[mangle(name)] = {address, JITSymbolFlags::Callable};
    if (Error error = library.define(orc::absoluteSymbols(std::move(symbols))))
      return error;
    return layer.add(library, MemoryBuffer::getMemBufferCopy(object));
  }

  multiramp::Result<void *> lookup(const std::string &symbol) const override {
    auto found =
        session.lookup(orc::makeJITDylibSearchOrder(
                           &library, orc::JITDylibLookupFlags::MatchAllSymbols),
                       mangle(symbol));
    if (!found)
      return multiramp::makeError("cannot link '{}': {}{}", symbol, reported,
                                  toString(found.takeError()));
    return found->getAddress().toPtr<void *>();
  }

private:
  orc::SymbolStringPtr mangle(StringRef name) const {
    bool hasPrefix = session.getTargetTriple().isOSBinFormatMachO();
    return session.intern((hasPrefix ? "_" : "") + name.str());
  }

  std::string reported;
  mutable orc::ExecutionSession session;
  orc::ObjectLinkingLayer layer;
  orc::JITDylib &library;
};

multiramp::Result<void> checkProcessor(const multiramp::Artifact &artifact) {
  auto object = object::ObjectFile::createObjectFile(
      MemoryBufferRef(artifact.code, artifact.entry));
  if (!object)
    return multiramp::makeError("the artifact's code is no object file: {}",
                                toString(object.takeError()));
  Triple host = multiramp::lookupTarget("host")->triple;
  if ((*object)->getArch() != host.getArch())
    return multiramp::makeError(
        "the artifact is for {}, but this processor is {}", artifact.target,
        host.getArchName().str());
  SmallVector<StringRef> missing =
      multiramp::cpu::findMissingFeatures(artifact.targetFeatures);
  if (!missing.empty())
    return multiramp::makeError(
        "the artifact is for {}, but this processor lacks {}", artifact.target,
        join(missing, ", "));
  return {};
}

} // namespace

multiramp::Result<std::shared_ptr<const multiramp::LinkedCode>>
multiramp::linkArtifact(const Artifact &artifact) {
  MULTIRAMP_TRY(checkProcessor(artifact));
  auto process = orc::SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<orc::InPlaceTaskDispatcher>());
  if (!process)
    return makeError("cannot start the linker: {}",
                     llvm::toString(process.takeError()));
  auto linked = std::make_shared<LinkedObject>(std::move(*process));
  if (llvm::Error error = linked->add(artifact.code))
    return makeError("cannot link '{}': {}", artifact.entry,
                     llvm::toString(std::move(error)));
  return std::shared_ptr<const LinkedCode>(std::move(linked));
}
