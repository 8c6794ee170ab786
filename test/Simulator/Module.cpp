#include "test/Simulator/Module.h"

#include "lib/Support/Numbers.h"
#include "test/Simulator/MergeAccesses.h"
#include "test/Simulator/Retarget.h"

#include "llvm/BinaryFormat/ELF.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace multiramp::sim {

/// The drivers are given no size: PTX ends in a NUL, and ELF with its sections.
static StringRef bytesOf(ChipVendor vendor, const void *image) {
  const auto *first = static_cast<const char *>(image);
  if (vendor == ChipVendor::NVIDIA ||
      std::strncmp(first, ELF::ElfMagic, 4) != 0)
    return first;
  ELF::Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof(header));
  return {first, header.e_shoff + (header.e_shnum * header.e_shentsize)};
}

static std::string findDump(StringRef code) {
  const char *folder = std::getenv("MULTIRAMP_DUMP_DIR");
  std::string suffix = utohexstr(xxh3_64bits(code), true, 16) + ".ll";
  std::error_code error;
  for (sys::fs::directory_iterator file(folder ? folder : ".", error), end;
       file != end && !error; file.increment(error))
    if (StringRef(file->path()).ends_with_insensitive(suffix))
      return file->path();
  return "";
}

/// PTX also runs on later chips; a code object only on its own.
static Status checkChip(ChipVendor vendor, StringRef chip, StringRef code) {
  bool fits = code.contains(("--" + chip).str());
  if (vendor == ChipVendor::NVIDIA) {
    unsigned wanted = 0;
    unsigned present = 0;
    StringRef version = chip.drop_front(3);
    StringRef target = code.split(".target sm_").second;
    fits = !target.consumeInteger(10, wanted) &&
           !version.consumeInteger(10, present) && wanted <= present;
  }
  if (fits)
    return {};
  return {NoBinaryForGpu, "the code does not run on " + chip.str()};
}

static uint32_t maxThreadsOf(const Function &function) {
  auto numbersIn = [&](StringRef attribute) {
    SmallVector<uint32_t> numbers;
    for (StringRef part :
         split(function.getFnAttribute(attribute).getValueAsString(), ','))
      if (uint32_t number = 0; !part.getAsInteger(10, number))
        numbers.push_back(number);
    return numbers;
  };
  if (auto range = numbersIn("amdgpu-flat-work-group-size"); !range.empty())
    return range.back();
  auto sizes = numbersIn("nvvm.maxntid");
  return sizes.empty() ? 1024 : product_of(sizes);
}

static bool isUsedIn(const Value &value, const Function &function) {
  return any_of(value.users(), [&](const User *user) {
    const auto *instruction = dyn_cast<Instruction>(user);
    return instruction ? instruction->getFunction() == &function
                       : isUsedIn(*user, function);
  });
}

static SimKernel describe(const Function &function) {
  const DataLayout &layout = function.getDataLayout();
  SimKernel kernel = {function.getName().str(), {}, maxThreadsOf(function)};
  for (const llvm::Argument &argument : function.args())
    kernel.parameters.push_back(
        {alignTo(kernel.argumentBytes(),
                 layout.getABITypeAlign(argument.getType())),
         layout.getTypeStoreSize(argument.getType())});
  for (const GlobalVariable &global : function.getParent()->globals())
    if (global.getAddressSpace() == kSharedAddressSpace &&
        isUsedIn(global, function))
      kernel.sharedBytes += layout.getTypeAllocSize(global.getValueType());
  return kernel;
}

/// Adds "entry.NAME", which unpacks an argument block.
static void addEntry(llvm::Module &ir, const SimKernel &kernel) {
  Function *body = ir.getFunction(kernel.name);
  body->setName("body." + kernel.name);
  IRBuilder<> b(ir.getContext());
  Function *entry = Function::Create(
      FunctionType::get(b.getVoidTy(), b.getPtrTy(), false),
      GlobalValue::ExternalLinkage, "entry." + kernel.name, ir);
  b.SetInsertPoint(BasicBlock::Create(ir.getContext(), "", entry));
  SmallVector<Value *> arguments;
  for (auto [argument, parameter] : zip(body->args(), kernel.parameters))
    arguments.push_back(b.CreateAlignedLoad(
        argument.getType(),
        b.CreatePtrAdd(entry->getArg(0), b.getInt64(parameter.offset)),
        Align(1)));
  b.CreateCall(body, arguments);
  b.CreateRetVoid();
}

