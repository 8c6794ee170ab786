// The wide generator. It writes a program from the top down, and knows the
// arguments of its one run, so it can size each buffer to fit its subscripts.

#ifndef MULTIRAMP_TEST_FUZZ_GENERATE_NEST_H
#define MULTIRAMP_TEST_FUZZ_GENERATE_NEST_H

#include "test/Fuzz/Generate/Buffers.h"
#include "test/Fuzz/Generate/Generate.h"

#include "llvm/Support/SaveAndRestore.h"

#include <set>

namespace multiramp::fuzz {

class NestGenerator {
public:
  NestGenerator(Random &random, ExactFloats exact);
  Case generate();

private:
  /// What may be used at the point being written. It is saved and restored
  /// around each region.
  struct Scope {
    /// Induction variables and the like, outermost first.
    std::vector<Index> variables;
    /// Those of them that belong to parallel loops.
    std::vector<Index> parallelVariables;
    Values values;
    std::vector<Access> accesses;
    /// The local buffers that no two parallel iterations share.
    std::vector<const Buffer *> scratch;
    /// At most this many executions, and lanes, reach this point.
    int64_t iterations = 1;
    int64_t lanes = 1;
    int loops = 0;
  };

  struct Reduction {
    ElementType type;
    /// An `arith` op, and its name as an atomic, if it has one.
    const char *op;
    const char *atomic;
    const char *flags = "";
    /// Whether its terms must give one result in any order.
    bool isExact = false;
    /// What may still be added to an exact sum, in magnitude.
    std::shared_ptr<int64_t> room = {};

    bool isSum() const;
    bool needsExactSum() const { return isExact && isSum(); }
  };

  struct Range {
    Index lower;
    Index upper;
    Index step;
    int64_t lanes;
  };

  using Region = llvm::function_ref<Values()>;
  using LoopBody = llvm::function_ref<Values(const Values &)>;

  // Subscripts.cpp
  Index maybeSymbol(int64_t value, int chance);
  Index variable();
  Index linearIndex();
  Index loadedIndex();
  Index index();
  Index clamp(const Index &subscript, const Buffer &buffer, size_t k);
  Index fit(const Index &subscript, const Buffer &buffer, size_t k);
  std::vector<Index> anySubscripts();
  std::vector<Index> distinctSubscripts();
  Access newAccess(ElementType type, Contents contents,
                   std::vector<Index> subscripts);
  Access accessTo(const Buffer *buffer);
  Access near(Access access, int chance);
  std::optional<Access> earlierAccess(ElementType type, Contents contents,
                                      bool forStore);
  Access readAccess(ElementType type, Contents contents);
  Access writeAccess(ElementType type, Contents contents, bool mayCollide);

  // Expressions.cpp
  ElementType anyType();
  ElementType integerType();
  Value indexValue(const Index &index);
  Value leaf(ElementType type);
  Value expression(ElementType type, int depth);
  Value integerOp(ElementType type, int depth);
  Value division(ElementType type, int depth);
  Value widenedProduct(ElementType type);
  Value floatOp(ElementType type, int depth);
  Value conversion(ElementType type, int depth);
  Value paddedLoad(ElementType type);
  Value boundsTest();
  Value condition(int depth);

  // Reductions.cpp
  Reduction reduction(ElementType type, bool isReordered);
  Value term(const Reduction &reduction);
  Value start(const Reduction &reduction);
  Value combine(const Reduction &reduction, const Value &total);
  Value update(const Reduction &reduction, const Value &total, int depth);
  Value parallelTerm(const Reduction &reduction);
  Value parallelCombiner(const Reduction &reduction, const Value &a,
                         const Value &b);
  Access accumulator(Reduction &reduction, bool mayCollide);
  void reduceInMemory();
  void reduceAtomically();
  void accumulateInParallel();

  // Loops.cpp
  Range range();
  void enter(const std::string &name, Index::Role role, const Range &range,
             bool isParallel);
  Values serialLoop(const Values &initial, LoopBody body);
  Values carryingLoop();
  Values recurrenceLoop();
  Values parallelLoop();
  Values scfParallel(llvm::ArrayRef<Range> ranges,
                     llvm::ArrayRef<std::string> names);
  Values affineParallel(llvm::ArrayRef<Range> ranges,
                        llvm::ArrayRef<std::string> names);
  Values whileLoop();
  Values loop();

  // Idioms.cpp
  Values scanLoop();
  Values compactingLoop();
  Value rareCondition();
  Values searchByFlag();
  Values searchByWhile();
  Values lastMatchLoop();
  Values periodicLoop();
  Values loopOverScalar();
  void storeOnBothSides();
  Values idiomLoop();

  // Nest.cpp
  Values branch(const Value &test, const Values &like, Region ifTrue,
                Region ifFalse);
  Values guard(const Values &like, Region ifTrue, Region ifFalse);
  Values inScope(Region region);
  void keep(const Values &values);
  void store();
  void declareScratch();
  void statement();
  void body();

  Random &random;
  ExactFloats exact;
  Writer writer;
  Buffers buffers;
  ElementType mainType;
  int affinePercent;
  int symbolPercent;
  int loopDepth;
  /// Once it is spent, only simple statements are written.
  int statementsLeft;
  /// Whether the iterations of a parallel loop may depend on each other.
  bool sharesInParallel;
  bool hasRequest = false;

  Scope scope;
  /// The buffers that are visible everywhere.
  std::vector<const Buffer *> shared;
  /// Those that a parallel loop writes.
  std::set<const Buffer *> writtenInParallel;
  std::map<const Buffer *, std::shared_ptr<int64_t>> roomInSums;
};

} // namespace multiramp::fuzz

#endif // MULTIRAMP_TEST_FUZZ_GENERATE_NEST_H
