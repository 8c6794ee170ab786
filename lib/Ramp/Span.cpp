#include "lib/Ramp/Span.h"

#include "llvm/ADT/STLExtras.h"

using namespace multiramp;
using llvm::failure;
using llvm::FailureOr;

static FailureOr<SymbolicRange> rangeOfSymbol(const Symbol &symbol,
                                              Span::RangeOf rangeOf) {
  if (symbol.isVariable())
    return rangeOf(symbol);
  FailureOr<SymbolicRange> dividend = extremesOf(symbol.dividend(), rangeOf);
  if (failed(dividend))
    return failure();
  return SymbolicRange{dividend->first.floorDiv(symbol.divisor()),
                       dividend->last.floorDiv(symbol.divisor())};
}

FailureOr<Span> Span::of(const Polynomial &value, RangeOf rangeOf) {
  Span span{value.isValid() ? value.constantTerm() : value, {}};
  // Sweep k belongs to symbol k, so that its terms can cancel.
  llvm::SmallVector<Symbol> moving;
  for (const Term &term : value.terms()) {
    Polynomial factor = term.coefficient;
    std::optional<size_t> sweep;
    for (const Symbol &symbol : term.factors) {
      FailureOr<SymbolicRange> range = rangeOfSymbol(symbol, rangeOf);
      if (failed(range) || !range->first.isValid() || !range->last.isValid())
        return failure();
      if (range->first == range->last) {
        factor = factor * range->first;
        continue;
      }
      if (sweep)
        return failure();
      sweep = llvm::find(moving, symbol) - moving.begin();
      if (*sweep == moving.size()) {
        moving.push_back(symbol);
        span.sweeps.push_back({0, *range});
      }
    }
    Polynomial &sum = sweep ? span.sweeps[*sweep].factor : span.offset;
    sum = sum + factor;
    if (!sum.isValid())
      return failure();
  }
  if (!span.offset.isValid())
    return failure();
  return span;
}

FailureOr<SymbolicRange> Span::extremes() const {
  SymbolicRange all{offset, offset};
  for (const Sweep &sweep : sweeps) {
    Interval sign = sweep.factor.range();
    if (sign.min < 0 && sign.max > 0)
      return failure();
    auto [low, high] = sweep.range;
    if (sign.min < 0)
      std::swap(low, high);
    all = {all.first + sweep.factor * low, all.last + sweep.factor * high};
  }
  if (!all.first.isValid() || !all.last.isValid())
    return failure();
  return all;
}

FailureOr<SymbolicRange> multiramp::extremesOf(const Polynomial &value,
                                               Span::RangeOf rangeOf) {
  FailureOr<Span> span = Span::of(value, rangeOf);
  if (failed(span))
    return failure();
  return span->extremes();
}
