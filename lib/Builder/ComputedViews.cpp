#include "lib/Builder/ComputedViews.h"

#include "lib/Builder/Accesses.h"
#include "lib/Builder/Arithmetic.h"
#include "lib/Builder/Messages.h"

using namespace multiramp;
using namespace multiramp::recording;

namespace {
/// An element of a reinterpreted array, and the elements of its source that it
/// is made of or is part of.
class Reinterpretation {
public:
  /// Follows `view` to the array that changes the type.
  static Result<Reinterpretation> locate(Recorder &recorder, ArrayId view,
                                         std::vector<ValueId> subscripts) {
    const ArrayInfo *info = &recorder.program.arrays[view];
    // Otherwise the subscripts are those of the source, which checks them.
    bool movesElements =
        info->toSource ||
        info->sizes != recorder.program.arrays[*info->source].sizes;
    for (size_t k = 0; movesElements && k < subscripts.size(); ++k)
      MULTIRAMP_TRY(emitAssertion(
          recorder,
          Term(recorder, subscripts[k]).isBelow({recorder, info->sizes[k]}),
          fmt::format("subscript {} is out of bounds, in {}", k,
                      info->description)));
    for (; info->toSource; info = &recorder.program.arrays[*info->source])
      subscripts = info->toSource(recorder, std::move(subscripts));
    return Reinterpretation(recorder, *info, std::move(subscripts));
  }

  Result<ValueId> load() {
    ScalarType bitsType = integerOfWidth(width, /*isSigned=*/false);
    MULTIRAMP_LET(first, loadBits(0));
    Term bits = width < sourceWidth ? first.apply(Op::Shr, getShift()) : first;
    bits = bits.to(bitsType);
    for (unsigned piece = 1; piece < width / sourceWidth; ++piece) {
      MULTIRAMP_LET(next, loadBits(piece));
      bits = bits.apply(Op::Or, next.to(bitsType).apply(
                                    Op::Shl, uint64_t{piece} * sourceWidth));
    }
    return emitBitcast(recorder, type, bits);
  }

  Result<void> store(ValueId value) {
    Term bits = toBits(value);
    if (width < sourceWidth) {
      MULTIRAMP_TRY(allowStoresOfParts(recorder, source));
      MULTIRAMP_LET(old, loadBits(0));
      Term shift = getShift();
      Term mask = old.like(UINT64_MAX >> (64 - width)).apply(Op::Shl, shift);
      Term kept = old.apply(Op::And, mask.apply(Op::Xor, UINT64_MAX));
      return storeBits(
          0, kept.apply(Op::Or, bits.to(sourceBitsType).apply(Op::Shl, shift)));
    }
    for (unsigned piece = 0; piece < width / sourceWidth; ++piece)
      MULTIRAMP_TRY(
          storeBits(piece, bits.apply(Op::Shr, uint64_t{piece} * sourceWidth)
                               .to(sourceBitsType)));
    return {};
  }

private:
  Reinterpretation(Recorder &recorder, const ArrayInfo &view,
                   std::vector<ValueId> subscripts)
      : recorder(recorder), source(*view.source), type(view.type),
        sourceType(recorder.program.arrays[source].type), width(widthOf(type)),
        sourceWidth(widthOf(sourceType)),
        sourceBitsType(integerOfWidth(sourceWidth, /*isSigned=*/false)),
        subscripts(std::move(subscripts)) {}

  Term toBits(ValueId value) {
    ScalarType bits =
        integerOfWidth(widthOf(recorder.typeOf(value)), /*isSigned=*/false);
    return {recorder, emitBitcast(recorder, bits, value)};
  }

  std::vector<ValueId> locatePiece(unsigned piece) {
    std::vector<ValueId> inSource = subscripts;
    if (width == sourceWidth)
      return inSource;
    Term last(recorder, subscripts.back());
    inSource.back() =
        width < sourceWidth
            ? last.apply(Op::FloorDiv, sourceWidth / width)
            : last.apply(Op::Mul, width / sourceWidth).apply(Op::Add, piece);
    return inSource;
  }

  /// Of a narrow element, within that of the source.
  Term getShift() {
    return Term(recorder, subscripts.back())
        .apply(Op::Mod, sourceWidth / width)
        .to(sourceBitsType)
        .apply(Op::Mul, width);
  }

  Result<Term> loadBits(unsigned piece) {
    MULTIRAMP_LET(element, emitLoad(recorder, source, locatePiece(piece)));
    return toBits(element);
  }

  Result<void> storeBits(unsigned piece, Term bits) {
    ValueId element = emitBitcast(recorder, sourceType, bits);
    return emitStore(recorder, source, locatePiece(piece), element);
  }

  Recorder &recorder;
  ArrayId source;
  ScalarType type, sourceType;
  unsigned width, sourceWidth;
  ScalarType sourceBitsType;
  std::vector<ValueId> subscripts;
};
} // namespace

Result<ValueId> recording::loadComputed(Recorder &recorder, ArrayId view,
                                        std::vector<ValueId> subscripts) {
  MULTIRAMP_LET(
      element, Reinterpretation::locate(recorder, view, std::move(subscripts)));
  return element.load();
}

Result<void> recording::storeComputed(Recorder &recorder, ArrayId view,
                                      std::vector<ValueId> subscripts,
                                      ValueId value) {
  MULTIRAMP_LET(
      element, Reinterpretation::locate(recorder, view, std::move(subscripts)));
  return element.store(value);
}

Result<void> recording::allowStoresOfParts(Recorder &recorder, ArrayId array) {
  const ArrayInfo &owner = recorder.getOwner(array);
  if (owner.kind != ArrayKind::Scratch && recorder.program.isHandScheduled)
    return makeError(
        "a hand-scheduled kernel stores part of an element of {}, which "
        "would race with stores to the other parts; declare the array "
        "with the narrower type",
        owner.description);
  recorder.program.storesParts |= owner.kind != ArrayKind::Scratch;
  for (ScopeId scope : recorder.scopesInside(owner.scope))
    recorder.program.scopes[scope].runsInOrder = true;
  return {};
}
