#include "codegen/CPU/Wrap/Support.h"

#include "codegen/CPU/LoweredProgram.h"
#include "lib/Runtime/CPU/Abi.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Module.h"

#include <cstddef>

using namespace llvm;
using namespace multiramp;
using namespace multiramp::cpu;

namespace {

// Generated code has these layouts, like those of Abi.h, on every target.
static_assert(sizeof(void *) == 8);

/// What precedes the data of a block on the heap.
struct alignas(64) HeapHeader {
  HeapHeader *older;
};

struct CallFrame {
  /// May be null.
  CallContext *context;
  /// Of the whole call. Any of its threads may set it to 1.
  int32_t *status;
  /// The blocks that have yet to be released.
  HeapHeader *newest;
};

constexpr StringLiteral newBlockName = "mr.new_block";
constexpr StringLiteral newResultName = "mr.new_result";

FunctionType *getSignature(Type *result, ArrayRef<Value *> arguments) {
  return FunctionType::get(
      result,
      map_to_vector(arguments, [](Value *each) { return each->getType(); }),
      false);
}

/// Emits the body of one support function.
class SupportBuilder : public IRBuilder<> {
public:
  explicit SupportBuilder(llvm::Function &function)
      : IRBuilder(BasicBlock::Create(function.getContext(), "", &function)),
        function(function), frame(function.getArg(0)) {}

  void beginCall() { setUpFrame(function.getArg(1), function.getArg(2)); }

  void beginTask() {
    Value *parent = function.getArg(1);
    Value *context = load(parent, offsetof(CallFrame, context));
    setUpFrame(context, load(parent, offsetof(CallFrame, status)));
  }

  void hasFailed() {
    LoadInst *status =
        CreateLoad(getInt32Ty(), load(frame, offsetof(CallFrame, status)));
    status->setAtomic(AtomicOrdering::Monotonic);
    CreateRet(CreateIsNotNull(status));
  }

  void refuse() {
    fail();
    Value *context = loadContext();
    returnIf(CreateIsNull(context), [] {});
    forward(context, offsetof(CallContext, refuse), getVoidTy());
    CreateRetVoid();
  }

  void refuseItems() {
    forward(load(function.getArg(0), offsetof(WorkItems, context)),
            offsetof(CallContext, refuse), getVoidTy());
    CreateRetVoid();
  }

  void barrier() {
    forward(function.getArg(0), offsetof(WorkItems, barrier), getVoidTy());
    CreateRetVoid();
  }

  void spread() {
    Value *context = loadContext();
    returnIf(CreateIsNull(context), [&] {
      callPointer(function.getArg(2), getVoidTy(),
                  {function.getArg(3), getInt64(0), function.getArg(1)});
    });
    forward(context, offsetof(CallContext, parallelFor), getVoidTy());
    CreateRetVoid();
  }

  void launch() {
    Value *context = loadContext();
    returnIf(CreateIsNull(context), [&] { fail(); });
    Value *status =
        forward(context, offsetof(CallContext, launch), getInt32Ty());
    returnIf(CreateIsNotNull(status), [&] { fail(); });
    CreateRetVoid();
  }

  void allocate() { describeMemoryFrom(newBlockName); }
  void allocateResult() { describeMemoryFrom(newResultName); }

  void resultSize() {
    Value *sizes = load(loadPlace(0), offsetof(ArrayPlace, sizes));
    CreateStore(function.getArg(3),
                CreateGEP(getInt64Ty(), sizes, function.getArg(2)));
    CreateRetVoid();
  }

  void enterNest() {
    Value *timer = loadPlace(0);
    callMember(timer, offsetof(NestTimer, enter), getVoidTy(),
               {timer, function.getArg(2)});
    CreateRetVoid();
  }

  /// `(frame, places, position, bytes)` gives the data of a result; or fails,
  /// and gives null.
  void newResult() {
    constexpr int64_t alignment = alignof(HeapHeader);
    function.addFnAttr(Attribute::NoInline);
    function.addRetAttr(Attribute::NoAlias);

    Value *place = loadPlace(1), *bytes = function.getArg(3);
    Value *allocator = load(place, offsetof(ArrayPlace, allocate));
    branch(
        CreateIsNull(allocator),
        [&] {
          returnIf(CreateICmpUGT(bytes, getInt64(INT64_MAX - alignment)),
                   [&] { fail(); });
          // An empty array has an address too.
          Value *size =
              CreateAnd(CreateAdd(bytes, getInt64(alignment)), -alignment);
          store(place, offsetof(ArrayPlace, data),
                callSupport(*this, "aligned_alloc", {getInt64(alignment), size},
                            getPtrTy()));
        },
        [&] {
          store(place, offsetof(ArrayPlace, data),
                callPointer(allocator, getPtrTy(), {place, bytes}));
        });
    Value *data = load(place, offsetof(ArrayPlace, data));
    returnIf(CreateIsNull(data), [&] { fail(); });
    CreateRet(data);
  }

