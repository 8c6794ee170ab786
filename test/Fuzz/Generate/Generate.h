// The generators. Each aims at well-defined programs, and sometimes misses: the
// checker discards a program whose outcome is undefined.

#ifndef MULTIRAMP_TEST_FUZZ_GENERATE_GENERATE_H
#define MULTIRAMP_TEST_FUZZ_GENERATE_GENERATE_H

#include "test/Fuzz/Case.h"
#include "test/Fuzz/Random.h"

namespace multiramp::fuzz {

/// The float ops on which the subject must agree with the interpreter, bit for
/// bit. Each level includes those before it.
enum class ExactFloats {
  /// Sums, products, comparisons and conversions.
  Basic,
  /// Division, remainder, square root and fused multiply-add.
  Rounded,
  /// Transcendental functions, and the sign of a zero from `minnumf`.
  All,
};

/// A store and a load with quasi-affine indices, in an 8x9x6 nest whose three
/// loops all have requests.
Case generatePair(Random &random);

/// A contraction or a transposition that suits the tiles of a GPU.
Case generateTiles(Random &random);

/// Any loop nest.
Case generateNest(Random &random, ExactFloats exact);

/// Several plain nests without requests, joined by temporaries.
Case generateProgram(Random &random, ExactFloats exact);

/// Changes one size, argument, table entry, constant or guard of `test`, in a
/// way that often makes a subscript, a divisor or a step wrong.
void plantMistake(Case &test, Random &random);
/// The same, but the program stays as it is.
void plantMistakeInArguments(Case &test, Random &random);

/// Settings for a CPU target, under which small arrays overflow the caches and
/// small loops get threads.
std::string chooseTinyMachine(Random &random);

std::vector<Pass> chooseGPUPipeline(Random &random);

/// The pipeline of some target. `tuning` applies if that is a CPU.
std::vector<Pass> choosePipeline(Random &random, const std::string &tuning);

/// The pipeline of some target, or the passes that can run alone, with options
/// that no target has.
std::vector<Pass> choosePasses(Random &random);

/// Drops most of the requests of `test`, and has the compiler choose the lanes.
void leaveLanesToCompiler(Case &test, Random &random);

/// Gives the loops of `test` random schedules. With the given chances, these
/// say only what the groups of a GPU do, and those take tiles.
void drawSchedules(Case &test, Random &random, int groupsPercent,
                   int tilesPercent);

} // namespace multiramp::fuzz

#endif // MULTIRAMP_TEST_FUZZ_GENERATE_GENERATE_H
