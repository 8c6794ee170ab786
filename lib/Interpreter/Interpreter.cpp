#include "lib/Interpreter/Interpreter.h"

#include "lib/Interpreter/Decode/Decoder.h"
#include "lib/Interpreter/Execute/Executor.h"
#include "lib/Support/FloatEnvironment.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;

namespace multiramp::interp {
namespace {

/// The bytes from an array's lowest element to the end of its highest.
struct Extent {
  uintptr_t begin = 0;
  uintptr_t end = 0;
  /// Whether every byte in between belongs to an element.
  bool isSolid = true;
};

/// Nothing if the array is too large to exist.
std::optional<Extent> extentOf(const HostArray &array, int64_t elementBytes) {
  auto first = reinterpret_cast<uintptr_t>(array.data);
  if (llvm::is_contained(array.sizes, 0))
    return Extent{first, first};

  SmallVector<std::pair<int64_t, int64_t>> dimensions;
  for (auto [stride, size] : llvm::zip(array.strides, array.sizes))
    if (size > 1)
      dimensions.emplace_back(stride, size);
  llvm::sort(dimensions, [](auto a, auto b) {
    return llvm::AbsoluteValue(a.first) < llvm::AbsoluteValue(b.first);
  });

  constexpr uint64_t kMostBytes = uint64_t{1} << 56;
  Extent extent = {first, first + elementBytes};
  for (auto [stride, size] : dimensions) {
    uint64_t step = llvm::SaturatingMultiply<uint64_t>(
        llvm::AbsoluteValue(stride), elementBytes);
    uint64_t reach = llvm::SaturatingMultiply<uint64_t>(step, size - 1);
    if (reach > kMostBytes || (stride < 0 && reach > extent.begin))
      return std::nullopt;
    extent.isSolid &= step <= extent.end - extent.begin;
    if (stride < 0)
      extent.begin -= reach;
    else
      extent.end += reach;
  }
  return extent;
}

/// Turns the arguments of a call into the first lanes of the entry's frame.
class ArgumentBinder {
public:
  ArgumentBinder(func::FuncOp function, Heap &heap)
      : function(function), heap(heap) {}

  LogicalResult bind(unsigned position, const Argument &argument) {
    Type type = function.getArgumentTypes()[position];
    auto memref = dyn_cast<MemRefType>(type);
    if (const auto *array = std::get_if<HostArray>(&argument); array && memref)
      return bindArray(position, *array, memref);
    const auto *scalar = std::get_if<Scalar>(&argument);
    if (!scalar || isa<ShapedType>(type))
      return refuse(position)
             << "cannot be " << (scalar ? "a scalar" : "an array");
    lanes.push_back({elementOf(type).wrap(scalar->bits)});
    return success();
  }

  /// A `noalias` array that certainly shares a byte with another may be read,
  /// but neither may be written.
  void protectSharedBytes() {
    for (const Bound &written : arrays)
      for (const Bound &other : arrays)
        if (&written != &other && (isNoAlias(written) || isNoAlias(other)) &&
            certainlyOverlap(written.extent, other.extent))
          heap.find(written.allocation)->writeError = llvm::formatv(
              "writes to argument {0}, which overlaps argument {1} in spite of "
              "llvm.noalias",
              written.position, other.position);
  }

  std::vector<Lane> lanes;

private:
  struct Bound {
    unsigned position;
    Extent extent;
    int64_t allocation;
  };

  static bool certainlyOverlap(Extent a, Extent b) {
    if (a.begin == a.end || b.begin == b.end)
      return false;
    auto holdsAnEndOf = [](Extent x, Extent y) {
      return x.isSolid && ((x.begin <= y.begin && y.begin < x.end) ||
                           (x.begin < y.end && y.end <= x.end));
    };
    return a.begin == b.begin || holdsAnEndOf(a, b) || holdsAnEndOf(b, a);
  }

  bool isNoAlias(const Bound &array) {
    return function.getArgAttr(array.position, "llvm.noalias") != nullptr;
  }