  /// `(frame, bytes)` gives the data of a new block; or fails, and gives null.
  void newBlock() {
    constexpr int64_t alignment = alignof(HeapHeader);
    function.addFnAttr(Attribute::NoInline);
    function.addRetAttr(Attribute::NoAlias);
    Value *bytes = function.getArg(1);
    Value *fits = CreateICmpULE(
        bytes, getInt64(INT64_MAX - sizeof(HeapHeader) - alignment));
    Value *padded =
        CreateAdd(bytes, getInt64(sizeof(HeapHeader) + alignment - 1));
    Value *size =
        CreateSelect(fits, CreateAnd(padded, -alignment), getInt64(-1));

    Value *context = loadContext(), *block = CreateAlloca(getPtrTy());
    branch(
        CreateIsNull(context),
        [&] {
          returnIf(CreateNot(fits), [&] { fail(); });
          CreateStore(callSupport(*this, "aligned_alloc",
                                  {getInt64(alignment), size}, getPtrTy()),
                      block);
        },
        [&] {
          CreateStore(callMember(context, offsetof(CallContext, allocate),
                                 getPtrTy(), {context, size}),
                      block);
        });
    Value *header = CreateLoad(getPtrTy(), block);
    returnIf(CreateIsNull(header), [&] { fail(); });
    store(header, offsetof(HeapHeader, older),
          load(frame, offsetof(CallFrame, newest)));
    store(frame, offsetof(CallFrame, newest), header);
    CreateRet(field(header, sizeof(HeapHeader)));
  }

  /// Memory that the frame does not own, such as an argument, is left alone.
  void release() {
    function.addFnAttr(Attribute::NoInline);
    Value *address = function.getArg(1), *context = loadContext();
    Value *wantsAll = CreateICmpEQ(address, getInt64(kAllBlocks));
    // Holds the address of the pointer to the next block to look at.
    Value *cursor = CreateAlloca(getPtrTy());
    CreateStore(field(frame, offsetof(CallFrame, newest)), cursor);
    BasicBlock *loop = addBlock();
    CreateBr(loop);

    SetInsertPoint(loop);
    Value *link = CreateLoad(getPtrTy(), cursor);
    Value *header = CreateLoad(getPtrTy(), link);
    returnIf(CreateIsNull(header), [] {});
    Value *data =
        CreatePtrToInt(field(header, sizeof(HeapHeader)), getInt64Ty());
    branch(
        CreateOr(wantsAll, CreateICmpEQ(data, address)),
        [&] {
          CreateStore(load(header, offsetof(HeapHeader, older)), link);
          branch(
              CreateIsNull(context),
              [&] { callSupport(*this, "free", header); },
              [&] {
                callMember(context, offsetof(CallContext, release), getVoidTy(),
                           {context, header});
              });
          returnIf(CreateNot(wantsAll), [] {});
        },
        [&] {
          CreateStore(field(header, offsetof(HeapHeader, older)), cursor);
        });
    CreateBr(loop);
  }

private:
  /// Passes the arguments on to `allocator`, and gives the descriptor of a
  /// `memref<?xi8>`, of which only the two pointers are ever read.
  void describeMemoryFrom(StringRef allocator) {
    SmallVector<Value *> arguments(make_pointer_range(function.args()));
    Value *data = callSupport(*this, allocator, arguments, getPtrTy());
    Value *descriptor = Constant::getNullValue(function.getReturnType());
    for (unsigned pointer : {0, 1})
      descriptor = CreateInsertValue(descriptor, data, pointer);
    CreateRet(descriptor);
  }

  /// The argument `first` holds the places, and the next one a position.
  Value *loadPlace(unsigned first) {
    return CreateLoad(getPtrTy(), CreateGEP(getPtrTy(), function.getArg(first),
                                            function.getArg(first + 1)));
  }

