#include "codegen/CPU/Wrap/Wrap.h"

#include "codegen/CPU/Features.h"
#include "codegen/CPU/Wrap/Support.h"
#include "codegen/Common/ArgumentPacker.h"
#include "lib/Runtime/CPU/Abi.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"

#include <cstddef>

using namespace llvm;
using namespace multiramp;
using namespace multiramp::llvmir;
using namespace multiramp::cpu;

namespace {

static_assert(offsetof(WorkItems, localMemory) == 8 * itemFieldValues);

class Wrapper {
public:
  explicit Wrapper(Module &module) : module(module), b(module.getContext()) {}

  /// Defines the `cpu::FunctionEntry`.
  void exportEntry(const EntryFunction &entry) {
    llvm::Function *wrapper =
        create(entry.symbol, b.getInt32Ty(), {b.getPtrTy(), b.getPtrTy()});
    exported.insert(entry.symbol);
    Value *block = wrapper->getArg(1);
    Value *status = b.CreateAlloca(b.getInt32Ty());
    Value *frame = allocateFrame(b);
    b.CreateStore(b.getInt32(0), status);
    callSupport(b, beginCallName, {frame, wrapper->getArg(0), status});

    ArgumentPacker arguments(b, entry.parameters);
    LLVMValues places;
    if (entry.takesPlaces)
      places.push_back(arguments.getExtraPointer(block, 0));
    Value *results = callWithFrame(entry, arguments, block, places, frame);
    auto *failed = BasicBlock::Create(b.getContext(), "failed", wrapper);
    auto *succeeded = BasicBlock::Create(b.getContext(), "succeeded", wrapper);
    b.CreateCondBr(b.CreateIsNull(b.CreateLoad(b.getInt32Ty(), status)),
                   succeeded, failed);
    b.SetInsertPoint(failed);
    b.CreateRet(b.getInt32(1));

    b.SetInsertPoint(succeeded);
    for (auto [index, result] :
         zip_equal(entry.scalarResults, splitResults(results)))
      storeScalar(b, result,
                  loadPointer(arguments.getExtraPointer(block, index)));
    b.CreateRet(b.getInt32(0));
  }

  /// The closure of a launch is its arguments, and then the launcher's frame.
  void defineLauncher(const BodyFunction &body) {
    llvm::Function *task = createTask(body);
    llvm::Function *launcher = define(body.launcher);
    // Inlined, each launch would have a closure of its own on the stack.
    if (launcher->hasNUsesOrMore(2))
      launcher->addFnAttr(Attribute::NoInline);
    LLVMValues last = takeLast(*launcher, 2);
    ArgumentPacker arguments(b, body.parameters);
    Value *closure = arguments.store(*launcher, 1);
    b.CreateStore(last[1], arguments.getExtraPointer(closure, 0));
    callSupport(b, spreadName, {last[1], last[0], task, closure});
    b.CreateRetVoid();
  }

  /// Defines the `cpu::GridEntry`.
  void exportKernel(const KernelFunction &kernel) {
    llvm::Function *wrapper = create(kernel.description.name, b.getVoidTy(),
                                     {b.getPtrTy(), b.getPtrTy()});
    exported.insert(kernel.description.name);
    Value *items = wrapper->getArg(1);
    auto field = [&](unsigned index) {
      return b.CreateConstInBoundsGEP1_32(b.getInt64Ty(), items, index);
    };
    llvm::Function *callee = module.getFunction(kernel.name);
    LLVMValues values =
        ArgumentPacker(b, kernel.parameters).load(wrapper->getArg(0), *callee);
    Value *localMemory = loadPointer(field(itemFieldValues));
    for (const LocalArray &array : kernel.localArrays) {
      Value *address =
          b.CreateConstGEP1_32(b.getInt8Ty(), localMemory, array.offset);
      append_range(values, describeMemRef(b, array.type, address, {}));
    }
    for (unsigned index = 0; index < itemFieldValues; ++index)
      values.push_back(b.CreateLoad(b.getInt64Ty(), field(index)));
    values.push_back(items);
    b.CreateCall(callee, values);
    b.CreateRetVoid();
  }

  void defineLauncher(const KernelFunction &kernel, uint64_t number) {
    llvm::Function *launcher = define(kernel.launcher);
    LLVMValues last = takeLast(*launcher, 7);
    Value *counts = storeOnStack(ArrayRef(last).slice(0, 3));
    Value *sizes = storeOnStack(ArrayRef(last).slice(3, 3));
    Value *block = ArgumentPacker(b, kernel.parameters).store(*launcher, 0);
    callSupport(b, launchName,
                {last.back(), b.getInt64(number), counts, sizes, block});
    b.CreateRetVoid();
  }

  /// `dprintf` writes at once, so a crash loses nothing that was printed.
  void definePrint(const PrintFunction &print) {
    constexpr int standardError = 2;
    llvm::Function *function = define(print.name);
    LLVMValues arguments = {b.getInt32(standardError),
                            b.CreateGlobalString(print.format, "format")};
    append_range(arguments, make_pointer_range(function->args()));
    auto *type = FunctionType::get(
        b.getInt32Ty(), {b.getInt32Ty(), b.getPtrTy()}, /*isVarArg=*/true);
    b.CreateCall(module.getOrInsertFunction("dprintf", type), arguments);
    b.CreateRetVoid();
  }

