// Device code that reads and writes a kernel's check record.

#ifndef MULTIRAMP_CODEGEN_GPU_CHECKS_CHECKREPORTER_H
#define MULTIRAMP_CODEGEN_GPU_CHECKS_CHECKREPORTER_H

#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp {

/// The messages of a program's kernels.
struct CheckMessageTable {
  /// Returns the site of the first of `row`. The others follow it.
  int64_t add(mlir::ArrayAttr row);

  /// In the order of their sites, which count from 1.
  std::vector<std::string> texts;
  llvm::DenseMap<mlir::ArrayAttr, int64_t> sites;
};

/// Whether `op` is an atomic on the check record, and so orders no other data.
bool accessesCheckRecord(mlir::Operation *op);

class CheckReporter {
public:
  /// Adds the record to `kernel` as its last parameter.
  CheckReporter(mlir::gpu::GPUFuncOp kernel, CheckMessageTable &messages);

  /// Whether no failure was recorded before the last barrier or kernel.
  mlir::Value isClear(mlir::ImplicitLocOpBuilder &b) const;
  /// Like `isClear`, but also sees the work-items that are running now.
  mlir::Value isClearNow(mlir::ImplicitLocOpBuilder &b) const;

  /// Records the first of `checks` that fails, unless the record is taken. One
  /// of them must fail.
  void report(mlir::ImplicitLocOpBuilder &b, llvm::ArrayRef<CheckOp> checks);

private:
  /// Sets the site if it is 0, and gives whether it was.
  mlir::Value claim(mlir::ImplicitLocOpBuilder &b, mlir::Value site) const;
  mlir::Value siteOf(mlir::ImplicitLocOpBuilder &b, CheckOp check);
  void storeValue(mlir::ImplicitLocOpBuilder &b, size_t position,
                  mlir::Value value) const;

  CheckMessageTable &messages;
  mlir::Value record;
};

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_CHECKS_CHECKREPORTER_H
