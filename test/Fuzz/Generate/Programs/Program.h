// The generator of whole programs, as a DSL emits them: a plain nest for each
// stage, with temporaries between them. It starts from an output, and asks for
// producers of the shapes that each consumer needs.

#ifndef MULTIRAMP_TEST_FUZZ_GENERATE_PROGRAMS_PROGRAM_H
#define MULTIRAMP_TEST_FUZZ_GENERATE_PROGRAMS_PROGRAM_H

#include "test/Fuzz/Generate/Buffers.h"
#include "test/Fuzz/Generate/Generate.h"

#include <array>
#include <deque>

namespace multiramp::fuzz {

/// A size: a constant plus a multiple of each of the program's base sizes.
struct Length {
  static constexpr size_t kBases = 5;

  std::array<int64_t, kBases> factors = {};
  int64_t constant = 0;

  Length operator+(const Length &other) const;
  Length operator+(int64_t more) const { return {factors, constant + more}; }
  bool operator==(const Length &) const = default;
};
using Lengths = std::vector<Length>;
using Point = std::vector<Index>;

class ProgramGenerator {
public:
  ProgramGenerator(Random &random, ExactFloats exact);
  Case generate();

private:
  /// An argument or a temporary.
  struct Stage {
    const Buffer *buffer;
    Lengths shape;
    bool isTemporary;
    /// The greatest magnitude of an element, if floats may be reordered.
    double bound = kLargestSmall;
    /// The stages that are still to read it.
    int readers = 0;
    bool isFreed = false;
  };

  struct Term {
    Value value;
    double bound = 0;
  };

  /// How a consumer reads one dimension of a producer.
  enum class Pattern { Same, Halo, Strided, Clamped, Halved, Reversed, Window };

  struct Axis {
    Pattern pattern = Pattern::Same;
    /// The consumer's counters: two for a window, and otherwise one.
    size_t counter = 0, second = 0;
    /// The greatest offset of a tap.
    int64_t reach = 0;
  };

  struct Operand {
    Stage *stage;
    std::vector<Axis> axes;
  };
  using Operands = std::vector<Operand>;

  // Program.cpp
  int64_t valueOf(const Length &length) const;
  int64_t countPoints(const Lengths &shape) const;
  Index indexOf(const Length &length);
  Length anyLength(int64_t most);
  Stage *argument(const Lengths &shape, bool isWritten);
  Stage *temporary(const Lengths &shape);
  Stage *target(const Lengths &shape, bool isOutput);
  Stage *produce(const Lengths &shape);
  void release(Stage *stage);
  void release(const Operands &operands);
  /// Opens a serial loop, and returns its counter.
  Index openLoop(const Length &length, const Values &results = {},
                 const Values &carried = {}, const Values &initial = {});
  /// Runs `body` at each point of `shape`, in some order of the loops. Only the
  /// first `independent` of them may be parallel.
  void nest(const Lengths &shape, size_t independent,
            llvm::function_ref<void(const Point &)> body);

  // Terms.cpp
  Operand operand(const Lengths &space, std::vector<Axis> axes);
  std::vector<Axis> anyAxes(const Lengths &space);
  Term constant(double value);
  Term load(const Stage &stage, const Point &at);
  Term tap(const Operand &operand, const Lengths &space, const Point &at);
  void store(const Term &term, Stage &stage, const Point &at);
  Term limit(const Term &term, double most);
  Term apply(llvm::StringRef op, const Term &a, const Term &b);
  Term combine(const Term &a, const Term &b);
  Term finish(const Term &term);
  Term evaluate(const Operands &operands, const Lengths &space,
                const Point &at);

  // Stages.cpp
  Stage *anyStage(const Lengths &shape, bool isOutput);
  Stage *map(const Lengths &shape, const Operands &operands, bool isOutput);
  Stage *reduce(const Lengths &space, size_t rank, const Operands &operands,
                bool isOutput);
  Stage *pointwise(const Lengths &shape, bool isOutput);
  Stage *contraction(const Lengths &shape, bool isOutput);
  Stage *normalization(const Lengths &shape, bool isOutput);
  Stage *scan(const Lengths &shape, bool isOutput);
  Stage *padding(const Lengths &shape, bool isOutput);
  Stage *timeSteps(const Lengths &shape, bool isOutput);

  Random &random;
  ExactFloats exact;
  Writer writer;
  ElementType mainType;
  /// Float ops have `reassoc` and `contract`. All values are then whole
  /// numbers, small enough for every order to give the same bits.
  bool reorders;
  Buffers buffers;
  int parallelPercent;
  int stagesLeft;
  std::vector<Index> bases;
  std::deque<Stage> stages;
  std::deque<Buffer> temporaries;
};

} // namespace multiramp::fuzz

#endif // MULTIRAMP_TEST_FUZZ_GENERATE_PROGRAMS_PROGRAM_H
