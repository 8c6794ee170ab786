#include "codegen/JIT/Linker.h"

#include "codegen/CPU/Features.h"
#include "codegen/CPU/Globals.h"
#include "lib/Support/Errors.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"
#include "llvm/IR/RuntimeLibcalls.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ObjectFile.h"

#include <dlfcn.h>

using namespace llvm;

namespace {

/// Offers an object the functions of the process that generated code may call:
/// those that LLVM lowers operations to, and the C library's allocator and
/// `dprintf`.
class LibraryFunctions : public orc::DefinitionGenerator {
public:
  explicit LibraryFunctions(const Triple &triple) : libcalls(triple) {}

  Error tryToGenerate(orc::LookupState &, orc::LookupKind,
                      orc::JITDylib &library, orc::JITDylibLookupFlags,
                      const orc::SymbolLookupSet &wanted) override {
    orc::SymbolMap symbols;
    for (const orc::SymbolStringPtr &name : make_first_range(wanted))
      if (void *address = find(*name))
        symbols[name] = {orc::ExecutorAddr::fromPtr(address),
                         JITSymbolFlags::Callable};
    if (symbols.empty())
      return Error::success();
    return library.define(orc::absoluteSymbols(std::move(symbols)));
  }

private:
  void *find(StringRef name) const {
    if (libcalls.getSupportedLibcallImpl(name) == RTLIB::Unsupported &&
        name != "aligned_alloc" && name != "free" && name != "dprintf")
      return nullptr;
    // Unlike ORC's search of the process, this also sees what this library
    // depends on if it was loaded with RTLD_LOCAL.
    return ::dlsym(RTLD_DEFAULT, name.str().c_str());
  }

  RTLIB::RuntimeLibcallsInfo libcalls;
};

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

  orc::ObjectLinkingLayer &getLayer() { return layer; }

  Error add(const multiramp::Artifact &artifact, ArrayRef<StringRef> objects) {
    library.addGenerator(
        std::make_unique<LibraryFunctions>(session.getTargetTriple()));
    if (Error error = defineGlobals(artifact))
      return error;
    for (StringRef object : objects)
      if (Error error =
              layer.add(library, MemoryBuffer::getMemBufferCopy(object)))
        return error;
    return Error::success();
  }

  multiramp::Result<void *> lookup(const std::string &symbol) const override {
    auto found =
        session.lookup(orc::makeJITDylibSearchOrder(
                           &library, orc::JITDylibLookupFlags::MatchAllSymbols),
                       session.intern(symbol));
    if (!found)
      return multiramp::makeError("cannot link '{}': {}{}", symbol, reported,
                                  toString(found.takeError()));
    return found->getAddress().toPtr<void *>();
  }

private:
  Error defineGlobals(const multiramp::Artifact &artifact) {
    globals = artifact.globals;
    if (globals.empty())
      return Error::success();
    orc::SymbolMap symbols;
    for (auto [number, contents] : enumerate(globals))
      symbols[session.intern(multiramp::cpu::getGlobalSymbol(number))] = {
          orc::ExecutorAddr::fromPtr(std::to_address(contents.view().begin())),
          JITSymbolFlags::Exported};
    return library.define(orc::absoluteSymbols(std::move(symbols)));
  }

  std::vector<multiramp::SharedBytes> globals;
  std::string reported;
  mutable orc::ExecutionSession session;
  orc::ObjectLinkingLayer layer;
  orc::JITDylib &library;
};

/// The code is one object file, or an archive of several.
Expected<SmallVector<StringRef>> listObjects(StringRef code) {
  if (!code.starts_with(object::ArchiveMagic))
    return SmallVector<StringRef>{code};
  auto archive = object::Archive::create(MemoryBufferRef(code, "code"));
  if (!archive)
    return archive.takeError();
  SmallVector<StringRef> objects;
  Error damage = Error::success();
  for (const object::Archive::Child &member : (*archive)->children(damage)) {
    Expected<StringRef> contents = member.getBuffer();
    if (!contents)
      return joinErrors(contents.takeError(), std::move(damage));
    objects.push_back(*contents);
  }
  if (damage)
    return damage;
  return objects;
}

multiramp::Result<void> checkProcessor(const multiramp::Artifact &artifact,
                                       StringRef code) {
  auto object = object::ObjectFile::createObjectFile(
      MemoryBufferRef(code, artifact.entry));
  if (!object)
    return multiramp::makeError("the artifact's code is no object file: {}",
                                toString(object.takeError()));
  multiramp::Target host = *multiramp::lookupTarget("host");
  if ((*object)->getArch() != host.triple.getArch())
    return multiramp::makeError(
        "the artifact is for {}, but this processor is {}", artifact.target,
        host.triple.getArchName().str());
  SmallVector<StringRef> missing =
      multiramp::cpu::findMissingFeatures(artifact.targetFeatures, host);
  if (!missing.empty())
    return multiramp::makeError(
        "the artifact is for {}, but this processor lacks {}", artifact.target,
        join(missing, ", "));
  return {};
}

} // namespace

multiramp::Result<std::shared_ptr<const multiramp::LinkedCode>>
multiramp::linkArtifact(const Artifact &artifact, SymbolListeners listeners) {
  auto objects = listObjects(artifact.code);
  if (!objects)
    return makeError("the artifact's code is a damaged archive: {}",
                     llvm::toString(objects.takeError()));
  MULTIRAMP_TRY(
      checkProcessor(artifact, objects->empty() ? "" : objects->front()));
  auto process = orc::SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<orc::InPlaceTaskDispatcher>());
  if (!process)
    return makeError("cannot start the linker: {}",
                     llvm::toString(process.takeError()));
  auto linked = std::make_shared<LinkedObject>(std::move(*process));
  if (llvm::Error error = listeners.attachTo(linked->getLayer(), linked))
    return makeError("cannot register the symbols of '{}': {}", artifact.entry,
                     llvm::toString(std::move(error)));
  if (llvm::Error error = linked->add(artifact, *objects))
    return makeError("cannot link '{}': {}", artifact.entry,
                     llvm::toString(std::move(error)));
  return std::shared_ptr<const LinkedCode>(std::move(linked));
}
