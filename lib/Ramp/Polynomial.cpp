#include "lib/Ramp/Polynomial.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace multiramp;

// These keep a chain of products or quotients from growing exponentially.
static constexpr size_t maxTerms = 64;
static constexpr size_t maxDegree = 8;
static constexpr unsigned maxQuotientSize = 256;

struct Symbol::Node {
  unsigned id = 0;
  Polynomial dividend;
  int64_t divisor = 0;
  Interval range;
  Residue residue;
  /// The number of symbols that it takes to write this one out.
  unsigned size = 1;
};

Symbol Symbol::variable(unsigned id, Interval range, Residue residue) {
  return Symbol(std::make_shared<Node>(
      Node{.id = id, .range = range, .residue = residue}));
}

Symbol Symbol::quotient(const Polynomial &dividend, int64_t divisor) {
  Node node{.dividend = dividend,
            .divisor = divisor,
            .range = dividend.range().floorDiv(divisor)};
  Residue residue = dividend.residue();
  if (residue.modulus > 0 && residue.modulus % divisor == 0)
    node.residue = {residue.modulus / divisor, residue.remainder / divisor};
  for (const Term &term : dividend.terms())
    for (const Symbol &factor : term.factors)
      node.size += factor.node->size;
  return Symbol(std::make_shared<Node>(std::move(node)));
}

bool Symbol::isVariable() const { return node->divisor == 0; }
unsigned Symbol::id() const { return node->id; }
const Polynomial &Symbol::dividend() const { return node->dividend; }
int64_t Symbol::divisor() const { return node->divisor; }
Interval Symbol::range() const { return node->range; }
Residue Symbol::residue() const { return node->residue; }

std::strong_ordering Symbol::operator<=>(const Symbol &other) const {
  if (node == other.node)
    return std::strong_ordering::equal;
  if (divisor() != other.divisor())
    return divisor() <=> other.divisor();
  return isVariable() ? id() <=> other.id()
                      : dividend().compare(other.dividend());
}

static std::strong_ordering compareFactors(const Term &lhs, const Term &rhs) {
  return std::lexicographical_compare_three_way(
      lhs.factors.begin(), lhs.factors.end(), rhs.factors.begin(),
      rhs.factors.end());
}

// INT64_MIN is excluded, so that every number here can be negated.
Polynomial::Polynomial(int64_t constant)
    : constant(constant), valid(constant != INT64_MIN) {}

Polynomial::Polynomial(const Symbol &symbol) : Polynomial(Term{1, {symbol}}) {}

Polynomial::Polynomial(const Term &term) { add(term); }

Polynomial Polynomial::invalid() { return INT64_MIN; }

static bool addOverflows(int64_t &sum, int64_t addend) {
  return llvm::AddOverflow(sum, addend, sum) || sum == INT64_MIN;
}

void Polynomial::add(const Term &term) {
  if (term.coefficient == 0)
    return;
  if (term.factors.empty()) {
    valid &= !addOverflows(constant, term.coefficient);
    return;
  }
  auto *place = llvm::lower_bound(sortedTerms, term, [](auto &lhs, auto &rhs) {
    return compareFactors(lhs, rhs) < 0;
  });
  if (place == sortedTerms.end() || compareFactors(*place, term) != 0)
    place = sortedTerms.insert(place, {0, term.factors});
  valid &= !addOverflows(place->coefficient, term.coefficient) &&
           term.factors.size() <= maxDegree && sortedTerms.size() <= maxTerms;
  if (place->coefficient == 0)
    sortedTerms.erase(place);
}

std::optional<int64_t> Polynomial::asConstant() const {
  if (valid && sortedTerms.empty())
    return constant;
  return std::nullopt;
}

std::strong_ordering Polynomial::compare(const Polynomial &other) const {
  auto order = std::lexicographical_compare_three_way(
      sortedTerms.begin(), sortedTerms.end(), other.sortedTerms.begin(),
      other.sortedTerms.end(), [](const Term &lhs, const Term &rhs) {
        auto order = compareFactors(lhs, rhs);
        return order != 0 ? order : lhs.coefficient <=> rhs.coefficient;
      });
  return order != 0 ? order : constant <=> other.constant;
}

Polynomial multiramp::operator+(const Polynomial &lhs, const Polynomial &rhs) {
  Polynomial sum = lhs;
  sum.add({rhs.constant, {}});
  for (const Term &term : rhs.sortedTerms)
    sum.add(term);
  return sum.valid && rhs.valid ? sum : Polynomial::invalid();
}

Polynomial multiramp::operator*(const Polynomial &lhs, const Polynomial &rhs) {
  Polynomial product;
  product.valid = lhs.valid && rhs.valid;
  auto addProduct = [&](const Term &left, const Term &right) {
    Term term{0, {}};
    if (!product.valid || llvm::MulOverflow(left.coefficient, right.coefficient,
                                            term.coefficient)) {
      product.valid = false;
      return;
    }
    std::merge(left.factors.begin(), left.factors.end(), right.factors.begin(),
               right.factors.end(), std::back_inserter(term.factors));
    product.add(term);
  };
  auto addMultiple = [&](const Term &left) {
    addProduct(left, {rhs.constant, {}});
    for (const Term &right : rhs.sortedTerms)
      addProduct(left, right);
  };
  addMultiple({lhs.constant, {}});
  llvm::for_each(lhs.sortedTerms, addMultiple);
  return product.valid ? product : Polynomial::invalid();
}

static Interval rangeTermByTerm(const Polynomial &value) {
  if (!value.isValid())
    return {};
  Interval sum = Interval::exactly(value.constantTerm());
  for (const Term &term : value.terms()) {
    Interval product = Interval::exactly(term.coefficient);
    for (const Symbol &factor : term.factors)
      product = product * factor.range();
    sum = sum + product;
  }
  return sum;
}

