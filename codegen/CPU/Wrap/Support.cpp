#include "codegen/CPU/Wrap/Support.h"

#include "lib/Runtime/CPU/Abi.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"

#include <cstddef>

using namespace llvm;
using namespace multiramp;

namespace {

// The offsets that the text below uses.
static_assert(offsetof(cpu::Context, parallelFor) == 0);
static_assert(offsetof(cpu::Context, allocate) == 8);
static_assert(offsetof(cpu::Context, release) == 16);
static_assert(offsetof(cpu::Context, refuse) == 24);
static_assert(offsetof(cpu::Context, launch) == 32);
static_assert(offsetof(cpu::WorkItems, barrier) == 128);
static_assert(offsetof(cpu::WorkItems, context) == 136);

// A frame is three pointers: the context, which may be null; the status of the
// whole call; and the newest heap block. A block begins with 64 bytes of
// header, whose first word points to the block before it.
constexpr unsigned framePointers = 3;

constexpr StringLiteral frameText = R"(
define void @mr.begin_call(ptr %frame, ptr %context, ptr %status) {
  store ptr %context, ptr %frame
  %statusField = getelementptr ptr, ptr %frame, i64 1
  store ptr %status, ptr %statusField
  %blocks = getelementptr ptr, ptr %frame, i64 2
  store ptr null, ptr %blocks
  ret void
}

define void @mr.begin_task(ptr %frame, ptr %parent) {
  %context = load ptr, ptr %parent
  %statusField = getelementptr ptr, ptr %parent, i64 1
  %status = load ptr, ptr %statusField
  call void @mr.begin_call(ptr %frame, ptr %context, ptr %status)
  ret void
}

define void @mr.fail(ptr %frame) {
  %statusField = getelementptr ptr, ptr %frame, i64 1
  %status = load ptr, ptr %statusField
  store atomic i32 1, ptr %status monotonic, align 4
  ret void
}

define i1 @mr.has_failed(ptr %frame) {
  %statusField = getelementptr ptr, ptr %frame, i64 1
  %status = load ptr, ptr %statusField
  %value = load atomic i32, ptr %status monotonic, align 4
  %failed = icmp ne i32 %value, 0
  ret i1 %failed
}

define void @mr.refuse(ptr %frame, ptr %message, ptr %values, i64 %count) {
  call void @mr.fail(ptr %frame)
  %context = load ptr, ptr %frame
  %alone = icmp eq ptr %context, null
  br i1 %alone, label %done, label %report
report:
  %member = getelementptr i8, ptr %context, i64 24
  %refuse = load ptr, ptr %member
  call void %refuse(ptr %context, ptr %message, ptr %values, i64 %count)
  br label %done
done:
  ret void
}

define void @mr.spread(ptr %frame, i64 %tiles, ptr %task, ptr %closure) {
  %context = load ptr, ptr %frame
  %alone = icmp eq ptr %context, null
  br i1 %alone, label %inline, label %threads
inline:
  call void %task(ptr %closure, i64 0, i64 %tiles)
  ret void
threads:
  %parallelFor = load ptr, ptr %context
  call void %parallelFor(ptr %context, i64 %tiles, ptr %task, ptr %closure)
  ret void
}
)";

constexpr StringLiteral kernelText = R"(
define void @mr.launch(ptr %frame, i64 %kernel, ptr %counts, ptr %sizes,
                       ptr %arguments) {
  %context = load ptr, ptr %frame
  %alone = icmp eq ptr %context, null
  br i1 %alone, label %failed, label %run
run:
  %member = getelementptr i8, ptr %context, i64 32
  %launch = load ptr, ptr %member
  %status = call i32 %launch(ptr %context, i64 %kernel, ptr %counts, ptr %sizes,
                             ptr %arguments)
  %ran = icmp eq i32 %status, 0
  br i1 %ran, label %done, label %failed
failed:
  call void @mr.fail(ptr %frame)
  br label %done
done:
  ret void
}

define void @mr.refuse_items(ptr %items, ptr %message, ptr %values, i64 %count) {
  %field = getelementptr i8, ptr %items, i64 136
  %context = load ptr, ptr %field
  %member = getelementptr i8, ptr %context, i64 24
  %refuse = load ptr, ptr %member
  call void %refuse(ptr %context, ptr %message, ptr %values, i64 %count)
  ret void
}

define void @mr.barrier(ptr %items) {
  %member = getelementptr i8, ptr %items, i64 128
  %barrier = load ptr, ptr %member
  call void %barrier(ptr %items)
  ret void
}
)";

constexpr StringLiteral heapText = R"(
declare ptr @aligned_alloc(i64, i64)
declare void @free(ptr)

