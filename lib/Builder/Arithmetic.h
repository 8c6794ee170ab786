// Operations and casts on values that have been checked for use.

#ifndef MULTIRAMP_LIB_BUILDER_ARITHMETIC_H
#define MULTIRAMP_LIB_BUILDER_ARITHMETIC_H

#include "lib/Builder/Recorder.h"

namespace multiramp::recording {

/// The operands have one type, but for the condition of a select.
Result<ValueId> emitOp(Recorder &recorder, Op op,
                       const std::vector<ValueId> &operands);

ValueId emitCast(Recorder &recorder, ScalarType type, ValueId value);

/// The types have one width.
ValueId emitBitcast(Recorder &recorder, ScalarType type, ValueId value);

/// `op` is one of the saturating ones, and the operands are integers.
ValueId emitSaturating(Recorder &recorder, Op op, ValueId lhs, ValueId rhs);

/// Arithmetic that the Builder adds itself, on operands that it knows to be
/// valid. It folds the sums and products of constant indices, so that the sizes
/// of views stay constants.
class Term {
public:
  Term(Recorder &recorder, ValueId id) : recorder(&recorder), id(id) {}
  operator ValueId() const { return id; }

  /// A constant of the same type.
  Term like(uint64_t bits) const;
  Term to(ScalarType type) const;
  Term apply(Op op, Term rhs) const;
  Term apply(Op op, uint64_t bits) const { return apply(op, like(bits)); }
  /// Of a bool.
  Term select(Term ifTrue, Term ifFalse) const;
  /// Of an index: whether it is from 0 up to, and not including, `limit`.
  Term isBelow(Term limit) const;

private:
  Recorder *recorder;
  ValueId id;
};

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_ARITHMETIC_H
