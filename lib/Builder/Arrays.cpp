#include "lib/Builder/Arrays.h"

#include <fmt/format.h>

#include <algorithm>

using namespace multiramp;
using namespace multiramp::recording;

constexpr int maxRank = 64;
/// A larger scratch array goes on the heap.
constexpr int64_t maxStackBytes = 16384;

static std::string spellExtent(int64_t extent) {
  return extent == kDynamic ? "?" : std::to_string(extent);
}

/// `kDynamic` if a factor is, or if the product overflows.
static int64_t multiply(int64_t lhs, int64_t rhs) {
  int64_t product = 0;
  bool isKnown = lhs != kDynamic && rhs != kDynamic &&
                 !__builtin_mul_overflow(lhs, rhs, &product);
  return isKnown ? product : kDynamic;
}

/// The bytes of an array whose dynamic sizes are all 1.
static int64_t countStaticBytes(ScalarType type,
                                std::span<const int64_t> sizes) {
  auto bytes = static_cast<int64_t>(byteSize(storageOf(type)));
  for (int64_t size : sizes)
    bytes = multiply(bytes, std::max<int64_t>(size, 1));
  return bytes;
}

Result<void> recording::checkRank(int64_t rank) {
  if (rank < 0 || rank > maxRank)
    return makeError("a rank must be from 0 to {}, not {}", maxRank, rank);
  return {};
}

Result<ArrayId> recording::declareArray(Recorder &recorder, ArrayInfo array,
                                        std::span<const int64_t> sizes,
                                        std::string_view layout) {
  MULTIRAMP_TRY(checkType(array.type));
  MULTIRAMP_TRY(checkRank(std::ssize(sizes)));
  std::string shape;
  for (int64_t size : sizes) {
    if (size < 0 && size != kDynamic)
      return makeError("{} has the negative size {}", array.description, size);
    shape += spellExtent(size) + "x";
    array.sizes.push_back(
        size == kDynamic ? 0 : recorder.constant(ScalarType::Index, size));
  }
  if (countStaticBytes(array.type, sizes) == kDynamic)
    return makeError("the size of {} overflows", array.description);
  array.memrefType =
      fmt::format("memref<{}{}{}>", shape, spell(array.type), layout);
  array.isRowMajor = layout.find("strided") == std::string_view::npos;
  return recorder.addArray(std::move(array));
}

static std::string spellAnyLayout(size_t rank) {
  return fmt::format(", strided<[{}], offset: ?>",
                     fmt::join(std::vector(rank, '?'), ", "));
}

std::string recording::spellDynamicType(const ArrayInfo &array, size_t rank,
                                        bool isRowMajor) {
  return fmt::format("memref<{}{}{}{}>",
                     fmt::join(std::vector<std::string_view>(rank, "?x"), ""),
                     spell(array.type), isRowMajor ? "" : spellAnyLayout(rank),
                     array.kind == ArrayKind::Local ? localMemorySpace : "");
}

void recording::readDynamicSizes(Recorder &recorder, ArrayId array,
                                 std::span<const int64_t> sizes) {
  ArrayInfo &info = recorder.program.arrays[array];
  for (size_t dimension = 0; dimension < sizes.size(); ++dimension) {
    if (sizes[dimension] != kDynamic)
      continue;
    Operation size = {
        .text = fmt::format("memref.dim {}, $ : {}", spellArray(array),
                            info.memrefType),
        .operands = {recorder.constant(ScalarType::Index, dimension)},
        .isRemovable = true};
    info.sizes[dimension] =
        info.kind == ArrayKind::Scratch
            ? recorder.emit(ScalarType::Index, std::move(size))
            : recorder.emitInPrologue(ScalarType::Index, std::move(size));
  }
}

std::vector<int64_t> recording::getShape(const Recorder &recorder,
                                         const ArrayInfo &array) {
  std::vector<int64_t> shape;
  shape.reserve(array.sizes.size());
  for (ValueId size : array.sizes)
    shape.push_back(recorder.getInteger(size).value_or(kDynamic));
  return shape;
}

static Result<std::string> spellLayout(const ArrayOptions &options,
                                       std::span<const int64_t> sizes) {
  std::vector<int64_t> strides = options.strides;
  if (options.order > Order::Strided)
    return makeError("{} is not an order", static_cast<int>(options.order));
  if (options.order != Order::Strided && !strides.empty())
    return makeError("strides are given, but the order is not Strided");
  if (options.order == Order::RowMajor || (sizes.empty() && strides.empty()))
    return std::string();
  if (options.order == Order::ColumnMajor) {
    strides = {1};
    for (int64_t size : sizes.first(sizes.size() - 1))
      strides.push_back(multiply(strides.back(), size));
  } else if (strides.empty()) {
    strides.assign(sizes.size(), kDynamic);
  }
  if (strides.size() != sizes.size())
    return makeError("an array of rank {} is given {} strides", sizes.size(),
                     strides.size());
  std::vector<std::string> spelled(strides.size());
  std::ranges::transform(strides, spelled.begin(), spellExtent);
  return fmt::format(", strided<[{}]>", fmt::join(spelled, ", "));
}

static std::string describeParameter(const Program &program, bool isInput,
                                     std::string_view name) {
  std::string_view role = isInput ? "input" : "output";
  if (name.empty())
    return fmt::format("the {} at position {}", role,
                       program.parameters.size());
  return fmt::format("the {} '{}'", role, name);
}

