// Neighbouring stages that can run tile by tile. A tile covers some iterations
// [a, b) along each of their first loops, and each stage runs the iterations
// that the later ones need for it:
//
//   for i  T[i] = I[i] + I[i + 1]       runs [a, b + 1), into a small T
//   for i  O[i] = T[i] + T[i + 1]       runs [a, b)

#ifndef MULTIRAMP_LIB_ANALYSIS_TILEGROUP_H
#define MULTIRAMP_LIB_ANALYSIS_TILEGROUP_H

#include "lib/Analysis/Stage.h"

namespace multiramp {

struct TileGroup {
  /// The k-th loop of every stage.
  struct SharedLoop {
    /// For each stage: it runs from `scale * a + offsets.min` to
    /// `scale * (b - 1) + offsets.max`.
    llvm::SmallVector<Window> windows;
    /// Of each buffer that the group writes, the dimension along this loop.
    llvm::DenseMap<mlir::Value, unsigned> dimensions;

    /// The most iterations that a stage runs in two neighbouring tiles.
    int64_t getHalo() const;
  };

  /// As many as the dependences allow, perhaps none.
  llvm::SmallVector<SharedLoop, 0> loops;
  /// The buffers that nothing else uses, each with a stage that writes it.
  llvm::MapVector<mlir::Value, size_t> temporaries;
  /// The stages that must run each of their iterations exactly once.
  llvm::SmallVector<bool> isPinned;

  static TileGroup analyze(llvm::ArrayRef<Stage> stages,
                           IndexAnalysis &analysis);
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_TILEGROUP_H
