#include "passes/InsertChecks/Prove/Sufficient.h"

#include "llvm/ADT/STLExtras.h"

using namespace multiramp;
using namespace multiramp::checks;

static constexpr size_t maxAlternatives = 4;
static constexpr size_t maxInequalities = 64;

static bool implies(const Polynomial &given, const Polynomial &wanted) {
  return given.constantTerm() <= wanted.constantTerm() &&
         llvm::equal(given.terms(), wanted.terms(),
                     [](const Term &lhs, const Term &rhs) {
                       return lhs.coefficient == rhs.coefficient &&
                              lhs.factors == rhs.factors;
                     });
}

static bool anyImplies(llvm::ArrayRef<Polynomial> given,
                       const Polynomial &wanted) {
  return llvm::any_of(
      given, [&](const Polynomial &each) { return implies(each, wanted); });
}

static bool impliesAll(llvm::ArrayRef<Polynomial> given,
                       llvm::ArrayRef<Polynomial> wanted) {
  return llvm::all_of(
      wanted, [&](const Polynomial &each) { return anyImplies(given, each); });
}

void Sufficient::addAlternative(const Conjunction &conjunction) {
  if (llvm::any_of(alternatives, [&](const Conjunction &other) {
        return impliesAll(conjunction, other);
      }))
    return;
  llvm::erase_if(alternatives, [&](const Conjunction &other) {
    return impliesAll(other, conjunction);
  });
  if (alternatives.size() < maxAlternatives &&
      conjunction.size() <= maxInequalities)
    alternatives.push_back(conjunction);
}

Sufficient &Sufficient::operator|=(const Sufficient &other) {
  for (const Conjunction &conjunction : other.alternatives)
    addAlternative(conjunction);
  return *this;
}

Sufficient &Sufficient::operator&=(const Sufficient &other) {
  if (other.isAlways())
    return *this;
  Sufficient product;
  for (const Conjunction &ours : alternatives)
    for (const Conjunction &theirs : other.alternatives) {
      Conjunction both = ours;
      for (const Polynomial &added : theirs) {
        if (anyImplies(both, added))
          continue;
        llvm::erase_if(
            both, [&](const Polynomial &old) { return implies(added, old); });
        both.push_back(added);
      }
      product.addAlternative(both);
    }
  return *this = std::move(product);
}
