#include "codegen/SPIRV/KernelLowering.h"

#include "lib/Frontend/Signature.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace multiramp::tospirv {

KernelLowering::KernelLowering(ModuleBuilder &module, gpu::GPUFuncOp source)
    : module(module), source(source), function(module.functionFor(source)),
      b(source.getLoc(), source.getContext()),
      hasBarriers(containsOp<gpu::BarrierOp, SubgroupBarrierOp>(source)) {
  b.setInsertionPointToEnd(&function.front());
}

static bool isSupported(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.getRank() <= 1 && !vector.isScalable() &&
           toElementType(vector.getElementType());
  if (auto memref = dyn_cast<MemRefType>(type))
    return memref.isStrided() && toElementType(memref.getElementType());
  return toElementType(type).has_value();
}

static LogicalResult checkTypes(gpu::GPUFuncOp source) {
  WalkResult outcome = source.walk<WalkOrder::PreOrder>([](Operation *op) {
    SmallVector<Type> types(op->getResultTypes());
    for (Region &region : op->getRegions()) {
      if (!region.empty() && !region.hasOneBlock())
        return WalkResult(op->emitOpError(
            "has more than one block; Vulkan needs structured control flow"));
      llvm::append_range(types, region.getArgumentTypes());
    }
    for (Type type : types)
      if (!isSupported(type))
        return WalkResult(op->emitOpError("uses the type ")
                          << type << ", which is not supported on Vulkan");
    return WalkResult::advance();
  });
  return failure(outcome.wasInterrupted());
}

// lavapipe silently ignores the conditions that are nested more than 80 deep.
static LogicalResult checkNesting(Operation *op, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 64;
  if (depth > kMaxDepth && op->getNumRegions() != 0)
    return emitError(op->getLoc(), "loops and conditions nest more than ")
           << kMaxDepth << " deep, which is not supported on Vulkan";
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      if (failed(checkNesting(&nested, depth + 1)))
        return failure();
  return success();
}

LogicalResult KernelLowering::lower() {
  if (failed(checkTypes(source)))
    return failure();
  Value faultAddress = readArguments(*this);
  allocateLocals(*this);
  lowerBlock(source.front());
  b.setLoc(source.getLoc());
  if (containsOp<spirv::LoopOp, spirv::FunctionCallOp>(function))
    checkLoopBudget(*this, faultAddress);
  spirv::ReturnOp::create(b);
  return failure(hasFailed || failed(checkNesting(function)));
}

void KernelLowering::lowerBlock(Block &block) {
  Location outer = b.getLoc();
  for (Operation &op : block.without_terminator()) {
    b.setLoc(op.getLoc());
    lowerOp(&op);
  }
  b.setLoc(outer);
}

static size_t scalarCount(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type))
    return 2 + 2 * memref.getRank();
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getNumElements() : 1;
}

ScalarList undefinedValue(SpirvBuilder &b, Type type) {
  Type scalar = isa<MemRefType>(type)
                    ? b.getI64Type()
                    : registerType(getElementTypeOrSelf(type));
  return ScalarList(scalarCount(type), b.undefined(scalar));
}

void KernelLowering::reject(Operation *op, const Twine &reason) {
  if (!std::exchange(hasFailed, true))
    op->emitOpError(reason);
  for (Value result : op->getResults())
    define(result, undefinedValue(b, result.getType()));
}

void KernelLowering::lowerOp(Operation *op) {
  if (isa<ub::PoisonOp>(op))
    return define(op->getResult(0),
                  undefinedValue(b, op->getResult(0).getType()));
  if (!lowerViewOp(*this, op) && !lowerElementwise(op) &&
      !lowerAccess(*this, op) && !lowerVectorOp(*this, op) &&
      !lowerControlFlow(*this, op) && !lowerAtomic(*this, op) &&
      !lowerGroupOp(*this, op))
    reject(op, "is not supported on Vulkan");
}

/// Empty if `value` is of a kind that has no elements to list.
static ScalarList constantLanes(SpirvBuilder &b, Attribute value) {
  if (isa<IntegerAttr, FloatAttr>(value))
    return {elementConstant(b, value)};
  ScalarList lanes;
  if (auto dense = dyn_cast<DenseElementsAttr>(value))
    for (Attribute element : dense.getValues<Attribute>())
      lanes.push_back(elementConstant(b, element));
  return lanes;
}

