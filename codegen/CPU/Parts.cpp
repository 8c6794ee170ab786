#include "codegen/CPU/Parts.h"

#include "lib/Support/Errors.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/Threading.h"

#include <atomic>
#include <mutex>
#include <pthread.h>

using namespace multiramp;
using namespace multiramp::cpu;

/// In instructions before optimization. A part must repay setting up a code
/// generator and reading the module.
static constexpr size_t leastPartSize = 5'000;
static constexpr size_t maxParts = 32;

PartTasks cpu::chooseParts(const llvm::Module &module,
                           const LoweredProgram &lowered) {
  auto sizeOf = [&](const BodyFunction &body) -> size_t {
    return module.getFunction(body.name)->getInstructionCount();
  };
  size_t total = 0;
  for (const BodyFunction &body : lowered.bodies)
    total += sizeOf(body);
  if (lowered.bodies.size() < 4 || total < 2 * leastPartSize)
    return {};
  size_t goal = std::max(leastPartSize, total / maxParts), filled = goal;
  PartTasks parts(1);
  for (const BodyFunction &body : lowered.bodies) {
    if (filled >= goal) {
      parts.emplace_back();
      filled = 0;
    }
    parts.back().push_back(body.getTaskName());
    filled += sizeOf(body);
  }
  return parts;
}

/// Makes visible what one part defines and another uses. Each part has its own
/// copy of the rest.
static void exposeShared(llvm::Module &module, const LoweredProgram &lowered) {
  for (const BodyFunction &body : lowered.bodies)
    module.getFunction(body.getTaskName())
        ->setLinkage(llvm::GlobalValue::ExternalLinkage);
  for (llvm::GlobalVariable &global : module.globals())
    if (!global.isConstant())
      global.setLinkage(llvm::GlobalValue::ExternalLinkage);
  // The linker may place the parts far apart.
  for (llvm::GlobalValue &value : module.global_values())
    if (!value.hasLocalLinkage())
      value.setDSOLocal(false);
}

/// Reads only the functions that `roots` reach.
static llvm::Error materializeFrom(llvm::SmallVector<llvm::Function *> roots) {
  while (!roots.empty()) {
    llvm::Function *function = roots.pop_back_val();
    if (!function->isMaterializable())
      continue;
    if (llvm::Error error = function->materialize())
      return error;
    for (llvm::BasicBlock &block : *function)
      for (llvm::Instruction &instruction : block)
        for (llvm::Value *operand : instruction.operands())
          if (auto *callee = llvm::dyn_cast<llvm::Function>(operand);
              callee && callee->hasLocalLinkage())
            roots.push_back(callee);
  }
  return llvm::Error::success();
}

namespace {
class PartQueue {
public:
  PartQueue(llvm::StringRef bitcode, const PartTasks &parts,
            const LoweredProgram &lowered, const Target &target,
            const CompileSettings &settings, PartCompiler compile)
      : objects(parts.size(), std::string()), bitcode(bitcode), parts(parts),
        lowered(lowered), target(target), settings(settings), compile(compile) {
  }

  /// Compiles parts until none is left. Any number of threads may call it.
  void work() {
    Result<std::unique_ptr<CodeGenerator>> generator =
        CodeGenerator::create(target);
    for (size_t part = next++; part < parts.size(); part = next++) {
      objects[part] =
          generator ? compilePart(part, **generator) : generator.error();
      std::lock_guard lock(mutex);
      settings.report("generating code", ++finished, parts.size());
    }
  }

  std::vector<Result<std::string>> objects;

private:
  Result<std::string> compilePart(size_t part, CodeGenerator &generator) const {
    llvm::LLVMContext context;
    context.setDiscardValueNames(true);
    llvm::Expected<std::unique_ptr<llvm::Module>> module = read(part, context);
    if (!module)
      return makeError("cannot divide the program: {}",
                       llvm::toString(module.takeError()));
    LoweredProgram own = lowered;
    if (part != 0) {
      own.entry.reset();
      own.kernels.clear();
    }
    return compile(**module, generator, own);
  }

  llvm::Expected<std::unique_ptr<llvm::Module>>
  read(size_t part, llvm::LLVMContext &context) const {
    auto loaded = llvm::getLazyBitcodeModule({bitcode, "multiramp"}, context);
    if (!loaded)
      return loaded.takeError();
    llvm::Module &module = **loaded;
    llvm::SmallVector<llvm::Function *> roots;
    for (const std::string &task : parts[part])
      roots.push_back(module.getFunction(task));
    if (part == 0) {
      roots.push_back(module.getFunction(lowered.entry->symbol));
      for (const KernelFunction &kernel : lowered.kernels)
        roots.push_back(module.getFunction(kernel.description.name));
    }
    if (llvm::Error error = materializeFrom(roots))
      return error;
    for (llvm::Function &function : module)
      if (function.isMaterializable())
        function.deleteBody();
    if (llvm::Error error = module.materializeAll())
      return error;
    for (llvm::GlobalVariable &global : module.globals())
      if (part != 0 && !global.hasLocalLinkage())
        global.setInitializer(nullptr);
    return loaded;
  }

  llvm::StringRef bitcode;
  const PartTasks &parts;
  const LoweredProgram &lowered;
  const Target &target;
  const CompileSettings &settings;
  PartCompiler compile;
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  size_t finished = 0;
};
} // namespace

/// If the system refuses a thread, the others do its share.
static void workOnThreads(PartQueue &queue, size_t count) {
  auto work = [](void *shared) -> void * {
    static_cast<PartQueue *>(shared)->work();
    return nullptr;
  };
  std::vector<pthread_t> threads;
  for (pthread_t thread; threads.size() + 1 < count &&
                         pthread_create(&thread, nullptr, work, &queue) == 0;)
    threads.push_back(thread);
  queue.work();
  for (pthread_t thread : threads)
    pthread_join(thread, nullptr);
}

Result<std::string>
cpu::compileParts(llvm::Module &module, const PartTasks &parts,
                  const LoweredProgram &lowered, const Target &target,
                  const CompileSettings &settings, PartCompiler compile) {
  // Threads cannot share an LLVM context, and bitcode is the way between two.
  exposeShared(module, lowered);
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(module, stream);

  PartQueue queue(bitcode, parts, lowered, target, settings, compile);
  size_t threads = settings.threads
                       ? settings.threads
                       : llvm::hardware_concurrency().compute_thread_count();
  workOnThreads(queue, std::min(threads, parts.size()));

  std::vector<std::string> names(parts.size());
  std::vector<llvm::NewArchiveMember> members;
  for (auto [part, object] : llvm::enumerate(queue.objects)) {
    if (!object)
      return object.error();
    names[part] = "part" + std::to_string(part) + ".o";
    members.emplace_back(llvm::MemoryBufferRef(*object, names[part]));
  }
  auto archive = llvm::writeArchiveToBuffer(
      members, llvm::SymtabWritingMode::NormalSymtab,
      llvm::object::Archive::K_GNU, /*Deterministic=*/true, /*Thin=*/false,
      llvm::consumeError);
  if (!archive)
    return makeError("cannot join the parts of the program: {}",
                     llvm::toString(archive.takeError()));
  return (*archive)->getBuffer().str();
}
