#include "lib/Frontend/Diagnostics.h"

#include "lib/IR/Copies.h"
#include "lib/IR/Remarks.h"
#include "lib/Support/Locations.h"

using namespace mlir;
using namespace multiramp;

SourceLocation multiramp::toSourceLocation(Location location) {
  auto place = location->findInstanceOf<FileLineColRange>();
  if (!place)
    return {};
  return {place.getFilename().str(), place.getStartLine(),
          place.getStartColumn()};
}

namespace {

RemarkKind toRemarkKind(RemarkTag tag) {
  if (isSerialized(tag))
    return RemarkKind::Serialized;
  if (tag == RemarkTag::Vectorized)
    return RemarkKind::Vectorized;
  if (tag == RemarkTag::Schedule)
    return RemarkKind::Schedule;
  return tag == RemarkTag::Access ? RemarkKind::Access : RemarkKind::Launch;
}

Remark toRemark(RemarkKind kind, const Diagnostic &diagnostic,
                size_t copy = 0) {
  Location location = diagnostic.getLocation();
  std::string text = diagnostic.str();
  return {kind, toSourceLocation(getCopyLocation(location, copy)),
          countCopies(location) > 1 ? pickPositions(text, copy) : text};
}

Error toError(const Diagnostic &diagnostic) {
  Error error =
      makeErrorAt(toSourceLocation(diagnostic.getLocation()), diagnostic.str());
  for (const Diagnostic &note : diagnostic.getNotes())
    error.message += "\n" + formatRemark(toRemark(RemarkKind::Note, note));
  return error;
}

} // namespace

DiagnosticCollector::DiagnosticCollector(MLIRContext &context)
    : handler(&context,
              [this](Diagnostic &diagnostic) { collect(diagnostic); }) {}

void DiagnosticCollector::collect(Diagnostic &diagnostic) {
  if (diagnostic.getSeverity() == DiagnosticSeverity::Error && !firstError)
    firstError = toError(diagnostic);
  std::optional<RemarkTag> tag = tagOf(diagnostic);
  if (tag)
    for (size_t copy : llvm::seq(countCopies(diagnostic.getLocation())))
      addRemark(diagnostic, *tag, copy);
}

void DiagnosticCollector::addRemark(const Diagnostic &diagnostic, RemarkTag tag,
                                    size_t copy) {
  RemarkGroup group = {toRemark(toRemarkKind(tag), diagnostic, copy)};
  for (const Diagnostic &note : diagnostic.getNotes())
    group.push_back(toRemark(RemarkKind::Note, note, copy));

  const SourceLocation &at = group.front().location;
  std::vector<RemarkGroup> &groups = remarks[{at.file, at.line, at.column}];
  // Each version of a loop reports its accesses again.
  bool mayRepeat = tag == RemarkTag::Access && at.line != 0;
  if (!mayRepeat || !llvm::is_contained(groups, group))
    groups.push_back(std::move(group));
}

Error DiagnosticCollector::getError() const {
  return firstError.value_or(Error{"the compiler failed and gave no reason"});
}

std::vector<Remark> DiagnosticCollector::getRemarks() const {
  std::vector<Remark> all;
  for (const auto &[place, groups] : remarks)
    for (const RemarkGroup &group : groups)
      llvm::append_range(all, group);
  return all;
}

Error multiramp::makeErrorAt(const SourceLocation &location,
                             const std::string &message) {
  return {prefixFor(location) + message, location};
}

std::string multiramp::formatRemark(const Remark &remark) {
  return prefixFor(remark.location) +
         (remark.kind == RemarkKind::Note ? "note: " : "remark: ") +
         remark.message;
}

Result<void> multiramp::requireVectorized(std::span<const Remark> remarks) {
  std::optional<Error> error;
  bool isQuoted = false;
  for (const Remark &remark : remarks) {
    isQuoted = remark.kind == RemarkKind::Serialized ||
               (isQuoted && remark.kind == RemarkKind::Note);
    if (!isQuoted)
      continue;
    if (!error)
      error = makeErrorAt(remark.location,
                          "a request stays scalar, which strict mode refuses");
    error->message += "\n" + formatRemark(remark);
  }
  if (error)
    return *error;
  return {};
}
