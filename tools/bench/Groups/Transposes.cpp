#include "lib/Support/Errors.h"
#include "tools/bench/Groups/Groups.h"
#include "tools/bench/Peers/Clang.h"
#include "tools/bench/Peers/Halide/Halide.h"
#include "tools/bench/Peers/Processor.h"

#include <algorithm>
#include <bit>

using namespace multiramp;
using namespace multiramp::bench;

namespace {

/// Rows and columns of the source.
constexpr std::pair<int, int> kTiles[] = {{4, 4},   {8, 8},   {8, 16},
                                          {16, 8},  {16, 16}, {32, 16},
                                          {32, 32}, {64, 16}, {64, 64}};
constexpr unsigned kElementBytes[] = {1, 2, 4, 8};

struct SizeSweep {
  Operands operands;
  /// One contender for each tile, named after it.
  Match match;
};

Result<SizeSweep> makeSweep(Suite &suite, unsigned bytes) {
  MULTIRAMP_LET(first, makeTranspose(bytes, 1, 1));
  MULTIRAMP_LET(words, findCase(first));
  MULTIRAMP_LET(compiled, compileNatively(first));
  MULTIRAMP_LET(operands, Operands::make(compiled.signature, words));
  constexpr int side = Intrinsics::kTransposeSide;
  Match match = {Unit::giga("GB/s", 2.0 * side * side * bytes), 1, {}, 1.5};
  for (auto [rows, columns] : kTiles) {
    MULTIRAMP_LET(source, makeTranspose(bytes, rows, columns));
    MULTIRAMP_LET(ours, compileNatively(source));
    match.contenders.push_back(
        ours.code.bind(fmt::format("{}x{}", rows, columns), operands));
    match.contenders.back().isRival = false;
  }
  MULTIRAMP_LET(clang, bindClang(suite, first, operands));
  clang.isRival = false;
  match.contenders.push_back(clang);
  MULTIRAMP_TRY(operands.checkAgreement(match.contenders));
  return SizeSweep{std::move(operands), std::move(match)};
}

Result<void> compareBestTiles(Suite &suite, unsigned bytes) {
  MULTIRAMP_LET(sweep, makeSweep(suite, bytes));
  const Operands &operands = sweep.operands;
  std::vector<Contender> &contenders = sweep.match.contenders;
  for (size_t n = 0; n < std::size(kTiles); ++n)
    contenders[n].name = kOurName;
  if (const HalidePeer *halide = findHalide(suite)) {
    MULTIRAMP_LET(best,
                  readBestProgram(fmt::format("transpose_{}", 8 * bytes)));
    MULTIRAMP_LET(run, halide->bind(best, operands));
    contenders.push_back({"Halide, best", run});
  }
  if (const Intrinsics *intrinsics = findBestIntrinsics())
    for (auto *variant :
         intrinsics->transposes[std::countr_zero(bytes)].variants)
      contenders.push_back({"Intrinsics", neverFails([&, variant] {
                              variant(operands.get(0), operands.get(1));
                            }),
                            /*isRival=*/false});
  MULTIRAMP_TRY(operands.checkAgreement(contenders));
  return suite.play(sweep.match);
}

} // namespace

Result<void> bench::addTransposes(Suite &suite) {
  suite.startSection("Transposes",
                     "256x256 elements, each contender at its best tile. The "
                     "ratio is to Halide.");
  for (unsigned bytes : kElementBytes)
    MULTIRAMP_TRY(suite.addRow(fmt::format("transposes/{}-byte", bytes),
                               [&] { return compareBestTiles(suite, bytes); }));
  suite.startSection("Transposes by tile",
                     "Our bandwidth for each request, in rows by columns of "
                     "the source.");
  for (unsigned bytes : kElementBytes)
    MULTIRAMP_TRY(suite.addRow(fmt::format("tiles/{}-byte", bytes),
                               [&]() -> Result<void> {
                                 MULTIRAMP_LET(sweep, makeSweep(suite, bytes));
                                 return suite.play(sweep.match);
                               }));
  return {};
}
