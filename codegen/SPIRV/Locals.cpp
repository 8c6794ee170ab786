// Memory that a kernel allocates: for its group, or for one work-item.

#include "codegen/SPIRV/KernelLowering.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <map>

using namespace mlir;

namespace multiramp::tospirv {

/// Far more than a device has, and few enough that no offset overflows.
constexpr int64_t kMaxLocalElements = int64_t{1} << 27;

static bool isWorkgroup(MemRefType type) {
  Attribute space = type.getMemorySpace();
  if (auto number = dyn_cast_if_present<IntegerAttr>(space))
    return number.getValue() == 3;
  return gpu::GPUDialect::isWorkgroupMemoryAddressSpace(space);
}

static MemRefType typeOf(Value memref) {
  return cast<MemRefType>(memref.getType());
}

/// The elements that `type` spans, if that is a constant within the limit.
static std::optional<int64_t> spanOf(MemRefType type) {
  auto [strides, offset] = type.getStridesAndOffset();
  if (!type.hasStaticShape() || offset < 0)
    return std::nullopt;
  if (llvm::is_contained(type.getShape(), 0))
    return 1;
  double span = static_cast<double>(offset) + 1;
  for (auto [size, stride] : llvm::zip_equal(type.getShape(), strides)) {
    if (stride < 0)
      return std::nullopt;
    span += static_cast<double>(size - 1) * static_cast<double>(stride);
  }
  return span <= kMaxLocalElements ? std::optional<int64_t>(span)
                                   : std::nullopt;
}

static void defineLocal(KernelLowering &kernel, Value memref, Value variable,
                        Value first) {
  // `KernelLowering::view` takes the offset, the sizes and the strides from the
  // type.
  ScalarList unknown(typeOf(memref).getRank(), kernel.b.int64(0));
  kernel.define(memref, MemRefFields{typeOf(memref).getElementType(),
                                     {variable, /*isSmall=*/true},
                                     first,
                                     kernel.b.int64(0),
                                     unknown,
                                     unknown});
  kernel.define(memref, kernel.view(memref));
}

/// Arrays of one element width share a variable of integers. A loop can then
/// swap two of them, and atomics can work on the bits of a float.
static void allocateShared(KernelLowering &kernel, unsigned bytes,
                           ArrayRef<Value> memrefs) {
  int64_t total = 0;
  SmallVector<int64_t> starts;
  for (Value memref : memrefs) {
    starts.push_back(total);
    total += spanOf(typeOf(memref)).value_or(1);
  }
  if (total > kMaxLocalElements)
    kernel.reject(kernel.source,
                  "has more workgroup memory than a device can have");
  Type array = spirv::ArrayType::get(kernel.b.getIntegerType(8 * bytes), total);
  Value variable = spirv::AddressOfOp::create(
      kernel.b, kernel.module.addVariable("local", array,
                                          spirv::StorageClass::Workgroup));
  for (auto [memref, start] : llvm::zip_equal(memrefs, starts))
    defineLocal(kernel, memref, variable,
                kernel.b.hideInteger(kernel.b.int64(start)));
}

/// Each has a variable of its own, so that a driver can keep it in registers.
static void allocatePrivate(KernelLowering &kernel, Value memref) {
  constexpr auto storage = spirv::StorageClass::Function;
  Type array =
      spirv::ArrayType::get(memoryType(typeOf(memref).getElementType()),
                            spanOf(typeOf(memref)).value_or(1));
  Value variable = spirv::VariableOp::create(
      kernel.b, spirv::PointerType::get(array, storage), storage, Value());
  defineLocal(kernel, memref, variable, kernel.b.int64(0));
}

void allocateLocals(KernelLowering &kernel) {
  SmallVector<Value> locals(kernel.source.getWorkgroupAttributions());
  llvm::append_range(locals, kernel.source.getPrivateAttributions());
  kernel.source.walk([&](memref::AllocaOp op) { locals.push_back(op); });

  std::map<unsigned, SmallVector<Value>> sharedByBytes;
  for (Value memref : locals) {
    MemRefType type = typeOf(memref);
    Operation *alloca = memref.getDefiningOp();
    if (!spanOf(type))
      kernel.reject(
          alloca ? alloca : kernel.source,
          "allocates local memory whose size is not a small constant");
    if (isWorkgroup(type) ||
        llvm::is_contained(kernel.source.getWorkgroupAttributions(), memref))
      sharedByBytes[elementByteSize(type.getElementType())].push_back(memref);
    else
      allocatePrivate(kernel, memref);
  }
  for (const auto &[bytes, memrefs] : sharedByBytes)
    allocateShared(kernel, bytes, memrefs);
}

} // namespace multiramp::tospirv
