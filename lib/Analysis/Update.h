// Elements of memory that a nest loads, changes and stores back.

#ifndef MULTIRAMP_LIB_ANALYSIS_UPDATE_H
#define MULTIRAMP_LIB_ANALYSIS_UPDATE_H

#include "lib/Analysis/MemoryAccess.h"
#include "lib/Analysis/Reduction.h"
#include "lib/Analysis/RuntimeTest.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp {

/// A load and a later store of one element in one block, with no write to that
/// element between them.
struct Update {
  mlir::memref::LoadOp load;
  mlir::memref::StoreOp store;
  Address address;
  /// The buffers that must not overlap for this to hold.
  RuntimeTest assumed;

  /// If there is one, the update is an accumulation.
  std::optional<Reduction> matchReduction() {
    return Reduction::match(load, store.getValueMutable());
  }
};

class UpdateFinder {
public:
  /// With `allowsTests`, an overlap that can be tested before `scope` is
  /// assumed away.
  UpdateFinder(mlir::Operation *scope, IndexAnalysis &analysis,
               bool allowsTests)
      : scope(scope), analysis(analysis), allowsTests(allowsTests) {}

  std::optional<Update> endingAt(mlir::memref::StoreOp store);

  /// The loops directly around `update`, innermost first, over which its
  /// element can stay in a register. This may add to what it assumes.
  llvm::SmallVector<mlir::scf::ForOp> findHoldingLoops(Update &update);

private:
  /// Whether anything under `root` but the update itself may touch its element.
  bool mayTouch(mlir::Operation *root, Update &update, bool writesOnly);
  Address addressOf(mlir::Operation *op);
  bool isApart(const Address &other, Update &update);

  mlir::Operation *scope;
  IndexAnalysis &analysis;
  bool allowsTests;
};

/// The kind of `op`, if it is an atomic that only combines a value into memory.
std::optional<CombiningKind> accumulatingKindOf(mlir::memref::AtomicRMWOp op);

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_UPDATE_H
