#include "lib/Runtime/Common/DLPack.h"

#include "lib/Support/Errors.h"

#include <dlpack/dlpack.h>

#include <cstring>

namespace multiramp::runtime {
namespace {

/// `kDLBool`, which headers before DLPack 0.8 lack.
constexpr int kBoolCode = 6;

Result<ElementType> findElementType(DLDataType given) {
  using enum ElementType;
  constexpr std::pair<int, ElementType> types[] = {
      {kDLFloat, F32},   {kDLFloat, F64}, {kDLFloat, F16},
      {kDLBfloat, BF16}, {kDLInt, I8},    {kDLInt, I16},
      {kDLInt, I32},     {kDLInt, I64},   {kBoolCode, I1}};
  int code = given.code == kDLUInt ? int{kDLInt} : given.code;
  for (auto [itsCode, type] : types)
    if (code == itsCode && given.bits == 8 * byteSize(type) && given.lanes == 1)
      return type;
  return makeError("has an unsupported DLPack type: code {}, {} bits, {} lanes",
                   given.code, given.bits, given.lanes);
}

Sign findSign(DLDataType type) {
  if (type.code == kDLInt)
    return Sign::Signed;
  return type.code == kDLUInt ? Sign::Unsigned : Sign::Unstated;
}

Result<void> locate(const DLDevice &device, DLPackTensor &tensor) {
  // A later DLPack has values that this header's enum cannot hold.
  int32_t type = 0;
  std::memcpy(&type, &device.device_type, sizeof type);
  switch (type) {
  case kDLCPU:
  case kDLCUDAHost:
  case kDLROCMHost:
    tensor.backend = "cpu";
    return {};
  case kDLCUDAManaged:
    tensor.backend = "cuda";
    return {};
  case kDLCUDA:
  case kDLROCM:
    tensor.backend = type == kDLCUDA ? "cuda" : "hip";
    tensor.deviceIndex = device.device_id;
    return {};
  default:
    return makeError("is on an unsupported DLPack device, of type {}", type);
  }
}

} // namespace

Result<DLPackTensor> DLPackTensor::read(const void *tensor,
                                        std::vector<int64_t> &spareStrides) {
  if (!tensor)
    return makeError("is a null pointer");
  DLTensor header;
  std::memcpy(&header, tensor, sizeof header);
  if (header.ndim < 0 || (header.ndim > 0 && !header.shape))
    return makeError("has rank {} and no sizes", header.ndim);
  MULTIRAMP_LET(type, findElementType(header.dtype));
  std::span<const int64_t> sizes(header.shape, header.ndim);
  if (!header.strides) {
    fillRowMajorStrides(sizes, spareStrides);
    header.strides = spareStrides.data();
  }
  // An offset must not make a null pointer look like an address.
  uint64_t address = header.data ? reinterpret_cast<uintptr_t>(header.data) +
                                       header.byte_offset
                                 : 0;
  DLPackTensor read{
      address,
      {type, sizes, {header.strides, sizes.size()}, findSign(header.dtype)}};
  MULTIRAMP_TRY(locate(header.device, read));
  return read;
}

std::string DLPackTensor::describeDevice() const {
  return deviceIndex ? fmt::format("{}:{}", backend, *deviceIndex)
                     : std::string(backend);
}

} // namespace multiramp::runtime
