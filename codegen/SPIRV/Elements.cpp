#include "codegen/SPIRV/Elements.h"

using namespace mlir;

namespace multiramp::tospirv {

Type registerType(Type element) {
  if (element.isIndex())
    return IntegerType::get(element.getContext(), 64);
  return element.isBF16() ? Float32Type::get(element.getContext()) : element;
}

Type memoryType(Type element) {
  if (element.isInteger(1) || element.isBF16())
    return IntegerType::get(element.getContext(), element.isBF16() ? 16 : 8);
  return registerType(element);
}

Value toMemory(SpirvBuilder &b, Value x, Type element, Type stored) {
  if (element.isBF16())
    x = b.shiftRight(b.bitsOf(x), 16);
  if (element.isBF16() || element.isInteger(1))
    x = b.resize(x, memoryType(element));
  return b.bitcast(x, stored);
}

Value fromMemory(SpirvBuilder &b, Value stored, Type element) {
  if (element.isInteger(1))
    return b.test<spirv::INotEqualOp>(stored, b.like(stored, 0));
  if (element.isBF16())
    stored = b.shiftLeft(b.resize(b.bitsOf(stored), b.getI32Type()), 16);
  return b.bitcast(stored, registerType(element));
}

Value elementConstant(SpirvBuilder &b, Attribute value) {
  if (auto integer = dyn_cast<IntegerAttr>(value))
    return b.integer(registerType(integer.getType()),
                     integer.getValue().getSExtValue());
  auto real = cast<FloatAttr>(value);
  if (!real.getType().isBF16())
    return b.hide(b.constant(real));
  APInt bits = real.getValue().bitcastToAPInt().zext(32) << 16;
  return b.hide(b.constant(
      b.getFloatAttr(b.getF32Type(), APFloat(APFloat::IEEEsingle(), bits))));
}

} // namespace multiramp::tospirv
