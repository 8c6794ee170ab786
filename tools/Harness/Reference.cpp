#include "tools/Harness/Reference.h"

#include "codegen/Common/Program.h"
#include "lib/Frontend/Diagnostics.h"
#include "lib/Interpreter/Interpreter.h"
#include "lib/Support/Errors.h"
#include "lib/Transforms/FloatFlags.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace multiramp;
using namespace multiramp::tools;

namespace {

/// An array's elements, at the strides that its parameter asks for.
class ArrayPlacement {
public:
  static Result<ArrayPlacement> of(const Array &array,
                                   const Parameter &parameter) {
    ArrayPlacement placement;
    placement.sizes = array.sizes;
    placement.strides = chooseStrides(parameter, array.sizes);
    MULTIRAMP_LET(span, findSpan(array.type, array.sizes, placement.strides));
    placement.first = span.origin;
    // An empty array has an address too.
    MULTIRAMP_LET(memory,
                  Array::zeros(array.type, {std::max<int64_t>(span.count, 1)}));
    placement.memory = std::move(memory);
    placement.visit([&](size_t element, size_t place) {
      placement.memory.setBits(place, array.getBits(element));
    });
    return placement;
  }

  interp::HostArray getArgument() {
    return {&memory.bytes[first * byteSize(memory.type)],
            {sizes.begin(), sizes.end()},
            {strides.begin(), strides.end()}};
  }

  Result<Array> read() const {
    MULTIRAMP_LET(array, Array::zeros(memory.type, sizes));
    visit([&](size_t element, size_t place) {
      array.setBits(element, memory.getBits(place));
    });
    return std::move(array);
  }

private:
  void visit(function_ref<void(size_t element, size_t place)> action) const {
    size_t element = 0;
    forEachOffset(sizes, strides,
                  [&](int64_t offset) { action(element++, first + offset); });
  }

  Array memory;
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  int64_t first = 0;
};

/// For an op that gives a float.
bool mayRoundDifferently(Operation *op, bool isVulkan) {
  if (auto flags = op->getAttrOfType<arith::FastMathFlagsAttr>("fastmath"))
    if (flags.getValue() != arith::FastMathFlags::none)
      return true;
  if (isa<arith::DivFOp, arith::RemFOp, math::SqrtOp, math::FmaOp>(op))
    return isVulkan;
  if (isa<math::MathDialect>(op->getDialect()))
    return !isa<math::AbsFOp, math::CopySignOp, math::FloorOp, math::CeilOp,
                math::TruncOp, math::RoundOp, math::RoundEvenOp>(op);
  // These combine in no fixed order.
  return isa<scf::ParallelOp, affine::AffineParallelOp, memref::AtomicRMWOp,
             memref::GenericAtomicRMWOp>(op);
}

} // namespace

struct Reference::State {
  /// The program's resources may lie in it.
  Source source;
  std::unique_ptr<MLIRContext> context = createContext();
  PreparedProgram program;
};

Result<Reference> Reference::load(const Source &source,
                                  const std::string &entry,
                                  FloatMode floatMode) {
  Reference reference;
  reference.state = std::make_shared<State>();
  MLIRContext &context = *reference.state->context;
  DiagnosticCollector diagnostics(context);
  reference.state->source = source;
  // As written, so that a check also tests what importing optimizes.
  FailureOr<PreparedProgram> program = loadProgram(
      context, reference.state->source, {.entry = entry, .asWritten = true});
  if (failed(program))
    return diagnostics.getError();
  // The interpreter ignores the flags, but they decide the tolerance.
  addFloatFlags(*program->module, floatMode);
  reference.state->program = std::move(*program);
  return reference;
}

const Signature &Reference::getSignature() const {
  return state->program.signature;
}

bool Reference::isKernel() const { return state->program.isKernel; }

Result<std::vector<Output>> Reference::run(std::span<const Input> inputs,
                                           bool prints) const {
  const Signature &signature = getSignature();
  std::vector<ArrayPlacement> placements(inputs.size());
  for (auto [position, parameter] : llvm::enumerate(signature.parameters)) {
    if (!parameter.isBuffer || inputs[position].sameAs)
      continue;
    MULTIRAMP_LET(placement,
                  ArrayPlacement::of(inputs[position].array, parameter));
    placements[position] = std::move(placement);
  }
  SmallVector<interp::Argument> arguments;
  for (auto [position, input] : llvm::enumerate(inputs)) {
    if (signature.parameters[position].isBuffer)
      arguments.push_back(
          placements[input.sameAs.value_or(position)].getArgument());
    else
      arguments.push_back(interp::Scalar{input.array.getBits(0)});
  }

  DiagnosticCollector diagnostics(*state->context);
  interp::Options options;
  if (prints)
    options.print = [](std::string_view text) { llvm::errs() << text; };
  auto returned = interp::runForArrays(
      cast<func::FuncOp>(*state->program.getEntry()), arguments, options);
  if (failed(returned))
    return diagnostics.getError();

  std::vector<Array> results;
  for (auto [type, result] : llvm::zip_equal(signature.results, *returned))
    results.push_back({type, std::move(result.sizes), std::move(result.bytes)});
  return collectOutputs(
      signature, inputs,
      [&](size_t position) { return placements[position].read(); },
      std::move(results));
}

Tolerance Reference::getTolerance(std::string_view backend) const {
  bool isVulkan = backend == "vulkan";
  bool isExact = true;
  unsigned fewestDigits = std::numeric_limits<double>::digits;
  state->program.module->walk([&](Operation *op) {
    if (auto accumulate = dyn_cast<AccumulateOp>(op))
      isExact &= !accumulate.getAtomic() &&
                 accumulate.getFastmath() == arith::FastMathFlags::none;
    for (Type result : op->getResultTypes()) {
      auto type = dyn_cast<FloatType>(getElementTypeOrSelf(result));
      if (!type)
        continue;
      fewestDigits = std::min(fewestDigits, type.getFPMantissaWidth());
      isExact &= !mayRoundDifferently(op, isVulkan);
    }
  });
  return {isExact ? 0 : std::exp2(-0.5 * fewestDigits), isVulkan};
}