  void setUpFrame(Value *context, Value *status) {
    store(frame, offsetof(CallFrame, context), context);
    store(frame, offsetof(CallFrame, status), status);
    store(frame, offsetof(CallFrame, newest),
          ConstantPointerNull::get(getPtrTy()));
    CreateRetVoid();
  }

  void fail() {
    CreateStore(getInt32(1), load(frame, offsetof(CallFrame, status)))
        ->setAtomic(AtomicOrdering::Monotonic);
  }

  Value *field(Value *object, size_t offset) {
    return CreateConstGEP1_64(getInt8Ty(), object, offset);
  }
  /// Every field that is loaded or stored is a pointer.
  Value *load(Value *object, size_t offset) {
    return CreateLoad(getPtrTy(), field(object, offset));
  }
  void store(Value *object, size_t offset, Value *pointer) {
    CreateStore(pointer, field(object, offset));
  }
  Value *loadContext() { return load(frame, offsetof(CallFrame, context)); }

  Value *callPointer(Value *callee, Type *result, ArrayRef<Value *> arguments) {
    return CreateCall(getSignature(result, arguments), callee, arguments);
  }
  Value *callMember(Value *object, size_t offset, Type *result,
                    ArrayRef<Value *> arguments) {
    return callPointer(load(object, offset), result, arguments);
  }
  /// Calls a member with this function's arguments, and `object` as the first.
  Value *forward(Value *object, size_t offset, Type *result) {
    SmallVector<Value *> arguments(make_pointer_range(function.args()));
    arguments.front() = object;
    return callMember(object, offset, result, arguments);
  }

  BasicBlock *addBlock() {
    return BasicBlock::Create(getContext(), "", &function);
  }

  void branch(Value *condition, function_ref<void()> emitThen,
              function_ref<void()> emitElse) {
    BasicBlock *then = addBlock(), *otherwise = addBlock(), *after = addBlock();
    CreateCondBr(condition, then, otherwise);
    for (auto [block, emit] :
         {std::pair(then, emitThen), {otherwise, emitElse}}) {
      SetInsertPoint(block);
      emit();
      CreateBr(after);
    }
    SetInsertPoint(after);
  }

  /// A function that has a result returns null.
  void returnIf(Value *condition, function_ref<void()> emitFirst) {
    BasicBlock *exit = addBlock(), *rest = addBlock();
    CreateCondBr(condition, exit, rest);
    SetInsertPoint(exit);
    emitFirst();
    if (Type *type = function.getReturnType(); type->isVoidTy())
      CreateRetVoid();
    else
      CreateRet(Constant::getNullValue(type));
    SetInsertPoint(rest);
  }

  llvm::Function &function;
  /// The first argument, unless that is a kernel's `WorkItems` or the places.
  Value *frame;
};

} // namespace

Value *cpu::callSupport(IRBuilder<> &builder, StringRef name,
                        ArrayRef<Value *> arguments, Type *result) {
  Module *module = builder.GetInsertBlock()->getModule();
  FunctionType *type =
      getSignature(result ? result : builder.getVoidTy(), arguments);
  return builder.CreateCall(module->getOrInsertFunction(name, type), arguments);
}

Value *cpu::allocateFrame(IRBuilder<> &builder) {
  return builder.CreateAlloca(
      ArrayType::get(builder.getPtrTy(), sizeof(CallFrame) / sizeof(void *)));
}

void cpu::defineSupport(Module &module) {
  // A function comes before those that it calls.
  constexpr std::pair<StringLiteral, void (SupportBuilder::*)()> bodies[] = {
      {beginCallName, &SupportBuilder::beginCall},
      {beginTaskName, &SupportBuilder::beginTask},
      {hasFailedName, &SupportBuilder::hasFailed},
      {refuseName, &SupportBuilder::refuse},
      {refuseItemsName, &SupportBuilder::refuseItems},
      {barrierName, &SupportBuilder::barrier},
      {spreadName, &SupportBuilder::spread},
      {launchName, &SupportBuilder::launch},
      {allocateName, &SupportBuilder::allocate},
      {newBlockName, &SupportBuilder::newBlock},
      {resultSizeName, &SupportBuilder::resultSize},
      {allocateResultName, &SupportBuilder::allocateResult},
      {newResultName, &SupportBuilder::newResult},
      {enterNestName, &SupportBuilder::enterNest},
      {releaseName, &SupportBuilder::release}};
  for (auto [name, emitBody] : bodies)
    if (llvm::Function *function = module.getFunction(name))
      (SupportBuilder(*function).*emitBody)();
}
