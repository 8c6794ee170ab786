#include "lib/Analysis/IntegerSystem.h"

#include "mlir/Analysis/Presburger/IntegerRelation.h"
#include "mlir/Analysis/Presburger/Simplex.h"

using namespace mlir;
using namespace multiramp;

/// The solver's time is exponential in the number of unknowns.
static constexpr size_t maxUnknowns = 24;
/// Each quotient makes the set thinner, and triples the search for an integer
/// point in it. With more, only rational points are looked for.
static constexpr size_t maxExactQuotients = 8;
/// A looser bound says little, and slows the solver down.
static constexpr int64_t maxUsefulBound = int64_t{1} << 20;

namespace {
class System {
public:
  void add(const Polynomial &value, bool isEquality) {
    if (!value.isValid())
      return;
    Row row{{}, value.constantTerm(), isEquality};
    for (const Term &term : value.terms())
      row.terms.emplace_back(columnOf(term), term.coefficient);
    rows.push_back(std::move(row));
  }

  bool mayHaveSolution() const {
    if (columns > maxUnknowns)
      return true;
    presburger::IntegerPolyhedron points(
        presburger::PresburgerSpace::getSetSpace(columns));
    for (const Row &row : rows) {
      SmallVector<int64_t> coefficients(columns + 1);
      for (auto [column, coefficient] : row.terms)
        coefficients[column] = coefficient;
      coefficients.back() = row.constant;
      if (row.isEquality)
        points.addEquality(coefficients);
      else
        points.addInequality(coefficients);
    }
    if (quotients > maxExactQuotients)
      return !points.isEmptyByGCDTest() &&
             !presburger::Simplex(points).isEmpty();
    return !points.isIntegerEmpty();
  }

private:
  struct Row {
    SmallVector<std::pair<unsigned, int64_t>, 4> terms;
    int64_t constant;
    bool isEquality;
  };

  unsigned columnOf(const Term &term) {
    for (auto &[known, column] : unknowns)
      if (known.factors == term.factors)
        return column;
    unsigned column = columns++;
    unknowns.emplace_back(Term{1, term.factors}, column);
    constrain(Term{1, term.factors}, column);
    return column;
  }

  void constrain(const Term &term, unsigned column) {
    Polynomial unknown = term;
    if (const Symbol &symbol = term.factors.front();
        term.factors.size() == 1 && !symbol.isVariable()) {
      ++quotients;
      Polynomial remainder = symbol.dividend() - unknown * symbol.divisor();
      add(remainder, false);
      add(Polynomial(symbol.divisor() - 1) - remainder, false);
      return;
    }
    Interval range = unknown.range();
    if (range.min > -maxUsefulBound)
      add(unknown - range.min, false);
    if (range.max < maxUsefulBound)
      add(range.max - unknown, false);
    if (Residue residue = unknown.residue(); residue.modulus > 1)
      rows.push_back({{{column, -1}, {columns++, residue.modulus}},
                      residue.remainder,
                      true});
  }

  SmallVector<std::pair<Term, unsigned>, 0> unknowns;
  SmallVector<Row, 0> rows;
  unsigned columns = 0;
  unsigned quotients = 0;
};
} // namespace

bool multiramp::cannotBeZero(const Polynomial &value) {
  return !value.range().contains(Interval::exactly(0)) ||
         value.residue().remainder != 0;
}

bool multiramp::mayHaveSolution(ArrayRef<Polynomial> zeros,
                                ArrayRef<Polynomial> nonNegatives) {

  System system;
  for (const Polynomial &value : zeros)
    system.add(value, true);
  for (const Polynomial &value : nonNegatives)
    system.add(value, false);
  return system.mayHaveSolution();
}
