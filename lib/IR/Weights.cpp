#include "lib/IR/Weights.h"

#include "lib/IR/Elements.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"

#include <cstring>

using namespace mlir;
using namespace multiramp;

uint64_t multiramp::countElements(ShapedType type) {
  uint64_t count = 1;
  for (uint64_t size : type.getShape())
    count = llvm::SaturatingMultiply(count, size);
  return count;
}

uint64_t multiramp::countBytes(ShapedType type) {
  Type element = type.getElementType();
  auto complex = dyn_cast<ComplexType>(element);
  uint64_t bytes = complex ? 2 * elementByteSize(complex.getElementType())
                           : elementByteSize(element);
  return llvm::SaturatingMultiply(bytes, countElements(type));
}

std::optional<ArrayRef<char>> multiramp::findRawBytes(Attribute value) {
  std::optional<ArrayRef<char>> bytes;
  if (auto dense = dyn_cast_if_present<DenseIntOrFPElementsAttr>(value)) {
    if (!dense.getElementType().isInteger(1))
      bytes = dense.getRawData();
  } else if (auto resource =
                 dyn_cast_if_present<DenseResourceElementsAttr>(value)) {
    if (const AsmResourceBlob *blob = resource.getRawHandle().getBlob())
      bytes = blob->getData();
  }
  if (!bytes ||
      bytes->size() != countBytes(cast<ElementsAttr>(value).getShapedType()))
    return std::nullopt;
  return bytes;
}

static AsmResourceBlob allocateZeros(size_t bytes) {
  AsmResourceBlob blob =
      HeapAsmResourceBlob::allocate(bytes, SharedBytes::kAlignment);
  llvm::fill(blob.getMutableData(), 0);
  return blob;
}

static DenseResourceElementsAttr addResource(RankedTensorType type,
                                             AsmResourceBlob blob) {
  return DenseResourceElementsAttr::get(type, "weights", std::move(blob));
}

DenseResourceElementsAttr
multiramp::makeWeights(RankedTensorType type,
                       function_ref<void(MutableArrayRef<char>)> fill) {
  AsmResourceBlob blob = allocateZeros(countBytes(type));
  fill(blob.getMutableData());
  return addResource(type, std::move(blob));
}

DenseResourceElementsAttr multiramp::viewWeights(Attribute value,
                                                 RankedTensorType type) {
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    return DenseResourceElementsAttr::get(type, resource.getRawHandle());
  return addResource(type, UnmanagedAsmResourceBlob::allocateWithAlign(
                               *findRawBytes(value), alignof(uint64_t)));
}

template <size_t Bytes>
static void copyBox(const char *source, char *target,
                    ArrayRef<CopiedDimension> dimensions) {
  auto [size, from, to] = dimensions.front();
  constexpr auto bytes = static_cast<int64_t>(Bytes);
  if (dimensions.size() > 1) {
    for (int64_t k = 0; k < size; ++k)
      copyBox<Bytes>(source + k * from * bytes, target + k * to * bytes,
                     dimensions.drop_front());
  } else if (from == 1 && to == 1) {
    std::memcpy(target, source, size * Bytes);
  } else {
    for (int64_t k = 0; k < size; ++k)
      std::memcpy(target + k * to * bytes, source + k * from * bytes, Bytes);
  }
}

/// Halves the longest side until the box is small, which keeps both sides of a
/// transpose in the caches whatever their sizes are.
template <size_t Bytes>
static void copyInHalves(const char *source, char *target,
                         MutableArrayRef<CopiedDimension> dimensions) {
  constexpr int64_t smallBox = 4096;
  int64_t elements = 1;
  for (const CopiedDimension &dimension : dimensions)
    elements *= dimension.size;
  if (elements <= smallBox)
    return copyBox<Bytes>(source, target, dimensions);
  CopiedDimension &longest = *llvm::max_element(
      dimensions, [](auto a, auto b) { return a.size < b.size; });
  int64_t whole = longest.size, half = whole / 2;
  constexpr auto bytes = static_cast<int64_t>(Bytes);
  longest.size = half;
  copyInHalves<Bytes>(source, target, dimensions);
  longest.size = whole - half;
  copyInHalves<Bytes>(source + half * longest.sourceStride * bytes,
                      target + half * longest.targetStride * bytes, dimensions);
  longest.size = whole;
}

void multiramp::copyElements(const char *source, char *target,
                             int64_t elementBytes,
                             ArrayRef<CopiedDimension> dimensions) {
  if (llvm::any_of(dimensions, [](auto each) { return each.size <= 0; }))
    return;
  auto order = llvm::filter_to_vector(
      dimensions, [](CopiedDimension each) { return each.size > 1; });
  if (order.empty())
    order.push_back({1, 1, 1});
  llvm::sort(order,
             [](auto a, auto b) { return a.targetStride > b.targetStride; });
  switch (elementBytes) {
  case 1:
    return copyInHalves<1>(source, target, order);
  case 2:
    return copyInHalves<2>(source, target, order);
  case 4:
    return copyInHalves<4>(source, target, order);
  case 8:
    return copyInHalves<8>(source, target, order);
  default:
    return copyInHalves<16>(source, target, order);
  }
}

static SharedBytes share(AsmResourceBlob blob) {
  auto owner = std::make_shared<AsmResourceBlob>(std::move(blob));
  std::string_view bytes(owner->getData().data(), owner->getData().size());
  return {bytes, std::move(owner)};
}

SharedBytes multiramp::takeContents(memref::GlobalOp global) {
  Attribute value = global.getInitialValueAttr();
  if (std::optional<ArrayRef<char>> raw = findRawBytes(value)) {
    auto resource = dyn_cast<DenseResourceElementsAttr>(value);
    AsmResourceBlob *blob =
        resource ? resource.getRawHandle().getBlob() : nullptr;
    // Only a mutable blob is sure to own its memory. Once that is handed over,
    // it is no longer mutable, so another global of the same resource copies.
    if (!blob || !blob->isMutable() ||
        blob->getDataAlignment() < SharedBytes::kAlignment)
      return SharedBytes::copyOf({raw->data(), raw->size()});
    SharedBytes taken = share(std::move(*blob));
    *blob = UnmanagedAsmResourceBlob::allocateWithAlign(
        *raw, SharedBytes::kAlignment);
    return taken;
  }
  MemRefType type = global.getType();
  AsmResourceBlob blob = allocateZeros(countBytes(type));
  char *bytes = blob.getMutableData().data();
  auto dense = dyn_cast_if_present<DenseElementsAttr>(value);
  if (dense && type.getElementType().isInteger(1))
    llvm::copy(dense.getValues<bool>(), bytes);
  else if (dense)
    copyElements(dense.getRawData().data(), bytes, elementByteSize(type),
                 CopiedDimension{type.getNumElements(), 0, 1});
  return share(std::move(blob));
}
