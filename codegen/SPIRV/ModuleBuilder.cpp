#include "codegen/SPIRV/ModuleBuilder.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/CSE.h"

#include <numeric>
#include <set>

using namespace mlir;
using mlir::spirv::Capability;

namespace multiramp::tospirv {

static spirv::ModuleOp createModule(Location location) {
  OpBuilder builder(location.getContext());
  return spirv::ModuleOp::create(
      builder, location, spirv::AddressingModel::PhysicalStorageBuffer64,
      spirv::MemoryModel::GLSL450);
}

ModuleBuilder::ModuleBuilder(Location location,
                             ArrayRef<gpu::GPUFuncOp> kernels)
    : module(createModule(location)),
      builder(ImplicitLocOpBuilder::atBlockEnd(location, module->getBody())),
      symbols(*module) {
  require(Capability::Shader);
  require(Capability::Int64);
  require(Capability::PhysicalStorageBufferAddresses);

  bool sizesAreFixed = true;
  for (gpu::GPUFuncOp kernel : kernels) {
    auto function = spirv::FuncOp::create(builder, kernel.getName(),
                                          builder.getFunctionType({}, {}));
    function.addEntryBlock();
    symbols.insert(function);
    firstFunction = firstFunction ? firstFunction : function;
    sizesAreFixed &= kernel.getKnownBlockSize().has_value();
  }
  lavapipe = addConstant("may_be_lavapipe", 4);
  if (!sizesAreFixed)
    declareGroupSizes();
}

void ModuleBuilder::declare(Operation *symbol) {
  symbol->moveBefore(firstFunction);
  symbols.insert(symbol);
}

/// A specialization constant, which is 1 by default.
spirv::SpecConstantOp ModuleBuilder::addConstant(StringRef name,
                                                 std::optional<int> id) {
  auto constant = spirv::SpecConstantOp::create(builder, name,
                                                builder.getI32IntegerAttr(1));
  if (id)
    constant->setAttr("spec_id", builder.getI32IntegerAttr(*id));
  declare(constant);
  return constant;
}

// The group that the device sees is one row of x * y * z work-items. A device
// may otherwise start a new sub-group in each row.
void ModuleBuilder::declareGroupSizes() {
  groupSizes = {addConstant("group_x", 0), addConstant("group_y", 1),
                addConstant("group_z", 2)};
  Attribute items = SymbolRefAttr::get(addConstant("group_items", 3));
  Attribute one = SymbolRefAttr::get(addConstant("one", std::nullopt));
  declare(spirv::SpecConstantCompositeOp::create(
      builder, VectorType::get(3, builder.getI32Type()), "group_size",
      builder.getArrayAttr({items, one, one})));
}

spirv::FuncOp ModuleBuilder::functionFor(gpu::GPUFuncOp kernel) {
  return symbols.lookup<spirv::FuncOp>(kernel.getName());
}

spirv::FuncOp
ModuleBuilder::getHelper(StringRef name, FunctionType type,
                         function_ref<void(spirv::FuncOp)> define) {
  if (auto known = symbols.lookup<spirv::FuncOp>(name))
    return known;
  auto function = spirv::FuncOp::create(builder, name, type);
  function.addEntryBlock();
  symbols.insert(function);
  define(function);
  return function;
}

spirv::GlobalVariableOp
ModuleBuilder::addVariable(StringRef name, Type type,
                           spirv::StorageClass storage) {
  auto variable = spirv::GlobalVariableOp::create(
      builder, spirv::PointerType::get(type, storage), name,
      FlatSymbolRefAttr());
  declare(variable);
  return variable;
}

spirv::GlobalVariableOp ModuleBuilder::builtIn(spirv::BuiltIn which,
                                               Type type) {
  spirv::GlobalVariableOp &variable = builtIns[which];
  if (!variable) {
    StringRef name = spirv::stringifyBuiltIn(which);
    variable = addVariable(name, type, spirv::StorageClass::Input);
    variable.setBuiltIn(name);
  }
  return variable;
}

/// The scalar that `type` is made of, or points to.
static Type scalarOf(Type type) {
  if (auto pointer = dyn_cast<spirv::PointerType>(type))
    return scalarOf(pointer.getPointeeType());
  if (auto composite = dyn_cast<spirv::CompositeType>(type))
    return scalarOf(composite.getElementType(0));
  return type;
}

void ModuleBuilder::requireType(Type type) {
  auto requireIf = [&](bool isNeeded, Capability capability, Feature feature) {
    if (!isNeeded)
      return;
    require(capability);
    require(feature);
  };
  Type scalar = scalarOf(type);
  requireIf(scalar.isInteger(8), Capability::Int8, Feature::Int8);
  requireIf(scalar.isInteger(16), Capability::Int16, Feature::Int16);
  requireIf(scalar.isF16(), Capability::Float16, Feature::Float16);
  requireIf(scalar.isF64(), Capability::Float64, Feature::Float64);

  auto pointer = dyn_cast<spirv::PointerType>(type);
  if (!pointer ||
      pointer.getStorageClass() != spirv::StorageClass::PhysicalStorageBuffer)
    return;
  unsigned width = scalar.getIntOrFloatBitWidth();
  requireIf(width == 8, Capability::StorageBuffer8BitAccess, Feature::Storage8);
  requireIf(width == 16, Capability::StorageBuffer16BitAccess,
            Feature::Storage16);
}

/// Splitting vectors leaves repeated address arithmetic and unused lanes.
static void removeRedundancy(spirv::FuncOp function) {
  IRRewriter rewriter(function.getContext());
  DominanceInfo dominance(function);
  eliminateCommonSubExpressions(rewriter, dominance, function);
  function.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    bool isUnusedRead =
        isa<spirv::LoadOp, spirv::ConvertUToPtrOp>(op) && op->use_empty();
    if (isUnusedRead || (op->getNumRegions() == 0 && isOpTriviallyDead(op)))
      op->erase();
  });
}

