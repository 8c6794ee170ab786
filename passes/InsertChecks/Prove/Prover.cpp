#include "passes/InsertChecks/Prove/Prover.h"

#include "lib/IR/Elements.h"

#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

#include <numeric>

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;
using enum arith::CmpIPredicate;

/// The same inequality, with no factor common to its terms.
static Polynomial reduced(const Polynomial &value) {
  int64_t common = 0;
  for (const Term &term : value.terms())
    common = std::gcd(common, term.coefficient);
  return common > 1 ? value.floorDiv(common) : value;
}

static bool isNeverNegative(const Polynomial &value) {
  // An interval takes INT64_MAX for no bound, but no variable exceeds it.
  if (value.constantTerm() == INT64_MAX && value.terms().size() == 1) {
    const Term &term = value.terms().front();
    if (term.coefficient == -1 && term.factors.size() == 1 &&
        term.factors.front().isVariable())
      return true;
  }
  return value.range().min >= 0;
}

static int64_t constantSlope(const Polynomial &value, const Symbol &variable) {
  FailureOr<Polynomial> slope = value.coefficientOf(variable);
  return failed(slope) ? 0 : slope->asConstant().value_or(0);
}

static Polynomial replace(const Polynomial &value, const Symbol &variable,
                          const Polynomial &replacement) {
  return value.substitute([&](const Symbol &each) {
    return each == variable ? replacement : Polynomial(each);
  });
}

Facts Prover::boundsOn(const Symbol &variable, const Scope &scope) {
  Facts bounds;
  for (const Scope *each = &scope; each; each = each->parent)
    for (const auto &entry :
         llvm::make_range(each->facts.equal_range(variable.id())))
      bounds.push_back(entry.second);
  bounds.append(finder.ofVariable(variable));
  return bounds;
}

/// A lower and an upper bound on one variable also bound those further out: a
/// loop's body runs only if the loop has an iteration. This is a step of
/// Fourier-Motzkin elimination.
void Prover::assume(Scope &scope, const Fact &fact, unsigned projections) {
  constexpr size_t maxFacts = 48;
  std::optional<Symbol> variable = integers.innermostIn(fact.value);
  if (!variable || !fact.value.isValid() || scope.facts.size() >= maxFacts)
    return;
  int64_t slope = constantSlope(fact.value, *variable);
  Facts others;
  if (projections > 0 && slope != 0 && fact.premises.empty())
    others = boundsOn(*variable, scope);
  scope.facts.emplace(variable->id(), fact);
  for (Fact &other : others) {
    int64_t opposite = constantSlope(other.value, *variable);
    if (opposite == 0 || (opposite < 0) == (slope < 0))
      continue;
    other.value = reduced(fact.value * std::abs(opposite) +
                          other.value * std::abs(slope));
    other.sources.append(fact.sources);
    if (!isNeverNegative(other.value))
      assume(scope, other, projections - 1);
  }
}

Prover::Scope Prover::extend(const Scope *parent, const Facts &facts) {
  Scope scope{parent};
  for (const Fact &fact : facts)
    assume(scope, fact, /*projections=*/2);
  return scope;
}

Prover::Scope &Prover::scopeOf(Block *block) {
  SmallVector<Block *> missing;
  Scope *scope = nullptr;
  for (; block; block = block->getParentOp() == integers.getFunction()
                            ? nullptr
                            : block->getParentOp()->getBlock()) {
    if (auto found = scopes.find(block); found != scopes.end()) {
      scope = &found->second;
      break;
    }
    missing.push_back(block);
  }
  for (Block *inner : llvm::reverse(missing))
    scope = &(scopes[inner] = extend(scope, finder.ofBlock(inner)));
  return *scope;
}

Sufficient Prover::prove(const Polynomial &unreduced, Scope &scope) {
  Polynomial goal = reduced(unreduced);
  if (!goal.isValid())
    return Sufficient::never();
  if (isNeverNegative(goal))
    return Sufficient::always();
  std::optional<Symbol> variable = integers.innermostIn(goal);
  if (!variable || goal.range().max < 0 || stepsLeft <= 0 || depth >= maxDepth)
    return Sufficient::never();

  // A goal that leads back to itself finds this entry, and fails.
  auto [entry, isNew] = scope.proved.try_emplace(goal, Sufficient::never());
  if (!isNew)
    return entry->second;
  --stepsLeft;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  Sufficient result = eliminate(goal, *variable, scope);
  if (!result.isAlways() &&
      integers.levelOf(integers.sourceOf(*variable)) <= level)
    result = Sufficient::nonNegative(goal);
  if (stepsLeft > 0)
    entry->second = result;
  else
    scope.proved.erase(entry);
  return result;
}

