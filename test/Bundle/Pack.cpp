// Writes a bundle's artifacts and cases.

#include "test/Bundle/Bundle.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "multiramp/JIT.h"
#include "tools/Common/CommandLine.h"

#include <sstream>

using namespace multiramp;
using namespace multiramp::test;
using namespace multiramp::tools;

namespace {

/// Larger cases are left out, to keep the bundle easy to copy.
constexpr size_t maxCaseBytes = size_t{4} << 20;

size_t countCaseBytes(const Case &example) {
  size_t bytes = 0;
  for (const Output &output : example.expected)
    bytes += 2 * output.array.bytes.size();
  return bytes;
}

class Packer {
public:
  Packer(const std::string &folder, std::span<const std::string> targets)
      : bundle(folder), targets(targets) {}

  Result<void> pack() const {
    MULTIRAMP_TRY(compile(
        emptyKernelName,
        {"gpu.module @m { gpu.func @empty() kernel { gpu.return } }"}, ""));
    for (const std::string &name : findKernels()) {
      MULTIRAMP_LET(source, readKernel(name));
      MULTIRAMP_TRY(packKernel(name, source));
    }
    for (const auto &file :
         std::filesystem::directory_iterator(MULTIRAMP_GPU_KERNELS)) {
      if (file.path().extension() != ".mlir")
        continue;
      MULTIRAMP_LET(text, readFile(file.path()));
      MULTIRAMP_TRY(packKernel(gpuKernelPrefix + file.path().stem().string(),
                               {text, file.path().filename()}));
    }
    for (const auto &file :
         std::filesystem::directory_iterator(MULTIRAMP_CONFORMANCE_KERNELS))
      MULTIRAMP_TRY(packConformanceFile(file.path()));
    return {};
  }

private:
  Result<void> compile(const std::string &name, const Source &source,
                       const std::string &entry) const {
    for (const std::string &target : targets) {
      Result<Artifact> artifact = jit.compile(source, target, {.entry = entry});
      if (!artifact)
        return makeError("{} for {}: {}", name, target,
                         artifact.error().message);
      MULTIRAMP_TRY(bundle.addArtifact(target, name, *artifact));
    }
    return {};
  }

  Result<void> packKernel(const std::string &name, const Source &source) const {
    MULTIRAMP_LET(cases, interpretCases(source));
    std::erase_if(cases, [](const Case &example) {
      return countCaseBytes(example) > maxCaseBytes;
    });
    if (!cases.empty())
      MULTIRAMP_TRY(bundle.addCases(name, cases));
    return compile(name, source, "");
  }

  Result<void> packConformanceKernel(const TestKernel &kernel) const {
    MULTIRAMP_LET(source, readTestKernel(kernel));
    return compile(getArtifactName(kernel), source, kernel.entry);
  }

  Result<void> packConformanceFile(const std::filesystem::path &path) const {
    MULTIRAMP_LET(text, readFile(path));
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      size_t at = line.find(".func @");
      if (at == std::string::npos)
        continue;
      at = line.find('@', at) + 1;
      TestKernel kernel = {path.stem(), line.substr(at, line.find('(') - at)};
      MULTIRAMP_TRY(packConformanceKernel(kernel));
      if (line.find("$T") == std::string::npos)
        continue;
      // Not every type makes a valid program. If the suite asks for one that is
      // missing, its test fails.
      for (ElementType type : kAllTypes)
        (void)packConformanceKernel({kernel.file, kernel.entry, type});
    }
    return {};
  }

  JIT jit;
  Bundle bundle;
  std::span<const std::string> targets;
};

Result<void> pack(const CommandLine &line) {
  if (line.files.size() < 2)
    return makeError("give a folder and at least one target");
  return Packer(line.files.front(), std::span(line.files).subspan(1)).pack();
}

} // namespace

int main(int argc, char **argv) {
  return runTool(
      {"pack-bundle", "usage: pack-bundle FOLDER TARGET...", {}, pack}, argc,
      argv);
}