  InFlightDiagnostic refuse(unsigned position) {
    Value parameter = function.getArgument(position);
    return emitError(parameter.getLoc())
           << "argument " << position << ", of type " << parameter.getType()
           << ", ";
  }

  /// Checks the array, and returns the strides that the program sees.
  FailureOr<SmallVector<int64_t>> fit(unsigned position, const HostArray &array,
                                      MemRefType type) {
    auto rank = static_cast<size_t>(type.getRank());
    if (array.sizes.size() != rank || array.strides.size() != rank)
      return refuse(position) << "cannot have rank " << array.sizes.size();
    SmallVector<int64_t> strides = type.getStridesAndOffset().first;
    uint64_t elements = 1;
    for (size_t k = rank; k-- > 0;) {
      int64_t size = array.sizes[k];
      if (size < 0 || (!type.isDynamicDim(k) && size != type.getDimSize(k)))
        return refuse(position)
               << "cannot have size " << size << " in dimension " << k;
      if (type.getLayout().isIdentity())
        strides[k] = static_cast<int64_t>(elements);
      else if (ShapedType::isDynamic(strides[k]))
        strides[k] = array.strides[k];
      if (strides[k] != array.strides[k] && size > 1 &&
          !llvm::is_contained(array.sizes, 0))
        return refuse(position) << "cannot have stride " << array.strides[k]
                                << " in dimension " << k;
      elements *= size;
    }
    return strides;
  }

  LogicalResult bindArray(unsigned position, const HostArray &array,
                          MemRefType type) {
    FailureOr<SmallVector<int64_t>> strides = fit(position, array, type);
    if (failed(strides))
      return failure();
    uint64_t bytes = elementOf(type).bytes();
    std::optional<Extent> extent = extentOf(array, bytes);
    if (!extent || (!array.data && extent->begin != extent->end))
      return refuse(position) << "has no memory that could hold it";
    int64_t offset = type.getStridesAndOffset().second;
    if (ShapedType::isDynamic(offset))
      offset = array.offset;

    int64_t allocation = heap.borrow(extent->begin, extent->end).name;
    arrays.push_back({position, *extent, allocation});
    uintptr_t base = reinterpret_cast<uintptr_t>(array.data) - (offset * bytes);
    for (int64_t part : {allocation, static_cast<int64_t>(base), offset})
      lanes.push_back({part});
    for (int64_t part : llvm::concat<const int64_t>(array.sizes, *strides))
      lanes.push_back({part});
    return success();
  }

