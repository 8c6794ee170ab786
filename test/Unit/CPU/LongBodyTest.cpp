// Bodies that are long enough for the simplifier to take them apart from their
// loops, and for the code generator to cut their blocks.

#include "test/Unit/CPU/Fixture.h"

using namespace multiramp;
using namespace multiramp::test;

namespace {

/// Row K gets the row before it, and a sum is carried past every store.
std::string addRows(int rows) {
  std::string text = R"(
func.func @f(%x: memref<?x?xi32> {llvm.noalias}, %y: memref<?xi32> {llvm.noalias}) {
  %k0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c1 : memref<?x?xi32>
  scf.for %i = %k0 to %n step %c1 {
    %sum0 = memref.load %y[%i] : memref<?xi32>)";
  for (int row = 1; row < rows; ++row)
    text += fill(
        R"(
    %k$K = arith.constant $K : index
    %above$K = memref.load %x[%k$J, %i] : memref<?x?xi32>
    %own$K = memref.load %x[%k$K, %i] : memref<?x?xi32>
    %new$K = arith.addi %above$K, %own$K : i32
    memref.store %new$K, %x[%k$K, %i] : memref<?x?xi32>
    %sum$K = arith.xori %sum$J, %new$K : i32)",
        {{"$K", std::to_string(row)}, {"$J", std::to_string(row - 1)}});
  return text + "\nmemref.store %sum" + std::to_string(rows - 1) +
         ", %y[%i] : memref<?xi32>\n} {mr.vectorize = 8}\nreturn\n}";
}

TEST(LongBody, GivesWhatTheInterpreterGives) {
  for (const std::string &target : findRunnableTargets({"x86-64-v3"}))
    EXPECT_EQ(findDifference(addRows(220), {"rand:220x21", "rand:21"}, target),
              "");
}

} // namespace
