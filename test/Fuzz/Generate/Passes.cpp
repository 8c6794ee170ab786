#include "test/Fuzz/Generate/Generate.h"

#include "multiramp/Passes/Pipeline.h"

namespace multiramp::fuzz {

/// The passes that the JIT runs for `target`. The last one is left out, since
/// its math functions round unlike the interpreter's.
static std::vector<Pass> listPipeline(const std::string &target) {
  mlir::OpPassManager pipeline;
  if (!buildPipeline(pipeline, {.target = target}))
    return {{"unknown-target"}};
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  pipeline.printAsTextualPipeline(stream, /*pretty=*/true);
  std::vector<Pass> passes;
  for (llvm::StringRef line : llvm::split(printed, '\n')) {
    auto [name, options] = line.trim(" ,").split('{');
    if (name.starts_with("mr-") && name != "mr-expand-math")
      passes.push_back({name.str(), options.drop_back(!options.empty()).str()});
  }
  return passes;
}

std::vector<Pass> chooseGPUPipeline(Random &random) {
  return listPipeline(random.oneOf({"vulkan", "sm_90"}));
}

std::vector<Pass> choosePipeline(Random &random, const std::string &tuning) {
  if (random.percent(25))
    return chooseGPUPipeline(random);
  return listPipeline(
      random.oneOf({"x86-64-v2", "x86-64-v3", "x86-64-v3", "znver4",
                    "icelake-server", "neoverse-n1"}) +
      tuning);
}

std::string chooseTinyMachine(Random &random) {
  int64_t l1 = random.oneOf({256, 512, 1024, 2048, 4096});
  int64_t l2 = l1 * random.oneOf({2, 4, 8});
  int64_t l3 = l2 * random.oneOf({2, 4});
  return text("/l1=", l1, "/l2=", l2, "/l3=", l3,
              "/task-cycles=", random.oneOf({1, 16, 256}));
}

std::vector<Pass> choosePasses(Random &random) {
  if (random.percent(50))
    return choosePipeline(random, "");

  std::vector<Pass> passes = {{"mr-import"}, {"mr-simplify"}};
  std::string flattening;
  random.choose({
      {6, [] {}},
      {2, [&] { passes.push_back({"mr-plan-launches"}); }},
      {2,
       [&] {
         int groupSize = random.oneOf({4, 16});
         passes.push_back({"mr-plan-launches",
                           text("gpu=true warp-size=4 group-size=", groupSize,
                                random.percent(50) ? " shuffles=true" : "")});
         flattening = random.percent(50) ? " max-lanes=4" : "";
       }},
  });
  std::string bits = text("vector-bits=", random.oneOf({128, 256, 256, 512}));
  int registers = random.oneOf({0, 0, 4, 16, 32});
  passes.push_back({"mr-vectorize-loops",
                    text(bits, " vector-registers=", registers,
                         random.percent(50) ? " interleave=true" : "")});
  passes.push_back({"mr-simplify"});
  if (random.percent(50))
    flattening += " masked-stores=false";
  flattening += random.oneOf({"", " dots=s16s16x2", " dots=u8s8x4,s16s16x2",
                              " dots=s8s8x4,u8u8x4,u16u16x2"});
  passes.push_back({"mr-flatten-ramps", bits + flattening});
  return passes;
}

void leaveLanesToCompiler(Case &test, Random &random) {
  constexpr std::string_view opening = " {mr.vectorize";
  std::string &program = test.program;
  for (size_t at = program.find(opening); at != std::string::npos;
       at = program.find(opening, at + 1))
    if (random.percent(90))
      program.erase(at, program.find('}', at) + 1 - at);

  for (Pass &pass : test.passes)
    if (pass.name == "mr-schedule") {
      constexpr std::string_view off = "request-lanes=false";
      pass.options.replace(pass.options.find(off), off.size(),
                           kRequestLanesOption);
      return;
    }
  std::string options = text("vector-bits=", random.oneOf({128, 256, 512}));
  if (random.percent(15))
    options += text(" lanes=", random.oneOf({2, 3, 8}));
  test.passes.insert(test.passes.begin(), {kRequestLanesPass, options});
}

} // namespace multiramp::fuzz
