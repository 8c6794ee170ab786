// Programs past a limit are refused, and those just within it compile. Each
// runs in a process of its own, with caps on its time, memory and stack.

#include "test/Unit/BadInput/Programs.h"

#include "multiramp/IR/Dialect.h"
#include "multiramp/IR/ModuleSource.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/thread.h"

#include <fmt/format.h>

#include <pthread.h>
#include <sys/resource.h>

using namespace multiramp;
using namespace multiramp::test;

namespace {

#ifdef MULTIRAMP_SANITIZED
constexpr rlim_t slowdown = 30, memoryCap = RLIM_INFINITY;
constexpr size_t stackBytes = 16 << 20;
#else
constexpr rlim_t slowdown = 1, memoryCap = rlim_t{2} << 30;
constexpr size_t stackBytes = 1 << 20;
#endif

/// `pattern` for each number below `count` as {0}, with the next as {1}.
std::string repeat(int count, std::string_view pattern) {
  std::string text;
  for (int n = 0; n < count; ++n)
    text += fmt::format(fmt::runtime(pattern), n, n + 1);
  return text;
}

/// Prints the error, or "compiled", and exits. The seconds are the processor's.
void compileUnderCaps(Source source, rlim_t seconds) {
  rlimit time = {seconds * slowdown, seconds * slowdown};
  rlimit memory = {memoryCap, memoryCap};
  setrlimit(RLIMIT_CPU, &time);
  setrlimit(RLIMIT_AS, &memory);
  auto compile = [](void *program) -> void * {
    auto artifact = JIT({.cache = false})
                        .compile(*static_cast<Source *>(program), "x86-64-v3");
    fmt::print(stderr, "{}", artifact ? "compiled" : artifact.error().message);
    std::_Exit(0);
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  pthread_t thread;
  if (pthread_create(&thread, &attributes, compile, &source) == 0)
    pthread_join(thread, nullptr);
}

void expectRefusal(const Source &source, const std::string &reason) {
  EXPECT_EXIT(compileUnderCaps(source, 2), testing::ExitedWithCode(0), reason);
}

void expectCompiled(const Source &source) {
  EXPECT_EXIT(compileUnderCaps(source, 30), testing::ExitedWithCode(0),
              "^compiled$");
}

const std::string update = "%v = memref.load %x[%i0] : $X "
                           "%w = arith.addi %v, %one : i32 "
                           "memref.store %w, %x[%i0] : $X\n";

Source nestLoops(int depth) {
  return makeProgram(repeat(depth, "scf.for %i{0} = %c0 to %n step %c1 {{\n") +
                     update + repeat(depth - 1, "}}") + "} {mr.vectorize = 4}");
}

TEST(LimitsDeathTest, Depth) {
  expectCompiled(nestLoops(253));
  expectRefusal(nestLoops(254), "deeper than the limit of 256");
  expectRefusal(makeProgram("scf.forall (%i" + repeat(2000, ", %i{0}") +
                            ") in (2" + repeat(2000, ", 2") + ") {}"),
                "limit of 256 induction variables");
}

TEST(LimitsDeathTest, AffineOperators) {
  auto sum = [](int terms) {
    return makeProgram("affine.store %one, %x[symbol(%n)" +
                       repeat(terms, " floordiv 2 + symbol(%k)") + "] : $X");
  };
  expectCompiled(sum(512));
  expectRefusal(sum(100000), "more operators than the limit of 1024");
}

TEST(LimitsDeathTest, LongNumbersAndShapes) {
  auto constant = [](const std::string &number) {
    return makeProgram("%r = arith.constant " + number + " : i32");
  };
  expectCompiled(constant(std::string(1024, '0')));
  const char *reason = "longer than the limit of 1024 characters";
  expectRefusal(constant(std::string(50000, '3')), reason);
  expectRefusal(constant("0x" + std::string(50000, 'F')), reason);
  expectRefusal(makeProgram("%r = memref.alloc() : memref<?" +
                            repeat(500000, "x1") + "xi32>"),
                reason);
}

TEST(LimitsDeathTest, Aliases) {
  expectRefusal({"#a0 = 0\n" + repeat(100000, "#a{1} = [#a{0}]\n")},
                "deeper than the limit of 256");
  expectRefusal({"!t0 = i1\n" + repeat(100, "!t{1} = tuple<!t{0}, !t{0}>\n") +
                 "func.func @f(%x: !t100) { return }"},
                "an alias stands for more than the limit");
}

/// Calls `use` with a module, on a stack that is deep enough to parse any here.
void withModule(const Source &source,
                const std::function<void(mlir::ModuleOp)> &use) {
  auto run = [&] {
    mlir::DialectRegistry registry;
    registerDialects(registry);
    mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
    use(*mlir::parseSourceString<mlir::ModuleOp>(
        source.bytes, {&context, /*verifyAfterParse=*/false}));
  };
  llvm::thread(std::optional<unsigned>(1 << 30), run).join();
}

Source toBytecode(const Source &source, int64_t version = 6) {
  Source bytecode;
  withModule(source, [&](mlir::ModuleOp module) {
    mlir::BytecodeWriterConfig config;
    config.setDesiredBytecodeVersion(version);
    llvm::raw_string_ostream stream(bytecode.bytes);
    EXPECT_TRUE(succeeded(mlir::writeBytecodeToFile(module, stream, config)));
  });
  return bytecode;
}

/// As bytecode, and as a module that an embedder has built.
void expectRefusalOfOtherForms(const Source &source, const char *reason) {
  expectRefusal(toBytecode(source), reason);
  Source copy;
  withModule(source, [&](mlir::ModuleOp module) {
    llvm::thread(std::optional<unsigned>(stackBytes), [&] {
      copy = toSource(module);
    }).join();
  });
  expectRefusal(copy, reason);
}

/// `inner` inside `depth` pairs of `before` and `after`, in a small function.
Source nestInAttribute(int depth, std::string_view before,
                       const std::string &inner, std::string_view after) {
  return {"func.func @f() attributes {a = " + repeat(depth, before) + inner +
          repeat(depth, after) + "} { return }"};
}

TEST(LimitsDeathTest, DepthOfBytecode) {
  const char *reason = "brackets are nested deeper than the limit of 256";
  expectCompiled(toBytecode(nestLoops(253)));
  expectRefusalOfOtherForms(nestLoops(256), reason);
  expectRefusalOfOtherForms({repeat(4000, "module {{") + repeat(4000, "}}")},
                            reason);
  for (int64_t version = 0; version < 6; ++version) {
    expectCompiled(toBytecode(nestLoops(2), version));
    expectRefusal(toBytecode(nestLoops(300), version), reason);
  }

  const std::tuple<const char *, const char *, const char *> nests[] = {
      {"[", "1", "]"},
      {"{{k = ", "1", "}}"},
      {"tuple<i1, ", "i1", ">"},
      {"(i1) -> (", "i1", ")"},
      {"memref<2x", "i1", ">"},
      {"tensor<2xi1, ", "i1", ">"},
      {"distinct[{0}]<", "1", ">"}};
  for (auto [before, inner, after] : nests) {
    SCOPED_TRACE(before);
    expectCompiled(toBytecode(nestInAttribute(250, before, inner, after)));
    expectRefusalOfOtherForms(nestInAttribute(1000, before, inner, after),
                              reason);
  }
  for (const char *location :
       {R"(callsite("f" at #l{0}))", R"("n"(#l{0}))", "fused<{0}>[#l{0}]"})
    expectRefusalOfOtherForms(
        {"#l0 = loc(\"f\":1:1)\n" +
         repeat(4000, std::string("#l{1} = loc(") + location + ")\n") +
         "func.func @f() { return loc(#l4000) }"},
        reason);
}

TEST(LimitsDeathTest, ExpressionsAndAliasesInBytecode) {
  std::string sum = "d0" + repeat(5000, " floordiv 2 + s0");
  for (const std::string &attribute :
       {"affine_map<(d0)[s0] -> (" + sum + ")>",
        "affine_set<(d0)[s0] : (" + sum + " >= 0)>"})
    expectRefusalOfOtherForms(nestInAttribute(0, "", attribute, ""),
                              "more operators than the limit of 1024");
  expectRefusal(
      toBytecode({"!t0 = i1\n" + repeat(28, "!t{1} = tuple<!t{0}, !t{0}>\n") +
                  "func.func @f(%x: !t28) { return }"}),
      "a type stands for more than the limit");
}

TEST(Limits, BytecodeThatIsCutShort) {
  std::string whole = toBytecode(nestLoops(2)).bytes;
  JIT jit({.cache = false});
  for (size_t size = 4; size < whole.size(); ++size)
    EXPECT_FALSE(jit.compile({whole.substr(0, size)}, "x86-64-v3")) << size;
  EXPECT_ERROR(jit.compile({whole.substr(0, 40)}, "x86-64-v3"), "truncated");
}

TEST(LimitsDeathTest, Size) {
  expectRefusal({"func.func @f() {" + repeat(1000000, "%{0} = ub.poison:i1\n")},
                "more than the limit of 1000000 ops");
  expectRefusal(
      makeProgram("%m = ub.poison : memref<" + repeat(65, "1x") + "i8>"),
      "limit of 64 dimensions");
  expectRefusal(makeProgram("scf.index_switch %n " +
                            repeat(1025, "case {0} {{ scf.yield }}\n") +
                            "default {}"),
                "limit of 1024 cases");
}

/// Functions of which each has `body`, in which @f{0} is the one before.
Source chainCalls(int count, const std::string &body) {
  return makeProgram(fmt::format("call @f{}(%n) : (index) -> ()", count),
                     "func.func private @f0(%n: index) { return }\n" +
                         repeat(count, "func.func private @f{1}(%n: index) {{" +
                                           body + " return }}\n"));
}

TEST(LimitsDeathTest, Inlining) {
  std::string call = " func.call @f{0}(%n) : (index) -> () ";
  expectCompiled(chainCalls(250, call));
  expectRefusal(chainCalls(10000, call), "deeper than the limit of 256");
  expectRefusal(chainCalls(60, call + call), "limit of 1000000 ops");
  expectRefusal(chainCalls(200, repeat(200, "scf.execute_region {{{{") + call +
                                    repeat(200, " scf.yield }}}}")),
                "nests regions deeper than the limit of 256");
}

TEST(LimitsDeathTest, ManyBranchesInOneBlock) {
  expectCompiled(makeProgram(repeat(
      2000, "%p{0} = arith.constant {0} : index "
            "%v{0} = memref.load %x[%p{0}] : $X "
            "%t{0} = arith.cmpi eq, %v{0}, %one : i32 "
            "scf.if %t{0} {{ memref.store %one, %a[%n, %p{0}] : $A }}\n")));
}

TEST(LimitsDeathTest, LanesTimesStatements) {
  auto loop = [](int lanes, int statements) {
    return makeProgram(
        "scf.parallel (%i) = (%c0) to (%n) step (%c1) {\n"
        "%v = memref.load %a[%i, %k] : $A %f0 = arith.sitofp %v : i32 to f32" +
        repeat(statements, "\n%f{1} = math.exp %f{0} : f32") +
        fmt::format("\n%w = arith.fptosi %f{} : f32 to i32 "
                    "memref.store %w, %x[%i] : $X }} {{mr.vectorize = {}}}",
                    statements, lanes));
  };
  expectCompiled(loop(65536, 1));
  expectCompiled(loop(65536, 100));
  expectCompiled(loop(65537, 1));
  expectRefusal(
      makeProgram("%r = mr.ramp %n [1] : vector<65536xindex>\n"
                  "%v0 = mr.load %x[%r] : $X[vector<65536xindex>], "
                  "vector<65536xi32>\n" +
                  repeat(1000, "%v{1} = arith.muli %v{0}, %v0 : "
                               "vector<65536xi32>\n") +
                  "mr.store %v1000, %x[%r] : $X[vector<65536xindex>], "
                  "vector<65536xi32>"),
      "adds more than the limit of 1000000 ops");
}

} // namespace
