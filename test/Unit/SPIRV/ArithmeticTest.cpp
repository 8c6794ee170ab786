// Every arith op on every element type: Vulkan against the interpreter, on all
// pairs of edge values and on seeded random ones.

#include "lib/Interpreter/Interpreter.h"
#include "lib/Support/Numbers.h"
#include "multiramp/JIT.h"
#include "multiramp/Runtime.h"
#include "test/Unit/Template.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

namespace multiramp::test {
namespace {

using enum ElementType;
using llvm::formatv;

constexpr std::array kIntegers = {I1, I8, I16, I32, I64};
constexpr std::array kFloats = {F16, BF16, F32, F64};

/// MLIR that makes `%r$N`, a `result`, from `%x` and `%y`, whose type is `$T`.
struct Case {
  std::string body;
  ElementType result;
};

std::string nameOf(ElementType type) { return std::string(toString(type)); }

Case castTo(const std::string &op, ElementType to, const char *operand = "%x") {
  return {formatv("%r$N = arith.{0} {1} : $T to {2}", op, operand, nameOf(to)),
          to};
}

std::vector<Case> integerCases(ElementType type) {
  std::vector<Case> cases;
  auto add = [&](const std::string &body) {
    cases.push_back({body + " : $T", type});
  };
  for (std::string op : {"addi", "subi", "muli", "andi", "ori", "xori", "minsi",
                         "maxsi", "minui", "maxui"})
    add("%r$N = arith." + op + " %x, %y");
  for (std::string op : {"shli", "shrsi", "shrui"})
    add("%r$N = arith." + op + " %x, %amount");
  for (std::string op : {"mulsi_extended", "mului_extended"})
    add("%low$N, %r$N = arith." + op + " %x, %y");
  for (std::string op : {"absi", "ctlz", "cttz", "ctpop"})
    add("%r$N = math." + op + " %x");
  for (std::string op : {"divui", "remui", "ceildivui", "divsi", "remsi",
                         "ceildivsi", "floordivsi"})
    // Lanes that would trap must stay switched off.
    cases.push_back(
        {"%r$N = scf.if %divides -> $T {\n%q = arith." + op +
             " %x, %y : $T\nscf.yield %q : $T } else { scf.yield %x : $T }",
         type});
  if (type != I1)
    add("%r$N = math.ipowi %nonzero, %y");
  for (std::string is :
       {"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"})
    cases.push_back({"%r$N = arith.cmpi " + is + ", %x, %y : $T", I1});
  cases.push_back({"%sum$N, %r$N = arith.addui_extended %x, %y : $T, i1", I1});

  for (ElementType to : kIntegers) {
    if (to < type)
      cases.push_back(castTo("trunci", to));
    if (to > type)
      cases.insert(cases.end(), {castTo("extsi", to), castTo("extui", to)});
  }
  cases.insert(cases.end(),
               {castTo("index_cast", Index), castTo("index_castui", Index)});
  for (ElementType to : kFloats)
    cases.insert(cases.end(), {castTo("sitofp", to), castTo("uitofp", to)});
  return cases;
}

constexpr const char *kIntegerPrelude = R"(
  %zero = arith.constant 0 : $T
  %one = arith.constant 1 : $T
  %ones = arith.subi %zero, %one : $T
  %last = arith.constant $last : $T
  %lowest = arith.shli %one, %last : $T
  %amount = arith.andi %y, %last : $T
  %nonzero = arith.maxui %x, %one : $T
  %notZero = arith.cmpi ne, %y, %zero : $T
  %notLowest = arith.cmpi ne, %x, %lowest : $T
  %notOnes = arith.cmpi ne, %y, %ones : $T
  %fits = arith.ori %notLowest, %notOnes : i1
  %divides = arith.andi %notZero, %fits : i1
)";

/// A conversion of `%x` if it is within (low, high), and else of 0.
Case floatToInteger(const std::string &op, ElementType to, double low,
                    double high) {
  Case result = castTo(op, to, "%safe$N");
  result.body = formatv(R"(
    %low$N = arith.constant {0:F1} : f64
    %high$N = arith.constant {1:F1} : f64
    %above$N = arith.cmpf ogt, %wide, %low$N : f64
    %below$N = arith.cmpf olt, %wide, %high$N : f64
    %inside$N = arith.andi %above$N, %below$N : i1
    %safe$N = arith.select %inside$N, %x, %zero : $T
  )",
                        low, high)
                    .str() +
                result.body;
  return result;
}

