// Measures each function against the C library's `long double` one.
//
// MULTIRAMP_MATH_ROUNDS=N tries N times as many inputs, and prints the worst
// error of each function.

#include "lib/Support/Numbers.h"
#include "multiramp/JIT.h"
#include "multiramp/Passes/ExpandMath.h"
#include "multiramp/Runtime.h"
#include "test/Unit/Math/Functions.h"
#include "test/Unit/Template.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>

#include <cstring>
#include <iostream>

namespace multiramp::test {
namespace {

constexpr size_t kSamples = 1 << 12;
constexpr size_t kLanes = 8;

enum class Machine {
  Host,
  /// The host, given the code for a target with neither fma nor rounding.
  Plain,
  Vulkan,
};

/// A loop that applies `function` to scalars, or to vectors of `lanes`.
std::string loopFor(const Function &function, size_t lanes,
                    const std::string &output) {
  auto lanesOf = [&](const std::string &element) {
    return lanes == 1 ? element
                      : llvm::formatv("vector<{0}x{1}>", lanes, element).str();
  };
  return fill(R"(
    scf.parallel (%i) = (%c0) to (%size) step (%c$lanes) {
      %x = $dialect.load %xs[%i] : $types
      %y = $dialect.load %ys[%i] : $types
      %z = $dialect.load %zs[%i] : $types
      $body
      $dialect.store %r, $output[%i] : $types
    })",
              {{"$lanes", std::to_string(lanes)},
               {"$dialect", lanes == 1 ? "memref" : "vector"},
               {"$types", lanes == 1 ? "$M" : "$M, $T"},
               {"$body", function.body},
               {"$output", output},
               {"$splat", lanes == 1 ? "" : "dense<"},
               {"$close", lanes == 1 ? "" : ">"},
               {"$T", lanesOf("$E")},
               {"$I", lanesOf("i32")},
               {"$B", lanesOf("i1")}});
}

/// The SPIR-V lowering splits vectors, so Vulkan needs no vector loop.
std::string programFor(const Function &function, ElementType type,
                       Machine machine) {
  return fill(R"(
    func.func @f(%xs: $M, %ys: $M, %zs: $M, %scalars: $M, %vectors: $M) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c8 = arith.constant 8 : index
      %size = memref.dim %xs, %c0 : $M
      $scalarLoop
      $vectorLoop
      return
    })",
              {{"$scalarLoop", loopFor(function, 1, "%scalars")},
               {"$vectorLoop", machine == Machine::Vulkan
                                   ? ""
                                   : loopFor(function, kLanes, "%vectors")},
               {"$M", "memref<?x$E>"},
               {"$E", std::string(toString(type))}});
}

std::string expandForPlainMachine(const std::string &program) {
  using namespace mlir;
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<arith::ArithDialect, func::FuncDialect, math::MathDialect,
                      memref::MemRefDialect, scf::SCFDialect,
                      vector::VectorDialect>();
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(program, &context);
  PassManager passes(&context);
  passes.addPass(createExpandMathPass({.hasFma = false, .hasRounding = false}));
  if (!module || failed(passes.run(*module)))
    return "the expansion failed";
  std::string text;
  llvm::raw_string_ostream(text) << *module;
  return fill(text, {{"fastmath<contract>", ""}});
}

class Column {
public:
  Column(ElementType type, size_t size)
      : layout(Layout::rowMajor(type, {static_cast<int64_t>(size)})),
        bytes(size * byteSize(type)) {}

  void set(size_t i, double value) {
    uint64_t bits = encodeFloat(layout.type, value);
    std::memcpy(&bytes[i * byteSize(layout.type)], &bits,
                byteSize(layout.type));
  }
  double get(size_t i) const {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[i * byteSize(layout.type)],
                byteSize(layout.type));
    return decodeFloat(layout.type, bits);
  }
  Argument argument() { return {static_cast<void *>(bytes.data()), layout}; }

private:
  Layout layout;
  std::vector<char> bytes;
};

struct Worst {
  double error = 0;
  Operands operands = {};
  double result = 0;
};

