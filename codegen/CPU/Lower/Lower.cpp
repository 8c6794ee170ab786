#include "codegen/CPU/Lower/Lower.h"

#include "codegen/CPU/Header.h"
#include "lib/IR/CheckMessages.h"
#include "lib/IR/Copies.h"
#include "lib/IR/Walks.h"
#include "lib/Runtime/CPU/Abi.h"
#include "lib/Support/PrintFormat.h"
#include "multiramp/IR/LaunchOps.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::cpu;

namespace {

/// Moves every symbol to the top level, under a name that no other symbol, no
/// function of ours and none of the C library has.
void flattenSymbols(ModuleOp module) {
  SymbolTableCollection tables;
  SmallVector<std::tuple<Operation *, StringAttr, SymbolOpInterface>> uses;
  SmallVector<SymbolOpInterface> symbols;
  module.getBody()->walk([&](Operation *op) {
    if (isa<SymbolOpInterface>(op) && !isa<gpu::GPUModuleOp>(op))
      symbols.push_back(cast<SymbolOpInterface>(op));
    if (!isa<SymbolUserOpInterface, gpu::LaunchFuncOp>(op))
      return;
    for (NamedAttribute attribute : op->getAttrs())
      if (auto name = dyn_cast<SymbolRefAttr>(attribute.getValue()))
        uses.emplace_back(
            op, attribute.getName(),
            tables.lookupNearestSymbolFrom<SymbolOpInterface>(op, name));
  });
  for (auto [number, symbol] : llvm::enumerate(symbols)) {
    std::string name =
        llvm::formatv("mr{0}_{1}", number, escapeName(symbol.getName()));
    symbol.setName(StringAttr::get(module.getContext(), name));
    symbol->moveBefore(module.getBody(), module.getBody()->end());
  }
  for (auto [user, attribute, symbol] : uses)
    if (symbol)
      user->setAttr(attribute, FlatSymbolRefAttr::get(symbol.getNameAttr()));
  for (auto emptied :
       llvm::make_early_inc_range(module.getOps<gpu::GPUModuleOp>()))
    emptied.erase();
}

void addFrame(func::FuncOp function) {
  unsigned position = function.getNumArguments();
  (void)function.insertArgument(position, getPointerType(function.getContext()),
                                nullptr, function.getLoc());
}

template <typename Functions>
auto *findByName(Functions &functions, StringRef name) {
  auto found = llvm::find_if(
      functions, [&](const auto &function) { return function.name == name; });
  return found == functions.end() ? nullptr : &*found;
}

class CallLowering {
public:
  CallLowering(ModuleOp module, LoweredProgram &lowered)
      : b(module.getContext()), lowered(lowered) {}

  void run(ModuleOp module) {
    module.walk([&](Operation *op) {
      TypeSwitch<Operation *>(op)
          .Case<CheckOp, LaunchOp, gpu::LaunchFuncOp, gpu::PrintfOp, DotOp,
                LookupOp>([&](auto special) {
            b.setInsertionPoint(special);
            lower(special);
            special.erase();
          });
    });
  }

private:
  static Value getFrame(Operation *op) {
    return op->getParentOfType<func::FuncOp>().getArguments().back();
  }

  /// Returns the offset of the text within the new message. The texts of a
  /// function's copies lie in one message, at equal distances.
  Value addMessage(CheckOp check) {
    Location loc = check.getLoc();
    std::string mark = isRefusal(check) ? refusalMark : failureMark;
    ArrayAttr copies = findMessagesOfCopies(check);
    if (!copies) {
      lowered.messages.push_back(mark + check.getMessage().str());
      return arith::ConstantIndexOp::create(b, loc, 0);
    }
    size_t stride = 0;
    for (StringRef text : copies.getAsValueRange<StringAttr>())
      stride = std::max(stride, mark.size() + text.size() + 1);
    std::string &message = lowered.messages.emplace_back();
    for (StringRef text : copies.getAsValueRange<StringAttr>())
      message.append(mark).append(text).append(
          stride - mark.size() - text.size(), '\0');
    return arith::MulIOp::create(
        b, loc, getCopyNumber(check),
        arith::ConstantIndexOp::create(b, loc, stride));
  }

