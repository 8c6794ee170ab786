#include "lib/Runtime/Common/DLPack.h"

#include "lib/Support/Errors.h"

#include <cstring>

namespace multiramp::runtime {
namespace {

enum class DeviceType : int32_t {
  CPU = 1,
  CUDA = 2,
  CUDAHost = 3,
  ROCm = 10,
  ROCmHost = 11,
  CUDAManaged = 13,
};

enum class TypeCode : uint8_t {
  Int = 0,
  UInt = 1,
  Float = 2,
  BFloat = 4,
  Bool = 6
};

struct Header {
  void *data;
  DeviceType deviceType;
  int32_t deviceIndex;
  int32_t rank;
  TypeCode code;
  uint8_t bits;
  uint16_t lanes;
  const int64_t *sizes;
  const int64_t *strides;
  uint64_t byteOffset;
};

Result<ElementType> findElementType(const Header &header) {
  using enum ElementType;
  constexpr std::pair<TypeCode, ElementType> types[] = {
      {TypeCode::Float, F32},   {TypeCode::Float, F64}, {TypeCode::Float, F16},
      {TypeCode::BFloat, BF16}, {TypeCode::Int, I8},    {TypeCode::Int, I16},
      {TypeCode::Int, I32},     {TypeCode::Int, I64},   {TypeCode::Bool, I1}};
  TypeCode code = header.code == TypeCode::UInt ? TypeCode::Int : header.code;
  for (auto [itsCode, type] : types)
    if (code == itsCode && header.bits == 8 * byteSize(type) &&
        header.lanes == 1)
      return type;
  return makeError("has an unsupported DLPack type: code {}, {} bits, {} lanes",
                   static_cast<int>(header.code), header.bits, header.lanes);
}

Result<std::string_view> findBackend(DeviceType type) {
  switch (type) {
  case DeviceType::CPU:
  case DeviceType::CUDAHost:
  case DeviceType::ROCmHost:
    return {"cpu"};
  case DeviceType::CUDA:
  case DeviceType::CUDAManaged:
    return {"cuda"};
  case DeviceType::ROCm:
    return {"hip"};
  }
  return makeError("is on an unsupported DLPack device, of type {}",
                   static_cast<int>(type));
}

} // namespace

Result<DLPackTensor> DLPackTensor::read(const void *tensor,
                                        std::vector<int64_t> &spareStrides) {
  if (!tensor)
    return makeError("is a null pointer");
  Header header;
  std::memcpy(&header, tensor, sizeof header);
  if (header.rank < 0 || (header.rank > 0 && !header.sizes))
    return makeError("has rank {} and no sizes", header.rank);
  MULTIRAMP_LET(type, findElementType(header));
  MULTIRAMP_LET(backend, findBackend(header.deviceType));
  std::span<const int64_t> sizes(header.sizes, header.rank);
  if (!header.strides) {
    fillRowMajorStrides(sizes, spareStrides);
    header.strides = spareStrides.data();
  }
  // An offset must not make a null pointer look like an address.
  uint64_t address =
      header.data ? reinterpret_cast<uintptr_t>(header.data) + header.byteOffset
                  : 0;
  return DLPackTensor{address,
                      {type, sizes, {header.strides, sizes.size()}},
                      backend,
                      header.deviceIndex};
}

} // namespace multiramp::runtime
