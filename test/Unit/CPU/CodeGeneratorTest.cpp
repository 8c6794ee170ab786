// The code generator leaves passes out by name, and a new LLVM may rename them.

#include "codegen/CPU/CodeGenerator.h"
#include "codegen/Common/CodeGenPipeline.h"
#include "test/Unit/Results.h"

#include <gmock/gmock.h>

using namespace multiramp;
using namespace multiramp::test;

static constexpr auto objectFile = llvm::CodeGenFileType::ObjectFile;

TEST(CodeGenerator, FindsEachPassThatItLeavesOut) {
  for (const char *name : {"x86-64", "icelake-server", "neoverse-n1"}) {
    auto generator = must(cpu::CodeGenerator::create(must(lookupTarget(name))));
    auto pipeline = must(generator->createPipeline(objectFile));
    for (llvm::StringRef pass : pipeline->getUnmatchedNames())
      ADD_FAILURE() << "LLVM runs no pass '" << pass.str() << "' for " << name;
  }
}

TEST(CodeGenerator, NoticesANameThatNoPassHas) {
  auto generator = must(cpu::CodeGenerator::create(must(lookupTarget("host"))));
  auto pipeline =
      must(CodeGenPipeline::create(generator->getMachine(), objectFile,
                                   {.removed = {"shrink-wrap", "renamed"}}));
  EXPECT_THAT(pipeline->getUnmatchedNames(), testing::ElementsAre("renamed"));
}
