// Upstream turns complex arithmetic into arithmetic on the two parts. What is
// left only moves complex numbers: through memory, loops, branches and the
// entry's signature. Each such op here moves the parts instead.

#include "passes/Import/Convert/Convert.h"

#include "lib/Frontend/Limits.h"
#include "lib/IR/Weights.h"
#include "lib/Transforms/Structure/Structure.h"

#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;

static LogicalResult expandArithmetic(ModuleOp module) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isa<complex::ComplexDialect>(op->getDialect()))
      ops.push_back(op);
  });
  ConversionTarget target(*module.getContext());
  target.addLegalDialect<arith::ArithDialect, math::MathDialect>();
  target.addLegalOp<complex::ConstantOp, complex::CreateOp, complex::ImOp,
                    complex::ReOp>();
  RewritePatternSet patterns(module.getContext());
  populateComplexToStandardConversionPatterns(patterns);
  return applyPartialConversion(ops, target, std::move(patterns));
}

static bool isComplex(Type type) { return isa<ComplexType>(type); }

static bool isComplexArray(Type type) {
  auto array = dyn_cast<MemRefType>(type);
  return array && isComplex(array.getElementType()) && array.isStrided();
}

/// Any other type stays.
static Type addPartsDimension(Type type) {
  if (!isComplexArray(type))
    return type;
  auto array = cast<MemRefType>(type);
  SmallVector<int64_t> shape(array.getShape());
  shape.push_back(2);
  MemRefLayoutAttrInterface layout;
  if (!array.getLayout().isIdentity()) {
    auto twice = [](int64_t count) {
      return ShapedType::isDynamic(count) ? count : 2 * count;
    };
    auto [strides, offset] = array.getStridesAndOffset();
    llvm::transform(strides, strides.begin(), twice);
    strides.push_back(1);
    layout = StridedLayoutAttr::get(type.getContext(), twice(offset), strides);
  }
  return MemRefType::get(
      shape, cast<ComplexType>(array.getElementType()).getElementType(), layout,
      array.getMemorySpace());
}

static SmallVector<Type> splitTypes(TypeRange types) {
  SmallVector<Type> parts;
  for (Type type : types) {
    if (auto complex = dyn_cast<ComplexType>(type))
      parts.append(2, complex.getElementType());
    else
      parts.push_back(addPartsDimension(type));
  }
  return parts;
}

namespace {
/// Visits each op after those that define its operands. By then each complex
/// operand is a `complex.create`, and each array has its new type.
class ComplexSplitter {
public:
  explicit ComplexSplitter(ModuleOp module) : b(module.getLoc(), module) {}

  LogicalResult visit(Operation *op) {
    for (Region &region : op->getRegions())
      for (Block &block : region) {
        if (passesValuesOn(op))
          splitArguments(block);
        for (Operation &inner : llvm::make_early_inc_range(block))
          if (failed(visit(&inner)))
            return failure();
      }
    b.setLoc(op->getLoc());
    b.setInsertionPoint(op);
    auto isSplit = [&](Value value) {
      return isComplex(value.getType()) || isComplexArray(value.getType()) ||
             arrays.contains(value);
    };
    if (auto function = dyn_cast<func::FuncOp>(op))
      splitSignature(function);
    else if (auto global = dyn_cast<memref::GlobalOp>(op))
      splitGlobal(global);
    else if (llvm::any_of(op->getOperands(), isSplit) ||
             llvm::any_of(op->getResults(), isSplit))
      return split(op);
    return success();
  }

private:
  static bool passesValuesOn(Operation *op) {
    return isa<func::FuncOp, func::ReturnOp, scf::ConditionOp, scf::ForOp,
               scf::IfOp, scf::IndexSwitchOp, scf::WhileOp, scf::YieldOp,
               ub::PoisonOp>(op);
  }

  static Value partOf(Value number, unsigned part) {
    return number.getDefiningOp<complex::CreateOp>()->getOperand(part);
  }

  Value join(Value real, Value imaginary) {
    return complex::CreateOp::create(b, ComplexType::get(real.getType()), real,
                                     imaginary);
  }

  /// Replaces `op` by the number whose parts `makePart` gives.
  void replaceByParts(Operation *op, function_ref<Value(unsigned)> makePart) {
    Value real = makePart(0);
    replace(op, join(real, makePart(1)));
  }

  static void replace(Operation *op, ValueRange values) {
    op->replaceAllUsesWith(values);
    op->erase();
  }

  void retype(ValueRange values) {
    for (Value value : values) {
      if (!isComplexArray(value.getType()))
        continue;
      value.setType(addPartsDimension(value.getType()));
      arrays.insert(value);
    }
  }