static Result<void> addParameter(Recorder &recorder, ParameterInfo parameter) {
  std::vector<ParameterInfo> &parameters = recorder.program.parameters;
  if (!parameter.name.empty() &&
      std::ranges::count(parameters, parameter.name, &ParameterInfo::name))
    return makeError("two parameters are called '{}'", parameter.name);
  parameter.location = recorder.getLocation();
  parameters.push_back(std::move(parameter));
  return {};
}

Array Builder::parameter(ScalarType type, const Extents &extents, Access access,
                         const ArrayOptions &options) {
  return recorder->recordArray([&]() -> Result<ArrayId> {
    if (!isRead(access) && !isWritten(access))
      return makeError("the access of an array must be Read or ReadWrite");
    MULTIRAMP_TRY(checkRank(extents.rank));
    std::vector<int64_t> sizes = extents.sizes;
    if (sizes.empty())
      sizes.assign(extents.rank, kDynamic);
    MULTIRAMP_LET(layout, spellLayout(options, sizes));
    if (recorder->program.isCallee)
      layout = spellAnyLayout(sizes.size());
    bool isInput = !isWritten(access);
    MULTIRAMP_LET(
        id, declareArray(
                *recorder,
                {isInput ? ArrayKind::Input : ArrayKind::Output, type,
                 functionScope,
                 describeParameter(recorder->program, isInput, options.name)},
                sizes, layout));
    readDynamicSizes(*recorder, id, sizes);
    MULTIRAMP_TRY(
        addParameter(*recorder, {{true, id}, options.name, options.noalias}));
    return id;
  });
}

Value Builder::scalar(ScalarType type, std::string name) {
  return recorder->recordValue([&]() -> Result<ValueId> {
    MULTIRAMP_TRY(checkType(type));
    ValueId id = recorder->addValue(type, functionScope);
    MULTIRAMP_TRY(addParameter(*recorder, {{false, id}, std::move(name)}));
    return id;
  });
}

Array Builder::scratch(ScalarType type, const Values &sizes) {
  return recorder->recordArray([&]() -> Result<ArrayId> {
    std::vector<ValueId> values, dynamicSizes;
    std::vector<int64_t> shape;
    for (const Value &size : sizes) {
      MULTIRAMP_LET(value, recorder->useAsIndex(size, "a size"));
      values.push_back(value);
      shape.push_back(recorder->getInteger(value).value_or(kDynamic));
      if (shape.back() == kDynamic)
        dynamicSizes.push_back(value);
    }
    MULTIRAMP_LET(id, declareArray(*recorder,
                                   {ArrayKind::Scratch, type,
                                    recorder->getScopeId(), "a scratch array"},
                                   shape));
    ArrayInfo &array = recorder->program.arrays[id];
    array.sizes = std::move(values);
    bool isOnStack = dynamicSizes.empty() &&
                     (recorder->program.isHandScheduled ||
                      countStaticBytes(type, shape) <= maxStackBytes);
    if (!isOnStack && recorder->program.isHandScheduled)
      return makeError(
          "a scratch array of a hand-scheduled kernel needs constant sizes");
    recorder->add(
        Allocation{id, dynamicSizes, isOnStack, recorder->getLocation()});
    return id;
  });
}

/// As nested lists, since MLIR packs the bits of an `i1` in hexadecimal.
static std::string spellBools(std::span<const int64_t> sizes,
                              std::span<const std::byte> elements) {
  if (sizes.empty())
    return elements.front() == std::byte{0} ? "false" : "true";
  std::vector<std::string> rows;
  size_t length = elements.size() / sizes.front();
  for (size_t first = 0; first < elements.size(); first += length)
    rows.push_back(
        spellBools(sizes.subspan(1), elements.subspan(first, length)));
  return fmt::format("[{}]", fmt::join(rows, ", "));
}

static std::string spellContents(ScalarType type,
                                 std::span<const int64_t> sizes,
                                 std::span<const std::byte> elements) {
  if (elements.empty())
    return "dense<>";
  if (type == ScalarType::Bool)
    return "dense<" + spellBools(sizes, elements) + ">";
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string text = "dense<\"0x";
  for (std::byte byte : elements)
    text += {digits[static_cast<size_t>(byte) / 16],
             digits[static_cast<size_t>(byte) % 16]};
  return text.append("\">");
}

Array Builder::table(ScalarType type, const std::vector<int64_t> &sizes,
                     std::span<const std::byte> elements) {
  return recorder->recordArray([&]() -> Result<ArrayId> {
    if (std::ranges::count(sizes, kDynamic))
      return makeError("a table needs static sizes");
    MULTIRAMP_LET(
        id, declareArray(*recorder,
                         {ArrayKind::Table, type, functionScope, "a table"},
                         sizes));
    int64_t bytes =
        std::ranges::count(sizes, 0) ? 0 : countStaticBytes(type, sizes);
    if (bytes != std::ssize(elements))
      return makeError(
          "a table of {} with the sizes [{}] needs {} bytes, not {}",
          nameOf(type), fmt::join(sizes, ", "), bytes, elements.size());
    recorder->program.tables.push_back(
        {id, spellContents(type, sizes, elements)});
    return id;
  });
}

Result<void> recording::checkDimension(const ArrayInfo &array, int dimension) {
  if (dimension < 0 || dimension >= std::ssize(array.sizes))
    return makeError("{} has rank {}, and so no dimension {}",
                     array.description, array.sizes.size(), dimension);
  return {};
}

Value Builder::dim(const Array &array, int dimension) {
  return recorder->recordValue([&]() -> Result<ValueId> {
    MULTIRAMP_LET(id, recorder->use(array));
    const ArrayInfo &info = recorder->program.arrays[id];
    MULTIRAMP_TRY(checkDimension(info, dimension));
    return info.sizes[dimension];
  });
}
