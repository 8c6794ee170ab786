// Replaces an element-wise op whose operands are all constants by its result,
// so that no call computes it again.

#include "lib/IR/Elements.h"
#include "lib/IR/Weights.h"
#include "passes/Import/Tensors/Tensors.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>
#include <cstring>

using namespace mlir;
using namespace multiramp;

namespace {
/// An operand, and how the loops of its op move through it.
struct ConstantOperand {
  const char *bytes;
  int64_t elementBytes;
  /// In elements, by the dimension of the result.
  SmallVector<int64_t> strides;
  int64_t elements;
};

/// The values of one scalar of an op's body, for some neighbouring elements. A
/// `double` holds every value of the types that are computed here.
using Column = std::vector<double>;
} // namespace

static std::optional<ConstantOperand> readOperand(linalg::GenericOp op,
                                                  OpOperand *operand) {
  ElementsAttr value;
  if (!matchPattern(operand->get(), m_Constant(&value)))
    return std::nullopt;
  Type element = value.getElementType();
  AffineMap map = op.getMatchingIndexingMap(operand).compose(
      inversePermutation(op.getIndexingMapsArray().back()));
  if (!element.isIntOrFloat() || element.isInteger(1) ||
      element.getIntOrFloatBitWidth() > 64 || !map.isProjectedPermutation())
    return std::nullopt;
  ConstantOperand read = {nullptr, elementByteSize(element),
                          SmallVector<int64_t>(map.getNumDims()), 1};
  if (auto splat = dyn_cast<SplatElementsAttr>(value)) {
    read.bytes = splat.getRawData().data();
    return read;
  }
  std::optional<ArrayRef<char>> bytes = findRawBytes(value);
  if (!bytes)
    return std::nullopt;
  read.bytes = bytes->data();
  read.elements = value.getNumElements();
  for (auto [side, stride] :
       llvm::enumerate(computeStrides(value.getShapedType().getShape())))
    read.strides[map.getDimPosition(side)] = stride;
  return read;
}

static bool isComputable(Type type) {
  return type.isF16() || type.isBF16() || type.isF32() || type.isF64() ||
         type.isInteger(8) || type.isInteger(16) || type.isInteger(32);
}

