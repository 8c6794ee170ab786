#include "codegen/SPIRV/SpirvBuilder.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace multiramp::tospirv {

Value SpirvBuilder::emit(StringRef name, Type result, ValueRange operands) {
  Operation *op =
      OpBuilder::create(getLoc(), getStringAttr(name), operands, result);
  SmallVector<Value, 1> folded;
  if (failed(tryFold(op, folded)) || folded.empty())
    return op->getResult(0);
  op->erase();
  return folded.front();
}

Value SpirvBuilder::constant(TypedAttr value) {
  return spirv::ConstantOp::create(*this, value.getType(), value);
}

Value SpirvBuilder::integer(Type type, int64_t value) {
  APInt bits = APInt(64, value).trunc(type.getIntOrFloatBitWidth());
  return constant(getIntegerAttr(type, bits));
}

Value SpirvBuilder::undefined(Type type) {
  return spirv::UndefOp::create(*this, type);
}

Value SpirvBuilder::add(Value a, Value b) { return apply<spirv::IAddOp>(a, b); }

Value SpirvBuilder::sub(Value a, Value b) {
  return matchPattern(b, m_Zero()) ? a : apply<spirv::ISubOp>(a, b);
}

Value SpirvBuilder::mul(Value a, Value b) { return apply<spirv::IMulOp>(a, b); }

Value SpirvBuilder::mask(Value x, int64_t bits) {
  return apply<spirv::BitwiseAndOp>(x, like(x, bits));
}

Value SpirvBuilder::bitOr(Value a, Value b) {
  return apply<spirv::BitwiseOrOp>(a, b);
}

Value SpirvBuilder::shiftLeft(Value x, int64_t amount) {
  return apply<spirv::ShiftLeftLogicalOp>(x, like(x, amount));
}

Value SpirvBuilder::shiftRight(Value x, int64_t amount) {
  return apply<spirv::ShiftRightLogicalOp>(x, like(x, amount));
}

Value SpirvBuilder::select(Value condition, Value ifTrue, Value ifFalse) {
  return emit<spirv::SelectOp>(ifTrue.getType(), {condition, ifTrue, ifFalse});
}

Value SpirvBuilder::resize(Value x, Type type, bool isSigned) {
  if (x.getType() == type)
    return x;
  unsigned width = type.getIntOrFloatBitWidth();
  if (APInt value; matchPattern(x, m_ConstantInt(&value)))
    return constant(getIntegerAttr(type, isSigned ? value.sextOrTrunc(width)
                                                  : value.zextOrTrunc(width)));
  if (widthOf(x) == 1) {
    Value ifSet = integer(type, isSigned ? -1 : 1);
    return select(x, ifSet, integer(type, 0));
  }
  if (width == 1) {
    Value lowest = mask(x, 1);
    return test<spirv::INotEqualOp>(lowest, like(x, 0));
  }
  if (isa_and_present<spirv::UConvertOp, spirv::SConvertOp>(
          x.getDefiningOp())) {
    Value source = x.getDefiningOp()->getOperand(0);
    if (source.getType() == type && width < widthOf(x))
      return source;
  }
  return isSigned ? emit<spirv::SConvertOp>(type, x)
                  : emit<spirv::UConvertOp>(type, x);
}

Value SpirvBuilder::lowWord(Value x) { return lowWord(x, /*depth=*/6); }

Value SpirvBuilder::lowWord(Value x, int depth) {
  // The low half of these depends only on the low halves of their operands.
  Operation *op = x.getDefiningOp();
  if (depth == 0 ||
      !isa_and_present<spirv::IAddOp, spirv::ISubOp, spirv::IMulOp,
                       spirv::BitwiseAndOp, spirv::BitwiseOrOp>(op))
    return resize(x, getI32Type());
  return emit(op->getName().getStringRef(), getI32Type(),
              {lowWord(op->getOperand(0), depth - 1),
               lowWord(op->getOperand(1), depth - 1)});
}

