// Plain loops without requests, beside the best library or compiler.

#include "lib/Support/Errors.h"
#include "tools/bench/Groups/Groups.h"
#include "tools/bench/Ours.h"
#include "tools/bench/Peers/Clang.h"
#include "tools/bench/Peers/Halide/Halide.h"
#include "tools/bench/Peers/OpenBLAS.h"

#include <cmath>
#include <thread>

using namespace multiramp;
using namespace multiramp::bench;

namespace {

struct Workload {
  std::string name;
  /// Whether arithmetic limits it, so that a second thread should double it.
  bool scales = false;
  std::optional<BLASCall> blas = {};
};

std::vector<Workload> listWorkloads() {
  BLASCall product = {.accumulates = false};
  BLASCall linearLayer = {.transposesB = true, .accumulates = false};
  return {{"sgemm_1024", true, product},
          {"sgemm_2048", true, product},
          {"sgemm_bt", true, linearLayer},
          {"dgemm_1000", true, product},
          {"bmm", false, product},
          {"gemv", false, product},
          {"conv", true},
          {"depthwise"},
          {"attention", true},
          {"layernorm"},
          {"chain"},
          {"blur"},
          {"harris", true},
          {"jacobi2d"},
          {"heat3d"},
          {"transpose"},
          {"nbody", true},
          {"kmeans", true},
          {"spmv"},
          {"cumsum"}};
}

struct LoadedWorkload {
  Source source;
  Operands operands;
  tools::Tolerance tolerance;
};

Result<LoadedWorkload> load(const Workload &workload) {
  MULTIRAMP_LET(source, readWorkload(workload.name));
  MULTIRAMP_LET(words, findLabel(source, "BENCH"));
  MULTIRAMP_LET(artifact, getJIT().compile(source, "host"));
  MULTIRAMP_LET(operands, Operands::make(artifact.signature, words));
  Result<std::string> tolerance = findLabel(source, "TOLERANCE");
  return LoadedWorkload{std::move(source),
                        std::move(operands),
                        {tolerance ? std::stod(*tolerance) : 0}};
}

/// `ratios` gains that of this row.
Result<void> compareWithPeers(Suite &suite, const Workload &workload,
                              std::vector<Ratio> &ratios) {
  MULTIRAMP_LET(loaded, load(workload));
  const Operands &operands = loaded.operands;
  MULTIRAMP_LET(ours, callThroughQueue(kOurName, loaded.source, 1, operands));
  Match match = {Unit::milliseconds(), 0.85, {ours}, 2};
  if (workload.blas) {
    MULTIRAMP_LET(blas, bindOpenBLAS(suite, *workload.blas, operands));
    match.contenders.push_back(blas);
  }
  if (const HalidePeer *halide = findHalide(suite)) {
    MULTIRAMP_LET(runs, halide->bindWorkload(workload.name, operands));
    for (const Action &run : runs)
      match.contenders.push_back({"Halide", run});
  }
  // Clang takes up to minutes for one call of a large matrix product.
  if (!workload.blas || !workload.scales) {
    MULTIRAMP_LET(clang, bindClang(suite, loaded.source, operands));
    match.contenders.push_back(clang);
  }
  MULTIRAMP_TRY(operands.checkAgreement(match.contenders, loaded.tolerance));
  MULTIRAMP_LET(row, suite.measure(match));
  if (row.ratio)
    ratios.push_back(*row.ratio);
  suite.record(std::move(row));
  return {};
}

Result<void> recordMean(Suite &suite, std::span<const Ratio> ratios) {
  if (ratios.size() != listWorkloads().size())
    return suite.skip("it needs the rows of all workloads");
  auto meanOf = [&](double Ratio::*part) {
    double logarithms = 0;
    for (const Ratio &ratio : ratios)
      logarithms += std::log(ratio.*part);
    return std::exp(logarithms / static_cast<double>(ratios.size()));
  };
  Ratio mean = {meanOf(&Ratio::best), meanOf(&Ratio::low),
                meanOf(&Ratio::high)};
  suite.record({.unit = "ratio",
                .figures = {{kOurName, mean.best}},
                .ratio = mean,
                .goal = 1.1});
  return {};
}

Result<void> compareThreads(Suite &suite, const Workload &workload) {
  if (std::thread::hardware_concurrency() < 2)
    return suite.skip("this machine has one thread");
  MULTIRAMP_LET(loaded, load(workload));
  MULTIRAMP_LET(
      two, callThroughQueue("Two threads", loaded.source, 2, loaded.operands));
  MULTIRAMP_LET(
      one, callThroughQueue("One thread", loaded.source, 1, loaded.operands));
  MULTIRAMP_TRY(loaded.operands.checkAgreement(std::array{two, one}));
  return suite.play({Unit::milliseconds(),
                     workload.scales ? std::optional(1.8) : std::nullopt,
                     {two, one},
                     1});
}

Result<void> timeCompilation(Suite &suite, const Workload &workload) {
  constexpr double limit = 300;
  MULTIRAMP_LET(source, readWorkload(workload.name));
  MULTIRAMP_LET(device, Device::open("cpu"));
  Action compile = [&]() -> Result<void> {
    MULTIRAMP_TRY(getJIT().compile(source, device));
    return {};
  };
  MULTIRAMP_LET(
      row,
      suite.measure(
          {Unit::milliseconds(), std::nullopt, {{kOurName, compile}}, 0.3}));
  double ratio = limit / row.figures.front().value;
  row.figures.push_back({"Limit", limit});
  row.ratio = Ratio{ratio, ratio, ratio};
  row.goal = 1;
  suite.record(std::move(row));
  return {};
}

} // namespace

Result<void> bench::addWorkloads(Suite &suite) {
  suite.startSection(
      "Workloads", "The files of `tools/bench/workloads`: plain loops with "
                   "run-time sizes and no requests, compiled with\nthe default "
                   "options and called on one thread. The ratio is to the best "
                   "of OpenBLAS, Halide's\nautoschedulers and Clang.");
  std::vector<Ratio> ratios;
  for (const Workload &workload : listWorkloads())
    MULTIRAMP_TRY(suite.addRow("workloads/" + workload.name, [&] {
      return compareWithPeers(suite, workload, ratios);
    }));
  MULTIRAMP_TRY(suite.addRow("workloads/geometric-mean",
                             [&] { return recordMean(suite, ratios); }));

  suite.startSection("Workloads on two threads",
                     "Those that are bound by memory have no goal.");
  for (const Workload &workload : listWorkloads())
    MULTIRAMP_TRY(suite.addRow("two-threads/" + workload.name, [&] {
      return compareThreads(suite, workload);
    }));

  suite.startSection(
      "Compile time of the workloads",
      "From text to a callable kernel, in a warm process and with no cache.");
  for (const Workload &workload : listWorkloads())
    MULTIRAMP_TRY(suite.addRow("scheduling/" + workload.name, [&] {
      return timeCompilation(suite, workload);
    }));
  return {};
}