std::vector<Case> floatCases(ElementType type) {
  std::vector<Case> cases;
  // Drivers like to simplify arithmetic with these constants.
  for (std::string op : {"addf", "subf", "mulf", "divf", "maximumf", "minimumf",
                         "maxnumf", "minnumf"})
    for (const char *operands : {"%x, %y", "%x, %x", "%x, %zero", "%zero, %x",
                                 "%x, %minusZero", "%x, %one", "%one, %x"})
      cases.push_back(
          {formatv("%r$N = arith.{0} {1} : $T", op, operands), type});
  // The driver finds these zeros by unrolling.
  cases.push_back({R"(%start$N = arith.constant -1.0 : $T
    %two$N = arith.constant 2 : index
    %weight$N, %r$N = scf.for %k = %first to %two$N step %step
        iter_args(%w = %start$N, %s = %x) -> ($T, $T) {
      %integer = arith.index_cast %k : index to i32
      %real = arith.sitofp %integer : i32 to $T
      %a = arith.mulf %real, %s : $T
      %b = arith.mulf %w, %y : $T
      %sum = arith.addf %a, %b : $T
      %next = arith.addf %w, %one : $T
      scf.yield %next, %sum : $T, $T
    })",
                   type});
  cases.push_back({"%r$N = arith.negf %x : $T", type});
  cases.push_back(
      {"%p$N = arith.mulf %x, %y : $T\n%r$N = arith.subf %p$N, %one : $T",
       type});
  cases.push_back(
      {"%s$N = arith.addf %x, %y : $T\n%r$N = arith.subf %s$N, %y : $T", type});
  cases.push_back({"%c$N = arith.cmpf olt, %x, %y : $T\n%r$N = arith.select "
                   "%c$N, %x, %y : $T",
                   type});
  for (std::string is :
       {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt",
        "uge", "ult", "ule", "une", "uno", "true"})
    cases.push_back({"%r$N = arith.cmpf " + is + ", %x, %y : $T", I1});

  for (ElementType to : kFloats)
    if (byteSize(to) != byteSize(type))
      cases.push_back(
          castTo(byteSize(to) < byteSize(type) ? "truncf" : "extf", to));
  for (ElementType to : {I8, I16, I32, I64}) {
    double half = std::ldexp(1.0, bitWidth(to) - 1);
    cases.push_back(floatToInteger("fptosi", to, -half - 1, half));
    cases.push_back(floatToInteger("fptoui", to, -1, 2 * half));
  }
  return cases;
}

std::string floatPrelude(ElementType type) {
  return std::string(R"(
    %zero = arith.constant 0.0 : $T
    %minusZero = arith.constant -0.0 : $T
    %one = arith.constant 1.0 : $T
    %wide = )") +
         (type == F64 ? "arith.bitcast" : "arith.extf") + " %x : $T to f64\n";
}

/// Stores the bits of the case's result in row `row` of `%out`.
std::string recorded(const Case &test, size_t row) {
  const char *toBits = test.result == Index ? "index_cast" : "bitcast";
  return fill(test.body + R"(
    %bits$N = arith.$toBits %r$N : $R to i$width
    %all$N = arith.$widen %bits$N : i$width to i64
    %row$N = arith.constant $N : index
    memref.store %all$N, %out[%row$N, %i] : memref<?x?xi64>
  )",
              {{"$toBits", toBits},
               {"$widen", bitWidth(test.result) == 64 ? "bitcast" : "extui"},
               {"$width", std::to_string(bitWidth(test.result))},
               {"$R", nameOf(test.result)},
               {"$N", std::to_string(row)}});
}

std::string programFor(ElementType type, const std::vector<Case> &cases) {
  std::string body = isFloat(type) ? floatPrelude(type) : kIntegerPrelude;
  for (auto [row, test] : llvm::enumerate(cases))
    body += recorded(test, row);
  return fill(R"(
    func.func @f(%xs: memref<?x$T>, %ys: memref<?x$T>, %out: memref<?x?xi64>) {
      %first = arith.constant 0 : index
      %step = arith.constant 1 : index
      %size = memref.dim %xs, %first : memref<?x$T>
      scf.parallel (%i) = (%first) to (%size) step (%step) {
        %x = memref.load %xs[%i] : memref<?x$T>
        %y = memref.load %ys[%i] : memref<?x$T>
        $body
      }
      return
    })",
              {{"$body", body},
               {"$last", std::to_string(bitWidth(type) - 1)},
               {"$T", nameOf(type)}});
}

std::vector<uint64_t> edgesOf(ElementType type) {
  std::vector<uint64_t> edges;
  if (isFloat(type)) {
    // The last ones lie just past a tie of f16 and of bf16.
    for (double x : {0.0, 0.5, 1.0, 3.0, 127.5, 65504.0, 65520.0, 0x1p-14,
                     0x1p-24, 0x1p31, 0x1p63, 3e38, HUGE_VAL, std::nan(""),
                     1 + 0x1p-11 + 0x1p-40, 1 + 0x1p-8 + 0x1p-40})
      edges.insert(edges.end(), {encodeFloat(type, x), encodeFloat(type, -x)});
    return edges;
  }
  uint64_t lowest = uint64_t{1} << (bitWidth(type) - 1);
  for (uint64_t x : std::initializer_list<uint64_t>{
           0, 1, 2, 3, 7, lowest - 1, lowest, 0xffffffff, 0x40400001,
           0x4040000000000001})
    edges.insert(edges.end(), {truncateBits(type, x), truncateBits(type, -x)});
  return edges;
}