/// The C runtime may lack these. A bf16 comes back in a float's register.
template <typename T>
static float truncateToBF16(T value) {
  return std::bit_cast<float>(
      static_cast<uint32_t>(encodeFloat(ElementType::BF16, value)));
}

static Expected<std::unique_ptr<orc::LLJIT>> createJIT() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  auto host = orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  host->setCodeGenOptLevel(CodeGenOptLevel::None);
  auto jit = orc::LLJITBuilder().setJITTargetMachineBuilder(*host).create();
  if (!jit)
    return jit;
  orc::SymbolMap symbols;
  symbols[(*jit)->mangleAndIntern("__truncsfbf2")] =
      orc::ExecutorSymbolDef::fromPtr(truncateToBF16<float>);
  symbols[(*jit)->mangleAndIntern("__truncdfbf2")] =
      orc::ExecutorSymbolDef::fromPtr(truncateToBF16<double>);
  cantFail((*jit)->getMainJITDylib().define(orc::absoluteSymbols(symbols)));
  return jit;
}

static llvm::Error compile(SimModule &module, orc::LLJIT &jit,
                           std::unique_ptr<llvm::Module> ir,
                           std::unique_ptr<LLVMContext> context) {
  struct SimGlobal {
    std::string name;
    uint64_t size;
    bool isShared;
  };
  std::vector<SimGlobal> globals;
  for (GlobalVariable &global : ir->globals()) {
    if (global.getName().starts_with("llvm."))
      continue;
    global.setName("global." + Twine(globals.size()));
    global.setLinkage(GlobalValue::ExternalLinkage);
    global.setVisibility(GlobalValue::DefaultVisibility);
    globals.push_back(
        {global.getName().str(),
         ir->getDataLayout().getTypeAllocSize(global.getValueType()),
         global.getAddressSpace() == kSharedAddressSpace});
  }
  for (const auto &[name, kernel] : module.kernels)
    addEntry(*ir, kernel);
  if (llvm::Error error = jit.addIRModule({std::move(ir), std::move(context)}))
    return error;

  for (auto &[name, kernel] : module.kernels) {
    Expected<orc::ExecutorAddr> address = jit.lookup("entry." + name);
    if (!address)
      return address.takeError();
    kernel.entry = address->toPtr<decltype(kernel.entry)>();
  }
  for (const SimGlobal &global : globals) {
    Expected<orc::ExecutorAddr> address = jit.lookup(global.name);
    if (!address)
      return address.takeError();
    (global.isShared ? module.shared : module.constants)
        .emplace_back(address->toPtr<std::byte *>(), global.size);
  }
  return llvm::Error::success();
}

Status SimModule::load(ChipVendor vendor, std::string_view chip,
                       const void *image) {
  StringRef bytes = bytesOf(vendor, image);
  std::string path = findDump(bytes);
  if (path.empty())
    return {InvalidImage, "MULTIRAMP_DUMP_DIR has no IR for this code"};
  if (Status status = checkChip(vendor, chip, bytes); status.failed())
    return status;
  auto context = std::make_unique<LLVMContext>();
  SMDiagnostic complaint;
  std::unique_ptr<llvm::Module> ir = parseIRFile(path, complaint, *context);
  if (!ir)
    return {InvalidImage, path + ": " + complaint.getMessage().str()};
  for (const Function &function : *ir)
    if (function.hasKernelCallingConv())
      kernels.emplace(function.getName(), describe(function));

  mergeAccesses(*ir, vendor, chip);
  auto jit = createJIT();
  if (!jit)
    return {Unknown, llvm::toString(jit.takeError())};
  ir->setTargetTriple((*jit)->getTargetTriple());
  ir->setDataLayout((*jit)->getDataLayout());
  if (Status status = retarget(*ir, vendor); status.failed())
    return status;
  if (llvm::Error error =
          compile(*this, **jit, std::move(ir), std::move(context)))
    return {InvalidImage, llvm::toString(std::move(error))};
  code = std::move(*jit);
  return {};
}

} // namespace multiramp::sim