  void lower(CheckOp check) {
    Location loc = check.getLoc();
    auto constant = [&](size_t value) -> Value {
      return arith::ConstantIndexOp::create(b, loc, value);
    };
    Value message = constant(lowered.messages.size());
    Value offset = addMessage(check);
    SmallVector<Value> arguments = {check.getCondition(), getFrame(check),
                                    message, offset,
                                    constant(check.getValues().size())};
    llvm::append_range(arguments, check.getValues());
    arguments.append(CheckOp::maxValues - check.getValues().size(),
                     constant(0));

    createCall(b, loc, checkName, arguments);
  }

  void lower(LaunchOp launch) {
    BodyFunction *body = findByName(lowered.bodies, launch.getBody());
    SmallVector<Value> arguments = launch.getCaptures();
    arguments.append({launch.getTiles(), getFrame(launch)});
    createCall(b, launch.getLoc(), body->launcher, arguments);
    if (body->allocates || body->hasChecks)
      createCall(b, launch.getLoc(), exitIfFailedName, getFrame(launch));
  }

  void lower(gpu::LaunchFuncOp launch) {
    Location loc = launch.getLoc();
    auto kernel = llvm::find_if(lowered.kernels, [&](const auto &candidate) {
      return candidate.description.name == launch.getKernelName();
    });
    SmallVector<Value> arguments = launch.getKernelOperands();
    for (gpu::KernelDim3 sizes : {launch.getGridSizeOperandValues(),
                                  launch.getBlockSizeOperandValues()})
      for (Value size : {sizes.x, sizes.y, sizes.z})
        arguments.push_back(
            size.getType().isIndex()
                ? size
                : arith::IndexCastOp::create(b, loc, b.getIndexType(), size));
    arguments.push_back(getFrame(launch));
    createCall(b, loc, kernel->launcher, arguments);
    createCall(b, loc, exitIfFailedName, getFrame(launch));
  }

  Value widenForPrinting(Value value, PrintedValue::Kind kind) {
    Type wide = kind == PrintedValue::Kind::Float ? Type(b.getF64Type())
                                                  : b.getI64Type();
    return convertScalarToDtype(b, value.getLoc(), value, wide,
                                kind == PrintedValue::Kind::Unsigned ||
                                    value.getType().isInteger(1));
  }

  void lower(gpu::PrintfOp print) {
    PrintFormat format = *PrintFormat::parse(print.getFormat());
    PrintFunction function = {
        "mr.print." + std::to_string(lowered.prints.size()), ""};
    SmallVector<Value> arguments;
    for (auto [printed, value] :
         llvm::zip_equal(format.values, print.getArgs())) {
      function.format += printed.format;
      arguments.push_back(widenForPrinting(value, printed.kind));
    }
    function.format += format.end;
    createCall(b, print.getLoc(), function.name, arguments);
    lowered.prints.push_back(std::move(function));
  }

  void lower(DotOp dot) {
    auto sign = [](bool isUnsigned) { return isUnsigned ? 'u' : 's'; };
    std::string name = llvm::formatv(
        "mr.dot.{0}{1}.{2}x{3}", sign(dot.getLhsUnsigned()),
        sign(dot.getRhsUnsigned()), dot.getAcc().getType().getNumElements(),
        dot.getGroupSize());
    if (!findByName(lowered.dots, name))
      lowered.dots.push_back(
          {name, dot.getLhsUnsigned(), dot.getRhsUnsigned()});
    dot->replaceAllUsesWith(
        createCall(b, dot.getLoc(), name,
                   {dot.getAcc(), dot.getLhs(), dot.getRhs()}, dot.getType()));
  }

