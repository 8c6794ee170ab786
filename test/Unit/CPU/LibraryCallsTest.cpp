#include "codegen/JIT/Linker.h"

#include "codegen/CPU/CodeGenerator.h"
#include "test/Unit/Results.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

using namespace multiramp;
using namespace multiramp::test;

/// Links `float f(float x)`, whose result is `expression`.
static std::shared_ptr<const LinkedCode>
linkFunction(const std::string &expression) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(
      "declare float @getpid()\n define float @f(float %x) {\n %y = " +
          expression + "\n ret float %y\n}",
      error, context);
  if (!module)
    throw std::runtime_error(error.getMessage().str());
  auto generator = must(cpu::CodeGenerator::create(must(lookupTarget("host"))));
  module->setTargetTriple(generator->getMachine().getTargetTriple());
  module->setDataLayout(generator->getMachine().createDataLayout());
  Artifact artifact;
  artifact.code =
      must(generator->emit(*module, llvm::CodeGenFileType::ObjectFile));
  return must(linkArtifact(artifact));
}

TEST(LibraryCalls, ThoseOfLLVMLink) {
  auto code = linkFunction("call float @llvm.exp2.f32(float %x)");
  EXPECT_EQ(reinterpret_cast<float (*)(float)>(must(code->lookup("f")))(3), 8);
}

TEST(LibraryCalls, OthersDoNot) {
  EXPECT_ERROR(linkFunction("call float @getpid()")->lookup("f"), "getpid");
}
