#include "test/Bundle/Bundle.h"

#include "lib/Support/Archive.h"
#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"

#include <algorithm>

namespace fs = std::filesystem;

namespace multiramp {

template <>
struct Fields<tools::Array> {
  static void visit(auto &archive, auto &array) {
    std::string bytes(reinterpret_cast<const char *>(array.bytes.data()),
                      array.bytes.size());
    archive(array.type, array.sizes, bytes);
    if constexpr (!std::is_const_v<std::remove_reference_t<decltype(array)>>) {
      auto read = std::as_bytes(std::span(bytes));
      array.bytes.assign(read.begin(), read.end());
    }
  }
};

template <>
struct Fields<tools::Input> {
  static void visit(auto &archive, auto &input) {
    archive(input.array, input.sameAs);
  }
};

template <>
struct Fields<tools::Output> {
  static void visit(auto &archive, auto &output) {
    archive(output.name, output.array);
  }
};

template <>
struct Fields<test::Case> {
  static void visit(auto &archive, auto &example) {
    archive(example.line, example.inputs, example.expected,
            example.tolerance.relative);
  }
};

} // namespace multiramp

using namespace multiramp;
using namespace multiramp::test;

static Result<void> addFile(const fs::path &path, std::string_view contents) {
  // If this fails, so does the write, which names the path.
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  return writeFile(path, contents);
}

std::string test::getArtifactName(const TestKernel &kernel) {
  return fmt::format("conformance/{}.{}.{}", kernel.file, kernel.entry,
                     toString(kernel.type));
}

Result<void> Bundle::addArtifact(const std::string &target,
                                 const std::string &name,
                                 const Artifact &artifact) const {
  return addFile(folder / "artifacts" / target / name, artifact.serialize());
}

Result<void> Bundle::addCases(const std::string &name,
                              const std::vector<Case> &cases) const {
  ArchiveWriter writer;
  writer(cases);
  return addFile(folder / "cases" / name, writer.take());
}

Result<Artifact> Bundle::getArtifact(const std::string &name,
                                     const DeviceInfo &device) const {
  std::vector<std::string> targets = {device.target};
  // The driver compiles PTX for any later chip.
  if (device.target.starts_with("sm_"))
    for (int chip = std::stoi(device.target.substr(3)); chip > 0; --chip)
      targets.push_back(fmt::format("sm_{}", chip));
  for (const std::string &target : targets)
    if (fs::exists(folder / "artifacts" / target))
      return Artifact::load(folder / "artifacts" / target / name);
  return makeError("the bundle has no code for {0}; make one with "
                   "'tools/dev gpu-bundle {0}'",
                   device.target);
}

Result<Kernel> Bundle::load(const std::string &name,
                            const Device &device) const {
  MULTIRAMP_LET(artifact, getArtifact(name, device.getInfo()));
  return device.load(std::move(artifact));
}

Result<std::vector<Case>> Bundle::getCases(const std::string &name) const {
  MULTIRAMP_LET(bytes, readFile(folder / "cases" / name));
  ArchiveReader reader(bytes);
  std::vector<Case> cases;
  reader(cases);
  if (!reader.isComplete())
    return makeError("the cases of '{}' are damaged", name);
  return cases;
}

std::vector<std::string> Bundle::listKernels() const {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto &file :
       fs::recursive_directory_iterator(folder / "cases", ignored))
    if (file.is_regular_file())
      names.push_back(file.path().lexically_relative(folder / "cases"));
  std::ranges::sort(names);
  return names;
}
