// Matrix products as three plain loops, beside OpenBLAS.

#include "lib/Support/Errors.h"
#include "tools/bench/Groups/Groups.h"
#include "tools/bench/Ours.h"
#include "tools/bench/Peers/OpenBLAS.h"

using namespace multiramp;
using namespace multiramp::bench;

namespace {

/// C is m by n, and each of its elements is a sum of k products.
struct ProductShape {
  int m, n, k;
};

constexpr const char *kLoopOrders[] = {"ijk", "ikj", "jik",
                                       "jki", "kij", "kji"};

Source writeProduct(std::string_view order, const BLASCall &layout) {
  std::string loops;
  for (char counter : order)
    loops += fmt::format("scf.for %{0} = %c0 to %{0}s step %c1 {{\n", counter);
  return {fmt::format(
      R"(func.func @product(%A: {0} {{llvm.noalias}}, %B: {0} {{llvm.noalias}},
                   %C: {0} {{llvm.noalias}}) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %is = memref.dim %C, %c0 : {0}
  %js = memref.dim %C, %c1 : {0}
  %ks = memref.dim %A, %c{1} : {0}
  {2}
    %a = memref.load %A[{3}] : {0}
    %b = memref.load %B[{4}] : {0}
    %c = memref.load %C[%i, %j] : {0}
    %product = arith.mulf %a, %b fastmath<reassoc,contract> : f32
    %sum = arith.addf %c, %product fastmath<reassoc,contract> : f32
    memref.store %sum, %C[%i, %j] : {0}
  }} }} }}
  return
}})",
      "memref<?x?xf32>", layout.transposesA ? 0 : 1, loops,
      layout.transposesA ? "%k, %i" : "%i, %k",
      layout.transposesB ? "%j, %k" : "%k, %j")};
}

Result<void> compareOrders(Suite &suite, ProductShape shape,
                           const BLASCall &layout, double goal) {
  auto matrix = [](int rows, int columns, bool isTransposed) {
    return fmt::format("rand:{}x{} ", isTransposed ? columns : rows,
                       isTransposed ? rows : columns);
  };
  MULTIRAMP_LET(artifact,
                getJIT().compile(writeProduct("ijk", layout), "host"));
  MULTIRAMP_LET(operands, Operands::make(
                              artifact.signature,
                              matrix(shape.m, shape.k, layout.transposesA) +
                                  matrix(shape.k, shape.n, layout.transposesB) +
                                  matrix(shape.m, shape.n, false)));
  Match match = {.unit =
                     Unit::giga("GFLOP/s", 2.0 * shape.m * shape.n * shape.k),
                 .goal = goal,
                 .seconds = 1.5,
                 .ours = std::size(kLoopOrders)};
  for (const char *order : kLoopOrders) {
    MULTIRAMP_LET(ours, callThroughQueue(order, writeProduct(order, layout), 1,
                                         operands));
    match.contenders.push_back(ours);
  }
  MULTIRAMP_LET(blas, bindOpenBLAS(suite, layout, operands));
  match.contenders.push_back(blas);
  // The floats are eighths, so every order of a sum gives the same bits.
  MULTIRAMP_TRY(operands.checkAgreement(match.contenders));
  return suite.play(match);
}

Result<void> addLayouts(Suite &suite, const std::string &name,
                        ProductShape shape, double goal) {
  for (std::string_view layout : {"NN", "NT", "TN", "TT"})
    MULTIRAMP_TRY(
        suite.addRow(fmt::format("products/{}/{}", name, layout), [&] {
          return compareOrders(suite, shape,
                               {.transposesA = layout[0] == 'T',
                                .transposesB = layout[1] == 'T'},
                               goal);
        }));
  return {};
}

} // namespace

Result<void> bench::addProducts(Suite &suite) {
  suite.startSection("Matrix products",
                     "`C += A B` in f32 as three serial loops in each order, "
                     "with run-time sizes, on one thread. A row's name\nhas m "
                     "x n x k, and a T for each factor that is stored "
                     "transposed. The ratio is that of the slowest order.");
  for (int size : {256, 512, 1024, 2048})
    MULTIRAMP_TRY(
        addLayouts(suite, std::to_string(size), {size, size, size}, 0.95));
  constexpr ProductShape uneven[] = {
      {383, 385, 387}, {1001, 999, 1003}, {16384, 64, 64}, {64, 16384, 64},
      {64, 64, 16384}, {4096, 8, 1024},   {8, 4096, 1024}, {1024, 1024, 8}};
  for (ProductShape shape : uneven)
    MULTIRAMP_TRY(addLayouts(suite,
                             fmt::format("{}x{}x{}", shape.m, shape.n, shape.k),
                             shape, 0.85));
  return {};
}
