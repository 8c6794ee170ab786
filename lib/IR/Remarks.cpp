#include "lib/IR/Remarks.h"

#include "multiramp/IR/LaunchOps.h"

using namespace mlir;
using namespace multiramp;

StringRef multiramp::toString(RemarkTag tag) {
  switch (tag) {
  case RemarkTag::Vectorized:
    return "vectorized";
  case RemarkTag::Access:
    return "access";
  case RemarkTag::Launch:
    return "launch";
  case RemarkTag::Schedule:
    return "schedule";
  case RemarkTag::MemoryDependence:
    return "memory dependence";
  case RemarkTag::UndecidableDependence:
    return "undecidable dependence";
  case RemarkTag::CarriedDependence:
    return "carried dependence";
  case RemarkTag::FloatOrder:
    return "float order";
  case RemarkTag::UnsupportedOp:
    return "unsupported op";
  }
  return "";
}

InFlightDiagnostic multiramp::emitTaggedRemark(Location loc, RemarkTag tag) {
  InFlightDiagnostic remark = emitRemark(loc);
  remark.getUnderlyingDiagnostic()->getMetadata().emplace_back(
      static_cast<int64_t>(tag));
  return remark;
}

std::optional<RemarkTag> multiramp::tagOf(Diagnostic &diagnostic) {
  ArrayRef<DiagnosticArgument> metadata = diagnostic.getMetadata();
  if (diagnostic.getSeverity() != DiagnosticSeverity::Remark ||
      metadata.size() != 1 ||
      metadata[0].getKind() !=
          DiagnosticArgument::DiagnosticArgumentKind::Integer)
    return std::nullopt;
  return static_cast<RemarkTag>(metadata[0].getAsInteger());
}

bool multiramp::wantsRemarks(Operation *op) {
  for (; op; op = op->getParentOp())
    if (op->hasAttr(variantAttrName))
      return false;
  return true;
}
