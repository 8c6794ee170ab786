// From text to a callable kernel, in a process that has compiled before.

#include "lib/Support/Errors.h"
#include "tools/bench/Groups/Groups.h"
#include "tools/bench/Peers/Clang.h"
#include "tools/bench/Peers/Halide/Halide.h"
#include "tools/bench/Text.h"

using namespace multiramp;
using namespace multiramp::bench;

namespace {

/// Checks the code against Clang's, and gives what compiles it again.
Result<Action> prepareCompile(Suite &suite, const Source &source) {
  MULTIRAMP_LET(words, findCase(source));
  MULTIRAMP_LET(ours, compileNatively(source));
  MULTIRAMP_LET(operands, Operands::make(ours.signature, words));
  MULTIRAMP_LET(clang, bindClang(suite, source, operands));
  MULTIRAMP_TRY(operands.checkAgreement(
      std::array{ours.code.bind(kOurName, operands), clang}));
  MULTIRAMP_LET(device, Device::open("cpu"));
  return Action([source, device]() -> Result<void> {
    MULTIRAMP_TRY(getJIT().compile(source, device));
    return {};
  });
}

Result<void> compareWithHalide(Suite &suite, const std::string &kernel) {
  bool isHuge = kernel == "sgemm_16x16x16";
  MULTIRAMP_LET(source, readKernel(kernel));
  MULTIRAMP_LET(ours, prepareCompile(suite, source));
  Match match = {Unit::milliseconds(), isHuge ? 10 : 2, {{kOurName, ours}}, 2};
  if (const HalidePeer *halide = findHalide(suite)) {
    HalideProgram nested = listNestedPrograms(kernel).front();
    MULTIRAMP_LET(best, readBestProgram(nested.problem));
    match.contenders.push_back(
        {"Halide, nested", [=] { return halide->compileInProcess(nested); }});
    match.contenders.push_back({"Halide, best",
                                [=] { return halide->compileInProcess(best); },
                                /*isRival=*/!isHuge});
  }
  return suite.play(match);
}

/// `body` may use %x, %y, %n, %c0 and %c1.
Source makeFunction(const std::string &body) {
  return {R"(// CASE: 1 rand:1000 rand:2000
func.func @scaled(%m: index, %x: memref<?xi32> {llvm.noalias},
                  %y: memref<?xi32> {llvm.noalias}) {
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%n = memref.dim %x, %c0 : memref<?xi32>
)" + body +
          "return\n}\n"};
}

/// Each statement adds an element of y, further on than the last.
Source makeChain(int statements, int lanes) {
  std::string body = "scf.parallel (%i) = (%c0) to (%n) step (%c1) {\n"
                     "%v0 = memref.load %x[%i] : memref<?xi32>\n";
  for (int n = 1; n <= statements; ++n)
    body += fmt::format(R"(%k{0} = arith.constant {2} : index
%i{0} = arith.addi %i, %k{0} : index
%y{0} = memref.load %y[%i{0}] : memref<?xi32>
%p{0} = arith.muli %v{1}, %y{0} : i32
%v{0} = arith.addi %p{0}, %y{0} : i32
)",
                        n, n - 1, 7 * n);
  return makeFunction(body +
                      fmt::format("memref.store %v{}, %x[%i] : memref<?xi32>\n"
                                  "}} {{mr.vectorize = {}}}\n",
                                  statements, lanes));
}

Result<Source> scaleLanes(int factor) { return makeChain(2, 64 * factor); }

Result<Source> scaleStatements(int factor) { return makeChain(8 * factor, 16); }

/// One loop after another.
Result<Source> scaleLoops(int factor) {
  std::string body;
  for (int n = 0; n < 2 * factor; ++n)
    body += fmt::format(R"(scf.parallel (%i) = (%c0) to (%n) step (%c1) {{
%k = arith.constant {} : index
%j = arith.addi %i, %k : index
%0 = memref.load %x[%i] : memref<?xi32>
%1 = memref.load %y[%j] : memref<?xi32>
%2 = arith.addi %0, %1 : i32
memref.store %2, %x[%i] : memref<?xi32>
}} {{mr.vectorize = 16}}
)",
                        n);
  return makeFunction(body);
}

/// The outermost and the innermost loop have requests, and every induction
/// variable is in a subscript.
Result<Source> scaleDepth(int factor) {
  int depth = 3 * factor;
  std::string body = "scf.for %s0 = %c0 to %n step %c1 {\n";
  for (int n = 1; n < depth; ++n)
    body += fmt::format("scf.for %i{0} = %c0 to %{2} step %c1 {{\n"
                        "%s{0} = arith.addi %s{1}, %i{0} : index\n",
                        n, n - 1, n + 1 < depth ? "m" : "n");
  body += fmt::format(R"(%0 = memref.load %y[%s{}] : memref<?xi32>
%1 = memref.load %x[%s0] : memref<?xi32>
%2 = arith.addi %0, %1 : i32
memref.store %2, %x[%s0] : memref<?xi32>
}} {{mr.vectorize = 4}}
)",
                      depth - 1);
  return makeFunction(body + std::string(depth - 2, '}') +
                      "} {mr.vectorize = 16}\n");
}

Result<Source> scaleTile(int factor) {
  MULTIRAMP_LET(source, readKernel("sgemm_16x16x16"));
  source.bytes = replaceAll(source.bytes, "[16, 16]",
                            fmt::format("[{}, 16]", 16 * factor));
  return source;
}

Result<void> compareSizes(Suite &suite, Result<Source> (*scale)(int)) {
  constexpr int factor = 10;
  MULTIRAMP_LET(usual, scale(1));
  MULTIRAMP_LET(large, scale(factor));
  MULTIRAMP_LET(compileUsual, prepareCompile(suite, usual));
  MULTIRAMP_LET(compileLarge, prepareCompile(suite, large));
  return suite.play(
      {Unit::milliseconds(),
       0.8,
       {{.name = "Ten times, over 10", .run = compileLarge, .work = factor},
        {"Usual", compileUsual}},
       1.5});
}

} // namespace

Result<void> bench::addCompileTime(Suite &suite) {
  suite.startSection(
      "Compile time",
      "To a callable CPU kernel, in a warm process and with no cache: from "
      "text for us, and from the\ndefinition of the `Func` for Halide. The "
      "ratio is to the schedule that compiles faster, and for\nsgemm_16x16x16 "
      "to the nested one.");
  for (std::string kernel :
       {"saxpy", "downsample", "transpose_32", "full_convolution",
        "igemm_packed", "sgemm_6x64", "sgemm_16x16x16"})
    MULTIRAMP_TRY(suite.addRow(
        "compile/" + kernel, [&] { return compareWithHalide(suite, kernel); }));

  suite.startSection(
      "Growth of compile time",
      "Programs with 64 lanes, a tile of 4,096 lanes, 8 statements, 2 loops or "
      "3 nested loops, and with ten\ntimes as many. A ratio of 1 is linear.");
  const std::pair<const char *, Result<Source> (*)(int)> axes[] = {
      {"growth/lanes", scaleLanes},
      {"growth/tile", scaleTile},
      {"growth/statements", scaleStatements},
      {"growth/loops", scaleLoops},
      {"growth/depth", scaleDepth}};
  for (const auto &axis : axes)
    MULTIRAMP_TRY(suite.addRow(
        axis.first, [&] { return compareSizes(suite, axis.second); }));
  return {};
}