Value SpirvBuilder::bitcast(Value x, Type type) {
  if (auto cast = x.getDefiningOp<spirv::BitcastOp>();
      cast && cast.getOperand().getType() == type)
    return cast.getOperand();
  return x.getType() == type ? x : spirv::BitcastOp::create(*this, type, x);
}

Value SpirvBuilder::bitsOf(Value x) {
  return bitcast(x, getIntegerType(widthOf(x)));
}

Value SpirvBuilder::hide(Value x) {
  auto type = cast<FloatType>(x.getType());
  APFloat nan = APFloat::getQNaN(type.getFloatSemantics());
  return select(never, constant(getFloatAttr(type, nan)), x);
}

/// Gives `block` an argument for each of `models`.
static ScalarList addArguments(Block *block, const ScalarList &models) {
  ScalarList arguments;
  for (Value model : models)
    arguments.push_back(block->addArgument(model.getType(), model.getLoc()));
  return arguments;
}

ScalarList SpirvBuilder::ifElse(Value condition,
                                function_ref<ScalarList()> ifTrue,
                                function_ref<ScalarList()> ifFalse) {
  // The op comes last, since the branches decide the types of its results.
  Region region;
  ScalarList results;
  {
    InsertionGuard guard(*this);
    Block *header = createBlock(&region);
    std::array branches{createBlock(&region, region.end()),
                        createBlock(&region, region.end())};
    Block *merge = createBlock(&region, region.end());
    setInsertionPointToEnd(header);
    spirv::BranchConditionalOp::create(*this, condition, branches[0],
                                       ValueRange(), branches[1], ValueRange());
    for (auto [block, body] :
         llvm::zip(branches, std::array{ifTrue, ifFalse})) {
      setInsertionPointToEnd(block);
      results = body();
      spirv::BranchOp::create(*this, merge, results);
    }
    setInsertionPointToEnd(merge);
    spirv::MergeOp::create(*this, addArguments(merge, results));
  }
  auto op = spirv::SelectionOp::create(*this, ValueRange(results).getTypes(),
                                       spirv::SelectionControl::None);
  op.getBody().takeBody(region);
  return op.getResults();
}

void SpirvBuilder::ifThen(Value condition, function_ref<void()> body) {
  auto ifTrue = [&] {
    body();
    return ScalarList();
  };
  ifElse(condition, ifTrue, [] { return ScalarList(); });
}

ScalarList
SpirvBuilder::loop(const ScalarList &initial,
                   function_ref<Value(const ScalarList &)> test,
                   function_ref<ScalarList(const ScalarList &)> body) {
  Region region;

  {
    InsertionGuard guard(*this);
    auto addBlock = [&] { return createBlock(&region, region.end()); };
    Block *entry = addBlock(), *header = addBlock(), *working = addBlock(),
          *latch = addBlock(), *merge = addBlock();
    setInsertionPointToEnd(entry);
    spirv::BranchOp::create(*this, header, initial);
    setInsertionPointToEnd(header);
    ScalarList state = addArguments(header, initial);
    spirv::BranchConditionalOp::create(*this, test(state), working,
                                       ValueRange(), merge, ValueRange());
    setInsertionPointToEnd(working);
    spirv::BranchOp::create(*this, latch, body(state));
    // The serializer cannot refer forward to the result of a nested construct,
    // so the values go back to the header as arguments of this block.
    setInsertionPointToEnd(latch);
    spirv::BranchOp::create(*this, header, addArguments(latch, initial));
    setInsertionPointToEnd(merge);
    spirv::MergeOp::create(*this, state);
  }
  auto op = spirv::LoopOp::create(*this, ValueRange(initial).getTypes(),
                                  spirv::LoopControl::None);
  op.getBody().takeBody(region);
  return op.getResults();
}

} // namespace multiramp::tospirv
