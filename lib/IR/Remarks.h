// Remarks are MLIR diagnostics. Each carries its kind as metadata, so that
// tools need not parse the text.

#ifndef MULTIRAMP_LIB_IR_REMARKS_H
#define MULTIRAMP_LIB_IR_REMARKS_H

#include "mlir/IR/Diagnostics.h"

namespace multiramp {

enum class RemarkTag {
  /// Every dimension of a request became lanes, perhaps under a run-time test.
  Vectorized,
  /// The form that a load, store or accumulation took.
  Access,
  /// Where a part of the program runs.
  Launch,
  /// The schedule that was chosen for a loop nest.
  Schedule,

  // A dimension of a request stays scalar, because:

  /// Two accesses touch one address in an order that lanes would change.
  MemoryDependence,
  /// The same can be neither proved nor excluded, even by a run-time test.
  UndecidableDependence,
  /// A loop-carried value is not a reduction.
  CarriedDependence,
  /// A float sum or product lacks `reassoc`.
  FloatOrder,
  /// The body has an op with no vector form.
  UnsupportedOp,
};

inline bool isSerialized(RemarkTag tag) {
  return tag >= RemarkTag::MemoryDependence;
}

llvm::StringRef toString(RemarkTag tag);

/// False inside a function with the attribute `mr.variant`: a second copy of a
/// kernel, whose requests the first copy reports.
bool wantsRemarks(mlir::Operation *op);

mlir::InFlightDiagnostic emitTaggedRemark(mlir::Location loc, RemarkTag tag);

/// Nothing for a diagnostic that is not one of our remarks.
std::optional<RemarkTag> tagOf(mlir::Diagnostic &diagnostic);

} // namespace multiramp

#endif // MULTIRAMP_LIB_IR_REMARKS_H