; The first element of a new block, or null.
define noalias ptr @mr.new_block(ptr %frame, i64 %bytes) noinline {
  %context = load ptr, ptr %frame
  %padded = add i64 %bytes, 127
  %rounded = and i64 %padded, -64
  %valid = icmp sgt i64 %rounded, %bytes
  %positive = icmp sge i64 %bytes, 0
  %fits = and i1 %valid, %positive
  %size = select i1 %fits, i64 %rounded, i64 -1
  %alone = icmp eq ptr %context, null
  br i1 %alone, label %unchecked, label %runtime
unchecked:
  br i1 %fits, label %library, label %failed
library:
  %fromLibrary = call ptr @aligned_alloc(i64 64, i64 %size)
  br label %obtained
runtime:
  %member = getelementptr i8, ptr %context, i64 8
  %allocate = load ptr, ptr %member
  %fromRuntime = call ptr %allocate(ptr %context, i64 %size)
  br label %obtained
obtained:
  %block = phi ptr [%fromLibrary, %library], [%fromRuntime, %runtime]
  %none = icmp eq ptr %block, null
  br i1 %none, label %failed, label %link
link:
  %blocks = getelementptr ptr, ptr %frame, i64 2
  %newest = load ptr, ptr %blocks
  store ptr %newest, ptr %block
  store ptr %block, ptr %blocks
  %data = getelementptr i8, ptr %block, i64 64
  ret ptr %data
failed:
  call void @mr.fail(ptr %frame)
  ret ptr null
}

define {ptr, ptr, i64, [1 x i64], [1 x i64]} @mr.allocate(ptr %frame,
                                                          i64 %bytes) {
  %data = call ptr @mr.new_block(ptr %frame, i64 %bytes)
  %owner = insertvalue {ptr, ptr, i64, [1 x i64], [1 x i64]} zeroinitializer,
                       ptr %data, 0
  %memref = insertvalue {ptr, ptr, i64, [1 x i64], [1 x i64]} %owner,
                        ptr %data, 1
  ret {ptr, ptr, i64, [1 x i64], [1 x i64]} %memref
}

; Releases the block at `address`, or all if that is -1. Memory that the frame
; does not own, such as an argument, is left alone.
define void @mr.release(ptr %frame, i64 %address) noinline {
start:
  %context = load ptr, ptr %frame
  %alone = icmp eq ptr %context, null
  %all = icmp eq i64 %address, -1
  %blocks = getelementptr ptr, ptr %frame, i64 2
  br label %search
search:
  %link = phi ptr [%blocks, %start], [%block, %compare], [%link, %freed]
  %block = load ptr, ptr %link
  %end = icmp eq ptr %block, null
  br i1 %end, label %done, label %compare
compare:
  %header = ptrtoint ptr %block to i64
  %data = add i64 %header, 64
  %same = icmp eq i64 %data, %address
  %wanted = or i1 %same, %all
  br i1 %wanted, label %unlink, label %search
unlink:
  %older = load ptr, ptr %block
  store ptr %older, ptr %link
  br i1 %alone, label %library, label %runtime
library:
  call void @free(ptr %block)
  br label %freed
runtime:
  %member = getelementptr i8, ptr %context, i64 16
  %release = load ptr, ptr %member
  call void %release(ptr %context, ptr %block)
  br label %freed
freed:
  br i1 %all, label %search, label %done
done:
  ret void
}
)";

} // namespace

Value *cpu::callSupport(IRBuilder<> &builder, StringRef name,
                        ArrayRef<Value *> arguments, Type *result) {
  SmallVector<Type *> types;
  for (Value *argument : arguments)
    types.push_back(argument->getType());
  Module *module = builder.GetInsertBlock()->getModule();
  auto *type =
      FunctionType::get(result ? result : builder.getVoidTy(), types, false);
  return builder.CreateCall(module->getOrInsertFunction(name, type), arguments);
}

Value *cpu::allocateFrame(IRBuilder<> &builder) {
  return builder.CreateAlloca(
      ArrayType::get(builder.getPtrTy(), framePointers));
}

void cpu::linkSupport(Module &module) {
  std::string text = frameText.str();
  if (module.getFunction("mr.launch") || module.getFunction("mr.barrier") ||
      module.getFunction("mr.refuse_items"))
    text += kernelText;
  if (module.getFunction("mr.release"))
    text += heapText;

  // The parser needs names.
  LLVMContext &context = module.getContext();
  bool discardsNames = context.shouldDiscardValueNames();
  context.setDiscardValueNames(false);
  SMDiagnostic error;
  std::unique_ptr<Module> support = parseAssemblyString(text, error, context);
  support->setDataLayout(module.getDataLayout());
  Linker::linkModules(module, std::move(support), Linker::LinkOnlyNeeded);
  context.setDiscardValueNames(discardsNames);
}