Interval Polynomial::range() const {
  // Bounding `x - 4 * (x / 4)` term by term gives no bound. Rewriting each
  // `c * (x / c)` as x minus a remainder lets the other terms cancel.
  std::optional<Polynomial> rest;
  Interval remainders = Interval::exactly(0);
  Interval known = rangeTermByTerm(*this);
  for (const Term &term : llvm::reverse(sortedTerms)) {
    const Symbol &symbol = term.factors.front();
    if (term.factors.size() > 1 || symbol.isVariable() ||
        term.coefficient % symbol.divisor() != 0)
      continue;
    int64_t multiple = term.coefficient / symbol.divisor();
    rest = rest.value_or(*this) - term + symbol.dividend() * multiple;
    remainders = remainders + Interval{0, symbol.divisor() - 1} *
                                  Interval::exactly(-multiple);
    known = known.intersect(rangeTermByTerm(*rest) + remainders);
  }
  return known;
}

Residue Polynomial::residue() const {
  if (!valid)
    return {};
  Residue sum = Residue::exactly(constant);
  for (const Term &term : sortedTerms) {
    Residue product = Residue::exactly(term.coefficient);
    for (const Symbol &factor : term.factors)
      product = product * factor.residue();
    sum = sum + product;
  }
  return sum;
}

Polynomial Polynomial::floorDiv(int64_t divisor) const {
  if (!valid || divisor < 1)
    return invalid();
  if (Interval all = range().floorDiv(divisor); all.min == all.max)
    return all.min;

  Polynomial whole, rest = constant;
  int64_t common = divisor;
  for (const Term &term : sortedTerms) {
    if (term.coefficient % divisor == 0) {
      whole.add({term.coefficient / divisor, term.factors});
    } else {
      rest.add(term);
      common = std::gcd(common, term.coefficient);
    }
  }
  if (Interval all = rest.range().floorDiv(divisor); all.min == all.max)
    return whole + all.min;

  // Canonicalize the dividend, so that equal quotients compare equal: drop the
  // part of the constant that cannot carry into the quotient, and then any
  // common factor.
  rest = rest - rest.residue().modulo(divisor).remainder;
  if (!rest.valid)
    return invalid();
  whole = whole + llvm::divideFloorSigned(rest.constant, divisor);
  rest.constant = llvm::mod(rest.constant, divisor) / common;
  for (Term &term : rest.sortedTerms)
    term.coefficient /= common;
  if (rest.sortedTerms.empty())
    return whole;
  Symbol quotient = Symbol::quotient(rest, divisor / common);
  return quotient.node->size > maxQuotientSize ? invalid() : whole + quotient;
}

Polynomial Polynomial::mod(int64_t divisor) const {
  if (!valid || divisor < 1)
    return invalid();
  if (Residue known = residue().modulo(divisor); known.modulus == divisor)
    return known.remainder;
  return *this - floorDiv(divisor) * divisor;
}

bool Polynomial::mentions(
    llvm::function_ref<bool(const Symbol &)> predicate) const {
  return llvm::any_of(sortedTerms, [&](const Term &term) {
    return llvm::any_of(term.factors, [&](const Symbol &factor) {
      return factor.isVariable() ? predicate(factor)
                                 : factor.dividend().mentions(predicate);
    });
  });
}

llvm::FailureOr<Polynomial>
Polynomial::coefficientOf(const Symbol &variable) const {
  if (!valid)
    return llvm::failure();
  auto isVariable = [&](const Symbol &symbol) { return symbol == variable; };
  Polynomial coefficient;
  for (Term term : sortedTerms) {
    auto *factor = llvm::find(term.factors, variable);
    bool found = factor != term.factors.end();
    if (found)
      term.factors.erase(factor);
    if (Polynomial(term).mentions(isVariable))
      return llvm::failure();
    if (found)
      coefficient.add(term);
  }
  return coefficient;
}

Polynomial Polynomial::substitute(
    llvm::function_ref<Polynomial(const Symbol &)> valueOf) const {
  if (!valid)
    return invalid();
  auto replace = [&](const Symbol &factor) {
    if (factor.isVariable())
      return valueOf(factor);
    return factor.dividend().substitute(valueOf).floorDiv(factor.divisor());
  };
  Polynomial sum = constant;
  for (const Term &term : sortedTerms) {
    Polynomial product = term.coefficient;
    for (const Symbol &factor : term.factors)
      product = product * replace(factor);
    sum = sum + product;
  }
  return sum;
}

llvm::raw_ostream &multiramp::operator<<(llvm::raw_ostream &os,
                                         const Polynomial &value) {
  if (!value.isValid())
    return os << "<overflow>";
  bool first = true;
  auto printSign = [&](int64_t number) {
    if (std::exchange(first, false))
      os << (number < 0 ? "-" : "");
    else
      os << (number < 0 ? " - " : " + ");
  };
  auto printFactor = [&](const Symbol &factor) {
    if (factor.isVariable())
      os << 's' << factor.id();
    else
      os << "floor((" << factor.dividend() << ")/" << factor.divisor() << ')';
  };
  for (const Term &term : value.terms()) {
    printSign(term.coefficient);
    if (std::abs(term.coefficient) != 1)
      os << std::abs(term.coefficient) << '*';
    llvm::interleave(term.factors, os, printFactor, "*");
  }
  if (first || value.constantTerm() != 0) {
    printSign(value.constantTerm());
    os << std::abs(value.constantTerm());
  }
  return os;
}