std::ostream &operator<<(std::ostream &out, const Worst &worst) {
  return out << worst.error << " ULP at " << std::hexfloat << worst.operands[0]
             << ", " << worst.operands[1] << ", " << worst.operands[2]
             << ", which gave " << worst.result << std::defaultfloat;
}

class Accuracy
    : public testing::TestWithParam<std::pair<Machine, ElementType>> {
protected:
  void measure(const Function &function, Queue &queue, const Kernel &kernel,
               uint64_t seed, Worst &worst);

  const Machine machine = GetParam().first;
  const ElementType type = GetParam().second;
};

void Accuracy::measure(const Function &function, Queue &queue,
                       const Kernel &kernel, uint64_t seed, Worst &worst) {
  std::vector<Operands> inputs = inputsFor(function, type, kSamples, seed);
  inputs.resize(inputs.size() / kLanes * kLanes);
  std::vector<Column> columns(5, Column(type, inputs.size()));
  for (auto [i, operands] : llvm::enumerate(inputs))
    for (auto [column, operand] : llvm::zip(columns, operands))
      column.set(i, operand);
  auto arguments = llvm::map_to_vector(
      columns, [](Column &column) { return column.argument(); });
  Result<void> ran = queue.call(kernel, arguments);
  ASSERT_TRUE(ran) << ran.error().message;

  for (auto [i, operands] : llvm::enumerate(inputs)) {
    double result = columns[3].get(i);
    double error = errorInUlp(type, result, function.reference(type, operands));
    if (error > worst.error)
      worst = {error, operands, result};
    if (machine != Machine::Vulkan)
      ASSERT_EQ(errorInUlp(type, columns[4].get(i), result), 0)
          << "a lane differs from the scalar: "
          << Worst{error, operands, result};
  }
}

TEST_P(Accuracy, IsWithinTheStatedBound) {
  const char *rounds = std::getenv("MULTIRAMP_MATH_ROUNDS");
  Result<Device> device =
      Device::open(machine == Machine::Vulkan ? "vulkan" : "cpu");
  ASSERT_TRUE(device) << device.error().message;
  Result<Queue> queue = device->createQueue();
  ASSERT_TRUE(queue) << queue.error().message;

  JIT jit;
  for (const Function &function : functions()) {
    SCOPED_TRACE(function.name);
    std::string program = programFor(function, type, machine);
    if (machine == Machine::Plain)
      program = expandForPlainMachine(program);
    Result<Kernel> kernel = jit.compile({program}, *device);
    ASSERT_TRUE(kernel) << kernel.error().message;

    Worst worst;
    for (uint64_t seed :
         llvm::seq<uint64_t>(rounds ? std::strtoull(rounds, nullptr, 10) : 1))
      ASSERT_NO_FATAL_FAILURE(measure(function, *queue, *kernel, seed, worst));
    // A narrow type hides all but the last rounding.
    double bound =
        byteSize(type) == 2 ? std::min(function.bound, 0.501) : function.bound;
    EXPECT_TRUE(worst.error == 0 || worst.error < bound) << worst;
    if (rounds)
      std::cout << function.name << ": " << worst << '\n';
  }
}

auto on(Machine machine, std::initializer_list<ElementType> types) {
  std::vector<std::pair<Machine, ElementType>> cases;
  for (ElementType type : types)
    cases.emplace_back(machine, type);
  return testing::ValuesIn(cases);
}

std::string typeName(const testing::TestParamInfo<Accuracy::ParamType> &info) {
  return std::string(toString(info.param.second));
}

using enum ElementType;
INSTANTIATE_TEST_SUITE_P(Host, Accuracy,
                         on(Machine::Host, {F16, BF16, F32, F64}), typeName);
INSTANTIATE_TEST_SUITE_P(Plain, Accuracy, on(Machine::Plain, {F32, F64}),
                         typeName);
INSTANTIATE_TEST_SUITE_P(Vulkan, Accuracy, on(Machine::Vulkan, {F32, F64}),
                         typeName);

} // namespace
} // namespace multiramp::test
