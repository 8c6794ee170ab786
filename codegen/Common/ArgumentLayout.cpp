#include "codegen/Common/ArgumentLayout.h"

#include "lib/IR/Elements.h"

using namespace mlir;
using namespace multiramp;

ArgumentLayout multiramp::layOutArguments(TypeRange parameters) {
  ArgumentLayout layout;
  for (unsigned parameter = 0; parameter < parameters.size(); ++parameter) {
    auto add = [&](ArgumentField::Kind kind, unsigned dimension,
                   uint32_t bytes) {
      uint32_t offset = llvm::alignTo(layout.bytes, bytes);
      layout.fields.push_back({parameter, kind, dimension, offset, bytes});
      layout.bytes = offset + bytes;
    };
    auto addDynamic = [&](ArgumentField::Kind kind, ArrayRef<int64_t> values) {
      for (auto [dimension, value] : llvm::enumerate(values))
        if (ShapedType::isDynamic(value))
          add(kind, dimension, sizeof(int64_t));
    };
    Type type = parameters[parameter];
    auto memref = dyn_cast<MemRefType>(type);
    if (!memref) {
      add(ArgumentField::Scalar, 0, elementByteSize(type));
      continue;
    }
    add(ArgumentField::Address, 0, sizeof(uint64_t));
    addDynamic(ArgumentField::Size, memref.getShape());
    if (!memref.getLayout().isIdentity())
      addDynamic(ArgumentField::Stride, memref.getStridesAndOffset().first);
  }
  return layout;
}