struct Inputs {
  explicit Inputs(ElementType type) {
    for (uint64_t x : edgesOf(type))
      for (uint64_t y : edgesOf(type))
        pairs.push_back({x, y});
    std::mt19937_64 random(static_cast<uint64_t>(type));
    for (int i = 0; i < 500; ++i)
      pairs.push_back({truncateBits(type, random()),
                       truncateBits(type, random() >> (i % 2 * i % 64))});
    for (std::array<uint64_t, 2> pair : pairs)
      for (auto [column, bits] : llvm::zip(bytes, pair))
        column.append(reinterpret_cast<const char *>(&bits), byteSize(type));
  }

  std::vector<std::array<uint64_t, 2>> pairs;
  std::array<std::string, 2> bytes;
};

void interpret(const std::string &program, Inputs &inputs,
               std::vector<uint64_t> &out) {
  using namespace mlir;
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<func::FuncDialect, math::MathDialect,
                      memref::MemRefDialect, scf::SCFDialect>();
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(program, &context);
  ASSERT_TRUE(module);
  int64_t size = inputs.pairs.size(), rows = out.size() / size;
  ASSERT_TRUE(succeeded(
      interp::run(*module->getOps<func::FuncOp>().begin(),
                  {interp::HostArray{inputs.bytes[0].data(), {size}, {1}},
                   interp::HostArray{inputs.bytes[1].data(), {size}, {1}},
                   interp::HostArray{out.data(), {rows, size}, {size, 1}}})));
}

void runOnVulkan(const std::string &program, ElementType type, Inputs &inputs,
                 std::vector<uint64_t> &out) {
  Result<Device> device = Device::open("vulkan");
  ASSERT_TRUE(device) << device.error().message;
  Result<Queue> queue = device->createQueue();
  ASSERT_TRUE(queue) << queue.error().message;
  Result<Kernel> kernel = JIT().compile({program}, *device);
  ASSERT_TRUE(kernel) << kernel.error().message;
  int64_t size = inputs.pairs.size(), rows = out.size() / size;
  Layout column = Layout::rowMajor(type, {size}),
         table = Layout::rowMajor(I64, {rows, size});
  Result<void> ran =
      queue->call(*kernel, {Argument(inputs.bytes[0].data(), column),
                            Argument(inputs.bytes[1].data(), column),
                            Argument(out.data(), table)});
  ASSERT_TRUE(ran) << ran.error().message;
}

bool isNaN(ElementType type, uint64_t bits) {
  return isFloat(type) && std::isnan(decodeFloat(type, bits));
}

class Arithmetic : public testing::TestWithParam<ElementType> {};

TEST_P(Arithmetic, MatchesTheInterpreter) {
  ElementType type = GetParam();
  std::vector<Case> cases =
      isFloat(type) ? floatCases(type) : integerCases(type);
  std::string program = programFor(type, cases);
  Inputs inputs(type);
  std::vector<uint64_t> expected(cases.size() * inputs.pairs.size()),
      actual = expected;
  ASSERT_NO_FATAL_FAILURE(interpret(program, inputs, expected));
  ASSERT_NO_FATAL_FAILURE(runOnVulkan(program, type, inputs, actual));

  for (auto [row, test] : llvm::enumerate(cases))
    for (auto [i, pair] : llvm::enumerate(inputs.pairs)) {
      size_t at = row * inputs.pairs.size() + i;
      if (actual[at] == expected[at] ||
          (isNaN(test.result, actual[at]) && isNaN(test.result, expected[at])))
        continue;
      ADD_FAILURE() << formatv("{0} of {1:x} and {2:x} gave {3:x}, not {4:x}",
                               test.body, pair[0], pair[1], actual[at],
                               expected[at])
                           .str();
      break;
    }
}

// These targets have no library for an op that LLVM cannot expand in line.
TEST_P(Arithmetic, CompilesForTheOtherGPUs) {
  ElementType type = GetParam();
  std::string program =
      programFor(type, isFloat(type) ? floatCases(type) : integerCases(type));
  for (const char *target : {"sm_75", "sm_90", "gfx90a", "gfx1100"}) {
    Result<Artifact> artifact = JIT().compile({program}, target);
    ASSERT_TRUE(artifact) << target << ": " << artifact.error().message;
    EXPECT_EQ(artifact->code.find(".extern"), std::string::npos) << target;
  }
}

std::string typeName(const testing::TestParamInfo<ElementType> &info) {
  return nameOf(info.param);
}

INSTANTIATE_TEST_SUITE_P(Integers, Arithmetic, testing::ValuesIn(kIntegers),
                         typeName);
INSTANTIATE_TEST_SUITE_P(Floats, Arithmetic, testing::ValuesIn(kFloats),
                         typeName);

} // namespace
} // namespace multiramp::test