template <typename T>
static T readAs(const char *bytes) {
  T number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

static double widenHalf(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double magnitude = exponent == 31 ? (fraction ? NAN : HUGE_VAL)
                     : exponent == 0
                         ? std::ldexp(fraction, -24)
                         : std::ldexp(fraction + 1024, exponent - 25);
  return bits >> 15 ? -magnitude : magnitude;
}

/// An integer is read with its sign.
static auto chooseReader(Type type) -> double (*)(const char *) {
  if (type.isF64())
    return readAs<double>;
  if (type.isF32())
    return [](const char *at) -> double { return readAs<float>(at); };
  if (type.isF16())
    return [](const char *at) { return widenHalf(readAs<uint16_t>(at)); };
  if (type.isBF16())
    return [](const char *at) -> double {
      return std::bit_cast<float>(uint32_t{readAs<uint16_t>(at)} << 16);
    };
  if (type.isInteger(8))
    return [](const char *at) -> double { return readAs<int8_t>(at); };
  if (type.isInteger(16))
    return [](const char *at) -> double { return readAs<int16_t>(at); };
  return [](const char *at) -> double { return readAs<int32_t>(at); };
}

using Arithmetic = double (*)(double, double);

/// For the ops that are correctly rounded, and so give the bits that a device
/// would. Rounding such a result to `double` first does not change its `float`.
static Arithmetic findArithmetic(Operation *op) {
  Type result = op->getNumResults() == 1 ? op->getResultTypes()[0] : nullptr;
  if (!result || !(result.isF32() || result.isF64()) ||
      !llvm::all_of(op->getOperandTypes(), isComputable))
    return nullptr;
  if (auto narrowing = dyn_cast<arith::TruncFOp>(op);
      narrowing && narrowing.getRoundingmode())
    return nullptr;
  if (isa<arith::UIToFPOp>(op)) {
    unsigned width = op->getOperandTypes()[0].getIntOrFloatBitWidth();
    if (width == 8)
      return [](double a, double) { return a < 0 ? a + 0x1p8 : a; };
    if (width == 16)
      return [](double a, double) { return a < 0 ? a + 0x1p16 : a; };
    return [](double a, double) { return a < 0 ? a + 0x1p32 : a; };
  }
  return llvm::StringSwitch<Arithmetic>(op->getName().getStringRef())
      .Case("arith.addf", [](double a, double b) { return a + b; })
      .Case("arith.subf", [](double a, double b) { return a - b; })
      .Case("arith.mulf", [](double a, double b) { return a * b; })
      .Case("arith.divf", [](double a, double b) { return a / b; })
      .Case("arith.negf", [](double a, double) { return -a; })
      .Case("math.absf", [](double a, double) { return std::abs(a); })
      .Case("math.sqrt", [](double a, double) { return std::sqrt(a); })
      .Cases({"arith.extf", "arith.truncf", "arith.sitofp"},
             [](double a, double) { return a; })
      .Default(nullptr);
}

namespace {
class WeightFolder {
public:
  WeightFolder(linalg::GenericOp op, ArrayRef<ConstantOperand> operands)
      : op(op), body(*op.getBody()), operands(operands),
        type(cast<RankedTensorType>(op->getResult(0).getType())),
        yielded(body.getTerminator()->getOperand(0)) {}

  Attribute move() const {
    auto element = dyn_cast<BlockArgument>(yielded);
    if (!element || element.getOwner() != &body)
      return nullptr;
    const ConstantOperand &source = operands[element.getArgNumber()];
    SmallVector<CopiedDimension> dimensions;
    for (auto [size, from, to] : llvm::zip_equal(
             type.getShape(), source.strides, computeStrides(type.getShape())))
      dimensions.push_back({size, from, to});
    return makeWeights(type, [&](MutableArrayRef<char> bytes) {
      copyElements(source.bytes, bytes.data(), source.elementBytes, dimensions);
    });
  }

  Attribute compute() {
    if (!yielded.getDefiningOp() || yielded.getParentBlock() != &body ||
        !llvm::all_of(body.getArgumentTypes(), isComputable))
      return nullptr;
    for (Operation &scalar : body.without_terminator()) {
      if (!findArithmetic(&scalar))
        return nullptr;
      for (Value operand : scalar.getOperands())
        if (operand.getParentBlock() != &body && !addConstant(operand))
          return nullptr;
      columns[scalar.getResult(0)].resize(columnLength);
    }
    for (Value element : body.getArguments())
      columns[element].resize(columnLength);
    return makeWeights(type, [&](MutableArrayRef<char> bytes) {
      for (int64_t first = 0; first < type.getNumElements();
           first += columnLength) {
        int64_t count = std::min(columnLength, type.getNumElements() - first);
        load(first, count);
        evaluate();
        store(bytes.drop_front(first * elementByteSize(type)).data(), count);
      }
    });
  }

private:
  static constexpr int64_t columnLength = 512;

  bool addConstant(Value value) {
    APFloat number(0.0);
    if (!matchPattern(value, m_ConstantFloat(&number)))
      return false;
    columns[value].assign(columnLength, number.convertToDouble());
    return true;
  }

  void load(int64_t first, int64_t count) {
    ArrayRef<int64_t> shape = type.getShape();
    for (auto [operand, element] : llvm::zip(operands, body.getArguments())) {
      auto read = chooseReader(element.getType());
      SmallVector<int64_t> position = delinearize(first, computeStrides(shape));
      int64_t offset = linearize(position, operand.strides);
      for (double &number :
           MutableArrayRef(columns[element]).take_front(count)) {
        number = read(operand.bytes + offset * operand.elementBytes);
        for (size_t side = shape.size(); side-- > 0;) {
          offset += operand.strides[side];
          if (++position[side] < shape[side])
            break;
          offset -= operand.strides[side] * std::exchange(position[side], 0);
        }
      }
    }
  }

  void evaluate() {
    for (Operation &scalar : body.without_terminator()) {
      Arithmetic apply = findArithmetic(&scalar);
      bool isSingle = scalar.getResult(0).getType().isF32();
      for (auto [result, a, b] : llvm::zip_equal(
               columns[scalar.getResult(0)], columns[scalar.getOperand(0)],
               columns[scalar.getOperands().back()]))
        result = isSingle ? static_cast<float>(apply(a, b)) : apply(a, b);
    }
  }

  void store(char *bytes, int64_t count) {
    ArrayRef<double> results = ArrayRef(columns[yielded]).take_front(count);
    if (yielded.getType().isF64())
      llvm::copy(results, reinterpret_cast<double *>(bytes));
    else
      llvm::copy(results, reinterpret_cast<float *>(bytes));
  }

  linalg::GenericOp op;
  Block &body;
  ArrayRef<ConstantOperand> operands;
  RankedTensorType type;
  Value yielded;
  DenseMap<Value, Column> columns;
};
} // namespace

static Attribute fold(linalg::GenericOp op, bool movesToo) {
  if (op->getNumResults() != 1 || op.getNumDpsInits() != 1 ||
      op.getNumReductionLoops() != 0 || op.hasDynamicShape() ||
      op.payloadUsesValueFromOperand(op.getDpsInitOperand(0)) ||
      !op.getIndexingMapsArray().back().isPermutation())
    return nullptr;
  SmallVector<ConstantOperand> operands;
  int64_t largest = 0;
  for (OpOperand *input : op.getDpsInputOperands()) {
    std::optional<ConstantOperand> operand = readOperand(op, input);
    if (!operand)
      return nullptr;
    largest = std::max(largest, operand->elements);
    operands.push_back(std::move(*operand));
  }
  // A broadcast is cheaper to repeat than to store.
  uint64_t elements = countElements(cast<ShapedType>(op->getResultTypes()[0]));
  if (elements == 0 || std::cmp_greater(elements, largest))
    return nullptr;
  WeightFolder folder(op, operands);
  if (llvm::hasSingleElement(*op.getBody()))
    return movesToo ? folder.move() : nullptr;
  return folder.compute();
}

void importing::foldWeights(func::FuncOp function, bool movesToo) {
  IRRewriter rewriter(function.getContext());
  bool hasFolded = false;
  function.walk([&](linalg::GenericOp op) {
    Attribute result = fold(op, movesToo);
    if (!result)
      return;
    rewriter.setInsertionPoint(op);
    rewriter.replaceOpWithNewOp<arith::ConstantOp>(op, cast<TypedAttr>(result));
    hasFolded = true;
  });
  if (hasFolded)
    applyTensorPatterns(function, RewritePatternSet(function.getContext()));
}
