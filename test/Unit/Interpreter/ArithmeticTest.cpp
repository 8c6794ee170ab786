// Elementwise ops. The reference is MLIR's constant folder, which computes with
// APInt and APFloat.

#include "test/Unit/Interpreter/Fixture.h"

#include <random>

using namespace mlir;

namespace multiramp::interp {
namespace {

using Strings = std::vector<std::string>;

const Strings kIntegers = {"i1", "i8", "i16", "i32", "i64", "index"};
const Strings kFloats = {"f16", "bf16", "f32", "f64"};

unsigned widthOf(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

/// Favours the edges: small numbers, extremes, and few or many bits set.
APInt randomBits(std::mt19937_64 &random, Type type) {
  unsigned width = widthOf(type);
  uint64_t bits = random();
  switch (random() % 5) {
  case 0:
    bits = (bits % 9) - 4;
    break;
  case 1:
    bits = (uint64_t{1} << (random() % width)) + (bits % 3) - 1;
    break;
  case 2:
    bits <<= random() % width;
    break;
  case 3:
    if (auto real = dyn_cast<FloatType>(type)) {
      const double specials[] = {0.0, -0.0, HUGE_VAL, -HUGE_VAL, NAN,
                                 0.5, 2.5,  -1.5,     127.9,     -128.5};
      return FloatAttr::get(real, specials[bits % std::size(specials)])
          .getValue()
          .bitcastToAPInt();
    }
    break;
  default:
    break;
  }
  return APInt(64, bits).trunc(width);
}

Attribute attributeOf(Type type, const APInt &bits) {
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(real, APFloat(real.getFloatSemantics(), bits));
  return IntegerAttr::get(type, bits);
}

bool agree(Attribute expected, Type type, int64_t actual) {
  Attribute found = attributeOf(type, APInt(64, actual).trunc(widthOf(type)));
  auto isNaN = [](Attribute value) {
    auto real = dyn_cast<FloatAttr>(value);
    return real && real.getValue().isNaN();
  };
  return found == expected || (isNaN(found) && isNaN(expected));
}

/// Compares `expression`, of %x and %y, with the folder wherever both define
/// it.
void expectFolderAgrees(const std::string &expression, const std::string &from,
                        const std::string &to) {
  SCOPED_TRACE(expression);
  OwningOpRef<ModuleOp> module =
      parse(llvm::formatv("func.func @main(%x: {0}, %y: {0}) -> {1} {{\n"
                          "%r = {2}\nreturn %r : {1} }",
                          from, to, expression)
                .str());
  ASSERT_TRUE(module);
  Operation &op = module->lookupSymbol<func::FuncOp>("main").front().front();
  Type type = op.getOperand(0).getType();
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed)
  int compared = 0;
  for (int trial = 0; trial < 150; ++trial) {
    APInt x = randomBits(random, type);
    APInt y = randomBits(random, type);
    Outcome outcome = interpret(
        *module, {Scalar{x.getZExtValue()}, Scalar{y.getZExtValue()}});
    SmallVector<Attribute> operands = {attributeOf(type, x),
                                       attributeOf(type, y)};
    operands.truncate(op.getNumOperands());
    SmallVector<OpFoldResult> folded;
    if (!outcome.error.empty() || failed(op.fold(operands, folded)) ||
        folded.empty() || !isa<Attribute>(folded[0]))
      continue;
    ++compared;
    ASSERT_TRUE(agree(cast<Attribute>(folded[0]), op.getResult(0).getType(),
                      outcome.results[0]))
        << x.getSExtValue() << ", " << y.getSExtValue() << " gave "
        << outcome.results[0];
  }
  if (from != "i1")
    EXPECT_GT(compared, 5);
}

void expectBinaryOpsAgree(const Strings &ops, const Strings &types,
                          const std::string &result = "") {
  for (const std::string &op : ops)
    for (const std::string &type : types)
      expectFolderAgrees(llvm::formatv("{0} %x, %y : {1}", op, type), type,
                         result.empty() ? type : result);
}

void expectCastAgrees(StringRef op, const std::string &from,
                      const std::string &to) {
  expectFolderAgrees(llvm::formatv("{0} %x : {1} to {2}", op, from, to), from,
                     to);
}

TEST(Arithmetic, IntegerOps) {
  expectBinaryOpsAgree(
      {"arith.addi",  "arith.subi",       "arith.muli",      "arith.andi",
       "arith.ori",   "arith.xori",       "arith.minsi",     "arith.maxsi",
       "arith.minui", "arith.maxui",      "arith.shli",      "arith.shrsi",
       "arith.shrui", "arith.divsi",      "arith.divui",     "arith.remsi",
       "arith.remui", "arith.floordivsi", "arith.ceildivsi", "arith.ceildivui"},
      kIntegers);
  for (StringRef op : {"math.absi", "math.ctlz", "math.cttz", "math.ctpop"})
    for (const char *type : {"i8", "i32", "i64"})
      expectFolderAgrees(llvm::formatv("{0} %x : {1}", op, type), type, type);
  expectBinaryOpsAgree({"math.ipowi"}, {"i8", "i32"});
}

TEST(Arithmetic, FloatOps) {
  expectBinaryOpsAgree({"arith.addf", "arith.subf", "arith.mulf", "arith.divf",
                        "arith.remf", "arith.minimumf", "arith.maximumf",
                        "math.copysign"},
                       kFloats);
  for (StringRef op : {"arith.negf", "math.absf", "math.floor", "math.ceil"})
    for (const std::string &type : kFloats)
      expectFolderAgrees(llvm::formatv("{0} %x : {1}", op, type), type, type);
  for (StringRef op : {"math.round", "math.roundeven", "math.trunc",
                       "math.sqrt", "math.exp", "math.log", "math.sin"})
    expectFolderAgrees(llvm::formatv("{0} %x : f64", op), "f64", "f64");
}

TEST(Arithmetic, Comparisons) {
  for (std::string predicate :
       {"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"})
    expectBinaryOpsAgree({"arith.cmpi " + predicate + ","}, kIntegers, "i1");
  for (std::string predicate :
       {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt",
        "uge", "ult", "ule", "une", "uno", "true"})
    expectBinaryOpsAgree({"arith.cmpf " + predicate + ","}, {"f16", "f32"},
                         "i1");
}

TEST(Arithmetic, Casts) {
  for (const char *narrow : {"i1", "i8", "i32"}) {
    for (StringRef op : {"arith.extsi", "arith.extui"})
      expectCastAgrees(op, narrow, "i64");
    expectCastAgrees("arith.trunci", "i64", narrow);
    for (StringRef op : {"arith.index_cast", "arith.index_castui"}) {
      expectCastAgrees(op, narrow, "index");
      expectCastAgrees(op, "index", narrow);
    }
  }
  for (const std::string &real : kFloats) {
    for (const char *integer : {"i8", "i32", "i64"}) {
      expectCastAgrees("arith.sitofp", integer, real);
      expectCastAgrees("arith.uitofp", integer, real);
      expectCastAgrees("arith.fptosi", real, integer);
      expectCastAgrees("arith.fptoui", real, integer);
    }
    if (real != "f64")
      expectCastAgrees("arith.extf", real, "f64");
  }
  expectCastAgrees("arith.bitcast", "f32", "i32");
}

// The folder leaves these alone, so APFloat is called directly.
TEST(Arithmetic, NarrowingAndFusingRoundOnce) {
  std::mt19937_64 random(2); // NOLINT(bugprone-random-generator-seed)
  for (const char *name : {"f16", "bf16", "f32"}) {
    OwningOpRef<ModuleOp> module = parse(
        llvm::formatv(R"(func.func @main(%x: {0}, %y: {0}, %z: {0}, %w: f64)
                             -> ({0}, {0}) {{
                           %f = math.fma %x, %y, %z : {0}
                           %t = arith.truncf %w : f64 to {0}
                           return %f, %t : {0}, {0} })",
                      name)
            .str());
    auto type = cast<FloatType>(
        module->lookupSymbol<func::FuncOp>("main").getArgumentTypes()[0]);
    for (int trial = 0; trial < 2000; ++trial) {
      SmallVector<APFloat> values;
      SmallVector<Argument> arguments;
      for (int k = 0; k < 3; ++k) {
        APInt bits = randomBits(random, type);
        values.emplace_back(type.getFloatSemantics(), bits);
        arguments.push_back(Scalar{bits.getZExtValue()});
      }
      // At, and on either side of, the tie between two neighbours.
      APFloat above = values[0];
      above.next(/*nextDown=*/false);
      double tie = (values[0].convertToDouble() + above.convertToDouble()) / 2;
      uint64_t wide = std::bit_cast<uint64_t>(tie) + (random() % 3) - 1;
      arguments.push_back(Scalar{wide});

      std::vector<int64_t> results = interpret(*module, arguments).results;
      values[0].fusedMultiplyAdd(values[1], values[2],
                                 APFloat::rmNearestTiesToEven);
      ASSERT_TRUE(agree(FloatAttr::get(type, values[0]), type, results[0]));
      ASSERT_TRUE(agree(FloatAttr::get(type, std::bit_cast<double>(wide)), type,
                        results[1]));
    }
  }
}

TEST(Arithmetic, ExtendedOps) {
  EXPECT_THAT(resultsOf(R"(
    func.func @main(%x: i8, %y: i8) -> (i8, i1, i8, i8, i8) {
      %sum, %carry = arith.addui_extended %x, %y : i8, i1
      %low, %signed = arith.mulsi_extended %x, %y : i8
      %same, %unsigned = arith.mului_extended %x, %y : i8
      return %sum, %carry, %low, %signed, %unsigned : i8, i1, i8, i8, i8
    })",
                        {scalar(200), scalar(100)}),
              ElementsAre(44, 1, 0x20, 0xEA, 0x4E));
}

TEST(Arithmetic, NumberMinAndMaxIgnoreNaN) {
  constexpr int64_t kTwo = 0x40000000;
  EXPECT_THAT(resultsOf(R"(
    func.func @main(%x: f32, %nan: f32) -> (f32, f32) {
      %min = arith.minnumf %x, %nan : f32
      %max = arith.maxnumf %nan, %x : f32
      return %min, %max : f32, f32
    })",
                        {scalar(kTwo), scalar(0x7FC00000)}),
              ElementsAre(kTwo, kTwo));
}

TEST(Arithmetic, ClassifiesInTheOperandsOwnFormat) {
  // A denormal f16 is a normal double.
  EXPECT_THAT(resultsOf(R"(
    func.func @main(%x: f16) -> (i1, i1, i1, i1) {
      %normal = math.isnormal %x : f16
      %finite = math.isfinite %x : f16
      %nan = math.isnan %x : f16
      %inf = math.isinf %x : f16
      return %normal, %finite, %nan, %inf : i1, i1, i1, i1
    })",
                        {scalar(1)}),
              ElementsAre(0, 1, 0, 0));
}

} // namespace
} // namespace multiramp::interp