  func::FuncOp function;
  Heap &heap;
  SmallVector<Bound> arrays;
};

LogicalResult report(const DecodedProgram &program, const Trap &fault) {
  Operation *op = program.sites[fault.site];
  if (auto assertion = dyn_cast<cf::AssertOp>(op);
      assertion && fault.taint == 0)
    return emitError(op->getLoc())
           << "assertion failed: " << assertion.getMsg();
  InFlightDiagnostic error = emitError(op->getLoc())
                             << "'" << op->getName() << "' " << fault.message;
  if (fault.taint == 0)
    return error;
  Operation *origin = program.sites[fault.taint];
  Diagnostic &note = error.attachNote(origin->getLoc());
  if (isa<memref::AllocOp, memref::AllocaOp, FunctionOpInterface>(origin))
    note << "it was read from this buffer before anything was written there";
  else
    note << "'" << origin->getName() << "' made the poison";
  return error;
}

/// Copies the memref that `lanes` describe, as the return at `exit` passes it.
FailureOr<ReturnedArray> copyOut(Operation *exit, MemRefType type,
                                 ArrayRef<Lane> lanes, Heap &heap) {
  auto bitsOf = [](Lane lane) { return lane.bits; };
  size_t rank = type.getRank();
  auto sizes = llvm::map_to_vector(lanes.slice(3, rank), bitsOf);
  auto strides = llvm::map_to_vector(lanes.slice(3 + rank, rank), bitsOf);
  const Allocation *allocation = heap.find(lanes[0].bits);
  if (!allocation)
    return exit->emitOpError("returns a buffer whose life has ended");

  constexpr uint64_t kMostBytes = uint64_t{4} << 30;
  uint64_t elementBytes = elementOf(type).bytes(), bytes = elementBytes;
  for (uint64_t size : sizes)
    bytes = llvm::SaturatingMultiply(bytes, size);
  if (bytes > kMostBytes)
    return exit->emitOpError(
        "needs more memory than the interpreter can allocate");

  ReturnedArray array = {{sizes.begin(), sizes.end()},
                         std::vector<std::byte>(bytes)};
  for (uint64_t element = 0; element * elementBytes < bytes; ++element) {
    uint64_t offset = lanes[2].bits, rest = element;
    for (size_t k = rank; k-- > 0; rest /= sizes[k])
      offset += rest % sizes[k] * strides[k];
    uintptr_t address = lanes[1].bits + offset * elementBytes;
    if (!allocation->contains(address, elementBytes))
      return exit->emitOpError("returns a view that is out of bounds");
    if (llvm::any_of(allocation->taintsAt(address, elementBytes), isPoison))
      return exit->emitOpError(
          "returns an array with an element that is poison");
    std::memcpy(&array.bytes[element * elementBytes], bytesAt(address),
                elementBytes);
  }
  return array;
}

ReturnedArray copyOut(Type type, Lane lane) {
  uint64_t bits = elementOf(type).asUnsigned(lane.bits);
  auto bytes =
      std::as_bytes(std::span(&bits, 1)).first(elementOf(type).bytes());
  return {{}, {bytes.begin(), bytes.end()}};
}

} // namespace

FailureOr<std::vector<ReturnedArray>> runForArrays(func::FuncOp function,
                                                   ArrayRef<Argument> arguments,
                                                   const Options &options) {
  if (arguments.size() != function.getNumArguments())
    return emitError(function.getLoc())
           << "@" << function.getName() << " takes "
           << function.getNumArguments() << " arguments, not "
           << arguments.size();
  if (llvm::any_of(function.getResultTypes(),
                   llvm::IsaPred<VectorType, UnrankedMemRefType>))
    return emitError(function.getLoc())
           << "@" << function.getName()
           << " must return only scalars and memrefs";
  DefaultFloatEnvironment environment;
  FailureOr<DecodedProgram> program = decodeProgram(function, options);
  if (failed(program))
    return failure();

  Executor executor(*program, options);
  ArgumentBinder binder(function, executor.heap);
  for (auto [position, argument] : llvm::enumerate(arguments))
    if (failed(binder.bind(position, argument)))
      return failure();
  binder.protectSharedBytes();

  std::optional<std::vector<Lane>> lanes = executor.run(binder.lanes);
  if (!lanes)
    return report(*program, executor.fault());
  std::vector<ReturnedArray> results;
  ArrayRef<Lane> rest = *lanes;
  for (Type type : function.getResultTypes()) {
    auto memref = dyn_cast<MemRefType>(type);
    FailureOr<ReturnedArray> result =
        memref ? copyOut(function.back().getTerminator(), memref, rest,
                         executor.heap)
               : copyOut(type, rest.front());
    if (failed(result))
      return failure();
    results.push_back(std::move(*result));
    rest = rest.drop_front(memref ? 3 + 2 * memref.getRank() : 1);
  }
  return results;
}

FailureOr<SmallVector<Scalar>> run(func::FuncOp function,
                                   ArrayRef<Argument> arguments,
                                   const Options &options) {
  if (llvm::any_of(function.getResultTypes(), llvm::IsaPred<ShapedType>))
    return emitError(function.getLoc())
           << "@" << function.getName() << " must return only scalars";
  FailureOr<std::vector<ReturnedArray>> results =
      runForArrays(function, arguments, options);
  if (failed(results))
    return failure();
  SmallVector<Scalar> scalars;
  for (const ReturnedArray &result : *results)
    std::memcpy(&scalars.emplace_back().bits, result.bytes.data(),
                result.bytes.size());
  return scalars;
}

} // namespace multiramp::interp