Sufficient Prover::eliminate(const Polynomial &goal, const Symbol &variable,
                             Scope &scope) {
  Sufficient result = Sufficient::never();
  FailureOr<Polynomial> slope = goal.coefficientOf(variable);
  if (succeeded(slope))
    for (const Fact &bound : boundsOn(variable, scope)) {
      result |= useBound(goal, *slope, variable, bound, scope);
      if (result.isAlways())
        return result;
    }
  result |= splitCases(goal, variable, scope);
  if (failed(slope) || !result.isNever())
    return result;
  Polynomial value = variable;
  Interval range = variable.range();
  if (range.min != INT64_MIN)
    result |= useBound(goal, *slope, variable, {value - range.min}, scope);
  if (range.max != INT64_MAX)
    result |= useBound(goal, *slope, variable, {range.max - value}, scope);
  return result;
}

/// With the goal `a * v + g` and the bound `c * v + f`, where a and c have one
/// sign, `|c| * goal - |a| * bound` has no v. The goal is an integer, so it is
/// enough for that to exceed -|c|.
Sufficient Prover::useBound(const Polynomial &goal, const Polynomial &slope,
                            const Symbol &variable, const Fact &bound,
                            Scope &scope) {
  FailureOr<Polynomial> scale = bound.value.coefficientOf(variable);
  if (failed(scale) || *scale == 0)
    return Sufficient::never();
  Sufficient result = Sufficient::always();
  auto require = [&](const Polynomial &value) {
    if (!result.isNever())
      result &= prove(value, scope);
  };

  if (slope == *scale && std::abs(slope.asConstant().value_or(1)) == 1) {
    require(goal - bound.value);
  } else {
    // Guess the sign of c from its form, and then prove it.
    int64_t leading = scale->terms().empty()
                          ? scale->constantTerm()
                          : scale->terms().front().coefficient;
    int64_t sign = leading < 0 ? -1 : 1;
    Polynomial a = slope * sign, c = *scale * sign;
    require(a);
    require(c);
    Sufficient signs = result;
    require(c * goal - a * bound.value + c - 1);
    // Where the bound can be rounded, this loses less.
    if (int64_t divisor = c.asConstant().value_or(0);
        divisor > 1 && !signs.isNever() && !result.isAlways()) {
      Polynomial rest = replace(bound.value, variable, 0);
      signs &=
          prove(replace(goal, variable, rest.floorDiv(divisor) * -sign), scope);
      result |= signs;
    }
  }
  llvm::for_each(bound.premises, require);
  for (Value source : bound.sources)
    if (!result.isNever())
      result &= proveFits(source);
  return result;
}

/// A select, a minimum or a maximum is one of its operands.
Sufficient Prover::splitCases(const Polynomial &goal, const Symbol &variable,
                              Scope &scope) {
  Value source = integers.sourceOf(variable);
  Operation *op = source.getDefiningOp();
  if (!integers.isDerived(source) ||
      !isa<arith::SelectOp, arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp,
           arith::MaxUIOp>(op))
    return Sufficient::never();
  ValueRange choices = op->getOperands().take_back(2);
  arith::CmpIPredicate takesFirst = isa<arith::MinSIOp>(op)   ? sle
                                    : isa<arith::MaxSIOp>(op) ? sge
                                    : isa<arith::MinUIOp>(op) ? ule
                                                              : uge;
  Sufficient result = Sufficient::always();
  for (bool isFirst : {true, false}) {
    Scope inCase =
        extend(&scope, isa<arith::SelectOp>(op)
                           ? finder.ofCondition(op->getOperand(0), isFirst)
                           : finder.ofComparison(Comparison::of(
                                 takesFirst, choices[0], choices[1], isFirst)));
    Value chosen = choices[!isFirst];
    result &=
        prove(replace(goal, variable, integers.read(chosen, reading)), inCase);
    if (result.isNever())
      break;
    result &= proveFits(chosen);
  }
  return result;
}