void ModuleBuilder::addEntryPoint(gpu::GPUFuncOp kernel) {
  spirv::FuncOp function = functionFor(kernel);
  removeRedundancy(function);

  SetVector<Attribute> variables;
  SetVector<Type> types;
  function.walk([&](Operation *op) {
    if (auto address = dyn_cast<spirv::AddressOfOp>(op))
      variables.insert(address.getVariableAttr());
    types.insert_range(op->getResultTypes());
  });
  std::set<int32_t> floatWidths;
  for (Type type : types) {
    requireType(type);
    if (auto real = dyn_cast<FloatType>(scalarOf(type)))
      floatWidths.insert(real.getWidth());
  }

  spirv::EntryPointOp::create(builder, spirv::ExecutionModel::GLCompute,
                              function, variables.getArrayRef());
  auto addMode = [&](spirv::ExecutionMode mode, ArrayRef<int32_t> values) {
    spirv::ExecutionModeOp::create(builder, function, mode, values);
  };
  ArrayRef<int32_t> size =
      kernel.getKnownBlockSize().value_or(ArrayRef<int32_t>());
  auto items =
      std::accumulate(size.begin(), size.end(), 1u, std::multiplies<>());
  addMode(spirv::ExecutionMode::LocalSize, {static_cast<int32_t>(items), 1, 1});
  // Without these a driver may round towards zero, and assume that no value is
  // NaN, infinite or a negative zero.
  for (int32_t width : floatWidths) {
    require(Capability::SignedZeroInfNanPreserve);
    require(Capability::RoundingModeRTE);
    addMode(spirv::ExecutionMode::SignedZeroInfNanPreserve, width);
    addMode(spirv::ExecutionMode::RoundingModeRTE, width);
  }
}

OwningOpRef<spirv::ModuleOp> ModuleBuilder::finish() {
  module->setVceTripleAttr(spirv::VerCapExtAttr::get(spirv::Version::V_1_5,
                                                     capabilities.getArrayRef(),
                                                     {}, builder.getContext()));
  return std::move(module);
}

} // namespace multiramp::tospirv
