// The interpreter finds a subscript out of bounds by running into it. On random
// nests with monotone subscripts, the checks must refuse just those calls.

#include "multiramp/Passes/InsertChecks.h"
#include "test/Unit/Interpreter/Fixture.h"

#include "mlir/Pass/PassManager.h"
#include "llvm/Support/FormatVariadic.h"

#include <random>

namespace multiramp::interp {
namespace {

constexpr int scalarCount = 6;

class Generator {
public:
  explicit Generator(unsigned seed) : random(seed) {}

  int64_t pick(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random() % (high - low + 1));
  }

  /// Stores through `%a` from inside two loops. %s0 to %s5 are arguments.
  std::string makeProgram() {
    std::string buffer = "%a", type = "memref<?xi32>";
    if (pick(0, 2) == 0) {
      std::string offset = operand(0, 3), step = positive();
      type = "memref<6xi32, strided<[?], offset: ?>>";
      buffer = define(llvm::formatv(
          "memref.subview %a[{0}] [6] [{1}] : memref<?xi32> to {2}", offset,
          step, type));
    }
    for (const char *variable : {"%i", "%j"}) {
      std::string lower = operand(-1, 2), upper = operand(0, 6);
      std::string step = positive();
      text += llvm::formatv("scf.for {0} = {1} to {2} step {3} {{\n", variable,
                            lower, upper, step);
    }
    std::string subscript = makeSubscript();
    for (int64_t tap = pick(0, 2); tap >= 0; --tap) {
      std::string at = binary("addi", subscript, constant(pick(0, 3)));
      text += llvm::formatv("memref.store %one, {0}[{1}] : {2}\n", buffer, at,
                            type);
    }
    return "func.func @main(%a: memref<?xi32>, %s0: index, %s1: index, "
           "%s2: index, %s3: index, %s4: index, %s5: index) {\n"
           "%one = arith.constant 1 : i32\n" +
           text + "}\n}\nreturn\n}\n";
  }

private:
  std::string define(const std::string &op) {
    std::string name = "%v" + std::to_string(names++);
    text += name + " = " + op + "\n";
    return name;
  }
  std::string constant(int64_t value) {
    return define(llvm::formatv("arith.constant {0} : index", value));
  }
  std::string binary(const char *op, const std::string &lhs,
                     const std::string &rhs) {
    return define(llvm::formatv("arith.{0} {1}, {2} : index", op, lhs, rhs));
  }
  std::string argument() {
    return "%s" + std::to_string(pick(0, scalarCount - 1));
  }
  std::string operand(int64_t low, int64_t high) {
    return pick(0, 1) ? argument() : constant(pick(low, high));
  }
  std::string positive() {
    return pick(0, 2) ? constant(pick(1, 3))
                      : binary("maxsi", argument(), constant(1));
  }

  std::string makeSubscript() {
    bool divides = pick(0, 3) == 0;
    std::string sum = operand(0, 8);
    for (const char *variable : {"%i", "%j"}) {
      // The sign of a factor inside a quotient has to be known.
      std::string factor = divides ? constant(pick(0, 3)) : operand(-2, 2);
      sum = binary("addi", sum, binary("muli", variable, factor));
    }
    return divides && text.find("subview") == std::string::npos
               ? binary("floordivsi", sum, constant(pick(2, 4)))
               : sum;
  }

  std::mt19937 random;
  std::string text;
  int names = 0;
};

mlir::OwningOpRef<mlir::ModuleOp> addChecks(mlir::ModuleOp original) {
  mlir::OwningOpRef<mlir::ModuleOp> module = original.clone();
  mlir::PassManager passes(&sharedContext());
  passes.addPass(createInsertChecksPass());
  EXPECT_TRUE(succeeded(passes.run(*module)));
  return module;
}

TEST(CallChecks, RefuseExactlyTheCallsThatGoOutOfBounds) {
  int accepted = 0, refused = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    Generator generator(seed);
    std::string text = generator.makeProgram();
    mlir::OwningOpRef<mlir::ModuleOp> original = parse(text);
    ASSERT_TRUE(original);
    mlir::OwningOpRef<mlir::ModuleOp> checked = addChecks(*original);

    for (int call = 0; call < 12; ++call) {
      std::vector<int32_t> expected(generator.pick(0, 30)), actual = expected;
      std::vector<Argument> arguments = {arrayOf(expected)};
      for (int k = 0; k < scalarCount; ++k)
        arguments.emplace_back(scalar(generator.pick(-1, 5)));
      std::string fault = interpret(*original, arguments).error;
      arguments.front() = arrayOf(actual);
      std::string refusal = interpret(*checked, arguments).error;

      SCOPED_TRACE(llvm::formatv("{0}call {1}: {2}", text, call, fault).str());
      if (fault.empty()) {
        ASSERT_EQ(refusal, "");
        ASSERT_EQ(actual, expected);
        ++accepted;
      } else {
        ASSERT_THAT(refusal, HasSubstr("'mr.check'"));
        ASSERT_THAT(actual, testing::Each(0));
        ++refused;
      }
    }
  }
  EXPECT_GT(accepted, 300);
  EXPECT_GT(refused, 300);
}

} // namespace
} // namespace multiramp::interp
