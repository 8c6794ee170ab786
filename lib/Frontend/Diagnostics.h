// Turns MLIR's diagnostics into the errors and remarks of the public API.

#ifndef MULTIRAMP_LIB_FRONTEND_DIAGNOSTICS_H
#define MULTIRAMP_LIB_FRONTEND_DIAGNOSTICS_H

#include "lib/IR/Remarks.h"
#include "multiramp/Remark.h"
#include "multiramp/Result.h"

#include "mlir/IR/Diagnostics.h"

#include <map>
#include <span>
#include <vector>

namespace multiramp {

/// While it lives, a context's diagnostics come here and are not printed.
class DiagnosticCollector {
public:
  explicit DiagnosticCollector(mlir::MLIRContext &context);

  /// The first error, with its notes. Call it after a step has failed.
  Error getError() const;
  /// In source order.
  std::vector<Remark> getRemarks() const;

private:
  using SourcePosition = std::tuple<std::string, uint32_t, uint32_t>;
  /// A remark, and then its notes.
  using RemarkGroup = std::vector<Remark>;

  void collect(mlir::Diagnostic &diagnostic);
  void addRemark(const mlir::Diagnostic &diagnostic, RemarkTag tag,
                 size_t copy);

  std::optional<Error> firstError;
  std::map<SourcePosition, std::vector<RemarkGroup>> remarks;
  mlir::ScopedDiagnosticHandler handler;
};

SourceLocation toSourceLocation(mlir::Location location);

/// An error whose message begins with `location`.
Error makeErrorAt(const SourceLocation &location, const std::string &message);

/// As in "saxpy.mlir:7:3: remark: ...".
std::string formatRemark(const Remark &remark);

/// An error that quotes every request that stayed scalar, if there is one.
Result<void> requireVectorized(std::span<const Remark> remarks);

} // namespace multiramp

#endif // MULTIRAMP_LIB_FRONTEND_DIAGNOSTICS_H
