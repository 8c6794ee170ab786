// The interpreter finds a mistake by running into it. With the checks in place,
// a check must stop each such call first, and must stop no other. The programs
// are random nests with every kind of subscript and guard that the prover
// reads.

#include "multiramp/Passes/InsertChecks.h"
#include "test/Unit/Interpreter/Fixture.h"

#include "mlir/Pass/PassManager.h"
#include "llvm/Support/FormatVariadic.h"

#include <random>

namespace multiramp::interp {
namespace {

class NestWriter {
public:
  explicit NestWriter(unsigned seed) : random(seed) {}

  int64_t pick(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random() % (high - low + 1));
  }

  /// Stores to %a, from inside loops and branches.
  std::string makeProgram() {
    std::string zero = constant(0);
    size = define("memref.dim %a, " + zero + " : memref<?xi32>");
    other = define("memref.dim %data, " + zero + " : memref<?xi32>");
    std::string ends;
    for (int64_t depth = pick(1, 3); depth > 0; --depth, ends += "}\n")
      if (counters.empty() || pick(0, 2) != 0)
        openLoop();
      else
        openBranch();
    std::string subscript = expression(3);
    if (pick(0, 2) == 0) {
      openBranch(subscript);
      ends += "}\n";
    }
    for (int64_t tap = pick(0, 1); tap >= 0; --tap) {
      std::string at = binary("addi", subscript, constant(tap * pick(-2, 2)));
      text += "memref.store %one, %a[" + at + "] : memref<?xi32>\n";
    }
    return "func.func @main(%a: memref<?xi32>, %data: memref<?xi32>, "
           "%s0: index, %s1: index) {\n%one = arith.constant 1 : i32\n" +
           text + ends + "return\n}\n";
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
  const char *oneOf(std::initializer_list<const char *> choices) {
    return choices.begin()[pick(0, std::ssize(choices) - 1)];
  }

  std::string invariant() {
    switch (pick(0, 5)) {
    case 0:
      return size;
    case 1:
      return other;
    case 2:
      return binary("subi", size, constant(pick(1, 2)));
    case 3:
      return oneOf({"%s0", "%s1"});
    default:
      return constant(pick(0, 4));
    }
  }
  std::string counter() { return counters[pick(0, std::ssize(counters) - 1)]; }

  std::string compare(const std::string &lhs) {
    const char *predicate = oneOf(
        {"slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge", "eq", "ne"});
    std::string rhs = expression(pick(0, 3) == 0);
    return define(
        llvm::formatv("arith.cmpi {0}, {1}, {2} : index", predicate, lhs, rhs));
  }

  std::string expression(int64_t depth) {
    if (depth == 0)
      return pick(0, 2) == 0 ? invariant() : counter();
    std::string lhs = expression(pick(0, depth - 1));
    switch (pick(0, 9)) {
    case 0:
    case 1: {
      std::string rhs = expression(depth - 1);
      return binary(oneOf({"addi", "addi", "subi"}), lhs, rhs);
    }
    case 2:
      return binary("muli", lhs, invariant());
    case 3:
    case 4: {
      std::string rhs = expression(pick(0, depth - 1));
      return binary(oneOf({"minsi", "maxsi", "minsi", "maxsi", "minui", "maxui",
                           "andi", "ori", "xori"}),
                    lhs, rhs);
    }
    case 5: {
      std::string rhs = pick(0, 1) ? constant(pick(1, 4)) : invariant();
      return binary(oneOf({"divsi", "divui", "remsi", "remui", "floordivsi",
                           "ceildivsi", "ceildivui"}),
                    lhs, rhs);
    }
    case 6: {
      std::string amount = constant(pick(0, 2));
      return binary(oneOf({"shli", "shrsi", "shrui"}), lhs, amount);
    }
    case 7: {
      std::string condition = compare(lhs), rhs = expression(depth - 1);
      return define(llvm::formatv("arith.select {0}, {1}, {2} : index",
                                  condition, lhs, rhs));
    }
    case 8: {
      std::string type = oneOf({"i32", "i32", "i8"});
      lhs = define("arith.index_cast " + lhs + " : index to " + type);
      lhs = define("arith.addi " + lhs + ", " + lhs + " : " + type);
      return define(llvm::formatv("arith.{0} {1} : {2} to index",
                                  oneOf({"index_cast", "index_castui"}), lhs,
                                  type));
    }
    default:
      lhs = define("memref.load %data[" + constant(0) + "] : memref<?xi32>");
      return define("arith.index_cast " + lhs + " : i32 to index");
    }
  }

  /// Bounds are clamped where an argument could make the loop endless.
  std::string bound() {
    std::string value =
        counters.empty() || pick(0, 1) ? invariant() : counter();
    if (!value.starts_with("%s"))
      return value;
    value = binary("minsi", value, constant(9));
    return binary("maxsi", value, constant(-3));
  }

  void openLoop() {
    std::string lower = pick(0, 1) ? constant(0) : bound(), upper = bound();
    std::string step = constant(pick(0, 2) ? 1 : pick(2, 3));
    counters.push_back("%i" + std::to_string(counters.size()));
    text += llvm::formatv("scf.for {0} = {1} to {2} step {3} {{\n",
                          counters.back(), lower, upper, step);
  }

  void openBranch(const std::string &about = "") {
    auto makeTest = [&] {
      return compare(about.empty() ? expression(1) : about);
    };
    std::string condition = makeTest();
    if (pick(0, 1)) {
      std::string second = makeTest();
      condition = define(llvm::formatv("arith.{0} {1}, {2} : i1",
                                       oneOf({"andi", "andi", "ori"}),
                                       condition, second));
    }
    text += "scf.if " + condition + (pick(0, 3) ? " {\n" : " {\n} else {\n");
  }

  std::mt19937 random;
  std::string text, size, other;
  std::vector<std::string> counters;
  int names = 0;
};

TEST(Checks, FailExactlyTheCallsThatMakeAMistake) {
  constexpr int64_t hostile[] = {INT64_MAX, INT64_MIN, int64_t{1} << 62,
                                 int64_t{1} << 32, int64_t{1} << 30};
  int accepted = 0, refused = 0, stopped = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    NestWriter writer(seed);
    std::string text = writer.makeProgram();
    mlir::OwningOpRef<mlir::ModuleOp> original = parse(text);
    ASSERT_TRUE(original);
    mlir::OwningOpRef<mlir::ModuleOp> checked = original->clone();
    mlir::PassManager passes(&sharedContext());
    passes.addPass(createInsertChecksPass());
    ASSERT_TRUE(succeeded(passes.run(*checked))) << text;

    for (int call = 0; call < 16; ++call) {
      std::vector<int32_t> expected(writer.pick(0, 12)), actual = expected;
      std::vector<int32_t> data(writer.pick(1, 12));
      data.front() = static_cast<int32_t>(writer.pick(-1, 12));
      std::vector<Argument> arguments = {arrayOf(expected), arrayOf(data)};
      for (int k = 0; k < 2; ++k)
        arguments.emplace_back(scalar(writer.pick(0, 5) == 0
                                          ? hostile[writer.pick(0, 4)]
                                          : writer.pick(-2, 8)));
      std::string fault = interpret(*original, arguments).error;
      arguments.front() = arrayOf(actual);
      std::string failure = interpret(*checked, arguments).error;

      SCOPED_TRACE(
          llvm::formatv("seed {0}, call {1}: {2}\n{3}", seed, call, fault, text)
              .str());
      if (fault.empty()) {
        ASSERT_EQ(failure, "");
        ASSERT_EQ(actual, expected);
        ++accepted;
      } else if (fault.find("overflow") == std::string::npos) {
        // Compiled code lets an index wrap, and checks the subscript that
        // results. The interpreter stops at it.
        ASSERT_THAT(failure, HasSubstr("'mr.check'"));
        ++(actual == expected ? stopped : refused);
      }
    }
  }
  EXPECT_GT(accepted, 3000);
  EXPECT_GT(stopped, 500);
  EXPECT_GT(refused, 200);
}

} // namespace
} // namespace multiramp::interp
