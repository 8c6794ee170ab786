// The files of tools/bench/kernels beside intrinsics, OpenBLAS and Halide.

#include "lib/Support/Errors.h"
#include "tools/bench/Groups/Groups.h"
#include "tools/bench/Peers/Clang.h"
#include "tools/bench/Peers/Halide/Halide.h"
#include "tools/bench/Peers/OpenBLAS.h"
#include "tools/bench/Peers/Processor.h"

using namespace multiramp;
using namespace multiramp::bench;

namespace {

constexpr const char *kIntrinsics = "Intrinsics";

struct Platform {
  std::string prefix;
  std::string target;
  std::string openBLASCore;
  const Intrinsics *intrinsics;
};

/// What the function that adds a row's peers works on.
struct Setup {
  Suite &suite;
  const Platform &platform;
  const Operands &operands;
  Match match;
  /// Of contenders that do other work, and are checked already.
  std::vector<Contender> yardsticks = {};

  int64_t getSize(size_t position, size_t dim) const {
    return operands.getLayout(position).sizes[dim];
  }
  template <typename Function>
  void add(Function function, const char *name = kIntrinsics,
           bool isRival = true) {
    match.contenders.push_back({name, neverFails(function), isRival});
  }
};

template <typename A, typename B, typename C>
Product<A, B, C> getProduct(const Setup &s) {
  return {s.operands.get<A>(0), s.operands.get<B>(1), s.operands.get<C>(2),
          s.getSize(2, 0),      s.getSize(2, 1),      s.getSize(0, 1)};
}

Result<void> addSgemmPeers(Setup &s) {
  auto p = getProduct<float, float, float>(s);
  s.match.unit = Unit::giga("GFLOP/s", 2.0 * p.m * p.n * p.k);
  for (auto *variant : s.platform.intrinsics->sgemm)
    s.add([=] { variant(p); });
  MULTIRAMP_LET(blas,
                bindOpenBLAS(s.suite, {s.platform.openBLASCore}, s.operands));
  s.match.contenders.push_back(blas);
  return {};
}

/// The rival is the best peer at the round size, so the edges count against us
/// even where they slow the peers too.
Result<void> addOddSgemmPeers(Setup &s) {
  MULTIRAMP_TRY(addSgemmPeers(s));
  for (Contender &peer : s.match.contenders)
    peer.isRival = false;
  MULTIRAMP_LET(made, Operands::make(s.operands.getSignature(),
                                     "rand:384x384 rand:384x384 rand:384x384"));
  auto operands = std::make_shared<Operands>(std::move(made));
  Setup round = {s.suite, s.platform, *operands, {}};
  MULTIRAMP_TRY(addSgemmPeers(round));
  MULTIRAMP_TRY(operands->checkAgreement(round.match.contenders));
  for (const Contender &peer : round.match.contenders)
    s.yardsticks.push_back(
        {.name = "Best at 384",
         .run = [operands, run = peer.run] { return run(); },
         .work = round.match.unit.factor / s.match.unit.factor});
  return {};
}

Result<void> addIgemmPeers(Setup &s) {
  auto p = getProduct<uint8_t, int8_t, int32_t>(s);
  s.match.unit = Unit::giga("GOP/s", 2.0 * p.m * p.n * p.k);
  s.add([p, igemm = s.platform.intrinsics->igemm] { igemm(p); });
  return {};
}

Result<void> addConvolutionPeers(Setup &s) {
  Convolution c = {s.operands.get<float>(0), s.operands.get<float>(1),
                   s.operands.get<float>(2), s.getSize(0, 0)};
  s.match.unit = Unit::giga("GFLOP/s", 2.0 * c.length * Convolution::kTaps);
  for (auto *variant : s.platform.intrinsics->convolveBySheared)
    s.add([=] { variant(c); });
  s.add([c, other = s.platform.intrinsics->convolveByOutput] { other(c); },
        "Intrinsics, by output", /*isRival=*/false);
  return {};
}

Result<void> addTransposePeers(Setup &s) {
  s.match.unit = Unit::giga("GB/s", 8.0 * s.getSize(0, 0) * s.getSize(0, 1));
  for (auto *variant : s.platform.intrinsics->transposes[2].variants)
    s.add([variant, from = s.operands.get(0), to = s.operands.get(1)] {
      variant(from, to);
    });
  return {};
}

Result<void> addDownsamplePeers(Setup &s) {
  int64_t length = s.getSize(0, 0);
  s.match.unit = Unit::giga("GB/s", 6.0 * length);
  s.add([length, downsample = s.platform.intrinsics->downsample,
         from = s.operands.get<float>(0),
         to = s.operands.get<float>(1)] { downsample(from, to, length); });
  return {};
}

Result<void> addSaxpyPeers(Setup &s) {
  int64_t length = s.getSize(1, 0);
  s.match.unit = Unit::giga("GB/s", 12.0 * length);
  s.add([length, saxpy = s.platform.intrinsics->saxpy,
         a = *s.operands.get<float>(0), x = s.operands.get<float>(1),
         y = s.operands.get<float>(2)] { saxpy(a, x, y, length); });
  return {};
}

Result<void> addHalide(Setup &s, const std::string &kernel) {
  const HalidePeer *halide = findHalide(s.suite);
  if (!halide || s.platform.target != "host")
    return {};
  std::vector<HalideProgram> nested = listNestedPrograms(kernel);
  MULTIRAMP_LET(best, readBestProgram(nested.front().problem));
  MULTIRAMP_LET(runBest, halide->bind(best, s.operands));
  s.match.contenders.push_back({"Halide, best", runBest});
  for (const HalideProgram &program : nested) {
    MULTIRAMP_LET(run, halide->bind(program, s.operands));
    s.match.contenders.push_back({"Halide, nested", run});
  }
  return {};
}

struct Case {
  std::string kernel;
  std::optional<double> goal;
  Result<void> (*addPeers)(Setup &);
  /// For a size other than the file's own.
  std::string suffix = {};
  std::string words = {};
  /// The arguments of a call with next to no work, whose time is taken off.
  std::string baseline = {};
};

std::vector<Case> listCases() {
  return {
      {"sgemm_6x64", 0.95, addSgemmPeers},
      {"sgemm_6x64", 0.85, addOddSgemmPeers, "/383x385x387",
       "rand:383x387 rand:387x385 rand:383x385"},
      {"sgemm_6x64", std::nullopt, addSgemmPeers, "/1024",
       "rand:1024x1024 rand:1024x1024 rand:1024x1024"},
      {"sgemm_16x16x16", 0.85, addSgemmPeers},
      {"igemm_packed", 0.9, addIgemmPeers},
      {"full_convolution", 0.8, addConvolutionPeers},
      {"transpose_32", 0.95, addTransposePeers},
      {"downsample", 0.95, addDownsamplePeers},
      {"saxpy", 0.95, addSaxpyPeers, "", "", "2.5 rand:64 rand:64"},
      {"saxpy", std::nullopt, addSaxpyPeers, "/with-the-call"},
  };
}

Result<Match> makeMatch(Suite &suite, const Platform &platform,
                        const Case &example, const Source &source,
                        const Contender &ours, const Operands &operands) {
  Setup setup = {suite, platform, operands, {.goal = example.goal}};
  std::vector<Contender> &contenders = setup.match.contenders;
  contenders.push_back(ours);
  MULTIRAMP_TRY(example.addPeers(setup));
  if (example.words.empty()) {
    MULTIRAMP_TRY(addHalide(setup, example.kernel));
    MULTIRAMP_LET(clang, bindClang(suite, source, operands, platform.target));
    clang.isRival = false;
    contenders.push_back(clang);
  }
  // The floats are eighths, so every order of a sum gives the same bits.
  MULTIRAMP_TRY(operands.checkAgreement(contenders));
  contenders.insert(contenders.end(), setup.yardsticks.begin(),
                    setup.yardsticks.end());
  setup.match.seconds = 1.5;
  return setup.match;
}

Result<void> runCase(Suite &suite, const Platform &platform,
                     const Case &example) {
  if (!platform.intrinsics)
    return suite.skip("the intrinsics need AVX2");
  MULTIRAMP_LET(source, readKernel(example.kernel));
  MULTIRAMP_LET(ours, compileNatively(source, platform.target));
  auto matchOn = [&](const Operands &operands) {
    return makeMatch(suite, platform, example, source,
                     ours.code.bind(kOurName, operands), operands);
  };
  MULTIRAMP_LET(ownWords, findCase(source));
  MULTIRAMP_LET(operands, Operands::make(ours.signature, example.words.empty()
                                                             ? ownWords
                                                             : example.words));
  MULTIRAMP_LET(match, matchOn(operands));
  if (example.baseline.empty())
    return suite.play(match);
  MULTIRAMP_LET(few, Operands::make(ours.signature, example.baseline));
  MULTIRAMP_LET(baseline, matchOn(few));
  match.baselines = baseline.contenders;
  match.unit.factor -= baseline.unit.factor;
  return suite.play(match);
}

Result<void> addRows(Suite &suite, const Platform &platform) {
  for (const Case &example : listCases())
    MULTIRAMP_TRY(
        suite.addRow(platform.prefix + example.kernel + example.suffix,
                     [&] { return runCase(suite, platform, example); }));
  return {};
}

} // namespace

Result<void> bench::addKernels(Suite &suite) {
  suite.startSection(
      "Kernels",
      "The files of `tools/bench/kernels`, on one thread. The ratio is to the "
      "best of intrinsics, OpenBLAS and Halide;\nfor the odd matrices, to "
      "their rate at size 384. Bytes are those read plus those written. For "
      "saxpy, each "
      "contender's\ntime on 64 elements is taken off, which leaves out the "
      "cost of its call.");
  MULTIRAMP_TRY(addRows(suite, {"kernels/", "host", "", findBestIntrinsics()}));
  suite.startSection("Kernels for AVX2",
                     "The same files compiled for `x86-64-v3`, beside AVX2 "
                     "intrinsics and OpenBLAS's Haswell kernels.");
  return addRows(suite,
                 {"avx2/", "x86-64-v3", "Haswell", findAvx2Intrinsics()});
}