  void lower(LookupOp lookup) {
    VectorType type = lookup.getType();
    std::string name = llvm::formatv(
        "mr.lookup.{0}.{1}xi{2}", lookup.getTable().getType().getNumElements(),
        type.getNumElements(), type.getElementTypeBitWidth());
    if (!llvm::is_contained(lowered.lookups, name))
      lowered.lookups.push_back(name);
    lookup->replaceAllUsesWith(
        createCall(b, lookup.getLoc(), name, lookup->getOperands(), type));
  }

  OpBuilder b;
  LoweredProgram &lowered;
};

/// Gives `function` a frame. `addedLast` of its parameters are not its own.
LoweredFunction beginFunction(func::FuncOp function, unsigned addedLast) {
  LoweredFunction lowered = {
      .name = function.getName().str(),
      .parameters =
          SmallVector<Type>(function.getArgumentTypes().drop_back(addedLast)),
      .hasChecks = containsOp<CheckOp, LaunchOp>(function)};
  addFrame(function);
  return lowered;
}

LogicalResult finishFunction(func::FuncOp function, LoweredFunction &lowered) {
  FailureOr<bool> allocates =
      lowerAllocations(function, function.getArguments().back());
  lowered.allocates = allocates.value_or(false);
  return allocates;
}

LogicalResult lowerEntry(func::FuncOp entry, const PreparedProgram &program,
                         LoweredProgram &lowered) {
  EntryFunction &function = lowered.entry.emplace(EntryFunction{
      beginFunction(entry, 0), getEntrySymbol(program.entryName)});
  if (failed(lowerPlaces(entry, program.profile, function)))
    return failure();
  return finishFunction(entry, function);
}

LogicalResult lowerBodies(func::FuncOp caller, SymbolTable &symbols,
                          LoweredProgram &lowered) {
  WalkResult result = caller.walk([&](LaunchOp launch) -> WalkResult {
    if (findByName(lowered.bodies, launch.getBody()))
      return success();
    auto function = symbols.lookup<func::FuncOp>(launch.getBody());
    LoweredFunction body = beginFunction(function, 2);
    if (failed(finishFunction(function, body)))
      return failure();
    lowered.bodies.push_back({body, body.name + ".launch"});
    return lowerBodies(function, symbols, lowered);
  });
  return failure(result.wasInterrupted());
}

} // namespace

Type cpu::getPointerType(MLIRContext *context) {
  context->loadDialect<LLVM::LLVMDialect>();
  return LLVM::LLVMPointerType::get(context);
}

func::CallOp cpu::createCall(OpBuilder &builder, Location loc, StringRef name,
                             ValueRange arguments, TypeRange results) {
  auto call = func::CallOp::create(builder, loc, name, results, arguments);
  auto module = call->getParentOfType<ModuleOp>();
  if (!module.lookupSymbol(name)) {
    auto atTop = OpBuilder::atBlockBegin(module.getBody());
    func::FuncOp::create(atTop, loc, name, call.getCalleeType()).setPrivate();
  }
  return call;
}

FailureOr<LoweredProgram> cpu::lowerToCalls(PreparedProgram &program,
                                            const Target &target) {
  ModuleOp module = *program.module;
  module.getContext()
      ->loadDialect<arith::ArithDialect, func::FuncDialect,
                    memref::MemRefDialect, scf::SCFDialect>();
  auto entry = dyn_cast<func::FuncOp>(*program.getEntry());
  flattenSymbols(module);

  LoweredProgram lowered;
  for (auto kernel : llvm::to_vector(module.getOps<gpu::GPUFuncOp>())) {
    FailureOr<KernelFunction> function = lowerKernel(kernel);
    if (failed(function))
      return failure();
    lowered.kernels.push_back(std::move(*function));
  }
  // The stores and the fence are those of x86.
  if (entry && target.triple.isX86())
    markStreams(entry, target.machine, lowered);
  SymbolTable symbols(module);
  if (entry && (failed(lowerBodies(entry, symbols, lowered)) ||
                failed(lowerEntry(entry, program, lowered))))
    return failure();
  CallLowering(module, lowered).run(module);
  return lowered;
}