static ScalarList lowerLane(SpirvBuilder &b, Operation *op,
                            const ScalarList &x) {
  ScalarList results = lowerFloatLane(b, op, x);
  return results.empty() ? lowerIntegerLane(b, op, x) : results;
}

Value KernelLowering::combine(
    Value x, Value y, Type element,
    function_ref<Value(OpBuilder &, Value, Value)> build) {
  Block scratch;
  Value first = scratch.addArgument(element, b.getLoc());
  Value second = scratch.addArgument(element, b.getLoc());
  OpBuilder builder(b.getContext());
  builder.setInsertionPointToEnd(&scratch);
  return lowerLane(b, build(builder, first, second).getDefiningOp(), {x, y})[0];
}

bool KernelLowering::lowerElementwise(Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
    define(constant, constantLanes(b, constant.getValue()));
    return !isa<MemRefType>(constant.getType()) && !lanes(constant).empty();
  }
  bool isArithmetic =
      isa_and_present<arith::ArithDialect, math::MathDialect>(op->getDialect());
  if (!isArithmetic || isa<MemRefType>(op->getResult(0).getType()))
    return false;

  SmallVector<ScalarList, 2> results(op->getNumResults());
  for (size_t lane : llvm::seq(scalarCount(op->getResult(0).getType()))) {
    ScalarList x;
    for (Value operand : op->getOperands()) {
      // The condition of a select may be one scalar for all lanes.
      const ScalarList &all = lowered.at(operand).scalars;
      x.push_back(all[std::min(lane, all.size() - 1)]);
    }
    ScalarList y = lowerLane(b, op, x);
    if (y.empty())
      return false;
    for (auto [result, value] : llvm::zip_equal(results, y))
      result.push_back(value);
  }
  for (auto [result, values] : llvm::zip_equal(op->getResults(), results))
    define(result, values);
  return true;
}

Value KernelLowering::index(OpFoldResult value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return b.int64(*constant);
  return scalar(cast<Value>(value));
}

ScalarList KernelLowering::indices(ArrayRef<OpFoldResult> values) {
  return llvm::map_to_vector<4>(
      values, [&](OpFoldResult value) { return index(value); });
}

MemRefFields KernelLowering::view(Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  auto [strides, offset] = type.getStridesAndOffset();
  const Lowered &fields = lowered.at(memref);
  auto field = [&](int64_t position, int64_t fixed) {
    return ShapedType::isDynamic(fixed) ? fields.scalars[position]
                                        : b.int64(fixed);
  };
  MemRefFields view{type.getElementType(), fields.storage, fields.scalars[0],
                    field(1, offset)};
  for (int64_t k : llvm::seq(type.getRank())) {
    view.sizes.push_back(field(2 + k, type.getDimSize(k)));
    view.strides.push_back(field(2 + type.getRank() + k, strides[k]));
  }
  return view;
}

void KernelLowering::define(Value value, ScalarList scalars) {
  lowered[value] = {std::move(scalars), {}};
}

void KernelLowering::define(Value memref, const MemRefFields &view) {
  ScalarList fields{view.base, view.offset};
  fields.append(view.sizes);
  fields.append(view.strides);
  lowered[memref] = {std::move(fields), view.storage};
}

FlatValues KernelLowering::bundle(ValueRange values) const {
  FlatValues bundle;
  for (Value value : values) {
    const Lowered &fields = lowered.at(value);
    bundle.scalars.append(fields.scalars);
    // Control flow may put another buffer in its place, of any size.
    Value variable = fields.storage.variable;
    bundle.storage.push_back({variable, /*isSmall=*/variable != nullptr});
  }
  return bundle;
}

void KernelLowering::define(ValueRange values, const FlatValues &bundle) {
  ArrayRef<Value> rest = bundle.scalars;
  for (auto [value, storage] : llvm::zip_equal(values, bundle.storage)) {
    size_t count = scalarCount(value.getType());
    lowered[value] = {ScalarList(rest.take_front(count)), storage};
    rest = rest.drop_front(count);
  }
}

Value KernelLowering::builtIn(spirv::BuiltIn which,
                              std::optional<unsigned> axis) {
  Type type = b.getI32Type();
  if (axis)
    type = VectorType::get(3, type);
  Value value = spirv::LoadOp::create(
      b, spirv::AddressOfOp::create(b, module.builtIn(which, type)));
  if (!axis)
    return value;
  return spirv::CompositeExtractOp::create(
      b, value, ArrayRef{static_cast<int32_t>(*axis)});
}

} // namespace multiramp::tospirv
