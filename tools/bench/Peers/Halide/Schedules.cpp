#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "tools/bench/Ours.h"
#include "tools/bench/Peers/Halide/Halide.h"
#include "tools/bench/System.h"
#include "tools/bench/Text.h"

#include <algorithm>

using namespace multiramp;
using namespace multiramp::bench;

namespace {

constexpr const char *kBestFile = "tools/bench/Peers/Halide/best.txt";

struct Space {
  std::string problem;
  Result<Source> source;
  std::vector<std::string> forms;
  std::vector<std::array<int, 3>> tiles;
};

std::vector<Space> listSpaces() {
  std::vector<Space> spaces = {
      {"sgemm",
       readKernel("sgemm_6x64"),
       {"unrolled", "packed"},
       {{64, 6, 1},
        {64, 6, 2},
        {64, 4, 1},
        {48, 8, 1},
        {32, 12, 1},
        {32, 8, 2},
        {16, 16, 1},
        {16, 6, 1},
        {24, 4, 1}}},
      {"igemm_packed",
       readKernel("igemm_packed"),
       {"unrolled"},
       {{64, 6, 4},
        {64, 4, 4},
        {48, 8, 4},
        {32, 12, 4},
        {32, 8, 4},
        {16, 6, 4},
        {16, 4, 4}}},
      {"full_convolution",
       readKernel("full_convolution"),
       {"nested", "unrolled"},
       {{16, 1, 1},
        {64, 1, 1},
        {128, 1, 1},
        {16, 4, 1},
        {64, 2, 1},
        {64, 8, 1}}},
      {"downsample",
       readKernel("downsample"),
       {"nested", "unrolled"},
       {{32, 1, 1}, {64, 1, 1}, {128, 1, 1}, {256, 1, 1}}},
      {"saxpy",
       readKernel("saxpy"),
       {"nested"},
       {{16, 1, 1}, {32, 1, 1}, {64, 1, 1}, {128, 1, 1}}}};
  for (unsigned bytes : {1, 2, 4, 8})
    spaces.push_back({fmt::format("transpose_{}", 8 * bytes),
                      makeTranspose(bytes, 16, 16),
                      {"nested", "staged", "staged-twice"},
                      {{4, 4, 1},
                       {8, 8, 1},
                       {16, 8, 1},
                       {8, 16, 1},
                       {16, 16, 1},
                       {32, 16, 1},
                       {32, 32, 1}}});
  return spaces;
}

Result<HalideProgram> search(Suite &suite, const HalidePeer &halide,
                             const Space &space) {
  MULTIRAMP_TRY(space.source);
  MULTIRAMP_LET(ours, compileNatively(*space.source));
  MULTIRAMP_LET(words, findCase(*space.source));
  MULTIRAMP_LET(operands, Operands::make(ours.signature, words));
  Match match = {Unit::microseconds(), std::nullopt, {}, 4};
  std::vector<HalideProgram> candidates;
  for (const std::string &form : space.forms) {
    for (auto [x, y, r] : space.tiles) {
      candidates.push_back({space.problem, form, x, y, r});
      MULTIRAMP_LET(run, halide.bind(candidates.back(), operands));
      match.contenders.push_back(
          {fmt::format("{} {}x{}x{}", form, x, y, r), run, /*isRival=*/false});
      MULTIRAMP_TRY(operands.checkAgreement(std::array{
          match.contenders.back(), ours.code.bind(kOurName, operands)}));
    }
  }
  MULTIRAMP_LET(row, suite.measure(match));
  suite.record(row);
  return candidates[std::ranges::min_element(row.figures, {}, &Figure::value) -
                    row.figures.begin()];
}

} // namespace

std::string HalideProgram::toString() const {
  return fmt::format("{} {} {} {} {}", problem, form, x, y, r);
}

std::vector<HalideProgram>
bench::listNestedPrograms(const std::string &kernel) {
  if (kernel == "sgemm_6x64")
    return {{"sgemm", "nested", 64, 6}};
  if (kernel == "sgemm_16x16x16")
    return {{"sgemm", "nested", 16, 16, 16},
            {"sgemm", "nested-outer", 16, 16, 16}};
  if (kernel == "igemm_packed")
    return {{kernel, "nested", 64, 6, 4}};
  if (kernel == "full_convolution")
    return {{kernel, "nested", 64, 8}};
  if (kernel == "transpose_32")
    return {{kernel, "nested", 16, 16}};
  return {{kernel, "nested", 64}};
}

Result<HalideProgram> bench::readBestProgram(const std::string &problem) {
  MULTIRAMP_LET(file, readSource(kBestFile));
  for (const std::string &line : splitAt('\n', file.bytes)) {
    HalideProgram best;
    std::istringstream words(line);
    if (words >> best.problem >> best.form >> best.x >> best.y >> best.r &&
        best.problem == problem)
      return best;
  }
  return makeError("{} has no line for {}", kBestFile, problem);
}

Result<void> bench::searchHalideSchedules(Suite &suite) {
  const HalidePeer *halide = findHalide(suite);
  if (!halide)
    return makeError("the benchmark was built without Halide");
  suite.startSection("Halide's schedules", "The time of each candidate.");
  std::string text = "# Written by `tools/dev bench --search-halide`.\n";
  for (const Space &space : listSpaces())
    MULTIRAMP_TRY(suite.addRow(space.problem, [&]() -> Result<void> {
      MULTIRAMP_LET(best, search(suite, *halide, space));
      text += best.toString() + "\n";
      return {};
    }));
  return writeFile(getSourcePath(kBestFile), text);
}