  void hideAllButExports(const Target &target) {
    for (GlobalVariable &global : module.globals())
      if (!global.isDeclaration())
        global.setLinkage(GlobalValue::PrivateLinkage);
    for (llvm::Function &function : module) {
      if (function.isDeclaration())
        continue;
      function.addFnAttr(Attribute::NoUnwind);
      function.addFnAttr("prefer-vector-width",
                         utostr(target.machine.vectorBits));
      if (exported.contains(function.getName()))
        continue;
      function.setLinkage(GlobalValue::InternalLinkage);
      if (!function.hasFnAttribute(Attribute::NoInline))
        function.addFnAttr(Attribute::AlwaysInline);
    }
  }

private:
  llvm::Function *define(StringRef name) {
    llvm::Function *function = module.getFunction(name);
    b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", function));
    return function;
  }

  llvm::Function *create(StringRef name, Type *result,
                         ArrayRef<Type *> parameters) {
    module.getOrInsertFunction(name,
                               FunctionType::get(result, parameters, false));
    return define(name);
  }

  /// Defines the `cpu::TaskBody`.
  llvm::Function *createTask(const BodyFunction &body) {
    llvm::Function *task =
        create(body.getTaskName(), b.getVoidTy(),
               {b.getPtrTy(), b.getInt64Ty(), b.getInt64Ty()});
    task->addFnAttr(Attribute::NoInline);
    Value *closure = task->getArg(0);
    Value *frame = allocateFrame(b);
    ArgumentPacker arguments(b, body.parameters);
    callSupport(b, beginTaskName,
                {frame, loadPointer(arguments.getExtraPointer(closure, 0))});
    callWithFrame(body, arguments, closure, {task->getArg(1), task->getArg(2)},
                  frame);
    b.CreateRetVoid();
    return task;
  }

  /// Calls `function`, and releases what it leaves on the heap.
  Value *callWithFrame(const cpu::LoweredFunction &function,
                       ArgumentPacker &arguments, Value *block,
                       ArrayRef<Value *> extra, Value *frame) {
    llvm::Function *callee = module.getFunction(function.name);
    LLVMValues values = arguments.load(block, *callee);
    append_range(values, extra);
    values.push_back(frame);
    Value *results = b.CreateCall(callee, values);
    if (function.allocates)
      callSupport(b, releaseName, {frame, b.getInt64(kAllBlocks)});
    return results;
  }

  LLVMValues splitResults(Value *results) {
    if (results->getType()->isVoidTy())
      return {};
    if (!results->getType()->isStructTy())
      return {results};
    LLVMValues values;
    for (unsigned index : seq(results->getType()->getStructNumElements()))
      values.push_back(b.CreateExtractValue(results, index));
    return values;
  }

  static LLVMValues takeLast(llvm::Function &function, size_t count) {
    return LLVMValues(make_pointer_range(
        drop_begin(function.args(), function.arg_size() - count)));
  }

  Value *loadPointer(Value *address) {
    return b.CreateLoad(b.getPtrTy(), address);
  }

  Value *storeOnStack(ArrayRef<Value *> words) {
    Value *array = b.CreateAlloca(ArrayType::get(b.getInt64Ty(), words.size()));
    for (auto [index, word] : enumerate(words))
      b.CreateStore(word, b.CreateConstGEP1_32(b.getInt64Ty(), array, index));
    return array;
  }

  Module &module;
  IRBuilder<> b;
  StringSet<> exported;
};

} // namespace

void cpu::wrapForRuntime(Module &module, const LoweredProgram &lowered,
                         const Target &target) {
  expandExits(module, lowered);
  Wrapper wrapper(module);
  if (lowered.entry)
    wrapper.exportEntry(*lowered.entry);
  for (const BodyFunction &body : lowered.bodies)
    wrapper.defineLauncher(body);
  for (auto [number, kernel] : enumerate(lowered.kernels)) {
    wrapper.exportKernel(kernel);
    if (module.getFunction(kernel.launcher))
      wrapper.defineLauncher(kernel, number);
  }
  for (const PrintFunction &print : lowered.prints)
    wrapper.definePrint(print);
  for (const DotFunction &dot : lowered.dots)
    defineDot(*module.getFunction(dot.name), dot, target);
  for (const std::string &lookup : lowered.lookups)
    defineLookup(*module.getFunction(lookup), target);
  // The marks outlast the optimizer, and must not hinder it.
  for (const std::string &name : lowered.streams) {
    llvm::Function &mark = *module.getFunction(name);
    mark.setOnlyAccessesInaccessibleMemory();
    mark.setDoesNotThrow();
    mark.setWillReturn();
    for (Argument &parameter : mark.args())
      if (parameter.getType()->isPointerTy())
        parameter.addAttr(Attribute::getWithCaptureInfo(module.getContext(),
                                                        CaptureInfo::none()));
  }
  defineSupport(module);
  wrapper.hideAllButExports(target);
}