  void splitArguments(Block &block) {
    retype(block.getArguments());
    b.setInsertionPointToStart(&block);
    for (unsigned k = block.getNumArguments(); k-- > 0;) {
      BlockArgument number = block.getArgument(k);
      auto type = dyn_cast<ComplexType>(number.getType());
      if (!type)
        continue;
      Value real =
          block.insertArgument(k + 1, type.getElementType(), number.getLoc());
      Value imaginary =
          block.insertArgument(k + 2, type.getElementType(), number.getLoc());
      number.replaceAllUsesWith(join(real, imaginary));
      block.eraseArgument(k);
    }
  }

  static void splitSignature(func::FuncOp function) {
    SmallVector<DictionaryAttr> ofParameters, ofResults;
    for (auto [k, type] : llvm::enumerate(function.getArgumentTypes()))
      ofParameters.append(1 + isComplex(type), function.getArgAttrDict(k));
    for (auto [k, type] : llvm::enumerate(function.getResultTypes()))
      ofResults.append(1 + isComplex(type), function.getResultAttrDict(k));
    function.setFunctionType(FunctionType::get(
        function.getContext(), splitTypes(function.getArgumentTypes()),
        splitTypes(function.getResultTypes())));
    function.setAllArgAttrs(ofParameters);
    function.setAllResultAttrs(ofResults);
  }

  static void splitGlobal(memref::GlobalOp global) {
    if (!isComplexArray(global.getType()))
      return;
    auto type = cast<MemRefType>(addPartsDimension(global.getType()));
    auto contents =
        RankedTensorType::get(type.getShape(), type.getElementType());
    global.setType(type);
    Attribute value = global.getInitialValueAttr();
    if (findRawBytes(value)) {
      global.setInitialValueAttr(viewWeights(value, contents));
    } else if (auto splat = dyn_cast_if_present<SplatElementsAttr>(value);
               splat && countBytes(type) <= maxConstantBytes) {
      ArrayRef<char> number = splat.getRawData();
      global.setInitialValueAttr(
          makeWeights(contents, [&](MutableArrayRef<char> bytes) {
            for (size_t at = 0; at < bytes.size(); at += number.size())
              llvm::copy(number, &bytes[at]);
          }));
    }
  }

  /// Remakes an op that only passes values on.
  void splitOperandsAndResults(Operation *op) {
    OperationState state(op->getLoc(), op->getName());
    state.addAttributes(op->getAttrDictionary().getValue());
    for (Value operand : op->getOperands()) {
      if (isComplex(operand.getType()))
        state.addOperands({partOf(operand, 0), partOf(operand, 1)});
      else
        state.addOperands(operand);
    }
    retype(op->getResults());
    state.addTypes(splitTypes(op->getResultTypes()));
    for (Region &region : op->getRegions())
      state.addRegion()->takeBody(region);
    ValueRange parts = b.create(state)->getResults();
    for (Value result : op->getResults()) {
      bool isNumber = isComplex(result.getType());
      if (arrays.erase(result))
        arrays.insert(parts[0]);
      result.replaceAllUsesWith(isNumber ? join(parts[0], parts[1]) : parts[0]);
      parts = parts.drop_front(1 + isNumber);
    }
    op->erase();
  }

  SmallVector<Value> addSubscript(ValueRange subscripts, unsigned part) {
    SmallVector<Value> all = subscripts;
    all.push_back(arith::ConstantIndexOp::create(b, part));
    return all;
  }

  DenseI64ArrayAttr append(ArrayRef<int64_t> numbers, int64_t last) {
    SmallVector<int64_t> all(numbers);
    all.push_back(last);
    return b.getDenseI64ArrayAttr(all);
  }

  template <typename ReshapeOp>
  void addGroup(ReshapeOp reshape, int64_t expandedRank) {
    SmallVector<ReassociationIndices> groups =
        reshape.getReassociationIndices();
    // Without a group, all dimensions have the size 1.
    if (groups.empty())
      groups.push_back(llvm::to_vector<2>(llvm::seq(expandedRank + 1)));
    else
      groups.push_back({expandedRank});
    reshape.setReassociationAttr(getReassociationIndicesAttribute(b, groups));
  }

  template <typename ViewOp>
  void addSide(ViewOp view) {
    view.setStaticSizesAttr(append(view.getStaticSizes(), 2));
    view.setStaticStridesAttr(append(view.getStaticStrides(), 1));
  }

  /// Offsets and strides of whole numbers now count parts.
  SmallVector<int64_t> countParts(ArrayRef<int64_t> fixed,
                                  MutableOperandRange dynamic) {
    for (OpOperand &operand : dynamic)
      operand.set(b.createOrFold<arith::MulIOp>(
          operand.get(), arith::ConstantIndexOp::create(b, 2)));
    return llvm::map_to_vector(fixed, [](int64_t count) {
      return ShapedType::isDynamic(count) ? count : 2 * count;
    });
  }

