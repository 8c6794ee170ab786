// The directions of dependences, against enumerating the iterations of random
// nests. For linear subscripts and constant bounds the answer is exact.

#include "lib/Analysis/Band.h"
#include "test/Unit/Interpreter/Fixture.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/FormatVariadic.h"

#include <random>
#include <set>

using namespace mlir;
using namespace multiramp;

namespace {

using Iteration = SmallVector<int64_t>;

/// `a[row, column]`, each a constant and then a factor for each loop.
struct RandomAccess {
  std::array<SmallVector<int64_t>, 2> subscripts;
  bool writes;

  std::array<int64_t, 2> elementAt(const Iteration &iteration) const {
    std::array<int64_t, 2> element;
    for (auto [value, terms] : llvm::zip_equal(element, subscripts))
      value = std::inner_product(iteration.begin(), iteration.end(),
                                 terms.begin() + 1, terms.front());
    return element;
  }
};

struct RandomNest {
  SmallVector<int64_t> trips;
  SmallVector<RandomAccess> accesses;

  explicit RandomNest(std::mt19937 &random) {
    constexpr int64_t factors[] = {0, 0, 0, 1, 1, 1, -1, 2};
    trips.resize(1 + random() % 3);
    for (int64_t &count : trips)
      count = 1 + random() % 4;
    accesses.resize(2 + random() % 2);
    for (RandomAccess &access : accesses) {
      access.writes = random() % 2;
      for (SmallVector<int64_t> &terms : access.subscripts) {
        terms = {static_cast<int64_t>(16 + random() % 3)};
        for (size_t k = 0; k < trips.size(); ++k)
          terms.push_back(factors[random() % std::size(factors)]);
      }
    }
  }

  SmallVector<Iteration, 0> listIterations() const {
    SmallVector<Iteration, 0> all;
    for (int64_t k : llvm::seq(llvm::product_of(trips)))
      all.push_back(delinearize(k, computeStrides(trips)));
    return all;
  }

  std::string print() const {
    std::string text;
    llvm::raw_string_ostream os(text);
    for (auto [k, count] : llvm::enumerate(trips))
      os << llvm::formatv("%n{0} = arith.constant {1} : index\n"
                          "scf.for %i{0} = %c0 to %n{0} step %c1 {{\n",
                          k, count);
    for (auto [n, access] : llvm::enumerate(accesses)) {
      std::string names[2];
      for (auto [d, terms] : llvm::enumerate(access.subscripts)) {
        std::string stem = llvm::formatv("%s{0}_{1}_", n, d);
        os << stem << "0 = arith.constant " << terms[0] << " : index\n";
        for (size_t k = 1; k < terms.size(); ++k)
          os << llvm::formatv("{0}f{1} = arith.constant {3} : index\n"
                              "{0}t{1} = arith.muli %i{2}, {0}f{1} : index\n"
                              "{0}{1} = arith.addi {0}{2}, {0}t{1} : index\n",
                              stem, k, k - 1, terms[k]);
        names[d] = stem + std::to_string(trips.size());
      }
      os << (access.writes ? "memref.store %x, " : "memref.load ") << "%a["
         << names[0] << ", " << names[1] << "] : memref<64x64xi32>\n";
    }
    return text + std::string(trips.size(), '}') + "\n";
  }
};

/// The positions of the source and the sink, and the directions.
using Found = std::set<std::tuple<size_t, size_t, std::vector<Direction>>>;

Found enumerate(const RandomNest &from, const RandomNest &to) {
  Found found;
  for (auto [s, source] : llvm::enumerate(from.accesses))
    for (auto [t, sink] : llvm::enumerate(to.accesses))
      for (const Iteration &first : from.listIterations())
        for (const Iteration &second : to.listIterations()) {
          bool isLater =
              &from != &to || std::pair(first, s) < std::pair(second, t);
          if (!isLater || !(source.writes || sink.writes) ||
              source.elementAt(first) != sink.elementAt(second))
            continue;
          std::vector<Direction> directions;
          for (auto [i, j] : llvm::zip(first, second))
            directions.push_back(j < i    ? Direction::Earlier
                                 : j == i ? Direction::Same
                                          : Direction::Later);
          found.emplace(s, t, directions);
        }
  return found;
}

class RandomNests : public testing::Test {
protected:
  void generate(unsigned seed) {
    std::mt19937 random(seed);
    first.emplace(random);
    second.emplace(random);
    std::string next = second->print();
    // Both nests define this name at the top level.
    for (size_t at = 0; (at = next.find("%n0", at)) != std::string::npos;)
      next.replace(at, 3, "%m0");
    text = "func.func @f(%a: memref<64x64xi32>, %x: i32) {\n"
           "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n" +
           first->print() + next + "return }";
    module = interp::parse(text);
    loops = llvm::to_vector(
        cast<func::FuncOp>(module->getBody()->front()).getOps<scf::ForOp>());
  }

  static Found describe(ArrayRef<Dependence> dependences) {
    auto positionOf = [](Operation *op) -> size_t {
      return std::count_if(op->getBlock()->begin(), op->getIterator(),
                           llvm::IsaPred<memref::LoadOp, memref::StoreOp>);
    };
    Found found;
    for (const Dependence &each : dependences)
      found.emplace(
          positionOf(each.source), positionOf(each.sink),
          std::vector(each.directions.begin(), each.directions.end()));
    return found;
  }

  std::optional<RandomNest> first, second;
  std::string text;
  OwningOpRef<ModuleOp> module;
  SmallVector<scf::ForOp> loops;
};

constexpr unsigned seeds = 300;

TEST_F(RandomNests, DirectionsInOneNestAreThoseOfItsIterations) {
  size_t total = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    generate(seed);
    Found expected = enumerate(*first, *first);
    ASSERT_EQ(describe(Nest(loops[0]).findDependences()), expected) << text;
    total += expected.size();
  }
  EXPECT_GT(total, seeds / 2);
}

TEST_F(RandomNests, DirectionsBetweenNeighboursAreThoseOfTheirIterations) {
  size_t total = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    generate(seed);
    Found expected = enumerate(*first, *second);
    ASSERT_EQ(describe(Nest(loops[0]).findDependences(loops[1])), expected)
        << text;
    total += expected.size();
  }
  EXPECT_GT(total, seeds);
}

TEST_F(RandomNests, ALoopIsIndependentIfItCarriesNothingAtTheFirstFreePlace) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    generate(seed);
    Band band;
    loops[0].walk<WalkOrder::PreOrder>(
        [&](scf::ForOp loop) { band.push_back(loop); });
    Nest nest(loops[0]);
    Independence found = findIndependence(nest, band, false, false);
    Found dependences = enumerate(*first, *first);
    // The independent loops before a loop carry nothing, so it is independent
    // exactly if no dependence moves along it.
    for (size_t k = 0; k < band.size(); ++k)
      ASSERT_EQ(found.loops[k], llvm::all_of(dependences,
                                             [&](auto &each) {
                                               return std::get<2>(each)[k] ==
                                                      Direction::Same;
                                             }))
          << "loop " << k << " of\n"
          << text;
  }
}

} // namespace