Sufficient Prover::proveFits(Value value) {
  if (reading == Reading::Exact || !mindsOverflow ||
      !integers.seesThrough(value, reading))
    return Sufficient::always();
  if (auto found = exact.find(value); found != exact.end())
    return found->second;
  if (depth >= maxDepth)
    return Sufficient::never();
  llvm::SaveAndRestore deeper(depth, depth + 1);

  Sufficient result = Sufficient::always();
  for (Value operand : value.getDefiningOp()->getOperands())
    result &= proveFits(operand);
  if (!result.isNever() && !integers.seesThrough(value, Reading::Exact)) {
    Scope &scope = scopeOf(value.getParentBlock());
    Polynomial ideal = integers.read(value, reading);
    unsigned bits = elementBitWidth(value.getType());
    for (const Polynomial &size : {ideal, -ideal}) {
      Sufficient fits = prove(llvm::maxIntN(bits) - size, scope);
      // A test needs room to be computed in, and a proof to scale its goal.
      if (!fits.isAlways() && bits == 64)
        fits = prove((int64_t{1} << 62) - size, scope);
      if (fits.isNever() && bits == 64)
        fits = prove((int64_t{1} << 40) - size, scope);
      result &= fits;
    }
  }
  if (stepsLeft > 0)
    exact[value] = result;
  return result;
}

Sufficient Prover::proveComparison(const Comparison &comparison, Scope &scope) {
  Polynomial lhs = integers.read(comparison.lhs, reading);
  Polynomial rise = integers.read(comparison.rhs, reading) - lhs;
  Sufficient result;
  if (comparison.predicate == ne &&
      getConstantIntValue(comparison.rhs) == INT64_MIN) {
    result = prove(lhs + (int64_t{1} << 62), scope);
  } else if (comparison.predicate == ne) {
    // A guard may say just this, and nothing of which side is greater.
    auto excludesZero = [&](const Polynomial &side) {
      Scope onSide = extend(&scope, {{side}});
      return prove(side - 1, onSide).isAlways();
    };
    result = excludesZero(rise) && excludesZero(-rise)
                 ? Sufficient::always()
                 : prove(-rise - 1, scope);
    if (!result.isAlways())
      result |= prove(rise - 1, scope);
  } else {
    result = prove(rise - comparison.gap(), scope);
    if (!result.isNever() && comparison.predicate == eq)
      result &= prove(-rise, scope);
    if (!result.isNever() && comparison.isUnsigned())
      result &= prove(lhs, scope);
  }
  for (Value side : {comparison.lhs, comparison.rhs})
    if (!result.isNever())
      result &= proveFits(side);
  return result;
}

Sufficient Prover::proveCondition(Value condition, bool truth, Scope &scope) {
  auto [kind, op] = Connective::of(integers, condition, truth);
  if (kind == Connective::Opaque || stepsLeft-- <= 0)
    return Sufficient::never();
  if (kind == Connective::Constant)
    return matchPattern(condition, m_One()) == truth ? Sufficient::always()
                                                     : Sufficient::never();
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return proveComparison(Comparison::of(compare.getPredicate(),
                                          compare.getLhs(), compare.getRhs(),
                                          truth),
                           scope);
  if (kind == Connective::Not)
    return proveCondition(op->getOperand(0), !truth, scope);
  Sufficient result = proveCondition(op->getOperand(0), truth, scope);
  if (kind == Connective::Both && !result.isNever())
    result &= proveCondition(op->getOperand(1), truth, scope);
  if (kind == Connective::Either && !result.isAlways())
    result |= proveCondition(op->getOperand(1), truth, scope);
  return result;
}

Sufficient Prover::proveTrue(Value condition, Block *block,
                             const Facts &given) {
  startQuery();
  if (given.empty())
    return proveCondition(condition, true, scopeOf(block));
  Scope scope = extend(&scopeOf(block), given);
  return proveCondition(condition, true, scope);
}

Sufficient Prover::proveNonNegative(const Polynomial &value, Block *block) {
  startQuery();
  return prove(value, scopeOf(block));
}

Sufficient Prover::proveExact(Value value) {
  startQuery();
  return proveFits(value);
}