  /// False if `op` is no view or other op on whole arrays that is known here.
  bool adaptArrayOp(Operation *op) {
    if (auto view = dyn_cast<memref::SubViewOp>(op)) {
      view.setStaticOffsetsAttr(append(view.getStaticOffsets(), 0));
      addSide(view);
    } else if (auto cast = dyn_cast<memref::ReinterpretCastOp>(op)) {
      cast.setStaticOffsets(
          countParts(cast.getStaticOffsets(), cast.getOffsetsMutable()));
      cast.setStaticStrides(
          countParts(cast.getStaticStrides(), cast.getStridesMutable()));
      addSide(cast);
    } else if (auto collapse = dyn_cast<memref::CollapseShapeOp>(op)) {
      addGroup(collapse, collapse.getSrcType().getRank() - 1);
    } else if (auto expand = dyn_cast<memref::ExpandShapeOp>(op)) {
      addGroup(expand, expand.getResultType().getRank());
      expand.setStaticOutputShapeAttr(append(expand.getStaticOutputShape(), 2));
    } else if (auto transpose = dyn_cast<memref::TransposeOp>(op)) {
      auto order = llvm::map_to_vector(
          transpose.getPermutation().getResults(), [](AffineExpr dimension) {
            return llvm::cast<AffineDimExpr>(dimension).getPosition();
          });
      order.push_back(order.size());
      transpose.setPermutation(
          AffineMap::getPermutationMap(order, b.getContext()));
    } else {
      return isa<arith::SelectOp, memref::AllocOp, memref::AllocaOp,
                 memref::AssumeAlignmentOp, memref::CastOp, memref::CopyOp,
                 memref::DeallocOp, memref::DimOp, memref::GetGlobalOp,
                 memref::ViewOp>(op);
    }
    return true;
  }

  LogicalResult split(Operation *op) {
    auto select = dyn_cast<arith::SelectOp>(op);
    auto isWhole = [](Value value) {
      return isComplex(value.getType()) &&
             !value.getDefiningOp<complex::CreateOp>();
    };
    if (llvm::any_of(op->getOperands(), isWhole) ||
        llvm::any_of(op->getOperandTypes(), isComplexArray))
      return refuse(op);
    if (isa<complex::CreateOp>(op))
      return success();
    if (isa<complex::ReOp, complex::ImOp>(op)) {
      replace(op, partOf(op->getOperand(0), isa<complex::ImOp>(op)));
    } else if (auto constant = dyn_cast<complex::ConstantOp>(op)) {
      replaceByParts(op, [&](unsigned part) {
        return arith::ConstantOp::create(
            b, cast<TypedAttr>(constant.getValue()[part]));
      });
    } else if (select && isComplex(select.getType())) {
      replaceByParts(op, [&](unsigned part) {
        return arith::SelectOp::create(b, select.getCondition(),
                                       partOf(select.getTrueValue(), part),
                                       partOf(select.getFalseValue(), part));
      });
    } else if (isa<ub::PoisonOp>(op) && isComplex(op->getResultTypes()[0])) {
      Type type = splitTypes(op->getResultTypes()).front();
      replaceByParts(op,
                     [&](unsigned) { return ub::PoisonOp::create(b, type); });
    } else if (auto load = dyn_cast<memref::LoadOp>(op)) {
      replaceByParts(op, [&](unsigned part) {
        return memref::LoadOp::create(b, op->getOperand(0),
                                      addSubscript(load.getIndices(), part));
      });
    } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
      for (unsigned part : {0, 1})
        memref::StoreOp::create(b, partOf(op->getOperand(0), part),
                                op->getOperand(1),
                                addSubscript(store.getIndices(), part));
      op->erase();
    } else if (passesValuesOn(op)) {
      splitOperandsAndResults(op);
    } else if (adaptArrayOp(op)) {
      retype(op->getResults());
    } else {
      return refuse(op);
    }
    return success();
  }

  static LogicalResult refuse(Operation *op) {
    return op->emitOpError() << "is not supported on complex numbers";
  }

  ImplicitLocOpBuilder b;
  /// Those that held complex numbers.
  DenseSet<Value> arrays;
};
} // namespace

LogicalResult importing::splitComplexNumbers(ModuleOp module) {
  if (failed(lowerToSCF(module, /*checksDivisors=*/true)) ||
      failed(expandArithmetic(module)) ||
      failed(ComplexSplitter(module).visit(module)))
    return failure();
  module.walk([](complex::CreateOp number) {
    if (number->use_empty())
      number.erase();
  });
  return success();
}
