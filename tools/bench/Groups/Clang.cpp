// Files of test/Kernels, beside clang on the same loops.

#include "tools/bench/Peers/Clang.h"
#include "lib/Support/Errors.h"
#include "tools/bench/Groups/Groups.h"
#include "tools/bench/Peers/Processor.h"
#include "tools/bench/System.h"
#include "tools/bench/Text.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <regex>

using namespace multiramp;
using namespace multiramp::bench;

namespace {

constexpr const char *kSizesFile = "tools/bench/sizes.txt";
constexpr const char *kKernelsFolder = "test/Kernels";

/// A line of the sizes file.
struct Size {
  std::string words;
  std::vector<std::string> options;
};

Result<std::map<std::string, Size>> readSizes() {
  MULTIRAMP_LET(file, readSource(kSizesFile));
  std::map<std::string, Size> sizes;
  for (const std::string &line : splitAt('\n', file.bytes)) {
    if (line.empty() || line.starts_with('#'))
      continue;
    std::vector<std::string> parts = splitAt('|', line);
    parts.resize(3);
    for (const std::string &name : splitWords(parts[0]))
      sizes[name] = {parts[1], splitWords(parts[2])};
  }
  return sizes;
}

const Size *findSize(const std::map<std::string, Size> &sizes,
                     const std::string &kernel) {
  for (const auto &[name, size] : sizes)
    if (name == kernel || (name.ends_with('*') &&
                           kernel.starts_with(name.substr(0, name.size() - 1))))
      return &size;
  return nullptr;
}

/// The folder "bench" has small copies of kernels that are rows of their own,
/// "ops" has no workloads, and "loops" is a section of its own.
Result<std::map<std::string, Source>> readKernelsWithRequests() {
  namespace fs = std::filesystem;
  std::map<std::string, Source> kernels;
  std::error_code failure;
  for (const auto &file : fs::recursive_directory_iterator(
           getSourcePath(kKernelsFolder), failure)) {
    const fs::path &path = file.path();
    fs::path folder = path.parent_path().filename();
    if (path.extension() != ".mlir" || folder == "bench" || folder == "ops" ||
        folder == "loops")
      continue;
    MULTIRAMP_LET(source, readSource(path));
    if (source.bytes.find("mr.vectorize") != std::string::npos)
      kernels[path.stem()] = source;
  }
  if (failure)
    return makeError("cannot list {}: {}", kKernelsFolder, failure.message());
  return kernels;
}

Result<void> compareWithClang(Suite &suite, Source source, const Size &size,
                              const std::string &target = "host") {
  Match match = {Unit::microseconds(), 0.95, {}, 0.25};
  bool restores = false;
  tools::Tolerance tolerance;
  for (const std::string &option : size.options) {
    size_t arrow = option.find("=>");
    std::string from = replaceAll(option.substr(0, arrow), "~", " ");
    if (option == "restore")
      restores = true;
    else if (option == "rounds")
      tolerance.relative = 1e-5;
    else if (option == "gains")
      match.goal = 1.5;
    else if (option == "tiny")
      match = {Unit::nanoseconds(), std::nullopt, {}, 0.1};
    else if (arrow != std::string::npos &&
             source.bytes.find(from) != std::string::npos)
      source.bytes = replaceAll(source.bytes, from,
                                replaceAll(option.substr(arrow + 2), "~", " "));
    else
      return makeError("'{}' in {} does not apply", option, kSizesFile);
  }
  MULTIRAMP_LET(ours, compileNatively(source, target));
  MULTIRAMP_LET(operands, Operands::make(ours.signature, size.words));
  MULTIRAMP_LET(clang, bindClang(suite, source, operands, target));
  match.contenders = {ours.code.bind(kOurName, operands), clang};
  MULTIRAMP_TRY(operands.checkAgreement(match.contenders, tolerance));
  if (restores)
    for (Contender &contender : match.contenders)
      contender.prepare = neverFails([&] { operands.restore(); });
  return suite.play(match);
}

} // namespace

Result<void> bench::addClang(Suite &suite) {
  suite.startSection(
      "Beside Clang",
      "Each file of `test/Kernels` that has a request, but for those in "
      "`bench` and `ops`, at its size in\n`tools/bench/sizes.txt`, on one "
      "thread. Those in nanoseconds cannot be made to run for 10 us, and have "
      "no goal.");
  MULTIRAMP_LET(sizes, readSizes());
  MULTIRAMP_LET(kernels, readKernelsWithRequests());
  for (const auto &kernel : kernels)
    MULTIRAMP_TRY(suite.addRow("clang/" + kernel.first, [&] {
      const Size *size = findSize(sizes, kernel.first);
      return size ? compareWithClang(suite, kernel.second, *size)
                  : suite.skip(fmt::format("it has no line in {}", kSizesFile));
    }));
  return {};
}

Result<void> bench::addLoops(Suite &suite) {
  suite.startSection(
      "Loops that are hard to vectorize",
      "The files of `test/Kernels/loops` with their requests taken off, at "
      "their sizes in `tools/bench/sizes.txt`,\non one thread. Rows in "
      "`loops-avx2` are compiled for `x86-64-v3`, by Clang too.");
  MULTIRAMP_LET(sizes, readSizes());
  const std::regex request(R"(( attributes)? \{mr\.vectorize[^}]*\})");
  for (const std::string target : {"host", "x86-64-v3"}) {
    for (const auto &row : sizes) {
      std::string file = row.first.substr(0, row.first.find('.'));
      Result<Source> source =
          readSource(fmt::format("{}/loops/{}.mlir", kKernelsFolder, file));
      if (!source)
        continue;
      source->bytes = std::regex_replace(source->bytes, request, "");
      std::string name =
          (target == "host" ? "loops/" : "loops-avx2/") + row.first;
      MULTIRAMP_TRY(suite.addRow(name, [&] {
        return target == "host" || findAvx2Intrinsics()
                   ? compareWithClang(suite, *source, row.second, target)
                   : suite.skip("this processor lacks AVX2");
      }));
    }
  }
  return {};
}
